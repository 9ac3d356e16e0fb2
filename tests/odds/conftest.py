import os

import pytest

from gloam.odds import limits, stepping, waits
from tests.effort import effort

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `gloam` command does


@pytest.fixture
def short_waits(monkeypatch):
    """Under `--quick`, a forecast looks less far for its mean waits. For tests that do not read them."""
    monkeypatch.setattr(waits, "WIDTHS", effort(waits.WIDTHS, waits.WIDTHS, quick=(10, 20, 40)))


@pytest.fixture
def numpy_steps(monkeypatch):
    """Under `--quick`, NumPy steps even a small chain, since one import serves all the tests."""
    monkeypatch.setattr(stepping, "NUMPY_PAYS", effort(stepping.NUMPY_PAYS, stepping.NUMPY_PAYS, quick=0))


@pytest.fixture
def lower_limits(monkeypatch):
    """Under `--quick`, the limits on work are reached ten times as soon."""
    for name in ("QUICK_WORK", "WORK", "SIMULATED_FORMULA"):
        monkeypatch.setattr(limits, name, getattr(limits, name) // effort(1, 1, quick=10))
