"""Each setting of d20 changes what it says that it does, and nonsense is refused."""

import pytest

from gloam.engine import Settings
from gloam.engine.params import struct_params
from gloam.rules.catalogue import default_rules

# A setting, a character, commands with `;` between them, and what then holds only under that setting.
CHANGES = [
    ("points_per_strength=5", "dark_points=9", "do V award dark=2", "dark_strength=2 dark_points=1"),
    ("leaning_percent=30", "dark_points=30", "", "stage=tainted"),
    ("leaning_least=6", "dark_points=59", "", "stage=neutral"),
    ("committed_percent=70", "light_points=70", "", "stage=light"),
    ("lasting=until-half", "dark_points=100", "do V lose amount=51", "stage=neutral committed=false"),
    ("serene_bonus=7", "light_points=50", "", "light_modifier=7"),
    ("serene_penalty=7", "light_points=50", "", "dark_modifier=-7"),
    ("light_bonus=7", "light_points=100", "", "light_modifier=7"),
    ("light_penalty=7", "light_points=100", "", "dark_modifier=-7"),
    ("tainted_bonus=7", "dark_points=50", "", "dark_modifier=7"),
    ("tainted_penalty=7", "dark_points=50", "", "light_modifier=-7"),
    ("dark_bonus=7", "dark_points=100", "", "dark_modifier=7"),
    ("dark_penalty=7", "dark_points=100", "", "light_modifier=-7"),
    ("dark_call_points=3", "", "do V act call=dark", "dark_points=3"),
    ("dark_power_points=3", "", "do V use-force dark_power=true", "dark_points=3"),
    ("light_call_points=0", "", "do V act call=light", "light_points=0"),
    ("selfless_points=3", "", "do V act selfless=true", "light_points=3"),
    ("erode_neutral=7", "dark_points=9", "do V award light=1", "dark_points=2"),
    ("erode_tainted=7", "dark_points=59", "do V award light=1", "dark_points=2"),
    ("erode_dark=7", "dark_points=109", "do V award light=1", "dark_points=2"),
    ("stumble_neutral=3", "light_points=40", "do V award dark=1", "light_strength=1"),
    ("stumble_serene=3", "light_points=50", "do V award dark=1", "light_strength=2"),
    ("stumble_light=3", "light_points=100", "do V award dark=1", "light_strength=7"),
    ("stumble_unit=points", "light_points=52", "do V award dark=3", "light_strength=4 light_points=4"),
    ("die=12", "", "do V act evil=major --roll 12", "dark_points=0"),
    ("natural_1=false", "will=30", "do V act evil=minor --roll 1", "dark_points=0"),
    ("natural_20=false", "", "do V act evil=major --roll 20", "dark_points=1"),
    ("tainted_dc=0", "dark_points=50 will=5", "do V act evil=minor selfless=true --roll 15", "dark_points=8"),
    ("check_dc=5", "dark_points=50", "do V award dark=1 --roll 10", "stage=tainted"),
    ("modifier_base=0", "dark_points=50", "do V award dark=1 --roll 10", "stage=tainted"),
    ("modifier_step=1", "wisdom=14 dark_points=70", "do V award dark=1 --roll 13", "stage=tainted"),
    ("leaning_toll_dc=0", "dark_points=50", "do V level-up --roll 5", "pending=null"),
    ("committed_toll_dc=0", "dark_points=100", "do V level-up --roll 10", "pending=null"),
    ("toll=2", "pending=ability", "do V choose loss=strength", 'losses={"strength":2}'),
    ("recovery_step=2", "light_points=1 penalties.bluff=3", "do V lose amount=1", 'penalties={"bluff":1}'),
    (
        "recovery_months=1",
        "light_points=1 penalties.bluff=2",
        "do V lose amount=1;next month",
        "penalties={}",
    ),
    ("evil.minor=10", "", "do V act evil=minor --roll 10", "dark_points=0"),
    ("evil.major.points=3", "", "do V act evil=major --roll 10", "dark_points=3"),
]


@pytest.mark.parametrize(("setting", "fields", "commands", "holds"), CHANGES, ids=[row[0] for row in CHANGES])
def test_a_setting_changes_play(new, setting, fields, commands, holds):
    changed, plain = new(f"d20 {setting}"), new("d20")
    for game in (changed, plain):
        game.play("\n".join([f"add V {fields}", *commands.split(";")]))
    changed.play(f"expect V {holds}")
    assert changed["V"] != plain["V"]


def test_no_setting_is_left_untested():
    tested = {row[0].replace(".", "=").partition("=")[0] for row in CHANGES} | {"deeds"}
    assert tested == default_rules("d20").setting_params.keys() - struct_params(Settings).keys()


def test_a_table_adds_its_own_grades_and_deeds(new):
    new("d20 evil.vile=40 evil.minor=false deeds.betray=1d4 deeds.rescue=2+").play("""
        add V will=21
        refused bad-value do V act evil=minor
        do V act evil=vile --roll 18
        do V betray --roll 3
        expect V dark_points=4
        rules deeds.rescue.gives=light
        refused bad-value do V rescue amount=1001
        do V rescue amount=3
        expect V dark_points=0 light_points=2
    """)


def test_a_new_setting_reaches_those_in_play(new):
    new("d20").play("""
        add V dark_points=49 committed=true
        rules lasting=until-half
        expect V stage=neutral committed=false
    """)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("leaning_percent=120", "must not be above committed_percent"),
        ("die=0", "from 2"),
        ("points_per_strength=0", "from 1"),
        ("erode_dark=0", "from 1"),
        ("modifier_step=0", "from 1"),
        ("recovery_months=0", "from 1"),
        ("lasting=forever", "until-zero or until-half"),
        ("evil.minor=false evil.common=false evil.major=false", "no grade left"),
        ("evil.none=5", "another name"),
        ("deeds.act=1", "two moves called act"),
        ("deeds.purge=5000", "over 1,000 points"),
        ("deeds.purge=1-5000", "over 1,000 points"),
        ("deeds.purge=-1", "from 0"),
    ],
)
def test_nonsense_is_refused(new, settings, words):
    assert words in new("d20").refused(f"rules {settings}")["message"]
