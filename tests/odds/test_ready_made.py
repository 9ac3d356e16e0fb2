"""The ready-made habits do what their names say, under every rule set, preset and ready-made house rule."""

import pytest

from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import ready_made
from gloam.odds.stepping import forecast
from gloam.rules.house import example_ids, named_rules
from tests.odds.support import EVERY_RULES, READY_MADE, chain, report, subject

pytestmark = pytest.mark.usefixtures("numpy_steps")

SAGA = ("saga", "graded-evil", "heroism-only", "shady-start")
NO_WAY_BACK = ("slow-reckoning",)  # its roll always comes with more Conflict than the die can show
NEW = {"battlezone": "knowledge=30 force_sensitive=true", "marks": "level=3"}
WEAKER = {"battlezone": "knowledge=20 force_sensitive=true", "marks": ""}
FALLEN = {
    "ffg": "morality=20",
    "d20": "dark_points=60 committed=true",
    "5e": "score=10",
    "marks": "level=3 dark=20 in_play=true",
    "battlezone": "knowledge=30 force_sensitive=true dark_points=60",
    "saga": "score=10",
    "d6": "points=4 dark=true",
    "deep-water": "dread=12",
    "force-alignment": "alignment=-30",
    "your-own": "darkness=15",
}
FOR_GOOD = ("humanity", "shadow", "mutation", "blight", "sanity")


def family(rules):
    return "saga" if rules in SAGA else rules if rules in FALLEN else named_rules(rules).base


def darkest(who):
    return next(stage.name for stage in who.rules.stages if stage.shade == "dark")


def whole_forecasts(rules, character):
    who = subject(rules, character)
    return [ForecastRequest([who.following(name)], sessions=40).run() for name in READY_MADE]


def assert_each_falls_sooner(found):
    last = found[0].stages[-1].name
    falls = [sum(one.ever.get(last, 0) for one in course.sessions) for course in found]
    assert falls == sorted(falls)
    assert not any(course.simulated for course in found)
    assert falls[-1] > 10 + falls[0]


def after_40(rules, character, name):
    return forecast(chain(rules, character, name), 40, lambda done, total: None)[-1]


@pytest.mark.parametrize("rules", EVERY_RULES)
def test_the_worse_the_habits_the_likelier_and_sooner_a_fall(short_waits, rules):
    found = whole_forecasts(rules, NEW.get(family(rules), ""))
    assert_each_falls_sooner(found)
    dark = darkest(subject(rules, NEW.get(family(rules), "")))
    chances = [round(one.sessions[-1].stage.get(dark, 0), 9) for one in found]
    saintly, careful, reckless, cruel = chances
    assert chances == sorted(chances)
    assert saintly < 0.02 and cruel > 0.95
    if rules not in example_ids():  # a house rule may mean to be harsh or lenient
        assert careful < 0.25 < reckless
    if rules == "d20":
        assert reckless > 0.95


@pytest.mark.parametrize(
    ("rules", "character"),
    [(rules, WEAKER[family(rules)]) for rules in EVERY_RULES if family(rules) in WEAKER],
)
def test_worse_habits_bring_a_weaker_character_down_sooner_too(short_waits, rules, character):
    assert_each_falls_sooner(whole_forecasts(rules, character))


@pytest.mark.parametrize("rules", [rules for rules in EVERY_RULES if rules not in FOR_GOOD])
def test_the_good_take_the_way_back_and_the_cruel_do_not(rules):
    character = FALLEN[family(rules)]
    who = subject(rules, character)
    dark = darkest(who)
    assert who.rules.stage(who.me) == dark
    lasts = [after_40(rules, character, name) for name in READY_MADE]
    chances = [round(last.stage.get(dark, 0), 9) for last in lasts]
    assert chances == sorted(chances)
    assert chances[2] > 0.9
    if rules not in NO_WAY_BACK:
        assert chances[0] < 0.1
    if rules not in example_ids():
        assert max(chance for stage, chance in lasts[1].ever.items() if stage != dark) > 0.15


@pytest.mark.parametrize(("name", "chance"), [("reckless", "0.5153"), ("careful", "9e-12")])
def test_the_chances_that_tuning_quotes(name, chance):
    found = forecast(chain("ffg die=7 start=50", "", name), 12, lambda done, total: None)[-1].ever["dark"]
    assert format(found, ".4f" if name == "reckless" else ".0e") == chance


def test_a_barred_way_back_is_named_only_to_the_fallen():
    def refused(character):
        saintly = ready_made(subject("saga").rules, "saintly")
        return [line for line in report("saga", character, saintly).assumed if "never allow" in line]

    assert refused("force_points=0") == []
    assert "atone" in refused("force_points=0 score=10")[0]
