"""Laying out a meter and a character's path for drawing. Places are in percent, from the top left."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import get_args

from msgspec import Struct

from gloam.campaign.view.arcs import Path
from gloam.engine.display import Band, Meter, Shade, Stage, merged

MOST_TICKS = 10


class Stretch(Struct, frozen=True):
    start: float
    width: float
    stage: str
    shade: str
    here: bool


class Layout(Struct, frozen=True):
    stretches: list[Stretch]
    thresholds: list[tuple[float, int]]  # each place, and its number
    marker: float
    steps: list[tuple[float, int]] = []


def shade_of(stage: str | None, stages: Sequence[Stage]) -> str:
    return next((known.shade for known in stages if known.name == stage), "neutral")


def threshold(lower: Band, upper: Band, stages: Sequence[Stage]) -> int:
    """The number for the line between two bands: where the one that is further from neutral begins."""
    down, up = (abs(get_args(Shade).index(shade_of(band.stage, stages)) - 2) for band in (lower, upper))
    return lower.high if down > up else upper.low


def lay_out(meter: Meter, stages: Sequence[Stage]) -> Layout:
    """Every band gets room for its name, and the rest of the line is shared by size."""
    bands = merged(meter.bands)
    if not bands:
        return Layout([], [], 50)
    value = min(max(meter.value, bands[0].low), bands[-1].high)
    sizes = [band.high - band.low + 1 for band in bands]
    least = min(18, 80 / len(bands))
    widths = [least + (100 - least * len(bands)) * size / sum(sizes) for size in sizes]
    stretches, thresholds, steps, marker = [], [], [], 0.0
    for band, size, width, end in zip(bands, sizes, widths, accumulate(widths), strict=True):
        start, here = end - width, band.low <= value <= band.high
        shade = shade_of(band.stage, stages)
        stretches.append(Stretch(round(start, 2), round(width, 2), band.stage, shade, here))
        if here:
            marker = start + width * (value - band.low + 0.5) / size
        within = (step for step in meter.steps if band.low <= step <= band.high)
        steps += [(round(start + width * (step - band.low + 0.5) / size, 2), step) for step in within]
        if band is not bands[-1]:
            thresholds.append((round(end, 2), threshold(band, bands[len(stretches)], stages)))
    return Layout(stretches, thresholds, round(min(max(marker, 2), 98), 2), steps)


class Point(Struct, frozen=True):
    x: float
    y: float
    session: int
    score: int
    stage: str
    shade: str
    turning: bool  # the stage changed here


class Zone(Struct, frozen=True):
    top: float
    height: float
    stage: str
    shade: str
    low: int  # the number for its lower edge


class Chart(Struct, frozen=True):
    label: str
    points: list[Point]
    zones: list[Zone]
    ticks: list[tuple[float, int]]
    cut: bool  # earlier entries were left out
    period: str


def down(score: float, low: int, high: int) -> float:
    """How far down a score lies, in a chart of the scores from `low` to `high`."""
    return round(100 * (high + 0.5 - score) / (high - low + 1), 2)


def zones_of(bands: Sequence[Band], stages: Sequence[Stage], low: int, high: int) -> list[Zone]:
    """A zone for each band in view. The outermost ones are stretched to the chart's edges."""
    zones = []
    for below, band in zip([None, *bands], bands, strict=False):
        bottom = low if band is bands[0] else max(low, band.low)
        top = high if band is bands[-1] else min(high, band.high)
        if bottom <= top:
            start, end = down(top + 0.5, low, high), down(bottom - 0.5, low, high)
            edge = threshold(below, band, stages) if below and bottom == band.low else bottom
            zones.append(Zone(start, round(end - start, 2), band.stage, shade_of(band.stage, stages), edge))
    return zones


def chart_of(path: Path, stages: list[Stage]) -> Chart:
    meter, steps = path.meter, path.steps
    values = [score for _, score, _ in steps] + [end for band in meter.bands for end in (band.low, band.high)]
    low, high = min(values), max(values)
    sessions = [session for session, _, _ in steps]
    first, last = min(sessions), max(path.latest, *sessions)
    # The first point sits at the left edge. Each later game session gets an equal stretch.
    origin = first if sessions.count(first) == 1 else first - 1
    span = max(last - origin, 1)

    sizes, placed, points = Counter(sessions[1:]), Counter[int](), []
    for index, (session, score, stage) in enumerate(steps):
        placed[session] += bool(index)
        along = session - 1 - origin + placed[session] / sizes[session] if index else 0
        turning = bool(index) and stage != steps[index - 1][2]
        shade = shade_of(stage, stages)
        points.append(
            Point(round(100 * along / span, 2), down(score, low, high), session, score, stage, shade, turning)
        )
    zones = zones_of(merged(meter.bands), stages, low, high)
    every = -(-span // MOST_TICKS)
    ticks = [(round(100 * (n - origin) / span, 2), n) for n in range(last, max(origin, 0), -every)]
    return Chart(meter.label, points, zones, ticks[::-1], path.cut, path.period)
