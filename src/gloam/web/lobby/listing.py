"""The lobby's page: the campaigns in the folder, and the rule sets that one can start with."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gloam.campaign.access.tokens import ListLinks
from gloam.campaign.replies import Standing
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import ReadLog
from gloam.campaign.view.standing import ReadStanding
from gloam.engine.refusal import Refusal, printable
from gloam.ledger.backups import Backup, list_backups
from gloam.ledger.folder import Folder
from gloam.web.club import routes as club
from gloam.web.context import cookie_name, may_open_lobby, server_of
from gloam.web.lobby.folders import is_at_this_machine
from gloam.web.rendering import render
from gloam.web.rule_sets import rule_sets
from gloam.web.server import Server

PATIENCE = 0.5  # seconds that the lobby waits for a file that another program has locked


class Listed(Struct, frozen=True):
    file: str
    played: float
    standing: Standing | None = None
    name: str = ""
    is_copy: bool = False
    fault: str = ""
    backup: Backup | None = None  # the latest one, if the file is damaged


def _listed(path: Path, folder: Folder) -> Listed:
    file, played = printable(path.name), path.stat().st_mtime
    try:
        with CampaignService(path, PATIENCE) as service:
            shown, is_copy = service.ask(ReadStanding()), folder.is_copy(path)
            for latest in service.ask(ReadLog(entry=shown.revision)).entries:
                played = datetime.fromisoformat(latest.at).timestamp()
            return Listed(file, played, shown, printable(path.stem if is_copy else service.name), is_copy)
    except Refusal as refusal:
        if refusal.code == "busy":
            return Listed(file, played, fault="Another program is using it. Try again in a moment.")
        saved = list_backups(path) if refusal.code in ("damaged-campaign", "foreign-file") else []
        return Listed(file, played, fault=refusal.text, backup=saved[-1] if saved else None)


def copy_dialog(server: Server, path: Path) -> str | None:
    """The dialog that asks the GM before a copy is played, or None if the file is no copy."""
    folder = server.directory.scan()
    if not folder.is_copy(path):
        return None
    campaign = folder.campaign(folder.files[path].identity.lineage)
    with CampaignService(path) as service:
        links = service.ask(ListLinks())
    revoked = {one.id for one in folder.files[path].links.tokens.values() if one.hash in folder.revoked}
    return render(
        "lobby/copy.html",
        copy=_listed(path, folder),
        campaign=campaign and _listed(campaign.path, folder),
        links=[one for one in links if one.id not in revoked],
    )


def front(request: Request) -> Response:
    server, last = server_of(request), request.cookies.get(cookie_name(request, "last"), "")
    if server.club:
        return club.front(request, last)
    if not may_open_lobby(request):
        if last.isalnum():
            return RedirectResponse(f"/at/{last}/", 303)
        return HTMLResponse(render("lobby/join.html"))
    folder = server.directory.scan()
    listed = [_listed(path, folder) for path in server.campaigns() if path.is_file()]
    listed.sort(key=lambda one: (one.is_copy, -one.played))
    names = server.preferences.read().archived
    archived = [one for one in listed if one.file in names and one.standing]
    games, faults = rule_sets()
    return HTMLResponse(
        render(
            "lobby/page.html",
            campaigns=[one for one in listed if one not in archived],
            archived=archived,
            games=games,
            faults=faults,
            folder=printable(str(server.folder)),
            second_folder=server.second_folder,
            at_this_machine=is_at_this_machine(request),
        )
    )
