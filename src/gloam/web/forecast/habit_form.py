"""Habits as the page's pickers hold them, and back.

Fields are named by their place. `weight.1.2` is how often the second way of the first step happens,
`act.1.2.3` is its third move or clock, `times.1.2.3` repeats that, and `with.1.2.3.theft.amount` is an
argument. That names its move too, so that the arguments of a move that is no longer picked are not read.
"""

from collections.abc import Iterator, Mapping
from itertools import count, groupby, takewhile

from msgspec import Struct, structs

from gloam.campaign.access.tokens import hashed
from gloam.engine.deed_amounts import named_arguments
from gloam.engine.kinds import Flag, Number, Text, Who, spelled
from gloam.engine.lines import join_words, split_words
from gloam.engine.moves import Move
from gloam.engine.refusal import Refusal, TooMuch, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import label, pick
from gloam.odds.habits import Alternative, Step, read_weight
from gloam.odds.limits import ACTS, STEPS
from gloam.odds.session_plan import clock_in
from gloam.web.forms import Form
from gloam.web.rendering import encoded

TIMES = Number("", 1, ACTS)


class Act(Struct, frozen=True):
    """Values are text, not yet checked. An argument left out takes the default of the rules in force."""

    name: str  # a move's, or one of `clock_acts`
    arguments: dict[str, str] = {}
    times: str = "1"


class Way(Struct, frozen=True):
    acts: list[Act] = []
    weight: str = "1"


Draft = list[list[Way]]  # the steps, each with the ways that it can go


def clock_acts(rules: AnyRules) -> dict[str, str]:
    """The command that moves each clock on, with its label."""
    return {f"next {clock}": f"Next {label(clock).lower()}" for clock in rules.ticks}


def fingerprint(draft: Draft) -> str:
    """A form carries the fingerprint that it was drawn with, to tell whether the GM has edited the habits."""
    return hashed(encoded(draft))[:12]


def act_of(rules: AnyRules, typed: str) -> Act:
    if clock := clock_in(typed):
        return Act(f"next {clock}")
    name, *words = split_words(typed)
    move = pick(name, rules.move_words(), "move")
    given = named_arguments(rules, move, words)
    return Act(move.name, {key: _as_picked(move, key, given[key]) for key in move.params if given.get(key)})


def _as_picked(move: Move, key: str, text: str) -> str:
    kind = move.params[key].kind
    return spelled(kind.read(text, key)) if isinstance(kind, Flag | Number) else text


def draft_of(rules: AnyRules, steps: tuple[Step, ...]) -> Draft:
    def way(option: Alternative) -> Way:
        runs = groupby(act_of(rules, typed) for typed in option.do)
        acts = [structs.replace(act, times=str(len(list(run)))) for act, run in runs]
        return Way(acts, str(option.weight))

    return [[way(option) for option in step] for step in steps]


def read_draft(form: Form, rules: AnyRules) -> Draft:
    """Applies a pressed Add or Remove button, and drops a step that has no ways left."""
    fields = {key: value.strip() for key, value in form.body.multi_items() if isinstance(value, str)}

    def places(field: str, within: str) -> Iterator[str]:
        return takewhile(lambda place: f"{field}.{place}" in fields, (f"{within}.{n}" for n in count(1)))

    def way(place: str) -> Way:
        acts = (_read_act(fields, rules, at) for at in places("act", place))
        return Way([act for act in acts if act.name], fields[f"weight.{place}"] or "1")

    draft: Draft = []
    for step in map(str, count(1)):
        ways = [way(place) for place in places("weight", step) if place != fields.get("remove")]
        if ways := ways + ([Way()] if step == fields.get("add") else []):
            draft.append(ways)
        if f"weight.{step}.1" not in fields:
            break
    if max([len(draft), *map(len, draft)]) > STEPS:
        raise TooMuch(f"That is over {STEPS} steps, or ways in one. Keep fewer.")
    return draft


def _read_act(fields: Mapping[str, str], rules: AnyRules, place: str) -> Act:
    name = fields[f"act.{place}"]
    keys = move.params if (move := rules.move_words().get(name)) else ()
    arguments = {key: text for key in keys if (text := fields.get(f"with.{place}.{name}.{key}"))}
    return Act(name, arguments, fields.get(f"times.{place}") or "1")


def steps_of(rules: AnyRules, draft: Draft) -> tuple[Step, ...]:
    """Checks each value here, where a refusal can call it what the page calls it."""
    steps, room = [], ACTS
    for number, ways in enumerate(draft, 1):
        options = []
        with refused_within(f"Step {number}"):
            for way in ways:
                acts: list[str] = []
                for act in way.acts:
                    times = TIMES.read(act.times, "times")
                    if (room := room - times) < 0:
                        raise TooMuch(f"That is over {ACTS:,} moves. Keep fewer.")
                    acts += [_typed(rules, act)] * times
                options.append(Alternative(tuple(acts), read_weight(way.weight, "“How often”")))
            if not any(option.weight for option in options):
                raise Refusal("bad-value", "Nothing in it can happen. Put “How often” above 0 somewhere.")
        steps.append(tuple(options))
    return tuple(steps)


def _typed(rules: AnyRules, act: Act) -> str:
    if act.name in clock_acts(rules):
        return act.name
    if not (move := rules.move_words().get(act.name)):
        raise Refusal("bad-value", f"The rules no longer have “{label(act.name)}”. Pick something else.")
    for key, param in move.params.items():
        is_who = isinstance(param.kind, Who)
        if key in act.arguments:
            with refused_within(move.label):
                (Text("") if is_who else param.kind).read(act.arguments[key], key)
        elif param.required and not is_who:
            raise Refusal("missing-value", f"Fill in “{label(key)}” of “{move.label}”.")
    return join_words([move.name, *(f"{key}={text}" for key, text in act.arguments.items())])
