"""`gloam host`: serving a club, and its operator's commands."""

import os
import secrets
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from gloam.campaign.access.tokens import Guest, make_links
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.hosted import HostedCampaigns
from gloam.cli.common import FOLDER, PORT, shared_option, shell_command
from gloam.cli.terminal import done, echo, say
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import counted
from gloam.ledger.errors import writing_to
from gloam.ledger.paths import whole_file
from gloam.ledger.summary import summarize
from gloam.rules.catalogue import forbid_plugins
from gloam.rules.files import read_text
from gloam.web import hosting
from gloam.web.network.addresses import DEFAULT_PORT, LOOPBACK, checked_url, link, url_of

PASSPHRASE = "GLOAM_HOST_PASSPHRASE"
PASSPHRASE_FILE = "passphrase.txt"
_limit = partial(click.option, type=click.IntRange(1), metavar="N", show_default=True)


@shell_command(
    "host",
    "host --data /var/lib/gloam --url https://gloam.example.org",
    "host --data /var/lib/gloam --list",
    "host --data /var/lib/gloam --backup /mnt/backups",
)
@click.option("--data", type=FOLDER, required=True, metavar="DIR", help="Where the campaigns are kept.")
@click.option("--port", type=PORT, default=DEFAULT_PORT, metavar="N", help="0 for any.")
@click.option("--host", default=LOOPBACK, metavar="ADDRESS", help="Listen on this address, not on loopback.")
@click.option("--url", metavar="URL", help="The address that people use, when a proxy stands in front.")
@click.option("--open", "is_open", is_flag=True, help="Let anyone start a campaign, with no passphrase.")
@_limit(
    "--new-per-hour",
    type=click.IntRange(0),
    default=hosting.NEW_PER_HOUR,
    help="Campaigns that one address may start in an hour.",
)
@_limit("--most-campaigns", default=hosting.CAMPAIGNS, help="Campaigns in all.")
@_limit("--most-megabytes", default=hosting.MEGABYTES, help="The size of one campaign.")
@click.option("--list", "listing", is_flag=True, help="List the campaigns, and stop.")
@click.option("--remove", metavar="ID", help="Delete this campaign with its backups, and stop.")
@click.option("--yes", is_flag=True, help="With --remove: do not ask first.")
@click.option("--new-link", metavar="ID", help="Print a new GM's link to this campaign, and stop.")
@click.option("--backup", type=FOLDER, metavar="DIR", help="Copy every campaign into a dated folder there.")
def host_command(
    data: Path,
    port: int,
    host: str,
    url: str | None,
    is_open: bool,
    listing: bool,
    remove: str | None,
    yes: bool,
    new_link: str | None,
    backup: Path | None,
    **limits: int,
) -> None:
    """Let a club's GMs start campaigns in their browsers.

    That takes the passphrase in GLOAM_HOST_PASSPHRASE, or else one that is made and printed. The operator's
    options work while it is serving.
    """
    campaigns, url = HostedCampaigns(data), url and checked_url(url)
    tasks = listing + sum(one is not None for one in (remove, new_link, backup))
    if tasks > 1 or shared_option("campaign"):
        raise Misuse("Give one of --list, --remove, --new-link and --backup at a time, and no -c.")
    if tasks and not campaigns.folder.is_dir():
        raise Refusal("missing-campaign", f"No server keeps its campaigns in {data}. Check --data.")
    if listing:
        _list(campaigns)
    elif remove is not None:
        _remove(campaigns, campaigns.file_of(remove), ask=not yes)
    elif new_link is not None:
        with CampaignService(campaigns.file_of(new_link)) as service:
            (token,) = service.update(make_links, (Guest("gm", host=True),))
        echo(address := link(url or url_of(host, port), token))
        done(gm_token=token, link=address)
    elif backup:
        _back_up(campaigns, backup)
    else:
        _serve(hosting.Club(data, **limits), host, port, url, is_open=is_open)


def _list(campaigns: HostedCampaigns) -> None:
    rows = []
    for campaign_id in campaigns.ids():
        with suppress(Refusal, OSError):  # removed meanwhile
            stat = (path := campaigns.file_of(campaign_id)).stat()
            changed = time.strftime("%Y-%m-%d", time.localtime(stat.st_mtime))
            name = summary.name if (summary := summarize(path)) else path.stem
            rows.append({"id": campaign_id, "name": name, "bytes": stat.st_size, "changed": changed})
            say(f"{campaign_id}  {changed}  {stat.st_size / 1e6:6.1f} MB  {name}")
    done(f"{counted(len(rows), 'campaign')}.", campaigns=rows)


def _remove(campaigns: HostedCampaigns, path: Path, *, ask: bool) -> None:
    name = summary.name if (summary := summarize(path)) else path.stem
    if ask:
        say(f"Delete {name} and its backups for good? Type yes to go ahead.", err=True)
        if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
            raise Refusal("interrupted", f"{name} was not removed. Answer yes, or give --yes.")
    campaigns.remove(path)
    done(f"Removed {name}.")


def _kept_passphrase(data: Path) -> str:
    path = data / PASSPHRASE_FILE
    if not (kept := path.exists() and read_text(path, 1_000).strip()):
        kept = "-".join(secrets.token_hex(2) for _ in range(4))
        with whole_file(path, replace=True) as draft:
            draft.write_text(f"{kept}\n", encoding="utf-8")
    return kept


def _back_up(campaigns: HostedCampaigns, place: Path) -> None:
    """The copy is laid out as the data folder is, so a server can be started on it."""
    target, failed = place / time.strftime("gloam-%Y-%m-%d-%H%M%S"), []
    for campaign_id in (ids := campaigns.ids()):
        with writing_to(target):
            (folder := HostedCampaigns(target).folder / campaign_id).mkdir(parents=True)
        try:
            with CampaignService(path := campaigns.file_of(campaign_id)) as service:
                service.copy_to(folder / path.name)
        except Refusal as refusal:
            failed.append(f"{campaign_id}: {refusal.message}")
    if failed:
        cause = f"{counted(len(failed), 'campaign')} could not be copied. The rest are in {target}."
        raise Refusal("cannot-write", f"{cause} {' '.join(failed[:10])}")
    done(f"Copied {counted(len(ids), 'campaign')} to {target}.", folder=str(target), campaigns=len(ids))


def _serve(hosted: hosting.Club, host: str, port: int, url: str | None, *, is_open: bool) -> None:
    from filelock import FileLock, Timeout

    from gloam.web.app import run
    from gloam.web.network.listening import Listener
    from gloam.web.server import Server

    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    forbid_plugins()
    data = hosted.campaigns.folder.parent
    with writing_to(data):
        data.mkdir(parents=True, exist_ok=True)
        try:
            (lock := FileLock(data / "running.lock")).acquire(blocking=False)
        except Timeout:
            cause = f"Another Gloam serves {data} already. Stop it, or give another --data."
            raise Refusal("busy", cause) from None
    hosted.campaigns.prepare()
    listener = Listener(host, port, url, hosting.CONNECTIONS)
    listener.any_name = not url  # any Host is safe here, since a cookie grants no more than its link
    given = os.environ.get(PASSPHRASE, "").strip()
    kept = None if is_open or given else _kept_passphrase(data)
    hosted.passphrase = "" if is_open else kept or given
    done(f"Serving {data} at {url or listener.url}. Ctrl+C stops.", url=listener.url, passphrase=kept)
    needs = f"The passphrase for starting a campaign is {kept or 'in ' + PASSPHRASE}"
    say("Anyone may start a campaign." if is_open else needs)
    with lock, suppress(KeyboardInterrupt):
        run(Server(listener, None, data, club=hosted))
