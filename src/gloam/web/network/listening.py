"""The sockets that the server answers on: loopback at first, and the local network when asked."""

import asyncio
import errno
import socket
import sys
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp

from gloam.engine.refusal import Refusal, quoted
from gloam.web.network.addresses import DEFAULT_PORT, LOOPBACK, network_addresses, url_of
from gloam.web.network.connections import (
    IDLE_SECONDS,
    MOST_CONNECTIONS,
    RESPONSE_STEP,
    Connections,
    watched,
)

SPARE_PORTS = 20
ACCEPTED_AT_ONCE = 4
NETWORK_SECONDS = 5  # between checks for a network that this machine has joined
STOP_SECONDS = 2  # for requests in progress to finish


class _LongQueueSocket(socket.socket):
    """Asyncio takes `backlog` both for the system's queue and for how many to accept before any is counted.

    The second must be small, or a burst would use up every file descriptor. The first must not.
    """

    def listen(self, backlog: int = 0, /) -> None:
        super().listen(socket.SOMAXCONN)

    def accept(self) -> tuple[socket.socket, Any]:
        """Turns Windows's errors for a client that has given up into the one that asyncio ignores."""
        try:
            return super().accept()
        except OSError as error:
            if error.errno in (errno.ECONNRESET, errno.ENOTCONN):
                raise ConnectionAbortedError from error
            raise


def _check_unshared(host: str, port: int, family: socket.AddressFamily) -> None:
    """Raises if a server has this port at an address that overlaps `host`, as 0.0.0.0 does 127.0.0.1.

    Linux refuses that itself. macOS and Windows refuse only the very same address, so each is tried.
    Nothing listens meanwhile, which would wake the firewall.
    """
    if sys.platform == "linux" or not port:
        return
    if family == socket.AF_INET6:
        overlapping = ["::1" if host == "::" else "::"]
    else:
        overlapping = [LOOPBACK, *network_addresses()] if host == "0.0.0.0" else ["0.0.0.0"]
    for address in overlapping:
        with socket.socket(family) as trial:
            # On macOS this overlooks connections that have just closed. On Windows it would overlook servers.
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
            try:
                trial.bind((address, port))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    raise


def _bind(host: str, ports: range, *, held: bool = False) -> socket.socket:
    """`held` says that this server has the port already, at another address."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            if not held:
                _check_unshared(host, port, family)
            bound = socket.create_server((host, port), family=family)
        except (OSError, TypeError, ValueError) as error:
            failure = error
        else:
            # Connections inherit this. Without it, a short reply can wait 40 ms for an acknowledgement.
            bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # And this. A buffer of megabytes would hide that a slow reader is still reading.
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * RESPONSE_STEP)
            return _LongQueueSocket(fileno=bound.detach())
    if getattr(failure, "errno", None) == errno.EADDRINUSE:
        raise Refusal("cannot-listen", f"Port {ports[0]} is in use. Give another with --port.")
    raise Refusal(
        "cannot-listen",
        f"Gloam cannot listen on {quoted(host)}, port {ports[0]}. "
        "Give --host an address of this machine, and --port a number above 1023.",
    )


class Listener:
    """Holds its port from the moment it is made, so that its address can be announced before `serve`."""

    def __init__(
        self, host: str, port: int | None, public_url: str | None, connections: int = MOST_CONNECTIONS
    ) -> None:
        ports = range(DEFAULT_PORT, DEFAULT_PORT + SPARE_PORTS) if port is None else range(port, port + 1)
        self._socket = _bind(host, ports)
        bound, self.port = self._socket.getsockname()[:2]
        self._everywhere = ip_address(bound).is_unspecified
        self._on_network = [] if self._everywhere or ip_address(bound).is_loopback else [bound]
        self.public_url = public_url
        self.url = url_of(("::1" if ":" in bound else LOOPBACK) if self._everywhere else bound, self.port)
        machine = socket.gethostname().partition(".")[0]
        names = ("localhost", host, machine, f"{machine}.local")
        self.any_name = False
        self._names = {name.lower() for name in names}
        self.phones_may_join = False
        self._added: dict[str, asyncio.Server] = {}  # by address, while phones may join
        self._present: list[str] = []  # this machine's addresses, at the latest check
        self.connections = Connections(connections)
        self._changing = asyncio.Lock()
        config = uvicorn.Config(
            "",  # `serve` gives the application
            http=self.connections.protocol(),
            interface="asgi3",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
        )
        self._uvicorn = uvicorn.Server(config)

    def answers_to(self, host_header: str) -> bool:
        """Any other name could be a stranger's site that has pointed its DNS at this machine."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            own = (*self._names, urlsplit(self.public_url or "").hostname)
            return self.any_name or name in own or bool(ip_address(name))
        except ValueError:
            return False

    def shared_urls(self) -> list[str]:
        if self.public_url:
            return [self.public_url]
        joined = (host for host in self._present if host in self._added)
        hosts = network_addresses() if self._everywhere else [*self._on_network, *joined]
        return [url_of(host, self.port) for host in hosts]

    async def open_to_network(self) -> None:
        """Listens on this machine's networks, and on any that it joins later."""
        self.phones_may_join = True
        await self._join_networks()
        if not self.shared_urls():
            self.phones_may_join = False
            raise Refusal(
                "cannot-listen",
                "This computer is on no network. Join the players' Wi-Fi or a hotspot, and try again.",
            )

    async def _join_networks(self) -> None:
        self._present = [] if self._everywhere else await asyncio.to_thread(network_addresses)
        async with self._changing:
            for host in self._present if self.phones_may_join else ():
                if host not in (*self._on_network, *self._added):
                    with suppress(Refusal):
                        bound = _bind(host, range(self.port, self.port + 1), held=True)
                        self._added[host] = await self._accept_on(bound)

    async def close_to_network(self) -> None:
        self.phones_may_join = False
        async with self._changing:
            while self._added:
                host, added = self._added.popitem()
                added.close()
                await asyncio.sleep(0.01)  # so that a connection that was just accepted is dropped too
                self.connections.drop_at(host)

    async def _follow_networks(self) -> None:
        while True:
            await asyncio.sleep(NETWORK_SECONDS)
            if self.phones_may_join:
                await self._join_networks()

    async def _accept_on(self, bound: socket.socket) -> asyncio.Server:
        config, state = self._uvicorn.config, self._uvicorn.server_state
        protocol: Any = config.http_protocol_class
        return await asyncio.get_running_loop().create_server(
            partial(protocol, config, state, app_state={}), sock=bound, backlog=ACCEPTED_AT_ONCE
        )

    def stop(self) -> None:
        """Stops a server that no signal reaches. It is safe in any thread."""
        self._uvicorn.should_exit = True

    async def serve(self, app: ASGIApp, *, phones: bool = False) -> None:
        """Serves until stopped. uvicorn's own `serve` could not add a socket later, or cut streams short."""
        self._uvicorn.config.app, self.phones_may_join = partial(watched, app), phones
        self._uvicorn.config.load()
        with self._uvicorn.capture_signals():
            if phones:
                await self._join_networks()
            first = await self._accept_on(self._socket)
            chores = (self.connections.keep_dropping_stalled(), self._follow_networks())
            self._chores = [asyncio.create_task(chore) for chore in chores]
            await self._uvicorn.main_loop()
            self.phones_may_join = False
            for server in (first, *self._added.values()):
                server.close()
            await self._finish_requests()

    async def _finish_requests(self) -> None:
        """Waits for the requests in progress, but for no stream and no slow client."""
        state, deadline = self._uvicorn.server_state, monotonic() + STOP_SECONDS
        for connection in list(state.connections):
            connection.shutdown()
        while (state.connections or state.tasks) and monotonic() < deadline:
            await asyncio.sleep(0.01)
            self.connections.drop_where(lambda one: one.stream or one.waits)
