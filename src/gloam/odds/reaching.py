"""The chance of reaching a stage in time, for every starting state of one chain at once."""

from collections.abc import Sequence
from typing import Any

from gloam.odds import limits
from gloam.odds.chain import Chain
from gloam.odds.layers import Layers
from gloam.odds.rows import ARRIVED, FIRST, Approach, Row, merged, product
from gloam.odds.wishes import Wish


def chances_within(chain: Chain, states: Sequence[Any], wish: Wish, *, plain: bool) -> list[float]:
    """Steps backwards from the stage, which answers for every starting state in one pass."""
    starts, sessions = [chain.node_of(state) for state in states], wish.within
    places = {node: place for place, node in enumerate(dict.fromkeys(starts), FIRST)}
    rows = _rows_within(chain, [*places], wish)
    products = sessions * sum([len(targets) + 10 for targets, _ in rows])
    if products > limits.PRODUCTS:
        raise limits.TooManyStates
    chain.effort.spent += products // 20
    if plain:
        chances = _step_back(rows, sessions)
    else:
        from gloam.odds.arrays import step_back

        chances = step_back(rows, sessions)
    there = wish.stage if wish.midway else None
    return [1.0 if chain.stages[node] == there else min(1.0, chances[places[node]]) for node in starts]


def _rows_within(chain: Chain, starts: list[int], wish: Wish) -> list[Row]:
    """The rows of the nodes that can be passed in time, on the way to the stage."""
    goal, done = (chain.visitors if wish.midway else chain.members)[wish.stage], 0
    layers = Layers(chain, wish.within)
    approach = Approach(starts, goal, lambda node: layers.left > 0)
    while layer := approach.nodes[done:]:
        done += len(layer)
        for row in layers.rows_of(layer):
            approach.add(row)
    return approach.rows


def _step_back(rows: Sequence[Row], sessions: int) -> list[float]:
    matrix = [[*merged(row).items()] for row in rows]
    chances = [float(place == ARRIVED) for place in range(len(rows))]
    for _ in range(sessions):
        chances = product(matrix, chances)
    return chances
