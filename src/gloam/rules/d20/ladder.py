"""The arithmetic of points, Strength and stages.

Both sides are alike but for their numbers, so a character's points are one signed score, light above zero.
"""

from msgspec.structs import replace

from gloam.engine import Distance
from gloam.engine.words import counted
from gloam.rules.d20.state import Hero, Settings

LIGHT, DARK = 1, -1
SIDE = {LIGHT: "light", DARK: "dark"}
NEUTRAL, LEANING, COMMITTED = range(3)  # how deep in a side someone is
STAGES = {LIGHT: ("neutral", "serene", "light"), DARK: ("neutral", "tainted", "dark")}


def score_of(s: Settings, me: Hero) -> int:
    return (me.light_strength - me.dark_strength) * s.points_per_strength + me.light_points - me.dark_points


def side_of(me: Hero) -> int:
    """The side whose points are held. With none it is DARK, at the depth NEUTRAL."""
    return LIGHT if me.light_points or me.light_strength else DARK


def strength_of(me: Hero) -> int:
    return me.light_strength or me.dark_strength


def leaning_strength(s: Settings, me: Hero) -> int:
    return max(s.leaning_least, me.wisdom * s.leaning_percent // 100)


def committing_strength(s: Settings, me: Hero) -> int:
    return max(s.leaning_least, me.wisdom * s.committed_percent // 100)


def depth_of(s: Settings, me: Hero) -> int:
    if me.committed:
        return COMMITTED
    return LEANING if (me.light_strength or me.dark_strength) >= leaning_strength(s, me) else NEUTRAL


def stage_of(s: Settings, me: Hero) -> str:
    return STAGES[side_of(me)][depth_of(s, me)]


def fewest_points(s: Settings, me: Hero, depth: int) -> int:
    """The fewest points with which someone at this depth stays there."""
    if depth == LEANING or (depth == COMMITTED and s.lasting == "until-half"):
        return leaning_strength(s, me) * s.points_per_strength
    return 1


def with_score(s: Settings, me: Hero, score: int) -> Hero:
    """The character at a score on the side held, or at zero, with Strength and `committed` to match."""
    strength, points = divmod(abs(score), s.points_per_strength)
    if me.committed:
        committed = abs(score) >= fewest_points(s, me, COMMITTED)
    else:
        committed = strength >= committing_strength(s, me)
    light = score > 0
    return replace(
        me,
        light_strength=strength if light else 0,
        light_points=points if light else 0,
        dark_strength=0 if light else strength,
        dark_points=0 if light else points,
        committed=committed,
    )


def erosion_rate(s: Settings, me: Hero, depth: int) -> int:
    """How many of the points held one point of the other side takes."""
    if side_of(me) == DARK:
        return (s.erode_neutral, s.erode_tainted, s.erode_dark)[depth]
    unit = s.points_per_strength if s.stumble_unit == "strength" else 1
    return (s.stumble_neutral, s.stumble_serene, s.stumble_light)[depth] * unit


def points_to_leave(s: Settings, me: Hero, depth: int) -> int:
    """How many points of the other side end this stage, or take a neutral character's last point."""
    return (abs(score_of(s, me)) - fewest_points(s, me, depth)) // erosion_rate(s, me, depth) + 1


def modifiers(s: Settings, me: Hero) -> tuple[int, int]:
    return {
        "neutral": (0, 0),
        "serene": (s.serene_bonus, -s.serene_penalty),
        "light": (s.light_bonus, -s.light_penalty),
        "tainted": (-s.tainted_penalty, s.tainted_bonus),
        "dark": (-s.dark_penalty, s.dark_bonus),
    }[stage_of(s, me)]


def distance(stage: str, amount: int, side: int, sooner: str = "") -> Distance:
    return Distance(stage, amount, f"{counted(amount, f'{SIDE[side]} point')} from {stage}{sooner}")
