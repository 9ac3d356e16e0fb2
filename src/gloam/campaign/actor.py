"""Who gives a command."""

from typing import Literal

from msgspec import Struct

from gloam.engine.refusal import Refusal

Role = Literal["gm", "player", "viewer"]


class Actor(Struct, frozen=True):
    role: Role
    name: str  # recorded as an entry's author
    characters: frozenset[int] = frozenset()  # a player's own
    local: bool = False  # sits at the host's machine, so may name its files

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"


HOST = Actor("gm", "GM", local=True)
AUDIENCE = Actor("viewer", "a viewer")
"""Sees what every player may see, and no more."""


class Forbidden(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("forbidden", message)
