"""For `verify`: comparing what is stored with what is worked out today, which may have more fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Raw, json

from gloam.campaign.play import commands
from gloam.campaign.play.commands import NameOf
from gloam.campaign.play.differences import result_of
from gloam.campaign.play.world import Snapshot, StoredCharacter, World
from gloam.campaign.replies import Problem
from gloam.campaign.transaction import Transaction
from gloam.engine.kinds import spelled
from gloam.ledger import dump
from gloam.ledger.records import NOTHING, Change, Key, Result, Status, Telling


def covers(stored: Any, ours: Any) -> bool:
    """Whether two JSON values are the same, but for fields that only ours has."""
    if isinstance(stored, dict) and isinstance(ours, dict):
        return all(key in ours and covers(value, ours[key]) for key, value in stored.items())
    return bool(stored == ours)


def follows(changes: Iterable[Change], cells: Mapping[Key, bytes]) -> bool:
    """Whether the changes begin from these cells. Either may have been written by the newer Gloam."""
    for change in changes:
        if bytes(change.before) != (cell := cells.get(change.key, NOTHING)):
            one, other = json.decode(change.before), json.decode(cell)
            if not (covers(one, other) or covers(other, one)):
                return False
    return True


def cell_differences(whose: str, stored: bytes, replayed: bytes) -> Iterator[str]:
    theirs, ours = _fields(stored), _fields(replayed)
    if bool(theirs) != bool(ours):
        yield f"{whose} is only {'stored' if theirs else 'in the replay'}"
        return
    for field, value in theirs.items():
        if field not in ours or not covers(value, ours[field]):
            yield f"{whose} has {field} {spelled(value)} stored and {spelled(ours.get(field))} replayed"


def result_differences(
    stored: Sequence[Result], replayed: Sequence[Result], cells: Mapping[Key, bytes], name: NameOf
) -> Iterator[str]:
    """Words each result that differs. A field that the stored `cells` lack is new since, and is left out."""
    if stored == replayed:
        return
    theirs, ours = _by_id(stored), _by_id(replayed)
    for character in theirs | ours:
        one, other = theirs.get(character), ours.get(character)
        known = {"stage", *_fields(cells.get(character, NOTHING)), *(one.changes if one else ())}
        changes = {field: pair for field, pair in other.changes.items() if field in known} if other else {}
        if one is None or other is None:
            same = one is None and not changes
        else:
            same = (
                (one.stage, one.score, one.changes) == (other.stage, other.score, changes)
                and one.amount in (None, other.amount)
                and one.offer in (None, other.offer)
            )
        if not same:
            yield f"{name(character)} has a stored result that is not the one replayed"


def _by_id(results: Sequence[Result]) -> dict[int, Result]:
    return {result.id: result for result in json.decode(json.encode(results), type=list[Result])}


def _fields(cell: bytes) -> dict[str, Any]:
    plain = json.decode(cell)
    if not isinstance(plain, dict):
        return {} if plain is None else {"count": plain}
    return {**plain.pop("state", {}), **plain.pop("settings", {}), **plain}


Stacks = tuple[int | None, int | None]
"""What `undo` and `redo` would reverse."""


def _decoded_whole(telling: Telling) -> commands.Command:
    """Returns its command, and raises if its cells do not decode, since an `undo` may bring them back."""
    json.decode(json.encode(telling.changes))
    return commands.loaded(telling.command)


class Bookkeeping:
    """Works out again what the file keeps about its entries, from their tellings alone.

    It plays no command, so that an entry which was corrected after an upgrade does not differ for ever.
    """

    def __init__(self, tx: Transaction, origin: Mapping[Key, bytes]) -> None:
        self.tx = tx
        self.columns = dump.entry_rows(tx.ledger.db)
        self.cells = dict(origin)
        self.world = World(Snapshot(dict(origin)))
        self.unloaded: dict[Key, bytes] = {}  # most entries need no world, so it catches up when one does
        self.last_seen: dict[int, bytes] = {}  # each character's latest cell, even if taken back since
        self.stacks: list[Stacks] = [(None, None)]  # after each entry
        self.made_with: dict[int | None, int] = {}
        self.standing: dict[int, tuple[Status, int]] = {}
        self.order: list[int] = []
        self.corrections: dict[int, int] = {}  # each with the entry whose command it wrote

    def problems(self) -> Iterator[Problem]:
        db, owners, corrected = self.tx.ledger.db, {}, set()
        for telling_id, number, telling, fits in dump.tellings(db):
            owners[telling_id] = number
            if telling.corrected_by is not None:
                corrected.add((telling.corrected_by, number))
            row = self.columns[number]
            # The replay has looked at those that stand in the story.
            stands = row.status == "live" and row.telling == telling_id
            command = None if stands else _decoded_whole(telling)
            if not fits or (
                command and isinstance(command, commands.Played) and command.named() != telling.named
            ):
                yield Problem(number, "It is filed under the wrong characters or game session.")
            if number == len(self.stacks):
                yield from (Problem(number, text) for text in self._enter(telling_id, telling, command))
        for place, number in enumerate(self.order, 1):
            row = self.columns[number]
            filed = (row.place, (row.status, row.telling), (row.done, row.undone), owners.get(row.telling))
            if filed != (place, self.standing[number], self.stacks[number], number):
                yield Problem(number, "Its place in the story, or what `undo` would take back, is wrong.")
        for by, number in sorted(corrected - self.corrections.items()):
            yield Problem(number, f"It says that entry {by} corrected it, which is not so.")
        if len(self.order) != len(self.columns):
            yield Problem(None, "Some entries are out of order.")
        names = {
            key: json.decode(cell, type=StoredCharacter[Raw]).name for key, cell in self.last_seen.items()
        }
        for character in dump.misnamed(db, names):
            yield Problem(None, f"{self.tx.visibility.name(character)} is filed under the wrong name.")

    def _enter(self, telling_id: int, telling: Telling, command: commands.Command | None) -> Iterator[str]:
        """Applies an entry as it was first made, and yields each inconsistency."""
        number = len(self.stacks)
        self.order.append(number)
        if telling.corrected_by is not None:  # inserted: the correction that follows brings it in
            self.stacks.append(self.stacks[-1])
            self.standing[number] = ("undone", telling_id)
            return
        played = command is None or isinstance(command, commands.Played)
        self.standing[number] = ("live" if played else "meta", telling_id)
        self.stacks.append((number, None))
        if telling.made_with is not None:
            self.made_with[number] = self.made_with.get(number - 1, number - 1)
            if telling.made_with != self.made_with[number]:
                yield f"It was not made with entry {telling.made_with}."
        if not played and isinstance(command, commands.Undo | commands.Redo):
            yield from self._reverse(number, command)
        elif isinstance(command, commands.Correct):
            self.corrections[number] = number - 1 if command.how == "insert" else command.entry
            if command.how == "insert":
                self.order.insert(self.order.index(command.entry), self.order.pop(-2))
        for shift in telling.shifts:
            if self.standing.get(shift.entry) != shift.before:
                yield f"It moves entry {shift.entry} from where that never stood."
            self.standing[shift.entry] = shift.after
        if not follows(telling.changes, self.cells):
            yield "It does not begin where the entry before it ended."
        if command is None:
            self._apply(telling)
        else:
            yield from self._apply_and_compare(telling)

    def _reverse(self, number: int, command: commands.Undo | commands.Redo) -> Iterator[str]:
        undoing = isinstance(command, commands.Undo)
        top = self.stacks[number - 1][0 if undoing else 1]
        done, undone = self.stacks[self.made_with.get(top, top or 1) - 1]
        self.stacks[number] = (done, number if undoing else undone)
        if command.entry != (top if undoing else done):
            yield f"Entry {command.entry} was not the next to be undone or redone."

    def _apply(self, telling: Telling) -> None:
        for change in telling.changes:
            cell = self.cells[change.key] = self.unloaded[change.key] = bytes(change.after)
            if isinstance(change.key, int) and cell != NOTHING:
                self.last_seen[change.key] = cell

    def _catch_up(self) -> None:
        self.world.load(self.unloaded)
        self.unloaded.clear()

    def _apply_and_compare(self, telling: Telling) -> Iterator[str]:
        """Stages, scores and changed fields follow from the stored cells. An amount does not."""
        self._catch_up()
        sheets = [(one, self.world.sheet(one.id)) for one in telling.results]
        self._apply(telling)
        self._catch_up()
        results = tuple(result_of(self.world, one.id, sheet, one.amount, one.offer) for one, sheet in sheets)
        for found in result_differences(telling.results, results, self.cells, self.tx.visibility.name):
            yield f"{found}."
        if telling.session != self.world.clock.session:
            yield "It is stored under the wrong game session."
