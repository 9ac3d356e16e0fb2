"""Working, refusals and previews say what is so, in the game's words."""

import pytest

from gloam.campaign.actor import Actor
from gloam.campaign.request import Request
from gloam.campaign.verbs.look import ChangeRules
from gloam.campaign.view.arcs import ReadArcs
from gloam.campaign.view.table import ReadTable
from gloam.engine.refusal import Refusal
from gloam.engine.words import in_plain_words

FIRST, SECOND = (Actor("player", "a player", frozenset({number})) for number in (1, 2))


def on_a_page(game, command, actor=None):
    with pytest.raises(Refusal) as caught:
        game(command, actor)
    return in_plain_words(caught.value.text)


def card(game, name, actor=None):
    return game(["show", name], actor)["cards"][0]


def test_a_refusal_names_a_move_as_its_button_does(new):
    game = new("battlezone")
    game("add Tal knowledge=30 dark_points=5")
    assert on_a_page(game, "do Tal atone") == "Tal: has not atoned yet. Start with “Begin to atone”."
    assert "`begin-atonement`" in game.refused("do Tal atone")["message"]


def test_a_short_pool_offers_a_start_only_between_game_sessions(new):
    game = new()
    game("add Kira")
    assert "“Start session”" in on_a_page(game, "do Kira use-force dark=1")
    game("start --roll D,50")
    assert "Each dark point that is spent turns light" in on_a_page(game, "do Kira use-force dark=1")
    game("set table destiny_dark=0")
    for command in ("do Kira use-force dark=1", "do table flip side=light", "arrive Kira"):
        assert "Start session" not in on_a_page(game, command)


@pytest.mark.parametrize("players_see", ["own", "stages"])
def test_a_reason_without_numbers_reaches_whoever_aimed_the_move(new, players_see):
    game = new(f"battlezone players_see={players_see}")
    game.play("add Tal knowledge=30\nadd R2 knowledge=30 dark_points=60")
    game("do R2 doubt by=Tal", FIRST)
    assert "has heard that speaker in this scene" in on_a_page(game, "do R2 doubt by=Tal", FIRST)
    assert "Not consumed" in game("moves Tal", SECOND)["moves"][0]["why_not"]


def test_the_obligation_roll_neither_counts_the_absent_nor_gives_their_share_away(new):
    game = new("ffg trigger=off")
    game.play("add Han obligation.debt=20\nadd Lando obligation.bounty=10")
    assert (
        "Obligation of those present: d100 25 is past the chart."
        in game("start absent=Lando --roll L,25")["lines"]
    )
    assert "away are left off" in game("show", FIRST)["charts"][0]["remark"]
    game("end")
    assert "Obligation 30: d100 25 strikes." in game("start --roll L,L,25")["lines"]


def test_dice_are_called_by_their_labels_and_stored_as_before(new):
    game = new("ffg dice=ask")
    game("add Kira")
    assert "the Force die for the Destiny pool is needed" in game.refused("start")["message"]
    assert [(die["why"], die["label"]) for die in game("start --roll L,50")["dice"]] == [
        ("destiny", "Force die for the Destiny pool"),
        ("trigger", "d100 for the trigger"),
    ]


def test_a_change_is_told_once_and_without_bookkeeping_or_idle_clocks(new):
    game = new("ffg trigger=off")
    game.play("add Kira morality=80\nstart --roll L\nend\nstart --roll L")
    assert game("undo")["lines"][1:] == ["Session 2 → 1, Light Destiny 2 → 0"]
    assert game("set Kira morality=81")["lines"] == [
        "Kira: Morality 80 → 81",
        "Kira: effect begins: Strain threshold +1",
    ]
    assert game("rules trigger=ones-digit start=40 deeds.lie=2")["lines"] == [
        "Start: 50 → 40, for new characters only",
        "Trigger: off → ones digit",
        "Deeds, Lying for gain, Amount: 1 → 2",
    ]


def test_the_particulars_are_what_the_card_leaves_unsaid(new):
    game = new("d20")
    game("add Vex wisdom=12 will=3 dark_points=71 pending=ability last_loss=strength losses.strength=1")
    assert card(game, "Vex")["particulars"] == {
        "Wisdom": "12",
        "Will": "3",
        "Level": "1",
    }
    assert card(game, "Vex", SECOND)["particulars"] == {}


@pytest.mark.parametrize(
    ("rules", "clocks", "dice"),
    [
        ("ffg", [], True),
        ("d20", ["month"], True),
        ("5e", ["round"], True),
        ("marks", ["round", "scene", "adventure"], True),
        ("marks deeds.help.cap=month deeds.prepare=remove", ["round", "scene", "month"], True),
        ("battlezone", ["scene", "month"], False),
        ("battlezone doubt_cap=round deeds.gamble=1d6", ["round", "month"], True),
    ],
)
def test_only_the_clocks_and_dice_of_these_rules_are_shown(new, rules, clocks, dice):
    game = new(rules)
    game.play("start\nend\nstart")
    table = game.service.ask(ReadTable())
    assert (game("show")["clocks"], table.status.clocks, table.real_dice) == (clocks, clocks, dice)
    game("next day")
    assert "day" in game("show")["clocks"]


def causes(game, name, actor=None):
    turns = game(["story", name], actor)["turning_points"]
    return [(one["stage"], [deed["deed"] for deed in one["led_by"]], one["cause"]) for one in turns]


def test_a_turning_point_names_the_deed_that_caused_it_and_no_other(new):
    game = new("5e")
    game.play(
        "add Jace destiny=9\ndo Jace minor-evil --note Spite\ndo Jace evil amount=5\ndo Jace level-up atone=6"
    )
    assert causes(game, "Jace")[1:] == [("tainted", [], "Another evil deed"), ("clear", [], "Gain a level")]


def test_a_closing_roll_names_the_weightiest_deeds_that_it_settled(new):
    game = new("ffg trigger=off")
    game.play("""
        add Kira morality=45
        add Dax morality=70
        start --roll LL,L
        do Kira torture --note "Settled long ago"
        do Kira resolve --roll 10
        do Kira murder
        do Kira use-force dark=5
        do Kira theft
        do Kira force-roll --roll L
        note Kira Cannot sleep
        do Kira,Dax lie --note "A small thing"
        end --roll 1,9
        set Dax morality=50
    """)
    end = "The end of a game session"
    assert causes(game, "Kira") == [("dark", ["Murder", "Use pips", "Theft"], end)]
    assert causes(game, "Kira", SECOND) == [("dark", ["Murder", "Theft", "Lying for gain"], end)]
    assert causes(game, "Dax") == [("paragon", [], end), ("light", [], "Set by the GM")]


def test_a_players_chart_ends_where_their_card_stands_and_does_not_count_the_secrets(new):
    game = new("5e")
    game.play(
        "add Jace\nstart\ndo Jace minor-evil\ndo Jace minor-evil --secret\ndo Jace evil amount=4 --secret"
    )
    steps = game.service.ask(ReadArcs("Jace"), FIRST)[0].path.steps
    assert steps == [(0, 0, "clear"), (1, 1, "tempted"), (1, 6, "tainted")]
    assert card(game, "Jace", FIRST)["meter"]["value"] == 6


def test_a_voided_fall_leaves_the_pool_as_played_and_no_claim_that_they_fell(new):
    game = new("ffg trigger=off")
    game.play("add Dax morality=35\nstart --roll L\ndo Dax murder\nend --roll 1\nstart --roll LL\nvoid 3")
    assert (
        "Dax: flips 1 light to dark, which stands as it was played"
        in game("log --entry 5")["entries"][0]["lines"]
    )
    assert game("verify")["ok"]
    game("undo")
    assert "Dax: on the dark side → flips 1 light to dark" in game("log --entry 5")["entries"][0]["lines"]


def test_a_preview_promises_nothing_that_hangs_on_a_die(new):
    game = new("ffg trigger=off")
    game.play("add Kira\nstart --roll L\nend")
    previews = [" ".join(game(f"insert 3 do Kira conflict amount={n} --dry-run")["lines"]) for n in (5, 6, 9)]
    assert not any("No one ends up" in one for one in previews)
    assert any("Whether anyone ends up different depends on dice" in one for one in previews)
    assert "These figures take a middling roll" in previews[-1]
    assert "No one ends up any different." in game("insert 3 note Kira Hush --dry-run")["lines"]


def test_someone_added_in_mid_session_is_prompted_for_one_destiny_die(new):
    game = new("ffg trigger=off")
    game.play(
        "add Kira\nstart --roll L\nadd Bolt force_user=false\nadd Vale npc=true\n"
        "add Oona absent=true\nadd Dax"
    )
    prompted = [one["name"] for one in game("show")["cards"] if one["prompts"]]
    assert (prompted, game["table"]["destiny_light"]) == (["Bolt", "Dax"], 1)
    assert game("do Bolt destiny-die", SECOND)["dice"][0]["why"] == "destiny"
    game.play("""
        undo
        do Bolt destiny-die --roll DD
        arrive Oona --roll L
        expect table destiny_light=2 destiny_dark=2
        refused not-allowed do Bolt destiny-die
        refused not-allowed do Oona destiny-die
        refused not-allowed do Kira destiny-die
        end
        refused not-allowed do Dax destiny-die
    """)
    assert game("verify")["ok"]


def test_the_card_prompts_for_the_one_chance_to_atone(new):
    game = new("5e")
    game.play("add Jace score=3 destiny=2\nadd Clean destiny=2\ndo Jace,Clean level-up")
    (prompt,) = card(game, "Jace", FIRST)["prompts"]
    assert (prompt["move"], prompt["text"][:21]) == ("atone", "May atone for up to 2")
    assert card(game, "Clean")["prompts"] == card(game, "Jace", SECOND)["prompts"] == []
    game("do Jace long-rest")
    assert card(game, "Jace")["prompts"] == []


def test_previously_tells_of_trials_that_wait(new):
    game = new("ffg trigger=off")
    game.play("add Dax morality=75 side=dark\nstart --roll L\nend")
    assert game("start --roll L")["previously"] == ["Dax: ready for the trials of redemption."]


@pytest.mark.parametrize(
    ("rules", "move"),
    [
        ("d20", "act"),
        ("d20", "act dc=20"),
        ("d20", "award"),
        ("marks", "award"),
        ("ffg", "use-force"),
        ("marks", "clouded-karma light=1"),
    ],
)
def test_a_move_that_could_never_be_approved_cannot_be_proposed(new, rules, move):
    game = new(rules)
    game("add Kira")
    assert game.refused(f"propose Kira {move}")["code"] == "not-allowed"
    assert game("proposals")["proposals"] == []


def test_settling_offers_the_kinds_held_to_those_who_may_see_them(new):
    game = new()
    game("add Han obligation.debt=20 obligation.bounty=5")

    def kind(actor):
        return next(one for one in game("moves Han", actor)["moves"] if one["name"] == "settle")["arguments"][
            0
        ]

    assert (kind(FIRST)["type"], kind(FIRST)["options"]) == ("choice", ["bounty", "debt"])
    game("rules players_see=stages")
    assert "debt 20" in kind(None)["help"] and "options" not in kind(FIRST)


def test_duty_that_is_edited_to_the_goal_says_how_the_rank_comes(new):
    game = new()
    game("add Leia duty.support=10")
    assert len(game("set Leia duty.support=99")["lines"]) == 1
    assert "the next “Earn Duty”" in game("set Leia duty.support=100")["lines"][-1]
    assert "the next “Earn Duty”" in game("show")["charts"][0]["remark"]
    game.play("do Leia earn-duty kind=support amount=1\nexpect table contribution_rank=1")


def test_an_item_of_the_jedi_code_holds_a_comma_and_its_logged_command_says_the_same(new):
    game, twin = new("battlezone"), new("battlezone")
    assert game(r'rules "code=Guard life\, always,Serve"')["lines"][0].endswith("→ Guard life, always; Serve")
    assert game("rules")["settings"]["code"] == ["Guard life, always", "Serve"]
    game.service.execute(Request.of(ChangeRules({"code": ["Peace, first", "Listen"]})))
    twin(game("log --last 1")["entries"][0]["command"])
    assert twin("rules")["settings"]["code"] == ["Peace, first", "Listen"]


def test_the_meter_has_the_steps_in_force(new):
    game = new()
    game("add Kira")
    assert card(game, "Kira")["meter"]["steps"] == [9, 19, 81, 91]
    game("rules step_size=0")
    assert card(game, "Kira")["meter"]["steps"] == []
