"""Assumptions, comparisons, limits and simulation."""

import pytest

from gloam import Refusal
from gloam.odds import limits
from gloam.odds.chain import Chain
from gloam.odds.forecast import ForecastRequest
from gloam.odds.layers import explore
from gloam.odds.wording import figure, percent
from gloam.rules.house import parse_house_rules
from tests.odds.cases import CASES
from tests.odds.support import exactly, habits, planned, report, subject, workload
from tests.rules.handwritten import written
from tests.rules.test_track_mistakes import LONG, SMALL
from tests.support import forecast

BOTH_SIDES = habits("award light=1 | award light=3 |", "award dark=1 | award dark=4 |", "light-karma |")


def first_mean(course):
    (mean,) = course.sessions[0].mean.values()
    return mean


@pytest.mark.parametrize(
    ("rules", "assume", "mean", "said"),
    [
        ("ffg", {}, 50 - 4.5 * 1.25, "triggered in each game session is 1/4."),
        ("ffg", {"trigger_chance": 1}, 41, "triggered in each game session is 1."),
        ("ffg trigger=ones-digit", {}, 50 - 4.5 * 1.1, "is 1/10."),
        ("ffg trigger=off", {"trigger_chance": 1}, 45.5, "No one is triggered."),
        ("ffg", {"destiny_at_hand": False}, 50, 'never allow "use-force dark=10"'),
    ],
)
def test_assumptions_bear_on_the_forecast_and_are_stated(short_waits, rules, assume, mean, said):
    found = report(rules, "", habits("use-force dark=10", **assume), sessions=1)
    assert first_mean(found) == exactly(mean)
    assert said in " ".join(found.assumed)


def test_other_rules_get_the_same_habits(short_waits):
    bright = parse_house_rules('extends = "ffg"\nstart = 60', "bright.toml")
    found = report("ffg trigger=off", "", habits("lie"), versus=("die=2", "small-die", bright))
    assert [course.rules for course in found.courses()] == ["ffg trigger=off", "die=2", "Small die", "bright"]
    assert list(map(first_mean, found.courses())) == exactly([54.5, 50.5, 51.5, 60 + 4.5 * 1.25])


@pytest.mark.parametrize(
    ("rules", "conflict"),
    [
        ("ffg", 5.5),
        ("ffg-book", 5.5),
        ("small-die", 2.5),
        ("hard-climb", 1),
        ("slow-reckoning", 0),
        ("harmony", 0),
    ],
)
def test_the_break_even_conflict(short_waits, rules, conflict):
    assert report(rules, "", habits(), sessions=1).break_even.amount == conflict


def test_rules_without_a_break_even_give_none(short_waits):
    assert report("ffg closing=1", "", habits("lie"), sessions=1).break_even is None
    assert workload("d20-sith", sessions=1).break_even is None


@pytest.mark.parametrize(
    ("rules", "question", "code", "cause"),
    [
        ("ffg", {"versus": ("d20",)}, "bad-settings", "not the game of ffg"),
        ("ffg", {"versus": ("../ffg.toml",)}, "unknown-rule-set", "no rule set"),
        ("ffg", {"versus": ("die=2",) * 6}, "limit", "over 5"),
        ("ffg", {"until": "sith"}, "unknown-stage", "paragon, light, dark"),
        ("ffg", {"sessions": 0}, "bad-value", "from 1 to 5,000"),
        ("ffg", {"simulate": True, "runs": 0}, "bad-value", "runs"),
        ("ffg", {"simulate": True, "runs": 10**6}, "limit", "fewer runs"),
    ],
)
def test_a_bad_question_is_refused(rules, question, code, cause):
    with pytest.raises(Refusal) as caught:
        report(rules, "", habits("lie"), **question)
    assert caught.value.code == code
    assert cause in caught.value.message


@pytest.mark.parametrize(
    ("rules", "character", "given"),
    [
        ("marks", "", BOTH_SIDES),
        ("marks", "", habits(*(f"award light={3**n} | award dark={2**n} |" for n in range(12)))),
        ("ffg die=1000 ceiling=100000", "", habits("lie | conflict amount=900")),
        ("d6", "", habits("evil amount=900 | atone | redeem")),
        ("d20", "wisdom=100 dark_points=500", habits("award dark=1000 | lose amount=701")),
    ],
)
def test_too_many_states_are_refused_after_little_work(lower_limits, rules, character, given):
    chain = Chain(planned(rules, character, given))
    with pytest.raises(Refusal) as caught:
        explore(chain, 500)
    assert (caught.value.code, caught.value.details) == ("limit", {"simulate": True})
    assert "leave out --exact" in caught.value.message
    assert chain.effort.spent < 2 * limits.QUICK_WORK


def test_slow_formulas_cannot_stall_a_forecast(lower_limits, new, tmp_path):
    slow = "".join(f"stages.s{number} = '{LONG} + 9'\n" for number in range(19))
    game = new(written(tmp_path, f"{SMALL}{slow}deeds.doom = '1d100'"))
    game("add Kira")
    with pytest.raises(Refusal, match="characters of formulas") as caught:
        forecast(game.service, "Kira", habits="cruel", sessions=500)
    assert caught.value.code == "limit"


def test_a_bounded_score_is_not_taken_for_an_endless_one():
    given = habits("lie | theft | murder | assault | cruelty |", "lie | torture | coercion |")
    chain = Chain(planned("ffg closing=roll-conflict+morality//30", "", given))
    explore(chain, limits.SESSIONS)
    assert chain.effort.spent > limits.QUICK_WORK
    assert len(chain.rows) == 1 + 71 + 100


def test_a_mean_wait_that_cannot_be_counted_is_refused_and_not_called_endless(lower_limits):
    assert report("marks", "level=5", BOTH_SIDES, sessions=2).waits["dark"].comes == "unknown"
    with pytest.raises(Refusal, match="Leave out --until, or leave out --exact"):
        report("marks", "level=5", BOTH_SIDES, sessions=2, until="dark", exact=True)


@pytest.mark.parametrize(
    ("case", "stage"), [("ffg, cruel", "dark"), ("d20, tolls", "dark"), ("battlezone, redeemed", "consumed")]
)
def test_a_simulation_is_near_the_exact_answer_by_its_own_error(case, stage):
    bound = planned(*CASES[case])
    exact, sampled = (
        report(*CASES[case][:2], bound.habits, sessions=4, until=stage, simulate=simulate)
        for simulate in (False, True)
    )
    assert (exact.simulated, round(sampled.simulated.error, 3)) == (None, 0.022)
    for one, truth in zip(sampled.sessions, exact.sessions, strict=True):
        for name in truth.ever:
            for found, expected in ((one.stage, truth.stage), (one.ever, truth.ever)):
                assert found.get(name, 0) == pytest.approx(
                    expected.get(name, 0), abs=2 * sampled.simulated.error
                )
        assert one.mean == pytest.approx(truth.mean, abs=2 * one.mean_error)
    assert sampled.mean_sessions == pytest.approx(
        exact.mean_sessions, abs=2 * sampled.waits[stage].mean_error
    )
    assert 0 < sampled.waits[stage].mean_error < exact.mean_sessions / 10


def test_a_simulation_follows_its_seed():
    first, again, other = (
        report("marks", "", BOTH_SIDES, simulate=True, runs=50, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again
    assert first.sessions != other.sessions


def test_a_simulation_gives_no_mean_for_a_stage_that_some_future_misses():
    found = workload("d20-sith", sessions=2, until="light", simulate=True, runs=20)
    assert (found.mean_sessions, found.waits["light"].comes) == (None, "unknown")


@pytest.mark.parametrize("simulate", [False, True])
def test_progress_runs_from_start_to_finish_over_all_the_rules_compared(simulate):
    seen = []
    request = ForecastRequest(
        [subject("ffg").following(habits("lie"))], versus=("die=4",), simulate=simulate, runs=20
    )
    request.run(lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert (seen[0] < 0.3, seen[-1]) == (True, 1)


def test_rounding_never_claims_certainty():
    chances = (0, 1e-9, 0.004, 0.3, 0.996, 0.99999, 1)
    assert list(map(percent, chances)) == ["0%", "<0.1%", "0.4%", "30%", "99.6%", ">99.9%", "100%"]
    assert list(map(figure, (-0.01, -2.26, 7.0, 1234.5))) == ["0", "−2.3", "7", "1,234"]
