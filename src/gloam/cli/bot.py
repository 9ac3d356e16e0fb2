import asyncio
import os
from contextlib import suppress
from pathlib import Path

import click

from gloam.bot.campaign_files import CampaignFiles
from gloam.bot.runner import bot_class, is_token
from gloam.campaign.access.chat_binding import CODE_MINUTES, forget_binding, make_chat_code
from gloam.campaign.names import TABLE
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import Show
from gloam.cli.common import campaign_path, campaigns_here, named_campaign, open_campaign, shell_command
from gloam.cli.terminal import done, echo, say, wants_json
from gloam.engine.refusal import Refusal, printable
from gloam.engine.words import listing

TOKEN = "GLOAM_DISCORD_TOKEN"


@shell_command("bot", "bot", "bot --code -c sith.gloam")
@click.option("--code", is_flag=True, help="Print a one-time code for /bind, and stop.")
@click.option("--unbind", is_flag=True, help="Forget the campaign's channels, GMs and players, and stop.")
def bot_command(code: bool, unbind: bool) -> None:
    """Run the Discord bot, for the campaign named or else all in this folder.

    It reads its token from GLOAM_DISCORD_TOKEN.
    """
    if not (code or unbind):
        _serve()
        return
    with open_campaign() as service:
        if unbind:
            service.update(forget_binding)
        fields = {"code": service.update(make_chat_code), "minutes": CODE_MINUTES} if code else {}
        done(revision=service.ask(Show(TABLE)).revision, **fields)
    if unbind:
        say(f"No Discord channel is bound to {service.path} now.")
    if code:
        say(f"/bind code:{fields['code']}", bold=True)
        say(f"Give that in the channel or thread within {CODE_MINUTES} minutes. Whoever does becomes a GM.")


def _serve() -> None:
    bot = bot_class()
    token, named = _token(), named_campaign()
    files = CampaignFiles((lambda: [named]) if named else campaigns_here)
    _check_files(files.paths() or [campaign_path()])
    with suppress(KeyboardInterrupt):
        asyncio.run(bot(files, lambda line: echo(printable(line), err=wants_json())).serve(token))


def _token() -> str:
    token = os.environ.get(TOKEN, "").strip()
    if not token:
        raise Refusal(
            "missing-token",
            f"The bot needs its token in the environment variable {TOKEN}. To get one, make an application "
            "at https://discord.com/developers/applications, open Bot, and press Reset Token.",
        )
    if not is_token(token):
        raise Refusal(
            "bad-token", f"{TOKEN} must hold the token alone, with no quotes or spaces. Set it again."
        )
    return token


def _check_files(paths: list[Path]) -> None:
    """Warns of each file that cannot be read, and refuses only if none can."""
    sound = []
    for path in paths:
        try:
            CampaignService(path).close()
            sound.append(path)
        except Refusal as refusal:
            if not sound and path == paths[-1]:
                raise
            say(refusal.message, colour="yellow", err=True)
    say(
        f"Serving {listing(sound)}. `gloam bot --code` gives a code for /bind. Ctrl+C stops.",
        err=wants_json(),
    )
