"""A track's whole definition. A campaign stores it, so the file is not needed again."""

# ruff: noqa: RUF012  (msgspec gives each struct its own copy of an empty default)
import re
from functools import cached_property
from typing import Annotated, Any, get_args

from msgspec import Struct

from gloam import engine
from gloam.engine import limits
from gloam.engine.amounts import Expression, Sides, Worth, span
from gloam.engine.display import Shade
from gloam.engine.kinds import Choice, Flag, Kind, Number, Text, Texts
from gloam.engine.params import Param, Rows
from gloam.engine.words import label
from gloam.rules.track.arguments import Words, argument
from gloam.rules.track.kinds import (
    Amounts,
    Event,
    Few,
    Lines,
    Name,
    Named,
    NumberOrFlag,
    Section,
    Sentences,
    Valued,
    identifier,
)
from gloam.rules.track.steps import Step, answers_in, steps_of

VALUED = ("options", "attributes", "meters", "stages", "derived", "lists", "tallies")
"""The headings whose rows a formula can read. No two of these rows may have the same name."""
SHADES: tuple[Shade, ...] = get_args(Shade)

Label = Annotated[str, Text("what it is called")]
Aliases = Annotated[tuple[str, ...], Texts("what else a party sheet may call it")]
Was = Annotated[str, Text("its name until now, so that characters keep what they have under it")]
Change = Annotated[dict[str, str], Amounts("what it adds to meters and attributes", dice=True)]
Clears = Annotated[str, Name("a meter that it returns to 0")]
Enters = Annotated[str, Name("a lasting stage that it puts the character in", "stages")]
Leaves = Annotated[str, Name("a lasting stage that it ends", "stages")]
Says = Annotated[str, Text("what the player is told")]
Needs = Annotated[str, Expression("a condition without which it is refused", None)]
Otherwise = Annotated[str, Text("the reason given when that condition fails")]

Summary = Annotated[str, Text("a few words for its button, on what its steps do")]
Takes = Annotated[tuple[str, ...], Lines("its arguments, such as amount: 1-4")]
Steps = Annotated[tuple[str, ...], Lines("what follows, in order")]
Usual = Annotated[
    tuple[str, ...], Lines("arguments that each get a button, such as amount=2; it then warns only of a fall")
]
Rare = Annotated[bool, Flag("it stays out of the way until it is used, or until what a move needs is so")]
Hidden = Annotated[bool, Flag("it is bookkeeping, so it stays off the working, cards and forms")]
Silent = Annotated[bool, Flag("the working leaves out its changes, and the card a list or a tally")]
Low = Annotated[int, Number("the least that a number may be", -limits.NUMBER)]
High = Annotated[int, Number("the most that a number may be", -limits.NUMBER)]


class OwnSetting(Struct, frozen=True, kw_only=True):
    default: Annotated[int | bool, NumberOrFlag("its value unless another is given")]
    label: Label = ""
    low: Low = 0
    high: High = limits.NUMBER

    def kind(self, help: str) -> Kind:
        return Flag(help) if isinstance(self.default, bool) else Number(help, self.low, self.high)


class Field(Struct, frozen=True, kw_only=True):
    label: Label = ""
    rare: Rare = False
    hidden: Hidden = False
    silent: Silent = False
    aliases: Aliases = ()
    was: Was = ""


class Attribute(Field, frozen=True, kw_only=True):
    default: Annotated[int | bool, NumberOrFlag("its value unless another is given")] = 0
    low: Low = 0
    high: High = limits.NUMBER
    counter: Annotated[bool, Flag("the card shows it, with plus and minus")] = False
    choices: Annotated[str, Text("words that it holds in place of a number, the default first")] = ""
    follows: Annotated[str, Expression("what it is, until it is given a value of its own", None)] = ""
    difference: Annotated[
        str, Name("the attribute that takes up a value given, so that it still follows", "attributes")
    ] = ""


class Gauge(Field, frozen=True, kw_only=True):
    start: Annotated[str, Expression("a new character's value", None)] = "0"
    low: Annotated[str, Expression("the bottom of the scale; empty for none", None)] = "0"
    high: Annotated[str, Expression("the top of the scale; empty for none", None)] = ""


class Derived(Struct, frozen=True, kw_only=True):
    value: Annotated[str, Expression("how it is worked out", None)]
    label: Label = ""
    hidden: Hidden = False


class Tallied(Field, frozen=True, kw_only=True):
    names: Annotated[tuple[str, ...], Texts("its members, if it is a family of like fields")] = ()
    default: Annotated[int, Number("what each member begins at")] = 0
    high: Annotated[int, Number("the most that each number may be")] = limits.NUMBER


class Results(Struct, frozen=True, kw_only=True):
    results: Annotated[tuple[str, ...], Lines("its results in order, or each after its numbers")] = ()
    label: Label = ""
    kept_in: Annotated[str, Name("the list in which a character keeps each result", "lists")] = ""
    repeats: Annotated[
        str, Choice("what becomes of a result that is kept already", ("stand", "reroll", "next"))
    ] = "stand"


class Habit(Struct, frozen=True, kw_only=True):
    steps: Annotated[tuple[str, ...], Lines("what is done in a game session, such as 3 nothing | 1 lie")] = ()


class Procedure(Struct, frozen=True, kw_only=True):
    steps: Steps = ()


class OwnClock(Struct, frozen=True, kw_only=True):
    label: Label = ""


class Level(Struct, frozen=True, kw_only=True):
    at: Annotated[str, Expression("the main meter's value from which it holds", None)] = ""
    shade: Annotated[Shade, Choice("how it is drawn and ranked", SHADES)] = "neutral"
    lasts: Annotated[bool, Flag("once entered, it stays until a move or a roll leaves it")] = False
    meaning: Annotated[str, Text("one sentence, said when someone enters it")] = ""
    effects: Annotated[tuple[str, ...], Sentences("what it does; a {formula} in one is worked out")] = ()
    when: Annotated[str, Expression("a condition on which it holds, whatever the meter", None)] = ""
    final: Annotated[bool, Flag("it is for good: no more moves, and no rolls at the end")] = False
    label: Annotated[str, Text("what it is called, if not by its name")] = ""
    until: Annotated[str, Event("the clock with which it ends, once entered", clocks=True)] = ""
    unless: Annotated[str, Expression("a condition on which the meter does not reach it", None)] = ""
    was: Was = ""

    @property
    def stays(self) -> bool:
        return self.lasts or self.final or bool(self.until)


class Outcome(Struct, frozen=True, kw_only=True):
    change: Change = {}
    clears: Clears = ""
    enters: Enters = ""
    leaves: Leaves = ""
    says: Says = ""
    steps: Steps = ()


Passed = Annotated[
    Outcome, Section("what follows a pass: any of change, clears, enters, leaves, says and steps", Outcome)
]


class Deed(engine.Deed, frozen=True, kw_only=True):
    amount: Annotated[str, Worth("what it is worth", None)] = "0"
    meter: Annotated[str, Name("the meter that takes the amount, if not the main one")] = ""
    needs: Needs = ""
    otherwise: Otherwise = ""
    change: Change = {}
    clears: Clears = ""
    enters: Enters = ""
    leaves: Leaves = ""
    says: Says = ""
    worth: Summary = ""
    takes: Takes = ()
    steps: Steps = ()
    usual: Usual = ()
    rare: Rare = False

    def counts(self) -> str:
        return self.meter

    def bounds(self) -> tuple[int, int] | None:
        has_no_price = self.amount == "0" and (self.takes or self.steps or self.change)
        return None if has_no_price else span(self.amount)


class Spend(Outcome, frozen=True, kw_only=True):
    label: Label = ""
    cost: Annotated[dict[str, str], Amounts("what the character must have, and pays")] = {}
    needs: Needs = ""
    otherwise: Otherwise = ""
    yields: Annotated[str, Expression("a number to use in play, such as a bonus", None, True)] = ""
    worth: Summary = ""
    takes: Takes = ()
    usual: Usual = ()
    rare: Rare = False


class Roll(Struct, frozen=True, kw_only=True):
    on: Annotated[str, Event("what calls for it")]
    die: Annotated[int, Sides("sides of the die; 0 for no roll", 0)] = 0
    count: Annotated[int, Number("how many dice are added up", 1, limits.DICE)] = 1
    label: Label = ""
    meter: Annotated[str, Name("the number that it follows, if not the main meter", "numbers", True)] = ""
    when: Annotated[str, Expression("a condition without which it is left out", None)] = ""
    at_least: Annotated[str, Expression("the lowest roll that passes; empty if all do", None)] = ""
    passed: Passed = Outcome()
    failed: Annotated[Outcome, Section("what follows a failure, likewise", Outcome)] = Outcome()
    at: Annotated[tuple[str, ...], Lines("the values that a rise or a fall must reach")] = ()
    every: Annotated[int, Number("each multiple of this, in place of one number")] = 0
    steps: Steps = ()


class Settings(engine.Settings, frozen=True, kw_only=True, dict=True):
    title: Annotated[str, Text("what the track is called")] = ""
    main_meter: Annotated[
        str, Name("the meter that stages and forecasts follow, if not the first", or_derived=True)
    ] = ""
    keep_order: Annotated[
        bool, Flag("a stage goes before those written above it, even if it begins lower")
    ] = False
    options: Annotated[dict[str, OwnSetting], Valued("the track's own settings", OwnSetting, "default")] = {}
    attributes: Annotated[
        dict[str, Attribute], Valued("what a character has besides meters", Attribute, "default")
    ] = {}
    meters: Annotated[dict[str, Gauge], Named("the scores that deeds move", Gauge)] = {}
    stages: Annotated[dict[str, Level], Named("the stages, and where each begins", Level, "at")] = {}
    deeds: Annotated[dict[str, Deed], Rows("the deeds, which the GM records", Deed, "amount")] = {}
    spends: Annotated[dict[str, Spend], Rows("what players may spend on", Spend)] = {}
    rolls: Annotated[dict[str, Roll], Few("the rolls that the rules call for", Roll)] = {}
    derived: Annotated[dict[str, Derived], Named("values that are worked out", Derived, "value")] = {}
    lists: Annotated[dict[str, Field], Named("lists of names that a character keeps", Field, "label")] = {}
    tables: Annotated[dict[str, Results], Named("tables of results", Results, "results")] = {}
    habits: Annotated[dict[str, Habit], Few("ready-made habits for forecasts", Habit, "steps")] = {}
    tallies: Annotated[dict[str, Tallied], Named("a number for each of some names", Tallied, "label")] = {}
    procedures: Annotated[
        dict[str, Procedure], Few("steps that several moves and rolls use", Procedure, "steps")
    ] = {}
    clocks: Annotated[dict[str, OwnClock], Named("the track's own clocks", OwnClock, "label")] = {}
    card: Annotated[
        tuple[str, ...], Lines("lines for a character's card, each perhaps after “if TEST:”")
    ] = ()
    edition: Annotated[int, Number("which edition of the track this is", 1)] = 1
    chosen: dict[str, int | bool] = {}  # the options that are not at their default
    # False for a track that Gloam 1.1.0 or earlier stored, which must play and verify as it always did.
    strict: bool = False

    @cached_property
    def main(self) -> str:
        return self.main_meter or next(iter(self.meters), "")

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Each stage's place, from the lightest shade to the darkest, and then in the order written."""
        by_shade = sorted(self.stages, key=lambda name: SHADES.index(self.stages[name].shade))
        return {name: rank for rank, name in enumerate(by_shade)}

    @cached_property
    def final_stages(self) -> list[str]:
        return [name for name in self.ranks if self.stages[name].final]

    @cached_property
    def option_values(self) -> dict[str, int]:
        return {name: self.chosen.get(name, option.default) for name, option in self.options.items()}

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        """The fields that a change can add to."""
        counted = (n for n, row in self.attributes.items() if type(row.default) is int and not row.choices)
        return (*self.meters, *counted)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {**self.meters, **self.attributes, **self.lists, **self.tallies}

    @cached_property
    def taken(self) -> frozenset[str]:
        """Every name that the track gives to something that formulas read."""
        return frozenset((*self.fields, *self.options, *self.stages, *self.derived))

    @cached_property
    def moves(self) -> dict[str, Deed | Spend]:
        return {**self.deeds, **self.spends}

    @cached_property
    def all_rolls(self) -> dict[str, Roll]:
        """The track's rolls, after one for each stage that ends with a clock. No row can have their names."""
        ending = {}
        for name, stage in self.stages.items():
            if stage.until:
                ending[f"until {name}"] = Roll(on=stage.until, when=name, steps=(f"leave {name}",))
            if stage.until == "day":
                ending[f"until {name} by the month"] = Roll(on="month", when=name, steps=(f"leave {name}",))
        return ending | self.rolls

    def arguments(self, move: Deed | Spend) -> list[Param]:
        families = tuple((name, row.names) for name, row in self.tallies.items() if row.names)
        return [argument(line, families) for line in move.takes]

    def fields_named(self, param: Param | None) -> dict[str, str]:
        """For an argument such as `endurance or cool`, the number that each word names. Otherwise empty."""
        if not (self.strict and param and isinstance(param.kind, Words)):
            return {}
        named = {word: identifier(word) for word in param.kind.options}
        return named if set(named.values()) <= {*self.numbers, *self.derived, *self.options} else {}

    @cached_property
    def all_arguments(self) -> list[Param]:
        return list(dict.fromkeys(one for move in self.moves.values() for one in self.arguments(move)))

    @cached_property
    def answers(self) -> dict[str, dict[str, None]]:
        """The names of each question's answers, in order."""
        outcomes = (one for roll in self.rolls.values() for one in (roll.passed, roll.failed))
        rows = (*self.moves.values(), *self.rolls.values(), *self.procedures.values(), *outcomes)
        return answers_in(line for row in rows for line in row.steps)

    def label_of(self, name: str) -> str:
        """What a field, an option or a derived value is called."""
        row = self.fields.get(name) or self.derived.get(name) or self.options.get(name)
        return (row and row.label) or label(name)

    def new_names(self, old: "Settings") -> dict[str, str]:
        """The new name of each field or stage that is renamed. A `was` that `old` had too is ignored."""
        before, now = (dict[str, Field | Level](**s.fields, **s.stages) for s in (old, self))
        # A draft may still go by the name before the last.
        known = {row.was: name for name, row in before.items() if name not in now} | {n: n for n in before}
        changed = (name for name, row in now.items() if name not in before or row.was != before[name].was)
        pairs = ((known.get(identifier(now[name].was or name)), name) for name in changed)
        return {was: name for was, name in pairs if was and was != name}

    def shows_values(self, words: str) -> bool:
        """Whether a key's words have one of the track's names in braces. Any other braces are mere text."""
        return self.strict and not self.taken.isdisjoint(re.findall(r"\w+(?=[^{}]*\})", words.casefold()))

    def path_of(self, move: str) -> str:
        return f"{'deeds' if move in self.deeds else 'spends'}.{move}"

    def meter_of(self, deed: Deed) -> str:
        """The meter that takes a deed's amount. If the main value is derived, the default is the first."""
        return deed.meter or (next(iter(self.meters), "") if self.main in self.derived else self.main)

    def procedure(self, name: str) -> tuple[Step, ...]:
        return steps_of(self.procedures[name].steps, f"procedures.{name}", strict=self.strict)

    def for_good(self, me: Any) -> str | None:
        """Why a character in a final stage can make no move."""
        for name in self.final_stages:
            if getattr(me, name):
                return f"{self.shown(name)} for good, so makes no more moves."
        return None

    def shown(self, stage: str) -> str:
        return self.stages[stage].label or stage

    def rolls_on(self, event: str, meter: str = "") -> list[str]:
        return [
            name
            for name, roll in self.all_rolls.items()
            if roll.on == event and (not meter or (roll.meter or self.main) == meter)
        ]
