"""A campaign's state in memory. Cells are read only when needed, so a move costs the same in any party."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

from msgspec import Raw, Struct, json, structs

from gloam.engine.clocks import Clock
from gloam.engine.kinds import Other
from gloam.engine.params import Params, struct_params
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import recast
from gloam.engine.words import fold
from gloam.ledger.cells import Cells
from gloam.ledger.records import NOTHING, Change, Key
from gloam.rules.catalogue import rule_class

C = TypeVar("C")

RULES, TABLE, CLOCK, SEATS = "rules", "table", "clock", "seats"
ORIGIN = "origin"  # the cells as `new` made them, from which `verify` replays


class Asked(Struct, frozen=True, omit_defaults=True, gc=False):
    """A question that an entry left open. It holds no wording, since `verify` compares it."""

    entry: int
    kind: Literal["roll", "offer", "closing"]
    rolled: dict[str, int] = {}


class StoredCharacter(Struct, Generic[C], frozen=True, omit_defaults=True, gc=False):
    id: int
    name: str
    seat: int  # the order added
    retired: bool
    state: C
    asked: tuple[Asked, ...] = ()

    @property
    def closing(self) -> int | None:
        """The `end` whose closing roll this character has yet to make."""
        return next((asked.entry for asked in self.asked if asked.kind == "closing"), None)


Member = StoredCharacter[Any]
Sheet = Mapping[str, Any]


class Rulebook(Struct, frozen=True):
    """The rules in force, with every setting spelled out so that no later default can change them."""

    base: str
    name: str
    settings: Raw

    @classmethod
    def of(cls, base: str, name: str, rules: AnyRules) -> "Rulebook":
        return cls(base, name, Raw(json.encode(rules.settings)))


@lru_cache(maxsize=32)
def _load_rules(stored: bytes) -> tuple[Rulebook, AnyRules, Any]:
    book = json.decode(stored, type=Rulebook)
    rules = rule_class(book.base).from_json(bytes(book.settings))
    return book, rules, json.Decoder(StoredCharacter[rules.Character] | None)  # type: ignore[name-defined]


@lru_cache(maxsize=2048)
def _sheet(rules: AnyRules, me: Any) -> Sheet:
    return rules.sheet(me)


def table_fields(rules: AnyRules) -> Params:
    return {**struct_params(rules.Table), **struct_params(Clock)}


def first_cells(book: Rulebook, rules: AnyRules) -> dict[str, Any]:
    cells = {RULES: book, TABLE: rules.Table(), CLOCK: Clock(), SEATS: 0}
    return cells | {ORIGIN: cells}


class World:
    """The state that commands run on. Changes gather until `take_changes` or `roll_back`."""

    def __init__(self, source: "Cells | Snapshot", stored: dict[Key, bytes] | None = None) -> None:
        self._source = source
        self._stored = stored or {}  # each cell as of the latest `take_changes`
        self._values: dict[Key, Any] = {}
        self._dirty: dict[Key, None] = {}
        self._sheets: dict[int, tuple[Member | None, Sheet]] = {}
        self._ids: dict[str, int] = {}
        self._all_ids: set[Key] | None = None
        self._use_rules(self._bytes(RULES))

    def _use_rules(self, stored: bytes) -> None:
        self.book, self.rules, self._members = _load_rules(stored)
        self._values[RULES] = self.book

    def _bytes(self, key: Key) -> bytes:
        if key not in self._stored:
            self._stored[key] = self._source.read(key)
        return self._stored[key]

    def decode(self, key: Key, stored: bytes) -> Any:
        if isinstance(key, int):
            return self._members.decode(stored)
        return json.decode(
            stored, type={TABLE: self.rules.Table, CLOCK: Clock, SEATS: int, RULES: Rulebook}[key]
        )

    def get(self, key: Key) -> Any:
        if key not in self._values:
            self._values[key] = self.decode(key, self._bytes(key))
        return self._values[key]

    def put(self, key: Key, value: Any) -> None:
        self._values[key] = value
        self._dirty[key] = None

    @property
    def clock(self) -> Clock:
        clock: Clock = self.get(CLOCK)
        return clock

    @property
    def table(self) -> Any:
        return self.get(TABLE)

    def member(self, character: int) -> Member | None:
        member: Member | None = self.get(character)
        return member

    def sheet(self, character: int) -> Sheet:
        """Every field, or none if there is no such character."""
        # One entry's after is the next one's before. A change of rules makes every member anew.
        member, (known, sheet) = self.get(character), self._sheets.get(character, (None, {}))
        if member is not known:
            fields = _sheet(self.rules, member.state) if member else {}
            sheet = fields and {"name": member.name, "retired": member.retired, **fields}
            self._sheets[character] = member, sheet
        return sheet

    def named(self, name: str) -> Member | None:
        folded = fold(name)
        character = self._ids.get(folded) or self._source.character_named(folded)
        member = self.member(character) if character else None
        if not member or (member.name != name and fold(member.name) != folded):
            return None
        self._ids[folded] = member.id
        return member

    def seat(self, member: Member) -> None:
        """Use this in place of `put` for a character who is new or renamed."""
        self.put(member.id, member)
        self._ids[fold(member.name)] = member.id
        if self._all_ids is not None:
            self._all_ids.add(member.id)

    def everyone(self) -> list[Member]:
        """All characters in the order added, the retired too."""
        if self._all_ids is None:
            stored = self._source.characters()
            self._stored, self._all_ids = {**stored, **self._stored}, {*stored, *self._ids.values()}
        return sorted(filter(None, map(self.get, self._all_ids)), key=lambda member: member.seat)

    def party(self) -> list[Member]:
        return [member for member in self.everyone() if not member.retired]

    def others(self) -> list[Other]:
        return [Other(member.id, member.state) for member in self.party()]

    def change_rules(self, book: Rulebook) -> None:
        """Characters and the table are carried over field by field, since a track's fields can change."""
        members, table, old = self.everyone(), self.get(TABLE), self.rules
        self._use_rules(json.encode(book))
        self.put(RULES, self.book)
        self.put(TABLE, recast(table, self.rules.Table))
        for member in members:
            state = self.rules.carried_over(member.state, old)
            self.put(member.id, structs.replace(member, state=state))

    def take_changes(self) -> tuple[Change, ...]:
        changes = []
        for key in self._dirty:
            before, after = self._bytes(key), json.encode(self._values[key])
            if before != after:
                self._stored[key] = after
                changes.append(Change(key, Raw(before), Raw(after)))
        self._dirty.clear()
        return tuple(changes)

    def with_cells(self, cells: Mapping[Key, bytes]) -> "World":
        """Another world, which has these stored values in place of this one's."""
        other = World(self._source, {key: self._bytes(key) for key in (RULES, CLOCK, TABLE)})
        other._values |= {CLOCK: self.clock, TABLE: self.table}
        other.load(cells)
        return other

    def roll_back(self) -> None:
        self.load({key: self._bytes(key) for key in self._dirty})
        self._dirty.clear()

    def load(self, cells: Mapping[Key, bytes]) -> None:
        """Takes stored values as they are, running no rule."""
        self._stored.update(cells)
        if RULES in cells:
            self._values.clear()
            self._use_rules(self._stored[RULES])
        for key in cells:
            self._values.pop(key, None)
            if isinstance(key, int) and self._stored[key] != NOTHING:
                self._ids[fold(self.get(key).name)] = key
                self._all_ids = None


class Snapshot:
    """Cells in memory, read as a file's `Cells` are."""

    def __init__(self, cells: dict[Key, bytes]) -> None:
        self.cells = cells
        present = ((key, value) for key, value in cells.items() if isinstance(key, int) and value != NOTHING)
        self._ids = {fold(json.decode(value, type=StoredCharacter[Raw]).name): key for key, value in present}

    def read(self, key: Key) -> bytes:
        return self.cells.get(key, NOTHING)

    def characters(self) -> dict[Key, bytes]:
        return {key: self.cells[key] for key in self._ids.values()}

    def character_named(self, folded: str) -> int | None:
        return self._ids.get(folded)


def origin_cells(source: Cells) -> dict[Key, bytes]:
    return {key: bytes(value) for key, value in json.decode(source.read(ORIGIN), type=dict[str, Raw]).items()}
