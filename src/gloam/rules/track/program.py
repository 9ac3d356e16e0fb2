"""A track's moves and rolls as functions, each compiled when it is first played."""

from collections.abc import Callable, Collection
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from gloam.engine.refusal import Refusal
from gloam.rules.track.character import Waiting
from gloam.rules.track.compiler import Compiler
from gloam.rules.track.kinds import AFTER_A_MOVE, ON_A_SCALE, WITHOUT_DICE
from gloam.rules.track.names import Compiled
from gloam.rules.track.settings import Roll, Spend
from gloam.rules.track.sheet import Sheet
from gloam.rules.track.writer import QUIET

Key = tuple[str, str, int, int]
"""The move, the roll, the site from which they run (0 for the top), and `SHOWN`, `QUIET` or `MERGED`."""


class Program(dict[Key, tuple[Callable[..., Any], int]]):
    """Maps a `Key` to its function, and the most characters of formula that it can work through."""

    def __init__(self, sheet: Sheet, ignored: Collection[str] = ()) -> None:
        self.s, self.sheet = sheet.s, sheet
        self.ignored = ignored  # fields that a forecast never changes, since nothing reads them
        self.conditions = cache(self._conditions)
        self.site = cache(self._site)
        self.lean = lru_cache(maxsize=4)(self._lean)
        self.touched = cache(self._touched)
        self.ignoring = lru_cache(maxsize=4)(partial(Program, sheet))

    def __missing__(self, key: Key) -> tuple[Callable[..., Any], int]:
        move, roll, site, way = key
        if roll and move and not self.s.moves[move].takes:  # all that a roll reads of a move is its arguments
            return self.setdefault(key, self["", roll, site, way])
        compiler = Compiler(self.sheet, move, roll, way, ignored=self.ignored)
        found = self[key] = compiler.written(site), compiler.work
        return found

    @cached_property
    def watching(self) -> list[tuple[str, Roll, Callable[[Any], int]]]:
        """The rolls that follow a change over a whole move, each with a function for the value it follows."""
        s, events = self.s, ("loss", "rise", "fall", "move")
        rolls = ((name, one) for name, one in s.rolls.items() if one.on in events)
        return [(name, one, self.sheet.worked_out(one.meter or s.main).function) for name, one in rolls]

    @cached_property
    def calling(self) -> set[str]:
        """The rolls whose own changes can call for others."""
        can_follow = self.s.strict and any(one.on in ON_A_SCALE for one in self.s.rolls.values())
        return {name for name, one in self.s.rolls.items() if can_follow and one.on not in WITHOUT_DICE}

    @cached_property
    def on_time(self) -> dict[str, list[tuple[str, Callable[[Any], int]]]]:
        """For each clock, and a game session's start and end, the rolls with their conditions."""
        found: dict[str, list[tuple[str, Callable[[Any], int]]]] = {}
        for name, roll in self.s.all_rolls.items():
            if roll.on not in AFTER_A_MOVE | WITHOUT_DICE:
                when = self.sheet.compiled(roll.when or "true", f"rolls.{name}.when")
                found.setdefault(roll.on, []).append((name, when.function))
        return found

    def marks(self, name: str) -> list[Compiled]:
        return [self.sheet.compiled(text, f"rolls.{name}.at") for text in self.s.rolls[name].at]

    def otherwise(self, move: str) -> Callable[[Any], str]:
        """Why a move is refused when what it needs does not hold."""
        row, path = self.s.moves[move], f"{self.s.path_of(move)}.otherwise"
        if self.s.shows_values(row.otherwise):
            return self.sheet.compiled(row.otherwise, path, words=True).function
        return lambda me: row.otherwise or f"that needs {row.needs}."

    def _conditions(self, move: str) -> dict[str, Compiled]:
        """A move's `needs` under the key "", and each of its costs under its field."""
        row, path = self.s.moves[move], self.s.path_of(move)
        found = {"": self.sheet.compiled(row.needs, f"{path}.needs")} if row.needs else {}
        for field, text in row.cost.items() if isinstance(row, Spend) else ():
            found[field] = self.sheet.compiled(text, f"{path}.cost.{field}")
        return found

    def _site(self, move: str, roll: str, site: int) -> tuple[str, set[str]]:
        """The question that is asked at a site, and the values and arguments needed to resume from it."""
        try:
            compiler = Compiler(self.sheet, move, roll, QUIET, ignored=self.ignored)
            found = compiler.sites[site - 1]
        except (LookupError, Refusal):
            return "", set()
        return found.name, {*found.saved(), *(one.name for one in compiler.own.values())}

    def fits(self, waiting: Waiting) -> bool:
        """Whether a move that stopped under other rules can go on under these."""
        first, *rest = waiting.frames
        question, needed = self.site(waiting.move, first.roll, first.site)
        has_values = needed <= {name for name, _ in (*first.values, *waiting.given)}
        has_rolls = all(one.roll in self.s.all_rolls for one in rest)
        return question == waiting.question and has_values and has_rolls

    def _touched(self, move: str, roll: str) -> tuple[set[str], set[str]]:
        """The fields that a move or a roll reads, and those that it writes."""
        compiler = Compiler(self.sheet, move, roll, QUIET)
        return compiler.fields, compiler.written_to

    def _lean(self, moves: frozenset[str]) -> "Program":
        """For a forecast of these moves: leaves out changes to fields that they and the rolls never read."""
        s, sheet = self.s, self.sheet
        touched = [self.touched(move, "") for move in moves]
        for name, roll in s.all_rolls.items():
            if roll.on not in WITHOUT_DICE:
                after = [move for move in moves if roll.on in AFTER_A_MOVE and s.moves[move].takes]
                touched += [self.touched(move, name) for move in ("", *after)]
        read = {*sheet.leading, *sheet.followers, *sheet.deciding.fields}
        read.update(*(fields for fields, _ in touched))
        for move in moves:
            read.update(self.conditions(move), *(one.fields for one in self.conditions(move).values()))
        for name, roll, _ in self.watching:
            read.update(*(one.fields for one in (sheet.worked_out(roll.meter or s.main), *self.marks(name))))
        unread = set().union(*(written for _, written in touched)) & s.fields.keys() - read
        return self.ignoring(frozenset(unread)) if unread else self
