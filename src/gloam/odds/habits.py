"""What a character tends to do in a game session, and its file. Habits are text, for any rules to play."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct

from gloam.engine.clocks import TICKS
from gloam.engine.kinds import Text, spelled
from gloam.engine.limits import NUMBER, RULES_BYTES
from gloam.engine.lines import split_words
from gloam.engine.refusal import Refusal, TooMuch, quoted, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, listing, nearest, pick
from gloam.odds import limits
from gloam.rules.files import parse_toml, read_text


class Alternative(Struct, frozen=True):
    """Each of `do` is a move as it is typed after a name, or a clock such as `next month`."""

    do: tuple[str, ...] = ()
    weight: float = 1


Step = tuple[Alternative, ...]  # one of them happens, by weight


class Habits(Struct, frozen=True):
    source: str  # where they come from, as a phrase
    steps: tuple[Step, ...]
    assume: dict[str, Any] = {}  # as typed; the rule set's outlook checks them
    each: str | None = None  # a clock that ends each pass of the steps, where no game session does
    is_ready_made: bool = False

    @property
    def period(self) -> str:
        return self.each or "game session"


def ready_made(rules: AnyRules, name: str) -> Habits:
    known = rules.habits()
    name = pick(name, {name: name for name in known}, "habit")
    verbs = {*rules.move_words(), "next"}  # a deed that house rules have removed does nothing
    steps = [
        tuple(
            [
                Alternative((act,) if act.partition(" ")[0] in verbs else (), weight)
                for act, weight in step.items()
            ]
        )
        for step in known[name]
    ]
    assume = rules.outlook().ready_assumptions(name)
    return Habits(f"the ready-made {name} habits", tuple(steps), assume, is_ready_made=True)


def acts_in_words(acts: Iterable[str]) -> str:
    """Lists acts as `lie ×2, theft`."""
    runs = [(act, len([*same])) for act, same in groupby(acts)]
    return ", ".join(act if count == 1 else f"{act} ×{count}" for act, count in runs) or "nothing"


def as_toml(habits: Habits) -> str:
    import tomlkit

    document = tomlkit.document().add(tomlkit.comment(f"From {habits.source}."))
    if habits.each:
        document["each"] = habits.each
    if habits.assume:
        document["assume"] = habits.assume
    steps = tomlkit.aot()
    for step in habits.steps:
        options = tomlkit.array().multiline(True)
        for option in step:
            options.append(tomlkit.inline_table().add("weight", option.weight).add("do", list(option.do)))
        steps.append({"one_of": options})
    return tomlkit.dumps(document.add("step", steps) if steps else document)


class HabitsFile(Struct, frozen=True):
    """`rules` and `character` are the words that `new` and `add` take. Either may be empty."""

    rules: tuple[str, ...]
    character: tuple[str, ...]
    habits: Habits


def is_file_name(word: str) -> bool:
    return "." in word or "/" in word or "\\" in word


def read_habits(path: Path) -> HabitsFile:
    return parse_habits(read_text(path, RULES_BYTES), path.name)


def parse_habits(text: str, file_name: str) -> HabitsFile:
    """Checks the file's shape. Its moves are checked when they meet a rule set."""
    with refused_within(file_name, usage="bad-file"):
        document = _keyed(parse_toml(text), "rules", "character", "each", "assume", "step")
        if not document:
            raise Refusal("bad-file", 'It is empty. Give rules = "ID", and a [[step]] for each habit.')
        assume = document.get("assume", {})
        if not isinstance(assume, dict):
            raise Refusal("bad-file", "assume is a heading. Write [assume], and the assumptions below it.")
        steps = _as_list(document.get("step", []), "step")
        habits = Habits(
            Text("").read(file_name, "Its name"),
            tuple(_step(step, n) for n, step in enumerate(steps, 1)),
            assume,
            _each_clock(document.get("each", "session")),
        )
        return HabitsFile(
            _rules_words(document.get("rules", "")), _fields(document.get("character", "")), habits
        )


def read_weight(given: object, what: str = "weight") -> float:
    try:
        weight = float(str(given).replace(",", ".") if isinstance(given, str | int | float) else "nan")
    except ValueError:
        weight = -1
    if not 0 <= weight <= NUMBER or (isinstance(given, str) and len(given.partition(",")[2]) == 3):
        raise Refusal("bad-value", f"{what} cannot be {quoted(given)}: it takes a number such as 3 or 0.5.")
    return int(weight) if weight.is_integer() else weight


def _keyed(table: object, *known: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise Refusal("bad-file", f'{quoted(table)} stands where a table should. Write {{ do = "MOVE" }}.')
    names, found = {fold_word(name): name for name in known}, {}
    for key, value in table.items():
        name = names.get(fold_word(key))
        if name is None:
            hint = nearest(key, known) or f" Use {listing(known, 'or')}."
            raise Refusal("bad-file", f"{quoted(key)} means nothing here.{hint}")
        if name in found:
            raise Refusal("bad-file", f"{name} is given twice. Keep one.")
        found[name] = value
    return found


def _as_list(given: object, key: str, most: int = limits.STEPS) -> list[Any]:
    items = given if isinstance(given, list) else [given]
    if len(items) > most:
        raise TooMuch(f"{key} has {len(items):,} items. Keep it to {most:,}.")
    return items


def _each_clock(given: object) -> str | None:
    clock = pick(Text("").read(given, "each"), {name: name for name in ("session", *TICKS)}, "clock")
    return clock if clock in TICKS else None


def _rules_words(given: object) -> tuple[str, ...]:
    text = Text("").read(given, "rules")
    return (text,) if text.casefold().endswith(".toml") else tuple(split_words(text))


def _fields(given: object) -> tuple[str, ...]:
    if not isinstance(given, dict):
        return tuple(split_words(Text("").read(given, "character")))
    words = []
    for field, value in given.items():
        if isinstance(value, dict):
            words += [f"{field}.{key}={spelled(part)}" for key, part in value.items()]
        else:
            words.append(f"{field}={spelled(value)}")
    return tuple(words)


def _step(given: object, number: int) -> Step:
    with refused_within(f"step {number}"):
        step = _keyed(given, "do", "next", "one_of")
        if "one_of" not in step:
            return (_alternative(step),)
        if len(step) > 1:
            raise Refusal("bad-file", "one_of stands alone. Move the rest to a [[step]] of its own.")
        return tuple(
            _alternative(_keyed(one, "weight", "do", "next")) for one in _as_list(step["one_of"], "one_of")
        )


def _alternative(option: dict[str, Any]) -> Alternative:
    acts = [Text("").read(act, "do") for act in _as_list(option.get("do", []), "do", limits.ACTS)]
    if "next" in option:
        acts.append(f"next {Text('').read(option['next'], 'next')}")
    return Alternative(tuple(filter(None, acts)), read_weight(option.get("weight", 1)))
