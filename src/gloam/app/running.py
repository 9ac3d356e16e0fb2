"""Starting the app's server, once for a folder and at the address that it had before, and stopping it."""

import logging
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from gloam.engine.refusal import Refusal
from gloam.web.network.addresses import LOOPBACK, link
from gloam.web.network.listening import Listener
from gloam.web.preferences import PreferencesFile

PATIENCE = 20  # seconds to wait for another copy that is starting or quitting

logger = logging.getLogger(__name__)


class App:
    """Making one locks the folder and binds a port. If another copy has them, `is_first` is false."""

    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.folder = folder.absolute()
        self.stopped = Event()
        self._preferences = PreferencesFile(self.folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # A copy writes its address before it lets go of this lock, so the next copy can read it.
            with FileLock(self.folder / ".gloam-starting.lock", timeout=PATIENCE):
                self._lock = FileLock(self.folder / ".gloam-running.lock", thread_local=False)
                self.is_first = self._take_folder()
                if self.is_first:
                    self._listener = self._listen(port)
                chosen = self._preferences.read()
        except Timeout:
            raise Refusal(
                "busy", "Another Gloam has these campaigns and does not answer. Quit it, and try again."
            ) from None
        except OSError as error:
            raise Refusal(
                "cannot-write",
                f"Gloam cannot keep campaigns in {self.folder} ({error.strerror}). "
                "Check that it is a folder, and that you may write in it.",
            ) from None
        self.url, self.link, self.usual_port = chosen.url, link(chosen.url, chosen.lobby_key), chosen.port

    def _take_folder(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            if _answers(self._preferences.read().url):
                return False
            self._lock.acquire(PATIENCE)  # the other is quitting
        return True

    def _listen(self, port: int | None) -> Listener:
        """If the usual port is taken it binds another, but does not save that: links have the usual one."""
        before, listener = self._preferences.read(), None
        if before.port and not port:
            with suppress(Refusal):
                listener = Listener(LOOPBACK, before.port, None)
        listener = listener or Listener(LOOPBACK, port, None)
        self._preferences.change(
            lobby_key=before.lobby_key or secrets.token_urlsafe(24),
            port=port or before.port or listener.port,
            url=listener.url,
        )
        return listener

    def start(self) -> None:
        """Serves in a thread, which leaves the main one to the window, as macOS demands."""
        Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        try:
            from gloam.bot.runner import BotRunner
            from gloam.web.app import run
            from gloam.web.server import Server

            if self._listener.port != self.usual_port:
                logger.warning(
                    "Another program is using Gloam's usual address, so bookmarks and players' links will "
                    "not work this time. Close that program and start Gloam again, or show new QR codes."
                )
            server = Server(self._listener, None, self.folder, is_app=True)
            server.bot = BotRunner(server.campaigns)
            run(server)
        except Exception:
            logger.exception("The table has stopped. Everything is saved. Quit Gloam, and start it again.")
        finally:
            self.stopped.set()

    def stop(self) -> None:
        self._listener.stop()
        self.stopped.wait(PATIENCE)
        self._lock.release()


def _answers(url: str) -> bool:
    with suppress(OSError, ValueError), socket.create_connection((LOOPBACK, urlsplit(url).port or 0), 2):
        return True
    return False
