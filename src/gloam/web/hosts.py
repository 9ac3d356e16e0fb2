"""The browsers that may open the lobby, which are remembered from one run to the next."""

import secrets
from contextlib import suppress
from pathlib import Path

from gloam.campaign.access.tokens import hashed

FILE_NAME = ".gloam-lobby"
MOST_BROWSERS = 50


class Hosts:
    """The hashes of their cookies. They are kept beside the campaigns, since a campaign gets passed around.

    In a folder that cannot be written to, they last until the server stops.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._unsaved: list[str] = []

    def _saved(self) -> list[str]:
        with suppress(OSError):
            return self._path.read_text(encoding="utf-8", errors="replace").split()
        return []

    def __contains__(self, cookie: str) -> bool:
        return bool(cookie) and hashed(cookie) in (*self._unsaved, *self._saved())

    def add(self) -> str:
        cookie = secrets.token_urlsafe(24)
        try:
            kept = [*self._saved(), hashed(cookie)][-MOST_BROWSERS:]
            self._path.write_text("\n".join(kept) + "\n", encoding="utf-8")
        except OSError:
            self._unsaved.append(hashed(cookie))
        return cookie
