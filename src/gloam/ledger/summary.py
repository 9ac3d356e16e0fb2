"""What a listing needs of a campaign file in any format, read without waiting, writing or migrating."""

import sqlite3
import time
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from msgspec import DecodeError, Struct

from gloam.ledger.identity import Identity, inode_of, read_identity
from gloam.ledger.paths import sqlite_uri
from gloam.ledger.tokens import LinkRecord, read_links

UNREADABLE = (sqlite3.Error, OSError, DecodeError, ValueError)


class Summary(Struct, frozen=True):
    path: Path
    identity: Identity
    links: LinkRecord
    revision: int
    same_name: bool  # as the file that was last played
    same_inode: bool

    @property
    def name(self) -> str:
        return self.identity.name_at(self.path)

    @property
    def is_claimed(self) -> bool:
        return self.same_name and self.same_inode


def summarize(path: Path) -> Summary | None:
    """None if the file cannot be read as a campaign. It is read again only when it has changed."""
    with suppress(*UNREADABLE):
        stat = path.stat()
        # A second write within one tick of the disk's clock would leave the same time.
        tick = 0.05e9 if stat.st_mtime_ns % 10**7 else 2.1e9
        if abs(time.time_ns() - stat.st_mtime_ns) < tick:
            return _read(path.absolute())
        return _cached(path.absolute(), stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)
    return None


@lru_cache(1024)
def _cached(path: Path, *version: int) -> Summary:
    return _read(path)


def _read(path: Path, mode: str = "mode=rw") -> Summary:
    try:
        with closing(sqlite3.connect(sqlite_uri(path, mode), uri=True, timeout=0)) as db:
            db.execute("BEGIN")
            identity = read_identity(db)
            (revision,) = db.execute("SELECT coalesce(max(number), 0) FROM entries").fetchone()
            same_inode = bool(identity.inode) and identity.inode == inode_of(path)
            return Summary(
                path, identity, read_links(db, identity), revision, identity.names(path), same_inode
            )
    except sqlite3.OperationalError:
        if mode != "mode=rw":
            raise
        return _read(path, "immutable=1")  # which ignores another program's lock
