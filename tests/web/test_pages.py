"""The GM's other work, and what must hold, in Chromium."""

import pytest
from playwright.sync_api import expect

from gloam import Campaign
from tests.web.screens import PHONE


@pytest.fixture
def game(new):
    game = new("ffg trigger=off")
    game.play("add Kira\nadd Dax")
    return game


def test_from_an_empty_folder_to_a_first_deed_by_keyboard(serve, screen, tmp_path):
    gm = screen(serve().said["link"])
    keys = gm.page.keyboard
    gm.check_accessible()
    gm.page.get_by_label("The campaign's name").fill("Embers")
    with gm.page.expect_navigation():
        keys.press("Enter")
    gm.check_accessible()
    gm.press("Add a character")
    expect(gm.dialog.get_by_label("Name")).to_be_focused()
    gm.check_accessible()
    keys.type("Kira")
    keys.press("Tab")
    keys.type("44\n")
    gm.press("Deed or move for Kira")
    gm.dialog.get_by_label("Note").press("Enter")
    gm.press("Torture")
    expect(gm.toast).to_contain_text("Conflict 0 → 10")
    expect(gm.page.get_by_role("button", name="Deed or move for Kira")).to_be_focused()
    keys.type("/do Kira li")
    expect(gm.page.locator("#hints option")).to_have_attribute("value", "do Kira lie")
    keys.type("e\n")
    expect(gm.page.locator("#command")).to_have_value("")
    with Campaign.open(tmp_path / "Embers.gloam") as campaign:
        kira = campaign.show().characters["Kira"]
    assert (kira["morality"], kira["conflict"]) == (44, 11)
    gm.go("Campaigns")
    gm.page.get_by_label("Soul marks for any d20 game").check()
    with gm.page.expect_navigation():
        gm.page.get_by_role("button", name="Load a demo").click()
    expect(gm.page.locator(".brand")).to_contain_text("Light, Grey and Dark")


def test_corrections_are_previewed_and_then_made(game, serve, screen):
    game.play("start --roll L,L\ndo Kira lie\nend --roll 6")
    gm = screen(serve(game).link())
    gm.go("History")
    gm.check_accessible()
    gm.tap("Amend", gm.page.locator("#entry-4"))
    gm.tap("Change its details")
    gm.shows("Lying for gain")
    gm.tap("Close")
    gm.tap("Amend", gm.page.locator("#entry-4"))
    gm.tap("Pick the right deed")
    gm.tap("Theft: 3")
    gm.shows("Morality 55 → 53")
    gm.check_accessible()
    assert game["Kira"]["morality"] == 55
    gm.tap("Make this change")
    expect(gm.page.locator("#entry-4")).to_contain_text("Theft")

    gm.tap("Insert before", gm.page.locator("#entry-5"))
    gm.dialog.get_by_text("Type a command instead").click()
    gm.dialog.get_by_label("The command").fill("do Dax coercion")
    gm.tap("Try this command")
    gm.dialog.get_by_label("Real dice").check()
    gm.tap("Make this change")
    gm.shows("Entry 5, Dax: the d10")
    gm.tap("9", exact=True)
    assert (game["Kira"]["morality"], game["Dax"]["morality"]) == (53, 57)

    gm.tap("Void", gm.page.locator("#entry-2"))
    gm.dialog.get_by_label("that would be refused").check()
    game("next month")
    gm.tap("Make this change")
    gm.shows("The table changed on another screen")
    gm.tap("Cancel")
    gm.tap("Void", gm.page.locator("#entry-4"))
    gm.tap("Make this change")
    assert game["Kira"]["morality"] == 50
    gm.tap("Undo", gm.page.locator("#corner"))
    assert game["Kira"]["morality"] == 53


def test_house_rules_from_an_example_and_from_the_form(game, serve, screen):
    gm = screen(serve(game).link(), PHONE)
    gm.go("Rules")
    gm.tap("Small die")
    gm.tap("Make this change")
    expect(gm.page.get_by_label("Die", exact=True)).to_have_value("4")
    gm.page.get_by_label("Dark at").fill("99")
    gm.tap("Save the changes")
    expect(gm.toast).to_contain_text("must be below “Paragon at”")
    gm.page.get_by_label("Dark at").fill("35")
    game("rules start=60")
    expect(gm.page.get_by_label("Start", exact=True)).to_have_value("60")
    for summary in ("Lying for gain", "Murder", "Add to deeds"):
        gm.page.locator("summary", has_text=summary).click()
    for path, value in (
        ("field.deeds.lie.amount", "2"),
        ("new.field.deeds", "gloat"),
        ("new.field.deeds.amount", "1-3"),
    ):
        gm.page.locator(f'[name="{path}"]').fill(value)
    gm.page.get_by_label("Remove murder").check()
    gm.check_accessible()
    gm.tap("Save the changes")
    settings = game("rules")["settings"]
    amounts = {name: deed["amount"] for name, deed in settings["deeds"].items()}
    assert (settings["die"], settings["dark_at"], settings["start"]) == (4, 35, 60)
    assert (amounts["lie"], amounts["gloat"], "murder" in amounts) == ("2", "1-3", False)
    expect(gm.page.locator('[name="new.field.deeds"]')).to_have_value("")
    gm.tap("Save the changes")
    expect(gm.toast).to_contain_text("Nothing differs")


def test_a_lost_reply_acts_once(game, serve, screen):
    gm = screen(serve(game).link())
    gm.tap("Kira's Conflict: plus one")
    expect(gm.toast).to_contain_text("0 → 1")
    lost = []

    def lose_the_reply(route):
        lost.append(route.fetch().status)
        route.abort()

    gm.page.route("**/act-move", lose_the_reply, times=3)
    gm.tap("Deed or move for Kira")
    gm.tap("Coercion")
    expect(gm.toast).to_contain_text("did not answer")
    gm.tap("Coercion")
    expect(gm.toast).to_contain_text("Conflict 1 → 3")
    assert (lost, game["Kira"]["conflict"], game("show")["revision"]) == ([200] * 3, 3, 4)


def test_an_undo_aimed_at_a_stale_view_is_refused(game, serve, screen):
    gm = screen(serve(game).link())
    gm.tap("Kira's Conflict: plus one")
    game("do Dax torture")
    gm.tap("Undo", gm.toast)
    expect(gm.toast).to_contain_text("nothing was done")
    assert (game["Kira"]["conflict"], game["Dax"]["conflict"]) == (1, 10)


def test_a_phone_catches_up_after_sleep_and_a_restart_until_it_is_revoked(game, serve, screen, gloam):
    server = serve(game)
    phone, awake = screen(server.link(server.token("Kira")), PHONE), screen(server.link())
    score = phone.card("Kira").locator(".score b")
    gloam("set", "Kira", "morality=51")
    expect(score).to_have_text("51")
    phone.page.evaluate("() => { window.sameLoad = true }")
    set_hidden = """value => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    phone.page.evaluate(set_hidden, True)
    game("set Kira morality=52")
    expect(awake.card("Kira").locator(".score b")).to_have_text("52")
    expect(score).to_have_text("51")
    phone.page.evaluate(set_hidden, False)
    expect(score).to_have_text("52")
    server.stop()
    expect(phone.page.locator("#offline")).to_be_visible()
    game("set Kira morality=53")
    server.start()
    expect(score).to_have_text("53")
    expect(phone.page.locator("#offline")).to_be_hidden()
    assert phone.page.evaluate("() => window.sameLoad")
    gloam("invite", "Kira", "--revoke")
    expect(phone.page.get_by_role("heading", name="This link does not open the table")).to_be_visible()
    phone.check_accessible()


def test_a_shared_screen_opens_beside_the_gm_s_in_one_browser(game, serve, screen):
    game("start --roll LL,D")
    gm = screen(serve(game).link())
    gm.go("Players")
    gm.check_accessible()
    gm.tap("New link for Shared screen")
    gm.check_accessible()
    with gm.page.context.expect_page() as opened:
        gm.dialog.get_by_role("link", name="Open it here").click()
    shared = opened.value
    expect(shared.locator(".card")).to_have_count(2)
    assert "#" not in shared.url and shared.locator("main button, .score").count() == 0
    gm.tap("Close")
    gm.tap("Everyone's numbers")
    expect(shared.locator(".score")).to_have_count(2)


def test_any_name_or_note_stays_text_and_still_works(game, serve, screen):
    name = "--<img src=x onerror=alert(1)>, \"Qi'ra” {{ 7*7 }}"
    game(["add", "--", name])
    game(["do", "--note", "</q><script>alert(2)</script>", "--", name, "lie"])
    gm = screen(serve(game).link(), PHONE)
    gm.tap("Conflict: plus one", gm.card(name))
    gm.tap("Deed or move", gm.card(name))
    gm.tap("Coercion")
    expect(gm.page.locator("#latest q")).to_have_text("</q><script>alert(2)</script>")
    assert game(["show", "--", name])["characters"][name]["conflict"] == 4
    assert gm.page.locator("main img, main script, #toast img").count() == 0
    gm.check_accessible()


def test_renaming_retiring_and_bringing_back(game, serve, screen):
    gm = screen(serve(game).link())
    gm.tap("Edit Dax")
    gm.dialog.get_by_label("Name").fill("Darth Vesh")
    gm.tap("Save")
    gm.tap("Edit Darth Vesh")
    gm.tap("Retire")
    gm.tap("leaves")
    gm.page.locator("#retired").get_by_role("link", name="Darth Vesh").click()
    gm.tap("Edit Darth Vesh")
    gm.tap("Bring back")
    assert game["Darth Vesh"]["retired"] is False
    game("rename Darth Dax")
    expect(gm.page.locator("#party .card")).to_have_count(2)


def test_ticking_two_characters_never_acts_on_a_third_named_like_their_list(new, serve, screen):
    game = new("ffg")
    game.play("add A \n add B \n add A,B")
    gm = screen(serve(game).link())
    gm.tap("Deed or move", gm.card("A"))
    gm.dialog.get_by_label("B", exact=True).check()
    gm.tap("Lying for gain")
    assert [game[name]["conflict"] for name in ("A", "B", "A,B")] == [1, 1, 0]
