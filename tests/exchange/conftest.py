from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest

from gloam import Refusal
from gloam.campaign.service import CampaignService
from gloam.rules.house import find_rules
from tests.chance import random_command, roll_through
from tests.effort import effort
from tests.in_process import gloam  # noqa: F401
from tests.support import Game, new_game


@pytest.fixture
def played(house, tmp_path):
    """A campaign of the rule set's sample party, after a few game sessions of anything at all."""
    (path := tmp_path / "played.gloam").write_bytes(_played(house.name))
    with CampaignService(path, backs_up=False) as service:
        yield Game(service)


@cache
def _played(rules):
    with TemporaryDirectory() as folder, (game := new_game(Path(folder, "played.gloam"), rules)).service:
        rng = Random(rules)
        game.campaign.run(find_rules(rules).build().demo().split("\nstart")[0])
        names = list(game("show")["characters"])
        for _ in range(effort(60, 60, quick=15)):
            with suppress(Refusal):
                words = random_command(rng, game, names)
                roll_through(game, words, lambda die: rng.randint(1, die["sides"]))
        assert any(one["verb"] == "do" for one in game("log")["entries"]), "Every move was refused."
        return game.path.read_bytes()
