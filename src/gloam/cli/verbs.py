"""The verbs of the shared language as shell commands, with their prompts for dice and their completion."""

import sys
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import click
from msgspec import structs

from gloam.campaign.replies import Answer, RulesInForce
from gloam.campaign.request import VERBS, DieNeeded, Done, Request
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.parsing import OPTIONS, make_request
from gloam.cli.common import complete, open_campaign, output_option, shell_command
from gloam.cli.terminal import print_json, progress_bar, say, wants_json
from gloam.engine.refusal import Message, Misuse, WayOut, printable

LOG_PAGE = 20
SET_UP = """\b
Add one line to your shell's start-up file:
  eval "$(gloam completion bash)"    # ~/.bashrc
  eval "$(gloam completion zsh)"     # ~/.zshrc
  gloam completion fish | source     # ~/.config/fish/config.fish"""


def option_params(names: tuple[str, ...]) -> list[click.Parameter]:
    return [
        click.Option([f"--{name}"], metavar=option.takes, multiple=True, callback=_once, help=option.help)
        if (option := OPTIONS[name]).takes
        else click.Option([f"--{name}"], is_flag=True, help=option.help)
        for name in names
    ]


def _once(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Refuses a repeated option. click would keep the last, and so silently lose a die or a note."""
    if values[1:]:
        raise Misuse(f"{param.opts[0]} is given twice. Keep one.")
    return values[0] if values else None


def given_options(values: dict[str, Any]) -> dict[str, Any]:
    return {name.replace("_", "-"): value for name, value in values.items() if value not in (None, False)}


def command_for(verb: str) -> click.Command:
    declared = VERBS[verb]

    def run(words: tuple[str, ...], target: Path | None = None, **options: Any) -> None:
        _run(make_request(verb, words, given_options(options)), target)

    words = click.Argument(["words"], nargs=-1, metavar=declared.usage, shell_complete=complete)
    params = [words, *option_params(declared.options)]
    command = shell_command(verb, *declared.examples, params=params, help=declared.summary)(run)
    return output_option(command) if "template" in declared.options else command


def _run(request: Request, target: Path | None) -> None:
    if target and not getattr(request.command, "template", False):
        raise Misuse("-o saves the template, as in `gloam rules --template -o house.toml`.")
    log = request.command
    if request.verb == "log" and log == type(log)(log.name, before=log.before) and not wants_json():
        request = Request.of(structs.replace(log, last=LOG_PAGE))
    with open_campaign() as service:
        answer = answer_to(service, request)
        if target and isinstance(answer, RulesInForce):
            from gloam.cli.output import write_result

            write_result(answer.template or "", target)
        else:
            print_answer(answer)


def print_answer(answer: Answer) -> None:
    if wants_json():
        print_json(answer)
    else:
        from gloam.cli.drawing import draw

        draw(answer)


def answer_to(service: CampaignService, request: Request) -> Answer:
    """Runs a request, and sends it again with each die that it prompts for."""
    while True:
        with progress_bar("Replaying") as progress:
            if not request.changes_something:
                return service.execute(request, progress=progress)
            outcome = service.change(request, progress=progress)
        if isinstance(outcome, Done):
            return outcome.reply
        assert isinstance(outcome, DieNeeded)
        request = with_die(outcome, first=not request.thrown)


def with_die(needed: DieNeeded, *, first: bool) -> Request:
    """Prompts for the die, and returns the request with its face. Refuses if no one can be asked."""
    die, option = needed.asked.die, WayOut(option="later-roll" if needed.asked.later else "roll")
    if needed.problem:
        say(needed.problem, colour="red", err=True)
    if not needed.ran_out and not (first and wants_json() and not _can_prompt()):
        offer = "" if die.typed else "; Enter rolls it"
        prompt = f"{needed.refusal.whose()}, {die.describe()} ({die.allowed()}{offer}): "
        click.echo(printable(prompt), nl=False, err=True)
        if typed := sys.stdin.readline():
            return needed.request.with_face(typed.strip() or None)
        click.echo(err=True)
    if not wants_json():
        needed.refusal.message = Message(needed.refusal.text, " Give it with ", option, ".")
    raise needed.refusal


def _can_prompt() -> bool:
    """Whether a prompt will be answered. A program that reads JSON must not hang on one it cannot see."""
    from select import select

    if sys.stdin.isatty():
        return sys.stderr.isatty()
    try:
        return bool(select([sys.stdin], [], [], 0)[0] and cast("BufferedReader", sys.stdin.buffer).peek(1))
    except OSError:  # Windows cannot look into a pipe
        return False


@click.command("completion", epilog=SET_UP)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell."""
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "gloam", "_GLOAM_COMPLETE").source())
