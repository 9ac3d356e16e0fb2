"""Hosts, origins, headers, sizes and seats."""

import pytest

from tests.web.serving import act, seat_routes


@pytest.fixture
def game(new):
    game = new("ffg")
    game("add Kira")
    return game


def test_a_form_from_another_site_changes_nothing(game, serve):
    server = serve(game)
    seat = server.seat()
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert act(seat, "do Kira lie", headers).status_code == 403, headers
        assert server.client(**headers).post("/join", data={"token": server.gm_token}).status_code == 403
    assert seat.get("act", params={"line": "do Kira lie"}).status_code == 405
    assert seat.post(f"{server.url}/api/commands", json={"command": "do Kira lie"}).status_code == 401
    assert game["Kira"]["conflict"] == 0
    assert act(seat, "do Kira lie").status_code == 200


def test_it_answers_only_to_its_own_names(game, serve):
    server = serve(game, "--url", "https://gloam.example.org/")
    statuses = {
        "localhost:1": 200,
        "[::1]:80": 200,
        "GLOAM.example.org": 200,
        "rebound.example": 421,
        "[": 421,
    }
    assert {host: server.client(Host=host).get("/join").status_code for host in statuses} == statuses


def test_behind_a_proxy_links_use_its_address_and_the_cookie_is_secure(game, serve):
    server = serve(game, "--url", "https://gloam.example.org")
    proxied = server.client(Origin="https://gloam.example.org", Host="gloam.example.org")
    cookie = proxied.post("/join", data={"token": server.gm_token}).headers["Set-Cookie"]
    assert all(part in cookie for part in ("Secure", "HttpOnly", "SameSite=lax", "Path=/at/"))
    assert 'value="https://gloam.example.org/join#' in server.seat().post("invite").text


def test_every_response_has_a_strict_policy(game, serve):
    seat = (server := serve(game)).seat()
    for path in (
        "",
        "rules",
        "nothing",
        *(f"{server.url}{path}" for path in ("/api/log", "/static/base.css")),
    ):
        policy = seat.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy


def test_no_route_of_a_seat_opens_without_its_token(game, serve):
    server = serve(game)
    gm, kira = server.seat(), server.seat(token := server.token("Kira"))
    intruders = [server.client(Origin=server.url, Cookie=cookie) for cookie in ("", f"gloam={token}")]
    for method, path in (*seat_routes(), ("GET", "live")):
        for intruder in intruders:
            assert intruder.request(method, f"{gm.base_url}{path}").status_code == 401, path
    open_to_players = {
        path for method, path in seat_routes() if kira.request(method, path).status_code != 403
    }
    assert open_to_players == {
        "",
        "news",
        "history",
        "character",
        "sheet",
        "card",
        "price",
        "edit",
        "act-edit",
        "proposals",
        "moves",
        "arguments",
        "question",
        "act",
        "act-move",
        "act-answer",
        "panel",
        "chat-lines",
        "overlay",
    }
    assert act(server.seat(server.token(role="viewer")), "show").status_code == 403


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("act", {}),
        (
            "act",
            {
                "request": '{"verb": "do", "command": {"who": "Kira", "move": "lie", "arguments": '
                + "[" * 100_000
            },
        ),
        ("act", {"request": '{"verb": "nonsense"}'}),
        ("act", {"request": '{"verb": "nonsense", "command": {}}'}),
        ("act", {"request": '{"verb": "do"}'}),
        ("act", {"request": '{"verb": "do", "command": "lie"}'}),
        ("act", {"request": '{"verb": "end", "thrown": ["one"]}'}),
        ("act-move", {"move": '["lie", {}]'}),
        ("act-edit", {"who": "Kira", "shown": "{}"}),
        ("act-rules", {"shown": "{}", "new.field.deeds.amount": "2"}),
        ("act-rules", {"shown": '{"deeds": {"lie": 1}}'}),
        ("act", {"line": "undo --if-revision soon"}),
        ("act", {"line": "do Kira lie", "note": "n" * 2001}),
        ("act", {"line": 'add "Unclosed'}),
    ],
    ids=lambda form: str(form)[:40],
)
def test_a_garbled_form_gets_a_message(unchanging, path, form):
    game, server = unchanging
    before = game("show")["revision"]
    response = server.seat().post(path, data=form, headers={"HX-Request": "true"})
    assert response.status_code == 422 and 'role="alert"' in response.text
    assert game("show")["revision"] == before


def test_a_form_past_the_limit_is_refused(game, serve):
    response = act(serve(game).seat(), "do Kira lie", note="n" * 1_000_000)
    assert response.status_code == 413 and "over 1 MB" in response.text


def test_a_browser_keeps_a_static_file_only_while_it_is_unchanged(serve):
    client = serve().client()
    first = client.get("/static/bundle.js")
    assert first.headers["Cache-Control"] == "no-cache"
    assert client.get("/static/roster.js").text in first.text
    for kept, status in ((first.headers["ETag"], 304), (f"W/{first.headers['ETag']}", 304), ('"older"', 200)):
        assert client.get("/static/bundle.js", headers={"If-None-Match": kept}).status_code == status
    for missing in ("nothing.js", "htmx", "%2e%2e/app.py"):
        assert client.get(f"/static/{missing}").status_code == 404
