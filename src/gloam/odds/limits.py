"""Bounds on a forecast. Work is counted, not timed, so the same question always gets the same answer."""

from collections.abc import Callable, Sequence
from functools import partial

from gloam.engine.refusal import Message, TooMuch, WayOut
from gloam.engine.words import listing

SESSIONS = 5_000  # game sessions in one forecast
STEPS = 200  # steps in habits, and options in one step
ACTS = 5_000  # moves and clocks in habits, over all options
VERSUS = 5  # other house rules and habits to compare
STATES = 50_000  # ways that a character can stand between game sessions
RUNS = 1_000_000  # futures in a simulation
CANDIDATES = 5_000  # house rules that one search tries
WISHES = 8
WITHIN = 1_000  # game sessions in a wish
SEARCH_WORK = 500_000_000  # over all the candidates of a search
PARTY = 20  # characters in a forecast of the party

# These three hold for a whole simulation, with all that it compares.
SIMULATED = 20_000_000  # moves
SIMULATED_DICE = 40_000_000
SIMULATED_FORMULA = 200_000_000  # characters of users' formulas
QUICK_MOVES = 3_000_000  # in an estimate that takes the place of counting

# Work is in merges of two chances. A million take about a fifth of a second.
RULE_RUN = 25  # running a rule once
QUICK_WORK = 2_000_000  # by now a forecast must look as if it will fit
WORK = 24_000_000
PRODUCTS = 4_000_000_000  # multiplications in stepping a chain

Progress = Callable[[int, int], None]  # how much is done, and how much there is


def unwatched(done: int, total: int) -> None:
    pass


def parts_of(progress: Progress, count: int) -> list[Progress]:
    """Splits the progress of a job into equal parts."""

    def report(part: int, done: int, total: int) -> None:
        progress(part * 1000 + 1000 * done // total, count * 1000)

    return [partial(report, part) for part in range(count)]


class TooManyStates(TooMuch):
    """A forecast is too large to count. `fields` are the labels of the fields with the most values."""

    def __init__(self, fields: Sequence[str] = (), way_out: str = "Ask for fewer game sessions") -> None:
        cause = listing(f"“{one}”" for one in fields) + " can turn out" if fields else "The dice can fall"
        self.why, self.way_out = f"{cause} in too many ways to count exactly.", way_out
        estimate = Message(", or leave out ", WayOut(option="exact"), " for an estimate.")
        super().__init__(Message(f"{self.why} ", way_out, estimate))
        self.details["simulate"] = True
