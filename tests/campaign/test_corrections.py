import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def game(new):
    return new(
        "ffg trigger=off",
        """
        add Kira
        add Dax morality=72
        start --roll L,L
        do Kira theft --note "The speeder"
        do Dax lie
        end --roll 9,4
        start --roll D,D
        do Kira use-force dark=1""",
    )


def story(game, options=""):
    return [(told["entry"], told["command"], told["status"]) for told in game(f"log {options}")["entries"]]


def closing_dice(game):
    return [(die["for"], die["face"]) for die in game("log --entry 6")["entries"][0]["dice"]]


def test_a_face_stays_with_its_character_and_comes_back(game):
    reply = game("void 4")
    assert [(die["for"], die["face"]) for die in reply["correction"]["set_aside"]] == [("Kira", 9)]
    assert closing_dice(game) == [("Dax", 4)]
    game.play("expect Kira morality=50 \n expect Dax morality=75")
    assert game("insert 5 do Kira lie")["dice"] == []
    assert closing_dice(game) == [("Kira", 9), ("Dax", 4)]
    game.play("expect Kira morality=58 \n verify")


def test_amend_keeps_the_number_and_the_note(game):
    reply = game("amend 4 do Dax theft")
    assert (reply["entry"], reply["results"][1]["changes"]) == (9, {"morality": [75, 73]})
    told = game("log --entry 4")["entries"][0]
    assert (told["command"], told["note"], told["corrected_by"]) == ("do Dax theft", "The speeder", 9)
    assert [number for number, *_ in story(game)] == list(range(1, 9))
    assert (4, "do Kira theft", "replaced") in story(game, "--all")
    assert story(game, "--all")[-1] == (9, "amend 4 do Dax theft", "meta")


def test_roll_gives_the_entrys_own_dice(game):
    game.play("amend 6 end --roll 1,10 \n expect Kira morality=49 \n expect Dax morality=81 \n verify")


def test_a_die_newly_needed_is_given_asked_for_or_rolled(new):
    game = new("ffg trigger=off")
    game.play("add Kira \n start --roll L \n end")
    back = "insert 3 do Kira theft"
    error = game.refused(f"{back} --later-roll 11")
    assert (error["code"], error["entry"]) == ("bad-roll", 3)
    game("rules dice=ask")
    error = game.refused(back)
    assert (error["code"], error["die"]["for"], error["later"]) == ("needs-roll", "Kira", True)
    game.play(f"{back} --later-roll 7 \n expect Kira morality=55 \n undo \n rules dice=auto")
    rolled = game(back)["dice"][-1]
    assert (rolled["for"], rolled["by"]) == ("Kira", "gloam")
    assert game["Kira"]["morality"] == 48 + rolled["face"]


def test_what_start_gave_stands_unless_full(game):
    game.play("amend 5 do Dax torture \n expect Dax stage=light \n expect table destiny_dark=3 \n undo")
    error = game.refused("amend 5 do Dax torture --full")
    assert (error["code"], error["entry"]) == ("later-refused", 8)
    reply = game("amend 5 do Dax torture --full --skip-refused")
    assert [problem["entry"] for problem in reply["correction"]["refused"]] == [8]
    game.play("expect table destiny_dark=2 \n expect Kira conflict=0 \n verify")
    assert (8, "do Kira use-force dark=1", "skipped") in story(game, "--all")


def test_a_dry_run_shows_who_changes_and_what_would_be_refused(game):
    before = game.state(), story(game, "--all")
    reply = game("amend 5 do Dax torture --full --dry-run")
    assert reply["lines"][0].startswith("Amends entry 5: Dax: Lying for gain → Dax: Torture")
    assert reply["results"][1]["changes"] == {"stage": ["paragon", "light"], "morality": [75, 66]}
    assert [problem["entry"] for problem in reply["correction"]["refused"]] == [8]
    assert (game.state(), story(game, "--all")) == before


def test_a_dry_run_gives_chances_for_dice_that_it_would_need(new):
    game = new("ffg trigger=off")
    game.play("add Kira morality=33 \n start --roll L \n end")
    reply = game("insert 3 do Kira cruelty amount=7 --dry-run")
    assert reply["chances"]["Kira"] == {"dark": 0.3, "light": 0.7}


@pytest.mark.parametrize("correction", ["void 4", "amend 4 do Dax murder", "insert 4 do Kira murder"])
def test_a_correction_is_undone_but_never_corrected(game, correction):
    before = game.state(), game("log")["entries"]
    number = game(correction)["entry"]
    after = game.state(), game("log")["entries"]
    assert game.refused(f"void {number}")["code"] == "not-correctable"
    undo = game("undo")["entry"]
    assert (game.state(), game("log")["entries"]) == before
    assert game.refused(f"amend {undo} end")["code"] == "not-correctable"
    game.play("verify \n redo \n verify")
    assert (game.state(), game("log")["entries"]) == after


def test_replay_uses_the_settings_in_force_at_each_point(new):
    new().play("""
        add Kira
        do Kira inaction
        rules deeds.lie=5
        do Kira lie
        amend 2 do Kira lie
        expect Kira conflict=6
        void 3
        expect Kira conflict=2""")


def test_a_correction_takes_todays_names(game):
    game.play("rename Kira Vesh \n amend 5 do Vesh lie \n expect Vesh morality=56 \n verify")


def test_a_correction_also_takes_the_names_of_that_time(game):
    game.play("rename Kira Vsh \n amend 9 rename Kira Vesh \n amend 5 do Kira lie \n expect Vesh morality=56")
    assert story(game)[-1] == (9, "rename Kira Vesh", "live")
    game.play("add Kira \n insert 5 do Kira lie \n expect Vesh morality=55 \n expect Kira morality=50")


def test_one_added_earlier_keeps_their_later_deeds(game):
    game.play("add Zed \n do Zed theft")
    assert [one["entry"] for one in game.refused("insert 3 add Zed")["refused"]] == [9]
    game.play("insert 3 add Zed morality=60 --skip-refused \n expect Zed morality=60 conflict=2 \n verify")


def test_a_command_goes_in_before_an_entry_that_no_longer_stands(game):
    correction = game("void 4")["entry"]
    assert "insert 4" in game.refused("amend 4 do Kira lie")["message"]
    game.play("insert 4 do Kira lie \n expect Kira morality=58")
    assert game(f"insert {correction} do Kira resolve --dry-run")["chances"]["Kira"] == {"light": 1}
    game.play(f"insert {correction} do Dax lie \n expect Dax conflict=1 \n verify")


def test_a_face_that_was_overruled_never_comes_back(new):
    game = new("d20 dice=ask")
    game.play("add Kira dark_points=50 \n do Kira award dark=1 --roll 19")
    assert game("amend 2 do Kira award dark=1 --roll 20")["correction"]["set_aside"] == []
    assert game.refused("amend 2 do Kira award dark=2")["code"] == "needs-roll"
    assert [die["face"] for die in game("amend 2 do Kira lose amount=1")["correction"]["set_aside"]] == [20]


def test_an_amended_move_gives_its_amount(game):
    assert game("amend 8 do Kira use-force dark=2")["amount"] == 2


@pytest.mark.parametrize(
    "line", ["undo", "void 4", "amend 6 end --roll 1,2", "insert 4 do Dax lie", "end --roll 3"]
)
def test_a_dry_run_with_every_face_is_the_exact_reply(game, line):
    game("rename Kira Vesh")
    foreseen, reply = game(f"{line} --dry-run"), game(line)
    assert {key: foreseen[key] for key in reply} == reply | {"revision": 9}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("void 99", "unknown-entry"),
        ("void 0", "unknown-entry"),
        ("void x", "bad-value"),
        ("void 1", "later-refused"),
        ("void 4 --later-roll 3", "bad-roll"),
        ("insert 1 do Kira lie", "unknown-name"),
        ("amend 4 undo", "usage"),
        ("amend 4 void 5", "usage"),
    ],
)
def test_a_correction_that_cannot_be_made(game, line, code):
    assert game.refused(line)["code"] == code


def stored_by_other_rules(game):
    """As if the Gloam that wrote the file had priced theft differently."""
    with closing(sqlite3.connect(game.path)) as db, db:
        db.execute("""UPDATE tellings SET body = replace(body, '"theft"', '"lie"') WHERE entry = 4""")


def test_verify_reports_a_difference_and_changes_nothing(game):
    assert game("verify")["entries"] == 8
    stored_by_other_rules(game)
    error = game.refused("verify")
    assert error["differences"] == [{"entry": 4, "message": "Kira has conflict 2 stored and 1 replayed."}]


def test_a_correction_reports_what_an_upgrade_alone_changes(game):
    stored_by_other_rules(game)
    reply = game("amend 3 start --roll LL,L")
    assert reply["correction"]["upgrade"] == ["Kira: Morality 57 → 58"]
