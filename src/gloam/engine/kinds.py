"""The kinds of value that a field, an argument or a setting can hold.

A kind reads typed text and native TOML or JSON alike, so every way in gets the same checks and messages.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.refusal import UNPRINTABLE, Refusal, TooMuch, WayOut, quoted
from gloam.engine.words import fold, fold_word, label, listing, nearest

Tally = tuple[tuple[str, int], ...]
"""A map of names to counts, as sorted pairs so that frozen state can be hashed."""

Shape = Literal["name", "amounts", "section", "named", "tag"]
"""How a form draws what is more than its type says: a picker of rows, a formula for each of some names,
one row inside another, rows whose names formulas read, or chips beside the note."""

TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def tally(counts: Mapping[str, int]) -> Tally:
    return tuple(sorted(pair for pair in counts.items() if pair[1]))


def clean_text(text: str, what: str, longest: int) -> str:
    """One line of a user's text, with its white space tidied."""
    if len(text) > longest:
        raise TooMuch(f"{what} is {len(text):,} characters long. Shorten it to {longest:,}.")
    text = " ".join(text.split())
    if not text.isprintable() and re.search(UNPRINTABLE, text):
        raise Refusal("bad-value", f"{what} holds a control character: {quoted(text)}. Leave that out.")
    return text


class Traits(Struct, frozen=True, kw_only=True):
    nullable: bool = False
    gm_only: bool = False  # an argument that a player may not give
    public: bool = False  # a field that is seen wherever the character is
    own: bool = False  # a field that the character's player may set
    counter: bool = False  # a field that changes in play, so it is shown up front with plus and minus
    veiled: bool = False  # a field hidden from players after `start --secret`
    beside: str | None = None  # another field, without which this one is read differently
    aliases: tuple[str, ...] = ()  # what a spreadsheet may call this field
    label: str = ""  # what a form calls it, if not by its name
    rare: bool = False  # a form keeps it out of the way until it is used
    parts: tuple[str, ...] = ()  # an argument written `A/B` may be given as these two instead


class Kind(Traits, frozen=True):
    shape: ClassVar[Shape | None] = None
    help: str

    def read(self, given: object, path: str, current: Any = None) -> Any:
        """The checked value. `path` names it in a refusal; maps and tables merge into `current`."""
        if self.nullable and (given is None or str(given).casefold() in ("", "none", "null")):
            return None
        return self.convert(given, path, current)

    def convert(self, given: object, path: str, current: Any) -> Any:
        raise NotImplementedError

    def allowed(self) -> str:
        """The words that complete "It takes …"."""
        raise NotImplementedError

    def example(self) -> str:
        """What follows `name=` in a message."""
        return "N"

    def plain(self, value: Any) -> Any:
        return value

    def offered(self, settings: Any) -> tuple[str, ...]:
        """The names that it takes under these settings, where those depend on the settings."""
        return ()

    def misfit(self, given: object, path: str, hint: str = "") -> Refusal:
        cause = f" cannot be {quoted(given)}: it takes {self.allowed()}.{hint}"
        return Refusal("bad-value", self.named(path), cause)

    def named(self, path: str, argument: str = "") -> WayOut:
        """Names the value in a message. A dotted path gets its label later, from the rules in force."""
        return WayOut(field=path, argument=argument, label="" if "." in path else self.label or label(path))


class Number(Kind, frozen=True):
    low: int = 0
    high: int = limits.NUMBER

    def convert(self, given: object, path: str, current: Any) -> int:
        number = given
        if isinstance(given, str | float):
            whole = re.fullmatch(r"([+-]?[0-9]{1,18})(\.0{1,2})?", str(given).strip().replace("−", "-"))
            number = int(whole[1]) if whole else None
        if type(number) is not int or not self.low <= number <= self.high:
            raise self.misfit(given, path)
        return number

    def allowed(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"


class Flag(Kind, frozen=True):
    def convert(self, given: object, path: str, current: Any) -> bool:
        truth = TRUTHS.get(str(given).strip().casefold())
        if truth is None:
            raise self.misfit(given, path)
        return truth

    def allowed(self) -> str:
        return "yes or no"

    def example(self) -> str:
        return "true"


class MidMonth(Flag, frozen=True):
    """An argument that says whether the month is partly gone. Entries' dates can answer it."""


class Choice(Kind, frozen=True):
    options: tuple[str, ...]

    def convert(self, given: object, path: str, current: Any) -> str:
        wanted = fold_word(str(given))
        for option in self.options:
            if fold_word(option) == wanted:
                return option
        raise self.misfit(given, path, nearest(wanted, self.options))

    def allowed(self) -> str:
        return listing(self.options, "or")

    def example(self) -> str:
        return "|".join(self.options)


class Text(Kind, frozen=True):
    def convert(self, given: object, path: str, current: Any) -> str:
        if not isinstance(given, str):
            raise self.misfit(given, path)
        return clean_text(given, path, limits.NOTE)

    def allowed(self) -> str:
        return "text"


class Tag(Text, frozen=True):
    """An argument that names one of `RuleSet.tags`. It changes no number, and the story counts it."""

    shape = "tag"


class Texts(Kind, frozen=True):
    suggestions: tuple[str, ...] = ()

    def convert(self, given: object, path: str, current: Any) -> tuple[str, ...]:
        items = given
        if isinstance(given, str):
            items = [item.replace("\\,", ",") for item in re.split(r"(?<!\\),", given)]
        if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
            raise self.misfit(given, path)
        check_size(len(items), path)
        return tuple(dict.fromkeys(filter(None, (clean_text(item, path, limits.NOTE) for item in items))))

    def allowed(self) -> str:
        return "a list of texts, with commas between them, and \\, for a comma in one"

    def plain(self, value: Any) -> list[str]:
        return list(value)


class Counts(Kind, frozen=True):
    """A `Tally`. Any name is a key unless `keys` lists them; a count of 0 removes its key."""

    keeps_zero: ClassVar[bool] = False
    keys: tuple[str, ...] = ()
    unnamed: str = ""  # the key for a bare number in a spreadsheet, whose other words are then left out

    def key(self, name: str, path: str) -> str:
        if self.keys:
            return Choice("", self.keys).convert(name, f"A name in {path}", None)
        return fold(clean_text(name, path, limits.NAME))

    def convert(self, given: object, path: str, current: Any) -> Tally:
        if given == "":
            return ()
        if isinstance(given, str) and all("=" in pair for pair in given.split(",")):
            # The whole map, as `show` spells it.
            given, current = dict(pair.rsplit("=", 1) for pair in given.split(",")), None
        if not isinstance(given, Mapping) or "" in given:
            raise self.misfit(given, path, f" Write {path}.NAME=N.")
        counts = dict(current or ())
        for name, count in given.items():
            counts[self.key(name, path)] = Number("").read(count, f"{path}.{name}")
        check_size(len(counts), path)
        return tuple(sorted(counts.items())) if self.keeps_zero else tally(counts)

    def allowed(self) -> str:
        return f"a count for {'any of ' + listing(self.keys, 'or') if self.keys else 'each name'}"

    def plain(self, value: Any) -> dict[str, int]:
        return dict(value)


class Who(Kind, frozen=True):
    """Another character in play. The campaign finds them by name, and the rule gets an `Other`."""

    def convert(self, given: object, path: str, current: Any) -> Any:
        if not isinstance(given, Other):
            raise self.misfit(given, path)
        return given

    def allowed(self) -> str:
        return "a character's name"


class Other(Struct, frozen=True):
    """A character that a rule may look at, and mention with `other=` in a fact."""

    id: int
    state: Any


def check_size(count: int, path: str) -> None:
    if count > limits.ITEMS:
        raise TooMuch(f"{path} has {count:,} items. Keep it to {limits.ITEMS}.")


def spelled(value: object) -> str:
    """A value as it would be typed in a command."""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={spelled(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ",".join(spelled(item) for item in value)
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def spelled_setting(value: object) -> object:
    """Spells a list so that `Texts` reads it back. Any other value is left as it is."""
    return ",".join(str(item).replace(",", "\\,") for item in value) if isinstance(value, list) else value


def dotted_pairs(values: Mapping[str, Any], within: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted_pairs(value, f"{within}{key}.")
        else:
            yield f"{within}{key}={spelled(value)}"
