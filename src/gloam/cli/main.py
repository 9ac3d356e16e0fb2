"""The `gloam` command: finding the verb, and turning a refusal into a message and an exit status."""

import io
import os
import sys
from importlib import import_module

import click

from gloam.campaign.language.verbs import SHELL_VERBS, VERB_NAMES, VERBS
from gloam.cli.common import campaign_option, complain, json_option
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import pick

SECTIONS = {
    "Begin": ("new", "demo", "serve", "invite", "bot", "completion"),
    "The party": ("add", "set", "rename", "retire", "import"),
    "Play": ("start", "do", "arrive", "next", "end", "run"),
    "Look": ("show", "moves", "log", "odds", "rules"),
    "Mend": ("undo", "redo", "void", "amend", "insert", "verify"),
    "Players' suggestions": ("propose", "proposals", "approve", "decline"),
    "Files": ("export", "restore", "backup"),
}
MODULES = {"import": "import_party"}  # a keyword cannot name a module
WHOLE_OR_NOT = "A command is recorded whole or not at all, and `gloam log` shows which."
EXAMPLES = """\b
Examples:
  gloam new ffg
  gloam add Kira
  gloam start
  gloam do Kira lie
  gloam end --roll 9
  gloam show"""


class Verbs(click.Group):
    """Loads a verb's code only when it runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERB_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        try:
            verb = pick(cmd_name, VERB_NAMES, "verb")
        except Refusal:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            raise
        if verb in VERBS:
            from gloam.cli.shared import command_for

            return command_for(verb)
        command: click.Command = import_module(f"gloam.cli.{MODULES.get(verb, verb)}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0].lower() == "help":
            args = [*args[1:2], "--help"]
        _, command, rest = super().resolve_command(ctx, args)
        return command.name if command else None, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, verbs in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{v:10}", SHELL_VERBS.get(v) or VERBS[v].summary) for v in verbs])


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
