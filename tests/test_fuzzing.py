"""Each of the fuzzer's targets reads its seeds, and survives them with a piece cut out or repeated."""

from random import Random

import pytest

from tests.effort import effort
from tests.fuzzing import PARSERS, SEEDS, read_or_refuse


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_reads_or_refuses(name):
    rng, seeds = Random(name), SEEDS[PARSERS[name]]
    assert [seed for seed in seeds if not read_or_refuse(name, seed)] == []
    damaged = (
        seed[: rng.randrange(len(seed))] + seed[rng.randrange(len(seed)) :]
        for seed in rng.choices(seeds, k=effort(60, 60, quick=10))
    )
    assert False in {read_or_refuse(name, text) for text in damaged}
