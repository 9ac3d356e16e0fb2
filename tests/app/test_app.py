"""`gloam app`: one copy for a folder, the same address and links each time, and its window."""

import json
import re
import socket
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from gloam.app.running import App
from gloam.web.network import listening
from tests.app.running import app, desktop, follow, joined, process
from tests.own_network import WIFI, in_own_network, ip, join_wifi
from tests.support import GLOAM
from tests.web.serving import PLAIN, act, eventually, stream

LAUNCHER = Path(GLOAM).with_name("gloam-app")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Zoë's campaigns"


@pytest.fixture
def screen(tmp_path):
    with desktop(tmp_path / "desktop") as made:
        yield made


def start_playing(gm):
    follow(gm, gm.post("/new", data={"rules": "ffg", "name": "Tuesday"}))
    assert act(gm, "add Kira").status_code == 200


def first_link(response):
    return re.search(r'readonly value="(.+?)"', response.text)[1]


def port_of(said):
    return int(said["url"].rpartition(":")[2])


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_it_comes_back_at_the_same_address_with_the_same_links(folder, ending):
    with app("--folder", folder, "--port", 0) as (first, said), joined(said["link"]) as gm:
        assert said == {"ok": True, "url": said["url"], "link": said["link"], "running": False}
        start_playing(gm)
        players = first_link(gm.post("invite"))
        with stream(gm) as next_change:
            next_change()
            getattr(first, ending)()
            assert first.wait(30) == {"terminate": 0, "kill": -9}[ending]
    with app("--folder", folder) as (_, again), joined(said["link"]) as gm, joined(players) as player:
        assert again == said
        assert "Tuesday" in gm.get("").text and 'data-name="Kira"' in player.get("").text
    assert not (folder / "gloam.log").exists()
    assert said["link"].partition("#")[2].encode() not in (folder / "Tuesday.gloam").read_bytes()


def test_of_several_launched_at_once_one_serves_and_the_rest_point_to_it(folder):
    with ExitStack() as stack:
        command = (GLOAM, "app", "--json", "--folder", folder, "--port", 0)
        started = [stack.enter_context(process(*command)) for _ in range(4)]
        said = [json.loads(one.stdout.readline()) for one in started]
        assert sorted(one["running"] for one in said) == [False, True, True, True]
        assert len({one["link"] for one in said}) == 1
        assert [one.wait(30) for one, told in zip(started, said, strict=True) if told["running"]] == [0] * 3


def test_a_port_that_stands_in_is_explained_and_not_kept(folder):
    with app("--folder", folder, "--port", 0) as (_, usual):
        pass
    with (
        socket.create_server(("127.0.0.1", port_of(usual))),
        app("--folder", folder, "--port", 0) as (_, said),
    ):
        assert said["url"] != usual["url"]
        log = folder / "gloam.log"
        eventually(lambda: log.exists() and "usual address" in log.read_text())
    with app("--folder", folder) as (_, said):
        assert said == usual


def test_campaigns_live_in_the_users_data_folder(tmp_path):
    with app("--port", 0, env={"XDG_DATA_HOME": str(tmp_path)}) as (_, said), joined(said["link"]) as gm:
        start_playing(gm)
    assert (tmp_path / "Gloam/Tuesday.gloam").is_file()


@pytest.mark.parametrize("content", [b"", b"{", b'{"port": 70000}', b'{"url": "\xff"}', b"[]"])
def test_damaged_preferences_do_not_stop_it(folder, content):
    folder.mkdir()
    (folder / ".gloam-preferences.json").write_bytes(content)
    with app("--folder", folder, "--port", 0) as (_, said), joined(said["link"]) as gm:
        assert "which rules do you play" in gm.get("").text


def test_a_folder_that_cannot_be_one_is_refused(folder, gloam):
    folder.touch()
    done = gloam("app", "--json", "--folder", folder)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"], done.stderr) == (1, "cannot-write", "")


def answers(url):
    with suppress(httpx2.ConnectError):
        return httpx2.get(f"{url}/join", **PLAIN).status_code == 200
    return False


@contextmanager
def serving(folder):
    """The app without its window, in this process."""
    (running := App(folder)).start()
    try:
        yield running
    finally:
        running.stop()


@in_own_network
def test_letting_phones_join_is_remembered_until_they_are_kept_out(folder, monkeypatch, caplog):
    monkeypatch.setattr(listening, "NETWORK_SECONDS", 0.1)
    join_wifi()
    with serving(folder) as first, joined(first.link) as gm:
        start_playing(gm)
        on_wifi = f"http://{WIFI}:{first.usual_port}"
        assert not answers(on_wifi)
        players = first_link(gm.post("phones"))
    ip(f"address delete {WIFI}/32 dev lo")  # the laptop starts before its Wi-Fi does
    with serving(folder), joined(first.link) as gm:
        follow(gm, gm.post("/open", data={"file": "Tuesday.gloam"}))
        join_wifi()
        eventually(lambda: answers(on_wifi))
        with joined(players) as player, stream(player) as next_change:
            assert 'data-name="Kira"' in next_change()
            assert "Keep phones out" in gm.get("players").text
            gm.post("no-phones")
            assert not answers(on_wifi) and "Only this computer" in gm.get("players").text
            with pytest.raises(httpx2.TransportError):
                next_change(), next_change()
    with serving(folder):
        assert answers(first.url) and not answers(on_wifi)
    assert caplog.messages == []


def test_the_window_opens_the_lobby_shows_the_files_and_quits(folder, screen):
    with process(LAUNCHER, "--folder", folder, "--port", 0, env=screen.env) as first:
        link = screen.opened(1)
        with joined(link) as gm:
            assert "which rules do you play" in gm.get("").text
        screen.press("Open")
        assert screen.opened(2) == link
        screen.press("Show my files")
        assert screen.opened(3) == str(folder)
        with process(LAUNCHER, "--folder", folder, env=screen.env) as second:
            assert (second.wait(30), screen.opened(4), len(screen.windows())) == (0, link, 1)
        screen.press("Quit")
        assert (first.wait(30), first.stderr.read()) == (0, "")
    assert not answers(link.partition("/join")[0])


def test_a_failure_to_start_waits_in_the_window_and_is_logged(folder, screen):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = (LAUNCHER, "--folder", folder, "--port", taken.getsockname()[1])
        with process(*command, env=screen.env) as started:
            screen.press("Quit")
            assert started.wait(30) == 1
    assert "is in use" in (folder / "gloam.log").read_text()


def test_without_a_screen_the_terminal_does(folder):
    with process(
        GLOAM, "app", "--folder", folder, "--port", 0, env={"DISPLAY": "", "BROWSER": ""}
    ) as started:
        link = next(line.strip() for line in started.stdout if "/join#" in line)
        assert answers(link.partition("/join")[0])
