"""The rule set that plays whatever its settings define."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, Self
from weakref import WeakValueDictionary

from msgspec import json
from msgspec.structs import asdict, replace

from gloam.engine import state
from gloam.engine.branches import Middling
from gloam.engine.clocks import TICKS, Tick
from gloam.engine.dice import Die
from gloam.engine.display import Distance, Meter, Stage
from gloam.engine.moves import Move
from gloam.engine.outlook import Outlook
from gloam.engine.params import Param, Params, by_name, overlay, read_values
from gloam.engine.questions import Question
from gloam.engine.refusal import Disallowed, Message, Nonsense, Refusal
from gloam.engine.ruleset import RuleSet
from gloam.engine.turn import Turn
from gloam.engine.words import fold_word, label
from gloam.rules.catalogue import STRICT
from gloam.rules.track import card, forecasting, moves
from gloam.rules.track import settings as definition
from gloam.rules.track.character import character_type
from gloam.rules.track.checks import RESERVED_SETTINGS, check_track
from gloam.rules.track.crossing import crossings
from gloam.rules.track.program import Program
from gloam.rules.track.questions import ANSWER
from gloam.rules.track.run import Run, unanswered
from gloam.rules.track.sheet import Sheet

_PROGRAMS: WeakValueDictionary[bytes, Program] = WeakValueDictionary()


class Track(RuleSet[definition.Settings, Any, state.Table]):
    id = "track"
    title = "A track of your own"
    summary = "Meters, stages, deeds and rolls, written in a TOML file."
    Settings = definition.Settings
    Table = state.Table

    def __init__(self, settings: definition.Settings) -> None:
        super().__init__(settings)
        self._sheet = Sheet(settings)
        self.program = Program(self._sheet)
        self.score_name = main = settings.main
        has_main = main in settings.meters or main in settings.derived
        self.title = settings.title or (settings.label_of(main) if has_main else self.title)
        self.stages = tuple(
            Stage(settings.shown(name), settings.stages[name].shade, settings.stages[name].meaning)
            for name in settings.ranks
        )
        self.Character = character_type(settings)
        self.in_effects = card.fields_on_card(settings)

    @classmethod
    @lru_cache(maxsize=32)
    def from_json(cls, settings: bytes) -> Self:
        """No move reads a setting such as `dice`, so tracks that differ only in those share one program."""
        rules = cls(json.decode(settings, type=cls.Settings))
        key = json.encode(replace(rules.settings, **asdict(state.Settings())))
        rules.program = _PROGRAMS.setdefault(key, rules.program)
        return rules

    # Settings

    @cached_property
    def _options(self) -> Params:
        return by_name(
            Param(name, option.kind(option.label or label(name)), option.default)
            for name, option in self.settings.options.items()
            if name not in RESERVED_SETTINGS  # refused by `check_settings`
        )

    @property
    def setting_params(self) -> Params:
        own = {name: one for name, one in super().setting_params.items() if name not in self._options}
        return {**self._options, **own}

    def setting_values(self) -> dict[str, Any]:
        own = {name: value for name, value in super().setting_values().items() if name not in self._options}
        return self.settings.option_values | own

    def changed(self, changes: Mapping[str, object]) -> Self:
        # Options are declared first, so that one file can both declare an option and set it.
        declarations = {key: value for key, value in changes.items() if fold_word(key) == "options"}
        declared = type(self)(overlay(self.settings, declarations))
        rest = {key: value for key, value in changes.items() if key not in (*declarations, STRICT)}
        values = read_values(declared.setting_params, rest, "setting", declared.settings)
        chosen = {}
        for name, option in declared._options.items():
            value = values.pop(name, self.settings.chosen.get(name))
            if value is not None and option.kind.read(value, name) != option.default:
                chosen[name] = value
        strict = self.settings.strict or STRICT in changes
        return type(self)(replace(declared.settings, chosen=chosen, strict=strict, **values))

    def check_settings(self) -> None:
        check_track(self.settings)
        forecasting.check_habits(self)
        try:
            self.create({})
        except Refusal as refusal:
            cause = "A character with the default attributes cannot be added: "
            raise Nonsense(Message(cause, refusal.text)) from None

    def warnings(self) -> list[str]:
        found: list[str] = []
        with suppress(Refusal):  # a stored track plays even if today's checks would refuse it
            found += check_track(self.settings)
        found += forecasting.habit_warnings(self)
        with suppress(Refusal):
            found += crossings(self._sheet, self.create({}))
        if not self.settings.strict:
            try:
                check_track(replace(self.settings, strict=True))
            except Refusal as refusal:
                cause = "These rules play as they always have, but a file of them would now be refused"
                found.append(f"{cause}: {refusal}")
        return found

    # Characters

    def _run_rolls(self, me: Any, event: str, values_for: Callable[[str], dict[str, int]]) -> Any:
        """Runs the rolls on `add` or `set`. `values_for` gives what a roll can read of its meter's change."""
        s = self.settings
        agenda = [(name, 0, values_for(s.rolls[name].meter or s.main)) for name in s.rolls_on(event)]
        return Run(self.program, Turn(Middling(), self.Table()), "", {}, agenda).through(me)

    def create(self, values: Mapping[str, Any]) -> Any:
        me = self._sheet.filled(self.Character(**{**dict.fromkeys(self.settings.meters), **values}))
        me = self._sheet.settled(self._sheet.followed(me, but=self.settings.meters))
        return self.settle(self._run_rolls(me, "add", lambda _: {}))

    def new_names(self, old: Any) -> Mapping[str, str]:
        return self.settings.new_names(old.settings)

    def carried_over(self, me: Any, old: Any) -> Any:
        names = self.new_names(old)
        held = {name: value for name, value in asdict(me).items() if name not in names}
        held |= {new: getattr(me, was) for was, new in names.items() if hasattr(me, was)}
        held["_following"] = tuple(names.get(name, name) for name in me._following)
        return self.Character(**{name: held[name] for name in held.keys() & self.Character.__struct_fields__})

    def settle(self, me: Any) -> Any:
        if me._waiting and not self.program.fits(me._waiting):
            raise Disallowed("has a question waiting that these rules do not ask. Answer it first.")
        me = self._sheet.followed(self._sheet.filled(me), but=self.settings.meters)
        me = self._run_rolls(me, "set", lambda _: {"gain": 0, "loss": 0, "stepped": False})
        return self._sheet.settled(me)

    def edit(self, me: Any, values: Mapping[str, Any]) -> Any:
        return self.edit_by_hand(me, values, ())

    def edit_by_hand(self, me: Any, values: Mapping[str, Any], shifted: Collection[str]) -> Any:
        """A meter that is not named follows its bounds, as when Wisdom drops below the score."""
        sheet, before = self._sheet, self._sheet.filled(me)
        if me._waiting and not self.program.fits(me._waiting):  # the rules changed while they were retired
            me = replace(me, _waiting=None)
        edited = sheet.followed(sheet.filled(replace(sheet.given(me, *values), **values)), but=values)

        def change_of(name: str) -> dict[str, int]:
            value = sheet.worked_out(name)
            by = value.function(edited) - value.function(before)
            return {"gain": max(0, by), "loss": max(0, -by), "stepped": not value.fields.isdisjoint(shifted)}

        kept = {name: getattr(edited, name) for name in values}
        return sheet.settled(replace(self._run_rolls(edited, "set", change_of), **kept))

    def shifted(self, me: Any, field: str, by: int) -> dict[str, Any]:
        return super().shifted(self._sheet.filled(me), field, by)

    def deciding_fields(self, me: Any) -> Sequence[str]:
        s, read = self.settings, self._sheet.deciding.fields
        numbers = {name: self.fields[name].kind for name in s.numbers if not s.fields[name].hidden}
        return [
            name
            for name, kind in numbers.items()
            if (name in read and kind.counter if kind.rare else name in read or name in s.meters)
        ]

    def maximums(self) -> Mapping[str, str]:
        s = self.settings
        tops = {name: row.high for name, row in s.meters.items() if row.high or name == s.main}
        return {name: top if top in s.attributes else "" for name, top in tops.items()}

    def bounds(self, me: Any, field: str) -> tuple[int, int]:
        return self._sheet.bounds(me, field)

    def stage(self, me: Any) -> str:
        return self._sheet.standing(me).shown

    def score(self, me: Any) -> int:
        return self._sheet.standing(me).score

    def is_setback(self, me: Any, ended: Any) -> bool:
        change = self.score(ended) - self.score(me)
        return len(self._sheet.thresholds(me)) > 1 and change * self._sheet.darkward(me) > 0

    def derived(self, me: Any) -> dict[str, Any]:
        return {name: self._sheet.worked_out(name).function(me) for name in self.settings.derived}

    def sheet(self, me: Any) -> dict[str, Any]:
        return super().sheet(self._sheet.filled(me))

    # What an interface draws

    @cached_property
    def labels(self) -> Mapping[str, str]:
        s = self.settings
        rows = s.fields | s.derived
        fields = {name: "" if row.hidden else s.label_of(name) for name, row in rows.items()}
        return {name: row.label or label(name) for name, row in s.clocks.items()} | fields

    def editable(self, me: Any) -> dict[str, Any]:
        return {name: value for name, value in super().editable(me).items() if self.labels.get(name) != ""}

    def counters(self, me: Any) -> list[str]:
        rows, fields = self.settings.fields, self.fields
        shown = (name for name in super().counters(me) if not rows[name].hidden)
        return [name for name in shown if not (rows[name].rare and getattr(me, name) == fields[name].default)]

    def meter(self, me: Any) -> Meter:
        return card.meter(self._sheet, self._sheet.filled(me))

    def distances(self, me: Any) -> list[Distance]:
        return card.distances(self._sheet, self._sheet.filled(me))

    def die(self, why: str, sides: int) -> Die:
        """A die for one part of an argument, such as `on_fail`, is labelled with the whole: `loss`."""
        wholes = (one.name for one in self.settings.all_arguments if why.replace(" ", "_") in one.kind.parts)
        return Die(why, sides, label=next(wholes, "").replace("_", " "))

    def announced_effects(self, me: Any) -> list[str]:
        return card.effects(self._sheet, self._sheet.filled(me))

    def effects(self, me: Any) -> list[str]:
        me = self._sheet.filled(me)
        return [*card.effects(self._sheet, me), *card.own_lines(self._sheet, me)]

    # Moves

    def list_moves(self) -> Iterator[Move]:
        return moves.list_moves(self.program)

    def is_offered(self, me: Any, move: Move) -> bool:
        if move.name not in self.settings.moves:
            return False  # a question is answered where it is shown
        return not move.rare or bool(self.settings.moves[move.name].needs and not self.why_not(me, move))

    def play(self, turn: Turn[Any], me: Any, move: Move, arguments: Mapping[str, Any]) -> Any:
        if move.name == ANSWER and self.settings.answers:
            return super().play(turn, me, move, arguments)
        if me._waiting:
            me = unanswered(self.program, turn, me)
        if move.needs and (reason := move.needs(me)):
            raise Disallowed(reason)
        return Run(self.program, turn, move.name, {**arguments}, [("", 0, {})]).make(me)

    def pending(self, me: Any) -> Question | None:
        return moves.question(self.program, me) if me._waiting and self.program.fits(me._waiting) else None

    def unanswered(self, turn: Turn[Any], me: Any) -> Any:
        return unanswered(self.program, turn, me)

    # Time

    def _on(self, turn: Turn[Any], me: Any, rolls: list[tuple[str, Callable[[Any], int]]]) -> Any:
        if me._waiting:
            me = self.unanswered(turn, me)
        for _, when in rolls:
            if when(me):  # most rolls of most clocks have nothing to do
                return Run(self.program, turn, "", {}, [(name, 0, {}) for name, _ in rolls]).through(me)
        return me

    def _in_session(self, turn: Turn[Any], me: Any, event: str) -> Any:
        rolls = self.program.on_time.get(event)
        if rolls and (me.npc or me.absent or self.settings.for_good(me)):
            rolls = [one for one in rolls if one[0] not in self.settings.rolls]  # a stage still ends
        return self._on(turn, me, rolls) if rolls else me

    def start(self, turn: Turn[Any], me: Any) -> Any:
        return self._in_session(turn, me, "start")

    def end(self, turn: Turn[Any], me: Any) -> Any:
        return self._in_session(turn, self.unanswered(turn, me) if me._waiting else me, "end")

    def tick(self, turn: Turn[Any], me: Any, tick: Tick) -> Any:
        return self.pass_time(turn, me, (tick,))

    def pass_time(self, turn: Turn[Any], me: Any, ticks: Iterable[Tick]) -> Any:
        on_time = self.program.on_time
        for tick in ticks:
            if tick in on_time:
                me = self._on(turn, me, on_time[tick])
            if tick == "month" and "year" in on_time:
                me = replace(me, _months=(me._months + 1) % len(TICKS["year"]))
                me = me if me._months else self._on(turn, me, on_time["year"])
        return me

    @cached_property
    def ticks(self) -> Mapping[str, tuple[Tick, ...]]:
        return TICKS | {name: (name,) for name in self.settings.clocks}

    def clocks(self) -> tuple[Tick, ...]:
        """Leaves out `month` if its rolls only repeat those of `day`."""
        rolls = self.settings.all_rolls.values()
        daily = [(one.when, one.steps) for one in rolls if one.on == "day" and one.steps]
        events = (one.on for one in rolls if one.on != "month" or (one.when, one.steps) not in daily)
        heeded = {"month" if event == "year" else event for event in events}
        return tuple(clock for clock in self.ticks if clock in heeded)

    # Forecasts and the demo

    def outlook(self) -> Outlook[definition.Settings]:
        return forecasting.TrackOutlook(self, self.program)

    def habits(self) -> Mapping[str, Sequence[Mapping[str, int]]]:
        return self._habits

    @cached_property
    def _habits(self) -> Mapping[str, Sequence[Mapping[str, int]]]:
        return forecasting.habits(self, self._sheet)

    def demo(self) -> str:
        return forecasting.demo(self, self._sheet)
