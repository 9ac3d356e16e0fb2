"""House rules: TOML files that layer changes over a rule set, checked for typos that would pass as valid."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.kinds import Flag, Kind, Text, Texts
from gloam.engine.params import Rows, struct_params
from gloam.engine.refusal import Refusal, quoted, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, nearest, unknown
from gloam.rules import catalogue
from gloam.rules.catalogue import BUILT_IN, PRESETS, STRICT, default_rules, installed_ids, preset_ids
from gloam.rules.files import parse_toml, read_text

EXAMPLES = Path(__file__).with_name("examples")
HEADER = ("extends", "name", "summary", "adds")
SAME_WORD = 0.8  # difflib's likeness of "theif" to "theft"


class HouseRules(Struct, frozen=True):
    """A rule set's id with the layers of changes over it, presets and files inlined."""

    base: str
    name: str
    summary: str = ""
    layers: tuple[dict[str, Any], ...] = ()
    additions: tuple[dict[str, Any], ...] = ()  # with `adds`, the layers that go over the rules in force

    def build(self) -> AnyRules:
        return self.layered().checked()

    def layered(self) -> AnyRules:
        """Builds the rules without checking them. A bare `track` can be extended, but not played."""
        rules = default_rules(self.base)
        for layer in self.layers:
            rules = rules.changed(layer)
        return rules

    def demo(self) -> str:
        """A script for a sample party. A preset may have a story of its own."""
        is_preset = self.name in preset_ids() and self.layers == named_rules(self.name).layers
        return (is_preset and catalogue.shipped_demo(self.name)) or self.build().demo()

    def over(self, rules: AnyRules) -> AnyRules:
        """The rules that a campaign under `rules` would have once this file is applied."""
        if not self.additions or rules.id != self.base:
            return self.build()
        for layer in self.additions:
            rules = rules.changed(layer)
        return rules.checked()


class Example(Struct, frozen=True):
    """A house rule that ships with Gloam. Its file names `extends`, and `base` is the rule set below."""

    id: str
    extends: str
    base: str
    name: str
    summary: str
    text: str

    def fits(self, settings: Mapping[str, Any]) -> bool:
        """Whether the example can be applied to these settings, and would change them."""
        rules = default_rules(self.base).changed(settings)
        try:
            return named_rules(self.id).over(rules).setting_values() != rules.setting_values()
        except Refusal:
            return False

    def holds(self, settings: Mapping[str, Any]) -> bool:
        """Whether these settings already have every change that the example makes."""
        before, after = (named_rules(one).build().setting_values() for one in (self.extends, self.id))
        return _has_changes(settings, before, after)


def _has_changes(held: Any, before: Any, after: Any) -> bool:
    if not all(isinstance(one, Mapping) for one in (held, before, after)):
        return bool(before == after or held == after)
    return all(_has_changes(held.get(key), before.get(key), after.get(key)) for key in {*before, *after})


@cache
def example_ids() -> list[str]:
    return sorted(file.stem for file in EXAMPLES.glob("*.toml"))


@cache
def examples() -> list[Example]:
    """Each says `adds = true`, so it keeps whatever other house rules a campaign has."""
    found = []
    for example_id in example_ids():
        text = read_text(EXAMPLES / f"{example_id}.toml", limits.RULES_BYTES)
        house, extends = named_rules(example_id), parse_toml(text)["extends"]
        found.append(Example(example_id, extends, house.base, house.name, house.summary, text))
    return sorted(found, key=lambda example: example.extends)


def examples_for(base: str, settings: Mapping[str, Any]) -> list[Example]:
    return [example for example in examples() if example.base == base and example.fits(settings)]


def named_rules(rules_id: str) -> HouseRules:
    """The rule set, preset or example with this id."""
    rules_id = rules_id.strip().casefold()
    if rules_id not in BUILT_IN:
        for folder, ids in ((PRESETS, preset_ids()), (EXAMPLES, example_ids())):
            if rules_id in ids:
                return _shipped(folder / f"{rules_id}.toml")
        if rules_id not in (installed := installed_ids()):
            raise unknown("rule set", rules_id, [*BUILT_IN, *preset_ids(), *installed, *example_ids()])
    return HouseRules(rules_id, rules_id, default_rules(rules_id).summary)


@cache
def _shipped(path: Path) -> HouseRules:
    """A shipped file is not checked until it is built, so that listing the presets compiles none."""
    return _from_document(parse_toml(read_text(path, limits.RULES_BYTES)), path.name)


def playable_rules() -> list[HouseRules]:
    """Every rule set and preset that a campaign can start with."""
    every = (named_rules(rules_id) for rules_id in (*BUILT_IN, *preset_ids(), *installed_ids()))
    return [house for house in every if house.layers or default_rules(house.base).moves]


def find_rules(word: str, folder: Path | None = None) -> HouseRules:
    """The rules that an id or a file's path names. A relative path starts from `folder`."""
    if not any(mark in word for mark in "./\\"):
        return named_rules(word)
    return read_house_rules((folder or Path()) / word)


def read_house_rules(path: Path) -> HouseRules:
    return parse_house_rules(read_text(path, limits.RULES_BYTES), path.name)


def parse_house_rules(text: str, file_name: str) -> HouseRules:
    """Reads a file's text and proves that it builds. Settings may stand at the top or under `[settings]`."""
    with refused_within(file_name):
        house = _from_document(parse_toml(text), file_name)
        house.build()
    return house


def _from_document(changes: dict[str, Any], file_name: str) -> HouseRules:
    extends = _take(changes, "extends", Texts(""))
    if not extends:
        raise _without_base(changes)
    base = _combined(extends)
    name = _take(changes, "name", Text("")) or Text("").read(Path(file_name).stem, "The file's name")
    summary = _take(changes, "summary", Text("")) or base.summary
    additions = (*base.additions, changes) if _take(changes, "adds", Flag("")) else ()
    _flatten(changes)
    _check_typos(changes, base.layered())
    if base.base == "track":
        changes[STRICT] = True
    return HouseRules(base.base, name, summary, (*base.layers, changes), additions)


def _combined(ids: tuple[str, ...]) -> HouseRules:
    """Layers each of the named rules over those before it. A preset that several extend counts once."""
    first, *rest = map(named_rules, dict.fromkeys(name.casefold() for name in ids))
    layers, additions = first.layers, first.additions
    for house in rest:
        if house.base != first.base:
            raise Refusal(
                "bad-settings",
                f"extends mixes {first.name}, which builds on {first.base}, with {house.name}, "
                f"which builds on {house.base}. Keep to one rule set.",
            )
        layers += tuple(layer for layer in house.additions or house.layers if layer not in layers)
        additions += house.additions
    return HouseRules(first.base, first.name, first.summary, layers, additions)


def _without_base(document: dict[str, Any]) -> Refusal:
    typo = next((key for key in list(document)[: limits.ITEMS] if nearest(key, ["extends"])), None)
    hint = f" Did you mean extends, where it says {quoted(typo)}?" if typo else ""
    return Refusal(
        "bad-file",
        f'It does not say what it builds on.{hint} Begin it with a line such as extends = "ffg", '
        "above any [heading].",
    )


def _flatten(document: dict[str, Any]) -> None:
    heading = _key_for(document, "settings")
    if heading is not None and isinstance(document[heading], dict):
        for key, value in document.pop(heading).items():
            if key in document:
                raise Refusal("bad-value", f"{quoted(key)} is both in and out of [{heading}]. Keep one.")
            document[key] = value


def _key_for(document: dict[str, Any], wanted: str) -> str | None:
    return next((key for key in document if fold_word(key) == wanted), None)


def _take(document: dict[str, Any], wanted: str, kind: Kind) -> Any:
    key = _key_for(document, wanted)
    return None if key is None else kind.read(document.pop(key), wanted)


def _check_typos(document: Mapping[str, Any], base: AnyRules) -> None:
    """Catches typos that would otherwise be read as valid, with another meaning."""
    params = {fold_word(name): param for name, param in base.setting_params.items()}
    plain = {*HEADER, *(name for name, param in params.items() if not isinstance(param.kind, Rows))}
    for key, rows in document.items():
        param = params.get(fold_word(key))
        if param and isinstance(param.kind, Rows) and isinstance(rows, dict) and len(rows) <= limits.ITEMS:
            columns = {fold_word(name) for name in struct_params(param.kind.row)}
            for heading, stray in _strays(key, rows, columns, plain):
                shorthand = param.kind.shorthand if heading == key else ""
                meant = f" If it belongs there, write {stray} = {{ {shorthand} = … }}." if shorthand else ""
                raise Refusal(
                    "bad-file",
                    f"{quoted(stray)} stands under [{heading}], so it would count as part of that. "
                    f"Move its line above the first [heading].{meant}",
                )
            if "label" in columns and getattr(base.settings, param.name):
                _check_spelling(key, rows, getattr(base.settings, param.name))


def _strays(
    table: str, rows: Mapping[str, Any], columns: Collection[str], plain: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Finds plain settings under a heading, where TOML puts any line that is added at the end of a file."""
    for name, row in rows.items():
        if isinstance(row, dict):
            others = (key for key in row if fold_word(key) not in columns)
            yield from ((f"{table}.{name[:40]}", key) for key in others if fold_word(key) in plain)
        elif fold_word(name) in plain:
            yield table, name


def _check_spelling(table: str, rows: Mapping[str, Any], known: Collection[str]) -> None:
    """Refuses a misspelled deed, which would be added beside the one that it was meant to reprice."""
    from difflib import get_close_matches

    untouched = {fold_word(name) for name in known} - {fold_word(name) for name in rows}
    for name, row in rows.items():
        labelled = isinstance(row, dict) and "label" in map(fold_word, row)
        if row is False or labelled or fold_word(name) in map(fold_word, known):
            continue
        for meant in get_close_matches(fold_word(name[:40]), untouched, n=1, cutoff=SAME_WORD):
            raise Refusal(
                "unknown-setting",
                f"{table} has no {quoted(name)}. Did you mean {meant}? To add a new one, give it a `label`.",
            )
