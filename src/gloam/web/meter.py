"""Laying a meter out along a line, in percent."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from gloam.engine.display import Meter, Stage, merged


class Stretch(Struct, frozen=True):
    start: float
    width: float
    stage: str
    shade: str
    here: bool


class Layout(Struct, frozen=True):
    stretches: list[Stretch]
    thresholds: list[tuple[float, int]]  # each place, and the value that crosses it from where one stands
    marker: float


def shade_of(stage: str | None, stages: Sequence[Stage]) -> str:
    return next((known.shade for known in stages if known.name == stage), "neutral")


def lay_out(meter: Meter, stages: Sequence[Stage]) -> Layout:
    """Every band gets room for its name, and the rest of the line is shared by size."""
    bands = merged(meter.bands)
    if not bands:
        return Layout([], [], 50)
    value = min(max(meter.value, bands[0].low), bands[-1].high)
    sizes = [band.high - band.low + 1 for band in bands]
    least = min(18, 80 / len(bands))
    widths = [least + (100 - least * len(bands)) * size / sum(sizes) for size in sizes]
    stretches, thresholds, marker = [], [], 0.0
    for band, size, width, end in zip(bands, sizes, widths, accumulate(widths), strict=True):
        start, here = end - width, band.low <= value <= band.high
        shade = shade_of(band.stage, stages)
        stretches.append(Stretch(round(start, 2), round(width, 2), band.stage, shade, here))
        if here:
            marker = start + width * (value - band.low + 0.5) / size
        if band is not bands[-1]:
            thresholds.append((round(end, 2), band.high if value > band.high else band.high + 1))
    return Layout(stretches, thresholds, round(min(max(marker, 2), 98), 2))
