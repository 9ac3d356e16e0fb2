"""The forecast of the whole party."""

import json
from math import prod
from operator import ge

import pytest
from msgspec.structs import replace

from gloam.campaign.view.forecast import ReadPartySubjects
from gloam.odds import party as party_module
from gloam.odds.forecast import ForecastRequest
from gloam.rules.house import playable_rules
from tests.effort import effort
from tests.odds.cases import BY_HAND
from tests.odds.support import exactly, habits, on_the_brink

RUNS = effort(600, 600, quick=300)


def reply(gloam, *words):
    return json.loads(gloam("odds", *words, "--json").stdout)


def test_each_line_is_that_characters_own_forecast(new, gloam):
    game = new()
    game.campaign.run("add Kira morality=40\nadd Dax\nadd Tarn npc=true\nadd Bolt force_user=false")
    game.campaign.run(
        "start trigger=Dax\ndo Kira assault amount=5\ndo Dax lie\nend --roll 5,1\n" * 2 + "add Oona"
    )
    runs = effort((), (), quick=("--runs", 300))
    party = reply(gloam, "--party", "--sessions", 8, *runs)
    assert party["characters"] == [reply(gloam, name, "--sessions", 8) for name in ("Kira", "Dax")]
    assert party["left_out"] == ["Oona"] and party["stage"] == "dark"
    assert party == reply(gloam, "--party", "--sessions", 8, *runs)
    assert party["anyone"] != reply(gloam, "--party", "--sessions", 8, "--seed", 2, *runs)["anyone"]
    assert "is an estimate" in " ".join(gloam("odds", "--party", "--sessions", 8, *runs).stdout.split())


def test_where_nothing_is_shared_the_estimate_is_what_independence_gives(new, gloam):
    new("d6").campaign.run("add A\nadd B points=1\nadd C dark=true")
    party = reply(
        gloam, "--party", "--habits", "careful", "--sessions", 10, "--runs", effort(3000, 3000, quick=1000)
    )
    lines = [[one["ever"].get("dark", 0) for one in report["sessions"]] for report in party["characters"][:2]]
    expected = [1 - prod(1 - chance for chance in chances) for chances in zip(*lines, strict=True)]
    assert party["anyone"] == pytest.approx(expected, abs=1.5 * party["simulated"]["error"])
    assert expected[-1] > 0.1


def unraised(monkeypatch, game, given, runs=RUNS, **question):
    """The party's forecast, with its estimate left as it was drawn even where that is below a line."""
    monkeypatch.setattr(party_module, "_raised", lambda estimates, lines: estimates)
    party = [one.following(given) for one in game.service.ask(ReadPartySubjects())]
    return ForecastRequest(party, party=True, sessions=4, runs=runs, **question).run()


ALONE = {rules.name: (rules.name, on_the_brink(rules.name), "reckless") for rules in playable_rules()} | {
    name: BY_HAND[name]
    for name in ("ffg, no Destiny", "ffg, among others", "battlezone, redeemed", "marks, there and back")
}
ALONE["an assumed trigger"] = "ffg", "morality=40", habits("assault; theft", trigger_chance="1/10")
ALONE["by the month"] = "ffg", "morality=33", replace(habits("assault; resolve"), each="month")


@pytest.mark.parametrize("case", ALONE)
def test_where_one_alone_can_fall_anyone_is_their_line(short_waits, new, monkeypatch, case):
    rules, character, given, *others = ALONE[case]
    game = new(rules)
    game(f"add Kira {character}")
    for number, fields in enumerate(*others or [()]):
        game(f"add C{number} {fields} side=dark")
    party = unraised(monkeypatch, game, given)
    (kira,) = party.standing()
    for found, field in ((party.anyone, "ever"), (party.anyone_reached, "reached")):
        line = [getattr(one, field).get(party.stage, 0) for one in kira.sessions]
        assert found == pytest.approx(line, abs=1.5 * party.simulated.error)


def test_anyone_counts_a_stage_that_is_only_passed_through(new, monkeypatch):
    game = new("humanity")
    game.campaign.run("add A\nadd B\nstart")
    party = unraised(monkeypatch, game, habits("stain amount=4 | | |"), until="degenerating")
    expected = [1 - (3 / 4) ** (2 * sessions) for sessions in range(4)]
    assert party.anyone_reached == pytest.approx(expected, abs=1.5 * party.simulated.error)
    assert party.anyone == [0] * 4


def test_anyone_is_never_below_a_line(new, gloam):
    new().campaign.run("add Kira")
    party = reply(gloam, "--party", "--habits", "reckless", "--runs", 1)
    line = [one["ever"].get("dark", 0) for one in party["characters"][0]["sessions"]]
    assert line[-1] > 0.3 and all(map(ge, party["anyone"], line))
    assert "A Destiny Point is always at hand." in party["assumed"]


def test_they_share_one_trigger(new, gloam, tmp_path):
    """Only a doubled roll brings a fall, so each has one chance in two, and together it is certain."""
    new("ffg die=1 trigger=equal").campaign.run("add A morality=32\nadd B morality=32")
    (tmp_path / "h.toml").write_text('[[step]]\ndo = "conflict amount=3"')
    party = reply(gloam, "--party", "--habits", "h.toml", "--sessions", 1)
    assert [one["sessions"][0]["ever"]["dark"] for one in party["characters"]] == exactly([0.5, 0.5])
    assert party["anyone"] == [1.0]


def test_without_history_it_names_the_ready_made_habits(new, gloam):
    game = new()
    assert reply(gloam, "--party")["error"]["code"] == "not-allowed"
    game("add Kira")
    assert reply(gloam, "--party")["error"]["code"] == "little-history"
    assert reply(gloam, "Kira", "--party")["error"]["code"] == "usage"
