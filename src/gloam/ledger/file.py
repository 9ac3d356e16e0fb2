"""Opening, creating, migrating and copying the file, and its transactions."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import DecodeError

from gloam.ledger import errors, schema
from gloam.ledger.cells import Cells
from gloam.ledger.database import Database, connect
from gloam.ledger.identity import inode_of, read_identity, write_identity
from gloam.ledger.paths import journal_of, make_private, sqlite_uri, whole_file
from gloam.ledger.side_tables import Bindings, Proposals, Receipts
from gloam.ledger.story import Story
from gloam.ledger.tokens import Tokens

BACKUP_DUE = "backup-due"  # bindings whose keys begin with this are not copied


class Ledger:
    """One connection to a campaign file. Use its parts inside `transaction`, from one thread at a time."""

    def __init__(self, path: Path, wait: float = errors.WAIT_SECONDS) -> None:
        self.path = path
        self._most_bytes: int | None = None
        with self._as_refusals():
            # The rollback journal, SQLite's default, keeps every committed entry in the one file.
            self._use(connect(sqlite_uri(path.absolute(), "mode=rw"), wait))

    def _use(self, db: Database) -> None:
        self.db = db
        self.cells = Cells(self.db)
        self.story = Story(self.db)
        self.receipts = Receipts(self.db)
        self.proposals = Proposals(self.db)
        self.tokens = Tokens(self.db)
        self.bindings = Bindings(self.db)

    @classmethod
    def open(cls, path: Path, wait: float = errors.WAIT_SECONDS) -> "Ledger":
        if not os.path.isfile(path):  # noqa: PTH113
            raise errors.missing(path)
        ledger = cls(path, wait)
        try:
            ledger._prepare()
            if (found := ledger.check_format(path)) < len(schema.MIGRATIONS):
                try:
                    ledger._upgrade(found)
                except errors.FileError as error:
                    if error.code != "cannot-write":
                        raise
                    ledger.detach()  # a read-only file can still be read
        except BaseException:
            ledger.close()
            raise
        return ledger

    @classmethod
    def in_draft(cls, draft: Path, called: Path) -> "Ledger":
        """Opens a draft, which errors name as `called`. It has no journal: a broken one is never used."""
        ledger = cls(draft)
        ledger.path = called
        ledger._prepare()
        with ledger._as_refusals():
            ledger.db.execute("PRAGMA journal_mode = MEMORY")
        return ledger

    @classmethod
    @contextmanager
    def creating(cls, path: Path) -> Iterator["Ledger"]:
        """A new file, inside its first transaction. It appears whole or not at all."""
        with whole_file(path) as draft, closing(cls.in_draft(draft, path)) as ledger:
            with ledger.transaction(writing=True):
                ledger.db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                ledger._migrate()
                write_identity(ledger.db, read_identity(ledger.db).played_in(path, inode_of(draft)))
                yield ledger
            journal_of(path).unlink(missing_ok=True)  # SQLite would apply an old campaign's journal to it

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self, *, writing: bool = False, keep: bool = True) -> Iterator[None]:
        """Commits at the end, or rolls back on an error. With `keep` false it always rolls back."""
        with self._as_refusals():
            self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                yield
                if keep:
                    self.db.commit()
            finally:
                self.db.rollback()

    def limit_size(self, most_bytes: int) -> None:
        """A change through this connection that would make the file larger is refused."""
        with self._as_refusals():
            self.db.execute(f"PRAGMA max_page_count = {max(1, most_bytes // self._pragma('page_size'))}")
        self._most_bytes = most_bytes

    def data_version(self) -> int:
        """A number that changes whenever another connection commits."""
        with self._as_refusals():
            return self._pragma("data_version")

    def integrity_faults(self) -> list[str]:
        return [row[0] for row in self.db.execute("PRAGMA integrity_check(10)") if row[0] != "ok"]

    def copy_to(self, path: Path, *, replace: bool = False) -> int:
        with whole_file(path, replace=replace) as draft, closing(Ledger.in_draft(draft, path)) as copy:
            with self.transaction():
                # Reading takes the read lock, and reports any damage as this file's.
                revision = self.story.head().revision
                found = self._pragma("user_version")
                copy.overwrite_with(self)
            with copy.transaction(writing=True):
                if found > 1:
                    copy.db.execute("UPDATE identity SET backup = 1" + ", inode = ''" * (found > 2))
                    copy.db.execute("DELETE FROM bindings WHERE instr(key, ?) = 1", (BACKUP_DUE,))
            journal_of(path).unlink(missing_ok=True)
        return revision

    def copy_committed(self, path: Path) -> None:
        """A backup from inside a write transaction, which SQLite makes only through another connection."""
        with closing(Ledger(self.path)) as reader:
            reader.copy_to(path)

    def overwrite_with(self, other: "Ledger") -> None:
        with self._as_refusals():
            other.db.backup(self.db)

    def lock(self) -> None:
        """Keeps every other program out until this connection is closed."""
        with self._as_refusals():
            self.db.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")

    def detach(self, now_and_then: Callable[[], None] | None = None) -> None:
        """Carries on in a private, read-only snapshot, so that a long read holds no lock on the file."""
        snapshot = connect("", 0)
        with self.transaction():
            self.story.head()
            self.db.backup(snapshot)
        self.db.close()
        self._use(snapshot)
        with self.transaction(writing=True):
            self._migrate()
        snapshot.execute("PRAGMA query_only = ON")
        snapshot.set_progress_handler(now_and_then, 1_000)

    @contextmanager
    def _as_refusals(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.Error as error:
            if self._most_bytes and getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                from shutil import disk_usage

                if disk_usage(self.path.parent).free > self._most_bytes:  # so it was the limit on its size
                    raise errors.too_large(self._most_bytes) from error
            raise _refusal_for(self.path, error) from error
        except (DecodeError, UnicodeDecodeError) as error:
            raise errors.damaged(self.path, error) from error

    def _pragma(self, name: str) -> int:
        return int(self.db.execute(f"PRAGMA {name}").fetchone()[0])

    def _prepare(self) -> None:
        with self._as_refusals():
            # EXTRA also syncs the journal's removal, which is the commit. macOS needs fullfsync to mean it.
            self.db.execute("PRAGMA synchronous = EXTRA")
            self.db.execute("PRAGMA fullfsync = ON")

    def check_format(self, called: Path) -> int:
        """The file's format, unless it is no campaign that this Gloam can open."""
        file, self.path = self.path, called
        with self.transaction():
            if self._pragma("application_id") != schema.APPLICATION_ID:
                raise errors.foreign(self.path)
            if (found := self._pragma("user_version")) > len(schema.MIGRATIONS):
                raise errors.newer(self.path, found, len(schema.MIGRATIONS))
            # SQLite itself overlooks a cut within the last page.
            if _size(file) < self._pragma("page_count") * self._pragma("page_size"):
                raise errors.damaged(self.path, "its end is cut off")
            if found < 1:
                raise errors.damaged(self.path, "it has no format number")
        return found

    def _upgrade(self, found: int) -> None:
        # The write lock comes first, so that two programs opening an old file back it up once.
        with self.transaction(writing=True):
            if self._pragma("user_version") == found:
                copies = (
                    self.path.with_name(f"{self.path.name}.format{found}-{n}.bak") for n in range(1, 10**6)
                )
                self.copy_committed(next(copy for copy in copies if not copy.exists()))
                self._migrate()
        for path in (self.path, *self.path.parent.glob("*.format[12]-*.bak")):
            make_private(path)

    def _migrate(self) -> None:
        for migration in schema.MIGRATIONS[self._pragma("user_version") :]:
            for step in migration:
                if isinstance(step, str):
                    self.db.execute(step)
                else:
                    step(self.db)
        self.db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        raise errors.missing(path) from None


def _refusal_for(path: Path, error: sqlite3.Error) -> errors.FileError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return errors.foreign(path)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            held = f" for {errors.WAIT_SECONDS} seconds. Close it and retry."
            return errors.FileError("busy", "Another program has held ", path, held)
        case sqlite3.SQLITE_FULL:
            return errors.unwritable(path, "the disk is full")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return errors.unwritable(path, "it is read-only")
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN:
            return errors.unwritable(path, error)
    return errors.damaged(path, error)
