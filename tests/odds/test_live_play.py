"""Forecasts against a crowd who play the same habits in a real campaign, with seeded dice."""

from collections import Counter
from contextlib import suppress
from math import sqrt
from random import Random
from statistics import mean, stdev

import pytest
from msgspec.structs import replace

from gloam import Refusal
from gloam.campaign import recording
from gloam.campaign.dispatch import answer
from gloam.campaign.verbs.parsing import parse
from gloam.engine.dice import Face
from gloam.odds.chain import Chain
from gloam.odds.stepping import forecast
from tests.effort import effort
from tests.odds.cases import BY_HAND
from tests.odds.support import EVERY_RULES, first_answer, habits, on_the_brink, planned

CROWD, SESSIONS = effort(200, 200, quick=20), 3
RETURNS = effort(100, 100, quick=50)  # to the same scores, in a small party
ALLOWED = 4  # standard errors
CASES = {rules: (rules, on_the_brink(rules), "reckless") for rules in EVERY_RULES} | {
    name: BY_HAND[name] for name in ("d20, tolls", "marks, caps", "marks, captives", "battlezone, atoning")
}


@pytest.fixture
def random(monkeypatch):
    seeded = Random(6)

    def throw(who, die):
        return Face(who, die.why, die.sides, seeded.randint(1, die.sides), "gloam")

    def roller(only_idle=False):
        return real(only_idle=True) if only_idle else throw

    real = recording.roller
    monkeypatch.setattr(recording, "roller", roller)
    return seeded


def play_session(tx, steps, random):
    world = tx.world

    def run(command):
        answer(tx, parse(command))

    run("start")
    if world.rules.id == "ffg":
        run("set table destiny_light=100000")
    for step in steps:
        taken = [random.choices(step, [one.weight for one in step])[0] for _ in world.party()]
        for member, option in zip(world.party(), taken, strict=True):
            for act in option.do:
                with suppress(Refusal):
                    run(f"{act} for={member.name}" if act.startswith("next") else f"do {member.name} {act}")
                if choice := world.rules.pending(world.member(member.id).state):
                    run(f"do {member.name} {first_answer(choice)}")
    run("end")


def assert_agree(bound, states):
    last, count = forecast(Chain(bound), SESSIONS)[-1], len(states)
    stages, scores = Counter(map(bound.rules.stage, states)), list(map(bound.rules.score, states))
    for stage in stages.keys() | last.stage.keys():
        chance = last.stage.get(stage, 0)
        assert abs(stages[stage] - chance * count) <= ALLOWED * sqrt(count * chance * (1 - chance)) + (
            chance > 0
        )
    assert (
        abs(mean(scores) - last.mean[bound.rules.score_name]) <= ALLOWED * stdev(scores) / sqrt(count) + 1e-9
    )


@pytest.mark.parametrize("case", CASES)
def test_a_crowd_ends_up_as_forecast(new, random, case):
    rules, character, given = CASES[case]
    rules += " trigger=off" * (planned(*CASES[case]).rules.id == "ffg")
    bound = planned(rules, character, given)
    with new(rules).service._transaction(writing=True) as tx:
        for number in range(CROWD):
            answer(tx, parse(f"add C{number} {character}"))
        for _ in range(SESSIONS):
            play_session(tx, bound.habits.steps, random)
        assert_agree(bound, [member.state for member in tx.world.party()])


def test_the_trigger_follows_the_score_among_others_who_stay_put(new, random):
    given, others, ends = habits("torture | murder amount=14"), ["morality=85", "morality=90"], []
    with new("ffg die=4").service._transaction(writing=True) as tx:
        for number, fields in enumerate(["morality=80", *others]):
            answer(tx, parse(f"add C{number} {fields}"))
        for _ in range(RETURNS):
            answer(tx, parse("set C0 morality=80 side=light"))
            for _ in range(SESSIONS):
                for command in ("start", f"do C0 {random.choice(given.steps[0]).do[0]}", "end"):
                    answer(tx, parse(command))
            ends.append(tx.world.party()[0].state)
    assert_agree(planned("ffg die=4", "morality=80", given, others), ends)
    with pytest.raises(AssertionError):
        fixed = replace(given, assume={"trigger_chance": "1/3"})
        assert_agree(planned("ffg die=4", "morality=80", fixed, others), ends)


def test_the_assumed_trigger_chance_stands_in_for_a_party_of_two(new, random):
    given, ends = habits("torture | murder amount=14"), []
    with new("ffg trigger=equal").service._transaction(writing=True) as tx:
        for name in ("Kira", "Dax"):
            answer(tx, parse(f"add {name}"))
        for _ in range(RETURNS):
            for name in ("Kira", "Dax"):
                answer(tx, parse(f"set {name} morality=60 side=light"))
            for _ in range(SESSIONS):
                play_session(tx, given.steps, random)
            ends += [member.state for member in tx.world.party()]
    assert_agree(planned("ffg", "morality=60", replace(given, assume={"trigger_chance": "1/2"})), ends)
    with pytest.raises(AssertionError):
        assert_agree(planned("ffg", "morality=60", replace(given, assume={"trigger_chance": "1/4"})), ends)
