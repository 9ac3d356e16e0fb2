"""What was hidden because a character was an NPC stays hidden once they are one no more."""

import json
import re
import shutil
from contextlib import ExitStack, suppress
from random import Random

import msgspec
import pytest

from gloam import Refusal
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import ReadLog
from gloam.ledger.hiding import mark_hidden
from tests.effort import effort
from tests.support import ROOT, Game, new_game, run_gloam

# Gloam 1.0.0 played spy.txt to make spy.gloam, and wrote the two exports.
OLD = ROOT / "tests/fixtures/once-npc"
SCRIPT = (OLD / "spy.txt").read_text(encoding="utf-8")
SECRETS = re.compile("a spy|7351|6277|Torture|Cruelty|cruelty|urder|Force dice|force-roll|as an NPC")
KIRA, DAX, TARN = (Actor("player", "a player", frozenset({character})) for character in (1, 2, 3))


@pytest.fixture
def opened(tmp_path):
    with ExitStack() as stack:
        yield lambda name: Game(stack.enter_context(CampaignService(tmp_path / name)))


@pytest.fixture(scope="module", params=["new", "new export", "format 1", "old export"])
def played(request, tmp_path_factory):
    """The file of the spy's campaign, by each way that it can come to be."""
    folder, export = tmp_path_factory.mktemp("spy"), OLD / "spy.json"
    if request.param == "format 1":
        return OLD / "spy.gloam"
    if request.param != "old export":
        with new_game(folder / "new.gloam", "ffg ceiling=9000 players_see=all").campaign as campaign:
            campaign.run(SCRIPT)
        if request.param == "new":
            return campaign.path
        export = folder / "new.json"
        run_gloam(folder, "export", "--format", "json", "-o", export, "-c", campaign.path).check_returncode()
    run_gloam(folder, "restore", export, "-c", "spy.gloam").check_returncode()
    return folder / "spy.gloam"


@pytest.fixture
def game(played, opened, tmp_path):
    return opened(shutil.copy(played, tmp_path))


def leaked(game):
    reads = [ReadLog(last=99), *(ReadLog(entry=number) for number in range(1, 20))]
    logs = [game.service.ask(read, who) for read in reads for who in (KIRA, TARN, AUDIENCE)]
    return SECRETS.findall(msgspec.json.encode(logs).decode())


def test_the_past_stays_hidden_and_later_entries_are_public(game):
    assert leaked(game) == []
    assert [entry["entry"] for entry in game("log Tarn", KIRA)["entries"]] == [7, 10, 11]
    (shared,) = game("log --entry 7", KIRA)["entries"]
    assert "Tarn" not in json.dumps(shared) and shared["lines"][0].startswith("Kira: Lying")
    assert game("log --entry 11", AUDIENCE)["entries"][0]["note"] == "in the open"
    assert game("verify")["ok"]


def test_it_stays_hidden_through_undo_and_corrections(game):
    for line in (
        *("undo", "undo", "undo", "redo", "redo"),
        "insert 8 do Tarn torture",
        "amend 5 do Tarn murder",
        "amend 3 add Tarn morality=7351",
        "insert 4 do Kira theft",
        "set Tarn npc=true",
        "do Tarn torture",
        "set Tarn npc=false",
    ):
        game(line)
        assert leaked(game) == [], line
    assert game("verify")["ok"]


def test_an_export_for_players_leaves_it_out(game, gloam):
    for format in ("csv", "markdown", "bbcode"):
        text = gloam("export", "--format", format, "--for-players", "-c", game.path).stdout
        assert (SECRETS.findall(text), "in the open" in text) == ([], True)


def test_the_gm_is_told_and_the_entry_is_not_called_secret(game, gloam):
    past, later = (game(f"log --entry {number}")["entries"][0] for number in (7, 11))
    assert (past["hidden"], past["secret"], "hidden" in later) == (["Tarn"], False, False)
    assert "Tarn hidden from players" in gloam("log", "--entry", 7, "-c", game.path).stdout


def test_the_price_of_another_s_pips_is_hidden(game):
    game("rules players_see=own")
    theirs, own = (" ".join(game("log --entry 12", who)["entries"][0]["lines"]) for who in (KIRA, DAX))
    assert ("Use pips" in theirs, "Conflict" in theirs, "3 Conflict" in own) == (True, False, True)


def test_an_old_blast_shows_others_its_damage_and_not_its_rays(gloam, opened):
    gloam("restore", OLD / "blast.json", "-c", "blast.gloam").check_returncode()
    lines = opened("blast.gloam")("log --entry 3", KIRA)["entries"][0]["lines"]
    assert lines == ["Dax: Dark blast · 24 unholy damage to Kira"]


def test_one_who_speaks_as_an_npc_stays_unnamed(new):
    game = new("battlezone players_see=all")
    game.play("""
        add Kira knowledge=10 dark_points=40
        add Tarn knowledge=73 npc=true
        do Kira doubt by=Tarn
        set Tarn npc=false""")
    told = game("log --entry 3", KIRA)["entries"][0]
    assert told["lines"][0].endswith("someone speaks for the light")
    assert not re.search("Tarn|73", json.dumps(told))


@pytest.mark.parametrize("seed", range(effort(8, 8, quick=3)))
def test_what_is_worked_out_for_an_old_ledger_is_what_play_records(new, seed):
    game, rng = new(), Random(seed)
    game.play("add Kira\nadd Tarn npc=true")
    for _ in range(60):
        who, entry = rng.choice(("Kira", "Tarn")), rng.randint(2, game("show")["revision"])
        played = rng.choice(
            (f"set {who} npc=true", f"set {who} npc=false", f"do {who} force-roll", "do Kira,Tarn lie")
        )
        mended = (
            "undo",
            "undo",
            "redo",
            f"void {entry}",
            f"amend {entry} {played}",
            f"insert {entry} {played}",
        )
        if any(one["npc"] for one in game("show")["characters"].values()):
            mended = mended[:4]  # what is written about a present NPC is hidden now, and was not in 1.0.0
        with suppress(Refusal):
            game(rng.choice(mended) if rng.random() < 0.5 else played)
    db, marks = game.service._ledger.db, "SELECT id, json_extract(body, '$.hidden') FROM tellings"
    recorded = db.execute(marks).fetchall()
    db.execute("UPDATE tellings SET body = json_remove(body, '$.hidden')")
    assert db.execute(marks).fetchall() != recorded
    mark_hidden(db)
    assert db.execute(marks).fetchall() == recorded
