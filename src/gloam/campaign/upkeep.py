"""What goes with every write: claiming the file as the campaign, and making its automatic backups.

A change notes in its own transaction that a backup is due, so one that fails or is killed is made later.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gloam.engine.clocks import Clock
from gloam.ledger.claiming import claim
from gloam.ledger.errors import FileError
from gloam.ledger.file import BACKUP_DUE, Ledger
from gloam.ledger.folder import note_revoked
from gloam.ledger.paths import make_private

_BEFORE_IMPORT = "before-import"
_DAY = "backup-day"  # the key of a binding, as `BACKUP_DUE` and the next one are
_FAILED = f"{BACKUP_DUE}-failed"


class Upkeep:
    def __init__(self, ledger: Ledger, *, backs_up: bool, claimed: bool) -> None:
        self.notices: list[str] = []  # for the GM
        self.backs_up = backs_up
        self._ledger = ledger
        self._claimed = claimed

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A write transaction, and what follows its commit. Nothing that fails then is a refusal."""
        ledger = self._ledger
        with ledger.transaction(writing=True):
            news = None if self._claimed else claim(ledger)
            yield
            revoked, due = ledger.tokens.revoked(), self.backs_up and ledger.bindings.get(BACKUP_DUE)
        self._claimed = True
        if news is not None:
            from gloam.ledger.backups import gather_backups

            self.notices += [news] if news else []
            make_private(ledger.path)
            gather_backups(ledger.path)
        if revoked:
            with suppress(OSError):
                note_revoked(ledger.path.parent, revoked)
        if due:
            self._back_up()

    def note_change(self, before: Clock, after: Clock, *, is_import: bool) -> None:
        """Records which backup a change makes due. An import was backed up beforehand."""
        bindings, today = self._ledger.bindings, time.strftime("%Y-%m-%d")
        stored = bindings.under("backup-")
        due = stored.get(BACKUP_DUE)
        if is_new_day := stored.get(_DAY) != today:
            bindings.put(_DAY, today)
        earlier = due or ("day" if is_new_day else None)
        now_due = (due and "day") if is_import else _due(before, after, earlier)
        if now_due and now_due != due:
            bindings.put(BACKUP_DUE, now_due)

    def back_up_before_import(self) -> None:
        if self.backs_up:
            with self.writing():
                self._ledger.bindings.put(BACKUP_DUE, _BEFORE_IMPORT)

    def _back_up(self) -> None:
        from gloam.ledger.backups import back_up

        ledger = self._ledger
        try:
            with ledger.transaction(writing=True):  # so that of several programs only one makes it
                if due := ledger.bindings.get(BACKUP_DUE):
                    back_up(ledger, due)
                ledger.bindings.remove(BACKUP_DUE)
                ledger.bindings.remove(_FAILED)
        except FileError as error:
            reason = error.reason or error.without_folders().message
            self.notices.append(self._failure(reason))
            with suppress(FileError), ledger.transaction(writing=True):
                ledger.bindings.put(_FAILED, reason)

    def trouble(self) -> str | None:
        with self._ledger.transaction():
            due, reason = map(self._ledger.bindings.get, (BACKUP_DUE, _FAILED))
        return self._failure(reason) if reason else due and ""

    def _failure(self, reason: str) -> str:
        from gloam.ledger.backups import folder_of

        return (
            f"Your play is saved, but its backup cannot be written in {folder_of(self._ledger.path)} "
            f"({reason}). Check that the disk has room. Gloam tries again with each change."
        )


def _due(before: Clock, after: Clock, earlier: str | None) -> str | None:
    """A backup is named for the end of a game session or month only while the campaign still stands there."""
    if after == before and earlier != _BEFORE_IMPORT:
        return earlier
    if after.ended > before.ended and not after.in_session:
        return f"session-{after.ended}"
    if after.month > before.month:
        return f"month-{after.month - 1}"
    return "day" if earlier or after.ended > before.ended else None
