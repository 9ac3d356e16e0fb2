"""Dice are handed to the rules, so that play, replay and forecasts all run the same rule code."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce

from msgspec import Struct

from gloam.engine import limits
from gloam.engine.refusal import Refusal, TooMuch, quoted
from gloam.engine.words import counted, listing

ROLLED_MARK = "~"  # `~7` is a face that an interface rolled for the GM, while asking die by die
TYPED_RANGE = range(-limits.SIDES, limits.SIDES + 1)
ZEROS = {10: ("0",), 100: ("00", "000", "0")}  # how real dice of so many sides show their highest face


class Die(Struct, frozen=True, gc=False):
    """One die and its purpose. `why` is stored with the face, so it must never be reworded."""

    why: str
    sides: int
    names: tuple[str, ...] = ()  # what each face shows, if not its number
    typed: bool = False  # a result from elsewhere that Gloam cannot roll; forecasts treat it as a die
    idle: bool = False  # its result changes no state, so a forecast need not branch on it
    among: tuple[int, ...] = ()  # the character whom each face picks
    label: str = ""  # what it is asked for as, if not by `why`
    kind: str = ""  # what a player picks up, if it is not known by its sides

    def describe(self) -> str:
        purpose = self.label or self.why
        return f"the {purpose} result" if self.typed else f"the {self.kind or f'd{self.sides}'} for {purpose}"

    def zeros(self) -> tuple[str, ...]:
        """What may be typed for the highest face. A result from elsewhere can really be 0."""
        return () if self.typed else ZEROS.get(self.sides, ())

    def allowed(self) -> str:
        if self.typed:
            return f"{TYPED_RANGE[0]} to {TYPED_RANGE[-1]}"
        return listing([f"1 to {self.sides}", *dict.fromkeys(self.names)], "or")


class Face(Struct, frozen=True, array_like=True, gc=False):
    """A die as it fell. `who` is a character's id, or None for the table."""

    who: int | None
    why: str
    sides: int
    face: int
    by: str  # "hand" or "gloam"
    shows: str = ""


class DieRefusal(Refusal):
    """A refusal that names a die, so that an interface can ask for it and send again."""

    def __init__(self, code: str, message: str, who: int | None, die: Die) -> None:
        about = {"for": "table", "why": die.why, "sides": die.sides, "names": die.names, "typed": die.typed}
        super().__init__(code, message, die=about)
        self.subject = who
        self.die = die
        self.picks: list[str] = []  # the names behind `die.among`
        self.remaining = 0  # how many dice are missing, this one too, if that is known

    def whose(self) -> str:
        """Who rolls, for a prompt: `Kira`, `The GM`, or in a correction `Entry 7, Kira`."""
        who = "The GM" if self.subject is None else self.details["die"]["for"]
        return f"Entry {self.details['entry']}, {who}" if "entry" in self.details else who


class NeedsRoll(DieRefusal):
    def __init__(self, who: int | None, die: Die) -> None:
        super().__init__("needs-roll", f"{die.describe()} is needed ({die.allowed()}).", who, die)


Scores = tuple[int, ...]


class Pool(Struct, frozen=True):
    """Dice that are read together. Each face has scores, which are added, or of which the best counts."""

    die: Die
    count: int
    scores: tuple[Scores, ...]
    best: tuple[bool, ...]  # for each score

    def joined(self, one: Scores | None, other: Scores) -> Scores:
        if one is None:
            return other
        return tuple([max(a, b) if best else a + b for a, b, best in zip(one, other, self.best, strict=True)])


class Dice:
    """What a rule rolls with. `last` holds the faces of the latest roll, for showing the working."""

    last: Sequence[int] = (0,)
    merges = False  # whether `merged` is worth calling

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        raise NotImplementedError

    def check(self, who: int | None, die: Die, at_least: int) -> bool:
        """Whether one die shows `at_least` or more. A forecast takes two branches here, not one a face."""
        return self.roll(who, die) >= at_least

    def pool(self, who: int | None, pool: Pool) -> Scores:
        """Rolls a pool of one die or more. A forecast takes a branch for each result, not for each face."""
        faces = [self.roll(who, pool.die) for _ in range(pool.count)]
        self.last = faces
        return reduce(pool.joined, (pool.scores[face - 1] for face in faces))

    def merged(self, key: Hashable, work: "Callable[[Dice], Scores]") -> Scores | None:
        """Lets a forecast take one branch for each result of `work`, which must depend on `key` alone.

        Dice that do not branch return None, and the rule then calls `work` itself.
        """
        return None

    def charge(self, work: int) -> None:
        """Counts work on users' formulas, in characters. Dice that rerun a rule put a bound on it."""


Source = Callable[[int | None, Die], Face | None]
"""Gives the next face for a die, or None if it has none."""


def _face(who: int | None, die: Die, number: int, by: str) -> Face:
    return Face(who, die.why, die.sides, number, by, die.names[number - 1] if die.names else "")


class Hand:
    """Real dice, in the order in which the rules ask for them."""

    def __init__(self, faces: Sequence[str], option: str = "--roll") -> None:
        self.faces = faces
        self.option = option
        self.used = 0
        self._last: Die | None = None

    def __call__(self, who: int | None, die: Die) -> Face | None:
        if self.used == len(self.faces):
            return None
        given = self.faces[self.used]
        self.used, self._last = self.used + 1, die
        text = given.removeprefix(ROLLED_MARK).upper()
        if text in die.names:
            number = die.names.index(text) + 1
        elif text in die.zeros():
            number = die.sides
        elif re.fullmatch(r"-?[0-9]{1,9}", text) and int(text) in (
            TYPED_RANGE if die.typed else range(1, die.sides + 1)
        ):
            number = int(text)
        else:
            message = f"{die.describe()} cannot show {quoted(given)}. Give {die.allowed()}."
            raise DieRefusal("bad-roll", message, who, die)
        return _face(who, die, number, "gloam" if given.startswith(ROLLED_MARK) else "hand")

    def check_used_up(self) -> None:
        if left := self.faces[self.used :]:
            after = f", the last being {self._last.describe()}" if self._last else ""
            raise Refusal(
                "bad-roll",
                f"{self.option} gives {counted(len(self.faces), 'face')}, but the rules ask for "
                f"{self.used or 'none'}{after}. Leave out {quoted(','.join(left))}.",
            )


class Kept:
    """Faces rolled before. Each goes back only to the same character, purpose and number of sides."""

    def __init__(self, faces: Iterable[Face]) -> None:
        self._queues: dict[tuple[int | None, str, int], list[Face]] = {}
        for face in faces:
            self._queues.setdefault((face.who, face.why, face.sides), []).append(face)

    def __call__(self, who: int | None, die: Die) -> Face | None:
        queue = self._queues.get((who, die.why, die.sides))
        return queue.pop(0) if queue else None

    def unused(self) -> list[Face]:
        return [face for queue in self._queues.values() for face in queue]


def random_face(sides: int) -> int:
    # 128 bits make the remainder's bias too small to matter, and importing `random` slows start-up.
    return int.from_bytes(os.urandom(16)) % sides + 1


def roller(throw: Callable[[int], int] = random_face, *, only_idle: bool = False) -> Source:
    """Gloam's own dice. `throw` gives a face for a number of sides."""
    return lambda who, die: (
        None if die.typed or (only_idle and not die.idle) else _face(who, die, throw(die.sides), "gloam")
    )


class Faces(Dice):
    """Takes each face from the first source that has one, and records it.

    When they all run out it turns to `otherwise`, or with none raises `NeedsRoll`.
    """

    def __init__(self, *sources: Source, otherwise: Dice | None = None) -> None:
        self._sources = sources
        self.merges = bool(otherwise and otherwise.merges)
        self.otherwise = otherwise
        self.record: list[Face] = []

    def take(self, who: int | None, die: Die) -> Face | None:
        for source in self._sources:
            if face := source(who, die):
                if len(self.record) == limits.FACES:
                    raise TooMuch(f"That takes over {limits.FACES:,} dice. Split it into smaller commands.")
                self.record.append(face)
                return face
        return None

    def charge(self, work: int) -> None:
        if self.otherwise:
            self.otherwise.charge(work)

    def _are_used_up(self) -> bool:
        return all(isinstance(one, Hand) and one.used == len(one.faces) for one in self._sources)

    def pool(self, who: int | None, pool: Pool) -> Scores:
        if self.otherwise and self._are_used_up():
            scores, self.last = self.otherwise.pool(who, pool), self.otherwise.last
            return scores
        return super().pool(who, pool)

    def merged(self, key: Hashable, work: Callable[[Dice], Scores]) -> Scores | None:
        return self.otherwise.merged(key, work) if self.otherwise and self._are_used_up() else None

    def _fallback(self, who: int | None, die: Die) -> Dice:
        if self.otherwise is None:
            raise NeedsRoll(who, die)
        return self.otherwise

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        numbers: list[int] = []
        self.last = numbers
        while len(numbers) < count:
            face = self.take(who, die)
            if face is None:
                numbers.append(self._fallback(who, die).roll(who, die, count - len(numbers)))
                break
            numbers.append(face.face)
        return sum(numbers)

    def check(self, who: int | None, die: Die, at_least: int) -> bool:
        face = self.take(who, die)
        self.last = [face.face if face else at_least]
        return face.face >= at_least if face else self._fallback(who, die).check(who, die, at_least)
