"""The campaign's links. Only hashes are stored: a token itself is shown once."""

from contextlib import suppress
from sqlite3 import Connection, DatabaseError
from typing import Any

from msgspec import Struct, json

from gloam.ledger.database import Part
from gloam.ledger.identity import Identity

_LAST_ID = "last-link-id"  # among the bindings, so that a revoked link's number is never given again
_SELECT = "SELECT * FROM tokens"


class Token(Struct, frozen=True):
    hash: str
    role: str
    characters: tuple[int, ...] = ()
    home: str | None = None  # in format 2, the `location` of the copy that it was made in
    id: int = 0
    person: str = ""
    host: bool = False  # the link that the host's own browser uses
    tracked: bool = True  # it was made in format 3, which records revocations


def token_of(row: Any) -> Token:
    """A row of format 1 ends after `character`, and one of format 2 after `host`."""
    defaults = (None, None, None, None, 0, "", "[]", 0, 0)
    hashed, role, character, home, number, person, others, host, tracked = row + defaults[len(row) :]
    characters = () if character is None else (character, *json.decode(others, type=tuple[int, ...]))
    return Token(hashed, role, characters, home, number or 0, person, bool(host), bool(tracked))


class LinkRecord(Struct, frozen=True):
    owner: str  # the lineage, unless the file is a copy that format 2 gave links of its own
    tokens: dict[str, Token]
    revoked: frozenset[str]
    age: tuple[int, str]  # see `schema.age_of_links`

    def is_later_than(self, other: "LinkRecord") -> bool:
        return self.age != other.age and self.age[0] >= other.age[0] and self.age[1] >= other.age[1]

    def revokes(self, token: Token, holder: "LinkRecord") -> bool:
        lacks = not (token.tracked or token.hash in self.tokens)
        return token.hash in self.revoked or (lacks and self.is_later_than(holder))


def read_links(db: Connection, identity: Identity) -> LinkRecord:
    """Works on a file of any format."""
    tokens, revoked = {token.hash: token for token in map(token_of, db.execute(_SELECT))}, []
    with suppress(DatabaseError):  # an earlier format has no such table
        revoked = [row[0] for row in db.execute("SELECT hash FROM revoked")]
    owner = next((token.home for token in tokens.values() if token.home), identity.lineage)
    return LinkRecord(owner, tokens, frozenset(revoked), (identity.link_changes, identity.last_entry))


class Tokens(Part):
    def add(self, token: Token) -> None:
        """A token with no id is given the next one."""
        number = token.id
        if not number:
            query = """SELECT max(coalesce((SELECT max(id) FROM tokens), 0),
                coalesce((SELECT CAST(value AS INTEGER) FROM bindings WHERE key = ?), 0))"""
            number = self._db.execute(query, (_LAST_ID,)).fetchone()[0] + 1
        first, *others = token.characters or (None,)
        row = (token.hash, token.role, first, token.home, number, token.person, json.encode(others).decode())
        self._db.execute(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, token.host, token.tracked)
        )

    def find(self, hashed: str) -> Token | None:
        row = self._db.execute(f"{_SELECT} WHERE hash = ?", (hashed,)).fetchone()
        return token_of(row) if row else None

    def all(self) -> list[Token]:
        return [*map(token_of, self._db.execute(f"{_SELECT} ORDER BY id"))]

    def revoked(self) -> list[str]:
        return [row[0] for row in self._db.execute("SELECT hash FROM revoked")]

    def name(self, token: Token, person: str) -> None:
        self._db.execute("UPDATE tokens SET person = ? WHERE hash = ?", (person, token.hash))

    def revoke(self, *tokens: Token) -> int:
        """Returns how many it revoked."""
        remember = """INSERT INTO bindings VALUES (:key, :id)
            ON CONFLICT (key) DO UPDATE SET value = max(CAST(value AS INTEGER), :id)"""
        for token in tokens:
            self._db.execute("DELETE FROM tokens WHERE hash = ?", (token.hash,))
            self._db.execute("REPLACE INTO revoked VALUES (?)", (token.hash,))
            self._db.execute(remember, {"key": _LAST_ID, "id": token.id})
        return len(tokens)
