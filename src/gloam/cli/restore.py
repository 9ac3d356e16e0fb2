"""`gloam restore`."""

import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import click

from gloam.campaign.library import Campaign
from gloam.cli.common import (
    campaign_option,
    json_option,
    named_campaign,
    print_json,
    progress_bar,
    say,
    wants_json,
)
from gloam.engine.refusal import Refusal
from gloam.engine.words import counted
from gloam.exchange.archive import restore

EXAMPLES = "\b\nExamples:\n  gloam restore campaign.json\n  gloam restore campaign.json -c again.gloam"


@click.command("restore", epilog=EXAMPLES)
@click.argument("file", type=click.Path(readable=False), metavar="FILE|-")
@campaign_option
@json_option
def command(file: str) -> None:
    """Make a new campaign from a JSON export, as campaign.gloam or -c FILE. It never overwrites."""
    path, name = named_campaign() or Path("campaign.gloam"), "The input" if file == "-" else file
    try:
        with ExitStack() as stack:
            restore(_opened(stack, file), name, path, stack.enter_context(progress_bar("Restoring")))
    except OSError as error:
        raise Refusal("bad-file", f"{name} cannot be read ({error.strerror}). Check the path.") from None
    except Refusal as refusal:
        if refusal.code == "exists":
            refusal.message += " Give it with -c FILE."
        raise
    with Campaign.open(path) as campaign:
        standing = campaign.show()
    if wants_json():
        print_json(
            {"ok": True, "revision": standing.revision, "campaign": str(path), "rules": standing.rules}
        )
    else:
        entries = counted(standing.revision, "entry", "entries")
        say(f"Restored {path}, with {counted(len(standing.cards), 'character')} in play and {entries}.")
        say("An export holds no players' links or Discord channels. Make those again.", dim=True)


def _opened(stack: ExitStack, file: str) -> BinaryIO:
    """A pipe goes through a file first, so that its size is known."""
    source = sys.stdin.buffer if file == "-" else stack.enter_context(Path(file).open("rb"))  # noqa: SIM115
    if source.seekable():
        return source
    spool = stack.enter_context(TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source, spool)
    return spool
