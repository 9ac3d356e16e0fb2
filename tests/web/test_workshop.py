"""A GM builds a track in the browser."""

import re

from playwright.sync_api import expect

from gloam.rules.house import named_rules, read_house_rules
from gloam.rules.track.arguments import argument
from gloam.rules.track.steps import steps_of
from tests.rules.handwritten import written
from tests.web.screens import PHONE, in_both_browsers

TWO_COLUMNS = {"width": 920, "height": 560}  # about the least that has both, since drawing takes the time
FILL_EACH = """(fold) => fold.querySelectorAll("[data-pattern]").forEach((pattern, place) => {
    const kind = Object.assign(fold.querySelector("select"), { selectedIndex: place });
    kind.dispatchEvent(new Event("change", { bubbles: true }));
    for (const blank of pattern.querySelectorAll("[type=text]")) blank.value = blank.placeholder;
    fold.querySelector("button").click();
})"""


def read_argument(line):
    return argument(line, (("t", ("a", "b")),))


def put(gm, name, value):
    field = gm.page.locator(f'[name="{name}"]')
    field.select_text()
    field.press_sequentially(value)  # a stock Firefox sends no `change` after `fill`
    field.press("Tab")
    return field


def test_from_the_lobby_to_a_deed_on_a_phone(serve, screen):
    gm = screen((server := serve()).said["link"])
    gm.page.get_by_label("A track of your own").check()
    with gm.page.expect_navigation():
        gm.page.get_by_role("button", name="Create the campaign").click()
    trial, outcome = gm.card("A trial character"), gm.page.locator("#outcome")
    gm.tap("A grave wrong", trial)
    expect(trial).to_contain_text("Darkness 0 → 2")
    expect(outcome).to_contain_text("Even odds within 10")

    gm.page.locator("summary", has_text="Fallen").click()
    field = put(gm, "field.stages.fallen.at", "nerv")
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(gm.page.locator("#draft .problem")).to_contain_text('does not know "nerv"')
    put(gm, "field.stages.fallen.at", "2")
    expect(trial.locator("header")).to_contain_text("fallen")
    expect(outcome).to_contain_text("Even odds within 1;")
    expect(gm.page.locator("#draft .problem")).to_have_count(0)

    for name in ("Betrayal", "Gloating"):
        gm.page.get_by_text("Add to deeds").click()
        put(gm, "new.field.deeds", name)
        put(gm, "new.field.deeds.amount", "5")
        gm.tap("Add it")
        expect(gm.page.locator("#draft summary", has_text=name)).to_be_visible()
        expect(trial.get_by_role("button", name=name)).to_be_visible()
    gm.check_accessible()
    with gm.page.expect_download() as download:
        gm.page.get_by_role("link", name="Download the file").click()
    assert {"betrayal", "gloating"} < read_house_rules(download.value.path()).build().moves.keys()

    gm.tap("Play by these rules")
    gm.tap("Make this change")
    (server.campaign,) = server.folder.glob("*.gloam")
    gm.go("Table")
    gm.page.get_by_label("Command", exact=True).fill("add Ash")
    gm.page.keyboard.press("Enter")
    gm.tap("move for Ash")
    phone = screen(server.link(server.token("Ash")), PHONE)
    gm.tap("Betrayal")
    gm.dialog.locator("button.primary").click()
    expect(phone.card("Ash")).to_contain_text("fallen")


def test_a_mistake_in_a_whole_row_points_at_its_field(new, serve, screen):
    gm = screen(serve(new("your-own")).link(), PHONE)
    gm.go("Rules")
    gm.page.get_by_role("link", name="Open the workshop").click()
    gm.page.get_by_text("Add to stages").click()
    put(gm, "new.field.stages", "Lost")
    expect(gm.page.locator('[name="new.field.stages.at"]')).to_have_attribute("aria-invalid", "true")
    gm.check_accessible()


def test_a_preset_opens_in_it_and_rules_that_are_no_track_do_not(new, serve):
    assert serve(new()).seat().get("workshop").status_code == 422
    assert "Remorse" in serve(new("humanity")).seat().get("workshop").text


def fold(gm, title):
    """Opens it."""
    summary = gm.page.locator("#draft summary").filter(has=gm.page.get_by_text(title, exact=True)).first
    summary.click()
    return summary.locator("..")


CHOICES = ("It happens", "It passes")  # the blanks in these tests that are lists


def fill_line(gm, to, kind, filled=()):
    lines = gm.page.locator(f'[data-to="{to}"]')
    if lines.get_attribute("open") is None:
        lines.locator("summary").click()
    pattern = lines.locator(f'[data-pattern="{kind}"]')
    if not pattern.is_visible():
        lines.get_by_label("What kind").select_option(kind)
    for title, value in dict(filled).items():
        blank = pattern.get_by_label(re.compile(title)).first
        (blank.select_option if title in CHOICES else blank.fill)(value)
    return lines


def add_row(gm, table, name, lines=()):
    row = fold(gm, f"Add to {table}")
    row.get_by_label("Name").first.fill(name)
    for key, *line in lines:
        gm.tap("Add this line", fill_line(gm, f"new.field.{table}.{key}", *line))
    gm.tap("Add it", row)


@in_both_browsers
def test_a_rule_with_a_test_a_question_and_a_table_is_built_in_forms(new, serve, screen):
    game = new("your-own")
    game("add Ash darkness=4")
    gm = screen(serve(game).link(), TWO_COLUMNS, human=True)
    gm.page.goto(f"{gm.page.url}workshop")
    trial, along = gm.card("A trial character"), {"It happens": "Along with the line above"}
    gm.page.get_by_text("More that a track can have").click()
    pale = ("results", "A result", {"From": "1", "To": "6", "Words": "Pale"})
    acts = ("results", "For the result above: change a number", {"Which": "darkness", "Amount": "10"})
    add_row(gm, "tables", "Woes", [pale, acts])
    add_row(
        gm,
        "deeds",
        "Horror",
        [
            ("takes", "A number or dice", {"The argument's name": "harm", "Unless it is given": "2"}),
            ("steps", "Make a test", {"The test's name": "Will", "Roll": "d6", "Target": "7 + darkness"}),
            ("steps", "Ask the player", {"name": "push", "Only if": "failed", "Words": "Push on?"}),
            ("steps", "Offer an answer", {"name": "no", "Its button": "Give way"}),
            ("steps", "Offer an answer", {"name": "yes"}),
            ("steps", "Make the test again", along),
            ("steps", "Stop here", {"Only if": "passed"}),
            ("steps", "Look up a result", {"It happens": "If the line above did not", "Roll": "d6"}),
            ("steps", "Change a number", {"Which": "darkness", "Amount": "harm"}),
        ],
    )
    gm.tap("Horror", trial)
    expect(trial).to_contain_text("against 7, fails")
    gm.tap("Give way", trial)
    expect(trial).to_contain_text("Darkness 10 → 12")
    gm.page.get_by_text("Try a move with other values").click()
    gm.page.get_by_label("A move, with its arguments").fill("horror harm=0 push=no")
    gm.page.keyboard.press("Enter")
    expect(trial.locator("header")).to_contain_text("20")

    # One habit joins the ready-made ones.
    add_row(gm, "habits", "Meek", [("steps", "A move or a clock", {"What happens": "amends"})])
    expect(gm.page.locator("#habits")).to_have_text(
        re.compile(r"Saintly\s*Careful\s*Reckless\s*Cruel\s*Meek")
    )
    expect(gm.page.get_by_label("Reckless")).to_be_checked()
    expect(gm.page.locator("#outcome .fan")).to_be_visible()

    gm.tap("Move Horror up", fold(gm, "Horror"))
    expect(trial).to_contain_text(re.compile(r"Horror\s*Making amends"))

    # Each time, a rename takes along all that reads it, and what the characters have.
    for old, name in (("darkness", "dread"), ("dread", "gloom")):
        row = fold(gm, old.title())
        put(gm, f"name.meters.{old}", "harm")
        expect(row.locator(".problem")).to_contain_text("in use already")
        row.get_by_label("Name", exact=True).fill(name.title())
        gm.tap("Rename", row)
        expect(gm.page.locator(f'[name="field.meters.{name}.high"]')).to_be_visible()
        gm.tap("Play by these rules", gm.page.locator("#trial"))
        gm.shows(f"{old.title()} is now called {name.title()}")
        gm.tap("Make this change")
        assert game["Ash"][name] == 4
        gm.page.locator("summary", has_text=name.title()).first.click()
    gm.check_accessible()
    assert game("rules")["settings"]["deeds"]["horror"]["steps"] == [
        "test Will: d6 >= 7 + gloom",
        "ask push if failed: Push on?",
        "answer no (Give way):",
        "answer yes: reroll",
        "if passed: stop",
        "else: look up d6 in woes",
        "gloom += harm",
    ]


def test_a_half_filled_line_outlasts_a_redraw(new, serve, screen):
    gm = screen(serve(new("your-own")).link(), PHONE)
    gm.page.goto(f"{gm.page.url}workshop")
    slip = fold(gm, "A slip")
    fill_line(gm, "field.deeds.slip.steps", "Make a test", {"The test's name": "Will", "It passes": " < "})
    adding = fold(gm, "Add to deeds")
    adding.get_by_label("Name").first.fill("Bad Dream")
    fill_line(gm, "new.field.deeds.steps", "Say something", {"Words": "wakes up screaming"})
    gm.tap("Add it", adding)
    slip.get_by_label("Name", exact=True).fill("Lapse")
    gm.tap("Rename", slip)

    fill_line(gm, "field.deeds.lapse.steps", "Make a test", {"Roll": "d6", "^Target": "4"})
    for deed, line in (("lapse", "test Will: d6 < 4"), ("bad-dream", "say wakes up screaming")):
        gm.tap("Add this line", gm.page.locator(f'[data-to="field.deeds.{deed}.steps"]'))
        expect(gm.page.locator(f'[name="field.deeds.{deed}.steps"]')).to_have_value(line)
    expect(gm.page.locator('[data-to="new.field.deeds.steps"] input')).to_have_count(0)


def test_each_small_form_writes_a_line_that_the_track_reads(new, serve, screen, tmp_path):
    """Every blank is filled with the example that it shows."""
    text = 'extends = "your-own"\nlists.scars = {}\ntallies.t.names = ["a", "b"]\nstages.gone.lasts = true\n'
    game = new(written(tmp_path, text + 'tables.woes = []\nprocedures.p = "stop"'))
    gm = screen(serve(game).link(), PHONE)
    gm.page.goto(f"{gm.page.url}workshop")
    fold(gm, "A slip")
    gm.page.route("**/workshop-*", lambda route: route.fulfill(status=204))
    for key, read in (("steps", lambda line: steps_of((line,), "", strict=True)), ("takes", read_argument)):
        lines = gm.page.locator(f'[data-to="field.deeds.slip.{key}"]')
        lines.locator("summary").click()
        expect(lines.get_by_label("What kind")).to_be_visible()
        gm.check_fits()
        kinds = lines.get_by_label("What kind").locator("option").count()
        lines.evaluate(FILL_EACH)
        typed = gm.page.locator(f'[name="field.deeds.slip.{key}"]').input_value().splitlines()
        assert len([read(line) for line in typed]) == kinds >= 7


def test_a_preset_comes_back_from_its_form_unchanged(new, serve, screen):
    game = new("mutation")
    gm = screen(serve(game).link())
    gm.page.goto(f"{gm.page.url}workshop")
    with gm.page.expect_download() as download:
        gm.page.get_by_role("link", name="Download the file").click()
    assert (
        read_house_rules(download.value.path()).build().settings == named_rules("mutation").build().settings
    )
