"""What a campaign stores: a character's fields, and every number and table of the rules."""

from typing import Annotated, Any

from msgspec import field

from gloam import engine
from gloam.engine import Character, Choice, Counts, Flag, Number, Rows, Tally, Worth, limits, tally
from gloam.engine.words import fold_word

SIDES = ("light", "dark")
OPPOSITE = {"light": "dark", "dark": "light"}
SPELLINGS = {
    "honorable-combat": "honourable-combat",
    "dishonorable-combat": "dishonourable-combat",
    "ambush": "dishonourable-combat",
    "self-defense": "self-defence",
    "lie": "deceive",
}
"""Other names for deeds."""


class Soul(Character, frozen=True, kw_only=True):
    """A character has a `level` and a creature has `hd`, never both."""

    level: Annotated[
        int | None,
        Number("character level; a creature has none", 1, nullable=True, aliases=("lvl", "character level")),
    ] = 1
    light: Annotated[
        int, Number("light marks", counter=True, label="Light marks", aliases=("light marks",))
    ] = 0
    dark: Annotated[int, Number("dark marks", counter=True, label="Dark marks", aliases=("dark marks",))] = 0
    hostages: Annotated[int, Number("hostages held", 0, limits.COUNT, aliases=("captives",))] = 0
    thralls: Annotated[
        int, Number("slaves kept and minds controlled", 0, limits.COUNT, aliases=("slaves",))
    ] = 0
    hd: Annotated[int | None, Number("a creature's Hit Dice", 1, nullable=True, aliases=("hit dice",))] = None

    capped: tuple[str, ...] = ()  # deeds that give nothing until their clock turns, sorted
    hostages_charged: int = 0  # the most charged for in this scene
    thralls_charged: int = 0
    rerolls: int = 0  # uses of clouded karma in this round

    @property
    def rank(self) -> int:
        return self.hd or self.level or 1

    @property
    def marks_text(self) -> str:
        return f"{self.light} light and {self.dark} dark"

    @property
    def rank_text(self) -> str:
        return f"{self.hd} HD" if self.hd else f"level {self.level}"


class Deed(engine.Deed, frozen=True, kw_only=True):
    amount: Annotated[str, Worth("the marks that it gives", low=0)]
    side: Annotated[str, Choice("which marks; with “either” the move asks", ("light", "dark", "either"))]
    cap: Annotated[
        str,
        Choice(
            "it gives marks only once in each of these",
            ("none", "round", "scene", "session", "adventure", "month"),
        ),
    ] = "none"
    each: Annotated[bool, Flag("it takes a count, and gives its marks for each")] = False
    light_lie: Annotated[bool, Flag("it can be excused as a light lie")] = False

    def counts(self) -> str:
        return self.side


class DeedRows(Rows, frozen=True):
    """A row under one of `SPELLINGS` changes the deed that it means, and does not add a second one."""

    def new_name(self, key: str, path: str) -> str:
        return SPELLINGS.get(fold_word(key)) or super().new_name(key, path)

    def offered(self, settings: Any) -> tuple[str, ...]:
        return tuple(other for other, name in SPELLINGS.items() if name in settings.deeds)


DEEDS = {
    "honourable-combat": Deed(amount="1", side="light", cap="scene", label="Fighting with honour"),
    "help": Deed(amount="1", side="light", cap="scene", label="Helping someone"),
    "honesty": Deed(amount="1", side="light", cap="scene", label="Honesty at a cost"),
    "rescue": Deed(amount="2", side="light", each=True, label="Rescue or a life saved"),
    "spare": Deed(amount="2", side="light", each=True, label="Letting an enemy live"),
    "self-defence": Deed(amount="0", side="dark", label="Killing one who struck first"),
    "prepare": Deed(amount="1", side="either", cap="adventure", label="Preparing for a later scene"),
    "execute": Deed(
        amount="1", side="either", each=True, label="Executing a foe unable or unwilling to yield"
    ),
    "kill": Deed(amount="2", side="dark", each=True, label="Killing"),
    "torture": Deed(amount="2", side="dark", label="Torture, however long"),
    "pain": Deed(amount="1", side="dark", cap="scene", label="Inflicting pain"),
    "dishonourable-combat": Deed(amount="1", side="dark", cap="scene", label="Fighting foul, or an ambush"),
    "theft": Deed(amount="1", side="dark", cap="scene", label="Theft"),
    "apathy": Deed(amount="1", side="dark", cap="scene", label="Ignoring another's trouble"),
    "deceive": Deed(amount="1", side="dark", cap="scene", light_lie=True, label="Deceiving"),
}

COSTS = {
    "light-karma": 1,
    "striking-light": 1,
    "take-my-hand": 1,
    "clouded-karma": 2,
    "clear-mind": 1,
    "check-six": 1,
    "striking-darkness": 1,
    "flee-fools": 1,
}


class Settings(engine.Settings, frozen=True, kw_only=True):
    allowance: Annotated[int, Number("marks that a new character may start with, for each level")] = 2
    threshold_per_level: Annotated[
        int, Number("the lead that makes a Light or Dark soul, for each level", 1, limits.COUNT)
    ] = 2
    grey_at_threshold: Annotated[bool, Flag("a lead of exactly the threshold is still grey")] = False
    hd_per_level: Annotated[int, Number("a creature's Hit Dice that count as one level", 1, limits.COUNT)] = 2
    marks_per_hd: Annotated[
        int, Number("marks that a new creature has for each Hit Die", 0, limits.COUNT)
    ] = 1

    torture: Annotated[
        str, Choice("torture gives marks for each bout, or once in a game session", ("bout", "session"))
    ] = "bout"
    hostage_marks: Annotated[int, Number("dark marks for each hostage in each scene", 0, limits.COUNT)] = 1
    thrall_marks: Annotated[int, Number("dark marks for each thrall in each scene", 0, limits.COUNT)] = 2
    trade_gives: Annotated[int, Number("marks given up in a trade", 1)] = 1
    trade_removes: Annotated[int, Number("marks of the other side that a trade removes", 1)] = 2

    healing_per_level: Annotated[
        int, Number("hit points that a healing power restores, for each level", 1, limits.COUNT)
    ] = 1
    maximise_levels: Annotated[int, Number("maximising costs one light mark for this many levels", 1)] = 2
    clouded_karma_uses: Annotated[int, Number("uses of clouded karma in a round", 1, limits.COUNT)] = 1
    clear_mind_feet: Annotated[int, Number("how far a clear mind suppresses Light and Dark powers")] = 10
    dark_karma_marks: Annotated[int, Number("dark marks gained or shed after a failed roll")] = 1
    throw_roll_marks: Annotated[
        int, Number("dark marks gained or shed for failing on purpose", label="Marks for failing on purpose")
    ] = 5
    ray_dice: Annotated[int, Number("damage dice for each ray of a blast", 1, limits.DICE)] = 4
    ray_sides: Annotated[int, Number("sides of those dice", 1, limits.SIDES)] = 6
    second_ray: Annotated[int, Number("the level or HD from which a blast has two rays", 1)] = 7
    third_ray: Annotated[int, Number("the level or HD from which it has three", 1)] = 11

    costs: Annotated[Tally, Counts("marks that each power spends", tuple(COSTS))] = tally(COSTS)
    deeds: Annotated[dict[str, Deed], DeedRows("the deeds, and what each is worth", Deed, "amount")] = field(
        default_factory=DEEDS.copy
    )

    def cap(self, deed: str) -> str:
        """The clock that lets a deed give marks again, or `none`."""
        if deed not in self.deeds:
            return "none"
        return "session" if deed == "torture" and self.torture == "session" else self.deeds[deed].cap
