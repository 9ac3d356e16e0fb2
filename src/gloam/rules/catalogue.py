"""Finding a rule set by its id."""

from importlib import import_module
from pathlib import Path

from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules, RuleSet
from gloam.engine.words import unknown

ENTRY_POINTS = "gloam.rules"
PRESETS = Path(__file__).with_name("presets")
BUILT_IN = {
    "ffg": "gloam.rules.ffg.rules:ForceAndDestiny",
    "d20": "gloam.rules.d20.rules:SidePoints",
    "5e": "gloam.rules.fifth.rules:DarkSideScore",
    "marks": "gloam.rules.marks.rules:SoulMarks",
    "battlezone": "gloam.rules.battlezone.rules:BattleZone",
    "track": "gloam.rules.track.rules:Track",
}


def preset_ids() -> list[str]:
    return sorted(file.stem for file in PRESETS.glob("*.toml"))


def installed_ids() -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS).names - BUILT_IN.keys())


def rule_class(rules_id: str) -> type[AnyRules]:
    """Other packages are searched only for an id that is not built in, because searching is slow."""
    if rules_id in BUILT_IN:
        module, name = BUILT_IN[rules_id].split(":")
        found: type[AnyRules] = getattr(import_module(module), name)
        return found
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS, name=rules_id):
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
