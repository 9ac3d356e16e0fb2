"""The roster, clocks, previews, the log, undo and the Python API."""

import pytest

from gloam import Campaign, Refusal
from gloam.campaign.verbs.parsing import parse
from tests.support import as_json


@pytest.fixture
def game(new):
    return new("ffg trigger=off", "add Kira morality=33 \n add Dax")


def commands(log):
    return [entry["command"] for entry in log["entries"]]


def test_history_follows_a_rename(game):
    game.play("do Kira lie \n do Dax theft \n rename Kira Vesh \n add Kira")
    entries = game("log Vesh")["entries"]
    assert [entry["entry"] for entry in entries] == [1, 3, 5]
    assert entries[1]["lines"] == ["Vesh: Lying for gain · +1 → Conflict 0 → 1"]


def test_the_retired_keep_their_history_and_leave_play(game):
    game.play("do Dax lie \n retire Dax \n refused not-allowed do Dax lie")
    game.play("refused exists add Dax \n start --roll L \n end")
    assert list(game("show")["characters"]) == ["Kira"]
    assert commands(game("log Dax")) == ["add Dax", "do Dax lie", "retire Dax"]
    game.play("retire Dax back=true \n expect Dax conflict=1")


def test_clocks(game):
    game.play("""
        start --roll L,L
        refused not-allowed start
        expect table session=1 in_session=true scene=1 round=1
        next round
        next round for=Kira
        expect table round=2
        next adventure
        expect table adventure=2 scene=2 round=1
        next year
        expect table month=13 scene=2
        end
        start same_scene=true --roll L,L
        expect table session=2 scene=2
        end
        start --roll L,L
        expect table session=3 scene=3""")


def test_the_log_is_filtered_and_paged(game):
    game.play("start --roll L,L \n do Kira lie \n end --roll 1 \n start --roll L,L \n do Dax lie")
    assert commands(game("log --session 1")) == ["start", "do Kira lie", "end"]
    page = game("log --last 2 --before 6")
    assert (commands(page), page["more"]) == (["do Kira lie", "end"], True)
    assert not game("log --last 7")["more"]


def test_a_dry_run_with_every_face_is_the_exact_reply(game):
    game.play("start --roll L,L \n do Kira murder")
    before = game.state()
    preview = game("end --roll 2 --dry-run")
    assert game.state() == before
    real = game("end --roll 2")
    same = ("entry", "amount", "dice", "lines", "results")
    assert [preview[key] for key in same] == [real[key] for key in same]


def test_a_dry_run_without_faces_gives_chances(game):
    game.play("start --roll L,L \n do Kira cruelty amount=7")
    preview = game("end --dry-run")
    assert preview["dice"] == []
    assert preview["chances"]["Kira"] == pytest.approx({"dark": 0.3, "light": 0.7})
    assert preview["chances"]["Dax"] == {"light": 1}
    assert "Kira: 3 in 10 to become dark" in preview["lines"]


def test_undo_and_redo_repeat_and_a_change_ends_redo(game):
    game.play("""
        do Kira lie
        do Kira theft
        undo
        undo
        expect Kira conflict=0
        redo
        expect Kira conflict=1
        do Dax lie
        refused nothing-to-redo redo
        undo
        undo
        undo
        undo
        refused nothing-to-undo undo
        redo
        expect Kira morality=33""")
    assert commands(game("log")) == ["add Kira morality=33"]


def test_a_repeated_key_acts_once(game):
    first, again = (as_json(game.service.execute(parse("do Kira force-roll"), key="tap")) for _ in range(2))
    assert first == again
    assert game("show")["revision"] == 3
    with pytest.raises(Refusal, match="another command"):
        game.service.execute(parse("do Kira lie"), key="tap")


def test_a_change_of_rules_shows_who_changes_stage(game):
    lines = game("rules dark_at=35")["lines"]
    assert lines[0] == "Dark at: 29 → 35"
    assert lines[1].startswith("Kira: light → DARK")
    game.play("undo \n expect Kira stage=light")
    assert game("rules")["settings"]["dark_at"] == 29


def test_the_python_api(tmp_path):
    path = tmp_path / "api.gloam"
    with Campaign.create(path, "ffg", die=6) as campaign:
        assert len(campaign.run("# the party\nadd Kira\n\ndo Kira theft")) == 2
        with pytest.raises(Refusal, match="Line 2") as caught:
            campaign.run("do Kira lie\ndo Kira fly")
        assert caught.value.code == "unknown-move"
        assert campaign.change(["do", "Kira", "resolve", "--roll", "6"]).results[0].score == 54
        with pytest.raises(Refusal, match="changes nothing"):
            campaign.change("show")
    with Campaign.open(path) as campaign:
        assert campaign.show("kira").characters["Kira"]["morality"] == 54
        assert [entry.verb for entry in campaign.log(last=2).entries] == ["do", "do"]
        assert [move.name for move in campaign.moves("Kira").moves if not move.allowed] == [
            "redeem",
            "destiny-die",
        ]
    with pytest.raises(Refusal, match="never overwrites"):
        Campaign.create(path, "ffg")
