"""What a track's move takes, written a line each: `amount: 1-4`, or `skill: endurance or cool = cool`."""

import re
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import check_formula, span
from gloam.engine.dice import Die
from gloam.engine.kinds import Choice, Flag, Kind, Number, Text
from gloam.engine.params import Param
from gloam.engine.refusal import Refusal, quoted
from gloam.engine.words import fold_word
from gloam.rules.track.kinds import identifier

Families = tuple[tuple[str, tuple[str, ...]], ...]

_NAME = r"[^\W\d][\w-]{0,39}"
_LINE = re.compile(rf"({_NAME}) ?: ?(optional )?([^=(]+?)(?: ?= ?([^(]+?))?(?: ?\((.*)\))?", re.IGNORECASE)
_DICE = re.compile(r"[0-9]{0,3}d[0-9]{1,4}(?:\+[0-9]{0,3}d[0-9]{1,4})*(?:[+-][0-9]{1,6})?|[0-9]{1,6}")
_TERM = re.compile(r"([0-9]*)d([0-9]+)|[+-]?[0-9]+(?![0-9]*d)")
KINDS = 'a range such as 1-4 or 1+, "yes or no", "dice", "text", or words such as "light or dark"'


@lru_cache(maxsize=1024)
def dice_of(text: str, name: str = "") -> tuple[int, list[tuple[Die, int]]]:
    """The plain number in `2d6+1`, and each die with its count. `name` is the argument's."""
    terms = list(_TERM.finditer(str(text)))
    dice = [(Die(name.replace("_", " "), int(term[2])), int(term[1] or 1)) for term in terms if term[2]]
    return sum(int(term[0]) for term in terms if not term[2]), dice


@lru_cache(maxsize=1024)
def most(text: str) -> int:
    number, dice = dice_of(text)
    return number + sum(die.sides * count for die, count in dice)


class DiceAmount(Kind, frozen=True):
    """A number or dice, kept as typed, and rolled only if a formula reads it. With `parts`, two of them."""

    low: int = 0

    def convert(self, given: object, path: str, current: Any) -> str:
        text = re.sub(r" ?([+/-]) ?", r"\1", str(given).strip().casefold().replace("−", "-"))
        text = re.sub(r"(?<![0-9])0+(?=[0-9])", "", text[: limits.NAME + 1])
        if len(str(given)) > limits.NAME or text.count("/") != bool(self.parts):
            raise self.misfit(given, path)
        for part in text.split("/"):
            if not _DICE.fullmatch(part) or most(part) < self.low:
                raise self.misfit(given, path)
            check_formula(part, path, (), dice=True)
        return text

    def allowed(self) -> str:
        if self.parts:
            return "two amounts with a slash between them, such as 1/1d6"
        return f"a number from {self.low}, or dice such as 1d6 or 2d4+1"


class Words(Choice, frozen=True):
    """Each word stands for a number: the one in brackets after it, or else its place from 1."""

    numbers: tuple[int, ...] = ()

    def convert(self, given: object, path: str, current: Any) -> str:
        typed = str(given).strip().replace("−", "-").removeprefix("+")
        by_number = (word for word, n in zip(self.options, self.numbers, strict=False) if str(n) == typed)
        return next(by_number, "") or super().convert(given, path, current)

    def worth(self) -> dict[str, int]:
        return dict(zip(self.options, self.numbers or range(1, len(self.options) + 1), strict=True))


@lru_cache(maxsize=256)
def words_of(written: str, help: str = "") -> Words | None:
    """Reads `minor or major`, or `easy [20], hard [-20]`. None for anything else."""
    parts = (part.strip() for part in re.split(r" or |[,|]", written.replace("−", "-")) if part.strip())
    found = [re.fullmatch(r"(.*?) ?(?:\[([+-]?[0-9]{1,6})\])?", part) for part in parts]
    words = tuple(fold_word(one[1]) for one in found if one)
    numbers = tuple(int(one[2]) for one in found if one and one[2])
    are_names = len(set(words)) == len(words) > 1 and all(re.fullmatch(_NAME, one) for one in words)
    return Words(help, words, numbers) if are_names and len(numbers) in (0, len(words)) else None


def _kind(written: str, help: str, families: Families) -> Kind | None:
    if bounds := span(written.replace("–", "-")):
        return Number(help, *bounds) if -limits.NUMBER <= bounds[0] <= bounds[1] <= limits.NUMBER else None
    if found := re.fullmatch(r"dice(?: ([0-9]{1,6})\+)?", written):
        help = ": ".join(filter(None, [help, "a number, or dice such as 1d6"]))
        return DiceAmount(help, int(found[1] or 0))
    if found := re.fullmatch(rf"({_NAME}) ?/ ?({_NAME})", written):
        return DiceAmount(help, parts=(identifier(found[1]), identifier(found[2])))
    if written == "text":
        return Text(help)
    if members := dict(families).get(identifier(written)):
        return Words(help, tuple(map(fold_word, members)))
    words = words_of(written, help)
    return Flag(help) if words and sorted(words.options) == ["no", "yes"] else words


@lru_cache(maxsize=1024)
def argument(line: str, families: Families) -> Param:
    found = _LINE.fullmatch(line)
    if not (found and (kind := _kind(found[3].casefold(), found[5] or "", families))):
        raise Refusal("bad-value", f"{quoted(line)} is no argument. Write NAME: KIND, where KIND is {KINDS}.")
    name = identifier(found[1])
    if found[4]:
        return Param(name, kind, kind.read(found[4], f"The default of {name}"))
    if isinstance(kind, Flag):
        return Param(name, kind, False)
    return Param(name, replace(kind, nullable=True), None) if found[2] else Param(name, kind)


def sample(param: Param) -> str:
    """A small value for an argument, for made-up habits and the workshop's buttons."""
    match param.kind:
        case Number(low=low, high=high):
            return str(min(high, max(low, 1)))
        case Choice(options=options):
            return options[0]
        case DiceAmount(low=low, parts=parts):
            return "0/1d4" if parts else f"1d4+{low}" if low > 4 else "1d4"
    return "Something"
