"""What the file keeps outside the ledger: receipts, proposals and bindings."""

import time
from collections.abc import Mapping
from typing import Literal

from msgspec import Raw, Struct, json, structs

from gloam.ledger.database import Part

ProposalStatus = Literal["open", "approved", "declined"]
RECEIPT_DAYS = 90


def sha256_of(data: bytes) -> str:
    import hashlib  # slow to load, and most commands need none

    return hashlib.sha256(data).hexdigest()


def fingerprint(request: Mapping[str, object]) -> str:
    """What a receipt stores of its request: only what was given, so that a new option changes nothing."""
    from json import dumps

    given = {name: value for name, value in request.items() if value is not None and value is not False}
    return sha256_of(dumps(given, sort_keys=True).encode())


class Receipts(Part):
    """Replies kept under a client's key, so that a repeated request acts once."""

    def find(self, key: str) -> tuple[str, str] | None:
        row = self._db.execute("SELECT request, reply FROM receipts WHERE key = ?", (key,)).fetchone()
        return (row[0], row[1]) if row else None

    def keep(self, key: str, request: str, reply: str) -> None:
        now = int(time.time())
        self._db.execute("DELETE FROM receipts WHERE at < ?", (now - RECEIPT_DAYS * 24 * 3600,))
        self._db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?)", (key, request, reply, now))


class Proposed(Struct, frozen=True):
    command: Raw
    author: str
    note: str
    characters: tuple[int, ...]  # the proposer's own, whose players may follow it
    answered: float = 0  # seconds since 1970
    entry: int | None = None  # what its answer recorded
    secret: bool = False
    shown_to: tuple[int, ...] = ()
    note_hidden: bool = False
    date: str = ""
    hidden: tuple[int, ...] = ()  # those it names who were NPCs when it was written

    @property
    def is_secret(self) -> bool:
        return self.secret

    @property
    def prepared(self) -> bool:
        return not self.characters


class Proposals(Part):
    def next_number(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(number), 0) + 1 FROM proposals").fetchone()[0])

    def open(self) -> dict[int, Proposed]:
        rows = self._db.execute("SELECT number, body FROM proposals WHERE status = 'open' ORDER BY number")
        return {number: json.decode(body, type=Proposed) for number, body in rows}

    def get(self, number: int) -> Proposed:
        (body,) = self._db.execute("SELECT body FROM proposals WHERE number = ?", (number,)).fetchone()
        return json.decode(body, type=Proposed)

    def settled(self, latest: int) -> list[tuple[int, ProposalStatus, Proposed]]:
        query = (
            "SELECT number, status, body FROM proposals WHERE status != 'open' ORDER BY number DESC LIMIT ?"
        )
        rows = self._db.execute(query, (latest,)).fetchall()
        return [(number, status, json.decode(body, type=Proposed)) for number, status, body in reversed(rows)]

    def put(self, number: int, status: ProposalStatus, proposed: Proposed) -> None:
        self._db.execute(
            "REPLACE INTO proposals VALUES (?, ?, ?)", (number, status, json.encode(proposed).decode())
        )

    def close(self, number: int, status: ProposalStatus, proposed: Proposed, entry: int | None) -> None:
        self.put(number, status, structs.replace(proposed, answered=time.time(), entry=entry))

    def follow(self, entry: int, status: ProposalStatus) -> None:
        """Sets the status of the proposal that an entry answered, as that entry is undone or redone."""
        query = "UPDATE proposals SET status = ? WHERE json_extract(body, '$.entry') = ?"
        self._db.execute(query, (status, entry))


class Bindings(Part):
    """Text under a key, such as a chat service's channels, or which backup is due."""

    def get(self, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM bindings WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def under(self, prefix: str) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, value FROM bindings WHERE instr(key, ?) = 1", (prefix,)))

    def put(self, key: str, value: str) -> None:
        self._db.execute("REPLACE INTO bindings VALUES (?, ?)", (key, value))

    def remove(self, key: str) -> None:
        self._db.execute("DELETE FROM bindings WHERE key = ?", (key,))
