import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloam.campaign.view.span import Span
from gloam.exchange.reading.cells import harmless_text, plain_text
from gloam.rules.house import playable_rules
from tests.exchange.samples import bring, exported

FORMULAS = ("=1+1", "+A1", "-2+3", "@SUM(A1)", "'=x", 'a;=HYPERLINK("b")', "\uff1d1", "-")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def runs(cell):
    return cell.lstrip(' "').startswith(tuple("=+-@\uff1d")) and not cell.lstrip("-").isdigit()


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_a_party_that_has_played_imports_again_unchanged(new, played, house):
    game = played
    if game["table"]["in_session"] and house.base == "ffg":
        game("end")  # a sheet does not hold the night's Obligation roll
    sheet, party, copy = exported(game, "csv", party=True), game("show")["characters"], new(house.name)
    assert bring(copy, sheet)["left"] == []
    assert (copy("show")["characters"], exported(copy, "csv", party=True)) == (party, sheet)
    assert bring(game, sheet, update=True)["results"] == []


def test_a_creature_keeps_its_lack_of_a_level(new):
    game, copy = new("marks"), new("marks")
    game("add Imp hd=4 alignment=evil")
    bring(copy, exported(game, "csv", party=True))
    assert copy["Imp"] == game["Imp"]


def test_no_cell_can_run_as_a_formula_and_names_still_come_back(new):
    game, copy = new(), new()
    for text in (*FORMULAS, "Total", "# 5", "name"):
        game(["add", "--note", text, "--", text, f"strengths={text}"])
    for text in (exported(game, "csv"), exported(game, "csv", party=True)):
        for separator in ",;":
            cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
            assert list(filter(runs, cells)) == []
    bring(copy, exported(game, "csv", party=True))
    assert copy("show")["characters"] == game("show")["characters"]


@given(st.text("=+-@;' \"a"))
def test_guarding_a_text_can_be_taken_back(text):
    assert plain_text(harmless_text(text)) == text
    assert not any(map(runs, harmless_text(text).split(";")))


def test_the_log_has_a_row_for_each_entry_that_stands(new):
    game = new()
    game.play("add Kira\nstart --roll L,50\ndo Kira theft\nundo\ndo Kira lie --note Twice\nend --roll 7")
    log = rows(exported(game, "csv", span=Span(session=1)))
    assert [(row["entry"], row["command"]) for row in log] == [
        ("2", "start"),
        ("5", "do Kira lie"),
        ("6", "end"),
    ]
    assert (log[1]["characters"], log[1]["note"], log[2]["dice"]) == ("Kira", "Twice", "Kira: morality d10 7")
    assert log[2]["outcome"] == " | ".join(game("log --entry 6")["entries"][0]["lines"])


def test_for_players_the_party_has_no_npc_and_no_numbers(new):
    game = new()
    game.play("add Kira morality=63\nadd Vale npc=true")
    (kira,) = rows(exported(game, "csv", party=True, for_players=True))
    assert {key: cell for key, cell in kira.items() if cell} == {
        "name": "Kira",
        "stage": "light",
        "npc": "false",
        "absent": "false",
    }


def test_players_factions_and_groups_go_both_ways(new):
    game, copy = new(), new()
    assert bring(game, 'Character,Player,Faction,Group\nAna,Sam,Rebels,"Tuesday, Docks"\nBen,,,Docks\n')[
        "left"
    ] == ["file: Ana and Ben: not found, and so assumed: Morality 50"]
    sheet = exported(game, "csv", party=True)
    assert [(row["player"], row["groups"]) for row in rows(sheet)] == [
        ("Sam", "Rebels, Tuesday, Docks"),
        ("", "Docks"),
    ]
    bring(copy, sheet)
    assert copy("show")["characters"] == game("show")["characters"]
