"""The numbers of a character that a forecast can follow in place of the score."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gloam.engine.kinds import Counts
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import label


class Followed(NamedTuple):
    name: str
    label: str
    read: Callable[[Any], int]


def numbers_of(rules: AnyRules, me: Any) -> dict[str, Followed]:
    """The score comes first. A member of a tally is named as in `skills.streetwise`."""

    meter, derived = rules.meter(me), rules.derived(me)

    def reader(name: str, key: str = "") -> Callable[[Any], int]:
        if key:
            return lambda me: int(dict(getattr(me, name)).get(key, 0))
        return lambda me: (rules.derived(me).get(name) if name in derived else getattr(me, name)) or 0

    found = [Followed(rules.score_name, meter.label if meter else rules.score_name, rules.score)]
    for name, value in rules.sheet(me).items():
        called = rules.labels.get(name, label(name))
        if called and type(value) is int and name != rules.score_name:
            found.append(Followed(name, called, reader(name)))
        elif called and name in rules.fields and isinstance(rules.fields[name].kind, Counts):
            found += [
                Followed(f"{name}.{key}", f"{called} {key}", reader(name, key))
                for key, _ in getattr(me, name)
            ]
    return {one.name: one for one in found}
