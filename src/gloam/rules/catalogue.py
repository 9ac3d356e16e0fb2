"""Finding a rule set by its id."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules, RuleSet
from gloam.engine.words import unknown

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "gloam.rules"
NO_PLUGINS = "GLOAM_NO_PLUGINS"
PRESETS = Path(__file__).with_name("presets")
STRICT = "(strict)"
"""A key in each layer of a track that is read today. Those that Gloam 1.1.0 or earlier stored lack it."""
BUILT_IN = {
    "ffg": "gloam.rules.ffg.rules:ForceAndDestiny",
    "d20": "gloam.rules.d20.rules:SidePoints",
    "5e": "gloam.rules.fifth.rules:DarkSideScore",
    "marks": "gloam.rules.marks.rules:SoulMarks",
    "battlezone": "gloam.rules.battlezone.rules:BattleZone",
    "track": "gloam.rules.track.rules:Track",
}


GAMES = {
    "Star Wars": ("ffg", "ffg-book", "d20", "5e", "saga", "d6", "battlezone", "force-alignment"),
    "Fantasy": ("marks", "shadow", "mutation", "blight"),
    "Horror": ("sanity", "humanity", "deep-water"),
    "Any other game": ("your-own",),
}
"""How the pages that offer the rule sets group them."""
OWN_TITLES = {"ffg-book": "Morality and Conflict as published"}
"""Of the presets that are no tracks, and so have no title among their settings."""


@cache
def preset_ids() -> list[str]:
    return sorted(file.stem for file in PRESETS.glob("*.toml"))


def rules_in_words(name: str, rules: AnyRules) -> str:
    """A name such as `ffg + Fear`, with the rules' title in place of an id."""
    titles = dict.fromkeys((rules.id, *preset_ids()), rules.title) | OWN_TITLES
    return " + ".join(titles.get(part, part) for part in name.split(" + "))


def forbid_plugins() -> None:
    """For a server that strangers use, where a name in a request must load no code. Workers inherit it."""
    os.environ[NO_PLUGINS] = "1"


def _plugins() -> "list[EntryPoint]":
    from importlib.metadata import entry_points

    return [] if os.environ.get(NO_PLUGINS) else list(entry_points(group=ENTRY_POINTS))


def installed_ids() -> list[str]:
    return sorted({point.name for point in _plugins()} - BUILT_IN.keys())


def rule_class(rules_id: str) -> type[AnyRules]:
    """Other packages are searched only for an id that is not built in, because searching is slow."""
    if rules_id in BUILT_IN:
        module, name = BUILT_IN[rules_id].split(":")
        found: type[AnyRules] = getattr(import_module(module), name)
        return found
    for point in (point for point in _plugins() if point.name == rules_id):
        try:
            loaded = point.load()
            if isinstance(loaded, type) and issubclass(loaded, RuleSet):
                return loaded
            raise TypeError(f"{point.value} is not a RuleSet")
        except Exception as error:
            raise Refusal(
                "unknown-rule-set",
                f"The rule set {rules_id} failed to load ({error}). Reinstall its package.",
            ) from error
    raise unknown("rule set", rules_id, [*BUILT_IN, *preset_ids(), *installed_ids()])


def default_rules(rules_id: str) -> AnyRules:
    rules = rule_class(rules_id)
    return rules(rules.Settings())
