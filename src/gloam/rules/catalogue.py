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

NO_PLUGINS = "GLOAM_NO_PLUGINS"
PRESETS = Path(__file__).with_name("presets")
STRICT = "(strict)"
"""Marks a layer of a track for today's stricter checks. Layers stored by 1.1.0 or earlier lack this key."""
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
"""The titles of presets that are not tracks, and so have no setting for one."""


@cache
def preset_ids() -> list[str]:
    return sorted(file.stem for file in PRESETS.glob("*.toml"))


def shipped_demo(rules_id: str) -> str:
    """The script of a built-in rule set's or a preset's sample party, or "" if none was written."""
    script = Path(__file__).with_name("demos") / f"{rules_id}.txt"
    return script.read_text(encoding="utf-8") if script.exists() else ""


def rules_in_words(name: str, rules: AnyRules) -> str:
    """Puts the rules' title in place of the id in a name such as `ffg + Fear`."""
    titles = dict.fromkeys((rules.id, *preset_ids()), rules.title) | OWN_TITLES
    return " + ".join(titles.get(part, part) for part in name.split(" + "))


def forbid_plugins() -> None:
    """Stops a name in a stranger's request from loading code, in this process and in its workers."""
    os.environ[NO_PLUGINS] = "1"


def _plugins() -> "list[EntryPoint]":
    from importlib.metadata import entry_points

    return [] if os.environ.get(NO_PLUGINS) else list(entry_points(group="gloam.rules"))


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
