"""Stepping a chain forwards, for the chances after each game session."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from operator import mul

from gloam.odds import limits
from gloam.odds.chain import START, Chain
from gloam.odds.layers import explore
from gloam.odds.report import QUANTILES, SLACK, Session, Spread
from gloam.odds.rows import Copy, Reading, Walk, product

NUMPY_PAYS = 2_500_000  # multiplications from which NumPy saves more than its import costs


def forecast(chain: Chain, sessions: int, progress: limits.Progress = limits.unwatched) -> list[Session]:
    explore(chain, sessions, lambda done, total: progress(done, 2 * total))
    rules, members, visitors = chain.plan.rules, chain.members, chain.visitors
    names = [stage.name for stage in rules.stages if members[stage.name]]
    passed = [
        name for name in visitors if name and name != chain.stages[START] and visitors[name] != members[name]
    ]
    found, score_name, present = [], chain.plan.score_name, {str(chain.stages[START]): 1.0}
    named = [(name, at, len(names) + at) for at, name in enumerate(names)]
    passed_at = list(enumerate(passed, 2 * len(names)))
    for session, (totals, mean, quantiles) in enumerate(readings(_walk(chain, names, passed), sessions), 1):
        stage, ever = {}, {}
        for name, now, so_far in named:
            if chance := totals[now]:
                stage[name] = chance
            if chance := totals[so_far]:
                ever[name] = chance
        reached = ever | present
        for at, name in passed_at:
            if chance := totals[at]:
                reached[name] = chance
        found.append(Session(session, stage, ever, reached, {score_name: mean}, Spread(*quantiles)))
        progress(sessions + session, 2 * sessions)
    return found


def _walk(chain: Chain, names: Sequence[str], passed: Sequence[str]) -> Walk:
    """Its totals are: being in each of `names`, having ended in each, and having been in each of `passed`."""
    rows, stages, members = [row or ((), ()) for row in chain.rows], chain.stages, chain.members
    leads_to = {
        stage: {stages[target] for target in set[int]().union(*[rows[node][0] for node in nodes])}
        for stage, nodes in members.items()
    }
    totals, copies, size = [sorted(members[name]) for name in names], [], len(rows)
    for goal in (*map(members.__getitem__, names), *map(chain.visitors.__getitem__, passed)):
        on_the_way = {stages[node] for node in goal}
        if all(leads_to[stage] <= on_the_way and goal.issuperset(members[stage]) for stage in on_the_way):
            totals.append(sorted(goal))  # no one leaves it, so it needs no copy
            continue
        for _ in members:
            on_the_way |= {stage for stage, targets in leads_to.items() if targets & on_the_way}
        unseen = set[int]().union(*map(members.__getitem__, on_the_way)) - goal
        nodes, layer = [START], {START}
        while layer := unseen & set[int]().union(*[rows[node][0] for node in layer]):
            unseen -= layer
            nodes += layer
        copies.append(Copy(size, nodes, [*goal]))
        totals.append([size])
        size += len(nodes) + 1
    ranked = sorted(range(1, len(chain.scores)), key=chain.scores.__getitem__)
    return Walk(rows, START, totals, ranked, sorted(chain.scores[1:]), copies)


def readings(walk: Walk, steps: int) -> Iterator[Reading]:
    """NumPy and plain Python differ in the last digits, so only the size of the job chooses between them."""
    costs = [len(targets) + 10 for targets, _ in walk.rows]
    products = steps * (sum(costs) + sum(sum(map(costs.__getitem__, copy.nodes)) for copy in walk.copies))
    if products > limits.PRODUCTS:
        raise limits.TooManyStates
    if products > NUMPY_PAYS:
        from gloam.odds.arrays import array_readings

        return array_readings(walk, steps)
    return plain_readings(walk, steps)


def plain_readings(walk: Walk, steps: int) -> Iterator[Reading]:
    sources: list[dict[int, float]] = [{} for _ in range(walk.size)]
    chances = [0.0] * len(sources)
    for node, row in enumerate(walk.rows):
        for target, chance in zip(*row, strict=True):
            sources[target][node] = sources[target].get(node, 0.0) + chance
    chances[walk.start] = 1.0
    for copy in walk.copies:
        places = {node: place for place, node in enumerate(copy.nodes, copy.arrived + 1)}
        for node, place in (*places.items(), *zip(copy.goal, repeat(copy.arrived))):
            for source in sources[node].keys() & places.keys():
                sources[place][places[source]] = (
                    sources[place].get(places[source], 0.0) + sources[node][source]
                )
        sources[copy.arrived][copy.arrived] = chances[copy.arrived + 1] = 1.0
    inflows = [[*one.items()] for one in sources]
    for _ in range(steps):
        chances = product(inflows, chances)
        in_order = [chances[node] for node in walk.ranked]
        running = list(accumulate(in_order))
        quantiles = [walk.scores[bisect_left(running, q - SLACK)] for q in QUANTILES if walk.ranked]
        totals = [min(1.0, sum([chances[node] for node in nodes])) for nodes in walk.totals]
        yield totals, sum(map(mul, in_order, walk.scores)), quantiles
