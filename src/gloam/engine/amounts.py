"""Settings that say how much: formulas, and what a deed is worth."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import NODEFAULT, Struct

from gloam.engine import limits
from gloam.engine.dice import Dice, Die, Pool, Scores
from gloam.engine.kinds import Flag, Kind, Number, Text, spelled
from gloam.engine.params import Param, Params
from gloam.engine.refusal import WayOut, refused_within
from gloam.engine.turn import Turn
from gloam.engine.words import figure

if TYPE_CHECKING:
    from gloam.engine.formula import Formula


@lru_cache(maxsize=2048)
def formula(text: str) -> "Formula":
    # The parser is loaded only for campaigns that use a formula.
    from gloam.engine.formula import Formula

    return Formula(text)


def check_formula(text: str, path: str, names: Collection[str] | None, *, dice: bool) -> None:
    """Refuses a formula that cannot be read, or that uses other `names`. With None, any name passes."""
    with refused_within(WayOut(field=path)):
        parsed = formula(text)
        parsed.check(parsed.names if names is None else names, dice=dice)


def roll_dice(turn: Turn[Any], die: Die, count: int) -> int:
    """Rolls dice whose number and sides a user chose, and charges a forecast for the work."""
    turn.dice.charge(count * count * die.sides // 8)  # working out the chance of each sum
    return turn.roll(die, count)


def roll_pool(dice: Dice, who: int | None, pool: Pool) -> Scores:
    """A pool of no dice scores 0."""
    return dice.pool(who, pool) if pool.count > 0 else (0,) * len(pool.scores[0])


def evaluate(turn: Turn[Any], text: str, names: Mapping[str, int], why: str) -> int:
    """A formula's value, with any dice in it rolled for `why`, and its working: `d4 3: 1d4 + 2 = 5`."""
    parsed, inputs = formula(text), list[str]()

    def roll(count: int, sides: int) -> int:
        total = roll_dice(turn, Die(why, sides), count)
        inputs.append(f"{count if count > 1 else ''}d{sides} {total}")
        return total

    def throw(count: int, scores: tuple[Scores, ...], best: tuple[bool, ...]) -> Scores:
        found = roll_pool(turn.dice, turn.subject, Pool(Die(why, len(scores)), count, scores, best))
        inputs.extend([f"{count}d{len(scores)} {' '.join(map(str, turn.dice.last))}"] if count > 0 else [])
        return found

    turn.dice.charge(parsed.work)
    value = parsed.value(names, roll, throw)
    if turn.facts is not None and (parsed.names or parsed.dice):
        inputs += [f"{name} {int(names[name])}" for name in parsed.names if name in names]
        if re.fullmatch(r"-?\w+", text):
            turn.say("{inputs}", inputs=figure(", ".join(inputs) or text))
        else:
            turn.say("{sum} = {value}", sum=figure(f"{', '.join(inputs)}: {text}".lstrip(": ")), value=value)
    return value


class Sides(Number, frozen=True):
    """A die, as `6` or `d6`."""

    low: int = 1
    high: int = limits.SIDES

    def convert(self, given: object, path: str, current: Any) -> int:
        named = re.fullmatch(r"1?d([0-9]+)", given.strip(), re.IGNORECASE) if isinstance(given, str) else None
        return super().convert(named[1] if named else given, path, current)


class Expression(Kind, frozen=True):
    """A formula over `names`, or empty for none. With `names` None, the rule set checks them itself."""

    names: tuple[str, ...] | None = ()
    dice: bool = False

    def convert(self, given: object, path: str, current: Any) -> str:
        if not isinstance(given, str | int):
            raise self.misfit(given, path)
        if text := " ".join(spelled(given).split()):
            check_formula(text, path, self.names, dice=self.dice)
        return text

    def allowed(self) -> str:
        return f"a formula over {', '.join(self.names)}" if self.names else "a formula"


@lru_cache(maxsize=1024)
def span(worth: str) -> tuple[int, int] | None:
    """The least and most of `3`, `2-3`, `-3 to -1` or `10+`. None for a formula."""
    # Every move from the shell comes here, and compiling a pattern would slow its start.
    rest, between, high = worth[1:].partition("to" if "to" in worth else "-")
    low = worth[:1] + rest
    if not between:
        low, high = (low[:-1], str(limits.NUMBER)) if low.endswith("+") else (low, low)
    low, high = low.removesuffix(" "), high.removeprefix(" ")
    return (int(low), int(high)) if _is_integer(low) and _is_integer(high) else None


def _is_integer(text: str) -> bool:
    digits = text[1:] if text.startswith(("+", "-")) else text
    return digits.isascii() and digits.isdigit() and len(digits) <= 18


class Worth(Expression, frozen=True):
    """A number, a range for the GM to pick from, or a formula with dice."""

    dice: bool = True
    low: int = -limits.NUMBER

    def convert(self, given: object, path: str, current: Any) -> str:
        if isinstance(given, list) and [type(end) for end in given] == [int, int]:
            given = f"{given[0]} to {given[1]}"
        if isinstance(given, bool) or not isinstance(given, str | int) or not str(given).strip():
            raise self.misfit(given, path)
        text = " ".join(str(given).replace("–", "-").replace("−", "-").lower().split())
        if (bounds := span(text)) is None:
            return super().convert(text, path, current)
        if re.fullmatch(r"-[0-9]+ ?- ?[0-9]+", text):
            raise self.misfit(given, path, ' Write a range below zero with "to", as in "-3 to -1".')
        if bounds[0] > bounds[1] and "to" in text:
            bounds = bounds[1], bounds[0]
            text = f"{bounds[0]} to {bounds[1]}"
        if not self.low <= bounds[0] <= bounds[1] <= limits.NUMBER:
            raise self.misfit(given, path, f" Keep it from {self.low:,} to {limits.NUMBER:,}, lowest first.")
        return text

    def allowed(self) -> str:
        return 'a number, a range such as "2-3" or "10+", or dice such as "1d2 + 1"'


class Deed(Struct, frozen=True, kw_only=True):
    """A row of a table of deeds. A rule set adds columns by subclassing it."""

    amount: Annotated[str, Worth("what it is worth")]
    label: Annotated[str, Text("what the deed is, in words")] = ""
    ask: Annotated[bool, Flag("a range has no default, so the GM must give the amount")] = False

    def title(self, name: str) -> str:
        return self.label or name.replace("-", " ").capitalize()

    def rolls_dice(self) -> bool:
        return span(self.amount) is None and bool(formula(self.amount).dice)

    def counts(self) -> str:
        """What its amount is added to, where a rule set has several such things."""
        return ""

    def bounds(self) -> tuple[int, int] | None:
        """The range of `amount=`, or None if the move's own argument decides that."""
        return span(self.amount)

    def price(self) -> str:
        """The amount as a person would write it."""
        if (bounds := span(self.amount)) is None:
            return figure(self.amount)
        low, high = map(figure, bounds)
        if bounds[0] == bounds[1]:
            return low
        return f"{low}+" if bounds[1] == limits.NUMBER else f"{low}{' to ' if bounds[0] < 0 else '–'}{high}"

    def params(self, help: str, most: int = limits.NUMBER) -> Params:
        """The move's arguments. A range takes `amount=`, by default its end that is nearest to zero."""
        bounds = span(self.amount)
        if bounds is None or bounds[0] == bounds[1]:
            return {}
        default = NODEFAULT if self.ask else min(bounds, key=abs)
        return {"amount": Param("amount", Number(help, bounds[0], min(bounds[1], most)), default)}

    def value(self, turn: Turn[Any], amount: int | None, names: Mapping[str, int] | None = None) -> int:
        """What the deed comes to this time, given the GM's `amount` for a range."""
        if amount is not None:
            return amount
        bounds = span(self.amount)
        return bounds[0] if bounds else evaluate(turn, self.amount, names or {}, "deed")
