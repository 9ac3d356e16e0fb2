"""What a player may do and see, whichever interface they use."""

import json
import re

import pytest

from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.view.table import ReadTable

KIRA = Actor("player", "Kira's player", frozenset({1}))
READS = ("show", "log", "moves", "moves Dax", "show Dax", "log Dax", "proposals")


@pytest.fixture
def game(new):
    return new(
        "ffg",
        """
        add Kira morality=41
        add Dax morality=63
        add Darvo npc=true morality=13
        start --roll LL,L,40 --secret
        do Dax murder amount=777
        do Kira lie --secret --note whisper
        do Darvo,Kira theft --note "with Darvo"
        set Dax conflict=888
        amend 5 do Dax murder amount=999""",
    )


def all_that_is_seen(game, actor=KIRA):
    return json.dumps([game(read, actor) for read in READS], ensure_ascii=False)


@pytest.mark.parametrize("players_see", ["own", "all", "stages"])
def test_npcs_and_secrets_never_reach_a_player(game, players_see):
    game(f"rules players_see={players_see}")
    seen = re.sub(r'"labels": {.*?}', "", all_that_is_seen(game))  # which are the same on every card
    assert [word for word in ("Darvo", "whisper", "777", "riggered") if word in seen] == []
    assert ("888" in seen, "999" in seen) == (players_see == "all",) * 2
    characters = game("show", KIRA)["characters"]
    assert characters["Dax"]["stage"] == "light"
    assert characters["Kira"].get("conflict") == (None if players_see == "stages" else 3)


def test_a_shared_screen_sees_stages_alone(game):
    assert {key for hero in game("show", AUDIENCE)["characters"].values() for key in hero} == {
        "stage",
        "npc",
        "absent",
        "retired",
        "id",
        "groups",
        "player",
    }
    assert game.refused("do table flip side=light", AUDIENCE)["code"] == "forbidden"


def test_names_resolve_only_among_those_seen(game):
    assert list(game("show Da", KIRA)["characters"]) == ["Dax"]
    error = game.refused("show Darv", KIRA)
    assert (error["code"], "Darvo" in error["message"]) == ("unknown-name", False)


@pytest.mark.parametrize(
    "line",
    [
        "do Kira lie",
        "do Dax force-roll",
        "do Kira,Dax force-roll",
        "do Kira force-roll --roll LL",
        "do Dax force-roll --dry-run",
        "do Kira force-roll --secret",
        "propose Dax lie",
        "set Kira morality=99",
        "UNDO",
        "amend 5 do Kira force-roll",
        "approve 1",
        "log --all",
        "rules",
        "verify",
        "end",
    ],
)
def test_a_player_may_not(game, line):
    assert game.refused(line, KIRA)["code"] == "forbidden"


def test_a_player_spends_for_themselves(game):
    game("do Kira use-force dark=1", KIRA)
    game("do table flip side=light", KIRA)
    game("rules player_dice=true")
    assert game("do Kira force-roll --roll LL", KIRA)["dice"][0]["by"] == "hand"
    assert game("log --last 1")["entries"][0]["author"] == "Kira's player"
    game.play("expect table destiny_light=1 \n expect Kira conflict=4")


def test_a_remote_gm_names_no_file(game):
    for line in ("rules --file house.toml", 'amend 5 "rules --file house.toml"'):
        assert game.refused(line, Actor("gm", "GM"))["code"] == "forbidden"


def test_a_proposal_is_approved_edited_or_declined(game):
    for _ in range(3):
        game('propose Kira theft --note "The speeder"', KIRA)
    assert game.refused("propose Kira theft amount=9", KIRA)["code"] == "bad-value"
    assert game("proposals", Actor("player", "Dax's player", frozenset({2})))["proposals"] == []
    game.play("""
        expect Kira conflict=3
        approve 1
        refused unknown-proposal approve 1
        approve 2 Kira lie
        decline 3
        expect Kira conflict=6""")
    assert game("log --last 1")["entries"][0]["note"] == "The speeder"
    assert [one["status"] for one in game("proposals", KIRA)["settled"]] == ["approved"] * 2 + ["declined"]


def test_the_gm_is_told_what_secret_does_not_hide(game):
    assert "only its effect" in game("do Kira lie --secret")["lines"][-1]


@pytest.mark.parametrize("leaving", ["retire Kira", "set Kira npc=true"])
def test_a_player_whose_character_has_left_play_makes_no_move_for_the_table(game, leaving):
    game(leaving)
    for verb in ("do", "propose"):
        assert game.refused(f"{verb} table flip side=light", KIRA)["code"] == "forbidden"
    assert {move["allowed"] for move in game("moves table", KIRA)["moves"]} == {False}
    assert game("do table flip side=light", Actor("player", "a player of two", frozenset({1, 2})))["ok"]


@pytest.mark.parametrize("secrets", [0, 6, 7, 12, 40])
def test_the_table_shows_a_player_their_latest_entries_behind_any_run_of_secrets(new, secrets):
    game = new("ffg")
    game.campaign.run("add Kira\n" + "do Kira lie\n" * 8 + "do Kira theft --secret\n" * secrets)
    assert [told.entry for told in game.service.ask(ReadTable(), KIRA).latest] == [9, 8, 7, 6, 5, 4]
