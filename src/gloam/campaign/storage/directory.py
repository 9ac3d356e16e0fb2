"""The campaigns of a folder: which file a link opens, and renaming and deleting them."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from gloam.campaign.service import CampaignService
from gloam.campaign.transaction import Transaction
from gloam.engine import limits
from gloam.engine.kinds import clean_text
from gloam.engine.refusal import Refusal
from gloam.ledger.errors import exists
from gloam.ledger.folder import Folder
from gloam.ledger.identity import location, read_identity, write_identity
from gloam.ledger.paths import PRIVATE_FOLDER, free_path, move
from gloam.ledger.summary import Summary, summarize

DELETED = "deleted"


class Unauthorized(Refusal):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            "unauthorized",
            message or "This link or token is missing, wrong or revoked. Ask the GM for a new one.",
        )


class Link(Struct, frozen=True):
    """Where a token leads. The caller must still check the token against that file."""

    path: Path
    role: str
    is_claimed: bool  # if not, claim the file before trusting its links


class CampaignDirectory:
    """Finds the file that a link opens. It never waits for a lock, and is safe in any thread."""

    def __init__(self, folder: Path, also: Path | None = None) -> None:
        """`also` is a file in the folder that need not be named like a campaign."""
        self.folder = folder.absolute()
        self._also = also
        self._last_opened: dict[str, Summary] = {}

    def scan(self) -> Folder:
        return Folder(self.folder, self._also)

    def find(self, hashed: str, folder: Folder) -> Link:
        """A link whose file is now missing or damaged still leads there, so that its holder can be told."""
        if hashed in folder.revoked:
            raise Unauthorized
        holders = [one for one in folder.files.values() if hashed in one.links.tokens]
        opened = [one for one in holders if _opens(one, hashed, folder)]
        file, last = opened[0] if len(opened) == 1 else None, self._last_opened.get(hashed)
        if last and last.path not in folder.files and (not file or file.identity.since < last.identity.since):
            file = last
        if not file:
            raise Unauthorized(
                "Only a copy of this campaign is here. Once the GM has opened it, this link may work again."
                if holders and not folder.campaign(holders[0].identity.lineage)
                else ""
            )
        self._last_opened[hashed] = file
        is_claimed = file.is_claimed and folder.revoked.isdisjoint(file.links.tokens)
        return Link(file.path, file.links.tokens[hashed].role, is_claimed)


def _opens(file: Summary, hashed: str, folder: Folder) -> bool:
    home = file.links.tokens[hashed].home
    return folder.campaign(file.identity.lineage) is file or bool(home and home == location(file.path))


def set_name(tx: Transaction, name: str) -> None:
    name = clean_text(name, "The name", limits.NAME)
    write_identity(tx.ledger.db, structs.replace(read_identity(tx.ledger.db), name=name))


def follow_rename(path: Path) -> None:
    """Records a new file name now. Otherwise a campaign learns of it only with its next change."""
    file = summarize(path)
    if file and file.same_inode and not file.same_name:
        with suppress(Refusal), CampaignService(path) as service:
            service.claim()


def rename(path: Path, new: Path, name: str) -> None:
    """Renames the file and the campaign. Its links, channels and backups follow."""
    if new.exists() and not new.samefile(path):  # Windows and macOS ignore a change of case
        raise exists(new)
    with CampaignService(path) as service:
        service.claim()  # which also settles a journal left by a crash
    _move(path, new)
    with CampaignService(new) as service:
        service.update(set_name, name)


def delete(path: Path) -> None:
    """Moves the file into the folder `deleted`."""
    _move(path, free_path(path.parent / DELETED, path.stem))


def _move(path: Path, new: Path) -> None:
    try:
        new.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
        move(path, new)
    except OSError as error:
        raise Refusal(
            "cannot-write",
            f"{path.name} cannot be moved ({error.strerror}). "
            "Close any other program that is using it, and try again.",
        ) from None
