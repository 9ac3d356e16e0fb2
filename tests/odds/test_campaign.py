"""Forecasts of a character in a real campaign."""

import pytest

from gloam import Campaign, Refusal
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.service import CampaignService
from gloam.campaign.view import forecast as learning
from gloam.campaign.view.forecast import ReadPartySubjects, ReadSubject
from gloam.odds import stepping
from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import Alternative
from gloam.odds.report import Past
from gloam.odds.wording import summary
from gloam.rules.house import playable_rules
from tests.effort import effort
from tests.odds.support import assert_same_sessions, chain, exactly, habits
from tests.support import forecast

THREE_EVENINGS = """
add Kira
add Dax
start --roll L,L,1,1
do Kira,Dax lie
do Kira theft amount=3
end --roll 9,1
start --roll L,L,1
do Dax murder
end --roll 10
start --roll L,L,1
do Kira lie
next scene
do Kira theft amount=3
end --roll 1
"""


def learnt(game, name):
    return game.service.ask(ReadSubject(name)).habits.steps


def test_habits_are_the_recent_game_sessions_each_kept_whole(short_waits, new):
    game = new()
    game.play(THREE_EVENINGS)
    found = forecast(game.service, "ki")
    assert found.habits.steps == ((Alternative(("lie", "theft amount=3"), 2), Alternative((), 1)),)
    assert found.habits.source == "Kira's last 3 game sessions"
    assert found.history == [Past(1, 60, "light"), Past(2, 60, "light"), Past(3, 57, "light")]
    assert (found.name, found.now, found.number(1)) == ("Kira", Past(3, 57, "light"), 4)
    same = habits("conflict amount=4 | conflict amount=4 |")
    among = stepping.forecast(chain("ffg", "morality=57", same, ["morality=50"]), 20)
    assert_same_sessions(found.sessions, among)


def test_the_game_session_under_way_ends_as_the_dry_run_says(short_waits, new):
    game = new()
    game.play(THREE_EVENINGS + "set Kira morality=33\nstart --roll L,L,33\ndo Kira murder")
    found = forecast(game.service, "Kira")
    assert game["Kira"]["triggered"]
    assert found.sessions[0].stage == exactly({"dark": 0.8, "light": 0.2})
    assert found.sessions[0].stage == exactly(game("end --dry-run")["chances"]["Kira"])
    assert (found.number(1), found.habits.source) == (4, "Kira's last 3 game sessions")
    assert "Game session 4 is under way, and ends with no further moves." in found.assumed


def test_emotions_are_no_habit_and_an_accepted_offer_is_the_deed(new):
    game = new()
    evening = """
        start --roll L,1
        do Kira lie emotion=Anger
        do Kira moment emotion=Anger
        offer Kira murder
        answer Kira refuse
        offer Kira theft amount=3 emotion=Anger
        answer Kira accept
        end --roll 5
    """
    game.play("add Kira weaknesses=Anger\n" + evening * 2 + "set Kira weaknesses=Fear")
    assert learnt(game, "Kira") == ((Alternative(("lie", "theft amount=3"), 2),),)


def test_a_closing_roll_belongs_to_its_game_session_which_is_under_way_until_then(short_waits, new):
    game, plain = new(), new()
    last = "start --roll L,L,1\ndo Kira murder\ndo Dax lie\n"
    game.play(THREE_EVENINGS + "rules closing_rolls=players\n" + last + "end")
    plain.play(THREE_EVENINGS + last)
    assert forecast(game.service, "Kira") == forecast(plain.service, "Kira")
    game("answer Kira roll --roll 3")
    party = ForecastRequest(game.service.ask(ReadPartySubjects()), party=True, sessions=2, runs=5).run()
    assert [one.number(1) for one in party.characters] == [4, 4]
    assert party.characters[0].sessions[0].mean == {"morality": game["Kira"]["morality"]}
    game("answer Dax roll --roll 7")
    plain("end --roll 3,7")
    assert forecast(game.service, "Kira") == forecast(plain.service, "Kira")


def test_questions_are_answered_as_often_as_they_were(short_waits, new):
    game = new("sanity pulp_luck=true")
    evenings = (f"start\ndo Kira spell cost=2\nanswer Kira {word}\nend\n" for word in ("yes", "no", "yes"))
    game.play("add Kira luck=50\n" + "".join(evenings))
    found = forecast(game.service, "Kira", sessions=1, follow="luck")
    assert found.sessions[0].mean == {"luck": exactly(42 - 4 * 2 / 3)}


def test_no_one_is_their_own_speaker(short_waits, new):
    game = new("battlezone")
    game.play("add Maw knowledge=60 dark_points=90\nadd Tal knowledge=20")
    assert forecast(game.service, "Maw", habits="saintly", sessions=1).habits.assume["speaker_rank"] == 20


def test_what_was_undone_or_missed_is_no_habit(new):
    game = new("marks")
    game.play("""
        start
        end
        add Kira
        add Dax
        start
        do Kira kill
        undo
        do Kira help
        next round
        next round
        next scene for=Dax
        end
        next month
        start
        end
        start absent=Kira
        end
    """)
    assert learnt(game, "Kira") == ((Alternative(("help", "next round")), Alternative(("next month",))),)
    assert [one.session for one in game.service.ask(ReadSubject("Kira")).timeline.history] == [2, 3, 4]


def test_only_the_latest_game_sessions_count(new, monkeypatch):
    game = new("5e")
    game.play(
        "add Kira wisdom=99\n"
        + "start\ndo Kira major-evil\nend\n" * 15
        + "start\ndo Kira minor-evil\nend\n" * 9
    )
    assert learnt(game, "Kira") == ((Alternative(("minor-evil",), 9), Alternative(("major-evil",), 1)),)
    assert [one.session for one in game.service.ask(ReadSubject("Kira")).timeline.history] == list(
        range(5, 25)
    )
    monkeypatch.setattr(learning, "MOST_ENTRIES", 10)
    assert learnt(game, "Kira") == ((Alternative(("minor-evil",), 3),),)


def test_it_says_what_the_habits_leave_out(short_waits, new):
    game = new()
    game.play(
        THREE_EVENINGS + "start --roll L,L,1\nset Kira conflict+=2\nend --roll 2\nrules deeds.theft=false"
    )
    found = forecast(game.service, "Kira")
    assert found.habits.steps == ((Alternative(("lie",), 2), Alternative((), 2)),)
    assert found.assumed[:2] == [
        'Left out, since the rules have changed: "theft".',
        "Left out, since it is no move: 1 change made by hand.",
    ]


def test_two_speakers_stay_two(new):
    game = new("battlezone")
    evening = 'start\ndo Maw doubt by=Tal\ndo Maw doubt "by=Old Ben"\nend\n'
    game.play(
        'add Maw knowledge=9 dark_points=90\nadd Tal knowledge=40\nadd "Old Ben" knowledge=40\n' + evening * 2
    )
    found = forecast(game.service, "Maw", until="clear")
    assert (found.sessions[0].mean, found.mean_sessions) == ({"dark_points": 66}, 10)


def test_too_little_history_offers_ready_made_habits(short_waits, new):
    game = new("d20")
    game.play("add Kira\nstart\nend")
    with pytest.raises(Refusal, match=r"1 game session, .* saintly, careful, reckless or cruel") as caught:
        forecast(game.service, "Kira")
    assert (caught.value.code, len(caught.value.details["habits"])) == ("little-history", 4)
    assert forecast(game.service, "Kira", habits="Cruel").habits.source == "the ready-made cruel habits"


def test_someone_without_a_stage_has_no_forecast(new):
    game = new()
    game("add Bolt force_user=false")
    for wanted in (None, "cruel"):
        with pytest.raises(Refusal, match="Bolt has no stage"):
            forecast(game.service, "Bolt", habits=wanted)


@pytest.mark.parametrize("actor", [AUDIENCE, Actor("player", "Kira", frozenset({1}))])
@pytest.mark.parametrize("name", ["Kira", "Nobody"])
def test_only_the_gm_gets_a_forecast(new, actor, name):
    game = new()
    game.play(THREE_EVENINGS)
    with pytest.raises(Refusal) as caught:
        forecast(game.service, name, actor)
    assert caught.value.code == "forbidden"


def test_play_goes_on_while_a_forecast_is_worked_out(short_waits, new):
    game = new()
    game.play(THREE_EVENINGS)
    with Campaign.open(game.path) as other:

        def meanwhile(done, total):
            assert not game.service._ledger.db.in_transaction
            other.execute("do Dax lie")

        forecast(game.service, "Kira", sessions=2, progress=meanwhile)
    assert game["Dax"]["conflict"] == 2


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_the_demo_party_can_be_forecast(short_waits, tmp_path, house):
    CampaignService.create_demo(tmp_path / "demo.gloam", house).close()
    with CampaignService(tmp_path / "demo.gloam") as service:
        cards = Campaign(service).show().cards
        assert cards
        for card in cards[:3]:
            found = forecast(service, card.name, sessions=effort(5, 5, quick=2))
            assert sum(found.sessions[-1].stage.values()) == exactly(1)
            assert summary(found)[0].startswith(f"{card.name} (")
