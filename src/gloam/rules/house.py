"""House rules: TOML files that layer changes over a rule set, which stays untouched."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.kinds import Text
from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word
from gloam.rules.catalogue import BUILT_IN, PRESETS, default_rules, installed_ids, preset_ids
from gloam.rules.files import parse_toml, read_text


class HouseRules(Struct, frozen=True):
    """A rule set's id with the layers of changes over it, presets and files inlined."""

    base: str
    name: str
    summary: str = ""
    layers: tuple[dict[str, Any], ...] = ()

    def build(self, first: Mapping[str, object] | None = None) -> AnyRules:
        """The rules that result. `first` holds settings that stand unless a layer names them."""
        rules = default_rules(self.base)
        for layer in (first or {}, *self.layers):
            rules = rules.changed(layer)
        return rules.checked()


def named_rules(rules_id: str) -> HouseRules:
    """A rule set or a preset."""
    rules_id = rules_id.strip().casefold()
    if rules_id not in BUILT_IN and rules_id in preset_ids():
        return read_house_rules(PRESETS / f"{rules_id}.toml")
    return HouseRules(rules_id, rules_id, default_rules(rules_id).summary)


def playable_rules() -> list[HouseRules]:
    """Every rule set and preset that a campaign can start with."""
    every = (named_rules(rules_id) for rules_id in (*BUILT_IN, *preset_ids(), *installed_ids()))
    return [house for house in every if house.layers or default_rules(house.base).moves]


def find_rules(word: str, folder: Path | None = None) -> HouseRules:
    """What `new` was given: an id, or the path of a file, from `folder` if it is relative."""
    if word.casefold().endswith(".toml") or "/" in word or "\\" in word:
        return read_house_rules((folder or Path()) / word)
    return named_rules(word)


def read_house_rules(path: Path) -> HouseRules:
    return parse_house_rules(read_text(path, limits.RULES_BYTES), path.name)


def parse_house_rules(text: str, file_name: str) -> HouseRules:
    """Reads a file's text and proves that it builds. Settings may stand at the top or under `[settings]`."""
    try:
        changes = parse_toml(text)
        extends, name, summary = (_take_text(changes, key) for key in ("extends", "name", "summary"))
        if not extends:
            raise Refusal("bad-file", 'It does not say what it builds on. Begin it with extends = "ffg".')
        if isinstance(changes.get("settings"), dict):
            changes |= changes.pop("settings")
        base = named_rules(extends)
        name = name or Text("").read(Path(file_name).stem, "The file's name")
        house = HouseRules(base.base, name, summary or base.summary, (*base.layers, changes))
        house.build()
    except Refusal as refusal:
        raise refusal.within(file_name) from None
    return house


def _take_text(document: dict[str, Any], wanted: str) -> str:
    key = next((key for key in document if fold_word(key) == wanted), None)
    return "" if key is None else str(Text("").read(document.pop(key), wanted))
