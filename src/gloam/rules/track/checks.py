"""Checking that a track's parts fit together, so that a mistake shows when its file is read."""

import re
from collections.abc import Collection
from functools import lru_cache

from msgspec import json
from msgspec.structs import asdict, replace

from gloam.engine import state
from gloam.engine.kinds import Choice, Number, Text
from gloam.engine.params import struct_params
from gloam.engine.refusal import Nonsense, TooMuch, WayOut, quoted, refused_within
from gloam.engine.words import listing, nearest
from gloam.rules.track import card
from gloam.rules.track.arguments import Words, dice_of, most, words_of
from gloam.rules.track.compiler import Compiler
from gloam.rules.track.kinds import AFTER_A_MOVE, EVENTS, WITHOUT_DICE, Event, identifier, mistake
from gloam.rules.track.program import Program
from gloam.rules.track.settings import (
    VALUED,
    Attribute,
    Deed,
    Outcome,
    OwnSetting,
    Roll,
    Settings,
    Spend,
)
from gloam.rules.track.sheet import Sheet
from gloam.rules.track.steps import Step
from gloam.rules.track.tables import row_for, rows_of
from gloam.rules.track.values import TEST_VALUES
from gloam.rules.track.writer import QUIET

MOST_FORMULA = 20_000  # characters in all of a track's formulas
# What formulas, commands and a character's JSON already mean by these words.
RESERVED = frozenset(("roll", "gain", "npc", "absent", "stage", "name", "id", "retired", "table", "player"))
# Gloam 1.1.0 let an option have these names, so such an option is still allowed, and hides the setting.
NEWER_SETTINGS = {"keep_order", "derived", "lists", "tables", "habits"}
NEWER_SETTINGS |= {"tallies", "procedures", "clocks", "card", "edition"}
RESERVED_SETTINGS = {"extends", "summary", "adds", "settings", "chosen"}
RESERVED_SETTINGS |= struct_params(Settings).keys() - NEWER_SETTINGS


def check_track(s: Settings) -> tuple[str, ...]:
    """Refuses a track with a mistake. Returns warnings of the procedures that no step calls."""
    # No check reads an option's value or a setting such as `dice`, so changing those needs no new check.
    return _check_track(json.encode(replace(s, chosen={}, **asdict(state.Settings()))))


@lru_cache(maxsize=32)
def _check_track(definition: bytes) -> tuple[str, ...]:
    sheet = Sheet(s := json.decode(definition, type=Settings))
    program = Program(sheet)
    if not (s.meters or s.main in s.derived):
        raise Nonsense(
            'A track needs a meter. Write a file that begins with extends = "track" and has a heading '
            "such as [meters.score], or start from a preset such as saga."
        )
    if not any(stage.at and not stage.unless for stage in s.stages.values()):
        raise Nonsense("A track needs a stage to begin in. Add a heading such as [stages.calm], with at = 0.")
    if not s.moves:
        raise Nonsense("A track needs a deed. Add the heading [deeds], with a line such as lie = 1.")
    _check_names(s)
    _refers(s.main_meter, "main_meter", [*s.meters, *s.derived], "meter")
    _check_fields(sheet)
    _check_stages(sheet)
    for name, move in s.moves.items():
        _check_move(s, s.path_of(name), move)
    for name, roll in s.rolls.items():
        _check_roll(s, f"rolls.{name}", roll)
        program.marks(name)
    for name, table in s.tables.items():
        path = f"tables.{name}"
        _refers(table.kept_in, f"{path}.kept_in", s.lists, "list")
        if table.repeats != "stand" and not table.kept_in:
            raise mistake(path, "cannot tell what repeats. Give it kept_in, with the name of a list.")
        rows_of(table, name, strict=s.strict)
    for name in s.procedures:
        s.procedure(name)
    compilers = _compile_all(program)
    if s.strict:
        _check_use(s, compilers)
    called = {path for compiler in compilers.values() for path in compiler.calls}
    uncalled = (name for name in s.procedures if f"procedures.{name}" not in called)
    return tuple(f"No step calls {name}. Write `do {name}` in one." for name in uncalled)


def _compile_all(program: Program) -> dict[tuple[str, str], Compiler]:
    s, compilers, count = program.s, {}, 0
    for move, roll in (*((name, "") for name in s.moves), *(("", name) for name in s.rolls)):
        if move:
            program.conditions(move), program.otherwise(move)
        compilers[move, roll] = compiler = Compiler(program.sheet, move, roll, QUIET, count)
        count = compiler.count
        if s.strict and sum(program.sheet.lengths.values()) > MOST_FORMULA:
            raise TooMuch(f"The track's formulas come to over {MOST_FORMULA:,} characters. Simplify it.")
    return compilers


def _refers(name: str, path: str, known: Collection[str], what: str, *, needed: bool = False) -> None:
    if name and not known:
        raise mistake(path, f"must name a {what}, and the track has none. Add one, or leave this out.")
    if name or needed:
        Choice("", tuple(known)).read(name, path)


def _check_names(s: Settings) -> None:
    taken: dict[str, str] = {}
    for table in VALUED:
        for name in getattr(s, table):
            path = f"{table}.{name}"
            if name in RESERVED or (table == "options" and name in RESERVED_SETTINGS):
                raise mistake(path, "takes a name that Gloam uses itself. Choose another.")
            if taken.setdefault(name, path) != path:
                raise mistake(path, f"has the same name as {taken[name]}. Rename one of them.")
    for name in s.clocks.keys() & {*EVENTS, "session"}:
        raise mistake(f"clocks.{name}", "takes a name that Gloam uses itself. Choose another.")


def _check_fields(sheet: Sheet) -> None:
    s = sheet.s
    rows: dict[str, OwnSetting | Attribute] = {**s.options, **s.attributes}
    for name, one in rows.items():
        table = "options" if name in s.options else "attributes"
        if one.low > one.high:
            raise mistake(f"{table}.{name}.low", "must not be above its high. Change one of them.")
        if type(one.default) is int and not getattr(one, "follows", ""):
            Number("", one.low, one.high).read(one.default, f"{table}.{name}.default")
    for name in s.derived:
        sheet.worked_out(name)
    later = set(sheet.followers)
    for name, row in s.attributes.items():
        path = f"attributes.{name}"
        read = sheet.followers[name].fields if row.follows else frozenset()
        if row.choices and not words_of(row.choices):
            examples = '"elf or dwarf", or "elf [8] or dwarf [6]"'
            raise mistake(f"{path}.choices", f"takes two or more words, as in {examples}.")
        if ((row.follows or row.counter) and row.choices) or (row.follows and name not in s.numbers):
            raise mistake(path, "holds no number, so it cannot have `follows` or `counter`. Leave that out.")
        if too_late := listing(sorted(read & later)):
            cause = f"depends on {too_late}, and can follow only what stands above it."
            raise mistake(f"{path}.follows", cause)
        if row.difference and row.difference not in read & {*s.numbers} - {*sheet.followers}:
            cause = "must name an attribute that `follows` adds. Add it there, or leave this out."
            raise mistake(f"{path}.difference", cause)
        later.discard(name)
    for name, tally in s.tallies.items():
        if tally.default > (tally.high if tally.names else 0):
            raise mistake(
                f"tallies.{name}.default", "needs `names`, and must not be above `high`. Change one of them."
            )
    _ = sheet.scales, [*card.card_lines(sheet)]


def _check_stages(sheet: Sheet) -> None:
    s = sheet.s
    for name, stage in s.stages.items():
        if not (stage.at or stage.when or stage.stays):
            raise mistake(f"stages.{name}", "can never be reached. Give it `at`, `when`, or lasts = true.")
        if [*map(s.shown, s.stages)].count(s.shown(name)) > 1:
            raise mistake(f"stages.{name}", "is called the same as another stage. Give it another label.")
        if stage.until and stage.final:
            raise mistake(f"stages.{name}", "cannot both be final and end with a clock. Leave one out.")
        _refers(stage.until, f"stages.{name}.until", Event("", clocks=True).offered(s), "clock")
        card.stage_effects(sheet, name)
    _ = sheet.deciding


def _check_outcome(s: Settings, path: str, outcome: Outcome | Deed) -> None:
    lasting = [name for name, stage in s.stages.items() if stage.stays]
    _refers(outcome.clears, f"{path}.clears", s.meters, "meter")
    _refers(outcome.enters, f"{path}.enters", lasting, "stage with lasts = true")
    leavable = [name for name in lasting if name not in s.final_stages]
    _refers(outcome.leaves, f"{path}.leaves", leavable, "stage with lasts = true")
    for field in outcome.change:
        _refers(field, f"A name in {path}.change", s.numbers, "number", needed=True)


def _check_move(s: Settings, path: str, move: Deed | Spend) -> None:
    _check_outcome(s, path, move)
    if isinstance(move, Deed):
        _refers(move.meter, f"{path}.meter", s.meters, "meter")
        if move.amount != "0" and not s.meters:
            raise mistake(f"{path}.amount", "has no meter to go to. Add one, or say what changes in `steps`.")
    for field in move.cost if isinstance(move, Spend) else ():
        _refers(field, f"A name in {path}.cost", s.numbers, "number", needed=True)
    with refused_within(WayOut(field=f"{path}.takes")):
        params = s.arguments(move)
    used = {*s.taken, *RESERVED, *s.answers}
    if isinstance(move, Deed) and move.amount != "0":
        used.add("amount")
    for param in params:
        for name in (param.name, *param.kind.parts):
            if name in used:
                raise mistake(f"{path}.takes", f"has {name}, a name that is in use already. Choose another.")
            used.add(name)
        words = [*map(identifier, param.kind.options)] if isinstance(param.kind, Words) and s.strict else []
        fields = [word for word in words if word in (*s.numbers, *s.derived, *s.options)]
        if 1 < len(fields) < len(words):
            stray = next(word for word in words if word not in fields)
            cause = f"which names {listing(fields)}, but {stray} is no number of the track's"
            advice = f"{nearest(stray, s.numbers)} Name only numbers, or none."
            raise mistake(f"{path}.takes", f"has {param.name}, {cause}.{advice}")


def _check_roll(s: Settings, path: str, roll: Roll) -> None:
    _refers(roll.on, f"{path}.on", Event("").offered(s), "event", needed=True)
    needs_a_field = roll.on in ("gain", "point", "overflow", "underflow")
    followed = s.numbers if needs_a_field else [*s.numbers, *s.derived]
    _refers(roll.meter or (s.main if roll.on in AFTER_A_MOVE else ""), f"{path}.meter", followed, "meter")
    if bool(roll.at) + bool(roll.every) != (roll.on in ("rise", "fall")):
        raise mistake(
            path, 'needs both on = "rise" or "fall" and `at` or `every`, or neither. Change one of them.'
        )
    if roll.on in WITHOUT_DICE and roll.die:
        raise mistake(path, "has a die, but adding or editing a character rolls nothing. Leave it out.")
    if roll.at_least and not roll.die:
        raise mistake(path, "has at_least, but no die. Give `die` its sides.")
    if roll.failed != Outcome() and not roll.at_least:
        raise mistake(path, "can never fail. Give it at_least, or leave out `failed`.")
    _check_outcome(s, f"{path}.passed", roll.passed)
    _check_outcome(s, f"{path}.failed", roll.failed)


def _check_use(s: Settings, compilers: dict[tuple[str, str], Compiler]) -> None:
    """Refuses what would run, but is surely a slip, such as a value or an argument that nothing reads."""
    is_read: dict[tuple[str, Step], bool] = {}  # a procedure's value may serve only some of its callers
    for compiler in compilers.values():
        last = {name: place for place, name in enumerate(compiler.mentions)}
        for name, step, place in compiler.assigned:
            if name[0] != "_" and step.line:
                is_read[name, step] = is_read.get((name, step), False) or last.get(name, -1) >= place
    for name, step in (key for key in is_read if not is_read[key]):
        hint = nearest(name, s.fields) or f" Use it in a later step, as in `say {{{name}}}`, or leave it out."
        raise mistake(
            step.path, f"has {quoted(step.line)}, but {name} is no field, and no later step reads it.{hint}"
        )
    for name, roll in s.rolls.items():
        if roll.at_least and roll.steps and not compilers["", name].decisive & {*TEST_VALUES}:
            advice = 'Move them to failed = { steps = [...] }, or begin them with "if passed: stop".'
            raise mistake(f"rolls.{name}.steps", f"would run after a pass as well as a failure. {advice}")
    by_rolls = {name for (_, roll), one in compilers.items() if roll for name in one.mentions}
    for (move, _), compiler in compilers.items():
        for table, text in compiler.tables:
            _check_cover(s, table, text)
        row = s.moves.get(move)
        for param in s.arguments(row) if row else ():
            if not isinstance(param.kind, Text) and param.name not in (*compiler.mentions, *by_rolls):
                advice = f'Read it in a step, as in steps = "{(*s.numbers, s.main)[0]} += {param.name}".'
                raise mistake(f"{s.path_of(move)}.takes", f"has {param.name}, which nothing uses. {advice}")
        for field, step in compiler.amount_added:
            if isinstance(row, Deed) and field == s.meter_of(row):
                raise mistake(
                    step.path,
                    f"puts amount on {field} again, where the deed's own `amount` has gone already. "
                    'Leave this out, or write takes = "amount: 1+" in place of `amount`.',
                )


def _check_cover(s: Settings, table: str, text: str) -> None:
    """A table that is looked up by dice alone must have a result for every way that they can fall."""
    rows = rows_of(s.tables[table], table, strict=True)
    if rows and re.fullmatch(r"[0-9]*d[0-9]+([+-][0-9]+)?", dice := text.replace(" ", "")):
        number, ((_, count),) = dice_of(dice)
        uncovered = (number + count, *(row.high + 1 for row in rows))
        for missing in (n for n in uncovered if number + count <= n <= most(dice) and row_for(rows, n) < 0):
            advice = 'Number its rows, as in "1-4: Horns".'
            raise mistake(f"tables.{table}", f"has no result for {missing}, which {dice} can show. {advice}")
