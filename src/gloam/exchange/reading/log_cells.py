"""The values in a log's cells: game sessions, days, numbers, dice and moves."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from typing import NamedTuple

from gloam.campaign.imports.rows import question
from gloam.engine import limits
from gloam.engine.dates import ORDERS, Order, either, readings
from gloam.engine.kinds import Number
from gloam.engine.refusal import Refusal, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold, pick
from gloam.exchange.reading import secrets
from gloam.exchange.reading.cell_cache import cell_cache
from gloam.exchange.reading.cells import number_of
from gloam.exchange.reading.contents import bad_file
from gloam.exchange.reading.tables import squeezed

NO_MOVE = "note"
ANY_NUMBER = Number("", -limits.NUMBER)
_NUMBERED = re.compile(
    r"(?i)(?:(?:game )?session|sess|episode|ep|week|s)[\s._#-]*(\d{1,6})(?:[\s:.,–—-]+(\D.*|\d\d.*))?"
    r"|#?(\d{1,6})(?:\.0+)?(?:\s*[:.–—-]\s+(.*))?"
)
_OPENING = re.compile(r"(?i)start(?:ing)?|initial|(?:character )?creation")
_BROKEN_NUMBER = re.compile(r"(?i)#[a-z/0]+[!?]|#n/a|nan|-?inf(?:inity)?|[0-9.,]+e[+-]?[0-9]+")
_BETWEEN_FACES = str.maketrans(",;+/", "    ")
_ASIDE = re.compile(r"(?<=\d) ?\([^()]*\)$")


class Session(NamedTuple):
    number: int | None
    title: str
    day: str  # as it is spelled


def _is_day(text: str) -> bool:
    with suppress(Refusal):
        return bool(text and readings(text))
    return False


@cell_cache
def session_of(text: str, *, titles: bool = True) -> Session | None:
    """Reads `3`, `Session 3: The docks`, a date, or with `titles` any other words."""
    text = secrets.unmarked(text)
    if found := _NUMBERED.fullmatch(text):
        rest = (found[2] or found[4] or "").strip("() ")
        number = int(found[1] or found[3])
        return Session(number, "", rest) if _is_day(rest) else Session(number, rest, "")
    if _is_day(text):
        return Session(None, "", text)
    if not (titles and text):
        return None
    if _BROKEN_NUMBER.fullmatch(text):
        raise bad_file(f"Its Session is {quoted(text)}. Give a whole number, or a title.")
    return Session(0, "", "") if _OPENING.fullmatch(text) else Session(None, text, "")


class Days:
    """One date that can be read only one way settles the order of day and month for all."""

    def __init__(self, order: Order | None) -> None:
        self.chosen = order
        self.orders = [order] if order else list(ORDERS)
        self.found: dict[str, dict[Order, date]] = {}

    def add(self, text: str) -> None:
        if text not in self.found:
            self.found[text] = readings(text)
            if not (fitting := [order for order in self.orders if order in self.found[text]]):
                cause = "was chosen" if self.chosen else "the rows above it are"
                raise bad_file(f"{quoted(text)} is not {self.orders[0]}, as {cause}. Write the month's name.")
            self.orders = fitting

    def day(self, text: str) -> date:
        """Call it only once every date of the sheet has been added."""
        days = self.found[text]
        if self.orders[1:] and len(set(days.values())) > 1:
            cause = f"{either(text, days.values())} Say which comes first."
            raise question(cause, "dates", [*ORDERS])
        return days[self.orders[0]]


@cell_cache
def whole_number(text: str, what: str, *, decimal_comma: bool) -> int:
    """`55 (+5)`, `50 → 55` and `50+5` are 55."""
    terms = re.split(r"(?<=\d) ?\+ ?(?=\d)", _ASIDE.sub("", re.split("→|->", text)[-1].strip()))
    return sum(ANY_NUMBER.read(number_of(term, decimal_comma=decimal_comma), what) for term in terms)


def faces_of(text: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\b(\d+)[.,]00?\b", r"\1", _ASIDE.sub("", text)).translate(_BETWEEN_FACES).split())


class Moves:
    """`chosen` gives the move that the GM means by some folded words, or `NO_MOVE`."""

    def __init__(self, rules: AnyRules, chosen: Mapping[str, str]) -> None:
        words = rules.move_words()
        self.chosen = chosen
        self.answers = {NO_MOVE: "", **{word: move.name for word, move in words.items()}}
        self.labels = [
            (NO_MOVE, "A note, worth nothing"),
            *{one.name: one.label for one in words.values()}.items(),
        ]
        self._names = {squeezed(move.label): move.name for move in words.values()}
        self._names |= {squeezed(word): move.name for word, move in words.items()}

    def named_in(self, deed: str) -> tuple[str, dict[str, str], str]:
        """The move, its `key=value` arguments, and the words after it, as in `Lie: to the dockmaster`."""
        name = re.sub(r"(\s+[\w-]+=\S+)+$", "", deed) if "=" in deed else deed
        pairs = dict(pair.split("=", 1) for pair in deed[len(name) :].split())
        if fold(deed) in self.chosen:
            return pick(self.chosen[fold(deed)], self.answers, "move"), pairs, deed
        if move := self._names.get(squeezed(name := secrets.unmarked(name))):
            return move, pairs, ""
        lead, *rest = re.split(r": | [-–—] | \(", name, maxsplit=1)
        return self._names.get(squeezed(lead), ""), pairs, "".join(rest).rstrip(")")

    def check_spelling(self, deed: str) -> None:
        """Asks about a deed that would count for nothing, if its words are close to a move's name."""
        whole, first = squeezed(deed), squeezed(deed.split()[0])
        alike = (word for word in self._names if word[0] == whole[:1] or word[-3:] == whole[-3:])
        near = [word for word in alike if abs(len(word) - len(whole)) < 4]
        close = [first] if first in self._names else get_close_matches(whole, near, 1, 0.66) if near else []
        if close and fold(deed) not in self.chosen:
            move = self._names[close[0]]
            cause = f"{quoted(deed)} has no amount and is no move, but looks like {move}. Say what it is."
            raise question(cause, "read", [f"{deed}={move}", f"{deed}={NO_MOVE}"], deed=deed)
