"""A party sheet: a row for each character, under a header with a name column."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from gloam.engine import limits
from gloam.engine.kinds import Counts, Flag, Kind, Number, Texts
from gloam.engine.refusal import Refusal, TooMuch
from gloam.engine.ruleset import AnyRules
from gloam.exchange.cells import plain_text
from gloam.exchange.reading.columns import HEADER_WITHIN, NAME, STAGE, Header, check_header, find_header
from gloam.exchange.reading.found import Contents, Found, bad_file
from gloam.exchange.reading.workbook import Grid

SEPARATORS = ",;\t|"
BLANKS = ("", "-", "–", "—", "n/a")
TICKS = dict.fromkeys(("1", "1.0", "y", "x", "✓", "✔"), "yes") | dict.fromkeys(("0", "0.0", "n"), "no")
_TOP = 200_000  # characters in which to look for the header
_COUNT = re.compile(r"[\s,;]*+([^=]{1,200}?)\s*[=:\s]\s*(\d{1,9})\s*(?:[,;\n]|\Z)")


def from_text(text: str, rules: AnyRules, playing: str) -> Contents:
    headers = {}
    for separator in SEPARATORS:
        top: Grid = []
        with suppress(csv.Error):
            top.extend(islice(_reader(text[:_TOP], separator, strict=False), HEADER_WITHIN))
        if header := find_header(top, rules.add_fields):
            headers[separator] = header
    if not headers:
        raise _no_header(rules)
    separator = max(headers, key=lambda mark: (len(headers[mark].fields()), len(headers[mark].columns)))
    return _party(headers[separator], _rows(text, separator, headers[separator].row), rules, playing)


def from_workbook(sheets: dict[str, Grid], rules: AnyRules, playing: str) -> Contents:
    """The first of the sheets that name the most fields."""
    headers = {name: found for name, grid in sheets.items() if (found := find_header(grid, rules.add_fields))}
    if not headers:
        raise _no_header(rules)
    chosen = max(headers, key=lambda name: len(headers[name].fields()))
    header = headers[chosen]
    contents = _party(header, sheets[chosen][header.row :], rules, playing)
    contents.left += (f'the sheet "{name}"' for name, grid in sheets.items() if grid and name != chosen)
    return contents


def _no_header(rules: AnyRules) -> Refusal:
    return bad_file(
        "It is no character file, and no party sheet either, since no column is headed name. "
        f"Put a row above the characters, such as: name, {', '.join(islice(rules.add_fields, 3))}."
    )


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _rows(text: str, separator: str, after: int) -> Iterator[list[str]]:
    """Read strictly, since an unclosed quote would swallow the rows below it."""
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), 1):
            if number > after:
                yield cells
    except csv.Error:
        raise bad_file(
            f"Row {number + 1} has a stray double quote, or a huge cell. Put quotes round a whole cell, "
            "and double any inside it."
        ) from None


def _party(header: Header, rows: Iterable[list[str]], rules: AnyRules, playing: str) -> Contents:
    check_header(header, rules, playing)
    contents, headings = Contents("a party sheet"), [column.heading for column in header.columns]
    unknown = {column for column in header.columns if column.heading and not column.field}
    for number, cells in enumerate(rows, header.row + 1):
        if number > limits.ROWS or len(contents.found) > limits.CHARACTERS:
            raise TooMuch(f"It has over {limits.CHARACTERS:,} characters or {limits.ROWS:,} rows. Trim it.")
        if not "".join(cells).strip() or (cells := [cell.strip() for cell in cells]) == headings:
            continue
        if any(cells[len(headings) :]):
            raise bad_file(
                f"Row {number} has more cells than the header. Put quotes round any cell that holds a "
                "comma or a semicolon, or give the last column a heading."
            )
        filled = [
            pair for pair in zip(header.columns, cells, strict=False) if pair[1].casefold() not in BLANKS
        ]
        unknown.update(column for column, _ in filled if not column.field)
        found = Found("", {}, row=number)
        for column, cell in filled:
            found.columns[f"{column.field}.{column.key}".rstrip(".")] = str(column)
            if column.field == NAME:
                found.name = plain_text(cell)
            elif column.field in rules.add_fields:
                _put(found.values, column.field, column.key, rules.add_fields[column.field].kind, cell)
            elif column.field == STAGE:
                found.stage = cell
        # A column of tick boxes fills every row below the party with "false".
        if found.name or any(str(value).casefold() not in ("false", "no") for value in found.values.values()):
            found.columns[NAME] = next(str(column) for column in header.columns if column.field == NAME)
            contents.found.append(found)
    contents.left += (f"the column {column}" for column in header.columns if column in unknown)
    return contents


def _put(values: dict[str, Any], field: str, key: str, kind: Kind, cell: str) -> None:
    """Turns a spreadsheet's way of writing a value into what a command takes."""
    text = plain_text(cell)
    if isinstance(kind, Flag):
        values[field] = TICKS.get(text.casefold(), text)
    elif isinstance(kind, Number):
        values[field] = _without_decimal_comma(text)
    elif isinstance(kind, Texts):
        values[field] = re.sub(r"[\r\n]+", ",", text)
    elif key:
        values[f"{field}.{key}"] = _without_decimal_comma(text)
    else:
        values[field] = _counts(text) if isinstance(kind, Counts) else text


def _without_decimal_comma(text: str) -> str:
    return re.sub(r"^([^,.]+),00?$", r"\1", text)


def _counts(text: str) -> dict[str, str] | str:
    """`languages=40, history=20`. Anything else stays text, for the field to refuse."""
    counts: dict[str, str] = {}
    at = 0
    while len(counts) <= limits.ITEMS and (pair := _COUNT.match(text, at)):
        counts[pair[1]], at = pair[2], pair.end()
    return counts if at == len(text) or len(counts) > limits.ITEMS else text
