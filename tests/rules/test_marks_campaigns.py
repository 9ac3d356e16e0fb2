"""Long random campaigns, the demo and the ready-made habits."""

import pytest

from gloam.rules.catalogue import default_rules
from tests.machine import RandomCampaign


class Marks(RandomCampaign):
    rule_sets = (
        "marks",
        "marks grey_at_threshold=true torture=session",
        "marks costs.light-karma=3 costs.clear-mind=0 deeds.theft=1d4-2 deeds.help.cap=round",
    )
    party = (
        "Gwen level=7 light=14",
        "Fenn level=12 light=9 dark=9",
        "Mord dark=2",
        "Imp hd=3 alignment=evil",
    )

    def check(self, hero, settings):
        assert min(hero[count] for count in ("light", "dark", "hostages", "thralls")) >= 0
        assert (hero["level"] is None) != (hero["hd"] is None)
        assert hero["threshold"] == (hero["hd"] or 2 * hero["level"])
        assert hero["healing"] == (hero["level"] or max(1, hero["hd"] // 2))
        lead = hero["light"] - hero["dark"]
        grey = (
            abs(lead) <= hero["threshold"] if settings["grey_at_threshold"] else abs(lead) < hero["threshold"]
        )
        assert hero["stage"] == ("grey" if grey else "light" if lead > 0 else "dark")


TestMarks = Marks.test_case()


def test_the_demo_shows_every_soul(gloam):
    done = gloam("demo", "marks")
    assert done.returncode == 0
    assert all(heading in done.stdout for heading in ("Gwen · LIGHT", "Fenn · GREY", "Mord · DARK"))


@pytest.mark.parametrize("habit", ["saintly", "careful", "reckless", "cruel"])
def test_each_habit_can_be_played(new, habit):
    game = new("marks")
    game("add Gwen")
    moves = [move for step in default_rules("marks").habits()[habit] for move in step if move]
    assert moves and all(game(f"do Gwen {move}")["ok"] for move in moves)
