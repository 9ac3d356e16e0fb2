"""Words, names, dice and options, as every interface takes them."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloam.campaign.request import Request
from gloam.campaign.verbs.parsing import parse
from gloam.engine.lines import quote_word, split_words


@pytest.fixture
def game(new):
    return new("ffg", 'add Kira \n add Kiran \n add Qi\'ra \n add "Tarn, the Elder" \n add Tarn')


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("add Qi'ra", ["add", "Qi'ra"]),
        ("add “Moff Tarn”  npc=true", ["add", "Moff Tarn", "npc=true"]),
        ("rename K “”", ["rename", "K", ""]),
        ('set K strengths="a b,c"', ["set", "K", "strengths=a b,c"]),
        ('add "Dax ""Lucky"" Vorn"', ["add", 'Dax "Lucky" Vorn']),
        (r"add C:\new #1", ["add", r"C:\new", "#1"]),
    ],
)
def test_only_double_quotes_group_words(line, words):
    assert split_words(line) == words


@given(st.lists(st.text(st.characters(exclude_characters="“”„"), max_size=8), max_size=5))
def test_quoted_words_split_back(words):
    assert split_words(" ".join(map(quote_word, words))) == words


@pytest.mark.parametrize(
    "line", ['do Kira lie --note "--roll" --roll 1,LL --secret', "log --last 0 --all", "add -- --odd"]
)
def test_a_request_can_be_carried_as_json(line):
    request = msgspec.structs.replace(parse(line), typed=None)
    assert msgspec.json.decode(msgspec.json.encode(request), type=Request) == request


def test_a_dash_that_a_phone_made_of_two_hyphens_is_an_option():
    assert parse("add —Kira —secret –note=—roll") == parse("add —Kira --secret --note —roll")


@pytest.mark.parametrize(
    ("names", "moved"),
    [
        ("KIRA", ["Kira"]),
        ("qi", ["Qi'ra"]),
        ("Qi’ra", ["Qi'ra"]),
        ("Kiran,kira", ["Kiran", "Kira"]),
        ('"Tarn, the Elder"', ["Tarn, the Elder"]),
        ('"Tarn,Tarn, the Elder, Kira"', ["Tarn", "Tarn, the Elder", "Kira"]),
    ],
)
def test_a_whole_name_wins_and_a_prefix_will_do(game, names, moved):
    assert [result["name"] for result in game(f"DO {names} THE Amount=3")["results"]] == moved


@pytest.mark.parametrize(
    ("line", "code", "named"),
    [
        ("shwo", "unknown-verb", "show"),
        ("do Kyra lie", "unknown-name", "Kira"),
        ("do Ki lie", "ambiguous", "Kiran"),
        ("do Kira thfet", "unknown-move", "theft"),
        ("do Kira theft amuont=2", "unknown-argument", "amount"),
        ("set Kira moralty=3", "unknown-field", "morality"),
        ("set Kira stage=dark", "unknown-field", "worked out"),
        ("set Kira morality=101", "bad-value", "1 to 100"),
        ("set Kira conflict-=1", "bad-value", "from 0"),
        ("set Kira npc=maybe", "bad-value", "yes or no"),
        ("set Kira side=drak", "bad-value", "dark"),
        ("rules trails=false", "unknown-setting", "trials"),
        ("next week", "unknown-clock", "month"),
        ("add TABLE", "bad-value", "whole table"),
        ("add kira", "exists", "Kira is taken"),
        ("rename Tarn KIRA", "exists", "Kira is taken"),
        ("add morality=3", "usage", "name comes first"),
        ('add "Moff', "usage", "never closed"),
        ("add Moff Tarn", "usage", "quotes"),
        ("do Kira,kira lie", "bad-value", "twice"),
        ("do Kira lie --nte x", "usage", "--note"),
        ("do Kira", "usage", "do Kira lie"),
        ("end", "not-allowed", "start"),
        ("redo", "nothing-to-redo", "undo"),
        ("do Kira lie --roll 4", "bad-roll", "none"),
        ("do Kira force-roll --roll 13", "bad-roll", "Force die for a power"),
        ("do Kira lie --if-revision 4", "stale", "has changed since"),
        ("show -c other.gloam", "forbidden", "campaign file"),
        ("backup", "forbidden", "shell"),
    ],
)
def test_a_mistake_names_its_cause(game, line, code, named):
    error = game.refused(line)
    assert error["code"] == code
    assert named in error["message"]


def test_too_few_dice_name_the_next(game):
    die = game.refused("start absent=Kira --roll L")["die"]
    assert (die["for"], die["why"], die["sides"]) == ("Qi'ra", "destiny", 12)


def test_gloam_rolls_when_given_no_faces(game):
    dice = game("do Kira force-roll dice=100")["dice"] + game("do Kira force-roll dice=100")["dice"]
    assert {die["by"] for die in dice} == {"gloam"}
    assert {die["shows"] for die in dice} >= {"D", "L", "LL"}


def test_set_does_the_arithmetic(game):
    game("set Kira morality-=21 conflict+=2 strengths=Love,Mercy npc=yes")
    game("set Kira strengths-=love strengths+=Pride")
    kira = game["Kira"]
    assert (kira["stage"], kira["conflict"], kira["strengths"]) == ("dark", 2, ["Mercy", "Pride"])


@pytest.mark.parametrize(
    ("words", "way_out"),
    [
        ("act Selfless", "selfless=VALUE. It takes yes or no"),
        ("act evil", "evil=VALUE. It takes minor, common or major"),
        ("award 3", "a key can be light or dark"),
    ],
)
def test_a_word_without_its_key_or_value_is_shown_the_way(new, words, way_out):
    game = new("d20")
    game("add Vex")
    assert way_out in game.refused(f"do Vex {words}")["message"]
