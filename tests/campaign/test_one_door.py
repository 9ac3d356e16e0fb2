"""What holds the design: every change goes through the service, and is treated alike."""

import re

import pytest

from gloam.campaign.request import VERBS, Action, Query
from gloam.campaign.verbs.parsing import parse
from tests.support import ROOT

SET_UP = """
add Kira
add Dax
start absent=Dax --roll LL,50
do Kira lie --secret
do Kira force-roll --roll D
propose Kira theft
"""
CHANGES = {
    "add": "add Oona",
    "set": "set Kira conflict+=1",
    "rename": "rename Kira Vesh",
    "retire": "retire Kira",
    "start": "end --roll 5\nstart --roll L,L,9",
    "do": "do Kira lie",
    "each": "each conflict Kira=2 Dax=3",
    "arrive": "arrive Dax --roll L",
    "next": "next scene",
    "note": "note Kira hello",
    "end": "end --roll 5",
    "answer": "answer Kira use-force dark=1",
    "offer": "offer Kira theft --note keys",
    "rules": "rules die=8",
    "undo": "undo",
    "redo": "undo\nredo",
    "void": "void 4",
    "amend": "amend 4 do Kira theft",
    "insert": "insert 4 do Kira theft",
    "reveal": "reveal 4",
    "propose": "propose Dax lie",
    "approve": "approve 1",
    "decline": "decline 1",
}
# A proposal changes nothing until it is answered, so `undo` passes it by.
TAKEN_BACK_BY = {"undo": "redo", "propose": "decline 2"}


def test_no_verb_that_changes_something_is_left_out():
    assert {verb for verb, one in VERBS.items() if issubclass(one, Action)} == {*CHANGES}


@pytest.mark.parametrize("verb", CHANGES)
def test_a_change_takes_a_dry_run_a_key_and_one_undo(new, verb):
    game = new("ffg", SET_UP)
    *before, line = CHANGES[verb].split("\n")
    game.play("\n".join(before))

    def state():
        return game.state(), game("log")["entries"], game("proposals")["proposals"]

    was = state()
    assert game(f"{line} --dry-run")["dry_run"] and state() == was
    first = game.service.change(parse(line), key="once")
    now, again = state(), game.service.change(parse(line), key="once")
    assert now != was
    assert (again.repeated, again.reply.lines, state()) == (True, first.reply.lines, now)
    game(TAKEN_BACK_BY.get(verb, "undo"))
    assert state() == was
    assert game("verify")["ok"]


def test_a_query_cannot_write(new):
    class Writing(Query[None], frozen=True):
        def run(self, tx):
            tx.ledger.bindings.put("left", "behind")

    game = new()
    game.service.ask(Writing())
    assert game.service._ledger.bindings.get("left") is None


def modules_with(pattern):
    source = ROOT / "src/gloam"
    files = (file for file in source.rglob("*.py") if re.search(pattern, file.read_text(encoding="utf-8")))
    return {file.relative_to(source).with_suffix("").as_posix() for file in files}


def test_only_the_service_records_an_entry():
    """An entry is recorded through a transaction, and only the service opens one on a campaign."""
    appending = modules_with(r"story\.append\(\w+\.head")
    assert appending == {"campaign/transaction", "campaign/history/corrections"}
    assert {module.partition("/")[0] for module in modules_with(r"tx\.record\(")} == {"campaign"}
    # `archive` reads a file that is being restored, which is no campaign yet.
    assert modules_with(r"\bTransaction\(") == {"campaign/service", "campaign/storage/archive"}
