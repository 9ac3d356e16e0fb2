"""Forecasts of tracks and house rules, against chances worked out apart from Gloam."""

import json
from math import comb, prod

import pytest

from tests.rules.handwritten import written
from tests.rules.test_track_mistakes import SMALL


def forecast(gloam, *words):
    return json.loads(gloam("odds", "Kira", *words, "--json").stdout)


@pytest.mark.parametrize("or_equal", [False, True])
def test_d6(new, gloam, or_equal):
    new(f"d6 or_equal={or_equal}")("add Kira")
    sessions = forecast(gloam, "--habits", "cruel", "--sessions", 4)["sessions"]
    assert len(sessions) == 4
    for number, session in enumerate(sessions, 1):
        light = prod(max(0, 7 - total - or_equal) / 6 for total in range(1, 2 * number + 1))
        assert session["stage"].get("light", 0) == pytest.approx(light)
        assert session["mean"]["points"] == pytest.approx(2 * number)


def test_saga(new, gloam):
    new("saga")("add Kira wisdom=3 force_points=0")
    last = forecast(gloam, "--habits", "careful", "--sessions", 9)["sessions"][-1]
    light = sum(comb(9, evils) * (1 / 5) ** evils * (4 / 5) ** (9 - evils) for evils in range(3))
    assert last["stage"]["light"] == pytest.approx(light)


def test_ready_made_habits_follow_house_rules(new, gloam):
    game = new("harmony trigger=off deeds.lie=false")
    game("add Kira")
    after = forecast(gloam, "--habits", "saintly", "--sessions", 1)["sessions"][0]
    assert after["mean"]["morality"] == pytest.approx(50 + (1 + 2 + 5) / 3)


def test_a_ready_made_rule_is_compared_over_the_rules_in_force(new, gloam):
    new("ffg-book dark_at=45")("add Kira")
    reply = forecast(gloam, "--habits", "careful", "--sessions", 3, "--vs", "small-die", "--vs", "die=4")
    named, typed = (course["sessions"] for course in reply["versus"])
    assert named == typed != reply["sessions"]


@pytest.mark.parametrize(("habit", "mean"), [("", 4), ("answer plead=yes", 0), ("next respite", 3)])
def test_habits_answer_a_question_and_turn_a_clock_of_the_tracks_own(new, gloam, tmp_path, habit, mean):
    asking = ["ask plead: Plead?", "answer no: score += 2", "answer yes"]
    rolls = f"rolls.trial = {{ on = 'end', steps = {asking} }}\n"
    rolls += "rolls.rest = { on = 'respite', steps = 'score -= 1' }"
    new(written(tmp_path, f"{SMALL}clocks.respite = ''\n{rolls}\nhabits.mine = '{habit}'"))("add Kira")
    reply = forecast(gloam, "--habits", "mine", "--sessions", 2)
    assert reply["sessions"][-1]["mean"]["score"] == mean
    assert not [line for line in reply["assumed"] if "never" in line]


def test_a_long_forecast_is_not_taken_for_a_runaway(new, gloam):
    new("deep-water")("add Kira nerve=10 rum=40")
    reply = forecast(gloam, "--habits", "reckless", "--sessions", 100)
    assert sum(reply["sessions"][-1]["stage"].values()) == pytest.approx(1)
