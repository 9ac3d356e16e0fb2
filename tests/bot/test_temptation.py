"""Offers, prices and closing rolls, which reach their player alone."""

from tests.bot.people import buttons_of, heard, text_of

PRICE = "2 Conflict. Your chance of falling tonight goes from none to 2 in 10."


def tempted(seat, rules="ffg"):
    t = seat(rules)
    t.gm("set", who="Kira", fields="morality=31 conflict=2")
    t.gm("start", roll="LL,LL,100")
    return t


def test_an_offer_arrives_privately_with_its_price_and_the_channel_hears_the_outcome(seat, discord, host):
    t = tempted(seat)
    offered = t.gm("offer", who="Kira", move="theft", note="The *door* would open")
    assert (offered.public, offered.labels(private=True)[:3]) == ("", ["Accept", "Refuse", "Withdraw"])
    host.announce()
    (message,) = t.ben.inbox
    assert f"Kira: “The *door* would open” · Theft\n• Accept: {PRICE}" in text_of([message])
    assert list(buttons_of(message)) == ["Accept", "Refuse"]
    assert "Theft" not in t.cat("show").private + t.cat("log").private + t.ben("show", share=True).public
    assert "Conflict 2 → 4" in t.ben.press(message, "Accept").private
    host.announce()
    assert "Kira: Theft" in heard(discord)
    assert (buttons_of(message), t.cat.inbox, "door" in heard(discord)) == ({}, [], False)
    assert t.game("log")["entries"][-1]["author"] == "Ben (player)"
    assert "answered already" in t.gm.press(offered, "Accept").private
    assert (t.game["Kira"]["conflict"], heard(discord).count("Kira: Theft")) == (4, 1)


def test_an_offer_from_elsewhere_is_refused_after_a_restart(seat, discord, host):
    t = tempted(seat)
    t.game("offer Kira murder --note Power")
    host.announce()
    (message,) = t.ben.inbox
    host.restart()
    t.ben.press(message, "Refuse")
    host.announce()
    assert "Kira: refuses a temptation" in heard(discord)
    assert t.game("story Kira")["temptations"] == {"accepted": 0, "refused": 1}
    assert "Murder" not in heard(discord)


def test_a_prepared_move_is_offered_and_one_who_no_longer_plays_cannot_answer(seat, host):
    t = tempted(seat)
    assert t.gm.press(t.gm("do", who="Kira", move="theft", prepare=True), "Offer 1").public == ""
    host.announce()
    (message,) = t.ben.inbox
    t.gm("unlink", player=t.ben)
    assert "no longer play" in t.ben.press(message, "Accept").private
    assert t.game["Kira"]["conflict"] == 2


def test_the_gm_is_told_of_a_player_who_takes_no_direct_messages(seat, discord, host):
    t = tempted(seat)
    discord.closed_users.add(t.ben.id)
    before = heard(discord)
    t.gm("offer", who="Kira", move="theft")
    host.announce()
    assert "Ben takes no direct messages" in text_of(t.gm.inbox)
    assert heard(discord) == before
    assert "Kira: Theft" in t.ben.press(t.ben("show"), "Accept").public
    host.announce()
    assert len(t.gm.inbox) == 1


def test_the_price_comes_before_a_pip_and_a_dark_call(seat):
    t = tempted(seat)
    rolled = t.gm("do", who="Kira", move="force-roll", arguments="dice=1", roll="DD")
    assert "chance of falling tonight goes from none to 2 in 10" in t.ben.press(rolled, "My view").private
    assert "chance" not in rolled.public + t.cat.press(rolled, "My view").private
    t.gm("unbind")
    t = seat("5e", "wisdom=16 level=4 destiny=5 force_energy=8 force_sensitive=true")
    t.gm("start")
    price = "Your chance of becoming tempted tonight goes from none to"
    assert price in t.ben("moves", who="Kira").private
    choice = t.ben.choices("do", who="Kira", move="dark-fortune")[0]["name"]
    assert choice.endswith("Dark Side Score +1 and Destiny −1. Becoming tempted tonight: none to certain.")
    preview = t.ben("do", who="Kira", move="dark-fortune", dry_run=True)
    assert (price in preview.private, preview.public, t.game("show")["revision"]) == (True, "", 3)


def test_a_player_throws_their_own_closing_die_and_a_fall_is_a_headline(seat, discord, host):
    t = tempted(seat, "ffg player_dice=true dice=ask")
    t.gm("do", who="Kira", move="theft")
    t.gm("do", who="Dax", move="lie")
    ended = t.gm("end", rolls="players")
    assert {"Kira: Roll", "Dax: Roll"} <= set(ended.labels(private=True))
    host.announce()
    (message,) = t.ben.inbox
    assert "Your chance of falling is 2 in 10" in text_of([message])
    assert "Morality 31 → 28" in t.ben.press(t.ben.press(message, "Roll"), "1").private
    host.announce()
    assert "Kira: light → DARK" in heard(discord)
    posts = [
        one["embeds"][0]["description"] for one in discord.messages if not one["only_for"] and one["embeds"]
    ]
    assert "\n## ★ Kira: light → DARK\nFallen to the dark side" in posts[-1]
    assert "28" not in posts[-1]
    opened = t.gm("start", roll="5,L,L,100")
    assert "Dax: makes the closing roll" in opened.public and "Game session 2 begins" in opened.public
    assert (t.game["Dax"]["morality"], heard(discord).count("DARK")) == (58, 1)


def test_a_player_writes_an_emotion_and_plays_it(seat):
    t = seat()
    t.ben("set", who="Kira", fields="weaknesses=Anger")
    assert t.ben.values("do", who="Kira", move="moment", arguments="emotion=") == ["emotion=Anger"]
    assert "emotion=Anger" not in t.cat.values("do", who="Kira", move="moment", arguments="emotion=")
    t.ben("do", who="Kira", move="moment", arguments="emotion=anger")
    assert t.game("story Kira")["emotions"]["Anger"]["count"] == 1
