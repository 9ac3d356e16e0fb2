"""`verify` finds damage, never crashes on it, and does not take an upgrade for damage."""

import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from gloam import Campaign, Refusal
from gloam.campaign.script import read_script
from gloam.campaign.service import CampaignService
from tests.support import ROOT, as_json

STORY = """
    add Kira
    add Dax
    start --roll L,D,50,1
    do Kira theft amount=3
    do Dax lie --secret
    do Kira force-roll --roll 7
    end --roll 9,5
    amend 4 do Kira theft amount=2
    insert 5 do Dax coercion
    undo
    redo
    add Zed
    undo
"""
FIXTURES = sorted((ROOT / "tests/fixtures/format-1").glob("*.gloam"))


@pytest.fixture
def game(new):
    return new("ffg", STORY + "verify \n expect reply ok=true")


def edit(game, statement):
    with closing(sqlite3.connect(game.path)) as db, db:
        before = [*db.iterdump()]
        db.executescript(statement)
        assert [*db.iterdump()] != before


def in_bodies(old, new, where="true"):
    return f"UPDATE tellings SET body = replace(body, '{old}', '{new}') WHERE {where};"


def in_json(path, value, where):
    return f"UPDATE tellings SET body = json_set(body, '$.{path}', {value}) WHERE {where};"


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        (in_json("results[0][2]", 99, "entry = 7"), "differs"),
        (in_json("results[0][3].conflict[1]", 9, "entry = 5"), "differs"),
        (in_json("results[0][4]", 9, "entry = 4"), "differs"),
        (in_json("results[0][2]", 99, "entry = 8"), "differs"),
        (in_json("results[0][2]", 99, "entry = 13"), "differs"),
        (in_json("changes[0][1].state.conflict", 9, "entry = 5"), "differs"),
        (in_json("dice[0][3]", 12, "entry = 6"), "differs"),
        (in_json("gift.faces", 1, "entry = 3"), "differs"),
        (in_json("session", 3, "entry = 5"), "differs"),
        (in_json("named[0]", 1, "entry = 5"), "differs"),
        (in_json("corrected_by", 10, "entry = 4 AND id > 4"), "differs"),
        (in_json("command.entry", 8, "entry = 11"), "differs"),
        (in_json("shifts[0][2][1]", 1, "entry = 11"), "differs"),
        ("UPDATE tellings SET who = ',1,' WHERE entry = 5", "differs"),
        ("UPDATE tellings SET session = 4 WHERE entry = 5", "differs"),
        ("UPDATE characters SET folded = 'kirb' WHERE id = 1", "differs"),
        ("UPDATE characters SET name = 'Zee' WHERE id = 3", "differs"),
        ("UPDATE characters SET value = replace(value, 'npc', 'npb')", "differs"),
        ("UPDATE entries SET done = 2 WHERE number = 14", "differs"),
        ("UPDATE story SET status = 'voided' WHERE entry = 13", "differs"),
        ("UPDATE story SET place = 40 WHERE entry = 8", "differs"),
        ("UPDATE entries SET at = '2026-13-01' WHERE number = 2", "damaged-campaign"),
        ("UPDATE state SET key = 'clocj' WHERE key = 'seats'", "damaged-campaign"),
        ("UPDATE tellings SET body = '{' WHERE id = 4", "damaged-campaign"),
        (in_bodies('"secret"', '"secreu"'), "damaged-campaign"),
        (in_bodies('"clock"', '"clocj"'), "damaged-campaign"),
        (in_bodies('"verb"', '"verc"', "entry = 13"), "damaged-campaign"),
    ],
)
def test_damage_is_found(game, statement, code):
    edit(game, statement)
    with pytest.raises(Refusal) as caught:
        game("verify")
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("statement", "command"),
    [
        ("UPDATE entries SET at = '2026-12m29' WHERE number = 3", "log"),
        ("UPDATE state SET value = replace(value, 'conflict', 'conblict')", "void 2 --dry-run"),
    ],
)
def test_any_command_that_trips_on_damage_names_it(new, statement, command):
    (game := new()).play("add Kira \n do Kira lie \n start --roll L,1 \n do Kira lie")
    edit(game, statement)
    with pytest.raises(Refusal) as caught:
        game(command)
    assert caught.value.code == "damaged-campaign"


def test_a_fault_in_the_program_is_not_blamed_on_a_sound_file(game):
    with CampaignService(game.path) as service, pytest.raises(ZeroDivisionError):
        service.run(read_script(["show"]), lambda answer: 1 / 0)


def test_messages_may_be_reworded_or_added(game):
    edit(
        game,
        in_json("lines[0][2]", "'Other words, 42'", "entry % 2")
        + in_json("lines[#]", """json('[null,"gm","More"]')""", "true")
        + in_json("gift.lines", 9, "entry = 3"),
    )
    assert game("verify")["ok"]


def test_a_rule_may_gain_a_field(new):
    """The file is made to look as if an older Gloam had known no Conflict, and no setting `trials`."""
    game = new()
    game.play("add Kira \n rules dice=ask \n do Kira lie")
    paths = ("results[0][3].conflict", "changes[0][1].state.conflict", "changes[0][2].state.conflict")
    paths += (
        "changes[1][2].state.conflict",
        "changes[0][1].settings.trials",
        "changes[0][2].settings.trials",
    )
    edit(
        game,
        f"""UPDATE tellings SET body = json_remove(body, {", ".join(f"'$.{path}'" for path in paths)});
        UPDATE characters SET value = json_remove(value, '$.state.conflict');
        UPDATE state SET value = json_remove(value, '$.settings.trials', '$.rules.settings.trials');""",
    )
    game.play("verify \n do Kira lie \n verify \n undo \n insert 3 do Kira lie \n verify \n undo \n verify")
    assert game["Kira"]["conflict"] == 0


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_campaign_of_format_1_verifies(fixture, tmp_path):
    with Campaign.open(shutil.copy(fixture, tmp_path)) as campaign:
        assert campaign.execute("verify").ok


def numbers(value):
    """Those given as data, and not within a text."""
    if isinstance(value, dict | list):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers(item)]
    return [value] if isinstance(value, int | float) else []


def shown(campaign):
    return numbers([as_json(campaign.execute(command)) for command in ("show", "log")])


def test_a_flipped_bit_is_refused_or_changes_no_number(game, tmp_path, effort):
    rng, whole, wanted = Random(1), game.path.read_bytes(), shown(game.campaign)
    used = [at for at, byte in enumerate(whole) if byte]
    codes = set()
    for _ in range(effort(300, 5_000, quick=60)):
        flipped, at = bytearray(whole), rng.choice(used)
        flipped[at] ^= 1 << rng.randrange(8)
        (tmp_path / "flipped.gloam").write_bytes(flipped)
        sound = False
        try:
            with Campaign.open(tmp_path / "flipped.gloam") as campaign:
                sound = campaign.execute("verify").ok
                assert shown(campaign) == wanted, at
        except Refusal as refusal:
            assert not sound, at
            codes.add(refusal.code)
    assert codes >= {"differs", "damaged-campaign"}
