"""The GM's forecast page, from a real server."""

import json
import re

import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from gloam.campaign.service import CampaignService
from gloam.odds.wording import chance_in_words
from gloam.rules.house import playable_rules
from gloam.web.forecast.chart import MOST_COLUMNS, fan_of, layers_of
from tests.odds.test_campaign import THREE_EVENINGS
from tests.support import Game, as_json, forecast
from tests.web.screens import LAPTOP, PHONE
from tests.web.serving import give
from tests.web.test_forecast_form import SHELL

HTMX = {"HX-Request": "true"}
THEFT = {"act.1.1.2": "theft", "with.1.1.2.theft.amount": 3}
LONG = {"sessions": 1000, "setting": ["die", "ceiling"], "value.die": 1000, "value.ceiling": 100_000}


@pytest.fixture
def game(new):
    game = new()
    game.play(THREE_EVENINGS)
    return game


def begin(seat, **fields):
    form = {"name": "Kira", "weight.1.1": 1, "act.1.1.1": "lie", "sessions": 5, **fields}
    return seat.post("forecast", data=form, headers=HTMX).text


def pick(page, group, label):
    """Picks a move or a setting, and waits for its own fields."""
    picked = page.get_by_role("group", name=group)
    picked.get_by_role("combobox").first.select_option(label=label)
    expect(picked.locator(".field").first).to_be_visible()
    return picked


def job_in(html):
    return re.search(r"job=(\w+)", html)[1]


def finished(seat, html, page="forecast"):
    while "<progress" in html:
        html = seat.get(f"{page}-news", params={"job": job_in(html)}, headers=HTMX).text
    return html


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_gm_adjusts_habits_compares_rules_and_downloads(game, serve, screen, size):
    gm = screen(serve(game).link(), size)
    page = gm.page
    gm.go("Forecast")
    expect(page.locator(".fan circle")).to_have_count(4)
    expect(page.locator(".verdicts")).to_contain_text("5.5 Conflict")
    page.get_by_text("Adjust the habits").click()
    theft = page.get_by_role("group", name="Step 1, way 1, move 2")
    expect(theft.locator("option:checked")).to_have_text("Theft")
    expect(theft.get_by_label("Amount")).to_have_value("3")

    gm.tap("Add a step")
    pick(page, "Step 2, way 1, move 1", "Murder")
    pick(page, "Step 2, way 1, move 2", "Torture")
    expect(page.locator(".verdicts li").first).to_contain_text("Even odds within 2;")
    gm.tap("Add a way to step 2")
    expect(page.locator(".verdicts li").first).not_to_contain_text("Even odds within 2;")
    gm.tap("Remove step 2, way 2")
    expect(page.locator(".verdicts li").first).to_contain_text("Even odds within 2;")

    page.get_by_label("Small die").check()
    expect(page.get_by_role("row", name="Break-even Conflict")).to_have_text(re.compile(r"5\.5\s*2\.5"))
    expect(page.locator(".fan > svg .course-1")).to_have_count(1)
    pick(page, "Other setting 1", "Die").get_by_label("Value").fill("8")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Your rules")).to_have_text(re.compile(r"Small die\s*Die 8"))
    expect(page.get_by_role("row", name="Break-even Conflict")).to_contain_text("4.5")
    page.get_by_role("checkbox", name="Cruel").check()
    expect(page.get_by_role("columnheader", name="The ready-made cruel habits")).to_be_visible()
    expect(page.locator(".fan figcaption")).to_contain_text("expect about the line")
    page.get_by_text("The numbers", exact=True).click()
    for _ in range(2):
        gm.check_accessible()
        page.locator("[data-theme-switch]").dispatch_event("click")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download JSON").click()
    reply = json.loads(download.value.path().read_text())
    assert reply["habits"]["steps"][1] == [{"do": ["murder", "torture"], "weight": 1}]
    assert reply["versus"][0]["rules"] == "Small die"


def test_the_chart_follows_play(game, serve, screen):
    server = serve(game)
    gm = screen(server.link())
    gm.go("Forecast")
    expect(gm.page.locator(".fan circle").last).to_have_text("Now: 57, light")
    give(server.api(), "set Kira morality=20")
    expect(gm.page.locator(".fan circle").last).to_have_text("Now: 20, dark")


def test_learnt_habits_follow_play_until_the_gm_adjusts_them(new, serve, screen):
    game = new()
    gm = screen(serve(game).link())
    page, outcome = gm.page, gm.page.locator("#outcome")
    gm.go("Forecast")

    def evening(deed):
        game.play(f"start --roll L,1\ndo Kira {deed}\nend --roll 10")

    def agrees(habits=None):
        dark = chance_in_words(forecast(game.service, "Kira", habits=habits).sessions[-1].ever["dark"])
        expect(outcome.locator(".verdicts .dark b")).to_have_text(dark, ignore_case=True)
        return dark

    game("add Kira")
    agrees("careful")
    evening("theft")
    evening("murder")
    before = agrees()
    expect(page.locator(".notice")).to_have_count(0)
    evening("murder amount=14")
    assert agrees() != before
    expect(page.locator("#origin")).to_contain_text("last 3 game sessions")
    expect(page.locator(".way")).to_have_count(3)

    page.get_by_text("Adjust the habits").click()
    page.get_by_label("Step 1, way 1: How often").fill("7")
    evening("lie")
    expect(outcome.locator(".fan circle")).to_have_count(5)
    expect(outcome).to_contain_text("as you adjusted them")
    expect(page.get_by_label("Step 1, way 1: How often")).to_have_value("7")
    expect(page.locator(".way")).to_have_count(3)


def test_too_many_states_bring_an_estimate_which_shows_progress_and_can_be_stopped(new, serve, screen):
    game = new("marks")
    game('add "<i>Mord</i>"')
    gm = screen(serve(game).link(), PHONE)
    page, outcome = gm.page, gm.page.locator("#outcome")
    gm.go("Forecast")
    expect(page.get_by_role("heading", level=1)).to_have_text("Where <i>Mord</i> is heading")
    expect(page.locator(".notice")).to_contain_text("too few to learn habits from")
    page.get_by_text("Adjust the habits").click()
    gm.tap("Add a step")
    pick(page, "Step 3, way 1, move 1", "Light karma")
    page.get_by_label("Exact").check()
    page.get_by_label("Game sessions ahead").fill("1000")
    page.keyboard.press("Enter")
    expect(outcome).to_contain_text("too many ways to count exactly")
    page.get_by_label("Exact").uncheck()
    expect(outcome.get_by_role("progressbar")).to_have_attribute("value", re.compile("[1-9]"))
    gm.check_accessible()
    outcome.get_by_role("button", name="Stop").click()
    expect(outcome).to_contain_text("was stopped")
    page.get_by_label("Game sessions ahead").fill("100")
    page.get_by_label("The number to chart").select_option("dark")
    expect(outcome).to_contain_text("Simulated, not exact: 2,000 runs")
    expect(outcome.locator(".fan figcaption")).to_contain_text("Dark")


def test_downloads_are_the_forecast_that_the_library_gives(game, serve):
    seat = serve(game).seat()
    html = finished(seat, begin(seat, **{"weight.1.1": 2, "weight.1.2": 1, **THEFT}))
    job = {"job": job_in(html)}
    expected = as_json(forecast(game.service, "Kira", sessions=5))["sessions"]
    found = seat.get("forecast.json", params=job).json()["sessions"]
    assert [one["stage"] for one in found] == [pytest.approx(one["stage"]) for one in expected]
    assert len(seat.get("forecast.csv", params=job).text.splitlines()) == 1 + 5
    assert 'do = ["lie", "theft amount=3"]' in seat.get("habits.toml", params=job).text
    assert seat.get("forecast.csv", params={"job": "gone"}).status_code == 422


def test_the_table_answers_while_a_forecast_runs_and_a_new_one_replaces_it(game, serve):
    server = serve(game, constants={"web.forecast.waiting.PATIENCE": 0.05})
    seat = server.seat()
    job = {"job": job_in(begin(seat, **LONG))}
    assert give(server.api(), "do Kira lie").json()["ok"]
    assert "<progress" in seat.get("forecast-news", params=job).text
    assert "Download CSV" in finished(seat, begin(seat))
    assert "was stopped" in seat.get("forecast-news", params=job).text


def test_a_mistake_is_shown_as_text_where_the_chart_would_be(game, serve):
    seat = serve(game).seat()
    mistakes = [
        ({"act.1.1.1": "<script>"}, "no longer have “&lt;script&gt;"),
        ({"act.1.1.1": "conflict"}, "Fill in “Amount” of “Another deed”"),
        (THEFT | {"with.1.1.2.theft.amount": "x"}, "Theft: “Amount” cannot be"),
        ({"weight.1.1": "many"}, "“How often” cannot be"),
        ({"weight.1.1": 0}, "Put “How often” above 0"),
        ({"times.1.1.1": 0}, "“Times” cannot be"),
        ({"setting": "dark_at", "value.dark_at": "x"}, "“Dark at” cannot be"),
        ({"setting": "dark_at", "value.dark_at": "90"}, "“Dark at”"),
        ({"setting": "deeds.lie.amount", "value.deeds.lie.amount": "-"}, "“Lying for gain: amount”"),
        ({"sessions": 1001}, "from 1 to 1,000"),
        ({"vs": "campaign.toml"}, "no rule set"),
        ({"assume.trigger_chance": "2"}, "a chance from 0 to 1"),
        ({"name": "Nobody"}, "no name"),
    ]
    for fields, cause in mistakes:
        html = finished(seat, begin(seat, **fields))
        assert cause in html
        assert not SHELL.findall(Markup(html).striptags())


def test_forecasts_are_for_the_gm_alone(game, serve):
    server = serve(game)
    job = {"job": job_in(begin(server.seat()))}
    for token in (server.token("Kira"), server.token(role="viewer")):
        seat = server.seat(token)
        assert "Forecast" not in seat.get("./").text
        for path in ("forecast", "forecast-news", "forecast.csv", "forecast.json", "habits.toml"):
            assert seat.get(path, params=job).status_code == 403
        for path in ("forecast", "forecast-rows", "forecast-settings", "forecast-stop"):
            assert seat.post(path, params=job).status_code == 403


def test_an_empty_campaign_says_what_to_do(new, serve):
    assert "no one to forecast yet" in serve(new()).seat().get("forecast").text


def test_the_fan_starts_where_the_history_ends(game):
    fan = fan_of(forecast(game.service, "Kira", habits="cruel", sessions=2))
    assert [(point.x, point.score) for point in fan.past] == [(0, 60), (25, 60), (50, 57), (50, 57)]
    start, *_, end = fan.medians[0].split()
    assert start == fan.outer.split()[0] == f"50.00,{fan.past[-1].y:.2f}"
    assert end.startswith("100.00,")
    assert float(end.split(",")[1]) > fan.past[-1].y


@pytest.mark.parametrize("house", playable_rules(), ids=lambda house: house.name)
def test_every_rule_set_is_drawn_within_its_frame(tmp_path, house, effort):
    CampaignService.create_demo(tmp_path / "demo.gloam", house).close()
    with CampaignService(tmp_path / "demo.gloam") as service:
        name = next(iter(Game(service)("show")["characters"]))
        for sessions in (1, effort(250, 250, quick=MOST_COLUMNS + 1)):
            few = effort({}, {}, quick={"simulate": True, "runs": 20})
            report = forecast(service, name, habits="reckless", sessions=sessions, **few)
            fan, stack = fan_of(report), layers_of(report)
            outlines = " ".join([fan.outer, *fan.medians, *(layer.outline for layer in stack.layers)])
            assert all(0 <= float(place) <= 100 for place in re.split("[ ,]", outlines))
            assert sum(zone.height for zone in fan.zones) == pytest.approx(100, abs=0.1)


def test_a_table_that_counts_months_is_forecast_in_months(new, serve, screen):
    game = new("battlezone")
    game.play("add Tal knowledge=30\ndo Tal offence\nnext month")
    gm = screen(serve(game).link())
    page, outcome = gm.page, gm.page.locator("#outcome")
    gm.go("Forecast")
    expect(page.locator(".notice")).to_contain_text("finished 1 month")
    game("next month")
    expect(outcome).to_contain_text("Tal's last 2 months")
    expect(page.get_by_label("Months ahead")).to_have_value("20")
    page.get_by_text("Adjust the habits").click()
    page.get_by_label("Step 1, way 1: How often").fill("7")
    page.get_by_role("button", name="Forecast", exact=True).click()
    expect(outcome).to_contain_text("as you adjusted them")
    expect(outcome).to_contain_text("within 20 months")
