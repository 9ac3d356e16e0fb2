"""`verify`: does the file hold together, and do its entries still come out as stored?

It never compares wording, which any version may change.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from msgspec import json, structs, to_builtins

from gloam.campaign.history.bookkeeping import (
    Bookkeeping,
    cell_differences,
    covers,
    follows,
    result_differences,
)
from gloam.campaign.play.differences import result_of
from gloam.campaign.play.replay import played, rerun
from gloam.campaign.play.world import ORIGIN, Snapshot, World, origin_cells
from gloam.campaign.replies import Problem, Verdict
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.proposals import proposals
from gloam.engine.refusal import Refusal
from gloam.engine.words import counted
from gloam.ledger import dump, errors
from gloam.ledger.records import NOTHING, Entry, Key, OpeningRolls

MOST_REPORTED = 20


def verify(tx: Transaction) -> Verdict:
    try:
        problems = _problems(tx)
    except errors.NONSENSE as error:
        raise errors.damaged(tx.ledger.path, f"a stored value makes no sense: {error}") from error
    if problems:
        found = " ".join(f"Entry {p.entry}: {p.message}" if p.entry else p.message for p in problems)
        raise Refusal(
            "differs",
            f"The file differs from its replay. {found} Nothing was changed, and play goes on from the "
            "stored results. If Gloam was not upgraded since, go back to a backup.",
            differences=to_builtins(problems),
        )
    total = tx.ledger.story.count_from(0)
    line = f"The file is sound. Replaying its {counted(total, 'entry', 'entries')} gives the stored results."
    return Verdict(revision=tx.revision, entries=total, lines=[line])


def is_sound(tx: Transaction) -> bool:
    try:
        return not _problems(tx)
    except errors.NONSENSE:
        return False


def _problems(tx: Transaction) -> list[Problem]:
    """The problems of the first check that finds any, since each check trusts the earlier ones."""
    if broken := tx.ledger.integrity_faults():
        return [Problem(None, fault) for fault in broken]
    proposals(tx)  # proposals are outside the story, and need only be readable
    origin = origin_cells(tx.ledger.cells)
    return list(islice(_Replay(tx, origin).problems(), MOST_REPORTED)) or list(
        islice(Bookkeeping(tx, origin).problems(), MOST_REPORTED)
    )


class _Replay:
    """Plays the story again. After a difference it carries on from what was stored, to report it once."""

    def __init__(self, tx: Transaction, origin: Mapping[Key, bytes]) -> None:
        self.tx = tx
        self.cells = dict(origin)  # as stored, after the latest entry played
        self.world = World(Snapshot(dict(origin)))

    def problems(self) -> Iterator[Problem]:
        ledger, total = self.tx.ledger, self.tx.ledger.story.count_from(0)
        if not dump.is_complete(ledger.db):
            yield Problem(None, "Some entries are missing, incomplete or out of place.")
        for done, entry in enumerate(ledger.story.entries()):
            self.tx.progress(done, total)
            if found := self._difference(entry):
                yield Problem(entry.number, found)
        present = dict.fromkeys(self.cells, NOTHING) | ledger.cells.read_all()
        del present[ORIGIN]
        if found := self._compare(present):
            yield Problem(None, f"In the present state, {found}")

    def _difference(self, entry: Entry) -> str:
        world, telling, command = self.world, entry.telling, played(entry.telling.command)
        before = {one.id: world.sheet(one.id) for one in telling.results}
        for change in telling.changes:
            if isinstance(change.key, int) and change.key not in before:
                before[change.key] = world.sheet(change.key)
        play, refusal = rerun(world, entry, command)
        found = refusal.message if refusal else ""
        results = tuple([result_of(world, one, before[one], *play.yields.get(one, ())) for one in before])
        session, changes = world.clock.session, world.take_changes()
        same = changes == telling.changes
        joins = same or follows(telling.changes, self.cells)
        self.cells |= telling.cells_after()
        if found or not same:
            keys = (change.key for change in (*changes, *telling.changes))
            stored = {key: self.cells.get(key, NOTHING) for key in keys}
            found = found or self._compare(stored)
            world.load(stored)
        if found:
            return found
        if results != telling.results:
            name = self.tx.visibility.name
            if found := _sentence(result_differences(telling.results, results, self.cells, name)):
                return found
        if tuple(play.dice.record) != telling.dice or not (
            telling.opening is play.opening or covers(*map(_as_compared, (telling.opening, play.opening)))
        ):
            return "Its stored dice, or what they gave the table, are not those of the replay."
        if session != telling.session or command.named() != telling.named:
            return "It is stored under the wrong characters or game session."
        return "" if joins else "It does not begin where the entry before it ended."

    def _compare(self, stored: Mapping[Key, bytes]) -> str:
        found: list[str] = []
        for key, cell in stored.items():
            whose = self.tx.visibility.name(key) if isinstance(key, int) else f"the {key}"
            found += cell_differences(whose, cell, json.encode(self.world.get(key)))
        return _sentence(found)


def _sentence(parts: Iterable[str]) -> str:
    text = "; ".join(parts)
    return f"{text}." if text else ""


def _as_compared(opening: OpeningRolls | None) -> object:
    """Opening rolls as JSON without their count of lines, since a replay words no line."""
    return opening and json.decode(json.encode(structs.replace(opening, lines=0)))
