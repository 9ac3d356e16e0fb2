import asyncio
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from gloam.bot import client, forecasts
from gloam.bot.campaign_files import CampaignFiles
from gloam.campaign.access.chat_binding import link_player, make_chat_code
from gloam.odds.worker import Worker
from tests.bot.people import Person, wait_until
from tests.bot.stand_in import TOKEN, StandIn


@pytest.fixture(scope="module")
def stand_in():
    stand_in = StandIn()
    with (
        patch.object(Route, "BASE", stand_in.api),
        patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(stand_in.socket_url)),
    ):
        yield stand_in
    stand_in.close()


@pytest.fixture(autouse=True)
def discord(stand_in):
    """Every test here has the stand-in in Discord's place, and fails if a limit was broken."""
    stand_in.reset()
    yield stand_in
    assert stand_in.faults == []


class Host:
    """Runs the real bot, in a thread, on the campaigns of a folder."""

    def __init__(self, discord):
        self.discord = discord
        self.folder = None
        self.reports = []
        self.errors = []

    def start(self):
        host, identified = self, len(self.discord.gateway.intents)

        class Watched(client.Bot):
            async def on_interaction(self, interaction):
                try:
                    await super().on_interaction(interaction)
                except Exception as error:
                    host.errors.append(error)
                    raise
                finally:
                    host.discord.note_finished(interaction.id)

        self.bot = Watched(CampaignFiles(self._campaigns), self.reports.append)
        self.thread = threading.Thread(target=asyncio.run, args=[self.bot.serve(TOKEN)], daemon=True)
        self.thread.start()
        wait_until(lambda: len(self.discord.gateway.intents) > identified or not self.thread.is_alive())

    def _campaigns(self):
        folder = self.folder
        return sorted(folder.glob("*.gloam")) if folder else []

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.bot.loop).result(60)

    def announce(self):
        """Has the bot send what is due now, where it would within a second."""
        self.run(self.bot.announce())

    def stop(self):
        asyncio.run_coroutine_threadsafe(self.bot.close(), self.bot.loop)
        self.thread.join(30)

    def restart(self):
        self.stop()
        self.start()

    def person(self, number, name, **where):
        return Person(self.discord, number, name, **where)

    @staticmethod
    def code(game):
        return game.service.update(make_chat_code)


@pytest.fixture(scope="module")
def running_bot(stand_in):
    """It announces only when a test says so, which makes the order of its messages certain."""
    host = Host(stand_in)
    with patch.object(client, "LOOK_SECONDS", 3_600):
        host.start()
        yield host
        host.stop()


@pytest.fixture(scope="session")
def shared_worker():
    with closing(Worker()) as worker:
        yield SimpleNamespace(run=worker.run, close=lambda: None)


@pytest.fixture
def one_worker(shared_worker, monkeypatch):
    """One forecasting process serves many tests, where the bot would start one for each forecast."""
    monkeypatch.setattr(forecasts, "Worker", lambda: shared_worker)


@pytest.fixture
def host(running_bot, discord, tmp_path, caplog):
    """The module's one bot, serving this test's folder."""
    host = running_bot
    host.folder, host.errors = tmp_path, []
    yield host
    host.folder = None
    host.bot.files._bindings.clear()  # a file that still exists would keep its channels
    host.reports.clear()
    assert host.errors == []
    assert [record.exc_text for record in caplog.get_records("call") if record.name.startswith("gloam")] == []


@pytest.fixture
def seat(host, new):
    """Makes a bound campaign in which Ana is GM, Ben plays Kira, Cat plays Dax and Oz only watches."""

    def make(rules="ffg", fields=""):
        game = new(
            rules, f"add Kira {fields}\nadd Dax {fields}"
        )  # before binding, so the channel is not told
        gm, ben, cat, oz = (host.person(n, name) for n, name in enumerate(["Ana", "Ben", "Cat", "Oz"], 1))
        gm("bind", code=host.code(game))
        for player, name in ((ben, "Kira"), (cat, "Dax")):
            game.service.update(link_player, player.id, name, {player.id: player.name})
        return SimpleNamespace(game=game, gm=gm, ben=ben, cat=cat, oz=oz)

    return make
