"""Starting a campaign on a club's server, deleting one, and the server's health."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from anyio import CapacityLimiter, to_thread
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from gloam.campaign.access.tokens import Guest, make_links
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.archive import restore_export
from gloam.campaign.storage.directory import set_name
from gloam.engine.refusal import Misuse, Refusal
from gloam.engine.words import fold
from gloam.ledger.errors import FileError, too_large
from gloam.ledger.file_names import campaign_stem
from gloam.ledger.paths import SQLITE_HEADER
from gloam.rules.house import named_rules
from gloam.web.api import as_json, json_body
from gloam.web.context import RequestContext, host_route, public_url, redirected, server_of, swapped_into
from gloam.web.forms import read_form
from gloam.web.hosting import Club
from gloam.web.login import with_cookies
from gloam.web.network.addresses import link
from gloam.web.rendering import render
from gloam.web.rule_sets import create_campaign, rule_sets

UPLOADS = CapacityLimiter(1)  # reading an export takes seconds


class NewCampaign(Struct, forbid_unknown_fields=True):
    name: str
    rules: str
    person: str = ""
    passphrase: str = ""


def _club(request: Request) -> Club:
    if not (club := server_of(request).club):
        raise HTTPException(404)
    return club


def front(request: Request, last: str) -> Response:
    """`last` is the id of the link that this browser used last."""
    shown = {"asks_passphrase": bool(_club(request).passphrase), "last": last if last.isalnum() else ""}
    return HTMLResponse(render("club/page.html", games=rule_sets()[0], **shown))


def _start(request: Request, wanted: NewCampaign, make: Callable[[Path], object]) -> str:
    club, address, tokens = _club(request), request.client.host if request.client else "", []
    club.check_passphrase(address, wanted.passphrase)
    if not (stem := campaign_stem(wanted.name)):
        raise Misuse("Give the campaign a name with a letter or a digit in it.")
    guest = Guest("gm", person=wanted.person, host=True)

    def make_checked(path: Path) -> None:
        make(path)
        if path.stat().st_size > club.most_bytes:
            raise too_large(club.most_bytes)

    try:
        path = club.add(address, stem, make_checked)
        try:
            with CampaignService(path) as service:
                service.update(set_name, wanted.name)
                tokens = service.update(make_links, (guest,))
        finally:
            if not tokens:  # no one could ever reach it
                club.campaigns.remove(path)
    except FileError as fault:
        raise fault.without_folders() from None
    return tokens[0]


def _create(rules: str, path: Path, *, demo: bool = False, play: str = "") -> None:
    create_campaign(path, named_rules(rules), demo=demo, play=play).close()


def _from_export(upload: IO[bytes], path: Path) -> None:
    if upload.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
        raise Refusal(
            "bad-file",
            "That is a backup, which a shared server does not open. Download “The whole campaign” from its "
            "Files page, and give that.",
        )
    restore_export(upload, "That file", path)


async def new_by_api(request: Request) -> Response:
    _club(request)
    wanted = await json_body(request, NewCampaign, '{"name": "Tuesday", "rules": "ffg"}')
    token = await to_thread.run_sync(_start, request, wanted, partial(_create, wanted.rules))
    return as_json({"ok": True, "gm_token": token, "link": link(public_url(request), token)}, 201)


async def new_by_form(request: Request) -> Response:
    club = _club(request)
    async with read_form(request, club.most_bytes, files=1) as form:
        wanted, limiter = NewCampaign(*map(form.text, NewCampaign.__struct_fields__)), None
        make = partial(_create, wanted.rules, demo="demo" in form, play=form.text("play"))
        for _, upload in form.files("file"):
            make, limiter = partial(_from_export, upload), UPLOADS
        # A page asks again if it gets no answer, and must then be given the same campaign.
        receipt = request.headers.get("idempotency-key"), wanted.name
        if not (token := club.receipts.get(receipt)):
            token = await to_thread.run_sync(_start, request, wanted, make, limiter=limiter)
        if receipt[0]:
            club.receipts[receipt] = token
    page = render("club/started.html", link=link(public_url(request), token))
    return with_cookies(swapped_into("main", page), request, token)


def health(request: Request) -> Response:
    sound = os.access(_club(request).campaigns.folder, os.W_OK)
    return as_json({"ok": sound}, 200 if sound else 503)


def delete(context: RequestContext) -> Response:
    if not (club := context.server.club):
        raise HTTPException(404)
    if fold(context.form.text("name")) != fold(context.service.name):
        raise Misuse("That is not the campaign's name, so nothing was deleted. Type it as it is shown.")
    context.service.close()
    with context.table.closed():
        club.campaigns.remove(context.table.path)
    return redirected("/")


ROUTES = [
    Route("/api/campaigns", new_by_api, methods=["POST"]),
    Route("/campaigns", new_by_form, methods=["POST"]),
    Route("/health", health),
    host_route("delete", lambda context: context.dialog("club/delete.html", campaign=context.service.name)),
    host_route("delete", delete, method="POST"),
]
