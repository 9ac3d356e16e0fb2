"""A character's fields."""

from typing import Annotated

from gloam.engine import Character, Flag, Number


class Hero(Character, frozen=True, kw_only=True):
    wisdom: Annotated[int, Number("the Wisdom score", 1, aliases=("wis", "wisdom score"))] = 10
    level: Annotated[int, Number("the character level", 1, aliases=("lvl", "lv", "character level"))] = 1
    score: Annotated[
        int,
        Number(
            "the Dark Side Score",
            counter=True,
            aliases=("dark side score", "dark side", "dark side points", "dss", "dsp"),
        ),
    ] = 0
    destiny: Annotated[int, Number("Destiny Points", counter=True, aliases=("destiny points", "dp"))] = 0
    force_energy: Annotated[
        int, Number("Force Energy", counter=True, aliases=("energy", "force energy points", "fe"))
    ] = 0
    owed: Annotated[int, Number("score already paid for, which comes off when the quest is finished")] = 0
    second_wind: Annotated[bool, Flag("Second Wind is ready to use")] = True
    force_sensitive: Annotated[bool, Flag("has the Force Sensitive feat", aliases=("sensitive",))] = False
    lucky: Annotated[
        bool, Flag("has the Lucky feat, or Strong in the Force", aliases=("strong in the force",))
    ] = False

    # What a reaction could win back of the latest move's spending, until the round ends.
    destiny_at_hand: int = 0
    energy_at_hand: int = 0
