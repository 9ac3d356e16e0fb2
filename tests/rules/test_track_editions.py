"""Campaigns that Gloam 1.1.0 made from the scripts beside them: they play as stored, and can move on."""

import json
import re
import shutil

import pytest

from gloam.campaign.service import CampaignService
from tests.rules.handwritten import mistake, written
from tests.support import ROOT, Game

FOLDER = ROOT / "tests/fixtures/tracks-1.1.0"
PRESETS = [FOLDER / f"{name}.gloam" for name in ("sanity", "shadow", "mutation", "blight")]
PRESETS += [ROOT / f"tests/fixtures/format-2/{name}.gloam" for name in ("humanity", "force-alignment")]


@pytest.fixture
def released(tmp_path):
    games = []

    def opened(file):
        games.append(Game(CampaignService(tmp_path / shutil.copy(FOLDER / file, tmp_path))))
        return games[-1]

    yield opened
    for game in games:
        game.campaign.close()


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.gloam")), ids=lambda file: file.stem)
def test_it_opens_as_it_was_and_verifies(released, file):
    game = released(file)
    was, now = json.loads(file.with_suffix(".json").read_bytes()), game("show")["characters"]
    assert {name: {field: now[name][field] for field in was[name]} for name in now} == was
    assert game("verify")["ok"]


def test_a_track_that_is_now_refused_plays_on_as_it_did(released):
    game = released("misplays.gloam")
    assert game("rules")["warnings"][0].startswith("These rules play as they always have")
    game.play("""
        set Ana stress=0 gone=false
        rules nerve_hope=3 card=4
        do Ana hyphen
        do Ana typo
        do Ana one-path
        do Ana talk
        expect Ana stress=5
        do Ana afresh hit=1d6 --roll 1,4
        do Ana compare stat=nerve --roll 2
        do Ana woe --roll 6
        do Ana none
        expect Ana stress=11
        amend 8 do Ana twice amount=3
        undo
        undo
    """)
    assert game("verify")["ok"]
    assert mistake((FOLDER / "misplays.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("file", PRESETS, ids=lambda file: file.stem)
def test_the_new_edition_keeps_every_number_and_can_be_undone(released, file):
    game = released(file)
    before, state = game("show")["characters"], game.state()
    assert not game("rules")["warnings"]
    preview = game("rules edition=2 --dry-run")["lines"]
    assert len(preview) < 12 and any(line.startswith("New moves: ") for line in preview)
    assert not re.search("Procedures|Rolls|Day began|Last gain|First hope|Pool before", " ".join(preview))
    game("rules edition=2")
    assert (game("rules")["rules"], game("rules")["settings"]["edition"]) == (file.stem, 2)
    after = game("show")["characters"]
    for name, fields in before.items():
        raised = {"max_hope": 16, "room": 15} if fields.get("hope") == 16 else {}
        assert {field: after[name][field] for field in fields} == fields | raised
    assert game("verify")["ok"]
    game("undo")
    assert game("show")["characters"] == before and game.state()["rules"] == state["rules"]


def test_it_keeps_the_tables_own_changes_and_the_day_goes_on(released):
    released("sanity.gloam").play("""
        rules edition=2
        approve 1 --roll 99
        do Bo fright
        expect Bo sanity=43 lost_today=7
        do Bo horror loss=0/3 --roll 99,4
        expect Bo stage=insane
        add Cy
        expect Cy sanity=55
        next day
        expect Ana stage=sane
        verify
    """)


def test_a_skill_that_was_stored_follows_from_then_on_and_a_filled_table_is_kept(released):
    game = released("mutation.gloam")
    game.play("""
        rules edition=2
        set Ana toughness=47 species=elf
        expect Ana endurance=32 body_chance=80
        do Ana gain amount=4 --roll 90,10,7
    """)
    assert game["Ana"]["mutations"] == ["Horns"]


def test_a_change_that_does_not_fit_names_the_way_out(released):
    game = released("shadow.gloam")
    game("rules attributes.hope.default=10")
    assert "`rules --file shadow`" in game.refused("rules edition=2")["message"]
    game("rules --file shadow")
    assert game["Bo"]["hope"] == 8


def test_a_track_of_ones_own_is_offered_none(new, tmp_path):
    game = new(written(tmp_path, 'extends = "your-own"\ntitle = "Sanity"'))
    game("rules edition=2")
    assert list(game("rules")["settings"]["meters"]) == ["darkness"]


def test_the_shell_offers_it(gloam, tmp_path):
    shutil.copy(FOLDER / "blight.gloam", tmp_path)
    assert "gloam rules edition=2" in gloam("rules").stdout
    assert "Edition: 1 → 2" in gloam("rules", "edition=2").stdout
    assert "new edition" not in gloam("rules").stdout
