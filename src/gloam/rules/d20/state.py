"""A character's fields."""

from typing import Annotated, Any

from msgspec import Struct

from gloam.engine import Character, Choice, Counts, Flag, Number, Tally, limits

SIDES = ("light", "dark")
ABILITIES = ("strength", "dexterity", "constitution")
SKILLS = ("bluff", "diplomacy", "entertain", "gather-information", "intimidate", "sense-motive")


class Shift(Struct, frozen=True):
    """A change to a side's total, which unlike a plain number may stand beside a new Strength."""

    by: int


class Points(Number, frozen=True):
    def read(self, given: object, path: str, current: Any = None) -> Any:
        return given if isinstance(given, Shift) else super().read(given, path, current)


class Hero(Character, frozen=True, kw_only=True):
    wisdom: Annotated[int, Number("the Wisdom score", 1, aliases=("wis", "wisdom score"))] = 10
    will: Annotated[
        int, Number("the Will save bonus", -limits.NUMBER, aliases=("will save", "will bonus"))
    ] = 0
    fortitude: Annotated[
        int,
        Number("the Fortitude save bonus", -limits.NUMBER, aliases=("fort", "fort save", "fortitude save")),
    ] = 0
    level: Annotated[int, Number("the character level", 1, aliases=("lvl", "lv", "character level"))] = 1
    force_user: Annotated[
        bool, Flag("uses the Force, and so risks a toll at each new level", aliases=("force sensitive",))
    ] = True
    light_points: Annotated[
        int,
        Points(
            "Light Side Points: the total if given alone, the remainder beside Strength",
            counter=True,
            beside="light_strength",
            aliases=("lsp", "ls points", "light side points"),
        ),
    ] = 0
    light_strength: Annotated[
        int, Number("Light Side Strength", counter=True, aliases=("ls strength", "light side strength"))
    ] = 0
    dark_points: Annotated[
        int,
        Points(
            "Dark Side Points: the total if given alone, the remainder beside Strength",
            counter=True,
            beside="dark_strength",
            aliases=("dsp", "ds points", "dark side points"),
        ),
    ] = 0
    dark_strength: Annotated[
        int, Number("Dark Side Strength", counter=True, aliases=("ds strength", "dark side strength"))
    ] = 0
    committed: Annotated[bool, Flag("wholly light or dark, on the side whose points are held")] = False
    losses: Annotated[Tally, Counts("ability points lost to the dark side", ABILITIES)] = ()
    penalties: Annotated[Tally, Counts("penalties to social skills from the light side", SKILLS)] = ()
    last_loss: Annotated[
        str | None, Choice("the ability chosen last, which cannot be next", ABILITIES, nullable=True)
    ] = None
    last_penalty: Annotated[
        str | None, Choice("the skill chosen last, which cannot be next", SKILLS, nullable=True)
    ] = None
    pending: Annotated[
        str | None,
        Choice("the kind of toll that the player has yet to choose", ("ability", "skill"), nullable=True),
    ] = None
    recovers_in: Annotated[int, Number("months until the penalties next ease, or 0 if not recovering")] = 0
