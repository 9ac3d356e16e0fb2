"""The slash commands as discord.py registers them. It needs a callback for each, though none is called."""

from inspect import Parameter, Signature
from typing import Any

import discord
from discord import app_commands

from gloam.bot.commands import COMMANDS, SlashCommand, SlashOption
from gloam.bot.posts import CHOICE, clipped
from gloam.engine import limits

TYPES: dict[str, Any] = {"text": str, "number": int, "flag": bool, "user": discord.User, "role": discord.Role}


class Tree(app_commands.CommandTree[discord.Client]):
    def __init__(self, client: discord.Client) -> None:
        super().__init__(
            client,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        for name, command in COMMANDS.items():
            self.add_command(_command(name, command))

    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        return False  # `Bot.on_interaction` answers them all


async def _no_choices(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[Any]]:
    return []


def _parameter(name: str, option: SlashOption) -> Parameter:
    kind = app_commands.Range[str, None, limits.NOTE] if option.name == "note" else TYPES[option.type]
    default = Parameter.empty if option.required else None
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=kind)


def _command(name: str, command: SlashCommand) -> "app_commands.Command[Any, ..., None]":
    options = {f"option{place}": option for place, option in enumerate(command.options)}

    async def unused(interaction: discord.Interaction) -> None:
        raise NotImplementedError

    callback: Any = unused
    first = Parameter("interaction", Parameter.POSITIONAL_OR_KEYWORD, annotation=discord.Interaction)
    callback.__signature__ = Signature([first, *map(_parameter, options, options.values())])
    app_commands.rename(**{key: one.name for key, one in options.items()})(callback)
    app_commands.describe(**{key: clipped(one.help, CHOICE) for key, one in options.items()})(callback)
    app_commands.autocomplete(**{key: _no_choices for key, one in options.items() if one.completes})(callback)
    choices = {
        key: [app_commands.Choice(name=c, value=c) for c in one.choices] for key, one in options.items()
    }
    app_commands.choices(**{key: listed for key, listed in choices.items() if listed})(callback)
    return app_commands.Command(name=name, description=clipped(command.help, CHOICE), callback=callback)
