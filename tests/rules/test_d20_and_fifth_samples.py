"""The demos and the ready-made habits of d20 and 5e."""

import json

import pytest

from gloam.engine.lines import named_pairs
from gloam.rules.catalogue import default_rules


@pytest.mark.parametrize(
    ("rules", "stages"),
    [
        ("d20", {"serene", "neutral", "tainted", "dark"}),
        ("5e", {"clear", "tempted", "tainted", "consumed"}),
    ],
)
def test_the_demo_shows_a_spread_of_stages(gloam, rules, stages):
    assert gloam("demo", rules).returncode == 0
    shown = json.loads(gloam("show", "--json").stdout)
    assert {hero["stage"] for hero in shown["characters"].values()} == stages


@pytest.mark.parametrize("rules", ["d20", "5e"])
def test_every_habit_is_made_of_real_moves(rules):
    rules = default_rules(rules)
    assert list(rules.habits()) == ["saintly", "careful", "reckless", "cruel"]
    for text in {text for habit in rules.habits().values() for step in habit for text in step if text}:
        name, *words = text.split()
        move = rules.moves[name]
        assert move.bind(named_pairs(move.params, words, "argument")).keys() == move.params.keys()
