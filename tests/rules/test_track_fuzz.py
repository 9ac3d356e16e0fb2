"""Whatever a file holds, it is played or refused, and nothing else happens."""

import copy
import tomllib
from contextlib import suppress
from functools import cache
from random import Random

import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from gloam import Refusal
from gloam.campaign.service import CampaignService
from gloam.rules.house import examples, parse_house_rules, playable_rules
from gloam.rules.template import template
from tests.chance import random_command, roll_through
from tests.effort import effort
from tests.rules.handwritten import built, template_of, written
from tests.rules.invented import check_ways_agree, invented
from tests.rules.test_track import HONOUR
from tests.support import new_game

ODD_VALUES = (
    *(0, 1, -1, 7, 1000, 10**6, -(10**6), 10**7, True, False, 1.5, float("nan"), "", "none", "no", "é ß"),
    *("1d6", "-2d4", "1-3", "5+", "1 / 0", "roll", "gain", "{", "{1}", [], [1, 2], ["a"], {}, {"a": 1}),
)
ODD_KEYS = ("", "a-", "_a", "a.b", "ß", "İ", "ﬁ", "9", "min", "true", "npc", "dice", "__class__", "X Y")


@cache
def tracks():
    return [HONOUR, *map(template_of, ("saga", "d6", "deep-water"))]


@cache
def all_files():
    templates = (template_of(house.name) for house in playable_rules())
    return [*tracks(), *(example.text for example in examples()), *templates]


def _places(table):
    for key, value in table.items():
        yield table, key
        if isinstance(value, dict):
            yield from _places(value)


def mutated(rng, text):
    """The file with a few keys and values dropped, renamed, swapped about or made strange."""
    document = tomllib.loads(text)
    for _ in range(rng.randint(1, 3)):
        places = [place for place in _places(document) if place[1] != "extends"] or [(document, "extends")]
        (table, key), (other, name) = rng.choice(places), rng.choice(places)
        alike = [held[key] for held, known in places if known == key]
        match rng.randrange(7):
            case 0:
                del table[key]
            case 1:
                table[rng.choice((*ODD_KEYS, name))] = copy.deepcopy(table[key])
            case 2:
                table[name] = copy.deepcopy(other[name])
            case 3:
                table[key] = copy.deepcopy(rng.choice(alike))
            case 4:
                table[key] = rng.choice(("{}", "-{}", "9 // {}", "{0} * {0} * 999")).format(name)
            case _:
                table[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return "".join(f"{tomlkit.key(key).as_string()} = {_inline(value)}\n" for key, value in document.items())


def _inline(value):
    if not isinstance(value, dict):
        return tomlkit.item(value).as_string()
    return "{" + ", ".join(f"{tomlkit.key(k).as_string()} = {_inline(v)}" for k, v in value.items()) + "}"


def accepted(rng, texts):
    """The first mutation that reads."""
    for _ in range(200):
        text = mutated(rng, rng.choice(texts))
        with suppress(Refusal):
            return text, parse_house_rules(text, "house.toml")
    raise AssertionError("Every mutation was refused.")


def play(rng, folder, text):
    """Counts the moves that were recorded."""
    game, names, made = new_game(folder / "fuzz.gloam", written(folder, text)), ["Kira", "Dax"], 0
    with game.campaign:
        game.play("add Kira\nadd Dax")
        for _ in range(12 if game("moves Kira")["moves"] else 0):
            words = random_command(rng, game, names)
            with suppress(Refusal):
                game([*words, "--dry-run"])
            with suppress(Refusal):
                roll_through(game, words, lambda die: rng.randint(1, die["sides"]))
                made += words[0] == "do"
            game("show")
        with suppress(Refusal):
            game(f"rules --file {written(folder, accepted(rng, tracks())[0])}")
        assert game("show")["ok"] and game("log")["ok"] and game("verify")["ok"]
    return made


SEEDS = st.integers(0, 2**32).map(Random)


@settings(max_examples=effort(150, 600, quick=10))
@given(SEEDS)
def test_rules_that_are_accepted_survive_their_template(rng):
    _, house = accepted(rng, all_files())
    rules = house.build()
    assert built(template(rules, house.base)).settings == rules.settings


def test_a_track_that_is_accepted_can_be_played(tmp_path):
    made = []
    for seed in range(effort(40, 200, quick=4)):
        text, house = accepted(rng := Random(seed), tracks())
        rules = house.build()
        hash(rules.create({}))
        habits = rules.habits().values()
        assert all(weight > 0 for steps in habits for step in steps for weight in step.values()), seed
        (folder := tmp_path / str(seed)).mkdir()
        with suppress(Refusal):
            CampaignService.create_demo(folder / "demo.gloam", house).close()
        made.append(play(rng, folder, text))
    assert sum(map(bool, made)) >= 0.75 * len(made) and sum(made) >= 3 * len(made), made  # not all refused


def test_an_invented_track_plays_one_way_and_verifies(tmp_path, effort):
    count, compared, made = effort(12, 500, quick=3), 0, []
    for seed in range(count):
        text = invented(rng := Random(seed))
        compared += check_ways_agree(built(text), rng)
        (folder := tmp_path / str(seed)).mkdir()
        made.append(play(rng, folder, text))
    assert compared > 3 * count and sum(made) > 2 * count, (compared, made)


def test_damaged_text_is_read_or_refused():
    refusals = []

    @settings(max_examples=effort(300, 3_000, quick=20))
    @given(SEEDS, st.text(max_size=4))
    def read(rng, noise):
        text = rng.choice(all_files())
        place = rng.randrange(len(text))
        try:
            parse_house_rules(text[:place] + noise + text[place + rng.randrange(10) :], "house.toml")
        except Refusal as refusal:
            refusals.append(refusal.message)

    read()
    assert refusals and [one for one in refusals if not one.startswith("house.toml: ")] == []
