import pytest

from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.request import Done
from gloam.campaign.verbs.parsing import parse
from gloam.rules.ffg import force
from tests.support import warned

KIRA = Actor("player", "Kira's player", frozenset({1}))
DAX = Actor("player", "Dax's player", frozenset({2}))


@pytest.fixture
def game(new):
    return new("ffg", "add Kira\nadd Dax\nset table destiny_light=3\ndo Kira force-roll dice=2 --roll L,DD")


def answers(game, actor=None):
    return {one["id"]: one for question in game("show", actor)["waiting"] for one in question["answers"]}


def test_a_force_roll_waits_for_its_player_and_the_gm(game):
    (question,) = game("show", KIRA)["waiting"]
    assert (question["for"], question["text"]) == ("Kira", "The Force dice show 1 light and 2 dark")
    assert game("show")["waiting"] == [question]
    assert game("show", DAX)["waiting"] == game("show", AUDIENCE)["waiting"] == []
    use = answers(game)["use-force"]
    assert {one["name"]: one["high"] for one in use["arguments"]} == {"light": 1, "dark": 2}
    assert game.refused(f"{use['command']} dark=3", KIRA)["code"] == "bad-value"
    assert game.refused(f"{use['command']} dark=1", DAX)["code"] == "forbidden"
    game(f"{use['command']} dark=2", KIRA)
    assert (game["Kira"]["conflict"], answers(game)) == (2, {})
    assert game.refused(f"{use['command']} dark=1", KIRA)["code"] == "stale"


@pytest.mark.parametrize(
    "line",
    [
        "set Kira conflict+=1",
        "do Kira lie",
        "rename Kira Vesh",
        "do Dax force-roll",
        "next scene for=Dax",
        "void 3",
    ],
)
def test_a_question_outlives_what_does_not_bear_on_it(game, line):
    game.campaign.run("note table wait\n" * 40 + line)
    assert [one["entry"] for one in game("show", KIRA)["waiting"]] == [4]
    assert game("verify")["ok"]


@pytest.mark.parametrize(
    "line", ["do Kira use-force light=1", "answer Kira none", "next round", "start", "retire Kira", "void 4"]
)
def test_what_closes_a_roll_can_be_undone(game, line):
    game(line)
    assert answers(game) == {}
    game("undo")
    assert [*answers(game)] == ["use-force", "none"]
    assert game("verify")["ok"]


def test_a_secret_roll_waits_only_for_those_who_know_and_its_answer_is_secret_too(game):
    game("do Kira force-roll --roll D --secret")
    assert answers(game, KIRA) == {}
    game("do Kira force-roll --roll D --show-to Kira")
    game("answer Kira use-force dark=1", KIRA)
    assert "Use pips" in str(game("log", KIRA)) and "Use pips" not in str(game("log", DAX))


def test_a_toll_and_a_proposal_wait_in_the_same_way(new):
    game = new("d20")
    game.play("add Kira pending=ability")
    game("propose Kira award dark=1", KIRA)
    assert {"strength", "approve"} & {*answers(game, KIRA)} == {"strength"}
    game(answers(game, KIRA)["strength"]["command"], KIRA)
    game(answers(game)["approve"]["command"])
    assert answers(game) == {}


def test_a_force_roll_from_a_page_runs_its_rule_once(game, monkeypatch):
    runs, roll_pips = [], force.roll_pips
    monkeypatch.setattr(force, "roll_pips", lambda *given: runs.append(1) or roll_pips(*given))
    assert isinstance(game.service.change(warned(parse("do Kira force-roll dice=3")), KIRA), Done)
    assert len(runs) == 1


def test_a_reply_lists_a_question_once_and_a_script_only_as_it_ends(game):
    assert "waiting" not in game("do Kira lie")
    assert [one["for"] for one in game("do Dax force-roll --roll L")["waiting"]] == ["Dax"]
    replies = game.campaign.run("do Kira force-roll --roll L\ndo Dax force-roll --roll D")
    assert [bool(reply.waiting) for reply in replies] == [False, True]
