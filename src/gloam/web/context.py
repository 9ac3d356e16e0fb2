"""Declaring a route of the table, and what its handler gets: who is asking, and the ways to answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from gloam.campaign.access.tokens import ListLinks, hashed
from gloam.campaign.actor import Actor, Forbidden
from gloam.campaign.request import Query
from gloam.campaign.service import CampaignService, Given
from gloam.campaign.storage.directory import Link, Unauthorized
from gloam.campaign.view.header import Header, ReadHeader
from gloam.engine import limits
from gloam.web.forms import Form, read_form
from gloam.web.live import LiveTable
from gloam.web.network.guard import BODY_BYTES
from gloam.web.rendering import render
from gloam.web.server import Server, link_id

T = TypeVar("T")

EVERYONE, PLAYING, GM = ("gm", "player", "viewer"), ("gm", "player"), ("gm",)
NAVIGATION = (
    ("./", "Table", EVERYONE),
    ("history", "History", EVERYONE),
    ("forecast", "Forecast", GM),
    ("rules", "Rules", GM),
    ("players", "Players", GM),
    ("files", "Files", GM),
    ("sheet", "Print", PLAYING),
)
"""Each page's relative link, its name, and the roles that are shown it."""
NAVIGATED_AS = {"panel": "./", "party": "forecast", "wishes": "rules", "workshop": "rules"}


def swapped_into(target: str, html: str, status: int = 200) -> HTMLResponse:
    return HTMLResponse(
        html, status, {"HX-Retarget": target, "HX-Reswap": "innerHTML", "HX-Reselect": ".shown"}
    )


def reloaded() -> Response:
    return Response(status_code=204, headers={"HX-Refresh": "true"})


def redirected(place: str) -> Response:
    return Response(status_code=204, headers={"HX-Redirect": place})


def attached(name: str, media_type: str, body: str | bytes) -> Response:
    return Response(
        body, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )


@dataclass(frozen=True)
class RequestContext:
    """`service` is this request's own connection, open until its handler returns."""

    server: Server
    table: LiveTable
    service: CampaignService
    actor: Actor
    token: str
    here: str  # the page's relative link
    form: Form
    key: str | None  # its `Idempotency-Key`, under which a repeat changes nothing
    has_lobby: bool  # this browser may open the list of campaigns
    address: str  # the IP address of this machine at which the request arrived
    url: str  # the table's public address, or else the one that this request used

    @property
    def is_host(self) -> bool:
        """Whether this is whoever runs the table, or on a club's server whoever started the campaign.

        At home the link's `host` flag is not trusted, since the file may come from another GM's computer.
        """
        if not self.actor.is_gm:
            return False
        if self.server.club:
            return any(one.own and one.host for one in self.ask(ListLinks(self.token)))
        return self.has_lobby or self.token in self.server.preferences.read().host_tokens

    def check_host(self) -> None:
        if not self.is_host:
            raise Forbidden("That is for the table's host alone, and this is an invited GM's link. Ask them.")

    def ask(self, query: Query[T]) -> T:
        return self.service.ask(query, self.actor)

    def update(self, write: Callable[[Any, *Given], T], *given: *Given) -> T:
        return self.service.update(write, *given, actor=self.actor)

    def fragment(self, template: str, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(render(template, role=self.actor.role, **values))

    def page(self, template: str, /, header: Header | None = None, **values: Any) -> HTMLResponse:
        """A whole page. The template extends `layout/page.html`."""
        return self.fragment(
            template,
            header=header or self.ask(ReadHeader()),
            trouble=self.table.trouble,
            campaign=self.service.name,
            here=NAVIGATED_AS.get(self.here, self.here),
            navigation=[(link, name) for link, name, roles in NAVIGATION if self.actor.role in roles],
            hosted=bool(self.server.club),
            has_lobby=self.actor.is_gm and self.has_lobby,
            is_host=self.is_host,
            **values,
        )

    def dialog(self, template: str, /, **values: Any) -> HTMLResponse:
        """Opens over the page. The template extends `layout/dialog.html`."""
        return swapped_into("#dialog-body", render(template, role=self.actor.role, **values))

    def toast(self, template: str = "layout/toast.html", /, **values: Any) -> HTMLResponse:
        """Closes any dialog, and says briefly what was done."""
        response = swapped_into("#toast", render(template, role=self.actor.role, **values))
        response.headers["HX-Trigger"] = "done"
        return response


COOKIE = "gloam"
BY_BEARER = "bearer"  # in place of a link's id, for a page in another site's frame, which gets no cookie
UPLOAD_BYTES = limits.FILE_BYTES + 100_000  # room for the form around the files


def scoped_key(token: str, request: Request) -> str | None:
    """An `Idempotency-Key` holds for one token alone."""
    key = request.headers.get("idempotency-key")
    return f"web/{hashed(token)}/{hashed(key)}" if key else None


def server_of(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


def public_url(request: Request) -> str:
    """Behind a proxy, the scheme is the one that it passes on."""
    return server_of(request).listener.public_url or f"{request.url.scheme}://{request.url.netloc}"


def cookie_name(request: Request, purpose: str) -> str:
    # Cookies ignore the port, and two servers may share a machine.
    return f"{COOKIE}-{purpose}-{server_of(request).listener.port}"


def may_open_lobby(request: Request) -> bool:
    server = server_of(request)
    return server.has_lobby and request.cookies.get(cookie_name(request, "host"), "") in server.hosts


async def by_bearer(request: Request) -> tuple[str, Link]:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    return token, await server_of(request).admit(token)


async def logged_in(request: Request) -> tuple[str, Link]:
    if request.path_params["link_id"] == BY_BEARER:
        return await by_bearer(request)
    if not (token := request.cookies.get(COOKIE, "")):
        raise Unauthorized(
            "This browser has not joined the table, and an address copied from another cannot let it in. "
            "Scan your QR code or open the link that you were given, in this browser, with cookies allowed."
        )
    if link_id(token) != request.path_params["link_id"]:
        raise Unauthorized
    return token, await server_of(request).admit(token)


def route(
    path: str,
    handler: Callable[[RequestContext], Response],
    *,
    method: str = "GET",
    roles: Sequence[str] = GM,
    body_bytes: int = BODY_BYTES,
    long: bool = False,
    host_only: bool = False,
) -> Route:
    """The handler runs in a thread, so it may take its time. A `Refusal` from it is shown to whoever asked.

    A whole page's path is one word, so that relative links work. Give an upload `body_bytes=UPLOAD_BYTES`.
    `host_only` is for what reaches the host's machine, its network or the campaign's file.
    """

    async def endpoint(request: Request) -> Response:
        token, link = await logged_in(request)
        if link.role not in roles:
            raise Forbidden(
                "That is for the GM alone." if "player" not in roles else "This link only watches."
            )
        server = server_of(request)
        if path.startswith(("act", "import")):
            server.count_change(link, token)

        def handle(service: CampaignService, actor: Actor) -> Response:
            # For the buttons of a refusal.
            request.state.role, request.state.who = actor.role, form.text("who")
            context = RequestContext(
                server=server,
                table=server.table(link.path),
                service=service,
                actor=actor,
                token=token,
                here=path or "./",
                form=form,
                key=scoped_key(token, request),
                has_lobby=may_open_lobby(request),
                address=request.scope["server"][0],
                url=public_url(request),
            )
            if host_only:
                context.check_host()
            return handler(context)

        async with read_form(request, body_bytes) as form:
            is_long = long or bool(request.query_params.get("search"))
            return await server.run(link, token, handle, long=is_long, may_write=method == "POST")

    return Route(f"/at/{{link_id}}/{path}", endpoint, methods=[method])


host_route = partial(route, host_only=True)
