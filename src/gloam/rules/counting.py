"""Changing one of a character's counts, and showing the working."""

from typing import Any, TypeVar

from msgspec.structs import replace

from gloam.engine import Character, Turn, limits
from gloam.engine.refusal import TooMuch, WayOut

C = TypeVar("C", bound=Character)


def countable(value: int, title: str) -> int:
    """Refuses a value that `set` or an import would refuse, so that play never reaches one."""
    if value > limits.NUMBER:
        cause = f"That takes {title} to {value:,}, and Gloam counts to {limits.NUMBER:,}. "
        raise TooMuch(cause, "Give less, or lower it with ", WayOut("set"), " first.")
    return value


def moved(
    turn: Turn[Any], me: C, field: str, change: int, why: str = "", title: str = "", *, tell: bool = False
) -> C:
    """Changes a count, to no less than zero. `why` leads the working, and `title` names the count in it.

    With `tell`, the player is given the change even where they may not see the count.
    """
    before, title = getattr(me, field), title or field
    after = before + change
    if not 0 <= after <= limits.NUMBER:
        after = countable(max(0, after), title)
    if turn.facts is not None:
        turn.say(
            "{why}{change:+} → {title} {before} → {after}{end}",
            why=why,
            change=change,
            title=title,
            before=before,
            after=after,
            end="" if after == before + change else " (no fewer than none)",
        )
        if tell:
            turn.tell_player("{why}{change:+} {title}", why=why, change=change, title=title)
    return replace(me, **{field: after})


def times(count: int, each: int) -> str:
    return f"{count} × {each} = " if count > 1 else ""
