"""A real `gloam serve` process, and clients of it."""

import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager

import httpx2

from gloam.campaign.access.tokens import FindGuest, Guest, make_links
from gloam.campaign.service import CampaignService
from tests.forking import GLOAM, popen

PLAIN = {"trust_env": False, "verify": False}  # for HTTP on loopback, where loading certificates is only slow
WHOLE_TABLE = ("", "news", "panel", "overlay", "chat-lines", "sheet", "proposals")  # these read no name


class Server:
    def __init__(self, folder, campaign=None, *options, constants=None):
        self.folder, self.campaign, self.options, self.constants = folder, campaign, options, constants
        self.port = 0
        self._clients = ExitStack()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self._clients.close()
        self.stop()

    def start(self):
        """On any port at first, and on the same one after `stop`."""
        named = ["-c", str(self.campaign)] if self.campaign else []
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = popen(
            [GLOAM, "serve", "--json", "--port", str(self.port), *named, *self.options],
            cwd=self.folder,
            constants=self.constants,
            env={key: value for key, value in os.environ.items() if key != "GLOAM_CAMPAIGN"},
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        self.said = json.loads(self.process.stdout.readline())
        self.url, self.gm_token = self.said["url"], self.said["gm_token"]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self):
        """Fails if the server logged anything, which it does only for a fault of its own."""
        self.process.terminate()
        printed = self.process.communicate(timeout=30)[0]
        with self._errors:
            self._errors.seek(0)
            logged = (printed + self._errors.read()).decode()
        assert not logged, logged

    def token(self, name=None, role="player", person=""):
        with CampaignService(self.campaign) as service:
            guest = service.ask(FindGuest(name)) if name else Guest(role, person=person)
            return service.update(make_links, (guest,))[0]

    def link(self, token=None):
        return f"{self.url}/join#{token or self.gm_token}"

    def client(self, **headers):
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=60, **PLAIN)
        return self._clients.enter_context(client)

    def api(self, token=None):
        return self.client(Authorization=f"Bearer {token or self.gm_token}")

    def seat(self, token=None):
        """A client that has joined as a browser does. Its links are relative: `seat.get("history")`."""
        client = self.client(Origin=self.url)
        joined = client.post("/join", data={"token": token or self.gm_token})
        client.base_url = self.url + joined.headers["HX-Redirect"]
        return client


def eventually(found):
    deadline = time.monotonic() + 30
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def give(api, command, **headers):
    return api.post("/api/commands", json={"command": command}, headers=headers)


def act(seat, line, headers=None, **fields):
    """Types a command on a page."""
    return seat.post("act", data={"line": line, **fields}, headers={"HX-Request": "true", **(headers or {})})


def seat_routes():
    """The method and the relative link of every route of a seat but its stream."""
    from gloam.web.app import ROUTES  # which is slow to load, for a test in a network of its own

    found = ((min(route.methods), route.path.partition("/at/{link_id}/")) for route in ROUTES)
    return [(method, path) for method, (_, at, path) in found if at and path != "live"]


def every_answer(seat, queries, form=None):
    """Gets each page with each query, and posts any form to each route that takes one.

    A route that shuts the seat's role out reads no query, so it is asked once.
    """
    for method, path in seat_routes():
        if method == "POST" and form:
            yield seat.post(path, data=form).text
        for query in queries[: 1 if path in WHOLE_TABLE else None] if method == "GET" else ():
            yield (answer := seat.get(path, params=query)).text
            if answer.status_code == 403 and re.search("for the GM alone|link only watches", answer.text):
                break


@contextmanager
def stream(seat, drawn=""):
    """Gives a function that waits for the next change, and returns what was sent for it."""
    with seat.stream("GET", f"live?whole&drawn={drawn}") as response:
        assert response.status_code == 200
        lines = response.iter_lines()

        def next_change():
            sent = []
            for line in lines:
                sent.append(line)
                if line in ("event: changed", "event: revoked"):
                    break
            return "\n".join(sent)

        yield next_change
