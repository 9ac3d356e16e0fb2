"""The application: every route, behind the guard, and how a refusal is shown."""

import asyncio
import sys
from importlib import import_module

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response

from gloam.campaign.shown import Outdated
from gloam.engine.refusal import Misuse, Refusal
from gloam.ledger.errors import FileError
from gloam.web import api, static_files
from gloam.web.context import swapped_into
from gloam.web.network.fairness import TooFast
from gloam.web.network.guard import Guard, TooLarge
from gloam.web.rendering import render
from gloam.web.server import Server

FEATURES = (
    "lobby table changes moves characters history forecast rules workshop players discord files imports "
    "awards club manual tabletops"
)
ROUTES = [one for name in FEATURES.split() for one in import_module(f"gloam.web.{name}.routes").ROUTES]


def _status_of(refusal: Refusal) -> int:
    if isinstance(refusal, TooLarge):
        return 413
    if isinstance(refusal, TooFast):
        return 429
    if isinstance(refusal, FileError) and refusal.code != "exists":
        return 503
    return {"unauthorized": 401, "forbidden": 403}.get(refusal.code, 422)


def _shown(request: Request, refusal: Refusal, status: int) -> Response:
    if request.url.path.startswith("/api/"):
        response = api.as_json(refusal.as_json(), status)
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
    if "hx-request" in request.headers:
        about = {name: getattr(request.state, name, "") for name in ("role", "who")}
        toast = render("layout/toast-refused.html", message=refusal.text, revision=refusal.revision, **about)
        return swapped_into("#toast", toast, status)
    return HTMLResponse(render("layout/refused.html", message=refusal.text, status=status), status)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        response = _shown(request, error, _status_of(error))
        if isinstance(error, Outdated):
            response.headers["HX-Trigger"] = "outdated"  # the page fetches the form again
        if isinstance(error, TooFast):
            response.headers["Retry-After"] = str(error.seconds)
        return response
    if not isinstance(error, HTTPException):
        return Response(status_code=400)  # the client has gone
    message = {404: "There is nothing at this address.", 405: "This address takes another method."}
    response = _shown(request, Misuse(message.get(error.status_code, error.detail)), error.status_code)
    response.headers.update(error.headers or {})
    return response


def run(server: Server) -> None:
    app = Starlette(
        routes=[*static_files.ROUTES, *api.ROUTES, *ROUTES],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, ClientDisconnect), _refused),
    )
    app.state.server = server
    sys.setswitchinterval(0.001)  # so that a long read soon lets a short request begin
    server.second_folder.start()
    preferences = server.preferences.read()
    if server.bot and preferences.discord_token:
        server.bot.start(preferences.discord_token)
    # Windows's usual loop closes the listening socket when a client gives up early (CPython issue 93821).
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        if server.named:  # it is backed up even if no screen ever opens
            runner.get_loop().call_soon(server.table(server.named).watch)
        runner.run(
            server.listener.serve(Guard(app, server.listener), phones=server.is_app and preferences.phones)
        )
