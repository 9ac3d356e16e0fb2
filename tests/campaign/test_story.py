"""Stories, titles, searching, notes, preparing, shared secrets and endings."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.service import CampaignService
from gloam.campaign.verbs.look import ReadLog, ReadStory
from gloam.campaign.view.arcs import ReadArcs
from tests.support import new_game

KIRA, DAX = (Actor("player", "a player", frozenset({number})) for number in (1, 2))
EVENINGS = """
    add Kira
    add Dax morality=36
    start title="The docks" "date=14 March 2026" trigger=Dax --roll L,D
    do Kira lie --note "To the Dockmaster, 100%"
    do Kira,Dax lie
    do Dax torture --note "Für die Straße"
    note Dax Cannot sleep
    end --roll 9,3
    start --roll L,D,50
"""


@pytest.fixture
def game(new):
    game = new()
    game.started = game.play(EVENINGS)
    return game


def numbers(game, words, actor=None):
    return [one["entry"] for one in game(f"log {words}", actor)["entries"]]


def test_a_story_has_the_arc_its_turning_points_and_what_is_done_most(game):
    story = game("story Dax")
    assert (story["began"], story["score"]) == (36, 20)
    assert [
        [one[key] for key in ("session", "title", "date", "from", "to")] for one in story["sessions"]
    ] == [
        [1, "The docks", "2026-03-14", 36, 20],
        [2, None, str(date.today()), 20, 20],
    ]
    (turn,) = story["turning_points"]
    assert (turn["entry"], turn["session"], turn["stage"]) == (8, 1, "dark")
    causes = [("Lying for gain", ""), ("Torture", "Für die Straße")]
    assert [(one["deed"], one["note"]) for one in turn["led_by"]] == causes
    assert game("story Kira")["totals"] == {"lie": {"label": "Lying for gain", "count": 2}}
    game("void 6")
    assert game("story Dax")["turning_points"] == []


def test_a_player_reads_their_own_numbers_and_only_the_stages_of_others(game):
    assert game("story Dax", DAX) == game("story Dax")
    theirs = game("story Dax", KIRA)
    assert (theirs["began"], theirs["score"], theirs["sessions"][0]["to"]) == (None, None, None)
    assert "20" not in theirs["summary"] and theirs["turning_points"][0]["stage"] == "dark"


def test_a_start_says_where_things_were_left(game):
    assert game.started["previously"] == [
        "Last time: “The docks”",
        "Kira: Morality 50 → 57.",
        "Dax: Morality 36 → 20; became dark.",
    ]
    game.play("set Kira morality=32 conflict=2 \n propose Kira lie \n end skip=Kira")
    assert game("start opening=false")["previously"] == [
        "Kira: Morality 57 → 32; 3 Morality from falling; Conflict 2 is still to settle.",
        "1 prepared move waits for you.",
    ]


def test_the_shell_and_the_recap_use_titles_and_dates(game, gloam):
    assert "Game session 1: The docks, 2026-03-14" in gloam("log").stdout
    assert "Morality 36 → 20" in gloam("story", "Dax").stdout
    recap = gloam("export", "--format", "markdown", "--from", "2026-03-14", "--to", "2026-03-14").stdout
    assert "## Game session 1: The docks, 2026-03-14" in recap and "Game session 2" not in recap


def test_only_someone_present_with_a_morality_can_be_picked(new):
    game = new()
    game.play("""
        add Kira
        add Bolt force_user=false
        refused not-allowed start trigger=Bolt
        refused not-allowed start trigger=Kira absent=Kira
        refused ambiguous start date=03/04/2026
        start trigger=Kira --roll L,L
        expect Kira triggered=true
    """)
    other = new("5e")
    other.play("add Kira \n refused not-allowed start trigger=Kira")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("--search dockmaster", [4]),
        ("--search STRASSE", [6]),
        ('--search "FÜR die"', [6]),
        ("--search 100%", [4]),
        ("--search _", []),
        ("--search sleep", [7]),
        ('--search "the docks"', [3]),
        ("--search kira --session 1 --move lie", [4, 5]),
        ("Dax --move lie", [5]),
        ("--move note", [7]),
    ],
)
def test_the_log_is_searched_and_narrowed(game, words, found):
    assert numbers(game, words) == found


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    game = new_game(tmp_path_factory.mktemp("search") / "campaign.gloam", "ffg")
    game.play(EVENINGS + 'do Dax theft --secret --note Éowyn \n add Vale npc=true \n rename Kira "Zoë K"')
    with game.campaign:
        yield game


@given(st.data(), st.sampled_from([None, KIRA, AUDIENCE]))
def test_a_search_finds_exactly_what_its_asker_is_shown(played, data, actor):
    def texts(entry):
        return [entry["note"] or "", *entry["lines"]]

    source = data.draw(
        st.sampled_from([text for one in played("log")["entries"] for text in texts(one) if text])
    )
    start = data.draw(st.integers(0, len(source) - 1))
    wanted = source[start : start + data.draw(st.integers(1, 20))].strip() or "x"
    shown = played("log", actor)["entries"]
    fitting = [one for one in shown if any(wanted.casefold() in text.casefold() for text in texts(one))]
    assert played(["log", f"--search={wanted.upper()}"], actor)["entries"] == fitting


def test_a_note_changes_nothing_and_a_player_writes_only_their_own(game):
    before = game.state()
    entry = game("note Kira Swore an oath", KIRA)["entry"]
    assert game.state() == before
    for whose in ("Dax", "table"):
        assert game.refused(f"note {whose} Hello", KIRA)["code"] == "forbidden"
    game(f"amend {entry} note Kira Broke it")
    assert game("log --last 1", DAX)["entries"][0]["lines"] == ["Kira: “Broke it”"] and game("verify")["ok"]


def test_what_the_gm_prepares_reaches_no_player_until_it_is_played(game):
    before = game("proposals", KIRA)
    game.play('propose Kira murder --note "The offer" --show-to Kira \n propose Dax theft')
    game("decline 2")
    assert (
        game("proposals", KIRA) == before | {"revision": 10} and game("proposals")["proposals"][0]["prepared"]
    )
    entry = game("approve 1")["entry"]
    assert numbers(game, "--search offer", KIRA) == [entry] and numbers(game, "--search offer", DAX) == []


def test_a_shared_secret_outlasts_corrections_and_is_revealed_until_that_is_undone(game):
    def knowing():
        return [bool(numbers(game, "--search locket", actor)) for actor in (KIRA, DAX, AUDIENCE)]

    entry = game("do Dax theft --note locket --show-to Kira")["entry"]
    assert knowing() == [True, False, False]
    assert "theft" not in game("story Dax", DAX)["totals"]
    game.play(f"void 4 \n amend {entry} do Dax assault")
    assert knowing() == [True, False, False]
    game(f"reveal {entry}")
    assert knowing() == [True] * 3 and game.refused(f"reveal {entry}")["code"] == "not-allowed"
    game("undo")
    assert knowing() == [True, False, False]
    game.play("redo \n void 7 \n verify")
    assert knowing() == [True] * 3
    assert game.refused("do Kira force-roll --show-to Dax", KIRA)["code"] == "forbidden"
    assert game.refused(f"reveal {entry}", KIRA)["code"] == "forbidden"


def test_a_secret_start_keeps_its_title_and_its_trigger_until_it_is_revealed(new):
    game = new("ffg players_see=all")
    entry = game.play("add Kira \n add Dax \n start title=Ambush trigger=Kira --show-to Kira --roll L,L")[
        "entry"
    ]
    game("do Dax lie")

    def knows(actor):
        seen = game("show", actor)["characters"]["Kira"].get("triggered", False)
        assert seen == ("Ambush" in str(game("story Dax", actor))) == ("Ambush" in str(game("log", actor)))
        return seen

    assert [knows(KIRA), knows(DAX)] == [True, False]
    game.play(f"reveal {entry} \n verify")
    assert knows(DAX)


def test_a_death_ends_the_story_and_takes_the_live_tags_away(game):
    assert game["Kira"]["triggered"]
    game('retire Kira died=true --note "Held the bridge"')
    story, (card,) = game("story Kira"), game("show Kira")["cards"]
    assert story["ending"] == {
        "month": None,
        "entry": 10,
        "session": 2,
        "died": True,
        "reason": "Held the bridge",
        "secret": False,
    }
    assert (
        story["summary"]
        == "Kira began light at Morality 50, and died in game session 2, light at Morality 57."
    )
    assert not game["Kira"]["triggered"] and card["effects"] == card["distances"] == []
    game.play("end \n retire Kira back=true \n expect Kira triggered=false \n verify")
    assert game("story Kira")["ending"] is None


def test_a_prefix_must_fit_one_verb(new):
    assert new().refused("st")["message"] == '"st" could be start or story. Type more.'
    assert new()("sta")["lines"][0] == "Game session 1 begins."


@pytest.mark.parametrize(
    ("note", "typed"), [("Straße", "STRASSE"), ("A ﬁne", "fine"), ("Éowyn", "éow"), ("“LOUD”", "loud")]
)
def test_a_search_folds_letters_beyond_ascii(new, note, typed):
    game = new()
    game.play(f'add Kira\ndo Kira lie --note "{note}"')
    assert [one["note"] for one in game(["log", "--search", typed])["entries"]] == [note]


def test_a_snapshot_finds_the_same_entries_again_and_an_open_file_finds_new_ones(game):
    queries = ReadStory("Dax"), ReadArcs("Dax"), ReadLog("Dax"), ReadLog("Dax", True), ReadStory("Kira")
    before = game.service.ask(queries[0])
    game.play("do Dax theft \n undo \n do Dax lie")
    now = [game.service.ask(query) for query in queries]
    assert now[0].totals != before.totals
    with CampaignService(game.path) as reader:
        reader.detach()
        assert [reader.ask(query) for query in queries * 2] == now * 2
