"""The search for a house rule: its chances are those of a forecast, and its order is the one promised."""

import json
import shutil

import pytest

from gloam.odds import tuning
from gloam.odds.habits import ready_made
from gloam.odds.stepping import forecast
from gloam.odds.tuning import TuningRequest
from gloam.odds.wishes import parse_vary, parse_wish
from gloam.rules.house import playable_rules
from tests.effort import effort
from tests.odds.support import WORKLOADS, chain, exactly, report, subject

RECKLESS, CAREFUL = "reckless dark within 12 about 50%", "careful dark within 12 at most 1%"


def searched(rules, wishes, *vary):
    in_force = subject(rules, "knowledge=1" * (rules == "battlezone")).rules
    return TuningRequest(in_force, [*map(parse_wish, wishes)], parse_vary(in_force, vary)).run()


def test_the_command_lists_every_candidate_with_the_best_first(gloam):
    vary = "--vary", "die=4..12", "--vary", "start=40,50,60"
    done = gloam("tune", "--rules", "ffg", *vary, "--want", RECKLESS, "--want", CAREFUL, "--json")
    first, second, *rest = json.loads(done.stdout)["candidates"]
    assert first == {
        "settings": {"die": 7, "start": 50},
        "chances": pytest.approx([0.5153, 9e-12], rel=0.005),
        "meets": True,
    }
    assert second["meets"] and len(rest) == 25 and not any(one["meets"] for one in rest)
    misses = [abs(one["chances"][0] - 0.5) + max(0, one["chances"][1] - 0.01) for one in rest]
    assert misses == pytest.approx(sorted(misses), abs=1e-9)


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_without_vary_it_finds_settings_that_matter_and_agrees_with_a_forecast(monkeypatch, house):
    monkeypatch.setattr(tuning, "USUAL_SETTINGS", effort(2, 2, quick=1))  # each multiplies the candidates
    rules = house.build()
    stage = "insane" if house.name == "sanity" else rules.stages[-1].name
    within = {"sanity": 1, "marks": 2, "d6": 2, "saga": 3, "force-alignment": 5}.get(house.name, 9)
    within = effort(within, within, quick=min(within, 2 if house.name == "blight" else 5))
    found = TuningRequest(rules, [parse_wish(f"cruel {stage} within {within} about 50%")], {}).run()
    assert len({round(one.chances[0], 9) for one in found.candidates}) > 1
    for one in (found.candidates[0], found.candidates[-1]):
        words = " ".join(f"{path}={value}" for path, value in one.settings.items())
        counted = chain(f"{house.name} {words}", " ".join(rules.outlook().newcomer()), "cruel")
        assert one.chances == exactly([forecast(counted, within)[-1].ever.get(stage, 0)]), words


@pytest.mark.parametrize("stage", ["dark", "light", "paragon"])
def test_starts_in_any_stage_share_one_chain_and_stay_exact(short_waits, stage):
    found = searched("ffg", [f"careful {stage} within 5 at least 1%"], "start=1..100:11")
    assert len(found.candidates) == 10
    for one in found.candidates:
        rules = f"ffg start={one.settings['start']}"
        last = report(rules, "", ready_made(subject(rules).rules, "careful"), sessions=5).sessions[-1]
        assert one.chances == exactly([last.ever.get(stage, 0)])


@pytest.mark.parametrize("rules", ["ffg", "ffg trigger=ones-digit"])
def test_candidates_that_share_a_game_session_keep_their_own_chances(rules):
    vary = "die=6,8", "trigger_factor=2,3", "dark_at=25,35"
    found = searched(rules, [RECKLESS, CAREFUL], *vary).candidates
    assert len({one.chances[0] for one in found}) == 8
    for one in found:
        alone = searched(rules, [RECKLESS, CAREFUL], *(f"{key}={n}" for key, n in one.settings.items()))
        assert one.chances == exactly(alone.candidates[0].chances)


def test_a_game_session_that_fails_for_one_candidate_fails_for_those_that_share_it():
    found = searched("ffg closing=6//(5-roll)", [RECKLESS], "die=4,5", "dark_at=25..30")
    assert [one.settings["die"] for one in found.candidates] == [4] * 6
    assert [one.settings["die"] for one in found.skipped] == [5] * 6


def test_numpy_and_plain_python_agree(monkeypatch):
    plain = searched("ffg", [RECKLESS], "die=6,8")
    assert len(plain.candidates) == 2
    monkeypatch.setattr("gloam.odds.tuning.NUMPY_PAYS", 0)
    for one, other in zip(plain.candidates, searched("ffg", [RECKLESS], "die=6,8").candidates, strict=True):
        assert one.chances == exactly(other.chances)


def test_among_those_that_meet_the_smallest_change_comes_first():
    found = searched("ffg", [CAREFUL], "die=8..12", "start=50,60")
    assert [one.settings for one in found.candidates[:2]] == [
        {"die": 10, "start": 50},
        {"die": 9, "start": 50},
    ]


def test_it_says_which_wish_stands_in_the_way():
    never = searched("ffg", [RECKLESS, "saintly dark within 3 at least 90%"], "die=6..8")
    assert never.in_the_way == [1] and "saintly dark" in never.verdict
    both = searched("ffg", [RECKLESS, "reckless dark within 12 at most 10%"], "die=7..12")
    assert len(both.in_the_way) == 1 and "not all at once" in both.verdict


def test_settings_that_contradict_each_other_are_skipped_and_named():
    found = searched("ffg", [RECKLESS], "dark_at=10,29")
    assert [one.settings for one in found.skipped] == [{"dark_at": 10}] and len(found.candidates) == 1


def test_the_rules_are_the_campaigns_or_else_the_files(gloam, tmp_path):
    shutil.copy(WORKLOADS / "ffg-mixed.toml", tmp_path / "my habits.toml")
    words = (
        "tune",
        "--vary",
        "trigger_factor=2",
        "--want",
        "my habits.toml dark within 20 about 34%",
        "--json",
    )

    def chance(*odds):
        reply = json.loads(gloam(*odds).stdout)
        return (
            reply["candidates"][0]["chances"][0] if "tune" in odds else reply["sessions"][-1]["ever"]["dark"]
        )

    plain = chance(*words)
    assert plain == exactly(chance("odds", "--habits", "my habits.toml", "--json"))
    gloam("new", "ffg", "die=6")
    assert chance(*words) > plain == exactly(chance(*words, "--rules", "ffg"))


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ([], "usage", "--want"),
        (["--want", "reckless falls soon"], "usage", "is no wish"),
        (["--want", "reckles5 dark within 2 about 5%"], "unknown-habit", "reckless"),
        (["--want", "reckless drak within 2 about 5%"], "unknown-stage", "dark"),
        (["--want", "reckless dark within 0 about 5%"], "bad-value", "game sessions"),
        (["--want", "reckless dark within 2 about 105%"], "bad-value", "0 to 100"),
        (["--want", RECKLESS, "--vary", "dye=4..6"], "unknown-setting", "die"),
        (["--want", RECKLESS, "--vary", "die"], "usage", "values to try"),
        (["--want", RECKLESS, "--vary", "die=4..6:0"], "bad-value", "step"),
        (["--want", RECKLESS, "--vary", "die=four"], "bad-value", "four"),
        (["--want", RECKLESS, "--vary", "die=4", "--vary", "DIE=5"], "usage", "twice"),
        (["--want", RECKLESS, "--vary", "die=1..999999"], "limit", "5,000"),
        (["--want", RECKLESS, "--vary", "die=1..100", "--vary", "start=1..100"], "limit", "10,000"),
        (["--want", RECKLESS, "--vary", "start=200"], "bad-settings", "No candidate"),
    ],
)
def test_bad_input_names_its_cause(gloam, words, code, cause):
    error = json.loads(gloam("tune", "--rules", "ffg", *words, "--json").stdout)["error"]
    assert error["code"] == code and cause in error["message"], error


def test_a_start_off_the_scale_is_no_candidate_and_the_verdict_says_whom_a_start_bears_on():
    found = searched("humanity", ["reckless lost within 12 at most 0%"], "meters.humanity.start=9..11")
    assert [one.settings["meters.humanity.start"] for one in found.candidates] == [10, 9]
    assert [one.why for one in found.skipped] == ["Humanity cannot begin at 11."]
    assert "“Meters, Humanity, Start” for new characters only" in found.verdict
    assert "new characters" not in searched("ffg", [RECKLESS], "die=6..8").verdict
