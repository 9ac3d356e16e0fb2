"""The HTTP API: the command language with a bearer token, and its OpenAPI description."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import cache, partial
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar

from msgspec import UNSET, DecodeError, Meta, Struct, UnsetType, json
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from gloam.campaign import replies
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.request import VERBS, Request
from gloam.campaign.service import CampaignService
from gloam.campaign.story_replies import Story
from gloam.campaign.verbs.look import ReadLog, ReadStory
from gloam.campaign.verbs.mend import Verify
from gloam.campaign.verbs.parsing import OPTIONS, make_request, parse
from gloam.campaign.view.table import Table
from gloam.engine import limits
from gloam.engine.kinds import Flag
from gloam.engine.refusal import Misuse
from gloam.web.context import by_bearer, scoped_key, server_of
from gloam.web.live import BEAT_SECONDS
from gloam.web.network.guard import BODY_BYTES, limited

_EXAMPLES = [VERBS[verb].examples[0] for verb in ("do", "add", "start", "show", "moves", "rules", "undo")]


class Command(Struct, forbid_unknown_fields=True):
    """One line of the command language, as it would follow `gloam` in a script."""

    command: Annotated[str, Meta(examples=_EXAMPLES, extra_json_schema={"maxLength": limits.LINE})]


class Error(Struct):
    """`code` is stable. Some codes add fields: `needs-roll` adds `die`."""

    code: str
    message: str


class Refused(Struct):
    """Nothing was changed."""

    ok: Literal[False]
    error: Error
    revision: int | UnsetType = UNSET


class Changed(Struct):
    """The data of one server-sent event."""

    revision: int


_ANSWERS = (
    replies.Reply,
    replies.Standing,
    replies.Log,
    replies.Moves,
    replies.RulesInForce,
    replies.Proposals,
    replies.Verdict,
    Story,
)
_REFUSALS = {
    "401": "No token, or one that is wrong or revoked.",
    "403": "This token may not give that command.",
    "413": f"The body is over {BODY_BYTES:,} bytes.",
    "422": "The command was refused, or could not be read.",
    "429": "The token is past its rate, or has too many streams. `Retry-After` says how long to wait.",
    "503": "The campaign file cannot be read or written.",
}


def _json(schema: dict[str, Any], about: str) -> dict[str, Any]:
    return {"description": about, "content": {"application/json": {"schema": schema}}}


def _parameter(name: str, place: str, about: str, **schema: Any) -> dict[str, Any]:
    return {"name": name, "in": place, "description": about, "schema": schema}


@cache
def description() -> dict[str, Any]:
    (command, refused, changed, *answers), schemas = json.schema_components(
        [Command, Refused, Changed, *_ANSWERS], ref_template="#/components/schemas/{name}"
    )

    def operation(name: str, summary: str, answer: dict[str, Any], *parameters: Any) -> dict[str, Any]:
        refusals = {status: _json(refused, about) for status, about in _REFUSALS.items()}
        responses = {"200": _json(answer, "Done."), **refusals}
        return {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}

    name = _parameter("name", "query", "Only this character.", type="string")
    schemas_of: dict[str, dict[str, Any]] = {"N": {"type": "integer", "minimum": 0}, "": {"type": "boolean"}}
    log_options = [
        _parameter(
            option, "query", OPTIONS[option].help, **schemas_of.get(OPTIONS[option].takes, {"type": "string"})
        )
        for option in VERBS["log"].options
    ]
    key = _parameter("Idempotency-Key", "header", "A repeat under the same key acts once.", type="string")
    give = operation("command", "Give any command that this token may.", {"anyOf": answers}, key)
    public = _parameter("public", "query", "Only what every player may see.", type="boolean")
    events = operation("events", "Hear of each change that this token may see.", {})
    events["responses"]["200"] = {
        "description": "Server-sent events: one at once, and one after each change.",
        "content": {"text/event-stream": {"schema": {"type": "string"}, "x-data": changed}},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Gloam", "version": version("gloam")},
        "security": [{"token": []}],
        "paths": {
            "/api/state": {"get": operation("show", VERBS["show"].summary, answers[1], name, public)},
            "/api/log": {
                "get": operation("log", VERBS["log"].summary, answers[2], name, public, *log_options)
            },
            "/api/events": {"get": events},
            "/api/commands": {"post": give | {"requestBody": {"required": True, **_json(command, "")}}},
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


T = TypeVar("T")
SHORT_LOG = 100  # entries; more are read from a snapshot


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.encode(value), status, media_type="application/json")


async def json_body(request: HttpRequest, kind: type[T], example: str) -> T:
    try:
        # A typed decoder stops at the first thing out of place, however deep the rest is nested.
        return json.decode(await limited(request).body(), type=kind)
    except (DecodeError, UnicodeDecodeError) as error:
        raise Misuse(f"Send JSON such as {example}. {str(error)[:200]}.") from None


async def _command_of(request: HttpRequest, verb: str | None) -> Request:
    """The command in the body, or else `verb` with the query's options."""
    if not verb:
        return parse((await json_body(request, Command, '{"command": "do Kira lie"}')).command)
    options: dict[str, object] = dict(request.query_params)
    name = options.pop("name", None)
    options.pop("public", None)
    if "all" in options:
        options["all"] = Flag("").read(options["all"], "all")
    return make_request(verb, [] if name is None else [str(name)], options)


def _is_long(query: object) -> bool:
    if not isinstance(query, ReadLog):
        return isinstance(query, Verify | ReadStory)
    return bool(query.search or query.move) or not (
        query.entry is not None or 0 < (query.last or 0) <= SHORT_LOG
    )


async def _execute(request: HttpRequest, verb: str | None = None) -> Response:
    server, (token, link) = server_of(request), await by_bearer(request)
    command, key = await _command_of(request, verb), scoped_key(token, request)
    if command.changes_something:
        server.count_change(link, token)
    public = verb and Flag("").read(request.query_params.get("public", False), "public")

    def answer(service: CampaignService, actor: Actor) -> Response:
        return as_json(service.execute(command, AUDIENCE if public else actor, key=key))

    return await server.run(
        link, token, answer, long=_is_long(command.command), may_write=command.changes_something
    )


async def _events(request: HttpRequest) -> Response:
    """The stream ends when the token or the file stops working. The next request is told why."""
    token, link = await by_bearer(request)
    _, watched = await server_of(request).admit_stream(link, token)

    async def events() -> AsyncIterator[ServerSentEvent]:
        told = None
        async with aclosing(watched.follow(token)) as tables:
            async for table in tables:
                if not isinstance(table, Table):
                    return
                if table != told:  # a player is not told that something hidden has happened
                    yield ServerSentEvent(json.encode(Changed(watched.revision)).decode(), sep="\n")
                told = table

    return EventSourceResponse(events(), ping=BEAT_SECONDS, sep="\n")


ROUTES = [
    Route("/api/events", _events),
    Route("/api/state", partial(_execute, verb="show"), methods=["GET"]),
    Route("/api/log", partial(_execute, verb="log"), methods=["GET"]),
    Route("/api/commands", _execute, methods=["POST"]),
    Route("/api/openapi.json", lambda request: as_json(description())),
]
