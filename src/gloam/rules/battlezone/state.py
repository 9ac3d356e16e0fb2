"""A character's fields."""

from typing import Annotated

from gloam.engine import Character, Choice, Counts, Flag, Number, Tally

FORCE_ATTRIBUTES = ("control", "sense", "alter")


class Hero(Character, frozen=True, kw_only=True):
    knowledge: Annotated[int, Number("the Knowledge attribute", aliases=("kno", "know"))]
    willpower: Annotated[int, Number("the Willpower rank", aliases=("will",))] = 0
    control: Annotated[int, Number("the Force attribute Control")] = 0
    sense: Annotated[int, Number("the Force attribute Sense")] = 0
    alter: Annotated[int, Number("the Force attribute Alter")] = 0
    dark_points: Annotated[
        int, Number("Dark Side Points", counter=True, aliases=("dark side points", "dsp", "dsps"))
    ] = 0
    character_points: Annotated[
        int, Number("character points not yet spent", counter=True, aliases=("cp", "cps"))
    ] = 0
    month_points: Annotated[
        int, Number("character points earned in this month", aliases=("points this month",))
    ] = 0
    skills: Annotated[Tally, Counts("ranks in Knowledge skills", aliases=("knowledge skills",))] = ()
    force_sensitive: Annotated[
        bool, Flag("feels the Force, and so is held to the Jedi code", aliases=("sensitive", "fs"))
    ] = False
    consumed: Annotated[bool, Flag("taken by the Dark Side, until redeemed")] = False
    atonement: Annotated[str, Choice("how far atonement has come", ("none", "under-way", "earned"))] = "none"

    spoiled: bool = False  # this month cannot count towards atonement
    clean_months: int = 0  # whole months of the atonement under way
    heard: tuple[int, ...] = ()  # who has stirred doubt since the cap was cleared, sorted

    @property
    def limit(self) -> int:
        """The most Dark Side Points that can be borne."""
        return max(self.willpower, self.knowledge, self.sense)

    @property
    def limit_source(self) -> str:
        return max(("knowledge", "willpower", "sense"), key=lambda rank: getattr(self, rank)).title()
