"""The lobby's addresses, and who may use each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign.actor import Forbidden
from gloam.campaign.storage.directory import Unauthorized
from gloam.web.context import may_open_lobby, reloaded, server_of, swapped_into
from gloam.web.forms import Form, read_form
from gloam.web.lobby import campaigns, folders
from gloam.web.lobby.listing import copy_dialog, front
from gloam.web.login import join, log_in
from gloam.web.network.guard import BODY_BYTES
from gloam.web.rendering import render
from gloam.web.server import Server

CAMPAIGN_BYTES = 1_000_000_000


def _hosts_server(request: Request) -> Server:
    """The server, unless this browser may not open its lobby."""
    if not may_open_lobby(request):
        raise Unauthorized("The campaigns are for the host. Open the link that Gloam gave you as it started.")
    return server_of(request)


def _campaign_route(
    path: str, campaign: Callable[[Server, Form], Path], most: int = BODY_BYTES, *, opens: bool = True
) -> Route:
    async def endpoint(request: Request) -> Response:
        server, key = _hosts_server(request), request.headers.get("idempotency-key", "")
        async with read_form(request, most, files=1) as form, server.lobby_lock:
            chosen = server.lobby_receipts.get(key) or await run_in_threadpool(campaign, server, form)
            if key:
                server.lobby_receipts[key] = chosen
            page = "workshop" if (path, form.text("rules")) == ("/new", "your-own") else ""
        if not opens:
            return reloaded()
        if dialog := await run_in_threadpool(copy_dialog, server, chosen):
            return swapped_into("#dialog-body", dialog)
        return log_in(request, await run_in_threadpool(server.gm_token, chosen), page)

    return Route(path, endpoint, methods=["POST"])


def _folder_route(path: str, work: Callable[[Server, Form], str | None]) -> Route:
    """`work` may return a dialog. Even looking is a POST, so that no other site's link can cause it."""

    async def endpoint(request: Request) -> Response:
        server = _hosts_server(request)
        if not folders.is_at_this_machine(request):
            raise Forbidden("Choose folders on the computer that Gloam runs on.")
        async with read_form(request, files=0) as form:
            dialog = await run_in_threadpool(work, server, form)
        return swapped_into("#dialog-body", dialog) if dialog else reloaded()

    return Route(path, endpoint, methods=["POST"])


def _edit(request: Request) -> Response:
    server, file = _hosts_server(request), request.query_params.get("file", "")
    archived = file in server.preferences.read().archived
    name = request.query_params.get("name", "")
    return swapped_into("#dialog-body", render("lobby/edit.html", file=file, name=name, archived=archived))


ROUTES = [
    Route("/", front),
    Route("/join", join, methods=["GET", "POST"]),
    Route("/edit", _edit),
    _campaign_route("/open", campaigns.chosen),
    _campaign_route("/choose", campaigns.adopt_copy),
    _campaign_route("/replace", campaigns.replace_with_copy),
    _campaign_route("/delete", campaigns.remove, opens=False),
    _campaign_route("/go-back", campaigns.go_back),
    _campaign_route("/bring-in", campaigns.bring_in, CAMPAIGN_BYTES),
    _campaign_route("/new", campaigns.create),
    _campaign_route("/new-from-file", campaigns.create_from_file),
    _campaign_route("/demo", partial(campaigns.create, demo=True)),
    _campaign_route("/rename", campaigns.change_name, opens=False),
    _campaign_route("/archive", partial(campaigns.archive, archived=True), opens=False),
    _campaign_route("/unarchive", partial(campaigns.archive, archived=False), opens=False),
    _folder_route("/folders", folders.browse),
    _folder_route("/second-folder", folders.choose),
    _folder_route("/second-folder/forget", lambda server, form: server.second_folder.remember("")),
    _folder_route("/second-folder/try-again", folders.try_again),
]
