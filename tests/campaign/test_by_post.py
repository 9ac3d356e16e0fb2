import pytest

from gloam import Campaign
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.request import Confirmation
from gloam.campaign.verbs.parsing import parse
from gloam.web.moves.routes import Draft
from tests.support import warned

ANA = Actor("player", "Ana's player", frozenset({1}))
FORUM = """
add Ana knowledge=40 groups=Rebels,Tuesday player=Sam
add Ben knowledge=4 groups=rebels
add Cat knowledge=40
add Spy knowledge=40 groups=Rebels,Empire npc=true
do Ana offence --note January --date 2027-01-09
next month --date 2027-02-01
do Ben offence --note February --date "3 Feb 2027"
next month for=Cat
next month --date 2027-03-01
do Cat offence --note March
"""


@pytest.fixture
def game(new):
    return new("battlezone", FORUM)


def notes(log):
    return [one["note"] for one in log["entries"] if one["note"]]


def test_only_a_new_battlezone_campaign_plays_by_post_unless_told(new):
    plays = [
        new(words)("rules")["settings"]["play"] for words in ("battlezone", "battlezone play=sessions", "ffg")
    ]
    assert plays == ["posts", "sessions", "sessions"]


def test_the_log_and_the_story_go_by_the_month(game):
    assert [notes(game(f"log --month {month}")) for month in (1, 2, 3)] == [
        ["January"],
        ["February"],
        ["March"],
    ]
    assert game.refused("log --month 4")["message"] == "There is no month 4. The latest is 3."
    assert [one["month"] for one in game("log")["months"]] == [1, 2, 3]
    story = game("story Ben")
    assert [(one["month"], one["from"], one["to"]) for one in story["sessions"]] == [
        (1, 0, 0),
        (2, 0, 30),
        (3, 30, 30),
    ]
    assert story["turning_points"][0]["month"] == 2
    game("void 6")
    assert notes(game("log --month 1")) == ["January", "February"]
    game.play("set table month=7\nnote table later --note July\nnext year")
    assert notes(game("log --month 7")) == ["July"]


def test_a_day_stays_with_its_entry(game):
    game("amend 7 do Cat offence")
    game("insert 5 do Ana offence")
    game("propose Ana offence --date 2027-03-04", ANA)
    game("approve 1")
    days = [one["date"] for one in game("log --move offence")["entries"]]
    assert days == [None, "2027-01-09", "2027-02-03", None, "2027-03-04"]
    assert game.refused("do Ana offence --date 01/02/2027")["code"] == "ambiguous"
    assert game("verify")["ok"]


def test_a_group_stands_for_its_members_in_any_list(game):
    game("add @Tuesday knowledge=9")
    assert [one["name"] for one in game("do Ana,@rebels,@Tuesday earn amount=1")["results"]] == [
        "Ana",
        "Ben",
        "Spy",
        "@Tuesday",
    ]
    game.play("retire Ben\nstart present=@Rebels,Cat")
    assert [name for name, one in game("show")["characters"].items() if one["absent"]] == ["@Tuesday"]
    assert "Empire" not in game.refused("propose @Emp offence", ANA)["message"].replace('"Emp"', "")


def test_everyone_sees_a_character_s_player_and_groups(game):
    seen = game("show", AUDIENCE)["characters"]["Ana"]
    assert (seen["player"], seen["groups"], "dark_points" in seen) == ("Sam", ["Rebels", "Tuesday"], False)


def test_a_track_s_own_field_called_groups_keeps_its_meaning(tmp_path):
    (tmp_path / "own.toml").write_text('extends = "deep-water"\n[attributes.groups]\ndefault = 3\n')
    with Campaign.create(tmp_path / "own.gloam", tmp_path / "own.toml") as campaign:
        campaign.run("add Ana\nset Ana groups+=1")
        assert (campaign.show().characters["Ana"]["groups"], campaign.show().cards[0].groups) == (4, ())


def test_a_refusal_advises_a_new_scene_for_that_thread_alone(game):
    game("do Ben doubt by=Ana")
    assert "`next scene for=Ben`" in game.refused("do Ben doubt by=Ana")["message"]


def test_turning_the_month_is_shown_first_and_says_only_what_happened(game):
    game.play("each earn Ana=3 @Empire=5\ndo Ana begin-atonement mid_month=false")
    assert [game[name]["month_points"] for name in ("Ana", "Ben", "Spy")] == [3, 0, 5]
    asked = game.service.change(warned(parse("next month")))
    assert isinstance(asked, Confirmation) and game["table"]["month"] == 3
    done = game.service.change(asked.request).reply
    assert done.lines == asked.preview.lines and {fact.who for fact in done.facts} == {None, "Ana"}
    assert "Cat: Dark Side Points 0 → 5; became tainted;" in str(done.previously)


@pytest.mark.parametrize(
    ("script", "counts"),
    [
        ("do Ana begin-atonement --date 2027-03-01", True),
        ("do Ana begin-atonement --date 2027-03-31", False),
        ("note table late --date 2027-03-20\ndo Ana begin-atonement", False),
        ("do Ana begin-atonement mid_month=false --date 2027-03-31", True),
        ("next month\ndo Ana begin-atonement --date 2027-04-30", False),
        ("next month --date 2027-04-15\ndo Ana begin-atonement --date 2027-04-15", True),
        ("next month\ndo Ana begin-atonement", True),
    ],
)
def test_a_month_that_the_dates_show_to_be_partly_gone_does_not_count(game, script, counts):
    game.play(f"{script}\nnext month")
    assert game["Ana"]["atonement"] == ("earned" if counts else "under-way")
    assert game("verify")["ok"]


def test_a_player_cannot_overrule_the_dates(game):
    game("do Ana begin-atonement mid_month=false --date 2027-03-31", ANA)
    game("next month")
    assert game["Ana"]["atonement"] == "under-way"


@pytest.mark.parametrize("words", ["do Ana begin-atonement", "propose Ana begin-atonement mid_month=false"])
def test_a_player_cannot_save_the_month_by_an_earlier_day_or_a_proposal(game, words):
    game("note table late --date 2027-03-20")
    if game(f"{words} --date 2027-03-01", ANA).get("proposal"):
        game("approve 1")
    game("next month")
    assert game["Ana"]["atonement"] == "under-way"


def test_what_was_prepared_goes_by_the_day_on_which_it_is_played(game):
    game.play("propose Ana begin-atonement\napprove 1 --date 2027-03-31\nnext month")
    assert game["Ana"]["atonement"] == "under-way"


def test_nothing_speaks_of_game_sessions(game):
    game("retire Ben")
    assert "left in month 3" in game("story Ben")["summary"]
    assert game.campaign.show().when() == "month 3 · scene 1"


@pytest.mark.parametrize(("how", "boxes"), [("do", []), ("amend", ["mid_month"]), ("approve", ["mid_month"])])
def test_a_form_has_the_mid_month_box_only_where_the_question_does_not_follow(game, how, boxes):
    choices = game.service.ask(Draft(how, 6, ("Ana",)).choices())
    (atone,) = (move for move in choices.moves if move.name == "begin-atonement")
    assert [one.name for one in atone.arguments] == boxes
