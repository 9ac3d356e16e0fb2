"""A soul's marks: what follows from them, paying with them, and the deeds and captives that give them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from gloam.engine import Choice, Disallowed, Flag, Move, Number, Param, Turn, limits
from gloam.engine.words import counted
from gloam.rules.counting import moved, times
from gloam.rules.marks.state import SIDES, SPELLINGS, Deed, Settings, Soul


def by_level(settings: Settings, me: Soul, each: int, levels: int = 1) -> int:
    """`each` for every `levels` levels, rounded down but at least 1. A creature's level comes from HD."""
    if me.hd:
        return each * me.hd // (levels * settings.hd_per_level) or 1
    return each * (me.level or 1) // levels or 1


def threshold(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, settings.threshold_per_level)


def lead_needed(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, settings.threshold_per_level) + settings.grey_at_threshold


def shade(settings: Settings, me: Soul) -> str:
    lead, needed = me.light - me.dark, lead_needed(settings, me)
    return "light" if lead >= needed else "dark" if lead <= -needed else "grey"


def healing(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, settings.healing_per_level)


def maximise_cost(settings: Settings, me: Soul) -> int:
    return by_level(settings, me, 1, settings.maximise_levels)


def rays(settings: Settings, me: Soul) -> int:
    return 1 + (me.rank >= settings.second_ray) + (me.rank >= settings.third_ray)


def shortfall(me: Soul, side: str, cost: int) -> str | None:
    held = getattr(me, side)
    return f"needs {counted(cost, f'{side} mark')}, and has {held:,}." if held < cost else None


def pay(turn: Turn[Any], me: Soul, side: str, cost: int) -> Soul:
    if reason := shortfall(me, side, cost):
        raise Disallowed(reason)
    return moved(turn, me, side, -cost, tell=True) if cost else me


SIDE = Param("side", Choice("which marks it gives", SIDES))
COUNT = Param("count", Number("how many people or creatures", 1), 1)
LIGHT_LIE = Param("light_lie", Flag("a kind lie, which gives nothing and leaves the cap unused"), False)

GUIDES = {
    "honesty": ("Only when the truth puts the character at a disadvantage.",),
    "prepare": ("Such as study, readying weapons or laying in supplies.",),
    "kill": ("If the victim attacked first, record “Killing one who struck first” instead.",),
    "deceive": (
        "Lies, illusions that matter, disguises, hiding oneself or a thing, and any change of shape.",
    ),
}
PERIODS = {
    "round": "round",
    "scene": "scene",
    "session": "game session",
    "adventure": "adventure",
    "month": "month",
}


def deed_moves(settings: Settings) -> Iterator[Move]:
    for name, deed in settings.deeds.items():
        extras = ((SIDE, deed.side == "either"), (COUNT, deed.each), (LIGHT_LIE, deed.light_lie))
        cap = settings.cap(name)
        yield Move(
            name,
            deed.title(name),
            partial(_commit, name, deed, cap),
            {**{param.name: param for param, taken in extras if taken}, **deed.params("marks")},
            worth=_worth(deed, cap),
            guide=GUIDES.get(name, ()),
            settings=("torture",) if name == "torture" else (),
            aliases=tuple(other for other, meant in SPELLINGS.items() if meant == name),
        )


def _worth(deed: Deed, cap: str) -> str:
    if deed.amount == "0":
        return "no marks"
    side = "light or dark" if deed.side == "either" else deed.side
    marks = f"{deed.price()} {side}{' each' if deed.each else ''}"
    return marks if cap == "none" else f"{marks}, once {'an' if cap == 'adventure' else 'a'} {PERIODS[cap]}"


def _commit(
    name: str,
    deed: Deed,
    cap: str,
    turn: Turn[Any],
    me: Soul,
    *,
    side: str = "",
    count: int = 1,
    light_lie: bool = False,
    amount: int | None = None,
) -> Soul:
    if light_lie:
        turn.say("a Light lie, so no marks")
        return me
    if name in me.capped:
        turn.say("counted already in this {period}, so no marks", period=PERIODS[cap])
        return me
    if cap != "none":
        me = replace(me, capped=tuple(sorted((*me.capped, name))))
    each = max(0, deed.value(turn, amount))
    if not each:
        turn.say("no marks")
        return me
    return moved(turn, me, side or deed.side, each * count, times(count, each))


def uncapped(settings: Settings, me: Soul, clock: str) -> Soul:
    """Lets the deeds capped by this clock give marks again."""
    if not me.capped:
        return me
    return replace(me, capped=tuple(name for name in me.capped if settings.cap(name) != clock))


def captive_prices(settings: Settings) -> dict[str, int]:
    return {"hostages": settings.hostage_marks, "thralls": settings.thrall_marks}


def captives(kind: str, count: int) -> str:
    return counted(count, kind.removesuffix("s"))


def keep_captives(turn: Turn[Any], settings: Settings, me: Soul, kind: str, count: int) -> Soul:
    """Sets how many are held, and charges for those beyond the most charged in this scene."""
    charged, price = getattr(me, f"{kind}_charged"), captive_prices(settings)[kind]
    held = f"{kind} {getattr(me, kind)} → {count}"
    me = replace(me, **{kind: count, f"{kind}_charged": max(charged, count)})
    already = f", {charged} charged already in this scene" if charged and count else ""
    if count <= charged:
        turn.say("{held}{already}, so no marks", held=held, already=already)
        return me
    new = count - charged
    return moved(turn, me, "dark", new * price, f"{held}{already}: {times(new, price)}")


def charge_scene(turn: Turn[Any], settings: Settings, me: Soul) -> Soul:
    if not (me.hostages or me.thralls or me.hostages_charged or me.thralls_charged):
        return me
    for kind, price in captive_prices(settings).items():
        count = getattr(me, kind)
        me = replace(me, **{f"{kind}_charged": 0 if me.absent else count})
        if count and me.absent:
            turn.say("away, so not charged for {held}", held=captives(kind, count))
        elif count:
            # One character's full tally must not stop the whole table's clock.
            due = min(count * price, limits.NUMBER - me.dark)
            working = times(count, price) if due == count * price else "up to the most that Gloam counts, "
            me = moved(turn, me, "dark", due, f"still holds {captives(kind, count)}: {working}")
    return me
