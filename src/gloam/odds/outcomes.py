"""Where a game session can leave a character, found by running its rules for each fall of the dice."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from gloam.engine.branches import Branching, TooManyBranches
from gloam.engine.refusal import Refusal
from gloam.engine.turn import Turn
from gloam.odds import limits
from gloam.odds.session_plan import SUBJECT, Rule, SessionPlan

# An outcome is a state's number, and above it a bit for each stage held earlier in the game session.
NUMBER = 2**24 - 1
Distribution = dict[int, float]  # the chance of each outcome


class Effort:
    """The work spent so far, and the total at which the present row is given up."""

    __slots__ = ("allowed", "spent")

    def __init__(self) -> None:
        self.spent = 0
        self.allowed = limits.QUICK_WORK


class Outcomes:
    """Numbers the states that it meets, and runs each rule once for each of them."""

    def __init__(self, plan: SessionPlan, effort: Effort) -> None:
        self.plan, self.effort = plan, effort
        self.states: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._dice = Branching()
        self._turn: Turn[Any] = Turn(self._dice, plan.table)
        self._turn.subject = SUBJECT
        self._known: dict[Rule, dict[int, Distribution]] = defaultdict(dict)

    def number(self, state: Any) -> int:
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def after(
        self, state: Any, bits: Mapping[int, int], own: int = 0, *, closing_only: bool = False
    ) -> Distribution:
        """Where a game session leaves a character.

        `bits` is asked for the stage's bit of each state that a rule is run on. The bit `own` is left out.
        """
        spread = {self.number(state): 1.0}
        for fork in self.plan.closing if closing_only else self.plan.session:
            before, spread = spread, {}
            for weight, rules in fork:
                part = before
                for rule in rules[:-1]:
                    part = self._add_results({}, part, 1.0, rule, bits, own)
                if rules:
                    self._add_results(spread, part, weight, rules[-1], bits, own)
                    continue
                for outcome, chance in part.items():
                    spread[outcome] = spread.get(outcome, 0.0) + chance * weight
                self.effort.spent += len(part)
        return spread

    def _add_results(
        self,
        total: Distribution,
        spread: Distribution,
        weight: float,
        rule: Rule,
        bits: Mapping[int, int],
        own: int,
    ) -> Distribution:
        known, effort = self._known[rule], self.effort
        for outcome, chance in spread.items():
            number, chance = outcome & NUMBER, chance * weight
            results = known.get(number)
            if results is None:
                results = known[number] = self.of(rule, self.states[number])
            if passed := (outcome - number | bits[number]) & ~own:
                results = {result | passed: share for result, share in results.items()}
            for result, share in results.items():
                total[result] = total.get(result, 0.0) + chance * share
            effort.spent += len(results) + 1
            if effort.spent > effort.allowed:
                raise limits.TooManyStates
        return total

    def of(self, rule: Rule, state: Any) -> Distribution:
        """Runs the rule once for each fall of its dice."""
        dice, turn, numbers, states, effort = self._dice, self._turn, self._numbers, self.states, self.effort
        results: Distribution = {}
        try:
            while True:
                worked = dice.work
                result = rule(turn, state)
                number = numbers.setdefault(result, len(states))
                if number == len(states):
                    states.append(result)
                results[number] = results.get(number, 0.0) + dice.chance
                effort.spent += limits.RULE_RUN * (1 + dice.rolls // 2) + dice.work - worked
                if not dice.advance():
                    return results
                if effort.spent > effort.allowed:
                    raise TooManyBranches
        except TooManyBranches:
            dice.restart()
            raise limits.TooManyStates from None
        except Refusal:
            dice.restart()  # the next candidate of a search may use these dice
            raise
