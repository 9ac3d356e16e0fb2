"""The `gloam` command: finding the verb, and turning a refusal into a message and an exit status."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from gloam.campaign.actor import HOST_VERBS
from gloam.cli.common import campaign_option, json_option
from gloam.cli.terminal import complain
from gloam.cli.windows_console import enable_colours
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import pick

SECTIONS = ("Begin", "The party", "Play", "Look", "Mend", "Players' suggestions", "Files")
# A host verb is the function VERB_command, in the module of its own name unless it is listed here.
MODULES = {
    "demo": "new",
    "restore": "backup",
    "invite": "serve",
    "import": "importing",
    "completion": "verbs",
}
WHOLE_OR_NOT = "A command is recorded whole or not at all, and `gloam log` shows which."
EXAMPLES = """\b
Examples:
  gloam new ffg
  gloam add Kira
  gloam start
  gloam do Kira lie
  gloam end --roll 9
  gloam show"""


def _shared_verbs() -> Any:
    return import_module("gloam.campaign.request").VERBS  # loaded late: a host's verb may not need it


def _spell_out_campaign(words: list[str]) -> None:
    """click loads `difflib` for any short option. A `-c` that may be an option's value is left alone."""
    for at, word in enumerate(words[:-1]):
        if word == "--":
            break
        if word == "-c" and (at == 0 or words[at - 1] == "--json" or not words[at - 1].startswith("-")):
            words[at] = "--campaign"


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_shared_verbs(), *HOST_VERBS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        try:
            is_exact = cmd_name in HOST_VERBS or cmd_name in _shared_verbs()  # listing them loads them all
            verb = cmd_name if is_exact else pick(cmd_name, {v: v for v in self.list_commands(ctx)}, "verb")
        except Refusal:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            raise
        if verb not in HOST_VERBS:
            from gloam.cli.verbs import command_for

            return command_for(verb)
        module = import_module(f"gloam.cli.{MODULES.get(verb, verb)}")
        command: click.Command = getattr(module, f"{verb}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0].lower() == "help":
            args = [*args[1:2], "--help"]
        _, command, rest = super().resolve_command(ctx, args)
        if command and command.name not in HOST_VERBS:
            _spell_out_campaign(rest)
        return command.name if command else None, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = {name: (verb.section, verb.summary) for name, verb in _shared_verbs().items()} | HOST_VERBS
        for title in SECTIONS:
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:10}", text) for name, (at, text) in listed.items() if at == title]
                )


@click.group(
    cls=Verbs,
    epilog=EXAMPLES,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower},
)
@campaign_option
@json_option
@click.version_option(package_name="gloam", message="Gloam %(version)s")
@click.pass_context
def gloam(ctx: click.Context) -> None:
    """Keep the light and dark side of a tabletop campaign."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # closed, as a service manager may leave it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def main() -> None:
    _prepare_streams()
    enable_colours()
    as_json = "--json" in map(str.lower, sys.argv)
    try:
        sys.exit(gloam.main(prog_name="gloam", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        ctx = getattr(error, "ctx", None)
        refusal: Refusal = Misuse(
            f"{error.format_message()} See `{ctx.command_path if ctx else 'gloam'} --help`."
        )
    except click.Abort:
        refusal = Refusal("interrupted", f"Stopped. {WHOLE_OR_NOT}")
    except OSError as error:
        # Files are explained where they are opened, which leaves the output: a full disk, for one.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        refusal, as_json = (
            Refusal("cannot-write", f"The output was cut short ({error}). {WHOLE_OR_NOT}"),
            False,
        )
    except Refusal as refused:
        refusal = refused
    complain(refusal, as_json=as_json)
    # A script with a bad line is refused; `run` itself was used rightly.
    sys.exit(2 if refusal.code in ("usage", "unknown-verb") and "line" not in refusal.details else 1)
