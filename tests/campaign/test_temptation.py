import json
from random import Random

import pytest

from gloam import Refusal
from gloam.campaign.actor import AUDIENCE, HOST, Actor
from gloam.campaign.view.declarations import ReadPrices
from gloam.campaign.view.table import ReadSessionChange
from gloam.rules.house import playable_rules
from tests.effort import effort

KIRA = Actor("player", "Kira's player", frozenset({1}))
DAX = Actor("player", "Dax's player", frozenset({2}))
DOOR = "The cell door would open"


@pytest.fixture
def game(new):
    return new(
        "ffg",
        """
        add Kira morality=31 conflict=2 strengths=Compassion weaknesses=Anger
        add Dax
        start trigger=Kira --secret --roll LL,LL""",
    )


def answers(game, actor=None):
    return {one["id"]: one for question in game("show", actor)["waiting"] for one in question["answers"]}


def test_a_secret_trigger_moves_only_the_gm_s_figure(game):
    line = "do Kira use-force dark=2 --dry-run"
    assert game(line)["tonight"] == {"Kira": {"dark": 0.3, "light": 0.7}}
    assert game(line, KIRA)["tonight"] == {"Kira": {"dark": 0.2, "light": 0.8}}
    price = "1 Destiny, 2 strain and 2 Conflict. Your chance of falling tonight goes from none to 2 in 10."
    assert game(line, KIRA)["price"] == [price]
    game("do Kira force-roll --roll DD")
    assert answers(game, KIRA)["use-force"]["prices"]["dark"][1] == price
    assert game.refused("do Dax use-force dark=1 --dry-run", KIRA)["code"] == "forbidden"


@pytest.mark.parametrize("setting", ["players_see=stages", "player_odds=false"])
def test_a_table_can_keep_the_figure_from_its_players(game, setting):
    game.play(f"rules {setting}\ndo Kira force-roll --roll DD")
    reply = game("answer Kira use-force dark=2 --dry-run", KIRA)
    assert (reply["tonight"], reply["chances"], reply["price"]) == (
        {},
        {},
        ["1 Destiny, 2 strain and 2 Conflict."],
    )
    assert " in 10" not in json.dumps([game("show", KIRA), game("moves Kira", KIRA)])
    assert game("answer Kira use-force dark=2 --dry-run")["tonight"]["Kira"]["dark"] == 0.3


def test_a_player_s_dry_run_rolls_nothing(game):
    reply = game("do Kira force-roll dice=3 --dry-run", KIRA)
    assert (reply["dice"], game("show")["revision"]) == ([], 3)


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_tonight_is_what_the_move_and_then_an_end_would_give(new, house):
    """The second figure comes from really making the move, and a dry run of `end`."""
    game, compared = new(house.name), 0
    game(["add", "Kira", *house.build().outlook().newcomer()])
    game("start")
    for move in game("moves Kira")["moves"]:
        given = [f"{one['name']}={one.get('low') or 1}" for one in move["arguments"] if one["required"]]
        line = " ".join(["do Kira", move["name"], *given])
        try:
            foreseen = game(f"{line} --dry-run")
        except Refusal:
            continue
        assert sum(foreseen["tonight"]["Kira"].values()) == pytest.approx(1)
        compared += 1
        if foreseen["entry"]:
            game(line)
            ending = game("end --dry-run")["chances"].get("Kira") or {game["Kira"]["stage"]: 1}
            assert foreseen["tonight"]["Kira"] == pytest.approx(ending), line
    assert compared


def test_an_offer_waits_for_its_player_alone(game):
    others = game("log", DAX)["entries"], game("show", DAX)["cards"]
    game(["offer", "Kira", "theft", "--note", DOOR])
    (question,) = game("show", KIRA)["waiting"]
    assert question["text"] == f"“{DOOR}” · Theft"
    assert [*answers(game, KIRA)] == ["accept", "refuse"] and [*answers(game)] == [
        "accept",
        "refuse",
        "withdraw",
    ]
    assert answers(game, KIRA)["accept"]["price"].startswith(
        "2 Conflict. Your chance of falling tonight goes"
    )
    assert game("show", DAX)["waiting"] == game("show", AUDIENCE)["waiting"] == []
    assert (game("log", DAX)["entries"], game("show", DAX)["cards"]) == others
    assert game.refused("answer Kira withdraw", KIRA)["code"] == "unknown-answer"
    game("do Kira theft")
    game(answers(game, KIRA)["accept"]["command"], KIRA)
    assert (game["Kira"]["conflict"], answers(game)) == (6, {})
    assert DOOR in str(game("story Kira", KIRA)) and DOOR not in str(
        [game("log", DAX), game("story Kira", DAX)]
    )
    assert game("verify")["ok"]


def test_the_story_counts_what_was_accepted_and_refused(game):
    for answer in ("accept", "refuse", "refuse", "withdraw"):
        game("offer Kira lie --note keys")
        game(f"answer Kira {answer}")
    assert game("story Kira")["temptations"] == {"accepted": 1, "refused": 2}
    game("amend 5 do Kira theft")
    game("void 6")
    assert game("story Kira", KIRA)["temptations"] == {"accepted": 1, "refused": 1}
    assert answers(game) == {} and game("verify")["ok"]


def test_each_of_two_offers_is_answered_by_its_own_command(game):
    game.play("offer Kira lie\npropose Kira murder --secret --note throne\napprove 1 --offer")
    assert game.refused("answer Kira accept", KIRA)["code"] == "ambiguous"
    game(game("show", KIRA)["waiting"][1]["answers"][0]["command"], KIRA)
    assert game["Kira"]["conflict"] == 12 and "Murder" not in str(game("log", DAX))


@pytest.mark.parametrize(
    "line",
    [
        *("offer Tarn lie", "offer Kira,Dax lie", "offer Kira conflict", "offer Kira redeem"),
        *("offer Kira lie emotion=Fear", "offer Kira settle kind=debt amount=5"),
    ],
)
def test_an_offer_that_could_not_be_accepted_is_refused(game, line):
    game("add Tarn npc=true")
    assert game.refused(line)["code"] in ("not-allowed", "usage", "missing-value")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("set table destiny_light=0", "that flips 1 light Destiny Point, and the pool has none."),
        ("set Kira force_user=false", "not a Force user, so has no Morality to move."),
    ],
)
def test_an_offer_that_has_become_impossible_says_why_and_can_be_refused(game, change, why):
    game.play(f"offer Kira use-force dark=1\n{change}")
    assert answers(game, KIRA)["accept"]["price"] == f"Not possible now: {why}"
    assert game.refused("answer Kira accept", KIRA)["code"] == "not-allowed"
    game("rules players_see=stages")
    assert "Not possible" not in answers(game, KIRA)["accept"]["price"]
    game("answer Kira refuse", KIRA)
    assert answers(game) == {}


def test_an_offer_outlives_its_house_deed(game):
    game.play("rules deeds.bribe.amount=2\noffer Kira bribe\nrules --file ffg-book")
    assert answers(game, KIRA)["accept"]["price"] == "Not possible now: the rules no longer have that move."


@pytest.mark.parametrize(
    ("rules", "fields", "move", "price"),
    [
        ("5e", "score=1 destiny=1", "dark-fortune", "Dark Side Score +1 and Destiny −1."),
        ("blight", "", "power", "Temporary Corruption +1 to +4."),
        ("force-alignment", "", "evil amount=2", "Alignment −2."),
        ("ffg players_see=stages", "", "conflict amount=4", "4 Conflict."),
    ],
)
def test_a_price_is_in_the_game_s_own_words(new, rules, fields, move, price):
    game = new(rules)
    game.play(f"add Kira {fields}\noffer Kira {move}")
    assert answers(game, KIRA)["accept"]["price"] == price


def test_a_player_is_not_told_that_another_s_chance_is_their_own(new):
    game = new("battlezone players_see=all")
    ranks = "sense=1 control=1 alter=1"
    game.play(f"add Kira knowledge=50 {ranks}\nadd Dax knowledge=1 {ranks} dark_points=2\nstart")
    (price,) = game("do Dax doubt by=Kira --dry-run", KIRA)["price"]
    assert "Dax's chance" in price and "Your" not in price


def test_a_vampire_is_told_the_risk_to_their_humanity(new):
    game = new("humanity closing_rolls=players")
    game.play("add Kira\nstart\ndo Kira stain amount=1\noffer Kira stain amount=3")
    assert answers(game, KIRA)["accept"]["price"].split(". ")[1:] == [
        "Your chance of becoming degenerating at once goes from none to certain",
        "Your chance of losing Humanity tonight goes from 1 in 4 to 5 in 10.",
    ]
    game("answer Kira accept", KIRA)
    assert game.service.ask(ReadSessionChange()).remarks == ["5 in 10 that Kira loses Humanity tonight"]
    game("end")
    assert answers(game, KIRA)["roll"]["price"] == "Your chance of losing Humanity is 5 in 10."


def test_every_dry_run_of_a_deed_has_tonight(game):
    deed = game("do Kira theft --dry-run")
    offer = game("offer Kira theft --dry-run")
    assert (offer["tonight"], offer["price"]) == (deed["tonight"], deed["price"])
    assert game("each conflict Kira=2 Dax=1 --dry-run")["tonight"] == {**deed["tonight"], "Dax": {"light": 1}}
    assert game("do Kira,Dax theft --dry-run")["price"] == [f"Kira: {deed['price'][0]}", "Dax: 2 Conflict."]
    game("offer Kira theft")
    assert game("answer Kira refuse --dry-run")["tonight"] == {"Kira": {"dark": 0.1, "light": 0.9}}


def test_emotions_are_written_by_the_player_and_counted_by_the_story(game):
    game("set Kira weaknesses+=Pride", KIRA)
    for line in ("set Kira morality=90", "set Dax strengths=Love", "set table destiny_light=9"):
        assert game.refused(line, KIRA)["code"] == "forbidden"
    game.play("do Kira lie emotion=anger\ndo Kira theft emotion=Anger\ndo Kira murder emotion=Pride")
    before = game["Kira"]
    game("do Kira moment emotion=Compassion", KIRA)
    assert game["Kira"] == before
    assert game("story Kira")["emotions"] == {
        "Anger": {"count": 2, "amount": 3},
        "Pride": {"count": 1, "amount": 10},
        "Compassion": {"count": 1, "amount": 0},
    }
    assert "Name Compassion, Anger or Pride" in game.refused("do Kira lie emotion=Fear")["message"]
    assert next(one for one in game("moves Dax")["moves"] if one["name"] == "lie")["arguments"] == []


def test_a_triggered_player_is_told_even_where_numbers_are_hidden(game):
    assert game("show Kira", KIRA)["cards"][0]["effects"] == []
    game.play("reveal 3\nrules players_see=stages")
    said = "Triggered: haunted by Compassion and Anger, and tonight counts double"
    assert game("show Kira", KIRA)["cards"][0]["effects"] == [said]
    assert game("show Kira", DAX)["cards"][0]["effects"] == []


PLAYERS_LINES = (
    *("show", "moves Kira", "log", "story Kira", "proposals", "undo --dry-run", "do Kira redeem"),
    *("do Kira use-force dark=2 --dry-run", "do Kira force-roll --roll DD --dry-run", "answer Dax accept"),
    *("answer Kira roll --dry-run", "answer Kira roll --roll 3 --dry-run", "answer Kira accept --dry-run"),
)


@pytest.mark.parametrize("players_see", ["own", "all", "stages"])
@pytest.mark.parametrize("seed", range(effort(3, 3, quick=1)))
def test_a_secret_that_has_changed_no_number_changes_nothing_that_a_player_is_told(new, seed, players_see):
    rng = Random(seed)
    twins = [new(f"ffg player_dice=true closing_rolls=players players_see={players_see}") for _ in range(2)]

    def play(*lines):
        for game, line in zip(twins, lines * 2, strict=False):
            game.campaign.run(line)
        assert told(twins[0]) == told(twins[1]), lines

    def told(game):
        replies = []
        for line in PLAYERS_LINES:
            try:
                replies.append(game(line, KIRA))
            except Refusal as refusal:
                replies.append(refusal.as_json())
        for entry in replies[2]["entries"]:
            del entry["at"]
        return replies

    play(f"add Kira morality={rng.randint(30, 34)} conflict=2\nadd Dax conflict=1\nadd Tarn npc=true")
    play(*(f"start trigger={name} --secret --roll LL,LL" for name in ("Kira", "Dax")))
    steps = [
        ("offer Dax lie --note one", "offer Dax murder --note two"),
        ("note Kira one --secret", "note Dax two --secret"),
        ("propose Kira lie", "propose Dax murder"),
        ("do Tarn lie", "do Tarn torture"),
        ("do Kira force-roll --roll DD",),
        ("do Kira lie",),
        ("offer Kira theft --note door",),
    ]
    for step in rng.sample(steps, len(steps)):
        play(*step)
    play("end")


def test_only_a_player_s_own_moves_have_a_price(game):
    asked = ("use-force", {"dark": 1}), ("lie", {}), ("flip", {"side": "light"}), ("moment", {})
    price, *others = game.service.ask(ReadPrices(("Kira",), asked), KIRA)
    assert (price.partition(".")[0], others) == ("1 Destiny, 1 strain and 1 Conflict", [None, None, ""])
    for who, actor in ((("Kira",), DAX), (("Kira",), HOST), (("Kira", "Dax"), KIRA), (("table",), KIRA)):
        assert game.service.ask(ReadPrices(who, asked), actor) == [None] * 4
