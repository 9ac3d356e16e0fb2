"""The connection to Discord. Its event loop only listens and sends: every file is opened in a thread."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from http import HTTPStatus
from pathlib import Path
from tempfile import gettempdir
from typing import Any, cast

import aiohttp
import discord
from filelock import FileLock, Timeout
from msgspec import json

from gloam.bot.announcing import Announcement, Announcer, Channel
from gloam.bot.campaign_files import CampaignFiles
from gloam.bot.completion import Choice, complete
from gloam.bot.drawing import refused
from gloam.bot.handlers import handle_button, handle_command
from gloam.bot.messages import answer_command, answer_press, ask_for_face, follow_up, messages_of
from gloam.bot.posts import TYPE_IT, Call, Post, Response, notice
from gloam.bot.registering import Tree
from gloam.campaign.access.tokens import hashed
from gloam.engine.refusal import Refusal

COMPLETION_SECONDS = 1.5  # of Discord's three; a completion cannot be deferred
WORKERS = 32
LOOK_SECONDS = 1.0  # between looks for changes that were made elsewhere
LOCK_SECONDS = 2  # to wait for a bot with the same token, which may be stopping
AUTHENTICATION_FAILED = 4004
TOO_FAST = 40003  # direct messages are being opened too quickly
NONCE = 25  # characters at most
UNREACHABLE = (discord.HTTPException, aiohttp.ClientError, OSError)

log = logging.getLogger(__name__)


class Bot(discord.Client):
    def __init__(self, files: CampaignFiles, report: Callable[[str], None]) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            enable_debug_events=True,  # for `on_socket_raw_receive`
        )
        self.files = files
        self.report = report
        self.online = False
        self.invitation = ""
        self._tree = Tree(self)
        self._has_connected = False
        self._announcer = Announcer(files)
        self._announcing: asyncio.Task[None] | None = None
        self._sent_roles: dict[int, frozenset[int]] = {}  # by interaction, until it is handled
        self._undelivered: dict[int, list[Post]] = {}  # for GMs who take no direct messages, until a command
        # Two pools, so that typing in a channel whose file is locked holds up no one's commands.
        self.workers = ThreadPoolExecutor(WORKERS)
        self.completers = ThreadPoolExecutor(WORKERS)

    async def serve(self, token: str) -> None:
        """Runs until it is closed or cancelled. Raises a refusal if it cannot connect."""
        try:
            with _only_bot(token):
                async with self:
                    await self.start(token)
        except discord.LoginFailure:
            raise _rejected() from None
        except discord.ConnectionClosed as closed:
            raise _rejected() if closed.code == AUTHENTICATION_FAILED else _unreachable(closed) from None
        except UNREACHABLE as error:
            raise _unreachable(error) from None
        except AttributeError:
            if self._has_connected or self.user is None:
                raise
            # discord.py tries to resume even when its first connection to the gateway failed.
            raise _unreachable("its gateway does not answer") from None
        finally:
            if self._announcing:
                self._announcing.cancel()
            for pool in (self.workers, self.completers):
                pool.shutdown(wait=False, cancel_futures=True)

    async def setup_hook(self) -> None:
        assert self.application_id and self.application
        for step in (self.files.refresh, self._announcer.look):
            await self.loop.run_in_executor(self.workers, step)
        await self._tree.sync()
        self._announcing = asyncio.create_task(self._keep_announcing())
        needs = discord.Permissions(
            view_channel=True, send_messages=True, send_messages_in_threads=True, embed_links=True
        )
        self.invitation = discord.utils.oauth_url(self.application_id, permissions=needs)
        self.report(f"To add the bot to a server, open {self.invitation}")
        if self.application.interactions_endpoint_url:
            self.report("No command arrives until you clear the application's Interactions Endpoint URL.")

    async def _keep_announcing(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if self.online:  # what happens meanwhile is announced once the connection is back
                try:
                    await self.announce()
                except Exception:
                    await self.on_error("announcement")

    async def announce(self) -> None:
        found = await self.loop.run_in_executor(self.workers, self._announcer.look)
        began = time.monotonic()  # so that no post overtakes one that has just failed
        for announcement in found:
            if announcement.channel.paused_until <= began:
                await self._send(announcement)

    async def _post(self, channel: Channel, post: Post, revision: int) -> None:
        user = discord.Object(channel.id)
        target = await self.create_dm(user) if channel.direct else self.get_partial_messageable(channel.id)
        for page, message in enumerate(messages_of(post)):
            # Discord drops a repeat of a nonce, so a message whose answer was lost is not posted twice.
            what = post if channel.direct else post.lines  # two offers can differ only in their buttons
            await target.send(**message, nonce=hashed(repr((channel.id, revision, what, page)))[:NONCE])

    async def _tell_gms(self, announcement: Announcement, post: Post) -> None:
        """Tells them by direct message, since in the channel other players would learn of the question."""
        for gm in announcement.gms:
            try:
                await self._post(Channel(gm, 0, direct=True), post, announcement.revision)
            except UNREACHABLE:
                self._undelivered.setdefault(gm, []).append(post)

    async def _send(self, announcement: Announcement) -> None:
        channel, post, revision, if_refused, _ = announcement
        try:
            await self._post(channel, post, revision)
        except UNREACHABLE as error:
            status = 0 if getattr(error, "code", 0) == TOO_FAST else getattr(error, "status", 0)
            if if_refused and status in (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                self.report(f"A player cannot be sent a direct message ({error}). /show has what waits.")
                channel.heard = revision
                await self._tell_gms(announcement, if_refused)
                return
            if status == HTTPStatus.BAD_REQUEST:  # such as when AutoMod blocks it
                self.report(f"Discord will not post entry {revision} ({error}). /log has it.")
                channel.heard = revision
                return
            if not channel.failures:
                self.report(
                    f"A channel has not been told of a change ({error}). "
                    "Gloam will keep trying. Check that the bot may see it and write in it."
                )
            channel.pause()
        else:
            channel.heard, channel.failures = revision, 0

    async def on_socket_raw_receive(self, text: str) -> None:
        """Notes the sender's roles. `Member.roles` has only cached ones, so none just after connecting."""
        if '"INTERACTION_CREATE"' in text and (event := json.decode(text))["t"] == "INTERACTION_CREATE":
            roles = event["d"].get("member", {}).get("roles", ())
            self._sent_roles[int(event["d"]["id"])] = frozenset(map(int, roles))

    async def on_error(self, event_method: str, /, *args: object, **kwargs: object) -> None:
        log.exception("Gloam failed on something from Discord. Please report this.")

    async def on_connect(self) -> None:
        self.online = self._has_connected = True
        self.report(f"Connected to Discord as {self.user}.")

    on_resumed = on_connect

    async def on_disconnect(self) -> None:
        was_online, self.online = self.online, False
        if was_online and not self.is_closed():
            self.report("The connection to Discord dropped. Trying again…")

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        try:
            await self._answer(interaction, cast(dict[str, Any], interaction.data or {}))
        except UNREACHABLE as error:
            self.report(f"A reply did not reach Discord ({error}). The log shows what was recorded.")

    async def _answer(self, interaction: discord.Interaction, data: dict[str, Any]) -> None:
        call = _call(interaction, self._sent_roles.pop(interaction.id, frozenset()), data.get("resolved", {}))
        pressed = data.get("custom_id", "")
        given = {option["name"]: option.get("value", "") for option in data.get("options", ())}
        match interaction.type:
            case discord.InteractionType.autocomplete:
                focused = next(option["name"] for option in data["options"] if option.get("focused"))
                found = await self._choices(call, data["name"], given, focused)
                choices = [discord.app_commands.Choice(name=shown, value=sent) for shown, sent in found]
                await _acknowledged(interaction.response.autocomplete(choices))
            case discord.InteractionType.application_command:
                if await _acknowledged(interaction.response.defer(ephemeral=True)):
                    response = await self._work(handle_command, call, data["name"], given)
                    if data["name"] == "bind":  # so that the channel hears of the very next change
                        await self.loop.run_in_executor(self.workers, self._announcer.look)
                    await answer_command(interaction, response)
                    for post in self._undelivered.pop(call.user, ()):
                        await follow_up(interaction, messages_of(post), private=True)
            case discord.InteractionType.component if pressed.endswith(f":{TYPE_IT}") and ":held." in pressed:
                await _acknowledged(ask_for_face(interaction, pressed))
            case discord.InteractionType.component | discord.InteractionType.modal_submit:
                for label in data.get("components", ()):
                    pressed = f"{pressed.removesuffix(TYPE_IT)}face={label['component']['value']}"
                if await _acknowledged(interaction.response.defer()):
                    response = await self._work(handle_button, call, pressed)
                    await answer_press(interaction, response, pressed)

    async def _choices(self, call: Call, *details: Any) -> list[Choice]:
        with suppress(Refusal, TimeoutError):
            work = self.loop.run_in_executor(self.completers, complete, self.files, call, *details)
            return await asyncio.wait_for(work, COMPLETION_SECONDS)
        return []

    async def _work(self, job: Callable[..., Response], call: Call, *details: Any) -> Response:
        try:
            return await self.loop.run_in_executor(self.workers, job, self.files, call, *details)
        except Refusal as refusal:
            return refused(refusal)
        except Exception:
            await self.on_error("interaction")
            return notice("Gloam failed on that; the host's window says how. /log shows what was recorded.")


async def _acknowledged(sending: Awaitable[object]) -> bool:
    """Whether Discord took an interaction's first response, which it does once, and only in time.

    The bot acts only if it did. That ignores a second delivery, and a late one, which its sender has seen
    fail and will give again.
    """
    try:
        await sending
    except discord.HTTPException as error:
        if error.code in (10062, 40060):  # an unknown interaction; one that is acknowledged already
            return False
        raise
    return True


def _call(interaction: discord.Interaction, roles: frozenset[int], picked: dict[str, Any]) -> Call:
    user, channel, message = interaction.user, interaction.channel, interaction.message
    others = {
        int(key): picked.get("members", {}).get(key, {}).get("nick")
        or one.get("global_name")
        or one["username"]
        for key, one in picked.get("users", {}).items()
    }
    return Call(
        interaction.guild_id or 0,
        interaction.channel_id or 0,
        channel.parent_id if isinstance(channel, discord.Thread) else None,
        user.id,
        user.display_name,
        roles,
        others,
        id=interaction.id,
        message=message.id if message and not message.flags.ephemeral else None,
    )


def _only_bot(token: str) -> AbstractContextManager[object]:
    """Locks the token on this computer, since two bots with one token would announce everything twice."""
    try:
        return FileLock(Path(gettempdir(), f"gloam-bot-{hashed(token)[:20]}.lock")).acquire(LOCK_SECONDS)
    except Timeout:
        raise Refusal(
            "busy",
            "Another Gloam on this computer runs this bot already. "
            "Stop `gloam bot`, or disconnect the bot on the other's Discord page.",
        ) from None


def _rejected() -> Refusal:
    return Refusal(
        "bad-token",
        "Discord rejected the token. In the Developer Portal, open your application, then Bot, press "
        "Reset Token, and use the new one. The client secret and the public key are not it.",
    )


def _unreachable(reason: object) -> Refusal:
    return Refusal(
        "unreachable", f"Discord could not be reached ({reason}). Check the connection, and retry."
    )
