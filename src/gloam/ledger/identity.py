"""What a file records of the campaign that it holds, and of the file that was last played."""

import os
import time
from pathlib import Path
from sqlite3 import Connection, DatabaseError

from msgspec import Struct, convert, structs

from gloam.ledger import schema
from gloam.ledger.side_tables import sha256_of

UNNAMED = "campaign"  # the stem of the shell's default file, which is no campaign's name


class Identity(Struct, frozen=True, array_like=True):
    lineage: str  # the same in every copy
    home: str | None = None  # the played file's name; in format 2, its `location`
    backup: int = 0  # Gloam made this file as one, and no one has played in it
    inode: str = ""  # the played file's number on its disk, which a rename keeps and a copy does not
    since: int = 0  # when that file became the campaign, in nanoseconds; 0 before format 3
    name: str = ""
    link_changes: int = 0  # with `last_entry`, see `schema.age_of_links`
    last_entry: str = ""

    def names(self, path: Path) -> bool:
        """Whether `path` has the name of the file that was last played."""
        if self.since:
            return (self.home or "").casefold() == path.resolve().name.casefold()
        return self.home == location(path)

    def played_in(self, path: Path, inode: str, name: str = "") -> "Identity":
        home, name = path.resolve().name, name or ("" if path.stem == UNNAMED else path.stem)
        since = max(time.time_ns(), self.since + 1)
        return structs.replace(self, home=home, backup=0, inode=inode, since=since, name=name)

    def name_at(self, path: Path) -> str:
        return self.name if self.name and self.names(path) else path.stem


def inode_of(path: Path) -> str:
    return str(path.stat().st_ino or "")


def location(path: Path) -> str:
    """Format 2 knew a file by this hash of its path."""
    return sha256_of(os.fsencode(os.path.normcase(path.resolve())))[:32]


def read_identity(db: Connection) -> Identity:
    """Works on a file of any format."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    row: tuple[object, ...]
    if found == 1:
        row = (schema.format1_lineage(db) or os.urandom(16).hex(), None, 0)
    elif not (row := db.execute("SELECT * FROM identity").fetchone()):
        raise DatabaseError("it does not say which campaign it is")
    if found < 3:
        row = (*row, "", 0, "", *schema.age_of_links(db))
    return convert([os.fsdecode(one) if isinstance(one, bytes) else one for one in row], Identity)


def write_identity(db: Connection, identity: Identity) -> None:
    # A file's name need not be valid text.
    row = [
        os.fsencode(one) if isinstance(one, str) and not one.isprintable() else one
        for one in structs.astuple(identity)
    ]
    db.execute("DELETE FROM identity")
    db.execute("INSERT INTO identity VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
