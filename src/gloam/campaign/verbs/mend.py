"""`undo`, `redo`, `void`, `amend`, `insert`, `reveal` and `verify`."""

from typing import Any

from gloam.campaign.replies import Reply, Verdict
from gloam.campaign.request import ANY, CHANGING, Action, Query, Request, Words, verb
from gloam.campaign.transaction import Transaction
from gloam.campaign.verbs.parsing import ENTRY_NUMBER, parse_inner
from gloam.campaign.verbs.play import Note

SECTION = "Mend"
CORRECTING = (*CHANGING, "later-roll", "skip-refused", "full")


@verb(SECTION, "undo", options=(*CHANGING, "anyone"), least="player")
class Undo(Action, frozen=True):
    """Take back the latest change. A player may take back only their own, if it rolled no die."""

    anyone: bool = False

    def run(self, tx: Transaction, request: Request) -> Reply:
        from gloam.campaign.history.undo import reverse

        return reverse(tx, request)


@verb(SECTION, "redo", options=(*CHANGING, "anyone"))
class Redo(Undo, frozen=True):
    """Restore what `undo` took back."""


def _number(words: Words) -> int:
    return int(ENTRY_NUMBER.read(words[0].removeprefix("#"), "The entry's number"))


class _Correction(Action, frozen=True):
    entry: int
    put_in: Request | None = None  # without it, an amendment keeps the entry's command
    version: str = ""  # the entry's `version_of` when a form showed it
    later_roll: Words | None = None
    skip_refused: bool = False
    full: bool = False

    @classmethod
    def from_words(cls, words: Words, file: str | None = None, **options: Any) -> "_Correction":
        return cls(_number(words), parse_inner(words[1:], file) if words[1:] else None, **options)

    def needs_preview(self) -> bool:
        return True

    def run(self, tx: Transaction, request: Request) -> Reply:
        from gloam.campaign.history.corrections import Correcting

        if self.put_in and isinstance(self.put_in.command, Note):
            request = self.put_in.command.guarded(tx, request)
        return Correcting(tx, request).run()


@verb(SECTION, "void N", words=(1, 1), options=CORRECTING)
class Void(_Correction, frozen=True):
    """Remove entry N, and replay what followed."""

    examples = ("void 12 --dry-run",)


@verb(SECTION, "amend N COMMAND...", words=(2, ANY), options=(*CORRECTING, "file"))
class Amend(_Correction, frozen=True):
    """Replace entry N, and replay what followed."""

    examples = ("amend 12 do Dax theft", "amend 15 end --roll 4,9")


@verb(SECTION, "insert N COMMAND...", words=(2, ANY), options=(*CORRECTING, "file"))
class Insert(_Correction, frozen=True):
    """Put a command before entry N, and replay what followed."""

    examples = ("insert 12 do Kira lie --later-roll 6",)


@verb(SECTION, "reveal N", words=(1, 1), options=("note", "dry-run", "if-revision"))
class Reveal(Action, frozen=True):
    """Make a secret entry, or a hidden note, public."""

    examples = ("reveal 12",)
    entry: int

    @classmethod
    def from_words(cls, words: Words, **options: Any) -> "Reveal":
        return cls(_number(words))

    def run(self, tx: Transaction, request: Request) -> Reply:
        from gloam.campaign.history.reveal import reveal

        return reveal(tx, request, self.entry)


@verb(SECTION, "verify", options=())
class Verify(Query[Verdict], frozen=True):
    """Check the file, replay it, and report any difference."""

    def run(self, tx: Transaction) -> Verdict:
        from gloam.campaign.history.verify import verify

        return verify(tx)
