"""Working out a character's derived values, scales, thresholds and stage from their fields."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import span
from gloam.engine.refusal import Disallowed, TooMuch, WayOut, refused_within
from gloam.engine.words import fold_word
from gloam.rules.track.arguments import words_of
from gloam.rules.track.names import Compiled, Names
from gloam.rules.track.settings import Settings

MOST_WORK = 1_000_000  # characters of formula that one move may work through
MOST_REMEMBERED = 5_000
MARKED = 2  # in place of true or false for a stage's condition: the character has entered it for now

Cut = Callable[[str, int, int], None]
"""Called with a meter and its values before and after, when a change of its scale has moved it."""


class Standing(NamedTuple):
    stage: str
    shown: str  # its label
    score: int
    held: list[str]  # the stages that last, or whose condition holds, from the lightest
    unmarked: dict[str, bool]  # the lasting stages that are entered, and not yet marked on the character


class Scale(NamedTuple):
    start: Compiled
    low: Compiled
    high: Compiled


class Sheet:
    """Each formula is compiled, and so checked, when it is first needed."""

    def __init__(self, s: Settings) -> None:
        self.s = s
        self.plain = (*s.fields, *s.options)
        self.every = dict.fromkeys((*self.plain, *s.derived, *s.stages))
        self.lengths: dict[tuple[str, str], int] = {}  # of each formula that has been compiled
        self._compiled: dict[tuple[str, str], Compiled] = {}
        self._standing = lru_cache(maxsize=MOST_REMEMBERED)(self._standing_for)
        # The last character asked about and their standing, since it is often read several times running.
        self._latest: tuple[Any, Any] = (None, None)

    def compiled(
        self, text: str, path: str, known: Collection[str] | None = None, *, words: bool = False
    ) -> Compiled:
        if (path, text) not in self._compiled:
            names = Names(self.s, self.every if known is None else known, self.worked_out)
            with refused_within(WayOut(field=path)):
                code = names.words(text) if words else f"+{names.code(text)}"
                if names.work > MOST_WORK:
                    raise TooMuch(f"It works through over {MOST_WORK:,} characters of formula. Simplify it.")
            self.lengths[path, text] = 0 if words else len(text)
            function = names.function("me", [f" return {code}"])
            self._compiled[path, text] = Compiled(function, names.work, frozenset(names.fields))
        return self._compiled[path, text]

    def worked_out(self, name: str) -> Compiled:
        """Reads a field, a derived value, or whether a stage holds, even if another one prevails."""
        s = self.s
        if name in s.derived:
            # Each reads only those above it, and none reads a stage, so none depends on itself.
            above = [*s.derived][: [*s.derived].index(name)]
            return self.compiled(s.derived[name].value or " ", f"derived.{name}", (*self.plain, *above))
        if name not in s.stages:
            return Compiled(attrgetter(name), 0, frozenset([name]))
        standing = self.standing
        return self.deciding._replace(
            function=lambda me: name == (now := standing(me)).stage or name in now.held
        )

    # Scales, and fields that follow others

    @cached_property
    def scales(self) -> dict[str, Scale]:
        s, scales = self.s, dict[str, Scale]()
        fixed = [name for name in self.plain if name not in s.meters]
        known = fixed + [name for name in s.derived if self.worked_out(name).fields.issubset(fixed)]
        for name, meter in s.meters.items():
            texts = {"start": meter.start or "0", "low": meter.low or str(-limits.NUMBER)}
            texts["high"] = meter.high or str(limits.NUMBER)
            scales[name] = Scale(
                *(self.compiled(texts[key], f"meters.{name}.{key}", (*known, *scales)) for key in texts)
            )
        return scales

    @cached_property
    def followers(self) -> dict[str, Compiled]:
        known = (*self.plain, *self.s.derived)
        texts = {name: row.follows for name, row in self.s.attributes.items() if row.follows}
        return {name: self.compiled(texts[name], f"attributes.{name}.follows", known) for name in texts}

    @cached_property
    def leading(self) -> frozenset[str]:
        """The fields that a scale or another field follows."""
        ends = (end for scale in self.scales.values() for end in (scale.low, scale.high))
        return frozenset().union(*(one.fields for one in (*ends, *self.followers.values())))

    def bounds(self, me: Any, field: str) -> tuple[int, int]:
        if row := self.s.attributes.get(field):
            return row.low, row.high
        if (scale := self.scales.get(field)) is None:
            return -limits.NUMBER, limits.NUMBER
        low, high = scale.low.function(me), scale.high.function(me)
        if low > high:
            called = self.s.label_of(field)
            raise Disallowed(f"{called} would run from {low} down to {high}. Change its bounds.")
        return low, high

    def clamped(self, me: Any, field: str, value: int) -> Any:
        """The character with as much of that value as the field can hold."""
        low, high = self.bounds(me, field)
        value = low if value < low else high if value > high else value
        return me if value == getattr(me, field) else replace(me, **{field: value})

    def given(self, me: Any, *fields: str) -> Any:
        """Marks these fields as set by hand, so that they no longer follow their formulas."""
        return replace(me, _following=tuple(name for name in me._following if name not in fields))

    def followed(self, me: Any, cut: Cut | None = None, but: Collection[str] = ()) -> Any:
        """Updates the fields that follow others, and clamps to its scale each meter that is not in `but`."""
        for name, follows in self.followers.items():
            if (kept := self.s.attributes[name].difference) and name not in me._following:
                me = self.clamped(me, kept, getattr(me, kept) + getattr(me, name) - follows.function(me))
                me = replace(me, _following=tuple(sorted((*me._following, name))))
            if name in me._following:
                me = self.clamped(me, name, follows.function(me))
        for name in self.scales:
            if name not in but:
                before = getattr(me, name)
                me = self.clamped(me, name, before)
                if cut and getattr(me, name) != before:
                    cut(name, before, getattr(me, name))
        return me

    def filled(self, me: Any) -> Any:
        """Gives a starting value to each field that has none, or has one of another type from older rules."""
        s = self.s
        values = {name: self._fitting(name, getattr(me, name)) for name in s.fields}
        values |= {name: bool(getattr(me, name)) for name, stage in s.stages.items() if stage.stays}
        empty = [name for name in (*self.followers, *s.meters) if getattr(me, name) is None]
        following = tuple(sorted(name for name in self.followers if name in (*me._following, *empty)))
        me = replace(me, **values, _following=following)
        for name in empty:
            start = self.followers.get(name) or self.scales[name].start
            me = self.clamped(me, name, start.function(me))
        return me

    def _fitting(self, name: str, value: Any) -> Any:
        s, items = self.s, value if isinstance(value, tuple) else ()
        if name in s.lists:
            return tuple(item for item in items if isinstance(item, str))
        if tally := s.tallies.get(name):
            pairs = (one for one in items if isinstance(one, tuple))
            counts = {key: min(count, tally.high) for key, count in pairs}
            members = {fold_word(key): tally.default for key in tally.names}
            kept = members | {key: count for key, count in counts.items() if key in members or not members}
            return tuple(sorted(kept.items()))
        row = s.attributes.get(name)
        if row and (choices := words_of(row.choices)):
            return value if value in choices.options else choices.options[0]
        return type(row.default if row else 0)(value if isinstance(value, int) else 0)

    def settled(self, me: Any) -> Any:
        """Refuses what is out of bounds, and marks a lasting stage."""
        for name in (*(one for one in self.s.numbers if one in self.s.attributes), *self.s.meters):
            value, (low, high) = getattr(me, name), self.bounds(me, name)
            if not low <= value <= high:
                cause = f"{self.s.label_of(name)} {value} is off a scale of {low:,} to {high:,}"
                raise Disallowed(f"{cause}. Set {name} within it.")
        return self.marked(me)

    # Stages

    @cached_property
    def deciding(self) -> Compiled:
        """Gives the score, and for each stage its start, and whether it is marked or its condition holds."""
        names = Names(self.s, (*self.plain, *self.s.derived), self.worked_out)
        starts, holding = "", ""
        for name, stage in self.s.stages.items():
            codes = {"at": "None", "when": "False", "unless": "False"}
            for key in (key for key in codes if getattr(stage, key)):
                with refused_within(WayOut(field=f"stages.{name}.{key}")):
                    codes[key] = names.code(text := getattr(stage, key))
                self.lengths[f"stages.{name}.{key}", text] = len(text)
            starts += f"None if {codes['unless']} else {codes['at']}, "
            marked = names.field(name) if stage.stays else False
            holding += f"{MARKED} if {marked} else not not {codes['when']}, "
        score = f"+{names.code(self.s.main)}"
        function = names.function("me", [f" return {score}, ({starts}), ({holding})"])
        return Compiled(function, names.work, frozenset(names.fields))

    @cached_property
    def entering(self) -> frozenset[str]:
        """The fields whose change can bring a character to a lasting stage's `at` or `when`."""
        stages = self.s.stages
        lasting = {name: one for name, one in stages.items() if one.stays and (one.at or one.when)}
        if any(stage.at for stage in lasting.values()):
            return self.deciding.fields - (stages.keys() - lasting)
        conditions = (self.compiled(stage.when, f"stages.{name}.when") for name, stage in lasting.items())
        return frozenset(lasting).union(*(one.fields for one in conditions))

    def darkward(self, me: Any) -> int:
        """1 if the main meter rises towards the dark, and −1 if it falls."""
        starts, ranks = self.thresholds(me), self.s.ranks
        return -1 if ranks[starts[0][1]] > ranks[starts[-1][1]] else 1

    def thresholds(self, me: Any) -> list[tuple[int, str]]:
        return self._ascending(self.deciding.function(me)[1])

    def _ascending(self, values: tuple[int | None, ...]) -> list[tuple[int, str]]:
        """Of two stages that begin at one value, the darker comes last, and so holds."""
        starts = [(int(at), name) for at, name in zip(values, self.s.stages, strict=True) if at is not None]
        if self.s.keep_order:  # a stage begins no later than any that is written below it
            # Plain numbers mean what they say, as when a file adds a stage between two that it inherits.
            plain = [one for one in starts if self.s.strict and span(self.s.stages[one[1]].at)]
            in_order = iter(sorted(plain, key=lambda start: start[0]))
            starts = [next(in_order) if one in plain else one for one in starts]
            return [(min(at for at, _ in starts[place:]), name) for place, (_, name) in enumerate(starts)]
        return sorted(starts, key=lambda start: (start[0], self.s.ranks[start[1]]))

    def standing(self, me: Any) -> Standing:
        latest: tuple[Any, Standing] = self._latest
        if me is not latest[0]:
            try:
                decided = self.deciding.function(me)
            except TypeError:  # a retired character may lack a field that newer rules added
                decided = self.deciding.function(self.filled(me))
            latest = self._latest = me, self._standing(decided)
        return latest[1]

    def _standing_for(self, decided: tuple[int, tuple[int | None, ...], tuple[int, ...]]) -> Standing:
        score, starts, stages = decided[0], self._ascending(decided[1]), self.s.stages
        holding = dict(zip(stages, decided[2], strict=True))
        # The lowest stage also covers all below it.
        reached = next((name for at, name in reversed(starts) if at <= score), starts[0][1])
        held = [name for name in self.s.ranks if holding[name]]
        unmarked = {name: True for name in (reached, *held) if stages[name].stays and holding[name] != MARKED}
        stage = self.prevailing(reached, held)
        return Standing(stage, self.s.shown(stage), score, held, unmarked)

    def marked(self, me: Any) -> Any:
        unmarked = self.standing(me).unmarked
        return replace(me, **unmarked) if unmarked else me

    def prevailing(self, reached: str, held_now: list[str]) -> str:
        """A held stage beats the meter's, unless that is further out on its side, or darker and lasting."""
        if not held_now:
            return reached
        stages = self.s.stages
        held = next((name for name in held_now if stages[name].final), held_now[-1])
        darker = self.s.ranks[reached] > self.s.ranks[held]
        if stages[held].final:
            return held
        if stages[reached].final or (darker and (stages[reached].lasts or stages[reached].until)):
            return reached
        return reached if darker != (stages[held].shade in ("light", "bright")) else held
