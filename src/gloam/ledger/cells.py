"""The present state, stored so that opening a campaign runs no rule."""

from msgspec import Struct, json

from gloam.engine.words import fold
from gloam.ledger.database import Part
from gloam.ledger.records import NOTHING, Key

# Either may come first in a batch. A name is written only when it changes, since that rewrites its index.
_PUT_VALUE = """INSERT INTO characters VALUES (?, '', NULL, CAST(? AS TEXT))
    ON CONFLICT (id) DO UPDATE SET value = excluded.value"""
_PUT_NAME = """INSERT INTO characters VALUES (?, ?, ?, NULL)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, folded = excluded.folded"""


class _Named(Struct):
    name: str


_named = json.Decoder(_Named | None).decode


class Cells(Part):
    """Each cell is a JSON value, and `null` where there is none."""

    def read(self, key: Key) -> bytes:
        source = "characters WHERE id" if isinstance(key, int) else "state WHERE key"
        row = self._db.execute(f"SELECT CAST(value AS BLOB) FROM {source} = ?", (key,)).fetchone()
        return (row and row[0]) or NOTHING

    def read_all(self) -> dict[Key, bytes]:
        query = """SELECT key, CAST(value AS BLOB) FROM state
            UNION ALL SELECT id, CAST(value AS BLOB) FROM characters WHERE value IS NOT NULL"""
        return dict(self._db.execute(query))

    def characters(self) -> dict[Key, bytes]:
        return dict(
            self._db.execute("SELECT id, CAST(value AS BLOB) FROM characters WHERE value IS NOT NULL")
        )

    def character_named(self, folded: str) -> int | None:
        if not folded.isprintable():
            folded = folded.encode(errors="replace").decode()
        row = self._db.execute("SELECT id FROM characters WHERE folded = ?", (folded,)).fetchone()
        return row[0] if row else None

    def last_name(self, character: int) -> str:
        """The name that a character last had, even if their `add` was taken back."""
        row = self._db.execute("SELECT name FROM characters WHERE id = ?", (character,)).fetchone()
        return row[0] if row else "someone"

    def unused_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM characters").fetchone()[0])

    def write(self, key: Key, value: bytes, before: bytes = NOTHING) -> None:
        if isinstance(key, str):
            self._db.queue({"REPLACE INTO state VALUES (?, ?)": (key, value.decode())})
        elif not (named := _named(value)):
            self._db.execute("UPDATE characters SET folded = NULL, value = NULL WHERE id = ?", (key,))
        else:
            if named != _named(before):
                self._db.queue({_PUT_NAME: (key, named.name, fold(named.name))})
            self._db.queue({_PUT_VALUE: (key, value)})
