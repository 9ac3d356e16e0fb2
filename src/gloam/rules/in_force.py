"""What a campaign's settings amount to, whatever its rules are called."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from gloam.engine.refusal import Refusal
from gloam.rules.catalogue import default_rules, preset_ids
from gloam.rules.editions import GAINS, outdated_preset, own_changes
from gloam.rules.house import Example, examples, named_rules


class InForce(Struct, frozen=True):
    standard: str | None  # the rule set or preset underneath; a track of the GM's own has none
    examples: list[Example]
    own_changes: bool
    new_edition: str = ""  # what it adds, if there is one


def in_force(name: str, base: str, settings: Mapping[str, Any]) -> InForce:
    """Settings for how the table plays, such as `dice`, do not count as changes of the GM's own."""
    if preset := outdated_preset(base, settings):
        return InForce(preset, [], bool(own_changes(preset, settings)), GAINS[preset])
    shipped, first = [one for one in examples() if one.base == base], name.partition(" + ")[0]
    standard = next((one.extends for one in shipped if one.name == first), first)
    if standard not in preset_ids() or named_rules(standard).base != base:
        standard = base
    holding = [one for one in shipped if one.holds(settings)]
    if standard == base and not default_rules(base).moves:
        return InForce(None, holding, own_changes=True)
    rules = named_rules(standard).build()
    for example in holding:
        with suppress(Refusal):  # what cannot be applied shows up as a change of the GM's own
            rules = named_rules(example.id).over(rules)
    usual = rules.setting_values()
    changed = any(usual.get(key) != settings[key] for key in settings.keys() - rules.settings.of_the_table())
    return InForce(standard, holding, changed)
