"""Words that were written while hidden, or meant to be, stay hidden until the GM reveals them on purpose."""

import re
from contextlib import suppress
from random import Random

import pytest

from gloam import Refusal
from tests.exchange.samples import exported
from tests.web.forms import Dialog
from tests.web.serving import give

PLANTED = re.compile(r"Hush\w*")
NPC = "Hushman"


class Evening:
    """Plants words in hidden places, and changes things at random in ways that reveal nothing on purpose."""

    def __init__(self, game, gm, rng):
        self.game, self.gm, self.rng = game, gm, rng
        self.words = 0
        self.open_forms = []
        self.for_later = set()  # prepared in the open, so that playing one would publish it

    def word(self):
        self.words += 1
        return f"Hush{self.words}"

    def npc(self):
        return self.rng.choice([name for name, one in self.game("show")["characters"].items() if one["npc"]])

    def anyone(self):
        return self.rng.choice(("Kira", "Dax", NPC))

    def entry(self):
        return self.rng.choice(self.game("log --last 8")["entries"])["entry"] if self.words else 4

    def prepared(self):
        return self.rng.choice([one["number"] for one in self.game("proposals")["proposals"]] or [0])

    def plant(self):
        npc, word = self.npc(), self.word()
        self.game(
            self.rng.choice(
                (
                    f"do {npc} lie --note {word}",
                    f"do Kira,{npc} lie --note {word}",
                    f"do Kira lie --secret --note {word}",
                    f"do Dax lie --show-to Oona --note {word}",
                    f"note {npc} {word}",
                    f"note table {word} --secret",
                    f"set {npc} conflict+=1 --note {word}",
                    f"propose {npc} theft --note {word}",
                    f"propose Kira theft --secret --note {word}",
                    f"insert {self.entry()} do {npc} lie --note {word}",
                    f"amend {self.entry()} do {npc} lie --note {word}",
                )
            )
        )

    def change(self):
        who, number = self.anyone(), self.prepared()
        played = (f"do {who} coercion", "do table flip side=light", f"note {who} plain", "next scene")
        self.game(
            self.rng.choice(
                (
                    *(f"amend {self.entry()} {one}" for one in played),
                    *(f"void {self.entry()}", "undo", "undo", "redo", f"decline {number}"),
                    *([f"approve {number}", f"approve {number} Kira lie"] * (number not in self.for_later)),
                    f"set Dax npc={self.rng.choice(('true', 'false'))}",
                )
            )
        )

    def keep_a_note(self):
        form = Dialog.at(self.gm, "moves?who=Kira").fill(note=self.word())
        if self.rng.random() < 0.5:
            form.fill(who=["Kira", self.npc()]).press("Keep only the note")
        else:
            form.fill(prepare="on").press("Keep only the note")
            self.for_later.add(self.game("proposals")["proposals"][-1]["number"])

    def open_a_form(self):
        address = self.rng.choice(
            (f"correct?how=amend&entry={self.entry()}", f"proposal?number={self.prepared()}")
        )
        self.open_forms.append(Dialog.at(self.gm, address))

    def send_a_form(self):
        """It may have been open through any of the other steps."""
        if self.open_forms and (form := self.open_forms.pop(0)).action:
            if form.value("who") and form.offers("Preview"):
                form.fill(who=self.anyone())
            if form.value("note") not in ([], [""]):
                form.fill(note=f"{form.value('note')[0][:-1]}, mended")
            form.press().confirm()

    def start_while_another_screen_changes(self):
        if not self.game["table"]["in_session"]:
            form = Dialog.at(self.gm, "session").fill(secret="on", title=self.word())
            self.game("next month")
            form.press("Let Gloam roll").fill(secret="on", title=self.word()).press("Let Gloam roll")
            assert self.game["table"]["in_session"]


def fetched_by_a_player(seat, api, game):
    pages = ("", "history", "character?name=Kira", "character?name=Dax", "sheet", "news?whole")
    yield from (seat.get(page).text for page in pages)
    yield from (give(api, line).text for line in ("show", "log", "story Kira", "story Dax", "proposals"))
    yield from (exported(game, format) for format in ("markdown", "bbcode"))


def test_no_change_or_correction_publishes_a_hidden_word(new, serve, effort):
    game = new("ffg players_see=all")
    game.play(f"add Kira\nadd Dax\nadd Oona\nadd {NPC} npc=true\nset table destiny_light=90")
    server = serve(game)
    token = server.token("Kira")
    gm, seat, api = server.seat(), server.seat(token), server.api(token)
    evening = Evening(game, gm, Random(1))
    evening.start_while_another_screen_changes()
    evening.plant()
    game("note table opening")
    first = game("show")["revision"]
    steps = [*[evening.plant] * 3, *[evening.change] * 5, evening.keep_a_note]
    steps += [evening.open_a_form, evening.send_a_form] * 2
    for step in range(effort(150, 3000, quick=60)):
        with suppress(Refusal):
            evening.rng.choice(steps)()
        while len(latest := game("log --last 9")["entries"]) < 9 or latest[1]["entry"] < first:
            game("note table plain")  # keeps the corrections away from those that set the table up
        assert not PLANTED.findall(api.get("/api/log?last=12").text), step
    assert PLANTED.findall("".join(fetched_by_a_player(seat, api, game))) == []
    assert len({*PLANTED.findall(gm.get("history").text)}) > 5
    assert game("verify")["ok"]


@pytest.fixture
def table(new, serve):
    """The campaign, the GM's seat, and a function that gives all that Kira's player can read."""
    game = new("ffg")
    game.play("add Kira\nadd Dax\nadd Tarn npc=true")
    server = serve(game)
    token = server.token("Kira")
    return (
        game,
        server.seat(),
        lambda: "".join(fetched_by_a_player(server.seat(token), server.api(token), game)),
    )


def test_a_note_for_later_waits_and_can_be_edited(table):
    game, gm, read = table
    Dialog.at(gm, "moves?who=Kira").fill(note="ambush", prepare="on").press("Keep only the note")
    Dialog.at(gm, "proposal?number=1").fill(note="an ambush at dawn").press()
    assert "ambush" not in read()
    game("approve 1")
    assert "an ambush at dawn" in read()


def test_insert_takes_a_table_move_and_a_note_which_is_secret_if_it_names_an_npc(table):
    game, gm, read = table
    entry = game.play("set table destiny_light=1 \n do Kira lie")["entry"]
    address = f"correct?how=insert&entry={entry}"
    for who, words in ((["Kira"], "an oath"), ([], "a storm"), (["Kira", "Tarn"], "an ambush")):
        Dialog.at(gm, address).fill(who=who, note=words).press("Insert only the note").confirm()
    Dialog.at(gm, address).press("Pick a table move").press("light").confirm()
    *notes, flip, _ = game("log --last 5")["entries"]
    assert [(one["verb"], one["note"]) for one in notes] == [("note", None)] * 3
    assert flip["command"] == "do table flip side=light"
    assert "an oath" in (seen := read()) and "a storm" in seen and "ambush" not in seen


def test_enter_saves_a_prepared_move(table):
    game, gm, read = table
    game("propose Kira theft --note keys")
    Dialog.at(gm, "proposal?number=1").fill(note="the warden's keys", **{"field.amount": "3"}).press()
    Dialog.at(gm, "proposal?number=1").press("Another move").press("Lying for gain")
    (waiting,) = game("proposals")["proposals"]
    assert (waiting["words"], waiting["note"]) == (["Kira", "lie"], "the warden's keys")
    assert "keys" not in read()


@pytest.mark.parametrize("previewed", [False, True])
def test_an_amendment_of_an_entry_that_another_gm_changed_is_shown_again(table, previewed):
    game, gm, read = table
    game("do Kira lie --note traitor")
    form = Dialog.at(gm, "correct?how=amend&entry=4").fill(who="Dax")
    form = form.press("Preview") if previewed else form
    game("amend 4 do Kira lie --secret --note spy")
    again = form.press().confirm()
    assert "was changed while this was open" in again.text
    assert (again.value("secret"), again.value("note")) == (["on"], ["spy"])
    assert not re.search("traitor|spy", read())


def test_a_story_marks_secrets_and_prints_without_them(table):
    game, gm, _ = table
    game.play(
        "do Kira lie --secret --note pact\ndo Kira lie --note open\nstart trigger=Kira --secret --roll L,L"
    )
    on_screen, _, on_paper = gm.get("character?name=Kira").text.partition("journey on-paper")
    assert '<q>pact</q> <span class="tag">secret</span>' in on_screen
    assert ("<q>open</q>" in on_paper, "pact" in on_paper) == (True, False)
    assert not re.search("Tarn|Triggered", gm.get("sheet").text)
    assert {*re.findall("Tarn|Triggered", gm.get("sheet?for-gm=on").text)} == {"Tarn", "Triggered"}
