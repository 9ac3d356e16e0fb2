"""Copying a campaign and going back to a copy: `gloam backup` and `gloam restore`."""

import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gloam.campaign.service import CampaignService
from gloam.cli.common import (
    FILE,
    campaign_path,
    campaigns_here,
    named_campaign,
    open_campaign,
    replace_option,
    shared_option,
    shell_command,
)
from gloam.cli.output import check_free
from gloam.cli.terminal import done, progress_bar, say
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import counted
from gloam.ledger.errors import exists, writing_to
from gloam.ledger.file_names import safe_stem
from gloam.ledger.folder import BACKUPS
from gloam.ledger.paths import free_path, is_database
from gloam.ledger.summary import summarize

LINKS = {
    "present": "Links work as they did.",
    "backup": "These links work again. `gloam invite --revoke --id N` ends any that you had revoked.",
    "closed": "It is a copy of a campaign in that folder, so no link opens it. "
    "A change makes it a campaign of its own.",
}


@shell_command("backup", "backup", "backup /media/stick", "backup old/before-the-finale.gloam")
@click.argument("place", required=False, type=FILE, metavar="[FILE|FOLDER]")
@click.option("-o", "--output", type=FILE, metavar="FILE", help="The same as FILE.")
@replace_option
def backup_command(place: str | None, output: str | None) -> None:
    """Copy the campaign, even while it is in use. By default the copy is dated, in the folder backups beside
    the campaign. --replace writes over an earlier backup, but never over a campaign."""
    if place and output:
        raise Misuse("The copy is named twice. Give FILE or -o FILE.")
    with open_campaign() as service:
        target = _target(service.path, place or output)
        revision = service.copy_to(target, replace=shared_option("replace"))
    done(f"Copied {service.path} to {target}, up to entry {revision}.", revision=revision, file=str(target))
    say("To go back to it, run `gloam restore FILE --replace`. To look inside, give -c FILE.", dim=True)


def _target(campaign: Path, given: str | None) -> Path:
    place = Path(given) if given else campaign.parent / BACKUPS
    with writing_to(place):
        if not given or given.endswith(("/", os.sep)):
            place.mkdir(0o700, exist_ok=True)
        if place.is_dir():
            return free_path(place, f"{safe_stem(campaign.stem)}-{time.strftime('%Y-%m-%d-%H%M')}")
        if place.exists() and not (place.is_file() and _is_replaceable(place)):
            raise exists(place)
        check_free(place)
    return place


def _is_replaceable(path: Path) -> bool:
    """Whether it is a backup that no one has played in, or no database at all."""
    if summary := summarize(path):
        return bool(summary.identity.backup and summary.identity.since)
    return not is_database(path)


@shell_command(
    "restore",
    "restore campaign.json -c again.gloam",
    "restore backups/campaign-2027-01-31-2210.gloam --replace",
)
@click.argument("file", type=FILE, metavar="FILE|-")
@click.option(
    "--replace", is_flag=True, help="Put it in the campaign's place, and set the present file aside."
)
def restore_command(file: str, replace: bool) -> None:
    """Make a campaign from a backup or a JSON export, as campaign.gloam or -c FILE. Without --replace it
    never overwrites."""
    from gloam.campaign.access.tokens import ListLinks
    from gloam.campaign.storage.restoring import restore
    from gloam.campaign.view.standing import ReadStanding
    from gloam.web.preferences import PreferencesFile

    source, name = Path(file), "The input" if file == "-" else file
    path = named_campaign() or (_campaign_to_replace(source) if replace else None) or Path("campaign.gloam")
    second_folder = PreferencesFile(path.parent).read().second_folder
    with TemporaryDirectory() as scratch, progress_bar("Restoring") as progress:
        if file == "-" or source.is_fifo():
            with sys.stdin.buffer if file == "-" else source.open("rb") as pipe:
                source = Path(scratch, "input")
                with source.open("wb") as spool:
                    shutil.copyfileobj(pipe, spool)
        try:
            restored = restore(
                source, path, name=name, replace=replace, second_folder=second_folder, progress=progress
            )
        except Refusal as refusal:
            if refusal.code == "exists":
                refusal.message += " Give it with -c FILE, or add --replace to go back to this file."
            raise
    with CampaignService(path) as service:
        standing = service.ask(ReadStanding())
        links = service.ask(ListLinks()) if restored.links == "backup" else []
    lines = [LINKS[restored.links], *(f"{one.id}  {one.described}" for one in links)]
    if restored.links == "backup" and not links:
        lines = ["It has no links, so make new ones."]
    entries = counted(standing.revision, "entry", "entries")
    say(f"Restored {path}, with {counted(len(standing.cards), 'character')} in play and {entries}.")
    if aside := restored.set_aside and str(restored.set_aside):
        say(f"The file that was there is now {aside}.")
    done(
        *lines,
        revision=standing.revision,
        campaign=str(path),
        rules=standing.rules,
        set_aside=aside,
        links=[one.as_json() for one in links],
        lines=lines,
    )


def _campaign_to_replace(source: Path) -> Path | None:
    """The folder's only campaign, not counting a backup that lies beside it."""
    others = [path for path in campaigns_here() if path.resolve() != source.resolve()]
    return campaign_path() if others[1:] else next(iter(others), None)
