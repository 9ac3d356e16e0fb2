"""Turning what a row says with keys, such as `change` and `at_least`, into steps."""

from collections.abc import Iterator

from gloam.engine.amounts import span
from gloam.engine.words import label
from gloam.rules.track.settings import Deed, Outcome, Roll, Settings
from gloam.rules.track.steps import Action, Step, steps_of

Amount = tuple[str, str, str]
"""A field, `+=` or `-=`, and the name of the value."""


def _do(path: str, *actions: Action, condition: str = "") -> Step:
    return Step("if" if condition else "", condition, actions, path=path)


def _outcome(s: Settings, path: str, row: Outcome | Deed, why: str, first: list[Amount]) -> Iterator[Step]:
    # Every formula reads the numbers as they stood, so the order in the file does not matter.
    amounts = list(first)
    for field, text in row.change.items():
        amounts.append((field, "+=", f"_{len(amounts)}"))
        working = Action("work out", amounts[-1][2:], text, label=s.label_of(field), why=why)
        yield _do(f"{path}.change.{field}", working)
    shows_values = s.shows_values(row.says)  # and so is said once they have changed
    keyed = (("tell", "" if shows_values else row.says), ("leave", row.leaves), ("clear", row.clears))
    yield _do(path, *(Action(verb, (given,), given) for verb, given in keyed if given))
    for field, verb, name in sorted(amounts, key=lambda amount: amount[0] in s.meters):
        yield _do(path, Action(verb, (field,), name))
    yield _do(path, *([Action("enter", (row.enters,))] if row.enters else []), Action("mark"))
    if shows_values:
        yield _do(f"{path}.says", Action("say", text=row.says))
    if row.leaves:
        yield _do(path, Action("explain", text="the stage still holds, so it lasts"), condition=row.leaves)
    yield from steps_of(row.steps, f"{path}.steps", strict=s.strict)


def move_steps(s: Settings, name: str) -> Iterator[Step]:
    row, path, first = s.moves[name], s.path_of(name), list[Amount]()
    if isinstance(row, Deed):
        if row.amount != "0":
            meter, ends = s.meter_of(row), span(row.amount)
            text = row.amount if not ends else str(ends[0]) if ends[0] == ends[1] else "_amount"
            names = ("_0", *(() if "amount" in s.taken else ("amount",)))
            yield _do(f"{path}.amount", Action("work out", names, text, label=s.label_of(meter), why="deed"))
            first.append((meter, "+=", "_0"))
        yield from _outcome(s, path, row, "deed", first)
        return
    for field, text in row.cost.items():
        first.append((field, "-=", f"_{len(first)}"))
        yield _do(f"{path}.cost.{field}", Action("work out", first[-1][2:], text, why="spend"))
    if row.yields:
        working = Action("work out", ("_yield",), row.yields, label=row.label or label(name), why="spend")
        yield _do(f"{path}.yields", working, Action("yield", text="_yield"))
    yield from _outcome(s, path, row, "spend", first)


def _roll_steps(s: Settings, name: str, roll: Roll) -> Iterator[Step]:
    path, dice, called = f"rolls.{name}", f"{roll.count}d{roll.die}", roll.label or label(name)
    if roll.at_least:
        yield _do(f"{path}.at_least", Action("check", (dice,), roll.at_least, label=called, why=name))
    elif roll.die:
        yield _do(path, Action("work out", ("roll",), dice, label=called, why=name))
    for key, outcome, verdict in (("passed", roll.passed, "_passed"), ("failed", roll.failed, "not _passed")):
        if outcome != Outcome():
            steps = tuple(_outcome(s, f"{path}.{key}", outcome, f"{name}-outcome", []))
            yield _do(path, Action("steps", steps=steps), condition=verdict if roll.at_least else "")
    yield from steps_of(roll.steps, f"{path}.steps", strict=s.strict)


def roll_steps(s: Settings, name: str) -> Iterator[Step]:
    roll = s.all_rolls[name]
    steps = tuple(_roll_steps(s, name, roll))
    yield _do(f"rolls.{name}.when", Action("steps", steps=steps), condition=roll.when)
