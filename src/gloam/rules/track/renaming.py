"""Renaming a row of a track, with everything that reads it.

The same word can be a name in one place and mere wording in the next. So each time that it occurs, a
stand-in takes its place, and the reader of that kind of text says whether it then finds the stand-in.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gloam.engine.amounts import Expression, formula
from gloam.engine.formula import FACE
from gloam.engine.params import Rows, struct_params
from gloam.engine.refusal import Refusal, WayOut, quoted, refused_within
from gloam.engine.words import fold_word
from gloam.rules.track.card import CARD_LINE
from gloam.rules.track.kinds import AFTER_A_MOVE, Amounts, Event, Name, Section, identifier, mistake
from gloam.rules.track.names import phrase_of
from gloam.rules.track.settings import VALUED, Habit, Settings
from gloam.rules.track.steps import PLACEHOLDER, Action, actions_of, split_off_words, steps_of
from gloam.rules.track.values import TEST_VALUES

Found = Iterator[tuple[str, str]]
"""Pairs of a use and a name. The use is `READ`, `SET`, `MOVE`, or a heading such as `tables`."""

READ, SET, MOVE = "read", "set", "move"
STAND_IN = "zqzqzq"
GIVEN_TO_STEPS = {*TEST_VALUES, *(name for names in AFTER_A_MOVE.values() for name in names), "amount", FACE}


def renamed(s: Settings, table: str, old: str, typed: str) -> Settings:
    kind = struct_params(Settings)[table].kind
    assert isinstance(kind, Rows)
    if fold_word(typed) == fold_word(old):
        return s
    with refused_within(WayOut(field=f"{table}.{old}")):
        new = kind.new_name(typed, "Its name")
    changed: Settings = _Renaming(s, table, old, new).row(s)
    rows = {new if name == old else name: row for name, row in getattr(changed, table).items()}
    if hasattr(row := rows[new], "was"):
        rows[new] = replace(row, was="" if row.was == new else row.was or old)
    chosen = {new if (table, name) == ("options", old) else name: one for name, one in s.chosen.items()}
    return replace(changed, **{table: rows}, chosen=chosen)


def _any_spelling(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b{'[-_ ]'.join(map(re.escape, fold_word(name).split('-')))}\b")


class _Renaming:
    def __init__(self, s: Settings, table: str, old: str, new: str) -> None:
        self.s, self.table, self.old, self.new = s, table, old, new
        self.of = READ if table in VALUED else MOVE if table in ("deeds", "spends") else table
        self.occurrences, self.new_occurrences = _any_spelling(old), _any_spelling(new)
        arguments = [name for one in s.all_arguments for name in (one.name, *one.kind.parts)]
        self.naming = {one.name for one in s.all_arguments if old in s.fields_named(one).values()}
        in_use = {READ: (*s.taken, *arguments, *s.answers), MOVE: s.moves}.get(self.of, getattr(s, table))
        if fold_word(new) in map(fold_word, in_use):
            raise self.in_use("")

    def in_use(self, text: str) -> Refusal:
        cause = f"that name is in use already{text and f', in {quoted(text)}'}"
        return mistake(f"{self.table}.{self.old}", f"cannot be called {self.new}: {cause}. Choose another.")

    def row(self, row: Any) -> Any:
        readers: dict[str, Callable[[str], Found]] = {"takes": self.argument}
        readers |= {"usual": self.pairs, "results": self.result, "card": self.card}
        readers |= {"steps": self.habit if isinstance(row, Habit) else self.step, "at": self.formula}
        readers |= dict.fromkeys(("effects", "says", "otherwise"), self.words)
        values: dict[str, Any] = {}
        for key, param in struct_params(type(row)).items():
            kind, value = param.kind, getattr(row, key)
            if isinstance(kind, Rows):
                values[key] = {name: self.row(one) for name, one in value.items()}
            elif isinstance(kind, Section):
                values[key] = self.row(value)
            elif isinstance(kind, Amounts):
                values[key] = {self.name(n, READ): self.text(one, self.formula) for n, one in value.items()}
            elif isinstance(kind, Name):
                values[key] = self.name(value, "clocks" if isinstance(kind, Event) else READ)
            elif read := self.formula if isinstance(kind, Expression) else readers.get(key):
                if isinstance(value, str):
                    values[key] = self.text(value, read)
                else:
                    values[key] = tuple(self.text(one, read) for one in value)
        return replace(row, **values)

    def name(self, name: str, of: str) -> str:
        return self.new if (of, name) == (self.of, self.old) else name

    def text(self, text: str, read: Callable[[str], Found]) -> str:
        def found(text: str) -> set[tuple[str, str]]:
            names = set[tuple[str, str]]()
            with suppress(Refusal):  # the checks will report it
                names.update((of, identifier(name)) for of, name in read(text))
            return names

        if not (self.occurrences.search(text) or self.new_occurrences.search(text)):
            return text
        names = found(text)
        if self.of == READ and (READ if self.new in GIVEN_TO_STEPS else SET, self.new) in names:
            raise self.in_use(text)
        if (self.of, identifier(self.old)) not in names:
            return text

        def spelled(one: re.Match[str]) -> str:
            is_name = (self.of, STAND_IN) in found(text[: one.start()] + STAND_IN + text[one.end() :])
            return self.new if is_name else one[0]

        return self.occurrences.sub(spelled, text)

    # The readers

    def formula(self, text: str) -> Found:
        for phrase in map(phrase_of, formula(text).names if text else ()):
            word = phrase.word if phrase.name in self.naming else ""
            yield from ((READ, name) for name in (phrase.name, phrase.key, word))

    def words(self, text: str) -> Found:
        for one in PLACEHOLDER.findall(text):
            yield from self.formula(one)

    def card(self, line: str) -> Found:
        found = CARD_LINE.fullmatch(line)
        yield from (*self.formula(found[1] if found else ""), *self.words(line))

    def result(self, line: str) -> Found:
        words, steps = split_off_words(re.sub(r'^[^";]*?[:.) ] ?(?=")', "", line))
        yield from (*self.words(words), *self.actions(actions_of(steps, strict=True)))

    def step(self, line: str) -> Found:
        (step,) = steps_of((line,), "", strict=True)
        yield from (*self.formula(step.condition), *self.words(step.words), *self.actions(step.actions))

    def actions(self, actions: Iterable[Action]) -> Found:
        for action in actions:
            verb, text = action.verb, action.text
            of = {"do": "procedures", "look up": "tables"}.get(verb, READ)
            yield from ((of, name) for name in action.names)
            yield from ((SET, name) for name in action.names if verb == "=")
            yield from ((READ, key) for key in re.findall(r"\[(\w+)\]", action.member))
            yield from self.words(action.label)
            for name, condition in action.outcomes:
                yield from ((SET, name), *self.formula(condition))
            held = self.s.attributes.get(action.names[0]) if action.names else None
            if verb in ("say", "explain", "refuse") or text.startswith('"'):
                yield from self.words(text)
            elif not (held and held.choices):
                yield from self.formula(text)

    def argument(self, line: str) -> Found:
        name, _, kind = line.partition("(")[0].casefold().partition(":")
        words = re.split(r" or |[,|=]", kind.strip().removeprefix("optional "))
        is_family = self.table == "tallies" and len(words) == 1 + ("=" in kind)
        for word in words if identifier(name) in self.naming else words[:is_family]:
            yield READ, word.partition("[")[0]

    def pairs(self, line: str) -> Found:
        pairs = re.findall(r"([\w-]+)=([\w-]+)", line)
        yield from ((READ, value) for name, value in pairs if identifier(name) in self.naming)

    def habit(self, line: str) -> Found:
        for verb, word in re.findall(r"(?:^|\|) ?(?:[0-9]+ )?([\w-]+) ?([\w-]*)", line):
            yield ("clocks", word) if verb == "next" else (MOVE, verb)
        yield from self.pairs(line)
