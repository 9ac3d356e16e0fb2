"""Reading a table of results: which numbers give each row, and what the row says and does."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gloam.engine import limits
from gloam.engine.refusal import WayOut, quoted, refused_within
from gloam.rules.track.holdings import holds, is_whole_item
from gloam.rules.track.kinds import mistake
from gloam.rules.track.settings import Results
from gloam.rules.track.steps import Action, actions_of, is_a_change, split_off_words

_NUMBER = r"[+-]?[0-9]{1,7}"
_NUMBERED = re.compile(
    rf"({_NUMBER})(?: ?(?:[-–—]|to) ?({_NUMBER})|(\+| or more)|( or less))?(?: ?(:|[.)] )| ) ?(.+)"
)


class Row(NamedTuple):
    low: int
    high: int
    words: str
    actions: tuple[Action, ...]
    line: str


def _face(text: str, least: int) -> int:
    """Real dice show their highest face as 0 or 00."""
    return {"0": 10, "00": 100, "000": 1000}.get(text, 0) if least > 0 and not int(text) else int(text)


def _spans(lines: Sequence[str]) -> Iterator[tuple[int, int, str] | None]:
    found = [_NUMBERED.fullmatch(line) for line in lines]
    # "3 eyes" is a result, unless every row begins with a number or some row plainly gives its own.
    is_numbered = all(found) or any(one and any(one.groups()[1:5]) for one in found)
    for place, (line, one) in enumerate(zip(lines, found, strict=True), 1):
        if one and is_numbered:
            low = _face(one[1], place - 1 if one[1] == "00" or not one[2] else 0)
            high = limits.NUMBER if one[3] else _face(one[2], low) if one[2] else low
            yield -limits.NUMBER if one[4] else low, high, one[6]
        else:
            yield None if is_numbered else (place, place, line)


@lru_cache(maxsize=128)
def rows_of(table: Results, name: str, *, strict: bool) -> tuple[Row, ...]:
    path, rows = f"tables.{name}", list[Row]()
    for place, (line, found) in enumerate(zip(table.results, _spans(table.results), strict=True), 1):
        if strict and (found is None or found[0] > found[1]):
            raise mistake(
                path, f'has {quoted(line)}. Begin every row with its numbers, as in "1-4: Horns", or none.'
            )
        low, high, text = found or (place, place, line)
        words, rest = split_off_words(text) if strict else (text, "")
        if strict and is_a_change(words) and '"' not in text:
            raise mistake(
                path, f'would only say {quoted(words)}. Put words before a step, as in "Shaken; {words}".'
            )
        with refused_within(WayOut(field=path)):
            rows.append(Row(low, high, words, tuple(actions_of(rest, strict=strict)), line))
    ordered = sorted(rows) if strict else []
    is_d66 = all(re.fullmatch("[1-6]{2}", str(end)) for row in rows for end in (row.low, row.high))
    for before, row in pairwise(ordered):
        if row.low != before.high + (5 if is_d66 and before.high % 10 == 6 and row.low % 10 == 1 else 1):
            has_gap = row.low > before.high
            fault = f"no result for {before.high + 1}" if has_gap else f"two results for {row.low}"
            raise mistake(path, f"has {fault}. Begin each row at the number after the one before it.")
    return tuple(ordered or rows)


def row_for(rows: Sequence[Row], number: int) -> int:
    """The place of the row that covers a number, or −1."""
    return next((place for place, row in enumerate(rows) if row.low <= number <= row.high), -1)


def first_free(rows: Sequence[Row], place: int, held: tuple[str, ...]) -> int:
    """The next row from `place`, wrapping round, whose result is not `held`. If all are, `place` itself."""
    places = (*range(place, len(rows)), *range(place)) if place >= 0 else ()
    return next((one for one in places if not holds(held, rows[one].words, is_whole_item)), place)
