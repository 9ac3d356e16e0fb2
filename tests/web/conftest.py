from contextlib import ExitStack

import pytest

from tests.web.other_site import other_site
from tests.web.serving import Server


@pytest.fixture
def serve(tmp_path):
    """Starts real `gloam serve` processes on loopback: `serve(game)`, or `serve()` for the folder's lobby."""
    with ExitStack() as stack:
        yield lambda game=None, *options, setting=None: stack.enter_context(
            Server(tmp_path, game and game.path, *options, setting=setting)
        )


@pytest.fixture
def site():
    """Another site, which can frame Gloam and call it."""
    with other_site() as started:
        yield started
