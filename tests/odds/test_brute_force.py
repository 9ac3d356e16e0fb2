"""Forecasts against the slowest honest way: every face of every die, in fractions, with nothing dropped."""

from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
from msgspec import structs
from msgspec.structs import replace

from gloam.engine import Disallowed, Other, Turn, Who
from gloam.engine.clocks import TICKS
from gloam.engine.dice import Face, Faces, NeedsRoll
from gloam.odds.chain import Chain
from gloam.odds.stepping import forecast
from gloam.rules.ffg.force import roll_trigger
from tests.effort import effort
from tests.odds.cases import CASES
from tests.odds.support import exactly, first_answer, planned

MOST_FALLS = ("d20, the light", "d20, cruel", "sanity, lost", "sanity, shaken", "mutation, twisted")


def falls(rule, me, table, faces=(), out_of=1):
    """Each result, with N where its chance is one in N."""
    left = list(faces)
    dice = Faces(lambda who, die: Face(who, die.why, die.sides, left.pop(0), "hand") if left else None)
    try:
        yield rule(Turn(dice, table, []), me), out_of
    except Disallowed:
        yield me, out_of
    except NeedsRoll as wanted:
        for face in range(1, wanted.die.sides + 1):
            yield from falls(rule, me, table, (*faces, face), out_of * wanted.die.sides)


def every_fall(rule, me, table):
    found = Counter()
    for (result, out_of), count in Counter(falls(rule, me, table)).items():
        found[result] += Fraction(count, out_of)
    return found


def triggered_by_the_rules(rules, party):
    """The chance of each set of places in the party being triggered, by the roll that play makes."""
    users = [Other(at, one) for at, one in enumerate(party) if rules.can_be_triggered(one)]

    def roll(turn, _):
        return frozenset(one.id for one in roll_trigger(turn, rules.settings, users))

    return every_fall(roll, None, rules.Table())


def chance_by_the_opening_rolls(rules, me, others):
    return sum(
        chance for places, chance in triggered_by_the_rules(rules, [me, *others]).items() if 0 in places
    )


def brute_force(bound, sessions):
    """After each game session, the chance of each state with the stages ended in and those ever held."""
    rules, assume = bound.rules, bound.assume

    @cache
    def bound_move(act):
        name, *words = act.split()
        move, given = rules.moves[name], dict(word.split("=") for word in words)
        given = {key: "A" for key in ("by", "witness") if key in move.params} | given
        for key, text in given.items():
            if isinstance(move.params[key].kind, Who):
                given[key] = Other(
                    ord(text), rules.Character(knowledge=assume["speaker_rank"], force_sensitive=True)
                )
        return move, move.bind(given)

    def play(turn, me, act):
        name, *words = act.split()
        if name == "start":
            if assume.get("points_at_hand"):
                me = structs.replace(me, character_points=10_000)
            return rules.start(turn, rules.pass_time(turn, me, TICKS["scene"]))
        if name == "end":
            return rules.end(turn, me)
        if name == "next":
            return rules.pass_time(turn, me, TICKS[words[0]])
        move, arguments = bound_move(act)
        me = rules.play(turn, me, move, arguments)
        if choice := rules.pending(me):
            return play(turn, me, first_answer(choice))
        return me

    @cache
    def outcomes(me, act):
        if act == "trigger":
            if bound.party.others:
                chance = chance_by_the_opening_rolls(rules, me, bound.party.others)
            else:
                chance = Fraction(*assume.get("trigger_chance", (0, 1)))
            return [(replace(me, triggered=True), chance), (me, 1 - chance)] if chance else [(me, 1)]
        return every_fall(lambda turn, me: play(turn, me, act), me, bound.table).items()

    def through(spread, *acts):
        for act in acts:
            before, spread = spread, Counter()
            for (me, been, held), chance in before.items():
                for after, share in outcomes(me, act):
                    now = {rules.stage(after)}
                    spread[after, been | now if act == "end" else been, held | now] += chance * share
        return spread

    spread = Counter({(bound.me, frozenset(), frozenset({rules.stage(bound.me)})): Fraction(1)})
    for _ in range(sessions):
        spread = through(spread, "trigger", "start")
        for step in bound.habits.steps:
            before, spread, total = spread, Counter(), sum(option.weight for option in step)
            for option in step:
                for key, chance in through(before, *option.do).items():
                    spread[key] += chance * Fraction(option.weight, total)
        spread = through(spread, "end")
        yield spread


@pytest.mark.parametrize("case", CASES)
def test_a_forecast_is_what_brute_force_gives(case):
    bound = planned(*CASES[case])
    rules, sessions = bound.rules, effort(3, 3, quick=1 if case in MOST_FALLS else 2)
    for found, spread in zip(forecast(Chain(bound), sessions), brute_force(bound, sessions), strict=True):
        stage, ever, reached, scores = Counter(), Counter(), Counter(), Counter()
        for (me, been, held), chance in spread.items():
            stage[rules.stage(me)] += chance
            scores[rules.score(me)] += chance
            ever.update(dict.fromkeys(been, chance))
            reached.update(dict.fromkeys(held, chance))
        assert found.stage == exactly({name: float(chance) for name, chance in stage.items()})
        assert found.ever == exactly({name: float(chance) for name, chance in ever.items()})
        assert found.reached == exactly({name: float(chance) for name, chance in reached.items()})
        mean = sum(score * chance for score, chance in scores.items())
        assert found.mean == exactly({rules.score_name: float(mean)})
        for percent in (5, 25, 50, 75, 95):
            enough = (s for s in sorted(scores) if sum(scores[t] for t in scores if t <= s) * 100 >= percent)
            assert getattr(found.spread, f"p{percent}") == next(enough)
