"""A track's deeds and spends as `Move`s, and the move that answers a waiting question."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.branches import Middling
from gloam.engine.lines import named_pairs, split_words
from gloam.engine.moves import Move
from gloam.engine.params import Param
from gloam.engine.questions import AnswerMove, Question
from gloam.engine.refusal import Disallowed, Refusal, WayOut, refused_within
from gloam.engine.state import Table
from gloam.engine.turn import Turn
from gloam.engine.words import label, listing
from gloam.rules.track import card
from gloam.rules.track.program import Program
from gloam.rules.track.questions import ANSWER, question_params
from gloam.rules.track.run import LOOK, Run, resumed
from gloam.rules.track.settings import Deed, Spend

PROMINENT = 4  # a move's first arguments; a form folds away any later one that need not be given


def list_moves(program: Program) -> Iterator[Move]:
    s = program.s
    yield from (_move(program, name) for name in (*s.deeds, *s.spends))
    if params := question_params(s):
        run = partial(_answer, program)
        yield Move(ANSWER, "Answer the question", run, params, "upkeep", "player", needs=_nothing_asked)


def _move(program: Program, name: str) -> Move:
    s, row, params = program.s, program.s.moves[name], dict[str, Param]()
    if isinstance(row, Deed):
        meter = s.meter_of(row)
        params |= row.params(s.label_of(meter), limits.COUNT if s.rolls_on("point", meter) else limits.NUMBER)
    for one in s.arguments(row):
        is_rare = len(params) >= PROMINENT and not one.required
        params[one.name] = replace(one, kind=replace(one.kind, rare=True)) if is_rare else one
    params |= question_params(s, name)
    move = Move(name, row.label or label(name), partial(_make, program, name), params, rare=row.rare)
    with refused_within(WayOut(field=f"{s.path_of(name)}.usual"), usage="bad-value"):
        usual = [named_pairs(params, split_words(line), "argument") for line in row.usual]
        for given in usual:
            move.bind(given)
    if row.needs or (isinstance(row, Spend) and row.cost):
        move = replace(move, needs=partial(_obstacle, program, name))
    elif s.final_stages:
        move = replace(move, needs=s.for_good)
    return replace(
        move,
        group="deed" if isinstance(row, Deed) else "power",
        by="gm" if isinstance(row, Deed) else "player",
        worth=card.worth(s, row),
        guide=card.guide(s, row),
        usual=tuple((card.button(params, given), given) for given in usual),
    )


def _make(program: Program, name: str, turn: Turn[Any], me: Any, /, **given: Any) -> Any:
    return Run(program, turn, name, given, [("", 0, {})]).make(me)


def _obstacle(program: Program, move: str, me: Any) -> str | None:
    if reason := program.s.for_good(me):
        return reason
    try:
        for field, compiled in program.conditions(move).items():
            value = compiled.function(me)
            if not field and not value:
                return program.otherwise(move)(me)
            if field and value > (spare := getattr(me, field) - program.sheet.bounds(me, field)[0]):
                called = program.s.label_of(field)
                return f"that costs {value} of their {called}, with {spare or 'none'} to spend."
    except Refusal as refusal:
        return refusal.text
    return None


def _nothing_asked(me: Any) -> str | None:
    return None if me._waiting else "has no question to answer."


def question(program: Program, me: Any) -> Question:
    """The question at which the character's move stopped, worded with their present values."""
    run = resumed(program, Turn(Middling(), Table()), me, LOOK)
    run.through(me)
    assert run.asked
    name, _, _, labels = run.asked
    text = labels.pop("")
    return Question(text, tuple(AnswerMove(one, labels[one], ANSWER, {name: one}) for one in labels))


def _answer(program: Program, turn: Turn[Any], me: Any, /, **answers: str | None) -> Any:
    """Answers to other questions are kept for the rest of the move."""
    asked, name = question(program, me), me._waiting.question
    if (reply := answers.pop(name) or "") not in (one.id for one in asked.answers):
        ways = listing((f"{name}={one.id}" for one in asked.answers), "or")
        raise Disallowed(f"is asked “{asked.text}” Answer with {ways}.")
    run = resumed(program, turn, me, reply)
    run.given.update((name, one) for name, one in answers.items() if one)
    return run.through(replace(me, _waiting=None))
