"""Copying backups to a second folder that the GM chose, in a thread that play never waits for."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread

from gloam.campaign.storage.directory import CampaignDirectory
from gloam.engine.refusal import Refusal, printable
from gloam.ledger.backups import copy_backups
from gloam.ledger.errors import FileError
from gloam.ledger.folder import files_in, note_revoked, revoked_in
from gloam.web.preferences import PreferencesFile

NAME = "Gloam backups"
LOOK_SECONDS, RETRY_SECONDS = 2, 60


class SecondFolder:
    def __init__(self, preferences: PreferencesFile, directory: CampaignDirectory) -> None:
        self.trouble = ""  # why the latest copy failed; it is tried again
        self._preferences = preferences
        self._directory = directory
        self._woken = Event()
        self._copying = Lock()

    @property
    def path(self) -> str:
        return self._preferences.read().second_folder

    def choose(self, place: Path) -> None:
        """Only this makes the folder, so that nothing is written where an unplugged drive used to be."""
        folder = place if place.name == NAME else place / NAME
        try:
            str(folder).encode()  # a name that is not Unicode could not be saved
            folder.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=folder):
                pass
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", "its name cannot be read")
            raise Refusal(
                "cannot-write", f"Gloam cannot write in {place} ({reason}). Choose another folder."
            ) from None
        self.remember(str(folder))

    def remember(self, path: str) -> None:
        """An empty path stops the copying."""
        self._preferences.change(second_folder=path)
        self.trouble = ""
        self._woken.set()

    def start(self) -> None:
        """Copies in a daemon thread, so that a drive that hangs cannot keep Gloam from quitting."""
        Thread(target=self._keep_copying, daemon=True).start()

    def _keep_copying(self) -> None:
        """Polls for new backups, since the shell and a bot make backups too."""
        copied = None
        while True:
            if self.path and ((state := self._state()) != copied or self.trouble):
                self.copy()
                copied = state
            self._woken.wait(RETRY_SECONDS if self.trouble else LOOK_SECONDS)
            self._woken.clear()

    def _state(self) -> object:
        folder = self._directory.folder
        return self.path, {*files_in(folder), *folder.glob("backups/*/*.gloam")}, revoked_in(folder)

    def copy(self) -> None:
        with self._copying:
            path = self.path
            reason = self._failure(Path(path)) if path else ""
            trouble = reason and printable(
                f"Backups could not be copied to your second folder, {path} ({reason}). The backups beside "
                "your campaigns are unaffected. Plug its drive in, or choose a folder again under Campaigns."
            )
            if path == self.path:  # the GM may have chosen another meanwhile
                if trouble and trouble != self.trouble:
                    logging.getLogger(__name__).warning("%s", trouble)
                self.trouble = trouble

    def _failure(self, folder: Path) -> str:
        if not os.path.isdir(folder):  # noqa: PTH112
            return "it is not there"
        reason, here = "", self._directory.scan()
        try:
            note_revoked(folder, here.revoked)
            note_revoked(here.path, revoked_in(folder))
            for campaign in here.campaigns():
                try:
                    copy_backups(campaign.path, folder)
                except FileError as error:
                    reason = error.reason
        except OSError as error:
            reason = error.strerror or str(error)
        return reason
