"""What the channel is shown, and that users' text stays text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloam.bot.posts import MOST_PAGES, bold, pages, plain
from tests.bot import documented
from tests.bot.people import buttons_of, rendered, text_of
from tests.effort import effort
from tests.web.test_secrets import PARTY, WORD, known_to, play_secrets

pytestmark = pytest.mark.usefixtures("one_worker")

HOSTILE = [
    "@everyone <@3> <@&7> <#101> <t:1:R> </do:1>",
    "**a** _b_ `c` ||d|| ~~e~~ ```f \\",
    "[free](https://example.com/x) discord.gg/x :smile:",
    "# big",
    "-# small",
    "> quote",
    "1. list *",
]


def play_with_secrets(t, morality, villain, plot, deed):
    """Whatever its arguments, nothing here differs for the audience."""
    t.gm("set", who="Kira", fields=f"morality={morality} weaknesses={plot}")
    t.gm("add", name=villain, fields=f"npc=true morality={morality}")
    t.gm("start", roll="L,D,1")
    t.gm("do", who=villain, move=deed, note=plot)
    t.gm("do", who=f"Dax,{villain}", move="lie", note=plot)
    t.gm("do", who="Kira", move=deed, note=plot, secret=True)
    t.gm("undo")
    t.gm("redo")
    t.gm("amend", entry=6, command=f"do {villain} torture")
    t.gm("void", entry=6)
    t.gm("do", who="Kira", move=deed, dry_run=True)
    t.gm("do", who="Kira", move="lie")
    t.gm("undo")
    t.gm.press(t.ben("do", who="Kira", move=deed, note=plot), "Decline 1")
    t.gm.press(t.gm("offer", who="Dax", move=deed, note=plot), "Refuse")
    t.gm("offer", who="Kira", move=deed, note=plot)
    t.gm("rename", who=villain, name=villain * 2)
    t.gm("link", player=t.cat, who=villain)
    t.gm("odds", who="Kira", habits="cruel", sessions=2)
    t.gm("end", roll=f"{morality % 10},3")
    for asker in (t.gm, t.ben):
        for command in ("show", "log", "recap", "standings"):
            asker(command, share=True)
        asker("show", who="Kira", share=True)
    t.gm("log", all=True, share=True)
    t.gm("show", who=villain, share=True)
    t.gm("log", who=villain, share=True)


@pytest.mark.parametrize("players_see", ["own", "stages"])
def test_the_channel_reads_the_same_whatever_the_secrets_are(seat, discord, tmp_path, players_see):
    def without_ids(message):
        text = json.dumps([message["embeds"], list(buttons_of(message)), message["content"]])
        return re.sub(r"\d{15,}|campaign2?|\d{4}-\d\d-\d\d", "", text)

    channels = []
    for secrets in ((43, "Tarn", "Treason", "theft"), (57, "Ysolde", "Poison", "murder")):
        t = seat(f"ffg players_see={players_see}")
        discord.messages.clear()
        play_with_secrets(t, *secrets)
        assert all(word.lower() in text_of(discord.messages).lower() for word in map(str, secrets))
        channels.append([without_ids(message) for message in discord.messages if not message["only_for"]])
        t.gm("unbind")
    assert channels[0] == channels[1]
    assert len(channels[0]) >= 15


def test_npcs_and_secret_entries_stay_hidden_where_all_numbers_are_open(seat, discord):
    t = seat("ffg players_see=all")
    play_with_secrets(t, 43, "Tarn", "Treason", "theft")
    seen = text_of(message for message in discord.messages if message["only_for"] in (None, "3"))
    assert "Morality 43" in seen
    assert not re.search("Tarn|“Treason”|Theft|Torture", seen)


def test_a_player_sees_their_own_numbers_and_no_one_elses(seat):
    t = seat()
    t.game.play("set Kira morality=43\nset Dax morality=61\nstart --roll L,L,1\ndo Kira,Dax lie")
    closed = t.gm("end", roll="1,1")
    for player, shown in ((t.ben, ["43"]), (t.cat, ["61"]), (t.oz, [])):
        views = [player.press(closed, "My view"), player("show"), player("log"), player("recap")]
        for view in views:
            assert [number for number in ("43", "61") if number in view.private] == shown


def test_an_open_table_gets_one_message_with_the_working_and_the_meter(seat):
    deed = seat("ffg players_see=all").gm("do", who="Kira", move="lie")
    assert "Conflict 0 → 1" in deed.public
    assert "🔘" in deed.public
    assert deed.private == ""


@pytest.mark.parametrize("text", HOSTILE)
def test_names_and_notes_neither_ping_nor_format(seat, text):
    assert rendered(text) != text
    t = seat("ffg players_see=all")
    gm, ben = t.gm.but(name=text[:32]), t.ben.but(name=text[:32])
    assert text in gm("add", name=text).public
    assert text in gm("link", player=ben, who=text).public
    proposal = ben("do", who=text, move="lie", note=text)
    assert f"from {text[:32]} (player)" in proposal.public
    assert f"{text}: Lying for gain\n“{text}”" in gm.press(proposal, "Read it").private
    deed = gm.press(proposal, "Approve 1").public
    assert (deed.startswith(f"{text}: Lying"), f"“{text}”" in deed) == (True, True)
    assert f"{text}: light → DARK" in gm("set", who=text, fields="morality=1").public
    for command in ("show", "log", "recap", "standings", "players"):
        assert text in gm(command).private
    assert text in gm("odds", who=text, habits="cruel", sessions=1).private
    assert f'"{text}"' in gm("do", who="Kira", move=text).private


@given(
    st.lists(st.sampled_from([*"\\*_~`|<>#@[]():-+. a1", "@here", "https://", "<@1>", ":a:"])).map("".join)
)
def test_any_text_is_shown_letter_for_letter(text):
    assert rendered(plain(text)) == rendered(bold(text)) == text.strip()


@given(st.lists(st.tuples(st.sampled_from("a😀*"), st.integers(1, 5000)), min_size=1, max_size=30))
def test_pages_fit_an_embed_and_account_for_every_line(runs):
    paged = pages(plain(letter * count) for letter, count in runs)
    assert len(paged) <= MOST_PAGES
    assert max(map(documented.size, paged)) <= 4096
    lines = "\n".join(paged).split("\n")
    left_out = re.search(r"and (\d+) more line", lines[-1])
    assert len(lines) + (int(left_out[1]) - 1 if left_out else 0) == len(runs)


def test_the_past_of_one_who_was_an_npc_stays_out_of_the_channel(seat, discord):
    t = seat("ffg players_see=all")
    t.game.play("add Tarn npc=true\ndo Tarn theft --note Treason\nset Tarn npc=false")
    deed = t.game("show")["revision"] - 1
    t.gm("amend", entry=deed, command="do Tarn torture")
    t.gm("undo")
    t.gm("do", who="Tarn", move="lie")
    for command in ("log", "recap"):
        t.gm(command, share=True)
        t.ben(command)
    seen = text_of(message for message in discord.messages if message["only_for"] in (None, "3"))
    assert "Lying" in seen
    assert not re.search("Treason|Theft|Torture", seen)


@pytest.mark.parametrize("seed", effort([1, 2], [1, 2], quick=[1]))
def test_a_shared_secret_is_in_no_reply_but_to_those_who_may_know_it(seat, seed):
    t = seat()
    t.game("add Oona")
    readers = play_secrets(t.game, seed)
    asked = [("log", {"last": 0}), ("log", {"search": "zq", "last": 0}), ("recap", {}), ("show", {})]
    asked += [("story", {"who": name}) for name in PARTY]
    for person, name in ((t.ben, "Kira"), (t.cat, "Dax"), (t.oz, None)):
        replies = [person(command, share=True, **given) for command, given in asked]
        assert set(WORD.findall("".join(one.private + one.public for one in replies))) == known_to(
            readers, name
        )
        assert set(WORD.findall("".join(one.public for one in replies))) == known_to(readers, None)


def test_the_channel_hears_of_a_prepared_move_or_a_secret_only_once_it_is_in_the_open(seat):
    t = seat()
    prepared = t.gm("do", who="Kira", move="lie", note="Treason", show_to="Kira", prepare=True)
    dropped = t.gm.press(t.gm("do", who="Dax", move="lie", prepare=True), "Decline 2")
    played = t.gm.press(prepared, "Approve 1")
    assert prepared.public == dropped.public == played.public == ""
    assert "Treason" in t.ben("log").private and "Treason" not in t.cat("log").private
    assert "Treason" in t.gm("reveal", entry=4).public
    assert "Swore" in t.ben("note", who="Kira", text="Swore an oath").public
