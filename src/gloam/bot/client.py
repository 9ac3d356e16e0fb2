"""The connection to Discord. Its event loop only listens and sends: every file is opened in a thread."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import Any, cast

import aiohttp
import discord
from msgspec import json

from gloam.bot.announcing import Announcement, Announcer, Channel
from gloam.bot.campaign_files import CampaignFiles
from gloam.bot.completion import Choice, complete
from gloam.bot.drawing import refused
from gloam.bot.handlers import handle_button, handle_command
from gloam.bot.posts import (
    BUTTONS,
    CUSTOM_ID,
    LABEL,
    TYPE_IT,
    Call,
    Post,
    Response,
    clipped,
    notice,
    pages,
)
from gloam.bot.registering import Tree
from gloam.campaign.access.tokens import hashed
from gloam.engine.refusal import Refusal
from gloam.exchange.markup import length

COMPLETION_SECONDS = 1.5  # of Discord's three; a completion cannot be deferred
WORKERS = 32
LOOK_SECONDS = 1.0  # between looks for changes that were made elsewhere
AUTHENTICATION_FAILED = 4004
TOO_FAST = 40003  # direct messages are being opened too quickly
NONCE = 25  # characters at most
UNREACHABLE = (discord.HTTPException, aiohttp.ClientError, OSError)

log = logging.getLogger(__name__)
Message = dict[str, Any]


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
        self._sent_roles: dict[int, frozenset[int]] = {}  # under the id of an interaction that is on its way
        self._kept: dict[int, list[Post]] = {}  # for the next command of a GM who takes no direct messages
        # Two pools, so that typing in a channel whose file is locked holds up no one's commands.
        self.workers = ThreadPoolExecutor(WORKERS)
        self.completers = ThreadPoolExecutor(WORKERS)

    async def serve(self, token: str) -> None:
        """Runs until it is closed or cancelled, or Discord will not have it."""
        try:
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
        for page, message in enumerate(_messages(post)):
            # Discord drops a repeat of a nonce, so a message whose answer was lost is not posted twice.
            what = post if channel.direct else post.lines  # two offers can differ only in their buttons
            await target.send(**message, nonce=hashed(repr((channel.id, revision, what, page)))[:NONCE])

    async def _tell_gms(self, announcement: Announcement, post: Post) -> None:
        """Never in the channel, where other players would learn that something waits."""
        for gm in announcement.gms:
            try:
                await self._post(Channel(gm, 0, direct=True), post, announcement.revision)
            except UNREACHABLE:
                self._kept.setdefault(gm, []).append(post)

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
            if status == HTTPStatus.BAD_REQUEST:  # such as its AutoMod's doing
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
        """`Member.roles` drops those that are not in the cache, as all are just after connecting."""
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
                    for post in self._kept.pop(call.user, ()):
                        await _follow_up(interaction, _messages(post), private=True)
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

    Nothing is done without that. So a second delivery does nothing, and nor does a late one, which its
    sender has seen fail and will give again.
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


def _view(buttons: Iterable[tuple[discord.ButtonStyle, str, str]]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for style, label, custom_id in buttons:
        view.add_item(discord.ui.Button(style=style, label=label, custom_id=custom_id))
    view.stop()  # so that discord.py keeps nothing of it: presses are told apart by their ids
    return view


def _messages(post: Post | None) -> list[Message]:
    """An embed a message, which keeps each under Discord's 6,000 characters. The last has the buttons."""
    if post is None:
        return []
    embeds = [discord.Embed(description=page, colour=post.colour) for page in pages(post.lines)]
    fitting = [button for button in post.buttons if length(button.id) <= CUSTOM_ID][:BUTTONS]
    short = "Not every choice has a button; /do takes them all." if len(fitting) < len(post.buttons) else ""
    if footer := " · ".join(filter(None, [post.footer, short])):
        embeds[-1].set_footer(text=footer)
    views = [
        *(_view([]) for _ in embeds[1:]),
        _view((discord.ButtonStyle[one.style], clipped(one.label, LABEL), one.id) for one in fitting),
    ]
    messages: list[Message] = [
        {"embed": embed, "view": view} for embed, view in zip(embeds, views, strict=True)
    ]
    if post.notify:
        only = discord.AllowedMentions(everyone=False, roles=False, users=[discord.Object(post.notify)])
        messages[0] |= {"content": f"<@{post.notify}>", "allowed_mentions": only}
    return messages


async def _follow_up(interaction: discord.Interaction, messages: list[Message], *, private: bool) -> None:
    for message in messages:  # discord.py waits out rate limits
        await interaction.followup.send(**message, ephemeral=private and bool(interaction.guild_id))


async def answer_command(interaction: discord.Interaction, response: Response) -> None:
    """The acknowledgement was private, and must be filled in before a follow-up can be public."""
    first, *rest = _messages(response.private or Post(["Done."]))
    await interaction.edit_original_response(**first)
    await _follow_up(interaction, rest, private=True)
    await _follow_up(interaction, _messages(response.public), private=False)
    if response.private is None:
        await interaction.delete_original_response()


async def answer_press(interaction: discord.Interaction, response: Response, pressed: str) -> None:
    """Here the original response is the message whose button was pressed."""
    private, source = _messages(response.private), interaction.message
    await _follow_up(interaction, _messages(response.public), private=False)
    if not (response.spent and source):
        await _follow_up(interaction, private, private=True)
        return
    group = ":".join(pressed.split(":")[:2]) + ":"
    kept = [
        (child.style, child.label, child.custom_id)
        for row in source.components
        for child in getattr(row, "children", ())
        if not child.custom_id.startswith(group)
    ]
    if ":held." in group:
        # The next die, or the result, takes the question's place.
        first, *rest = private or _messages(Post(["Done."]))
        await interaction.edit_original_response(**first)
        await _follow_up(interaction, rest, private=True)
    else:
        await _follow_up(interaction, private, private=True)
        await interaction.edit_original_response(view=_view(kept))


async def ask_for_face(interaction: discord.Interaction, pressed: str) -> None:
    modal = discord.ui.Modal(title="A real die", custom_id=pressed, timeout=None)
    hint = "For several dice, give them in order, with commas between."
    field = discord.ui.TextInput[discord.ui.Modal](custom_id="face", max_length=200)
    modal.add_item(discord.ui.Label(text="What does it show?", description=hint, component=field))
    modal.stop()
    await interaction.response.send_modal(modal)
