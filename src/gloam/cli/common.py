"""The options that every command takes, and finding its campaign."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gloam.cli.terminal import say
from gloam.engine.refusal import Refusal
from gloam.engine.words import listing

if TYPE_CHECKING:  # a forecast from a file of habits loads no campaign code
    from gloam.campaign.service import CampaignService

FILE, FOLDER = click.Path(readable=False), click.Path(path_type=Path, readable=False)
PORT = click.IntRange(0, 65535)


def _remember(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value:
        ctx.meta[f"gloam.{param.name}"] = value


_remembered = partial(click.option, expose_value=False, callback=_remember)
campaign_option = _remembered(
    "-c",
    "--campaign",
    type=FILE,
    metavar="FILE",
    help="The campaign file. By default GLOAM_CAMPAIGN, or the only *.gloam here.",
)
json_option = _remembered("--json", is_flag=True, help="Print one line of JSON.")
replace_option = _remembered("--replace", is_flag=True, help="Write over the file if it exists.")
_output_option = click.option(
    "-o",
    "--output",
    "target",
    type=FILE,
    metavar="FILE",
    callback=lambda ctx, param, value: None if value in (None, "-") else Path(value),
    help="Write to this file.",
)


def output_option(command: Any) -> Any:
    return _output_option(replace_option(command))


def shell_command(
    verb: str, *examples: str, **settings: Any
) -> Callable[[Callable[..., Any]], click.Command]:
    epilog = "\b\nExamples:\n" + "\n".join(f"  gloam {example}" for example in examples)
    return lambda run: json_option(campaign_option(click.command(verb, epilog=epilog, **settings)(run)))


def shared_option(name: str) -> Any:
    """The value of --campaign or --replace, wherever it stood on the line."""
    return click.get_current_context().meta.get(f"gloam.{name}")


def named_campaign() -> Path | None:
    named = shared_option("campaign") or os.environ.get("GLOAM_CAMPAIGN")
    return Path(named) if named else None


def campaigns_here() -> list[Path]:
    from gloam.ledger.folder import files_in

    return files_in(Path())


def campaign_path() -> Path:
    if named := named_campaign():
        return named
    found = campaigns_here()
    if not found:
        raise Refusal(
            "missing-campaign",
            "There is no campaign in this folder. Start one with `gloam new`, or give -c FILE.",
        )
    if found[1:]:
        raise Refusal("ambiguous", f"This folder holds {listing(found)}. Say which with -c FILE.")
    return found[0]


@contextmanager
def open_campaign() -> Iterator["CampaignService"]:
    """Afterwards it prints the service's notices, such as that a backup failed."""
    from gloam.campaign.service import CampaignService

    with CampaignService(campaign_path()) as service:
        yield service
    for notice in dict.fromkeys(service.notices):
        say(notice, colour="yellow", err=True)


def complete(ctx: click.Context, param: click.Parameter, incomplete: str, like: str = "") -> list[str]:
    """Completes a command's words. `like` names another verb whose words it takes."""
    from gloam.campaign.view.hints import ReadHints

    before = (like or str(ctx.command.name), *(ctx.params.get("words") or ()))
    with suppress(Refusal), ctx.scope(cleanup=False), open_campaign() as service:
        return service.ask(ReadHints(before, incomplete))
    return []
