"""Wording what a track's steps do, as its rule book would."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from gloam.engine.amounts import roll_dice, roll_pool
from gloam.engine.dice import Die, Pool, Scores
from gloam.engine.turn import Turn
from gloam.engine.words import figure, plainly, signed

JOINING = ("so ", "and ", "but ", "because ", "since ")  # an explanation that begins so ends the line before


class Held(NamedTuple):
    name: str  # of the value
    label: str
    dice: str
    total: int | None  # if the dice show it as they are


class Working:
    """Dice are held back until the next step, so that a roll and the change that it makes share a line."""

    def __init__(self, turn: Turn[Any]) -> None:
        self.turn = turn
        self.heading = ""  # the roll under way, until a line has named it
        self.cause = ""  # why that roll is called for, which is said only if something comes of it
        self._fallen: list[tuple[str, int | None]] = []  # each with its total, unless it was a pool
        self._held: Held | None = None
        self._terms: tuple[list[str], list[str]] = ([], [])
        self._can_join = False

    def roll(self, die: Die, count: int, label: str) -> int:
        total = roll_dice(self.turn, replace(die, label=label), count)
        self._fallen.append((f"{count if count > 1 else ''}d{die.sides} {total}", total))
        return total

    def pool(self, pool: Pool, label: str) -> Scores:
        dice = self.turn.dice
        found = roll_pool(dice, self.turn.subject, replace(pool, die=replace(pool.die, label=label)))
        if pool.count > 1:
            self._fallen.append((f"{pool.count}d{pool.die.sides} [{plainly(dice.last)}]", None))
        elif pool.count == 1:
            self._fallen.append((f"d{pool.die.sides} {dice.last[0]}", dice.last[0]))
        return found

    def _dice(self, value: int | None) -> tuple[str, bool]:
        """Takes the dice rolled since the last line, as words, and whether their total alone is `value`."""
        fallen, self._fallen = self._fallen, []
        is_plain = value is not None and [total for _, total in fallen] == [abs(value)]
        return ", ".join(text for text, _ in fallen), is_plain

    def _line(self, text: str, label: str = "") -> None:
        self.flush()
        self._say_cause()
        label, self.heading, self._can_join = label or self.heading, "", True
        self.turn.say("{text}", text=f"{label}: {text}" if label else text)

    def _say_cause(self) -> None:
        if self.cause:
            self.turn.say("{text}", text=self.cause)
        self.cause = ""

    def flush(self) -> None:
        if held := self._held:
            self._held = None
            self._line(held.dice, held.label)

    def value(self, name: str, label: str, value: int | None, result: str) -> None:
        """Called after a formula that may have rolled dice. `result` is shown in place of its value."""
        dice, is_plain = self._dice(value)
        if dice or result.startswith(","):
            self.flush()
            shown = dice if is_plain else dice + (result or f" → {figure(int(value or 0))}")
            self._held = Held(name, label, shown.strip(", "), abs(value or 0) if is_plain else None)

    def decided(self, holds: bool, label: str, against: str) -> bool:
        """Shows the dice of a condition, and returns `holds`. The steps that follow show whether it held."""
        if dice := self._dice(None)[0]:
            self._line(dice + against, label)
        return holds

    def term(self, side: int, label: str, value: int) -> None:
        """Notes one term of a test's roll (side 0) or of its target (side 1)."""
        (dice, is_plain), terms = self._dice(value), self._terms[side]
        if dice or value or not terms:
            named = f"{label} {(signed if terms else figure)(int(value))}".strip()
            terms.append("−" * (is_plain and value < 0) + dice or named)
        if dice and not is_plain:
            terms.append("")  # a second term makes `test` list them, so these dice are shown

    def titled(self, label: str) -> None:
        self.flush()
        self.heading = label[:1].upper() + label[1:]

    def test(self, totals: tuple[int, int], passed: bool, outcome: str) -> None:
        roll, target = (
            f"{figure(int(total))} ({', '.join(filter(None, terms))})" if terms[1:] else figure(int(total))
            for total, terms in zip(totals, self._terms, strict=True)
        )
        self._terms = [], []
        self._line(f"{roll} against {target}, {'passes' if passed else 'fails'}{outcome and f' ({outcome})'}")

    def change(self, label: str, values: tuple[int, int, int], sources: tuple[str, ...], told: bool) -> None:
        """`values` are those before, wanted and after. With `told`, a player who sees no numbers hears it."""
        (before, wanted, after), held = values, self._held
        cause = signed(wanted - before)
        if held and held.name in sources and held.total == abs(wanted - before) and wanted == after:
            cause, self._held = held.dice, None
        if wanted != before:
            end = "" if after == wanted else " (the end of the scale)"
            self._line(f"{cause} → {label} {figure(before)} → {figure(after)}{end}")
            if told:
                self.turn.tell_player("{amount:+} {label}", amount=wanted - before, label=label)

    def put(self, label: str, before: object, after: object, cause: str = "") -> None:
        if before != after:
            self._line(f"{cause}{label} {plainly(before)} → {plainly(after)}")

    def listed(self, label: str, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        for verb, items, others in (("gains", after, before), ("loses", before, after)):
            if changed := [f"“{item}”" for item in items if item not in others]:
                self._line(f"{verb} {', '.join(changed)}", label)

    def explain(self, words: str) -> None:
        self.flush()
        facts, self.heading = self.turn.facts, ""
        if facts and self._can_join and words.startswith(JOINING):
            facts[-1] = replace(facts[-1], values={"text": f"{facts[-1].values['text']}, {words}"})
        else:
            self._line(words)

    def say(self, words: str) -> None:
        self.flush()
        self._say_cause()
        self._can_join = False
        self.turn.note("{text}", text=words)

    def told(self, words: str) -> None:
        """As `explain`, but also told to a player who sees no numbers."""
        self.explain(words)
        self.turn.tell_player()

    def yields(self, amount: int) -> None:
        self.told(f"yields {figure(amount)}")
