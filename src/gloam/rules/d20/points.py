"""Gaining and losing points in play: what an action earns, and the saves that stand in the way."""

from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from gloam.engine import Choice, Die, Flag, Table, Turn, limits
from gloam.engine.refusal import TooMuch, WayOut
from gloam.engine.words import counted, figure, signed
from gloam.rules.d20 import ladder, toll
from gloam.rules.d20.ladder import COMMITTED, DARK, LEANING, LIGHT, NEUTRAL, SIDE
from gloam.rules.d20.state import SIDES, Hero, Settings

Call = Annotated[
    str | None,
    Choice("the side called on with a Force Point, whatever the aim or the outcome", SIDES, nullable=True),
]
DarkPower = Annotated[bool, Flag("uses a dark side skill or feat, unless one of the few that give no point")]

MOTIVES = (
    "Evil includes killing the innocent, hurting without need, and using the Force in anger or hate.",
    "Was it done from anger, hate, cruelty, revenge or pride?",
    "Was this way chosen only because it would draw an enemy's blood?",
    "Did greed, envy or jealousy play a part?",
    "A dark feeling is no evil until it steers the act: killing a hated foe in self-defence may earn none.",
)

SEVERAL_TIMES = 3  # a loss of this many points for each one given is warned of

Terms = tuple[tuple[str, int], tuple[str, int]]
"""Named numbers to add up. A DC's first has no name."""


def resists_evil(turn: Turn[Table], s: Settings, me: Hero, dc: int, bonus: int) -> bool:
    stage = ladder.stage_of(s, me)
    if stage == "dark":
        turn.say("the dark fail the Will save without a roll")
        return False
    against = ("", dc), ("tainted", s.tainted_dc if stage == "tainted" else 0)
    return _roll(turn, s, "Will save", (("Will", me.will), ("bonus", bonus)), against, is_save=True)


def _holds_back(turn: Turn[Table], s: Settings, me: Hero) -> bool:
    modifier = (me.wisdom - s.modifier_base) // s.modifier_step
    against = ("", s.check_dc), ("Strength", ladder.strength_of(me))
    return _roll(turn, s, "Wisdom check", (("Wisdom modifier", modifier), ("", 0)), against, is_save=False)


def escapes_toll(turn: Turn[Table], s: Settings, me: Hero, bonus: int) -> bool:
    dc = s.committed_toll_dc if me.committed else s.leaning_toll_dc
    adds = ("Fortitude", me.fortitude), ("bonus", bonus)
    return _roll(
        turn, s, "Fortitude save", adds, (("", dc), ("Strength", ladder.strength_of(me))), is_save=True
    )


def _roll(turn: Turn[Table], s: Settings, why: str, adds: Terms, against: Terms, is_save: bool) -> bool:
    added, dc = adds[0][1] + adds[1][1], against[0][1] + against[1][1]
    at_least = dc - added
    if is_save and s.natural_1 and at_least < 2:
        at_least = 2
    if is_save and s.natural_20 and at_least > s.die:
        at_least = s.die
    passed = turn.check(Die(why, s.die), at_least)
    if turn.facts is not None:
        face, terms, raised = turn.face, _spelled(*adds), _spelled(*against[1:])
        turn.say(
            "{why}: d{sides} {face}{adds} against DC {dc}{parts}, {verdict}{natural}",
            why=why,
            sides=s.die,
            face=face,
            adds=figure(f"{terms} = {face + added}") if terms else "",
            dc=dc,
            parts=f" ({against[0][1]}{raised})" if raised else "",
            verdict="passed" if passed else "failed",
            natural="" if passed == (face + added >= dc) else f" on a natural {face}",
        )
    return passed


def _spelled(*terms: tuple[str, int]) -> str:
    return "".join(f" {signed(number)[0]} {name} {abs(number)}" for name, number in terms if number)


def gain(turn: Turn[Table], s: Settings, me: Hero, light: int, dark: int) -> Hero:
    """Gives the points of one action. They count one at a time, but a run within one stage is one step."""
    side, left = LIGHT if light > dark else DARK, abs(light - dark)
    if left > limits.COUNT:
        cause = f"That is {left:,} points at once. "
        raise TooMuch(cause, f"Keep it to {limits.COUNT:,}, or use ", WayOut("set"), ".")
    if light and dark:
        remains = _points(left, side) if left else "nothing"
        turn.say("{light} light and {dark} dark cancel to {remains}", light=light, dark=dark, remains=remains)
    elif not left:
        turn.say("no points")
    while left:
        is_opposed = ladder.score_of(s, me) * side < 0
        me, used = _erode(turn, s, me, left) if is_opposed else _add(turn, s, me, side, left)
        left -= used
    return me


def lose(turn: Turn[Table], s: Settings, me: Hero, amount: int, cause: str) -> Hero:
    """Takes points of the side held. `cause` opens the line of working."""
    side, held = ladder.side_of(me), abs(ladder.score_of(s, me))
    after = ladder.with_score(s, me, max(0, held - amount) * side)
    _show(turn, s, cause, side, held, after)
    return toll.begin_recovery(turn, s, after) if side == LIGHT and amount >= held else after


def _erode(turn: Turn[Table], s: Settings, me: Hero, most: int) -> tuple[Hero, int]:
    """Spends the other side's points on those held until the stage changes, and returns how many it spent."""
    depth, side = ladder.depth_of(s, me), ladder.side_of(me)
    count, rate = min(most, ladder.points_to_leave(s, me, depth)), ladder.erosion_rate(s, me, depth)
    if turn.facts is None and turn.warnings is None:
        return lose(turn, s, me, count * rate, ""), count
    given, takes = _points(count, -side), "takes" if count == 1 else "each take"
    cause = f"{given} {takes} up to {_points(rate, side)} while {ladder.stage_of(s, me)}"
    after = lose(turn, s, me, count * rate, cause)
    held, left = abs(ladder.score_of(s, me)), abs(ladder.score_of(s, after))
    if held - left >= SEVERAL_TIMES * count:
        line = "{given} can take {taken}, leaving {left} of {held}"
        turn.warn(line, given=given, taken=_points(held - left, side), left=left, held=held)
    return after, count


def _add(turn: Turn[Table], s: Settings, me: Hero, side: int, most: int) -> tuple[Hero, int]:
    """Adds points until the stage changes or a Wisdom check is due, and returns how many that took."""
    held, depth = abs(ladder.score_of(s, me)), ladder.depth_of(s, me)
    if depth == NEUTRAL:
        count = min(most, ladder.fewest_points(s, me, LEANING) - held)
    else:
        count = most if depth == COMMITTED else 1
    after = ladder.with_score(s, me, (held + count) * side)
    if turn.facts is not None:
        _show(turn, s, f"+{count}", side, held, after)
    if after.committed and not me.committed:
        line = "Strength {strength} commits at Wisdom {wisdom}, without a check"
        turn.say(line, strength=ladder.strength_of(after), wisdom=me.wisdom)
    elif depth == LEANING and not _holds_back(turn, s, after):
        after = replace(after, committed=True)
    return after, count


def _show(turn: Turn[Table], s: Settings, cause: str, side: int, before: int, me: Hero) -> None:
    if turn.facts is not None:
        strength, points = ladder.strength_of(me), me.light_points or me.dark_points
        turn.say(
            "{cause} → {side} total {before} → {after}{split}",
            cause=cause,
            side=SIDE[side],
            before=before,
            after=abs(ladder.score_of(s, me)),
            split=f" (Strength {strength} and {counted(points, 'point')})" if strength else "",
        )


def _points(count: int, side: int) -> str:
    return counted(count, f"{SIDE[side]} point")


class Source(Struct, frozen=True, gc=False):
    what: str
    side: str
    points: int


def from_force(turn: Turn[Table], s: Settings, me: Hero, call: str | None, dark_power: bool) -> list[Source]:
    sources = []
    if call == "light" and ladder.stage_of(s, me) == "dark":
        turn.say("a dark character's Force Point calls on the dark side")
        turn.tell_player()
        call = "dark"
    if call:
        sources.append(Source("call", call, s.dark_call_points if call == "dark" else s.light_call_points))
    if dark_power:
        sources.append(Source("power", "dark", s.dark_power_points))
    return sources


def earn(turn: Turn[Table], s: Settings, me: Hero, sources: list[Source]) -> Hero:
    if not sources and turn.facts is None:
        return me
    earned = {"light": 0, "dark": 0}
    for source in sources:
        earned[source.side] += source.points
    if sources and turn.facts is not None:
        turn.say("{parts}", parts=", ".join(f"{one.points} {one.side} for the {one.what}" for one in sources))
    return gain(turn, s, me, earned["light"], earned["dark"])
