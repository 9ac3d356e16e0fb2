import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from gloam.campaign.verbs.parsing import ENTRY_NUMBER
from gloam.campaign.view.span import WHOLE_STORY, Span
from gloam.cli.common import FILE, open_campaign, output_option, shell_command
from gloam.cli.output import check_target, save
from gloam.cli.terminal import done, progress_bar, say, wants_json
from gloam.engine import limits
from gloam.engine.refusal import Misuse
from gloam.exchange.exporting import SUFFIXES, Export, write_export
from gloam.exchange.markup import NEXT_MESSAGE
from gloam.exchange.reading.contents import Upload
from gloam.ledger.errors import writing_to
from gloam.rules.files import read_bytes

BY_SUFFIX = {".json": "json", ".csv": "csv", ".md": "markdown", ".html": "html"}


@shell_command(
    "export",
    "export --format markdown --session 3",
    "export --format bbcode --from 2027-01-01 --to 2027-01-31",
    "export --standings --month 2 --group Rebels --format xenforo",
    "export --format csv --party -o party.csv",
    "export --format json -o campaign.json",
    "export --format foundry fvtt-Actor-kira.json -o kira.json",
)
@click.argument("actor", required=False, type=FILE, metavar="[ACTOR_FILE]")
@click.option("--format", type=click.Choice(list(SUFFIXES), case_sensitive=False), help="What to write.")
@output_option
@click.option("--party", is_flag=True, help="With csv: the party, and not the log.")
@click.option("--standings", is_flag=True, help="Where everyone stood, and how far they moved.")
@click.option("--group", metavar="GROUP", default="", help="Only this group's standings.")
@click.option("--session", metavar="N", help="Only this game session.")
@click.option("--month", metavar="N", help="Only this month, by the campaign's clock.")
@click.option("--from", "since", metavar="DAY", help="Only from this day on, written like 2027-01-31.")
@click.option("--to", "until", metavar="DAY", help="Only up to and including this day.")
@click.option("--for-players", is_flag=True, help="With csv: leave out all that any player may not see.")
@click.option("--for-gm", is_flag=True, help="With a report: put in NPCs, secrets and everyone's numbers.")
@click.option("--name", metavar="NAME", help="With foundry: the character, if the actor has another name.")
def export_command(actor: str | None, format: str | None, target: Path | None, **options: Any) -> None:
    """Write out a recap or the standings to paste into a forum, a wiki or a chat; the log or the party (csv);
    the whole campaign (json); or a Foundry actor brought up to date (foundry)."""
    format = format or (BY_SUFFIX.get(target.suffix.lower()) if target else None)
    session, month = (
        None if (given := options.pop(name)) is None else ENTRY_NUMBER.read(given, f"--{name}")
        for name in ("session", "month")
    )
    span = Span.typed(session, month, options.pop("since"), options.pop("until"))
    if format is None and not (options["standings"] or span != WHOLE_STORY):
        raise Misuse(f"Say what to write with --format: {', '.join(SUFFIXES)}. See `gloam export --help`.")
    upload = Upload(actor, read_bytes(Path(actor), limits.FILE_BYTES)) if actor else None
    wanted = Export(format or "markdown", span, actor=upload, **options)
    with (
        open_campaign() as service,
        writing_to(target or Path("The export")),
        TemporaryFile() as spool,
    ):
        if target:
            check_target(target)
        service.detach()
        with progress_bar("Exporting") as progress:
            written = write_export(service, wanted, spool, as_file=target is not None, progress=progress)
        spool.seek(0)
        if target:
            save(spool, target, private=format == "json")
        if wants_json():
            result: dict[str, Any] = {"file": str(target)} if target else {"text": spool.read().decode()}
            if format == "discord" and not target:
                result["messages"] = result["text"].split(NEXT_MESSAGE)
            done(revision=written.revision, lines=[*map(str, written.remarks)], **result)
            return
        if not target:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    for line in written.remarks + ([f"Wrote {target}."] if target else []):
        say(line, err=not target)
