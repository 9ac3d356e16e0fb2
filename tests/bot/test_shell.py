"""`gloam bot` in the shell, always with the stand-in in Discord's place."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

from gloam.bot import client, runner
from tests.bot.people import Person, wait_until
from tests.bot.stand_in import TOKEN
from tests.in_process import run_main

REDIRECTED = """
import discord.gateway, discord.http, yarl
discord.http.Route.BASE = {api!r}
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL({gateway!r})
"""
WITHOUT_THE_EXTRA = "import sys; sys.modules['discord'] = sys.modules['aiohttp'] = None"
# A test run in the background inherits an order to ignore Ctrl+C.
MAIN = """
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
from gloam.cli.main import main; main()
"""


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """Runs it to its end in this process, where discord.py is pointed at the stand-in."""
    monkeypatch.delenv("GLOAM_DISCORD_TOKEN", raising=False)

    def run(*words, token=None, extra=True):
        env = {"GLOAM_DISCORD_TOKEN": token} if token else {}
        # Playwright may be running its event loop in the main thread.
        with monkeypatch.context() as hiding, ThreadPoolExecutor(1) as thread:
            if not extra:
                hiding.delitem(sys.modules, "gloam.bot.client")
                for name in ("discord", "aiohttp"):
                    hiding.setitem(sys.modules, name, None)
            done = thread.submit(run_main, tmp_path, "bot", *words, env=env).result()
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    return run


@contextmanager
def bot_process(folder, prelude, *words, **variables):
    env = {key: value for key, value in os.environ.items() if not key.startswith("GLOAM_")} | variables
    command = [sys.executable, "-c", prelude + MAIN, "bot", *words]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env=env, **output) as process:
        try:
            yield process
        finally:
            process.kill()


def outcome(process):
    output = " ".join(process.communicate(timeout=60)[0].split())
    assert "Traceback" not in output
    return process.returncode, output


def test_it_serves_beside_the_shell_until_ctrl_c(gloam, discord, tmp_path):
    gloam("new", "ffg")
    (tmp_path / "broken.gloam").write_text("not a campaign")
    redirected = REDIRECTED.format(api=discord.api, gateway=discord.socket_url)
    with bot_process(tmp_path, redirected, GLOAM_DISCORD_TOKEN=f" {TOKEN}\n") as process:
        wait_until(lambda: discord.gateway.intents or process.poll())
        gloam("add", "Kira", "-c", "campaign.gloam")
        with bot_process(tmp_path, WITHOUT_THE_EXTRA, "--code", "--json", "-c", "campaign.gloam") as asked:
            code = json.loads(outcome(asked)[1])["code"]
        gm = Person(discord, 1, "Ana", waits=False)
        for command, given in (("bind", {"code": code}), ("do", {"who": "Kira", "move": "lie"})):
            seen = gm(command, **given)
            wait_until(lambda seen=seen: seen.public)
        process.send_signal(signal.SIGINT)
        status, output = outcome(process)
    assert status == 0
    assert "broken.gloam is not a Gloam campaign" in output
    assert "client_id=900&scope=bot+applications.commands" in output
    assert ("Connected to Discord as Gloam" in output, TOKEN in output) == (True, False)
    assert "Lying for gain" in gloam("log", "-c", "campaign.gloam").stdout


@pytest.mark.parametrize(
    ("how", "words", "asked"),
    [
        ({"extra": False, "token": TOKEN}, "with its `discord` extra", []),
        ({}, "environment variable GLOAM_DISCORD_TOKEN", []),
        ({"token": f'"Bot {TOKEN}"'}, "the token alone", []),
        ({"token": f"{TOKEN}.old"}, "Discord rejected the token", ["me"]),
    ],
)
def test_what_is_missing_or_wrong_gets_a_plain_message(bot, new, discord, how, words, asked):
    new()
    status, output = bot(**how)
    assert (status, words in output, discord.paths) == (1, True, asked)
    assert how.get("token", TOKEN) not in output


def test_a_token_that_the_gateway_rejects(bot, new, discord):
    new()
    discord.gateway.token = "reset.meanwhile"
    status, output = bot("--json", token=TOKEN)
    assert (status, '"code":"bad-token"' in output) == (1, True)


def test_a_second_bot_on_one_token_is_refused_and_the_app_takes_over_later(bot, new, discord, monkeypatch):
    new()
    monkeypatch.setattr(client, "LOCK_SECONDS", 0)
    monkeypatch.setattr(runner, "RETRY_SECONDS", 0.05)
    first, second = runner.BotRunner(list), runner.BotRunner(list)
    with ExitStack() as stack:
        stack.callback(stop, first, second)
        first.start(TOKEN)
        wait_until(lambda: first.state == "connected")
        status, output = bot(token=TOKEN)
        assert (status, "Another Gloam on this computer runs this bot" in output) == (1, True)
        second.start(TOKEN)
        wait_until(lambda: second.state == "failed")
        assert "Another Gloam" in second.message and len(discord.gateway.intents) == 1
        first.stop()
        wait_until(lambda: second.state == "connected")


def stop(*runners):
    """Returns once the token is free for the next test."""
    for one in runners:
        one.stop()
    with patch.object(client, "LOCK_SECONDS", 60), client._only_bot(TOKEN):
        pass


def test_no_campaign(bot, discord):
    status, output = bot(token=TOKEN)
    assert (status, "gloam new" in output, discord.paths) == (1, True, [])


@pytest.mark.parametrize("part", ["me", "gateway"])
def test_discord_out_of_reach(bot, new, discord, part):
    new()
    discord.unplugged = part
    status, output = bot(token=TOKEN)
    assert (status, "Discord could not be reached" in output) == (1, True)
