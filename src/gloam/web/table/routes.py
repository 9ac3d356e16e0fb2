"""The table itself, its stream of changes, and the dialogs that move time on."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from hashlib import sha256

from anyio import to_thread
from markupsafe import Markup
from msgspec import json
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from gloam.campaign.names import TABLE
from gloam.campaign.verbs.look import ListRules
from gloam.campaign.verbs.party import Set
from gloam.campaign.verbs.play import End, Next, Start
from gloam.campaign.view.hints import ReadHints
from gloam.campaign.view.standing import ReadStanding
from gloam.campaign.view.table import ReadCard, ReadTable, Table
from gloam.engine.lines import quote_word, split_words
from gloam.engine.refusal import Refusal
from gloam.ledger.errors import FileError
from gloam.web.changes.routes import action_route, session_dialog
from gloam.web.context import EVERYONE, RequestContext, logged_in, route, server_of
from gloam.web.forms import Form, as_edits
from gloam.web.live import BEAT_SECONDS
from gloam.web.rendering import part
from gloam.web.table.view import corner, table_parts

MOST_HINTS = 30


def page(context: RequestContext, template: str = "table/page.html") -> Response:
    table = context.ask(ReadTable())
    shown = {"parts": table_parts(table), "real_dice": table.real_dice, "drawn": _fingerprint(table)}
    return context.page(template, header=table.header, **shown)


def _fingerprint(value: object) -> str:
    return sha256(json.encode(value)).hexdigest()[:16]


def card(context: RequestContext) -> Response:
    seen = context.ask(ReadCard(context.form.text("name")))
    return HTMLResponse(part("table/party", "card", seen) if seen else "")


async def live(request: Request) -> Response:
    """Streams the parts of the table that differ from what the page has. Other pages redraw on `changed`."""
    token, link = await logged_in(request)
    actor, watched = await server_of(request).admit_stream(link, token)
    whole = "whole" in request.query_params

    def first_parts(table: Table, drawn: str | None) -> dict[str, Markup]:
        return _first_parts(table, whole=whole and not (drawn and drawn == _fingerprint(table)))

    async def events() -> AsyncIterator[ServerSentEvent | bytes]:
        shown, drawn = None, request.query_params.get("drawn")
        async with aclosing(watched.follow(token)) as tables:
            async for table in tables:
                if table is None:
                    yield ServerSentEvent("", event="revoked")
                    return
                if isinstance(table, FileError):
                    message = watched.explained(table, is_gm=actor.is_gm).text
                    yield ServerSentEvent(_partials({"fault": part("table/status", "fault", message)}))
                    yield _beat()
                    shown = drawn = None
                    continue
                if shown:
                    parts = table_parts(table, shown) if whole else {}
                else:
                    parts = await to_thread.run_sync(first_parts, table, drawn, limiter=watched.own_threads)
                if actor.is_gm or shown is None or table.header != shown.header:
                    parts["corner"] = corner(table.header, watched.trouble)
                due = [ServerSentEvent(_partials(parts))] if parts else []
                # A player is not even told that something hidden has happened.
                if actor.is_gm or table != shown:
                    due.append(ServerSentEvent("", event="changed"))
                if due:  # one write for each screen
                    yield b"".join(event.encode() for event in due)
                shown = table

    return EventSourceResponse(events(), ping=BEAT_SECONDS, ping_message_factory=_beat)


def _first_parts(table: Table, *, whole: bool) -> dict[str, Markup]:
    return (table_parts(table) if whole else {}) | {"fault": part("table/status", "fault")}


def _beat() -> ServerSentEvent:
    return ServerSentEvent("", event="beat")


def news(context: RequestContext) -> Response:
    """Sends a page that polls what the stream would send first, unless the page has `seen` it."""
    trouble = context.table.trouble
    # Links and backups change without an entry. A player's fingerprint tells of nothing that is hidden.
    unlisted = (context.table.path.stat().st_mtime_ns, trouble) if context.actor.is_gm else None
    table = context.ask(ReadTable())
    headers = {"Gloam-Seen": _fingerprint((table, unlisted))}
    if headers["Gloam-Seen"] == context.form.text("seen"):
        return Response(status_code=204, headers=headers)
    parts = _first_parts(table, whole="whole" in context.form) | {"corner": corner(table.header, trouble)}
    return HTMLResponse(_partials(parts), headers=headers)


def _partials(parts: dict[str, Markup]) -> str:
    """One line of HTML that has htmx put each part in the place of the element with its id."""
    wrapped = '<hx-partial hx-target="#{}" hx-swap="outerMorph">{}</hx-partial>'
    return "".join(wrapped.format(name, html.strip()) for name, html in parts.items()).replace("\n", " ")


def start_from(form: Form, absent: tuple[str, ...], *, opening: bool = True) -> Start:
    title, date, trigger = map(form.text, ("title", "date", "trigger"))
    return Start(absent, "same_scene" in form, title, date, trigger, opening)


def start(context: RequestContext) -> Start:
    form = context.form
    return start_from(form, tuple(name for name in form.texts("party") if name not in form.texts("present")))


def end(context: RequestContext) -> End:
    form = context.form
    rolls = "players" if form.text("rolls") == "players" else "gm" if "asks-who" in form else ""
    return End(form.number("session"), rolls=rolls)


def clocks(context: RequestContext) -> Response:
    fields, shown = context.ask(ListRules()).table_fields, context.ask(ReadStanding())
    return context.dialog("table/clocks.html", standing=shown, fields=fields)


def set_table(context: RequestContext) -> Set:
    typed, shown = context.form.changed(context.ask(ListRules()).table_fields)
    return Set(TABLE, as_edits(typed), shown)


def hints(context: RequestContext) -> Response:
    line, lines = context.form.text("line"), []
    with suppress(Refusal):
        *words, typed = [*split_words(line), ""] if line[-1:] in ("", " ") else split_words(line) or [""]
        following = context.ask(ReadHints(tuple(words), typed))[:MOST_HINTS]
        lines = [line[: line.rfind(" ") + 1] + quote_word(word) for word in following]
    return context.fragment("table/hints.html", lines=lines)


ROUTES = [
    route("", page, roles=EVERYONE),
    Route("/at/{link_id}/live", live),
    route("card", card, roles=EVERYONE),
    route("session", session_dialog),
    route("news", news, roles=EVERYONE),
    route("clocks", clocks),
    route("hints", hints),
    action_route("start", start),
    action_route("end", end),
    action_route("next", lambda context: Next(context.form.text("clock"), context.form.texts("who"))),
    action_route("table", set_table),
]
