"""Making a file a campaign, as the first change to it does. `folder.py` has the rule."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from gloam.engine.refusal import printable
from gloam.engine.words import counted
from gloam.ledger.file import Ledger
from gloam.ledger.folder import BACKUPS, Folder, summaries_under
from gloam.ledger.identity import inode_of, location, read_identity, write_identity
from gloam.ledger.summary import Summary
from gloam.ledger.tokens import LinkRecord, read_links


def claim(ledger: Ledger) -> str | None:
    """Call it first in a write transaction. Returns None if the file was claimed already, or a notice."""
    path, folder = ledger.path, Folder.around(ledger.path)
    if not (file := folder.files.get(folder.path / path.name)):
        return None
    campaign = folder.campaign(file.identity.lineage)
    if campaign and folder.is_copy(path):
        _separate(ledger, file, folder)
        return (
            f"{path.name} was a copy of {campaign.name}. It is now a campaign of its own, "
            "which the other's links and Discord channels do not reach."
        )
    if file.is_claimed:
        if revoked := folder.revoked & file.links.tokens.keys():
            drop_links(ledger, revoked)
        return None
    was_played = file.same_inode or (campaign and not (file.identity.since or file.identity.backup))
    drop_links(ledger, folder.revoked, [] if was_played else later_records(folder.path, file.links.owner))
    if file.same_inode:
        follow = "UPDATE bindings SET value = json_set(value, '$.file', ?) WHERE key = 'discord'"
        ledger.db.execute(follow, (printable(path.resolve().name),))
    mark_as_played(ledger, path, inode_of(path), "" if file.same_inode else file.identity.name)
    if campaign or not (links := len(ledger.tokens.all())):
        return ""
    return f"{path.name} is now the campaign, with {counted(links, 'link')}. See `gloam invite --list`."


def _separate(ledger: Ledger, copy: Summary, folder: Folder) -> None:
    """Makes a copy a campaign of its own. It keeps only the links that format 2 gave to it alone."""
    owner = copy.links.owner
    is_shared = sum(one.links.owner == owner for one in folder.files.values()) > 1
    is_own = owner == location(copy.path) or not (is_shared or owner == copy.identity.lineage)
    lineage = owner if is_own else os.urandom(16).hex()
    ledger.db.execute("DELETE FROM tokens WHERE home IS NOT ?", (lineage,))
    ledger.db.execute("DELETE FROM bindings")
    write_identity(ledger.db, structs.replace(copy.identity, lineage=lineage))
    mark_as_played(ledger, copy.path, inode_of(copy.path))


def mark_as_played(ledger: Ledger, path: Path, inode: str, name: str = "") -> None:
    write_identity(ledger.db, read_identity(ledger.db).played_in(path, inode, name))
    ledger.db.execute("UPDATE tokens SET home = NULL")


def later_records(folder: Path, owner: str) -> list[LinkRecord]:
    files = (*Folder(folder).files.values(), *summaries_under(folder / BACKUPS))
    return [one.links for one in files if one.links.owner == owner]


def drop_links(ledger: Ledger, revoked: set[str], records: Sequence[LinkRecord] = ()) -> None:
    """Revokes the links that `revoked` or the records show to be revoked, and stores that in the file."""
    ledger.db.executemany("REPLACE INTO revoked VALUES (?)", zip(revoked))
    own = read_links(ledger.db, read_identity(ledger.db))
    for token in own.tokens.values():
        if token.hash in revoked or any(record.revokes(token, own) for record in records):
            ledger.tokens.revoke(token)
