"""One server for a club."""

import json
import os
import re
import ssl
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from gloam import Campaign
from tests.support import ROOT
from tests.web.hosting import Hosted, caddy_before
from tests.web.screens import PHONE
from tests.web.serving import act, eventually, give, stream

FROM_A_PAGE = {"HX-Request": "true"}
POLLING_OFTEN = {"web.live.HOSTED": 0.1}


@pytest.fixture
def host(tmp_path):
    with ExitStack() as stack:
        yield lambda *options, is_open=True, constants=None, **env: stack.enter_context(
            Hosted(tmp_path / "data", *options, env=env, is_open=is_open, constants=constants)
        )


def token_of(server, **wanted):
    made = server.new(**wanted)
    assert made.status_code == 201, made.text
    return made.json()["gm_token"]


def upload(server, data, **fields):
    client = server.client(Origin=server.url, **FROM_A_PAGE)
    return client.post("/campaigns", data={"name": "Moved", **fields}, files={"file": ("old.json", data)})


def test_gms_see_nothing_of_each_other_or_of_the_machine(host, tmp_path):
    server = host()
    ours, theirs = token_of(server), token_of(server, name="Zarathos", rules="5e")
    give(server.api(theirs), "add Moriarty")
    assert give(server.api(ours), "show").json()["characters"] == {}
    for forged in (theirs[:16] + ours[16:], ours[16:], "../" * 5 + "x" + ours[16:], ""):
        assert server.api(forged or "x").get("/api/state").status_code == 401
    seat = server.seat(ours)
    sent = server.client().get("/").text + "".join(seat.get(p).text for p in ("", "files", "players", "/"))
    assert not re.search(f"Zarathos|Moriarty|{tmp_path}", sent)
    for path in (
        *(server.url + one for one in ("/open", "/folders", "/new")),
        "phones",
        "public-address",
        "discord-token",
    ):
        assert seat.post(path, data={"url": "https://example.org", "token": "t"}).status_code in (401, 403)
    assert server.client().get("/health").json() == {"ok": True}


def test_no_request_names_a_path_or_loads_code(host, tmp_path, new, gloam):
    (house := tmp_path / "house.toml").write_text('extends = "ffg"')
    plugin = tmp_path / "site/mine-1.dist-info"
    plugin.mkdir(parents=True)
    (plugin / "METADATA").write_text("Name: mine\nVersion: 1")
    (plugin / "entry_points.txt").write_text("[gloam.rules]\nmine = mine:Rules")
    (plugin.parent / "mine.py").write_text(f"open({str(tmp_path / 'loaded')!r}, 'w')")
    server = host(PYTHONPATH=str(plugin.parent))
    for rules in (str(house), "../../house", "mine", "track"):
        assert server.new(rules=rules).status_code == 422
    token = token_of(server, name="../../escaped")
    assert give(server.api(token), f"rules --file {house}").status_code == 403
    server.seat(token).post("act-rules-file", data={"document": 'extends = "mine"'})
    new()("add Kira")
    assert "a shared server does not open" in upload(server, (tmp_path / "campaign.gloam").read_bytes()).text
    moved = re.search(r"/join#([\w-]+)", upload(server, gloam("export", "--format", "json").stdout).text)[1]
    assert "Kira" in give(server.api(moved), "show").json()["characters"]
    assert sorted(path.name for path in tmp_path.glob("data/campaigns/*/*.gloam")) == [
        "Moved.gloam",
        "escaped.gloam",
    ]
    assert not (tmp_path / "loaded").exists()


def test_it_makes_a_passphrase_and_keeps_it_unless_it_is_open(tmp_path):
    made = []
    for _ in range(2):
        with Hosted(tmp_path, is_open=False) as server:
            made.append(server.said["passphrase"])
            assert [server.new(passphrase=one).status_code for one in ("", made[0])] == [401, 201]
            assert upload(server, "{}").status_code == 401 and made[0] not in server.client().get("/").text
    assert made[0] == made[1] and not (tmp_path / "passphrase.txt").stat().st_mode & 0o077
    with Hosted(tmp_path) as server:
        assert server.new().status_code == 201 and server.said["passphrase"] is None


def test_a_passphrase_keeps_strangers_out_and_cannot_be_guessed_at(host):
    server = host(is_open=False, GLOAM_HOST_PASSPHRASE="open sesame")
    assert server.said["passphrase"] is None
    assert server.new().status_code == 401 and server.new(passphrase="open sesame").status_code == 201
    assert [server.new(passphrase="no").status_code for _ in range(31)][-3:] == [401, 429, 429]
    assert server.new(passphrase="open sesame", headers={"X-Forwarded-For": "127.0.0.2"}).status_code == 201


def test_the_limits_on_campaigns_hold_against_a_crowd(host, tmp_path):
    server = host("--new-per-hour", 3, "--most-campaigns", 4, "--most-megabytes", 1)
    assert server.new(rules="none").status_code == 422  # and does not count
    with ThreadPoolExecutor(8) as pool:
        answers = sorted(pool.map(lambda _: server.new(), range(8)), key=lambda one: one.status_code)
    assert [one.status_code for one in answers] == [201] * 3 + [429] * 5 and answers[-1].headers[
        "Retry-After"
    ]
    elsewhere = [server.new(headers={"X-Forwarded-For": "127.0.0.2"}) for _ in range(2)]
    assert elsewhere[0].status_code == 201 and "is full" in elsewhere[1].text
    api = server.api(answers[0].json()["gm_token"])
    give(api, "add Filler")
    (path,) = (one for one in tmp_path.glob("data/campaigns/*/*.gloam") if b"Filler" in one.read_bytes())
    with Campaign.open(path) as campaign:
        while path.stat().st_size < 900_000:
            campaign.run(f"note table {'x' * 2000}\n" * 10)
    assert give(api, "note table nearly full").status_code == 200
    refusal = next(r for _ in range(999) if (r := give(api, f"note table {'x' * 2000}")).status_code != 200)
    assert "holds up to 1 MB" in refusal.json()["error"]["message"] and give(api, "verify").json()["ok"]


def test_one_tables_flood_is_stopped_and_spares_the_next(host):
    server = host(constants={"web.hosting.CHANGES": 20})
    flooding, calm = (server.api(token_of(server)) for _ in range(2))
    assert any(give(flooding, "undo").status_code == 429 for _ in range(500))
    assert give(calm, "add Kira").status_code == 200


def test_the_operator_lists_backs_up_relinks_and_removes(host, gloam, tmp_path):
    def operate(*words, answer=""):
        return json.loads(gloam("host", "--data", "data", *words, "--json", input=answer).stdout)

    server = host(constants=POLLING_OFTEN)
    tokens = [token_of(server, name=name) for name in ("One", "Two")]
    give(server.api(tokens[0]), "add Kira")
    ids = {one["name"]: one["id"] for one in operate("--list")["campaigns"]}
    relinked = operate("--new-link", ids["One"])["gm_token"]
    assert "Kira" in server.api(relinked).get("/api/state").text
    assert server.seat(relinked).get("delete").status_code == 200  # which is the host's alone
    for answer in ("", "no\n"):
        assert "One was not removed" in operate("--remove", ids["One"], answer=answer)["error"]["message"]
    copy = operate("--backup", "safe")["folder"]
    assert operate("--port", 0)["error"]["code"] == "busy" and not operate("--remove", "..")["ok"]
    with stream(server.seat(tokens[0])) as next_change:
        next_change()
        operate("--remove", ids["One"], answer="Yes\n")
        assert "event: revoked" in next_change()
    assert [server.api(token).get("/api/state").status_code for token in tokens] == [401, 200]
    assert operate("--remove", ids["Two"], "--yes")["ok"] and operate("--list")["campaigns"] == []
    with Hosted(tmp_path / copy) as again:
        assert "Kira" in again.api(tokens[0]).get("/api/state").text


def test_a_kill_loses_nothing_that_was_acknowledged_and_an_idle_table_holds_no_file(host):
    server = host(constants=POLLING_OFTEN)
    tokens = [token_of(server) for _ in range(4)]
    acknowledged = dict.fromkeys(tokens, 0)

    def play(token):
        api = server.api(token)
        with suppress(httpx2.TransportError):
            while True:
                acknowledged[token] = give(api, "next round").json()["revision"]

    with ThreadPoolExecutor(4) as pool:
        pool.map(play, tokens)
        eventually(lambda: min(acknowledged.values()) >= 10)
        server.process.kill()
    server.stop()
    server.start()
    for token, revision in acknowledged.items():
        assert give(server.api(token), "verify").json()["revision"] - revision in (0, 1)
    with stream(server.seat(tokens[0])) as next_change:
        next_change()
    files = Path(f"/proc/{server.process.pid}/fd")
    eventually(lambda: not any(os.path.realpath(one).endswith(".gloam") for one in files.iterdir()))


def test_behind_caddy_the_address_and_the_scheme_are_the_clients(host, tmp_path):
    server = host("--new-per-hour", 1)
    with caddy_before(server, tmp_path) as (url, authority):

        def start_from(address, **headers):
            trusting = ssl.create_default_context(cafile=authority)
            with httpx2.Client(
                transport=httpx2.HTTPTransport(trusting, local_address=address), trust_env=False
            ) as one:
                return one.post(f"{url}/api/campaigns", json={"name": "A", "rules": "ffg"}, headers=headers)

        assert start_from("127.0.0.2").json()["link"].startswith(f"{url}/join#")
        assert start_from("127.0.0.2", **{"X-Forwarded-For": "127.0.0.9"}).status_code == 429
        assert start_from("127.0.0.3").status_code == 201


def test_a_form_that_is_sent_again_starts_one_campaign(host, tmp_path):
    server = host()
    page = server.client(Origin=server.url, **FROM_A_PAGE)
    links = [
        re.search(
            r"/join#[\w-]+", page.post("/campaigns", data={"name": "A", "rules": "ffg"}, headers=key).text
        )[0]
        for key in ({"Idempotency-Key": "one"}, {"Idempotency-Key": "one"}, {}, {})
    ]
    assert links[0] == links[1] and len({*links}) == len([*tmp_path.glob("data/campaigns/*")]) == 3


def test_a_new_campaign_is_not_lost_by_escape_or_by_leaving_the_page(host, screen):
    gm = screen(host().url, PHONE, joins=False)
    gm.page.get_by_label("The campaign's name").fill("Embers")
    gm.tap("Create the campaign")
    gm.page.keyboard.press("Escape")
    expect(gm.page.get_by_label("Your link")).to_be_in_viewport()
    link = gm.page.get_by_label("Your link").input_value()
    gm.check_accessible()
    gm.page.reload()
    gm.page.get_by_role("link", name="Back to your table").click()
    gm.go("Players")
    gm.tap("Show my link")
    expect(gm.dialog.get_by_label("Link for You")).to_have_value(link)


def test_two_gms_and_a_player_of_two_play_an_evening_beside_another_table(host, screen, tmp_path):
    server = host()
    beside = server.seat(token_of(server, name="Beside"))
    with caddy_before(server, tmp_path) as (url, _):
        sam = screen(url, joins=False)
        sam.check_accessible()
        sam.page.get_by_label("The campaign's name").fill("Embers")
        sam.page.get_by_label("Your name").fill("Sam")
        sam.tap("Create the campaign")
        assert sam.page.get_by_label("Your link").input_value().startswith(url)
        sam.page.get_by_role("link", name="Open the table").click()
        for name in ("Kira", "Dax"):
            sam.tap("Add a character")
            sam.dialog.get_by_label("Name", exact=True).fill(name)
            sam.tap("Add to the campaign")
            act(beside, f"add Not{name}")
        sam.go("Players")
        links = {}
        for person, characters, button in (
            ("Ana", (), "GM's link"),
            ("Robin", ("Kira", "Dax"), "player's link"),
        ):
            sam.tap("New link for a person")
            sam.dialog.get_by_label("Their name").fill(person)
            for name in characters:
                sam.dialog.get_by_label(name, exact=True).check()
            sam.tap(button)
            links[person] = sam.dialog.get_by_label(f"Link for {person}").input_value()
            sam.tap("Close")
        sam.check_accessible()
        ana, robin = screen(links["Ana"]), screen(links["Robin"], PHONE)
        for button in (
            "Start session 1",
            "Let Gloam roll",
            "Done",
            "plus one",
            "move for Kira",
            "Lying for gain",
        ):
            ana.tap(button)
        act(beside, "do NotKira murder")
        expect(robin.page.locator(".feed")).to_contain_text("Lying for gain")
        expect(sam.page.locator("#undo")).to_contain_text("Lying")
        sam.tap("Undo")
        expect(sam.toast).to_contain_text("Ana made the latest change")
        sam.tap("Undo it anyway", sam.toast)
        expect(robin.page.locator(".feed")).not_to_contain_text("Lying for gain")
        robin.tap("Flip one light")
        robin.tap("Undo", robin.toast)
        expect(robin.toast).to_contain_text("Undoes entry")
        robin.tap("Make a move for Dax")
        robin.tap("Coercion")
        for button in ("Approve", "End session", "Let Gloam roll", "Done"):
            ana.tap(button)
        expect(robin.page.get_by_role("heading", name="Between sessions")).to_be_visible()
        sam.tap("Revoke the link of Ana")
        expect(ana.page.locator("body")).to_contain_text("does not open the table")
        sam.go("History")
        expect(sam.page.locator("main")).to_contain_text(re.compile(r"Ana ·[^$]*Sam ·"))
        expect(sam.page.locator("main")).not_to_contain_text("NotKira")
        sam.go("Files")
        sam.tap("Delete this campaign")
        sam.dialog.get_by_label("Type its name").fill("embers")
        held = []  # so that the stream tells of the deletion before its answer does
        sam.page.route("**/delete", lambda route: held.append((route, route.fetch())))
        sam.dialog.get_by_role("button", name="Delete it for good").click()
        expect(robin.page.locator("body")).to_contain_text("does not open the table")
        held[0][0].fulfill(response=held[0][1])
        expect(sam.page.get_by_role("heading", name="Start a campaign")).to_be_visible()
    left = (path for path in tmp_path.glob("data/**/*.gloam") if path.parent.name != "Beside")
    assert {path.name for path in left} == {"Beside.gloam"}


def test_the_shipped_files_start_the_command_that_exists(gloam):
    options = gloam("host", "--help").stdout
    for name in ("Containerfile", "compose.yaml", "gloam-host.service"):
        used = re.findall(r"--(?:data|host|port|url|new|most)[\w-]*", (ROOT / "deploy" / name).read_text())
        assert used and all(option in options for option in used), name
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert project["project"]["readme"] in (ROOT / "deploy/Containerfile").read_text()
