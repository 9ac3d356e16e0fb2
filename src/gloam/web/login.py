"""Logging in: a link's token becomes a cookie."""

from secrets import compare_digest

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gloam.campaign.access.tokens import hashed
from gloam.web.context import COOKIE, cookie_name, may_open_lobby, redirected, server_of
from gloam.web.forms import read_form
from gloam.web.rendering import render
from gloam.web.server import link_id

KEPT_SECONDS = 400 * 24 * 3600  # the longest that browsers allow


def _set_cookie(response: Response, request: Request, name: str, value: str, path: str = "/") -> None:
    secure = request.headers.get("origin", "").startswith("https://")
    response.set_cookie(name, value, KEPT_SECONDS, path=path, secure=secure, httponly=True, samesite="lax")


def with_cookies(response: Response, request: Request, token: str) -> Response:
    _set_cookie(response, request, COOKIE, token, f"/at/{link_id(token)}/")
    _set_cookie(response, request, cookie_name(request, "last"), link_id(token))
    return response


def log_in(request: Request, token: str, page: str = "") -> Response:
    return with_cookies(redirected(f"/at/{link_id(token)}/{page}"), request, token)


async def join(request: Request) -> Response:
    if request.method != "POST":
        return HTMLResponse(render("lobby/join.html"))
    async with read_form(request, files=0) as form:
        token = str(form.body.get("token", "")).strip()  # never from the address, which proxies log
    server = server_of(request)
    if server.has_lobby and compare_digest(hashed(token), hashed(server.host_key)):
        response = redirected("/")
        if not may_open_lobby(request):
            _set_cookie(response, request, cookie_name(request, "host"), server.hosts.add())
        return response
    await server.run(await server.admit(token), token, lambda service, actor: None)
    return log_in(request, token)
