"""Every move, quick button, field and setting does on a page what it does when it is typed.

Chromium fills in and serialises the server's own forms, many in one call. Each is then sent to the server,
and its command is typed into a twin campaign. The two files must say the same.
"""

import html
import re
from contextlib import ExitStack
from random import Random
from urllib.parse import parse_qs, urlencode

import pytest
from msgspec import json, structs

from gloam.campaign.access.tokens import Guest, make_links
from gloam.campaign.request import DieNeeded, Request
from gloam.campaign.verbs.parsing import parse
from gloam.campaign.view.declarations import ReadFields
from gloam.engine.kinds import spelled
from gloam.engine.refusal import Refusal
from gloam.rules.house import examples, playable_rules
from tests.effort import effort
from tests.support import new_game
from tests.web.form_cases import UNTOUCHED, Case, cases, firsts, joined
from tests.web.serving import Server

BASES = {one.name: None for one in playable_rules()} | {"ffg-book": "ffg"}
BASES |= {one.id: one.extends for one in examples()}

# Between them they may make every move. The first is the one who is edited.
PARTIES = {
    "ffg": """add A conflict=3 strengths=Bravery
        add B morality=75 side=dark
        add Other
        start --roll LL,LL,D,1,1
        add Late
        set A obligation.7=20 duty.support=5
        set table destiny_light=4 destiny_dark=4""",
    "d20": """add A wisdom=14 dark_points=23 losses.strength=1
        add B dark_points=60 pending=ability
        add Other light_points=5""",
    "5e": """add A score=2 destiny=3 force_energy=3 force_sensitive=true lucky=true
        add B score=2 second_wind=false force_sensitive=true destiny=3
        add C score=2 owed=1
        add D destiny=3
        add E force_sensitive=true force_energy=3
        do D spend-destiny
        do E spend-energy
        add F score=2 destiny=3
        do F level-up
        add Other""",
    "marks": """add A level=5 light=20 dark=20 in_play=true
        add B level=5 light=60 dark=3 in_play=true
        add C level=5 light=3 dark=60 in_play=true
        add Other""",
    "battlezone": """add A force_sensitive=true knowledge=9 dark_points=3 character_points=90 skills.dig=5
        add B force_sensitive=true knowledge=12 dark_points=3 character_points=90 atonement=under-way
        add D force_sensitive=true knowledge=12 dark_points=3 character_points=90 atonement=earned
        add C force_sensitive=true knowledge=12 dark_points=40 consumed=true
        add Other force_sensitive=true knowledge=12""",
    "saga": "add A score=2",
    "d6": "add A points=2 \n add B points=3 dark=true",
    "deep-water": "add A dread=2 \n add B dread=12",
    "force-alignment": "add A",
    "humanity": """add A stains=1
        add B degenerating=true
        add C rouse_reroll=true
        do C oblivion --roll 1""",
    "shadow": "add A points=2 \n add B points=12 \n add C scars=1",
    "mutation": "add A corruption=2 physical=1 \n add B fortune=1 \n do B expose level=minor --roll 99",
    "blight": "add A permanent=1",
    "sanity": """add A shaken=true insane=true
        add B bout=true
        rules pulp_luck=true
        add C luck=50
        do C spell cost=2""",
    "your-own": "add A darkness=3",
}

JOIN = """async (token) => {
  const joined = await fetch("/join", { method: "POST", body: new URLSearchParams({ token }) });
  return joined.headers.get("HX-Redirect");
}"""

FILL = """async ([at, link, asking, selector, fillings]) => {
  const answer = await fetch(at + link, asking && { method: "POST", body: new URLSearchParams(asking) });
  const drawn = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector(selector);
  const form = document.body.appendChild(document.importNode(drawn, true));
  const sent = (button) => ({
    path: form.getAttribute("hx-post"),
    valid: form.noValidate || form.checkValidity(),
    body: new URLSearchParams(new FormData(form, button)).toString(),
  });
  const bodies = fillings.map((controls) => {
    form.reset();
    for (const [name, value] of Object.entries(controls)) {
      const all = [...form.querySelectorAll(`[name="${name}"]:not([type=hidden])`)];
      const box = all.find((one) => one.value === String(value)) ?? all[0];
      if (!box) throw new Error(`${link} has no ${name}`);
      if (box.type === "checkbox") box.checked = value !== false;
      else if (box.type === "radio") box.checked = box.value === String(value);
      else box.value = Array.isArray(value) ? value.join(box.type === "textarea" ? "\\n" : ", ") : value;
    }
    return sent(form.querySelector("button.primary"));
  });
  const buttons = [...form.querySelectorAll(".move button[name]")].map((one) => (
    { ...sent(one), value: one.value, quick: one.matches(".quick") }
  ));
  form.querySelectorAll("textarea, .barred, .problem").forEach((box) => box.remove());
  const seen = { bodies, buttons, text: form.textContent, code: form.querySelectorAll("code").length };
  form.remove();
  return seen;
}"""


@pytest.fixture(scope="module")
def lobby(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("forms")) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/join")
        yield server, page


class Twins:
    """A campaign that is played by its pages, and one that is played by typing."""

    def __init__(self, lobby, tapped, typed):
        (server, self.page), self.tapped, self.typed = lobby, tapped, typed
        token = tapped.service.update(make_links, (Guest("gm"),))[0]
        self.seat = server.seat(token)
        self.at = self.page.evaluate(JOIN, token)

    def fill(self, link, some=(), selector="form", asking=None):
        seen = self.page.evaluate(FILL, [self.at, link, asking, selector, [one.controls for one in some]])
        text = seen["text"].replace("such as amount=2", "")  # an example of what that field itself takes
        assert (seen["code"], re.findall(r"\w+=\S+|--\w+", text)) == (0, []), link
        return seen

    def agree(self, sent, words):
        """Both change the same, or both refuse. Returns whether they changed, and takes that back."""
        tapped = sent["valid"] and self.send(sent)
        typed = _played(self.typed, parse([*words, "--ask"]))
        assert (tapped, self.tapped.state()) == (typed, self.typed.state()), words
        for game in (self.tapped, self.typed) if typed else ():
            game.campaign.execute("undo")
        return typed

    def send(self, sent):
        headers = {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}
        answer = self.seat.post(sent["path"], content=f"{sent['body']}&ask=on", headers=headers)
        assert answer.status_code in (200, 422), answer.text
        # A warning or a die that is asked for carries the request, which is played to its end here.
        if not (carried := re.search(r'type="hidden" name="request" value="([^"]+)"', answer.text)):
            return answer.status_code == 200
        if flag := re.search(r'name="flag" value="(\w+)"', answer.text):
            said_no = urlencode({"request": html.unescape(carried[1]), "flag": flag[1], "truth": "false"})
            return self.send({"path": "act", "body": said_no})
        request = structs.replace(json.decode(html.unescape(carried[1]), type=Request), confirm=None)
        return _played(self.tapped, _with_a_face(request) if request.thrown else request)

    def check_form(self, link, some, words, selector="form", asking=None):
        bodies = self.fill(link, some, selector, asking)["bodies"]
        return [self.agree(sent, [*words, *one.words]) for sent, one in zip(bodies, some, strict=True)]

    def check_saving(self, link, inputs, values, words, selector):
        some = list(cases(inputs, values))
        # A preset's hundreds of cases are the same few controls, row after row.
        some = some if len(some) <= effort(120, 1000) else Random(1).sample(some, 60)
        untouched, *bodies = self.fill(link, [UNTOUCHED, *some], selector)["bodies"]
        answer = self.seat.post(untouched["path"], data=_fields(untouched), headers={"HX-Request": "true"})
        assert untouched["valid"] and "Nothing differs" in answer.text, link
        # Typed alone, a field that stands beside another is the total of the two.
        beside = {f"field.{one['name']}": one["beside"] for one in inputs if one.get("beside")}
        kept = [
            [f"{beside[name]}={values[beside[name]]}" for name in one.controls if name in beside]
            for one in some
        ]
        saved = [
            self.agree(sent, [*words, *one.words, *more])
            for sent, one, more in zip(bodies, some, kept, strict=True)
        ]
        assert sum(saved) >= len(saved) / 2, link


def _fields(sent):
    return parse_qs(sent["body"], keep_blank_values=True)


def _with_a_face(request):
    names = request.thrown[-1].die.names
    return request.with_face(names[-1] if names else "1")


def _played(game, request):
    try:
        while isinstance(outcome := game.service.change(request), DieNeeded):
            request = _with_a_face(outcome.request)
    except Refusal:
        return False
    return True


def declared(game):
    rules = game("rules")
    settings = [one | {"now": rules["settings"][one["name"]]} for one in rules["inputs"]]
    return rules | {"inputs": settings, "moves": game("moves")["moves"]}


@pytest.mark.parametrize("rules_id", BASES)
def test_a_page_does_what_the_command_does(rules_id, lobby, new):
    base = BASES[rules_id]
    with ExitStack() as stack:
        tapped, typed = new_game(lobby[0].folder / f"{rules_id}.gloam", rules_id), new(rules_id)
        stack.enter_context(tapped.campaign)
        for game in (tapped, typed):
            for line in PARTIES[base or rules_id].splitlines():
                game(line.strip())
        twins, rules, known = Twins(lobby, tapped, typed), declared(typed), base and declared(new(base))

        def own(part):
            return [one for one in rules[part] if not known or one not in known[part]]

        twins.check_saving("rules", own("inputs"), rules["settings"], ["rules"], "#settings")
        check_fields(twins, own("fields"), own("add_fields"), own("table_fields"))
        check_moves(twins, {move["name"] for move in own("moves")})


def check_fields(twins, fields, add_fields, table_fields):
    _, values = twins.typed.service.ask(ReadFields("A"))
    twins.check_saving("edit?name=A", fields, values, ["set", "A"], "form")
    twins.check_saving("clocks", table_fields, twins.typed["table"], ["set", "table"], "[hx-post=act-table]")
    needed = joined(Case({"name": "New"}, []), *firsts([one for one in add_fields if one["required"]]))
    some = [needed, *(joined(needed, one) for one in cases(add_fields, {}))]
    assert twins.check_form("add", some, ["add", "New"])[0]


def check_moves(twins, names):
    """Each is made by the first who may make it."""
    made = set()
    for who in (*twins.typed("show")["characters"], "table"):
        allowed = [move for move in twins.typed(["moves", who])["moves"] if move["allowed"]]
        if not (fresh := {move["name"]: move for move in allowed if move["name"] in names - made}):
            continue
        for button in twins.fill(f"moves?who={who}")["buttons"]:
            name, given = json.decode(button["value"])
            if name in fresh:
                words = ["do", who, name, *(f"{key}={spelled(value)}" for key, value in given.items())]
                done = twins.agree(button, words)
                assert done or not button["quick"], words
                made |= {name} if done else set()
        for name, move in fresh.items():
            if move["arguments"]:
                arguments = [one for one in move["arguments"] if one["name"] != "mid_month"]  # asked after
                needed = joined(*firsts([one for one in arguments if one["required"]]))
                some = [UNTOUCHED, *(joined(needed, one) for one in cases(arguments, {}))]
                if any(
                    twins.check_form("arguments", some, ["do", who, name], asking={"who": who, "pick": name})
                ):
                    made.add(name)
    assert made == names
