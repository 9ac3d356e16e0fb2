"""Discord's limits, and a connection that misbehaves."""

import sqlite3
import threading
import time
from contextlib import closing

import pytest

from gloam.odds.worker import Worker
from tests.bot import documented
from tests.bot.people import wait_until


def test_it_asks_for_no_privileged_intent_and_works_only_in_servers(host, discord):
    host.restart()
    assert discord.gateway.intents == [1]  # guilds
    assert {(*c["contexts"], *c["integration_types"]) for c in discord.commands.values()} == {(0, 0)}


def test_a_command_given_while_the_line_is_down_acts_once_when_it_is_back(seat, discord, host):
    t = seat()
    discord.run(discord.gateway.drop())
    wait_until(lambda: discord.gateway.waiting)
    deed = t.gm.but(waits=False)("do", who="Kira", move="lie")
    assert t.game["Kira"]["conflict"] == 0
    discord.run(discord.gateway.restore())
    assert "Lying" in t.gm.await_answer(deed).public
    assert (t.game["Kira"]["conflict"], discord.gateway.resumes) == (1, 1)
    wait_until(lambda: host.reports[1:])
    assert "dropped" in host.reports[-2] and "Connected" in host.reports[-1]


def test_a_command_that_arrives_too_late_to_answer_does_nothing(seat, discord):
    t = seat()
    discord.run(discord.gateway.drop())
    wait_until(lambda: discord.gateway.waiting)
    deed = t.gm.but(waits=False)("do", who="Kira", move="lie")
    deed.interaction.born -= documented.FIRST_RESPONSE_SECONDS
    discord.run(discord.gateway.restore())
    t.gm.await_answer(deed)
    assert (t.game["Kira"]["conflict"], discord.faults.pop()) == (0, "the first response came late")


def test_play_goes_on_when_the_gateway_has_forgotten_the_bot(seat, discord, host, monkeypatch):
    t = seat()

    async def no_pause(*_, **__):
        """discord.py waits five seconds before it identifies again."""

    monkeypatch.setattr(host.bot, "before_identify_hook", no_pause)
    discord.gateway.forgetful = True
    discord.run(discord.gateway.drop())
    discord.run(discord.gateway.restore())
    wait_until(lambda: discord.gateway.intents)
    assert "Lying" in t.gm("do", who="Kira", move="lie").public


def test_an_interaction_delivered_twice_acts_and_answers_once(seat, discord):
    t = seat()
    deed = t.gm.but(waits=False)("do", who="Kira", move="lie")
    discord.deliver(deed.interaction.payload)
    t.gm.await_answer(deed, 2)
    assert (t.game["Kira"]["conflict"], len(deed.messages(private=False))) == (1, 1)


def test_it_acts_once_after_a_restart_even_if_discord_takes_a_second_answer(seat, discord, host):
    t = seat()
    deed = t.gm("do", who="Kira", move="lie")
    host.restart()
    discord.interactions.clear()
    deed.interaction = discord.deliver(deed.interaction.payload)
    assert "done already" in t.gm.await_answer(deed, 2).private
    assert (t.game["Kira"]["conflict"], deed.public) == (1, "")


@pytest.mark.parametrize("route", ["callback", "edit", "follow-up"])
def test_a_429_is_waited_out(seat, discord, route):
    t = seat()
    discord.throttled.append(route)
    deed = t.gm("do", who="Kira", move="lie")
    assert (discord.told_to_wait, t.game["Kira"]["conflict"]) == (1, 1)
    assert ("Conflict 0 → 1" in deed.private, len(deed.messages(private=False))) == (True, 1)


def test_a_429_at_start_up_is_waited_out(host, discord):
    discord.commands, discord.throttled = {}, ["register"]
    host.restart()
    assert ("do" in discord.commands, discord.told_to_wait) == (True, 1)


def test_a_reply_that_cannot_be_sent_loses_no_entry(seat, discord, host):
    t = seat()
    discord.throttled += ["edit"] * 5  # as often as discord.py tries
    t.gm("do", who="Kira", move="lie")
    assert "did not reach Discord" in host.reports[-1]
    assert "Lying" in t.gm("log").private


def test_long_replies_keep_to_the_sizes_and_the_rate_limit(seat, discord):
    t = seat("ffg players_see=all")
    names = [f"{'*😀' * 45}{number}" for number in range(60)]
    t.game.campaign.run("\n".join(f"add {name}" for name in names))
    discord.webhook_limit = 2, 0.2
    shown = t.gm("show", share=True)
    assert (len(shown.messages(private=True)), len(shown.messages(private=False))) == (4, 4)
    assert "more lines. Ask for less" in shown.public
    deed = t.gm("do", who=",".join(names), move="lie", note="_" * 2000)
    assert len(deed.messages(private=False)) == 4
    assert t.game[names[-1]]["conflict"] == 1
    roll = t.gm("do", who="Kira", move="force-roll", arguments="dice=100", roll="LL," * 50 + "DD," * 50)
    assert len(roll.labels(private=True)) <= 25
    assert "Not every choice has a button" in roll.private


def test_a_locked_file_holds_up_neither_the_first_response_nor_another_campaign(seat, host, new):
    t, other = seat(), new()
    elsewhere = host.person(9, "Zed", server=200)
    elsewhere("bind", code=host.code(other))
    with closing(sqlite3.connect(t.game.path, isolation_level=None)) as locker:
        locker.execute("BEGIN EXCLUSIVE")
        deed = t.gm.but(waits=False)("do", who="Kira", move="lie")
        wait_until(lambda: deed.interaction.callback)
        assert "Joins" in elsewhere("add", name="Vex").public
        assert t.gm.choices("do", who="") == []
        # The lock has to outlast Discord's limit, so here time itself is the condition.
        time.sleep(max(0, deed.interaction.born + documented.FIRST_RESPONSE_SECONDS - time.monotonic()))
        assert deed.private == ""
    assert "Lying" in t.gm.await_answer(deed).public


def test_play_goes_on_during_a_forecast(seat, monkeypatch):
    t, begun, may_finish, real = seat(), threading.Event(), threading.Event(), Worker.run

    def paused(worker, request):
        begun.set()
        may_finish.wait(60)
        return real(worker, request)

    monkeypatch.setattr(Worker, "run", paused)
    forecast = t.gm.but(waits=False)("odds", who="Kira", habits="cruel")
    assert begun.wait(60)
    assert "Lying" in t.gm("do", who="Kira", move="lie").public
    assert forecast.private == ""
    may_finish.set()
    assert "Dark:" in t.gm.await_answer(forecast).private


@pytest.mark.parametrize(
    "message",
    [
        {"content": "x" * 2001},
        {"embeds": [{"description": "x" * 4097}]},
        {"embeds": [{"description": "x" * 3001}] * 2},
        {"content": "x", "components": [{"components": [{"label": "x", "custom_id": "x" * 101}]}]},
        {"content": "x", "components": [{"components": [{"label": "x", "custom_id": n} for n in "abcdef"]}]},
    ],
)
def test_the_stand_in_refuses_what_is_too_large(message):
    assert len(list(documented.message_faults(message))) == 1
