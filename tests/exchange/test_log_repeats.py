"""A log is one change, and no row of it counts twice."""

import io

import pytest

from gloam.campaign.request import Request
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.archive import restore_export
from gloam.exchange.history import Choices, LogSheet
from gloam.exchange.importing import read_party
from gloam.exchange.reading.contents import Upload
from tests.exchange.samples import exported
from tests.exchange.test_history import arc, bring, refused
from tests.support import Game

HEADER = "Session,Character,Deed,Roll,Triggered\n"
FIRST = "1,Kira,Lie,,\n1,Kira,,6,\n2,Kira,Lie,,yes\n"
MORE = "2,Kira,Lie,,\n2,Kira,,5,\n3,Kira,Theft,9,\n"


@pytest.fixture
def game(new):
    return new("ffg", "add Kira \n add Dax")


def test_one_undo_takes_back_a_whole_log_and_one_redo_restores_it(game):
    before = game.state()
    assert bring(game, HEADER + FIRST + MORE)["entries"] > 10
    after = game.state()
    game("undo")
    assert game.state() == before and game("verify")["ok"]
    game("redo")
    assert game.state() == after and game("verify")["ok"]
    assert not bring(game, HEADER + FIRST + MORE)["entries"]
    game("undo")
    bring(game, HEADER + FIRST + MORE)
    assert game.state() == after and game("verify")["ok"]


def test_an_import_under_a_key_is_made_once(game):
    log = Upload("old.csv", b"Session,Character,Deed\n1,Oona,Lie")
    readers = {
        "log": lambda: LogSheet(game.service, log, Choices(add=True)).action(),
        "party": lambda: read_party(game.service, [Upload("a", b"name\nVex")], update=False, encoding=None),
    }
    for key, read in readers.items():
        first, again = (game.service.change(Request.of(read()), key=key) for _ in range(2))
        assert again.repeated and again.reply.lines == first.reply.lines
        assert again.reply.revision == game("show")["revision"]


def test_a_sheet_that_has_grown_adds_only_what_is_new(game):
    bring(game, HEADER + FIRST)
    bring(game, HEADER + FIRST + MORE)
    assert arc(game) == [(50, 55), (55, 61), (61, 68)] and game("verify")["ok"]


def test_another_characters_sheet_shares_the_game_sessions(game):
    bring(game, HEADER + FIRST + MORE)
    bring(game, HEADER + (FIRST + MORE).replace("Kira", "Dax"))
    game.play("expect Dax morality=68 \n expect Kira morality=68 \n expect table session=3")


def test_rows_are_known_after_a_correction_a_rename_and_an_export(game, tmp_path):
    bring(game, HEADER + FIRST + MORE)
    game(f"void {game('log --move lie')['entries'][1]['entry']}")
    game('amend 3 start title="The docks" opening=false')
    game("rename Kira Kyra")
    restore_export(io.BytesIO(exported(game, "json").encode()), "it", tmp_path / "again")
    with CampaignService(tmp_path / "again") as service:
        sheet = (HEADER + FIRST + MORE).replace("Kira", "Kyra").replace("Lie", "Lying for gain")
        assert not bring(Game(service), sheet)["entries"] and Game(service)("verify")["ok"]


@pytest.mark.parametrize(
    ("then", "now", "played"),
    [
        (FIRST, FIRST.replace(",6,", ",7,"), ""),
        (FIRST, f"1,Kira,Theft,,\n{FIRST}", ""),
        ("2,Kira,Lie,6,\n", "1,Kira,Lie,3,\n2,Kira,Lie,6,\n", ""),
        (FIRST, f"{FIRST}3,Kira,Lie,,\n", "start opening=false \n end skip=Kira"),
        ("", FIRST, "start opening=false \n end \n start opening=false \n end"),  # as release 1.1.0 imported
    ],
    ids=range(5),
)
def test_a_sheet_that_disagrees_with_the_earlier_import_is_asked_about(game, then, now, played):
    if then:
        bring(game, HEADER + then)
    game.play(played)
    kira, session = game["Kira"], game["table"]["session"]
    assert refused(game, HEADER + now).details["option"] == "overlap"
    assert bring(game, HEADER + now, overlap="skip")["left"] and game["Kira"] == kira
    assert bring(game, HEADER + now, overlap="append")["entries"] and game["table"]["session"] > session
