"""`destiny=elsewhere`: another program keeps the pool."""

import pytest

from gloam.campaign.view.hints import ReadHints
from gloam.campaign.view.table import ReadTable


@pytest.fixture
def game(new):
    game = new("ffg destiny=elsewhere trigger=off")
    game.play("add Kira\nadd Dax morality=20\nadd Ilo morality=80\nadd Vale npc=true")
    return game


def test_other_house_rules_leave_the_pool_where_it_is(game):
    game("rules --file ffg-book")
    settings = game("rules")["settings"]
    assert (settings["destiny"], settings["trigger"]) == ("elsewhere", "closest")


def test_a_start_rolls_no_pool_and_says_what_to_do_to_it(game):
    reply = game("start absent=Kira")
    assert reply["dice"] == []
    assert [line for line in reply["lines"] if "Destiny" in line] == [
        "Dax: on the dark side → flip 1 light Destiny Point to dark",
        "Ilo: a paragon → add 1 light Destiny Point",
    ]
    arrived = game("arrive Kira")
    assert arrived["dice"] == [] and "Kira: Arrives · add a Force die to the Destiny pool" in arrived["lines"]
    game("add Late")
    assert game("show Late")["cards"][0]["prompts"] == []


def test_nothing_is_refused_for_want_of_a_point(game):
    game("start")
    assert "Kira: flip 1 light Destiny Point to dark" in game("do Kira use-force dark=2")["lines"]
    assert "Vale: flip 1 dark Destiny Point to light" in game("do Vale use-force dark=1")["lines"]
    assert "flip 2 dark Destiny Points to light" in game("do table flip side=dark count=2")["lines"][0]
    assert not any("flip" in line for line in game("do Kira use-force light=1")["lines"])
    assert game["Kira"]["conflict"] == 2 and game("verify")["ok"]


def test_no_pool_is_shown_until_it_is_kept_here_again(game):
    game.play("rules destiny=here\nstart --roll LL,LL,D\nrules destiny=elsewhere")
    shown = game("show")
    assert shown["piles"] == [] and "destiny_light" not in shown["table"]
    assert "destiny_dark" not in [one["name"] for one in game("rules")["table_fields"]]
    assert [one["name"] for one in game("moves table")["moves"]] == ["force-die"]
    assert game.service.ask(ReadHints(("do", "table"), "f")) == ["force-die"]
    assert game.service.ask(ReadTable()).status.piles == []
    game("undo")
    assert [pile["count"] for pile in game("show")["piles"]] == [4, 2]
