import hashlib
import io
import json
import random
from itertools import count
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gloam import Refusal
from gloam.campaign.access.tokens import Guest, hashed, make_links
from gloam.campaign.service import CampaignService
from gloam.campaign.storage import json_stream
from gloam.campaign.storage.archive import restore_export
from gloam.campaign.storage.directory import set_name
from gloam.campaign.storage.key_order import key_order
from gloam.exchange.exporting import Export, write_export
from gloam.ledger.dump import SECTIONS
from gloam.rules.house import playable_rules
from tests.effort import effort
from tests.exchange.samples import as_bytes, bring, exported, refused
from tests.support import Game

TANGLED = """
add Kira --note "Zoë's ✨ \\ one"
add Dax
add Gone
undo
start --roll L,D,50,1
do Kira lie --secret
do Dax theft
end --roll 5,6
rename Dax Vesh
rules deeds.lie=3
insert 7 do Kira theft
amend 6 do Kira assault
void 7
retire Vesh
undo
undo
"""
TABLES = ("state", "characters", "entries", "tellings", "story")


@pytest.fixture
def game(new):
    return new("ffg", TANGLED)


@pytest.fixture
def restored(tmp_path):
    numbers, desks = count(), []

    def make(content, progress=None):
        path = tmp_path / f"restored{next(numbers)}.gloam"
        try:
            restore_export(io.BytesIO(as_bytes(content)), "export.json", path, progress)
        except Refusal:
            assert list(tmp_path.glob(f"{path.name}*")) == []
            raise
        desks.append(CampaignService(path))
        return Game(desks[-1])

    yield make
    for service in desks:
        service.close()


def stored(game):
    return [sorted(game.service._ledger.db.execute(f"SELECT * FROM {table}")) for table in TABLES]


def test_every_row_comes_back_and_history_goes_on_alike(game, restored):
    text = exported(game, "json")
    copy = restored(text)
    assert (stored(copy), exported(copy, "json")) == (stored(game), text)
    for command in (
        "verify",
        "log --all",
        "redo",
        "redo",
        "undo",
        "void 11",
        "add New",
        "undo",
        "undo",
        "verify",
    ):
        assert copy(command) == game(command), command
        assert copy.state() == game.state()


def test_the_name_comes_back_under_any_file_name(game, restored):
    assert restored(exported(game, "json")).service.name == "restored0"
    game.service.update(set_name, 'Star Wars: "Dawn"/Dusk?')
    assert restored(exported(game, "json")).service.name == 'Star Wars: "Dawn"/Dusk?'


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_each_rule_set_comes_back(new, played, restored, house):
    empty, game = new(house.name), played
    assert stored(restored(exported(empty, "json"))) == stored(empty)
    bring(game, exported(game, "csv", party=True), update=True)
    copy = restored(text := exported(game, "json"))
    assert (stored(copy), copy("verify")["ok"]) == (stored(game), True)
    assert stored(restored(json.dumps(json.loads(text), sort_keys=True))) == stored(game)


def test_keys_in_any_order_are_no_damage(game, restored):
    def shuffled(pairs):
        return dict(chance.sample(pairs, len(pairs)))

    chance, text = random.Random(1), exported(game, "json")
    for _ in range(5):
        assert stored(restored(json.dumps(json.loads(text, object_pairs_hook=shuffled)))) == stored(game)


def test_key_order_does_not_depend_on_earlier_records():
    """The same keys hold objects in other places, and a brace in a text is no object."""
    for value, words in (
        ({"b": 1, "a": [[2]]}, b"1.0"),
        ({"b": 1, "a": [[{"y": {}, "x": 0}]]}, b"1.0 1.0 "),
        ({"b": {"p": 0}, "a": [{"x": 0, "y": "{"}]}, b"1.0 0 0.1"),
        ({"b": "{", "a": None}, b"1.0"),
    ):
        assert key_order(value, msgspec.json.encode(value)) == words


def test_a_sorted_export_of_version_1_is_told_why_it_is_refused(restored):
    document = json.loads(Path(__file__).with_name("version-1.json").read_bytes())
    with pytest.raises(Refusal, match="needs its keys in their order"):
        restored(json.dumps(document, sort_keys=True))


def test_a_new_table_in_the_file_must_be_exported_or_knowingly_left_out(game):
    tables = {
        name
        for (name,) in game.service._ledger.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    }
    assert tables - set(TABLES) == {"identity", "tokens", "revoked", "bindings", "receipts", "proposals"}


def test_an_export_of_version_1_always_restores(restored):
    game = restored(Path(__file__).with_name("version-1.json").read_bytes())
    assert (game["Kira"]["morality"], game["table"]["session"]) == (54, 1)
    game("undo")
    assert (game["Kira"]["morality"], game["Kira"]["conflict"]) == (52, 0)


@pytest.mark.parametrize("format", ["json", "csv", "markdown"])
def test_an_export_reports_its_progress(game, format):
    reports = []
    write_export(
        game.service, Export(format), io.BytesIO(), as_file=True, progress=lambda *both: reports.append(both)
    )
    shares = [done / total for done, total in reports]
    assert (len(shares) > 5, shares == sorted(shares), shares[-1] <= 1) == (True, True, True)


def test_it_is_one_versioned_document_without_tokens_or_bindings(game):
    (token,) = game.service.update(make_links, (Guest("gm"),))
    with game.service._transaction(writing=True) as tx:
        tx.ledger.bindings.put("channel", "5550123")
    text = exported(game, "json")
    document = json.loads(text)
    assert list(document) == [
        "format",
        "version",
        "name",
        "state",
        "characters",
        "entries",
        "tellings",
        "proposals",
        "sha256",
    ]
    assert (document["format"], document["version"]) == ("gloam-campaign", 3)
    assert not any(secret in text for secret in (token, hashed(token), "5550123"))
    assert "gloam restore" in refused(game, text)["message"]


@pytest.mark.parametrize("chunk", [7, 100, json_stream.CHUNK])
def test_layout_is_no_damage(game, restored, monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "CHUNK", chunk)
    text = "\ufeff" + json.dumps(json.loads(exported(game, "json")), indent=4).replace("\n", "\r\n")
    reports = []
    assert stored(restored(text, lambda done, total: reports.append(done / total))) == stored(game)
    assert (reports == sorted(reports), reports[-1]) == (True, 1)


def test_a_record_may_be_cut_anywhere_by_a_chunk(monkeypatch):
    items = [123456789012345678901234567890, -1.5e-7, "a\U0001f600\\" * 9, {"b": [True, None]}, False]
    for chunk in range(1, 60):
        monkeypatch.setattr(json_stream, "CHUNK", chunk)
        assert list(json_stream.JsonStream(io.StringIO(json.dumps(items))).items()) == items


@pytest.mark.parametrize(
    ("mangle", "code", "cause"),
    [
        (lambda text: text[: len(text) // 2], "bad-file", "cut off"),
        (lambda text: text.replace('"morality":50', '"morality":99', 1), "bad-file", "checksum"),
        (lambda text: text.replace('"status":"live"', '"status":"fine"', 1), "bad-file", "status"),
        (lambda text: text.replace('"entries"', '"entry"', 1), "bad-file", '"entries" is missing'),
        (lambda text: text + text, "bad-file", "out of place"),
        (lambda text: text.replace('"state":[', '"state":' + "[" * 100_000, 1), "bad-file", "too deep"),
        (lambda text: text.replace('"version":3', '"version":4'), "newer-campaign", "Upgrade"),
        (lambda text: text.encode("utf-16"), "bad-file", "UTF-8"),
        (lambda text: "[" * 100_000, "bad-file", "is neither a backup"),
        (lambda text: '{"name": "Kira"}', "bad-file", "gloam import"),
        (lambda text: "", "bad-file", "is neither a backup"),
    ],
)
def test_a_damaged_export_leaves_no_file(game, restored, mangle, code, cause):
    with pytest.raises(Refusal) as caught:
        restored(mangle(exported(game, "json")))
    assert (caught.value.code, cause in caught.value.message) == (code, True), caught.value


def signed(document):
    records = b"".join(msgspec.json.encode(record) for section in SECTIONS for record in document[section])
    return document | {"sha256": hashlib.sha256(records).hexdigest()}


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: document["entries"].pop(3),
        lambda document: document["tellings"].pop(0),
        lambda document: document["state"].pop(0),
        lambda document: document["state"].pop(1),
        lambda document: document["entries"][0].update(at="last week"),
        lambda document: document["entries"][0].update(done=99),
        lambda document: document["entries"][0].update(place=2),
        lambda document: document["characters"][0]["value"]["state"].update(morality="high"),
        lambda document: document["tellings"][0]["body"].update(command={"verb": "dance"}),
    ],
)
def test_a_right_checksum_does_not_excuse_nonsense(game, restored, edit):
    document = json.loads(exported(game, "json"))
    assert signed(document) == document
    for section in SECTIONS:
        for record in document[section]:
            del record["key_order"]
    edit(document)
    with pytest.raises(Refusal, match="damaged or was edited"):
        restored(signed(document))


def test_any_damage_is_refused_or_harmless(game, restored):
    text, rows = exported(game, "json").encode(), stored(game)

    @given(
        st.integers(0, len(text)), st.integers(0, 3), st.sampled_from([b"", b"1", b'"', b"}", b" ", b"\xff"])
    )
    @settings(max_examples=effort(80, 400, quick=20))
    def check(at, cut, put):
        try:
            copy = restored(text[:at] + put + text[at + cut :])
        except Refusal:
            return
        assert stored(copy) == rows

    check()


def test_a_damaged_campaign_is_not_exported_as_if_whole(game):
    game.service._ledger.db.execute("DELETE FROM entries WHERE number = 3")
    with pytest.raises(Refusal, match="damaged"):
        exported(game, "json")
