"""From a text file or a workbook to rows under a header, whatever the rows are about."""

import csv
import io
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct, structs

from gloam.engine import limits
from gloam.engine.refusal import TooMuch
from gloam.exchange.reading.cell_cache import cell_cache
from gloam.exchange.reading.contents import bad_file

HEADER_WITHIN = 100  # rows
MOST_COLUMNS = 1_000
SEPARATORS = ",;\t|"
_BLANKS = {"", "-", "–", "—", "n/a", "N/A", "N/a", "n/A"}
_TOP = 200_000  # characters in which to look for the header
_RULED_LINE = re.compile(r"\s*|[-=:`\s]{3,}")
Grid = list[list[str]]


class Worksheet(Struct, frozen=True):
    grid: Grid
    hidden_rows: frozenset[int] = frozenset()  # counted from 1, as the columns are
    hidden_columns: frozenset[int] = frozenset()


class Column(Struct, frozen=True, cache_hash=True, gc=False):
    """`field` is empty for an unknown column. `key` names a count of a map, or in a log a character."""

    letter: str
    heading: str
    field: str = ""
    key: str = ""

    @property
    def path(self) -> str:
        return f"{self.field}.{self.key}" if self.key else self.field

    def __str__(self) -> str:
        return f"{self.letter} ({self.heading[:60]})" if self.heading else self.letter


Sheets = str | dict[str, Worksheet]
"""The text of a CSV file, or a workbook's sheets by name."""
ColumnsOf = Callable[[list[str]], list[Column]]
"""Reads a row as a header. Returns no columns if it is not one."""


class Table(Struct, frozen=True):
    columns: list[Column]
    header_row: int
    rows: Iterable[list[str]]  # below the header
    above: Grid = []  # the rows above the header
    name: str = ""  # of a workbook's sheet
    decimal_comma: bool = False
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[str] = frozenset()  # their letters

    def fields(self) -> set[str]:
        return {column.field for column in self.columns if column.field}

    def filled_rows(self) -> Iterator[tuple[int, dict[Column, str]]]:
        """Each row's number and filled cells, without empty rows, ruled lines and repeats of the header."""
        headings = [column.heading for column in self.columns]
        for number, cells in enumerate(self.rows, self.header_row + 1):
            if number > limits.ROWS:
                raise TooMuch(f"It has over {limits.ROWS:,} rows. Trim it.")
            if _RULED_LINE.fullmatch("".join(cells)) or (cells := [*map(str.strip, cells)]) == headings:
                continue
            if any(cells[len(headings) :]):
                raise bad_file(
                    f"Row {number} has more cells than the header. Put quotes round any cell that holds a "
                    "comma or a semicolon, or give the last column a heading."
                )
            pairs = zip(self.columns, cells, strict=False)
            yield number, {column: cell for column, cell in pairs if cell not in _BLANKS}


@cell_cache
def squeezed(heading: str) -> str:
    """Keeps only the letters and digits, in lower case, for comparing headings."""
    return re.sub(r"[\W_]", "", heading[:200].casefold())


def letter(index: int) -> str:
    """A column's name in a spreadsheet: 0 is A, and 26 is AA."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def tables_in(sheets: Sheets, columns_of: ColumnsOf) -> list[Table]:
    """A table for each sheet that has a header."""
    if isinstance(sheets, str):
        return [*filter(None, [_text_table(sheets, columns_of)])]
    return [table for name, sheet in sheets.items() if (table := table_in(sheet, columns_of, name))]


def other_sheets(sheets: Sheets, taken: Container[str]) -> list[str]:
    """Remarks that name the filled sheets which were not taken."""
    named = {} if isinstance(sheets, str) else sheets
    return [f'the sheet "{name}"' for name, sheet in named.items() if sheet.grid and name not in taken]


def table_in(sheet: Worksheet, columns_of: ColumnsOf, name: str = "") -> Table | None:
    """The header is the first of the rows that name the most fields."""
    headers = (
        Table(columns, number, ())
        for number, cells in enumerate(sheet.grid[:HEADER_WITHIN], 1)
        if (columns := columns_of(cells[:MOST_COLUMNS]))
    )
    if not (table := fullest(headers)):
        return None
    return structs.replace(
        table,
        rows=sheet.grid[table.header_row :],
        above=sheet.grid[: table.header_row - 1],
        name=name,
        hidden_rows=sheet.hidden_rows,
        hidden_columns=frozenset(letter(number - 1) for number in sheet.hidden_columns),
    )


def fullest(tables: Iterable[Table]) -> Table | None:
    return max(tables, key=lambda table: len(table.fields()), default=None)


def _text_table(text: str, columns_of: ColumnsOf) -> Table | None:
    """The separator is the one that gives the best header."""
    tables = {}
    for separator in SEPARATORS:
        top, lines = Grid(), io.StringIO(text[:_TOP], newline="")
        with suppress(csv.Error):
            top.extend(islice(_reader(lines, separator, strict=False), HEADER_WITHIN))
        if table := table_in(Worksheet(top), columns_of):
            tables[separator] = table
    if not tables:
        return None
    separator, table = max(tables.items(), key=lambda pair: (len(pair[1].fields()), len(pair[1].columns)))
    rows = _rows(text, separator, table.header_row)
    return structs.replace(table, rows=rows, decimal_comma=separator == ";")


def _reader(lines: io.StringIO, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, separator: str, after: int) -> Iterator[list[str]]:
    """The rows below the header. They are read strictly, since an unclosed quote would swallow the rest."""
    lines, number = io.StringIO(text.rstrip(f"{separator}\r\n"), newline=""), after
    try:
        list(islice(_reader(lines, separator, strict=False), after))
        for cells in _reader(lines, separator, strict=True):
            number += 1
            yield cells
    except csv.Error:
        raise bad_file(
            f"Row {number + 1} has a stray double quote, or a huge cell. Put quotes round a whole cell, "
            "and double any inside it."
        ) from None
