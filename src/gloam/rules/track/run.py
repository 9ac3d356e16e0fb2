"""One move or event being played on one character: its own steps, then the rolls that it calls for.

A roll is never called for by its own changes, or by those of a roll that it led to, so a track cannot loop.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gloam.engine.refusal import TooMuch
from gloam.engine.turn import Turn
from gloam.engine.words import figure, label
from gloam.rules.track.arguments import dice_of
from gloam.rules.track.character import Frame, Waiting
from gloam.rules.track.kinds import ON_A_SCALE
from gloam.rules.track.program import Program
from gloam.rules.track.sheet import MOST_WORK
from gloam.rules.track.working import Working
from gloam.rules.track.writer import MERGED, OVERHEAD, QUIET, SHOWN

Values = dict[str, Any]
Due = tuple[str, int, Values]
"""A roll, or "" for the move's own steps; the site from which they run; and their values."""

FIRST, LOOK = "(first)", "(look)"  # in place of an answer: take the first on offer, or only see what is asked
LED = "(led)"  # among the values of what is due: the rolls that led to it, with spaces between
SPEED = 40  # compiled characters that take as long as one unit of a forecast's work


class Run(Struct, gc=False):
    """A forecast makes one for every move, so it is a struct, which is quick to create."""

    program: Program
    turn: Turn[Any]
    move: str
    given: Values  # the move's arguments
    agenda: list[Due]  # what is still to run
    reply: str = ""  # to the site from which the steps are resumed
    before: Values | None = None  # for each roll that may follow the steps under way, its value at their top
    led: str = ""  # the roll under way, and those that led to it
    asked: tuple[str, int, Values, dict[str, str]] | None = None  # the question, its site, values and labels
    work: int = 0
    way: int = QUIET
    working: Any = None  # only `SHOWN` code calls it

    def make(self, me: Any) -> Any:
        """As `through`, where the first steps are a move's, so that their changes call for rolls."""
        self.before = before = {}
        for name, _, value in self.program.watching:
            before[name] = value(me)
        return self.through(me)

    def through(self, me: Any) -> Any:
        """Runs the agenda until it is empty or a question stops it, and returns the character."""
        agenda, program, turn = self.agenda, self.program, self.turn
        if turn.facts is not None:
            self.way, self.working = SHOWN, Working(turn)
        elif turn.dice.merges:
            self.way = MERGED
        while agenda:
            roll, site, values = agenda.pop(0)
            if "(from)" in values:
                agenda[:0] = self._marks(me, roll, values)
                continue
            if roll and roll in program.calling:
                self._begin(me, roll, values.get(LED, ""))
            function, work = program[self.move, roll, site, self.way]
            self.work = work = self.work + work
            if work > MOST_WORK:
                self._spend(0)
            me = self._shown(function, me, roll, values) if self.working else function(self, me, values)
            if self.asked:
                me = self._stopped(me, roll)
                break
            if self.before:
                self._watch(me, self.before)
            self.before = None
        turn.dice.charge(self.work // SPEED)
        return me

    def _begin(self, me: Any, roll: str, led: str) -> None:
        self.led = led
        if self.before is None:  # or else it goes on from a question, or from `others`
            self.led = f"{led} {roll}"
            self.before = {
                name: value(me)
                for name, one, value in self.program.watching
                if one.on in ON_A_SCALE and name not in self.led.split()
            }

    def _shown(self, function: Callable[..., Any], me: Any, roll: str, values: Values) -> Any:
        self.working.titled(roll and (self.program.s.all_rolls[roll].label or label(roll)))
        self.working.cause = "" if self.reply or not roll else self._cause(roll, values)
        me = function(self, me, values)
        self.working.titled("")
        self.working.cause = ""
        return me

    def _cause(self, name: str, values: Values) -> str:
        """Why a roll is called for, unless its own steps explain that."""
        s, roll = self.program.s, self.program.s.all_rolls[name]
        row = (s.fields | s.derived).get(meter := roll.meter or s.main)
        if roll.on not in ON_A_SCALE or (row and row.hidden) or "explain" in " ".join(roll.steps):
            return ""
        if "mark" in values:
            return f"{s.label_of(meter)} reaches {figure(values['mark'])}"
        end = "top" if roll.on == "overflow" else "bottom"
        return f"{s.label_of(meter)} would pass the {end} of its scale by {values['excess']}"

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_WORK:
            raise TooMuch("That takes too many rolls and formulas at once. Split it into smaller amounts.")

    def _watch(self, me: Any, before: Values) -> None:
        for name, roll, value in self.program.watching:
            if name not in before:
                continue
            change = value(me) - before[name]
            if roll.on == "move" or (roll.on == "loss" and change < 0):
                self.agenda.append((name, 0, {"gain": change * (change > 0), "loss": -change * (change < 0)}))
            elif change > 0 if roll.on == "rise" else change < 0 and roll.on == "fall":
                ends = {"(from)": before[name], "(to)": before[name] + change}
                self.agenda.append((name, 0, {**ends, LED: self.led}))

    def _marks(self, me: Any, name: str, values: Values) -> list[Due]:
        """The roll for each mark that the move has reached or passed, in that order."""
        before, after, every = values["(from)"], values["(to)"], self.program.s.rolls[name].every
        way = 1 if after > before else -1
        self._spend(every and abs(after - before) // every * OVERHEAD)
        marks: Iterable[int] = (mark.function(me) for mark in self.program.marks(name))
        if every:
            marks = range(min(before, after) // every * every, max(before, after) + 1, every)
        passed = sorted((mark for mark in marks if way * before < way * mark <= way * after), reverse=way < 0)
        return [(name, 0, {"mark": mark, LED: values[LED]}) for mark in passed]

    def _stopped(self, me: Any, roll: str) -> Any:
        assert self.asked
        (question, site, values, _), before = self.asked, self.before
        due = [(roll, site, {**values, LED: self.led}), *self.agenda]
        frames = (Frame(name, at, tuple(held.items())) for name, at, held in due)
        moved = None
        if before is not None:
            moved = tuple((n, value(me) - before[n]) for n, _, value in self.program.watching if n in before)
        given = tuple(sorted(self.given.items()))
        return replace(me, _waiting=Waiting(self.move, question, given, (*frames,), moved))

    # What the compiled code calls

    def call(self, rolls: list[str], name: str, amount: int) -> None:
        for roll in rolls:
            if roll not in self.led.split():
                self.agenda.append((roll, 0, {name: amount, LED: self.led}))

    def points(self, count: int) -> range:
        self._spend(count * OVERHEAD)
        return range(count)

    def at_once(self, me: Any, rolls: list[str]) -> Any:
        for roll in rolls:
            function, work = self.program[self.move, roll, 0, self.way]
            self._spend(work + self.program.sheet.deciding.work)
            values = {"gain": 1}
            me = self._shown(function, me, roll, values) if self.working else function(self, me, values)
        return me

    def cut(self, meter: str, before: int, after: int) -> None:
        s = self.program.s
        if self.working and not (s.meters[meter].hidden or s.meters[meter].silent):
            self.working.put(s.label_of(meter), before, after, "the scale moves → ")
        if self.before and s.strict:
            for name in self.before.keys() & s.rolls_on("loss", meter):
                self.before[name] += after - before  # what a lower ceiling takes is no loss

    def amount(self, name: str, text: str, label: str) -> int:
        """The value of an argument that is dice. They are rolled when it is first read."""
        total: int | None = self.given.get("=" + name)
        if total is None:
            total, dice = dice_of(text, name)
            for die, count in dice:
                self.work += count * count * die.sides // 8
                if self.working:
                    total += self.working.roll(die, count, label)
                else:
                    total += self.turn.dice.roll(self.turn.subject, die, count)
            total = self.given["=" + name] = total if total > 0 else 0
        return total

    def forget_dice(self) -> None:
        """In a track that is not `strict`, each formula rolls an argument's dice afresh."""
        for key in [key for key in self.given if key.startswith("=")]:
            del self.given[key]

    def ask(
        self, name: str, offered: Values, words: Callable[[], list[str]], site: int, values: Values
    ) -> int | None:
        """The place of the answer, or None to stop here."""
        answers = [answer for answer, is_open in offered.items() if is_open]
        reply, self.reply = self.reply, ""
        wanted = reply or self.given.get(name) or (FIRST if len(answers) == 1 else LOOK)
        if wanted == LOOK:
            labels = dict(zip(("", *offered), words(), strict=True)) if reply else {}
            self.asked = name, site, values, {key: labels[key] for key in labels if offered.get(key, True)}
            return None
        place = [*offered].index(wanted if wanted in answers else answers[0])
        if self.working and (reply or answers[1:] or wanted != FIRST):
            cause = "No answer was given, so: " if reply == FIRST else ""
            self.working.told(cause + words()[place + 1])
        return place

    def reach_others(self, roll: str, site: int, values: Values) -> bool:
        """Queues the steps after `others:` for everyone else. True when they are run for one of those."""
        if self.reply:
            self.reply = ""
            if self.working:
                self.working.titled("Being present")
            return True
        if self.turn.others is not None:
            rule = partial(_reach, self.program, self.move, dict(self.given), (roll, site, values))
            self.turn.others.append((self.turn.subject, rule))
        return False


def resumed(program: Program, turn: Turn[Any], me: Any, reply: str) -> Run:
    """The run that stopped at the character's question, ready to go on with that reply."""
    waiting: Waiting = me._waiting
    agenda = [(frame.roll, frame.site, dict(frame.values)) for frame in waiting.frames]
    run = Run(program, turn, waiting.move, dict(waiting.given), agenda, reply)
    if waiting.moved is not None:  # an edit made meanwhile is no part of the move
        moved: Values = dict(waiting.moved)
        run.before = {name: value(me) - moved[name] for name, _, value in program.watching if name in moved}
    return run


def unanswered(program: Program, turn: Turn[Any], me: Any) -> Any:
    """Each question takes its first answer. The steps only go forwards, so this ends."""
    while me._waiting:
        me = resumed(program, turn, me, FIRST).through(replace(me, _waiting=None))
    return me


def _reach(program: Program, move: str, given: Values, due: Due, turn: Turn[Any], me: Any) -> Any:
    if program.s.for_good(me):
        return me
    # The answers that were given in advance were for the one who made the move.
    given = {key: one for key, one in given.items() if key not in program.s.answers}
    return Run(program, turn, move, given, [due], FIRST).make(unanswered(program, turn, me))
