"""The Force at the table: its dice, the Destiny pool, what pips cost, and whose Morality is triggered."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gloam.engine import Die, Disallowed, Other, Turn
from gloam.engine.refusal import Message, WayOut
from gloam.engine.words import counted, listing
from gloam.rules.ffg.state import Hero, PipPrice, Pool, Settings

FACES = ("D",) * 6 + ("DD",) + ("L",) * 2 + ("LL",) * 3
DESTINY_DIE = Die("destiny", len(FACES), FACES, label="the Destiny pool", kind="Force die")
POWER_DIE = Die("force", len(FACES), FACES, idle=True, label="a power", kind="Force die")
PURPOSES = {
    "morality": "Morality",
    "trigger": "the trigger",
    "tie": "the trigger's tie",
    "obligation": "Obligation",
    "duty": "Duty",
}
STAGE_REASONS = {"dark": "on the dark side → ", "paragon": "a paragon → "}
CORRECTING = WayOut("set", argument="table destiny_light=N destiny_dark=N")
OPPOSITE = {"light": "dark", "dark": "light"}
DIGITS = 10


class Cost(Struct, frozen=True):
    destiny: int
    strain: int
    conflict: int

    def __str__(self) -> str:
        parts = ((self.destiny, "Destiny"), (self.strain, "strain"), (self.conflict, "Conflict"))
        return listing(f"{count} {what}" for count, what in parts if count) or "nothing"


def die_for(why: str, sides: int) -> Die:
    force_dice = {die.why: die for die in (DESTINY_DIE, POWER_DIE)}
    return force_dice.get(why) or Die(why, sides, label=PURPOSES.get(why, ""))


def roll_for_destiny(turn: Turn[Pool]) -> None:
    face = FACES[turn.roll(DESTINY_DIE) - 1]
    pool, side = turn.table, "light" if "L" in face else "dark"
    turn.table = replace(
        pool,
        destiny_light=pool.destiny_light + face.count("L"),
        destiny_dark=pool.destiny_dark + face.count("D"),
    )
    turn.announce("Force die {face} → {count} {side}", face=face, count=len(face), side=side)


def shortage(pool: Pool, side: str) -> Message:
    """Tells how to get more points on one side of the pool."""
    if pool == emptied(pool):
        return Message(
            "The pool is empty until ", WayOut("start"), " rolls it. To fill it now, use ", CORRECTING, "."
        )
    return Message(
        f"Each {OPPOSITE[side]} point that is spent turns {side}. If the pool is wrong, use ", CORRECTING, "."
    )


def flipped(pool: Pool, side: str, count: int) -> Pool:
    held = pool.destiny_light if side == "light" else pool.destiny_dark
    if held < count:
        cause = f"that flips {counted(count, f'{side} Destiny Point')}, and the pool has {held or 'none'}. "
        raise Disallowed(Message(cause, shortage(pool, side)))
    change = -count if side == "light" else count
    return replace(pool, destiny_light=pool.destiny_light + change, destiny_dark=pool.destiny_dark - change)


def ask_to_flip(turn: Turn[Pool], side: str, count: int, reason: str = "") -> None:
    """Tells the table what to flip, where another program keeps the pool."""
    points = counted(count, f"{side} Destiny Point")
    turn.announce(reason + "flip {points} to {other_side}", points=points, other_side=OPPOSITE[side])


def emptied(pool: Pool) -> Pool:
    return replace(pool, destiny_light=0, destiny_dark=0)


def roll_pips(turn: Turn[Pool], dice: int) -> tuple[int, int]:
    faces = [FACES[turn.roll(POWER_DIE) - 1] for _ in range(dice)]
    light, dark = ("".join(faces).count(letter) for letter in "LD")
    turn.announce("{faces} → {light} light, {dark} dark", faces=" ".join(faces), light=light, dark=dark)
    return light, dark


def announce_pool(turn: Turn[Pool], pool: Pool) -> None:
    lead = "Destiny pool:" if turn.subject is None else "leaves the Destiny pool at"
    turn.announce(lead + " {light} light, {dark} dark", light=pool.destiny_light, dark=pool.destiny_dark)


def cost_of(settings: Settings, price: PipPrice, me: Hero, light: int, dark: int) -> Cost:
    opposed = dark if me.side == "light" else light
    conflicting = dark if settings.pip_conflict == "dark" else opposed
    return Cost(
        destiny=price.destiny + price.destiny_each * opposed if opposed else 0,
        strain=price.strain_each * opposed,
        conflict=price.conflict_each * conflicting,
    )


def can_pay_with(price: PipPrice, me: Hero) -> bool:
    return price.pips in ("either", OPPOSITE[me.side])


def roll_pool(
    turn: Turn[Pool], settings: Settings, present: Sequence[Other], stages: Sequence[str | None]
) -> None:
    turn.table = emptied(turn.table)
    for hero in present:
        turn.subject = hero.id
        roll_for_destiny(turn)
    for hero, stage in zip(present, stages, strict=True):
        if stage == "dark" and (count := min(settings.dark_flips, turn.table.destiny_light)):
            turn.subject, turn.table = hero.id, flipped(turn.table, "light", count)
            turn.announce(STAGE_REASONS[stage] + "flips {count} light to dark", count=count)
    for hero, stage in zip(present, stages, strict=True):
        if stage == "paragon" and (count := settings.paragon_points):
            turn.subject = hero.id
            turn.table = replace(turn.table, destiny_light=turn.table.destiny_light + count)
            turn.announce(STAGE_REASONS[stage] + "adds {count} light", count=count)
    turn.subject = None
    announce_pool(turn, turn.table)


def ask_to_adjust_pool(
    turn: Turn[Pool], settings: Settings, present: Sequence[Other], stages: Sequence[str | None]
) -> None:
    """Tells the table what each stage does to a pool that another program keeps."""
    turn.table = emptied(turn.table)
    for hero, stage in zip(present, stages, strict=True):
        if stage == "dark" and settings.dark_flips:
            turn.subject = hero.id
            ask_to_flip(turn, "light", settings.dark_flips, STAGE_REASONS[stage])
    for hero, stage in zip(present, stages, strict=True):
        if stage == "paragon" and settings.paragon_points:
            turn.subject, points = hero.id, counted(settings.paragon_points, "light Destiny Point")
            turn.announce(STAGE_REASONS[stage] + "add {points}", points=points)
    turn.subject = None


def roll_trigger(turn: Turn[Pool], settings: Settings, users: Sequence[Other]) -> Sequence[Other]:
    if turn.picked is not None:
        turn.tell_gm("Trigger: the GM's pick, so no die is rolled")
        return [user for user in users if user.id == turn.picked]
    if not users or settings.trigger == "off":
        return ()
    if settings.trigger == "equal":
        return _one_of(turn, users, "trigger")
    if settings.trigger == "ones-digit":
        roll = turn.roll(die_for("trigger", DIGITS))
        matching = [user for user in users if abs(user.state.morality) % DIGITS == roll % DIGITS]
        turn.tell_gm("Trigger: d10 {roll}{end}", roll=roll, end="" if matching else ", which matches no one")
        return matching
    roll = turn.roll(die_for("trigger", settings.trigger_die))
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
    roll = turn.roll(replace(die_for(why, len(users)), among=tuple(user.id for user in users)))
    turn.tell_gm(
        "{why}: d{sides} {roll}, in the order added", why=why.capitalize(), sides=len(users), roll=roll
    )
    return [users[roll - 1]]


def trigger_text(settings: Settings, me: Hero) -> str:
    """What a triggered character should play up, and what is at stake."""
    emotions = listing((*me.strengths, *me.weaknesses)) or "emotions not yet chosen"
    counts = "double" if settings.trigger_factor == 2 else f"{settings.trigger_factor} times"
    return f"haunted by {emotions}, and tonight counts {counts}"
