"""Saying how a character, or the table, differs between two moments."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec import structs

from gloam.campaign.play.effects import effect_lines
from gloam.campaign.play.world import CLOCK, TABLE, Sheet, World
from gloam.engine.kinds import Choice, spelled
from gloam.engine.params import Params, plain_values
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import plainly, spaced
from gloam.ledger.records import Line, Offer, Result

COUNTED_CLOCKS = ("round", "scene", "adventure", "day", "month")


def table_sheet(world: World) -> dict[str, Any]:
    clock = structs.asdict(world.get(CLOCK))
    del clock["veiled"]
    return clock | plain_values(world.get(TABLE))


def changed_fields(before: Sheet, after: Sheet) -> dict[str, list[Any]]:
    return {key: [before[key], value] for key, value in after.items() if before.get(key, value) != value}


def result_of(
    world: World, character: int, before: Sheet, amount: int | None = None, offer: Offer | None = None
) -> Result:
    after = world.sheet(character)
    stage = after.get("stage")
    score = None if stage is None else world.rules.score(world.get(character).state)
    return Result(
        character, stage, score, {} if before is after else changed_fields(before, after), amount, offer
    )


def clocks_in_use(world: World) -> list[str]:
    """The clocks that affect the rules, and those that the table has moved on by hand."""
    heeded = (*world.rules.clocks(), *["month"] * (world.rules.settings.play == "posts"))
    # Rounds and scenes move on by themselves, with each game session.
    counted = (clock for clock in COUNTED_CLOCKS[2:] if getattr(world.clock, clock) > 1)
    return sorted({*counted, *heeded} & {*COUNTED_CLOCKS}, key=COUNTED_CLOCKS.index)


def in_words(params: Params, name: str, value: object) -> str:
    """Words the value of a field or a setting. A choice has spaces, as a page shows it."""
    if isinstance(value, dict):
        value = {key: count for key, count in value.items() if count}
    is_choice = name in params and isinstance(params[name].kind, Choice)
    return (spaced(plainly(value)) if is_choice else plainly(value)) or "none"


def change_lines(
    rules: AnyRules, subject: int | None, changes: Mapping[str, list[Any]], asked: Collection[str] = ()
) -> list[Line]:
    """`Morality 50 → 54, Conflict 7 → 0`. A stage has a line of its own, and bookkeeping only if `asked`."""
    told = (*rules.fields, rules.score_name, "name", "retired")  # and no other number that is worked out
    parts = [
        _change_in_words(rules, field, *values)
        for field, values in changes.items()
        if (subject is None or field in told) and (field in asked or rules.labels.get(field) != "")
    ]
    return [Line(subject, "working", ", ".join(parts))] if parts else []


def _change_in_words(rules: AnyRules, field: str, old: Any, new: Any) -> str:
    """A field of named numbers lists only those that changed: `Duty (support) 10 → 100`."""
    called = rules.called(field)
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = {key: (old.get(key, "none"), new.get(key, "none")) for key in old | new}
        changed = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
        return ", ".join(f"{called} ({key}) {' → '.join(map(plainly, changed[key]))}" for key in changed)
    return f"{called} {in_words(rules.fields, field, old)} → {in_words(rules.fields, field, new)}"


def setting_line(rules: AnyRules, path: str, values: list[Any]) -> str:
    only_new = isinstance(values[1], int) and rules.outlook().only_creates(path)
    change = " → ".join(in_words(rules.setting_params, path, value) for value in values)
    return f"{rules.called(path)}: {change}{', for new characters only' if only_new else ''}"


def stage_lines(rules: AnyRules, subject: int, before: str | None, after: str | None) -> list[Line]:
    if before == after or after is None:
        return []
    meaning = next((stage.meaning for stage in rules.stages if stage.name == after), "")
    return [Line(subject, "stage", f"{before or 'no stage'} → {after.upper()}. {meaning}".rstrip())]


def compare(before: World, after: World, ids: Iterable[int]) -> tuple[list[Result], list[Line]]:
    results, lines = [], []
    for character in ids:
        old, new = before.member(character), after.member(character)
        result = result_of(after, character, before.sheet(character))
        if result.changes or bool(old) != bool(new):
            results.append(result)
        if old and new:
            lines += change_lines(after.rules, character, result.changes)
            lines += stage_lines(after.rules, character, before.rules.stage(old.state), result.stage)
            veiled = before.clock.veiled or after.clock.veiled
            lines += effect_lines(
                character, (before.rules, old.state), (after.rules, new.state), veiled=veiled
            )
        elif old or new:
            lines.append(
                Line(character, "event", "is now in the campaign" if new else "is no longer in the campaign")
            )
    if (before.clock, before.table) != (after.clock, after.table):
        unused = {"in_session", *COUNTED_CLOCKS} - {*clocks_in_use(before), *clocks_in_use(after)}
        changes = changed_fields(table_sheet(before), table_sheet(after))
        lines += change_lines(after.rules, None, {key: changes[key] for key in changes if key not in unused})
    if before.book != after.book:
        settings = changed_settings(before.rules, after.rules).items()
        lines += [Line(None, "working", setting_line(after.rules, *change)) for change in settings]
    return results, lines


def _gist(row: Mapping[str, Any]) -> str:
    gist = ", ".join(spelled(row[key]) for key in ("label", "amount") if row.get(key) not in (None, "", "0"))
    return gist or "present"


def changed_settings(before: AnyRules, after: AnyRules) -> dict[str, list[Any]]:
    """Settings that differ, under dotted names. A row that comes or goes is one change."""
    changes: dict[str, list[Any]] = {}

    def walk(path: str, old: Any, new: Any) -> None:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                walk(f"{path}.{key}" if path else key, old.get(key, ""), new.get(key, ""))
        elif old != new:
            changes[path] = [_gist(value) if isinstance(value, dict) else value for value in (old, new)]

    walk("", before.setting_values(), after.setting_values())
    return changes
