"""Clients that keep the server waiting, and more of them than it has room for."""

import resource
import select
import signal
import socket
import sqlite3
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPResponse
from itertools import cycle, islice

import pytest

from gloam.web.network.connections import STREAMS_PER_LINK, WAIT_SECONDS
from tests.effort import effort
from tests.own_network import in_own_network, join_wifi
from tests.web.serving import act, eventually, give, stream

GET = b"GET /api/nothing HTTP/1.1\r\nHost: localhost\r\n\r\n"
HALF_SENT = {
    "nothing": b"",
    "half a header": b"GET / HTTP/1.1\r\nHost: localhost\r\nX-Slow: ",
    "half a second header": GET + b"GET / HTTP/1.1\r\nHo",
    "half a body": b"POST /join HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n"
    b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 5000\r\n\r\ntoken=",
    "half a refused body": b"POST /api/commands HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000\r\n\r\n{",
}
FILES = resource.RLIMIT_NOFILE


@pytest.fixture
def game(new):
    game = new("ffg")
    game.play("add Kira")
    return game


@pytest.fixture
def connect():
    """Opens a socket to a server, and sends it some bytes. The test may open thousands."""
    soft, hard = resource.getrlimit(FILES)
    resource.setrlimit(FILES, (max(soft, 2048), hard))
    with ExitStack() as stack:

        def opened(server, sent):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
            client.settimeout(30)
            client.connect(("127.0.0.1", server.port))
            with suppress(ConnectionError):
                client.sendall(sent)
            return client

        yield opened
    resource.setrlimit(FILES, (soft, hard))


def serve_with_files(serve, game, files):
    before = resource.getrlimit(FILES)
    resource.setrlimit(FILES, (files, before[1]))
    try:
        return serve(game)
    finally:
        resource.setrlimit(FILES, before)


def request(server, line, *headers):
    lines = (f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {server.gm_token}", *headers)
    return "\r\n".join((*lines, "", "")).encode()


def live(seat):
    head = f"GET {seat.base_url.path}live HTTP/1.1\r\nHost: localhost\r\n"
    return f"{head}Cookie: gloam={seat.cookies['gloam']}\r\n\r\n".encode()


def response(client):
    answer = HTTPResponse(client)
    answer.begin()
    return answer


def is_dropped(client):
    """Sends one more byte and reads none. A socket that the server has closed answers with a reset."""
    with suppress(ConnectionError):
        client.send(b"a")
    poll = select.poll()
    poll.register(client, select.POLLHUP)
    return bool(poll.poll(0))


def test_a_stalled_client_is_dropped_and_a_slow_or_idle_one_is_served(game, serve, connect):
    patience = effort(3, WAIT_SECONDS)
    game.campaign.run(f"do Kira lie --note {'x' * 2000}\n" * 100 * (patience + 1))
    server = serve(game, constants={"web.network.connections.WAIT_SECONDS": patience})
    log = request(server, "GET /api/log")
    body = b'{"command": "do Kira lie --note slowly"}'.rjust(900_000)
    with stream(server.seat()) as next_change:
        next_change()
        silent = [connect(server, sent) for sent in HALF_SENT.values()]
        trickling = {name: connect(server, sent) for name, sent in HALF_SENT.items()}
        trickling["reads nothing"] = connect(server, log)
        upload = connect(server, request(server, "POST /api/commands", f"Content-Length: {len(body)}"))
        download = response(connect(server, log))
        idle = connect(server, GET)  # as a proxy keeps one, for its next request
        response(idle).read()
        assert not any(map(is_dropped, trickling.values()))
        for _ in range(10 * (patience + 1)):
            time.sleep(0.1)
            upload.sendall(body[:500])
            body = body[500:]
            assert len(download.read(12_000)) == 12_000
            left = [name for name, client in trickling.items() if not is_dropped(client)]
        upload.sendall(body)
        assert response(upload).status == 200 and "slowly" in next_change()
        assert download.read().endswith(b"}")
        idle.sendall(GET)
        assert response(idle).status == 404
    eventually(lambda: all(is_dropped(trickling[name]) for name in left))
    for client in silent:
        with suppress(ConnectionError):
            while client.recv(2**16):
                pass


@pytest.mark.parametrize(
    ("files", "kinds"),
    [*((192, [kind]) for kind in HALF_SENT), (1024, list(HALF_SENT))],  # with 1024, the cap is Gloam's own
    ids=[*HALF_SENT, "every kind"],
)
def test_the_gm_plays_on_among_more_stalled_clients_than_there_are_files(game, serve, connect, files, kinds):
    server = serve_with_files(serve, game, files)
    with stream(server.seat(server.token("Kira"))) as next_change:
        next_change()
        for kind in islice(cycle(kinds), files + 20):
            connect(server, HALF_SENT[kind])
        assert give(server.api(), "do Kira lie --note afterwards").status_code == 200
        assert "afterwards" in next_change()


def test_clients_that_read_nothing_make_room_for_the_gm(game, serve, connect):
    server = serve_with_files(serve, game, 160)
    script = request(server, "GET /static/htmx/htmx.min.js")
    assert response(connect(server, script)).status == 200
    for _ in range(180):
        connect(server, script * 20)
    assert give(server.api(), "do Kira lie").status_code == 200


def test_streams_are_capped_for_a_link_and_leave_room_for_the_gm(game, serve, connect):
    server = serve_with_files(serve, game, 256)
    seats = [server.seat(server.token(role="viewer")) for _ in range(4)]
    clients = [connect(server, live(seats[0])) for _ in range(STREAMS_PER_LINK + 1)]
    answers = [response(client) for client in clients]
    assert sorted(answer.status for answer in answers) == [200] * STREAMS_PER_LINK + [429]
    others = [response(connect(server, live(seat))) for seat in seats[1:] for _ in range(STREAMS_PER_LINK)]
    assert [answer.status for answer in others] == [200] * 44 + [429] * 16
    assert act(server.seat(), "do Kira lie").status_code == 200
    leaving = next(client for client, answer in zip(clients, answers, strict=True) if answer.status == 200)
    leaving.shutdown(socket.SHUT_WR)
    while leaving.recv(2**16):  # until the server has closed its end
        pass
    again = [connect(server, live(seats[0])) for _ in range(2)]
    assert sorted(response(client).status for client in again) == [200, 429]


def test_stopping_finishes_a_change_and_waits_for_no_stream_or_stalled_client(game, serve, connect):
    server = serve(game)
    body = b'{"command": "do Kira lie"}'
    watching = connect(server, live(server.seat()))
    assert response(watching).status == 200
    connect(server, HALF_SENT["half a body"])
    with closing(sqlite3.connect(game.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        change = connect(server, request(server, "POST /api/commands", f"Content-Length: {len(body)}") + body)
        assert server.api().get("/api/state").status_code == 200  # so the change has been read
        server.process.terminate()
        with suppress(ConnectionError):
            while watching.recv(2**16):
                pass
    assert response(change).status == 200 and game["Kira"]["conflict"] == 1


@in_own_network
def test_letting_phones_in_keeps_streams_open_and_signals_working(game, serve, connect):
    join_wifi()
    for stop, code in ((signal.SIGINT, 0), (signal.SIGTERM, -signal.SIGTERM)):
        ignored = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        server = serve(game)
        signal.signal(signal.SIGINT, ignored)
        seat = server.seat()
        with stream(server.seat(server.token("Kira"))) as next_change:  # which is not told of new links
            next_change()
            seat.post("phones")
            act(seat, f"do Kira lie --note before-{stop.name}")
            assert f"before-{stop.name}" in next_change()
            for sent in HALF_SENT.values():
                connect(server, sent)
            seat.get("nothing")
            server.process.send_signal(stop)
            assert server.process.wait(30) == code
