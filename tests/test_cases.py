"""The worked cases, played through the installed command."""

import json

import pytest

from tests.support import ROOT, check_expectation


def cases():
    for file in sorted((ROOT / "tests/cases").glob("*.txt")):
        for case in ("\n" + file.read_text(encoding="utf-8")).split("\n== ")[1:]:
            title, *lines = filter(None, map(str.strip, case.splitlines()))
            yield pytest.param(lines, id=f"{file.stem}: {title}")


@pytest.mark.parametrize("lines", list(cases()))
def test_case(gloam, lines):
    first, *lines = lines
    assert gloam(*first.split()).returncode == 0
    sent = ["show" if line.startswith("expect ") else line.removeprefix("refused ") for line in lines]
    done = gloam("run", "-", "--json", "--keep-going", input="\n".join([*sent, "verify"]))
    *replies, verdict = map(json.loads, done.stdout.splitlines())
    latest = {}
    for line, reply in zip(lines, replies, strict=True):
        assert reply["ok"] != line.startswith("refused "), (line, reply)
        if line.startswith("expect "):
            check_expectation(line, latest, reply)
        else:
            assert "--roll" in line or not reply.get("dice"), line
            latest = reply
    assert verdict["ok"], verdict
