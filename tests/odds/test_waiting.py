import pytest

from gloam.odds.habits import Alternative, Habits
from gloam.odds.report import Wait
from gloam.odds.stepping import forecast
from gloam.odds.waits import wait_for
from gloam.odds.wording import verdicts, wait_in_words
from tests.odds.cases import CASES
from tests.odds.support import chain, exactly, habits, report, workload


@pytest.mark.parametrize(
    ("case", "stage"),
    [
        ("ffg, cruel", "dark"),
        ("d20, cruel", "dark"),
        ("5e, cruel", "consumed"),
        ("marks, cruel", "dark"),
        ("battlezone, cruel", "consumed"),
        ("battlezone, redeemed", "consumed"),
        ("d6, cruel", "dark"),
        ("deep-water, cruel", "claimed"),
    ],
)
def test_the_mean_and_median_follow_from_the_chances_of_ever_arriving(numpy_steps, case, stage):
    evers = [one.ever.get(stage, 0) for one in forecast(chain(*CASES[case]), 400)]
    wait = wait_for(chain(*CASES[case]), stage)
    assert wait.mean == pytest.approx(1 + sum(1 - ever for ever in evers), abs=1e-9)
    assert wait.median == next(session for session, ever in enumerate(evers, 1) if ever >= 0.5 - 1e-12)


@pytest.mark.parametrize(
    ("name", "stage", "wait"),
    [
        ("ffg-mixed", "light", Wait(0, 0.0, "surely")),
        ("ffg-mixed", "paragon", Wait(58, None, "maybe")),
        ("d20-sith", "tainted", Wait(34, None, "maybe")),
        ("marks-drift", "light", Wait(None, None, "maybe")),
    ],
)
def test_a_stage_that_may_never_come_has_no_mean(name, stage, wait):
    found = workload(name, sessions=2, until=stage)
    assert (found.waits[stage], found.mean_sessions) == (wait, wait.mean)


def test_a_level_walk_has_no_finite_mean():
    found = report("marks", "", habits("award light=1 | award dark=1"), until="dark")
    assert (found.mean_sessions, found.waits["dark"].median) == (None, 8)


def test_someone_who_does_nothing_goes_nowhere():
    found = report("ffg", "", habits(), sessions=2, until="dark")
    assert found.waits["dark"] == found.waits["paragon"] == Wait(None, None, "never")
    assert found.sessions[-1].stage == found.sessions[-1].ever == {"light": 1.0}


def test_an_enormous_mean_keeps_its_digits():
    # Twelve evil game sessions in a row, where any other wipes the slate, take 10 + 10^2 + … + 10^12.
    wipe = " | ".join(["wipe"] * 9 + ["evil"])
    found = report("saga deeds.wipe=-12", "wisdom=12", habits(wipe), until="dark")
    assert found.mean_sessions == exactly(sum(10**power for power in range(1, 13)))
    assert found.waits["dark"].median is None


@pytest.mark.parametrize(("one_in", "median"), [(500, 347), (1400, 971), (1500, None), (9000, None)])
def test_a_late_median_is_found_up_to_its_limit(one_in, median):
    given = Habits("test", ((Alternative((), one_in - 1), Alternative(("evil",))),))
    wait = report("saga", "wisdom=1", given, sessions=1).waits["dark"]
    assert (wait.median, wait.mean) == (median, exactly(one_in))


def test_a_far_stage_is_found_by_counting_wider():
    assert report("marks", "level=1500", habits("award dark=1"), until="dark").mean_sessions == 3000


FAR_OFF = """
extends = "track"
[meters.score]
low = 0
[stages]
safe = 0
lost = 2500
[deeds]
slip = "1d100"
"""


def test_a_certain_stage_is_not_doubted_for_being_far_off(tmp_path):
    (tmp_path / "far.toml").write_text(FAR_OFF)
    wait = report(str(tmp_path / "far.toml"), "", habits("slip"), sessions=2).waits["lost"]
    assert wait.comes == "unknown"
    assert 2 <= wait.looked < 25  # 25 rolls of 100 would reach it


def test_a_stage_past_what_was_counted_says_how_far_that_was():
    found = report("marks", "level=1500", habits("award dark=1"), sessions=2)
    assert found.waits["dark"] == Wait(None, None, "unknown", looked=2000)
    assert "Dark: not within 2,000 game sessions, which is as far as Gloam looked." in verdicts(found, found)


def test_asking_for_a_stage_that_no_way_was_found_to_is_answered():
    found = workload("d20-sith", sessions=2, until="light")
    assert (found.mean_sessions, found.waits["light"].comes) == (None, "unknown")
    assert found.waits["light"].looked > 100


@pytest.mark.parametrize(
    ("wait", "chance", "words"),
    [
        (Wait(3, None, "maybe"), 0.9999, "even odds within 3"),
        (Wait(3, None, "maybe"), 0.9, "even odds within 3; it may never come"),
        (Wait(None, 1e57, "surely"), 1e-60, "on average it takes longer than any campaign"),
    ],
)
def test_a_wait_is_told_as_a_gm_would(wait, chance, words):
    assert wait_in_words(wait, chance) == words
