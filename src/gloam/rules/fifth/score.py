"""The score: its stages, the counts that calls draw on, and paying it off with Destiny at a new level."""

from msgspec.structs import replace

from gloam.engine import Disallowed, Table, Turn
from gloam.engine.refusal import Message, WayOut
from gloam.rules.counting import countable
from gloam.rules.fifth.state import Hero, Settings

TITLES = {"destiny": "Destiny", "force_energy": "Force Energy", "owed": "owed", "level": "level"}


def stage_starts(s: Settings, me: Hero) -> tuple[tuple[int, str], ...]:
    """The score at which each stage begins. At a low Wisdom, some stages are empty."""
    tempted = min(s.tempted_at, me.wisdom)
    tainted = max(tempted, me.wisdom * s.tainted_percent // 100 + (not s.tainted_at_half))
    return (0, "clear"), (tempted, "tempted"), (tainted, "tainted"), (me.wisdom, "consumed")


def stage_of(s: Settings, me: Hero) -> str:
    return next(stage for start, stage in reversed(stage_starts(s, me)) if me.score >= start)


def shift(turn: Turn[Table], me: Hero, amount: int, parts: str = "") -> Hero:
    """Moves the score. A gain stops at Wisdom, and a score already above it stays."""
    if not amount:
        turn.say("score stays {score}", score=me.score)
        return me
    score = max(0, min(me.score + amount, max(me.score, me.wisdom)))
    turn.say(
        "{amount:+}{parts} → score {before} → {after}{stop}",
        amount=amount,
        parts=parts,
        before=me.score,
        after=score,
        stop=" (gains stop at Wisdom)" if score < me.score + amount else "",
    )
    return replace(me, score=score)


def count(turn: Turn[Table], me: Hero, field: str, by: int, why: str = "") -> Hero:
    if not by:
        return me
    before = getattr(me, field)
    if before + by < 0:
        raise Disallowed(shortfall(me, field, -by))
    after = countable(before + by, TITLES[field])
    turn.say("{title} {before} → {after}{why}", title=TITLES[field], before=before, after=after, why=why)
    return replace(me, **{field: after})


def shortfall(me: Hero, field: str, needed: int) -> str:
    cause = f"needs {needed} {TITLES[field]}, and has {getattr(me, field)}. If the sheet says otherwise, use "
    return Message(cause, WayOut("set", argument=f"NAME {field}=N"), ".")


def lacks(s: Settings, me: Hero, field: str, needed: int) -> str | None:
    """Why a resource cannot be spent. One that stays on the player's sheet is taken on trust."""
    return shortfall(me, field, needed) if s.track_resources and getattr(me, field) < needed else None


def resource(turn: Turn[Table], s: Settings, me: Hero, field: str, by: int, why: str = "") -> Hero:
    """Changes Destiny or Force Energy, or reminds the player to if Gloam does not keep them."""
    if by and s.track_resources:
        me = count(turn, me, field, by, why)
        turn.tell_player("{title} {by:+}{why}", title=TITLES[field], by=by, why=why)
    elif by:
        turn.note("on the player's own sheet: {title} {by:+}", title=TITLES[field], by=by)
    return me


def spend_destiny(turn: Turn[Table], s: Settings, me: Hero, amount: int) -> Hero:
    """Also remembers what was spent, so that `dark-luck` can win it back."""
    me = resource(turn, s, me, "destiny", -amount)
    return replace(me, destiny_at_hand=min(amount, s.luck_returns)) if s.track_resources else me


def set_second_wind(turn: Turn[Table], s: Settings, me: Hero, *, ready: bool) -> Hero:
    where = "" if s.track_resources else "on the player's own sheet: "
    turn.note(
        "{where}Second Wind is {state}", where=where, state="ready" if ready else "used until a long rest"
    )
    return replace(me, second_wind=ready) if s.track_resources else me


def forget_spending(me: Hero) -> Hero:
    return replace(me, destiny_at_hand=0, energy_at_hand=0) if me.destiny_at_hand or me.energy_at_hand else me


def close_atonement(me: Hero) -> Hero:
    return replace(me, may_atone=False) if me.may_atone else me


def _unpaid(me: Hero) -> int:
    return max(0, me.score - me.owed)


def chance_to_atone(s: Settings, me: Hero) -> str:
    """A sentence on how much the character could atone for now, or "" for nothing."""
    most = _unpaid(me)
    if s.track_resources and s.atone_destiny:
        most = min(most, me.destiny // s.atone_destiny)
    leave = " with the GM's leave" if stage_of(s, me) == "consumed" else ""
    return (
        f"may atone for up to {most}{leave}, until their next move or the next game session" if most else ""
    )


def atone(turn: Turn[Table], s: Settings, me: Hero, points: int, *, quest: bool, gm_allows: bool) -> Hero:
    if stage_of(s, me) == "consumed" and not gm_allows:
        raise Disallowed(Message.naming("consumed, so atones only if the GM gives {}.", "gm_allows=true"))
    unpaid, cost = _unpaid(me), points * s.atone_destiny
    if points > unpaid:
        beyond = " beyond what is owed to a quest" if me.owed else ""
        way_out = f"so can atone for {unpaid} at most" if unpaid else "so there is nothing to atone for"
        raise Disallowed(f"has a score of {unpaid}{beyond}, {way_out}.")
    if lacks(s, me, "destiny", cost):
        raise Disallowed(
            Message.naming(
                f"atoning for {points} takes {cost} Destiny, and there is {me.destiny}. "
                "Atone for less, or have the GM add the new level's Destiny as {}.",
                "destiny=N",
            )
        )
    me = resource(turn, s, me, "destiny", -cost, " to atone")
    if not quest:
        return shift(turn, me, -points, " (atonement)")
    me = count(turn, me, "owed", points)
    turn.note("the score drops when the quest of atonement is finished")
    return me
