"""The campaign file when things go wrong with it."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gloam import Campaign, Refusal
from gloam.ledger import database, schema
from tests.in_process import run_often
from tests.support import ROOT


@pytest.fixture
def game(new):
    return new("ffg", "add Kira\n" + "do Kira lie\n" * 100)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def scribble(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xff" * (len(data) - 4096))


SPOILED = {
    "text": (lambda path: path.write_text("name,morality\n" * 99), "not a Gloam campaign"),
    "empty": (lambda path: path.write_bytes(b""), "not a Gloam campaign"),
    "another program's": (lambda path: sql(path, "PRAGMA application_id = 7"), "not a Gloam campaign"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 99"), "newer Gloam"),
    "cut in half": (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
    "cut by a byte": (lambda path: os.truncate(path, path.stat().st_size - 1), "damaged"),
    "overwritten": (scribble, "damaged"),
    "a table gone": (lambda path: sql(path, "DROP TABLE characters"), "damaged"),
    "a cell mangled": (lambda path: sql(path, "UPDATE state SET value = '[' WHERE key = 'rules'"), "damaged"),
}


@pytest.mark.parametrize(("spoil", "named"), SPOILED.values(), ids=SPOILED)
def test_a_bad_file_is_named_and_left_untouched(game, tmp_path, spoil, named):
    spoil(game.path)
    before = game.path.read_bytes()
    for words in ("do Kira lie", "show", "verify"):
        done = run_often(tmp_path, *words.split())
        assert done.returncode == 1
        assert named in " ".join(done.stderr.split())
    assert ([*tmp_path.iterdir()], game.path.read_bytes()) == ([game.path], before)


def test_a_plain_copy_of_an_open_campaign_holds_every_entry(game, tmp_path):
    shutil.copy(game.path, tmp_path / "copy.gloam")
    with Campaign.open(tmp_path / "copy.gloam") as copy:
        assert copy.execute("verify").entries == 101


def test_a_disk_that_takes_no_more_loses_nothing(gloam, game):
    before = game.path.read_bytes()

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100,) * 2)

    done = gloam("run", "-", input="do Kira lie\n" * 200, preexec_fn=fill_up)
    assert (done.returncode, done.stdout) == (1, "")
    assert "disk has room" in " ".join(done.stderr.split())
    assert game("verify")["entries"] == 101
    assert game.path.read_bytes() == before


def test_a_script_reads_its_own_batches_and_a_refused_one_leaves_none(game, monkeypatch):
    monkeypatch.setattr(database, "BATCH", 10)
    deeds = "do Kira lie\n" * (database.BATCH + 7)
    before = game.state()
    with pytest.raises(Refusal):
        game.campaign.run(f"{deeds}do Kira nothing")
    assert (game.state(), game("verify")["entries"]) == (before, 101)
    *_, undone, log = game.campaign.run(f"{deeds}rename Kira Vesh\nadd Kira\nundo\nlog --last 1")
    assert (log.entries[0].verb, log.entries[0].entry) == ("rename", undone.entry - 2)
    assert (game["Vesh"]["conflict"], game("verify")["ok"]) == (database.BATCH + 107, True)


def test_a_full_database_is_called_a_full_disk(game):
    game.service._ledger.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(Refusal, match="the disk is full"):
        game.campaign.run("do Kira lie\n" * 200)
    assert game("verify")["entries"] == 101


# Root may write anything, so it loads Gloam first and then becomes nobody.
AS_A_USER = """
import ast, hashlib, json, os, sys, tempfile, pathlib
from gloam import Campaign, Refusal
from gloam.campaign.view import standing
with Campaign.open(sys.argv[1]) as campaign:
    campaign.execute("do Kira lie --dry-run")
data = pathlib.Path(sys.argv[2]).read_bytes()
if os.geteuid() == 0:
    os.setuid(65534)
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder, "locked.gloam")
    path.write_bytes(data)
    path.chmod(0o444)
    with Campaign.open(path) as campaign:
        try:
            campaign.execute("do Kira lie")
        except Refusal as refusal:
            print(refusal, campaign.show().revision, path.read_bytes() == data)
"""


@pytest.mark.parametrize("old", [False, True])
def test_a_read_only_file_can_be_read_but_not_changed(game, old):
    path = ROOT / "tests/fixtures/links/campaign.gloam" if old else game.path
    done = subprocess.run([sys.executable, "-c", AS_A_USER, game.path, path], capture_output=True, text=True)
    assert "it is read-only" in done.stdout, done.stderr
    assert done.stdout.split()[-2:] == ["3" if old else "101", "True"]


def test_a_migration_backs_the_file_up_first(game, monkeypatch):
    known = len(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE TABLE omens (text)",)))
    for _ in range(2):
        with Campaign.open(game.path) as campaign:
            assert campaign.execute("verify").entries == 101
    (backup,) = game.path.parent.glob("*.bak")
    assert [sql(path, "PRAGMA user_version")[0][0] for path in (backup, game.path)] == [known, known + 1]
    assert sql(backup, "SELECT count(*) FROM entries") == [(101,)]


def test_a_failed_migration_leaves_the_file_as_it_was(game, monkeypatch):
    before = game.path.read_bytes()
    monkeypatch.setattr(
        schema, "MIGRATIONS", (*schema.MIGRATIONS, ("DROP TABLE story", "DROP TABLE nothing_"))
    )
    with pytest.raises(Refusal, match="no such table: nothing_"):
        Campaign.open(game.path)
    assert game.path.read_bytes() == before
