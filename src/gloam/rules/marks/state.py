"""A character's fields."""

from typing import Annotated

from gloam.engine import Character, Number, limits

SIDES = ("light", "dark")
OPPOSITE = {"light": "dark", "dark": "light"}


class Soul(Character, frozen=True, kw_only=True):
    """A character has a `level` and a creature has `hd`, never both."""

    level: Annotated[
        int | None,
        Number("character level; a creature has none", 1, nullable=True, aliases=("lvl", "character level")),
    ] = 1
    light: Annotated[int, Number("light marks", counter=True, aliases=("light marks",))] = 0
    dark: Annotated[int, Number("dark marks", counter=True, aliases=("dark marks",))] = 0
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
        """The level, or a creature's HD."""
        return self.hd or self.level or 1

    @property
    def marks_text(self) -> str:
        return f"{self.light} light and {self.dark} dark"

    @property
    def rank_text(self) -> str:
        return f"{self.hd} HD" if self.hd else f"level {self.level}"
