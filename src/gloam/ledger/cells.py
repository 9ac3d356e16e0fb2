"""The present state, stored so that opening a campaign runs no rule."""

from msgspec import Struct, json

from gloam.engine.words import fold
from gloam.ledger.database import Part
from gloam.ledger.records import NOTHING, Key

_PUT_CHARACTER = """INSERT INTO characters VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, folded = excluded.folded, value = excluded.value"""


class _Named(Struct):
    name: str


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

    def write(self, key: Key, value: bytes) -> None:
        if isinstance(key, str):
            self._db.queue({"REPLACE INTO state VALUES (?, ?)": (key, value.decode())})
        elif value == NOTHING:
            self._db.execute("UPDATE characters SET folded = NULL, value = NULL WHERE id = ?", (key,))
        else:
            name = json.decode(value, type=_Named).name
            self._db.queue({_PUT_CHARACTER: (key, name, fold(name), value.decode())})
