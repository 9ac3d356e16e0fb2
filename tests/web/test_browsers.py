"""The pages in Firefox, and in as much of a browser as Safari 15 and Chrome 100 both have."""

import re
from pathlib import Path

from playwright.sync_api import expect

import gloam.web
from tests.web.screens import PHONE, in_both_browsers

WEB = Path(gloam.web.__file__).parent

# Each came after Safari 15.0 or Chrome 100, by MDN's browser-compat-data.
NEWER_CSS = re.compile(
    r"light-dark\(|color-mix\(|\b(ok)?l(ch|ab)\(|rgb\(from|@(container|layer|scope|property|starting-style)"
    r"|&|\d(cq[whib]|[sl]v[wh]|r?lh)\b|subgrid|nth-child\([^)]* of |@media[^{]*[<>]|:user-|:popover|:modal"
    r"|[{;]\s*(scale|rotate|translate|anchor-name|container(-type)?):|overflow(-[xy])?: clip"
)
NEEDS_FALLBACK = re.compile(r"\ddv[wh]|: anywhere")
# A browser drops a whole rule for one of these, so they may only add to a page that works without them.
NEWER_SELECTORS = (":has(", ":focus-visible", "::backdrop")
NEWER_SCRIPT = re.compile(
    r"\.(at|findLast|findLastIndex|toSorted|toReversed|toSpliced|requestSubmit|checkVisibility|showPopover"
    r"|showPicker|randomUUID|groupBy|withResolvers|fromAsync|hasOwn|union|intersection)\("
    r"|structuredClone|AbortSignal\.(timeout|any)|URL\.(canParse|parse)|static ?\{|\(\?<[=!]|:has\(|:modal"
    r"|requestIdleCallback|\.inert\b"
)


def stylesheets():
    return {
        file.name: re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.S) for file in WEB.glob("static/*.css")
    }


def test_stylesheets_use_nothing_newer_without_a_fallback():
    assert stylesheets()
    for name, css in stylesheets().items():
        assert [found[0] for found in NEWER_CSS.finditer(css)] == [], name
        rules = re.sub(r"@(media|supports|keyframes)[^{]*\{", "", css)
        assert not re.search(r"\{[^}]*\{", rules), f"{name} nests a rule"
        for selectors, body in re.findall(r"([^{}]+)\{([^{}]*)\}", rules):
            listed = re.split(r",(?![^()]*\))", selectors)
            for newer in NEWER_SELECTORS:
                assert len({newer in one for one in listed}) == 1, selectors
            declared = [one.strip() for one in body.split(";")]
            for before, one in zip(["", *declared], declared, strict=False):
                key = one.partition(":")[0]
                if NEEDS_FALLBACK.search(one):
                    assert before.startswith(f"{key}:") and "var(" not in one, one
                if key in ("appearance", "user-select"):
                    assert before == f"-webkit-{one}"


def test_scripts_use_nothing_newer():
    scripts = list(WEB.glob("static/**/*.js"))
    assert len(scripts) > 5
    assert [
        (file.name, found[0]) for file in scripts for found in NEWER_SCRIPT.finditer(file.read_text())
    ] == []


def play_an_evening(game, gm, other):
    """Add, start, a deed and end with a real die, while a second screen follows."""
    gm.tap("Add a character")
    gm.dialog.get_by_label("Name", exact=True).fill("Kira")
    gm.page.keyboard.press("Enter")
    expect(other.card("Kira")).to_be_visible()
    gm.tap("Start session 1")
    gm.tap("Let Gloam roll")
    gm.tap("Done")
    expect(other.page.get_by_role("heading", name="Session 1")).to_be_visible()
    gm.tap("move for Kira", gm.card("Kira"))
    gm.tap("Lying for gain")
    expect(other.page.locator(".feed")).to_contain_text("Lying for gain")
    gm.tap("End session")
    gm.tap("real dice")
    gm.tap("7", exact=True)
    gm.tap("Done")
    expect(other.page.get_by_role("heading", name="Between sessions")).to_be_visible()
    assert game["Kira"]["morality"] == 50 + 7 - 1
    expect(other.card("Kira").locator(".score")).to_contain_text("56")
    assert gm.errors + other.errors == []


@in_both_browsers
def test_an_evening_with_presses_of_human_length(new, serve, screen):
    server = serve(game := new("ffg trigger=off"))
    gm, other = screen(server.link(), human=True), screen(server.link(), PHONE)
    play_an_evening(game, gm, other)
    gm.go("Players")
    gm.page.get_by_label("Public address").fill("gloam.example.org")
    gm.tap("Use this address")  # which loads the page again
    assert "https://gloam.example.org" in gm.page.locator(".phones").inner_text()
    gm.check_accessible()


WITHOUT_DIALOGS = """
for (const name of ["showModal", "close", "open"]) delete HTMLDialogElement.prototype[name];
delete window.HTMLDialogElement;
delete SubmitEvent.prototype.submitter;
delete Document.parseHTMLUnsafe;
delete Element.prototype.moveBefore;
"""


def age(screen):
    """Takes from Chromium what the older browsers lack. What it cannot parse, it drops as they do."""

    def garbled(route):
        css = route.fetch().text()
        for newer in (*NEWER_SELECTORS, "dvh", "anywhere"):
            css = css.replace(newer, re.sub("[a-z]+", "unknown", newer))
        route.fulfill(body=css, content_type="text/css")

    screen.page.route("**/*.css", garbled)
    screen.page.add_init_script(WITHOUT_DIALOGS)
    screen.page.reload()


def test_an_evening_without_what_older_browsers_lack(new, serve, screen):
    server = serve(game := new("ffg trigger=off"))
    gm, other = screen(server.link(), PHONE), screen(server.link())
    age(gm)
    play_an_evening(game, gm, other)
    expect(gm.page.locator("dialog.imitated")).to_be_hidden()
    gm.check_accessible()
    gm.go("Rules")
    expect(gm.page.locator(".segments :checked").first).to_have_css("opacity", "1")
