"""A character's future as a Markov chain, with a node for each state between game sessions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from gloam.engine.outlook import Drift
from gloam.engine.words import label
from gloam.odds import limits
from gloam.odds.outcomes import NUMBER, Effort, Outcomes
from gloam.odds.rows import Row, merged
from gloam.odds.session_plan import SessionPlan

V = TypeVar("V")

START = 0
FIELDS_NAMED = 6
LONG_ROW = 100  # from this length, the repeats in a row are worth merging


class _Lazy(dict[int, V]):
    """Works out each value when it is first asked for."""

    def __init__(self, work_out: Callable[[int], V]) -> None:
        self._work_out = work_out

    def __missing__(self, key: int) -> V:
        value = self[key] = self._work_out(key)
        return value


def _without_repeats(row: Row) -> Row:
    chances = merged(row)
    return [*chances], [*chances.values()]


class _ScoreGroup:
    """States that differ only in score. One game session is played for them all, from `anchored`."""

    def __init__(self, anchored: Any, stage: str | None) -> None:
        self.anchored, self.stage = anchored, stage
        self.nodes: dict[int, int] = {}  # by score
        self.shifts: list[tuple[_ScoreGroup, int]] = []  # the groups it can end in, with the change of score
        self.chances: list[float] = []  # of each of the shifts
        self.holds: range | None = None  # the scores for which the shifts hold, if not all
        self.extremes: list[tuple[_ScoreGroup, int]] = []  # the furthest shifts within the game session


class Chain:
    """Nodes are found as they are needed. START is the character now, and nothing leads back to it.

    A game session that passes through a third stage, between those that it starts and ends in, leads to a
    twin of the usual node. `shortcuts` are those that the rule set's outlook declares. A `previous` chain
    hands over what it has played, where its drift is the same.
    """

    def __init__(self, plan: SessionPlan, *, shortcuts: bool = True, previous: "Chain | None" = None) -> None:
        self.plan, rules, outlook = plan, plan.rules, plan.outlook
        self.stages: list[str | None] = [rules.stage(plan.me)]
        self.scores: list[int] = [plan.score(plan.me)]
        self.rows: list[Row | None] = [None]
        self.members: dict[str | None, set[int]] = defaultdict(set)  # the nodes of each stage, but START
        self.visitors: dict[str | None, set[int]] = defaultdict(set)  # those, and twins that passed through
        self.effort = Effort()
        self._states: list[Any] = [plan.me]  # or a group, within a stretch; or a twin's usual node
        self._nodes: dict[Any, int] = {}
        shortcuts &= plan.follows_score
        self._played = played = Outcomes(plan.lean() if shortcuts else plan, self.effort)
        self._bits = {stage.name: (NUMBER + 1) << at for at, stage in enumerate(rules.stages)} | {None: 0}
        self._played_bits = _Lazy(lambda number: self._bits[rules.stage(played.states[number])])
        self._played_nodes = _Lazy(lambda one: self._passing(self.node_of(played.states[one & NUMBER]), one))
        self._twins: dict[tuple[int, int], int] = {}  # by the usual node, and the bits of the stages passed
        self._condense = outlook.condenser(plan.uses) if shortcuts else None
        self._drift = outlook.drift(plan.uses, plan.assume) if shortcuts else None
        self._groups: dict[Any, _ScoreGroup] = {}
        self._drifted = _Lazy(self._group_and_score)
        self._drifting: Outcomes = played
        if self._drift and self._drift.settings is not rules.settings:
            last = previous._drifting if previous else played
            is_same = (last.plan.rules.settings, last.plan.assume) == (self._drift.settings, plan.assume)
            if is_same and last.plan.suits(plan.habits, plan.me):
                self._drifting, last.effort = last, self.effort
            else:
                self._drifting = Outcomes(plan.under(type(rules)(self._drift.settings)), self.effort)

    @contextmanager
    def naming_fields(self) -> Iterator[None]:
        """Makes a refusal for size name the fields that took the most values."""
        try:
            yield
        except limits.TooManyStates as refusal:
            states = self._played.states + self._drifting.states
            states = states[:: len(states) // 2_000 + 1]
            states = [*map(self._condense, states)] if self._condense else states
            names = (name for name in self.plan.me.__struct_fields__ if not name.startswith("_"))
            values = Counter({name: len({getattr(one, name) for one in states}) for name in names})
            widest = [name for name, count in values.most_common(FIELDS_NAMED) if count > 2]
            called = [self.plan.rules.labels.get(name) or label(name) for name in widest]
            raise limits.TooManyStates(called, refusal.way_out) from None

    def row(self, node: int) -> Row:
        row = self.rows[node]
        if row is None:
            effort = self.effort
            effort.allowed = effort.spent + limits.QUICK_WORK
            row = self.rows[node] = self._find_row(node)
            effort.spent += limits.RULE_RUN + 4 * len(row[0])
            if len(self.rows) > limits.STATES or effort.spent > limits.WORK:
                raise limits.TooManyStates
        return row

    def _find_row(self, node: int) -> Row:
        state, drift = self._states[node], self._drift
        if type(state) is int:
            return self.row(state)
        if drift is None or (node == START and self.plan.under_way):
            return self._played_row(node)
        if drift.stand_ins is None or self.plan.habits.each:
            return self._shifted_row(drift, node, state) or self._played_row(node)
        targets, chances = list[int](), list[float]()
        for opened, share in drift.stand_ins(state):
            if not (part := self._shifted_row(drift, node, opened)):
                return self._played_row(node)
            targets += part[0]
            chances += [chance * share for chance in part[1]]
        return targets, chances

    def _shifted_row(self, drift: Drift, node: int, state: Any) -> Row | None:
        """None where the drift does not hold."""
        group = state if type(state) is _ScoreGroup else self._group(drift, state)
        if group is None:
            return None
        if not group.shifts:
            self._find_shifts(drift, group)
        score = self.scores[node]
        if group.holds is not None and score not in group.holds:
            return None
        targets = []
        for others, shift in group.shifts:
            targets.append(others.nodes.get(score + shift) or self._node_at(drift, others, score + shift))
        for midway, shift in group.extremes:
            if self._stage_at(drift, midway, score + shift) != self.stages[node]:
                return self._crossing_row(drift, node, group)
        row = targets, group.chances
        return row if len(targets) < LONG_ROW else _without_repeats(row)

    def _crossing_row(self, drift: Drift, node: int, group: _ScoreGroup) -> Row:
        """The group's game session again, now noting the stages that it passes from this node's score."""
        offset, targets = self.scores[node] - self.plan.rules.score(group.anchored), []

        def bit(number: int) -> int:
            midway, score = self._drifted[number]
            return self._bits[self._stage_at(drift, midway, score + offset)]

        spread = self._drifting.after(group.anchored, _Lazy(bit), self._bits[self.stages[node]])
        for outcome in spread:
            others, score = self._drifted[outcome & NUMBER]
            targets.append(self._passing(self._node_at(drift, others, score + offset), outcome))
        return targets, [*spread.values()]

    def _stage_at(self, drift: Drift, group: _ScoreGroup, score: int) -> str | None:
        """Adds no node, since no game session may end at this score."""
        node = group.nodes.get(score)
        return self.stages[node] if node else self.plan.rules.stage(drift.place(group.anchored, score))

    def _played_row(self, node: int) -> Row:
        state, closing_only = self._states[node], node == START and self.plan.under_way
        if self._drift and type(state) is _ScoreGroup:
            state = self._drift.place(state.anchored, self.scores[node])
        own = self._bits[self.stages[node]]
        spread = self._played.after(state, self._played_bits, own, closing_only=closing_only)
        return _without_repeats(([*map(self._played_nodes.__getitem__, spread)], [*spread.values()]))

    def _passing(self, node: int, outcome: int) -> int:
        """The node, or its twin if the outcome passed through another stage."""
        if outcome <= NUMBER or not (passed := outcome & ~NUMBER & ~self._bits[self.stages[node]]):
            return node
        if (node, passed) not in self._twins:
            twin = self._twins[node, passed] = self._add(node, self.stages[node], self.scores[node])
            for stage, bit in self._bits.items():
                if passed & bit:
                    self.visitors[stage].add(twin)
        return self._twins[node, passed]

    def node_of(self, state: Any) -> int:
        rules, drift = self.plan.rules, self._drift
        if drift and drift.stretch and (group := self._group(drift, state)) is not None:
            return self._node_at(drift, group, rules.score(state))
        if self._condense:
            state = self._condense(state)
        node = self._nodes.get(state)
        if node is None:
            node = self._nodes[state] = self._add(state, rules.stage(state), self.plan.score(state))
        return node

    def _node_at(self, drift: Drift, group: _ScoreGroup, score: int) -> int:
        node = group.nodes.get(score)
        if node is None:
            # Within a stretch the stage is known, so the character need not be made.
            node = group.nodes[score] = (
                self._add(group, group.stage, score)
                if drift.stretch
                else self.node_of(drift.place(group.anchored, score))
            )
        return node

    def _add(self, state: Any, stage: str | None, score: int) -> int:
        node = len(self.rows)
        self.members[stage].add(node)
        self.visitors[stage].add(node)
        self._states.append(state)
        self.stages.append(stage)
        self.scores.append(score)
        self.rows.append(None)
        return node

    def _group(self, drift: Drift, state: Any) -> _ScoreGroup | None:
        if (anchored := drift.anchor(state)) is None:
            return None
        if self._condense:
            anchored = self._condense(anchored)
        group = self._groups.get(anchored)
        if group is None:
            group = self._groups[anchored] = _ScoreGroup(anchored, self.plan.rules.stage(anchored))
        return group

    def _group_and_score(self, number: int) -> tuple[_ScoreGroup, int]:
        state = self._drifting.states[number]
        group = self._group(self._drift, state) if self._drift else None
        assert group is not None, "a drift holds to the end of the game session"
        return group, self.plan.rules.score(state)

    def _find_shifts(self, drift: Drift, group: _ScoreGroup) -> None:
        base = self.plan.rules.score(group.anchored)
        midway = defaultdict[int, int](int)  # it gathers the states that a rule is run on, and gives no bits
        ends = defaultdict[tuple[_ScoreGroup, int], float](float)
        for number, chance in self._drifting.after(group.anchored, midway).items():
            ends[self._drifted[number]] += chance
        group.shifts, group.chances = [(others, score - base) for others, score in ends], [*ends.values()]
        if drift.stretch:
            stretch, reach = drift.stretch(group.anchored), max(abs(shift) for _, shift in group.shifts)
            group.holds = stretch[: max(0, len(stretch) - reach)]
        if drift.crosses_stages:
            shifts = defaultdict[_ScoreGroup, list[int]](list)
            for others, score in map(self._drifted.__getitem__, midway):
                shifts[others].append(score - base)
            # A stage is one run of scores, so only the lowest and the highest need be looked at.
            extremes = [(one, end) for one, each in shifts.items() for end in {min(each), max(each)}]
            group.extremes = [one for one in extremes if one != (group, 0)]
