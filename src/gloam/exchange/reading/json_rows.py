"""A party sheet saved as JSON: an object for each character, or lists under a header."""

from collections.abc import Iterator
from typing import Any

from gloam.engine.kinds import Counts
from gloam.engine.refusal import TooMuch
from gloam.exchange.reading.documents import DEEPEST
from gloam.exchange.reading.headings import NAME, Headings, name_heading
from gloam.exchange.reading.tables import MOST_COLUMNS, Table, Worksheet, squeezed, table_in

_PARTIES = {"characters", "party", "members", "players", "pcs", "actors", "rows"}
_VALUES = ("value", "current", "quantity", "score", "total", NAME)


def json_table(documents: list[Any], headings: Headings) -> Table | None:
    whole = documents[0] if len(documents) == 1 else documents
    records = [_flat(record, headings) for record in _records(whole, headings)]
    if not records and isinstance(whole, list) and all(isinstance(row, list) for row in whole):
        grid = [[_cell(cell) for cell in row] for row in whole]
        return table_in(Worksheet(grid), headings.columns)
    keys = {squeezed(key): key for record in records for key in record}
    if len(keys) > MOST_COLUMNS:
        raise TooMuch(f"Its characters have over {MOST_COLUMNS:,} different keys. Trim it.")
    if not (columns := headings.columns(list(keys.values()))):
        return None
    by_key = ({squeezed(key): cell for key, cell in record.items()} for record in records)
    return Table(columns, 0, ([record.get(key, "") for key in keys] for record in by_key))


def _has_fields(value: Any, headings: Headings) -> bool:
    return isinstance(value, dict) and any(map(headings.field, value))


def _is_named(value: Any) -> bool:
    if not isinstance(value, dict) or not (key := name_heading(list(value))):
        return False
    parts = (part for key, part in value.items() if squeezed(key) in _PARTIES)
    return not isinstance(value[key], dict | list) and not any(
        isinstance(part, dict | list) for part in parts
    )


def _records(value: Any, headings: Headings, depth: int = 0, key: str = "") -> Iterator[dict[str, Any]]:
    if depth > DEEPEST:
        return
    is_party = not depth or squeezed(key) in _PARTIES
    if isinstance(value, list):
        if any(_is_named(one) and (is_party or _has_fields(one, headings)) for one in value):
            yield from (one for one in value if isinstance(one, dict))
        else:
            for one in value:
                yield from _records(one, headings, depth + 1)
    elif _is_named(value) and _has_fields(_flat(value, headings), headings):
        yield value
    elif isinstance(value, dict):
        keyed_by_name = is_party and all(
            _has_fields(one, headings) and not _is_named(one) for one in value.values()
        )
        for name, one in value.items():
            yield from [{NAME: name} | one] if keyed_by_name else _records(one, headings, depth + 1, name)


def _flat(record: dict[str, Any], headings: Headings) -> dict[str, str]:
    """A record's cells by key, with those of a group such as `abilities` among them."""
    cells = {}
    for key, value in record.items():
        field = headings.fields.get(headings.field(key))
        if field and isinstance(field.kind, Counts) and isinstance(value, dict):
            cells[key] = ", ".join(f"{name}={_cell(count)}" for name, count in value.items())
        elif not field and _has_fields(value, headings) and not _is_named(value):
            cells |= {f"{key}.{name}" if name in record else name: _cell(one) for name, one in value.items()}
        else:
            cells[key] = _cell(value)
    return cells


def _cell(value: Any, depth: int = 0) -> str:
    if isinstance(value, list) and not depth:
        return ", ".join(_cell(one, 1) for one in value)
    if isinstance(value, dict):
        parts = {key.casefold(): part for key, part in value.items()}
        value = next((parts[key] for key in _VALUES if key in parts), value)
    if isinstance(value, dict | list):
        return "{…}" if value else ""
    return "" if value is None else str(value)
