"""One character in a program's file, and in Foundry its items and active effects, in any layout."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from gloam.engine import limits
from gloam.engine.refusal import quoted
from gloam.exchange.reading.documents import as_number, dig, records_at, text_at, whole

# Foundry's ways of changing a number, in the order of their modes. From version 14 they go by name.
_MODES: dict[str, Callable[[float, float], float]] = {
    "multiply": operator.mul,
    "add": operator.add,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, value: value,
}
_SYSTEM_IDS = ("_stats.systemId", "_stats.exportSource.systemId", "flags.exportSource.system")


def system_of(document: Any) -> dict[str, Any] | None:
    """The game's own part of an actor or an item: `system`, or `data` before Foundry 10."""
    return next((part for key in ("system", "data") if isinstance(part := dig(document, key), dict)), None)


def is_actor(document: Any) -> bool:
    return system_of(document) is not None and "name" in document


class Item:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self.name = text_at(document, "name")
        self.type = text_at(document, "type")
        self.system = system_of(document) or {}

    def at(self, *paths: str) -> Any:
        """What the first of these paths holds. Flags may also stand beside the game's own part."""
        places = (
            (holder, path)
            for path in paths
            for holder in (self.system, self.document if path.startswith("flags.") else None)
        )
        return next((found for place in places if (found := dig(*place)) is not None), None)

    def stored(self, path: str) -> int | None:
        return whole(self.at(path), path)

    def ticked(self, *paths: str) -> bool:
        return str(self.at(*paths)).strip().casefold() in ("true", "1", "on", "active")

    def is_called(self, pattern: str) -> bool:
        """Also matches the name that it had before a translation module changed it."""
        names = (self.name, text_at(self.document, "flags.babele.originalName"))
        return any(re.fullmatch(pattern, name[: limits.NAME], re.IGNORECASE) for name in names)


class Actor(Item):
    def __init__(self, document: dict[str, Any], system_id: str = "") -> None:
        super().__init__(document)
        self.type = self.type or "character"
        self.system_id = next(filter(None, (text_at(document, path) for path in _SYSTEM_IDS)), system_id)
        self.version = text_at(document, "_stats.systemVersion") or text_at(
            document, "flags.exportSource.systemVersion"
        )
        self.remarks: list[str] = []

    def items(self, *kinds: str) -> list[Item]:
        every = map(Item, records_at(self.document, "items"))
        return [item for item in every if item.type in kinds or not kinds]

    def number(self, path: str) -> int | None:
        """The stored number with active effects applied."""
        return None if (stored := self.stored(path)) is None else self.with_effects(path, stored)

    def total(self, *paths: str) -> int:
        """What the file leaves out counts as 0."""
        return sum(self.with_effects(path, self.stored(path) or 0) for path in paths)

    def with_effects(self, path: str, stored: int) -> int:
        changes = [
            change
            for effect in self.effects
            for change in _changes(effect)
            if change.get("key") in (f"system.{path}", f"data.{path}")
        ]
        value = float(stored)
        for change in sorted(changes, key=_priority):
            apply, by = _MODES.get(_mode(change)), as_number(change.get("value"))
            if apply and by is not None and abs(apply(value, by)) <= limits.NUMBER:
                value = apply(value, by)
            else:
                self.cannot_work_out(f"an effect on {path}", change.get("value"))
        return int(value)

    def cannot_work_out(self, what: str, given: object) -> None:
        self.remarks.append(f"{what}, {quoted(given)}, which only Foundry can work out")

    @cached_property
    def effects(self) -> list[dict[str, Any]]:
        return [effect for effect in self._effects() if not effect.get("disabled")]

    def _effects(self) -> Iterator[dict[str, Any]]:
        own = list(records_at(self.document, "effects"))
        yield from own
        if self.system_id == "dnd5e" and self.version.startswith(("0.", "1.", "2.")):
            return  # only the actor's copy ever counted
        # Older systems copy an item's effects on to the actor, and those must not count twice.
        copied = {
            (item_id, one_id)
            for one in own
            if (item_id := text_at(one, "origin").rpartition(".")[2])
            for one_id in _identifiers(one)
        }
        for item in self.items():
            for one in records_at(item.document, "effects"):
                keys = ((text_at(item.document, "_id"), one_id) for one_id in _identifiers(one))
                if _transfers(one, item) and copied.isdisjoint(keys):
                    yield one


def _changes(effect: dict[str, Any]) -> list[dict[str, Any]]:
    return [*records_at(effect, "changes"), *records_at(effect, "system.changes")]


def _identifiers(effect: dict[str, Any]) -> set[str]:
    """The effect's name and the paths that it changes. A copy of it shares at least one."""
    keys = (text_at(change, "key").partition(".")[2] for change in _changes(effect))
    return {text_at(effect, "name") or text_at(effect, "label"), *keys}


def _transfers(effect: dict[str, Any], item: Item) -> bool:
    """Whether an item's effect counts for its owner."""
    how = dig(effect, "system.transferData") or dig(effect, "flags.wfrp4e.applicationData")
    if isinstance(how, dict):
        to_owner = (how.get("type", "document"), how.get("documentType", "Actor")) == ("document", "Actor")
        worn = ("equipped.value", "equipped", "worn.value", "worn")
        return to_owner and (not how.get("equipTransfer") or item.at(*worn) is None or item.ticked(*worn))
    unattuned = item.at("attunement") in ("required", 1) and not item.at("attuned")
    return bool(effect.get("transfer")) and item.at("equipped") is not False and not unattuned


def _mode(change: dict[str, Any]) -> str:
    numbered = dict(enumerate(_MODES, 1))
    return text_at(change, "type") or numbered.get(int(as_number(change.get("mode")) or 0), "")


def _priority(change: dict[str, Any]) -> float:
    given, mode = as_number(change.get("priority")), _mode(change)
    return given if given is not None else 10 * (list(_MODES).index(mode) + 1) if mode in _MODES else 0
