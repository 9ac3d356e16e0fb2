import pytest

from gloam.odds import limits, waits
from tests.effort import effort


@pytest.fixture
def short_waits(monkeypatch):
    """Under `--quick`, a forecast looks less far for its mean waits. For tests that do not read them."""
    monkeypatch.setattr(waits, "WIDTHS", effort(waits.WIDTHS, waits.WIDTHS, quick=(10, 20, 40)))


@pytest.fixture
def lower_limits(monkeypatch):
    """Under `--quick`, the limits on work are reached ten times as soon."""
    for name in ("QUICK_WORK", "WORK"):
        monkeypatch.setattr(limits, name, getattr(limits, name) // effort(1, 1, quick=10))
