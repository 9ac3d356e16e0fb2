"""What a rule set declares so that one character can be forecast without the rest of the party."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from gloam.engine.params import Params
from gloam.engine.turn import Turn


class Outlook:
    """The defaults suit a rule set in which nothing depends on the rest of the party."""

    def __init__(self, rules: Any) -> None:
        self.rules = rules

    def assumptions(self, party: Sequence[Any]) -> Params:
        """What `[assume]` may change. Defaults may follow from the party, which is empty without one."""
        return {}

    def assumed(self, assume: Mapping[str, Any]) -> list[str]:
        """The assumptions, as sentences."""
        return []

    def table(self, assume: Mapping[str, Any]) -> Any:
        """The table as every step of a forecast finds it."""
        return self.rules.Table()

    def stand_in(self, turn: Turn[Any], me: Any, assume: Mapping[str, Any]) -> Any:
        """Takes the place of the table's step of `start`."""
        return me

    def condenser(self, moves: Collection[str]) -> Callable[[Any], Any] | None:
        """Drops state that none of these moves, no clock, the stage and the score ever read."""
        return None
