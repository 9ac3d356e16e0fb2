"""Keeping every open screen in step with the file, whoever writes to it."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from time import monotonic

from anyio import CapacityLimiter, to_thread

from gloam.campaign.access.tokens import hashed
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.directory import CampaignDirectory, Unauthorized
from gloam.campaign.view.standing import ReadOverview
from gloam.campaign.view.table import ReadTables, Table
from gloam.engine.refusal import Refusal
from gloam.ledger.backups import folder_of
from gloam.ledger.errors import FileError, missing
from gloam.web.second_folder import SecondFolder

# Seconds between polls for what other programs wrote. The server's own writes are seen at once.
WATCHED, UNWATCHED = 0.04, 1.0  # with screens open, and without
HOSTED = 5.0  # at a club, where only the operator's commands can write besides the server
BEAT_SECONDS = 5  # between heartbeats on a quiet stream


class Screen:
    """One open page. A slow one skips to the latest table, so nothing queues up."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.table: Table | FileError | None = None  # None, after `changed`, means that it is shut out
        self.drawn_at: object = None
        self.changed = asyncio.Event()


class LiveTable:
    def __init__(
        self,
        path: Path,
        directory: CampaignDirectory,
        second_folder: SecondFolder,
        forget: Callable[[], object] | None = None,
    ) -> None:
        """A table on a club's server has `forget`, which it calls when it falls idle."""
        self.path = path
        self.revision = 0  # at least that of the tables that were read last
        self._forget, self._is_hosted = forget, forget is not None
        # For the GM or guests, and for long reads or not. A locked file then holds up no other campaign.
        self.threads = {
            (is_gm, long): CapacityLimiter(1 if long else 16 if is_gm and not forget else 2)
            for is_gm in (False, True)
            for long in (False, True)
        }
        self.own_threads = CapacityLimiter(2)
        self._directory = directory
        self._second_folder = second_folder
        self._looking = Lock()
        self._listed_at = 0.0
        self._screens: set[Screen] = set()
        self._woken = asyncio.Event()
        self._watching: asyncio.Task[None] | None = None
        self._backing_up: asyncio.Task[None] | None = None
        self._service: CampaignService | None = None
        self._inode = 0
        self._backup_trouble: str | None = None
        self._backup_due = False

    @property
    def trouble(self) -> str:
        if self._is_hosted and self._backup_trouble:
            return "The server could not make its own backup. Download one, and tell whoever runs it."
        return self._backup_trouble or self._second_folder.trouble

    def explained(self, fault: FileError, *, is_gm: bool) -> FileError:
        """Words a fault for a page. Only a GM at this machine is told its paths."""
        is_missing = fault.code == "missing-campaign"
        if self._is_hosted:
            message = "The campaign cannot be used just now. Ask whoever runs this server."
        elif not is_gm:
            cause = "has gone missing" if is_missing else "cannot be used just now"
            message = f"The campaign file {cause}. The GM's screen says what to do."
        elif is_missing:
            message = (
                f"The campaign file {self.path} is missing: it was moved, renamed or deleted. Put it back, "
                f"and play carries on. If it is lost, restore the latest backup from {folder_of(self.path)}."
            )
        else:
            return fault
        return FileError(fault.code, message)

    @property
    def screens(self) -> int:
        return len(self._screens)

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Keeps the file closed during the block, so that Windows can rename it."""
        with self._looking:
            self._close_service()
            yield

    def watch(self, *, now: bool = False) -> None:
        """Starts polling the file, if that has not begun. With `now`, open screens need not wait for it."""
        if (now and self._screens) or not self._watching:
            self._woken.set()
        self._watching = self._watching or asyncio.create_task(self._watch())

    async def follow(self, token: str) -> AsyncGenerator[Table | FileError | None, None]:
        """Yields the table now and after each change, the file's fault, or None once the link is revoked."""
        screen = Screen(token)
        self._screens.add(screen)
        self.watch(now=True)
        try:
            while True:
                await screen.changed.wait()
                screen.changed.clear()
                yield screen.table
        finally:
            self._screens.discard(screen)

    def _is_idle(self) -> bool:
        working = any(limiter.borrowed_tokens for limiter in (*self.threads.values(), self.own_threads))
        return not (working or self._screens or self._woken.is_set())

    async def _watch(self) -> None:
        while True:
            pause = HOSTED if self._is_hosted else WATCHED if self._screens else UNWATCHED
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._woken.wait()
            if self._forget and self._is_idle():
                self._close_service()
                self._forget()
                self._watching = None
                return
            self._woken.clear()
            try:
                for screen in await to_thread.run_sync(
                    self._poll, [*self._screens], limiter=self.own_threads
                ):
                    screen.changed.set()
            except Exception as error:
                if not isinstance(error, Refusal):
                    logging.getLogger(__name__).exception("The table could not be drawn.")
                await asyncio.sleep(UNWATCHED)
            if self._backup_due and (self._backing_up is None or self._backing_up.done()):
                self._backup_due = False
                self._backing_up = asyncio.create_task(
                    to_thread.run_sync(self._make_due_backup, limiter=self.own_threads)
                )

    def _make_due_backup(self) -> None:
        """Makes a backup that the library, which makes none, or a program that was killed has left due."""
        with suppress(Refusal), CampaignService(self.path) as service:
            service.claim()

    def _current_service(self) -> CampaignService:
        """Opens the file anew if another was moved into its place."""
        try:
            inode = self.path.stat().st_ino
        except OSError:
            raise missing(self.path) from None
        if self._service is None or inode != self._inode:
            self._close_service()
            self._service, self._inode = CampaignService(self.path), inode
        return self._service

    def _close_service(self) -> None:
        if self._service:
            self._service.close()
        self._service = None

    def _poll(self, screens: list[Screen]) -> list[Screen]:
        """Gives each screen its latest table, and returns those that must be sent it."""
        with self._looking:
            due = not self._is_hosted and monotonic() > self._listed_at + UNWATCHED
            try:
                misdirected = self._misdirected(screens) if due else []
                return misdirected or self._read_tables(screens)
            except FileError as fault:
                self._close_service()
                untold = [screen for screen in screens if screen.drawn_at != fault.message]
                deleted = self._is_hosted and not self.path.exists()
                misdirected = untold if deleted else self._misdirected(untold)
                for screen in untold:
                    screen.table, screen.drawn_at = None if screen in misdirected else fault, fault.message
                return untold
            finally:
                if not screens:
                    self._close_service()  # Windows cannot rename or move a file that is open

    def _misdirected(self, screens: list[Screen]) -> list[Screen]:
        """The screens whose links now lead to another file, or to none. They are told to reconnect."""
        misdirected, self._listed_at = [], monotonic()
        listing = self._directory.scan() if screens else None
        for screen in screens:
            with suppress(Unauthorized):
                if listing and self._directory.find(hashed(screen.token), listing).path == self.path:
                    continue
            screen.table = None
            misdirected.append(screen)
        return misdirected

    def _read_tables(self, screens: list[Screen]) -> list[Screen]:
        service = self._current_service()
        now = service, service.version(), self._second_folder.trouble
        behind = [screen for screen in screens if screen.drawn_at != now]
        if screens and not behind:
            return []
        self._backup_trouble = service.backup_trouble()
        self._backup_due = self._backup_trouble == ""
        if not behind:
            return []
        tables = service.ask(ReadTables(tuple(screen.token for screen in behind)))
        self.revision = service.ask(ReadOverview()).revision
        for screen in behind:
            screen.table, screen.drawn_at = tables[screen.token], now
        return behind
