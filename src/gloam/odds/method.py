"""Counting where that can be done, and otherwise estimating."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from gloam.engine.kinds import Number
from gloam.engine.refusal import Message, Misuse, WayOut
from gloam.odds import limits
from gloam.odds.report import Sampled

R = TypeVar("R")
Sample = Callable[[int], Sampled]
"""Decides how many futures to play, given the number of moves in one."""

DEFAULT_RUNS, FEWEST_RUNS, DEFAULT_SEED = 2_000, 100, 1


class Method(Struct, frozen=True, kw_only=True):
    simulate: bool = False  # estimate, without trying to count
    exact: bool = False  # refuse what cannot be counted
    runs: int | None = None
    seed: int | None = None

    def answer(self, work: Callable[[Sample | None], R]) -> R:
        """`work` counts if it is given None, and otherwise estimates."""
        if self.simulate and self.exact:
            ways = WayOut(option="simulate"), " or ", WayOut(option="exact")
            raise Misuse(Message("A forecast cannot be both estimated and exact. Choose ", *ways, "."))
        self.sampled(1)  # a bad number of runs is refused even where none is played
        why = ""
        if not self.simulate:
            try:
                return work(None)
            except limits.TooManyStates as refusal:
                if self.exact:
                    raise
                why = refusal.why
        return work(partial(self.sampled, why=why))

    def sampled(self, moves: int, usual: int = DEFAULT_RUNS, why: str = "") -> Sampled:
        """A long estimate that no one asked for plays fewer futures, so that it comes soon."""
        if not self.simulate:
            usual = min(usual, FEWEST_RUNS * max(1, limits.QUICK_MOVES // (FEWEST_RUNS * moves)))
        runs = Number("", 1, limits.RUNS).read(usual if self.runs is None else self.runs, "runs")
        seed = Number("", 0, 10**18).read(DEFAULT_SEED if self.seed is None else self.seed, "seed")
        return Sampled.of(runs, seed, why)
