"""An invited GM runs the story, and has no say over the host's machine, its network or the other GMs."""

import json
import re
import shutil

import pytest

from tests.web.hosting import Hosted
from tests.web.serving import Server, act, give, seat_routes

HOSTS_ALONE = {
    *("phones", "no-phones", "phone-help", "public-address"),
    *("discord", "discord-token", "discord-off"),
    *("go-back", "delete"),
}


def gm_link(seat, person):
    return re.search(r"/join#([\w-]+)", seat.post("person", data={"person": person, "gm": "on"}).text)[1]


def link_ids(seat):
    """Under the name that the Players page gives each."""
    found = re.findall(r'<li id="link-(\d+)">\s*<p><b>(.+?)</b>', seat.get("players").text)
    return {name: number for number, name in found}


@pytest.fixture(params=["at home", "at a club"])
def table(request, new, tmp_path):
    """The server, and the token of its host."""
    if request.param == "at home":
        with Server(tmp_path, new().path) as server:
            yield server, server.gm_token
    else:
        with Hosted(tmp_path) as server:
            yield server, server.new().json()["gm_token"]


def test_what_reaches_past_the_story_is_refused_and_not_offered(table):
    server, token = table
    host = server.seat(token)
    for line in ("add Kira", "start", "end"):
        give(server.api(token), line)
    invited, refused = server.seat(gm_link(host, "Ana")), set()
    for method, path in seat_routes():
        if invited.request(method, path).status_code == 403:
            refused.add(path)
        else:
            assert path not in HOSTS_ALONE
    assert refused == HOSTS_ALONE

    def offered(seat):
        pages = "".join(seat.get(page).text for page in ("", "players", "person", "files"))
        return {*re.findall(r'(?:href|hx-get|hx-post)="([\w-]+)', pages)} & HOSTS_ALONE

    assert "go-back" in offered(host) and not offered(invited)
    for line in ("invite --gm", "serve --lan", "backup", "restore x.gloam", "rules --file house.toml"):
        assert act(invited, line).status_code in (403, 422), line
    assert act(invited, "do Kira lie").status_code == 200


def test_only_the_host_makes_names_and_revokes_the_links_of_gms(table):
    server, token = table
    host = server.seat(token)
    give(server.api(token), "add Kira")
    host.post("link-name", data={"id": link_ids(host)["You"], "person": "Sam"})
    ana, ben = (server.seat(gm_link(host, name)) for name in ("Ana", "Ben"))
    host.post("invite", data={"guest": "gm"})
    ids, before = link_ids(host), host.get("players").text
    for path, form in (
        *(
            (path, {"id": ids[name], "person": "X"})
            for path in ("revoke", "link-name")
            for name in ("Sam", "Ben")
        ),
        ("revoke", {"guest": "gm"}),
        ("invite", {"guest": "gm"}),
        ("person", {"person": "A spare", "gm": "on"}),
    ):
        assert ana.post(path, data=form).status_code == 403, (path, form)
    assert "Another GM has that name" in ana.post("link-name", data={"id": ids["Ana"], "person": "sam"}).text
    assert "shut you out" in host.post("revoke", data={"id": ids["Sam"]}).text
    assert host.get("players").text == before and "Revoke the link" not in ana.get("players").text

    ana.post("link-name", data={"id": ids["Ana"], "person": "Anna"})
    ana.post("person", data={"person": "Robin", "who": "Kira"})
    ana.post("revoke", data={"id": link_ids(ana)["Robin"]})
    host.post("revoke", data={"id": ids["Ben"]})
    assert [*link_ids(host)] == ["Sam", "Anna"] and ben.get("").status_code == 401


def test_the_host_of_the_computer_that_a_file_came_from_is_not_this_ones(new, serve, tmp_path):
    there = serve(game := new())
    (folder := tmp_path / "another computer").mkdir()
    with Server(folder, shutil.copy(game.path, folder)) as here:
        assert here.seat(there.gm_token).get("discord").status_code == 403
        assert here.seat().get("discord").status_code == 200


@pytest.mark.parametrize("options", [(), ("--url", "https://table.example.org")], ids=["pasted", "given"])
def test_the_public_address_outlasts_a_restart_until_it_is_cleared(new, serve, gloam, options):
    def is_known():
        return server.client(Host="table.example.org").get("/join").status_code == 200

    server = serve(new(), *options)
    if not options:
        assert "cannot be" in server.seat().post("public-address", data={"url": "not a url"}).text
        server.seat().post("public-address", data={"url": "table.example.org"})
    server.stop()
    server.options = ()
    server.start()
    invited = json.loads(gloam("invite", "--viewer", "--json").stdout)
    assert is_known() and invited["link"].startswith("https://table.example.org/join#")
    server.seat().post("public-address", data={"url": ""})
    server.stop()
    server.start()
    assert not is_known()
