"""A Foundry actor in any layout, and what its active effects do to a number."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from gloam.engine import limits
from gloam.engine.refusal import quoted
from gloam.exchange.reading.documents import as_number, dig, records_at, text_at, whole_at

# Foundry's ways of changing a number, in the order of their modes. From version 14 they go by name.
_MODES: dict[str, Callable[[float, float], float]] = {
    "multiply": operator.mul,
    "add": operator.add,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, value: value,
}


def system_of(document: Any) -> dict[str, Any] | None:
    """The game's own part of an actor or an item: `system`, or `data` before Foundry 10."""
    return next((part for key in ("system", "data") if isinstance(part := dig(document, key), dict)), None)


class Actor:
    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self.name = text_at(document, "name")
        self.type = text_at(document, "type") or "character"
        self.system = system_of(document) or {}
        self.system_id = text_at(document, "_stats.systemId") or text_at(
            document, "flags.exportSource.system"
        )
        self.remarks: list[str] = []

    def items(self, kind: str) -> list[dict[str, Any]]:
        return [item for item in records_at(self.document, "items") if item.get("type") == kind]

    def in_effect(self, path: str, *, from_items: bool) -> int | None:
        """A stored number as the sheet shows it, once the active effects are applied."""
        stored = whole_at(self.system, path)
        if stored is None:
            return None
        changes = [
            change
            for effect in self._effects(from_items)
            if not effect.get("disabled")
            for change in (*records_at(effect, "changes"), *records_at(effect, "system.changes"))
            if change.get("key") in (f"system.{path}", f"data.{path}")
        ]
        value = float(stored)
        for change in sorted(changes, key=_priority):
            apply, by = _MODES.get(_mode(change)), as_number(change.get("value"))
            if apply and by is not None and abs(apply(value, by)) <= limits.NUMBER:
                value = apply(value, by)
            else:
                self.remarks.append(
                    f"an effect on {path}, {quoted(change.get('value'))}, which only Foundry can work out"
                )
        return int(value)

    def _effects(self, from_items: bool) -> Iterator[dict[str, Any]]:
        own = list(records_at(self.document, "effects"))
        yield from own
        # Older systems copy an item's effects on to the actor, and those must not count twice.
        copied = {text_at(effect, "origin").rpartition(".")[2] for effect in own} - {""}
        for item in records_at(self.document, "items") if from_items else ():
            if text_at(item, "_id") not in copied and _in_use(system_of(item) or {}):
                yield from (effect for effect in records_at(item, "effects") if effect.get("transfer"))


def _in_use(item: dict[str, Any]) -> bool:
    unattuned = item.get("attunement") in ("required", 1) and not item.get("attuned")
    return item.get("equipped") is not False and not unattuned


def _mode(change: dict[str, Any]) -> str:
    numbered = dict(enumerate(_MODES, 1))
    return text_at(change, "type") or numbered.get(int(as_number(change.get("mode")) or 0), "")


def _priority(change: dict[str, Any]) -> float:
    given, mode = as_number(change.get("priority")), _mode(change)
    return given if given is not None else 10 * (list(_MODES).index(mode) + 1) if mode in _MODES else 0
