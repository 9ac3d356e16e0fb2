"""Every move of every rule set, as each kind of onlooker sees it under each `players_see`."""

import json
import re
from collections import Counter
from random import Random

import pytest

from gloam import Refusal
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.rules.house import example_ids, find_rules, playable_rules
from tests.chance import random_pair, roll_through
from tests.effort import effort
from tests.support import as_json

RULES = [*(house.name for house in playable_rules()), *example_ids()]
TIMES = effort(3, 3, quick=1)  # that a move is made, each by another character
OTHER_PLAYERS = effort(2, 2, quick=1)  # who look on, besides the character's own

# Between them, a party can make every move. Numbers of three digits are those that no reply holds by chance.
PARTIES = {
    "ffg": """add A conflict=731 strengths=lore,stealth; add B morality=5 conflict=613; set B morality=80;
        start; add C; set table destiny_light=9; set A obligation.lore=419 obligation.stealth=353""",
    "d20": """add A wisdom=197 dark_points=1319 will=211 pending=ability;
        add B light_points=3 penalties.bluff=419""",
    "5e": """add A wisdom=977 score=731 destiny=613 force_energy=419 owed=211 force_sensitive=true lucky=true;
        add B wisdom=977 score=353 destiny=613 force_energy=419 force_sensitive=true second_wind=false;
        add C wisdom=977 score=731 destiny=9311; do C level-up; do A spend-destiny; do B spend-energy""",
    "marks": """add A level=7 light=731 dark=211 in_play=true; add B level=11 light=211 dark=613 in_play=true;
        add C light=419 dark=419 in_play=true""",
    "battlezone": """add A knowledge=419 dark_points=731 control=843 force_sensitive=true;
        add B knowledge=977 dark_points=613 character_points=9311 atonement=earned force_sensitive=true;
        add C knowledge=353 dark_points=351""",
    "d6": "add A points=731 dark=true; add B points=3",
    "track": "add A wisdom=977 score=731 force_points=613",  # saga, and the examples that extend it
    "deep-water": "add A dread=5 rum=613; add B dread=12",
    "force-alignment": "add A traits=613",
    "humanity": """add A aggravated=613 stains=1; add B degenerating=true;
        add C rouse_reroll=true; do C oblivion --roll 1""",
    "shadow": "add A points=613 hope=977 max_hope=977 scars=1; add B points=12",
    "mutation": """add A corruption=613 toughness=9311 mental=1;
        add B fortune=1; do B expose level=major --roll 99""",
    "blight": "add A permanent=211 resolute=977",
    "sanity": """rules pulp_luck=true; add A power=77 shaken=true insane=true; add B bout=true;
        add C luck=9; do C horror loss=1/2 --roll 99""",
    "your-own": "add A darkness=3",
}
# All that is said of a character, in figures, to those who may not see their numbers.
IN_THE_OPEN = re.compile(
    r"Force die \w+ → \d \w+|[LD ]+ → \d+ light, \d+ dark|Destiny pool at \d+ light, \d+ dark"
    r"|(flips|adds) \d+ light|\d+ (un)?holy damage"
)


def player(character):
    return Actor("player", "a player", frozenset({character}))


def figures(value):
    return {
        int(found.replace(",", ""))
        for found in re.findall(r"\d+(?:,\d{3})*", json.dumps(value, ensure_ascii=False))
    }


def scores(sheet):
    return {number for number in figures(sheet) if number > 100}


def answer(game, words, actor):
    try:
        return game(words, actor)
    except Refusal as refusal:
        return as_json(refusal.as_json())


def check_entry(game, players_see, players, hidden):
    """The latest entry, as each of these players and the audience read it, for each character in `hidden`."""
    (whole,) = game("log --last 1")["entries"]
    for onlooker, actor in (*players.items(), (None, AUDIENCE)):
        for told in game(["log", "--entry", str(whole["entry"])], actor)["entries"]:
            if players_see == "all":
                assert told["facts"] == [fact for fact in whole["facts"] if fact["tone"] != "gm"]
                continue
            for name in (name for name in hidden if players_see == "stages" or name != onlooker):
                texts = [fact["text"] for fact in told["facts"] if fact["for"] == name]
                results = [result for result in told["results"] if result["name"] == name]
                assert [die for die in told["dice"] if die["for"] == name] == []
                assert told["command"] is None or told["verb"] != "do"
                assert all(one["score"] is None and one["changes"].keys() <= {"stage"} for one in results)
                if onlooker == name:
                    assert not figures([texts, results]) & (hidden[name] | scores(game[name])), texts
                    assert not re.search(r"\d → −?\d", " ".join(texts))
                    for amount in (one["amount"] for one in whole["results"] if one["name"] == name):
                        assert not amount or amount in figures(texts), texts
                else:
                    assert not figures(IN_THE_OPEN.sub("", " ".join(texts))), texts
                    assert all(result["amount"] is result["offer"] is None for result in results)


def check_asking(game, players_see, players, name, hidden, words):
    """What each of these players is told when they list the moves, or try this one."""
    for onlooker, actor in players.items() if players_see != "all" else ():
        if players_see == "stages" or onlooker != name:
            said = answer(game, words, actor)
            if said.get("entry"):
                game("undo")
            about_others = [line for line in said.pop("lines", []) if not line.startswith(f"{onlooker}:")]
            said = said.get("error") or said.get("moves") or said.get("characters") or about_others
            assert not figures(said) & hidden, (words, said)


@pytest.mark.parametrize("players_see", ["own", "stages", "all"])
@pytest.mark.parametrize("rules", RULES)
def test_every_move_shows_each_onlooker_only_their_part(new, rules, players_see):
    game, rng = new(f"{rules} players_see={players_see}"), Random(1)
    game.campaign.run(re.sub(r";\s+", "\n", PARTIES.get(rules) or PARTIES[find_rules(rules).base]))
    party = game("show")["characters"]
    names = list(party)
    moves = [move for move in game("moves")["moves"] if not move["on_table"]]
    made = Counter()

    def play(words, players, hidden):
        try:
            roll_through(game, words, lambda die: rng.randint(1, die["sides"]))
        except Refusal:
            return False
        check_entry(game, players_see, players, hidden)
        game("undo")
        return True

    everyone = {name: player(sheet["id"]) for name, sheet in party.items()}
    for words in (["start"], ["end"], ["next", "year"]):
        play(words, everyone, {name: scores(sheet) for name, sheet in party.items()})
    for name in names:
        others = [other for other in names if other != name][:OTHER_PLAYERS]
        players = {one: everyone[one] for one in (name, *others)}
        hidden = scores(party[name])
        for words in (["moves", name], ["show", name]):
            check_asking(game, players_see, players, name, hidden, words)
        allowed = {move.name for move in game.campaign.moves(name).moves if move.allowed}
        for move in moves:
            if move["name"] in allowed and made[move["name"]] == TIMES:
                continue
            for _ in range(40 if move["name"] in allowed else 1):
                given = [one for one in move["arguments"] if one["required"] or rng.random() < 0.6]
                words = ["do", name, move["name"], *(random_pair(rng, one, names) for one in given)]
                if play(words, players, {name: hidden}):
                    made[move["name"]] += 1
                    break
            check_asking(game, players_see, players, name, hidden, words)
    assert game("show")["characters"] == party
    unplayed = {move["name"] for move in moves} - made.keys()
    assert not unplayed or (unplayed, game("rules")["settings"].get("trials")) == ({"redeem"}, False)


@pytest.mark.parametrize(
    ("rules", "script", "wanted"),
    [
        ("ffg", "add A; set table destiny_light=1; do A use-force dark=2", "2 strain"),
        ("marks", "add A level=3 light=6; do A acupressure", "heals 3 hit points"),
        ("marks", "add A level=8 light=16; do A maximise", "−4 light"),
        ("d20", "add A dark_points=60 pending=ability; do A choose loss=str", "Strength −1"),
        ("d20", "add A light_points=1 penalties.bluff=3; do A lose amount=1", "penalties ease by 1"),
        ("5e", "add A destiny=7; do A flight-or-fight", "Destiny −1"),
        ("saga", "add A score=4; do A atone", "−1 Force Points"),
        (
            "battlezone",
            "add A knowledge=5 dark_points=9 control=31; add B knowledge=90; do A doubt by=B",
            "toll of 50%: −15 Control",
        ),
    ],
)
def test_under_stages_a_player_is_given_the_amounts_that_they_act_on(new, rules, script, wanted):
    game = new(f"{rules} players_see=stages")
    game.campaign.run(script.replace("; ", "\n"))
    own, shared = (
        " ".join(game("log --last 1", who)["entries"][0]["lines"]) for who in (player(1), AUDIENCE)
    )
    assert (wanted in own, wanted in shared) == (True, False), own


def test_a_refusal_at_the_limit_of_a_count_does_not_give_the_count_away(new):
    game = new("marks players_see=stages")
    game("add A dark=999998 in_play=true")
    error = game.refused("do A throw-roll gain=true", player(1))
    assert (error["code"], figures(error)) == ("limit", set())
    assert "1,000,003" in game.refused("do A throw-roll gain=true")["message"]
