import pytest

from gloam.campaign.actor import HOST, Actor
from gloam.campaign.service import Confirmation, Done
from gloam.campaign.verbs.parsing import parse
from gloam.campaign.view.header import ReadHeader
from tests.support import warned

KIRA = Actor("player", "Kira's player", frozenset({1}))
DAX = Actor("player", "Dax's player", frozenset({2}))
EVENING = """
add Kira morality=31
add Dax
add Oona
start trigger=Kira --roll LL,L,D
do Kira,Dax assault --note "The guards"
"""


@pytest.fixture
def game(new):
    return new("ffg closing_rolls=players", f"{EVENING}\nend")


def waiting(game, actor=None):
    return [one["for"] for one in game("show", actor)["waiting"]]


def story(game):
    return [(one["entry"], one["session"], one["lines"], one["dice"]) for one in game("log")["entries"]]


def test_the_rolls_give_what_end_would_have_given(game, new):
    assert (waiting(game), waiting(game, KIRA), game["table"]["in_session"]) == (
        ["Kira", "Dax"],
        ["Kira"],
        False,
    )
    assert game.refused("answer Kira roll --roll 9", KIRA)["code"] == "forbidden"
    game("answer Dax roll --roll 9")
    game.play("rules player_dice=true\nnote Kira later\nnext month")
    reply = game(game("show", KIRA)["waiting"][0]["answers"][0]["command"] + " --roll 3", KIRA)
    assert (reply["results"][0]["changes"]["morality"], reply["dice"][0]["face"]) == ([31, 29], 3)
    usual = new("ffg closing_rolls=players")
    usual.play(f"{EVENING}\nend --roll 3,9\nrules player_dice=true\nnote Kira later\nnext month")
    assert game.state() == usual.state()
    assert [one[1:] for one in story(game)] == [one[1:] for one in story(usual)]
    assert game("story Kira")["turning_points"] == usual("story Kira")["turning_points"]
    assert game("verify")["ok"]


def test_a_player_cannot_take_a_roll_back_or_see_it_first(game):
    assert game("answer Kira roll --dry-run", KIRA)["chances"] == {"Kira": {"dark": 0.3, "light": 0.7}}
    assert game("answer Kira roll", KIRA)["dice"][0]["by"] == "gloam"
    assert game.refused("undo", KIRA)["code"] == "forbidden"
    game("undo")
    assert waiting(game) == ["Kira", "Dax"] and game("verify")["ok"]


@pytest.mark.parametrize(
    ("line", "still"),
    [
        ("do Kira lie --roll 3", ["Dax"]),
        ("set Kira conflict+=1 --roll 3", ["Dax"]),
        ("retire Kira --roll 3", ["Dax"]),
        ("rules die=6 --roll 3,9", []),
        ("start trigger=Dax --roll 3,9,L,L,L", []),
    ],
)
def test_whatever_else_would_change_the_character_rolls_it_first_and_says_so(game, line, still):
    before, foreseen = game.state(), game(f"{line} --dry-run")
    reply = game(line)
    assert "comes first" in reply["lines"][0] and reply["lines"] == foreseen["lines"]
    assert (game["Kira"]["morality"], waiting(game)) == (29, still)
    assert game("log --entry 6")["entries"][0]["dice"][0]["face"] == 3
    assert game("verify")["ok"]
    game("undo")
    assert game.state() == before and game("verify")["ok"]


def test_a_player_cannot_take_a_roll_back_with_the_move_that_brought_it_on(game):
    game("set Kira strengths=Mercy", KIRA)
    assert waiting(game) == ["Dax"]
    assert game.refused("undo", KIRA)["code"] == "forbidden"
    assert not game.service.ask(ReadHeader(), KIRA).undoes


@pytest.mark.parametrize("line", ["answer Kira accept", "set Kira morality-=3", "start"])
def test_a_preview_counts_the_roll_first_and_the_command_after(game, line):
    """The figure is compared with really playing each face. A deed made now waits for the next roll."""
    game("offer Kira murder")
    foreseen, falls = game(f"{line} --dry-run"), 0
    for face in range(1, 11):
        game(f"answer Kira roll --roll {face}")
        game(line)
        falls += game["Kira"]["stage"] == "dark"
        game.play("undo\nundo")
    assert foreseen["chances"]["Kira"]["dark"] == falls / 10
    assert f"Kira: {falls} in 10 to become dark" in foreseen["lines"]
    price = game("show", KIRA)["waiting"][1]["answers"][0]["price"]
    assert price == "10 Conflict. Your chance of falling is 3 in 10."


def test_a_page_is_warned_before_the_die_is_rolled_and_not_after(game):
    asked = game.service.change(warned(parse("do Kira force-roll")), KIRA)
    assert isinstance(asked, Confirmation) and "comes first" in asked.warnings[0]
    assert waiting(game) == ["Kira", "Dax"]
    assert isinstance(game.service.change(asked.request, KIRA), Done)


def test_a_move_that_only_some_rolls_would_allow_waits_for_the_roll(game):
    """After a fall, light pips cost a Destiny Point, and the pool is empty."""
    assert "Make it first" in game.refused("do Kira use-force light=1", KIRA)["message"]


@pytest.mark.parametrize("rolled", [False, True])
def test_corrections_treat_the_roll_as_its_game_session_s(game, rolled):
    game("answer Kira roll --roll 3") if rolled else None
    game("amend 5 do Kira,Dax lie")
    game("answer Kira roll --roll 3") if not rolled else None
    assert (game["Kira"]["morality"], waiting(game)) == (35, ["Dax"])
    game("amend 6 end --roll 10")
    assert (game["Kira"]["morality"], waiting(game)) == (49, ["Dax"])
    game("void 5")
    assert (game["Kira"]["morality"], waiting(game)) == (31, [])
    assert game("verify")["ok"]


@pytest.mark.parametrize("option", ["--secret", "--show-to Dax", "--note hush", "--date 2024-05-04"])
def test_a_roll_refuses_what_it_would_not_keep(game, option):
    assert "becomes part of entry 6" in game.refused(f"answer Kira roll {option}")["message"]


def test_a_secret_end_waits_for_no_player(game):
    game("undo")
    assert len(game("end --secret")["dice"]) == 2 and waiting(game) == []


def test_end_remembers_who_rolls(new):
    game = new("ffg")
    game.play(f"{EVENING}\nend rolls=players")
    assert (game("rules")["settings"]["closing_rolls"], waiting(game)) == ("players", ["Kira", "Dax"])
    game("undo")
    assert (game("rules")["settings"]["closing_rolls"], game["table"]["in_session"]) == ("gm", True)


def test_a_track_s_roll_at_the_end_waits_too(new):
    game = new("humanity closing_rolls=players")
    game.play("add Ana\nstart\ndo Ana stain amount=2\nend\nanswer Ana roll --roll 2")
    assert (game["Ana"]["humanity"], game["Ana"]["stains"]) == (6, 0)


@pytest.mark.parametrize("option", ["", "--dry-run"])
def test_whether_a_move_waits_for_the_roll_does_not_tell_of_a_secret_trigger(new, option):
    """Kira can fall from 35 only if her change is doubled."""
    errors = []
    for triggered in ("Kira", "Dax"):
        game = new("ffg closing_rolls=players")
        game.play(f"add Kira morality=35\nadd Dax\nstart trigger={triggered} --secret --roll L,L")
        game.play("do Kira assault amount=5\nend")
        errors.append(game.refused(f"do Kira use-force light=1 {option}", KIRA))
    assert errors[0] == errors[1] and "Make it first" in errors[0]["message"]


def test_a_fall_is_announced_once_however_many_closing_rolls_came_before_it(new):
    game, others = new("ffg closing_rolls=players trigger=off"), [f"Hero{number}" for number in range(7)]
    game.play("\n".join(f"add {name} conflict=3" for name in ("Kira morality=31", *others)))
    game("start")
    game("end")
    game.play("\n".join(f"answer {name} roll --roll 1" for name in (*others, "Kira")))
    for actor in (HOST, KIRA, DAX):
        assert [event.headline for event in game.service.ask(ReadHeader(), actor).events] == ["Kira falls"]
