"""How many game sessions it takes to reach a stage: the median, the mean, and whether it comes at all."""

from collections.abc import Sequence
from typing import Literal

from msgspec import structs

from gloam.odds import limits
from gloam.odds.chain import START, Chain
from gloam.odds.outcomes import Effort
from gloam.odds.report import SLACK, Session, Wait
from gloam.odds.rows import ARRIVED, FIRST, STRAYED, Approach, Row, Walk, merged
from gloam.odds.stepping import readings

# Beside ARRIVED and STRAYED, `Ends` hold the chance of being shut out of the stage for good, the mean game
# sessions spent on the way, and the longest such mean from any node.
SHUT_OUT, TIME, LONGEST = -1, -2, -3
Ends = dict[int, float]

WIDTHS = (500, 2_000, 8_000)  # nodes counted, in ever wider tries, for a score that has no end
NEGLIGIBLE = 1e-15
LONGEST_MEDIAN = 1_000


def wait_for(chain: Chain, stage: str, known: Sequence[Session] = (), *, thorough: bool = True) -> Wait:
    """A forecast in `known` saves finding the median again. `thorough` works longer on a large chain."""
    if chain.stages[START] == stage:
        return Wait(0, 0.0, "surely")
    wait = _wait(chain, chain.members[stage], [one.ever.get(stage, 0.0) for one in known], thorough)
    if (wait.comes == "never" or wait.looked) and chain.visitors[stage] != chain.members[stage]:
        wait = _wait(chain, chain.visitors[stage], [one.reached.get(stage, 0.0) for one in known], thorough)
        return structs.replace(wait, midway=True)
    return wait


def _wait(chain: Chain, goal: set[int], chances: Sequence[float], thorough: bool) -> Wait:
    """`goal` grows as nodes are found. `chances` are those of having arrived after each game session."""
    if not goal and None not in chain.rows:
        return Wait(None, None, "never")  # the forecast has already found every node
    median = next((session for session, chance in enumerate(chances, 1) if chance >= 0.5 - SLACK), None)
    widths, share = (WIDTHS, 3) if thorough else (WIDTHS[:2], chain.plan.outlook.patience)
    most = chain.effort.spent + int(share * limits.QUICK_WORK)
    comes, rows, ends = _absorption(chain, goal, widths, most)
    # The mean is at most n + P(still waiting after n) × the longest mean, which can rule out a median by n.
    is_late = bool(ends) and ends[TIME] > LONGEST_MEDIAN + 0.501 * ends[LONGEST]
    if median is None and ends.get(ARRIVED, 0.0) >= 0.5 - SLACK and not is_late:
        median = _median(rows)
    seen = any(chances) or _lead_to(rows, ARRIVED)
    looked = max(len(chances), _sessions_covered(rows)) if comes == "unknown" and not seen else None
    return Wait(median, ends[TIME] if comes == "surely" else None, comes, looked=looked)


def _lead_to(rows: Sequence[Row], end: int) -> bool:
    return any(end in targets for targets, _ in rows[FIRST:])


def _sessions_covered(rows: Sequence[Row]) -> int:
    """How many game sessions pass before any future can leave these rows, which are in order of distance."""
    sessions, done, end = 0, FIRST, FIRST + 1
    while layer := {target for targets, _ in rows[done:end] for target in targets}:
        sessions, done, end = sessions + 1, end, max(layer) + 1
        if STRAYED in layer:
            break
    return sessions


def _absorption(
    chain: Chain, goal: set[int], widths: Sequence[int], most: int
) -> tuple[Literal["surely", "maybe", "never", "unknown"], list[Row], Ends]:
    """Whether the goal comes, the rows counted, and where futures end up. `never` is a proof."""
    rows, ends, tries = list[Row](), Ends(), list[Ends]()
    try:
        for width in widths:
            wider = _rows_before(chain, goal, width, most)
            if not _lead_to(wider, ARRIVED):
                rows = wider
                if not _lead_to(rows, STRAYED):
                    return "never", rows, ends
                continue
            rows = rows if tries else wider  # a way to the stage is known, even if solving runs out of work
            rows, ends = wider, _solve(wider, chain.effort, most)
            tries.append(ends)
            if SHUT_OUT in ends:
                return "maybe", rows, ends
            if ends.get(STRAYED, 0.0) < NEGLIGIBLE:
                return "surely", rows, ends
    except limits.TooManyStates:
        pass
    if len(tries) > 1:
        # If a wider count loses as many futures, or the wait grows with it, the score drifts off for ever.
        narrow, wide = tries[-2:]
        if wide[TIME] > 3 * narrow[TIME] or wide[STRAYED] > 0.999 * narrow[STRAYED]:
            return "maybe", rows, ends
    return "unknown", rows, ends


def _rows_before(chain: Chain, goal: set[int], width: int, most: int) -> list[Row]:
    """The rows of the nearest nodes that a character can pass before the stage."""
    approach: Approach = Approach([START], goal, lambda node: len(approach.nodes) < width)
    for node in approach.nodes:
        approach.add(chain.row(node))
        if chain.effort.spent > most:
            raise limits.TooManyStates
    return approach.rows


def _solve(given: Sequence[Row], effort: Effort, most: int) -> Ends:
    """Eliminates every other node, and returns where futures end up from the first.

    Nothing is subtracted (Grassmann, Taksar and Heyman), so a wait of a trillion keeps its digits.
    """
    rows = _without_dead_ends(given)
    sources: dict[int, set[int]] = {node: set() for node in (*rows, ARRIVED, SHUT_OUT, STRAYED, TIME)}
    for node, row in rows.items():
        for target in row:
            sources[target].add(node)
    done: dict[int, list[tuple[int, float]]] = {}  # where each eliminated node leads
    for node in reversed(list(rows)[1:]):
        row = rows.pop(node)
        row.pop(node, None)
        leaving = sum([chance for target, chance in row.items() if target != TIME])
        onward = done[node] = (
            [(target, chance / leaving) for target, chance in row.items()] if leaving else [(SHUT_OUT, 1.0)]
        )
        before = sources.pop(node).difference(done)
        effort.spent += len(before) * len(onward) // 2
        if effort.spent > most:
            raise limits.TooManyStates
        for target, _ in onward:
            for source in before - sources[target]:
                rows[source][target] = 0.0
                sources[target].add(source)
        for source in before:
            into = rows[source]
            share = into.pop(node)
            for target, chance in onward:
                into[target] += share * chance
    times = {TIME: 1.0}
    for node, onward in reversed(done.items()):
        times[node] = sum([chance * times.get(target, 0.0) for target, chance in onward])
    return rows[FIRST] | {LONGEST: max(times.values())}


def _without_dead_ends(rows: Sequence[Row]) -> dict[int, Ends]:
    """The rows by place, where nodes that lead to neither ARRIVED nor STRAYED count as SHUT_OUT."""
    sources: list[list[int]] = [[] for _ in rows]
    for node, (targets, _) in enumerate(rows):
        for target in targets:
            sources[target].append(node)
    queue = [ARRIVED, STRAYED]
    alive = {FIRST, *queue}
    for node in queue:
        queue += (found := set(sources[node]) - alive)
        alive |= found
    kept = {}
    for node in sorted(alive)[FIRST:]:
        targets, chances = rows[node]
        if not alive.issuperset(targets):
            targets = [target if target in alive else SHUT_OUT for target in targets]
        kept[node] = merged((targets, chances)) | {TIME: 1.0}
    return kept


def _median(rows: Sequence[Row]) -> int | None:
    walk = Walk(rows, FIRST, [[ARRIVED], [STRAYED]])
    for steps in (LONGEST_MEDIAN // 5, LONGEST_MEDIAN):  # the short walk usually does, without NumPy
        for session, ((there, lost), _, _) in enumerate(readings(walk, steps), 1):
            if there + lost >= 0.5 - SLACK:
                return session if there >= 0.5 - SLACK else None
    return None
