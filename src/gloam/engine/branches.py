"""Every way the dice can fall, found by running a rule once for each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, TypeVar

from gloam.engine import limits
from gloam.engine.dice import Dice, Die, Pool, Scores
from gloam.engine.refusal import TooMuch

R = TypeVar("R")
Options = tuple[tuple[Any, float], ...]

DEEPEST = 200  # rolls on one branch; each branch reruns those before it

MOST_WORK = 1_500_000  # characters of users' formulas, over all the leaves of one tree
LEAF_WORK = 70  # what one leaf of a merged tree counts as


class TooManyBranches(TooMuch):
    def __init__(self) -> None:
        super().__init__("The dice can fall in too many ways to count exactly.")


@lru_cache(maxsize=1024)
def _sums(sides: int, names: tuple[str, ...], count: int) -> Options:
    if names and count == 1:
        return tuple((names.index(name) + 1, names.count(name) / sides) for name in dict.fromkeys(names))
    if count * sides > limits.BRANCHES:
        raise TooManyBranches
    ways = [1]
    for _ in range(count):
        running = [0, *accumulate(ways + [0] * (sides - 1))]
        ways = [running[end] - running[max(0, end - sides)] for end in range(1, len(running))]
    total = sides**count
    return tuple((count + index, way / total) for index, way in enumerate(ways))


@lru_cache(maxsize=1024)
def _pass_or_fail(sides: int, at_least: int) -> Options:
    passing = min(sides, max(0, sides - at_least + 1))
    return tuple((ok, ways / sides) for ok, ways in ((True, passing), (False, sides - passing)) if ways)


@lru_cache(maxsize=256)
def _pool_results(pool: Pool) -> tuple[Options, int]:
    faces, work = Counter(pool.scores), 0
    ways: dict[Scores | None, int] = {None: 1}
    for _ in range(pool.count):
        before, ways = ways, Counter()
        if (work := work + len(before) * len(faces)) > MOST_WORK // 5:
            raise TooManyBranches
        for held, count in before.items():
            for scores, alike in faces.items():
                ways[pool.joined(held, scores)] += count * alike
    total = pool.die.sides**pool.count
    return tuple((scores, count / total) for scores, count in ways.items()), work


class Branching(Dice):
    """Dice that enumerate every result, depth first: each run of a rule gets the next combination."""

    merges = True

    def __init__(self) -> None:
        self._merged: dict[Hashable, Options] = {}
        self.restart()

    def restart(self) -> None:
        self._options: list[Options] = []
        self._taken: list[int] = []
        self.rolls = 0  # on the way to this leaf so far
        self.chance = 1.0
        self.work = 0  # over all trees since the restart
        self._earlier_work = 0

    def charge(self, work: int) -> None:
        self.work += work
        if self.work - self._earlier_work > MOST_WORK:
            raise TooManyBranches

    def pool(self, who: int | None, pool: Pool) -> Scores:
        options, work = _pool_results(pool)
        if self.rolls == len(self._taken):  # it is found once, and not again for each later leaf
            self.charge(work)
        scores: Scores = self._choose(options)
        return scores

    def merged(self, key: Hashable, work: Callable[[Dice], Scores]) -> Scores:
        if key not in self._merged:
            chances: dict[Scores, float] = {}
            for result, chance in branches(work):
                self.charge(LEAF_WORK)
                chances[result] = chances.get(result, 0.0) + chance
            self._merged[key] = tuple(chances.items())
        scores: Scores = self._choose(self._merged[key])
        return scores

    def _choose(self, options: Options) -> Any:
        depth = self.rolls
        if depth == len(self._taken):
            if depth == DEEPEST:
                raise TooManyBranches
            self._options.append(options)
            self._taken.append(0)
        self.rolls = depth + 1
        value, chance = options[self._taken[depth]]
        self.chance *= chance
        return value

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        total: int = self._choose(((count, 1.0),) if die.idle else _sums(die.sides, die.names, count))
        return total

    def check(self, who: int | None, die: Die, at_least: int) -> bool:
        passed: bool = self._choose(_pass_or_fail(die.sides, at_least))
        return passed

    def advance(self) -> bool:
        """Moves to the next leaf, or returns False after the last."""
        self.rolls, self.chance = 0, 1.0
        while self._taken:
            self._taken[-1] += 1
            if self._taken[-1] < len(self._options[-1]):
                return True
            del self._taken[-1], self._options[-1]
        self._earlier_work = self.work
        return False


class Middling(Dice):
    """Dice that always land near their average, to carry a preview past a roll that is not made yet."""

    count = 0  # how many dice it has stood in for

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        self.count += count
        return count * ((die.sides + 1) // 2)


def branches(run: Callable[[Dice], R], most: int = limits.BRANCHES) -> Iterator[tuple[R, float]]:
    """Each result of `run` with its chance. `run` must depend on nothing but the dice."""
    dice = Branching()
    for _ in range(most):
        yield run(dice), dice.chance
        if not dice.advance():
            return
    raise TooManyBranches
