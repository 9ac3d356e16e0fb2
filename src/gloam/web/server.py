"""The campaigns that one server offers, and running a request in the one that its token opens."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from anyio import to_thread

from gloam.campaign.access.tokens import Authenticate, Guest, ListLinks, hashed, make_links
from gloam.campaign.actor import Actor
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.directory import CampaignDirectory, Link, Unauthorized
from gloam.campaign.storage.restoring import restore
from gloam.ledger.errors import FileError, missing
from gloam.ledger.folder import files_in
from gloam.ledger.replacing import Restored
from gloam.web.hosting import STREAMS, Club
from gloam.web.hosts import Hosts
from gloam.web.live import BEAT_SECONDS, LiveTable
from gloam.web.network import fairness
from gloam.web.network.listening import Listener
from gloam.web.preferences import PreferencesFile
from gloam.web.second_folder import SecondFolder

T = TypeVar("T")


def link_id(token: str) -> str:
    """Each link gets its own path and cookie, so one browser can hold the GM's screen and a shared one."""
    return hashed(token)[:12]


def host_name(service: CampaignService) -> str:
    return next((one.person for one in reversed(service.ask(ListLinks())) if one.host and one.person), "")


class Bot(Protocol):
    state: str  # off, connecting, connected or failed
    message: str
    invitation: str

    def start(self, token: str) -> None: ...
    def stop(self) -> None: ...


class Server:
    """With a campaign named, it serves that alone. Otherwise it serves its folder, and has a lobby.

    A club's server has no lobby and no host. Each of its campaigns has a folder to itself.
    """

    def __init__(
        self,
        listener: Listener,
        named: Path | None,
        folder: Path,
        *,
        is_app: bool = False,
        club: Club | None = None,
    ) -> None:
        """The app keeps its key, and whether phones may join, from one run to the next."""
        self.is_app = is_app
        self.club = club
        self.has_lobby = not (named or club)
        self.bot: Bot | None = None
        self.listener = listener
        self.named = named and named.absolute()
        self.directory = CampaignDirectory(named.parent if named else folder, named)
        self.folder = self.directory.folder
        self.preferences = PreferencesFile(self.folder)
        if not (club or listener.public_url):
            listener.public_url = self.preferences.read().public_url or None
        self.second_folder = SecondFolder(self.preferences, self.directory)
        kept_key = self.preferences.read().lobby_key if is_app else ""
        self.host_key = kept_key or secrets.token_urlsafe(24)  # lets a browser open the lobby
        self.hosts = Hosts(self.folder)
        self.lobby_lock = asyncio.Lock()
        self.lobby_receipts: dict[str, Path] = {}  # the campaign that each `Idempotency-Key` led to
        self.priority = fairness.Priority()
        self._changes = fairness.Rate("changes", fairness.CHANGES, fairness.CHANGES_A_SECOND)
        self._requests = fairness.Rate("requests", fairness.REQUESTS, fairness.REQUESTS_A_SECOND)
        self._tables: dict[Path, LiveTable] = {}

    def campaigns(self) -> list[Path]:
        return [self.named] if self.named else files_in(self.folder)

    def gm_token(self, path: Path, person: str = "") -> str:
        """The host's own token. It is made again only if it was revoked, or does not open this file."""
        with CampaignService(path) as service:
            with suppress(FileError):
                service.claim()
            held = {one for file in self.directory.scan().files.values() for one in file.links.tokens}
            kept = [token for token in self.preferences.read().host_tokens if hashed(token) in held]
            for token in kept:
                if service.ask(Authenticate(token)):
                    return token
            (token,) = service.update(
                make_links, (Guest("gm", person=person or host_name(service), host=True),)
            )
        self.preferences.change(host_tokens=(*kept, token))
        return token

    def restore(self, source: Path, path: Path, **options: Any) -> Restored:
        """Takes the options of `storage.restore`. Close any other connection to `path` first, for Windows."""
        with self.table(path).closed():
            return restore(source, path, second_folder=self.second_folder.path, **options)

    def table(self, path: Path) -> LiveTable:
        if known := self._tables.get(path):
            return known
        directory = CampaignDirectory(path.parent) if self.club else self.directory
        forget = partial(self._tables.pop, path, None) if self.club else None
        return self._tables.setdefault(path, LiveTable(path, directory, self.second_folder, forget))

    def count_change(self, link: Link, token: str) -> None:
        if link.role != "gm":
            self._changes.spend(token)
        if self.club:
            self.club.changes.spend(link.path.parent.name)

    def _find(self, token: str) -> Link:
        directory = self.directory
        if self.club:
            if not (folder := self.club.campaigns.folder_for(token)):
                raise Unauthorized
            directory = CampaignDirectory(folder)
        return directory.find(hashed(token), directory.scan())

    async def admit(self, token: str) -> Link:
        """Finds the token's campaign without opening it, and counts the request against a guest's rate."""
        try:
            with self.priority.short_request():
                link = await to_thread.run_sync(self._find, token)
        except Unauthorized:
            if self.named and not self.named.exists():  # it may have gone before this token was read from it
                raise self.table(self.named).explained(missing(self.named), is_gm=False) from None
            raise
        if self.named not in (None, link.path):
            raise Unauthorized
        if link.role != "gm":
            self._requests.spend(hashed(token))
        if self.club:
            self.club.requests.spend(link.path.parent.name)
        return link

    async def admit_stream(self, link: Link, token: str) -> tuple[Actor, LiveTable]:
        """Gives the current request one of the places that are kept for streams of changes."""
        actor, table = await self.run(link, token, lambda _, actor: actor), self.table(link.path)
        is_full = self.club and table.screens >= STREAMS
        if is_full or not self.listener.connections.admit_stream(link_id(token)):
            raise fairness.TooFast("Too many pages of this table are open. Close some of them.", BEAT_SECONDS)
        return actor, table

    async def run(
        self,
        link: Link,
        token: str,
        work: Callable[[CampaignService, Actor], T],
        *,
        long: bool = False,
        may_write: bool = False,
    ) -> T:
        """Runs `work` in a thread of the campaign's. `long` work reads a snapshot, and pauses for others."""
        table = self.table(link.path)

        def in_thread() -> T:
            try:
                with CampaignService(link.path, claimed=link.is_claimed) as service:
                    if not link.is_claimed:
                        with suppress(FileError):  # a read-only file is still served
                            service.claim()
                    if self.club:
                        service.limit_size(self.club.most_bytes)
                    if not (actor := service.ask(Authenticate(token))):
                        raise Unauthorized
                    if long:
                        self.priority.wait_for_short_requests()
                        service.detach(self.priority.wait_for_short_requests)
                    return work(service, actor)
            except FileError as fault:
                raise table.explained(fault, is_gm=link.role == "gm") from None

        threads = table.threads[link.role == "gm", long]
        try:
            with nullcontext() if long else self.priority.short_request():
                return await to_thread.run_sync(in_thread, limiter=threads)
        finally:
            table.watch(now=may_write)
