"""Keeping every open screen in step with the file, whoever writes to it."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from gloam.campaign.access import bearer
from gloam.campaign.actor import HOST, Actor
from gloam.campaign.desk import Desk
from gloam.campaign.sitting import Sitting
from gloam.engine.refusal import Refusal
from gloam.web.backups import back_up, has_backup
from gloam.web.scene import Drawn, Scene, draw_scene

# Seconds between looks for what other programs wrote. The server's own writes wake it at once.
WATCHED, UNWATCHED = 0.04, 1.0


class Screen:
    """One open page. A slow one skips to the latest scene, so nothing queues up."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.scene: Scene | None = None  # None once it is drawn means that the token was revoked
        self.drawn_at: object = None
        self.changed = asyncio.Event()


class LiveTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.trouble = ""  # why the latest backup failed
        self._screens: set[Screen] = set()
        self._woken = asyncio.Event()
        self._watching: asyncio.Task[None] | None = None
        self._backing_up: asyncio.Task[None] | None = None
        self._desk: Desk | None = None
        self._inode = 0
        self._seen: object = None
        self._ended: int | None = None  # the latest game session to have ended
        self._backup_due: tuple[int, int] | None = None

    def wake(self) -> None:
        if self._watching is None:
            self._watching = asyncio.create_task(self._watch())
        self._woken.set()

    async def follow(self, token: str) -> AsyncGenerator[Scene | None, None]:
        """The scene now, and after each change. None means that the token no longer holds."""
        screen = Screen(token)
        self._screens.add(screen)
        self.wake()
        try:
            while True:
                await screen.changed.wait()
                screen.changed.clear()
                yield screen.scene
        finally:
            self._screens.discard(screen)

    async def _watch(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(WATCHED if self._screens else UNWATCHED):
                    await self._woken.wait()
            self._woken.clear()
            try:
                for screen in await asyncio.to_thread(self._look, list(self._screens)):
                    screen.changed.set()
            except Exception as error:
                # The file may be back in a moment. Meanwhile each request says what is wrong with it.
                if not isinstance(error, Refusal | OSError):
                    logging.getLogger(__name__).exception("The table could not be drawn.")
                await asyncio.sleep(UNWATCHED)
            if self._backup_due and (self._backing_up is None or self._backing_up.done()):
                self._backing_up = asyncio.create_task(asyncio.to_thread(self._back_up, *self._backup_due))
                self._backup_due = None

    def _back_up(self, session: int, revision: int) -> None:
        try:
            back_up(self.path, session, revision)
            self.trouble = ""
        except Refusal as refusal:
            self.trouble = f"The backup after game session {session} failed. {refusal.message}"

    def _current_desk(self) -> Desk:
        """Opens the file anew if a backup was moved into its place."""
        inode = self.path.stat().st_ino
        if self._desk is None or inode != self._inode:
            stale, self._desk, self._inode = self._desk, Desk(self.path), inode
            if stale:
                stale.close()
        return self._desk

    def _look(self, screens: list[Screen]) -> list[Screen]:
        """Draws for the screens that are behind, once for each viewer, and returns them."""
        desk = self._current_desk()
        now = desk.ledger.data_version(), self._inode, self.trouble
        behind = [screen for screen in screens if screen.drawn_at != now]
        if not behind and now == self._seen:
            return []
        scenes: dict[Actor, Scene] = {}
        drawn: Drawn = {}
        with desk.sitting(HOST) as host:
            self._note_endings(host)
            for screen in behind:
                actor = bearer(host, screen.token)
                if actor and actor not in scenes:
                    sitting = Sitting(desk.ledger, actor)
                    sitting.adopt(host.world)
                    scenes[actor] = draw_scene(sitting, self.trouble, drawn)
                screen.scene = scenes[actor] if actor else None
        for screen in behind:
            screen.drawn_at = now
        self._seen = now
        return behind

    def _note_endings(self, sitting: Sitting) -> None:
        clock, before = sitting.world.clock, self._ended
        self._ended = ended = clock.session - clock.in_session
        # The first look makes up for a game session that ended while no server ran.
        if ended > 0 and (not has_backup(self.path, ended) if before is None else ended > before):
            self._backup_due = ended, sitting.revision
