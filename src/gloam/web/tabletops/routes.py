"""The panel, the overlay, and the links that open them."""

from functools import partial

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from gloam.campaign.access.tokens import Guest, make_links
from gloam.campaign.actor import AUDIENCE
from gloam.campaign.view.table import ReadTable
from gloam.web.context import EVERYONE, RequestContext, route
from gloam.web.network.guard import POLICY
from gloam.web.rendering import render
from gloam.web.table import routes as table
from gloam.web.tabletops import installing
from gloam.web.tabletops.roll20 import chat_line


def panel_frame(request: Request) -> Response:
    framable = POLICY.removesuffix("; frame-ancestors 'none'")
    headers = {"Content-Security-Policy": framable, "Cross-Origin-Resource-Policy": "cross-origin"}
    return HTMLResponse(render("tabletops/door.html"), headers=headers)


def overlay(request: Request) -> Response:
    policy = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")  # for OBS's custom CSS
    return HTMLResponse(render("tabletops/overlay.html"), headers={"Content-Security-Policy": policy})


def overlay_parts(context: RequestContext) -> Response:
    return context.fragment("tabletops/overlay-parts.html", table=context.service.ask(ReadTable(), AUDIENCE))


def chat_lines(context: RequestContext) -> Response:
    latest = context.service.ask(ReadTable(), AUDIENCE).latest
    return context.dialog("tabletops/chat-lines.html", lines=[(told, chat_line(told)) for told in latest])


def own_panel(context: RequestContext) -> Response:
    return context.dialog("tabletops/address.html", page="panel", url=context.url, token=context.token)


def new_overlay(context: RequestContext) -> Response:
    """An overlay gets a viewer's link of its own, since OBS keeps it in plain sight."""
    (token,) = context.update(make_links, (Guest("viewer", person="Overlay"),))
    return context.dialog("tabletops/address.html", page="overlay", url=context.url, token=token)


ROUTES = [
    route("own-panel", own_panel, method="POST"),
    route("new-overlay", new_overlay, method="POST"),
    Route("/panel", panel_frame),
    route("panel", partial(table.page, template="tabletops/panel.html"), roles=EVERYONE),
    Route("/overlay", overlay),
    route("overlay", overlay_parts, roles=EVERYONE),
    route("chat-lines", chat_lines, roles=EVERYONE),
    *installing.ROUTES,
]
