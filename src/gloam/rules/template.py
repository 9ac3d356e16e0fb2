"""The current settings, written out as a file of house rules to edit."""

import textwrap
from collections.abc import Mapping
from typing import Any

import tomlkit

from gloam.engine.kinds import Counts, Flag, Kind
from gloam.engine.params import Param, Params, Rows, struct_params
from gloam.engine.ruleset import AnyRules
from gloam.rules.house import named_rules

WIDTH = 100
PREFACE = (
    "House rules for Gloam. Change what you like and delete what you leave alone, then apply them with "
    "`gloam rules --file FILE`. Keep plain settings above the first [heading]."
)


def template(rules: AnyRules, extends: str) -> str:
    """A commented file that gives these settings when it is read. `extends` is a rule set or a preset."""
    base = named_rules(extends).layered().setting_values()
    params, values = rules.setting_params, rules.setting_values()
    document = tomlkit.document()
    _comment(document, PREFACE)
    document["extends"] = extends
    # TOML puts a plain key under the heading before it, so the tables go last.
    for name in sorted(values, key=lambda name: isinstance(values[name], Mapping)):
        kind = params[name].kind
        value = _change(kind, values[name], base.get(name))
        if isinstance(value, dict):
            document[name] = _section(kind, value)
        else:
            document.add(tomlkit.nl())
            _comment(document, _explained(kind))
            document[name] = value
    return tomlkit.dumps(document)


def _comment(within: Any, text: str, hanging: str = "") -> None:
    for line in textwrap.wrap(text, WIDTH, subsequent_indent=hanging):
        within.add(tomlkit.comment(line))


def _explained(kind: Kind) -> str:
    takes = "true or false" if isinstance(kind, Flag) else kind.allowed()
    return f"{kind.help[:1].upper()}{kind.help[1:]}. Takes {takes}{', or none' if kind.nullable else ''}."


def _section(kind: Kind, value: dict[str, Any]) -> Any:
    section = tomlkit.table(is_super_table=False)
    if isinstance(kind, Rows):
        _comment(section, f"{kind.help[:1].upper()}{kind.help[1:]}. A new name adds one; false removes one.")
        for column in struct_params(kind.row).values():
            _comment(section, f"  {column.name}: {_explained(column.kind)}", " " * 6)
    else:
        _comment(section, _explained(kind))
    for key in sorted(value, key=lambda key: isinstance(value[key], dict)):
        section[key] = value[key]
    return section


def _change(kind: Kind, value: Any, before: Any) -> Any:
    """What a file must say to turn `before` into `value`. Tables merge, so a removal is spelled out."""
    if not isinstance(value, Mapping):
        return "none" if value is None else value
    before = before or {}
    removed = dict.fromkeys(
        (key for key in before if key not in value), 0 if isinstance(kind, Counts) else False
    )
    if not hasattr(kind, "row"):
        return {**removed, **value}
    columns = struct_params(kind.row)
    if isinstance(kind, Rows):
        return removed | {name: _row(columns, row, before.get(name, {})) for name, row in value.items()}
    return _row(columns, value, before)


def _row(columns: Params, row: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _change(columns[name].kind, value, before.get(name))
        for name, value in row.items()
        if not (_is_default(columns[name], value) and before.get(name, value) == value)
    }


def _is_default(column: Param, value: object) -> bool:
    return not column.required and column.kind.plain(column.default) == value
