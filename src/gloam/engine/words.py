"""Matching what someone typed to the words that Gloam knows."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from gloam.engine.refusal import Refusal, quoted

T = TypeVar("T")

MOST_LISTED = 12


def fold(name: str) -> str:
    """A name as compared: letter case, the spelling of accents and the curl of an apostrophe aside."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold().replace("’", "'"))


def fold_word(word: str) -> str:
    """A keyword as it is compared: spaces, hyphens and underscores are all one."""
    return "-".join(word.casefold().replace("_", " ").split())


def listing(words: Iterable[object], last: str = "and") -> str:
    """`a, b and c`."""
    items = [str(word) for word in words]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 point`, `2 points`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def figure(number: object) -> str:
    """A number or a sum, with true minus signs."""
    return str(number).replace("-", "−")


def signed(number: int) -> str:
    """`+2`, `−2` or `0`."""
    return figure(f"{number:+}") if number else "0"


def nearest(word: str, known: Iterable[str]) -> str:
    """` Did you mean…?`, or nothing if no known word is close."""
    from difflib import get_close_matches

    by_fold = {fold(name): name for name in known}
    close = get_close_matches(fold(word[:100]), by_fold, n=3, cutoff=0.6)
    return f" Did you mean {listing((by_fold[name] for name in close), 'or')}?" if close else ""


def unknown(what: str, word: str, known: Iterable[str]) -> Refusal:
    names = list(known)
    more = f", and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    choices = f" Choose from: {', '.join(names[:MOST_LISTED])}{more}." if names else " There are none."
    close = nearest(word, names)
    # Whoever is writing a file has no list of settings in front of them.
    hint = close + choices if what == "setting" else close or choices
    return Refusal(f"unknown-{what.replace(' ', '-')}", f"There is no {what} {quoted(word)}.{hint}")


def ambiguous(word: str, matches: list[str]) -> Refusal:
    return Refusal("ambiguous", f"{quoted(word)} could be {listing(matches[:MOST_LISTED], 'or')}. Type more.")


def pick(word: str, known: Mapping[str, T], what: str, *, prefix: bool = True) -> T:
    """The thing that a keyword names. A whole word wins over a prefix; files pass `prefix=False`."""
    if word in known:
        return known[word]
    wanted = fold_word(word)
    matches = [name for name in known if fold_word(name) == wanted]
    if prefix and wanted and not matches:
        matches = [name for name in known if fold_word(name).startswith(wanted)]
    if not matches:
        raise unknown(what, word, known)
    if any(known[name] is not known[matches[0]] for name in matches):
        raise ambiguous(word, matches)
    return known[matches[0]]
