"""One call makes a change, and ends in one of four ways."""

import pytest

from gloam import Refusal
from gloam.campaign.actor import Actor
from gloam.campaign.request import VERB_MODULES, VERBS, Confirmation, DieNeeded, Done, Query, Request, verb
from gloam.campaign.verbs.mend import Amend
from gloam.campaign.verbs.parsing import parse
from gloam.campaign.verbs.party import Set
from gloam.campaign.verbs.play import Do, End, Start
from gloam.engine.edits import Edit
from gloam.engine.refusal import WayOut
from tests.support import warned


@pytest.fixture
def game(new):
    return new("ffg dice=ask trigger=off", "add A \n add B \n add A,B \n start --roll L,L,L")


def test_names_in_a_typed_command_are_never_joined_or_split(game):
    for who in (("A", "B"), ("A,B",)):
        done = game.service.change(Request.of(Do(who, "lie")))
        assert tuple(result.name for result in done.reply.results) == who


def test_a_whole_name_is_no_prefix(game):
    game("add Kiran")
    with pytest.raises(Refusal) as caught:
        game.service.change(Request.of(Do(("Kira",), "lie")))
    assert caught.value.code == "unknown-name"


def test_dice_are_asked_for_one_by_one_and_each_face_stays_with_its_die(game):
    game("do A lie"), game("do B lie"), game("do A,B lie")
    needed = game.service.change(Request.of(End()))
    assert isinstance(needed, DieNeeded) and needed.asked.label.startswith("A: the d10")
    again = game.service.change(needed.request.with_face("11"))
    assert (again.asked, again.problem) == (needed.asked, "That die shows 1 to 10.")
    needed = game.service.change(again.request.with_face("9"))
    assert game.service.change(needed.request.without_last_face()).asked.label.startswith("A: ")
    game("retire A")  # so the 9 must not go to B
    needed = game.service.change(needed.request)
    assert needed.asked.label.startswith("B: ")
    done = game.service.change(game.service.change(needed.request.with_face("2")).request.with_face(None))
    assert [(die.who, die.by) for die in done.reply.dice] == [("B", "hand"), ("A,B", "gloam")]
    assert game["B"]["morality"] == 51


def test_a_risk_waits_to_be_confirmed_and_a_plain_deed_does_not(game):
    before, fall = game.state(), Request.of(Set("A", (Edit("morality", "20"),)))
    asked = game.service.change(warned(fall))
    assert isinstance(asked, Confirmation) and game.state() == before
    assert [(risk.name, risk.stage, risk.certain) for risk in asked.risks] == [("A", "dark", True)]
    assert isinstance(game.service.change(asked.request), Done) and game["A"]["stage"] == "dark"
    assert isinstance(game.service.change(warned(Request.of(Do("B", "lie")))), Done)


def test_a_correction_is_previewed_and_then_holds_only_for_that_revision(game):
    entry = game("do A lie")["entry"]
    asked = game.service.change(warned(Request.of(Amend(entry, Request.of(Do(("B",), "lie"))))))
    assert asked.preview.dry_run and game["A"]["conflict"] == 1
    game("do A lie")
    asked = game.service.change(asked.request)
    assert asked.again and asked.preview.dry_run and game["B"]["conflict"] == 0
    assert isinstance(game.service.change(asked.request), Done) and game["B"]["conflict"] == 1


def test_a_repeat_under_one_key_says_that_it_is_one(game):
    outcomes = [game.service.change(Request.of(Do("A", "lie")), key="k") for _ in range(2)]
    assert [one.repeated for one in outcomes] == [False, True] and game["A"]["conflict"] == 1


def test_a_deed_is_one_write_transaction(game):
    statements = []
    game.service._ledger.db.set_trace_callback(statements.append)
    game.service.change(warned(Request.of(Do("A", "lie"))), key="k")
    assert [one for one in statements if one.startswith(("BEGIN", "COMMIT"))] == ["BEGIN IMMEDIATE", "COMMIT"]


def test_a_player_cannot_pass_a_face_off_as_gloams(game):
    game("rules player_dice=true")
    player = Actor("player", "A's player", frozenset({1}))
    needed = game.service.change(Request.of(Do("A", "force-roll")), player)
    with pytest.raises(Refusal) as caught:
        game.service.change(needed.request.with_face("~LL"), player)
    assert caught.value.code == "forbidden"


def test_a_way_out_is_data(game):
    with pytest.raises(Refusal) as caught:
        game.service.change(Request.of(Start()))
    assert WayOut("end") in caught.value.text.parts and caught.value.message.endswith("with `end`.")


def test_a_verb_is_declared_in_one_place(game, monkeypatch):
    monkeypatch.setattr("gloam.campaign.request.VERB_MODULES", [*VERB_MODULES, __name__])

    @verb("Look", "count", options=(), least="viewer")
    class Count(Query, frozen=True):
        """Count the party."""

        def run(self, tx):
            return len(tx.visibility.everyone())

    try:
        assert game.service.execute(parse("cou")) == game.service.ask(Count()) == 3
        assert "count" in VERBS
    finally:
        del VERBS.declared["count"]
