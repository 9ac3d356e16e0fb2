"""Ready-made habits, and the shortcuts that a forecast may take."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from gloam.engine.outlook import Assume, Drift, Outlook, Uses
from gloam.rules.d20 import ladder
from gloam.rules.d20.ladder import DARK, LEANING, LIGHT, SIDE
from gloam.rules.d20.state import Hero, Settings

# A fall takes 50 points or more, and the way back as many, so a game session holds several acts.
# The good never call on the Force, since any call by the dark is a dark one.
SELFLESS = {"act selfless=true": 1}
HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [SELFLESS, SELFLESS, SELFLESS, {"": 1, **SELFLESS}],
    "careful": [SELFLESS, {"": 1, "act selfless=true": 2}, {"": 3, "act evil=minor": 1}],
    "reckless": [
        {"act call=dark dark_power=true": 1},
        {"act call=dark": 2, "act dark_power=true evil=minor": 1},
        {"": 1, "act evil=common": 1},
    ],
    "cruel": [
        {"act call=dark dark_power=true": 1},
        {"act evil=major": 1},
        {"act call=dark dark_power=true": 1},
        {"act evil=common": 1, "act evil=major": 1},
    ],
}
DEEP = 10**18  # more points than anyone comes near


class PointsOutlook(Outlook[Settings]):
    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        levels = any(name == "level-up" for name, _ in uses)
        return ["A toll falls on the first choice allowed."] if levels else []

    def worth_tuning(self, uses: Uses) -> list[str]:
        return ["points_per_strength", "leaning_percent", "committed_percent", *self.amounts_of(uses)]

    def idle(self) -> tuple[str, ...]:
        return ("start",)

    def condenser(self, uses: Uses) -> Callable[[Hero], Hero] | None:
        def without_toll(me: Hero) -> Hero:
            return replace(
                me, level=1, losses=(), penalties=(), last_loss=None, last_penalty=None, recovers_in=0
            )

        return without_toll if any(name == "level-up" for name, _ in uses) else None

    def drift(self, uses: Uses, assume: Assume) -> Drift | None:
        """Where points only pile up on one side, nothing changes between one threshold and the next."""
        s = self.settings
        kept = [side for side in (LIGHT, DARK) if all(self._keeps_to(SIDE[side], *use) for use in uses)]

        def stretch(me: Hero) -> range:
            side, depth = ladder.side_of(me), ladder.depth_of(s, me)
            low, high = 1, DEEP if me.committed else ladder.fewest_points(s, me, LEANING)
            if depth == LEANING:
                low = ladder.strength_of(me) * s.points_per_strength
                high = low + s.points_per_strength
            return range(side * low, side * high, side)

        def anchor(me: Hero) -> Hero | None:
            if (side := ladder.side_of(me)) not in kept or not ladder.score_of(s, me):
                return None
            return ladder.with_score(s, me, side * DEEP // 2 if me.committed else stretch(me).start)

        return Drift(self.settings, anchor, partial(ladder.with_score, s), stretch) if kept else None

    def _keeps_to(self, side: str, move: str, given: Mapping[str, Any]) -> bool:
        """Whether a move can never take points from someone who holds this side's."""
        if move in self.settings.deeds:
            return self.settings.deeds[move].gives == side
        if move in ("act", "use-force"):
            darkens = given["call"] == "dark" or given["dark_power"] or given.get("evil")
            return not (given["call"] == "light" or given.get("selfless") if side == "dark" else darkens)
        if move == "award":
            return bool(given[side] == max(given.values()))
        return move == "level-up" and given["wisdom"] is None
