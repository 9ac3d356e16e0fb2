"""Cheaper `new` and `gloam` fixtures, which the folders of many small tests import."""

import os
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from gloam.campaign.service import CampaignService
from gloam.ledger.identity import Identity, inode_of, write_identity
from gloam.ledger.paths import PRIVATE_FILE
from tests.in_process import run_often
from tests.support import Game, new_game


@pytest.fixture
def gloam(tmp_path):
    return partial(run_often, tmp_path)


@pytest.fixture
def new(tmp_path):
    """Takes the words of `gloam new` and a script for `Game.play`. Each pair is played once, and copied."""
    numbers = count(1)
    with ExitStack() as stack:

        def make(words="ffg", script=""):
            number = next(numbers)
            path = tmp_path / ("campaign.gloam" if number == 1 else f"campaign{number}.gloam")
            made = _made.__wrapped__ if ".toml" in words else _made  # a test may rewrite its rules file
            path.touch(PRIVATE_FILE, exist_ok=False)
            path.write_bytes(made(words, script))
            service = stack.enter_context(CampaignService(path, backs_up=False))
            ledger = service._ledger
            ledger.db.execute("PRAGMA synchronous = OFF")
            with ledger.transaction(writing=True):  # or it would count as a copy of the others
                write_identity(ledger.db, Identity(os.urandom(16).hex()).played_in(path, inode_of(path)))
            return Game(service)

        yield make


@cache
def _made(words, script):
    with TemporaryDirectory() as folder, (game := new_game(Path(folder, "campaign.gloam"), words)).service:
        game.play(script)
        return game.path.read_bytes()
