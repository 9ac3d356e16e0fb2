"""The order of the keys in a JSON value, as text. Tools such as `jq -S` sort keys, and some orders have a
meaning, such as that of a track's stages.

Each object, outermost first, is one word: the alphabetical rank of each of its keys, with dots between.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec import json


@lru_cache(1_000)
def _shape(keys: tuple[str, ...]) -> tuple[str, list[str]]:
    """The word for an object with these keys, and the keys under which such an object has held others."""
    rank = {key: str(index) for index, key in enumerate(sorted(keys))}
    return ".".join(rank[key] for key in keys), []


@lru_cache(1_000)
def _ranked(keys: tuple[str, ...], word: str) -> list[str]:
    by_rank = {str(index): key for index, key in enumerate(sorted(keys))}
    ranks = word.split(".") if word else []
    if sorted(ranks) != sorted(by_rank):
        raise ValueError("a record's keys were changed")
    return [by_rank[rank] for rank in ranks]


def key_order(value: dict[str, Any], encoded: bytes) -> str:
    """It looks first only where objects were found before. That is enough if it finds one for each brace."""
    words: list[str] = []
    _visit((value,), words, everywhere=False)
    if len(words) != encoded.count(b"{"):
        _visit((value,), words := [], everywhere=True)
    return " ".join(words)


def _visit(values: Iterable[Any], words: list[str], everywhere: bool) -> None:
    for one in values:
        if type(one) is list:
            _visit(one, words, everywhere)
        elif type(one) is dict:
            word, holders = _shape(tuple(one))
            words.append(word)
            found = holders[:]
            if everywhere:
                holders[:] = found = [key for key in one if key in found or b"{" in json.encode(one[key])]
            if found:
                _visit(map(one.get, found), words, everywhere)


def reordered(value: Any, words: Iterator[str]) -> Any:
    """Puts back the order for which `key_order` gave these words, or raises. It changes `value`."""
    if type(value) is dict:
        value = {key: value[key] for key in _ranked(tuple(value), next(words, ""))}
    for place, inner in value.items() if type(value) is dict else enumerate(value):
        if isinstance(inner, dict | list):
            value[place] = reordered(inner, words)
    return value
