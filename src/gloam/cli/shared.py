"""The verbs of the shared language, as shell commands built from their declarations."""

from typing import Any

import click
from msgspec import structs

from gloam.campaign.language.request import Request, make_request
from gloam.campaign.language.verbs import OPTIONS, VERBS
from gloam.campaign.library import Campaign
from gloam.campaign.view.replies import Answer
from gloam.cli.common import campaign_option, campaign_path, json_option, print_json, progress_bar, wants_json
from gloam.engine.dice import DieRefusal

LOG_PAGE = 20


def option_params(names: tuple[str, ...]) -> list[click.Parameter]:
    return [
        click.Option([f"--{name}"], is_flag=not option.takes, metavar=option.takes or None, help=option.help)
        for name in names
        for option in (OPTIONS[name],)
    ]


def given_options(values: dict[str, Any]) -> dict[str, Any]:
    return {name.replace("_", "-"): value for name, value in values.items() if value not in (None, False)}


def command_for(verb: str) -> click.Command:
    declared = VERBS[verb]

    def run(words: tuple[str, ...], **options: Any) -> None:
        _run(make_request(verb, words, given_options(options)))

    words = click.Argument(["words"], nargs=-1, metavar=declared.usage, shell_complete=_complete)
    command = click.Command(
        verb,
        callback=run,
        params=[words, *option_params(declared.options)],
        help=declared.summary,
        epilog="\b\nExamples:\n" + "\n".join(f"  gloam {example}" for example in declared.examples),
    )
    return json_option(campaign_option(command))


def _complete(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from gloam.cli.completion import complete_word

    return complete_word(ctx, incomplete)


def _run(request: Request) -> None:
    with Campaign.open(campaign_path()) as campaign:
        if wants_json():
            print_json(_execute(campaign, request))
            return
        from gloam.cli.asking import Asker
        from gloam.cli.drawing import draw

        if request.verb == "log" and request.last is None and request.session is None and not request.all:
            request = structs.replace(request, last=LOG_PAGE)
        asker = Asker()
        while True:
            try:
                draw(_execute(campaign, request))
                return
            except DieRefusal as wanted:
                request = asker.with_die(request, wanted)


def _execute(campaign: Campaign, request: Request) -> Answer:
    with progress_bar("Replaying") as progress:
        return campaign.execute(request.spelled(), progress=progress)
