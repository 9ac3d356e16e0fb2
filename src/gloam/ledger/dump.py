"""The ledger's rows with every column: to copy a campaign out and in exactly, and for `verify` to check."""

from collections.abc import Iterator
from datetime import datetime
from sqlite3 import Connection
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, convert, json, structs

from gloam.engine.words import fold
from gloam.ledger.cells import Cells
from gloam.ledger.database import Database
from gloam.ledger.records import NOTHING, Status, Telling
from gloam.ledger.side_tables import Proposals, ProposalStatus, Proposed
from gloam.ledger.story import who_column

Id = Annotated[int, Meta(ge=1, le=2**53)]


class Row(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    key_order: str = ""  # only in an export


class StateRow(Row, frozen=True):
    key: str
    value: Raw


class CharacterRow(Row, frozen=True):
    id: Id
    name: str
    value: Raw


class EntryRow(Row, frozen=True):
    number: Id
    at: str
    author: str
    link: str | None
    done: Id | None
    undone: Id | None
    place: Id
    status: Status
    telling: Id


class TellingRow(Row, frozen=True):
    id: Id
    entry: Id
    body: Raw


class ProposalRow(Row, frozen=True):
    number: Id
    status: ProposalStatus
    body: Raw


SECTIONS: dict[str, tuple[type[Row], str]] = {
    "state": (StateRow, "SELECT key, CAST(value AS BLOB) FROM state ORDER BY key"),
    "characters": (CharacterRow, "SELECT id, name, CAST(value AS BLOB) FROM characters ORDER BY id"),
    "entries": (
        EntryRow,
        """SELECT number, at, author, link, done, undone, place, status, telling
            FROM entries JOIN story ON entry = number ORDER BY number""",
    ),
    "tellings": (TellingRow, "SELECT id, entry, CAST(body AS BLOB) FROM tellings ORDER BY id"),
    "proposals": (ProposalRow, "SELECT number, status, CAST(body AS BLOB) FROM proposals ORDER BY number"),
}
"""The tables that an export holds. Links, channels and receipts are left out."""


def records(db: Connection, section: str) -> Iterator[dict[str, Any]]:
    kind, query = SECTIONS[section]
    names = kind.__struct_fields__[:-1]
    for row in db.execute(query):
        record = dict(zip(names, row))  # noqa: B905
        if kind is not EntryRow:  # the others end with a column of JSON
            record[names[-1]] = json.decode(row[-1] or NOTHING)
        yield record


def insert(db: Database, row: Row) -> Telling | None:
    """Returns the telling, if the row holds one. Raises if a value cannot be read."""
    match row:
        case TellingRow():
            telling = json.decode(row.body, type=Telling)
            values = (row.id, row.entry, telling.session, who_column(telling), bytes(row.body).decode())
            db.queue({"REPLACE INTO tellings VALUES (?, ?, ?, ?, ?)": values})
            return telling
        case EntryRow():
            datetime.fromisoformat(row.at)
            columns = structs.astuple(row)
            db.queue({"INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?)": columns[:6]})
            db.queue({"REPLACE INTO story VALUES (?, ?, ?, ?)": (row.number, *columns[6:9])})
        case StateRow():
            Cells(db).write(row.key, bytes(row.value))
        case CharacterRow():
            db.execute("REPLACE INTO characters VALUES (?, ?, NULL, NULL)", (row.id, row.name))
            Cells(db).write(row.id, bytes(row.value))
        case ProposalRow():
            Proposals(db).put(row.number, row.status, json.decode(row.body, type=Proposed))
    return None


def count_rows(db: Connection) -> int:
    return sum(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in SECTIONS)


def is_complete(db: Connection) -> bool:
    """Whether the entries run from 1 without a gap, each in its own place and with a telling of its own."""
    query = """SELECT count(*), count(DISTINCT place) FROM entries
        JOIN story ON story.entry = number JOIN tellings ON id = telling AND tellings.entry = number
        WHERE coalesce(done, 0) <= number AND coalesce(undone, 0) <= number"""
    (latest,) = db.execute("SELECT coalesce(max(number), 0) FROM entries").fetchone()
    return bool(db.execute(query).fetchone() == (latest, latest))


class _StrictTelling(Telling, frozen=True, forbid_unknown_fields=True):
    """A damaged key would otherwise read as a field left out, and a secret entry as a public one."""


class _EntryColumns(EntryRow, frozen=True, array_like=True):
    """An `EntryRow` that can be converted from a tuple."""


def entry_rows(db: Connection) -> dict[int, EntryRow]:
    """Raises where a column holds the wrong kind of value."""
    rows = convert(db.execute(SECTIONS["entries"][1]).fetchall(), list[_EntryColumns])
    convert([row.at for row in rows], list[datetime])
    return {row.number: row for row in rows}


def tellings(db: Connection) -> Iterator[tuple[int, int, Telling, bool]]:
    """In the order written: the id, the entry, the telling, and whether the columns for searching fit it."""
    decoder = json.Decoder(_StrictTelling)
    query = "SELECT id, entry, session, who, CAST(body AS BLOB) FROM tellings ORDER BY id"
    for telling_id, entry, session, who, body in db.execute(query):
        telling = decoder.decode(body)
        yield telling_id, entry, telling, session == telling.session and who == who_column(telling)


def misnamed(db: Connection, names: dict[int, str]) -> list[int]:
    """The characters whose columns do not fit the name that each last had. A reserved id has no name."""
    rows = db.execute("SELECT id, name, folded, value IS NOT NULL FROM characters").fetchall()
    return [
        character
        for character, name, folded, present in rows
        if name != names.get(character, "") or folded != (fold(name) if present else None)
    ]
