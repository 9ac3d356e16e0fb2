"""What a log hides stays hidden from players, and is not lost."""

import pytest

from gloam.campaign.actor import Actor
from tests.exchange.samples import xlsx
from tests.exchange.test_history import bring

PLAYER = Actor("player", "Sam", frozenset({1}))


@pytest.fixture
def game(new):
    return new("ffg players_see=all", "add Kira")


def read_by(game, actor=None):
    return str([game(line, actor) for line in ("log", "story Kira", "show")])


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "Notes (GM only)",
            "DM notes",
            "GM Notes",
            "gm_notes",
            "GMNotes",
            "Keeper's notes",
            "ST notes",
            "GM",
        ),
        *("Secret notes", "Private", "Secret", "Secrets", "Hidden", "Notes [private]", "GM-only", "Spoilers"),
        *("Notes - not for players", "Notes (for me)", "Comments (do not share)", "Behind the screen"),
        *("What really happened (GM)", "Dungeon Master’s remarks", "G.M. eyes only", "Notes 🔒"),
    ],
)
def test_a_column_for_the_gm_becomes_secret_notes(game, heading):
    bring(game, f"Session,Character,Deed,Notes,{heading}\n1,Kira,Lie,At the docks,He is her brother\n")
    assert "brother" in read_by(game) and "brother" not in read_by(game, PLAYER)
    assert "At the docks" in read_by(game, PLAYER) and game["Kira"]["conflict"] == 1


@pytest.mark.parametrize(
    ("heading", "hidden", "shown"),
    [
        *(
            ("Secret", "yes", "no"),
            ("Secret?", "x", ""),
            ("Hidden", "TRUE", "FALSE"),
            ("Is secret", "1", "0"),
        ),
        *(("GM only", "✓", ""), ("Private (y/n)", "Y", "N"), ("Hidden from players", "yes, for now", "")),
        *(("Visibility", "Secret", ""), ("Visibility", "GM", "Public"), ("Public", "no", "yes")),
        *(("Public?", "", "x"), ("Players know", "No", "Yes"), ("Visible to players", "FALSE", "TRUE")),
        *(("Status", "Hidden", "Done"), ("Tags", "combat, secret", "combat"), ("", "SECRET", "")),
        *(("Remarks", "[secret]", "a secret door"), ("Remarks", "GM only: mind", "the hidden base")),
        *(("Remarks", "Secret - for now", ""), ("Remarks", "(hidden)", ""), ("Remarks", "#secret", "")),
    ],
)
def test_a_marked_row_becomes_a_secret_entry(game, heading, hidden, shown):
    rows = [f'1,Kira,Sold the plans,3,To her brother,"{hidden}"', f'1,Kira,Lie,1,At the docks,"{shown}"']
    bring(game, "\n".join([f"Session,Character,Deed,Conflict,Notes,{heading}", *rows]))
    told = read_by(game, PLAYER)
    assert "brother" not in told and "plans" not in told and "At the docks" in told
    assert "Sold the plans: To her brother" in read_by(game) and game["Kira"]["conflict"] == 4


def test_marks_on_a_move_a_closing_row_and_a_note_for_the_table(game):
    rows = "1,Kira,Theft (secret),,,Her brother\n1,Kira,,4,,[hidden] brother\n2,Kira,,,60,Secret: brother\n"
    bring(game, f"Session,Character,Deed,Roll,Morality,Notes\n{rows}2,table,,,,GM: brother")
    assert "brother" not in read_by(game, PLAYER) and len(game("log --search brother")["entries"]) == 4
    assert game["Kira"]["morality"] == 60 and game("verify")["ok"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Session,Character,Deed,Conflict,Hidden Conflict\n1,Kira,Lie,1,\n1,Kira,Her brother,,3",
        "Session,Character,Deed,Conflict\n1,Kira,Lie,1\nGM only\n1,Kira,Her brother,3",
        "Session,Character,Deed,Conflict,Secret\n1: Her brother,Kira,Theft,3,x\n,Kira,Lie,1,",
        xlsx(
            [["Session", "Character", "Deed"], [1, "Kira", "Lie"]],
            [["Session", "Character", "Deed", "Conflict"], [1, "Kira", "Her brother", 3]],
            names=["Log", "GM"],
        ),
    ],
    ids=["a column", "a section", "a title", "a tab"],
)
def test_other_hidden_places(game, sheet):
    bring(game, sheet)
    assert "brother" in read_by(game) and "brother" not in read_by(game, PLAYER)
    assert game["Kira"]["conflict"] == 4 and "Lying" in read_by(game, PLAYER)


def test_a_sheets_own_secrets_are_not_shown_with_the_rest(game):
    bring(game, "Session,Character,Note,DM notes\n1,Kira,At the docks,Her brother", show_to="Kira")
    assert "At the docks" in read_by(game, PLAYER) and "brother" not in read_by(game, PLAYER)
