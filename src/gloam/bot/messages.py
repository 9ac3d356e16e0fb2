"""Turning posts into Discord's messages, and sending them in answer to an interaction."""

from collections.abc import Iterable
from typing import Any

import discord

from gloam.bot.posts import BUTTONS, CUSTOM_ID, LABEL, Post, Response, clipped, pages
from gloam.exchange.markup import length

Message = dict[str, Any]


def _view(buttons: Iterable[tuple[discord.ButtonStyle, str, str]]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for style, label, custom_id in buttons:
        view.add_item(discord.ui.Button(style=style, label=label, custom_id=custom_id))
    view.stop()  # so that discord.py keeps nothing of it: presses are told apart by their ids
    return view


def messages_of(post: Post | None) -> list[Message]:
    """One message for each embed, to stay under Discord's 6,000 characters. The last has the buttons."""
    if post is None:
        return []
    embeds = [discord.Embed(description=page, colour=post.colour) for page in pages(post.lines)]
    fitting = [button for button in post.buttons if length(button.id) <= CUSTOM_ID][:BUTTONS]
    short = "Not every choice has a button; /do takes them all." if len(fitting) < len(post.buttons) else ""
    if footer := " · ".join(filter(None, [post.footer, short])):
        embeds[-1].set_footer(text=footer)
    messages: list[Message] = [{"embed": embed, "view": _view([])} for embed in embeds]
    buttons = ((discord.ButtonStyle[one.style], clipped(one.label, LABEL), one.id) for one in fitting)
    messages[-1]["view"] = _view(buttons)
    if post.notify:
        only = discord.AllowedMentions(everyone=False, roles=False, users=[discord.Object(post.notify)])
        messages[0] |= {"content": f"<@{post.notify}>", "allowed_mentions": only}
    return messages


async def follow_up(interaction: discord.Interaction, messages: list[Message], *, private: bool) -> None:
    for message in messages:  # discord.py waits out rate limits
        await interaction.followup.send(**message, ephemeral=private and bool(interaction.guild_id))


async def _replace_original(interaction: discord.Interaction, post: Post | None) -> None:
    first, *rest = messages_of(post or Post(["Done."]))
    await interaction.edit_original_response(**first)
    await follow_up(interaction, rest, private=True)


async def answer_command(interaction: discord.Interaction, response: Response) -> None:
    """The acknowledgement was private, and must be filled in before a follow-up can be public."""
    await _replace_original(interaction, response.private)
    await follow_up(interaction, messages_of(response.public), private=False)
    if response.private is None:
        await interaction.delete_original_response()


async def answer_press(interaction: discord.Interaction, response: Response, pressed: str) -> None:
    """For a press, Discord's original response is the message that holds the button."""
    group, source = ":".join(pressed.split(":")[:2]) + ":", response.spent and interaction.message
    await follow_up(interaction, messages_of(response.public), private=False)
    if source and ":held." in group:  # the next die, or the result, takes the question's place
        await _replace_original(interaction, response.private)
        return
    await follow_up(interaction, messages_of(response.private), private=True)
    if source:
        buttons = (child for row in source.components for child in getattr(row, "children", ()))
        kept = [(b.style, b.label, b.custom_id) for b in buttons if not b.custom_id.startswith(group)]
        await interaction.edit_original_response(view=_view(kept))


async def ask_for_face(interaction: discord.Interaction, pressed: str) -> None:
    modal = discord.ui.Modal(title="A real die", custom_id=pressed, timeout=None)
    hint = "For several dice, give them in order, with commas between."
    field = discord.ui.TextInput[discord.ui.Modal](custom_id="face", max_length=200)
    modal.add_item(discord.ui.Label(text="What does it show?", description=hint, component=field))
    modal.stop()
    await interaction.response.send_modal(modal)
