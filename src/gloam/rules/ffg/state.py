"""A character's fields, and the table's."""

from typing import Annotated

from gloam.engine import Character, Choice, Flag, Number, Table, Texts, limits

SIDES = ("light", "dark")
USUAL_PAIRS = {
    "Ambition": "Greed",
    "Bravery": "Anger",
    "Caution": "Fear",
    "Compassion": "Hatred",
    "Curiosity": "Obsession",
    "Discipline": "Obstinance",
    "Enthusiasm": "Recklessness",
    "Independence": "Coldness",
    "Justice": "Cruelty",
    "Love": "Jealousy",
    "Mercy": "Weakness",
    "Pride": "Arrogance",
}


class Hero(Character, frozen=True, kw_only=True):
    morality: Annotated[int, Number("the place between dark and light", -limits.NUMBER, counter=True)] = 50
    conflict: Annotated[int, Number("Conflict not yet settled", counter=True)] = 0
    harmony: Annotated[int, Number("Harmony not yet settled, under house rules whose deeds give it")] = 0
    side: Annotated[str, Choice("the side whose pips come freely", SIDES)] = "light"
    strengths: Annotated[
        tuple[str, ...],
        Texts("emotional strengths", tuple(USUAL_PAIRS), aliases=("emotional strength", "strength")),
    ] = ()
    weaknesses: Annotated[
        tuple[str, ...],
        Texts(
            "emotional weaknesses", tuple(USUAL_PAIRS.values()), aliases=("emotional weakness", "weakness")
        ),
    ] = ()
    force_user: Annotated[bool, Flag("has a Morality; others only roll for Destiny")] = True
    triggered: Annotated[bool, Flag("this game session's change counts double", veiled=True)] = False


class Pool(Table, frozen=True, kw_only=True):
    destiny_light: Annotated[int, Number("light Destiny Points", counter=True)] = 0
    destiny_dark: Annotated[int, Number("dark Destiny Points", counter=True)] = 0
