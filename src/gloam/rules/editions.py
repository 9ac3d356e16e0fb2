"""Moving a campaign from a preset's first edition to the present one, with the table's own changes."""

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from gloam.engine import limits
from gloam.engine.params import REMOVE, struct_params
from gloam.engine.refusal import Message, Refusal, WayOut
from gloam.engine.state import Settings
from gloam.rules.catalogue import PRESETS, default_rules
from gloam.rules.files import parse_toml, read_text
from gloam.rules.house import HEADER, HouseRules, named_rules

FIRST_EDITIONS = PRESETS / "first-edition"
GAINS = {
    "sanity": "losses written as 1/1d6, a cap for each creature, bouts of madness, spells, tomes and care",
    "humanity": "Remorse at any time, named Convictions and Touchstones, and Oblivion",
    "shadow": "cultures, favoured rolls, spending and regaining Hope, Fellowship phases and cursed items",
    "mutation": "skills that follow their characteristics, difficulty, rerolls, species and named mutations",
    "blight": "traditions, Strong Gift, daily Corruption and artifacts",
    "force-alignment": "named tiers and saves in the working, and buttons for the usual moves",
}
"""What each preset's present edition adds."""


def _first_edition(preset: str) -> dict[str, Any]:
    document = parse_toml(read_text(FIRST_EDITIONS / f"{preset}.toml", limits.RULES_BYTES))
    return {key: value for key, value in document.items() if key not in HEADER}


def outdated_preset(base: str, settings: Mapping[str, Any]) -> str | None:
    """The preset whose first edition these settings are. A file can rename it, so its parts are compared."""
    for file in sorted(FIRST_EDITIONS.glob("*.toml")) if base == "track" and settings["edition"] == 1 else ():
        first = _first_edition(file.stem)
        if all(first[table].keys() <= settings[table].keys() for table in ("attributes", "meters", "stages")):
            return file.stem
    return None


def own_changes(preset: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The table's changes to a first edition, as a layer. Settings that all rule sets have are left out."""
    usual = default_rules("track").changed(_first_edition(preset)).setting_values()
    own = {name: value for name, value in settings.items() if name not in struct_params(Settings)}
    return _differing(own, {name: usual[name] for name in own if name in usual})


def _differing(values: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    changed = {
        name: _differing(value, usual[name]) if isinstance(usual.get(name), dict) else value
        for name, value in values.items()
        if value != usual.get(name)
    }
    return changed | {
        name: REMOVE if isinstance(usual[name], dict) else False for name in usual if name not in values
    }


def new_edition(base: str, settings: Mapping[str, Any]) -> HouseRules | None:
    if not (preset := outdated_preset(base, settings)):
        return None
    standard = named_rules(preset)
    house = structs.replace(standard, layers=(*standard.layers, own_changes(preset, settings)))
    try:
        house.build()
    except Refusal as refusal:
        plain = Message(
            " Take that change back, or leave them all behind with ",
            WayOut("rules", option="file", argument=preset),
            ".",
        )
        raise Refusal(
            "bad-settings", "A change of your own does not fit the new edition: ", refusal.text, plain
        ) from None
    return house
