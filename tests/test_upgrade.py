"""Campaigns that Gloam 1.0.0 made, with corrections, proposals and links, in every rule set."""

import json
import shutil
import subprocess
import sys

from gloam import Campaign
from tests.support import ROOT, as_json
from tests.test_promises import holds
from tests.web.serving import Server, give

FOLDER = ROOT / "tests/fixtures/upgrade"
FILES = sorted(FOLDER.glob("*.gloam"))

# Opens copy N, and dies as SQLite is about to run statement N. A tiny cache makes it write pages early.
# A first run finds the statements before which the files have changed. Any other repeats one of them.
DYING = """
import itertools, os, pathlib, shutil, sqlite3, sys
from gloam import Campaign
connect = sqlite3.connect
def migrate(name, before_statement):
    def connected(*words, **options):
        db = connect(*words, **options)
        db.execute("PRAGMA cache_size = 1")
        db.set_trace_callback(lambda sql: before_statement(next(statements)))
        return db
    sqlite3.connect, statements = connected, itertools.count(1)
    os.mkdir(name)
    Campaign.open(shutil.copyfile(sys.argv[1], f"{name}/old.gloam")).close()
def look(statement):
    files = tuple((path.name, path.read_bytes()) for path in sorted(pathlib.Path("whole").iterdir()))
    first_with.setdefault(hash(files), statement)
first_with = {}
migrate("whole", look)
for last in first_with.values():
    if not os.fork():
        migrate(str(last), lambda statement: statement == last and os._exit(9))
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 9
"""


def assert_whole(path, released):
    with Campaign.open(path) as campaign:
        assert holds(as_json(campaign.show())["characters"], released["characters"])
        assert holds(as_json(campaign.execute("log --all"))["entries"], released["log"])
        assert holds(as_json(campaign.execute("proposals"))["proposals"], released["proposals"])
        assert campaign.execute("verify").ok


def test_every_rule_set_migrates_whole_and_its_links_play_on(tmp_path):
    assert len(FILES) == 9
    for file in FILES:
        shutil.copy(file, tmp_path)
    with Server(tmp_path) as server:
        for file in FILES:
            released = json.loads(file.with_suffix(".json").read_bytes())
            gm, player, revoked = (
                server.api(released["tokens"][role]) for role in ("gm", "player", "revoked")
            )
            assert [api.get("/api/state").status_code for api in (gm, player, revoked)] == [200, 200, 401]
            assert_whole(tmp_path / file.name, released)
            assert give(player, "void 1").status_code == 403
            for line in ("redo", "undo", "undo", "approve 1", released["correction"], "verify"):
                assert give(gm, line).json()["ok"], (file.name, line)


def test_a_kill_before_any_statement_of_the_migration_loses_nothing(tmp_path):
    subprocess.run([sys.executable, "-c", DYING, FOLDER / "ffg.gloam"], cwd=tmp_path, check=True)
    released, copies = json.loads((FOLDER / "ffg.json").read_bytes()), list(tmp_path.glob("*/old.gloam"))
    assert len(copies) > 10 and list(tmp_path.glob("*/old.gloam-journal"))
    for copy in copies:
        assert_whole(copy, released)
    backups = (copy.with_name("old.gloam.format1-1.bak") for copy in copies)
    for backup in {backup.read_bytes(): backup for backup in backups}.values():
        assert_whole(backup, released)
