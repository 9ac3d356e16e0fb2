"""Answers that were worked out without Gloam."""

import json
from functools import cache

import icepool
import pytest
from icepool import Die, d

from benchmarks import icepool_workloads
from tests.odds.support import WORKLOADS, exactly, habits, report, workload

EXPECTED = json.loads((WORKLOADS / "expected.json").read_text())


@pytest.mark.parametrize(
    ("name", "stage"),
    [("ffg-mixed", "dark"), ("d20-sith", "tainted"), ("d20-sith", "dark"), ("marks-drift", "dark")],
)
def test_the_command_gives_the_expected_chances(gloam, name, stage):
    expected = EXPECTED[name][stage]
    done = gloam("odds", "--habits", WORKLOADS / f"{name}.toml", "--sessions", len(expected), "--json")
    sessions = json.loads(done.stdout)["sessions"]
    assert [one["session"] for one in sessions] == list(range(1, len(expected) + 1))
    assert [one["stage"].get(stage, 0) for one in sessions] == pytest.approx(expected, abs=1e-12)


def test_the_command_gives_the_expected_mean_time_to_fall(gloam):
    done = gloam(
        "odds", "--habits", WORKLOADS / "ffg-mixed.toml", "--sessions", 1, "--until", "Dark", "--json"
    )
    reply = json.loads(done.stdout)
    assert reply["mean_sessions"] == pytest.approx(
        EXPECTED["ffg-mixed"]["mean_sessions_until_dark"], abs=1e-10
    )
    median = next(n for n, chance in enumerate(EXPECTED["ffg-mixed"]["dark"], 1) if chance >= 0.5)
    assert reply["waits"]["dark"]["median"] == median


def test_the_mean_and_spread_of_morality_are_icepools(short_waits):
    spreads = icepool_workloads.ffg_mixed(30)["dist"]
    for one, chances in zip(workload("ffg-mixed", sessions=30).sessions, spreads, strict=True):
        assert one.mean == exactly({"morality": sum(m * chance for m, chance in enumerate(chances, 1))})
        for percent in (5, 25, 50, 75, 95):
            lowest = next(m for m in range(1, 101) if sum(chances[:m]) >= percent / 100 - 1e-12)
            assert getattr(one.spread, f"p{percent}") == lowest


def test_ever_being_a_dark_soul_is_icepools_walk_that_stops_there(short_waits):
    gap, step = Die([0]), d(6) - d(5)
    sessions = workload("marks-drift", sessions=15).sessions
    assert len(sessions) == 15
    for one in sessions:
        gap = gap.map(lambda lead: lead if lead >= 10 else step + lead, star=False)
        assert one.ever.get("dark", 0) == exactly(float(gap.probability(">=", 10)))


def test_the_mean_wait_on_an_endless_scale_is_icepools_with_a_distant_wall():
    step = d(6) - d(5)

    @cache
    def session(lead):
        return lead if lead >= 10 else (step + lead).clip(-115, 10)

    expected = float(icepool.mean_time_to_absorb(session, 0, star=False))
    assert workload("marks-drift", sessions=1, until="dark").mean_sessions == pytest.approx(
        expected, abs=1e-8
    )


def test_a_d6_fall_is_icepools():
    def session(points):
        return points if points < 0 else Die([points, (d(6) < points + 1).if_else(-1, points + 1)])

    found = report("d6", "", habits("evil |"), sessions=8, until="dark")
    state = Die([0])
    for one in found.sessions:
        state = state.map(session, star=False)
        assert one.stage.get("dark", 0) == exactly(float(state.probability(-1)))
    assert found.mean_sessions == exactly(float(icepool.mean_time_to_absorb(session, 0, star=False)))


@pytest.mark.parametrize(
    ("rules", "character", "step", "stage", "gain", "goal"),
    [
        ("5e", "wisdom=12", " | minor-evil | major-evil", "consumed", Die([0, 1, 5]), 12),
        ("battlezone", "knowledge=22", " | offence | offence count=2", "consumed", Die([0, 5, 10]), 23),
        ("saga", "wisdom=5", " | evil", "dark", Die([0, 1]), 5),
    ],
)
def test_a_rising_score_is_icepools_sum(rules, character, step, stage, gain, goal):
    found = report(rules, character, habits(step), sessions=10, until=stage)
    for one in found.sessions:
        assert one.stage.get(stage, 0) == exactly(float((one.session @ gain).probability(">=", goal)))
    assert found.mean_sessions == exactly(float(gain.mean_time_to_sum(goal)))
