"""What a move would cost a character and put at risk, worked out from what the actor may know."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

from gloam.campaign.play import commands
from gloam.campaign.play.chances import (
    CERTAIN,
    States,
    followed,
    in_words,
    stage_chances,
    states_at_end,
    tallied,
)
from gloam.campaign.play.perform import try_out
from gloam.campaign.visibility import CharacterView, Visibility
from gloam.engine.kinds import Other
from gloam.engine.moves import Move
from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules
from gloam.engine.turn import Turn
from gloam.engine.words import in_plain_words, listing, sentence, signed


class Danger(NamedTuple):
    """Something that could happen to a character, such as "falls" and "falling"."""

    does: str
    doing: str
    passes: bool = False  # it would be over once the game session ends


def price_of(
    view: CharacterView, move: Move, given: Mapping[str, Any], others: Mapping[str, CharacterView] = {}
) -> str:
    """Such as "2 Conflict. Your chance of falling tonight goes from none to 2 in 10", or empty."""
    rules, me = view.rules, view.state
    try:
        arguments = move.bind({**given, **{key: Other(one.id, one.state) for key, one in others.items()}})
    except Refusal:
        return ""
    make = partial(_states_after, rules, view.table, move.name, tuple(arguments.items()))
    states = make(me) if all(one.sees_numbers for one in (view, *others.values())) else None
    if (cost := rules.cost(me, move, arguments)) is None:
        cost = _counted_cost(rules, me, states) if states else move.worth
    # A closing roll that waits is made before the move.
    before = states_at_end(rules, view.table, me) if view.closing else {me: 1.0}
    after = followed(before, make) if states else None
    risks = _risks(view, before, after, ends=view.in_session, unchanged=bool(cost))
    return " ".join([*([f"{sentence(cost)}."] if cost else []), *risks])


def price_of_deed(visibility: Visibility, view: CharacterView, deed: commands.Do) -> str:
    named = {key: visibility.world.member(other) for key, other in deed.others.items()}
    others = {key: visibility.character(member) for key, member in named.items() if member}
    return price_of(view, view.rules.moves[deed.move], deed.arguments, others)


def price_of_offer(visibility: Visibility, view: CharacterView, deed: commands.Do) -> str:
    """Gives the price, or why the offer cannot be accepted now, since much can change while it waits."""
    try:
        try_out(visibility.world, view.state, deed)
    except Refusal as refusal:
        if deed.move not in view.rules.moves or all(map(visibility.sees_numbers, deed.named())):
            return f"Not possible now: {in_plain_words(refusal.text).partition('. ')[0].rstrip('.')}."
    return price_of_deed(visibility, view, deed)


@lru_cache(maxsize=1024)
def _states_after(
    rules: AnyRules, table: Any, move: str, arguments: tuple[tuple[str, Any], ...], me: Any
) -> States | None:
    with suppress(Refusal):
        return tallied(lambda dice: rules.play(Turn(dice, table), me, rules.moves[move], dict(arguments)))
    return None


def _counted_cost(rules: AnyRules, me: Any, states: States) -> str:
    parts = []
    for name in dict.fromkeys(name for state in (me, *states) for name in rules.counters(state)):
        changes = [(getattr(state, name) or 0) - (getattr(me, name) or 0) for state in states]
        if any(changes):
            ends = dict.fromkeys(map(signed, (min(changes), max(changes))))
            parts.append(f"{rules.called(name)} {' to '.join(ends)}")
    return listing(parts)


@lru_cache(maxsize=1024)  # every price of a character starts from the same states
def _dangers(
    view: CharacterView, ways: tuple[tuple[Any, float], ...], ends: bool
) -> dict[Danger, float] | None:
    """Each danger's chance from these states, darkest first. None if it is hidden or cannot be counted."""
    rules, states, at_end = view.rules, dict(ways), partial(states_at_end, view.rules, view.table)
    if not (view.sees_chances and states and (ended := followed(states, at_end) if ends else states)):
        return None
    setbacks: dict[Danger, float] = {}
    for state, chance in states.items() if ends else ():
        for after, share in (at_end(state) or {}).items():
            if rules.is_setback(state, after) and (meter := rules.meter(state)):
                does, doing = (
                    ("loses", "losing") if rules.score(after) < meter.value else ("gains", "gaining")
                )
                danger = Danger(f"{does} {meter.label}", f"{doing} {meter.label}")
                setbacks[danger] = setbacks.get(danger, 0.0) + chance * share
    at_once, at_last, found = stage_chances(rules, states), stage_chances(rules, ended), {}
    is_lighter = False
    for stage in (one.name for one in reversed(rules.stages)):
        if stage == rules.stage(view.state):
            is_lighter = True
        elif is_lighter and setbacks:  # beside a loss, a stage that merely lapses would read as good news
            break
        elif stage in at_last or stage in at_once:
            words = (
                ("falls", "falling")
                if is_the_fall(rules, stage)
                else (f"becomes {stage}", f"becoming {stage}")
            )
            found[Danger(*words, passes=stage not in at_last)] = (at_once | at_last)[stage]
    return found | setbacks


def _risks(
    view: CharacterView, before: States | None, after: States | None, *, ends: bool, unchanged: bool = True
) -> list[str]:
    """A sentence on each danger that a move makes more or less likely, and with `unchanged` on the rest."""
    without, made = (_dangers(view, tuple((states or {}).items()), ends) for states in (before, after))
    if without is None or made is None:
        return []
    whose, said = "Your" if view.mine else f"{view.name}'s", []
    for danger in made | without:
        old, new = (_spelled(chances.get(danger, 0.0)) for chances in (without, made))
        when = " at once" if danger.passes else " tonight" if view.in_session else ""
        change = f"is {new}" if old == new else f"goes from {old} to {new}"
        if unchanged or old != new:
            said.append(f"{whose} chance of {danger.doing}{when} {change}.")
    return said


def closing_risks(view: CharacterView) -> list[str]:
    """The sentences that stand beside a closing roll that waits."""
    return _risks(view, {view.state: 1.0}, {view.state: 1.0}, ends=True)


def risks_tonight(view: CharacterView) -> list[str]:
    """What ending the game session now could do to a character."""
    dangers = _dangers(view, ((view.state, 1.0),), True) or {}
    return [f"{sentence(_spelled(dangers[one]))} that {view.name} {one.does} tonight" for one in dangers]


def is_the_fall(rules: AnyRules, stage: str) -> bool:
    """Whether it is the only dark stage. Where there are several, each goes by its own name."""
    return [one.name for one in rules.stages if one.shade == "dark"] == [stage]


def _spelled(chance: float) -> str:
    return "certain" if chance > CERTAIN else in_words(chance) if chance else "none"
