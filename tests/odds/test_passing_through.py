"""A stage that is entered and left within one game session."""

import csv
import json

import pytest

from gloam.odds.habits import ready_made
from gloam.odds.tuning import TuningRequest
from gloam.odds.wishes import parse_vary, parse_wish
from gloam.odds.wording import as_csv, comparison, summary
from tests.odds.cases import CASES
from tests.odds.support import exactly, habits, report, subject

# With Humanity 7 four Stains overflow, and Remorse ends that. Otherwise nothing happens.
ONE_IN_FOUR = "humanity", "", habits("stain amount=4 | | |")


def test_it_has_a_chance_and_a_wait_though_no_game_session_ends_in_it():
    found = report(*ONE_IN_FOUR, sessions=3, until="degenerating")
    assert [one.reached["degenerating"] for one in found.sessions] == exactly([1 / 4, 7 / 16, 37 / 64])
    assert all("degenerating" not in one.ever for one in found.sessions)
    wait = found.waits["degenerating"]
    assert (wait.median, wait.comes, wait.midway, found.mean_sessions) == (3, "surely", True, exactly(4))
    said = "58% within 3 game sessions, but only for part of one; even odds within 3; on average it takes 4."
    assert f"Degenerating: {said}" in summary(found)
    assert next(csv.DictReader(as_csv(found).splitlines()))["reached_degenerating"] == "0.25"


def test_a_simulation_finds_the_same_wait():
    found = report(*ONE_IN_FOUR, sessions=3, until="degenerating", simulate=True, runs=400)
    wait = found.waits["degenerating"]
    assert wait.midway and wait.mean == pytest.approx(4, abs=2 * wait.mean_error)


@pytest.mark.parametrize(
    "case", ["humanity, an overflow", "marks, there and back", "ffg, a paragon for an evening"]
)
def test_a_simulation_agrees_with_the_count(short_waits, case):
    exact, played = (report(*CASES[case], sessions=3, simulate=one, runs=600) for one in (False, True))
    assert exact.sessions[-1].reached != exact.sessions[-1].ever | {exact.now.stage: 1}
    for one, other in zip(exact.sessions, played.sessions, strict=True):
        for stage, chance in one.reached.items():
            assert other.reached.get(stage, 0) == pytest.approx(chance, abs=1.5 * played.simulated.error)


def test_a_stage_that_sometimes_lasts_is_given_both_ways():
    given = habits("award dark=2", "award light=2 | award light=2 | award light=2 |")
    found = report("marks", "level=1", given, sessions=1, versus=("threshold_per_level=9",))
    said = "Dark: certain within 1 game session, if only for part of one; to end one in it, 25%; even odds"
    assert any(line.startswith(said) for line in summary(found))
    rows = {label: cells for label, *cells in comparison(found)}
    assert (rows["dark within 1"], rows["ends one dark within 1"]) == (["100%", "0%"], ["25%", "0%"])


@pytest.mark.parametrize("stage", ["dark", "grey"])
def test_a_wish_asks_for_either_chance(short_waits, stage):
    rules = subject("marks").rules
    wishes = [parse_wish(f"reckless {stage}{when} within 4 about 50%") for when in ("", " at any point")]
    found = TuningRequest(rules, wishes, parse_vary(rules, ("threshold_per_level=1,2",))).run()
    assert len(found.candidates) == 2
    for one in found.candidates:
        words = f"marks threshold_per_level={one.settings['threshold_per_level']}"
        last = report(words, "", ready_made(rules, "reckless"), sessions=4).sessions[-1]
        assert one.chances == exactly([last.ever[stage], last.reached[stage]])


def test_a_wish_about_a_stage_that_never_lasts_counts_passing_through_it(gloam):
    wish = "reckless degenerating within 1 at most 5%"
    done = gloam("tune", "--rules", "humanity", "--vary", "meters.humanity.start=7", "--want", wish, "--json")
    reply = json.loads(done.stdout)
    assert reply["wishes"] == ["reckless degenerating at any point within 1 at most 5%"]
    assert (reply["candidates"][0]["chances"], reply["candidates"][0]["meets"]) == (exactly([0.75]), False)
