"""`restore` of a backup, and `restore --replace`."""

import errno
import json
import os
import shutil
import subprocess
import sys
from tempfile import TemporaryDirectory

import pytest

from gloam import Campaign, Refusal
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.restoring import restore
from tests.in_process import run_often
from tests.ledger.test_file import SPOILED, sql
from tests.support import ROOT, run_gloam

# Dies with half of a large change written to the file, so that the journal is hot.
CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE tellings SET body = zeroblob(9000)")
db.execute("DELETE FROM tokens")
os._exit(0)
"""


@pytest.fixture
def say(gloam):
    return lambda line: json.loads(gloam(*line.split(), "--json").stdout)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    for line, script in (
        ("new ffg", ""),
        ("run -", "add Kira\nadd Dax\n" + "do Kira lie\n" * 4),
        *((line, "") for line in ("invite Dax", "backup saved", "export -o saved.json")),
        ("run -", "do Kira lie\n" * 300),
        *((line, "") for line in ("invite Dax --revoke", "invite Kira")),
    ):
        assert run_often(folder, *line.split(), input=script).returncode == 0
    return folder


@pytest.fixture
def path(original, tmp_path):
    """Kira has 4 Conflict in the backup and the export, and 304 now. Dax's link was revoked in between."""
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    with CampaignService(tmp_path / "campaign.gloam") as service:
        service.claim()
    return service.path


def conflict(path):
    with Campaign.open(path) as campaign:
        campaign.execute("verify")
        return campaign.show().characters["Kira"]["conflict"]


def linked(path):
    return sql(path, "SELECT name FROM tokens JOIN characters ON characters.id = character")


@pytest.mark.parametrize("source", ["saved", "saved.json"])
@pytest.mark.parametrize("crashed", [False, True])
def test_it_sets_the_present_aside_and_keeps_its_links(say, path, tmp_path, source, crashed):
    before = (tmp_path / source).read_bytes()
    if crashed:
        subprocess.run([sys.executable, "-c", CRASH, path], check=True)
        assert (tmp_path / "campaign.gloam-journal").stat().st_size
    reply = say(f"restore {source} --replace")
    assert (conflict(path), conflict(tmp_path / reply["set_aside"])) == (4, 304)
    assert (linked(path), reply["revision"]) == ([("Kira",)], 6)
    assert (tmp_path / source).read_bytes() == before


def test_a_journal_whose_campaign_is_gone_is_not_rolled_into_the_backup(say, path):
    subprocess.run([sys.executable, "-c", CRASH, path], check=True)
    path.unlink()
    assert say("restore saved --replace")["set_aside"] is None
    assert conflict(path) == 4


@pytest.mark.parametrize("spoil", [spoil for spoil, _ in SPOILED.values()], ids=SPOILED)
def test_it_mends_any_bad_file_and_revives_no_link(say, path, tmp_path, spoil):
    spoil(path)
    reply = say("restore saved --replace")
    assert conflict(path) == 4 and (tmp_path / reply["set_aside"]).exists()
    assert linked(path) in ([], [("Kira",)])


def test_links_are_read_from_a_file_that_is_cut_short(say, path):
    os.truncate(path, path.stat().st_size // 2)
    say("restore saved --replace")
    assert linked(path) == [("Kira",)]


def test_a_link_never_passes_to_another_character(say, path):
    say("add Tarn"), say("invite Tarn"), say("rename Kira Vesh")
    say("restore saved --replace"), say("add Newcomer")
    assert sorted(linked(path)) == [("",), ("Kira",)] and conflict(path) == 4
    say("new ffg -c other"), say("add Ana -c other"), say("add Bo -c other"), say("add Cy -c other")
    sql(path.with_name("other"), "UPDATE entries SET at = '2020-01-01T00:00:00Z'")
    say("restore other --replace")
    assert linked(path) == []


@pytest.mark.parametrize("spoil", [spoil for spoil, _ in SPOILED.values()], ids=SPOILED)
def test_a_bad_backup_changes_nothing(say, path, tmp_path, spoil):
    spoil(tmp_path / "saved")
    before = path.read_bytes()
    error = say("restore saved --replace")["error"]
    assert error["code"] in ("bad-file", "foreign-file", "newer-campaign", "damaged-campaign")
    assert error["message"].startswith("saved ")
    assert path.read_bytes() == before and not list(tmp_path.rglob("*set-aside*"))


def test_without_replace_it_never_overwrites(say, path, tmp_path):
    assert say("restore saved")["error"]["code"] == "exists"
    assert say("restore campaign.gloam --replace")["error"]["code"] == "bad-file"
    assert say("restore saved -c again.gloam")["ok"]
    assert (conflict(path), conflict(tmp_path / "again.gloam")) == (304, 4)


def test_a_backup_of_format_1_is_taken_and_left_as_it_is(say, path, tmp_path):
    old = ROOT / "tests/fixtures/links/campaign.gloam"
    shutil.copy(old, tmp_path / "old.gloam")
    assert say("restore old.gloam --replace")["campaign"] == "campaign.gloam"
    assert conflict(path) == 1 and (tmp_path / "old.gloam").read_bytes() == old.read_bytes()


def test_returning_brings_back_the_link_of_a_character_who_was_added_in_between(say, path):
    say("add Tarn"), say("invite Tarn")
    say(f"restore {say('restore saved --replace')['set_aside']} --replace")
    assert sorted(linked(path)) == [("Kira",), ("Tarn",)]


def test_with_no_later_record_it_lists_the_links_that_it_brings_back(say, path, tmp_path, gloam):
    with TemporaryDirectory() as stick:
        shutil.copy(tmp_path / "saved", stick)
        said = run_gloam(stick, "restore", "saved").stdout
    assert "These links work again" in said and "plays Dax" in said
    path.unlink()
    assert say("restore saved")["links"] == [] and linked(path) == []


@pytest.mark.parametrize("lost", [False, True])
def test_a_later_backup_of_format_2_tells_which_links_were_revoked(say, tmp_path, lost):
    older = shutil.copy(ROOT / "tests/fixtures/format-2/ffg.gloam", tmp_path / "campaign.gloam")
    sql(older, "DELETE FROM tokens")
    sql(older, "INSERT INTO tokens (hash, role, id) VALUES ('kept', 'gm', 91), ('revoked', 'gm', 92)")
    (tmp_path / "backups").mkdir()
    newer = shutil.copy(older, tmp_path / "backups/newer.gloam")
    sql(newer, "UPDATE tokens SET hash = 'new', id = 93 WHERE id = 92")
    if lost:
        older.rename(tmp_path / "older")
    say("restore older" if lost else "restore backups/newer.gloam --replace")
    assert sql(older, "SELECT hash FROM tokens") == [("kept",), *[("new",)] * (not lost)]


def test_a_full_disk_leaves_a_damaged_file_where_it_is(new, monkeypatch):
    def fill_up(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (game := new()).service.copy_to(backup := game.path.with_name("saved"))
    game.path.write_text("ruined")
    monkeypatch.setattr(shutil, "copyfile", fill_up)
    with pytest.raises(Refusal, match="nothing was changed"):
        restore(backup, game.path, replace=True)
    assert {path for path in game.path.parent.rglob("*") if path.is_file()} == {game.path, backup}
    assert game.path.read_text() == "ruined"
