"""Saying which of a character's effects begin, change or end."""

import re
from functools import lru_cache
from typing import Any

from msgspec import structs

from gloam.engine.ruleset import AnyRules
from gloam.engine.turn import Tone
from gloam.ledger.records import Line

RulesAndState = tuple[AnyRules, Any]


def effect_lines(subject: int, before: RulesAndState, after: RulesAndState, *, veiled: bool) -> list[Line]:
    """Effects give numbers away, so the lines are `working`. With `veiled`, a secret `start` hides some."""
    changes = [] if before == after else _changes(before, after)
    if not (changes or veiled):
        return []
    shown = _changes(_unveiled(*before), _unveiled(*after)) if veiled else changes
    return _lines(subject, "working", shown) + _lines(subject, "gm", [c for c in changes if c not in shown])


def _unveiled(rules: AnyRules, state: Any) -> RulesAndState:
    return rules, structs.replace(state, **rules.veiled_defaults())


@lru_cache(maxsize=2048)  # one entry's after is a later one's before
def _announced(rules: AnyRules, me: Any) -> list[str]:
    return rules.announced_effects(me)


def _changes(before: RulesAndState, after: RulesAndState) -> list[tuple[str, str]]:
    old, new = _announced(*before), _announced(*after)
    if old == new:
        return []
    ended, changes = [effect for effect in old if effect not in new], []
    for effect in (effect for effect in new if effect not in old):
        earlier = next((one for one in ended if _topic(one) == _topic(effect)), None)
        if earlier is not None:
            ended.remove(earlier)
        changes.append(("begins" if earlier is None else "changes to", effect))
    # An effect that ends needs its details only to tell it from another.
    topics = [*map(_topic, old)]
    named = (one if topics.count(_topic(one)) > 1 else one.partition(": ")[0] for one in ended)
    return changes + [("ends", effect) for effect in named]


def _topic(effect: str) -> str:
    """What stays the same when only an effect's numbers, or its details after a colon, change."""
    return re.sub(r"[+−-]?\d+", "", effect.partition(":")[0])


def _lines(subject: int, tone: Tone, changes: list[tuple[str, str]]) -> list[Line]:
    grouped: dict[str, list[str]] = {}
    for how, effect in changes:
        grouped.setdefault(how, []).append(effect)
    return [Line(subject, tone, f"effect {how}: {'; '.join(effects)}") for how, effects in grouped.items()]
