"""Nothing that a player may not see reaches them: in a page, a sheet, the stream, a reply or an error."""

import html
import re
from contextlib import ExitStack

import pytest

from tests.web.serving import act, every_answer, give, stream

# Each number is one that no page would hold by chance.
KIRA, DAX, NPC = "7351", "6277", "4919"
HIDDEN = ("Zarathos", NPC, "whisper", "poison", "Undone", "Moriarty")
SET_UP = f"""
add Kira morality={KIRA}
add Moriarty morality={DAX}
rename Moriarty Dax
add Zarathos npc=true morality={NPC}
start --roll LL,D,50 --secret --note whisper
do Zarathos torture --note poison
do Kira,Zarathos lie --note poison
do Dax theft --secret --note whisper
do Kira lie --note "Undone note"
undo
do Dax force-roll --roll DD
propose Zarathos lie --note poison
"""
LATER = (
    "do Zarathos murder --note poison",
    "do Kira lie --secret --note whisper",
    "set Zarathos conflict+=1",
    "do Dax,Zarathos coercion",
    "void 6",
)
TYPED = (
    *("show", "log", "log --all", "moves", "moves Dax", "proposals", "rules", "verify", "log --entry 8"),
    *(
        "show Zar",
        "show Zarathoz",
        "log Z",
        "moves Zarath",
        "do Z lie",
        "do Kira,Zar force-roll",
        "show nobody",
    ),
    *("do Dax redeem", "propose Zar lie", "propose Kira lie", "do Kira force-roll", "log --before 6", "end"),
)


def everything_sent_to(server, token, game):
    seat, api = server.seat(token), server.api(token)
    queries = [
        {"name": name, "who": name, "line": f"do {name}", "entry": 11, "number": 1, "npcs": "on"}
        for name in ("Kira", "Dax", "Zar")
    ]
    form = {"who": "Dax", "pick": "redeem", "guest": "gm"}
    yield from every_answer(seat, [{"party": "on"}, *queries], form)
    for line in TYPED:
        yield act(seat, line).text
        yield give(api, line).text
    with stream(seat) as next_change:
        yield next_change()
        for line in (*LATER, "next round"):
            game(line)
        while "Round 2" not in (sent := next_change()):
            yield sent
        yield sent
    game("end --roll 5,5")
    yield from (seat.get(path).text for path in ("", "history", "character?name=Kira", "character?name=Dax"))
    yield api.get("/api/log").text


@pytest.mark.parametrize(
    ("players_see", "role", "visible"),
    [
        ("own", "player", {KIRA}),
        ("all", "player", {KIRA, DAX}),
        ("stages", "player", set()),
        ("own", "viewer", set()),
        ("all", "viewer", {KIRA, DAX}),
    ],
)
def test_only_what_may_be_seen_is_sent(new, serve, players_see, role, visible):
    game = new(f"ffg players_see={players_see} ceiling=9000")
    game.campaign.run(SET_UP)
    server = serve(game)
    token = server.token("Kira" if role == "player" else None, role)
    sent = html.unescape("\n".join(everything_sent_to(server, token, game)))
    assert {number for number in (KIRA, DAX) if said(number, sent)} == visible
    assert [word for word in HIDDEN if said(word, sent)] == []
    assert "riggered (" not in sent.partition("Game session 1 ends")[0] and "tonight" not in sent
    # The same search does find them on the GM's pages.
    history = server.seat().get("history?all=on").text
    assert all(said(word, history) for word in (*HIDDEN, KIRA, DAX))


def said(word, text):
    return word in text and re.search(rf"\b{word}\b", text) is not None


def test_a_player_s_stream_is_silent_about_a_hidden_entry(new, serve):
    game = new("ffg")
    game.play("add Kira\nadd Vale npc=true")
    server = serve(game)
    with stream(server.seat(server.token("Kira"))) as player, stream(server.seat()) as gm:
        player(), gm()
        game("do Vale lie")
        assert "Lying for gain" in gm()
        game("next month")
        assert "Month 2 begins" in player()


def test_a_player_s_undo_does_not_vanish_at_a_hidden_entry(new, serve):
    game = new("ffg")
    game.play("add Kira\nadd Vale npc=true\nset table destiny_light=1")
    server = serve(game)
    kira = server.seat(server.token("Kira"))
    act(kira, "do table flip side=light")
    before = kira.get("history").text
    game.play("do Vale lie\nnote Kira haunted --secret")
    assert 'id="undo"' in before and kira.get("history").text == before
    game("do Kira lie")
    assert 'id="undo"' not in kira.get("history").text


def test_screens_that_are_drawn_together_each_get_their_own_cards(new, serve):
    game = new("ffg ceiling=9000")
    game.play("add Kira\nadd Dax")
    server = serve(game)
    tokens = server.gm_token, server.token("Kira"), server.token("Dax"), server.token(role="viewer")
    with ExitStack() as streams:
        screens = [streams.enter_context(stream(server.seat(token))) for token in tokens]
        for next_change in screens:
            next_change()
        game.campaign.run(f"set Kira morality={KIRA}\nset Dax morality={DAX}")
        sent = [next_change() for next_change in screens]
    seen = [{number for number in (KIRA, DAX) if said(number, text)} for text in sent]
    assert seen == [{KIRA, DAX}, {KIRA}, {DAX}, set()]


def test_the_past_of_one_who_was_an_npc_is_in_no_page_chart_stream_or_reply(new, serve):
    game = new("ffg players_see=all ceiling=9000")
    game.campaign.run(f"""
        add Kira
        add Dax npc=true morality={NPC}
        do Dax lie --note poison
        set Dax morality={DAX}""")
    server = serve(game)
    token, pages = server.token("Kira"), ("", "history", "history?name=Dax", "character?name=Dax")
    with stream(server.seat(token)) as next_change:
        next_change()
        game("set Dax npc=false")
        sent = [next_change(), server.api(token).get("/api/log").text]
    sent += [server.seat(token).get(page).text for page in pages]
    assert [word for word in (NPC, "poison", DAX) if said(word, "\n".join(sent))] == [DAX]
    assert said(NPC, server.seat().get("character?name=Dax").text)


def test_the_player_of_a_retired_character_is_offered_no_token_to_flip(new, serve):
    game = new("ffg")
    game.play("add Kira\nset table destiny_light=2")
    server = serve(game)
    phone = server.seat(server.token("Kira"))
    assert "Flip one" in phone.get("").text
    game("retire Kira")
    assert "Flip one" not in phone.get("").text
