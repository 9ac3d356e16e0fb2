"""A table's old spreadsheet, played into a campaign."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloam import Refusal
from gloam.engine.dates import read_day
from gloam.exchange.history import Choices
from gloam.exchange.reading.contents import Upload
from tests.exchange.samples import import_history, xlsx
from tests.support import as_json, forecast

SHEET = """Session,Character,Deed,Conflict,Roll,Morality,Note
1,Kira,Lie,,,,To the dockmaster
1,Kira,Shoved a clerk,3,,,
1,Kira,,,9,,
2,Kira,Theft,3,,,
2,Kira,,,,53,
"""


@pytest.fixture
def game(new):
    return new("ffg", "add Kira \n add Dax")


def bring(game, text, dates=None, **options):
    choices = Choices(
        dates=dates, **{name: options.pop(name) for name in {*options} & {*Choices.__struct_fields__}}
    )
    data = text if isinstance(text, bytes) else text.encode()
    return as_json(import_history(game.service, Upload("old.csv", data), options, choices))


def refused(game, text, **options):
    before = game.state(), game("show")["revision"]
    with pytest.raises(Refusal) as caught:
        bring(game, text, **options)
    assert (game.state(), game("show")["revision"]) == before
    return caught.value


def arc(game, name="Kira"):
    return [(one["from"], one["to"]) for one in game(f"story {name}")["sessions"]]


def test_rows_become_entries_that_can_be_corrected_and_forecast_from(game, gloam, tmp_path):
    (tmp_path / "old.csv").write_text(SHEET)
    rehearsed = json.loads(gloam("import", "--history", "old.csv", "--dry-run", "--json").stdout)
    assert rehearsed["dry_run"] and game("show")["revision"] == 2
    done = json.loads(gloam("import", "--history", "old.csv", "--json").stdout)
    assert done["results"] == rehearsed["results"] and done["entry"] == rehearsed["entry"] == done["revision"]
    game.play("expect Kira morality=53 conflict=0 \n expect table session=2 in_session=false")
    assert arc(game) == [(50, 55), (55, 53)]
    entries = game("log")["entries"]
    assert [(die["face"], die["by"]) for one in entries for die in one["dice"]] == [(9, "hand")]
    assert [one["note"] for one in entries if one["note"]] == ["To the dockmaster", "Shoved a clerk"]
    assert "last 2 game sessions" in str(forecast(game.service, "Kira"))
    game(f"void {game('log --move lie')['entries'][0]['entry']}")
    assert arc(game) == [(50, 56), (56, 53)] and game("verify")["ok"]


@pytest.mark.parametrize(
    "text",
    [
        SHEET.replace(",", ";"),
        SHEET.replace(",", "\t").upper(),
        "\ufeffOur campaign\n\n" + SHEET.replace("\n", "\r\n\r\n") + "Total,,,6,,,\n",
        SHEET.replace("\n1,", "\nSession 1,", 1).replace("\n1,", "\n,").replace("\n2,", "\nS2,"),
        SHEET.replace("Lie,", "Lying for gain,1").replace("Conflict", "Amount").replace(",9,,", ",9.0,55,"),
        SHEET.replace("Session", "Date").replace("\n1,", "\n14/3/26,").replace("\n2,", "\n4/4/26,"),
        SHEET.replace("Conflict", "Conflict gained").replace("Morality", "Morality after"),
        "Session,Name,Conflict,Roll,Morality\n1,Kira,4,9,55\n2,Kira,3,,53\n",
        xlsx([line.split(",") for line in SHEET.splitlines()]),
    ],
    ids=range(9),
)
def test_other_ways_to_keep_the_same_sheet(game, text):
    bring(game, text)
    assert arc(game) == [(50, 55), (55, 53)] and game["Kira"]["conflict"] == 0


@pytest.mark.parametrize(
    ("row", "code", "says"),
    [
        ("3,Kyra,Lie,,,,", "unknown-name", "Did you mean Kira"),
        ("3,Ki,Lie,,,,", "unknown-name", "no name"),
        ("3,,Lie,,,,", "bad-file", "names no character"),
        ("3,Kira,Theift,,,,", "ambiguous", "looks like theft"),
        ("3,Kira,Pass the trials of redemption,,,,", "not-allowed", "not on the dark side"),
        ("3,Kira,,2,11,,", "bad-roll", "cannot show"),
        ("3,Kira,,,,200,", "bad-value", "1 to 100"),
        ("3,Kira,Sneered,some,,,", "bad-value", "whole number"),
        ("3,Kira & Dax,,,,50,", "bad-file", "one character's"),
    ],
)
def test_the_row_that_disagrees_is_named_and_nothing_is_kept(game, row, code, says):
    refusal = refused(game, SHEET + row)
    assert (refusal.code, refusal.details["row"]) == (code, 7) and says in refusal.message
    assert refusal.message.startswith("old.csv: Row 7: ")


@pytest.mark.parametrize(
    ("row", "morality", "conflict", "says"),
    [
        ("3,Kira,Sneered,,,,", 53, 0, "3 game sessions"),
        ("3,Kira,Theft,9,,,", 53, 9, "the sheet's Conflict 9 is taken"),
        ("3,Kira,Lie,,4,,", 56, 0, "3 game sessions"),
        ("3,Kira,,,4,,", 57, 0, "no roll, but it counts"),
        ("3,Kira,,2,4,60,", 60, 0, "Row 7: the rules give Kira Morality 55"),
        ("3,Kira,,2,14,65,", 65, 0, "its Roll does not fit"),
        ("3,Kira,Lie,,,52,", 52, 0, "3 game sessions"),
    ],
)
def test_a_row_that_the_rules_would_not_give_is_taken_as_it_stands(game, row, morality, conflict, says):
    assert says in " ".join(bring(game, SHEET + row)["lines"])
    game.play(f"expect Kira morality={morality} conflict={conflict} \n verify")


def test_each_closing_roll_goes_to_its_own_character_and_the_rest_keep_their_conflict(game):
    game("add Oona")
    reply = bring(game, 'Session,Who,Deed,Roll\n20,"Dax, Kira and Oona",Lie,\n20,Dax,,10\n20,Kira,,2\n')
    game.play("expect Kira morality=51 \n expect Dax morality=59 \n expect Oona morality=50 conflict=1")
    assert "Oona has no closing roll or score in game session 20, and keeps Conflict 1." in reply["lines"]
    assert game["table"]["session"] == 20 and game("verify")["ok"]


def test_a_score_needs_no_die_even_where_everyone_rolls(new):
    game = new("ffg-book")
    game.play("add Kira \n add Dax")
    bring(game, "Session,Character,Morality\n1,Kira,25\n")
    game.play("expect Kira morality=25 stage=dark \n expect Dax morality=50")


@pytest.mark.parametrize(
    ("rules", "text", "wanted"),
    [
        ("5e", "Session,Character,Deed,Amount,Score\n1,A,Minor evil,,1\n2,A,Arson,3,4", "score=4"),
        ("marks", "Session,Character,Deed,Light,Dark\n1,A,Kindness,2,\n1,A,Spite,,3", "light=2 dark=3"),
        ("d20", "Session,Character,Deed,Dark points\n1,A,Spite,3", "dark_points=3"),
        ("d6", 'Session,Character,Deed,Amount,Roll\n1,A,Spite,2,"6,1"', "points=2 stage=dark"),
        ("d6", "Session,Character,Deed,Amount,Dark Side Points\n1,A,Spite,2,2", "points=2 stage=light"),
        ("saga", "Session,Character,Deed,Amount\n1,A,Spite,3\n1,A,Amends,-1", "score=2"),
    ],
)
def test_other_rule_sets(new, rules, text, wanted):
    game = new(rules)
    game("add A")
    bring(game, text)
    game.play(f"expect A {wanted} \n verify")


def test_day_and_month_are_asked_for_only_where_nothing_tells(game):
    text = "Date,Character,Deed\n03/04/2026,Kira,Lie\n10/04/2026,Kira,Lie\n"
    refusal = refused(game, text)
    assert refusal.code == "ambiguous" and "3 April 2026 or 4 March 2026" in refusal.message
    assert refused(game, text + "13/04/2026,Kira,Lie\n04/14/2026,Kira,Lie").details["row"] == 5
    bring(game, text, "month-first")
    bring(game, text + "17/04/2026,Kira,Lie")
    days = [one["date"][5:] for one in game("story Kira")["sessions"]]
    assert days == ["03-04", "10-04", "04-03", "04-10", "04-17"]


def test_a_history_waits_for_the_game_session_and_is_no_party(game, gloam, tmp_path):
    (tmp_path / "old.csv").write_text(SHEET)
    assert "--history" in gloam("import", "old.csv").stderr
    game("start")
    assert refused(game, SHEET).code == "not-allowed"


SPELLINGS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%d 19:30:00", "%Y-%m-%dT19:30:00Z", "%d %B %Y", "%d-%b-%y"),
    *("%B %d, %Y", "%A, %B %dth, %Y", "%a %d %b %Y 7:30 PM", "%dth of %B %Y", "%b. %d %Y"),
)


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(SPELLINGS))
def test_days_as_people_spell_them(day, spelling):
    assert read_day(day.strftime(spelling)) == day == read_day(str((day - date(1899, 12, 30)).days))


@pytest.mark.parametrize("text", ["14 March", "31/02/2026", "soon", "1 Ju 2026", "²/²/2026", "3/4/2026"])
def test_what_is_no_one_day_is_refused(text):
    with pytest.raises(Refusal):
        read_day(text)


def test_wide_digits_number_a_session_and_two_columns_of_notes_are_joined(game):
    sheet = "Session,Character,Deed,Note,Remarks\n\uff11,Kira,Lie,One,Two\n1,Dax,Lie,,Three\n"
    import_history(game.service, Upload("old.csv", sheet.encode()))
    assert [(one["session"], one["note"]) for one in game("log --move lie")["entries"]] == [
        (1, "One; Two"),
        (1, "Three"),
    ]


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "NaN", "1E+00"])
def test_a_number_gone_wrong_is_no_title(game, cell):
    with pytest.raises(Refusal, match="Row 2: Its Session is"):
        import_history(game.service, Upload("old.csv", f"Session,Character,Deed\n{cell},Kira,Lie\n".encode()))


@pytest.mark.parametrize(
    "cell", ["about 1", "1?", "~1", "1 or 2", "1-2", "1.5", "1 (cont.)", "March 14?", "?"]
)
def test_an_unsure_session_is_no_title_among_numbers_or_dates(game, cell):
    for first in ("1", "Session 1: The docks", "14/3/2026"):
        refusal = refused(game, f"Session,Character,Deed\n{first},Kira,Lie\n{cell},Dax,Lie\n{cell},Kira,Lie")
        assert (refusal.code, refusal.details["row"]) == ("ambiguous", 3)
        assert f'Its Session, "{cell}", is no plain number or date' in refusal.message


@pytest.mark.parametrize(
    "cells", [("The docks", "Order 66"), ("1", "Interlude"), ("1", "2: Order 66"), ("1.1", "1.2")]
)
def test_a_title_with_a_number_or_among_numbers_is_a_game_session(game, cells):
    sheet = "Session,Character,Deed\n" + "".join(f"{cell},Kira,Lie\n" for cell in cells)
    assert bring(game, sheet)["sessions"] == 2


def test_the_shell_says_how_it_reads_and_how_to_answer(game, gloam, tmp_path):
    def said(*words):
        done = gloam("import", "old.csv", *words)
        return " ".join((done.stdout + done.stderr).split())

    (tmp_path / "old.csv").write_text("Session,Name,Event,Morality\n1,Oona,Coersion,\n2,Oona,,+5")
    assert "--history" in said()
    assert "--column D=change or --column D=score" in said("--history")
    options = ["--history", "--column", "morality=change"]
    assert "--read Coersion=coercion or --read Coersion=note" in said(*options)
    assert "--add" in said(*options, "--read", "Coersion=coercion")
    assert "D (Morality): the change of Morality" in said(*options, "--read", "Coersion=coercion", "--add")
    game.play("expect Oona morality=55 conflict=0")


def test_a_first_row_with_no_game_session_is_not_put_in_another(game):
    assert "neither its game session" in refused(game, "Session,Name,Deed\n,Kira,Lie\n2,Kira,Lie").message
