"""One transaction, and who opened it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from msgspec import Raw, json, structs

from gloam.campaign.actor import Actor
from gloam.campaign.play.world import CLOCK, RULES, SEATS, TABLE, Snapshot, World, origin_cells
from gloam.campaign.visibility import Visibility
from gloam.engine.refusal import Refusal, WayOut
from gloam.ledger.file import Ledger
from gloam.ledger.records import Change, Entry, Head, Key, Stamp, Status, Telling

Progress = Callable[[int, int], None]
"""Told how much of some long work is done, and how much there is."""


@lru_cache(maxsize=1)
def _in_utc(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


class Transaction:
    """What a handler works with. Only the service opens one, and no interface is ever handed it."""

    def __init__(self, ledger: Ledger, actor: Actor, progress: Progress | None = None) -> None:
        self.ledger = ledger
        self.actor = actor
        self.link: str | None = None  # where the change was made, such as a chat message
        self.rolls = True  # false in a script's dry run, which records its lines and then drops them
        self.more_follows = False  # in a script, whose later lines may answer what this one asks
        self.progress: Progress = progress or (lambda done, total: None)
        self.head = ledger.story.head()
        self.first_entry: int | None = None  # of the change in progress
        self.adopt(World(ledger.cells))

    def adopt(self, world: World) -> None:
        self.world = world
        self.visibility = Visibility(self.actor, world, self.ledger)

    def seen_by(self, actor: Actor) -> "Transaction":
        """This transaction, for reading as another actor."""
        other = object.__new__(Transaction)  # `copy` is slow to import
        vars(other).update(vars(self), actor=actor)
        other.adopt(self.world)
        return other

    @contextmanager
    def supposing(self, world: World) -> Iterator[Visibility]:
        """Reads from another world meanwhile, such as the one that an undo would lead to."""
        self.adopt(world)
        yield self.visibility
        self.adopt(World(self.ledger.cells))

    @property
    def revision(self) -> int:
        return self.head.revision

    def entry(self, number: int) -> Entry:
        if entry := self.ledger.story.entry(number):
            return entry
        numbers = f"They run from 1 to {self.revision}" if self.revision else "There are none yet"
        raise Refusal(
            "unknown-entry", f"There is no entry {number}. {numbers}; ", WayOut("log"), " shows them."
        )

    def before(self, entry: Entry) -> Snapshot:
        """The state before an entry's place in the story, found from stored changes alone."""
        if not next(self.ledger.story.entries(start=entry.place - 1, backwards=True, first_page=1), None):
            return Snapshot(origin_cells(self.ledger.cells))
        earliest: dict[Key, bytes] = {}
        for later in self.ledger.story.entries(start=entry.place):
            for change in later.telling.changes:
                if change.key not in earliest:
                    earliest[change.key] = bytes(change.before)
        return Snapshot(self.ledger.cells.read_all() | earliest)

    def changes_to(self, after: World, ids: list[int]) -> tuple[Change, ...]:
        """The changes that lead from the file's state to `after`, for the table and these characters."""
        keys: list[Key] = [RULES, TABLE, CLOCK, SEATS, *ids]
        cells = ((key, self.ledger.cells.read(key), json.encode(after.get(key))) for key in keys)
        return tuple(Change(key, Raw(old), Raw(new)) for key, old, new in cells if old != new)

    def stamp(self) -> Stamp:
        return Stamp(_in_utc(int(time.time())), self.actor.name, self.link)

    def record(self, telling: Telling, status: Status = "live", head: Head | None = None) -> None:
        """Adds the next entry and applies its changes. One `undo` takes back all the entries of a change."""
        self.head = head or Head(self.revision + 1, done=self.revision + 1)
        if self.first_entry:
            telling = structs.replace(telling, made_with=self.first_entry)
        self.first_entry = self.first_entry or self.revision
        self.ledger.story.append(self.head, self.stamp(), telling, status)
        for change in telling.changes:
            self.ledger.cells.write(change.key, bytes(change.after), bytes(change.before))
        if telling.shifts:
            self.ledger.story.apply(telling.shifts)
