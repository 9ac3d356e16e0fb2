"""Coming in: a link's token becomes a cookie, and the host's lobby lists and makes campaigns."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from gloam.campaign.demo import free_path, play_demo
from gloam.campaign.desk import Desk
from gloam.campaign.view.replies import Standing
from gloam.campaign.view.standing import standing
from gloam.engine import limits
from gloam.engine.kinds import clean_text
from gloam.engine.refusal import Refusal, printable
from gloam.rules.catalogue import BUILT_IN, installed_ids, preset_ids
from gloam.rules.house import named_rules
from gloam.web.drawing import render
from gloam.web.guard import limited
from gloam.web.hall import Hall, Stranger, gm_token, seat_of
from gloam.web.routing import COOKIE, hall_of

KEPT_SECONDS = 400 * 24 * 3600  # the longest that browsers allow


class Listed(Struct, frozen=True):
    file: str
    standing: Standing | None
    fault: str = ""


def _cookie(request: Request, purpose: str) -> str:
    # Cookies ignore the port, and two servers may share a machine.
    return f"{COOKIE}-{purpose}-{hall_of(request).listener.port}"


def _go(request: Request, place: str, *cookies: tuple[str, str, str]) -> Response:
    response = Response(status_code=204, headers={"HX-Redirect": place})
    secure = request.headers.get("origin", "").startswith("https://")
    for name, value, path in cookies:
        response.set_cookie(
            name, value, KEPT_SECONDS, path=path, secure=secure, httponly=True, samesite="lax"
        )
    return response


def _seat(request: Request, token: str) -> Response:
    seat = seat_of(token)
    return _go(
        request, f"/at/{seat}/", (COOKIE, token, f"/at/{seat}/"), (_cookie(request, "last"), seat, "/")
    )


def _is_host(request: Request) -> bool:
    return hall_of(request).is_host(request.cookies.get(_cookie(request, "host"), ""))


def _listed(path: Path) -> Listed:
    try:
        with Desk(path) as desk, desk.sitting() as sitting:
            return Listed(printable(path.name), standing(sitting.sight, sitting.revision))
    except Refusal as refusal:
        return Listed(printable(path.name), None, refusal.message)


@cache
def _rule_sets() -> list[tuple[str, str, str]]:
    """The id, title and summary of each. A preset may share its title with the rule set that it extends."""
    listed: dict[str, tuple[str, str, str]] = {}
    for rules_id in (*BUILT_IN, *preset_ids(), *installed_ids()):
        rules = (house := named_rules(rules_id)).layered()
        title = f"{rules.title} ({rules_id})" if rules.title in listed else rules.title
        if rules.moves:
            listed[title] = rules_id, title, house.summary
    return list(listed.values())


def front(request: Request) -> Response:
    hall, last = hall_of(request), request.cookies.get(_cookie(request, "last"), "")
    if not _is_host(request):
        return RedirectResponse(f"/at/{last}/", 303) if last.isalnum() else HTMLResponse(render("join.html"))
    latest_first = sorted(filter(Path.is_file, hall.campaigns()), key=lambda path: -path.stat().st_mtime)
    return HTMLResponse(
        render(
            "lobby.html",
            campaigns=[_listed(path) for path in latest_first],
            rule_sets=_rule_sets(),
            folder=printable(str(hall.folder)),
        )
    )


async def join(request: Request) -> Response:
    if request.method != "POST":
        return HTMLResponse(render("join.html"))
    async with limited(request).form(max_files=0) as form:
        token = str(form.get("token", "")).strip()
    hall = hall_of(request)
    if hall.is_host(token):
        return _go(request, "/", (_cookie(request, "host"), token, "/"))
    await run_in_threadpool(hall.admit, token)
    return _seat(request, token)


def _chosen(hall: Hall, form: FormData) -> Path:
    for path in hall.campaigns():
        if printable(path.name) == form.get("file"):
            return path
    raise Refusal("missing-campaign", "That campaign is no longer in the folder. Reload the page.")


def _created(hall: Hall, form: FormData) -> Path:
    name = clean_text(str(form.get("name", "")), "The name", limits.NAME)
    # These cannot be in a file's name on one system or another.
    stem = " ".join(re.sub(r'[\\/:*?"<>|]', " ", name).split()).strip(". ")
    path = hall.folder / f"{stem}.gloam" if stem else free_path(hall.folder, "campaign")
    Desk.create(path, named_rules(str(form.get("rules", "")))).close()
    return path


def _demo(hall: Hall, form: FormData) -> Path:
    path = free_path(hall.folder, "demo")
    play_demo(path, named_rules(str(form.get("rules", ""))))
    return path


def _lobby_route(path: str, campaign: Callable[[Hall, FormData], Path]) -> Route:
    async def endpoint(request: Request) -> Response:
        if not _is_host(request):
            raise Stranger
        async with limited(request).form(max_files=0) as form:
            return _seat(request, await run_in_threadpool(lambda: gm_token(campaign(hall_of(request), form))))

    return Route(path, endpoint, methods=["POST"])


ROUTES = [
    Route("/", front),
    Route("/join", join, methods=["GET", "POST"]),
    _lobby_route("/open", _chosen),
    _lobby_route("/new", _created),
    _lobby_route("/demo", _demo),
]
