"""What holds of 5e through any long campaign."""

from tests.machine import RandomCampaign

EFFECTS = {
    "clear": (0, "normal"),
    "tempted": (0, "normal"),
    "tainted": (2, "hampered"),
    "consumed": (0, "lost"),
}


class DarkSideScore(RandomCampaign):
    # Without the gravest deeds, characters last long enough to make every call.
    rule_sets = (
        "5e",
        "5e tainted_at_half=true fortune_surcharge=1 deeds.atrocity=false deeds.evil=false",
        "5e track_resources=false deeds.atrocity=false deeds.evil=false deeds.penance=-20",
    )
    party = (
        "Jace wisdom=60 destiny=30 force_energy=30 force_sensitive=true lucky=true",
        "Torv wisdom=15 destiny=2",
        "Moff wisdom=1 npc=true",
    )

    def check(self, hero, settings):
        assert min(hero[field] for field in ("score", "destiny", "force_energy", "owed")) >= 0
        score, half = hero["score"], hero["wisdom"] // 2
        if score >= hero["wisdom"]:
            stage = "consumed"
        elif score == 0:
            stage = "clear"
        else:
            stage = (
                "tainted" if score > half or (score == half and settings["tainted_at_half"]) else "tempted"
            )
        assert hero["stage"] == stage
        assert (hero["dark_power_bonus"], hero["light_powers"]) == EFFECTS[stage]


TestDarkSideScore = DarkSideScore.test_case()
