"""House rules: TOML files that layer changes over a rule set, which stays untouched."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.kinds import Text
from gloam.engine.refusal import Refusal, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, nearest, unknown
from gloam.rules.catalogue import BUILT_IN, PRESETS, default_rules, installed_ids, preset_ids
from gloam.rules.files import parse_toml, read_text

EXAMPLES = Path(__file__).with_name("examples")


class HouseRules(Struct, frozen=True):
    """A rule set's id with the layers of changes over it, presets and files inlined."""

    base: str
    name: str
    summary: str = ""
    layers: tuple[dict[str, Any], ...] = ()

    def build(self, first: Mapping[str, object] | None = None) -> AnyRules:
        """The rules that result. `first` holds settings that stand unless a layer names them."""
        return self.layered(first).checked()

    def layered(self, first: Mapping[str, object] | None = None) -> AnyRules:
        """As `build`, but unchecked: a bare `track` is a base, though no one can play it."""
        rules = default_rules(self.base)
        for layer in (first or {}, *self.layers):
            rules = rules.changed(layer)
        return rules


class Example(Struct, frozen=True):
    """A house rule that ships with Gloam. `extends` is what its file names, and `base` the rule set below."""

    id: str
    extends: str
    base: str
    name: str
    summary: str
    text: str


def example_ids() -> list[str]:
    return sorted(file.stem for file in EXAMPLES.glob("*.toml"))


def examples() -> list[Example]:
    found = []
    for example_id in example_ids():
        text = read_text(EXAMPLES / f"{example_id}.toml", limits.RULES_BYTES)
        house, extends = parse_house_rules(text, f"{example_id}.toml"), parse_toml(text)["extends"]
        found.append(Example(example_id, extends, house.base, house.name, house.summary, text))
    return sorted(found, key=lambda example: example.extends)


def named_rules(rules_id: str) -> HouseRules:
    """A rule set, a preset or an example."""
    rules_id = rules_id.strip().casefold()
    if rules_id not in BUILT_IN:
        for folder, ids in ((PRESETS, preset_ids()), (EXAMPLES, example_ids())):
            if rules_id in ids:
                return read_house_rules(folder / f"{rules_id}.toml")
        if rules_id not in (installed := installed_ids()):
            raise unknown("rule set", rules_id, [*BUILT_IN, *preset_ids(), *installed, *example_ids()])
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
            raise _without_base(changes)
        base = named_rules(extends)
        name = name or Text("").read(Path(file_name).stem, "The file's name")
        house = HouseRules(base.base, name, summary or base.summary, (*base.layers, _flattened(changes)))
        house.build()
    except Refusal as refusal:
        raise refusal.within(file_name) from None
    return house


def _without_base(document: dict[str, Any]) -> Refusal:
    slip = next((key for key in list(document)[: limits.ITEMS] if nearest(key, ["extends"])), None)
    hint = f" Did you mean extends, where it says {quoted(slip)}?" if slip else ""
    return Refusal(
        "bad-file",
        f'It does not say what it builds on.{hint} Begin it with a line such as extends = "ffg", '
        "above any [heading].",
    )


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    heading = _key_for(document, "settings")
    if heading is not None and isinstance(document[heading], dict):
        for key, value in document.pop(heading).items():
            if key in document:
                raise Refusal("bad-value", f"{quoted(key)} is both in and out of [{heading}]. Keep one.")
            document[key] = value
    return document


def _key_for(document: dict[str, Any], wanted: str) -> str | None:
    return next((key for key in document if fold_word(key) == wanted), None)


def _take_text(document: dict[str, Any], wanted: str) -> str:
    key = _key_for(document, wanted)
    return "" if key is None else str(Text("").read(document.pop(key), wanted))
