"""Resolved commands, as entries store them. These shapes are part of the file format.

They hold only what was given. Defaults follow the settings in force, also when an entry is replayed.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

from msgspec import Raw, Struct, json, structs

from gloam.engine.edits import Edit
from gloam.engine.kinds import dotted_pairs, spelled, spelled_setting
from gloam.engine.lines import join_words

How = Literal["void", "amend", "insert"]
NameOf = Callable[[int], str]
ListOf = Callable[[tuple[int, ...]], str]
"""Spells several characters as one word. Without one, their names are joined by commas."""


class Base(Struct, frozen=True, tag_field="verb", tag=str.lower, omit_defaults=True):
    def named(self) -> tuple[int, ...]:
        return ()

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        """The command as it would be typed today, without its options."""
        return [str(self.__struct_config__.tag)]

    def options(self) -> list[str]:
        return []


def spelled_line(command: list[str], options: list[str]) -> str:
    """One line that parses back to this command."""
    # A value is stored as it was given, and a line break in it means no more than a space.
    verb, *words = [word if word.isalnum() else re.sub(r"\s", " ", word) for word in command]
    if any(word.startswith(("-", "–", "—")) for word in words):
        return join_words([verb, *options, "--", *words])
    return join_words([verb, *words, *options])


def _names(key: str, ids: tuple[int, ...], name: NameOf, listed: ListOf | None) -> list[str]:
    return [key + (listed(ids) if listed else ",".join(map(name, ids)))] if ids else []


class AboutOne(Base, frozen=True):
    id: int

    def named(self) -> tuple[int, ...]:
        return (self.id,)

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), name(self.id)]


class AboutOneOrTable(Base, frozen=True):
    id: int | None  # None for the table

    def named(self) -> tuple[int, ...]:
        return () if self.id is None else (self.id,)

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), "table" if self.id is None else name(self.id)]


class Add(AboutOne, frozen=True):
    name: str
    edits: tuple[Edit, ...] = ()

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["add", self.name, *map(str, self.edits)]


class Set(AboutOneOrTable, frozen=True):
    edits: tuple[Edit, ...]

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), *map(str, self.edits)]


class Rename(AboutOne, frozen=True):
    name: str

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), self.name]


class Retire(AboutOne, frozen=True):
    back: bool = False
    died: bool = False
    unmarks: bool = False  # clears what lasts only for a game session, which Gloam 1.0.0 did not

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return super().words(name) + (["back=true"] if self.back else ["died=true"] if self.died else [])


class Note(AboutOneOrTable, frozen=True):
    text: str

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), self.text]


class Arrive(AboutOne, frozen=True):
    pass


class Do(Base, frozen=True):
    ids: tuple[int, ...]  # empty for the table
    move: str
    arguments: dict[str, Any] = {}
    others: dict[str, int] = {}  # arguments that name a character
    answers: int | None = None  # the entry whose question it answers

    def named(self) -> tuple[int, ...]:
        return (*self.ids, *self.others.values())

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        given = self.arguments | {key: name(other) for key, other in self.others.items()}
        pairs = (f"{key}={spelled(value)}" for key, value in given.items())
        return ["do", *(_names("", self.ids, name, listed) or ["table"]), self.move, *pairs]


class Offer(Base, frozen=True):
    move: Do
    secret: bool = False  # its answer is secret too

    def named(self) -> tuple[int, ...]:
        return self.move.named()

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["offer", *self.move.words(name, listed)[1:]]


class Dismiss(AboutOne, frozen=True, tag="answer"):
    entry: int
    answer: str

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return [*super().words(name), self.answer]

    def options(self) -> list[str]:
        return ["--entry", str(self.entry)]


class Start(Base, frozen=True):
    absent: tuple[int, ...] = ()
    same_scene: bool = False
    title: str = ""
    date: str = ""  # year first, or empty for the day on which it was recorded
    trigger: int | None = None
    opening: bool = True  # the table's opening rolls are made

    def named(self) -> tuple[int, ...]:
        return self.absent if self.trigger is None else (*self.absent, self.trigger)

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        keys = {
            "same_scene": "true" if self.same_scene else "",
            "title": self.title,
            "date": self.date,
            "trigger": "" if self.trigger is None else name(self.trigger),
            "opening": "" if self.opening else "false",
        }
        pairs = (f"{key}={value}" for key, value in keys.items() if value)
        return ["start", *_names("absent=", self.absent, name, listed), *pairs]


class End(Base, frozen=True):
    skip: tuple[int, ...] = ()  # those who make no closing roll
    waiting: tuple[int, ...] = ()  # those whose players have yet to make it

    def named(self) -> tuple[int, ...]:
        return self.skip

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["end", *_names("skip=", self.skip, name, listed)]


class Next(Base, frozen=True):
    clock: str
    ids: tuple[int, ...] = ()

    def named(self) -> tuple[int, ...]:
        return self.ids

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["next", self.clock, *_names("for=", self.ids, name, listed)]


class House(Struct, frozen=True):
    """A file of house rules, inlined with the presets that it extends."""

    base: str
    name: str
    layers: tuple[dict[str, Any], ...]
    adds: bool = False  # its layers go over the rules in force, and do not replace them


class ChangeRules(Base, frozen=True, tag="rules"):
    changes: dict[str, Any]
    house: House | None = None

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["rules", *dotted_pairs({key: spelled_setting(value) for key, value in self.changes.items()})]

    def options(self) -> list[str]:
        return ["--file", self.house.name] if self.house else []


class Import(Base, frozen=True):
    files: tuple[str, ...]
    steps: tuple[Add | Set, ...]

    def named(self) -> tuple[int, ...]:
        return tuple(character for step in self.steps for character in step.named())

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["import", *self.files]


Played = (
    Add
    | Set
    | Rename
    | Retire
    | Note
    | Arrive
    | Do
    | Offer
    | Dismiss
    | Start
    | End
    | Next
    | ChangeRules
    | Import
)
"""The commands that happen in the story, and so can be replayed."""


class Undo(Base, frozen=True):
    entry: int


class Redo(Base, frozen=True):
    entry: int


class Reveal(Base, frozen=True):
    entry: int

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["reveal", str(self.entry)]


class Roll(Base, frozen=True):
    """Closing rolls that waited. They become part of the `end`, as if by a correction."""

    entry: int
    ids: tuple[int, ...]

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["answer", *_names("", self.ids, name, listed), "roll"]


class Decline(Base, frozen=True):
    proposal: int

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        return ["decline", str(self.proposal)]


class Correct(Base, frozen=True):
    how: How
    entry: int
    command: Played | None = None
    full: bool = False

    def words(self, name: NameOf, listed: ListOf | None = None) -> list[str]:
        inner = self.command.words(name, listed) if self.command else []
        return [self.how, str(self.entry), *inner]

    def options(self) -> list[str]:
        return (self.command.options() if self.command else []) + (["--full"] if self.full else [])


Meta = Undo | Redo | Reveal | Roll | Decline | Correct
Command = Played | Meta


def carried_over(new: Played, old: Command) -> Played:
    """The amended command, with the fields of the old one that cannot be typed."""
    match new, old:
        case Do(), Do():
            return structs.replace(new, answers=old.answers)
        case End(), End():
            return structs.replace(new, waiting=old.waiting)
        case Offer(), Offer():
            return structs.replace(new, secret=old.secret)
    return new


def stored(command: Command) -> Raw:
    return Raw(json.encode(command))


def loaded(raw: Raw) -> Command:
    return _decoder().decode(raw)


@cache
def _decoder() -> "json.Decoder[Command]":
    return json.Decoder(Command)
