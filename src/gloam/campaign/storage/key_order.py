"""The order of the keys in a JSON value, as text. Tools such as `jq -S` sort keys, and some orders have a
meaning, such as that of a track's stages.

Each object, outermost first, is one word: the alphabetical rank of each of its keys, with dots between.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_NESTED = {dict, list}


@lru_cache(1_000)
def _ranks(keys: tuple[str, ...]) -> str:
    rank = {key: str(index) for index, key in enumerate(sorted(keys))}
    return ".".join(rank[key] for key in keys)


@lru_cache(1_000)
def _ranked(keys: tuple[str, ...], word: str) -> list[str]:
    by_rank = {str(index): key for index, key in enumerate(sorted(keys))}
    ranks = word.split(".") if word else []
    if sorted(ranks) != sorted(by_rank):
        raise ValueError("a record's keys were changed")
    return [by_rank[rank] for rank in ranks]


def key_order(value: Any) -> str:
    words: list[str] = []

    def visit(one: Any) -> None:
        if type(one) is dict:
            words.append(_ranks(tuple(one)))
            one = one.values()
        for inner in one:
            if type(inner) in _NESTED and inner != []:
                visit(inner)

    visit(value)
    return " ".join(words)


def reordered(value: Any, words: Iterator[str]) -> Any:
    """Puts back the order for which `key_order` gave these words, or raises. It changes `value`."""
    if type(value) is dict:
        value = {key: value[key] for key in _ranked(tuple(value), next(words, ""))}
    for place, inner in value.items() if type(value) is dict else enumerate(value):
        if type(inner) in _NESTED:
            value[place] = reordered(inner, words)
    return value
