"""The kinds of value that only a track's file has, and how each is read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.amounts import Expression, formula, span
from gloam.engine.clocks import TICKS
from gloam.engine.kinds import TRUTHS, Choice, Kind, Number, Text, Texts, check_size, clean_text
from gloam.engine.params import REMOVE, Rows, overlay, plain_values, struct_params
from gloam.engine.refusal import Message, Nonsense, Refusal, TooMuch, WayOut, quoted
from gloam.engine.words import fold_word

MOST_ROWS = 40  # of meters, attributes, stages, options, rolls and the like

AFTER_A_MOVE = {
    **dict.fromkeys(("gain", "point"), ("gain",)),
    **dict.fromkeys(("overflow", "underflow"), ("excess",)),
    **dict.fromkeys(("rise", "fall"), ("mark",)),
    "loss": ("loss",),
    "move": ("gain", "loss"),
}
"""The events that follow a move, and what a roll can read of each besides the move's arguments."""
ON_A_SCALE = ("overflow", "underflow", "rise", "fall")
"""The events that also follow what a roll changes."""
WITHOUT_DICE = {"add": (), "set": ("gain", "loss", "stepped")}
EVENTS = (*AFTER_A_MOVE, "start", "end", *WITHOUT_DICE, *TICKS)


def mistake(path: str, words: str) -> Nonsense:
    return Nonsense(Message(WayOut(field=path), " ", words))


def wrong(words: str) -> Refusal:
    """A mistake in a step or a formula. The code that catches it adds where it is."""
    return Refusal("bad-formula", words)


def among(name: str, known: Iterable[str], what: str) -> str:
    if not (names := tuple(known)):
        raise wrong(f"It must name a {what}, and the track has none. Add one, or leave this out.")
    return Choice("", names).convert(name, f"The {what}", None)


def plain_number(text: str) -> int | None:
    """None for a range or a formula."""
    ends = span(text)
    return ends[0] if ends and ends[0] == ends[1] else None


def identifier(text: str) -> str:
    """A name as formulas spell it."""
    return fold_word(text.replace("-", " ")).replace("-", "_")


class Few(Rows, frozen=True):
    """Rows with a low limit on their number, since every move may work through them all."""

    def convert(self, given: object, path: str, current: Any) -> dict[str, Any]:
        rows = super().convert(given, path, current)
        if len(rows) > MOST_ROWS:
            raise TooMuch(f"{path} has {len(rows)} entries. Keep it to {MOST_ROWS}.")
        return rows

    def _row(self, row: Struct | None, given: object, path: str) -> Struct:
        if not self.shorthand and not isinstance(given, Mapping):
            keys = ", ".join(struct_params(self.row))
            advice = f"Write [{path}], and below it any of {keys}."
            raise Refusal("bad-value", f"{path} needs a heading of its own. {advice}")
        return super()._row(row, given, path)


class Named(Few, frozen=True):
    """Rows whose names formulas can read."""

    shape = "named"

    def new_name(self, key: str, path: str) -> str:
        name = identifier(super().new_name(key, path))
        with suppress(Refusal):
            if formula(name).names == [name] and fold_word(name) == fold_word(key):
                return name
        cause = f"{path} cannot hold {quoted(key)}, which a formula would not read as a name"
        raise Refusal("bad-value", f"{cause}. Choose another.")


class Valued(Named, frozen=True):
    """Rows written as `wisdom = 10`. `brave = false` is a flag's value; it removes only a number."""

    def convert(self, given: object, path: str, current: Any) -> dict[str, Any]:
        if isinstance(given, Mapping):
            numbers = {name for name, row in (current or {}).items() if not isinstance(row.default, bool)}
            given = dict(given)
            for key, value in given.items():
                if not (isinstance(value, Mapping) or value == REMOVE or identifier(key) in numbers):
                    given[key] = {"default": value}
        return super().convert(given, path, current)


class Sentences(Texts, frozen=True):
    """As `Texts`, but a single text is not split at its commas."""

    def convert(self, given: object, path: str, current: Any) -> tuple[str, ...]:
        return super().convert([given] if isinstance(given, str) else given, path, current)

    def allowed(self) -> str:
        return 'text, or a list such as ["One", "Two"]'


class Lines(Sentences, frozen=True):
    """Lines of text, in order. Unlike in `Texts`, the same line may stand twice."""

    def convert(self, given: object, path: str, current: Any) -> tuple[str, ...]:
        lines = given.splitlines() if isinstance(given, str) else [given] if isinstance(given, int) else given
        if not isinstance(lines, list | tuple) or not all(type(line) in (str, int) for line in lines):
            raise self.misfit(given, path)
        check_size(len(lines), path)
        return tuple(filter(None, (clean_text(str(line), path, limits.NOTE) for line in lines)))


class Name(Text, frozen=True):
    """The name of something else in the track, or empty. The track checks that it exists."""

    shape = "name"
    among: str = "meters"
    or_derived: bool = False

    def offered(self, settings: Any) -> tuple[str, ...]:
        return (*getattr(settings, self.among), *(settings.derived if self.or_derived else ()))

    def convert(self, given: object, path: str, current: Any) -> str:
        return identifier(super().convert(given, path, current))

    def allowed(self) -> str:
        return "a name"


class Event(Name, frozen=True):
    clocks: bool = False  # only the passing of time

    def offered(self, settings: Any) -> tuple[str, ...]:
        return (*(("start", "end", *TICKS) if self.clocks else EVENTS), *settings.clocks)

    def allowed(self) -> str:
        if self.clocks:
            return "a clock, start or end"
        return f"{', '.join(EVENTS)} or a clock of the track's own"


class NumberOrFlag(Kind, frozen=True):
    def convert(self, given: object, path: str, current: Any) -> int | bool:
        if (truth := TRUTHS.get(str(given).strip().casefold())) is not None:
            return truth
        try:
            return Number("", -limits.NUMBER).convert(given, path, None)
        except Refusal:
            raise self.misfit(given, path) from None

    def allowed(self) -> str:
        return f"a whole number up to {limits.NUMBER:,}, or true or false"


class Amounts(Kind, frozen=True):
    """A formula for each of some fields. `false` takes a field out."""

    shape = "amounts"
    dice: bool = False

    def offered(self, settings: Any) -> tuple[str, ...]:
        return tuple(settings.numbers)

    def convert(self, given: object, path: str, current: Any) -> dict[str, str]:
        if not isinstance(given, Mapping):
            raise self.misfit(given, path)
        check_size(len(given), path)
        amounts = dict(current or {})
        for key, value in given.items():
            name = Name("").convert(key, path, None)
            text = Expression("", None, self.dice).convert(value, f"{path}.{name}", None)
            amounts[name] = "" if TRUTHS.get(text.casefold()) is False else text
        return {name: text for name, text in amounts.items() if text}

    def allowed(self) -> str:
        return "a number or a formula for each meter or attribute, as in { luck = 1 }"


class Section(Kind, frozen=True):
    """One row inside another."""

    shape = "section"
    row: type[Struct]

    def convert(self, given: object, path: str, current: Any) -> Struct:
        if not isinstance(given, Mapping):
            raise self.misfit(given, path)
        return overlay(current or self.row(), given, f"{path}.")

    def allowed(self) -> str:
        return f"a table with any of {', '.join(struct_params(self.row))}"

    def plain(self, value: Any) -> dict[str, Any]:
        return {key: held for key, held in plain_values(value).items() if held}
