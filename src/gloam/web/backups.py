"""A rolling backup after each game session, in a folder beside the campaign."""

import re
import time
from pathlib import Path

from gloam.campaign.desk import Desk
from gloam.ledger.faults import unwritable

KEPT = 10
_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-session-(\d+)-entry-\d+\.gloam")


def folder_of(campaign: Path) -> Path:
    return campaign.parent / "backups" / campaign.stem


def backups(campaign: Path) -> list[Path]:
    """Oldest first. A file under any other name is someone else's, and is never removed."""
    found = (path for path in folder_of(campaign).glob("*.gloam") if _NAME.fullmatch(path.name))
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name))


def has_backup(campaign: Path, session: int) -> bool:
    return any(f"-session-{session}-" in path.name for path in backups(campaign)[-1:])


def back_up(campaign: Path, session: int, revision: int) -> None:
    name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-session-{session}-entry-{revision}.gloam"
    target = folder_of(campaign) / name
    # Only a whole copy gets a backup's name, so one cut short never pushes out a good one.
    unfinished = target.with_suffix(".unfinished")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with Desk(campaign) as desk:
            desk.ledger.copy_to(unfinished)
        unfinished.replace(target)
        for old in backups(campaign)[:-KEPT]:
            old.unlink()
    except OSError as error:
        raise unwritable(target.parent, error.strerror) from None
