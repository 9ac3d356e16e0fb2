"""The worked cases, played through the command line. The first of each file starts the installed command."""

import json
from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from gloam.cli import main
from tests.support import ROOT, check_expectation


def cases():
    """Each with whether it is the first of its file."""
    for file in sorted((ROOT / "tests/cases").glob("*.txt")):
        for place, case in enumerate(("\n" + file.read_text(encoding="utf-8")).split("\n== ")[1:]):
            title, *lines = filter(None, map(str.strip, case.splitlines()))
            yield pytest.param(lines, place == 0, id=f"{file.stem}: {title}")


def command_of(line):
    if line.startswith("refused "):
        return line.split(maxsplit=2)[2]
    return "show" if line.startswith("expect ") else line


def in_this_process(*words):
    done = CliRunner().invoke(main.gloam, words, catch_exceptions=False)
    return CompletedProcess(words, done.exit_code, done.stdout)


@pytest.mark.parametrize(("lines", "is_first"), list(cases()))
def test_case(gloam, tmp_path, monkeypatch, lines, is_first):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GLOAM_CAMPAIGN", raising=False)
    run, (first, *lines) = gloam if is_first else in_this_process, lines
    assert run(*first.split()).returncode == 0
    (tmp_path / "case.txt").write_text("\n".join([*map(command_of, lines), "verify"]), encoding="utf-8")
    done = run("run", "case.txt", "--json", "--keep-going")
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
