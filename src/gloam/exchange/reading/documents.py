"""Reading values from JSON whose shape cannot be trusted."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gloam.engine import limits
from gloam.engine.refusal import Refusal, TooMuch, quoted
from gloam.engine.words import fold
from gloam.exchange.reading.contents import bad_file

DEEPEST = 8  # levels of JSON in which a character or a value is looked for
_SPACE = re.compile(r"\s*")


def json_values(text: str) -> list[Any]:
    """Parses one JSON value, or several in a row as in a Foundry world's database."""
    values: list[Any] = []
    decoder, at = json.JSONDecoder(), 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            if len(values) > limits.ROWS:
                raise TooMuch(f"It has over {limits.ROWS:,} records. Export the characters one by one.")
    except RecursionError:
        raise TooMuch("It nests far deeper than any character. Export it again.") from None
    except ValueError as error:
        reason = error if isinstance(error, json.JSONDecodeError) else "a number is too long"
        raise bad_file(f"It is not valid JSON ({reason}). Export it again.") from None
    return values


def dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, path: str) -> str:
    found = dig(value, path)
    return found.strip() if isinstance(found, str) else ""


def records_at(value: Any, path: str) -> Iterator[dict[str, Any]]:
    """The objects in the list at that path. A lone object counts as a list of one."""
    found = dig(value, path)
    return (item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict))


def as_number(given: Any) -> float | None:
    try:
        number = float(given) if type(given) in (str, int, float) else math.nan
    except (ValueError, OverflowError):
        return None
    return number if abs(number) <= limits.NUMBER else None


def whole(given: Any, where: str) -> int | None:
    """A whole number, or None where the file holds nothing. Anything else is refused."""
    if given is None or (isinstance(given, str) and not given.strip()):
        return None
    number = as_number(given)
    if number is None or not number.is_integer():
        raise Refusal(
            "bad-value",
            f"{where} is {quoted(given)}, where a whole number belongs. Mend it and export again.",
        )
    return int(number)


def whole_at(value: Any, path: str) -> int | None:
    return whole(dig(value, path), path)


def sizes(kinds: Iterable[tuple[str, int | None]]) -> dict[str, int] | None:
    """The size of each kind of Obligation or Duty. A kind that is listed twice is added up."""
    found: dict[str, int] = {}
    for kind, size in kinds:
        if size is not None and (size > 0 or (kind and not size)):
            key = fold(kind)[: limits.NAME] or "general"
            found[key] = found.get(key, 0) + size
    return found or None


def held(**values: Any) -> dict[str, Any]:
    """The values that are neither None nor empty text."""
    return {name: value for name, value in values.items() if value is not None and value != ""}
