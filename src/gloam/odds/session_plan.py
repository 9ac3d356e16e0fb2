"""Habits bound to a rule set: one game session, as rules to run in order."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import structs

from gloam.engine.branches import TooManyBranches
from gloam.engine.clocks import TICKS
from gloam.engine.deed_amounts import named_arguments
from gloam.engine.dice import Die
from gloam.engine.kinds import Other, Who
from gloam.engine.lines import split_words
from gloam.engine.moves import Move
from gloam.engine.outlook import Party
from gloam.engine.params import read_values, with_defaults
from gloam.engine.questions import AnswerMove
from gloam.engine.refusal import Message, Refusal, TooMuch, WayOut, refused_within
from gloam.engine.ruleset import AnyRules, RuleSet
from gloam.engine.turn import Turn
from gloam.engine.words import fold, fold_word, pick
from gloam.odds import limits
from gloam.odds.habits import Habits, Step

Use = tuple[str, dict[str, Any]]  # the name of a move, and all its arguments
Rule = Callable[[Turn[Any], Any], Any]
Fork = list[tuple[float, list[Rule]]]  # the alternatives of a step, each with its chance and its rules

SUBJECT = 1  # the character's id
NO_PARTY = Party()
WHICH_ANSWER = Die("answer", 2**53)
MOST_CHOICES = 100  # in a row; a rule set that keeps asking is then left waiting


def clock_in(act: str) -> str | None:
    """The clock that an act advances, or None for a move. It may be one of the rule set's own, or unknown."""
    verb, _, clock = act.partition(" ")
    if verb.casefold() != "next" or "=" in clock:
        return None
    whole = [name for name in TICKS if clock and name.startswith(clock.casefold())]
    return whole[0] if len(whole) == 1 else fold_word(clock).replace("-", "_") or verb


def acts_listed(acts: Sequence[str]) -> Message:
    """Lists acts as `"lie", "theft" and "murder"`. Each stays data, so that a page can show its label."""
    parts: list[str | WayOut] = []
    for place, act in enumerate(acts, 1):
        parts += [" and " if place == len(acts) else ", ", WayOut(act=act)]
    return Message(*parts[1:])


def lapsed_note(rules: AnyRules, acts: Sequence[str]) -> Message:
    """A sentence about past acts that the rules no longer accept."""
    named = (act if (move := act.partition(" ")[0]) in rules.moves else move for act in acts)
    return Message("Left out, since the rules have changed: ", acts_listed(list(dict.fromkeys(named))), ".")


def bind_move(rules: AnyRules, act: str, companion: Callable[[str], Other]) -> tuple[Move, dict[str, Any]]:
    """A move with all its arguments. `companion` stands in for whoever an argument names."""
    name, *words = split_words(act) or [""]
    move = pick(name, rules.move_words(), "move")
    given: dict[str, Any] = named_arguments(rules, move, words)
    for key, param in move.params.items():
        if isinstance(param.kind, Who) and (given.get(key) or param.required):
            given[key] = companion(given.get(key, ""))
    return move, move.bind(given)


class SessionPlan:
    def __init__(
        self,
        rules: AnyRules,
        habits: Habits,
        me: Any,
        party: Party = NO_PARTY,
        *,
        under_way: bool = False,
        read: Mapping[str, Use] = {},
    ) -> None:
        """`read` holds acts whose words have been read already, under rules with the same moves."""
        self.score: Callable[[Any], int] = rules.score  # or whichever number is followed
        self.score_name = rules.score_name
        self.under_way = under_way  # the first game session has begun, and only its `end` is left
        self.rules, self.habits, self.me, self.party = rules, habits, me, party
        self.outlook = outlook = rules.outlook()
        self.refusals: dict[str, str] = {}  # by act: why the rules first refused it
        self.made: set[str] = set()  # acts that the rules allowed at least once
        self._acts: dict[str, Rule] = {}
        self._others: dict[str, Other] = {}
        self._bound = dict(read)  # by act
        self._often: dict[str, float] = defaultdict(float)  # each act's mean count in a game session
        with refused_within(habits.source, usage="bad-value"):
            if sum(len(option.do) for step in habits.steps for option in step) > limits.ACTS:
                raise TooMuch(f"That is over {limits.ACTS:,} moves. Keep fewer.")
            self.assumptions = params = outlook.assumptions(party)
            self.assume = with_defaults(
                params, read_values(params, habits.assume, "setting", None, "assume.")
            )
            self.table = outlook.table(self.assume) or rules.Table()
            forks = [self._fork(step, number) for number, step in enumerate(habits.steps, 1)]
        self.uses = [*self._bound.values()]
        self.closing: list[Fork] = [[(1.0, [self._end])]]
        idle = {*outlook.idle(), *["end"] * (type(rules).end is RuleSet.end)}
        if me.absent or rules.pending(me):
            idle.clear()
        rest = [*forks, *([] if "end" in idle else self.closing)]
        self.session: list[Fork] = rest if "start" in idle else [[(1.0, [self._open])], *rest]
        self.after_stand_in: list[Fork] = rest if "start" in idle else [[(1.0, [self._start])], *rest]
        if habits.each:
            self.closing = [[(1.0, [self._clock(habits.each)])]]
            self.session = self.after_stand_in = [*forks, *self.closing]

    @property
    def moves(self) -> int:
        """The most moves that one game session plays."""
        return sum(max(len(rules) for _, rules in fork) or 1 for fork in self.session) or 1

    @property
    def follows_score(self) -> bool:
        """False if another number is charted. An outlook's shortcuts keep only stage and score right."""
        return self.score_name == self.rules.score_name

    def lean(self) -> "SessionPlan":
        """The plan under rules that leave out what cannot bear on the stage or the score."""
        return self.under(self.outlook.lean_rules(self.uses)) if self.follows_score else self

    def under(self, rules: AnyRules) -> "SessionPlan":
        if rules is self.rules:
            return self
        other = SessionPlan(
            rules, self.habits, self.me, self.party, under_way=self.under_way, read=self._bound
        )
        other.closing = other.closing if self.closing else []
        other.refusals, other.made, other._others = self.refusals, self.made, self._others
        return other

    def suits(self, habits: Habits, me: Any) -> bool:
        """Whether another character can share this plan. They cannot if a companion was copied from `me`."""
        return habits == self.habits and (not self._others or me == self.me)

    def spelled_out(self) -> Habits:
        """The habits with every assumption given."""
        assume = {name: param.kind.plain(self.assume[name]) for name, param in self.assumptions.items()}
        return structs.replace(self.habits, assume=assume)

    def assumed(self) -> list[str]:
        outlook, each = self.outlook, self.habits.each
        opening = (
            [f"Time passes by the {each}, and no game session starts or ends."]
            if each
            else outlook.assumed_of_sessions(self.assume, self.uses)
        )
        return opening + outlook.assumed(self.assume, self.uses)

    def never_made(self) -> dict[str, str]:
        """Acts that the rules have refused every time so far, with a reason."""
        dark = [stage.name for stage in self.rules.stages if stage.shade == "dark"]
        if self.habits.is_ready_made and self.rules.stage(self.me) not in dark:
            return {}  # they hold a way back, which only the fallen need
        return {act: reason for act, reason in self.refusals.items() if act not in self.made}

    def _fork(self, step: Step, number: int) -> Fork:
        with refused_within(f"step {number}"):
            if not (total := sum(option.weight for option in step)):
                raise Refusal("bad-value", "Nothing in it can happen. Give some option a weight above 0.")
            fork = [(option.weight / total, [self._rule(act) for act in option.do]) for option in step]
        for option in step:
            for act in option.do:
                self._often[act] += option.weight / total
        return [(chance, rules) for chance, rules in fork if chance]

    def _rule(self, act: str) -> Rule:
        if act not in self._acts:
            with refused_within(WayOut(act=act)):
                clock = clock_in(act)
                self._acts[act] = self._clock(clock) if clock else self._move(act)
        return self._acts[act]

    def _companion(self, name: str) -> Other:
        new = Other(SUBJECT + 1 + len(self._others), self.outlook.companion(self.me, self.assume))
        return self._others.setdefault(fold(name), new)

    def _clock(self, clock: str) -> Rule:
        ticks = pick(clock, self.rules.ticks, "clock")
        return lambda turn, me: self._answered(turn, self.rules.pass_time(turn, me, ticks))

    def _move(self, act: str) -> Rule:
        if act not in self._bound:
            move, arguments = bind_move(self.rules, act, self._companion)
            self._bound[act] = move.name, arguments
        name, arguments = self._bound[act]
        move = self.rules.moves[name]
        play, pending, table = self.rules.play, self.rules.pending, self.table

        def attempt(turn: Turn[Any], me: Any) -> Any:
            turn.table = table
            try:
                after = play(turn, me, move, arguments)
            except TooManyBranches:
                raise
            except Refusal as refusal:
                self.refusals.setdefault(act, refusal.text)
                return me
            self.made.add(act)
            return self._answered(turn, after) if pending(after) else after

        return attempt

    def _open(self, turn: Turn[Any], me: Any) -> Any:
        turn.table = self.table
        return self._start(turn, self.outlook.stand_in(turn, me, self.assume))

    def _start(self, turn: Turn[Any], me: Any) -> Any:
        rules, turn.table = self.rules, self.table
        me = rules.start(turn, rules.pass_time(turn, me, TICKS["scene"]))
        return self._answered(turn, me) if rules.pending(me) else me

    def _end(self, turn: Turn[Any], me: Any) -> Any:
        turn.table = self.table
        me = self._answered(turn, self.rules.end(turn, me))
        return structs.replace(me, absent=False) if me.absent else me

    def _answered(self, turn: Turn[Any], me: Any) -> Any:
        rules, left = self.rules, MOST_CHOICES
        while (pending := rules.pending(me)) and pending.answers and (left := left - 1):
            name, arguments = self._answer(turn, pending.answers)
            me = rules.play(turn, me, rules.moves[name], arguments)
            self.made.update(act for act in self._acts if act.startswith(f"{name} "))
        return me

    def _answer(self, turn: Turn[Any], answers: Sequence[AnswerMove]) -> Use:
        """Picks an answer in proportion to how often the habits make it, or the first if they make none."""
        ways = [(one, self.rules.moves[one.move].bind(one.arguments)) for one in answers]
        habitual = {
            act: self._often[act]
            for act, (name, given) in self._bound.items()
            for one, bound in ways
            if name == one.move
            and self._often[act]
            and all(given[key] == bound[key] for key in one.arguments)
        }
        for act in [*habitual]:
            often = habitual.pop(act)
            share = often / (often + sum(habitual.values()))
            if not habitual or turn.check(WHICH_ANSWER, round((1 - share) * WHICH_ANSWER.sides) + 1):
                return self._bound[act]
        return answers[0].move, ways[0][1]
