"""`rules --template`."""

import tomllib

import pytest
from msgspec import json

from gloam.engine.params import struct_params
from gloam.rules.house import example_ids, named_rules, playable_rules
from gloam.rules.template import template
from tests.rules.handwritten import built, template_of, written

EVERY = [*(house.name for house in playable_rules()), *example_ids()]


@pytest.mark.parametrize("rules_id", EVERY)
def test_it_reads_back_as_the_same_rules(rules_id):
    house = named_rules(rules_id)
    rules, text = house.build(), template_of(rules_id)
    again = built(text)
    assert json.encode(again.settings) == json.encode(rules.settings)
    assert template(again, house.base) == text


@pytest.mark.parametrize("rules_id", EVERY)
def test_every_setting_is_there_with_a_comment(rules_id):
    rules, text = named_rules(rules_id).build(), template_of(rules_id)
    comments = " ".join(" ".join(line[1:].split()) for line in text.splitlines() if line.startswith("#"))
    assert tomllib.loads(text).keys() == {"extends", *rules.setting_params}
    for param in rules.setting_params.values():
        assert param.kind.help[1:].replace("-", "- ").split()[-1] in comments.replace("-", "- ")


@pytest.mark.parametrize(
    "words",
    [
        'ffg deeds.lie=false deeds.lies=2 deeds.die=1d4 "deeds.theft.label=A ""loan"" \\"',
        "ffg pips.use-force=false pips.cheap.destiny=0 deeds.murder.label= deeds.conflict.ask=no dice=ask",
        "d6 or_equal=true rolls.fall.failed.change.points=-1 stages.light.effects=",
        "deep-water rest=0 meters.dread.low= spends.drink.cost.rum=false attributes.cursed=false",
    ],
)
def test_it_holds_what_was_changed_by_hand(new, tmp_path, words):
    game = new(words)
    rules = game("rules --template")
    file = written(tmp_path, rules["template"])
    assert new(file)("rules")["settings"] == rules["settings"]
    assert "No setting changes." in game(f"rules --file {file}")["lines"]


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_every_rule_set_takes_a_new_deed(house):
    columns = struct_params(house.build().setting_params["deeds"].kind.row).values()
    choices = "".join(
        f'{column.name} = "{column.kind.options[0]}"\n'
        for column in columns
        if column.required and column.name != "amount"
    )
    assert "bribery" in built(f'extends = "{house.name}"\n[deeds.bribery]\namount = 1\n{choices}').moves


def test_edited_and_applied_in_the_shell(gloam, tmp_path):
    gloam("new", "ffg")
    text = gloam("rules", "--template").stdout
    edited = text.replace("\ndie = 10", "\ndie = 8").replace("strain_each = 1", "strain_each = 3")
    (tmp_path / "house.toml").write_text(edited, encoding="utf-8")
    said = gloam("rules", "--file", "house.toml").stdout
    assert said.splitlines()[1:-1] == ["Die: 10 → 8", "Pips, Use pips, Strain each: 1 → 3"]
