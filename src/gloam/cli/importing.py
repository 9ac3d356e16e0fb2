"""`gloam import`."""

import sys
from itertools import groupby
from pathlib import Path
from typing import Any, cast

import click

from gloam.campaign.imports.party import Imported
from gloam.campaign.request import CHANGING, Request
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.parsing import read_options
from gloam.cli.common import FILE, open_campaign, shell_command
from gloam.cli.terminal import progress_bar, say, wants_json
from gloam.cli.verbs import given_options, option_params, print_answer
from gloam.engine import limits
from gloam.engine.dates import ORDERS
from gloam.engine.lines import join_words
from gloam.engine.refusal import Misuse, Refusal, quoted
from gloam.engine.words import listing
from gloam.exchange.importing import read_party
from gloam.exchange.reading.contents import Upload
from gloam.rules.files import read_bytes


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := next((pair for pair in given if not all(pair.rpartition("="))), None):
        raise Misuse(f"{option.opts[0]} takes {option.metavar}, and not {quoted(wrong)}.")
    return {words: meant.strip() for words, _, meant in (pair.rpartition("=") for pair in given)}


@shell_command(
    "import",
    "import kira.xml dax.json --dry-run",
    "import party.xlsx --update",
    "import party.csv --encoding cp1252",
    "import --history old-log.xlsx --dry-run",
    "import --history old-log.csv --add --column D=before --read Kyra=Kira",
    params=option_params(CHANGING),
)
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@click.option("--update", is_flag=True, help="Give characters who exist already the values in the files.")
@click.option("--encoding", metavar="NAME", help="The encoding of text that is not UTF-8, such as cp1252.")
@click.option(
    "--history", is_flag=True, help="The file is a table's old log, to be played into the campaign."
)
@click.option("--add", is_flag=True, help="With --history: add the characters that the campaign lacks.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="COLUMN=KIND",
    help="With --history: what a column holds, such as D=before, Aside=gm-note or XP=ignore.",
)
@click.option(
    "--read",
    "words",
    multiple=True,
    callback=_pairs,
    metavar="WORDS=MEANING",
    help="With --history: the character or the move that some words stand for, or note for no move.",
)
@click.option(
    "--dates",
    type=click.Choice(ORDERS, case_sensitive=False),
    help="With --history: how 03/04/2026 is meant.",
)
@click.option(
    "--overlap",
    type=click.Choice(["skip", "append"], case_sensitive=False),
    help="With --history: leave out rows that differ from an earlier import, or play them as another log.",
)
def import_command(
    files: tuple[str, ...], update: bool, history: bool, encoding: str | None, **flags: Any
) -> None:
    """Bring in characters, or with --history a table's old log, as one change that `undo` takes back.

    It reads Foundry actors and actors.db, files from Roll20, OggDude's generator, Hyperdrive, sw5e.com, D&D
    Beyond, The Dhole's House and Progeny, and a party sheet in CSV, xlsx or ods with a name column.
    """
    choices = {name: flags.pop(name) for name in ("add", "columns", "words", "dates", "overlap")}
    options = read_options(given_options(flags))
    if history and (update or files[1:]):
        raise Misuse("--history takes one file, and no --update.")
    if not history and any(choices.values()):
        raise Misuse("--add, --column, --read, --dates and --overlap go with --history.")
    with open_campaign() as service:
        uploads = [Upload(file, read_bytes(Path(file), limits.FILE_BYTES)) for file in files]
        if history:
            _import_history(service, uploads[0], options, choices | {"encoding": encoding})
            return
        try:
            action = read_party(service, uploads, update=update, encoding=encoding)
            imported = cast(Imported, service.execute(Request.of(action, **options)))
        except Refusal as refusal:
            from gloam.exchange.history import Choices, open_if_log

            unexplained = refusal.code in ("exists", "bad-file") and "--history" not in refusal.message
            if unexplained and open_if_log(service, uploads[0], Choices(encoding=encoding)):
                refusal.message = f"{refusal.message} If it is a table's old log, use --history."
            raise
    if not wants_json():
        for (file, format), characters in groupby(imported.taken, lambda taken: (taken.file, taken.format)):
            _list(f"Taken from {file}, {format}:", [f"{one.name}: {one.summary()}" for one in characters])
        _list("Left out:", imported.left, "yellow")
    print_answer(imported)


def _import_history(
    service: CampaignService, upload: Upload, options: dict[str, Any], choices: dict[str, Any]
) -> None:
    # These are slow to load, and a party's import does not need them.
    from gloam.campaign.imports.log import LogImported
    from gloam.exchange.history import Choices, LogSheet

    try:
        with progress_bar("Playing") as progress:
            request = Request.of(LogSheet(service, upload, Choices(**choices)).action(), **options)
            imported = cast(LogImported, service.execute(request, progress=progress))
    except Refusal as refusal:
        if not (option := refusal.details.get("option")):
            raise
        if option != "dates" or wants_json() or not sys.stdin.isatty():
            answers = [join_words([f"--{option}", answer]) for answer in refusal.details["answers"]]
            refusal.message = f"{refusal.message} Answer with {listing(answers, 'or')}."
            raise
        say(refusal.message, err=True)
        dates = click.prompt("Which is it", type=click.Choice(ORDERS, case_sensitive=False), err=True)
        return _import_history(service, upload, options, choices | {"dates": dates})
    if not wants_json():
        read = [f"{one.column}: {one.meaning}" for one in imported.columns if one.role != "ignore"]
        _list("Columns, which --column can change:", read)
        _list("Left out:", imported.left, "yellow")
    return print_answer(imported)


def _list(heading: str, lines: list[str], colour: str | None = None) -> None:
    if lines:
        say(heading, bold=True, colour=colour)
    for line in lines:
        say(line, "  ")
