"""Saving a command's result with `-o`, and files that went through the `>` of Windows PowerShell instead."""

import json
import re
import subprocess
from functools import partial

import pytest

from tests.forking import popen
from tests.in_process import run_often
from tests.reference import PAGES
from tests.support import GLOAM, ROOT

TEMPLATES = ["rules --template", "odds Zoë --habits careful --template"]
FORECASTS = ["odds Zoë --habits careful --csv", "odds Zoë --habits careful --json"]


@pytest.fixture
def game(new):
    return new("ffg", "add Zoë")


@pytest.fixture
def gloam(tmp_path):
    return partial(run_often, tmp_path)


def marked(text, encoding="utf-16-le"):
    return f"\ufeff{text}".replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize("line", TEMPLATES + FORECASTS)
def test_the_file_holds_what_would_be_printed(game, gloam, tmp_path, line):
    done = gloam(*line.split(), "-o", "saved.txt")
    assert done.returncode == 0 and "saved.txt" in done.stdout
    encoding = "utf-8-sig" if "--csv" in line else "utf-8"
    assert (tmp_path / "saved.txt").read_text(encoding) == gloam(*line.split()).stdout


@pytest.mark.parametrize("line", TEMPLATES)
def test_a_template_replaces_nothing(game, gloam, tmp_path, line):
    (tmp_path / "mine.toml").write_text("# An evening's work")
    assert "exists already" in gloam(*line.split(), "-o", "mine.toml").stderr
    assert (tmp_path / "mine.toml").read_text() == "# An evening's work"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{FORECASTS[0]} -o campaign.gloam", "is a campaign file"),
        ("rules --template -o nowhere/house.toml", "cannot be written"),
        ("rules --template -o .", "cannot be written"),
        ("rules -o house.toml", "-o saves the template"),
        ("rules die=6 -o house.toml", "-o saves the template"),
        ("odds Zoë -o odds.txt", "Say what -o should write"),
    ],
)
def test_what_cannot_be_saved_changes_nothing(game, gloam, tmp_path, line, said):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = gloam(*line.split())
    assert done.returncode and said in " ".join(done.stderr.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_templates_in_utf16_are_read(game, gloam, tmp_path, encoding):
    game("rules die=6")
    for name, line in zip(("house.toml", "habits.toml"), TEMPLATES, strict=True):
        (tmp_path / name).write_bytes(marked(gloam(*line.split()).stdout, encoding))
    filed, ready_made = (gloam("odds", "Zoë", "--habits", one, "--csv") for one in ("habits.toml", "careful"))
    assert filed.returncode == 0 and filed.stdout == ready_made.stdout
    gloam("new", "house.toml", "-c", "other.gloam")
    assert json.loads(gloam("rules", "--json", "-c", "other.gloam").stdout)["settings"]["die"] == 6


@pytest.mark.parametrize("words", ["evening.txt", "-", "- --keep-going"])
def test_a_script_in_utf16_is_run(game, tmp_path, words):
    script = marked("add Éowyn\nset Éowyn morality=61\n")
    (tmp_path / "evening.txt").write_bytes(script)
    with popen([GLOAM, "run", *words.split(), "-c", game.path], cwd=tmp_path, stdin=subprocess.PIPE) as run:
        run.communicate(script)
    assert run.returncode == 0
    assert game["Éowyn"]["morality"] == 61


def test_exports_in_utf16_are_refused_with_the_cause(game, gloam, tmp_path):
    (tmp_path / "all.json").write_bytes(marked(gloam("export", "--format", "json").stdout))
    said = " ".join(gloam("restore", "all.json", "-c", "again.gloam").stderr.split())
    assert "nor UTF-8 text" in said and "PowerShell's > writes UTF-16" in said
    assert not (tmp_path / "again.gloam").exists()


def test_no_example_redirects_its_output():
    for page in (*PAGES, *(ROOT / "src/gloam").rglob("*.py")):
        assert not re.findall(r"(?:gloam [a-z]|--[a-z])[^`\n]* >>? ?[\w-]+\.\w+", page.read_text("utf-8")), (
            page
        )
