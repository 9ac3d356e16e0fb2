"""Declaring a route of the table: who may use it, and how much it may be sent."""

from collections.abc import Callable, Sequence

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign.actor import Actor, Forbidden
from gloam.engine import limits
from gloam.web.guard import BODY_BYTES, limited
from gloam.web.hall import Hall, Stranger, desk_for, seat_of
from gloam.web.live import LiveTable
from gloam.web.visit import GM, Visit, scoped_key

COOKIE = "gloam"
UPLOAD_BYTES = limits.FILE_BYTES + 100_000  # room for the form around the files
MOST_FIELDS = 20_000

Handler = Callable[[Visit], Response]


def hall_of(request: Request) -> Hall:
    hall: Hall = request.app.state.hall
    return hall


async def seated(request: Request) -> tuple[str, LiveTable, Actor]:
    token = request.cookies.get(COOKIE, "")
    if seat_of(token) != request.path_params["seat"]:
        raise Stranger
    return token, *await run_in_threadpool(hall_of(request).admit, token)


def route(
    path: str,
    handler: Handler,
    *,
    method: str = "GET",
    roles: Sequence[str] = GM,
    body_bytes: int = BODY_BYTES,
) -> Route:
    """The handler runs in a thread, so it may take its time. A `Refusal` from it is shown to the visitor.

    A whole page's path is one word, so that relative links work. Give an upload `body_bytes=UPLOAD_BYTES`.
    """

    async def endpoint(request: Request) -> Response:
        token, table, actor = await seated(request)
        if actor.role not in roles:
            raise Forbidden(
                "That is for the GM alone." if "player" not in roles else "This link only watches."
            )
        key = scoped_key(token, request.headers.get("idempotency-key"))

        def handle(form: FormData) -> Response:
            with desk_for(table, actor) as desk:
                hall, query = hall_of(request), request.query_params
                return handler(Visit(hall, table, desk, actor, token, path or "./", query, form, key))

        reading = limited(request, body_bytes).form(max_fields=MOST_FIELDS, max_part_size=body_bytes)
        try:
            async with reading as form:
                return await run_in_threadpool(handle, form)
        finally:
            table.wake()

    return Route(f"/at/{{seat}}/{path}", endpoint, methods=[method])
