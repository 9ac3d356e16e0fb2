"""Undoing a log's layout: one record for each thing that happened, with its game session and character."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from msgspec import Struct

from gloam.campaign.imports.rows import Place
from gloam.engine import limits
from gloam.engine.kinds import clean_text
from gloam.engine.refusal import Refusal, quoted
from gloam.exchange.reading import secrets
from gloam.exchange.reading.cells import plain_text
from gloam.exchange.reading.log_cells import Session, session_of
from gloam.exchange.reading.log_columns import WORD_ROLES, Roles, number_roles
from gloam.exchange.reading.spreadsheets import SUMS
from gloam.exchange.reading.tables import Column, Table

_DITTO = ('"', "”", "〃")
_NO_NUMBER = ("absent", "away", "missed", "?", "none", "no roll")
_LABELS = {
    "total": {"total", "totals", "subtotal", "sum"},
    "start": {"start", "starting", "beginning", "opening"},
    "end": {"end", "ends"},
    "roll": {"closing", "close", "roll", "rolled", "check", "wrap", "resolution"},
}
_LABEL_WORDS = {"of", "the", "for", "this", "at", "game", "session", "sub", "grand", "final", "up"}


class Record(Struct, gc=False):
    place: Place
    cells: dict[str, str]  # by role
    secret: bool
    label: str  # which of `_LABELS` stood in place of a deed
    session: Session | None = None
    day: str = ""


class Tab:
    """A text file, or one sheet of a workbook. `name` is empty unless there are several."""

    def __init__(self, table: Table, roles: Roles, *, is_alone: bool) -> None:
        self.table, self.roles, self.name = table, roles, "" if is_alone else table.name
        self.rows = [(number, row) for number, row in table.filled_rows() if row]
        filled = (pair for _, row in self.rows[:1000] for pair in row.items())
        self.columns = roles.columns(table, {one.letter for one, cell in filled if cell[-1].isdigit()})
        if self.columns != table.columns:
            changed = dict(zip(table.columns, self.columns, strict=True))
            self.rows = [(n, {changed[one]: cell for one, cell in row.items()}) for n, row in self.rows]
        self.found = {column.field for column in self.columns}
        self.is_wide = any(column.key for column in self.columns)
        self.is_secret = secrets.is_marked(table.name) or bool(secrets.secret_role(self.name))
        titles = [table.name, *(" ".join(row).strip() for row in table.above)]
        named = (session_of(title[:200], titles=False) for title in titles if "session" not in self.found)
        self._session = next(filter(None, named), None)
        headed = (self._heading(*row.values()) for _, row in self.rows if len(row) == 1)
        self.has_sessions = bool(self.found & {"session", "date"} or self._session or any(headed))
        # Where the public rows are ticked, an empty cell means a secret one.
        visible = [one for one in self.columns if one.field == "visible"]
        self._ticked = {
            one for one in visible if any(secrets.is_public(row.get(one, "")) for _, row in self.rows)
        }
        # Rows of totals are left out, unless they hold all the dice and so are the closing rows.
        rolled = [row for _, row in self.rows[:1000] if any(one.field == "roll" for one in row)]
        self._totals_close = bool(rolled) and all(any(map(_is_sum, row.values())) for row in rolled)
        self._cell = cache(self._read_cell)
        self.left: list[str] = []

    def has_characters(self) -> bool:
        is_a_name = not (self._session or re.fullmatch(r"(?i)((sheet|log)\W?\d*)?", self.table.name))
        return "character" in self.found or self.is_wide or self.is_secret or is_a_name

    def records(self) -> list[Record]:
        records = list(self._read())
        if "character" in self.found:
            _fill_names(records)
        elif not (self.is_wide or self.is_secret):
            for record in records:
                record.cells["character"] = self.table.name
        return records

    def _heading(self, text: str) -> Session | None:
        """Reads a heading row such as `Session 2`, in a sheet with no column for the game session."""
        is_a_number = re.fullmatch(r"[\d.,]{,4}", text)
        return None if "session" in self.found or is_a_number else session_of(text[:200], titles=False)

    def _read(self) -> Iterator[Record]:
        """An empty game session or date takes the one above it, as in a merged cell."""
        session = self._session if self.has_sessions else Session(None, self.table.name, "")
        day, hiding = "", self.is_secret
        hides_titles = any(
            one.field == "session" and one.letter in self.table.hidden_columns for one in self.columns
        )
        for number, row in self.rows:
            place, first = Place(number, self.name), next(iter(row.values()))
            is_hidden = number in self.table.hidden_rows
            if len(row) == 1 and secrets.GM_WORDS.fullmatch(first):
                hiding = True
                continue
            if len(row) == 1 and (heading := self._heading(first)):
                session, day, hiding = heading, "", self.is_secret or is_hidden or secrets.is_marked(first)
                continue
            try:
                is_secret = hiding or is_hidden or not self._ticked <= row.keys()
                records = self._split(place, row, hiding=is_secret)
                if not records or (len(row) == 1 and re.match(r"#\D", first)):
                    self.left.append(f"{place}, {quoted(first)}, which is nothing that happened")
                    continue
                if (text := records[0].cells.get("session")) and (named := session_of(text[:200])) != session:
                    session, day = named, ""
            except Refusal as refusal:
                raise place.blame(refusal) from None
            day = records[0].cells.get("date") or day or (session.day if session else "")
            for record in records:
                record.session, record.day = session, day
                if session and session.title and not hides_titles and (text or "session" not in self.found):
                    record.cells.setdefault("title", session.title)
                yield record

    def _split(self, place: Place, row: dict[Column, str], *, hiding: bool) -> list[Record]:
        """A record for the row, or one for each character who has cells of their own in it."""
        shared: dict[str, str] = {}
        owned: dict[str, dict[str, str]] = {}
        label = ""
        for column, cell in row.items():
            role, text, hides = self._cell(column, cell)
            hiding = hiding or hides
            if role == "sums":
                return []
            if role == "label":
                label = text
            elif role:
                cells = owned.setdefault(column.key, {}) if column.key else shared
                cells[role] = (
                    f"{cells[role]}{'; ' if role in WORD_ROLES else '+'}{text}" if role in cells else text
                )
        if not owned:
            return [Record(place, shared, hiding, label)]
        return [
            Record(place, shared | own | {"character": name}, hiding, label) for name, own in owned.items()
        ]

    def _read_cell(self, column: Column, cell: str) -> tuple[str, str, bool]:
        """Returns the cell's role (or `label` or `sums`), its text, and whether it makes its row secret."""
        role, hides, folded = column.field, secrets.hides_row(column, cell), cell.casefold()
        if column.letter in self.table.hidden_columns:
            role, hides = "gm-note" if role in ("note", "title") else role, hides or role == "deed"
        if role in ("session", "date", "character") and _is_sum(cell):
            is_closing = self._totals_close and folded.rstrip(":") in SUMS
            return ("label", "total", hides) if is_closing else ("sums", "", hides)
        may_be_label = role in ("deed", "character", "session") or (
            role == "note" and "deed" not in self.found
        )
        if may_be_label and (label := self._label(cell)) and (role, label) != ("session", "start"):
            return "label", label, hides
        if role in ("secret", "visible"):
            role = "" if secrets.is_tick(cell) else "gm-note"
        if not role or cell in _DITTO or (role not in WORD_ROLES and folded in _NO_NUMBER):
            return "", "", hides
        return role, clean_text(plain_text(cell), f"Column {column}", limits.NOTE), hides

    def _label(self, cell: str) -> str:
        """`End of session` and `Total Conflict` are labels. `Total destruction` is a deed."""
        words = set(re.findall(r"[^\W\d_]+", secrets.unmarked(cell).casefold())) if len(cell) < 60 else set()
        label = next((label for label, some in _LABELS.items() if words & some), "")
        if not label or (label == "roll" and not self.roles.settled):
            return ""
        return label if all(map(self.roles.field, words.difference(_LABEL_WORDS, *_LABELS.values()))) else ""


def _is_sum(cell: str) -> bool:
    return cell.casefold().rstrip(":") in SUMS or cell.casefold().endswith(" total")


def _fill_names(records: list[Record]) -> None:
    """A name that is written once stands for the rows below it, unless the sheet names every deed."""
    names_every_deed = any(
        (one.session, one.day) == (other.session, other.day)
        for one, other in pairwise(records)
        if one.cells.get("character", 0) == other.cells.get("character")
    )
    nameless = [record for record in records if "character" not in record.cells]
    names_once = not names_every_deed and any(
        number_roles({*one.cells}) or "deed" in one.cells for one in nameless
    )
    name = ""
    for record in records:
        cells = record.cells
        if "character" in cells:
            name = cells["character"]
        elif record.label == "total" and not cells.keys() & {"roll", "score"}:
            record.cells = {}  # it may be the whole party's
        elif names_once or (cells.keys() & {"roll", "score"} and "deed" not in cells):
            cells["character"] = name
