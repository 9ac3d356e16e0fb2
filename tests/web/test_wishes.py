"""Finding a house rule, and the forecast of the party, in a browser."""

import re

from playwright.sync_api import expect

from tests.web.screens import PHONE
from tests.web.test_forecast import finished


def test_one_tap_on_the_heat_map_changes_the_rules_on_every_screen(new, serve, screen):
    server = serve(game := new())
    gm, other = screen(server.link()), screen(server.link(), PHONE)
    for one in (gm, other):
        one.go("Rules")
        one.page.get_by_role("link", name="Find a house rule").click()
        expect(one.page.locator(".heat")).to_be_visible()
        one.check_accessible()
    gm.tap("Die 8, Start 45", gm.page.locator(".heat"))
    assert [game("rules")["settings"][name] for name in ("die", "start")] == [8, 45]
    expect(other.page.get_by_role("button", name="In force")).to_contain_text("Die 8, Start 45")

    gm.page.get_by_label("Setting 1", exact=True).select_option("die")
    gm.page.get_by_label("Values to try for setting 1").fill("10 to 12")
    gm.tap("Search")
    expect(gm.page.locator(".chart.lines")).to_be_visible()
    expect(gm.page.locator("#outcome .notice")).to_contain_text("No candidate meets “reckless dark within 12")
    gm.page.get_by_label("Wish 1: percent").fill("150")
    gm.tap("Search")
    expect(gm.page.locator("#outcome .problem")).to_contain_text("0 to 100")


def test_a_stage_that_never_lasts_is_forecast_and_can_be_wished_for(new, serve, screen):
    (game := new("humanity"))("add Ana")
    gm = screen(serve(game).link())
    gm.go("Forecast")
    expect(gm.page.locator(".verdicts")).to_be_visible()
    gm.page.get_by_role("link", name="Reckless").click()
    expect(gm.page.locator(".verdicts")).to_contain_text("99.1% within 20 game sessions, but only for part")
    gm.page.get_by_role("link", name="Ask for a story").click()
    gm.page.get_by_label("Wish 1: when it counts").select_option("at any point")
    expect(gm.page.locator("#outcome")).to_contain_text("lost at any point within 12")


def test_a_long_search_shows_progress_and_can_be_stopped(new, serve):
    seat = serve(new(), constants={"web.forecast.waiting.PATIENCE": 0.05}).seat()
    wish = {"habits.1": "reckless", "stage.1": "dark", "within.1": 500, "how.1": "about", "percent.1": 50}
    vary = {"vary.1": "die", "values.1": "4..60", "vary.2": "paragon_at", "values.2": "40..80"}
    (stop,) = re.findall(r'hx-post="(wishes-stop[^"]+)"', seat.post("wishes", data=wish | vary).text)
    assert "was stopped" in finished(seat, seat.post(stop).text, "wishes")
    assert seat.get(stop.replace("wishes-stop", "party-news")).status_code == 422


def test_the_party_is_in_one_chart(new, serve, screen):
    (game := new()).campaign.run("add Kira\nadd <b>Dax</b>")
    gm = screen(serve(game).link())
    gm.go("Forecast")
    gm.page.get_by_role("link", name="The whole party").click()
    gm.page.get_by_label("Reckless").check()
    expect(gm.page.locator(".assumed")).to_contain_text("<b>Dax</b> follows the ready-made reckless habits")
    expect(gm.page.locator(".verdicts")).to_contain_text("An estimate")
    expect(gm.page.locator(".chart.lines > svg polyline")).to_have_count(3)
    gm.check_accessible()
