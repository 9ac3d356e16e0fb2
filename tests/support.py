"""Shared ways of driving Gloam from a test."""

import json
import os
import subprocess
from pathlib import Path

import msgspec
import pytest

from gloam import Campaign, Refusal
from gloam.campaign.actor import HOST
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.parsing import parse
from gloam.campaign.view.forecast import ReadSubject
from gloam.engine.lines import read_settings, split_words
from gloam.odds.forecast import ForecastRequest
from gloam.odds.limits import unwatched
from gloam.rules.house import find_rules
from tests.forking import GLOAM, popen

ROOT = Path(__file__).parent.parent


def run_gloam(folder, *words, input=None, env=None, **options):
    inherited = {key: value for key, value in os.environ.items() if key not in ("GLOAM_CAMPAIGN", "COLUMNS")}
    options |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with popen([GLOAM, *words], cwd=folder, env=inherited | (env or {}), encoding="utf-8", **options) as one:
        try:
            printed = one.communicate(input or "", timeout=120)
        finally:
            one.kill()
    return subprocess.CompletedProcess(one.args, one.returncode, *printed)


def warned(request):
    """Makes the request stop for its risks, as one from a page does."""
    return msgspec.structs.replace(request, confirm="risks")


def as_json(answer):
    return msgspec.json.decode(msgspec.json.encode(answer, enc_hook=str))


def forecast(service, name, actor=HOST, habits=None, progress=unwatched, **options):
    subject = service.ask(ReadSubject(name), actor).following(habits)
    return ForecastRequest([subject], **options).run(progress)


def new_game(path, words):
    rules, *pairs = split_words(words)
    house = find_rules(rules)
    service = CampaignService.create(path, house, read_settings(house.build().setting_params, pairs))
    # Waiting for the disk is most of a command's time. The durability tests leave it on.
    service._ledger.db.execute("PRAGMA synchronous = OFF")
    return Game(service)


class Game:
    """A campaign in a real file, with replies as JSON gives them."""

    def __init__(self, service):
        self.service = service
        self.campaign = Campaign(service)
        self.path = service.path

    def __call__(self, command, actor=None):
        return as_json(self.service.execute(parse(command), actor or HOST))

    def __getitem__(self, name):
        return self("show")["table"] if name == "table" else self(["show", name])["characters"][name]

    def sheet(self, name):
        """As `game[name]`, without the id that tells twins apart."""
        return {field: value for field, value in self[name].items() if field != "id"}

    def state(self):
        """Everything that the file says of the present, hidden bookkeeping too."""
        with self.service._transaction():
            return self.service._ledger.cells.read_all()

    def refused(self, command, actor=None):
        before = self.state(), self("show")["revision"]
        with pytest.raises(Refusal) as caught:
            self(command, actor)
        assert (self.state(), self("show")["revision"]) == before
        return as_json(caught.value.as_json())["error"]

    def play(self, script):
        """Commands, with `refused CODE COMMAND` and `expect NAME|table|reply field=value…` among them."""
        reply = {}
        for line in filter(None, map(str.strip, script.splitlines())):
            if line.startswith("refused "):
                _, code, command = line.split(maxsplit=2)
                error = self.refused(command)
                assert error["code"] == code, (line, error)
            elif line.startswith("expect "):
                check_expectation(line, reply, self("show"))
            else:
                reply = self(line)
                assert "--roll" in line or "--later-roll" in line or not reply.get("dice"), (
                    f"{line} rolled dice"
                )
        return reply


def check_expectation(line, reply, shown):
    _, name, *pairs = line.split()
    fields = {"reply": reply, "table": shown["table"], **shown["characters"]}[name]
    wanted = {key: _literal(text) for key, text in (pair.split("=") for pair in pairs)}
    assert {key: fields[key] for key in wanted} == wanted, line


def _literal(text):
    try:
        return json.loads(text)
    except ValueError:
        return text
