"""Forecasts: the toll never bears on points, and the committed who keep to their side only count on."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from gloam.engine.outlook import Assume, Drift, Outlook, Uses
from gloam.rules.d20 import ladder
from gloam.rules.d20.rules import SidePoints
from gloam.rules.d20.state import SIDES, Hero

DEEP = 10**12  # a Strength that no threshold comes near


class PointsOutlook(Outlook[SidePoints]):
    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        levels = any(name == "level-up" for name, _ in uses)
        return ["A toll falls on the first choice allowed."] if levels else []

    def condenser(self, uses: Uses) -> Callable[[Hero], Hero] | None:
        def without_toll(me: Hero) -> Hero:
            return replace(
                me, level=1, losses=(), penalties=(), last_loss=None, last_penalty=None, recovers_in=0
            )

        return without_toll if any(name == "level-up" for name, _ in uses) else None

    def drift(self, uses: Uses) -> Drift | None:
        kept = [side for side in SIDES if all(self._keeps_to(side, name, given) for name, given in uses)]

        def anchor(me: Hero) -> Hero | None:
            if me.committed and (side := ladder.SIDE[ladder.side_of(me)]) in kept:
                return replace(me, **{f"{side}_strength": DEEP, f"{side}_points": 0})
            return None

        return Drift(self.rules, anchor, None) if kept else None

    def _keeps_to(self, side: str, move: str, given: Mapping[str, Any]) -> bool:
        """Whether a move can never take points from someone who is committed to this side."""
        if move in self.rules.settings.deeds:
            return self.rules.settings.deeds[move].gives == side
        if move in ("act", "use-force"):
            darkens = given["call"] == "dark" or given["dark_power"] or given.get("evil")
            return not (given.get("selfless") if side == "dark" else darkens)
        if move == "award":
            return bool(given[side] == max(given.values()))
        return move == "level-up" and given["wisdom"] is None
