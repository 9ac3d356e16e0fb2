"""What holds of d20 through any long campaign."""

from tests.machine import RandomCampaign

STAGES = {"light": ("serene", "light"), "dark": ("tainted", "dark")}
MODIFIERS = {"neutral": (0, 0), "serene": (1, -1), "light": (2, -2), "tainted": (-4, 2), "dark": (-8, 4)}


class SidePoints(RandomCampaign):
    rule_sets = (
        "d20",
        "d20 stumble_unit=points lasting=until-half",
        "d20 points_per_strength=3 recovery_months=2 deeds.betray=1d4",
    )
    party = (
        "Vex wisdom=8 will=6 dark_strength=3 dark_points=2",
        "Ama wisdom=9 light_strength=4 penalties.bluff=3",
        "Ren wisdom=1",
    )

    def check(self, hero, settings):
        whole = settings["points_per_strength"]
        held = [side for side in STAGES if hero[f"{side}_strength"] or hero[f"{side}_points"]]
        assert len(held) <= 1
        for side in STAGES:
            assert 0 <= hero[f"{side}_points"] < whole
            assert hero[f"{side}_strength"] >= 0

        strength = hero["light_strength"] + hero["dark_strength"]
        leaning = strength >= max(1, hero["wisdom"] // 2)
        if hero["committed"]:
            assert leaning if settings["lasting"] == "until-half" else held
        else:
            assert strength < hero["wisdom"]
        stage = STAGES[held[0]][hero["committed"]] if hero["committed"] or leaning else "neutral"
        assert hero["stage"] == stage
        assert (hero["light_modifier"], hero["dark_modifier"]) == MODIFIERS[stage]

        assert all(count > 0 for count in (*hero["losses"].values(), *hero["penalties"].values()))
        assert 0 <= hero["recovers_in"] <= (settings["recovery_months"] if hero["penalties"] else 0)

    def check_card(self, card):
        meter = card["meter"]
        value = min(max(meter["value"], meter["bands"][0]["low"]), meter["bands"][-1]["high"])
        assert [b["stage"] for b in meter["bands"] if b["low"] <= value <= b["high"]] == [card["stage"]]
        assert all(distance["amount"] > 0 for distance in card["distances"])


TestSidePoints = SidePoints.test_case()
