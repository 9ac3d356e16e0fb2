"""Stepping with NumPy, which a small forecast never loads."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import ceil
from operator import iadd
from struct import Struct
from typing import Any

import numpy as np

from gloam.odds.report import QUANTILES, SLACK
from gloam.odds.rows import ARRIVED, Copy, Reading, Row, Walk

BATCH = 25_000  # chances kept to be read together: few enough to stay in the processor's cache
MOST_DENSE = 500  # nodes, for a whole matrix
TAIL = 0.9 * QUANTILES[0]
LEAP = 4  # steps that one product with a matrix takes at once, in a long walk
DENSE_PAYS = 20  # how many cells of a matrix cost as much as one listed chance

Edges = tuple[Any, Any, Any]  # their sources, their targets and their chances


def _flattened(rows: Sequence[Row]) -> tuple[Any, Any, Any]:
    """The length of each row, all their targets, and all their chances."""
    targets, chances = zip(*rows, strict=True)
    lengths = np.fromiter(map(len, targets), np.intp)
    count = lengths.sum()
    # `struct` converts a list twice as fast as NumPy does.
    return (
        lengths,
        np.frombuffer(Struct(f"{count}n").pack(*reduce(iadd, targets, [])), np.intp),
        np.frombuffer(Struct(f"{count}d").pack(*reduce(iadd, chances, []))),
    )


def array_readings(walk: Walk, steps: int) -> Iterator[Reading]:
    size, ranked, scores = walk.size, len(walk.ranked), np.array(walk.scores, np.int64)
    lengths, targets, shares = _flattened(walk.rows)
    edges = np.arange(len(lengths)).repeat(lengths), targets, shares
    copied = [part for copy in walk.copies for part in _copied(copy, len(lengths), *edges)]
    # The walk's own edges go last, so that early steps can leave out those of nodes not yet reached.
    sources, targets, shares = map(np.concatenate, zip(*copied, edges, strict=True))
    counts = _edges_in_reach(walk.start, lengths, edges[1], len(shares) - len(edges[1]))
    # Nodes are renumbered so that the ranked come first, in order.
    places = np.full(size, -1)
    places[list(walk.ranked)] = np.arange(ranked)
    places[places < 0] = np.arange(ranked, size)
    first, weights = np.zeros(size), np.zeros((len(walk.totals) + 1, size))
    first[places[[walk.start, *(copy.arrived + 1 for copy in walk.copies)]]] = 1.0
    weights[-1, :ranked] = scores
    for weight, nodes in zip(weights, walk.totals, strict=False):
        weight[places[nodes]] = 1.0
    if size <= MOST_DENSE and size * size < DENSE_PAYS * len(shares):
        matrix = np.bincount(places[sources] * size + places[targets], shares, size * size)
        batches = _dense_steps(first, matrix.reshape(size, size), steps)
    else:
        batches = _sparse_steps(first, (places[sources], places[targets], shares), counts, steps)
    for batch in batches:
        sums = batch @ weights.T
        quantiles = _quantiles(batch[:, :ranked], scores) if ranked else [()] * len(batch)
        yield from zip(sums[:, :-1].clip(max=1.0).tolist(), sums[:, -1].tolist(), quantiles, strict=True)


def _copied(copy: Copy, size: int, sources: Any, targets: Any, shares: Any) -> list[Edges]:
    places = np.zeros(size, np.intp)
    places[copy.nodes] = np.arange(len(copy.nodes)) + copy.arrived + 1
    sources = places[sources]
    places[copy.goal] = copy.arrived
    targets = places[targets]
    kept = np.logical_and(sources, targets)
    return [(sources[kept], targets[kept], shares[kept]), ([copy.arrived], [copy.arrived], [1.0])]


def _edges_in_reach(start: int, lengths: Any, targets: Any, extra: int) -> Iterator[int]:
    """For each step, `extra` and the number of edges up to those of the furthest node that it starts from."""
    ends, furthest = lengths.cumsum(), np.maximum.accumulate(targets)
    count = ends.item(start)
    while True:
        yield extra + count
        count = ends.item(furthest.item(count - 1))


def _sparse_steps(chances: Any, edges: Edges, counts: Iterator[int], steps: int) -> Iterator[Any]:
    size, (sources, targets, shares) = len(chances), edges
    at_once = max(1, min(100, BATCH // size))
    for done in range(0, steps, at_once):
        batch = np.empty((min(at_once, steps - done), size))
        for step, end in zip(range(len(batch)), counts, strict=False):
            batch[step] = chances = np.bincount(targets[:end], chances[sources[:end]] * shares[:end], size)
        yield batch


def _dense_steps(chances: Any, matrix: Any, steps: int) -> Iterator[Any]:
    leap = LEAP if steps > len(matrix) else 1
    rows = np.array([chances := chances @ matrix for _ in range(leap)])
    matrix = np.linalg.matrix_power(matrix, leap)
    for done in range(0, steps, 100):
        count = min(100, steps - done)
        batch = np.empty((ceil(count / leap), *rows.shape))
        for part in batch:
            part[:] = rows
            np.dot(part, matrix, out=rows)
        yield batch.reshape(-1, len(matrix))[:count]


def _quantiles(batch: Any, scores: Any) -> Any:
    # Neither tail of the scores can hold a quantile, so the search leaves them out.
    totals = batch.sum(axis=0).cumsum()
    low, high = totals.searchsorted([TAIL, totals[-1] - TAIL])
    middle = batch[:, low : high + 1].copy()
    middle[:, 0] += batch[:, :low].sum(axis=1)
    # One search serves every row, with a running total through them all.
    running, width = middle.cumsum(), middle.shape[1]
    before = np.concatenate(([0.0], running[width - 1 : -1 : width]))
    found = running.searchsorted(before[:, None] + (np.array(QUANTILES) - SLACK))
    return scores[found % width + low].tolist()


def step_back(rows: Sequence[Row], sessions: int) -> list[float]:
    """NumPy's version of `reaching._step_back`."""
    lengths, targets, shares = _flattened(rows)
    starts, chances = lengths.cumsum() - lengths, np.zeros(len(rows))
    chances[ARRIVED] = 1.0
    for _ in range(sessions):
        np.add.reduceat(chances.take(targets) * shares, starts, out=chances)
    found: list[float] = chances.tolist()
    return found
