"""Gaining and losing Dark Side Points: infractions and being consumed, atonement and redemption."""

from typing import Any

from msgspec.structs import replace

from gloam.engine import Disallowed, Other, Turn, tally
from gloam.engine.refusal import WayOut
from gloam.engine.words import counted
from gloam.rules.battlezone.state import FORCE_ATTRIBUTES, Hero, Settings
from gloam.rules.counting import moved, times

NAMES = {
    "dark_points": "Dark Side Points",
    "character_points": "character points",
    "month_points": "this month's points",
}


def shift(turn: Turn[Any], me: Hero, field: str, change: int, why: str = "") -> Hero:
    on_sheet = field not in ("dark_points", "month_points")  # the player must write the change down
    return moved(turn, me, field, change, why, NAMES.get(field) or field.title(), tell=on_sheet)


def infractions_to_fall(me: Hero, price: int) -> int | None:
    return None if me.consumed or not price else (me.limit - me.dark_points) // price + 1


def transgress(turn: Turn[Any], settings: Settings, me: Hero, count: int, price: int) -> Hero:
    """Infractions count one at a time, so the one that passes the limit consumes, and the rest follow."""
    fatal = infractions_to_fall(me, price)
    first = min(count, fatal or count)
    me = shift(turn, me, "dark_points", first * price, times(first, price))
    if first == fatal:
        me = _consume(turn, settings, me)
    if rest := count - first:
        me = shift(turn, me, "dark_points", rest * price, "then " + times(rest, price))
    return lapse(turn, me)


def _consume(turn: Turn[Any], settings: Settings, me: Hero) -> Hero:
    turn.say(
        "{points} is over the limit of {limit} ({source})",
        points=me.dark_points,
        limit=me.limit,
        source=me.limit_source,
    )
    me = shift(turn, replace(me, consumed=True), "dark_points", settings.consumed_points, "consumed: ")
    for rank in FORCE_ATTRIBUTES if me.force_sensitive else ("knowledge",):
        me = shift(turn, me, rank, settings.consumed_ranks, "reward: ")
    if me.force_sensitive:
        return me
    ranks = [("Willpower", me.willpower), *me.skills]
    if raised := [f"{name} {rank} → {me.knowledge}" for name, rank in ranks if rank < me.knowledge]:
        turn.say("raised to match: {raised}", raised=", ".join(raised))
        turn.tell_player("Willpower and Knowledge skills that are lower are raised to match")
    skills = tally({name: max(rank, me.knowledge) for name, rank in me.skills})
    return replace(me, willpower=max(me.willpower, me.knowledge), skills=skills)


def months_left(settings: Settings, me: Hero) -> int:
    return max(1, settings.atonement_months - me.clean_months) + me.spoiled


def wait_text(settings: Settings, me: Hero) -> str:
    left = months_left(settings, me)
    ends = {1: "this month ends", 2: "next month ends"}
    return f"earned when {ends.get(left, f'{left} months have ended, this one included')}"


def lapse(turn: Turn[Any], me: Hero) -> Hero:
    """Any infraction ends atonement, and spoils the month for a new one."""
    if me.atonement != "none":
        turn.say("loses the atonement that was {state}", state=me.atonement.replace("-", " "))
        turn.tell_player()
    return replace(me, atonement="none", clean_months=0, spoiled=True)


def turn_month(turn: Turn[Any], settings: Settings, me: Hero) -> Hero:
    after = replace(me, month_points=0, spoiled=False)
    if me.atonement != "under-way":
        return after
    if months_left(settings, me) == 1:
        turn.say("atonement is earned, so points can now be bought off")
        turn.tell_player()
        return replace(after, atonement="earned", clean_months=0)
    after = after if me.spoiled else replace(after, clean_months=me.clean_months + 1)
    turn.say("atonement goes on, and is {wait}", wait=wait_text(settings, after))
    turn.tell_player()
    return after


def buy_off(turn: Turn[Any], settings: Settings, me: Hero, points: int) -> Hero:
    price = settings.atonement_price
    if points > me.dark_points:
        raise Disallowed(f"holds only {counted(me.dark_points, 'Dark Side Point')}. Give no more than that.")
    if points * price > me.character_points:
        raise Disallowed(
            f"removing {points:,} costs {counted(points * price, 'character point')}, and they have "
            f"{me.character_points:,}. That pays for {me.character_points // price}."
        )
    me = shift(turn, me, "dark_points", -points)
    me = shift(turn, me, "character_points", -points * price, f"{points} × {price} = ")
    turn.tell_player("costs {cost}", cost=counted(points * price, "character point"))
    return me if me.dark_points else replace(me, atonement="none")


def stir_doubt(turn: Turn[Any], settings: Settings, me: Hero, speaker: Other) -> Hero:
    if speaker.state.consumed:
        raise Disallowed("the speaker is consumed, and cannot speak for the light. Name someone who is not.")
    if speaker.id in me.heard:
        cause = f"has heard that speaker in this {settings.doubt_cap}. They can try again after "
        raise Disallowed(cause, WayOut("next", argument=settings.doubt_cap), ".")
    attribute = "sense" if speaker.state.sense > speaker.state.knowledge else "knowledge"
    rank = getattr(speaker.state, attribute)
    loss, rest = divmod(rank * settings.doubt_percent, 100)
    loss += bool(rest) and settings.doubt_rounding == "up"
    turn.announce("{other} speaks for the light", other=speaker.id)
    turn.say(
        "{percent}% of {other}'s {attribute} {rank}{rounded} = {loss}",
        percent=settings.doubt_percent,
        other=speaker.id,
        attribute=attribute.title(),
        rank=rank,
        rounded=f", rounded {settings.doubt_rounding}" if rest else "",
        loss=loss,
    )
    me = shift(turn, replace(me, heard=tuple(sorted((*me.heard, speaker.id)))), "dark_points", -loss)
    return me if me.dark_points else redeem(turn, settings, me)


def redeem(turn: Turn[Any], settings: Settings, me: Hero) -> Hero:
    if me.dark_points:
        me = shift(turn, me, "dark_points", -me.dark_points, "redeemed: ")
    for attribute in FORCE_ATTRIBUTES:
        if loss := getattr(me, attribute) * settings.toll_percent // 100:
            me = shift(turn, me, attribute, -loss, f"toll of {settings.toll_percent}%: ")
    if me.month_points:
        me = shift(turn, me, "character_points", -me.month_points, "toll of this month's points: ")
    return replace(me, consumed=False, month_points=0)
