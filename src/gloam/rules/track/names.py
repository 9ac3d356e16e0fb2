"""Compiling the names in a track's formulas to Python that reads the character, `me`."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from keyword import iskeyword
from typing import Any, NamedTuple

from gloam.engine.amounts import formula
from gloam.engine.formula import Formula, Source
from gloam.engine.refusal import Refusal, quoted
from gloam.engine.words import figure, plainly
from gloam.rules.track import holdings
from gloam.rules.track.arguments import Words, words_of
from gloam.rules.track.kinds import identifier, wrong
from gloam.rules.track.settings import Settings
from gloam.rules.track.steps import PLACEHOLDER

_PHRASE = re.compile(r"(\w+)\((\w+)\)|(\w+) in (\w+)|(\w+)(?:\.(\w+)|\[(\w+)\])?")
_OF_A_TALLY: dict[str, Callable[..., int]] = {"total": sum, "most": max, "least": min}


class Compiled(NamedTuple):
    function: Callable[..., Any]
    work: int  # characters of formula, with those of whatever it reads
    fields: frozenset[str]  # all on which it depends


class Phrase(NamedTuple):
    name: str
    call: str = ""  # `size` in `size(powers)`, or `in`
    word: str = ""  # `light` in `side.light`
    key: str = ""  # `kind` in `seen[kind]`, or in `kind in seen`


@lru_cache(maxsize=2048)
def phrase_of(text: str) -> Phrase:
    found = _PHRASE.fullmatch(text)
    call, called, item, held, name, word, key = found.groups("") if found else [""] * 7
    return Phrase(called or held or name, "in" if held else call, word, item or key)


def filled_in(parts: list[str], *values: Callable[[], object]) -> str:
    def shown(value: Callable[[], object]) -> str:
        try:
            found = value()
        except Refusal:
            return "?"  # a division by zero must not stop the character from being shown
        return figure(int(found)) if isinstance(found, int) else plainly(found) or "none"

    return parts[0] + "".join(shown(value) + part for value, part in zip(values, parts[1:], strict=True))


class Names(Source):
    """`known` is what may be read. `worked_out` compiles a derived value, or whether a stage holds."""

    def __init__(self, s: Settings, known: Collection[str], worked_out: Callable[[str], Compiled]) -> None:
        super().__init__()
        self.s, self.known, self._worked_out = s, known, worked_out
        self.fields: set[str] = set()
        self.work = 0
        self.only_worded = False  # what is read now is only put into words, and so decides nothing
        self.matches = self.constant(holdings.is_item if s.strict else holdings.is_whole_item)
        self._codes: dict[str, str] = {}

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.constant(function)}({', '.join(arguments)})"

    def attribute(self, name: str) -> str:
        """A stored track is not checked again, so a name is checked here, where it enters the code."""
        if not re.fullmatch(r"[^\W\d_]\w*", name) or not name.isidentifier() or iskeyword(name):
            raise Refusal("bad-settings", f"{quoted(name)} cannot be a field's name. Choose another.")
        return name

    def field(self, name: str) -> str:
        self.fields.update(() if self.only_worded else (name,))
        return f"me.{self.attribute(name)}"

    # Formulas

    def name(self, name: str) -> str:
        return self._codes[name]

    def prepare(self, text: str, *, dice: bool = False, width: int = 1) -> Formula:
        """Checks a formula, and finds what its names read."""
        parsed = formula(text)
        self._codes = {name: code for name in parsed.names if (code := self.read(phrase_of(name)))}
        if self.s.strict:
            self._check_slips(parsed)
        known = self._codes if len(self._codes) == len(parsed.names) else self._usable(parsed)
        parsed.check(known, dice=dice, width=width)
        self.work += parsed.work
        return parsed

    def code(self, text: str, *, dice: bool = False, width: int = 1) -> str:
        return self.prepare(text, dice=dice, width=width).python(self)

    def _usable(self, parsed: Formula) -> list[str]:
        forms = ("{}", "size({})", "total({})", "most({})")
        names = [name for name in self.candidates() if not name.startswith("_")]
        spellings = [form.format(name) for name in names for form in forms]
        spellings += [f"{name}.{identifier(word)}" for name in names for word in self.options_of(name)]
        return list(dict.fromkeys([*self._codes, *(one for one in spellings if self.read(phrase_of(one)))]))

    def _check_slips(self, parsed: Formula) -> None:
        text = parsed.text.casefold()
        for chain in re.findall(r"\w+(?:-\w+)+", text):
            names = [*self.s.taken, *self.candidates()]
            for name in [*names, *(identifier(word) for one in names for word in self.options_of(one))]:
                if "_" in name and f"-{name.replace('_', '-')}-" in f"-{chain}-":
                    raise parsed.refusal(
                        f"would subtract in {chain}. Write the name as {name}, or put spaces round a minus."
                    )
        for name, sign, word in re.findall(r"(?<![\w.])(\w+) ?([=!])= ?(\w+)", text):
            if word in map(identifier, self.choices(name)):
                way = f"{'not ' * (sign == '!')}{name}.{word}"
                raise parsed.refusal(f"compares {name} as a number. To ask which it is, write {way}.")
        if re.search(r"(?<![^\W\d])d66\b", text):
            raise parsed.refusal("would roll a die of 66 sides. For tens and units, write 10 * d6 + d6.")
        if re.fullmatch(r"([0-9]*d)?[0-9]+ ?/ ?[0-9]*d[0-9]+", text):
            way = "`A if passed else B`"
            raise parsed.refusal(f"would divide. For a pass and a failure, write {way} in a step.")
        self.check_uses(parsed.text, as_condition=None)
        if parsed.picks_from_none:
            raise parsed.refusal("picks a face from no dice. For the larger of two values, write max(0, d6).")

    def check_uses(self, text: str, *, as_condition: bool | None) -> None:
        """Refuses text used as a number, and a choice that is never 0 used as a condition.

        `as_condition` is how the whole formula is used, or None if that may be either way.
        """
        parsed = formula(text)
        if not (self.s.strict and any(self.is_never_zero(one) or self.is_text(one) for one in parsed.names)):
            return
        asked, numbers = parsed.names_by_use(as_condition=parsed.is_condition or as_condition)
        for name in filter(self.is_never_zero, sorted(asked)):
            way = f"Ask which, as in {name}.{identifier(self.choices(name)[-1])}."
            raise parsed.refusal(f"takes {name} for a yes or no, and it is always yes. {way}")
        for name in filter(self.is_text, sorted(numbers)):
            way = f"Declare it as a number, as in `{name}: 1+`."
            raise parsed.refusal(f"counts with {name}, which is text. {way}")

    def is_never_zero(self, name: str) -> bool:
        choices = self.choices_of(name)
        return bool(choices and all(choices.worth().values()))

    def is_text(self, name: str) -> bool:
        return False

    def candidates(self) -> list[str]:
        return list(self.known)

    def choices_of(self, name: str) -> Words | None:
        return words_of(self.s.attributes[name].choices) if name in self.s.attributes else None

    def choices(self, name: str) -> tuple[str, ...]:
        """The words that an attribute or an argument can be."""
        choices = self.choices_of(name)
        return choices.options if choices else ()

    def options_of(self, name: str) -> tuple[str, ...]:
        return self.s.tallies[name].names if name in self.s.tallies else self.choices(name)

    def text(self, name: str) -> str | None:
        """Code for the words that a name stands for, to look up in a list or a tally."""
        return self.field(name) if name in self.known and self.choices_of(name) else None

    def chosen(self, value: str, choices: Words, word: str) -> str | None:
        """Code for whether a choice is `word`, or without a word, for the number that it stands for."""
        if not word:
            return f"{self.constant(choices.worth())}.get({value}, 0)"
        option = next((one for one in choices.options if identifier(one) == word), None)
        return option and f"({value} == {self.constant(option)})"

    def read(self, phrase: Phrase) -> str | None:
        """Code that reads a phrase, or None if it cannot be read here."""
        s, (name, call, word, _) = self.s, phrase
        if name not in self.known:
            return None
        if name in s.lists or name in s.tallies:
            return self._holding(phrase)
        if call == "given" and name in s.attributes and s.attributes[name].follows:
            return f"({self.constant(name)} not in me._following)"
        if (choices := self.choices_of(name)) and phrase == Phrase(name, word=word):
            return self.chosen(self.field(name), choices, word)
        if phrase != Phrase(name):
            return None
        if name in s.options:
            return self.constant(s.option_values[name])
        stage = s.stages.get(name)
        if name in s.fields or (stage and stage.stays and not (stage.at or stage.when)):
            return self.field(name)
        compiled = self._worked_out(name)
        self.fields.update(() if self.only_worded else compiled.fields)
        self.work += compiled.work
        return self.call(compiled.function, "me")

    def member(self, phrase: Phrase) -> str | None:
        """Code for the member of a list or a tally that a phrase names."""
        members = [*map(identifier, self.options_of(phrase.name))]
        if phrase.key:
            key = self.text(phrase.key)
            if key and members and {*members}.isdisjoint(map(identifier, self.choices(phrase.key))):
                way = f'Declare it in `takes` as "{phrase.key}: {phrase.name}".'
                raise wrong(f"{phrase.key} names no member of {phrase.name}. {way}")
            return key
        is_member = phrase.word and (phrase.word in members or not members)
        return self.constant(phrase.word.replace("_", " ")) if is_member else None

    def _holding(self, phrase: Phrase) -> str | None:
        held, member, is_list = self.field(phrase.name), self.member(phrase), phrase.name in self.s.lists
        if member:
            found = self.call(holdings.holds, held, member, self.matches)
            count = self.call(holdings.count_of, held, member)
            return found if is_list else f"({count} > 0)" if phrase.call else count
        counts = self.call(holdings.counts_in, held)
        if phrase.call == "size":
            return self.call(len, held if is_list else f"[n for n in {counts} if n]")
        function = None if is_list else _OF_A_TALLY.get(phrase.call)
        return self.call(function, counts) if function else None

    # Words

    @contextmanager
    def wording(self, only: bool = True) -> Iterator[None]:
        held, self.only_worded = self.only_worded, only
        yield
        self.only_worded = held

    def words(self, text: str) -> str:
        """Code for text in which each `{formula}` is worked out."""
        parts = PLACEHOLDER.split(text)
        if {"{", "}"} & set("".join(parts[::2])):
            raise wrong(f"{quoted(text)} has a lone brace. Write a formula as {{score + 1}}.")
        codes = (self.word(one.strip().casefold()) or self.code(one or " ") for one in parts[1::2])
        values = [f"lambda: {code}" for code in codes]
        return self.call(filled_in, self.constant(parts[::2]), *values) if values else self.constant(text)

    def word(self, name: str) -> str | None:
        """Code for what is shown of a name that is no number."""
        if name in self.known and name in self.s.tallies:
            return f"{{key: n for key, n in {self.field(name)} if n}}"
        if name in self.known and name in self.s.lists:
            return self.field(name)
        text = self.text(name)
        return f"{text}.replace('-', ' ')" if text and self.choices(name) else text
