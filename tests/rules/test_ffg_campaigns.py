from tests.machine import RandomCampaign


class Morality(RandomCampaign):
    rule_sets = ("ffg", "ffg-book", "ffg trigger=ones-digit floor=0", "ffg ties=all die=20 trials=false")
    party = ("Kira", "Dax morality=31", "Oona morality=70", "Vale npc=true morality=12", "Bolt force_user=no")

    def check(self, hero, settings):
        morality = hero["morality"]
        assert settings["floor"] <= morality <= settings["ceiling"]
        assert hero["conflict"] >= 0
        assert hero["side"] == "dark" or morality > 29
        stage = "dark" if hero["side"] == "dark" else "paragon" if morality >= 71 else "light"
        assert hero["stage"] == (stage if hero["force_user"] else None)
        assert hero["can_redeem"] == (hero["stage"] == "dark" and morality >= 71)
        assert settings["trials"] or not hero["can_redeem"]


TestMorality = Morality.test_case()
