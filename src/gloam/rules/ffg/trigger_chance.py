"""The chance that `force.roll_trigger` picks a character, without trying every face of its dice."""

from typing import Any

from msgspec import Struct

from gloam.engine.outlook import Chance, Party
from gloam.rules.ffg.force import DIGITS
from gloam.rules.ffg.state import Settings

USUAL_PARTY = 4
BY_PARTY = "party"


class Rivals(Struct, frozen=True):
    """The other Force users, who are taken to stay where they stand."""

    moralities: tuple[int, ...]
    own: int | None  # the character's Morality now, if they are in the campaign


Assumed = Rivals | tuple[int, int]
"""The others from whom the chance is worked out, or the chance as a numerator and a denominator."""


class TriggerChance(Chance, frozen=True):
    usual: Assumed

    def convert(self, given: object, path: str, current: Any) -> Any:
        is_usual = str(given).strip().casefold() == BY_PARTY
        return self.usual if is_usual else super().convert(given, path, current)

    def allowed(self) -> str:
        return f'{super().allowed()}, or "{BY_PARTY}" to work it out from the others'

    def plain(self, value: Any) -> str:
        return BY_PARTY if isinstance(value, Rivals) else super().plain(value)


def usual_chance(settings: Settings, party: Party) -> Assumed:
    others = tuple(hero.morality for hero in party.others if hero.force_user and not hero.npc)
    if settings.trigger == "ones-digit":
        return 1, DIGITS
    if others and settings.trigger == "closest":
        return Rivals(others, party.me and party.me.morality)
    return 1, (len(others) + 1 if others or party.me else USUAL_PARTY)


def share_of_roll(settings: Settings, assumed: Assumed, morality: int) -> tuple[float, float]:
    """With the trigger's roll as a point from 0 to 1: where a character's share starts, and its length.

    The length is their chance. Those whose shares start together roll off, unless `triggers_all`.
    """
    if not isinstance(assumed, Rivals):
        start = abs(morality) % DIGITS / DIGITS if settings.trigger == "ones-digit" else 0.0
        return start, assumed[0] / assumed[1]
    others, sides = assumed.moralities, settings.trigger_die
    level = others.count(morality) + 1

    def won(neighbour: int) -> float:
        """How much of the face that lies midway to a neighbour goes to those at this Morality."""
        return 1 if triggers_all(settings) else level / (level + others.count(neighbour))

    # Face N of the die covers N - 1 to N.
    low, high = 0.0, float(sides)
    if (below := max((one for one in others if one < morality), default=None)) is not None:
        middle, is_odd = divmod(below + morality, 2)
        low = max(low, middle if is_odd else middle - won(below))
    if (above := min((one for one in others if one > morality), default=None)) is not None:
        middle, is_odd = divmod(morality + above, 2)
        high = min(high, middle if is_odd else middle - 1 + won(above))
    return low / sides, max(0.0, high - low) / sides / (1 if triggers_all(settings) else level)


def triggers_all(settings: Settings) -> bool:
    return settings.trigger == "ones-digit" or (settings.trigger == "closest" and settings.ties == "all")
