"""One guest cannot flood the table."""

from gloam.web.network import fairness
from tests.effort import effort
from tests.web.serving import act, give

CHANGES, REQUESTS = (
    effort(usual, usual, quick=usual // 10) for usual in (fairness.CHANGES, fairness.REQUESTS)
)


def until_refused(send):
    for sent in range(20_000):
        if (response := send()).status_code == 429:
            return sent, response
    raise AssertionError("It was never refused.")


def test_a_player_s_changes_have_a_rate_that_spares_reading_and_everyone_else(new, serve):
    game = new("ffg")
    game.play("add Kira\nadd Dax")
    server = serve(game, constants={"web.network.fairness.CHANGES": CHANGES})
    token = server.token("Kira")
    api, seat, gm = server.api(token), server.seat(token), server.api()
    sent, refused = until_refused(lambda: give(api, "do Kira force-roll"))
    assert sent >= CHANGES and game("show")["revision"] == 2 + sent
    assert (refused.json()["error"]["code"], refused.headers["Retry-After"]) == ("limit", "1")
    assert until_refused(lambda: act(seat, "do Kira force-roll"))[0] < CHANGES
    assert api.get("/api/state").status_code == 200
    assert give(server.api(server.token("Dax")), "do Dax force-roll").status_code == 200
    assert {give(gm, "next round").status_code for _ in range(2 * CHANGES)} == {200}


def test_a_viewer_s_reads_have_a_rate(new, serve):
    server = serve(new("ffg"), constants={"web.network.fairness.REQUESTS": REQUESTS})
    api = server.api(server.token(role="viewer"))
    assert until_refused(lambda: api.get("/api/state"))[0] >= REQUESTS


def test_a_long_read_holds_no_lock_and_sees_one_moment(new):
    game = new("ffg")
    game("add Kira")
    with type(game.service)(game.path) as reader:
        reader.detach()
        with reader._transaction() as tx:
            game("add Dax")
            assert [member.name for member in tx.world.everyone()] == ["Kira"]
