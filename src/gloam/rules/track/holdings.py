"""A character's lists and tallies, as a track's formulas and steps read and change them."""

from collections.abc import Callable
from functools import lru_cache

from gloam.engine import limits
from gloam.engine.kinds import Tally, check_size, clean_text
from gloam.engine.words import fold, fold_word

key_of = lru_cache(maxsize=1024)(fold_word)


def is_item(text: str, item: str) -> bool:
    """An item such as `Never kill: Mara` also matches either of its halves."""
    return fold(text) in map(fold, (item, *item.split(": ", 1)))


def is_whole_item(text: str, item: str) -> bool:
    return fold(text) == fold(item)


def holds(items: tuple[str, ...], text: str, matches: Callable[[str, str], bool]) -> bool:
    return bool(items) and any(matches(text, item) for item in items)


def added(items: tuple[str, ...], text: str, name: str) -> tuple[str, ...]:
    if not text or holds(items, text, is_whole_item):
        return items
    check_size(len(items) + 1, name)
    return (*items, clean_text(text, f"An item of {name}", limits.NOTE))


def removed(items: tuple[str, ...], text: str, matches: Callable[[str, str], bool]) -> tuple[str, ...]:
    return tuple(item for item in items if not matches(text, item))


def held_as(counts: Tally, key: str) -> str:
    """How the tally spells a name, or "" if it lacks it."""
    return next((held for held, _ in counts if key_of(held) == key_of(key)), "")


def count_of(counts: Tally, key: str) -> int:
    for held, count in counts:
        if key_of(held) == key_of(key):
            return count
    return 0


def counts_in(counts: Tally) -> list[int]:
    return [count for _, count in counts] or [0]


def with_count(counts: Tally, key: str, count: int, name: str, is_family: bool) -> Tally:
    """A family keeps its members. Any other tally drops a name at 0."""
    held = held_as(counts, key) or fold(clean_text(key, f"A name in {name}", limits.NAME))
    changed = dict(counts) | {held: count}
    check_size(len(changed), name)
    return tuple(sorted(pair for pair in changed.items() if is_family or pair[1]))
