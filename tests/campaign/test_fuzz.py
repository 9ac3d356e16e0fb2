"""Whatever is typed, the answer is a reply or a refusal that changed nothing."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from gloam import Refusal
from gloam.campaign.actor import Actor
from gloam.campaign.request import VERBS
from gloam.campaign.verbs.parsing import OPTIONS, parse
from gloam.campaign.view.hints import ReadHints
from gloam.rules.house import find_rules

ACTORS = (Actor("gm", "GM"), Actor("gm", "GM"), Actor("player", "a player", frozenset({1})))
ODD = (
    "",
    "0",
    "1",
    "2",
    "7",
    "-1",
    "1000",
    "1000000",
    "999999999",
    "9" * 5000,
    "1.5",
    "²",
    "٣",
    "yes",
    "none",
)
ODD += ("none", "1d6", "1-5", "1/0", "{x}", ",", ",,", "=", ".", "\ud800", "\x00", '"', "L,D", "~3", "table")


def commands(game):
    rules = game("rules")
    moves = game("moves")["moves"]
    names = st.sampled_from([*game("show")["characters"], "table"])
    value = st.sampled_from(ODD) | names | st.text(max_size=6) | st.integers(0, 12).map(str)

    def pairs(inputs, *more):
        keys = [one["name"] for one in inputs] + [*more] or ["amount"]
        for one in inputs:
            rows = [*rules["settings"][one["name"]], "new"] if one["type"] == "rows" else []
            keys += [f"{one['name']}.{row}.{c['name']}" for row in rows[-2:] for c in one["columns"]]
        key = st.sampled_from(keys)
        dotted = key | st.builds("{}.{}".format, key, value)
        pair = st.builds("{}{}{}".format, key | dotted, st.sampled_from(["=", "=", "=", "+=", "-="]), value)
        return st.lists(pair, max_size=2)

    def of(*parts):
        return st.tuples(*parts).map(
            lambda drawn: [word for part in drawn for word in (part if isinstance(part, list) else [part])]
        )

    just = st.just
    played = st.one_of(
        st.sampled_from(moves).flatmap(
            lambda m: of(just("do"), names, just(m["name"]), pairs(m["arguments"]))
        ),
        of(just("set"), names, pairs(rules["fields"] + rules["table_fields"])),
        of(just("add"), value, pairs(rules["add_fields"])),
        of(just("rules"), pairs(rules["inputs"])),
        of(st.sampled_from([*VERBS]), st.lists(value, max_size=2), pairs([], "absent", "for", "back")),
        st.sampled_from(
            [["start"], ["end"], ["undo"], ["next", "year"], ["show"], ["log", "--all"], ["moves"]]
        ),
    )
    corrected = of(st.sampled_from(["amend", "insert"]), st.integers(1, 25).map(str), played)
    option = of(st.sampled_from([f"--{name}" for name in OPTIONS]), st.lists(value, max_size=1))
    return of(played | played | corrected, just([]) | just([]) | option) | st.text()


@pytest.mark.parametrize("rules", ["ffg", "d20", "5e", "marks", "battlezone", "saga"])
def test_any_command_is_answered_or_refused(new, rules, effort):
    game = new(rules)
    game.campaign.run(find_rules(rules).build().demo())

    @settings(max_examples=effort(250, 20_000, quick=40))
    @given(commands(game), st.sampled_from(ACTORS))
    def answered(command, actor):
        before = game.state()
        try:
            json.encode(game.service.execute(parse(command), actor))
        except Refusal as refusal:
            json.encode(refusal.as_json())
            assert refusal.code != "damaged-campaign"
            assert game.state() == before
            outcomes.add("refused")
        else:
            outcomes.add("answered")
        *words, typed = command if isinstance(command, list) else command.split(" ")
        with suppress(Refusal):
            game.service.ask(ReadHints(tuple(words), typed), actor)

    outcomes = set()
    answered()
    assert outcomes == {"answered", "refused"}
    assert game("verify")["ok"]
