"""Putting a restored campaign in its place. What was there is set aside, and hands on its links."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from gloam.ledger import errors
from gloam.ledger.backups import SET_ASIDE, gather_backups, new_backup_path
from gloam.ledger.cells import Cells
from gloam.ledger.claiming import claim, drop_links, later_records, mark_as_played
from gloam.ledger.database import Database
from gloam.ledger.file import BACKUP_DUE, Ledger
from gloam.ledger.folder import Folder, note_revoked
from gloam.ledger.identity import Identity, inode_of, read_identity, write_identity
from gloam.ledger.paths import journal_of, move, whole_file
from gloam.ledger.summary import UNREADABLE
from gloam.ledger.tokens import Tokens, read_links

_ABSENT = "absent/"


class Restored(Struct, frozen=True):
    # Which links work: those of the present campaign, those of the backup, or none since this is a copy.
    links: Literal["present", "backup", "closed"]
    set_aside: Path | None = None


def put_in_place(new: Ledger, path: Path, *, replace: bool, unconfirmed: bool, near: list[Path]) -> Restored:
    """`new` is a scratch file, and is changed. The folders `near` may know of links that were revoked.

    With `unconfirmed`, a file that would bring back links of its own is left as a copy.
    """
    folders = [Folder(one) for one in {path.absolute().parent, *near}]
    revoked = set().union(*(folder.revoked for folder in folders))
    with suppress(OSError):
        note_revoked(path.parent, new.tokens.revoked())
    if replace and (aside := _replace_sound_file(new, path, revoked)):
        gather_backups(path)
        return Restored("present", aside)
    with new.transaction(writing=True):
        identity = read_identity(new.db)
        rival = Folder.around(path).campaign(identity.lineage)
        if rival and (
            rival.path.name == path.name or (replace and not (rival.same_name or rival.same_inode))
        ):
            rival = None
        is_copy = bool(rival and not rival.identity.names(path))
        # A campaign that was renamed to make way for its backup hands on its links, as a damaged one does.
        handed_on = not is_copy and _salvage_links(rival.path if rival else path, new)
        owner = read_links(new.db, identity).owner
        records = (
            [] if handed_on else [one for folder in folders for one in later_records(folder.path, owner)]
        )
        drop_links(new, revoked, records)
        is_copy |= bool(unconfirmed and not handed_on and new.tokens.all())
    with _setting_aside(path, replace=replace) as (draft, aside):
        with new.transaction(writing=True):
            if is_copy:
                write_identity(new.db, structs.replace(identity, home=""))
            else:
                mark_as_played(new, path, inode_of(draft), identity.name)
        with closing(Ledger.in_draft(draft, path)) as file:
            file.overwrite_with(new)
    if not is_copy:
        gather_backups(path)
    return Restored("closed" if is_copy else "present" if handed_on else "backup", aside)


def _replace_sound_file(new: Ledger, path: Path, revoked: set[str]) -> Path | None:
    """Returns where the file was set aside, or None if it is missing or damaged."""
    try:
        with closing(Ledger.open(path)) as present:
            with present.transaction(writing=True):
                if present.integrity_faults():
                    return None
                claim(present)
            present.lock()
            with present.transaction(), new.transaction(writing=True):
                identity = read_identity(present.db)
                _hand_on_links(present.db, identity, new.db)
                drop_links(new, revoked)
                mark_as_played(new, path, inode_of(path), identity.name)
            present.copy_to(aside := new_backup_path(path, SET_ASIDE))
            try:
                # Written through SQLite, it is one transaction, and programs with the file open follow it.
                present.overwrite_with(new)
            except errors.FileError:
                aside.unlink()
                raise
            return aside
    except errors.FileError as error:
        if error.code in ("busy", "cannot-write"):
            raise
    return None


@contextmanager
def _setting_aside(path: Path, *, replace: bool) -> Iterator[tuple[Path, Path | None]]:
    """Gives the new file's draft. A damaged file is copied aside, so that its name is never empty."""
    aside = new_backup_path(path, SET_ASIDE) if replace and path.exists() else None
    try:
        with whole_file(path, replace=replace) as draft:
            yield draft, aside
            if aside:
                with whole_file(aside) as copy:
                    shutil.copyfile(path, copy)
            with suppress(FileNotFoundError):  # or SQLite would roll it into the new file
                move(journal_of(path), journal_of(aside)) if aside else journal_of(path).unlink()
    except errors.FileError:
        if aside and not journal_of(aside).exists():
            aside.unlink(missing_ok=True)
        raise


def _salvage_links(path: Path, new: Ledger) -> bool:
    with suppress(errors.FileError, *UNREADABLE), closing(Ledger(path)) as damaged:
        damaged.db.execute("PRAGMA writable_schema = ON")  # lets SQLite read what is left of a file cut short
        identity = read_identity(new.db)
        with suppress(*UNREADABLE):
            identity = structs.replace(read_identity(damaged.db), lineage=identity.lineage)
        _hand_on_links(damaged.db, identity, new.db)
        return True
    return False


def _hand_on_links(old: Database, identity: Identity, new: Database) -> None:
    """The new file gets the old one's identity, channels and links, and keeps links made elsewhere."""
    present, own = read_links(old, identity), read_links(new, read_identity(new))
    bindings = dict(old.execute("SELECT * FROM bindings WHERE instr(key, ?) != 1", (BACKUP_DUE,)))
    ids, characters = _follow_characters(old, new, bindings), _names(new).keys()
    related = own.owner == present.owner
    is_later = related and own.is_later_than(present)
    new.execute("DELETE FROM tokens")
    new.execute("DELETE FROM bindings")
    new.executemany("INSERT INTO bindings VALUES (?, ?)", bindings.items())
    new.executemany("REPLACE INTO revoked VALUES (?)", zip(present.revoked))
    if any(before != after for before, after in ids.items()):
        new.execute("DELETE FROM bindings WHERE key LIKE 'discord%'")
    tokens = Tokens(new)
    for token in present.tokens.values():
        # After going back in format 2, only the backup can say whom a link was for.
        known = token.hash in own.tokens
        theirs = tuple(ids.get(one, one if known or one not in characters else 0) for one in token.characters)
        if not (related and own.revokes(token, present)):
            tokens.add(structs.replace(token, characters=theirs))
    for token in own.tokens.values() if related else ():
        is_known = token.hash in present.revoked or token.hash in present.tokens
        if (token.tracked or is_later) and not is_known and characters >= set(token.characters):
            tokens.add(structs.replace(token, id=0))
    changes, last_entry = (own if is_later else present).age
    write_identity(new, structs.replace(identity, link_changes=changes, last_entry=last_entry))


def _follow_characters(old: Database, new: Database, bindings: dict[str, str]) -> dict[int, int]:
    """Each character's id in the new file, so that a link never passes to someone else.

    One who is not there is noted in `bindings` for when the GM returns, under an id that no one else gets.
    """
    before, after = _names(old), _names(new)
    ids = {one: one for one, name in before.items() if after.get(one) == name}
    noted = [key for key in bindings if key.startswith(_ABSENT)]
    sought = {int(key.removeprefix(_ABSENT)): bindings.pop(key) for key in noted}
    sought |= {one: _first_entry(old, one) for one in before.keys() - ids}
    found = {_first_entry(new, one): one for one in after.keys() - ids}
    for one, arrival in sought.items():
        ids[one] = found.get(arrival) or (min(0, *sought, *ids.values()) - 1 if one in after else one)
        if arrival not in found:
            bindings[f"{_ABSENT}{ids[one]}"] = arrival
    if (last := Cells(old).unused_id() - 1) >= Cells(new).unused_id():
        new.execute("INSERT INTO characters VALUES (?, '', NULL, NULL)", (last,))
    return ids


def _names(db: Database) -> dict[int, str]:
    return dict(db.execute("SELECT id, name FROM characters WHERE name != ''"))


def _first_entry(db: Database, character: int) -> str:
    """The first entry about a character, which tells one who was renamed from another with the same id."""
    query = """SELECT json_array(?, number, at, json_extract(body, '$.command')) FROM tellings
        JOIN entries ON number = entry WHERE instr(who, ?) ORDER BY id"""
    with suppress(sqlite3.DatabaseError):  # a damaged file still hands on its links
        for (arrival,) in db.execute(query, (character, f",{character},")):
            return str(arrival)
    return f"unknown {character}"
