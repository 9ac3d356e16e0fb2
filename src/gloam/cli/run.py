import io
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, cast

import click
from msgspec import json

from gloam.campaign.replies import Answer
from gloam.campaign.request import DieNeeded, Request
from gloam.campaign.script import Script, at_line, command_lines, read_line, read_script
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.parsing import read_options
from gloam.cli.common import FILE, open_campaign, shell_command
from gloam.cli.drawing import draw
from gloam.cli.terminal import complain, progress_bar, say, wants_json
from gloam.cli.verbs import answer_to, given_options, option_params, print_answer, with_die
from gloam.engine import limits
from gloam.engine.refusal import Misuse, Refusal
from gloam.rules.files import decode, encoding_of, read_bytes

STDIN = "-"


@shell_command(
    "run",
    "run evening.txt",
    "run - --json --keep-going",
    params=option_params(("ask", "note", "date", "secret", "dry-run", "if-revision")),
)
@click.argument("file", type=FILE, metavar="FILE|-")
@click.option(
    "--keep-going", is_flag=True, help="Answer each line as it arrives, and carry on past a refusal."
)
def run_command(file: str, keep_going: bool, **flags: Any) -> int:
    """Run a script, a command a line, all or nothing. Dice go on the lines, with --roll."""
    options, may_ask = Request("run", None, **read_options(given_options(flags))), file != STDIN
    if keep_going and (options.dry_run or options.if_revision is not None):
        raise Misuse(
            "--keep-going records each line as it comes, so put --dry-run or --if-revision on the lines."
        )
    with open_campaign() as service:
        if keep_going:
            lines = _lines(file) if may_ask else _lines_as_they_arrive()
            with service.one_backup():
                return _line_by_line(service, lines, options, may_ask=may_ask)
        script, first = read_script(_lines(file), options), True
        while needed := _run_then_print(service, script, options):
            if not may_ask:
                raise needed.refusal
            script[needed.refusal.details["line"]], first = with_die(needed, first=first), False
    return 0


def _lines(file: str) -> Iterator[str]:
    data = read_bytes(sys.stdin.buffer if file == STDIN else Path(file), limits.FILE_BYTES)
    return io.StringIO(decode(data, "The input" if file == STDIN else file), newline=None)


def _lines_as_they_arrive() -> Iterator[str]:
    encoding = encoding_of(cast("io.BufferedReader", sys.stdin.buffer).peek(4))
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"  # UTF-16 keeps no stray byte
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding, errors)
    while line := stream.readline(limits.FILE_BYTES):
        yield line


def _line_by_line(service: CampaignService, lines: Iterator[str], options: Request, *, may_ask: bool) -> int:
    status = 0
    for number, line in command_lines(lines):
        try:
            request = read_line(line, options)
            answer = answer_to(service, request) if may_ask else service.execute(request)
        except Refusal as refusal:
            complain(at_line(refusal, number), as_json=wants_json())
            status = 1
        else:
            print_answer(answer)
    return status


def _run_then_print(service: CampaignService, script: Script, options: Request) -> DieNeeded | None:
    """Prints the answers once the whole script is recorded, and holds them in a temporary file till then."""
    kinds: list[type[Answer]] = []
    with SpooledTemporaryFile(limits.FILE_BYTES) as spool:

        def keep(answer: Answer) -> None:
            kinds.append(type(answer))
            spool.write(json.encode(answer) + b"\n")

        with progress_bar("Running") as progress:
            if needed := service.run(script, keep, options, progress):
                return needed
        spool.seek(0)
        if wants_json():
            sys.stdout.buffer.writelines(spool)
            sys.stdout.buffer.flush()
            return None
        for kind, line in zip(kinds, spool, strict=True):
            draw(json.decode(line, type=kind))
    if options.dry_run:
        say(f"A dry run of {len(kinds)} of {len(script)} commands: nothing was rolled or recorded.", dim=True)
    return None
