"""The struct that holds a character under a track. Its fields are part of the file format."""

from functools import lru_cache
from typing import Annotated, Any

from msgspec import Struct, defstruct
from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.kinds import Counts, Flag, Kind, Number, Texts
from gloam.engine.params import Param
from gloam.engine.state import Character
from gloam.engine.words import fold_word, label
from gloam.rules.track.arguments import words_of
from gloam.rules.track.kinds import plain_number
from gloam.rules.track.settings import Attribute, Field, Gauge, Settings, Tallied

Values = tuple[tuple[str, int | bool | str | None], ...]


class Frame(Struct, frozen=True, gc=False):
    """Steps that are still to run."""

    roll: str  # or empty for the move's own steps
    site: int  # the question from which they go on, or 0 for the top
    values: Values  # what they have worked out so far


class Waiting(Struct, frozen=True, gc=False):
    """A move, or the rolls of a clock, that stopped at a question."""

    move: str
    question: str
    given: Values  # its arguments, with what any dice among them showed
    frames: tuple[Frame, ...]
    moved: Values | None  # while its own steps are under way, the change so far that each roll will follow


class Members(Counts, frozen=True):
    keeps_zero = True


def _kind_and_default(row: Field, help: str) -> tuple[Kind, Any]:
    """A default that depends on the character is None, until a sheet works it out."""
    match row:
        case Gauge():
            start, low, high = (plain_number(text) for text in (row.start, row.low, row.high))
            low, high = -limits.NUMBER if low is None else low, limits.NUMBER if high is None else high
            is_fixed = start is not None and low <= start <= high
            return Number(help, low, high, counter=True), start if is_fixed else None
        case Attribute(choices=choices) if words := words_of(choices, help):
            return words, words.options[0]
        case Attribute(default=bool(default)):
            return Flag(help), default
        case Attribute(follows=""):
            return Number(help, row.low, row.high, counter=row.counter), row.default
        case Attribute():
            help = f"{help}; left empty, it is worked out"
            return Number(help, row.low, row.high, counter=row.counter, nullable=True), None
        case Tallied():
            return Members(help, tuple(map(fold_word, row.names))) if row.names else Counts(help), ()
    return Texts(help), ()


def character_type(s: Settings) -> Any:
    # A clash of names is for the checks to report, once every layer is in.
    params = {}
    for name, row in s.fields.items():
        kind, default = _kind_and_default(row, s.label_of(name))
        aliases = tuple(alias.casefold() for alias in (row.label, *row.aliases) if alias)
        params[name] = Param(name, replace(kind, aliases=aliases, label=row.label, rare=row.rare), default)
    for name, stage in s.stages.items():
        if stage.stays:
            shown = s.shown(name)
            kind = Flag(f"has entered the lasting stage {shown}", label=label(shown), rare=True)
            params[name] = Param(name, kind, False)
    return _struct(tuple(params.values()))


@lru_cache(maxsize=256)
def _struct(fields: tuple[Param, ...]) -> Any:
    # Cached, because structs of two classes are never equal. The loose type lets a stored character load
    # under rules that have turned a number into a flag.
    loose = int | bool | str | tuple[str | tuple[str, int], ...] | None
    declared: list[Any] = [(p.name, Annotated[loose, p.kind], p.default) for p in fields]
    # No field of a track can begin with an underscore.
    declared += [("_waiting", Waiting | None, None), ("_following", tuple[str, ...], ()), ("_months", int, 0)]
    return defstruct("Tracked", declared, bases=(Character,), frozen=True, kw_only=True, gc=False)
