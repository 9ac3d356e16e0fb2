"""Running the bot in a thread beside the web table, which shows how it is doing."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

from gloam.engine.refusal import Refusal, printable

if TYPE_CHECKING:
    from gloam.bot.client import Bot

RETRY_SECONDS = 30  # when Discord cannot be reached, or another Gloam has the token
OFF = "The bot is not connected."


def bot_class() -> "type[Bot]":
    try:
        from gloam.bot.client import Bot
    except ModuleNotFoundError as missing:
        if missing.name not in ("discord", "aiohttp"):
            raise
        raise Refusal(
            "missing-extra",
            "The bot needs discord.py. Install Gloam again with its `discord` extra, "
            'as in `pip install ".[discord]"` from Gloam\'s folder.',
        ) from None
    # The bot says what matters in its own words, and the library's could quote a request.
    logging.getLogger("discord").addHandler(logging.NullHandler())
    logging.getLogger("discord").propagate = False
    return Bot


def is_token(text: str) -> bool:
    return re.fullmatch(r"[\w.=+/-]{1,200}", text, re.ASCII) is not None


class BotRunner:
    def __init__(self, campaigns: Callable[[], list[Path]]) -> None:
        self.state, self.message, self.invitation = "off", OFF, ""
        self._campaigns = campaigns
        self._stopped = Event()

    def start(self, token: str) -> None:
        if not is_token(token):
            raise Refusal("bad-token", "That is not a token. Paste it alone, with no quotes or spaces.")
        self.stop()
        self._stopped = Event()
        self.state, self.message = "connecting", "Connecting to Discord…"
        Thread(target=self._run, args=(token, self._stopped), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self.state, self.message, self.invitation = "off", OFF, ""

    def _run(self, token: str, stopped: Event) -> None:
        while not stopped.is_set():
            try:
                asyncio.run(self._serve(token, stopped))
            except Refusal as refusal:
                if not stopped.is_set():
                    self.state, self.message = "failed", refusal.message.replace(token, "…")
                if refusal.code not in ("unreachable", "busy"):
                    return
            stopped.wait(RETRY_SECONDS)

    async def _serve(self, token: str, stopped: Event) -> None:
        from gloam.bot.campaign_files import CampaignFiles

        def report(line: str) -> None:
            if not stopped.is_set():
                self.state, self.invitation = "connected" if bot.online else "connecting", bot.invitation
                self.message = self.message if bot.invitation in line else printable(line)

        bot = bot_class()(CampaignFiles(self._campaigns), report)
        serving = asyncio.create_task(bot.serve(token))
        while not (stopped.is_set() or serving.done()):
            await asyncio.wait([serving], timeout=0.2)
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving
