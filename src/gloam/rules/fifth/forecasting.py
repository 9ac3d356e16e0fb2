"""Ready-made habits, and the shortcuts that a forecast may take."""

from collections.abc import Callable

from msgspec.structs import replace

from gloam.engine.outlook import Outlook, Uses
from gloam.rules.fifth.state import Hero, Settings

# Destiny comes only with a level, so each habit that calls gains some and spends it in the same game session.
ATONE = "level-up destiny=1 atone=1 gm_allows=true"
HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"": 19, "minor-evil": 1}, {"": 2, ATONE: 1}],
    "careful": [{"": 4, "minor-evil": 1}, {"": 2, ATONE: 1}],
    "reckless": [
        {"": 1, "minor-evil": 1},
        {"": 2, "level-up destiny=1": 1},
        {"dark-fortune": 2, "flight-or-fight": 1},
    ],
    "cruel": [{"minor-evil": 2, "major-evil": 1}, {"": 2, "level-up destiny=1": 1}, {"flight-or-fight": 1}],
}


class ScoreOutlook(Outlook[Settings]):
    def worth_tuning(self, uses: Uses) -> list[str]:
        return ["fortune_score", *self.amounts_of(uses), "tainted_percent", "flight_score", "atone_destiny"]

    def condenser(self, uses: Uses) -> Callable[[Hero], Hero] | None:
        deeds = self.settings.deeds
        if any("level" in deeds[name].amount for name, _ in uses if name in deeds):
            return None
        return lambda me: replace(me, level=1)
