"""The other rules that a forecast is compared under: ready-made ones, and settings picked one by one."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from gloam.campaign.replies import Input, RulesInForce
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import Settings
from gloam.engine.words import label
from gloam.odds.wishes import nested
from gloam.rules.house import HouseRules, examples_for, named_rules, playable_rules
from gloam.web.forms import Form, value_in_words

IRRELEVANT = structs.asdict(Settings())  # who rolls and who sees what make no difference to a forecast


class Setting(Struct, frozen=True):
    """One value in the rules, which may lie within a row, as a deed's amount does."""

    path: str
    group: str
    label: str
    input: Input
    now: Any


def ready_rules(rules: AnyRules) -> list[tuple[str, str, str]]:
    """The id, name and summary of whatever ships with Gloam and plays the same game differently."""
    same_game = ((house, house.build()) for house in playable_rules() if house.base == rules.id)
    ours = structs.replace(rules.settings, **IRRELEVANT)
    return [
        (house.name, label(house.name), house.summary)
        for house, other in same_game
        if other.score_name == rules.score_name and other.settings != ours
    ] + [(one.id, one.name, one.summary) for one in examples_for(rules.id, rules.setting_values())]


def settings_of(in_force: RulesInForce) -> dict[str, Setting]:
    """Numbers, switches, choices and formulas, by path. Wording makes no difference to a forecast."""
    inputs = (one for one in in_force.inputs if one.name not in IRRELEVANT)
    found = [each for one in inputs for each in _within(one, in_force.settings[one.name])]
    return {one.path: one for one in sorted(found, key=lambda one: "." in one.path)}


def _within(one: Input, now: Any) -> Iterator[Setting]:
    title = label(one.name)
    if one.type == "counts":
        number = structs.replace(one, type="number", options=())
        for key in one.options or now:
            yield Setting(f"{one.name}.{key}", title, f"{title}: {label(key)}", number, now.get(key, 0))
    elif one.type == "rows":
        for name, row in now.items():
            for column in one.columns:
                held = row[column.name]
                if isinstance(held, int) or (column.type == "formula" and held):
                    called = f"{row.get('label') or label(name)}: {label(column.name).lower()}"
                    described = structs.replace(column, type="flag") if isinstance(held, bool) else column
                    yield Setting(f"{one.name}.{name}.{column.name}", title, called, described, held)
    elif one.type in ("number", "flag", "choice", "formula"):
        yield Setting(one.name, "Settings", title, one, now)


def picked_settings(form: Form, settings: dict[str, Setting]) -> dict[str, str]:
    """The value given for each picked setting, by path. It is empty until the GM gives one."""
    return {path: form.text(f"value.{path}").strip() for path in form.texts("setting") if path in settings}


def read_versus(form: Form, rules: AnyRules, settings: dict[str, Setting]) -> tuple[HouseRules, ...]:
    """Each ticked house rule, and then all the picked settings as one more, named as the page names them."""
    houses = []
    for rules_id in form.texts("vs"):
        house = named_rules(rules_id)
        houses.append(structs.replace(house, name=label(house.name)) if house.name == rules_id else house)
    layers, names = [], []
    for path, text in picked_settings(form, settings).items():
        if text:
            layers.append(_layer(rules, settings[path], text))
            names.append(f"{settings[path].label} {value_in_words(settings[path].input, text)}")
    return (*houses, *([HouseRules(rules.id, ", ".join(names), additions=tuple(layers))] if layers else []))


def _layer(rules: AnyRules, setting: Setting, text: str) -> dict[str, Any]:
    layer = nested({setting.path: text})
    try:
        rules.changed(layer)
    except Refusal as refusal:
        named = WayOut(field=setting.path)
        parts = (f"“{setting.label}”" if part == named else part for part in refusal.text.parts)
        refusal.text = Message(*parts)
        raise
    return layer
