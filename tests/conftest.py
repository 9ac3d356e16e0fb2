import gc
import os
import sys
from contextlib import ExitStack, nullcontext
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from tests.copied_campaigns import copied_game
from tests.effort import LENGTH, effort
from tests.forking import forking
from tests.own_network import INSIDE
from tests.support import ROOT, run_gloam

pytest_plugins = ["tests.browsers"]

WINDOWS = ROOT / "tests/windows"
# A test that uses one of these fixtures gets its mark.
MARKS = {
    "playwright": "browser",
    "program": "build",
    "repository": "build",
    "installed_plugin": "build",
}


@pytest.fixture
def new(tmp_path):
    """Makes campaigns in real files, from the words that `gloam new` takes and a script for `Game.play`."""
    numbers = count(1)
    with ExitStack() as stack:

        def make(words="ffg", script=""):
            number = next(numbers)
            path = tmp_path / ("campaign.gloam" if number == 1 else f"campaign{number}.gloam")
            game = copied_game(path, words, script)
            stack.enter_context(game.campaign)
            return game

        yield make


@pytest.fixture
def gloam(tmp_path):
    """Runs the installed command in an empty folder."""
    return lambda *words, **options: run_gloam(tmp_path, *words, **options)


@pytest.fixture(scope="session", autouse=True)
def _quick_starts(request, tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(request.config, "workerinput") else own
    can_fork = sys.platform == "linux" and INSIDE not in os.environ
    with forking(shared) if can_fork and not request.config.getoption("--long") else nullcontext():
        yield


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="leave out the tests that need a browser or a build, and repeat less",
    )
    parser.addoption("--long", action="store_true", help="run the random tests at full length")
    parser.addoption("--windows", action="store_true", help="try the Windows program and Python under Wine")


def pytest_configure(config):
    for length in ("quick", "long"):
        if config.getoption(length):
            os.environ[LENGTH] = length
    settings.register_profile(
        "seeded",
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        max_examples=effort(100, 1_000, quick=25),
    )
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(config, items):
    kept, left_out = [], []
    for item in items:
        marks = [mark for fixture, mark in MARKS.items() if fixture in item.fixturenames]
        for mark in marks:
            item.add_marker(mark)
        needs_wine = WINDOWS in item.path.parents and not config.getoption("--windows")
        (left_out if needs_wine or (marks and config.getoption("--quick")) else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = _slow_ones_first(kept, getattr(config, "workerinput", {}).get("workercount", 1))


def _slow_ones_first(items, workers):
    """xdist gives each worker an equal run of tests. Slow ones begin each run, or cores idle at the end."""
    slow = [item for item in items if MARKS.keys() & item.fixturenames]
    rest = [item for item in items if not MARKS.keys() & item.fixturenames]
    ordered = []
    for remaining in range(workers, 0, -1):
        size, share = (len(slow) + len(rest)) // remaining, len(slow) // remaining
        ordered += slow[:share] + rest[: size - share]
        slow, rest = slow[share:], rest[size - share :]
    return ordered


def pytest_collection_finish():
    """What is loaded by now stays, so looking through it for garbage would be wasted."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(name="effort")
def _effort():
    return effort
