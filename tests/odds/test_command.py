"""`gloam odds`, as installed."""

import csv
import json
import os
import pty
import subprocess
import sys

import pytest

from tests.odds.support import WORKLOADS
from tests.odds.test_campaign import THREE_EVENINGS
from tests.support import GLOAM

MIXED = WORKLOADS / "ffg-mixed.toml"


def test_it_charts_a_character_and_says_what_it_assumed(new, gloam):
    new().play(THREE_EVENINGS)
    done = gloam(
        "odds", "kira", "--vs", "small-die", "--vs", "die=20", "--vs", "hard-climb", "--vs", "slow-reckoning"
    )
    lines = done.stdout.splitlines()
    assert lines[0] == "Kira (Morality 57, light), over 20 game sessions, under ffg"
    assert "  • In each game session: 67% lie, theft amount=3 · 33% nothing" in lines
    assert "  • At Morality 57, the chance of being triggered is 47%." in lines
    evens = [figure for line in lines if line.startswith("  break-even") for figure in line.split()[2:]]
    assert evens == ["5.5", "2.5", "10.5", "1", "0"]
    assert [line.split()[0] for line in lines if "●" in line][1:4] == ["now", "4", "5"]
    assert max(map(len, lines)) <= 80
    assert (done.stderr, "\x1b" in done.stdout) == ("", False)


def test_the_template_gives_the_same_forecast_as_the_habits_it_came_from(new, gloam, tmp_path):
    new().play(THREE_EVENINGS)
    (tmp_path / "kira.toml").write_text(gloam("odds", "Kira", "--template").stdout, encoding="utf-8")
    learnt, read = (
        json.loads(gloam("odds", "Kira", *more, "--json").stdout) for more in ([], ["--habits", "kira.toml"])
    )
    assert read["sessions"] == learnt["sessions"]
    assert read["habits"]["assume"] == {"trigger_chance": "party", "destiny_at_hand": True}


def test_csv_holds_what_json_does_and_no_formula(gloam, tmp_path):
    (tmp_path / "house.toml").write_text('extends = "ffg"\nname = "=1+1, twice"\ndie = 4')
    words = "odds", "--habits", MIXED, "--sessions", 3, "--vs", "house.toml"
    reply = json.loads(gloam(*words, "--json").stdout)
    rows = list(csv.DictReader(gloam(*words, "--csv").stdout.splitlines()))
    assert [row["rules"] for row in rows] == ["ffg"] * 3 + ["'=1+1, twice"] * 3
    for row, one in zip(rows, reply["sessions"] + reply["versus"][0]["sessions"], strict=True):
        expected = (
            one["session"],
            one["stage"]["dark"],
            one["ever"].get("paragon", 0),
            one["mean"]["morality"],
        )
        found = [float(row[key]) for key in ("session", "stage_dark", "ever_paragon", "mean", "p5")]
        assert found == pytest.approx([*expected, one["spread"]["p5"]])


def test_a_simulation_is_labelled(gloam):
    words = "odds", "--habits", MIXED, "--simulate", "--runs", 100, "--seed", 7
    assert "Simulated, not exact: 100 runs from seed 7. Each chance is within 9.8" in gloam(*words).stdout
    assert json.loads(gloam(*words, "--json").stdout)["simulated"] == {"runs": 100, "seed": 7, "error": 0.098}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 2, "Say whom to forecast"),
        (["--habits", "cruel"], 2, "Say whom to forecast"),
        (["kira.toml"], 2, "goes after --habits"),
        (["Kira", "--habits", "cruel", "--exact", "--simulate"], 2, "--simulate or --exact"),
        (["Kira", "--csv"], 2, "only one of"),
        (["Kira"], 1, "cruel with --habits"),
        (["Kria"], 1, "Did you mean Kira"),
        (["Kira", "--habits", "evil"], 1, "saintly, careful, reckless, cruel"),
        (["Kira", "--habits", "gone.toml"], 1, "cannot be read"),
        (["Kira", "--habits", WORKLOADS / "d20-sith.toml"], 1, 'no move "act"'),
        (["--habits", MIXED, "--vs", "gone.toml"], 1, "cannot be read"),
    ],
)
def test_a_refusal_names_its_cause(new, gloam, words, status, cause):
    new()("add Kira")
    done = gloam("odds", *words, "--json")
    assert (done.returncode, done.stderr) == (status, "")
    assert cause in json.loads(done.stdout)["error"]["message"]


def test_a_small_forecast_loads_nothing_heavy(gloam):
    done = gloam("odds", "--habits", MIXED, "--sessions", 100, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gloam.odds.stepping" in loaded
    assert not loaded & {"numpy", "rich", "sqlite3"}


def test_a_small_forecast_does_not_load_numpy(gloam):
    done = gloam("odds", "--habits", MIXED, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(done.stdout)["waits"]["dark"]["median"] > 20
    assert "gloam.odds.stepping" in done.stderr and "numpy" not in done.stderr


def test_a_forecast_is_the_same_once_numpy_is_loaded(gloam):
    words = ["odds", "--habits", MIXED, "--sessions", "100", "--json"]
    program = "import numpy, runpy, sys; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    loaded = subprocess.check_output([sys.executable, "-c", program, GLOAM, *words], text=True)
    assert json.loads(loaded)["sessions"] and loaded == gloam(*words).stdout


def test_long_work_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    words = [GLOAM, "odds", "--habits", MIXED, "--simulate", "--runs", "200000", "--json"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 1000)
        finally:
            process.kill()
            os.close(ours)
    assert b"Forecasting" in shown
