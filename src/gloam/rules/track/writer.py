"""Writing the Python function for one move or roll: its lines, its values, and where it can be resumed.

A function is written in one of three ways from the same steps. With the working it is `SHOWN`. For a forecast
it is `QUIET`, or for one that counts every fall of the dice, `MERGED`: falls that leave the later steps the
same values are one branch.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import formula, roll_pool
from gloam.engine.dice import Dice, Die, Pool, Scores
from gloam.engine.formula import Formula
from gloam.engine.refusal import Disallowed
from gloam.engine.words import label
from gloam.rules.track.kinds import AFTER_A_MOVE, WITHOUT_DICE, wrong
from gloam.rules.track.names import Phrase
from gloam.rules.track.reading import Reading
from gloam.rules.track.sheet import Sheet
from gloam.rules.track.steps import PLACEHOLDER, Step

OVERHEAD = 100  # what any move, roll or point counts as, in characters of formula
SHOWN, QUIET, MERGED = range(3)
_SITE = ""  # among the values read, where the steps may stop and be taken up again


class Site(NamedTuple):
    name: str  # of its question
    line: int
    openings: tuple[str, ...]  # of the blocks round it
    saved: Callable[[], list[str]]  # the values that the later steps read


def _merged(dice: Dice, key: object, work: Callable[[Dice], Scores]) -> Scores:
    return dice.merged(key, work) or work(dice)


def _at_least_one(count: int) -> int:
    if count < 1:
        raise Disallowed(
            "highest or lowest would pick from no dice here. Have the rules say what happens then, "
            "as in highest(n, d6) if n > 0 else lowest(2, d6)."
        )
    return count


class Writer(Reading):
    ignored: Collection[str] = ()  # fields whose changes are left out

    def __init__(self, sheet: Sheet, move: str, roll: str, way: int) -> None:
        super().__init__(sheet, move, roll)
        self.constants["replace"], self.way, self.work = replace, way, OVERHEAD
        self.title = (self.s.all_rolls[roll] if roll else self.s.moves[move]).label or label(roll or move)
        self.step = Step("", "", ())  # the one being written
        self.why = ""  # what its dice are stored under
        self.calls_rolls = not roll
        self.is_in_steps = False  # past what a roll says with keys
        self.scope: set[str] = set()  # the values that are set on every way to here
        self.sites: list[Site] = []
        # For the checks and for forecasts
        self.written_to: set[str] = set()
        self.assigned: list[tuple[str, Step, int]] = []  # each value, with how many were mentioned before it
        amount = "0" if roll else getattr(self.s.moves[move], "amount", "0")
        # The values that come of a deed's own amount, and the argument that it is
        self.of_amount = set() if amount == "0" else {"amount", *self.own.keys() & {amount}}
        self.decisive: set[str] = set()  # the values on which something in a roll's own `steps` depends
        self.amount_added: list[tuple[str, Step]] = []  # the fields to which one of those is added
        self._lines: list[Callable[[], str] | str] = []
        self._openings: list[str] = []
        self._reads: list[tuple[str, bool]] = []  # each with whether it decides anything
        # Values that are worked out one after another are written together, so that they can be merged.
        self._batch: list[tuple[str, str]] = []
        self._inputs: dict[str, None] = {}
        self._rolls = False
        of_the_event = (AFTER_A_MOVE | WITHOUT_DICE).get(self.event, ())
        self._event_values = [one for one in of_the_event if one not in self.s.taken]
        for name in self._event_values:
            self.declare(name)

    # Lines

    def _append(self, line: Callable[[], str] | str) -> None:
        indent = " " * (len(self._openings) + 1)
        self._lines.append(indent + line if isinstance(line, str) else lambda: indent + line())

    def emit(self, line: Callable[[], str] | str) -> None:
        """Adds a line of code. Call `flush` before reading any value that the line uses."""
        self.flush()
        self._append(line)

    def show(self, call: str) -> None:
        if self.way == SHOWN:
            self._append(f"show.{call}")

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        if len(self._openings) == limits.NESTING:
            raise wrong(f"Its `if`s and procedures nest over {limits.NESTING} deep. Join some with `and`.")
        self.emit(opening)
        self._openings.append(opening if opening.startswith("while") else "if True:")
        self.emit("pass")
        yield
        self.flush()
        self._openings.pop()

    def wrote(self, *fields: str) -> None:
        self.written_to.update(fields)
        if not self.sheet.entering.isdisjoint(fields):
            self.emit("must_mark = True")

    def mark(self) -> None:
        """Marks any lasting stage that the changes so far can have entered."""
        deciding = self.sheet.deciding
        if self.written_to & deciding.fields and self.sheet.entering:
            self.work += deciding.work
            self.emit(f"if must_mark: me, must_mark = {self.call(self.sheet.marked, 'me')}, False")

    def site(self, name: str, call: str) -> None:
        """A line from which the steps can be resumed. The call is closed with its number and their values."""
        scope, number = set(self.scope), len(self.sites) + 1
        first = max(place for place, (read, _) in enumerate(self._reads) if read == _SITE)

        def saved() -> list[str]:
            return sorted(scope.intersection(read for read, _ in self._reads[first:]))

        def line() -> str:
            kept = ", ".join(f"{self.constant(one)}: +{self.variables[one]}" for one in saved())
            return f"{call}, {number}, {{{kept}}})"

        self.sites.append(Site(name, len(self._lines), tuple(self._openings), saved))
        self.emit(line)

    def begin_site(self) -> None:
        """What is read from here on is kept when the steps stop at the next `site`."""
        self.flush()
        self._reads.append((_SITE, True))

    def written(self, site: int) -> Callable[..., Any]:
        """The function from a site, or with 0 from the top."""
        self.flush()
        top = Site("", 0, (), lambda: self._event_values)
        _, first, openings, saved = self.sites[site - 1] if site else top
        body = [" a, show, turn = run.given, run.working, run.turn", " dice, who = turn.dice, turn.subject"]
        # Changes made before a question, or by hand, are not marked yet.
        body += [f" must_mark = {bool(site) or self.event in WITHOUT_DICE}"]
        # Under the older checks, a value that is set on only some of the ways is 0 on the others.
        body += [] if self.s.strict else [f" {variable} = 0" for variable in self.variables.values()]
        body += [f" {self.variables[name]} = values[{self.constant(name)}]" for name in saved()]
        body += [" " * depth + opening for depth, opening in enumerate(openings, 1)]
        body += [line if isinstance(line, str) else line() for line in self._lines[first:]]
        return self.function("run, me, values", body)

    # Values

    def declare(self, name: str) -> str:
        self.scope.add(name)
        return self.variables.setdefault(name, f"v{len(self.variables)}")

    def assign(self, name: str, code: str) -> str:
        variable = self.declare(name)
        self._batch.append((name, code))
        if self.way != MERGED:
            self._append(f"{variable} = {code}")
        return variable

    def value(self, name: str) -> str:
        if name not in self.scope and self.s.strict:
            advice = f"Put `{name} = 0` in a step above them."
            raise wrong(f"It reads {name}, which is set on only some of the ways there. {advice}")
        self.mentions.append(name)
        if not self.only_worded and self.is_in_steps:
            self.decisive.add(name)
        if all(name != one for one, _ in self._batch):
            self._reads.append((name, not self.only_worded))
            self._input(self.variables[name])
        return self.variables[name]

    def read(self, phrase: Phrase) -> str | None:
        if phrase == Phrase(phrase.name) and phrase.name in self.variables:
            return self.value(phrase.name)
        code = super().read(phrase)
        return code and self._input(code)

    def _input(self, code: str) -> str:
        self._inputs.update({} if self.only_worded else {code: None})
        return code

    def _merging(self, results: str, parameters: str = "") -> str:
        key = "".join(f"{one}, " for one in (self.constant(object()), *self._inputs))
        return self.call(_merged, "dice", f"({key})", f"lambda dice{parameters}: {results}")

    def _can_merge(self) -> bool:
        return self.way == MERGED and self._rolls and not any("run.amount(" in one for one in self._inputs)

    def condition(self, code: str) -> str:
        return f"{self._merging(f'(not not {code},)')}[0]" if self._can_merge() else code

    def flush(self) -> None:
        """Writes the values that `assign` has gathered, as one merged branch if they roll dice."""
        batch, first = self._batch, len(self._reads)
        if batch and self._can_merge():
            steps = "".join(f"{self.variables[name]} := {code}, " for name, code in batch)
            held = "".join(f", {one}={one}" for one in self._inputs if one in self.variables.values())
            call = self._merging(f"({steps}(1, \0))[-1]", held)

            def line() -> str:
                later = self._reads[first:]
                stop = next((place for place, (name, _) in enumerate(later) if name == _SITE), len(later))
                needed = {name for place, (name, decides) in enumerate(later) if decides or place > stop}
                kept = "".join(f"{self.variables[name]}, " for name in dict(batch) if name in needed)
                return f"n, {kept}= {call.replace(chr(0), kept)}"

            self._append(line)
        elif self.way == MERGED:
            for name, code in batch:
                self._append(f"{self.variables[name]} = {code}")
        self._batch, self._inputs, self._rolls = [], {}, False

    # Formulas, words and dice

    def may_roll(self, text: str) -> bool:
        return bool(formula(text).dice) or any(map(self.is_dice, formula(text).names))

    def prepared(self, text: str, width: int = 1, *, dice: bool = False) -> Formula:
        """Dice are allowed where the step can roll them, or else with `dice`."""
        dice |= self.event not in WITHOUT_DICE and not self.step.path.endswith((".when", ".at_least"))
        self.sheet.lengths[self.step.path, text] = len(text)
        return self.prepare(text, dice=dice, width=width)

    def formula(self, text: str, width: int = 1) -> str:
        if text == "_amount":  # the GM's pick from a deed's range
            return "a['amount']"
        code = self.prepared(text, width).python(self)
        rolls_afresh = not self.s.strict and any(map(self.is_dice, formula(text).names))
        return f"(run.forget_dice() or {code})" if rolls_afresh else code

    def spoken(self, text: str, *, decides: bool = False) -> str:
        """As `words`. Dice that were given are rolled first, since words are skipped with the working."""
        names = (name for one in PLACEHOLDER.findall(text) for name in formula(one or " ").names)
        if any(formula(one or " ").dice for one in PLACEHOLDER.findall(text)):
            example = "`hours = 1d4; say for {hours} hours`"
            raise wrong(f"Words cannot roll dice. Roll them first, as in {example}.")
        for name in filter(self.is_dice, names):
            if not self.s.strict:
                return self.constant(PLACEHOLDER.sub("?", text))
            self.flush()
            self.emit(self.code(name))
        with self.wording(not decides):
            return self.words(text)

    def dice(self, count: int, sides: int) -> str:
        self._rolls, die = True, self.constant(Die(self.why, sides))
        if self.way == SHOWN:
            return f"show.roll({die}, {count}, {self.label})"
        charge = f"dice.charge({count * count * sides // 8}) or " if count > 3 else ""
        return f"({charge}dice.roll(who, {die}, {count}))"

    def throw(self, count: str, sides: int, scores: str, best: tuple[bool, ...]) -> str:
        self._rolls, count = True, self.call(_at_least_one, count) if any(best) and self.s.strict else count
        pool = self.call(Pool, self.constant(Die(self.why, sides)), count, scores, str(best))
        if self.way == SHOWN:
            return f"show.pool({pool}, {self.label})"
        return self.call(roll_pool, "dice", "who", pool)
