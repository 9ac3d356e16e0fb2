"""Answers from a chain: the chances after each game session, and how long until a stage is first reached."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import itemgetter, mul
from typing import Literal

from msgspec import structs

from gloam.odds import limits
from gloam.odds.chain import START, Chain, Reading, Row, Walk
from gloam.odds.outcomes import Effort
from gloam.odds.report import QUANTILES, SLACK, Session, Spread, Wait

NUMPY_PAYS = 2_500_000  # multiplications from which NumPy saves more than its import costs
# Where a future can end up, beside the nodes: at the stage, shut out of it, or past the nodes counted.
# A row also carries the mean game sessions spent on the way, and a solved one the longest mean from any node.
ARRIVED, SHUT_OUT, STRAYED, TIME, LONGEST = -1, -2, -3, -4, -5
WIDTHS = (500, 2_000, 8_000)  # nodes counted, in ever wider tries, for a score that has no end
NEGLIGIBLE = 1e-15
LONGEST_MEDIAN = 1_000


def forecast(chain: Chain, sessions: int, progress: limits.Progress = limits.unwatched) -> list[Session]:
    chain.explore(sessions, lambda done, total: progress(done, 2 * total))
    rules, members, visitors = chain.plan.rules, chain.members, chain.visitors
    names = [stage.name for stage in rules.stages if members[stage.name]]
    passed = [
        name for name in visitors if name and name != chain.stages[START] and visitors[name] != members[name]
    ]
    rows, arrived = _absorbing(chain, [*map(members.__getitem__, names), *map(visitors.__getitem__, passed)])
    ranked = sorted(range(1, len(chain.scores)), key=chain.scores.__getitem__)
    walk = Walk(
        rows,
        [*(sorted(members[name]) for name in names), *arrived],
        ranked,
        [chain.scores[n] for n in ranked],
    )
    found, count, present = [], len(names), {str(chain.stages[START]): 1.0}
    passed_at = list(enumerate(passed, 2 * count))
    for session, (totals, mean, quantiles) in enumerate(readings(walk, sessions), 1):
        stage, ever = {}, {}
        for name, now, so_far in zip(names, totals, totals[count:]):  # noqa: B905
            if now:
                stage[name] = now if now < 1 else 1.0
            if so_far:
                ever[name] = so_far if so_far < 1 else 1.0
        reached = ever | present
        for at, name in passed_at:
            if so_far := totals[at]:
                reached[name] = so_far if so_far < 1 else 1.0
        found.append(
            Session(session, stage, ever, reached, {chain.plan.score_name: mean}, Spread(*quantiles))
        )
        progress(sessions + session, 2 * sessions)
    return found


def _absorbing(chain: Chain, goals: Sequence[set[int]]) -> tuple[list[Row], list[list[int]]]:
    """The chain's rows, and for each goal the nodes whose chances add up to having been in it.

    A goal that can be left gets a copy of the nodes on the way to it, which ends in an absorbing node.
    """
    rows, stages, members = [row or {} for row in chain.rows], chain.stages, chain.members
    leads_to = {
        stage: {stages[target] for target in set().union(*map(rows.__getitem__, nodes))}
        for stage, nodes in members.items()
    }
    first, arrived = dict(rows[START]), []
    for goal in goals:
        on_the_way = {stages[node] for node in goal}
        if all(leads_to[stage] <= on_the_way and goal.issuperset(members[stage]) for stage in on_the_way):
            arrived.append(sorted(goal))
            continue
        for _ in members:
            on_the_way |= {stage for stage, targets in leads_to.items() if targets & on_the_way}
        last = len(rows)
        rows.append({last: 1.0})
        copies: dict[int, int] = {}
        queue = [START]
        for node in queue:
            row: Row = {}
            for target, chance in rows[node].items():
                if target in goal:
                    row[last] = row.get(last, 0.0) + chance
                elif stages[target] in on_the_way:
                    if target not in copies:
                        copies[target] = last + len(queue)
                        queue.append(target)
                    row[copies[target]] = chance
            if node == START:
                first |= row
            else:
                rows.append(row)
        arrived.append([last])
    rows[START] = first
    return rows, arrived


def readings(walk: Walk, steps: int) -> Iterator[Reading]:
    """NumPy and plain Python differ in the last digits, so only the size of the job chooses between them."""
    products = (sum(map(len, walk.rows)) + 10 * len(walk.rows)) * steps
    if products > limits.PRODUCTS:
        raise limits.TooManyStates
    if products > NUMPY_PAYS:
        from gloam.odds.arrays import array_readings

        return array_readings(walk, steps)
    return plain_readings(walk, steps)


def plain_readings(walk: Walk, steps: int) -> Iterator[Reading]:
    # Nothing leads back to START, so after the first step it pads: `itemgetter` gives a tuple only for two.
    sources: list[list[int]] = [[] for _ in walk.rows]
    shares: list[list[float]] = [[] for _ in walk.rows]
    for node, row in enumerate(walk.rows):
        for target, chance in row.items():
            sources[target].append(node)
            shares[target].append(chance)
    inflows = [
        (itemgetter(*nodes, START, START), chances) for nodes, chances in zip(sources, shares, strict=True)
    ]
    totals = [itemgetter(*nodes, START, START) for nodes in walk.totals]
    ranked = itemgetter(*walk.ranked, START, START)
    chances = [1.0] + [0.0] * (len(walk.rows) - 1)
    for _ in range(steps):
        chances = [sum(map(mul, pick(chances), weights)) for pick, weights in inflows]
        in_order = ranked(chances)
        running = list(accumulate(in_order))
        quantiles = [walk.scores[bisect_left(running, q - SLACK)] for q in QUANTILES if walk.ranked]
        yield [sum(total(chances)) for total in totals], sum(map(mul, in_order, walk.scores)), quantiles


def wait_for(chain: Chain, stage: str, known: Sequence[Session] = (), *, thorough: bool = True) -> Wait:
    """`known` saves finding the median again. Unless `thorough`, it gives up sooner on a large chain."""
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
    seen = any(chances) or any(ARRIVED in row for row in rows.values())
    looked = max(len(chances), _sessions_covered(rows)) if comes == "unknown" and not seen else None
    return Wait(median, ends[TIME] if comes == "surely" else None, comes, looked=looked)


def _sessions_covered(rows: dict[int, Row]) -> int:
    """How many game sessions every future spends among these rows."""
    sessions, layer, passed = 0, {START}, set[int]()
    while layer and layer <= rows.keys():
        passed |= layer
        layer = {target for node in layer for target in rows[node]} - passed
        sessions += 1
    return sessions


def _absorption(
    chain: Chain, goal: set[int], widths: Sequence[int], most: int
) -> tuple[Literal["surely", "maybe", "never", "unknown"], dict[int, Row], Row]:
    """Whether the goal comes, the rows counted, and where futures end up. `never` is a proof."""
    rows: dict[int, Row] = {}
    ends: Row = {}
    tries: list[Row] = []
    try:
        for width in widths:
            wider = _rows_before(chain, goal, width, most)
            if not any(ARRIVED in row for row in wider.values()):
                rows = wider
                if not any(STRAYED in row for row in rows.values()):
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


def _rows_before(chain: Chain, goal: set[int], width: int, most: int) -> dict[int, Row]:
    """The rows of the nearest nodes that a character can pass before the stage."""
    rows: dict[int, Row] = {}
    queue, seen = [START], {START}
    for node in queue:
        row = rows[node] = {}
        for target, chance in chain.row(node).items():
            if target in goal:
                target = ARRIVED
            elif target not in seen and len(queue) == width:
                target = STRAYED
            elif target not in seen:
                seen.add(target)
                queue.append(target)
            row[target] = row.get(target, 0.0) + chance
        if chain.effort.spent > most:
            raise limits.TooManyStates
    return rows


def _solve(given: dict[int, Row], effort: Effort, most: int) -> Row:
    """Eliminates every other node, and returns START's row.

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
        leaving = sum(chance for target, chance in row.items() if target != TIME)
        onward = done[node] = (
            [(target, chance / leaving) for target, chance in row.items()] if leaving else [(SHUT_OUT, 1.0)]
        )
        before = [source for source in sources.pop(node) if source not in done]
        effort.spent += len(before) * len(onward) // 2
        if effort.spent > most:
            raise limits.TooManyStates
        for source in before:
            into = rows[source]
            share, held = into.pop(node), into.get
            for target, chance in onward:
                into[target] = held(target, 0.0) + share * chance
        for target, _ in onward:
            sources[target].update(before)
    times = {TIME: 1.0}
    for node, onward in reversed(done.items()):
        times[node] = sum([chance * times.get(target, 0.0) for target, chance in onward])
    return rows[START] | {LONGEST: max(times.values())}


def _without_dead_ends(rows: dict[int, Row]) -> dict[int, Row]:
    """Copies of the rows, in which nodes that lead nowhere count as SHUT_OUT."""
    sources: dict[int, list[int]] = {}
    for node, row in rows.items():
        for target in row:
            sources.setdefault(target, []).append(node)
    queue = [ARRIVED, STRAYED]
    alive = {START, *queue}
    for node in queue:
        queue += (found := set(sources.get(node, ())) - alive)
        alive |= found
    kept = {}
    for node in filter(alive.__contains__, rows):
        row = kept[node] = {target: chance for target, chance in rows[node].items() if target in alive}
        if len(row) < len(rows[node]):
            row[SHUT_OUT] = sum(chance for target, chance in rows[node].items() if target not in alive)
        row[TIME] = 1.0
    return kept


def _median(rows: dict[int, Row]) -> int | None:
    places = {node: place for place, node in enumerate((*rows, ARRIVED, STRAYED))}
    arrived, strayed = places[ARRIVED], places[STRAYED]
    moved = [{places[target]: chance for target, chance in row.items()} for row in rows.values()]
    walk = Walk([*moved, {arrived: 1.0}, {strayed: 1.0}], [[arrived], [strayed]])
    for session, ((there, lost), _, _) in enumerate(readings(walk, LONGEST_MEDIAN), 1):
        if there + lost >= 0.5 - SLACK and there < 0.5 - SLACK:
            return None
        if there >= 0.5 - SLACK:
            return session
    return None
