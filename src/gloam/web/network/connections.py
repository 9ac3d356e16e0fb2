"""Timing out the connections that keep the server waiting, and capping how many are open.

Uvicorn has no setting for either: `limit_concurrency` would refuse the GM and keep the idle sockets. So each
connection is watched from outside, through the callbacks of `asyncio.Protocol` and the messages of ASGI.
"""

import asyncio
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from math import inf
from time import monotonic
from typing import Literal

import h11
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

WAIT_SECONDS = 10
# A proxy that sends a request down a connection just as Gloam closes it answers 502, so the proxy must be the
# one to close. Caddy does so after 120 idle seconds, and cloudflared after 90.
IDLE_SECONDS = 130
BODY_STEP = 1_000  # bytes of a request's body that start its wait anew
RESPONSE_STEP = 2**16  # a response is sent in pieces, so that a slow reader is seen to move
MOST_CONNECTIONS = 400  # Windows's select takes 512 sockets
STREAMS_PER_LINK = 20
SPARE_FILES = 96  # for campaigns, their journals, and sockets that are accepted but not yet counted
NEWEST = 16  # connections that are never dropped for room, as they may be unread


def _most_connections(wanted: int) -> int:
    """As many as the limit on open files allows. A connection may hold a file open beside its socket."""
    if sys.platform == "win32":
        return MOST_CONNECTIONS
    import resource

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max(2 * NEWEST, min(wanted, (files - SPARE_FILES) // 2))


class Connection:
    def __init__(self, transport: asyncio.Transport, is_idle: Callable[[], bool]) -> None:
        self.transport = transport
        self.is_idle = is_idle  # between requests, where uvicorn times it
        self.waits: dict[Literal["header", "body", "reading"], float] = {"header": monotonic()}
        self.requests = 0  # a pipelined request starts before the last has returned
        self.stream = ""  # the link whose stream of changes it carries

    def waiting_since(self) -> float:
        return min(self.waits.values(), default=inf)

    def is_stalled(self, since: float) -> bool:
        return self.waiting_since() < since and ("reading" in self.waits or not self.is_idle())


# Set while a connection's bytes are parsed, so the task that answers them inherits it.
_current: ContextVar[Connection] = ContextVar("connection")


class Connections:
    def __init__(self, wanted: int) -> None:
        self.most = _most_connections(wanted)
        self._open: list[Connection] = []

    def add(self, connection: Connection) -> None:
        self._open.append(connection)
        if len(self._open) > self.most:
            self._drop(self._least_needed())

    def forget(self, connection: Connection) -> None:
        if connection in self._open:
            self._open.remove(connection)

    def admit_stream(self, link: str) -> bool:
        """Gives the current request's connection a place, which is free again the moment that it closes."""
        streams = [one.stream for one in self._open if one.stream]
        is_full = len(streams) >= self.most - NEWEST  # the rest is for other requests
        if is_full or streams.count(link) >= STREAMS_PER_LINK:
            return False
        _current.get().stream = link
        return True

    async def keep_dropping_stalled(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            self.drop_where(partial(Connection.is_stalled, since=monotonic() - WAIT_SECONDS))

    def drop_where(self, test: Callable[[Connection], object]) -> None:
        for connection in list(filter(test, self._open)):
            self._drop(connection)

    def drop_at(self, address: str) -> None:
        """Drops the connections that came in at one of this machine's addresses."""
        self.drop_where(lambda one: one.transport.get_extra_info("sockname")[0] == address)

    def _least_needed(self) -> Connection:
        """The connection that has stalled for longest, or else the oldest that is no event stream."""
        older = [one for one in self._open[:-NEWEST] if one.waits or not one.stream]
        return min(older or self._open, key=Connection.waiting_since)

    def _drop(self, connection: Connection) -> None:
        self.forget(connection)
        connection.transport.abort()  # `close` would wait for the client to read

    def protocol(self) -> type[asyncio.Protocol]:
        """For uvicorn's `http` setting. The application must be run through `watched`."""
        connections = self

        class WatchedProtocol(H11Protocol):
            def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
                super().connection_made(transport)
                self.__connection = Connection(transport, self.__is_idle)
                connections.add(self.__connection)

            def connection_lost(self, exc: Exception | None) -> None:
                connections.forget(self.__connection)
                super().connection_lost(exc)

            def data_received(self, data: bytes) -> None:
                _current.set(self.__connection)
                if self.__is_idle():
                    self.__connection.waits["header"] = monotonic()
                super().data_received(data)

            def __is_idle(self) -> bool:
                """It has been answered, and has sent nothing of another request."""
                parser = self.conn
                return bool(self.cycle) and parser.their_state is h11.IDLE and not parser.trailing_data[0]

            def pause_writing(self) -> None:
                self.__connection.waits["reading"] = monotonic()
                super().pause_writing()

            def resume_writing(self) -> None:
                self.__connection.waits.pop("reading", None)
                super().resume_writing()

        return WatchedProtocol


async def watched(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Runs one request, and notes on its connection whenever it waits for the client."""
    connection = _current.get()
    connection.requests += 1
    connection.waits.pop("header", None)
    try:
        await app(scope, _watch_body(connection, receive), _watch_response(connection, send))
    finally:
        connection.requests -= 1
        if not connection.requests:
            connection.stream = ""
            connection.waits["header"] = monotonic()


def _watch_body(connection: Connection, receive: Receive) -> Receive:
    waited, received, more = 0.0, 0, True

    async def receive_watched() -> Message:
        nonlocal waited, received, more
        if not more:
            return await receive()  # this only listens for the client to leave
        connection.waits["body"] = since = monotonic() - waited
        try:
            message = await receive()
        finally:
            connection.waits.pop("body", None)
        steps, received = divmod(received + len(message.get("body", b"")), BODY_STEP)
        waited, more = 0.0 if steps else monotonic() - since, message.get("more_body", False)
        return message

    return receive_watched


def _watch_response(connection: Connection, send: Send) -> Send:
    async def send_watched(message: Message) -> None:
        if message["type"] == "http.response.start":
            return await send(message)
        body = message.get("body", b"")
        for start in range(0, len(body) or 1, RESPONSE_STEP):
            if connection.transport.is_closing():
                await asyncio.sleep(0)  # lets uvicorn hear of it; asyncio logs writes to a lost socket
            end = start + RESPONSE_STEP
            more = end < len(body) or message.get("more_body", False)
            await send({**message, "body": body[start:end], "more_body": more})
        return None

    return send_watched
