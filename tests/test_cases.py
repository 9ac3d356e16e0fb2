"""The worked cases, played through the installed command."""

import json
import shutil
from functools import cache

import pytest

from tests.support import ROOT, check_expectation, run_gloam


def cases():
    for file in sorted((ROOT / "tests/cases").glob("*.txt")):
        for case in ("\n" + file.read_text(encoding="utf-8")).split("\n== ")[1:]:
            title, *lines = filter(None, map(str.strip, case.splitlines()))
            yield pytest.param(lines, id=f"{file.stem}: {title}")


def command_of(line):
    if line.startswith("refused "):
        return line.split(maxsplit=2)[2]
    return "show" if line.startswith("expect ") else line


@pytest.fixture(scope="module")
def made_by(tmp_path_factory):
    """The file that a `new` command makes. Most cases begin with the same few."""

    @cache
    def make(line):
        folder = tmp_path_factory.mktemp("new")
        assert run_gloam(folder, *line.split()).returncode == 0
        return next(folder.glob("*.gloam"))

    return make


@pytest.mark.parametrize("lines", list(cases()))
def test_case(gloam, made_by, tmp_path, lines):
    first, *lines = lines
    shutil.copy(made_by(first), tmp_path)
    done = gloam("run", "-", "--json", "--keep-going", input="\n".join([*map(command_of, lines), "verify"]))
    *replies, verdict = map(json.loads, done.stdout.splitlines())
    latest = {}
    for line, reply in zip(lines, replies, strict=True):
        code = line.split()[1] if line.startswith("refused ") else None
        assert (reply["ok"], reply.get("error", {}).get("code")) == (not code, code), (line, reply)
        if line.startswith("expect "):
            check_expectation(line, latest, reply)
        else:
            assert "--roll" in line or not reply.get("dice"), line
            latest = reply
    assert verdict["ok"], verdict
