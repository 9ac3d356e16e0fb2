"""What a channel hears of changes made elsewhere."""

import re

import pytest

from gloam.bot import announcing, client
from tests.bot.people import heard, text_of, wait_until
from tests.support import ROOT


@pytest.fixture
def no_pause(monkeypatch):
    """A channel that failed is tried again in the next round."""
    monkeypatch.setattr(announcing, "LONGEST_PAUSE", 0)


def test_the_very_first_change_after_a_bind_is_announced_unasked(host, new, discord, monkeypatch):
    monkeypatch.setattr(client, "LOOK_SECONDS", 0.05)
    host.restart()
    (game := new())("add Kira")
    host.person(1, "Ana")("bind", code=host.code(game))
    game("do Kira lie")
    wait_until(lambda: "Lying for gain" in heard(discord))
    assert "Joins" not in heard(discord)
    monkeypatch.undo()
    host.restart()


def test_the_channel_hears_once_of_each_public_change_wherever_it_was_made(seat, discord, host):
    t = seat()
    t.gm("do", who="Dax", move="coercion")
    t.game.play("add Tarn npc=true \n do Tarn theft \n do Kira torture --show-to Kira \n propose Kira murder")
    lie = t.game("do Kira lie --note Dockmaster")["entry"]
    host.announce()
    assert "Dockmaster" in heard(discord)
    t.game("undo")
    host.announce()
    assert f"Entry {lie} is taken back" in heard(discord)
    assert [heard(discord).count(word) for word in ("Coercion", "Dockmaster")] == [1, 1]
    assert not re.search("Tarn|Theft|Torture|Murder|Conflict \\d", heard(discord))
    t.game.campaign.run("next round\n" * 30)
    host.announce()
    assert "Much has happened" in heard(discord)
    assert "Round" not in heard(discord)


def test_a_closed_channel_keeps_no_other_from_hearing_and_catches_up_on_what_is_still_public(
    seat, discord, host, no_pause
):
    t = seat()
    t.gm.but(channel=102)("bind", code=host.code(t.game))
    discord.closed_channels.add("101")
    lie = t.game("do Kira lie --note Dockmaster")["entry"]
    t.game("next month")
    host.announce()
    assert "Month 2" in heard(discord)
    assert discord.messages[-1]["channel_id"] == "102"
    t.game(f"amend {lie} do Kira lie --secret")
    discord.closed_channels.clear()
    host.announce()
    assert heard(discord).count("Month 2") == 2
    assert heard(discord).count("Dockmaster") == 1
    assert sum("has not been told" in report for report in host.reports) == 1


def test_a_post_whose_answer_is_lost_arrives_once_and_in_order(seat, discord, host, no_pause):
    t = seat()
    discord.lost_answers = 1
    t.game.campaign.run("note table First\nnote table Second")
    host.announce()  # which is told that the first post failed
    host.announce()
    assert re.findall("First|Second", heard(discord)) == ["First", "Second"] and not discord.lost_answers


def test_a_linked_player_is_named_in_the_embed_and_notified_above_it(seat):
    t = seat()
    (message,) = t.gm("link", player=t.oz, who="Kira").messages(private=False)
    assert (text_of([message]), message["notified"]) == ("Oz plays Kira.", ["4"])
    assert "«" not in t.gm("players").private


def test_the_bot_uses_only_what_discord_py_documents():
    source = "".join(path.read_text() for path in (ROOT / "src/gloam/bot").glob("*.py"))
    assert "discord.Client" in source
    assert not re.findall(
        r"(?<!self)\._[a-z]\w*|self\.(?:http|ws)\b|discord\.(?:http|gateway|state)\b", source
    )
