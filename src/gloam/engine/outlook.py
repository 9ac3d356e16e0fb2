"""What a rule set declares so that one character can be forecast quickly, without the rest of the party."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from math import gcd
from typing import Any, Generic, TypeVar

from msgspec import Struct

from gloam.engine.kinds import Kind, Number
from gloam.engine.params import Params
from gloam.engine.turn import Turn

S = TypeVar("S")

Assume = Mapping[str, Any]
Uses = Sequence[tuple[str, Mapping[str, Any]]]
"""The moves that some habits make, each with all its arguments."""


class Chance(Kind, frozen=True):
    """A probability, held as a numerator and a denominator, so that a die can stand for it."""

    def convert(self, given: object, path: str, current: Any) -> tuple[int, int]:
        text, ways, out_of = str(given).strip().casefold(), 0, 0
        if ratio := re.fullmatch(r"([0-9]{1,9}) ?(?:/|in) ?([0-9]{1,9})", text):
            ways, out_of = int(ratio[1]), int(ratio[2])
        elif decimal := re.fullmatch(r"(?=[.,]?[0-9])([0-9]{0,3})(?:[.,]([0-9]{1,20}))? ?(%?)", text):
            whole, places, percent = decimal.groups("")
            ways, out_of = int(whole + places), 10 ** (len(places) + 2 * len(percent))
        if not out_of or ways > out_of:
            raise self.misfit(given, path)
        common = gcd(ways, out_of)
        return ways // common, out_of // common

    def allowed(self) -> str:
        return 'a chance from 0 to 1, such as "1/4", 0.25 or "25%"'

    def plain(self, value: Any) -> str:
        ways, out_of = value
        return str(ways) if out_of == 1 else f"{ways}/{out_of}" if out_of <= 1000 else f"{ways / out_of:.9f}"


class Party(Struct, frozen=True):
    """Who is in play beside the character of a forecast. Without a campaign there is no one."""

    others: tuple[Any, ...] = ()
    me: Any = None  # as the campaign has them, or None for a character who is not in it


class Drift(Struct, frozen=True):
    """Says that what a game session adds to the score does not depend on the score.

    A forecast then plays one game session for all who differ only in score, and not one for each.
    With a `stretch`, the score only ever moves along it, the stage is the same all the way, and the drift
    holds until the score runs off its end.
    """

    settings: Any  # what anchored characters are played under
    anchor: Callable[[Any], Any]  # the character at some fixed score, or None where the score does matter
    place: Callable[[Any, int], Any]  # an anchored character at a score
    stretch: Callable[[Any], range] | None = None  # the scores that an anchored character stands for
    crosses_stages: bool = False  # a move can change the stage before the game session ends
    # Where `stand_in` reads the score: each of its results with its chance. `settings` must then turn it off.
    stand_ins: Callable[[Any], list[tuple[Any, float]]] | None = None


class BreakEven(Struct, frozen=True):
    """How much of something in each game session leaves the score where it is, on average."""

    amount: float
    of: str


class Outlook(Generic[S]):
    """The defaults suit any rule set in which nothing depends on the rest of the party."""

    patience = 1.0  # scales the work spent on the time until a stage, where no one asked for that
    stage_work = 0  # what finding a stage costs in users' formulas, in the units of `Dice.charge`

    def __init__(self, rules: Any) -> None:
        self.rules = rules
        self.settings: S = rules.settings

    def assumptions(self, party: Party) -> Params:
        """What `[assume]` may change. Defaults may follow from the party."""
        return {}

    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        """The assumptions that bear on these moves, as sentences."""
        return []

    def assumed_of_sessions(self, assume: Assume, uses: Uses) -> list[str]:
        """Like `assumed`, for assumptions that hold only where game sessions start and end."""
        return []

    def ready_assumptions(self, habits: str) -> dict[str, Any]:
        """What the ready-made habits of this name have under `[assume]`."""
        return {}

    def table(self, assume: Assume) -> Any:
        """The table as every step of a forecast finds it, or None for a new table."""
        return None

    def stand_in(self, turn: Turn[Any], me: Any, assume: Assume) -> Any:
        """Takes the place of the table's step of `start`."""
        return me

    def stand_in_together(self, turn: Turn[Any], party: Sequence[tuple[Any, Assume]]) -> list[Any]:
        """`stand_in` for several at one table. They may share a roll, but each keeps their own chances."""
        return [self.stand_in(turn, me, assume) for me, assume in party]

    def companion(self, me: Any, assume: Assume) -> Any:
        """Stands in for another character whom a move's argument names."""
        return me

    def idle(self) -> Collection[str]:
        """Which of a game session's `start` and `end` change no one who is present, and can be skipped."""
        return ()

    def lean_rules(self, uses: Uses) -> Any:
        """Rules that give the same stages and scores for these moves and any clock, with less work."""
        return self.rules

    def condenser(self, uses: Uses) -> Callable[[Any], Any] | None:
        """A function that drops state which cannot affect the stage or the score, given these moves."""
        return None

    def drift(self, uses: Uses, assume: Assume) -> Drift | None:
        """A `Drift` that holds for these moves and every clock, if there is one."""
        return None

    def break_even(self, me: Any) -> BreakEven | None:
        return None

    def newcomer(self) -> tuple[str, ...]:
        """The fields of an ordinary new character, as `add` takes them, where some must be given."""
        return ()

    def worth_tuning(self, uses: Uses) -> Sequence[str]:
        """Settings that a table might house-rule, the likeliest first. `tune` skips any that do nothing."""
        return [name for name, one in self.rules.setting_params.items() if isinstance(one.kind, Number)]

    def only_creates(self, setting: str) -> bool:
        """Whether a setting bears on nothing but a new character, so that all its values share one chain."""
        return False

    def amounts_of(self, uses: Uses) -> list[str]:
        """The settings that say what these moves are worth, where they are deeds."""
        deeds = getattr(self.settings, "deeds", {})
        return [f"deeds.{name}.amount" for name, _ in uses if name in deeds and deeds[name].amount != "0"]
