"""The current settings, written out as a file of house rules to edit."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

import tomlkit

from gloam.engine import limits
from gloam.engine.amounts import Expression
from gloam.engine.kinds import Counts, Flag, Kind, Number
from gloam.engine.params import Param, Params, Rows, struct_params
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import sentence
from gloam.rules.catalogue import default_rules

WIDTH = 100
PREFACE = (
    "House rules for Gloam. Change what you like, then apply them with `gloam rules --file FILE`.",
    "Keep plain settings above the first [heading], and put text and formulas in double quotes.",
    "Whatever you delete goes back to what `extends` gives.",
)


def template(rules: AnyRules, extends: str, called: str = "") -> str:
    """A commented file that gives these settings when it is read. `extends` is their rule set's id."""
    base = default_rules(extends).setting_values()
    params, values = rules.setting_params, rules.setting_values()
    document = tomlkit.document()
    for line in PREFACE:
        _comment(document, line)
    document["extends"] = extends
    if called not in ("", extends):
        document["name"] = called
    # TOML puts a plain key under the heading before it, so the tables go last.
    for name in sorted(values, key=lambda name: isinstance(values[name], Mapping)):
        kind = params[name].kind
        value = _change(kind, values[name], base.get(name))
        if isinstance(value, dict):
            document[name] = _section(kind, value)
        else:
            document.add(tomlkit.nl())
            _comment(document, _explained(kind))
            document[name] = _item(value)
    return tomlkit.dumps(document)


def _comment(within: Any, text: str, hanging: str = "") -> None:
    for line in textwrap.wrap(text, WIDTH, subsequent_indent=hanging):
        within.add(tomlkit.comment(line))


def _explained(kind: Kind) -> str:
    takes = "true or false" if isinstance(kind, Flag) else kind.allowed()
    if isinstance(kind, Number) and kind.high == limits.NUMBER:
        takes = "a whole number" + (f" from {kind.low:,} up" if kind.low > -limits.NUMBER else "")
    none = ', or "none"' if kind.nullable else ""
    return f"{sentence(kind.help)}. Takes {takes}{none}."


def _section(kind: Kind, rows: dict[str, Any]) -> Any:
    section = tomlkit.table(is_super_table=False)
    if isinstance(kind, Rows):
        _comment(section, f"{sentence(kind.help)}. A new name adds one, and NAME = false removes one.")
        columns = struct_params(kind.row)
        for name in sorted(columns, key=lambda name: name != kind.shorthand):
            _comment(section, f"  {name}: {_explained(columns[name].kind)}", " " * 6)
    else:
        _comment(section, _explained(kind))
    # Rows are all lines or all headings, since a mix would reorder them.
    lines = {name: _item(row) for name, row in rows.items()}
    if all(len(name) + len(line.as_string()) <= WIDTH for name, line in lines.items()):
        section.update(lines)
        return section
    for name in sorted(rows, key=lambda name: isinstance(rows[name], dict)):
        row = rows[name]
        section[name] = {key: _item(value) for key, value in row.items()} if isinstance(row, dict) else row
    return section


def _item(value: Any) -> Any:
    """A TOML value that is written on one line."""
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _item(held) for key, held in value.items()})
    return table


def _change(kind: Kind, value: Any, before: Any) -> Any:
    """What a file must say to turn `before` into `value`. Tables merge, so a removal is spelled out."""
    if isinstance(kind, Expression) and re.fullmatch("0|-?[1-9][0-9]{0,6}", str(value)):
        return int(value)
    if not isinstance(value, Mapping):
        return "none" if value is None else value
    before = before or {}
    gone = 0 if isinstance(kind, Counts) else False
    removed = {key: gone for key in before if key not in value}
    if not isinstance(kind, Rows):
        return {**removed, **value}
    columns = struct_params(kind.row)
    order = sorted(columns, key=lambda name: (name != "label", name != kind.shorthand))
    rows = {}
    for name, row in value.items():
        # A new row without a label, beside one spelled much like it, would be taken for a typo.
        kept = ("label",) if before and name not in before else ()
        rows[name] = _row(columns, {key: row[key] for key in order}, before.get(name, {}), kept)
    return removed | rows


def _row(
    columns: Params, row: Mapping[str, Any], before: Mapping[str, Any], kept: tuple[str, ...]
) -> dict[str, Any]:
    return {
        name: _change(columns[name].kind, value, before.get(name))
        for name, value in row.items()
        if name in kept or before.get(name, value) != value or _worth_showing(columns[name], value)
    }


def _worth_showing(column: Param, value: object) -> bool:
    """A number is always shown, since a GM may want to change it. Other defaults are left out."""
    if isinstance(column.kind, Number) and value not in (None, limits.NUMBER):
        return True
    is_flag = isinstance(value, bool) != isinstance(column.default, bool)  # false is equal to 0
    return column.required or is_flag or value not in (column.default, column.kind.plain(column.default))
