"""What a rule set's outlook lets a forecast drop or share never changes an answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloam.odds.chain import Chain
from gloam.odds.layers import explore
from gloam.odds.stepping import forecast
from tests.effort import effort
from tests.odds.cases import BY_HAND, CASES
from tests.odds.support import assert_same_sessions, chain, habits, planned

CLOCKS = ["next round", "next scene", "next adventure", "next month", "next year"]
# For each rule set: settings, characters, and pools of acts. The earlier pools allow shortcuts.
WORLDS = {
    "ffg": (
        [
            "die=3",
            "die=3 trials=false pip_conflict=dark",
            "die=2 settle_when=conflict>3",
            "closing=1d2-dark-conflict",
        ],
        [
            "morality=2",
            "morality=31",
            "morality=69 side=dark",
            "morality=99 conflict=3",
            "absent=true",
            "npc=true",
        ],
        [["lie", "theft", "use-force dark=1", "use-force light=2", "force-roll"], ["resolve", "redeem"]],
    ),
    "d20": (
        ["", "lasting=until-half", "points_per_strength=3", "deeds.sin=1d3 points_per_strength=4"],
        [
            "wisdom=2",
            "wisdom=4 dark_points=18",
            "wisdom=4 light_points=27",
            "wisdom=2 dark_points=12 committed=true",
        ],
        [
            [
                "act evil=minor",
                "act dark_power=true",
                "award dark=3 light=1",
                "use-force call=dark",
                "level-up",
            ],
            ["act selfless=true", "act call=light", "award light=4", "level-up will=9"],
            ["lose amount=2", "level-up wisdom=6", "act selfless=true evil=minor"],
        ],
    ),
    "marks": (
        ["", "grey_at_threshold=true torture=session"],
        ["level=1", "level=2 light=2 dark=2", "hd=3 alignment=neutral"],
        [
            [
                "help",
                "kill",
                "torture",
                "prepare side=light",
                "hold",
                "hold count=0",
                "award light=2",
                "level-up",
            ],
            ["acupressure", "meditate", "dark-blast", "maim-kill-burn"],
            ["trade give=dark", "light-karma", "clouded-karma light=1 dark=1", "dark-karma gain=false"],
        ],
    ),
    "5e": (
        ["", "deeds.minor-evil=level//2"],
        ["wisdom=6 destiny=2", "wisdom=3 score=1 level=3"],
        [["minor-evil", "dark-fortune", "dark-luck", "level-up destiny=1", "level-up destiny=1 atone=1"]],
    ),
    "battlezone": (
        ["", "atonement_price=1"],
        ["knowledge=8 dark_points=5 atonement=earned", "knowledge=4 force_sensitive=true"],
        [["offence", "earn amount=30", "doubt by=A", "sacrifice witness=A", "begin-atonement"], ["atone"]],
    ),
}


def assert_shortcuts_change_nothing(bound, sessions):
    whole = forecast(Chain(bound, shortcuts=False), sessions)
    assert_same_sessions(forecast(Chain(bound), sessions), whole)


@pytest.mark.parametrize("case", BY_HAND)
def test_shortcuts_change_nothing(case):
    assert_shortcuts_change_nothing(planned(*BY_HAND[case]), effort(6, 6, quick=3))


@pytest.mark.parametrize("rules", WORLDS)
@settings(max_examples=effort(80, 800, quick=12))
@given(data=st.data(), under_way=st.booleans())
def test_shortcuts_change_nothing_under_any_habits(rules, data, under_way):
    changes, characters, pools = WORLDS[rules]
    pools = data.draw(st.lists(st.sampled_from(pools), min_size=1, max_size=2))
    acts = st.sampled_from([act for pool in pools for act in pool] * 3 + CLOCKS)
    step = st.lists(st.lists(acts, max_size=2).map(";".join), min_size=1, max_size=3).map("|".join)
    given = habits(*data.draw(st.lists(step, min_size=1, max_size=2)))
    words = f"{rules} {data.draw(st.sampled_from(changes))}", data.draw(st.sampled_from(characters))
    others = data.draw(st.lists(st.sampled_from(characters), max_size=2))
    assert_shortcuts_change_nothing(planned(*words, given, others, under_way), 4)


@pytest.mark.parametrize(
    ("rules", "character", "steps"),
    [
        (
            "sanity pulp_luck=true",
            "power=12 luck=12",
            ("spell cost=5 | spell cost=1", "answer spend_luck=yes", "next day"),
        ),
        (
            "mutation",
            "toughness=10 willpower=10 fortune=1",
            ("expose level=moderate", "answer reroll=fortune"),
        ),
    ],
)
def test_leaving_out_unread_fields_changes_nothing_across_a_question(rules, character, steps):
    bound = planned(rules, character, habits(*steps))
    assert bound.lean().rules.program.ignored
    assert_shortcuts_change_nothing(bound, 2)


def test_only_the_balance_of_marks_is_kept_unless_a_move_spends_them():
    steps = "award light=1 | award light=2 |", "award dark=1 | award dark=2 |"
    balance, both = chain("marks", "", habits(*steps)), chain("marks", "", habits(*steps, "light-karma |"))
    explore(balance, 10)
    explore(both, 10)
    assert set(balance.scores[1:]) == set(range(-20, 21)) and len(balance.scores) < 50
    assert len(both.scores) > 20 * 20


@pytest.mark.parametrize("case", ["ffg, careful", "d20, cruel", "marks, caps", "deep-water, careful"])
def test_plain_python_and_numpy_step_alike(monkeypatch, case):
    # NumPy takes several steps at once in a walk that is longer than its matrix is wide.
    sessions = {"ffg, careful": 303, "marks, caps": effort(120, 120, quick=25)}.get(case, 120)
    monkeypatch.setattr("gloam.odds.stepping.NUMPY_PAYS", 10**18)
    plain = forecast(chain(*CASES[case]), sessions)
    monkeypatch.setattr("gloam.odds.stepping.NUMPY_PAYS", 0)
    assert_same_sessions(plain, forecast(chain(*CASES[case]), sessions))
