from contextlib import ExitStack

import pytest

from tests.support import new_game
from tests.web.other_site import other_site
from tests.web.serving import Server


@pytest.fixture
def serve(tmp_path):
    """Starts real `gloam serve` processes on loopback: `serve(game)`, or `serve()` for the folder's lobby."""
    with ExitStack() as stack:
        yield lambda game=None, *options, constants=None: stack.enter_context(
            Server(tmp_path, game and game.path, *options, constants=constants)
        )


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    """A campaign of Kira alone and its server, shared by the tests that must change nothing."""
    game = new_game(tmp_path_factory.mktemp("unchanging") / "campaign.gloam", "ffg")
    game("add Kira")
    with game.campaign, Server(game.path.parent, game.path) as server:
        yield game, server


@pytest.fixture
def site():
    """Another site, which can frame Gloam and call it."""
    with other_site() as started:
        yield started
