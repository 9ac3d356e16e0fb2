"""A long random campaign under any rule set, holding what is true of them all.

A subclass names its `rule_sets` and `party`, and asserts its own invariants in `check`:

    class Marks(RandomCampaign):
        rule_sets = ("marks", "marks dark_at=3")
        party = ("Kira level=3", "Dax")

        def check(self, hero, settings):
            assert hero["dark"] >= 0

    TestMarks = Marks.test_case()
"""

from random import Random

import pytest

from gloam import Refusal
from tests.chance import random_command, roll_through
from tests.effort import effort

COMMANDS_A_STEP = 4
QUICK_STEPS = 24  # shared between the rule sets


class RandomCampaign:
    rule_sets = ()  # each is the words that `gloam new` takes
    party = ()  # each is the words that `gloam add` takes

    def check(self, hero, settings):
        """Asserts what must hold of one character's fields, as `show --json` gives them."""
        raise NotImplementedError

    def check_card(self, card):
        """Asserts what must hold of one character's card."""

    @classmethod
    def test_case(cls, campaigns=12, steps=50):
        """A class with one test for each campaign. They take the rule sets in turn."""
        kinds = len(cls.rule_sets)
        commands = COMMANDS_A_STEP * effort(steps, steps, quick=QUICK_STEPS // kinds)

        class Campaigns:
            @pytest.mark.parametrize("seed", range(max(kinds, effort(campaigns, 10 * campaigns, quick=1))))
            def test_campaign(self, new, seed):
                cls(new(cls.rule_sets[seed % kinds]), Random(seed)).play(commands)

        return Campaigns

    def __init__(self, game, rng):
        self.game, self.rng = game, rng
        self.in_force = game("rules")["settings"]
        self.names = [words.split()[0] for words in self.party]
        for words in self.party:
            game(f"add {words}")

    def play(self, commands):
        game, rng, played = self.game, self.rng, 0
        shown, before = self.checked_standing(), game.state()
        for _ in range(commands):
            words = random_command(rng, game, self.names, shown)
            print(*words)  # pytest shows the commands that led to a failure
            try:
                roll_through(game, words, lambda die: rng.randint(1, die["sides"]))
            except Refusal:
                assert game.state() == before, words
                continue
            played, after = played + 1, game.state()
            if rng.random() < 0.15:
                game("undo")
                assert game.state() == before
                game("redo")
                assert game.state() == after
            shown, before = self.checked_standing(), after
        assert played > commands // 4
        assert game("verify")["ok"]

    def checked_standing(self):
        shown = self.game("show")
        for card in shown["cards"]:
            hero = shown["characters"][card["name"]]
            assert card["stage"] == hero["stage"]
            assert hero["stage"] in (None, *(stage["name"] for stage in shown["stages"]))
            self.check(hero, self.in_force)
            self.check_card(card)
        return shown
