"""Caches of what a file's cells mean. They last for one file, since a cell can be megabytes long."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_CACHES: list[Any] = []


def cell_cache(function: F) -> F:
    _CACHES.append(cached := lru_cache(maxsize=4096)(function))
    return cast(F, cached)


def clear_cell_caches() -> None:
    for cached in _CACHES:
        cached.cache_clear()
