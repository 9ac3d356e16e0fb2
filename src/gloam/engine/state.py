"""The frozen structs that a rule set extends.

A field declared with a kind can be typed in and is shown. One without is the rules' own bookkeeping.
"""

from itertools import pairwise
from typing import Annotated, TypeVar

from msgspec import Struct, json, structs

from gloam.engine.kinds import Choice, Flag, Text, Texts
from gloam.engine.params import struct_params
from gloam.engine.refusal import Message, Nonsense

V = TypeVar("V", bound=Struct)


class Character(Struct, frozen=True, kw_only=True, gc=False):
    """Forecasts use characters as keys, so every field must be hashable."""

    npc: Annotated[bool, Flag("the GM's own character, whom players never see", label="NPC")] = False
    absent: Annotated[bool, Flag("away for this game session")] = False
    player: Annotated[str, Text("who plays them", public=True, aliases=("played by", "player name"))] = ""
    groups: Annotated[
        tuple[str, ...],
        Texts(
            "their factions, threads or nights of play", public=True, aliases=("group", "faction", "factions")
        ),
    ] = ()


def groups_of(me: Character) -> tuple[str, ...]:
    """The character's groups. There are none if a track has its own field called `groups`."""
    return me.groups if struct_params(type(me))["groups"].kind.public else ()


def player_name(me: Character) -> str:
    return me.player if struct_params(type(me))["player"].kind.public else ""


class Table(Struct, frozen=True, kw_only=True):
    """What the whole table shares."""

    def __hash__(self) -> int:
        """Cards and chances are cached by the table, and another package's may hold a list or a dict."""
        return hash(json.encode(self))


class Settings(Struct, frozen=True, kw_only=True):
    """Settings that every rule set has."""

    dice: Annotated[str, Choice("whether Gloam rolls, or asks for each real die", ("auto", "ask"))] = "auto"
    players_see: Annotated[
        str,
        Choice(
            "whose numbers a player sees: their own, everyone's, or only stages", ("own", "all", "stages")
        ),
    ] = "own"
    player_dice: Annotated[bool, Flag("players may type in their own real dice")] = False
    player_odds: Annotated[bool, Flag("players are shown their chance of falling before they choose")] = True
    play: Annotated[
        str,
        Choice(
            "whether the table meets in game sessions, or plays by post and counts months",
            ("sessions", "posts"),
        ),
    ] = "sessions"
    closing_rolls: Annotated[str, Choice("who rolls when a game session ends", ("gm", "players"))] = "gm"

    @classmethod
    def of_the_table(cls) -> tuple[str, ...]:
        """The settings that say how the table plays. A file of house rules keeps those it does not name."""
        return Settings.__struct_fields__

    def check_order(self, *names: str, strictly: bool = False) -> None:
        for lower, higher in pairwise(names):
            low, high = getattr(self, lower), getattr(self, higher)
            if low > high or (strictly and low == high):
                must = "be below" if strictly else "not be above"
                raise Nonsense(
                    Message.naming(
                        f"{{}} ({low}) must {must} {{}} ({high}). Change one of them.", lower, higher
                    )
                )


def recast(value: Struct, kind: type[V]) -> V:
    """Converts a character or a table to another type, keeping the fields that both have."""
    if type(value) is kind:
        return value
    shared = {name: held for name, held in structs.asdict(value).items() if name in kind.__struct_fields__}
    return kind(**shared)
