"""A forecast laid out for drawing. Places are in percent, from the top left."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import ceil

from msgspec import Struct

from gloam.engine.display import Band, merged
from gloam.odds.report import Report, Session
from gloam.web import charts
from gloam.web.charts import Point, Zone, shade_of

MOST_COLUMNS = 120
MOST_TICKS = 7
ROUND_STEPS = (1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1_000)


class Fan(Struct, frozen=True):
    """A fan chart of the score. Its outlines are SVG point lists."""

    past: list[Point]  # ends with the present
    outer: str  # nine futures in ten
    inner: str  # half of them
    medians: list[str]  # under each set of rules
    zones: list[Zone]
    levels: list[tuple[float, int]]  # scores to label
    ticks: list[tuple[float, int]]


class Layer(Struct, frozen=True):
    stage: str
    shade: str
    outline: str


class Layers(Struct, frozen=True):
    layers: list[Layer]
    ticks: list[tuple[float, int]]


def _outline(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _thinned(sessions: Sequence[Session]) -> Sequence[Session]:
    """At most `MOST_COLUMNS` of them, evenly spaced and ending with the last."""
    return sessions[:: -ceil(len(sessions) / MOST_COLUMNS)][::-1]


def _present(report: Report) -> float:
    return report.now.session - report.under_way / 2


def _ticks(first: float, last: int) -> list[tuple[float, int]]:
    step = next((step for step in ROUND_STEPS if (last - first) / step <= MOST_TICKS), ROUND_STEPS[-1])
    numbers = range(max(1, ceil(first / step)) * step, last + 1, step)
    return [(round(100 * (number - first) / (last - first), 2), number) for number in numbers]


def _scale(values: Sequence[int], bands: Sequence[Band]) -> tuple[int, int]:
    """The range of scores to draw: every value, and the nearest threshold on each side."""
    low, high = min(values), max(values)
    starts = [band.low for band in bands[1:]]
    wider = (
        max((at - 1 for at in starts if at <= low), default=low),
        min((at for at in starts if at > high), default=high),
    )
    margin = ceil((wider[1] - wider[0]) / 6) or 1
    floor, ceiling = (min(low, bands[0].low), max(high, bands[-1].high)) if bands else (low - 1, high + 1)
    return max(floor, wider[0] - margin), min(ceiling, wider[1] + margin)


def fan_of(report: Report) -> Fan:
    now, stages = report.now, report.stages
    courses = [_thinned(course.sessions) for course in report.courses()]
    past = [(float(one.session), one) for one in report.history if one.session <= _present(report)]
    past.append((_present(report), now))
    first, last = min(when for when, _ in past), report.number(len(report.sessions))
    bands = merged(report.bands)
    values = [one.score for _, one in past] + [one.spread.p50 for course in courses for one in course]
    low, high = _scale(values + [end for one in courses[0] for end in (one.spread.p5, one.spread.p95)], bands)

    def across(session: float) -> float:
        return round(100 * (session - first) / (last - first), 2)

    down = partial(charts.down, low=low, high=high)

    def line(sessions: Sequence[Session], percentile: str) -> list[tuple[float, float]]:
        ahead = (
            (across(report.number(one.session)), down(getattr(one.spread, percentile))) for one in sessions
        )
        return [(across(_present(report)), down(now.score)), *ahead]

    zones = charts.zones_of(bands, stages, low, high)
    levels: list[tuple[float, int]] = []
    for score in (*(zone.low for zone in zones[1:]), low, high):
        if all(abs(down(score) - place) > 6 for place, _ in levels):
            levels.append((down(score), score))
    points = [
        Point(across(at), down(p.score), p.session, p.score, p.stage, shade_of(p.stage, stages), p is now)
        for at, p in past
    ]
    return Fan(
        points,
        _outline(line(courses[0], "p5") + line(courses[0], "p95")[::-1]),
        _outline(line(courses[0], "p25") + line(courses[0], "p75")[::-1]),
        [_outline(line(course, "p50")) for course in courses],
        zones,
        levels,
        _ticks(first, last),
    )


def layers_of(report: Report) -> Layers:
    """The chance of each stage, stacked from the lightest down."""
    first, last = _present(report), report.number(len(report.sessions))
    columns = [(first, {report.now.stage: 1.0})]
    columns += [(report.number(one.session), one.stage) for one in _thinned(report.sessions)]
    above, layers = [(100 * (when - first) / (last - first), 0.0) for when, _ in columns], []
    for stage in report.stages:
        if any(stage.name in chances for _, chances in columns):
            below = [
                (x, y + 100 * chances.get(stage.name, 0))
                for (x, y), (_, chances) in zip(above, columns, strict=True)
            ]
            layers.append(Layer(stage.name, stage.shade, _outline(above + below[::-1])))
            above = below
    return Layers(layers, _ticks(first, last))


class Lines(Struct, frozen=True):
    names: list[str]
    outlines: list[str]
    ticks: Sequence[tuple[float, object]]
    top: int  # the percentage at the upper edge


def lines_of(along: Sequence[object], chances: Sequence[tuple[str, Sequence[float]]]) -> Lines:
    """Named lines, each with a chance for every label in `along`."""
    places = [round(100 * at / max(1, len(along) - 1), 2) for at in range(len(along))]
    highest = 100 * max(max(line) for _, line in chances)
    top = next((top for top in (10, 20, 50) if highest <= top), 100)
    outlines = (zip(places, (100 - 10_000 * one / top for one in line), strict=True) for _, line in chances)
    ticks = [*zip(places, along, strict=True)][:: ceil(len(along) / (2 * MOST_TICKS - 2))]
    return Lines([name for name, _ in chances], [*map(_outline, outlines)], ticks, top)
