"""Finding two stages whose starts can change places, which their author seldom means."""

from contextlib import suppress
from itertools import combinations, product
from typing import Any

from gloam.engine.amounts import span
from gloam.engine.refusal import Refusal
from gloam.rules.track.sheet import Sheet

SHIFTS = (1, 2, 3, 5, 8, 15, 30, 60, 120, 1_000)  # how far each number is tried from where it begins


def crossings(sheet: Sheet, new_character: Any) -> list[str]:
    s, found = sheet.s, {}
    if s.keep_order or all(span(stage.at) for stage in s.stages.values() if stage.at):
        return []
    usual = [name for _, name in sheet.thresholds(new_character)]
    for shift, field, sign in product(SHIFTS, s.numbers, (1, -1)):
        with suppress(Refusal):
            me = sheet.clamped(new_character, field, getattr(new_character, field) + sign * shift)
            starts = {name: at for at, name in sheet.thresholds(me)}
            for lower, higher in combinations(filter(starts.__contains__, usual), 2):
                if starts[higher] < starts[lower] and (lower, higher) not in found:
                    found[lower, higher] = (
                        f"The stages {lower} and {higher} can change places: with {field} at "
                        f"{getattr(me, field)}, {higher} begins at {starts[higher]} and {lower} at "
                        f"{starts[lower]}, so a high {s.label_of(s.main)} means {lower}. If they should stay "
                        "in the order written, set keep_order = true."
                    )
    return list(found.values())[:5]
