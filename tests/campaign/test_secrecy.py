import json

import pytest

from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.restoring import restore
from tests.exchange.samples import exported
from tests.support import Game

KIRA = Actor("player", "Kira's player", frozenset({1}))
DAX = Actor("player", "Dax's player", frozenset({2}))


@pytest.fixture
def game(new):
    return new("ffg", "add Kira\nadd Dax\nadd Tarn npc=true\nset table destiny_light=3")


def read(game, actor=KIRA):
    return json.dumps(game("log", actor))


@pytest.mark.parametrize(
    "script",
    [
        "do Tarn lie --note spy\namend 5 do Kira lie",
        "do Tarn lie --note spy\namend 5 do Kira lie --note spy",
        "do Tarn lie --note spy\namend 5 do Dax lie\namend 5 do Kira lie\ninsert 5 next scene",
        "do Kira,Tarn lie --note spy\namend 5 do Kira lie",
        "propose Tarn lie --note spy\napprove 1 Kira lie",
    ],
)
def test_a_note_on_an_npc_stays_hidden_when_its_deed_goes_to_another(game, script):
    game.play(script)
    assert ("Lying" in read(game), "spy" in read(game)) == (True, False)
    assert game("log --entry 5")["entries"][0]["note_hidden"]
    game("reveal 5")
    assert "spy" in read(game)
    assert game("verify")["ok"]


@pytest.mark.parametrize(
    "script",
    [
        "note Tarn spy\namend 5 note table spy",
        "do Tarn lie --note spy\namend 5 do table flip side=light",
        "propose Tarn lie --note spy\nset Tarn npc=false\napprove 1",
        "do Dax lie\nset Dax npc=true\namend 5 do Dax lie --note spy\nset Dax npc=false",
    ],
)
def test_other_ways_out_of_an_npc_s_entry_publish_nothing(game, script):
    game.play(script)
    assert "spy" not in read(game)


def test_a_new_note_typed_with_the_amendment_is_public(game):
    game.play("do Tarn lie --note spy\namend 5 do Kira lie --note dockmaster")
    assert "dockmaster" in read(game)


def test_a_player_signs_with_the_names_that_the_reader_may_see(game):
    game("do table flip side=light", DAX)
    game("rename Dax Vesh")
    assert game("log --entry 5", KIRA)["entries"][0]["author"] == "Vesh's player"
    game("set Vesh npc=true")
    assert game("log --entry 5", AUDIENCE)["entries"][0]["author"] == "A player"


@pytest.mark.parametrize(
    "line",
    [
        "do Tarn lie",
        "do Dax,Tarn lie --note both",
        "propose Tarn lie",
        "set Dax morality=40",
        "amend 4 note Tarn x",
    ],
)
def test_a_secret_that_no_player_can_be_shown_is_refused(game, line):
    assert "no player can be shown" in game.refused(f"{line} --show-to Kira")["message"]


def test_the_log_says_shown_only_of_what_is(game):
    game("do Dax lie --show-to Kira")
    assert game("log --last 1")["entries"][0]["shown_to"] == ["Kira"]
    game("amend 5 do Tarn lie")
    assert "shown_to" not in game("log --entry 5")["entries"][0]


@pytest.mark.parametrize("answer", ["approve 1", "decline 1"])
def test_an_answered_proposal_waits_again_after_undo(game, answer):
    game("propose Kira theft --secret --note keys")
    waiting = game("proposals")["proposals"]
    game(answer)
    answered = game("proposals")["settled"]
    game("undo")
    assert game("proposals")["proposals"] == waiting
    game("redo")
    assert (game("proposals")["proposals"], game("proposals")["settled"]) == ([], answered)
    assert game("verify")["ok"]


def test_an_export_holds_proposals_and_prepared_moves(game, tmp_path):
    game("propose Kira lie --note mine", KIRA)
    game.play("propose Tarn theft --note spy\npropose Dax lie\ndecline 3")
    (tmp_path / "all.json").write_text(exported(game, "json"), encoding="utf-8")
    restore(tmp_path / "all.json", tmp_path / "again.gloam")
    with CampaignService(tmp_path / "again.gloam") as service:
        assert Game(service)("proposals") == game("proposals")
