"""Settling Conflict into Morality."""

from collections.abc import Callable

from msgspec.structs import replace

from gloam.engine import Die, Turn, evaluate
from gloam.engine.amounts import formula
from gloam.rules.ffg.state import Hero, Pool, Settings


def is_due(settings: Settings, me: Hero) -> bool:
    if settings.settle_when:
        return bool(formula(settings.settle_when).value(_names(me)))
    return bool(me.conflict or me.harmony or settings.roll_without_conflict)


def at_morality(s: Settings, me: Hero, morality: int) -> Hero:
    """The character at this Morality, kept on the scale, and on the side that follows from it."""
    morality = s.floor if morality < s.floor else s.ceiling if morality > s.ceiling else morality
    if morality <= s.dark_at:
        return replace(me, morality=morality, side="dark")
    return replace(
        me, morality=morality, side="light" if morality >= s.paragon_at and not s.trials else me.side
    )


def roll(turn: Turn[Pool], settings: Settings, me: Hero, sides: int) -> Hero:
    """Makes the closing roll if it is due, which settles Conflict and Harmony."""
    if not is_due(settings, me):
        wait = f" until {settings.settle_when}" if settings.settle_when else ""
        turn.say("Conflict {conflict}, so no roll{wait}", conflict=me.conflict, wait=wait)
        return me
    die = Die("morality", sides, typed=settings.typed_roll, label="Morality")
    if settings.closing:
        names = _RollingNames(_names(me), lambda: turn.roll(die))
        change = evaluate(turn, settings.closing, names, "closing")
        working = "{change:+}"
    else:
        face = turn.roll(die)
        change = face + me.harmony - me.conflict
        working = _sum(me, die, face) + " = {change:+}" if turn.facts is not None else ""
    moved = me.morality + (change * settings.trigger_factor if me.triggered else change)
    after = at_morality(settings, me, moved)
    if turn.facts is not None:
        factor = "doubled" if settings.trigger_factor == 2 else f"× {settings.trigger_factor}"
        turn.say(
            working + "{triggered} → Morality {before} → {after}{end}",
            change=change,
            triggered=f", {factor} (triggered)" if me.triggered else "",
            before=me.morality,
            after=after.morality,
            end="" if after.morality == moved else " (the end of the scale)",
        )
    return replace(after, conflict=0, harmony=0)


def _names(me: Hero) -> dict[str, int]:
    return {
        "conflict": me.conflict,
        "harmony": me.harmony,
        "morality": me.morality,
        "dark": me.side == "dark",
        "triggered": me.triggered,
    }


def _sum(me: Hero, die: Die, roll: int) -> str:
    rolled = f"result {roll}" if die.typed else f"d{die.sides} {roll}"
    return f"{rolled}{f' + Harmony {me.harmony}' if me.harmony else ''} − Conflict {me.conflict}"


class _RollingNames(dict[str, int]):
    """Rolls the die the first time that a formula reads `roll`, so one that never does asks for none."""

    def __init__(self, known: dict[str, int], roll: Callable[[], int]) -> None:
        super().__init__(known)
        self._roll = roll

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, self._roll())
