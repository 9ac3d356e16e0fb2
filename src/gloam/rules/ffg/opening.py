"""The table's step of `start`: the Destiny pool, and whose Morality is triggered."""

from collections.abc import Sequence

from msgspec.structs import replace

from gloam.engine import Die, Other, Turn
from gloam.engine.words import listing
from gloam.rules.ffg.force import announce_pool, flipped, roll_for_destiny
from gloam.rules.ffg.settings import Settings
from gloam.rules.ffg.state import Hero, Pool

DIGITS = 10


def roll_pool(
    turn: Turn[Pool], settings: Settings, present: Sequence[Other], stages: Sequence[str | None]
) -> None:
    turn.table = Pool()
    for hero in present:
        turn.subject = hero.id
        roll_for_destiny(turn)
    for hero, stage in zip(present, stages, strict=True):
        if stage == "dark" and (count := min(settings.dark_flips, turn.table.destiny_light)):
            turn.subject, turn.table = hero.id, flipped(turn.table, "light", count)
            turn.announce("on the dark side → flips {count} light to dark", count=count)
    for hero, stage in zip(present, stages, strict=True):
        if stage == "paragon" and (count := settings.paragon_points):
            turn.subject = hero.id
            turn.table = replace(turn.table, destiny_light=turn.table.destiny_light + count)
            turn.announce("a paragon → adds {count} light", count=count)
    turn.subject = None
    announce_pool(turn, turn.table)


def roll_trigger(turn: Turn[Pool], settings: Settings, users: Sequence[Other]) -> Sequence[Other]:
    """Those of the Force users present who are triggered."""
    if not users or settings.trigger == "off":
        return ()
    if settings.trigger == "equal":
        return _one_of(turn, users, "trigger")
    if settings.trigger == "ones-digit":
        roll = turn.roll(Die("trigger", DIGITS))
        matching = [user for user in users if abs(user.state.morality) % DIGITS == roll % DIGITS]
        turn.tell_gm("Trigger: d10 {roll}{end}", roll=roll, end="" if matching else ", which matches no one")
        return matching
    roll = turn.roll(Die("trigger", settings.trigger_die))
    gap = min(abs(user.state.morality - roll) for user in users)
    turn.tell_gm(
        "Trigger: d{sides} {roll}, {gap} from the closest Morality",
        sides=settings.trigger_die,
        roll=roll,
        gap=gap,
    )
    tied = [user for user in users if abs(user.state.morality - roll) == gap]
    return tied if settings.ties == "all" else _one_of(turn, tied, "tie")


def _one_of(turn: Turn[Pool], users: Sequence[Other], why: str) -> Sequence[Other]:
    if len(users) == 1:
        return users
    roll = turn.roll(Die(why, len(users)))
    turn.tell_gm(
        "{why}: d{sides} {roll}, in the order added", why=why.capitalize(), sides=len(users), roll=roll
    )
    return [users[roll - 1]]


def haunting(me: Hero) -> str:
    """What a triggered character should play up."""
    parts = (("strengths", me.strengths), ("weaknesses", me.weaknesses))
    return "; ".join(f"{what}: {listing(items) or 'none chosen yet'}" for what, items in parts)
