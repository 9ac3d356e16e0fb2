"""Play, through the real discord.py client."""

import re

import pytest

from gloam.bot.commands import COMMANDS, SHARED
from gloam.campaign.request import VERBS
from gloam.campaign.service import CampaignService
from gloam.rules.house import find_rules, playable_rules
from tests.bot.people import buttons_of
from tests.support import ROOT, Game


def test_a_game_session_with_a_gm_and_two_players(host, new):
    game = new("ffg")
    gm, ben, cat = host.person(1, "Ana"), host.person(2, "Ben"), host.person(3, "Cat")
    assert "with Ana as GM" in gm("bind", code=host.code(game)).public
    gm("add", name="Kira Vesh", fields='morality=32 weaknesses="Cold anger"')
    gm("add", name="Dax")
    assert gm("link", player=ben, who="kira").public == "Ben plays Kira Vesh."
    gm("link", player=cat, who="Dax")

    opened = gm("start", roll="LL,D,50")
    assert "Destiny pool: 2 light, 1 dark" in opened.public
    assert "light turns dark" in cat.press(opened, "Spend light Destiny").public

    deed = gm("do", who="Kira", move="coercion", note="The dockmaster")
    assert deed.public == "Kira Vesh: Coercion or violent threats\n“The dockmaster”\nEntry 5 · Ana (GM)"
    assert "+2 → Conflict 0 → 2" in deed.private
    assert "🟥🟥🟥🔘🟦🟦🟦🟨🟨🟨 Morality 32\n3 Morality from falling" in deed.private
    assert "Conflict 0 → 2" in ben.press(deed, "My view").private

    proposal = ben("do", who="Kira", move="theft", arguments="amount=3", note="The speeder")
    assert game["Kira Vesh"]["conflict"] == 2
    assert "Theft (amount 3)\n“The speeder”" in gm.press(proposal, "Read it").private
    assert "Kira Vesh: Theft" in gm.press(proposal, "Approve 1").public

    gm("do", who="Dax", move="murder")
    assert "Entry 7 is taken back." in gm("undo").public
    gm("next", clock="scene")
    closed = gm("end", roll="1")

    assert "★ Kira Vesh: light → DARK" in closed.public
    assert (game["Kira Vesh"]["morality"], game["Dax"]["conflict"], game["table"]["scene"]) == (28, 0, 2)
    assert game["Kira Vesh"]["weaknesses"] == ["Cold anger"]
    assert "Morality 28" in ben("show").private
    assert "Coercion" in cat("log", who="Kira").private
    assert "Kira Vesh: light → DARK" in gm("recap", share=True).public
    assert game("verify")["ok"]


def test_each_entry_keeps_its_author_and_a_link_to_where_it_was_made(seat):
    t = seat()
    deed = t.gm.but(channel=555, parent=101)("do", who="Kira", move="lie")
    proposal = t.ben("do", who="Kira", move="lie")
    source = proposal.with_button("Approve 1")["id"]
    t.gm.press(proposal, "Approve 1")
    links = [
        f"https://discord.com/channels/100/555/{deed.interaction.payload['id']}",
        f"https://discord.com/channels/100/101/{source}",
    ]
    assert [(e["author"], e["link"]) for e in t.game("log")["entries"][-2:]] == [
        ("Ana (GM)", x) for x in links
    ]
    assert f"[Entry 3]({links[0]})" in t.ben("log").messages(private=True)[0]["embeds"][0]["description"]


def test_characters_and_clocks_are_edited(seat):
    t = seat()
    t.gm("set", who="Kira", fields="morality+=5 conflict=2")
    t.gm("rename", who="Kira", name="Darth Vesh")
    t.gm("start", absent="Dax", same_scene=True, roll="L,1")
    assert t.game["Dax"]["absent"]
    t.gm("arrive", who="Dax", roll="DD")
    t.gm("next", clock="month", for_="Dax")
    t.gm("retire", who="Dax")
    assert t.game("show")["retired"] == ["Dax"]
    t.gm("retire", who="Dax", back=True)
    t.gm("rules", settings="die=8")
    assert "Morality 55" in t.ben("show", who="Darth").private
    assert "die = 8" in t.gm("rules").private
    assert "next month for=Dax" in [entry["command"] for entry in t.game("log")["entries"]]
    assert (t.game["table"]["destiny_dark"], t.game("show")["retired"]) == (2, [])


def test_corrections_are_previewed_made_and_told_to_the_channel(seat):
    t = seat()
    t.game.play("do Kira lie\ndo Kira theft")
    preview = t.gm("amend", entry=3, command="do Dax murder", dry_run=True)
    assert ("Conflict 3 → 2" in preview.private, preview.public, t.game["Dax"]["conflict"]) == (True, "", 0)
    assert "Entry 3 now reads:\nDax: Murder" in t.gm.press(preview, "Record it").public
    assert "Entry 4 is taken back." in t.gm("void", entry=4).public
    assert "Entry 4 now reads:\nKira: Theft" in t.gm("undo").public
    assert "Entry 4 is taken back." in t.gm("redo").public
    assert "now reads:\nKira: Torture" in t.gm("insert", entry=3, command="do Kira torture").public
    assert (t.game["Kira"]["conflict"], t.game["Dax"]["conflict"]) == (10, 10)


def test_a_preview_is_not_recorded_once_the_campaign_has_moved_on(seat):
    t = seat()
    preview = t.gm("do", who="Kira", move="murder", dry_run=True)
    t.game("do Dax lie")
    assert "This is how it would go now" in t.gm.press(preview, "Record it").private
    assert t.game["Kira"]["conflict"] == 0


def test_a_proposal_is_declined_or_approved_as_another_move(seat):
    t = seat()
    first, _ = t.ben("do", who="Kira", move="lie"), t.cat("do", who="Dax", move="lie")
    assert t.gm("proposals").labels(private=True) == ["Approve 1", "Decline 1", "Approve 2", "Decline 2"]
    assert "Dax" not in t.ben("proposals").private
    message = first.with_button("Decline 1")
    assert t.gm.press(first, "Decline 1").public == "The GM declined proposal 1."
    assert buttons_of(message) == {}
    t.gm("approve", proposal=2, instead="Dax theft amount=3")
    assert (t.game["Kira"]["conflict"], t.game["Dax"]["conflict"]) == (0, 3)


def test_a_forecast_goes_to_the_gm_alone(seat, one_worker):
    t = seat()
    assert "or cruel with the option habits" in t.gm("odds", who="Kira").private
    forecast = t.gm("odds", who="Kira", habits="cruel", sessions=5, vs="die=4")
    assert "Kira (Morality 50, light), over 5 game sessions" in forecast.private
    assert ("Under die=4:" in forecast.private, "Exact" in forecast.private, forecast.public) == (
        True,
        True,
        "",
    )
    assert "Simulated" in t.gm("odds", who="Kira", habits="cruel", sessions=1, simulate=True).private
    assert "Anyone: about" in t.gm("odds", habits="cruel", sessions=2).private
    found = t.gm(
        "tune", want="reckless dark within 12 about 50%; careful dark within 2 at most 1%", vary="die=7,10"
    )
    assert "die=7: " in found.private and "Exact" in found.private and not found.public
    assert t.ben("odds", who="Kira", habits="cruel").private == "Only the GM may use /odds."


@pytest.mark.parametrize(
    ("command", "given", "words"),
    [
        ("do", {"who": "Kiar", "move": "lie"}, "Did you mean Kira?"),
        ("do", {"who": "Kira", "move": "theft", "arguments": "amount=9"}, "from 2 to 3"),
        ("do", {"who": "Kira", "move": "theft", "arguments": 'amount="2'}, "never closed"),
        ("do", {"who": "Kira", "move": "force-roll", "arguments": "dice=2", "roll": "L"}, "is needed"),
        ("void", {"entry": 99}, "/log shows them"),
        ("void", {"entry": 1}, "drop it with the option skip-refused"),
        ("void", {"entry": -1}, "whole number"),
        ("amend", {"entry": 3, "command": "do Kira lie --note x"}, "their own options"),
        ("amend", {"entry": 3, "command": '"rules --file house.toml"'}, "cannot name a file"),
        ("amend", {"entry": 3, "command": "export json"}, "host's shell"),
        ("amend", {"entry": 3, "command": '"do Kira lie --secret"'}, "their own options"),
        ("set", {"who": "Kira", "fields": " "}, "The option fields is empty"),
        ("log", {"last": -1}, "The option last cannot be"),
        ("do", {"who": "Kira", "move": "lie", "note": "x" * 5000}, "The note"),
        ("recap", {"session": 4}, "no game session 4"),
        ("odds", {"who": "Kira", "habits": "cruel", "sessions": 0}, "whole number"),
    ],
)
def test_a_refusal_is_private_and_changes_nothing(seat, command, given, words):
    t = seat()
    t.game("do Kira lie")
    seen = t.gm(command, **given)
    assert words in seen.private
    assert (seen.public, t.game("show")["revision"]) == ("", 3)


def test_every_verb_of_play_is_a_slash_command():
    assert VERBS.keys() - SHARED.keys() == {"verify", "propose"}  # /do proposes


def test_the_manual_lists_every_command():
    manual = (ROOT / "docs" / "discord.md").read_text(encoding="utf-8")
    listed = re.findall(r"`/(\w+)`", "".join(re.findall(r"^\| `/[^|]*", manual, re.MULTILINE)))
    assert sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize("rules", [house.name for house in playable_rules()])
def test_every_rule_set_is_played_and_drawn(host, tmp_path, rules):
    with CampaignService.create_demo(tmp_path / "demo.gloam", find_rules(rules)) as service:
        game, gm = Game(service), host.person(1, "Ana")
        gm("bind", code=host.code(game))
        before = game("show")
        name = next(iter(before["characters"]))
        assert name in gm("show", share=True).public
        assert f"{name} · {before['characters'][name]['stage']}" in gm("show", who=name).private
        assert "Entry" in gm("log", last=0, all=True).private
        assert f"Standings\n• {name} · " in gm("recap").private
        assert "players_see = " in gm("rules").private
        assert gm("destiny").labels(private=False) == [
            f"Spend {p['label']}" for p in before["piles"] if p["count"]
        ]
        moves = [move for move in game(["moves", name])["moves"] if move["allowed"]]
        assert gm.values("do", who=name, move="") == [move["name"] for move in moves][:25]
        assert moves[0]["label"] in gm("moves", who=name).private

        def made(move):
            needed = " ".join(f"{one['name']}=1" for one in move["arguments"] if one["required"])
            return gm("do", who=name, move=move["name"], **({"arguments": needed} if needed else {})).public

        assert any(map(made, moves))
        assert game("show")["revision"] == before["revision"] + 1


def test_a_sanity_loss_is_offered_and_typed_as_the_game_writes_it(seat):
    t = seat("sanity")
    assert "loss=1/1d6" in t.gm.values("do", who="Kira", move="horror", arguments="loss=1/")
    horror = t.gm("do", who="Kira", move="horror", arguments="1/1d6", roll="90,4")
    assert "Sanity roll (1/1d6): 90 against 50, fails" in horror.private
    assert t.game["Kira"]["sanity"] == 46
