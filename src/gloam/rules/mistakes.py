"""Reading a house rules file so that a refusal names the line with the mistake."""

from bisect import bisect_left
from contextlib import suppress
from itertools import count

from gloam.engine.refusal import Refusal, quoted
from gloam.rules.files import parse_toml
from gloam.rules.house import HouseRules, parse_house_rules

SEARCHED = 1_000_000  # characters to parse before the search is given up, and the message goes without


def parse_naming_line(text: str, file_name: str) -> HouseRules:
    try:
        return parse_house_rules(text, file_name)
    except Refusal as refusal:
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        place = ""
        with suppress(Refusal, TimeoutError):
            parse_toml(text)  # a mistake in the TOML itself has its line already
            if number := _line_of(refusal.message, lines, file_name):
                place = f"Line {number}, {quoted(lines[number - 1].strip())}"
        raise refusal.within(place) if place else refusal from None


def _line_of(message: str, lines: list[str], file_name: str) -> int:
    """Finds the fewest first lines that are refused in the same words, since tomllib keeps no places."""
    parses, most = count(), SEARCHED // sum(len(line) + 1 for line in lines)

    def whole(length: int) -> int:
        """The most first lines, up to `length`, that do not stop in the middle of a value."""
        while next(parses) < most:
            with suppress(Refusal):
                parse_toml("\n".join(lines[:length]))
                return length
            length -= 1
        raise TimeoutError

    def has_mistake(length: int) -> bool:
        try:
            parse_house_rules("\n".join(lines[: whole(length)]), file_name)
        except Refusal as refusal:
            return refusal.message == message
        return False

    length = bisect_left(range(len(lines)), True, key=has_mistake)
    return length and whole(length - 1) + 1
