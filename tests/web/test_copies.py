"""A link reaches its campaign, and never a copy."""

import json
import shutil
import sqlite3
from contextlib import closing
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from gloam import Campaign
from gloam.campaign.access.tokens import hashed
from gloam.ledger.identity import location
from tests.ledger.test_file import sql
from tests.support import ROOT
from tests.web.screens import PHONE
from tests.web.serving import Server, give, stream

OLD = ROOT / "tests/fixtures/links"
OLD_TOKENS = json.loads((OLD / "tokens.json").read_bytes())


@pytest.fixture
def token(tmp_path):
    with Campaign.create(tmp_path / "campaign.gloam", "ffg") as campaign:
        campaign.execute("add Kira")
    return Server(tmp_path, tmp_path / "campaign.gloam").token("Kira")


def invite(gloam, file, *words):
    return json.loads(gloam("invite", *(words or ["Kira"]), "--json", "-c", file).stdout)["token"]


def played_in(server, token):
    """The files in which a proposal made with the token lands, or the status that refuses it."""
    note = uuid4().hex
    response = give(server.api(token), f"propose Kira lie --note {note}")
    if response.status_code != 200:
        return response.status_code
    return [path.name for path in sorted(server.folder.glob("*.gloam")) if note.encode() in path.read_bytes()]


def lobby(server):
    return server.seat(server.said["link"].partition("#")[2])


@pytest.mark.parametrize("name", ["a.gloam", "campaign - Copy.gloam", "z.gloam"])
@pytest.mark.parametrize("how", ["copy", "backup"])
def test_a_copy_gets_no_play_and_revives_no_link(gloam, token, serve, tmp_path, name, how):
    server = serve()
    if how == "copy":
        shutil.copy(tmp_path / "campaign.gloam", tmp_path / name)
    else:
        gloam("backup", name)
    assert played_in(server, token) == ["campaign.gloam"]
    server.stop(), server.start()
    assert played_in(server, token) == ["campaign.gloam"]
    seat = server.seat(token)
    with stream(seat) as next_change:
        next_change()
        gloam("invite", "Kira", "--revoke", "-c", "campaign.gloam")
        assert next_change().endswith("event: revoked")
    assert (played_in(server, token), seat.get("").status_code) == (401, 401)


def test_links_survive_a_new_name_and_a_new_folder(token, serve, tmp_path):
    server = serve()
    with stream(server.seat(token)) as next_change:
        next_change()
        (tmp_path / "campaign.gloam").rename(tmp_path / "sith.gloam")
        assert next_change().endswith("event: revoked")  # the page loads again
    assert played_in(server, token) == ["sith.gloam"]
    shutil.copy(tmp_path / "sith.gloam", tmp_path / "a.gloam")
    assert played_in(server, token) == ["sith.gloam"]
    (elsewhere := tmp_path / "stick").mkdir()
    shutil.copy(tmp_path / "sith.gloam", elsewhere)
    with Server(elsewhere) as other:
        assert played_in(other, token) == ["sith.gloam"]


def test_a_backup_is_never_the_campaign_even_under_its_name(gloam, token, serve, tmp_path):
    gloam("backup", "saved")
    (tmp_path / "campaign.gloam").rename(tmp_path / "real.gloam")
    (tmp_path / "saved").rename(tmp_path / "campaign.gloam")
    assert played_in(serve(), token) == ["real.gloam"]


def test_a_campaign_that_was_away_for_a_moment_is_still_the_campaign(gloam, token, serve, tmp_path):
    gloam("backup", "a.gloam")
    server = serve()
    assert played_in(server, token) == ["campaign.gloam"]
    (tmp_path / "campaign.gloam").rename(tmp_path / "away")
    assert give(server.api(token), "show").json()["error"]["code"] == "missing-campaign"
    (tmp_path / "away").rename(tmp_path / "campaign.gloam")
    assert played_in(server, token) == ["campaign.gloam"]


def test_a_copy_does_not_stand_in_for_a_damaged_campaign(token, serve, tmp_path):
    shutil.copy(tmp_path / "campaign.gloam", tmp_path / "a.gloam")
    (tmp_path / "campaign.gloam").write_bytes(b"spoiled")
    assert played_in(serve(), token) == 401


def test_a_file_restored_to_its_old_path_is_the_campaign_beside_any_copy(gloam, token, serve, tmp_path):
    gloam("backup", "saved.gloam")
    later = invite(gloam, "campaign.gloam")
    (tmp_path / "campaign.gloam").rename(tmp_path / "aside.gloam")
    gloam("restore", "saved.gloam", "-c", "campaign.gloam")
    shutil.copy(tmp_path / "campaign.gloam", tmp_path / "a.gloam")
    server = serve()
    assert played_in(server, token) == played_in(server, later) == ["campaign.gloam"]


def test_an_old_copy_written_over_the_campaign_revives_no_link(gloam, token, serve, tmp_path):
    before = (tmp_path / "campaign.gloam").read_bytes()
    gloam("invite", "Kira", "--revoke")
    (tmp_path / "campaign.gloam").write_bytes(before)
    assert played_in(serve(), token) == 401


def test_a_copy_that_is_played_becomes_a_campaign_of_its_own(gloam, token, serve, tmp_path):
    for name in ("a.gloam", "b.gloam"):
        shutil.copy(tmp_path / "campaign.gloam", tmp_path / name)
    assert gloam("show", "-c", "a.gloam").stderr == ""
    assert "a.gloam was a copy of campaign" in gloam("do", "Kira", "lie", "-c", "a.gloam").stderr
    server, own = serve(), invite(gloam, "a.gloam")
    assert (played_in(server, own), played_in(server, token)) == (["a.gloam"], ["campaign.gloam"])
    host = lobby(server)
    assert host.get("/").text.count(">a copy<") == 1
    assert "This is a copy of campaign" in host.post("/open", data={"file": "b.gloam"}).text
    assert "<b>b</b>" in host.get(host.post("/choose", data={"file": "b.gloam"}).headers["HX-Redirect"]).text
    with Server(tmp_path, "a.gloam") as named:
        assert (played_in(named, own), played_in(named, token)) == (["a.gloam"], 401)


def test_serving_a_copy_tells_a_program_that_it_is_separated(token, tmp_path):
    shutil.copy(tmp_path / "campaign.gloam", tmp_path / "a.gloam")
    with Server(tmp_path, "a.gloam") as named:
        assert "a.gloam was a copy of campaign" in named.said["lines"][0]
    with Server(tmp_path, "a.gloam") as named:
        assert named.said["lines"] == []


def test_a_copy_of_format_2_keeps_the_links_that_were_made_in_it(serve, tmp_path):
    for name in ("campaign.gloam", "a.gloam"):
        path = shutil.copy(ROOT / "tests/fixtures/format-2/ffg.gloam", tmp_path / name)
        sql(path, f"UPDATE identity SET home = '{location(tmp_path / 'campaign.gloam')}', backup = 1")
        sql(path, f"INSERT INTO tokens (hash, role, id) VALUES ('{hashed('shared')}', 'gm', 8)")
    own = f"('{hashed('own')}', 'gm', 9, '{location(path)}')"
    sql(path, f"INSERT INTO tokens (hash, role, id, home) VALUES {own}")
    server = serve()
    for token, file in [("own", "a.gloam"), ("shared", "campaign.gloam")] * 2:
        note = uuid4().hex
        give(server.api(token), f"next day --note {note}")
        assert [one.name for one in tmp_path.glob("*.gloam") if note.encode() in one.read_bytes()] == [file]


def test_links_of_format_1_survive_the_upgrade_and_later_copies(serve, tmp_path):
    shutil.copy(OLD / "campaign.gloam", tmp_path)
    shutil.copy(ROOT / "tests/fixtures/format-1/ffg.gloam", tmp_path)
    server = serve()
    assert played_in(server, OLD_TOKENS["kept"]) == ["campaign.gloam"]
    shutil.copy(OLD / "before-revoking.gloam", tmp_path / "a.gloam")
    Campaign.open(tmp_path / "a.gloam").close()
    assert played_in(server, OLD_TOKENS["kept"]) == ["campaign.gloam"]
    assert played_in(server, OLD_TOKENS["revoked"]) == 401


def test_an_old_copy_does_not_stand_in_for_a_campaign_that_was_played_since(gloam, serve, tmp_path):
    shutil.copy(OLD / "campaign.gloam", tmp_path)
    gloam("next", "day")
    (tmp_path / "campaign.gloam").rename(tmp_path / "away")
    shutil.copy(OLD / "before-revoking.gloam", tmp_path)
    shutil.copy(ROOT / "tests/fixtures/format-1/ffg.gloam", tmp_path)
    server = serve()
    assert played_in(server, OLD_TOKENS["kept"]) == played_in(server, OLD_TOKENS["revoked"]) == 401


def test_a_backup_of_format_1_is_known_by_its_name(serve, tmp_path):
    shutil.copy(OLD / "campaign.gloam", tmp_path)
    shutil.copy(OLD / "before-revoking.gloam", tmp_path / "campaign-2026-11-02-2130.gloam")
    server = serve()
    assert played_in(server, OLD_TOKENS["kept"]) == ["campaign.gloam"]
    assert played_in(server, OLD_TOKENS["revoked"]) == 401


def test_two_copies_of_format_1_wait_until_the_gm_plays_one(serve, tmp_path):
    for name in ("campaign.gloam", "before-revoking.gloam"):
        shutil.copy(OLD / name, tmp_path)
    assert played_in(serve(), OLD_TOKENS["kept"]) == 401
    with Server(tmp_path, "campaign.gloam") as server:
        assert played_in(server, OLD_TOKENS["kept"]) == ["campaign.gloam"]
        assert played_in(server, OLD_TOKENS["revoked"]) == 401


def test_a_key_that_format_1_stored_is_still_recognised(serve, tmp_path):
    shutil.copy(OLD / "campaign.gloam", tmp_path)
    api, key = serve().api(OLD_TOKENS["gm"]), {"Idempotency-Key": "first"}
    before = api.get("/api/state").json()
    assert give(api, 'do Kira lie --note "Sé ""no"""', **key).json()["entry"] == 3
    assert give(api, "do Kira theft", **key).json()["error"]["code"] == "reused-key"
    assert api.get("/api/state").json() == before


@pytest.mark.parametrize(("days", "entry"), [(89, 2), (91, 4)])
def test_a_key_is_forgotten_after_ninety_days(token, serve, tmp_path, days, entry):
    api = serve().api()
    give(api, "do Kira lie", **{"Idempotency-Key": "old"})
    with closing(sqlite3.connect(tmp_path / "campaign.gloam")) as db, db:
        db.execute("UPDATE receipts SET at = at - ?", (days * 24 * 3600,))
    give(api, "do Kira lie", **{"Idempotency-Key": "new"})
    assert give(api, "do Kira lie", **{"Idempotency-Key": "old"}).json()["entry"] == entry


def test_a_locked_campaign_holds_up_no_other(gloam, token, serve, tmp_path):
    gloam("new", "ffg", "-c", "a.gloam")
    with closing(sqlite3.connect(tmp_path / "a.gloam")) as db:
        db.execute("BEGIN EXCLUSIVE")
        server = serve()
        assert give(server.api(token), "show").status_code == 200
        assert give(server.api("wrong"), "show").status_code == 401
        assert "Another program is using it" in lobby(server).get("/").text


def test_open_pages_are_told_when_the_file_goes_missing_and_carry_on_when_it_is_back(new, serve, screen):
    game = new("ffg")
    game("add Kira")
    server = serve(game)
    gm, phone = screen(server.link()), screen(server.link(server.token("Kira")), PHONE)
    game.path.rename(away := game.path.with_name("away"))
    expect(gm.page.locator("#fault")).to_contain_text(f"{game.path} is missing")
    expect(phone.page.locator("#fault")).to_contain_text("The campaign file has gone missing.")
    error = give(server.api(), "do Kira lie").json()["error"]
    assert error["code"] == "missing-campaign" and "Put it back" in error["message"]
    away.rename(game.path)
    for one in (gm, phone):
        expect(one.page.locator("#fault")).to_be_hidden()
    assert give(server.api(), "do Kira lie").status_code == 200


def test_a_deleted_campaign_is_called_missing_though_an_older_copy_remains(tmp_path, gloam):
    gloam("new", "ffg"), gloam("add", "Kira"), gloam("backup", "older.gloam")
    token = invite(gloam, "campaign.gloam")
    with Server(tmp_path) as server:
        assert played_in(server, token) == ["campaign.gloam"]
        (tmp_path / "campaign.gloam").unlink()
        assert give(server.api(token), "show").json()["error"]["code"] == "missing-campaign"


def test_a_link_revoked_after_a_rename_is_refused_and_not_called_missing(tmp_path, gloam, token):
    with Server(tmp_path) as server:
        assert played_in(server, token) == ["campaign.gloam"]
        (tmp_path / "campaign.gloam").rename(tmp_path / "renamed.gloam")
        gloam("invite", "Kira", "--revoke")
        assert played_in(server, token) == 401
