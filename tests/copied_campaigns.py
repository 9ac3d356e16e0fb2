"""New campaigns for the tests. Each kind is made once, by the real code, and then copied."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gloam.campaign.service import CampaignService
from gloam.ledger.identity import Identity, inode_of, write_identity
from gloam.ledger.paths import PRIVATE_FILE
from tests.support import Game, new_game


def copied_game(path, words, script):
    made = _made.__wrapped__ if ".toml" in words else _made  # a test may rewrite its rules file
    path.touch(PRIVATE_FILE, exist_ok=False)
    path.write_bytes(made(words, script))
    service = CampaignService(path, backs_up=False)
    ledger = service._ledger
    ledger.db.execute("PRAGMA synchronous = OFF")
    with ledger.transaction(writing=True):  # or it would count as a copy of the others
        write_identity(ledger.db, Identity(os.urandom(16).hex()).played_in(path, inode_of(path)))
    return Game(service)


@cache
def _made(words, script):
    with TemporaryDirectory() as folder, (game := new_game(Path(folder, "campaign.gloam"), words)).service:
        game.play(script)
        return game.path.read_bytes()
