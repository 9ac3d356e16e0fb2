"""The connection through which every part of a ledger reads and writes."""

import sqlite3
from collections import defaultdict
from typing import Any

BATCH = 500  # rows of one statement


class Database(sqlite3.Connection):
    """Writes can be queued, since SQLite takes a batch in half the time that it takes rows one by one.

    Any other statement, and a commit, runs the queue first, so no one can read a state without it.
    """

    def __init__(self, *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        self._queued: dict[str, list[Any]] = defaultdict(list)

    def queue(self, rows: dict[str, tuple[object, ...]]) -> None:
        """Takes a row for each statement. Statements keep their order only within one call."""
        for statement, row in rows.items():
            (batch := self._queued[statement]).append(row)
        if len(batch) >= BATCH:
            self._run_queue()

    def _run_queue(self) -> None:
        if queued := self._queued:
            self._queued = defaultdict(list)
            for statement, rows in queued.items():
                super().executemany(statement, rows)

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        if self._queued:
            self._run_queue()
        return super().execute(statement, values)

    def executemany(self, statement: str, rows: Any, /) -> sqlite3.Cursor:
        self._run_queue()
        return super().executemany(statement, rows)

    def commit(self) -> None:
        self._run_queue()
        super().commit()

    def rollback(self) -> None:
        self._queued.clear()
        super().rollback()


def connect(uri: str, wait: float) -> Database:
    return sqlite3.connect(
        uri, uri=True, timeout=wait, isolation_level=None, check_same_thread=False, factory=Database
    )


class Part:
    def __init__(self, db: Database) -> None:
        self._db = db
