"""Logs in the layouts that tables really keep."""

import json
from pathlib import Path
from random import Random

import pytest

from gloam.campaign.actor import AUDIENCE
from gloam.exchange.history import Choices, open_if_log
from gloam.exchange.reading.contents import Upload
from tests.exchange.made_up_logs import GAMES, HIDDEN, Layout, play
from tests.exchange.samples import exported, xlsx
from tests.exchange.test_history import arc, bring, refused

LOGS = Path(__file__).parent / "logs"
EXPECTED = json.loads((LOGS / "expected.json").read_text())


def is_log(game, data):
    return bool(open_if_log(game.service, Upload("sheet", data), Choices()))


@pytest.fixture
def game(new):
    return new("ffg", "add Kira \n add Dax")


@pytest.mark.parametrize("file", EXPECTED)
def test_each_sample_gives_its_values_once(new, file):
    wanted, data = EXPECTED[file], (LOGS / file).read_bytes()
    game = new(wanted["rules"])
    game.play("\n".join(f"add {name}" for name in wanted["characters"]))
    assert is_log(game, data)
    assert bring(game, data)["entries"] and not bring(game, data)["entries"]
    for name, values in wanted["characters"].items():
        assert {field: game[name][field] for field in values} == values
    assert game["table"]["session"] == wanted["session"] and game("verify")["ok"]


def test_a_true_history_in_any_mix_of_quirks_gives_the_truth(new, effort):
    games = {rules: new(f"{rules} players_see=all") for rules in GAMES}
    for seed in range(effort(60, 3000, quick=15)):
        rng = Random(seed)
        rules = rng.choice(["ffg", "ffg", "ffg", "sanity", "saga"])
        game, history, layout = games[rules], play(rng, rules), Layout(seed, rules)
        sheet, empty = layout.sheet(history), game("show")["table"]
        about = f"seed {seed}: {layout}\n{sheet[:3000].decode() if sheet[:2] != b'PK' else history}"
        # The sheet as it was some evenings ago, perhaps without some of that evening's characters.
        earlier = history[: rng.randrange(len(history))] if rng.random() < 0.5 else []
        try:
            replies = [bring(game, layout.sheet(one), add=True) for one in (earlier, history) if one]
        except Exception as error:
            raise AssertionError(about) from error
        for name, last in {evening.name: evening for evening in history}.items():
            shown = game[name]
            assert (shown[GAMES[rules][0]], shown.get("conflict", 0)) == (last.after, 0), about
            ends = {one["session"]: one["to"] for one in game(f'story "{name}"')["sessions"]}
            own = [one for one in history if one.name == name and one.after != one.before]
            assert all(ends[one.session] == one.after for one in own), about
        assert game["table"]["session"] == history[-1].session, about
        if "triggered" in layout.numbers or "die" not in layout.numbers:
            assert "the rules give" not in str(replies), about
        secrets = sum(deed.secret for one in history for deed in one.deeds) * (layout.shape == "deeds")
        assert len(game(f"log --search {HIDDEN}")["entries"]) == secrets, about
        assert HIDDEN not in str(game("log", AUDIENCE)), about
        for _ in filter(lambda reply: reply["entries"], replies):
            game("undo")
        assert game("show")["table"] == empty, about
        if seed % 20 == 19:
            games[rules] = new(f"{rules} players_see=all")
            assert game("verify")["ok"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Name,Morality,Conflict\nKira,55,2\nDax,47,0",
        "Name,Date,Morality\nKira,2026-01-09,55\nDax,2026-01-09,47",
        "Name,Session,Morality,Strengths\nKira,3,55,Love",
        '{"name": "Kira"}',
    ],
)
def test_a_party_sheet_is_no_log(game, sheet):
    assert not is_log(game, sheet.encode())


@pytest.mark.parametrize(
    "sheet",
    [
        "Session,Character,Conflict,Change\n1,Kira,3,+5\n2,Kira,9,-7",
        "Session,Character,Morality\nStart,Kira,50\n1,Kira,50 → 55\n2,Kira,48 (-7)",
        "Session,Character,Deed,Total Conflict,Roll\n1,Kira,Lie,1,\n1,Kira,Theft,3,8\n2,Kira,Arson,9,2",
        "Session,Character,Deed,Conflict,Roll\n1,Kira,Theft,3,8\n2,Kira,Arson,4+5,2\n,Kira,Total,12,",
        "Session,Character,Deed,Roll\n1,Kira,Lie: at the docks,\n1,Kira,Theft (a map),8\n2,Kira,Torture,3",
        "Session,Character,Morality\nThe docks,Kira,55\nThe archive,Kira,48",
        "Session,Kira,Dax,Average\n1,55,absent,55\n2,48,50,49\n3,,,",
        "Session,Date,Name,Morality\n,2026-01-09,Kira,55\n1,2026-01-09,Dax,47\n2,2026-01-16,Kira,48",
        "Session,Player,Deed,Conflict,Roll\n1,Kira,Theft,3,\n,Total,,3,8\n2,Kira,Arson,9,\n,Total,,9,2",
        xlsx(*([["Name", "Morality"], ["Kira", score]] for score in (55, 48)), names=["Docks", "Archive"]),
        xlsx([["Session", "Conflict", "Roll"], [1, 3, 8], [2, 9, 2]], names=["Kira"]),
    ],
    ids=range(11),
)
def test_further_layouts(game, sheet):
    bring(game, sheet)
    assert arc(game) == [(50, 55), (55, 48)]


def test_the_sheets_score_is_the_record_and_its_row_is_listed(game):
    reply = bring(game, "Session,Character,Conflict,Roll,Morality\n1,Kira,22,1,31\n2,Kira,2,6,35")
    assert "Row 2: the rules give Kira Morality 29, and the sheet's 31 is taken." in reply["lines"]
    assert (game["Kira"]["morality"], game["Kira"]["stage"]) == (35, "light")


def test_a_fall_is_kept_whichever_way_the_sheet_runs(game):
    bring(game, "Session,Character,Morality\n3,Kira,25\n2,Kira,33\n1,Kira,40")
    assert arc(game) == [(50, 40), (40, 33), (33, 25)] and game["Kira"]["stage"] == "dark"


@pytest.mark.parametrize(
    ("rules", "sheet", "answer", "wanted"),
    [
        (
            "ffg",
            "Session,Name,Morality,Conflict,Roll\n1,A,50,3,8\n2,A,55,9,2",
            {"C": "before"},
            "morality=48",
        ),
        ("ffg", "Session,Name,Morality\n1,A,+5\n2,A,-7", {"Morality": "change"}, "morality=48"),
        ("ffg", "Session,A,B\n1,3,1\n2,,2", {"B": "conflict"}, "conflict=3"),
        ("ffg", "Session,Name,Conflict,Roll,Dice\n1,A,3,8,2", {"Dice": "ignore"}, "morality=55"),
        ("sanity", "Session,Name,Event,SAN\n1,A,Ghoul,2\n2,A,Well,4", {"SAN": "loss"}, "sanity=44"),
        ("sanity", "Session,Name,Event,Amount\n1,A,Ghoul,2", {"D": "loss"}, "sanity=48"),
        ("shadow", "Session,Name,Event,Shadow points\n1,A,Wight,2\n2,A,Lie,1", {"D": "points"}, "shadow=3"),
        (
            "mutation",
            "Session,Name,Event,Corruption\n1,A,Stone,2\n2,A,Cult,1",
            {"D": "change"},
            "corruption=3",
        ),
        ("saga", "Session,Name,Deed,DSP\n1,A,Spite,1\n2,A,Arson,1", {"DSP": "change"}, "score=2"),
    ],
)
def test_a_column_that_can_be_read_two_ways_is_asked_about(new, rules, sheet, answer, wanted):
    game = new(rules)
    refusal = refused(game, sheet, add=True)
    assert refusal.code == "ambiguous" and refusal.details["answers"][0][2:] in answer.values()
    bring(game, sheet, add=True, columns=answer)
    game.play(f"expect A {wanted}")


@pytest.mark.parametrize(
    ("sheet", "says"),
    [
        ("Session,Name,Deed,Conflict,Roll\n1,Kira,Lie,1,\n1,Kira,,3,8", "one more deed, or a total"),
        ("Session,Name,Conflict,Roll\n1,Kira,1,\n1,Kira,2,\n1,Kira,3,8", "or the total of the others"),
        ("Session,Name,Conflict,Roll\n1,Kira,1,4\n1,Kira,3,8", "another closing roll"),
        ("Session,Name,Morality\n1,Kira,55\n2,Kira,61\n1,Kira,64", "another score"),
        ("Session,Name,Morality\nA,Kira,55\nC,Kira,61\nA,Dax,41\nB,Dax,42\nC,Dax,43", "in which order"),
        (
            "Session,Date,Name,Deed\n1,2025-01-01,Kira,Lie\n2,2025-02-01,Kira,Lie\n1,2026-01-01,Kira,Lie",
            "dated after",
        ),
        (xlsx(*[[["Session", "Name", "Deed"], [1, "Kira", "Lie"]]] * 2), "If one is a copy"),
    ],
    ids=range(7),
)
def test_rows_that_can_be_read_two_ways_are_refused_with_the_cause(game, sheet, says):
    refusal = refused(game, sheet)
    assert refusal.code == "ambiguous" and says in refusal.message


@pytest.mark.parametrize("deed", ["Coersion", "coercion!!1", "Coercion of a clerk"])
def test_a_misspelt_move_is_asked_about(game, deed):
    sheet = f"Session,Character,Deed\n1,Kira,{deed}\n1,Dax,Freed the miners"
    assert "looks like coercion" in refused(game, sheet).message
    assert not bring(game, sheet, words={deed: "note"}, dry_run=True)["results"]
    bring(game, sheet, words={deed: "coercion"})
    assert (game["Kira"]["conflict"], game["Dax"]["conflict"]) == (2, 0) and "Freed" in str(game("log"))


def test_unknown_names_are_added_or_explained(game):
    sheet = "Session,Character,Deed,Roll,Secret\n1,Kyra,Lie,4,\n1,Oona,Lie,5,\n1,The Spy,Lie,6,x"
    assert "--add" in refused(game, sheet).message
    assert bring(game, sheet, add=True, words={"kyra": "Kira"})["added"] == ["Oona", "The Spy"]
    assert [game[name]["morality"] for name in ("Kira", "Oona", "The Spy")] == [53, 54, 55]
    assert "Spy" not in str([game(line, AUDIENCE) for line in ("log", "show")])


@pytest.mark.parametrize(
    ("rules", "sheet", "wanted"),
    [
        ("sanity", "Session,Investigator,Event,Roll,SAN loss\n1,A,Face a horror,73,60", "sanity=0"),
        ("sanity", "Session,Investigator,SAN loss,SAN gain\n1,A,6,\n2,A,,2", "sanity=46 lost_today=0"),
        ("humanity", "Session,Vampire,Stains,Humanity\n1,A,2,6\n2,A,1,6", "humanity=6 stains=0"),
        ("shadow", "Session,Player-hero,Shadow\n1,A,2\n2,A,3", "shadow=3"),
        ("blight", "Session,Character,Corruption gained\n1,A,2", "total=2"),
        ("marks", "Session,Character,Deed,Light\n1,A,Help,1\n1,A,Help,1\n1,A,Rescue,4", "light=6"),
        ("d6", "Session,Character,Deed,Amount\n1,A,Spite,3", "points=3 stage=light"),
    ],
)
def test_other_games(new, rules, sheet, wanted):
    game = new(rules)
    bring(game, sheet, add=True)
    game.play(f"expect A {wanted} \n verify")


def test_a_dated_log_turns_battlezones_months(new):
    game = new("battlezone")
    game("add A knowledge=4 character_points=0")
    game("add Jedi knowledge=9 sense=9 force_sensitive=true")
    rows = ["2026-01-20,A,Earn,30", "2026-02-03,A,Offence,5", "2026-04-01,A,Earn,7"]
    bring(game, "\n".join(["Date,Character,Deed,Amount", *rows[:2]]))
    bring(game, "\n".join(["Date,Character,Deed,Amount", *rows, "2026-04-09,A,Sacrifice witness=Jedi,"]))
    game.play("expect A character_points=30 dark_points=0 \n expect table month=4 \n verify")


@pytest.mark.parametrize(
    ("rules", "sheet", "wanted"),
    [
        ("force-alignment", "Deed,Amount|1,A,good,5|2,A,evil,21", {"alignment": -16}),
        ("shadow", "Event,Points|1,A,Barrow,3|1,A,Gold,3|2,A,Heal,4|2,A,Heal,1", {"shadow": 1, "hope": 12}),
        ("shadow", "Event,Shadow Points gained,Hope|1,A,Misdeed,2,11|2,A,Gold,1,9", {"shadow": 3, "hope": 9}),
        ("shadow", "Shadow,Hope|1,A,2,15|2,A,5,4", {"shadow": 5, "stage": "miserable"}),
        ("blight", "Event,Permanent gained|1,A,Taint,1|2,A,Learn,2", {"permanent": 3, "temporary": 0}),
        ("blight", "Current Temporary,Current Permanent|1,A,1,2|2,A,2,3", {"total": 5, "permanent": 3}),
        ("blight", "Corruption|1,A,2|2,B,1", {"total": 2}),
        ("sanity", "Event,SAN loss,SAN|1,A,Ghoul,11,69|2,A,Well,1,68", {"sanity": 68, "stage": "sane"}),
        ("humanity", "Deed,Stains,Humanity|1,A,Killed,5,6", {"humanity": 6, "stains": 0}),
        ("humanity", "Deed,Humanity lost|1,A,Stain,1", {"humanity": 6, "stains": 0}),
    ],
)
def test_a_number_goes_to_its_own_field_and_the_right_way(new, rules, sheet, wanted):
    game, data = new(rules), f"Session,Character,{sheet}".replace("|", "\n").encode()
    assert bring(game, data, add=True)["entries"] and not bring(game, data)["entries"]
    assert {field: game["A"][field] for field in wanted} == wanted and game("verify")["ok"]


def test_each_counter_that_could_be_gains_or_a_standing_is_asked_about(new):
    game, data = new("blight"), b"Session,Character,Temporary,Permanent\n1,A,3,1\n2,A,1,2"
    assert "Temporary afterwards" in refused(game, data, add=True).message
    chosen = {"C": "temporary-after"}
    assert "Permanent afterwards" in refused(game, data, add=True, columns=chosen).message
    bring(game, data, add=True, columns=chosen | {"D": "permanent-after"})
    assert (game["A"]["temporary"], game["A"]["permanent"]) == (1, 2)


def test_a_recap_tells_the_rows_that_name_no_move(new):
    game = new("sanity players_see=all")
    bring(game, b"Session,Investigator,Event,SAN loss,Secret\n1,Ana,The well,2,\n1,Ana,A pact,1,x", add=True)
    game("set Ana sanity-=1 --note Typo")
    text = exported(game, "markdown")
    assert "- Ana: Sanity 50 → 48 *“The well”*" in text and "pact" not in text and "Typo" not in text


@pytest.mark.parametrize("heading", ["Week", "Game", "Game,Session"])
def test_another_word_for_the_game_session_counts_only_alone(game, heading):
    before = "Star Wars," * heading.count(",")
    bring(game, f"{heading},PC,Conflict,Roll\n{before}1,Kira,1,6\n{before}2,Kira,3,9".encode())
    assert (game["table"]["session"], game["Kira"]["morality"]) == (2, 61)


def test_a_score_that_fits_as_the_one_before_each_loss_is_asked_about(new):
    data = b"Session,Investigator,SAN,SAN loss\n1,Ana,70,4\n2,Ana,66,2"
    assert "fits as the one before" in refused(new("sanity"), data, add=True).message


def test_the_preview_says_what_it_assumed_of_those_whom_it_adds(new):
    reply = bring(new("5e"), "Session,Character,Deed\n1,Ana,minor-evil", add=True, dry_run=True)
    assert "Ana: not found, and so assumed: Wisdom 10" in reply["lines"]


@pytest.mark.parametrize("name", ["Kira", "Oona"])
def test_a_stray_full_stop_or_wide_letters_make_no_second_character(game, name):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in name)
    bring(game, f"Session,Character,Morality\n1,{name}.,55\n2,{name},58\n3,{wide},61", add=True)
    assert game("show")["characters"].keys() == {"Kira", "Dax", name} and game[name]["morality"] == 61
