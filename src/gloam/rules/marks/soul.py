"""The arithmetic of a soul: what follows from its marks and level, and how marks come and go."""

from typing import Any

from msgspec.structs import replace

from gloam.engine import Disallowed, Turn, limits
from gloam.engine.refusal import TooMuch
from gloam.engine.words import counted
from gloam.rules.marks.settings import Settings
from gloam.rules.marks.state import Soul


def by_level(settings: Settings, me: Soul, each: int, levels: int = 1) -> int:
    """`each` for so many levels, rounded down and at least 1. A creature's level is a share of its HD."""
    return me.rank * each // (levels * settings.hd_per_level if me.hd else levels) or 1


def threshold(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, settings.threshold_per_level)


def lead_needed(settings: Settings, me: Soul) -> int:
    """The smallest lead that is no longer grey."""
    return threshold(settings, me) + settings.grey_at_threshold


def shade(settings: Settings, me: Soul) -> str:
    if abs(me.light - me.dark) < lead_needed(settings, me):
        return "grey"
    return "light" if me.light > me.dark else "dark"


def healing(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, settings.healing_per_level)


def maximise_cost(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, 1, settings.maximise_levels)


def rays(settings: Settings, me: Soul) -> int:
    return 1 + (me.rank >= settings.second_ray) + (me.rank >= settings.third_ray)


def times(count: int, each: int) -> str:
    """The working for a product, if there is any to show."""
    return f"{count} × {each} = " if count > 1 else ""


def mark(turn: Turn[Any], me: Soul, side: str, change: int, why: str = "") -> Soul:
    """Adds marks, or removes them to no less than zero. `why` leads the working."""
    before = me.light if side == "light" else me.dark
    after = max(0, before + change)
    if after > limits.NUMBER:
        raise TooMuch(
            f"That makes {after:,} {side} marks, and Gloam counts to {limits.NUMBER:,}. Give fewer."
        )
    if turn.facts is not None:
        turn.say(
            "{why}{change:+} → {side} {before} → {after}{end}",
            why=why,
            change=change,
            side=side,
            before=before,
            after=after,
            end="" if after == before + change else " (no fewer than none)",
        )
    return replace(me, light=after) if side == "light" else replace(me, dark=after)


def shortfall(me: Soul, side: str, cost: int) -> str | None:
    held = getattr(me, side)
    return f"needs {counted(cost, f'{side} mark')}, and has {held:,}." if held < cost else None


def pay(turn: Turn[Any], me: Soul, side: str, cost: int) -> Soul:
    if reason := shortfall(me, side, cost):
        raise Disallowed(reason)
    return mark(turn, me, side, -cost) if cost else me
