import json
import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from gloam import Refusal
from gloam.odds.forecast import ForecastRequest
from gloam.odds.habits import Alternative, as_toml, parse_habits, read_habits
from gloam.odds.subject import subject_of
from tests.effort import effort
from tests.odds.support import WORKLOADS, habits, report

HEAD = 'rules = "ffg"\n'
CLEAN = HEAD + (
    'character = "morality=33"\n[assume]\ntrigger_chance = "1/4"\n'
    '[[step]]\none_of = [{ weight = 3 }, { do = "theft amount=3" }]\n[[step]]\ndo = "lie"\n'
)


def forecast_of(text, folder=Path(), sessions=3):
    file = parse_habits(text, "habits.toml")
    return ForecastRequest([subject_of(file, folder)], sessions=sessions).run()


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        ("rules", "\ufeffRules"),
        ('"ffg"', '" FFG "'),
        ("one_of", "One-Of"),
        ("[[step]]", "[[STEP]]"),
        ('"1/4"', "0.25"),
        ('"1/4"', '"25 %"'),
        ('"1/4"', '"0,25"'),
        ('"1/4"', '"1 in 4"'),
        ("trigger_chance", '"Trigger chance"'),
        ("weight = 3 }, {", 'weight = "1,5" }, { weight = 0.5,'),
        ("{ weight = 3 }", '{ weight = 3, do = "" }, { weight = 0, do = "murder" }'),
        ("theft amount=3", "Theft  Amount=3"),
        ('do = "lie"', 'do = ["lie", "Next Month"]'),
        ('do = "lie"', 'do = "lie"\nnext = "scene"'),
        ('"morality=33"', "{ morality = 33 }"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_forecast(short_waits, clean, typed):
    assert forecast_of(CLEAN.replace(clean, typed)).sessions == forecast_of(CLEAN).sessions


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("", "bad-file", "It is empty"),
        ('[[step]]\ndo = "lie"', "missing-value", "names no rules"),
        ('rules = "fgg"', "unknown-rule-set", "Did you mean ffg"),
        ('rules = "ffg dice"', "bad-file", "key=value"),
        ('rules = "nowhere.toml"', "bad-file", "cannot be read"),
        ('rules = "battlezone"', "missing-value", "knowledge="),
        (HEAD + 'character = "Kira"', "bad-file", "field=value"),
        (HEAD + 'character = "morality=500"', "bad-value", "1 to 100"),
        (HEAD + '[[steps]]\ndo = "lie"', "bad-file", "Did you mean step"),
        (HEAD + 'step = ["lie"]', "bad-file", 'step 1: "lie" stands where a table should'),
        (HEAD + '[[step]]\ndo = "lie"\n[[step]]\ndo = "thfet"', "unknown-move", 'step 2: "thfet"'),
        (HEAD + '[[step]]\ndo = "theft amount=9"', "bad-value", "from 2 to 3"),
        (HEAD + '[[step]]\ndo = "conflict"', "missing-value", "amount="),
        (HEAD + '[[step]]\ndo = "theft 3"', "bad-value", "key=value"),
        (HEAD + "[[step]]\ndo = 3", "bad-value", "takes text"),
        (HEAD + "[[step]]\ndo = lie", "bad-file", "double quotes"),
        (HEAD + '[[step]]\nnext = "week"', "unknown-clock", "month"),
        (HEAD + '[[step]]\ndo = "lie"\nweight = 2', "bad-file", "Use do, next or one_of"),
        (HEAD + '[[step]]\ndo = "lie"\none_of = [{}]', "bad-file", "stands alone"),
        (HEAD + "[[step]]\none_of = []", "bad-value", "Nothing in it can happen"),
        (HEAD + "[[step]]\none_of = [{ weight = 0 }]", "bad-value", "Nothing in it can happen"),
        (HEAD + "[[step]]\none_of = [{ weight = -1 }]", "bad-value", "weight cannot be"),
        (HEAD + "[[step]]\none_of = [{ weight = nan }]", "bad-value", "weight cannot be"),
        (HEAD + "[[step]]\none_of = [{ weight = true }]", "bad-value", "weight cannot be"),
        (HEAD + '[[step]]\none_of = [{ weight = "1,000" }]', "bad-value", "weight cannot be"),
        (HEAD + "[[step]]\n" * 201, "limit", "Keep it to 200"),
        (HEAD + f"[[step]]\ndo = {['lie'] * 3000}\n" * 2, "limit", "over 5,000 moves"),
        (HEAD + "assume = 3", "bad-file", "[assume]"),
        (HEAD + "[assume]\ntrigger_chance = 25", "bad-value", '"25%"'),
        (HEAD + '[assume]\ntrigger_chance = "1/0"', "bad-value", "from 0 to 1"),
        (HEAD + '[assume]\ntriger_chance = "1/2"', "unknown-setting", "Did you mean trigger_chance"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_is_named(text, code, cause):
    with pytest.raises(Refusal) as caught:
        forecast_of(text)
    assert (caught.value.code, caught.value.message[:13]) == (code, "habits.toml: ")
    assert cause in caught.value.message


def test_house_rules_are_found_beside_the_file(gloam, tmp_path):
    folder = tmp_path / "my notes"
    folder.mkdir()
    (folder / "our rules.toml").write_text('extends = "ffg"\ndie = 2\ntrigger = "off"')
    (folder / "habits.toml").write_text('rules = "our rules.toml"\n[[step]]\ndo = "lie"')
    reply = json.loads(gloam("odds", "--habits", "my notes/habits.toml", "--sessions", 2, "--json").stdout)
    assert [one["mean"] for one in reply["sessions"]] == [{"morality": 50.5}, {"morality": 51}]


def test_written_habits_read_back_the_same(short_waits):
    odd = 'doubt "by=Ōna \\ 🌒"'
    written = report("battlezone", "knowledge=9", habits(f"offence; next month | | {odd}", "offence")).habits
    read = parse_habits(as_toml(written), "test").habits
    assert read == written
    assert (read.steps[0][2], read.assume) == (
        Alternative((odd,)),
        {"speaker_rank": 30, "points_at_hand": False},
    )


WORDS = ["rules", "character", "assume", "step", "one_of", "do", "next", "weight", "trigger_chance", "ffg"]
WORDS += [
    "lie",
    "month",
    "1/3",
    "award dark=2",
    "next",
    "level=2",
    '"',
    "=",
    "a=b=c",
    "",
    " ",
    "x.toml",
    "\0/",
]
TEXTS = st.sampled_from(WORDS) | st.text(max_size=8)
VALUES = st.recursive(
    TEXTS | st.integers(-2, 2**62) | st.floats() | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


def damaged(path, data):
    document = place = tomllib.loads(path.read_text())
    while True:
        key = data.draw(
            st.sampled_from([*place, "do", "next"] if isinstance(place, dict) else range(len(place)))
        )
        inner = place.get(key) if isinstance(place, dict) else place[key]
        if not inner or not isinstance(inner, dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        place = inner
    place[key] = data.draw(VALUES)
    return tomlkit.dumps(document)


def test_any_damage_to_a_file_gives_a_forecast_or_a_refusal(short_waits):
    outcomes = set()

    @settings(max_examples=effort(300, 3_000, quick=50))
    @given(st.sampled_from(sorted(WORKLOADS.glob("*.toml"))), st.data())
    def check(path, data):
        try:
            last = forecast_of(damaged(path, data), sessions=2).sessions[-1]
        except Refusal as refusal:
            assert refusal.message.endswith((".", "?")), refusal
            outcomes.add("refused")
        else:
            assert sum(last.stage.values()) == pytest.approx(1)
            outcomes.add("forecast")

    check()
    assert outcomes == {"refused", "forecast"}


@settings(max_examples=effort(150, 1_500, quick=30))
@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.binary(max_size=6))
def test_any_bytes_in_a_file_give_habits_or_a_refusal(tmp_path, at, cut, noise):
    (path := tmp_path / "habits.toml").write_bytes(CLEAN[:at].encode() + noise + CLEAN[at + cut :].encode())
    try:
        assert read_habits(path).habits.source == "habits.toml"
    except Refusal as refusal:
        assert "habits.toml" in refusal.message


def test_a_deed_may_repeat_its_own_price():
    assert forecast_of(CLEAN.replace('"lie"', '"lie amount=1"')).sessions == forecast_of(CLEAN).sessions
