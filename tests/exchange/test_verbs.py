"""`import`, `export`, `restore` and `backup` in the shell."""

import json
import sqlite3
from contextlib import closing

import pytest

from gloam import Campaign
from tests.exchange.samples import as_bytes, ffg_actor, xlsx


@pytest.fixture
def game(new):
    return new("ffg", "add Tessa morality=31\nadd Vale npc=true\nstart --roll L,50\ndo Tessa lie")


def test_import_says_what_it_took_and_left(game, gloam, tmp_path):
    (tmp_path / "party").write_bytes(xlsx([["Name", "Morality", "Hobby"], ["Zoë", 44, "Chess"]]))
    (tmp_path / "old.csv").write_bytes("name;conflict\nRené;2\ntessa;9".encode("cp1252"))
    words = ("import", "party", "old.csv", "--encoding", "cp1252", "--update")
    preview = gloam(*words, "--dry-run").stdout
    for said in ("Zoë: morality 44", "the column C (Hobby)", "Tessa: Conflict 1 → 9", "A dry run"):
        assert said in preview
    reply = json.loads(gloam(*words, "--json", "--secret").stdout)
    assert (reply["entry"], [one["name"] for one in reply["taken"]]) == (5, ["Zoë", "René", "Tessa"])
    assert game("log --entry 5")["entries"][0]["secret"] is True
    missing = gloam("import", "nowhere.csv", "--json")
    assert (missing.returncode, json.loads(missing.stdout)["error"]["code"]) == (1, "bad-file")


def test_export_and_restore_never_overwrite_a_campaign(game, gloam, tmp_path):
    (tmp_path / "saved.json").write_text("an earlier export")
    assert "add --replace" in gloam("export", "-o", "saved.json").stderr
    assert (tmp_path / "saved.json").read_text() == "an earlier export"
    assert gloam("export", "-o", "saved.json", "--replace").returncode == 0
    text, before = (tmp_path / "saved.json").read_text("utf-8"), game.path.read_bytes()
    assert gloam("export", "--format", "json").stdout == text
    (tmp_path / "link.json").symlink_to(game.path)
    (tmp_path / "other.bak").write_bytes(before)
    for target in ("campaign.gloam", "link.json", "other.bak", "new.gloam", "campaign.gloam-journal"):
        assert "never takes its place" in " ".join(
            gloam("export", "--format", "csv", "-o", target, "--replace").stderr.split()
        )
    assert "-c FILE" in " ".join(gloam("restore", "saved.json").stderr.split())
    assert game.path.read_bytes() == (tmp_path / "other.bak").read_bytes() == before
    assert (
        json.loads(gloam("restore", "-", "-c", "again.gloam", "--json", input=text).stdout)["revision"] == 4
    )
    assert json.loads(gloam("log", "-c", "again.gloam", "--json").stdout) == game("log")


def test_a_refused_export_leaves_the_earlier_one(game, gloam, tmp_path):
    (tmp_path / "recap.md").write_text("last week")
    done = gloam("export", "--session", "9", "-o", "recap.md", "--replace")
    assert (done.returncode, "no game session 9" in done.stderr) == (1, True)
    assert "cannot be written" in " ".join(gloam("export", "-o", "nowhere/recap.md").stderr.split())
    assert (tmp_path / "recap.md").read_text() == "last week"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["campaign.gloam", "recap.md"]


def test_a_csv_file_is_marked_for_excel_and_imports_again(game, gloam, tmp_path):
    gloam("export", "--party", "-o", "party.csv")
    assert (tmp_path / "party.csv").read_bytes().startswith(b"\xef\xbb\xbfname,stage,")
    assert json.loads(gloam("import", "party.csv", "--update", "--json").stdout)["results"] == []


def test_a_recap_for_players(game, gloam):
    words = (
        "export",
        "--format",
        "BBCode",
        "--session",
        "1",
        "--from",
        "2020-01-01",
        "--for-players",
        "--json",
    )
    text = json.loads(gloam(*words).stdout)["text"]
    assert ("Tessa: Lying for gain" in text, "Vale" in text) == (True, False)


def test_foundry_prints_only_the_actor_and_remarks_apart(game, gloam, tmp_path):
    stats = {"system_id": "starwarsffg", "version": "2.0.3"}
    (tmp_path / "actor.json").write_bytes(as_bytes(ffg_actor(**stats)))
    done = gloam("export", "--format", "foundry", "actor.json")
    assert json.loads(done.stdout) == ffg_actor(31, 1, **stats)
    assert "morality.value: 57 → 31" in done.stderr
    assert "only once the actor has" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "--format"),
        ("--format json --for-players", "--for-players"),
        ("--format json --session 1", "--session"),
        ("--format csv --standings", "Standings come in markdown"),
        ("--session 1 --month 1", "not both"),
        ("--format markdown --party", "--party goes with"),
        ("--format foundry", "needs a fresh export"),
        ("--format csv campaign.gloam", "go with --format foundry"),
    ],
)
def test_an_option_that_would_be_ignored_is_wrong_usage(game, gloam, words, cause):
    done = gloam("export", *words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in " ".join(done.stderr.split())


def test_a_backup_during_a_write_holds_what_was_committed(game, gloam, tmp_path):
    with closing(sqlite3.connect(game.path, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("DELETE FROM entries")
        files = [json.loads(gloam("backup", "--json").stdout)["file"] for _ in range(2)]
    assert files[0] != files[1]
    for file in files:
        with Campaign.open(tmp_path / file) as copy:
            assert (copy.show().revision, copy.execute("verify").ok) == (4, True)
    assert gloam("show").returncode == 0
    assert "exists already" in gloam("backup", files[0]).stderr
    assert gloam("backup", "-o", files[0], "--replace").returncode == 0
    assert "never overwrites" in " ".join(gloam("backup", game.path, "--replace").stderr.split())
