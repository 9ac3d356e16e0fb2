"""Finding which questions a move can come to, without compiling it, since each is also an argument of it."""

from collections.abc import Iterable, Iterator

from gloam.engine.kinds import Choice
from gloam.engine.params import Param
from gloam.rules.track import keys
from gloam.rules.track.kinds import AFTER_A_MOVE
from gloam.rules.track.settings import Settings
from gloam.rules.track.steps import Action, Step
from gloam.rules.track.tables import rows_of

ANSWER = "answer"  # the name of the move that answers a question


def _verbs(s: Settings, steps: Iterable[Step], seen: set[str]) -> Iterator[tuple[str, str]]:
    """Each verb with what it names, through every procedure and table that is not `seen` yet."""
    for step in steps:
        if step.opening == "ask":
            yield "ask", step.name
        for action in step.actions:
            name = action.names[0] if action.names else ""
            yield action.verb, name
            yield from _verbs(s, action.steps or _called(s, action, name, seen), seen)


def _called(s: Settings, action: Action, name: str, seen: set[str]) -> Iterable[Step]:
    if (key := f"{action.verb} {name}") in seen:
        return ()
    seen.add(key)
    if action.verb == "do" and name in s.procedures:
        return s.procedure(name)
    if action.verb == "look up" and name in s.tables:
        return [Step("", "", row.actions) for row in rows_of(s.tables[name], name, strict=s.strict)]
    return ()


def reached(s: Settings, move: str) -> list[tuple[str, str]]:
    """Each verb, with the name that it acts on, in a move and in the rolls that may follow it."""
    seen: set[str] = set()
    found = list(_verbs(s, keys.move_steps(s, move), seen)) if move in s.moves else []
    raised = {name for verb, name in found if verb in ("=", "+=")}
    for name, roll in s.rolls.items():
        needs_a_gain = roll.on in ("gain", "point") and raised <= s.fields.keys() - {roll.meter or s.main}
        if roll.on in AFTER_A_MOVE and not needs_a_gain:
            found += _verbs(s, keys.roll_steps(s, name), seen)
    return found


def question_params(s: Settings, move: str = ANSWER) -> dict[str, Param]:
    """Questions of one name are one argument, which takes the answers of them all."""
    asked = {*s.answers}
    if asked and move != ANSWER:
        asked = {name for verb, name in reached(s, move) if verb == "ask"}
    help = "an answer given in advance, so that this is not asked"
    return {
        name: Param(name, Choice(help, tuple(answers), nullable=True, rare=True), None)
        for name, answers in s.answers.items()
        if name in asked
    }
