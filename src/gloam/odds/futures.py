"""Playing game sessions with seeded dice."""

from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from math import floor
from random import Random
from typing import Any

from gloam.engine.dice import Dice, Die
from gloam.engine.refusal import TooMuch
from gloam.engine.turn import Turn
from gloam.odds import limits
from gloam.odds.outcomes import Effort, Outcomes
from gloam.odds.session_plan import SUBJECT, Fork, Rule, SessionPlan

FIRST_CHECK = 0.01  # the share of its allowance that a simulation uses before its whole size is estimated
# After so many plays of a rule on one state, the ways that its dice can fall are counted.
RECOUNT = frozenset(8 * 4**power for power in range(10))

Draw = tuple[list[float], list[Any]]  # the cumulative chances of all choices but the last, and the choices
Known = dict[int, Draw | int]  # for each state, what a rule leads to, or else how often it has been played


class SeededDice(Dice):
    """Dice that count their work. `share` is the part of the simulation limits that they may use."""

    # Only `random()` is promised to give the same numbers in every version of Python.
    def __init__(self, seed: int, share: float = 1.0) -> None:
        self.draw = Random(seed).random
        self.work = self.rolled = 0
        self.most_work, self.most_rolled = share * limits.SIMULATED_FORMULA, share * limits.SIMULATED_DICE

    def charge(self, work: int) -> None:
        self.work += work

    def roll(self, who: int | None, die: Die, count: int = 1) -> int:
        self.rolled += count
        draw, total = self.draw, 0
        if count == 1:
            return floor(draw() * die.sides) + 1
        for _ in range(count):  # a generator here would slow every single die too
            total += floor(draw() * die.sides) + 1
        return total

    def check(self, who: int | None, die: Die, at_least: int) -> bool:
        self.rolled += 1
        return floor(self.draw() * die.sides) + 1 >= at_least

    def expected_load(self, played: int, planned: int) -> float:
        """The share of the allowance that the planned game sessions will take, or 0 if too soon to say."""
        load = max(self.work / self.most_work, self.rolled / self.most_rolled)
        return load * planned / played if load > FIRST_CHECK else 0.0

    def refusal(self) -> TooMuch:
        if self.rolled / self.most_rolled > self.work / self.most_work:
            return too_long(f"roll over {limits.SIMULATED_DICE:,} dice")
        return too_long(f"work through over {limits.SIMULATED_FORMULA:,} characters of formulas")


def too_long(cause: str) -> TooMuch:
    return TooMuch(f"That would {cause}. Ask for fewer runs or game sessions, or compare less.")


def _draw_of(chances: Sequence[float], choices: list[Any]) -> Draw:
    return [*accumulate(chances[:-1])], choices


class Player:
    """Plays one plan, on states that it numbers.

    Where a rule meets a state often, its falls of the dice are counted once, and later plays draw from those.
    """

    def __init__(self, plan: SessionPlan, dice: SeededDice) -> None:
        self.plan, self._dice = plan.lean(), dice
        self._turn: Turn[Any] = Turn(dice, plan.table)
        self._turn.subject = SUBJECT
        self._effort, self._plays = Effort(), 0
        self._reset()

    def _reset(self) -> None:
        self._outcomes = Outcomes(self.plan, self._effort)
        self.states, self.stages, self.scores = self._outcomes.states, list[str | None](), list[int]()
        known: dict[Rule, Known] = {}

        def draws(forks: list[Fork]) -> list[Draw]:
            return [
                _draw_of(
                    [chance for chance, _ in fork],
                    [[(rule, known.setdefault(rule, {})) for rule in rules] for _, rules in fork],
                )
                for fork in forks
            ]

        self._parts = {
            part: draws(getattr(self.plan, part)) for part in ("session", "after_stand_in", "closing")
        }

    def number(self, state: Any) -> int:
        number = self._outcomes.number(state)
        if number == len(self.stages):
            self._measure(state)
        return number

    def _measure(self, state: Any) -> None:
        plan = self.plan
        self.stages.append(plan.rules.stage(state))
        self.scores.append(plan.score(state))
        self._dice.work += plan.outlook.stage_work

    def play(self, number: int, part: str, reached: dict[str | None, int], session: int) -> int:
        """The state after that part of the plan. A stage that is new to `reached` is entered in it."""
        if len(self.states) > limits.STATES:
            state = self.states[number]
            self._reset()
            number = self.number(state)
        draw, stages = self._dice.draw, self.stages
        for bounds, options in self._parts[part]:
            for rule, known in options[bisect(bounds, draw()) if bounds else 0]:
                found = known.get(number, 0)
                if type(found) is int:
                    number = self._played(rule, known, number, found + 1)
                else:
                    number = found[1][bisect(found[0], draw()) if found[0] else 0]
                if stages[number] not in reached:
                    reached[stages[number]] = session
        return number

    def _played(self, rule: Rule, known: Known, number: int, plays: int) -> int:
        dice, state = self._dice, self.states[number]
        rolled = dice.rolled
        after = rule(self._turn, state)
        if dice.work > dice.most_work or dice.rolled > dice.most_rolled:
            raise dice.refusal()
        result = number if after is state else self.number(after)
        known[number] = ([], [result]) if dice.rolled == rolled else plays
        self._plays += 1
        if plays in RECOUNT:
            self._count(rule, known, number, plays)
        return result

    def _count(self, rule: Rule, known: Known, number: int, plays: int) -> None:
        """Counts the rule's falls of the dice, unless that takes more work than playing has so far."""
        effort, cost = self._effort, 4 * limits.RULE_RUN
        if effort.spent < self._plays * cost:
            effort.allowed = effort.spent + plays * cost
            with suppress(limits.TooManyStates):
                results = self._outcomes.of(rule, self.states[number])
                known[number] = _draw_of([*results.values()], [*results])
            for state in self.states[len(self.stages) :]:
                self._measure(state)


class Future:
    """One run of the dice, for one character or for several at one table."""

    def __init__(self, players: Sequence[Player], dice: SeededDice) -> None:
        self.players, self.sessions = players, 0
        self.numbers = [player.number(player.plan.me) for player in players]
        # For each stage, the first game session that anyone ended in it, and the first that anyone was in it.
        self.ended: dict[str | None, int] = {}
        self.reached = {one.stages[number]: 1 for one, number in zip(players, self.numbers, strict=True)}
        self._turn: Turn[Any] = Turn(dice, players[0].plan.table)
        self._is_shared = len(players) > 1 and not players[0].plan.habits.each

    def play_session(self) -> None:
        players, numbers, whole = self.players, self.numbers, "session"
        self.sessions = session = self.sessions + 1
        if self._is_shared and not (session == 1 and any(one.plan.under_way for one in players)):
            party = [(one.states[at], one.plan.assume) for one, at in zip(players, numbers, strict=True)]
            opened = players[0].plan.outlook.stand_in_together(self._turn, party)
            numbers[:], whole = map(Player.number, players, opened), "after_stand_in"
        for at, player in enumerate(players):
            part = "closing" if session == 1 and player.plan.under_way else whole
            numbers[at] = number = player.play(numbers[at], part, self.reached, session)
            self.ended.setdefault(player.stages[number], session)
