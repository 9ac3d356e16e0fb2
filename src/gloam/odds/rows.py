"""The rows of a Markov chain, and the part of a chain that lies before a goal."""

from collections.abc import Callable, Container, Iterable, Sequence

from msgspec import Struct

Row = tuple[Sequence[int], Sequence[float]]  # the next nodes, which may repeat, and the chance of each
Reading = tuple[Sequence[float], float, Sequence[int]]  # a walk's totals, its mean score and the quantiles

ARRIVED, STRAYED, FIRST = range(3)  # the places of an `Approach`


class Walk(Struct, frozen=True):
    """Rows to step through, and what to read off them after each step."""

    rows: Sequence[Row]
    start: int
    totals: Sequence[Sequence[int]]  # sets of nodes whose chances are added up
    ranked: Sequence[int] = ()  # nodes in the order of their scores
    scores: Sequence[int] = ()  # those scores
    copies: Sequence["Copy"] = ()

    @property
    def size(self) -> int:
        return len(self.rows) + sum(len(copy.nodes) + 1 for copy in self.copies)


class Copy(Struct, frozen=True):
    """Some nodes of a walk again, for the futures that have yet to be in a goal."""

    arrived: int  # the node that keeps those who have been in it; the copied nodes are numbered after it
    nodes: list[int]  # the walk's start comes first
    goal: list[int]


class Approach(dict[int, int]):
    """Gives each node on the way to a goal a place, from FIRST on, and lists it in `nodes`.

    The goal's nodes share the place ARRIVED, and those that `keeps` rejects share STRAYED.
    """

    def __init__(self, starts: Iterable[int], goal: Container[int], keeps: Callable[[int], bool]) -> None:
        self.nodes, self._goal, self._keeps = [*starts], goal, keeps
        self.update({node: at for at, node in enumerate(self.nodes, FIRST) if node not in goal})
        self.rows: list[Row] = [([ARRIVED], [1.0]), ([STRAYED], [1.0])]  # by place

    def __missing__(self, node: int) -> int:
        place = ARRIVED if node in self._goal else STRAYED
        if place == STRAYED and self._keeps(node):
            place = FIRST + len(self.nodes)
            self.nodes.append(node)
        self[node] = place
        return place

    def add(self, row: Row) -> None:
        """Takes the chain's row for the next of `nodes`."""
        self.rows.append(([*map(self.__getitem__, row[0])], row[1]))


def product(matrix: Sequence[Sequence[tuple[int, float]]], vector: Sequence[float]) -> list[float]:
    """Multiplies in plain Python. Each row of the matrix lists its columns with their values."""
    result = []
    for row in matrix:
        total = 0.0
        for column, value in row:  # quicker than `sum` over `map`
            total += vector[column] * value
        result.append(total)
    return result


def merged(row: Row) -> dict[int, float]:
    chances: dict[int, float] = {}
    for node, chance in zip(*row, strict=True):
        chances[node] = chances[node] + chance if node in chances else chance
    return chances
