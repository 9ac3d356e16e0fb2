"""Importing a party: every character of some files, as one entry or not at all."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, Literal

from msgspec import Struct, structs

from gloam.campaign.play import commands
from gloam.campaign.recording import play_command
from gloam.campaign.replies import Reply
from gloam.campaign.request import Action, Request
from gloam.campaign.transaction import Transaction
from gloam.engine.edits import Edit, edited_values
from gloam.engine.kinds import Counts, Kind, Number
from gloam.engine.lines import make_character
from gloam.engine.refusal import Message, Refusal, WayOut, printable, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, listing, plainly

IN_PLAY = "in_play"  # where `add` takes this, it lifts the limits on a new character
MOST_NAMED = 8
Newcomer = tuple[str, Any, Container[str]]
"""A new character's name, state, and the fields that the file gave."""


class CharacterData(Struct):
    """A character, with only the values that a file holds, still unchecked."""

    name: str
    values: dict[str, Any]
    if_new: dict[str, Any] = {}  # guessed from what the file lacks, so never used in an update
    row: int | None = None
    columns: Mapping[str, str] = {}  # where a spreadsheet holds each field
    stage: str = ""  # what a spreadsheet gives as the character's stage
    capped: tuple[str, ...] = ()  # fields that may run past their scale
    totals: dict[str, str] = {}  # fields whose heading could also mean a derived value, and that value
    file: str = ""
    format: str = ""

    @contextmanager
    def blaming(self, field: str = "") -> Iterator[None]:
        """Makes a refusal name the file, and the row and column or else the character."""
        try:
            yield
        except Refusal as refusal:
            if self.row is None:
                raise refusal.within(f"{self.file}, {quoted(self.name)}", file=self.file) from None
            column = self.columns.get(field)
            place = f"column {column}" if column else quoted(self.name)
            where = {"row": self.row} | ({"column": column.split()[0]} if column else {})
            raise refusal.within(f"{self.file}, row {self.row}, {place}", file=self.file, **where) from None


class Taken(Struct, frozen=True):
    name: str
    file: str
    format: str
    action: Literal["added", "updated"]
    values: dict[str, Any]

    def summary(self) -> str:
        parts = (f"{field.replace('_', ' ')} {plainly(value)}" for field, value in self.values.items())
        return " · ".join(parts) or "only the name"


class Imported(Reply, frozen=True, kw_only=True):
    taken: list[Taken]
    left: list[str]


class ImportParty(Action, frozen=True, kw_only=True):
    verb = "import"
    files: tuple[str, ...]
    characters: list[CharacterData]
    left: list[str]
    update: bool = False

    def run(self, tx: Transaction, request: Request) -> Imported:
        known = [member.name for found in self.characters if (member := tx.world.named(found.name))]
        if known and not self.update:
            way_out = Message("Take the files' values with ", WayOut(option="update"), ".")
            raise Refusal("exists", f"The campaign has {some_of(known)} already. ", way_out)
        plan, assumed = _Plan(tx), list[str]()
        for file, characters in groupby(self.characters, lambda found: found.file):
            assumed += (f"{file}: {remark}" for remark in plan.take(characters))
        reply = play_command(tx, request, commands.Import(self.files, tuple(plan.steps)))
        return Imported(**structs.asdict(reply), taken=plan.taken, left=[*assumed, *self.left, *plan.left])


class _Plan:
    """The steps of an import, each tried alone so that a refusal can say where its cause is."""

    def __init__(self, tx: Transaction) -> None:
        self.world = tx.world
        self.rules = tx.world.rules
        self.next_id = tx.ledger.cells.unused_id()
        self.steps: list[commands.Add | commands.Set] = []
        self.taken: list[Taken] = []
        self.left: list[str] = []

    def take(self, characters: Iterable[CharacterData]) -> list[str]:
        """Adds a step for each character, and returns remarks on the numbers that were assumed."""
        newcomers = [newcomer for found in characters if (newcomer := self._add_step(found))]
        return assumed_numbers(self.rules, newcomers)

    def _add_step(self, found: CharacterData) -> Newcomer | None:
        rules, member = self.rules, self.world.named(found.name)
        fields = rules.fields if member else rules.add_fields
        given = found.values if member else found.if_new | found.values
        given = self._within_scales(found, given, member.state if member else None)
        edits: list[Edit] = []
        for path in sorted(given, key=lambda path: "." in path):
            with found.blaming(path):
                edits += self._edits(found, path, given[path], is_new=not member)
        with found.blaming():
            if member:
                values = edited_values(fields, edits, member.state, rules.shifted)
                state = rules.edit(member.state, values)
                self.steps.append(commands.Set(member.id, tuple(edits)))
            else:
                if IN_PLAY in fields and IN_PLAY not in given:
                    edits.append(Edit(IN_PLAY, True))
                values = edited_values(fields, edits)
                state = make_character(rules, values)
                self.steps.append(commands.Add(self.next_id, found.name, tuple(edits)))
                self.next_id += 1
        self._check_totals(found, state)
        shown = {name: fields[name].kind.plain(value) for name, value in values.items() if name != IN_PLAY}
        name = member.name if member else found.name
        self.taken.append(Taken(name, found.file, found.format, "updated" if member else "added", shown))
        if found.stage and fold_word(found.stage) != fold_word(stage := rules.stage(state) or "none"):
            self._leave(found, f"the stage {quoted(found.stage)}, since the other fields make it {stage}")
        return None if member else (found.name, state, values)

    def _edits(self, found: CharacterData, path: str, value: Any, *, is_new: bool) -> list[Edit]:
        """Checks one value. A whole map replaces the old one, and a key's own column changes only that."""
        field, _, key = path.partition(".")
        if not (param := (self.rules.add_fields if is_new else self.rules.fields).get(field)):
            if field != IN_PLAY and value not in (0, "none"):
                is_known = field in self.rules.add_fields
                why = "only a new character can be given" if is_known else "these rules lack"
                self._leave(found, f"{field}, which {why}")
            return []
        kind = param.kind
        if isinstance(kind, Counts) and kind.unnamed and not key and isinstance(value, str):
            self._leave(found, f"the {field} {quoted(value)}, with no size")
            return []
        if not is_new:
            _check_unsigned(kind, value)
        if not isinstance(kind, Counts):
            return [Edit(field, kind.plain(kind.read(value, field)))]
        if key:
            kind.read({key: value}, field)
            return [Edit(field, value, key=key)]
        if not isinstance(value, Mapping):
            raise kind.misfit(value, field, " Write NAME=N, with commas between them.")
        return [Edit(field, ""), *(Edit(field, count, key=name) for name, count in kind.read(value, field))]

    def _leave(self, found: CharacterData, what: str) -> None:
        self.left.append(printable(f"{found.file}: {found.name}: {what}"))

    def _within_scales(self, found: CharacterData, given: dict[str, Any], state: Any) -> dict[str, Any]:
        """A number that its program let run past the end of the scale comes in at that end."""
        rules, fields = self.rules, self.rules.fields
        capped = (name for name in found.capped if name in fields)
        loose = [name for name in capped if re.fullmatch(r"-?\d{1,6}", str(given.get(name)))]
        if not loose:
            return given
        others = (name for name in given if name in fields and isinstance(fields[name].kind, Number))
        values = {}
        for name in (name for name in others if name not in loose):
            with found.blaming(name):
                values[name] = fields[name].kind.read(given[name], name)
        for name in loose:
            with found.blaming():
                me = make_character(rules, values) if state is None else rules.edit(state, values)
                low, high = rules.bounds(me, name)
            values[name] = min(high, max(low, typed := int(given[name])))
            if values[name] != typed:
                end = f"its {'top' if typed > high else 'bottom'}, {values[name]}"
                self._leave(found, f"the {name} {typed}, which is off the scale, so {end}, is taken")
        return given | {name: values[name] for name in loose}

    def _check_totals(self, found: CharacterData, state: Any) -> None:
        """Refuses a column whose heading fits both a field and its total, where the two differ."""
        for field, total in found.totals.items():
            if (part := getattr(state, field)) != self.rules.derived(state).get(total, part):
                called = self.rules.labels[field]
                with found.blaming(field):
                    raise Refusal(
                        "ambiguous",
                        f"{part} could be their {called} alone, or their {self.rules.labels[total]} in all. "
                        f"Head the column {quoted(called)}, and put only those in it.",
                    )


def assumed_numbers(rules: AnyRules, newcomers: Iterable[Newcomer]) -> list[str]:
    """Remarks on the defaults that new characters got, for the fields that decide their stage."""
    names: dict[str, list[str]] = {}
    for name, state, given in newcomers:
        fields = (one for one in rules.deciding_fields(state) if one not in given)
        if numbers := ", ".join(f"{rules.labels[one]} {getattr(state, one)}" for one in fields):
            names.setdefault(numbers, []).append(name)
    return [f"{some_of(some)}: not found, and so assumed: {numbers}" for numbers, some in names.items()]


def _check_unsigned(kind: Kind, given: Any) -> None:
    """Refuses `+3` in an update, unless the field is a bonus that is written so, such as a Will save."""
    is_bonus = isinstance(kind, Number) and kind.low < 0 and not kind.counter
    for cell in given.values() if isinstance(given, Mapping) else [given]:
        if isinstance(kind, Number | Counts) and not is_bonus and re.fullmatch(r"\+\d+", str(cell)):
            raise Refusal(
                "ambiguous",
                f"{quoted(cell)} could mean {cell[1:]} more, or {cell[1:]} in all. "
                "Write the new value itself, with no sign.",
            )


def some_of(items: Sequence[str]) -> str:
    more = [f"{len(items) - MOST_NAMED:,} more"] if len(items) > MOST_NAMED else []
    return listing([*items[:MOST_NAMED], *more])
