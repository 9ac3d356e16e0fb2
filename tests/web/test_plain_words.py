"""No page, dialog or refusal of any rule set shows a command, an id or a raw field."""

import html
import json
import re

import pytest

from gloam.campaign.service import CampaignService
from gloam.engine.words import CONTROLS, label
from gloam.rules.catalogue import BUILT_IN, GAMES
from gloam.rules.house import named_rules
from tests.support import Game
from tests.web.forms import Dialog
from tests.web.serving import Server
from tests.web.test_lobby import host_of

RULE_SETS = [one for ids in GAMES.values() for one in ids]
SHELL = (
    r"(?<![\w–-])--[a-z]\S*|\w+[+-]?=\S*|\b[a-z]+_[a-z_]+|`[^`]*`|<code>|\bgloam [a-z]+|\b(?:true|false)\b"
)
RAW = r"\bffg\b|\((?:5e|d20|marks)\)|\bd12 (?:for )?(?:destiny|force)|\bset “|Pending|[nd] threshold \d"
UNSEEN = re.compile(r"<(script|svg|textarea)\b.*?</\1>|<details[^>]*data-command-box.*?</details>", re.S)
PAGES = ("", "history?all=on", "sheet", "session", "clocks", "add", "moves?who=table")
SLOW_PAGES = ("players", "files", "forecast", "party", "wishes")
HTMX = {"HX-Request": "true"}


def text_of(response):
    assert response.status_code < 500
    page = re.sub(r"<code>(?:/|http|name<)[^>]*>", "", UNSEEN.sub("", response.text))  # paths, and a column
    told = " ".join(re.findall(r'\b(?:title|placeholder|aria-label)="([^"]*)"', page))
    return " ".join(html.unescape(re.sub(r"<(?!code>)[^>]*>", " ", page) + told).split())


def slips(rules):
    """Matches what no page of these rules may say."""
    params = [*rules.fields.values(), *rules.setting_params.values()]
    params += [param for move in rules.moves.values() for param in move.params.values()]
    labels = {move.label for move in rules.moves.values()} | {p.kind.label or label(p.name) for p in params}
    ids = {*rules.moves, *(one for param in params for one in getattr(param.kind, "options", ()))}
    written = " ".join(labels).lower()
    hyphenated = [re.escape(one) for one in ids if "-" in one and one not in written]
    misnamed = (
        {label(name) for name in (*rules.moves, *(p.name for p in params))} - labels - {*CONTROLS.values()}
    )
    return re.compile("|".join([SHELL, RAW, *hyphenated, *(f"“{name}”" for name in misnamed)]))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("words")) as running:
        yield running


class Tour:
    """Keeps the text of every answer that a GM and a player get."""

    def __init__(self, server, game):
        server.campaign, self.game, self.seen = game.path, game, {}
        self.names = list(game("show")["characters"])
        self.gm, self.player = server.seat(server.token(role="gm")), server.seat(server.token(self.names[0]))

    def get(self, path, *seats):
        for seat in seats or [self.gm]:
            self.seen[path, seat is self.gm] = text_of(seat.get(path))

    def post(self, seat, path, **form):
        answer = seat.post(path, data=form, headers=HTMX)
        self.seen[path, seat is self.gm, str(form)] = text_of(answer)
        return answer

    def send(self, verb, **command):
        return self.post(self.gm, "act", request=json.dumps({"verb": verb, "command": command}), ask="on")

    def try_moves(self, step):
        """Each with nothing given, with too much, and with the least, which the GM then takes back."""
        for move in self.game("moves")["moves"][::step]:
            who, arguments = "table" if move["on_table"] else self.names[0], move["arguments"]
            picked = {one["name"]: one["options"][-1] for one in arguments if one["type"] == "choice"}
            most = {one["name"]: one.get("high") or "nonsense" for one in arguments} | picked
            least = {one["name"]: self.least(one) for one in arguments if one["default"] in (None, 0)}
            self.post(self.gm, "arguments", who=who, pick=move["name"])
            can_be_empty = arguments and not any(one["required"] for one in arguments)
            for given in [most or {"amount": 99}, *[{}] * bool(can_be_empty)]:
                self.post(self.player, "act-move", who=who, move=json.dumps([move["name"], given]))
            made = self.post(self.gm, "act-move", who=who, move=json.dumps([move["name"], least]), ask="on")
            if made.headers.get("HX-Trigger") == "done":
                self.send("undo")

    def least(self, one):
        known = {"number": max(1, one.get("low", 1)), "flag": True, "character": self.names[1]}
        return known.get(one["type"]) or one.get("options", ["1"])[-1]

    def try_edits(self):
        """Every field is changed, and then given what it cannot take."""
        fields = [one for one in self.game("rules")["fields"] if one["type"] in ("number", "flag", "choice")]
        values = {one["name"]: self.least(one) for one in fields if one["name"] != "npc"}
        for typed in (values, *({name: "nonsense"} for name in list(values)[:1])):
            form = Dialog.at(self.gm, f"edit?name={self.names[1]}")
            form.fill(**{f"field.{name}": str(value).lower() for name, value in typed.items()})
            self.post(self.gm, form.action, **dict(form.fields))


@pytest.mark.parametrize("rules", RULE_SETS)
def test_every_page_uses_the_games_words(server, rules, effort):
    house, is_preset = named_rules(rules), rules not in BUILT_IN
    with CampaignService.create_demo(
        server.folder / f"demo {RULE_SETS.index(rules)}.gloam", house
    ) as service:
        game = Game(service)
        tour = Tour(server, game)
        for name in tour.names[: effort(2, None)]:
            for path in ("character?name=", "moves?who="):
                tour.get(path + name)
        tour.get(f"moves?who={tour.names[0]}", tour.player)
        # The first entry of each verb, or the last, after which a correction has less to replay.
        entries = game("log --last 0")["entries"][:: effort(-1, -1, quick=1)]
        for entry in {one["verb"]: one["entry"] for one in entries}.values():
            tour.get(f"correct?how=amend&entry={entry}")
            tour.send("void", entry=entry)
        tour.try_moves(effort(4 if is_preset else 1, 1))
        tour.try_edits()
        game("rules dice=ask players_see=all")
        tour.post(tour.gm, "act-end", ask="on")
        game("undo"), game(f"rules --file {rules}")
        tour.post(tour.gm, "act-start", ask="on")
        for path in (
            *PAGES,
            f"edit?name={tour.names[0]}",
            *effort(SLOW_PAGES * (rules == "ffg"), SLOW_PAGES),
        ):
            tour.get(path)
        for path in ("", "history", "sheet", "proposals"):
            tour.get(path, tour.player)
        if house.base != "track":  # whose settings are formulas
            tour.get("rules")
    forbidden = slips(house.build())
    assert {where: found for where, text in tour.seen.items() if (found := forbidden.findall(text))} == {}


def test_the_check_finds_each_kind_of_slip():
    forbidden = slips(named_rules("marks").build())
    slipped = [
        "throw-roll",
        "“Throw roll”",
        "light=0",
        "in_play",
        "`end`",
        "set “",
        "ffg",
        "d12 destiny",
        "--roll",
    ]
    assert forbidden.findall(" ".join([*slipped, "“Fail on purpose”", "“Light marks”"])) == slipped


def test_the_lobby_leads_with_each_games_name_and_answers_a_wrong_file_in_its_own_words(server):
    host = host_of(server)
    page = host.get("/")
    titles = re.findall(r'name="rules"[^>]*>\s*<b>([^<]*)', page.text)
    assert titles[:3] == ["Force and Destiny", "Force and Destiny as published", "Star Wars d20"]
    assert len({*titles}) == len(RULE_SETS) and "Call of Cthulhu, seventh edition" in titles
    for data in (b"Name,Morality\nKira,40\n", b'{"name": "Kira"}', b"\xff\xfe\x00", b"", b'extends = "nope"'):
        for path, field in (("/bring-in", "file"), ("/new-from-file", "document")):
            answer = host.post(path, files={field: ("party.csv", data)}, headers=HTMX)
            assert answer.status_code == 422
            assert not re.search(r"gloam [a-z]|<code>|--[a-z]", text_of(answer))
