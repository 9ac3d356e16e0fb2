"""When automatic backups are made, which are kept, and who can read them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from gloam import Campaign
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.restoring import restore
from gloam.ledger.backups import KEPT, copy_backups, list_backups
from tests.support import ROOT, Game


@pytest.fixture
def game(new):
    """Played as an interface plays it, and already backed up today."""
    with CampaignService(new("ffg").path) as service:
        service._ledger.db.execute("PRAGMA synchronous = OFF")
        (game := Game(service))("add Kira")
        yield game


def made(path, root=None):
    return [f"{one.kind} {one.number or one.revision}" for one in list_backups(path, root)]


def test_the_shell_backs_up_each_day_game_session_and_month(gloam, tmp_path):
    for line in ("new ffg", "add Kira", "start", "do Kira lie", "end", "next month", "do Kira lie"):
        assert gloam(*line.split()).stderr == ""
    assert made(tmp_path / "campaign.gloam") == ["day 1", "session 1", "month 1"]


def test_a_new_day_s_first_change_is_backed_up_and_reading_is_not_play(game, monkeypatch):
    strftime = time.strftime
    monkeypatch.setattr(
        time, "strftime", lambda form, *_: strftime(form, time.localtime(time.time() + 86400))
    )
    game("show"), game("do Kira lie --dry-run"), game.refused("do Kira nothing")
    assert made(game.path) == ["day 1"]
    game("do Kira lie"), game("do Kira lie")
    assert made(game.path) == ["day 1", "day 2"]


def test_a_script_makes_one_and_the_middle_of_a_game_session_is_not_called_its_end(game):
    game.campaign.run("start\nend\nnext month\nstart\nend")
    game.campaign.run("start\nend\nstart\ndo Kira lie")
    assert made(game.path) == ["day 1", "session 2", "day 10"]


def test_a_script_that_keeps_going_makes_one_too(gloam, game):
    gloam("run", "-", "--keep-going", input="start\nend\n" * 3)
    assert made(game.path) == ["day 1", "session 3"]


def test_an_import_is_backed_up_first_and_its_preview_is_not(gloam, game, tmp_path):
    (tmp_path / "log.csv").write_text("Session,Character,Deed,Roll\n1,Kira,lie,\n1,Kira,,5\n")
    assert gloam("import", "--history", "log.csv", "--dry-run").returncode == 0
    assert gloam("import", "--history", "log.csv").returncode == 0
    assert made(game.path) == ["day 1", "before-import 1"]


def test_the_library_makes_no_files_of_its_own(tmp_path):
    Campaign.create(tmp_path / "a.gloam", "ffg").close()
    with Campaign.open(tmp_path / "a.gloam") as campaign:
        campaign.run("add Kira\nstart\nend")
    assert os.listdir(tmp_path) == ["a.gloam"]  # noqa: PTH208


def test_a_failed_backup_spoils_no_change_and_is_made_later(gloam, game, tmp_path):
    shutil.rmtree(tmp_path / "backups")
    (tmp_path / "backups").write_text("in the way")
    game("start")
    done = gloam("end", "--json")
    assert json.loads(done.stdout)["ok"] and "its backup cannot be written" in " ".join(done.stderr.split())
    (tmp_path / "backups").unlink()
    game("start")
    assert made(game.path) == ["day 4"]


def test_undo_redo_and_months_push_out_no_game_session_s_backup(game, tmp_path):
    (second := tmp_path / "second").mkdir()
    for command in ["start", "end"] * (KEPT + 2) + ["undo", "redo"] * 3 + ["next month"] * (KEPT + 1):
        game(command)
        copy_backups(game.path, second)
    sessions, months = (
        (f"session {n}" for n in range(3, KEPT + 3)),
        (f"month {n}" for n in range(2, KEPT + 2)),
    )
    assert made(game.path) == made(game.path, second) == ["day 1", *sessions, *months]


def test_thinning_spares_other_files_other_campaigns_and_a_backup_that_was_played_in(game, new):
    game.campaign.run("start\nend")
    first = list_backups(game.path)[-1].path
    mine, other = first.with_name("notes.gloam"), first.with_name("2020-01-01-120000-session-1-entry-0.gloam")
    mine.write_text("mine")
    shutil.copy(new("d20").path, other)
    with Campaign.open(first) as copy:
        copy.execute("do Kira lie")
    for _ in range(KEPT + 1):
        game.campaign.run("start\nend")
    assert first.exists() and mine.exists() and other.exists()


def test_going_back_and_playing_on_keeps_the_real_backup_of_that_game_session(game):
    for line in ("start", "end", "start", "end", "start", "do Kira lie"):
        game(line)
    kept = list_backups(game.path)
    restore(kept[1].path, game.path, replace=True)
    game("start"), game("end")
    assert all(one.path.exists() for one in kept)
    assert made(game.path) == ["day 1", "session 1", "session 2", "set-aside 7", "session 2"]


def test_backups_follow_a_rename_in_both_folders(game, tmp_path):
    (second := tmp_path / "second").mkdir()
    copy_backups(game.path, second)
    shutil.copytree(second / "campaign", second / "as 1.1.0 left it")
    path = game.path.rename(tmp_path / "sith.gloam")
    assert made(path) == ["day 1"]
    with CampaignService(path) as service:
        Game(service)("do Kira lie")
    copy_backups(path, second)
    assert [one.name for root in (tmp_path / "backups", second) for one in root.iterdir()] == ["sith"] * 2


# Runs each line as the command would, in one process that takes no permission away from a new file.
WITHOUT_UMASK = """
import os, sys
from gloam.__main__ import main
os.umask(0)
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as ended:
        assert not ended.code, line
"""


def test_no_other_account_can_read_a_campaign_or_its_backups(tmp_path):
    shutil.copyfile(ROOT / "tests/fixtures/format-2/ffg.gloam", tmp_path / "old.gloam")
    lines = ("show -c old.gloam", "new ffg -c a", "add Kira -c a", "backup -c a", "export -o a.json -c a")
    lines += ("restore a.json -c b", "restore a -c c", "restore c --replace -c a")
    subprocess.run([sys.executable, "-c", WITHOUT_UMASK, *lines], cwd=tmp_path, check=True)
    assert list(tmp_path.rglob("*set-aside*"))
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_an_old_backup_folder_is_listed_but_for_the_backups_of_a_copy(tmp_path):
    path = shutil.copy(ROOT / "tests/fixtures/format-2/ffg.gloam", tmp_path / "now.gloam")
    with closing(sqlite3.connect(path)) as db:
        (revision,) = db.execute("SELECT max(number) FROM entries").fetchone()
    for number, name in enumerate(("now", "earlier name", "deleted copy"), 1):
        (folder := tmp_path / "backups" / name).mkdir(parents=True)
        backup = shutil.copy(path, folder / f"2026-01-01-120000-session-{number}-entry-{revision}.gloam")
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute("INSERT INTO tokens (hash, role, home) VALUES ('a', 'gm', 'the copy')")
    assert sorted(made(path)) == ["session 1", "session 2"]
