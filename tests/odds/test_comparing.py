"""Other rules that lack a move, other habits, and the limits that a simulation shares among them."""

import csv
import json

import pytest

from gloam import Refusal
from gloam.odds import limits
from gloam.odds.wording import summary
from tests.odds.support import habits, report


def odds(gloam, *words):
    return json.loads(gloam("odds", *words, "--sessions", 3, "--json").stdout)


def test_a_move_that_the_other_rules_lack_is_skipped_there_and_named(short_waits):
    found = report("harmony", "", habits("kind; lie | mercy amount=2 | mercy amount=3"), versus=("ffg",))
    assert found.versus[0].sessions == report("ffg", "", habits("lie | |")).sessions
    assert (found.skipped, found.versus[0].skipped) == ([], ["kindness", "mercy"])
    assert 'Under ffg: Skipped, as no part of these rules: "kindness" and "mercy".' in summary(found)[-1]


def test_the_last_habits_are_the_forecast_and_the_others_follow_the_other_rules(new, gloam):
    new()("add Kira")
    words = "Kira", "--habits", "careful", "--habits", "cruel", "--vs", "die=4"
    found = odds(gloam, *words)
    alone = [odds(gloam, "Kira", "--habits", *more) for more in (["cruel", "--vs", "die=4"], ["careful"])]
    assert found["sessions"] == alone[0]["sessions"]
    assert found["versus"][0] == alone[0]["versus"][0]
    assert found["versus"][1] == {key: alone[1][key] for key in found["versus"][1]}
    rows = csv.DictReader(gloam("odds", *words, "--sessions", 1, "--csv").stdout.splitlines())
    assert ["careful" in row["habits"] for row in rows] == [False, False, True]


def test_files_of_habits_keep_their_own_rules_and_character(gloam, tmp_path):
    files = {
        "a": 'rules = "ffg die=4"\ncharacter = "morality=40"',
        "b": 'rules = "ffg"',
        "c": 'rules = "d20"',
    }
    for name, text in files.items():
        (tmp_path / f"{name}.toml").write_text(text)
    found = odds(gloam, "--habits", "a.toml", "--habits", "cruel", "--habits", "b.toml")
    assert found["sessions"] == odds(gloam, "--habits", "b.toml")["sessions"]
    assert found["versus"][0]["sessions"] == odds(gloam, "--habits", "a.toml")["sessions"]
    assert [one["rules"] for one in found["versus"]] == ["ffg die=4", "ffg"]
    assert (
        "not the game of ffg" in odds(gloam, "--habits", "c.toml", "--habits", "b.toml")["error"]["message"]
    )


def test_a_simulation_shares_its_moves_among_all_that_it_compares(monkeypatch):
    monkeypatch.setattr(limits, "SIMULATED", 1_000)
    assert report("ffg", "", habits("lie"), simulate=True, runs=10).simulated
    with pytest.raises(Refusal, match="over 1,000 moves"):
        report("ffg", "", habits("lie"), simulate=True, runs=10, versus=("die=4",))


def test_a_simulation_that_would_roll_too_many_dice_is_refused_early():
    done = []
    rules, given = "saga deeds.flurry=100d1000", habits(";".join(["flurry"] * 20))
    with pytest.raises(Refusal, match="That would") as caught:
        report(rules, "", given, lambda part, whole: done.append(part / whole), simulate=True)
    assert (caught.value.code, max(done, default=0) < 0.01) == ("limit", True)


def test_playing_on_for_a_stage_stops_at_the_limit_and_keeps_the_forecast(monkeypatch):
    monkeypatch.setattr(limits, "SIMULATED_DICE", 1_000)
    found = report("ffg", "", habits(), sessions=2, until="dark", simulate=True, runs=20)
    assert (len(found.sessions), found.waits["dark"].comes) == (2, "unknown")
