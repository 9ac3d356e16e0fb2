"""Stepping with NumPy, which only large jobs load."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from gloam.odds.chain import START
from gloam.odds.report import QUANTILES
from gloam.odds.stepping import SLACK, Reading, Walk

BATCH = 100_000  # chances kept at once, to be read together


def array_readings(walk: Walk, steps: int) -> Iterator[Reading]:
    size, lengths = len(walk.rows), list(map(len, walk.rows))
    targets = np.fromiter(chain.from_iterable(walk.rows), np.intp, sum(lengths))
    shares = np.fromiter(chain.from_iterable(map(dict.values, walk.rows)), np.float64, len(targets))
    sources = np.repeat(np.arange(size), lengths)
    totals = [np.array(nodes, np.intp) for nodes in walk.totals]
    ranked, scores = np.array(walk.ranked, np.intp), np.array(walk.scores, np.int64)
    chances: Any = np.zeros(size)
    chances[START] = 1.0
    at_once = max(1, min(250, BATCH // size))
    for done in range(0, steps, at_once):
        batch = np.empty((min(at_once, steps - done), size))
        for step in range(len(batch)):
            batch[step] = chances = np.bincount(targets, chances[sources] * shares, size)
        sums = np.stack([batch.take(nodes, 1).sum(1) for nodes in totals], 1)
        in_order = batch.take(ranked, 1)
        means = np.einsum("ij,j->i", in_order, scores.astype(np.float64))
        running = in_order.cumsum(1)
        quantiles = [scores[(running >= q - SLACK).argmax(1)] for q in QUANTILES if len(ranked)]
        by_step = np.stack(quantiles, 1).tolist() if quantiles else [()] * len(batch)
        yield from zip(sums.tolist(), means.tolist(), by_step, strict=True)
