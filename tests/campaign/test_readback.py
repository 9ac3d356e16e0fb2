"""Every logged command, typed again as a line, is the same command."""

import json
import shlex
from functools import cache
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from gloam import Refusal
from gloam.campaign.names import Resolver, logged_line
from gloam.campaign.play import commands
from gloam.campaign.request import DieNeeded
from gloam.campaign.verbs.parsing import parse
from gloam.engine.lines import join_words, split_words
from gloam.rules.house import find_rules
from tests.chance import random_pair

HOSTILE = (
    *("Kira “Red” Vos", 'Dax "Lucky" Vorn', "„Tarn“", "”", '"', '""', "Qi’ra", "#1", "gloam", "do", "none"),
    *("--secret", "--", "-c", "--campaign=x", "--json", "--curly", "-5", "—note", "–roll=1", "--“x”"),
    *(
        "A",
        "B",
        "A,B",
        "A, B",
        "A ,B",
        "A , B",
        "B,A",
        "A,",
        ",B",
        ",",
        "A,,B",
        "x=y",
        "=",
        "for=A",
        "table,A",
    ),
)
TEXTS = ("She said “no way” twice", 'a "b"', "--full", "x=1,y=2", "two\nlines", "#", "", "Love, “Hate”")


def logged(game, number):
    return game(f"log --entry {number}")["entries"][0]["command"]


def stored(game, number):
    with game.service._transaction() as tx:
        return commands.loaded(tx.entry(number).telling.command)


def make(game, rng, request):
    while isinstance(outcome := game.service.change(request), DieNeeded):
        request = outcome.request.with_face(str(rng.randint(1, outcome.asked.die.sides)))
    return outcome.reply.entry


def random_words(rng, game, rules_id, rules):
    names = [*game.campaign.show().characters]
    one = rng.choice(names)
    some = rng.choice((",", ", ", f",{' ' * 100}, ")).join(rng.sample(names, rng.randint(1, 3)))
    move = rng.choice(game(["moves", "--", one])["moves"])
    given = [random_pair(rng, about, names) for about in move["arguments"] if about["required"]]
    field = rng.choice(
        [about for about in rules["fields"] if about["type"] in ("texts", "counts")] or rules["fields"]
    )
    text = rng.choice(TEXTS)
    edit = f"{field['name']}.{text}=1" if field["type"] == "counts" else f"{field['name']}={text}"
    return rng.choice(
        [
            *(["do", who, move["name"], *given] for who in (one, some, some)),
            ["add", rng.choice(HOSTILE), *sample_fields(rules_id)],
            ["rename", one, rng.choice(HOSTILE)],
            ["set", one, edit],
            ["set", one, random_pair(rng, rng.choice(rules["fields"]), names)],
            ["rules", rng.choice((f"deeds.lie.label={text}", f"code={text}", "players_see=own"))],
            ["start", f"absent={some}"],
            ["next", "month", f"for={some}"],
            ["arrive", one],
            ["end"],
        ]
    )


@cache
def sample_fields(rules_id):
    """The fields with which the sample party's first character is added."""
    demo = find_rules(rules_id).build().demo()
    return next(
        parse(line).typed["words"][1:] for line in demo.splitlines() if line.strip().startswith("add ")
    )


@pytest.mark.parametrize("rules_id", ["ffg", "d20", "5e", "marks", "battlezone", "saga"])
def test_every_logged_command_typed_again_is_the_same_command(new, rules_id, effort):
    rng, game, twin = Random(rules_id), new(rules_id), new(rules_id)
    first = [["add", name, *sample_fields(rules_id)] for name in ("A", "B", "A,B", *rng.sample(HOSTILE, 14))]
    rules = game("rules")
    verbs, wanted = set(), {"add", "do", "rename", "start", "next", "amend"}
    for step in range(2_000):
        if step >= effort(150, 2_000, quick=40) and verbs >= wanted:
            break
        verb, *words = first[step] if step < len(first) else random_words(rng, game, rules_id, rules)
        if step > len(first) and rng.random() < 0.15:
            last = str(game("log --last 1")["entries"][0]["entry"])
            verb, words = rng.choice(("amend", "insert")), [last, verb, *words]
        dice = rng.getstate()
        try:
            number = make(game, rng, parse([verb, "--ask", "--", *words]))
        except Refusal:
            continue
        line = logged(game, number)
        assert line.splitlines() == [line]
        rng.setstate(dice)
        assert make(twin, rng, parse(["--ask", *split_words(line)])) == number, line
        assert (logged(twin, number), twin.state()) == (line, game.state())
        verbs.add(verb)
    assert verbs >= wanted
    assert game("verify")["ok"]


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_reads_back_wherever_it_can_stand(new, name):
    game = new("battlezone")
    for one in dict.fromkeys(("A", "B", name, "Zed")):
        game(["add", "--", one, *sample_fields("battlezone")])
    with game.service._transaction() as tx:
        visibility, me = tx.visibility, tx.world.named(name).id
        zed, resolver = tx.world.named("Zed").id, Resolver(tx.visibility, tx.world.rules)
        for command in (
            commands.Do((me,), "doubt", others={"by": zed}),
            commands.Do((zed, me), "doubt", others={"by": me}),
            commands.Do((1, 2), "doubt", others={"by": me}),
            commands.Start((me, zed), same_scene=True),
            commands.Next("month", (zed, me)),
            commands.Retire(me, back=True, unmarks=True),
            commands.Retire(me, died=True, unmarks=True),
            commands.Note(me, name),
            commands.End((me,)),
            commands.Start(title=name, trigger=me),
            commands.Rename(zed, name),
        ):
            for outer in (command, commands.Correct("amend", 1, command, full=True)):
                telling = structs.replace(tx.entry(1).telling, command=commands.stored(outer))
                request = parse(logged_line(visibility, telling))
                assert (request if outer is command else request.command.put_in).command.resolve(
                    resolver
                ) == command


@given(st.lists(st.text('ab "“”„-\n'), max_size=5))
def test_joined_words_split_back(words):
    assert split_words(join_words(words)) == words


def test_a_list_is_spelled_with_a_space_only_once_a_name_is_in_its_way(new, gloam):
    game = new()
    game.play("add A \n add B \n do A,B lie")
    assert logged(game, 3) == "do A,B lie"
    game.play("add A,B \n do A,B lie")
    assert (logged(game, 3), logged(game, 5)) == ('do "A, B" lie', "do A,B lie")
    again = json.loads(gloam("--json", *shlex.split(logged(game, 3))).stdout)
    assert [result["name"] for result in again["results"]] == ["A", "B"]


def test_a_log_runs_as_a_script(gloam):
    names = ["Kira “Red” Vos", "--secret", "-c", "#1"]
    for file in ("one.gloam", "two.gloam"):
        gloam("new", "ffg", "-c", file)
    for name in names:
        gloam("add", "-c", "one.gloam", "--", name)
    lines = [
        told["command"] for told in json.loads(gloam("log", "--json", "-c", "one.gloam").stdout)["entries"]
    ]
    assert lines == ['add "Kira “Red” Vos"', "add -- --secret", "add -- -c", "add #1"]
    gloam("run", "-", "-c", "two.gloam", input="\n".join(lines))
    assert [*json.loads(gloam("show", "--json", "-c", "two.gloam").stdout)["characters"]] == names


@pytest.mark.parametrize(
    ("line", "words", "note"),
    [
        ('do Kira lie --note "She said “no way” twice" --secret', ("Kira", "lie"), "She said “no way” twice"),
        ('add "Kira “Red” Vos"', ("Kira “Red” Vos",), None),
        ("add “Kira Vos” --note „a b“", ("Kira Vos",), "a b"),
        ('amend 1 add Kira --note "a “b c” d"', ("1", "add", "Kira"), "a “b c” d"),
    ],
)
def test_curly_quotes_in_a_line(line, words, note):
    assert (parse(line).typed["words"], parse(line).note) == (words, note)


def test_a_command_that_read_a_file_is_logged_as_words(new):
    line = commands.spelled_line(commands.Import(("--my “party”.csv",), ()).words(str), [])
    assert split_words(line) == ["import", "--", "--my “party”.csv"]
    game = new()
    game("rules --file small-die dice=ask")
    request = parse(logged(game, 1))
    assert (request.command.changes, request.command.file) == (("dice=ask",), stored(game, 1).house.name)
