"""Opening the web table and handing out links to it: `gloam serve` and `gloam invite`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from gloam.campaign.access.tokens import FindGuest, Guest, ListLinks, make_links, revoke_guest, revoke_link
from gloam.campaign.actor import Role
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.parsing import ENTRY_NUMBER
from gloam.cli.common import PORT, named_campaign, open_campaign, shell_command
from gloam.cli.terminal import done, echo, say, wants_json
from gloam.engine.refusal import Misuse
from gloam.engine.words import counted
from gloam.ledger.errors import FileError
from gloam.web.network.addresses import DEFAULT_PORT, LOOPBACK, checked_url, link, network_addresses, url_of
from gloam.web.preferences import PreferencesFile


@shell_command("serve", "serve", "serve -c sith.gloam --lan", "serve --url https://gloam.example.org")
@click.option(
    "--port",
    type=PORT,
    metavar="N",
    help=f"The port; 0 for any. By default {DEFAULT_PORT}, or the next that is free.",
)
@click.option("--lan", is_flag=True, help="Let phones on this network join from the start.")
@click.option("--host", metavar="ADDRESS", help="Listen on this address, not on loopback.")
@click.option("--url", metavar="URL", help="The address that players use behind a proxy. It is remembered.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def serve_command(port: int | None, lan: bool, host: str | None, url: str | None, no_browser: bool) -> None:
    """Open the live web table. With no campaign named, it lists those in this folder, or starts one."""
    from gloam.app.launch import open_browser
    from gloam.bot.runner import BotRunner
    from gloam.web.app import run
    from gloam.web.network.listening import Listener
    from gloam.web.server import Server

    if lan and host:
        raise Misuse("--lan listens on every address, and --host on one. Give only one of them.")
    listener = Listener("0.0.0.0" if lan else host or LOOPBACK, port, url and checked_url(url))
    server = Server(listener, named_campaign(), Path())
    server.bot = BotRunner(server.campaigns)
    campaigns, token, notices = server.campaigns(), None, []
    if len(campaigns) == 1 and (server.named or wants_json()):
        with CampaignService(campaigns[0]) as service, suppress(FileError):
            service.claim()  # a copy becomes a campaign of its own, and a notice says so
        notices = service.notices
        token = server.gm_token(campaigns[0])
    if url:
        server.preferences.change(public_url=listener.public_url)
    way_in = link(listener.url, token if token and server.named else server.host_key)
    done(url=listener.url, gm_token=token, link=way_in, lines=notices)
    if not wants_json():
        for notice in notices:
            say(notice, colour="yellow", err=True)
        say("The table is open. This link is the GM's, so keep it to yourself:")
        echo(f"\n  {way_in}\n")
        for shared in listener.shared_urls()[:1]:
            say(f"Players can reach it at {shared}. Their QR codes are on the Players page.")
        say("Leave this running while you play. Ctrl+C stops it, and everything is saved.", dim=True)
        if not no_browser:
            open_browser(way_in)
    with suppress(KeyboardInterrupt):
        run(server)


@shell_command(
    "invite",
    "invite Kira",
    "invite Kira,Dax --as Robin",
    "invite --gm --as Sam",
    "invite --list",
    "invite --revoke --id 3",
    "invite --viewer --url https://gloam.example.org",
)
@click.argument("name", required=False, metavar="[NAME,...]")
@click.option("--viewer", is_flag=True, help="A read-only link, for a shared screen.")
@click.option("--gm", is_flag=True, help="A link for another GM.")
@click.option("--as", "person", default="", metavar="PERSON", help="Who holds it. History says so.")
@click.option("--list", "listing", is_flag=True, help="List the links, each with its number.")
@click.option("--revoke", is_flag=True, help="End all of their links, and make none. The host's own stays.")
@click.option("--id", "number", metavar="N", help="With --revoke: only the link of this number.")
@click.option(
    "--url", metavar="URL", help="Where the table is served. By default its public address, or this machine."
)
def invite_command(
    name: str | None,
    viewer: bool,
    gm: bool,
    person: str,
    listing: bool,
    revoke: bool,
    number: str | None,
    url: str | None,
) -> None:
    """Make a link for the player of some characters. Earlier links last until they are revoked."""
    if (name is not None) + viewer + gm + listing + (number is not None) != 1:
        raise Misuse("Say whom the link is for: a character's name, --viewer or --gm. Or give --list alone.")
    if (listing and (revoke or person)) or (number is not None and (person or not revoke)):
        raise Misuse("Write `invite --list` to see the links, and `invite --revoke --id N` to end one.")
    url = url and checked_url(url)
    with open_campaign() as service:
        if listing:
            links = service.ask(ListLinks())
            lines = [f"{one.id:>4}  {one.described}" for one in links] or ["There are no links yet."]
            return done(*lines, links=[one.as_json() for one in links])
        if number is not None:
            service.update(revoke_link, ENTRY_NUMBER.read(number, "--id"))
            return done("Revoked 1 link.", revoked=1)
        role: Role = "gm" if gm else "viewer"
        guest = Guest(role, person=person) if name is None else service.ask(FindGuest(name, person))
        whom = person or (f"{guest.name}'s player" if guest.name else "a GM" if gm else "a shared screen")
        if revoke:
            count = service.update(revoke_guest, guest)
            return done(f"Revoked {counted(count, 'link')} for {whom}.", revoked=count)
        (token,) = service.update(make_links, (guest,))
    url = url or PreferencesFile(service.path.parent).read().public_url
    url = url or url_of(next(iter(network_addresses()), LOOPBACK), DEFAULT_PORT)
    if wants_json():
        return done(token=token, link=link(url, token))
    say(f"A link for {whom}. It is shown only this once:")
    echo(f"\n  {link(url, token)}\n")
    if sys.stdout.isatty():
        import segno

        segno.make(link(url, token), micro=False).terminal(compact=True)
    return say("It works while `gloam serve` runs and lets phones join.", dim=True)
