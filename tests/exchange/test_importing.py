import io
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloam import Refusal
from gloam.campaign.actor import AUDIENCE
from tests.effort import effort
from tests.exchange import samples
from tests.exchange.samples import VAST, as_bytes, bring, hyperdrive, ods, oggdude, refused, xlsx, zipped

SHEET = "name,morality,npc\nKira,44,no\nVale,12,yes\n"


def test_several_files_are_one_entry_that_undo_takes_back(new):
    game = new()
    reply = bring(game, oggdude(), hyperdrive(), SHEET, note="Session zero")
    assert (reply["entry"], list(game("show")["characters"])) == (1, ["Tessa", "Ilo", "Kira", "Vale"])
    assert game("log")["entries"][0]["note"] == "Session zero"
    after = game.state()
    game("undo")
    assert game("show")["characters"] == {}
    game("redo")
    assert game.state() == after


def test_an_import_replays_and_can_be_voided(new):
    game = new()
    game("add Dax")
    bring(game, SHEET + "Dax,70,no", update=True)
    game("do Dax lie")
    game("amend 1 add Dax conflict=5")
    assert (game["Dax"]["morality"], game["Dax"]["conflict"], game["Kira"]["morality"]) == (70, 6, 44)
    game("void 2")
    assert (list(game("show")["characters"]), game["Dax"]["morality"]) == (["Dax"], 50)
    assert game("verify")["ok"]


def test_a_dry_run_says_the_same_and_changes_nothing(new):
    game = new()
    before = game.state()
    preview = bring(game, SHEET, dry_run=True)
    assert (preview["dry_run"], game.state()) == (True, before)
    done = bring(game, SHEET)
    assert (preview["taken"], preview["lines"]) == (done["taken"], done["lines"])


def test_a_known_name_needs_update_which_touches_only_what_the_file_holds(new):
    game = new()
    game("add TESSA morality=20 conflict=7 strengths=Love npc=true")
    content = oggdude(morality=35, pairs=(), rating="<CareerRanks>1</CareerRanks>")
    error = refused(game, SHEET, content)
    assert (error["code"], "--update" in error["message"]) == ("exists", True)
    before = game["TESSA"]
    reply = bring(game, SHEET, content, update=True)
    assert [one["action"] for one in reply["taken"]] == ["added", "added", "updated"]
    assert {key for key, value in game["TESSA"].items() if value != before[key]} == {"morality"}


def test_updating_a_map_replaces_it_whole_or_changes_one_key(new):
    game = new("battlezone")
    game("add Kai knowledge=30 skills.law=5 skills.lore=6")
    bring(game, "name,skills.law\nKai,9", update=True)
    assert game["Kai"]["skills"] == {"law": 9, "lore": 6}
    bring(game, "name,skills\nKai,maps=2", update=True)
    assert game["Kai"]["skills"] == {"maps": 2}


def test_one_bad_file_stops_them_all(new):
    game = new()
    assert refused(game, SHEET, oggdude(morality=0))["code"] == "bad-value"
    assert "Tessa is also in file" in refused(game, oggdude(), oggdude(), update=True)["message"]
    assert refused(game, SHEET, if_revision=3)["code"] == "stale"


def test_players_learn_nothing_of_files_and_npcs(new):
    game = new()
    bring(game, SHEET, name="traitor.csv")
    seen = str(game("log", AUDIENCE))
    assert ("Kira" in seen, "Vale" in seen, "traitor" in seen) == (True, False, False)


def understating_zip():
    """It claims that 30 MB of spaces are 100 bytes."""
    packed = bytearray(zipped({"content.xml": " " * 30_000_000}))
    struct.pack_into("<I", packed, packed.rindex(b"PK\1\2") + 24, 100)
    return bytes(packed)


@pytest.mark.parametrize("what", VAST)
def test_past_a_limit(new, what):
    assert refused(new(), VAST[what]())["code"] == "limit"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (understating_zip, "damaged"),
        (lambda: xlsx([["name"]])[:-30], "damaged"),
        (lambda: zipped({"content.xml": "<a"}), "damaged"),
        (lambda: zipped({"word/document.xml": "<a/>"}), "a zip archive, but no character"),
        (lambda: '{"Morality": {"Score": ' + "9" * 50_000 + "}}", "too long"),
    ],
)
def test_a_broken_container(new, make, cause):
    assert cause in refused(new(), make())["message"]


DOCUMENTS = [
    ("ffg", hyperdrive()),
    (
        "ffg",
        samples.ffg_actor(texts={"strength": "<p>Love</p>"}, items=[samples.emotion("Fear", "Weakness")]),
    ),
    ("5e", samples.roll20()),
    (
        "5e",
        samples.fifth_actor(
            effects=[samples.effect("2", priority=1)], system_id="dnd5e", version="3.0", _id="a"
        ),
    ),
    ("saga", samples.saga_actor()),
]
TEXTS = [
    ("ffg", oggdude(rating="<CareerRanks>1</CareerRanks>")),
    (
        "battlezone",
        'Title\nname,knowledge,skills,skills.law,fs,stage\n"Kai, Jr",30,lore=2,4,yes,clear\nMo,5,,,,',
    ),
    ("marks", "name;level;hd;alignment;in play;dark\nMorn;2;;;no;3\nImp;none;4;evil;;"),
    ("5e", samples.world(samples.fifth_actor(_id="a"), samples.fifth_actor("Mira", root="data"))),
]
ODD = st.sampled_from(
    [None, True, "", "0", "nan", "1e999", "\ud800", "table", "&#99999999999;", 10**400, -1, 0.5]
)
ANYTHING = st.recursive(
    ODD | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["value", "name"]), inner),
    max_leaves=3,
)
MARKS = st.sampled_from([bytes([mark]) for mark in b"\"',;=\n\r\t<>{}[]&-.:0\0\xff"]) | st.binary(max_size=4)


def taken_or_refused(game, content):
    """Anything but a refusal escapes, and fails the test."""
    try:
        reply = bring(game, content, update=True)
    except Refusal as refusal:
        assert refusal.message.encode()
    else:
        assert reply["taken"]
        game("undo")
    assert game("show")["characters"] == {}


def with_one_value_replaced(data, document):
    keys = (
        list(document)
        if isinstance(document, dict)
        else range(len(document))
        if isinstance(document, list)
        else []
    )
    if not keys or data.draw(st.integers(0, 5)) == 5:
        return data.draw(ANYTHING)
    copy, key = document.copy(), data.draw(st.sampled_from(keys))
    copy[key] = with_one_value_replaced(data, copy[key])
    return copy


def spliced(data, content):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        content = content[:at] + data.draw(MARKS) + content[at + data.draw(st.integers(0, 4)) :]
    return content


@pytest.mark.parametrize(("rules", "document"), DOCUMENTS)
def test_any_value_anywhere_in_a_document(new, rules, document):
    game = new(rules)

    @given(st.data())
    @settings(max_examples=effort(120, 600, quick=20))
    def check(data):
        taken_or_refused(game, samples.world(with_one_value_replaced(data, document)))

    check()


@pytest.mark.parametrize(("rules", "text"), TEXTS, ids=[rules for rules, _ in TEXTS])
def test_any_damage_to_a_text(new, rules, text):
    game = new(rules)

    @given(st.data())
    @settings(max_examples=effort(120, 600, quick=20))
    def check(data):
        taken_or_refused(game, spliced(data, as_bytes(text)))

    check()


@pytest.mark.parametrize("make", [xlsx, ods])
def test_any_damage_to_a_workbook(new, make):
    game, book = new(), make([["name", "morality"], ["Kira", 44]])
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    @given(st.data(), st.sampled_from([None, *parts]))
    @settings(max_examples=effort(25, 100, quick=4))
    def check(data, part):
        taken_or_refused(
            game, zipped(parts | {part: spliced(data, parts[part])}) if part else spliced(data, book)
        )

    check()
