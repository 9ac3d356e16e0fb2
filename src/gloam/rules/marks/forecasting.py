"""Ready-made habits, and the shortcuts that a forecast may take."""

from collections.abc import Callable

from msgspec.structs import replace

from gloam.engine.outlook import Assume, Drift, Outlook, Uses
from gloam.rules.marks.state import Settings, Soul

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"help": 2, "rescue": 1, "spare": 1}, {"": 3, "honesty": 2, "deceive": 1}],
    "careful": [{"": 1, "help": 2, "spare": 1}, {"": 2, "deceive": 2, "kill": 1}],
    "reckless": [{"": 2, "honourable-combat": 1, "rescue": 1}, {"pain": 1, "theft": 1, "kill": 2}],
    "cruel": [{"kill": 2, "kill count=2": 1, "torture": 1}, {"": 1, "pain": 2, "deceive": 1}],
}
ADDING = ("award", "hold", "enslave", "level-up")  # like deeds, they read no marks
FREE_POWERS = ("acupressure", "meditate", "maim-kill-burn", "light-blast", "dark-blast")  # read the balance


def at_balance(me: Soul, balance: int) -> Soul:
    return replace(me, light=balance, dark=0) if balance > 0 else replace(me, light=0, dark=-balance)


class BalanceOutlook(Outlook[Settings]):
    def assumed_of_sessions(self, assume: Assume, uses: Uses) -> list[str]:
        held = any(name in ("hold", "enslave") for name, _ in uses)
        return ["A game session is one scene, unless the habits begin another."] if held else []

    def worth_tuning(self, uses: Uses) -> list[str]:
        return ["threshold_per_level", *self.amounts_of(uses)]

    def condenser(self, uses: Uses) -> Callable[[Soul], Soul] | None:
        if not self._only(uses, *ADDING, *FREE_POWERS):
            return None
        return lambda me: at_balance(me, me.light - me.dark) if me.light and me.dark else me

    def drift(self, uses: Uses, assume: Assume) -> Drift | None:
        if not self._only(uses, *ADDING):
            return None
        return Drift(self.settings, lambda me: at_balance(me, 0), at_balance, crosses_stages=True)

    def _only(self, uses: Uses, *moves: str) -> bool:
        return all(name in moves or name in self.settings.deeds for name, _ in uses)
