"""Long random campaigns, the demo and the ready-made habits."""

import pytest

from gloam.rules.catalogue import default_rules
from tests.machine import RandomCampaign


class BattleZone(RandomCampaign):
    rule_sets = (
        "battlezone",
        "battlezone infraction=1 doubt_rounding=up doubt_cap=round atonement_price=1",
        "battlezone infraction=0 atonement_months=2 doubt_percent=100 toll_percent=100",
    )
    party = (
        "Tal force_sensitive=true knowledge=300 sense=400 dark_points=3 character_points=90",
        "Rook knowledge=20 willpower=25 skills.law=4 dark_points=6 atonement=earned character_points=45",
        "Sera force_sensitive=true knowledge=8 control=9 sense=10 alter=7",
        "Lord npc=true force_sensitive=true knowledge=20 sense=30 dark_points=60",
    )

    def check(self, hero, settings):
        assert min(value for value in (*hero.values(), *hero["skills"].values()) if type(value) is int) >= 0
        assert hero["limit"] == max(hero["willpower"], hero["knowledge"], hero["sense"])
        assert hero["consumed"] or hero["dark_points"] <= hero["limit"]
        assert hero["stage"] == (
            "consumed" if hero["consumed"] else "tainted" if hero["dark_points"] else "clear"
        )
        assert hero["atonement"] == "none" or hero["stage"] == "tainted"


TestBattleZone = BattleZone.test_case()


def test_the_demo_shows_a_fall_and_an_atonement(gloam):
    done = gloam("demo", "battlezone")
    assert done.returncode == 0
    assert "Sera · CONSUMED" in done.stdout and "Atonement earned" in done.stdout


@pytest.mark.parametrize("habit", ["saintly", "careful", "reckless", "cruel"])
def test_the_wrongs_of_each_habit_can_be_played(new, habit):
    game = new("battlezone")
    game("add Tal knowledge=30 force_sensitive=true")
    steps = default_rules("battlezone").habits()[habit]
    wrongs = [move for step in steps for move in step if move.startswith(("offence", "break-code"))]
    assert wrongs and all(game(f"do Tal {move}")["ok"] for move in wrongs)
