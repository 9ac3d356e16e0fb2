"""A campaign's backups: their names, finding them, and which automatic ones are kept."""

import filecmp
import os
import re
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gloam.ledger.errors import writing_to
from gloam.ledger.file import Ledger
from gloam.ledger.file_names import folder_name
from gloam.ledger.folder import BACKUPS, summaries_under
from gloam.ledger.identity import location
from gloam.ledger.paths import PRIVATE_FOLDER, free_path, make_private, move, whole_file
from gloam.ledger.summary import Summary, summarize

KEPT = 10  # of each kind
SET_ASIDE = "set-aside"
_STAMP = r"\d{4}-\d\d-\d\d-\d{6}"
_AUTOMATIC = rf"{_STAMP}-(session|month|day|before-import)(?:-(\d+))?-entry-(\d+)(?:-\d+)?"


class Backup(Struct, frozen=True):
    path: Path
    made: float  # seconds since 1970
    revision: int
    since: int  # see `Identity.since`
    kind: str = ""  # empty if it was made by hand, or has been played in
    number: int | None = None  # of the game session or month that it follows

    @property
    def id(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    @property
    def is_automatic(self) -> bool:
        return self.kind not in ("", SET_ASIDE)


def folder_of(campaign: Path) -> Path:
    return campaign.parent / BACKUPS / folder_name(campaign.stem)


def new_backup_path(campaign: Path, about: str) -> Path:
    folder = folder_of(campaign)
    with writing_to(folder):
        folder.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    return free_path(folder, f"{time.strftime('%Y-%m-%d-%H%M%S')}-{about}")


def list_backups(campaign: Path, root: Path | None = None) -> list[Backup]:
    """A campaign's backups, oldest first, with those made under an earlier name.

    `root` is a second folder to look in instead. If the campaign cannot be read, its name alone decides.
    """
    present, found = summarize(campaign), []
    for one in summaries_under(root or campaign.parent / BACKUPS):
        under_its_name = one.path.parent.name == folder_of(campaign).name
        # Before format 3, a copy that was played kept the campaign's lineage.
        of_a_copy = (
            not (one.identity.since or under_its_name)
            and campaign.with_name(f"{one.path.parent.name}.gloam").exists()
        )
        owners = present and (present.identity.lineage, location(campaign))
        if (one.links.owner in owners and not of_a_copy) if owners else under_its_name:
            with suppress(OSError):
                found.append(_backup(one))
    return sorted(found, key=lambda one: (one.made, one.revision))


def _backup(file: Summary) -> Backup:
    facts = file.path, file.path.stat().st_mtime, file.revision, file.identity.since
    if file.is_claimed:
        return Backup(*facts)
    if (named := re.fullmatch(_AUTOMATIC, file.path.stem)) and int(named[3]) == file.revision:
        return Backup(*facts, named[1], int(named[2]) if named[2] else None)
    return Backup(*facts, SET_ASIDE if SET_ASIDE in file.path.name else "")


def back_up(ledger: Ledger, about: str) -> None:
    """`about` is such as `day` or `session-3`. Call it holding the write lock, with nothing written."""
    ledger.copy_committed(new_backup_path(ledger.path, f"{about}-entry-{ledger.story.head().revision}"))
    with suppress(OSError):  # the next backup tries again
        _thin_out(list_backups(ledger.path))


def _thin_out(backups: list[Backup]) -> None:
    """Keeps the latest of each kind. A game session has one, or another after each `restore`."""
    kept: dict[str, set[tuple[int, int]]] = defaultdict(set)
    # A file's date is only the last resort, since copying a folder can change it.
    for old in sorted(
        backups, key=lambda one: (one.since, one.since and one.revision, one.made), reverse=True
    ):
        if old.is_automatic:
            moment = old.since, old.revision if old.number is None else old.number
            if moment in kept[old.kind] or len(kept[old.kind]) == KEPT:
                old.path.unlink()
            else:
                kept[old.kind].add(moment)


def gather_backups(campaign: Path, root: Path | None = None) -> None:
    """Moves the backups that Gloam named into the folder of the campaign's present name."""
    folder = (root or campaign.absolute().parent / BACKUPS) / folder_of(campaign).name
    for backup in list_backups(campaign, root):
        make_private(backup.path)
        if backup.kind and backup.path.parent not in (folder, folder.parent):
            with suppress(OSError):
                folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
                moved = folder / backup.path.name
                if not moved.exists() or filecmp.cmp(moved, backup.path, shallow=False):
                    move(backup.path, moved)
                backup.path.parent.rmdir()


def copy_backups(campaign: Path, second_folder: Path) -> None:
    """Brings a second folder up to date. It copies finished files, so a slow drive holds no lock."""
    gather_backups(campaign, second_folder)
    folder = second_folder / folder_of(campaign).name
    for backup in list_backups(campaign):
        if backup.is_automatic and not (copy := folder / backup.path.name).exists():
            folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
            with whole_file(copy) as draft:
                shutil.copyfile(backup.path, draft)
                os.utime(draft, (backup.made, backup.made))
    _thin_out(list_backups(campaign, second_folder))
