"""Emotional strengths and weaknesses, as the Force and Destiny programs spell them."""

import html
import re
from collections.abc import Iterable

# OggDude's keys that are not simply the word in capitals.
_KEYS = {
    "APATHY": "Weakness",
    "APATHYW": "Apathy",
    "CLEVER": "Cleverness",
    "CLOSEDMIND": "Closed-mindedness",
    "COLDHEART": "Cold-heartedness",
    "CONDEMN": "Condemnation",
    "CONDES": "Condescension",
    "FRUGAL": "Frugality",
    "GUARDED": "Guardedness",
    "MALLEAB": "Malleability",
    "MARTYR": "Martyrdom",
    "NAIVETE": "Naïveté",
    "OBSTINATENESS": "Obstinance",
    "PATIENT": "Patience",
    "RIGHT": "Righteousness",
    "SOPH": "Sophism",
}
_MOST_WORDS = 4  # more than that is a description, not a name
_LONGEST_RICH_TEXT = 20_000


def emotions(words: Iterable[str]) -> str:
    """Names or keys, as a list is typed."""
    given = filter(None, map(str.strip, words))
    return ",".join(_KEYS.get(word) or (word.capitalize() if word.isupper() else word) for word in given)


def named_in(rich_text: str) -> list[str]:
    """The names in a text box: each paragraph up to a colon, a dash or a full stop, if that is short."""
    lines = re.sub(r"</?(?:p|br|li|div|h\d)\b[^<>]*>", "\n", rich_text[:_LONGEST_RICH_TEXT], flags=re.I)
    plain = html.unescape(re.sub(r"<[^<>]*>|&#\d{8,};?", "", lines))
    leads = (re.split(r"[:.(–—]|\s-\s", line, maxsplit=1)[0].split(",") for line in plain.splitlines())
    return [
        name.strip()
        for names in leads
        if all(len(name.split()) <= _MOST_WORDS for name in names)
        for name in names
        if name.strip()
    ]
