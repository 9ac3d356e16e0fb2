"""The Files page over HTTP."""

import io
import json

import pytest

from gloam import Campaign
from gloam.campaign.storage.archive import restore_export
from tests.exchange.samples import VAST, as_bytes, exported, ffg_actor, xlsx

HTMX = {"HX-Request": "true"}


@pytest.fixture
def game(new):
    game = new()
    game.play("add Tessa morality=31\nadd Vale npc=true\nstart --roll L,50\ndo Tessa lie")
    return game


def send(seat, content, name="party.csv", to="import", key=None, **fields):
    headers = HTMX | ({"Idempotency-Key": key} if key else {})
    return seat.post(to, files={"files": (name, as_bytes(content))}, data=fields, headers=headers)


def test_only_the_gm_may_import_or_download(game, serve):
    server = serve(game)
    for token in (server.token("Tessa"), server.token(role="viewer")):
        seat = server.seat(token)
        answers = [
            seat.get(link) for link in ("files", "recap?format=markdown", "download?format=json", "backup")
        ]
        answers += [
            send(seat, "name\nMole"),
            send(seat, "name\nMole", to="act-import", seen="4"),
            send(seat, ffg_actor(), to="download", format="foundry"),
        ]
        assert [answer.status_code for answer in answers] == [403] * 7
        assert "files.js" not in seat.get("./").text
    assert game("show")["revision"] == 4


def test_only_what_was_previewed_is_imported_and_only_once(game, serve):
    seat, sheet = serve(game).seat(), "name,conflict\nTessa,5\nDax,1"
    assert "here already" in send(seat, sheet).text
    assert send(seat, sheet, to="act-import", seen="4").status_code == 422
    assert "changed meanwhile" in send(seat, sheet, to="act-import", seen="3", update="on").text
    assert game("show")["revision"] == 4
    first, again = (send(seat, sheet, to="act-import", key="one", seen="4", update="on") for _ in range(2))
    assert again.text == first.text and again.headers["Idempotent-Replayed"] == "true"
    assert "changed meanwhile" in send(seat, sheet, to="act-import", seen="4", update="on").text
    assert (game("show")["revision"], game["Tessa"]["conflict"], game["Dax"]["conflict"]) == (5, 5, 1)


def test_the_server_outlives_any_file(game, serve):
    seat = serve(game).seat()
    for what, make in VAST.items():
        assert "That cannot be imported" in send(seat, make()).text, what
    assert "Choose an encoding" in send(seat, "name\nDax", encoding="punycode").text
    assert "at least one file" in seat.post("import", data={"files": "text"}, headers=HTMX).text
    assert "Import 1 character" in send(seat, xlsx([["name"], ["Dax"]])).text


def test_each_download_is_the_export(game, serve, tmp_path):
    seat = serve(game).seat()
    recap = seat.get("download?format=bbcode&for-players=on&session=&from=&to=")
    assert recap.text == exported(game, "bbcode", for_players=True)
    assert recap.headers["content-disposition"].endswith("campaign-recap-for-players.txt")
    assert seat.get("download?format=csv&party=1").content.decode("utf-8-sig") == exported(
        game, "csv", party=True
    )
    restore_export(io.BytesIO(seat.get("download?format=json").content), "it", tmp_path / "restored")
    (tmp_path / "copied").write_bytes(seat.get("backup").content)
    for name in ("restored", "copied"):
        with Campaign.open(tmp_path / name) as copy:
            assert copy.log() == game.campaign.log()
    actor = send(seat, ffg_actor(), "Zoë; a=b.json", to="download", format="foundry")
    assert json.loads(actor.content) == ffg_actor(31, 1)
    assert (
        actor.headers["content-disposition"] == "attachment; filename*=UTF-8''Zo%C3%AB%3B%20a%3Db-gloam.json"
    )


def test_a_download_that_makes_no_sense_is_refused(game, serve):
    seat = serve(game).seat()
    for query in (
        "",
        "format=pdf",
        "format=foundry",
        "format=csv&session=9",
        "format=csv&from=soon",
        "format=csv&session=x",
    ):
        assert seat.get(f"download?{query}").status_code == 422, query


def test_foundry_is_offered_only_where_it_keeps_a_score(new, serve):
    assert "Back into Foundry" in serve(new("saga")).seat().get("files").text
    assert "Back into Foundry" not in serve(new("5e")).seat().get("files").text
