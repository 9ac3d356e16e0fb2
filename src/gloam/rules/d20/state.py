"""What a campaign stores: a character's fields, and every number and table of the rules."""

from typing import Annotated, Any

from msgspec import Struct, field

from gloam import engine
from gloam.engine import Character, Choice, Counts, Flag, Number, Rows, Tally, Text, Worth, limits

SIDES = ("light", "dark")
ABILITIES = ("strength", "dexterity", "constitution")
SKILLS = ("bluff", "diplomacy", "entertain", "gather-information", "intimidate", "sense-motive")
LOWEST = -limits.NUMBER


class Shift(Struct, frozen=True):
    """A `+=` or `-=` on a side's points. It applies to the total, so it can borrow from Strength."""

    by: int


class Points(Number, frozen=True):
    def read(self, given: object, path: str, current: Any = None) -> Any:
        return given if isinstance(given, Shift) else super().read(given, path, current)


class Hero(Character, frozen=True, kw_only=True):
    wisdom: Annotated[int, Number("the Wisdom score", 1, aliases=("wis", "wisdom score"))] = 10
    will: Annotated[int, Number("the Will save bonus", LOWEST, aliases=("will save", "will bonus"))] = 0
    fortitude: Annotated[
        int, Number("the Fortitude save bonus", LOWEST, aliases=("fort", "fort save", "fortitude save"))
    ] = 0
    level: Annotated[int, Number("the character level", 1, aliases=("lvl", "lv", "character level"))] = 1
    force_user: Annotated[
        bool, Flag("uses the Force, and so risks a toll at each new level", aliases=("force sensitive",))
    ] = True
    light_points: Annotated[
        int,
        Points(
            "Light Side Points, on top of any Strength that is given with them",
            counter=True,
            beside="light_strength",
            aliases=("lsp", "ls points", "light side points"),
        ),
    ] = 0
    light_strength: Annotated[
        int,
        Number(
            "Light Side Strength",
            counter=True,
            label="Light Strength",
            aliases=("ls strength", "light side strength"),
        ),
    ] = 0
    dark_points: Annotated[
        int,
        Points(
            "Dark Side Points, on top of any Strength that is given with them",
            counter=True,
            beside="dark_strength",
            aliases=("dsp", "ds points", "dark side points"),
        ),
    ] = 0
    dark_strength: Annotated[
        int,
        Number(
            "Dark Side Strength",
            counter=True,
            label="Dark Strength",
            aliases=("ds strength", "dark side strength"),
        ),
    ] = 0
    committed: Annotated[
        bool,
        Flag(
            "wholly light or dark, on the side whose points are held", label="Wholly light or dark", rare=True
        ),
    ] = False
    losses: Annotated[
        Tally, Counts("ability points lost to the dark side", ABILITIES, label="Lost for good", rare=True)
    ] = ()
    penalties: Annotated[
        Tally, Counts("penalties to social skills from the light side", SKILLS, label="Aloof", rare=True)
    ] = ()
    last_loss: Annotated[
        str | None,
        Choice(
            "the ability chosen last, which cannot be next",
            ABILITIES,
            nullable=True,
            label="Ability last lost",
            rare=True,
        ),
    ] = None
    last_penalty: Annotated[
        str | None,
        Choice(
            "the skill chosen last, which cannot be next",
            SKILLS,
            nullable=True,
            label="Skill last lowered",
            rare=True,
        ),
    ] = None
    pending: Annotated[
        str | None,
        Choice(
            "the kind of toll that the player has yet to choose",
            ("ability", "skill"),
            nullable=True,
            label="Toll to choose",
            rare=True,
        ),
    ] = None
    recovers_in: Annotated[
        int,
        Number(
            "months until the penalties next ease, or 0 if not recovering",
            label="Months until easing",
            rare=True,
        ),
    ] = 0


class Evil(Struct, frozen=True, kw_only=True):
    dc: Annotated[int, Number("the DC of the Will save")]
    points: Annotated[int, Number("dark points for a failed save", 0, limits.COUNT)] = 1
    label: Annotated[str, Text("this grade, in words")] = ""


class Deed(engine.Deed, frozen=True, kw_only=True):
    amount: Annotated[str, Worth("the points that it awards, with no save", low=0)]
    gives: Annotated[str, Choice("the side of those points", SIDES)] = "dark"


EVIL = {"minor": Evil(dc=20), "common": Evil(dc=25), "major": Evil(dc=30)}


class Settings(engine.Settings, frozen=True, kw_only=True):
    points_per_strength: Annotated[int, Number("points that make one Strength", 1, limits.COUNT)] = 10
    leaning_percent: Annotated[
        int, Number("Strength that makes one serene or tainted, in percent of Wisdom, rounded down", 1, 1000)
    ] = 50
    leaning_least: Annotated[int, Number("the least Strength that does so, however low Wisdom is", 1)] = 1
    committed_percent: Annotated[
        int, Number("Strength that makes one light or dark without a check, in percent of Wisdom", 1, 1000)
    ] = 100
    lasting: Annotated[
        str,
        Choice(
            "being light or dark ends with the last point, or once Strength is too low for serene or tainted",
            ("until-zero", "until-half"),
        ),
    ] = "until-zero"

    serene_bonus: Annotated[int, Number("the serene add this to light Force skills")] = 1
    serene_penalty: Annotated[int, Number("the serene take this off dark Force skills")] = 1
    light_bonus: Annotated[int, Number("the light add this to light Force skills")] = 2
    light_penalty: Annotated[int, Number("the light take this off dark Force skills")] = 2
    tainted_bonus: Annotated[int, Number("the tainted add this to dark Force skills")] = 2
    tainted_penalty: Annotated[int, Number("the tainted take this off light Force skills")] = 4
    dark_bonus: Annotated[int, Number("the dark add this to dark Force skills")] = 4
    dark_penalty: Annotated[int, Number("the dark take this off light Force skills")] = 8

    dark_call_points: Annotated[int, Number("dark points for calling on the dark side", 0, limits.COUNT)] = 1
    dark_power_points: Annotated[int, Number("dark points for a dark side power", 0, limits.COUNT)] = 1
    light_call_points: Annotated[
        int, Number("light points for calling on the light side", 0, limits.COUNT)
    ] = 1
    selfless_points: Annotated[int, Number("light points for a selfless act", 0, limits.COUNT)] = 1

    erode_neutral: Annotated[int, Number("dark points that a light point takes from the neutral", 1)] = 4
    erode_tainted: Annotated[int, Number("dark points that a light point takes from the tainted", 1)] = 2
    erode_dark: Annotated[int, Number("dark points that a light point takes from the dark", 1)] = 1
    stumble_neutral: Annotated[int, Number("what a dark point takes from the neutral who hold light", 1)] = 4
    stumble_serene: Annotated[int, Number("what a dark point takes from the serene", 1)] = 2
    stumble_light: Annotated[int, Number("what a dark point takes from the light", 1)] = 1
    stumble_unit: Annotated[
        str, Choice("whether those three are light Strength or light points", ("strength", "points"))
    ] = "strength"

    die: Annotated[int, Number("sides of the die for saves and checks", 2, limits.SIDES)] = 20
    natural_1: Annotated[bool, Flag("a save always fails on the die's lowest face")] = True
    natural_20: Annotated[bool, Flag("a save always passes on the die's highest face")] = True
    tainted_dc: Annotated[int, Number("added to the DC of a tainted character's Will save")] = 10
    check_dc: Annotated[int, Number("the DC of the Wisdom check, before Strength is added", LOWEST)] = 10
    modifier_base: Annotated[int, Number("the Wisdom whose modifier is 0")] = 10
    modifier_step: Annotated[int, Number("points of Wisdom for each point of modifier", 1)] = 2

    leaning_toll_dc: Annotated[
        int, Number("the Fortitude DC for the serene and the tainted, before Strength is added", LOWEST)
    ] = 5
    committed_toll_dc: Annotated[
        int, Number("the Fortitude DC for the light and the dark, before Strength is added", LOWEST)
    ] = 10
    toll: Annotated[int, Number("the size of each ability loss or skill penalty", 1)] = 1
    recovery_step: Annotated[int, Number("how far each skill penalty eases at a time", 1)] = 1
    recovery_months: Annotated[int, Number("months between one easing and the next", 1)] = 12

    evil: Annotated[dict[str, Evil], Rows("the grades of evil act, and the DC of each", Evil, "dc")] = field(
        default_factory=EVIL.copy
    )
    deeds: Annotated[
        dict[str, Deed], Rows("the table's own deeds, each a move that awards points", Deed, "amount")
    ] = field(default_factory=dict)
