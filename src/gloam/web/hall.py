"""The campaigns that one server offers, and who a token is in them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gloam.campaign.access import bearer, hashed, mint
from gloam.campaign.actor import Actor
from gloam.campaign.desk import Desk
from gloam.engine.refusal import Refusal
from gloam.ledger.faults import FileFault
from gloam.web.listening import Listener
from gloam.web.live import LiveTable


class Stranger(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "unauthorized", "This link or token is missing, wrong or revoked. Ask the GM for a new one."
        )


def seat_of(token: str) -> str:
    """Each link gets its own path and cookie, so one browser can hold the GM's screen and a shared one."""
    return hashed(token)[:12]


def gm_token(path: Path) -> str:
    with Desk(path) as desk, desk.sitting(writing=True) as sitting:
        return mint(sitting, "gm")


class Hall:
    """With a campaign named, it serves that alone. Otherwise it serves its folder, and has a lobby."""

    def __init__(self, listener: Listener, named: Path | None, in_folder: Callable[[], list[Path]]) -> None:
        self.listener = listener
        self.named = named and named.absolute()
        self.folder = Path.cwd()
        self._in_folder = in_folder
        self.host_key = secrets.token_urlsafe(24)  # opens the lobby, until the server stops
        self._tables: dict[Path, LiveTable] = {}

    def campaigns(self) -> list[Path]:
        return [self.named] if self.named else [self.folder / path for path in self._in_folder()]

    def is_host(self, key: str) -> bool:
        return not self.named and secrets.compare_digest(hashed(key), hashed(self.host_key))

    def table(self, path: Path) -> LiveTable:
        return self._tables.get(path) or self._tables.setdefault(path, LiveTable(path))

    def admit(self, token: str) -> tuple[LiveTable, Actor]:
        """A token belongs to one file. Those in play are tried first."""
        refusal: Refusal = Stranger()
        paths = self.campaigns() if token else []
        for path in sorted(paths, key=lambda path: path not in self._tables):
            try:
                with Desk(path) as desk, desk.sitting() as sitting:
                    actor = bearer(sitting, token)
            except FileFault as fault:
                refusal = _for_players(fault) if self.named or path in self._tables else refusal
                continue
            if actor:
                return self.table(path), actor
        raise refusal


@contextmanager
def desk_for(table: LiveTable, actor: Actor) -> Iterator[Desk]:
    """One request's own connection. Only the GM is told what is wrong with the file."""
    try:
        with Desk(table.path) as desk:
            yield desk
    except FileFault as fault:
        raise fault if actor.is_gm else _for_players(fault) from None


def _for_players(fault: FileFault) -> FileFault:
    """Without the host's paths."""
    return FileFault(
        fault.code, "The campaign file cannot be used just now. `gloam verify` tells the GM why."
    )
