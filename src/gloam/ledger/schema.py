"""The file's layout. Format N is what the first N migrations make; no released step is ever edited."""

import os
from collections.abc import Callable
from sqlite3 import Connection

from gloam.ledger.side_tables import fingerprint


def format1_lineage(db: Connection) -> str | None:
    """Format 1 stored no id, but every copy has the same first entry. None if there is no entry."""
    import hashlib

    first = db.execute(
        """SELECT at, author, CAST(body AS BLOB), (SELECT CAST(value AS BLOB) FROM state WHERE key = 'origin')
            FROM entries JOIN tellings ON entry = number WHERE number = 1 ORDER BY id LIMIT 1"""
    ).fetchone()
    return hashlib.sha256(ascii(first).encode()).hexdigest()[:32] if first else None


def add_identity(db: Connection) -> None:
    db.execute("INSERT INTO identity VALUES (?, NULL, 0)", (format1_lineage(db) or os.urandom(16).hex(),))


def mark_hidden(db: Connection) -> None:
    from gloam.ledger import hiding

    hiding.mark_hidden(db)


def age_of_links(db: Connection) -> tuple[int, str]:
    """The count of links made and revoked (0 in format 1), and the time of the last entry.

    Formats 1 and 2 did not record a revocation, so a link is revoked if a file with later values lacks it.
    """
    changes = """SELECT 2 * max(coalesce(max(id), 0), coalesce((SELECT CAST(value AS INTEGER)
        FROM bindings WHERE key = 'last-link-id'), 0)) - count(*) FROM tokens"""
    counts = db.execute("PRAGMA user_version").fetchone()[0] == 2
    last = db.execute("SELECT at FROM entries ORDER BY number DESC LIMIT 1").fetchone()
    return db.execute(changes).fetchone()[0] if counts else 0, last[0] if last else ""


def note_age_of_links(db: Connection) -> None:
    db.execute("UPDATE identity SET link_changes = ?, last_entry = ?", age_of_links(db))


def fingerprint_receipts(db: Connection) -> None:
    """Format 1 stored each request as Python spells it: `Request(verb='do', words=('Kira', 'lie'), …)`."""
    for key, spelled in db.execute("SELECT key, request FROM receipts").fetchall():
        db.execute("UPDATE receipts SET request = ? WHERE key = ?", (fingerprint(_fields(spelled)), key))


def _fields(spelled: str) -> dict[str, object]:
    import ast

    try:
        call = ast.parse(spelled, mode="eval").body
        return {given.arg: ast.literal_eval(given.value) for given in getattr(call, "keywords", ())}
    except (SyntaxError, ValueError):
        return {}  # the key stays used, and the campaign still opens


# The condition of an index. Every new telling is tested against it, so it reads only the beginning.
MAY_TURN_MONTH = """(body GLOB '{"command":{"verb":"next","clock":"month"*'
    OR body GLOB '{"command":{"verb":"next","clock":"year"*'
    OR body GLOB '{"command":{"verb":"set","id":null*')"""
APPLICATION_ID = 0x474C4F4D  # "GLOM"

MIGRATIONS: tuple[tuple[str | Callable[[Connection], None], ...], ...] = (
    (
        # The present state. A character whose `add` was taken back keeps a row, so ids are never reused.
        "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
        "CREATE TABLE characters (id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded TEXT, value TEXT)",
        "CREATE INDEX characters_by_name ON characters (folded)",
        # The ledger proper. Rows are only ever added. `done` and `undone` are the tops of the undo and
        # redo stacks after that entry.
        """CREATE TABLE entries (number INTEGER PRIMARY KEY, at TEXT NOT NULL, author TEXT NOT NULL,
            link TEXT, done INTEGER, undone INTEGER)""",
        """CREATE TABLE tellings (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, session INTEGER NOT NULL,
            who TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX tellings_by_entry ON tellings (entry)",
        # Where each entry stands in the corrected story, and which of its tellings holds.
        """CREATE TABLE story (entry INTEGER PRIMARY KEY, place INTEGER NOT NULL, status TEXT NOT NULL,
            telling INTEGER NOT NULL)""",
        "CREATE INDEX story_by_place ON story (place)",
        # Outside the ledger: untouched by undo and export.
        "CREATE TABLE tokens (hash TEXT PRIMARY KEY, role TEXT NOT NULL, character INTEGER) WITHOUT ROWID",
        "CREATE TABLE bindings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
        "CREATE TABLE receipts (key TEXT PRIMARY KEY, request TEXT NOT NULL, reply TEXT NOT NULL)",
        "CREATE TABLE proposals (number INTEGER PRIMARY KEY, status TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX proposals_by_status ON proposals (status)",
    ),
    (
        # One row, which tells a campaign from its copies. A token's `home` is where it was made.
        "CREATE TABLE identity (lineage TEXT NOT NULL, home TEXT, backup INTEGER NOT NULL)",
        add_identity,
        "ALTER TABLE tokens ADD COLUMN home TEXT",
        # A link's number, its holder's name, further characters as JSON, and whether it is the host's.
        "ALTER TABLE tokens ADD COLUMN id INTEGER",
        "ALTER TABLE tokens ADD COLUMN person TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE tokens ADD COLUMN others TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE tokens ADD COLUMN host INTEGER NOT NULL DEFAULT 0",
        "UPDATE tokens SET id = (SELECT count(*) FROM tokens AS other WHERE other.hash <= tokens.hash)",
        # A receipt's `at` is in seconds since 1970.
        "ALTER TABLE receipts ADD COLUMN at INTEGER",
        "UPDATE receipts SET at = strftime('%s', 'now')",
        "CREATE INDEX receipts_by_time ON receipts (at)",
        fingerprint_receipts,
        mark_hidden,
        "CREATE INDEX tellings_by_session ON tellings (session)",
    ),
    (
        # The hash of each link that was revoked, so that an older copy cannot bring it back.
        "CREATE TABLE revoked (hash TEXT PRIMARY KEY) WITHOUT ROWID",
        # Whether every revocation of the link would be there, which is not so for an earlier format's.
        "ALTER TABLE tokens ADD COLUMN tracked INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE identity ADD COLUMN inode TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE identity ADD COLUMN since INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE identity ADD COLUMN name TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE identity ADD COLUMN link_changes INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE identity ADD COLUMN last_entry TEXT NOT NULL DEFAULT ''",
        note_age_of_links,
        f"CREATE INDEX tellings_of_months ON tellings (entry) WHERE {MAY_TURN_MONTH}",
    ),
)
