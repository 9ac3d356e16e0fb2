"""Which file of a folder is the campaign, and which links are known there to be revoked.

The campaign is the file that was last played, which is known by its name or, after a rename, by its inode.
Every other file with the same lineage is a copy, and no link opens it.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from gloam.ledger.paths import PRIVATE_FILE
from gloam.ledger.summary import Summary, summarize

BACKUPS = "backups"
REVOKED_FILE = ".gloam-revoked"  # a hash a line; it outlasts a campaign that is lost or written over
_NAMED_AS_BACKUP = r"\d{4}-\d\d-\d\d-\d{6}-session-\d+-entry-\d+|.+-\d{4}-\d\d-\d\d-\d{4}(-\d+| ?\(\d+\))?"


def files_in(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        found = (one for one in entries if os.path.normcase(one.name).endswith(".gloam"))
        names = (one.name for one in found if not (one.name.startswith("._") or one.is_dir()))
        return [*_paths(folder, tuple(sorted(names, key=os.path.normcase)))]
    return []


@lru_cache(8)  # a server lists its folder for each request, and a new `Path` is slow to make and to hash
def _paths(folder: Path, names: tuple[str, ...]) -> list[Path]:
    return [folder / name for name in names]


def summaries_under(root: Path) -> list[Summary]:
    folders = [root]
    with suppress(OSError):
        folders += root.iterdir()
    return [summary for folder in folders for path in files_in(folder) if (summary := summarize(path))]


def revoked_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return set((folder / REVOKED_FILE).read_text("ascii", "replace").split())
    return set()


def note_revoked(folder: Path, hashes: Iterable[str]) -> None:
    if new := sorted(set(hashes) - revoked_in(folder)):
        (folder / REVOKED_FILE).touch(PRIVATE_FILE)
        with (folder / REVOKED_FILE).open("a", encoding="ascii", errors="replace") as file:
            file.write("".join(f"\n{hashed}" for hashed in new))  # so that a line cut short spoils no other


def _recency(file: Summary) -> tuple[int, int, bool, bool]:
    return file.identity.since, file.revision, not file.identity.backup, file.same_name


class Folder:
    def __init__(self, path: Path, also: Path | None = None) -> None:
        """`also` is a file in the folder that need not be named like a campaign."""
        self.path = path.absolute()
        paths = [*files_in(self.path), *([self.path / also.name] if also else [])]
        self.files = {path: summary for path in paths if (summary := summarize(path))}
        self._unreadable = [path for path in paths if path not in self.files]

    @classmethod
    def around(cls, file: Path) -> "Folder":
        return cls(file.parent, file)

    def campaign(self, lineage: str) -> Summary | None:
        """The file that is the campaign of this lineage, or None if only copies are here."""
        files = [one for one in self.files.values() if one.identity.lineage == lineage]
        if played := [one for one in files if one.same_name or one.same_inode]:
            return max(played, key=_recency)
        return self._of_an_earlier_format(lineage, files)

    def _of_an_earlier_format(self, lineage: str, files: list[Summary]) -> Summary | None:
        """Formats 1 and 2 recorded too little to follow a rename, so the only likely file is taken."""
        files = [one for one in files if one.identity.home != ""]  # which marks one restored as a copy
        if any(one.identity.since or any(map(one.identity.names, self._unreadable)) for one in files):
            return None
        backups = summaries_under(self.path / BACKUPS)
        if any(one.identity.since for one in backups if one.identity.lineage == lineage):
            return None  # another file has been played since
        likely = [
            one for one in files if not (one.identity.backup or re.fullmatch(_NAMED_AS_BACKUP, one.path.stem))
        ] or files
        return likely[0] if len(likely) == 1 else None

    def campaigns(self) -> list[Summary]:
        return [one for one in self.files.values() if self.campaign(one.identity.lineage) is one]

    def is_copy(self, file: Path) -> bool:
        if not (summary := self.files.get(self.path / file.name)):
            return False
        campaign = self.campaign(summary.identity.lineage)
        return not campaign or (campaign is not summary and campaign.path.resolve() != file.resolve())

    @cached_property
    def revoked(self) -> set[str]:
        return revoked_in(self.path).union(*(one.links.revoked for one in self.files.values()))
