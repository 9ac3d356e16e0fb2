"""A campaign corrected with `--full` equals one that was played that way from the start."""

import re
from collections import Counter
from random import Random

import pytest

from gloam import Refusal
from gloam.campaign.verbs.parsing import parse
from gloam.engine.dice import NeedsRoll
from gloam.rules.house import find_rules
from tests.chance import answered, random_command, roll_through
from tests.effort import effort


def fated(seed, step):
    """Faces that depend only on the step, the character, the purpose and the sides, however it is played."""
    asked = Counter()

    def face(die):
        key = die["for"], die["why"], die["sides"]
        asked[key] += 1
        return Random(repr((seed, step, key, asked[key]))).randint(1, die["sides"])

    return face


def party_of(new, rules):
    demo = find_rules(rules).build().demo().splitlines()
    return new(f"{rules} dice=ask", "\n".join(line for line in demo if line.startswith("add ")))


def try_playing(game, seed, step, words):
    try:
        return roll_through(game, words, fated(seed, step))["entry"]
    except Refusal:
        return None


def correct(game, seed, words, steps):
    """A die newly needed goes on from those that its entry has had, as it would have at the table."""
    request, faces = parse([*words, "--full", "--skip-refused"]), {}
    while True:
        try:
            return game.service.execute(request)
        except NeedsRoll as wanted:
            number = wanted.details.get("entry")
            if number not in faces:
                faces[number] = fated(seed, steps.get(number, "new"))
                for die in game(f"log --entry {number}")["entries"][0]["dice"] if number else ():
                    faces[number](die)
            request = answered(request, wanted, faces[number](wanted.details["die"]))


def unnumbered(cells):
    """A question names its entry, and an inserted entry has another number than one played in its turn."""
    return {key: re.sub(rb'"entry":\d+', b"", cell) for key, cell in cells.items()}


def told(game):
    return [(entry["command"], entry["lines"], entry["dice"]) for entry in game("log")["entries"]]


@pytest.mark.parametrize("rules", ["ffg", "d20", "5e", "marks", "battlezone", "saga", "d6"])
@pytest.mark.parametrize("how", ["void", "amend", "insert"])
@pytest.mark.parametrize("seed", range(effort(4, 12, quick=1)))
def test_corrected_equals_played_that_way(new, rules, how, seed):
    rng, corrected, fresh = Random(f"{rules}{how}{seed}"), party_of(new, rules), party_of(new, rules)
    names = list(corrected("show")["characters"])
    played = {}
    for step in range(effort(60, 60, quick=20)):
        words = random_command(rng, corrected, names)
        if number := try_playing(corrected, seed, step, words):
            played[number] = step, words
    target = rng.choice(list(played)[: effort(15, 15, quick=6)])
    replacement = []
    for number, (step, words) in played.items():
        while number == target and how != "void" and not replacement:
            candidate = random_command(rng, fresh, names)
            own_step = step if how == "amend" else "new"
            replacement = candidate if try_playing(fresh, seed, own_step, candidate) else []
        if number != target or how == "insert":
            try_playing(fresh, seed, step, words)
    own_dice = fresh(f"log --entry {target}")["entries"][0]["dice"] if replacement else []
    roll = ["--roll", ",".join(str(die["face"]) for die in own_dice)] if own_dice else []
    steps = {number: step for number, (step, _) in played.items()}
    correct(corrected, seed, [how, str(target), *replacement, *roll], steps)
    assert unnumbered(corrected.state()) == unnumbered(fresh.state())
    assert told(corrected) == told(fresh)
    assert corrected("verify")["ok"]
