"""Ready-made habits, and the party that the demo plays."""

from gloam.rules.ffg.settings import Settings

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"": 3, "lie": 1}],
    "careful": [{"": 1, "lie": 2, "coercion": 1}, {"": 2, "use-force dark=1": 1}],
    "reckless": [
        {"violence-first": 2, "theft": 2, "assault": 1},
        {"use-force dark=2": 1, "use-force dark=4": 2},
    ],
    "cruel": [{"assault": 2, "cruelty": 2, "murder": 1}, {"coercion": 1, "use-force dark=4": 1}],
}


def habits(settings: Settings) -> dict[str, list[dict[str, int]]]:
    """Under house rules with good deeds, the saintly do one in each game session, and the careful often."""
    good = {
        name: 1
        for name, deed in settings.deeds.items()
        if not deed.ask and (deed.gives == "harmony") != deed.amount.startswith("-") and deed.amount != "0"
    }
    if not good:
        return HABITS
    return HABITS | {
        "saintly": [*HABITS["saintly"], good],
        "careful": [*HABITS["careful"], {"": len(good), **good}],
    }


DEMO = """
add Kira strengths=Compassion weaknesses=Hatred
add Dax morality=44 strengths=Bravery weaknesses=Anger
add Oona morality=66 strengths=Discipline weaknesses=Obstinance
add Bolt force_user=false
add "Inquisitor Vale" npc=true morality=12

start --roll LL,D,L,DD,47,1
do Kira lie --note "Told the dockmaster that they were pilgrims"
do Dax assault --note "The guard had only asked for papers"
do Dax use-force dark=2
do Oona inaction
end --roll 5,3,7

start absent=Oona --roll L,LL,D,38
do Kira,Dax theft --note "The governor's speeder"
do Dax torture --note "For the name of the informer"
do table flip side=dark
arrive Oona --roll LL
end --roll 6,4

start --roll D,LL,LL,L,57
do Kira force-roll dice=2 --roll DD,L
do Kira use-force light=1 dark=2
do Kira coercion --note "A hand on the hilt was enough"
do Oona lie
"""
