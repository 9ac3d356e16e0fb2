"""Tests, procedures, questions, tallies, tables and events; and files that seem to say what they do not."""

from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from msgspec import json

from gloam import Refusal
from gloam.engine.turn import Turn
from gloam.odds.futures import SeededDice
from gloam.odds.session_plan import bind_move
from gloam.rules.house import find_rules
from gloam.rules.track.forecasting import sample_acts
from tests.rules.handwritten import built, mistake, written
from tests.rules.invented import chances

PUBLISHED = Path(__file__).with_name("tracks")
BASE = """extends = "track"
options.nerve-hope = 1
attributes = { nerve = 4, hope = 2 }
meters.stress = { high = 20 }
lists.scars = {}
tallies.seen = {}
stages = { calm = 0, gone = { lasts = true, shade = "dark" } }
"""
SAVE = "rolls.r = { on = 'end', die = 6, at_least = 3, steps = %s }\n"
SOFTEN = """deeds.hit = { takes = "amount: dice", steps = [
  "ask soften: Take {amount}?", "answer no",
  "answer yes if hope: hope -= 1; amount = amount // 2", "stress += amount",
] }
deeds.rest = -1
rolls.note = { on = "move", steps = "nerve += gain" }
rolls.night = { on = "day", steps = "stress -= 1" }
"""


@pytest.fixture
def track(new, tmp_path):
    def make(text):
        (game := new(written(tmp_path, BASE + text)))("add A")
        return game

    return make


def deed(*steps, takes=()):
    return f"deeds.x = {{ takes = {list(takes)!r}, steps = {list(steps)!r} }}\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (deed("stres = 0"), ['"stres = 0"', "Did you mean stress"]),
        (deed("stress += nerve-hope"), ["stress += nerve-hope", "nerve_hope"]),
        (deed("if hope: extra = 1", "stress += extra"), ['"stress += extra"', "`extra = 0`"]),
        (deed("stress += 1", takes=["amount: 1-4"]), ["nothing uses", "stress += amount"]),
        ("deeds.x = { amount = '1-3', steps = ['n = amount', 'stress += n'] }", ["again", "takes ="]),
        ("deeds.x = { amount = '1-3', change = { stress = 'amount' } }", ["deeds.x", "again"]),
        (deed("stress += stat", takes=["stat: nerve or hope or luck"]), ["luck is no number"]),
        (deed() + SAVE % "'enter gone'", ["after a pass"]),
        (deed() + "tables.t = ['1-2: A', '4-6: B']", ["no result for 3"]),
        (deed() + "tables.t = ['1-3: A', '3-6: B']", ["two results for 3"]),
        (deed() + "tables.t = ['1-3: A', 'B']", ['"B"', "every row"]),
        (deed("look up d6 in t") + "tables.t = ['A', 'B']", ["no result for 3, which d6"]),
        (deed("stress += highest(0, d6)"), ["no dice", "max(0, d6)"]),
        (deed("stop", "stress += 1"), ['"stress += 1"', "never be reached"]),
        (deed("say tense; relax"), ["is no step", "quotes"]),
        (deed("if hope: stress += 1; else: stop"), ["`else` a line of its own"]),
        (deed("if hope: " * 60 + "stop"), ["nest over 50"]),
        (deed("others: others: stress += 1"), ["spreads no further"]),
        (deed("if stat == nerve: stop", takes=["stat: nerve or hope"]), ["stat.nerve"]),
        (deed("say for {1d4} hours"), ["Roll them first"]),
        (deed("gone = true"), ["`enter gone`"]),
        (deed("test A: d6 > 3, margin if roll == 6"), ["another name"]),
        (deed("t[w] += 1", takes=["w: text"]) + "tallies.t.names = ['a', 'b']", ["no member", '"w: t"']),
        (deed("look up d66 in t") + "tables.t = ['11-36 A', '41-66 B']", ["10 * d6 + d6"]),
        (deed("look up d56+10 in t") + "tables.t = ['11-36 A', '41-66 B']", ["no result for 37"]),
        (deed() + "tables.t = ['1-6: stress += 1']", ["would only say"]),
        ("deeds.x = '1/1d6'", ["would divide"]),
        ("deeds.x = { amount = 'n', takes = 'n: 1-3', steps = 'stress += n' }", ["again"]),
        (deed() + SAVE % "['say rolled {roll}', 'enter gone']", ["after a pass"]),
        (deed("do p") + "procedures = { p = 'do q', q = 'do p' }", ["within itself"]),
        (deed("do p") + "procedures.p = 'stress += cost'", ["procedures.p", '"cost"']),
        (deed("test Nerve: d6 + nerve"), ["compares a roll with a target"]),
        (deed("reroll"), ["one test before it"]),
        (deed("ask q: Well?", "answer a if hope", "answer b"), ["no `if`"]),
        (deed("ask q: Well?", "answer a", "answer b: refuse No."), ["dice are recorded"]),
        (deed("ask q: Well?", "answer a", "answer b", "if q.b: stress += 1"), ['"q.b"']),
        (deed("seen += 1"), ["seen[all]"]),
        (deed() + "rolls.r = { on = 'end', steps = 'others: stress += 1' }", ["for each anyway"]),
        (deed() + "rolls.r = { on = 'downtime' }", ["rolls.r.on", "year"]),
        (deed() + "rolls.r = { on = 'set', steps = 'stress += d6' }", ["cannot roll dice"]),
    ],
)
def test_what_cannot_do_as_it_says_is_refused(text, said):
    message = mistake(BASE + text).message
    assert [part for part in said if part not in message] == [], message


def test_procedures_cannot_multiply_without_bound():
    calls = "".join(f"procedures.p{n} = {[f'do p{n + 1}'] * 100!r}\n" for n in range(4))
    assert mistake(f"{BASE}{deed('do p0')}{calls}procedures.p4 = 'say Again'").code == "limit"


def test_a_stored_name_is_never_code():
    rules = built(BASE + "deeds.x.change.nerve = 1")
    stored = json.encode(rules.settings).replace(b'"nerve"', b'"import"')
    rules = type(rules)(json.decode(stored, type=rules.Settings))
    with pytest.raises(Refusal, match="cannot be a field"):
        rules.play(Turn(SeededDice(1), None), rules.create({}), rules.moves["x"], {})


def test_words_end_where_a_step_follows(track):
    game = track(deed('say "wait; stop"', "say tense; and tired; stop"))
    assert game("do A x")["lines"][1:] == ["A: wait; stop", "A: tense; and tired"]


def test_an_if_covers_the_rest_of_its_line(track):
    game = track(
        deed("look up d1 in t") + "tables.t = 'Pale; nerve -= 1; if nerve < 3: stress += 2; hope = 0'"
    )
    game.play("do A x --roll 1\nexpect A stress=0 hope=2\ndo A x --roll 1\nexpect A nerve=2 stress=2 hope=0")


def test_a_procedure_can_tell_a_pass_from_a_failure(track):
    game = track(deed() + SAVE % "'do p'" + "procedures.p = 'if failed: enter gone'")
    game.play("start\nend --roll 3\nexpect A gone=false\nstart\nend --roll 2\nexpect A gone=true")


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("nerve >= d20, crit if roll == 20", "20 against 4, fails (crit)"),
        ("nerve + d20 > 30, crit if natural == 20", "24 (Nerve 4, d20 20) against 30, fails (crit)"),
        ("d20 <= nerve, passed if roll == 20", "20 against 4, passes"),
    ],
)
def test_a_test_means_the_same_in_any_order(track, test, said):
    assert track(deed(f"test Grit: {test}"))("do A x --roll 20")["lines"] == [f"A: X · Grit: {said}"]


def test_tens_and_units(track):
    game = track(deed("look up 10 * d6 + d6 in t") + "tables.t = ['11-36 Limp', '41-66 Mute']")
    assert game("do A x --roll 4,1")["lines"][-1] == "A: Mute"


def test_a_family_changes_only_its_members(track):
    game = track(deed("t[k] += 1", takes=["k: the-self or shame"]) + "tallies.t.names = ['the self', 'b']")
    assert game("do A x k=shame")["lines"] == ["A: X"]
    assert game("do A x k=the-self")["lines"] == ["A: X · +1 → T the self 0 → 1"]


def test_keys_work_out_their_braces(track):
    game = track(
        "deeds.x = { amount = 2, says = 'at {stress}', needs = 'not stress', otherwise = 'has {stress}' }"
    )
    assert game("do A x")["lines"][-1] == "A: at 2"
    assert game.refused("do A x")["message"] == "A: has 2"


def test_a_scale_calls_for_its_rolls_whatever_moves_it_and_never_loops(track):
    track("""deeds.x = 1
[rolls]
night = { on = "day", steps = ["stress += 4", "ask more: More?", "answer no", "answer yes: stress += 30"] }
fifth = { on = "rise", every = 5, steps = "nerve += 1" }
spill = { on = "overflow", steps = "hope += excess; stress = 0; stress += 21" }
echo = { on = "rise", meter = "nerve", every = 1, steps = "stress += 1" }
plain = { on = "gain", steps = "enter gone" }
""").play("""
        set A stress=3
        next day
        do A answer more=no
        expect A stress=8 nerve=5
        next day
        do A answer more=yes
        expect A stress=20 nerve=8 gone=false
        verify
    """)


def test_a_stage_added_between_two_that_keep_their_order(new, tmp_path):
    new(written(tmp_path, 'extends = "your-own"\nstages.tempted = 3')).play("""
        add A darkness=3
        expect A stage=tempted
        set A darkness=15
        expect A stage=fallen
    """)


def test_a_dice_argument_is_rolled_once(track):
    game = track(deed("say takes {hit}", "stress += hit", "nerve += hit", takes=["hit: dice"]))
    assert "A: takes 3" in game.play("do A x hit=1d6 --roll 3")["lines"]
    assert (game["A"]["stress"], game["A"]["nerve"]) == (3, 7)


def test_an_argument_names_a_field(track):
    track(deed("if d6 > stat: stat -= 1", takes=["stat: nerve or hope"])).play("""
        do A x stat=nerve --roll 4
        do A x stat=hope --roll 3
        expect A nerve=4 hope=1
    """)


def test_the_best_of_no_dice_is_refused(track):
    assert "if n > 0" in track(deed("stress += highest(hope - 2, d6)")).refused("do A x")["message"]


@pytest.mark.parametrize(("face", "row"), [(1, "Sleeps badly"), (50, "3 eyes"), (51, "Mute"), ("00", "Mute")])
def test_rows_are_numbered_as_books_do(track, face, row):
    game = track(
        deed("look up d100 in t") + "tables.t = ['01-04 Sleeps badly', '5–50. 3 eyes', '51–00: Mute']"
    )
    assert game(f"do A x --roll {face}")["lines"][-1] == f"A: {row}"


@pytest.mark.parametrize(("repeats", "faces", "kept"), [("next", "2", "Pale"), ("reroll", "2,2,1", "Limp")])
def test_rows_act_are_kept_and_do_not_repeat(track, repeats, faces, kept):
    rows = ["Limp", "Tremor; nerve -= 1", "Pale"]
    game = track(
        deed("look up d3 in t")
        + f"tables.t = {{ kept_in = 'scars', repeats = '{repeats}', results = {rows} }}"
    )
    game.play(f"do A x --roll 2\ndo A x --roll {faces}\nexpect A nerve=3")
    assert game("show")["cards"][0]["effects"] == [f"Scars: Tremor, {kept}"]


def test_a_test_shows_its_modifiers_and_gives_its_values(track):
    game = track(
        deed("test Grit: 2d6 + nerve - 1 >= 7 + hope, boxcars if natural == 12", "stress += margin + boxcars")
    )
    assert game("do A x --roll 6,6")["lines"] == [
        "A: X · Grit: 15 (2d6 12, Nerve +4, −1) against 9 (7, Hope +2), passes (boxcars)",
        "A: +7 → Stress 0 → 7",
    ]


def test_steps_with_no_wording_say_why_and_no_yes_or_no(track):
    steps = deed(
        "check = d100", "sane = check > 50", "if d6 > nerve or sane: stop", "if hope < 3: enter gone"
    )
    assert track(steps)("do A x --roll 20,1")["lines"][:3] == [
        "A: X · Check: d100 20",
        "A: X: d6 1 against Nerve 4",
        "A: Hope 2 < 3",
    ]


def test_a_roll_with_no_wording_says_what_called_for_it(track):
    game = track("""deeds.x = 23
rolls.fifth = { on = "rise", every = 10, steps = "if mark > 10: nerve -= 1" }
rolls.spill = { on = "overflow", steps = "say breaks" }""")
    assert game("do A x")["lines"][1:] == [
        "A: Stress would pass the top of its scale by 3",
        "A: breaks",
        "A: Stress reaches 20",
        "A: Fifth: −1 → Nerve 4 → 3",
    ]


def test_events(track):
    track("""clocks.downtime = "Downtime"
deeds = { hurt = "1+", soothe = -30 }
[rolls]
fifth = { on = "rise", every = 5, steps = "nerve += mark" }
spill = { on = "overflow", steps = "hope += excess" }
dregs = { on = "underflow", steps = "hope = excess" }
old = { on = "year", steps = "nerve -= 1" }
rest = { on = "downtime", steps = "stress += 1" }
""").play("""
        do A hurt amount=11
        expect A nerve=19
        do A hurt amount=12
        expect A nerve=54 hope=5
        do A soothe
        next month
        expect A hope=10 nerve=54
        next year
        next downtime
        next downtime for=A
        expect A nerve=53 stress=2
        verify
    """)


def test_the_others_present_make_their_own_rolls_and_it_goes_no_further(track):
    game = track("""deeds.scream = 1
[rolls.fright]
on = "gain"
steps = ["test Nerve: d6 <= nerve", "if failed: lost = roll; others: stress += lost"]""")
    game.play("""
        add B
        add C
        add D npc=yes
        start absent=C
        do A scream --roll 5,6
        verify
    """)
    assert [game[name]["stress"] for name in "ABCD"] == [1, 5, 0, 0]


def test_a_field_follows_until_it_is_given(new, tmp_path):
    text = 'extends = "your-own"\nattributes = { mind = 3, wits = { follows = "mind + 1" } }\n'
    new(written(tmp_path, text + "deeds.dull.steps = 'mind -= 1'\ndeeds.fix.steps = 'wits += 2'")).play("""
        add A
        do A dull
        expect A wits=3
        do A fix
        set A mind=9
        expect A wits=5
        set A wits=none
        expect A wits=10
    """)


@pytest.mark.parametrize(
    ("then", "stress"), [("do A rest", 5), ("next day", 5), ("end", 6), ("next scene", 0)]
)
def test_no_one_walks_away_from_a_roll(track, then, stress):
    track(SOFTEN).play(f"start\ndo A hit amount=1d6 --roll 6\n{then}\nexpect A stress={stress}\nverify")


def test_a_question_outlives_an_edit_an_undo_and_a_correction(track):
    game = track(SOFTEN)
    game.play("""
        do A hit amount=1d6 --roll 6
        set A stress=10
        rules nerve_hope=2
        do A answer soften=yes
        expect A stress=13 hope=1 nerve=7
        refused not-allowed do A answer soften=yes
        undo
        refused not-allowed rules deeds.hit=false
        do A answer soften=no
        amend 2 do A hit amount=1d6 --roll 2
        expect A stress=12
        set A hope=0
        do A hit amount=3 soften=yes
        expect A stress=15
        verify
    """)


def test_a_preview_sees_past_a_question(track):
    game = track(SOFTEN + "rolls.fall = { on = 'gain', steps = 'if gain > 4: enter gone' }")
    assert game("do A hit amount=1d6 --dry-run")["chances"]["A"]["gone"] == pytest.approx(1 / 3)


def test_one_habit_keeps_the_ready_made():
    habits = built('extends = "your-own"\nhabits.mine = "slip"\nhabits.cruel = "wrong"').habits()
    assert list(habits) == ["saintly", "careful", "reckless", "cruel", "mine"]
    assert habits["cruel"] == [{"wrong": 1}]
    assert "Did you mean slip?" in built('extends = "your-own"\nhabits.mine = "slp"').warnings()[0]


@pytest.mark.parametrize(
    ("name", "script"),
    [
        (
            "heist",
            """add A prowess=0 resolve=3 stress=4
            do A resist attribute=resolve --roll 6,2,6
            do A resist attribute=prowess --roll 6,2
            expect A stress=7
            do A push
            do A answer trauma=haunted
            expect A stress=0 traumas=["Haunted"] out=true
            next scene
            next downtime
            expect A stress=1 stage=sharp""",
        ),
        (
            "agents",
            """add A bonds.Mia=10
            do A test loss=1/1d8 source=violence bond=mia --roll 70,6
            do A answer project=yes --roll 3
            expect A san=47 willpower=7 bonds={"mia":7}
            do A test loss=1/1d8 source=violence --roll 77
            expect A san=39 breaking_point=29 disorders=1 stage=raving""",
        ),
        (
            "crew",
            """add A stress=1
            add B
            do A act attribute=agility push=yes --roll 2,3,4,5,6,2,2,1,3,5
            expect A stress=3
            expect B stress=1
            do A act attribute=agility --roll 2,3,4,5,1,1,5
            expect A stage=frozen""",
        ),
        (
            "armies",
            """add A failures.self=4
            do A check gauge=violence rank=1 --roll 50
            do A check gauge=violence rank=1
            do A check gauge=self rank=3 --roll 77
            do A answer reaction=frenzy
            expect A stage=mad disorders=["self"]
            do A counsel gauge=self notch=failed
            expect A stage=coping worst=4""",
        ),
        (
            "heresy",
            """add A
            do A taint amount=21 --roll 90,10,3,95,20,70,4
            expect A toughness=27 fellowship=26
            do A fear rating=horrifying --roll 90
            do A answer burn=yes --roll 99,90,2,10,1
            expect A fate=1 insanity=10
            start
            expect A fate=2""",
        ),
    ],
)
def test_a_published_system_that_is_no_preset(new, name, script):
    new(f'"{PUBLISHED / name}.toml"').play(f"{script}\nverify")


@pytest.mark.parametrize(
    ("rules", "fields"),
    [
        *((str(file), {}) for file in sorted(PUBLISHED.glob("*.toml"))),
        ("sanity", {"sanity": 9, "luck": 9}),
        ("humanity", {"rouse_reroll": True}),
        ("shadow", {"culture": "barding"}),
        ("mutation", {"fortune": 3, "toughness": 60}),
        ("blight", {"resolute": 20, "tradition": "sorcery", "rank": "adept"}),
    ],
    ids=lambda given: Path(given).stem if isinstance(given, str) else "",
)
def test_the_three_ways_of_writing_a_move_agree(rules, fields, effort):
    """With its working, without it, and with the falls of the dice merged."""
    rules, rng = find_rules(rules).build(), Random(1)
    me, played, counted = rules.create(fields), 0, set()
    for seed in range(effort(40, 400)):
        move, arguments = bind_move(rules, rng.choice([*sample_acts(rules.settings).values()]), None)

        def rule(turn, me, move=move, arguments=arguments):
            return rules.play(turn, me, move, arguments)

        with suppress(Refusal):
            if move.name not in counted:
                start = rules.create(fields)
                assert chances(rule, start, merges=True) == pytest.approx(chances(rule, start, merges=False))
                counted.add(move.name)
            shown, quiet = (rule(Turn(SeededDice(seed), None, facts), me) for facts in ([], None))
            assert json.encode(shown) == json.encode(quiet)
            me, played = shown if seed % 8 else rules.create(fields), played + 1
    assert played > 10
