"""The HTTP API, through a real server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.serving import give


@pytest.fixture
def game(new):
    game = new("ffg")
    game.play("add Kira\nadd Dax\nadd Vale npc=true\nstart --roll LL,D,50,1")
    return game


def code(response):
    return response.status_code, response.json()["error"]["code"]


def test_state_log_and_commands_are_the_shell_s_own_replies(game, serve):
    api = serve(game).api()
    reply = give(api, "do Kira theft amount=3").json()
    assert (reply["ok"], reply["entry"], game["Kira"]["conflict"]) == (True, 5, 3)
    assert api.get("/api/state").json() == game("show")
    assert api.get("/api/state?name=dax").json() == game("show Dax")
    assert api.get("/api/log").json() == game("log")
    assert api.get("/api/log?name=Kira&last=1&all=false").json() == game("log Kira --last 1")
    assert code(api.get("/api/log?last=many")) == (422, "bad-value")
    assert code(give(api, "do Kira dance")) == (422, "unknown-move")
    assert give(api, "end --roll ''").status_code == 422
    assert give(api, "end --ask").json()["error"]["die"]["for"] == "Kira"


def test_each_token_may_do_only_its_own(game, serve, gloam):
    server = serve(game)
    kira = server.api(json.loads(gloam("invite", "Kira", "--json").stdout)["token"])
    viewer = server.api(json.loads(gloam("invite", "--viewer", "--json").stdout)["token"])
    for client in (server.client(), server.api("wrong"), server.client(Authorization=server.gm_token)):
        assert code(client.get("/api/state")) == code(give(client, "undo")) == (401, "unauthorized")
    for command in (
        "do Dax use-force light=1",
        "do Kira lie",
        "undo",
        "set Kira morality=99",
        "do Kira force-roll --roll LL",
        "do Dax force-roll --dry-run",
    ):
        assert code(give(kira, command)) == (403, "forbidden"), command
    for command in ("export", "run x.txt", "show -c other.gloam", "rules --file x.toml", "serve"):
        assert code(give(server.api(), command)) == (403, "forbidden"), command
    assert code(give(viewer, "do table flip side=light")) == (403, "forbidden")
    assert game("show")["revision"] == 4
    assert give(kira, "do table flip side=light").status_code == 200
    assert viewer.get("/api/state").json()["table"]["destiny_dark"] == 2


def test_a_repeat_under_one_key_acts_once_even_at_once_or_after_a_restart(game, serve):
    server, key = serve(game), {"Idempotency-Key": "tap-1"}
    api = server.api()
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: give(api, "do Kira lie", **key).json(), range(8)))
    first_token = server.gm_token
    server.stop()
    server.start()
    replies.append(give(server.api(first_token), "do Kira lie", **key).json())
    assert replies == [replies[0]] * 9 and game["Kira"]["conflict"] == 1
    assert code(give(server.api(first_token), "do Dax lie", **key)) == (422, "reused-key")
    assert server.gm_token == first_token
    give(server.api(server.token(role="gm")), "do Kira lie", **key)
    assert game["Kira"]["conflict"] == 2


def test_two_gms_and_the_shell_at_once_lose_nothing(game, serve):
    server = serve(game)
    gms = [server.api(), server.api(server.token(role="gm"))]
    with ThreadPoolExecutor(8) as pool:
        sent = [pool.submit(give, gms[n % 2], "do Kira lie") for n in range(40)]
        entries = [game("do Kira lie")["entry"] for _ in range(10)]
    entries += [one.result().json()["entry"] for one in sent]
    assert sorted(entries) == list(range(5, 55)) and game["Kira"]["conflict"] == 50
    assert code(give(gms[0], "undo --if-revision 53")) == (422, "stale")


def test_revoking_ends_every_link_of_one_player_and_no_other(game, serve, gloam):
    server = serve(game)
    tokens = [server.token("Kira"), server.token("Kira"), server.token("Dax")]
    assert json.loads(gloam("invite", "Kira", "--revoke", "--json").stdout)["revoked"] == 2
    assert [server.api(token).get("/api/state").status_code for token in tokens] == [401, 401, 200]
    assert not any(token.encode() in game.path.read_bytes() for token in (*tokens, server.gm_token))


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"[" * 100_000 + b"]" * 100_000, 422),
        (b'{"command":' + b"[" * 100_000 + b"]" * 100_000 + b"}", 422),
        (b'{"x":' * 100_000 + b"1" + b"}" * 100_000, 422),
        (b'{"command": "\xff"}', 422),
        (b'{"command": "add \\ud800"}', 422),
        (b"", 422),
        (b'{"command": "%s"}' % (b"a " * 400_000), 422),
        (b" " * 1_000_001, 413),
        (iter([b" " * 100_000] * 30), 413),
    ],
    ids=["list", "in command", "object", "bytes", "surrogate", "empty", "long", "large", "chunked"],
)
def test_a_bad_body_is_refused_in_json(unchanging, body, status):
    api = unchanging[1].api()
    response = api.post("/api/commands", content=body)
    assert (response.status_code, response.json()["ok"]) == (status, False)
    assert len(response.content) < 500 and api.get("/api/state").json()["revision"] == 1


def test_a_file_that_has_gone_is_told_without_its_path(game, serve):
    server = serve(game)
    kira, away = server.api(server.token("Kira")), game.path.with_suffix(".away")
    game.path.rename(away)
    assert code(response := kira.get("/api/state")) == (503, "missing-campaign")
    assert game.path.name not in response.text
    away.rename(game.path)
    assert kira.get("/api/state").status_code == 200
