"""What cannot be counted is estimated, for one character, the party and wishes."""

import json
from pathlib import Path

import pytest

from gloam import Refusal
from gloam.campaign.view.forecast import ReadPartySubjects
from gloam.odds import futures, limits
from gloam.odds.chain import Chain
from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import read_habits
from gloam.odds.layers import explore
from gloam.odds.subject import subject_of
from gloam.odds.tuning import TuningRequest
from gloam.odds.wishes import parse_vary, parse_wish
from gloam.odds.wording import summary
from tests.effort import effort
from tests.odds.support import exactly, habits, report, subject

WORKLOADS = Path(__file__).parents[2] / "benchmarks" / "workloads"
SIX = WORKLOADS / "six-counters.toml"
VIRTUES = ("Valour", "Charity", "Mercy", "Honesty", "Humility", "Faith", "Shame")


def reply(gloam, *words):
    return json.loads(gloam(*words, "--json").stdout)


def test_a_track_of_six_counters_is_estimated_and_the_fields_are_named(gloam):
    words = "odds", "--habits", SIX, "--runs", effort(50, 50, quick=10)
    estimated, asked = reply(gloam, *words), reply(gloam, *words, "--simulate")
    why = estimated["simulated"].pop("why")
    assert estimated == asked
    assert sum(name in why for name in VIRTUES) == 6
    assert why in " ".join(gloam(*words).stdout.split())
    error = reply(gloam, *words, "--exact")["error"]
    assert error["code"] == "limit" and error["message"].startswith(why)


def test_it_finds_out_after_little_work():
    chain = Chain(subject_of(read_habits(SIX), WORKLOADS).plan())
    with pytest.raises(limits.TooManyStates):
        explore(chain, 40)
    assert chain.effort.spent < limits.QUICK_WORK


def test_a_chain_that_is_nearly_whole_is_counted():
    chain = Chain(subject_of(read_habits(WORKLOADS / "sanity-horrors.toml"), WORKLOADS).plan())
    explore(chain, 40)
    assert chain.effort.spent > limits.QUICK_WORK and None not in chain.rows


def test_a_party_has_exact_lines_beside_estimated_ones(short_waits, new, monkeypatch):
    game = new("d20")
    game.play("add Kira\nadd Dax\n" + "start\ndo Kira act evil=major --roll 1\nend\nstart\nend\n")
    party = game.service.ask(ReadPartySubjects())
    monkeypatch.setattr(limits, "STATES", 5)
    found = ForecastRequest(party, party=True, runs=20).run()
    assert [bool(one.simulated) for one in found.characters] == [True, False]
    assert any(line.startswith("Kira: Simulated, not exact") for line in found.assumed)
    with pytest.raises(Refusal, match="too many ways to count"):
        ForecastRequest(party, party=True, exact=True).run()


@pytest.mark.parametrize(
    ("rules", "wish", "vary"),
    [
        ("ffg", "reckless dark within 8 about 50%", ("die=4,7", "start=40,50")),
        ("humanity", "cruel degenerating within 6 about 50%", ("meters.humanity.start=7,8",)),
    ],
)
def test_a_search_that_cannot_be_counted_is_estimated_near_the_truth(monkeypatch, rules, wish, vary):
    in_force = subject(rules).rules

    def search(**method):
        return TuningRequest(in_force, [parse_wish(wish)], parse_vary(in_force, vary), **method).run()

    exact = search()
    monkeypatch.setattr(limits, "STATES", 3)
    with pytest.raises(Refusal, match="leave out --exact"):
        search(exact=True)
    found = search(runs=(runs := effort(300, 300, quick=100)))
    assert (exact.simulated, found.simulated.runs, found.wishes) == (None, runs, exact.wishes)
    truth = {str(one.settings): one.chances for one in exact.candidates}
    assert len(found.candidates) == len(truth) and max(truth.values()) > [0.2]
    for one in found.candidates:
        assert one.chances == pytest.approx(truth[str(one.settings)], abs=1.5 * found.simulated.error)


def test_the_shell_says_that_a_search_was_estimated(gloam):
    words = (
        "tune",
        "--want",
        f"{SIX} disgraced within 20 at most 5%",
        "--vary",
        "attributes.faith.default=2,9",
    )
    assert "Simulated, not exact: 40 runs" in gloam(*words, "--runs", 40).stdout
    assert reply(gloam, *words, "--exact")["error"]["code"] == "limit"


def test_an_estimate_never_claims_certainty_or_no_chance():
    lines = " ".join(summary(report("ffg", "", habits("murder; murder"), simulate=True, runs=5)))
    assert "Dark: all but certain" in lines and "Paragon: almost no chance" in lines


def test_a_long_estimate_plays_fewer_futures(monkeypatch):
    monkeypatch.setattr(limits, "STATES", 3)
    monkeypatch.setattr(limits, "QUICK_MOVES", 3 * 5 * 250)
    assert report("ffg", "", habits("lie"), sessions=5).simulated.runs == 200


def test_drawing_from_counted_falls_gives_the_same_chances_as_playing(short_waits, monkeypatch):
    case = "sanity", "power=15", habits("horror loss=1/1d6; next day |")
    exact = report(*case, sessions=4).sessions[-1]
    for recount in ({1}, set()):
        monkeypatch.setattr(futures, "RECOUNT", recount)
        found = report(*case, sessions=4, simulate=True, runs=effort(2000, 2000, quick=500))
        assert found.sessions[-1].reached == pytest.approx(exact.reached, abs=1.5 * found.simulated.error)


@pytest.mark.parametrize("simulate", [False, True])
@pytest.mark.parametrize(
    ("rules", "character", "act", "follow", "values"),
    [
        ("marks", "light=2", "award dark=3", "dark", [3, 6]),
        ("sanity", "", "tome cost=0 mythos_gain=4", "mythos", [4, 8]),
        ("sanity", "power=50", "spell cost=4; next day", "daily limit", [9, 8]),
        ("sanity", "encounters.ghoul=3", "next development", "encounters.ghoul", [2, 1]),
    ],
)
def test_a_forecast_follows_any_number(short_waits, rules, character, act, follow, values, simulate):
    found = report(rules, character, habits(act), sessions=2, follow=follow, simulate=simulate, runs=3)
    assert [one.mean for one in found.sessions] == [{follow.replace(" ", "_"): exactly(n)} for n in values]
    assert found.bands == []


def test_following_something_that_is_no_number_lists_those_that_are():
    with pytest.raises(Refusal, match="conflict"):
        report("ffg", "", habits("lie"), follow="strengths")


@pytest.mark.parametrize(
    ("steps", "luck"),
    [
        (["spell cost=4"], 50),
        (["spell cost=4 spend_luck=yes"], 42),
        (["spell cost=4", "answer spend_luck=yes"], 42),
        (
            ["spell cost=4", "answer spend_luck=yes | answer spend_luck=no | answer spend_luck=no |"],
            50 - 8 / 3,
        ),
    ],
)
def test_habits_say_how_a_question_is_answered(short_waits, steps, luck):
    found = report("sanity pulp_luck=true", "luck=50", habits(*steps), sessions=1, follow="luck")
    assert found.sessions[0].mean == {"luck": exactly(luck)}
    assert "never allow" not in " ".join(found.assumed)
