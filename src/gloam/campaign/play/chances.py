"""A preview of a command whose dice are not rolled yet: each character's chance of each stage."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from msgspec import structs

from gloam.campaign.play import commands
from gloam.campaign.play.perform import perform
from gloam.campaign.play.steps import Play, Rule
from gloam.campaign.play.world import Member, World
from gloam.engine.branches import Middling, TooManyBranches, branches
from gloam.engine.dice import Dice, Die, Faces, Hand, Source
from gloam.engine.refusal import Disallowed, Refusal
from gloam.engine.ruleset import AnyRules
from gloam.engine.turn import WARNING, Fact, Turn
from gloam.ledger.records import Line

States = Mapping[Any, float]
"""What one character may become, with the chance of each."""

Chances = dict[int, dict[str, float]]
CERTAIN = 1 - 1e-12  # adding floats leaves a certainty just short of 1


class _CountingPlay(Play):
    """Branches on each character's step alone, so that a party's branches add up and do not multiply."""

    def __init__(self, world: World, hand: Hand) -> None:
        super().__init__(world, Faces(hand, otherwise=Middling()), quiet=True)
        self.hand = hand
        self.states: dict[int, States] = {}
        self.warnings: list[Fact] = []

    def each(self, member: Member, rule: Rule, lead: str = "") -> None:
        used = self.hand.used
        warnings: list[Fact] = []

        def attempt(dice: Dice) -> Any:
            self.hand.used = used
            turn = Turn(Faces(self.hand, otherwise=dice), self.turn.table)
            turn.subject, turn.warnings = member.id, warnings
            try:
                return self.world.rules.unanswered(turn, rule(turn, member.state))
            except Disallowed:
                return member.state

        self.states[member.id] = tallied(attempt)
        self.hand.used = used
        self.warnings += warnings[:1]
        super().each(member, rule, lead)


def tallied(run: Callable[[Dice], Any]) -> States:
    states: dict[Any, float] = {}
    for state, chance in branches(run):
        states[state] = states.get(state, 0.0) + chance
    return states


def states_after(
    world: World, command: commands.Played, faces: tuple[str, ...], also: int | None = None
) -> tuple[dict[int, States] | None, list[Fact]]:
    """Each character's possible states, or None if too many to count, and the rules' warnings."""
    play = _CountingPlay(world, Hand(faces))
    try:
        perform(play, command)
    except TooManyBranches:
        return None, play.warnings
    if also is not None:  # even if no rule ran for them
        play.states.setdefault(also, {world.get(also).state: 1.0})
    world.roll_back()
    return play.states, play.warnings


def stage_chances(rules: AnyRules, states: States) -> dict[str, float]:
    stages: dict[str, float] = {}
    for state, chance in states.items():
        if stage := rules.stage(state):
            stages[stage] = stages.get(stage, 0.0) + chance
    return stages


def chances_of(rules: AnyRules, states: Mapping[int, States] | None) -> Chances | None:
    if states is None:
        return None
    return {character: found for character, some in states.items() if (found := stage_chances(rules, some))}


@lru_cache(maxsize=4096)
def states_at_end(rules: AnyRules, table: Any, me: Any) -> States | None:
    """What the closing roll may make of a character. None if the dice can fall in too many ways."""
    with suppress(Refusal):
        return tallied(lambda dice: rules.end(Turn(dice, table), me))
    return None


def followed(states: States | None, step: Callable[[Any], States | None]) -> States | None:
    """What each of these states becomes in one more step. None if any cannot be counted."""
    after: dict[Any, float] = {}
    for state, chance in (states or {}).items():
        if (ways := step(state)) is None:
            return None
        for new, share in ways.items():
            after[new] = after.get(new, 0.0) + chance * share
    return after or None


def chances_tonight(world: World, states: States) -> dict[str, float] | None:
    """Each stage's chance if the game session then ended."""
    ended = followed(states, partial(states_at_end, world.rules, world.table))
    return stage_chances(world.rules, ended) if ended else None


def states_after_closing(
    world: World, command: commands.Played, due: Sequence[Member], veiled: Mapping[str, Any]
) -> dict[int, States] | None:
    """The possible states of the characters `due`, after their closing rolls and then the command.

    A refusal that followed only some rolls would let a player roll until they liked it, so it holds for all.
    It also holds whichever way a `veiled` flag is set, or it would tell the player of a secret trigger.
    """
    refusals: list[Refusal | None] = []

    def play(member: Member, state: Any) -> States | None:
        asked = tuple(one for one in member.asked if one.kind != "closing")
        world.put(member.id, structs.replace(member, state=state, asked=asked))
        try:
            states, _ = states_after(world, command, (), also=member.id)
        except Refusal as refusal:
            refusals.append(refusal)
            return {}
        refusals.append(None)
        return states[member.id] if states else {}

    def after(member: Member, supposed: Mapping[str, Any]) -> States | None:
        state = structs.replace(member.state, **supposed)
        return followed(states_at_end(world.rules, world.table, state), partial(play, member))

    found = {one.id: after(one, veiled) for one in due}
    for flag in (name for name, usual in veiled.items() if isinstance(usual, bool)):
        for one in due:
            after(one, {**veiled, flag: not veiled[flag]})
    if refusals and refusals[0] and all(refusals):
        raise refusals[0]
    if any(refusals):
        raise Refusal("not-allowed", "The closing roll is still to be made. Make it first.")
    return {character: states for character, states in found.items() if states} or None


def count_dice(
    world: World, command: commands.Played, *given: Source, missing: Middling | None = None
) -> int:
    """How many dice a command needs besides those given, as far as can be told beforehand."""
    missing = missing or Middling()
    with suppress(Refusal):
        perform(Play(world, Faces(*given, otherwise=missing), quiet=True), command)
    world.roll_back()
    return missing.count


def dice_to_come(world: World, command: commands.Played, given: Callable[[], Sequence[Source]]) -> int:
    """As `count_dice`, but 0 if the lowest or the highest faces would change it."""
    ways = Middling(), _Extreme(high=False), _Extreme(high=True)
    counts = {count_dice(world, command, *given(), missing=one) for one in ways}
    return counts.pop() if len(counts) == 1 else 0


class _Extreme(Middling):
    def __init__(self, *, high: bool) -> None:
        self.high = high

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        self.count += count
        return count * (die.sides if self.high else 1)


def warning_lines(warnings: list[Fact], prefix: str = WARNING) -> list[Line]:
    return [Line(fact.subject, fact.tone, prefix + fact.worded()) for fact in warnings]


def by_name(chances: Chances | None, name: commands.NameOf) -> dict[str, dict[str, float]] | None:
    """Chances for a reply, rounded so that a certainty is exactly 1."""
    if chances is None:
        return None
    return {
        name(character): {stage: float(f"{chance:.12g}") for stage, chance in stages.items()}
        for character, stages in chances.items()
    }


def in_words(chance: float) -> str:
    """`3 in 10` where that is exact and short, else a percentage."""
    fraction = Fraction(chance).limit_denominator(100)
    if abs(fraction - chance) < 1e-12 and 0 < fraction < 1:
        top, bottom = fraction.as_integer_ratio()
        return f"{top * 10 // bottom} in 10" if 10 % bottom == 0 else f"{top} in {bottom}"
    return "under 0.1%" if chance < 0.001 else "over 99.9%" if chance > 0.999 else f"{chance:.1%}"


def chance_lines(world: World, chances: Mapping[int, Mapping[str, float]] | None) -> list[Line]:
    if chances is None:
        return [Line(None, "note", "The dice can fall in too many ways to count. Give some of them first.")]
    lines = []
    for character, stages in chances.items():
        member = world.member(character)
        now = member and world.rules.stage(member.state)
        risks = [
            f"{'certain' if len(stages) == 1 else in_words(chance)} to become {stage}"
            for stage, chance in stages.items()
            if stage != now
        ]
        lines.append(Line(character, "stage" if risks else "working", ", ".join(risks) or f"stays {now}"))
    return lines
