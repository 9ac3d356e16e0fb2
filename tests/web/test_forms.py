"""The forms beyond one field at a time: several changes at once, slips, and changes made meanwhile."""

import json
import re

import pytest
from playwright.sync_api import expect

from gloam.rules.house import example_ids, parse_house_rules, playable_rules
from gloam.rules.in_force import in_force
from tests.web.screens import PHONE


@pytest.fixture
def game(new):
    game = new("ffg trigger=off")
    game.play("add Kira \n add Dax")
    return game


def test_edit_shows_the_cards_numbers_and_saves_the_name_with_the_fields(new, serve, screen):
    game = new("d20")
    game.play("add Lio wisdom=14 dark_points=23 \n add Vex")
    gm = screen(serve(game).link())
    gm.tap("Edit Lio")
    expect(gm.dialog.get_by_label("Dark points")).to_have_value("3")
    gm.dialog.get_by_label("Dark points").fill("5")
    gm.dialog.get_by_label("Name").fill("Vex")
    gm.tap("Save")
    expect(gm.toast).to_contain_text("is taken")
    gm.dialog.get_by_label("Name").fill("Darth Lio")
    gm.dialog.get_by_label("Light points").fill("1")
    gm.tap("Save")
    expect(gm.toast).to_contain_text("nobody holds points of both sides")
    assert game("show")["revision"] == 2
    gm.dialog.get_by_label("Light points").fill("0")
    gm.tap("Save")
    assert (game["Darth Lio"]["dark_strength"], game["Darth Lio"]["dark_points"]) == (2, 5)
    gm.tap("Edit Vex")
    gm.dialog.get_by_label("Name").fill("Darth Vex")
    gm.dialog.get_by_label("Dark points").fill("60")
    gm.tap("Save")
    gm.shows("Darth Vex")
    gm.dialog.locator("footer button").first.press("Enter")
    expect(gm.card("Darth Vex")).to_contain_text("tainted", ignore_case=True)


@pytest.mark.parametrize("edit", ["dark_points+=1", "dark_points+=9", "dark_points=25", "dark_points-=4"])
def test_a_total_that_was_set_as_asked_draws_no_remark(new, edit):
    game = new("d20")
    game("add Lio wisdom=14 dark_points=23")
    assert [line for line in game(f"set Lio {edit}")["lines"] if ", not " in line] == []


def test_edit_and_the_clocks_overwrite_nothing_that_changed_meanwhile(game, serve, screen):
    gm = screen(serve(game).link())
    gm.tap("Edit Kira")
    for name, value in (("Name", "Vesh"), ("Morality", "55"), ("Conflict", "2")):
        gm.dialog.get_by_label(name, exact=name != "Name").fill(value)
    game("set Kira morality+=10 harmony=1")
    gm.tap("Save")
    gm.shows("“Morality” became 60 while this was open, and you had put 55. Nothing was saved.")
    assert (game["Kira"]["morality"], game["Kira"]["conflict"]) == (60, 0)
    gm.check_accessible()
    gm.tap("Save")
    assert [game["Vesh"][name] for name in ("morality", "conflict", "harmony")] == [60, 2, 1]

    gm.tap("More about the clocks")
    gm.dialog.get_by_text("Correct the table's numbers").click()
    gm.dialog.get_by_label("Scene", exact=True).fill("5")
    gm.dialog.get_by_label("Month", exact=True).fill("7")
    game("set table scene=3")
    gm.tap("Save")
    gm.shows("“Scene” became 3")
    gm.tap("Save")
    assert (game["table"]["scene"], game["table"]["month"]) == (3, 7)


@pytest.mark.parametrize("hears", [True, False])
def test_rules_overwrite_nothing_that_changed_meanwhile(game, serve, screen, hears):
    gm = screen(serve(game).link())
    if not hears:
        gm.page.route(re.compile(r"/(live|news)\b"), lambda route: route.abort())
    gm.go("Rules")
    gm.page.get_by_label("Start", exact=True).fill("55")
    gm.page.get_by_label("Dark at").fill("35")
    game("rules dark_at=33")
    if not hears:
        gm.tap("Save the changes")
        expect(gm.toast).to_contain_text("“Dark at” became 33")
    expect(gm.page.get_by_label("Dark at")).to_have_value("33")
    gm.tap("Save the changes")
    assert [game("rules")["settings"][name] for name in ("start", "dark_at")] == [55, 33]


@pytest.mark.parametrize(
    ("rules", "path", "fields", "says"),
    [
        ("battlezone", "edit", {"new.field.skills": "Lore"}, "has no count"),
        ("battlezone", "edit", {"new.field.skills.count": "3"}, "has no name"),
        ("ffg", "rules", {"new.field.deeds": "Lie", "new.field.deeds.amount": "9"}, "already"),
        ("marks", "rules", {"new.field.deeds": "Self defense", "new.field.deeds.amount": "9"}, "already"),
        ("ffg", "rules", {"new.field.deeds": "Gloat"}, "needs “Amount”"),
    ],
)
def test_an_addition_is_never_dropped_and_overwrites_nothing(new, serve, rules, path, fields, says):
    game = new(rules)
    game("add A knowledge=9" if rules == "battlezone" else "add A")
    shown = json.dumps(game("rules")["settings"] if path == "rules" else game["A"])
    form = {"who": "A", "shown": shown, **fields}
    answer = serve(game).seat().post(f"act-{path}", data=form, headers={"HX-Request": "true"})
    assert says in answer.text and game("show")["revision"] == 1


def test_a_tracks_rules_change_and_go_back_to_the_standard_ones(new, serve, screen):
    game = new("saga")
    standard = game("rules")["settings"]
    gm = screen(serve(game).link(), PHONE)
    gm.go("Rules")
    gm.page.locator("summary", has_text="Sensitive to the Force").click()
    gm.page.get_by_label("Remove Sensitive to the Force").check()
    atone = gm.page.locator("details", has=gm.page.get_by_label("Remove Atone"))
    atone.get_by_text("Atone", exact=True).click()
    atone.get_by_text("Cost", exact=True).click()
    atone.locator('[name="field.spends.atone.cost.force_points"]').fill("2")
    gm.check_accessible()
    gm.tap("Save the changes")
    settings = game("rules")["settings"]
    assert settings["spends"]["atone"]["cost"] == {"force_points": "2"}
    assert list(settings["attributes"]) == ["wisdom", "force_points"]
    expect(gm.page.locator(".page-head")).to_contain_text("the standard rules, with changes of your own.")
    gm.page.get_by_text("From a file").click()
    gm.tap("Back to the standard rules")
    gm.tap("Make this change")
    assert (game("rules")["rules"], game("rules")["settings"]) == ("saga", standard)
    expect(gm.page.locator(".page-head")).to_contain_text("In force: the standard rules.")


def standing(game):
    rules = game("rules")
    found = in_force(rules["rules"], rules["base"], rules["settings"])
    return found.standard, [one.id for one in found.examples], found.own_changes


@pytest.mark.parametrize("rules_id", [*(one.name for one in playable_rules()), *example_ids()])
def test_shipped_rules_are_known_for_what_they_are_and_download_under_their_name(new, rules_id):
    game = new(f"{rules_id} dice=ask")
    standard, holding, own_changes = standing(game)
    assert (holding or [standard], own_changes) == ([rules_id], False)
    rules = game("rules --template")
    assert parse_house_rules(rules["template"], f"{rules['base']}.toml").name == rules["rules"]


def test_a_house_rule_is_in_force_only_while_its_settings_are(new):
    game = new("ffg")
    game.play("rules --file small-die \n rules --file fear")
    assert standing(game) == ("ffg", ["fear", "small-die"], False)
    game("rules die=6")
    assert standing(game) == ("ffg", ["fear"], True)


def test_arriving_on_a_characters_page_asks_for_real_dice(game, serve, screen):
    game("start absent=Dax")
    gm = screen(serve(game).link())
    gm.page.locator("#real-dice").check()
    gm.page.goto(re.sub(r"[^/]*$", "character?name=Dax", gm.page.url, count=1))
    gm.tap("Dax arrives")
    expect(gm.dialog.locator('[name="face"]').first).to_be_visible()
    assert game["Dax"]["absent"] is True
