"""Matching what someone typed to the words that Gloam knows."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from gloam.engine.refusal import Message, Refusal, WayOut, quoted

T = TypeVar("T")

MOST_LISTED = 12
CONTROLS = {
    "start": "Start session",
    "end": "End session",
    "next": "Next {}",
    "log": "History",
    **dict.fromkeys(("new", "restore"), "Campaigns"),
    "add": "Add a character",
    **dict.fromkeys(("set", "retire", "rename"), "Edit"),
    "do": "Deed or move",
    "insert": "Insert before",
    **dict.fromkeys(("import", "export", "history"), "Files"),
    "encoding": "Text encoding",
    "name": "Whose it is",
    "list": "Players",
    "anyone": "{verb} it anyway",
    "skip-refused": "Drop them",
    "proposals": "The table",
}
"""The verbs and options that a page calls something else."""


def fold(name: str) -> str:
    """A name as it is compared, ignoring letter case, how accents are encoded, and curly apostrophes."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold().replace("’", "'"))


def fold_word(word: str) -> str:
    """A keyword as it is compared: spaces, hyphens and underscores are all one."""
    return "-".join(word.casefold().replace("_", " ").split())


def listing(words: Iterable[object], last: str = "and") -> str:
    """Joins words as `a, b and c`."""
    items = [str(word) for word in words]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 point`, `2 points`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def figure(number: object) -> str:
    """Writes a number or a sum with true minus signs."""
    return str(number).replace("-", "−")


def signed(number: int) -> str:
    """`+2`, `−2` or `0`."""
    return figure(f"{number:+}") if number else "0"


def label(name: str) -> str:
    """Turns `light_points` into `Light points`."""
    return sentence(spaced(name))


def spaced(name: str) -> str:
    """Turns `light_points` into `light points`. A word without a vowel is initials, such as NPC."""
    words = name.replace("_", " ").replace("-", " ")
    return re.sub(r"\b[b-df-hj-np-tv-xz]{2,3}\b", lambda initials: initials[0].upper(), words)


def plainly(value: object) -> str:
    """A field's value, for reading."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {plainly(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        items = [*map(plainly, value)]
        return ("; " if any("," in item for item in items) else ", ").join(items)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else figure(value) if isinstance(value, int) else str(value)


def in_plain_words(message: str) -> str:
    """Spells each way out in a message as the name of a page's control, and not as a command."""
    return Message(message).spelled(lambda way_out: f"“{name_of(way_out)}”")


def name_of(way_out: WayOut) -> str:
    if way_out.field or way_out.move:
        return way_out.label or ", ".join(map(label, (way_out.field or way_out.move).split(".")))
    if way_out.verb == "set" and way_out.argument.startswith("table "):
        return "Correct the table's numbers"
    word = way_out.option or way_out.verb or way_out.act.partition(" ")[0]
    control = CONTROLS.get(word, label(word)).format(way_out.argument, verb=sentence(way_out.verb))
    return f"{control} for {way_out.who}" if way_out.who else control


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests close words, with a space before it, or nothing."""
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
