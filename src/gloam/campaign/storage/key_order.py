"""The order of the keys in a JSON value, as text. Tools such as `jq -S` sort keys, and some orders have a
meaning, such as that of a track's stages.

Each object, outermost first, is one word: the alphabetical rank of each of its keys, with dots between.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import json


@lru_cache(1_000)
def _shape(keys: tuple[str, ...]) -> tuple[bytes, set[str]]:
    """The word for this order of keys, and a set in which `_visit` notes the keys that hold objects."""
    rank = {key: str(index) for index, key in enumerate(sorted(keys))}
    return ".".join(rank[key] for key in keys).encode(), set()


@lru_cache(1_000)
def _ranked(keys: tuple[str, ...], word: str) -> list[str]:
    by_rank = {str(index): key for index, key in enumerate(sorted(keys))}
    ranks = word.split(".") if word else []
    if sorted(ranks) != sorted(by_rank):
        raise ValueError("a record's keys were changed")
    return [by_rank[rank] for rank in ranks]


def key_order(value: dict[str, Any], encoded: bytes) -> bytes:
    """Describes the order of every object's keys. `encoded` is the same value as JSON."""
    # For speed, look first only under keys that have held objects. One for each brace means none was missed.
    words: list[bytes] = []
    _visit(value, words, everywhere=False)
    if len(words) != encoded.count(b"{"):
        _visit(value, words := [], everywhere=True)
    return b" ".join(words)


def _visit(value: Any, words: list[bytes], everywhere: bool) -> None:
    if type(value) is list:
        for inner in value:
            if type(inner) is dict or type(inner) is list:
                _visit(inner, words, everywhere)
    elif type(value) is dict:
        word, holders = _shape(tuple(value))
        words.append(word)
        if everywhere:
            holders.update(key for key in value if b"{" in json.encode(value[key]))
        for key in value if holders else ():
            if key in holders:
                _visit(value[key], words, everywhere)


def reordered(value: Any, words: Iterator[str]) -> Any:
    """Puts back the order for which `key_order` gave these words, or raises. It changes `value`."""
    if type(value) is dict:
        value = {key: value[key] for key in _ranked(tuple(value), next(words, ""))}
    for place, inner in value.items() if type(value) is dict else enumerate(value):
        if isinstance(inner, dict | list):
            value[place] = reordered(inner, words)
    return value
