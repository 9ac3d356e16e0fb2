import json
import re
import time
from datetime import date

import pytest

from gloam import Refusal
from gloam.campaign.actor import AUDIENCE, Actor
from gloam.campaign.view.span import Span
from gloam.exchange.markup import MARKUPS
from gloam.exchange.recap import ReadReport
from tests.exchange.parsers import read
from tests.exchange.samples import exported

STORY = """
add Kira morality=33
add Vale npc=true morality=12
start --roll L,50
do Kira theft --note "The speeder"
do Kira lie --secret --note "A hidden pact"
do Vale murder --note "Vale's doing"
do Kira assault
undo
end --roll 1
start --roll D,50
do Kira torture
end --roll 2
"""


@pytest.fixture
def game(new):
    return new("ffg", STORY)


def standings(game, session=None, month=None, **options):
    text = exported(game, "html", standings=True, span=Span(session, month=month), **options)
    header, *rows = read("html", text).rows
    return {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in rows}


def test_a_recap_tells_the_deeds_and_ends_as_its_game_session_did(game):
    game.play("next scene\nrules die=8\nset Kira morality=90 --note Typo")
    text = exported(game, "markdown", span=Span(session=1), for_gm=True)
    assert text.startswith("# campaign: game session 1\n\n## Game session 1, ")
    assert "- Kira: Theft · Conflict 0 → 2 *“The speeder”*\n" in text
    assert "*“A hidden pact”* *\\(secret\\)*" in text
    assert "| Kira | dark, was light | 29 | −4 |" in text
    assert not re.search("assault|Torture|Joins|Destiny|Scene|Die|Typo", text)
    assert not re.search("Joins|Destiny|Scene|Die|Typo", exported(game, "markdown", for_gm=True))


def test_the_whole_story_in_bbcode(game):
    text = exported(game, "bbcode")
    assert re.findall(r"\[b\](Game session \d|Standings)", text) == [
        "Game session 1",
        "Game session 2",
        "Standings",
    ]
    assert "[*][b]Kira: light → DARK." in text
    assert text.count("[list]") == text.count("[/list]") == 3


def test_standings_follow_corrections_and_hold_those_who_were_in_play(game):
    game.play("add Late\nretire Vale\nrename Kira Kay")
    assert standings(game, 2, for_gm=True).keys() == {"Kay", "Vale (NPC)"}
    assert standings(game, for_gm=True).keys() == {"Kay", "Late"}
    assert standings(game, 2, for_gm=True)["Kay"] == {
        "Stage": "dark",
        "Morality": "13",
        "Change": "−16",
        "Conflict": "",
    }
    game("void 4")
    assert standings(game, 1, for_gm=True)["Kay"]["Morality"] == "33"
    assert standings(game, 1) == {"Kay": {"Stage": "light"}}


def test_standings_by_month_and_by_the_groups_of_that_time(new):
    game = new("battlezone players_see=all")
    game.play("""
        add Ana knowledge=40 groups=Rebels player=Sam
        add Ben knowledge=40
        add Spy knowledge=40 groups=Rebels,Cabal npc=true
        do Ana offence
        next month
        set Ana groups=Empire
        set Ben groups=Empire
        do Ana,Ben offence
    """)
    first = standings(game, month=1, group="rebels")
    assert [(name, row["Dark Side Points"], row["Player"]) for name, row in first.items()] == [
        ("Ana", "5", "Sam")
    ]
    second = standings(game, month=2, group="@Empire")
    assert [(row["Dark Side Points"], row["Change"]) for row in second.values()] == [
        ("10", "+5"),
        ("5", "+5"),
    ]
    assert standings(game, month=1, group="Empire").keys() == {"Ben"}
    assert standings(game, group="Cabal", for_gm=True).keys() == {"Spy (NPC)"}
    with pytest.raises(Refusal) as refused:
        standings(game, month=1, group="Cabal")
    assert "Cabal" not in refused.value.message.replace('"Cabal"', "")
    with pytest.raises(Refusal, match="The latest is 2"):
        standings(game, month=3)


def test_a_players_closing_roll_is_its_game_sessions_however_late_it_is_made(new):
    def recaps(rules, script):
        game = new(f"ffg players_see=all closing_rolls={rules}")
        game.play(
            f"add Kira morality=31\nadd Dax\nstart --roll L,L,100\ndo Kira,Dax torture\n{script}\ndo Dax lie"
        )
        return [exported(game, "markdown", span=Span(n)).partition("\n")[2] for n in (1, 2)]

    own = recaps("players", "end\nanswer Kira roll --roll 2\nstart --roll 7,L,L,100")
    assert own == recaps("gm", "end --roll 2,7\nstart --roll L,L,100")
    assert "Dax: Morality 50 → 44" in own[0] and "DARK" in own[0] and "DARK" not in own[1]


@pytest.mark.parametrize("format", MARKUPS)
def test_an_offer_is_told_only_by_its_answer_and_players_never_read_its_promise(game, format):
    def both():
        return exported(game, format), exported(game, format, for_gm=True)

    before = both()
    game("offer Kira murder --note Promise")
    assert both() == before
    game("answer Kira withdraw")
    assert both() == before
    game.play("offer Kira murder --note Promise\nanswer Kira refuse")
    public, own = both()
    assert "refuses a temptation" in public and not re.search("Promise|Murder", public) and "Promise" in own


def test_the_shell_says_beside_the_report_that_numbers_are_hidden(game, gloam):
    done = gloam("export", "--standings", "--session", "1")
    assert done.stdout.endswith("| Name | Stage |\n| --- | --- |\n| Kira | dark, was light |\n")
    assert "rules players_see=all" in " ".join(done.stderr.split())
    game("rules players_see=all")
    reply = json.loads(gloam("export", "--standings", "--format", "discord", "--json").stdout)
    assert (reply["lines"], reply["messages"]) == ([], [reply["text"]]) and "Morality 13" in reply["text"]


@pytest.mark.parametrize("format", [*MARKUPS, "csv"])
def test_for_players_leaves_out_secrets_npcs_and_numbers(game, format):
    hidden = "Vale|Murder|pact|Lying|secret\\)|[Mm]orality \\d|Conflict \\d"
    assert re.search(hidden, exported(game, format, for_gm=True))
    text = exported(game, format, for_players=True)
    assert (exported(game, format) == text) == (format != "csv")
    assert ("The speeder" in text, re.findall(hidden, text)) == (True, [])
    game("rules players_see=all")
    assert "Conflict 0 → 2" in exported(game, format, for_players=True)


def test_a_player_gets_their_own_numbers(game):
    for actor, numbers in ((Actor("player", "Sam", frozenset({1})), True), (AUDIENCE, False)):
        text, _ = game.service.ask(ReadReport("Ours", MARKUPS["markdown"], Span(session=2)), actor)
        assert ("Torture" in text, "Conflict 0 → 10" in text, "Vale" in text) == (True, numbers, False)


@pytest.fixture
def in_los_angeles(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        yield
    time.tzset()


def test_days_are_the_tables_own_with_both_ends_included(game, in_los_angeles):
    stamps = "CASE WHEN number < 10 THEN '2027-03-02T04:00:00Z' ELSE '2027-03-08T20:00:00Z' END"
    game.service._ledger.db.execute(f"UPDATE entries SET at = {stamps}")

    def sessions(since, until):
        text = exported(game, "markdown", span=Span.typed(None, None, since, until))
        return re.findall(r"## Game session (\d)", text) or "nothing to tell" in text

    assert sessions("2027-03-01", "2027-03-01") == ["1"]
    assert sessions("2027-03-02", None) == ["2"]
    assert sessions(None, "2027-03-08") == ["1", "2"]
    assert sessions("2027-03-02", "2027-03-07") is True
    quiet = Span.typed(None, None, "2027-03-02", "2027-03-07")
    assert "| Kira | dark | 29 | 0 |" in exported(game, "markdown", span=quiet, for_gm=True)


def test_a_span_that_makes_no_sense_is_refused(game):
    with pytest.raises(Refusal, match="The latest is 2"):
        exported(game, "markdown", span=Span(session=3))
    with pytest.raises(Refusal, match="could be 1 February 2027 or 2 January"):
        Span.typed(None, None, "01/02/2027", None)
    with pytest.raises(Refusal, match="Swap"):
        Span(None, date(2027, 2, 1), date(2027, 1, 1))


def test_what_follows_an_end_is_told_below_the_standings_and_not_in_them(game):
    before = standings(game, 2, for_gm=True)
    game.play("set Kira morality=90\ndo Kira coercion")
    assert standings(game, 2, for_gm=True) == before
    assert standings(game, for_gm=True)["Kira"]["Morality"] == "90"
    text = exported(game, "markdown", span=Span(session=2), for_gm=True)
    wanted = ["Torture", "Standings", "After the game session", "Coercion"]
    assert re.findall("|".join(wanted), text) == wanted


def test_someone_with_no_stage_has_no_row(game):
    game("add Pilot force_user=no")
    assert standings(game).keys() == {"Kira"}


def test_a_change_between_game_sessions_is_no_session_s_but_is_the_whole_story_s(game):
    game.play("set Kira morality=50\nstart --roll L,50\ndo Kira theft\nend --roll 5")
    changes = [standings(game, session, for_gm=True)["Kira"]["Change"] for session in (1, 2, 3, None)]
    assert changes == ["−4", "−16", "+6", "+23"]  # the triggered roll counts double
