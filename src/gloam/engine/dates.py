"""Days as people spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from gloam.engine.refusal import Refusal, quoted

Order = Literal["day-first", "month-first"]
ORDERS: tuple[Order, ...] = ("day-first", "month-first")
MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_TIME = r"(?<=\d)t\d\d:.*|\b\d{1,2}:\d\d.*"
_FILLER = re.compile(rf"{_TIME}|(?<=\d)(?:st|nd|rd|th)\b|\b(?:{_WEEKDAY}|of|the|at)\b")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def _month(word: str) -> str:
    numbers = (number for number, name in enumerate(MONTHS.split(), 1) if name.startswith(word))
    return str(next(numbers, 0) if len(word) >= 3 else 0)


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, OverflowError):
        if len(year) == 2:
            year = ("20" if year < "70" else "19") + year
        return date(int(year), int(month), int(day)) if len(year) == 4 else None
    return None


def readings(text: str) -> dict[Order, date]:
    """The day under each order that gives one. Most spellings mean the same under both."""
    parts = re.findall(r"[0-9]+|[^\W\d_]+", _FILLER.sub(" ", text[:100].casefold()))
    one = other = None
    match parts:
        case [digits] if re.fullmatch("[2-6][0-9]{4}", digits):  # a cell that has lost its date format
            one = other = _SPREADSHEET_EPOCH + timedelta(int(digits))
        case [digits] if len(digits) == 8:
            one = other = _day(digits[:4], digits[4:6], digits[6:])
        case [year, month, day] if len(year) == 4 and year.isdigit():
            one = other = _day(year, month if month.isdigit() else _month(month), day)
        case [month, day, year] if not month.isdigit():
            one = other = _day(year, _month(month), day)
        case [day, month, year] if not month.isdigit():
            one = other = _day(year, _month(month), day)
        case [first, second, year]:
            one, other = _day(year, second, first), _day(year, first, second)
    if found := {order: day for order, day in zip(ORDERS, (one, other), strict=True) if day}:
        return found
    raise Refusal(
        "bad-value", f"{quoted(text)} is not a day. Write it with its year, like 2027-01-31 or 31 Jan 2027."
    )


def day_in_words(day: date | str) -> str:
    day = date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {MONTHS.split()[day.month - 1].capitalize()} {day.year}"


def either(text: str, days: Iterable[date]) -> str:
    return f"{quoted(text)} could be {' or '.join(map(day_in_words, days))}."


def read_day(text: str) -> date:
    """Reads a single date, and refuses one that could be either day-first or month-first."""
    days = list(dict.fromkeys(readings(text).values()))
    if days[1:]:
        raise Refusal("ambiguous", f"{either(text, days)} Write it with the month's name.")
    return days[0]
