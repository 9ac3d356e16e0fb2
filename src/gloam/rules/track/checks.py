"""Proving that a track's parts fit together, so that a mistake shows when its file is read."""

import re
from collections.abc import Collection, Iterator

from gloam.engine import Choice, Nonsense
from gloam.engine.amounts import check_formula, formula, span
from gloam.engine.params import struct_params
from gloam.engine.refusal import TooMuch
from gloam.rules.track.settings import Deed, Outcome, Roll, Settings, Spend

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
MOST_FORMULA = 10_000  # characters in all of a track's formulas
# What formulas, commands and a character's JSON already mean by these words.
RESERVED = frozenset(("roll", "gain", "npc", "absent", "stage", "name", "id", "retired", "table", "player"))
RESERVED_SETTINGS = frozenset((*struct_params(Settings), "extends", "summary", "adds", "settings", "chosen"))

Use = tuple[str, str, Collection[str], bool]
"""A formula's key, its text, the names that it may read, and whether it may roll dice."""


def check_track(s: Settings) -> None:
    if not s.meters:
        raise Nonsense(
            'A track needs a meter. Write a file that begins with extends = "track" and has a heading '
            "such as [meters.score], or start from a preset such as saga."
        )
    if not any(stage.at for stage in s.stages.values()):
        raise Nonsense("A track needs a stage to begin in. Add a heading such as [stages.calm], with at = 0.")
    if not s.deeds and not s.spends:
        raise Nonsense("A track needs a deed. Add the heading [deeds], with a line such as lie = 1.")
    _check_names(s)
    _refers(s.main_meter, "main_meter", s.meters, "meter")
    for name, stage in s.stages.items():
        if not stage.at and not stage.lasts:
            raise Nonsense(f"stages.{name} can never be reached. Give it `at`, or lasts = true.")
    for name, deed in s.deeds.items():
        _refers(deed.meter, f"deeds.{name}.meter", s.meters, "meter")
    for name, spend in s.spends.items():
        for field in spend.cost:
            _refers(field, f"A name in spends.{name}.cost", _numbers(s), "number", needed=True)
    for name, roll in s.rolls.items():
        _check_roll(s, f"rolls.{name}", roll)
    for path, outcome in _outcomes(s):
        _check_outcome(s, path, outcome)
    length = 0
    for path, text, names, dice in _formulas(s):
        length += len(text)
        if length > MOST_FORMULA:
            raise TooMuch(f"The track's formulas come to over {MOST_FORMULA:,} characters. Simplify it.")
        if text:
            check_formula(text, path, names, dice=dice)


def reads_roll(roll: Roll) -> bool:
    """Whether the number rolled matters, and not only whether it passes."""
    changes = (*roll.passed.change.values(), *roll.failed.change.values())
    return any("roll" in formula(text).names for text in changes)


def _numbers(s: Settings) -> list[str]:
    return [*s.meters, *(name for name, row in s.attributes.items() if not isinstance(row.default, bool))]


def _check_names(s: Settings) -> None:
    taken: dict[str, str] = {}
    for table in ("options", "attributes", "meters", "stages"):
        for name in getattr(s, table):
            path = f"{table}.{name}"
            if name in RESERVED or (table == "options" and name in RESERVED_SETTINGS):
                raise Nonsense(f"{path} takes a name that Gloam uses itself. Choose another.")
            if taken.setdefault(name, path) != path:
                raise Nonsense(f"{path} has the same name as {taken[name]}. Rename one of them.")
    for name, row in (*s.options.items(), *s.attributes.items()):
        if row.low > row.high:
            raise Nonsense(f"{taken[name]}.low must not be above its high. Change one of them.")
        row.kind("").read(row.default, f"{taken[name]}.default")


def _refers(name: str, path: str, known: Collection[str], what: str, *, needed: bool = False) -> None:
    if name and not known:
        raise Nonsense(f"{path} must name a {what}, and the track has none. Add one, or leave this out.")
    if name or needed:
        Choice("", tuple(known)).read(name, path)


def _check_roll(s: Settings, path: str, roll: Roll) -> None:
    _refers(roll.meter, f"{path}.meter", s.meters, "meter")
    if roll.at_least and not roll.die:
        raise Nonsense(f"{path} has at_least, but no die. Give `die` its sides.")
    if roll.failed != Outcome() and not roll.at_least:
        raise Nonsense(f"{path} can never fail. Give it at_least, or leave out `failed`.")


def _outcomes(s: Settings) -> Iterator[tuple[str, Outcome | Deed]]:
    yield from ((f"deeds.{name}", deed) for name, deed in s.deeds.items())
    yield from ((f"spends.{name}", spend) for name, spend in s.spends.items())
    for name, roll in s.rolls.items():
        yield f"rolls.{name}.passed", roll.passed
        yield f"rolls.{name}.failed", roll.failed


def _check_outcome(s: Settings, path: str, outcome: Outcome | Deed) -> None:
    lasting = [name for name, stage in s.stages.items() if stage.lasts]
    _refers(outcome.clears, f"{path}.clears", s.meters, "meter")
    _refers(outcome.enters, f"{path}.enters", lasting, "stage with lasts = true")
    _refers(outcome.leaves, f"{path}.leaves", lasting, "stage with lasts = true")
    for field in outcome.change:
        _refers(field, f"A name in {path}.change", _numbers(s), "number", needed=True)


def _formulas(s: Settings) -> Iterator[Use]:
    # Bounds read no meter and thresholds no stage, so nothing depends on itself.
    fixed = [*s.attributes, *s.options]
    fields = [*s.meters, *fixed]
    every = [*fields, *s.stages]
    for name, meter in s.meters.items():
        for key in ("start", "low", "high"):
            yield f"meters.{name}.{key}", getattr(meter, key), fixed, False
    for name, stage in s.stages.items():
        yield f"stages.{name}.at", stage.at, fields, False
        for effect in stage.effects:
            if {"{", "}"} & set(PLACEHOLDER.sub("", effect)):
                raise Nonsense(f"stages.{name}.effects has a lone brace. Write a formula as {{score + 1}}.")
            for text in PLACEHOLDER.findall(effect):
                yield f"stages.{name}.effects", text or " ", every, False
    for name, roll in s.rolls.items():
        names = every if roll.on == "end" else [*every, "gain"]
        yield f"rolls.{name}.when", roll.when, names, False
        yield f"rolls.{name}.at_least", roll.at_least, names, False
        for key, outcome in (("passed", roll.passed), ("failed", roll.failed)):
            for field, text in outcome.change.items():
                yield (
                    f"rolls.{name}.{key}.change.{field}",
                    text,
                    [*names, "roll"] if roll.die else names,
                    True,
                )
    for path, action in _outcomes(s):
        if isinstance(action, Deed | Spend):
            yield f"{path}.needs", action.needs, every, False
            yield from ((f"{path}.change.{key}", text, every, True) for key, text in action.change.items())
        if isinstance(action, Deed) and span(action.amount) is None:
            yield f"{path}.amount", action.amount, every, True
        if isinstance(action, Spend):
            yield f"{path}.yields", action.yields, every, True
            yield from ((f"{path}.cost.{key}", text, every, False) for key, text in action.cost.items())
