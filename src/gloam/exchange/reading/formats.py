"""How a program's format is declared: what tells it apart, and where each field is."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from gloam.campaign.imports.party import CharacterData
from gloam.engine import limits
from gloam.engine.refusal import quoted
from gloam.exchange.reading.actors import Actor
from gloam.exchange.reading.documents import as_number, held

Reader = Callable[[Actor], Any]
"""Gives a field's value, or None where the file has none."""


class Format(Struct, frozen=True):
    title: str
    game: str
    marks: tuple[str, ...]  # paths that tell its characters apart, where a file names no system
    fields: Mapping[str, str | Reader] | Callable[[Actor], CharacterData]  # text is the path of a number
    capped: tuple[str, ...] = ()  # fields that the program lets run past their scale
    scores: tuple[str, ...] | None = None  # if given, any morality at another path is named as left out
    # The rest is for Foundry's systems.
    ids: tuple[str, ...] = ()
    players: tuple[str, ...] = ("character",)  # types of actor
    npcs: tuple[str, ...] = ("npc",)
    unused: tuple[str, ...] = ()  # paths of numbers that matter in play, and have no field

    def read(self, actor: Actor) -> CharacterData:
        if callable(self.fields):
            return self.fields(actor)
        values = {
            field: actor.number(where) if isinstance(where, str) else where(actor)
            for field, where in self.fields.items()
        }
        for path in self.unused:
            if number := actor.total(path):
                actor.remarks.append(f"{path}, {number}, for which these rules have no field")
        return CharacterData(actor.name, held(**values), capped=self.capped)


def total(*paths: str) -> Reader:
    return lambda actor: actor.total(*paths)


def unless_zero(path: str) -> Reader:
    """Reads 0 as missing, for a number that a blank sheet holds as 0."""
    return lambda actor: actor.number(path) or None


def optional_count(path: str) -> Reader:
    """Leaves out a bad value with a remark. Use it for a number that decides no stage."""

    def read(actor: Actor) -> int | None:
        if (given := actor.at(path)) is None or not str(given).strip():
            return None
        if (number := as_number(given)) is None or number < 0 or number % 1:
            actor.remarks.append(f"{path}, {quoted(given)}, which is no count")
            return None
        return max(0, actor.with_effects(path, int(number)))

    return read


def ticked(*paths: str) -> Reader:
    return lambda actor: actor.ticked(*paths)


def count(kind: str, path: str, value: str) -> Reader:
    return lambda actor: sum(str(item.at(path)).casefold() == value for item in actor.items(kind))


def owns(name: str) -> Reader:
    return lambda actor: any(item.is_called(name) for item in actor.items())


def one_of(path: str, **patterns: str) -> Reader:
    """The first word whose pattern is in the text at that path."""

    def read(actor: Actor) -> str | None:
        text = str(actor.at(path) or "")[: limits.NAME]
        word = next((word for word, one in patterns.items() if re.search(one, text, re.IGNORECASE)), None)
        if text and not word:
            actor.remarks.append(f"{path}, {text}, which these rules do not know")
        return word

    return read


def names(given: Iterable[object]) -> list[str] | None:
    """Returns None in place of an empty list, so that an update keeps the names typed into Gloam."""
    return [name[: limits.NOTE] for name in given if isinstance(name, str) and name.strip()] or None


def has_words(rich_text: str) -> bool:
    return bool(re.search(r"\w", re.sub(r"<[^<>]*>|&nbsp;", "", rich_text)))
