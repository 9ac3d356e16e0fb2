"""The struct that holds a character's fields, which each track makes from its own declarations."""

from functools import lru_cache
from typing import Annotated, Any

from msgspec import defstruct

from gloam.engine import Character, Flag, Number, Param, limits
from gloam.engine.amounts import span
from gloam.rules.track.settings import Gauge, Settings


def character_type(s: Settings) -> type[Character]:
    """Meters, attributes, and a flag for each lasting stage."""
    fields = [_meter(name, meter, s.label_of(name)) for name, meter in s.meters.items()]
    for name, row in s.attributes.items():
        kind = row.kind(s.label_of(name), counter=row.counter, aliases=_aliases(row.label, row.aliases))
        fields.append(Param(name, kind, row.default))
    for name, stage in s.stages.items():
        if stage.lasts:
            fields.append(Param(name, Flag(f"has entered the lasting stage {name}"), False))
    # A clash of names is for the checks to report, once every layer is in.
    struct: type[Character] = _struct(tuple({field.name: field for field in fields}.values()))
    return struct


def _aliases(label: str, aliases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(alias.casefold() for alias in (label, *aliases) if alias)


def _constant(text: str) -> int | None:
    ends = span(text)
    return ends[0] if ends and ends[0] == ends[1] else None


def _meter(name: str, meter: Gauge, label: str) -> Param:
    """A start that depends on the character is None, until a sheet works it out."""
    start, low, high = (_constant(text) for text in (meter.start, meter.low, meter.high))
    low, high = -limits.NUMBER if low is None else low, limits.NUMBER if high is None else high
    kind = Number(label, low, high, counter=True, aliases=_aliases(meter.label, meter.aliases))
    return Param(name, kind, start if start is not None and low <= start <= high else None)


@lru_cache(maxsize=256)
def _struct(fields: tuple[Param, ...]) -> Any:
    # Cached, because structs of two classes are never equal. The loose type lets a stored character load
    # under rules that have turned a number into a flag.
    declared: list[Any] = [(p.name, Annotated[int | bool | None, p.kind], p.default) for p in fields]
    return defstruct("Tracked", declared, bases=(Character,), frozen=True, kw_only=True, gc=False)
