"""Checking the values that a form was drawn with, so that saving it overwrites no change made meanwhile."""

from collections.abc import Iterator, Mapping
from typing import Any

from gloam.engine.refusal import Refusal
from gloam.engine.words import fold_word, label

Shown = tuple[tuple[tuple[str, ...], Any], ...]
"""The path to each value that a form changes, and what it showed there. None stands for nothing."""


class Outdated(Refusal):
    def __init__(self, what: str) -> None:
        cause = f"{what} was changed while this was open, so nothing was saved."
        super().__init__("stale", f"{cause} Look again, then retry.")


def _value_at(values: Any, *path: str) -> Any:
    for key in path:
        held = values if isinstance(values, Mapping) else {}
        alike = (value for name, value in held.items() if fold_word(name) == fold_word(key))
        values = held[key] if key in held else next(alike, None)
    return values


def shown_for(changes: Mapping[str, Any], values: Mapping[str, Any]) -> Shown:
    def walk(change: Any, held: Any, *path: str) -> Iterator[tuple[tuple[str, ...], Any]]:
        if isinstance(change, Mapping) and isinstance(held, Mapping):
            for key, inner in change.items():
                yield from walk(inner, _value_at(held, key), *path, key)
        else:
            yield path, held

    return tuple(walk(changes, values))


def check_shown(shown: Shown, values: Mapping[str, Any]) -> None:
    if moved := [
        f"“{': '.join(map(label, path))}”" for path, was in shown if _value_at(values, *path) != was
    ]:
        raise Outdated(moved[0])
