"""Resolved commands, as entries store them. These shapes are part of the file format.

They hold only what was given. Defaults follow the settings in force, also when an entry is replayed.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, Literal

from msgspec import Raw, Struct, json

from gloam.engine.edits import Edit
from gloam.engine.kinds import spelled
from gloam.engine.lines import quote_word
from gloam.ledger.records import Telling

NameOf = Callable[[int], str]


class Base(Struct, frozen=True, tag_field="verb", tag=str.lower, omit_defaults=True):
    def named(self) -> tuple[int, ...]:
        """The characters that the command names."""
        return ()

    def words(self, name: NameOf) -> list[str]:
        """The command as it would be typed today."""
        return [str(self.__struct_config__.tag)]

    def line(self, name: NameOf) -> str:
        return " ".join(map(quote_word, self.words(name)))


def _names(key: str, ids: tuple[int, ...], name: NameOf) -> list[str]:
    return [key + ",".join(map(name, ids))] if ids else []


class Personal(Base, frozen=True):
    id: int

    def named(self) -> tuple[int, ...]:
        return (self.id,)

    def words(self, name: NameOf) -> list[str]:
        return [*super().words(name), name(self.id)]


class Add(Personal, frozen=True):
    name: str
    edits: tuple[Edit, ...] = ()

    def words(self, name: NameOf) -> list[str]:
        return ["add", self.name, *map(str, self.edits)]


class Set(Base, frozen=True):
    id: int | None  # None for the table
    edits: tuple[Edit, ...]

    def named(self) -> tuple[int, ...]:
        return () if self.id is None else (self.id,)

    def words(self, name: NameOf) -> list[str]:
        return ["set", "table" if self.id is None else name(self.id), *map(str, self.edits)]


class Rename(Personal, frozen=True):
    name: str

    def words(self, name: NameOf) -> list[str]:
        return [*super().words(name), self.name]


class Retire(Personal, frozen=True):
    back: bool = False

    def words(self, name: NameOf) -> list[str]:
        return super().words(name) + ["back=true"] * self.back


class Arrive(Personal, frozen=True):
    pass


class Do(Base, frozen=True):
    ids: tuple[int, ...]  # empty for the table
    move: str
    arguments: dict[str, Any] = {}
    others: dict[str, int] = {}  # arguments that name a character

    def named(self) -> tuple[int, ...]:
        return (*self.ids, *self.others.values())

    def words(self, name: NameOf) -> list[str]:
        given = self.arguments | {key: name(other) for key, other in self.others.items()}
        return ["do", *(_names("", self.ids, name) or ["table"]), self.move, *dotted_pairs(given)]


class Start(Base, frozen=True):
    absent: tuple[int, ...] = ()
    same_scene: bool = False

    def named(self) -> tuple[int, ...]:
        return self.absent

    def words(self, name: NameOf) -> list[str]:
        return ["start", *_names("absent=", self.absent, name)] + ["same_scene=true"] * self.same_scene


class End(Base, frozen=True):
    pass


class Next(Base, frozen=True):
    clock: str
    ids: tuple[int, ...] = ()

    def named(self) -> tuple[int, ...]:
        return self.ids

    def words(self, name: NameOf) -> list[str]:
        return ["next", self.clock, *_names("for=", self.ids, name)]


class House(Struct, frozen=True):
    """A file of house rules, inlined with the presets that it extends."""

    base: str
    name: str
    layers: tuple[dict[str, Any], ...]
    adds: bool = False  # its layers go over the rules in force, and do not replace them


class ChangeRules(Base, frozen=True, tag="rules"):
    changes: dict[str, Any]
    house: House | None = None

    def words(self, name: NameOf) -> list[str]:
        return ["rules", *dotted_pairs(self.changes), *(["--file", self.house.name] if self.house else [])]


class Import(Base, frozen=True):
    files: tuple[str, ...]
    steps: tuple[Add | Set, ...]

    def named(self) -> tuple[int, ...]:
        return tuple(character for step in self.steps for character in step.named())

    def words(self, name: NameOf) -> list[str]:
        return ["import", *self.files]


Played = Add | Set | Rename | Retire | Arrive | Do | Start | End | Next | ChangeRules | Import
"""Those that happen in the story, and so can be replayed."""


class Undo(Base, frozen=True):
    entry: int


class Redo(Base, frozen=True):
    entry: int


class Correct(Base, frozen=True):
    how: Literal["void", "amend", "insert"]
    entry: int
    command: Played | None = None
    full: bool = False

    def words(self, name: NameOf) -> list[str]:
        inner = self.command.words(name) if self.command else []
        return [self.how, str(self.entry), *inner] + ["--full"] * self.full


Command = Played | Undo | Redo | Correct


def dotted_pairs(values: Mapping[str, Any], within: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted_pairs(value, f"{within}{key}.")
        else:
            yield f"{within}{key}={spelled(value)}"


def stored(command: Command) -> Raw:
    return Raw(json.encode(command))


def loaded(raw: Raw) -> Command:
    return _decoder().decode(raw)


def line_of(telling: Telling, name: NameOf) -> str:
    """An entry's command under today's names, but for the one that the entry itself changed."""
    former = {result.id: result.changes["name"][0] for result in telling.results if "name" in result.changes}
    return loaded(telling.command).line(lambda character: former.get(character) or name(character))


@cache
def _decoder() -> "json.Decoder[Command]":
    return json.Decoder(Command)
