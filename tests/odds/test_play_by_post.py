"""Forecasts for a table that counts a clock, and starts no game sessions."""

import json

import pytest

from gloam import Refusal
from gloam.odds.habits import Alternative
from gloam.odds.report import Past
from tests.odds.support import exactly
from tests.support import forecast

MONTHS = """
add Tal knowledge=30
do Tal offence
next month
next month
do Tal offence
next month
"""


@pytest.mark.parametrize("clock", ["month", "adventure", "year", "scene", "round"])
def test_habits_are_learnt_by_any_clock(short_waits, new, clock):
    game = new("battlezone")
    game.play(MONTHS.replace("month", clock))
    found = forecast(game.service, "Tal")
    assert found.habits.steps == ((Alternative(("offence",), 2), Alternative((), 1)),)
    assert (found.habits.source, found.habits.each) == (f"Tal's last 3 {clock}s", clock)
    assert found.history == [Past(1, 5, "tainted"), Past(2, 5, "tainted"), Past(3, 10, "tainted")]
    assert (found.number(1), found.sessions[4].stage["consumed"]) == (4, exactly((2 / 3) ** 5))


def test_the_month_under_way_ends_and_earns_atonement(short_waits, new):
    game = new("battlezone")
    game.play(
        "add Tal knowledge=30 dark_points=9 character_points=90\ndo Tal begin-atonement\n"
        + "next month\ndo Tal atone amount=1\n" * 3
    )
    found = forecast(game.service, "Tal")
    assert "Month 4 is under way, and ends with no further moves." in found.assumed
    assert [one.mean["dark_points"] for one in found.sessions[:2]] == exactly([6, 6 - 2 / 3])


def test_no_closing_roll_is_added_to_those_that_the_table_makes(short_waits, new):
    game = new()
    game.play("add Kira\n" + "do Kira lie\ndo Kira resolve --roll 1\nnext month\n" * 2)
    found = forecast(game.service, "Kira")
    assert found.sessions[0].mean == exactly({"morality": 50 + 5.5 - 1})
    assert not any("triggered" in line for line in found.assumed)


def test_game_sessions_come_first_and_their_scenes_are_no_history(short_waits, new):
    game = new("battlezone")
    game.play("add Tal knowledge=30\nstart\nnext scene\nnext scene")
    for more in ("next scene", "end"):
        game(more)
        with pytest.raises(Refusal, match="game session"):
            forecast(game.service, "Tal")
    game.play("start\nend\nnext month\nnext month")
    assert forecast(game.service, "Tal").habits.source == "Tal's last 2 game sessions"


def test_one_month_is_too_few(new):
    game = new("battlezone")
    game.play("add Tal knowledge=30\nnext month")
    with pytest.raises(Refusal, match="finished 1 month, and it takes 2"):
        forecast(game.service, "Tal")


def test_the_shell_speaks_of_months_and_a_template_keeps_them(new, gloam, tmp_path):
    new("battlezone").play(MONTHS)
    said = gloam("odds", "Tal").stdout
    assert "within 20 months" in said and "each game session" not in said
    (file := tmp_path / "tal.toml").write_text(gloam("odds", "Tal", "--template").stdout, "utf-8")
    learnt, read = (
        json.loads(gloam("odds", "Tal", "--json", *more).stdout) for more in ((), ("--habits", file))
    )
    assert (read["habits"]["each"], read["sessions"]) == ("month", learnt["sessions"])
