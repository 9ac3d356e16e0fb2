"""`serve` and `invite`, the stream, the local network and backups."""

import html
import os
import re
import shutil
import signal
import subprocess

import httpx2
import pytest

from gloam.campaign.access.chat_binding import CheckChatCode
from tests.own_network import WIFI, in_own_network, join_wifi
from tests.support import GLOAM
from tests.web.serving import PLAIN, act, eventually, stream


@pytest.fixture
def game(new):
    game = new("ffg")
    game.play("add Kira\nadd Dax\nadd Vale npc=true")
    return game


def test_the_only_campaign_in_the_folder_gets_the_gm_token(game, serve):
    assert serve().api().get("/api/state").json() == game("show")


def test_it_opens_the_browser_on_the_lobby_and_stops_quietly(tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}"\n')
    browser.chmod(0o755)
    with subprocess.Popen(
        [GLOAM, "serve", "--port", "0"],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": str(browser), "GLOAM_CAMPAIGN": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            link = eventually(lambda: opened.exists() and opened.read_text())
            assert httpx2.get(link, **PLAIN).status_code == 200
        finally:
            process.send_signal(signal.SIGINT)
        printed = process.communicate(timeout=30)[0]
    assert process.returncode == 0 and link in printed and "Traceback" not in printed


def test_what_cannot_be_served_or_invited_gets_one_message(game, serve, gloam):
    for words, said in (
        (("serve", "--port", serve(game).port), "is in use"),
        (("serve", "--port", 0, "-c", "none.gloam"), "There is no campaign"),
        (("serve", "--url", "gloam.example.org/table"), "--url cannot be"),
        (("serve", "--lan", "--host", "localhost"), "only one"),
        (("invite",), "Say whom"),
        (("invite", "Vale"), "is an NPC"),
        (("invite", "Kyra"), "Did you mean Kira"),
    ):
        done = gloam(*words)
        assert done.returncode and said in " ".join(done.stderr.split()) and not done.stdout, words


def test_an_invitation_is_a_link_that_opens_the_character(game, serve, gloam):
    server = serve(game)
    token = re.search(f"{server.url}/join#(\\S+)", gloam("invite", "ki", "--url", server.url).stdout)[1]
    assert re.search(r'mine" data-name="Kira"', server.seat(token).get("").text)


@in_own_network
def test_it_stays_on_loopback_until_phones_are_let_in_or_lan_is_given(game, serve):
    server = serve(game)
    seat = server.seat()
    assert server.url.startswith("http://127.0.0.1:") and "firewall" in seat.get("players").text
    response = seat.post("phones")
    assert response.status_code == 422 and "on no network" in response.text
    join_wifi()
    response = seat.post("phones")
    links = re.findall(r'readonly value="(.+?)/join#(.+?)"', response.text)
    assert len(links) == response.text.count('class="qr"') == 2
    for (url, token), name in zip(links, ("Kira", "Dax"), strict=True):
        assert url == f"http://{WIFI}:{server.port}"
        shown = httpx2.get(f"{url}/api/state", headers={"Authorization": f"Bearer {token}"}, **PLAIN)
        assert [card["name"] for card in shown.json()["cards"] if card["mine"]] == [name]
    assert "Phones can join" in seat.get("players").text
    assert "Phones can join" in serve(game, "--lan").seat().get("players").text


def test_the_stream_sends_everything_first_and_then_only_what_changed(game, serve, gloam):
    with stream(serve(game).seat()) as next_change:
        assert 'data-name="Dax"' in next_change()
        gloam("do", "Kira", "lie")
        sent = next_change()
        assert 'data-name="Kira"' in sent and 'data-name="Dax"' not in sent


def test_a_page_is_not_sent_the_table_that_it_came_with_unless_that_has_changed(game, serve):
    seat = serve(game).seat()
    drawn = re.search(r'data-drawn="(\w+)"', seat.get("").text)[1]
    with stream(seat, drawn) as next_change:
        assert "data-name" not in next_change()
        game("do Kira lie")
        assert 'data-name="Kira"' in next_change()
    with stream(seat, drawn) as next_change:
        assert 'data-name="Dax"' in next_change()


def test_revoking_ends_an_open_stream_and_spares_the_gm_who_did_it(game, serve):
    server = serve(game)
    gm, other = server.seat(), server.seat(server.token(role="gm"))
    with stream(other) as next_change:
        next_change()
        assert "revoked 1 link" in gm.post("revoke", data={"guest": "gm"}).text
        assert next_change().endswith("event: revoked")
    assert (gm.get("").status_code, other.get("").status_code) == (200, 401)


def test_screens_follow_a_backup_that_is_moved_into_place(game, serve, tmp_path):
    server = serve(game)
    shutil.copy(game.path, tmp_path / "copy")
    game("rename Dax Darth")
    with stream(server.seat()) as next_change:
        assert 'data-name="Darth"' in next_change()
        (tmp_path / "copy").replace(game.path)
        assert 'data-name="Dax"' in next_change()


def test_the_lobby_is_the_host_s_alone_and_keeps_to_its_folder(game, serve, tmp_path):
    (tmp_path / "broken.gloam").write_text("not a campaign")
    server = serve()
    host, stranger = server.seat(server.said["link"].partition("#")[2]), server.client(Origin=server.url)
    assert "campaign.gloam" not in stranger.get("/").text
    for path in ("/new", "/demo", "/open"):
        assert stranger.post(path, data={"rules": "ffg", "file": "campaign.gloam"}).status_code == 401
    assert "is not a Gloam campaign" in host.get("/").text
    assert host.post("/open", data={"file": f"../{tmp_path.name}/campaign.gloam"}).status_code == 422
    assert host.post("/new", data={"rules": "../house.toml"}).status_code == 422
    assert "never overwrites" in host.post("/new", data={"rules": "5e", "name": "campaign"}).text
    seat = host.post("/new", data={"rules": "5e", "name": "../Ash: <Ember>"}).headers["HX-Redirect"]
    assert (tmp_path / "Ash Ember.gloam").exists() and "The Dark Side Score" in host.get(seat).text


def test_the_discord_code_is_one_that_the_bot_accepts(game, serve):
    code = re.search(r'class="once">(.+?)<', serve(game).seat().post("discord").text)[1]
    assert game.service.ask(CheckChatCode(code))


def test_a_face_goes_only_to_the_die_that_it_was_rolled_for(game, serve):
    game.play("rules trigger=off\nstart --roll L,L\ndo Dax lie")
    seat = serve(game).seat()

    def answer(dialog, face):
        request = html.unescape(re.search(r'name="request" value="(.*?)"', dialog.text)[1])
        return seat.post("act", data={"request": request, "face": face})

    asked = act(seat, "end --ask")
    assert "Dax: the d10" in asked.text
    game("do Kira lie")
    asked = answer(asked, "3")
    assert "Kira: the d10" in asked.text
    assert "That die shows 1 to 10" in answer(asked, "11").text
    answer(asked, "9")
    assert (game["Kira"]["morality"], game["Dax"]["morality"]) == (58, 52)
