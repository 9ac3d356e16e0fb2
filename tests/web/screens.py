"""A page in a real browser, used as a person would use it."""

from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Error, expect

LAPTOP, PHONE = {"width": 1366, "height": 800}, {"width": 360, "height": 740}
HUMAN_PRESS = 100  # milliseconds from down to up
MOST_PAGES_FOR_A_TAP = 5
LEFT_THE_PAGE = ("context was destroyed", "destroyed before query")  # in Chromium, and in Firefox
SERIOUS_VIOLATIONS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html.slice(0, 200), node.failureSummary]));
}"""

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
"""Runs a test twice, with `screen` opening its links in each browser."""


class Screen:
    def __init__(self, browser, link, size, *, clock=False, joins=True, human=False):
        """With `clock`, the test can move the page's time on. Without `joins`, it may stay at the door.

        With `human`, every tap holds its button down for as long as a person does.
        """
        self.human = human
        # A stock Firefox cannot be told to pretend these.
        pretence = {"has_touch": size == PHONE, "reduced_motion": "reduce"}
        context = browser.new_context(
            ignore_https_errors=link.startswith("https://localhost:"),  # a test's own certificate
            viewport=size,
            **({} if browser.browser_type.name == "firefox" else pretence),
        )
        if clock:
            context.clock.install()
        context.add_init_script(path=Path(__file__).with_name("screen.js"))
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note_violation)
        self.page.goto(link)
        if joins:
            self.page.wait_for_url(lambda url: "/join" not in url)
        self.dialog, self.toast = self.page.locator("#dialog-body"), self.page.locator("#toast")

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def card(self, name):
        return self.page.locator("main").get_by_role("article", name=name, exact=True)

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    def tap(self, name, within=None, *, exact=False, human=False):
        """Presses a button, in the open sheet if there is one, and waits for the answer to be drawn."""
        self.settle()  # an answer still on its way may open or close the sheet
        within = within or (self.dialog if self.page.locator("dialog[open]").count() else self.page)
        self.tap_on(within.get_by_role("button", name=name, exact=exact).first, human=human)

    def tap_on(self, control, *, human=False):
        control.click(delay=HUMAN_PRESS if human or self.human else 0)
        self.settle()

    def settle(self):
        """Waits until requests are answered, and this screen's own change is drawn.

        An answer may load another page, and then the wait goes on there.
        """
        for _ in range(MOST_PAGES_FOR_A_TAP):
            try:
                return self.page.evaluate("() => settled()")
            except Error as error:
                if not any(sign in error.message for sign in LEFT_THE_PAGE):
                    raise
        raise AssertionError(f"{self.page.url} keeps loading other pages")

    def press(self, name):
        """As `tap`, by keyboard."""
        self.page.get_by_role("button", name=name).first.press("Enter")

    def shows(self, text):
        expect(self.dialog).to_contain_text(text)

    def go(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()

    def leave_and_go_back(self):
        self.page.goto(self.page.url.rpartition("/")[0] + "/players")
        with self.page.expect_navigation():
            self.page.evaluate("() => history.back()")

    def check_accessible(self):
        """axe-core finds nothing serious, and nothing is wider than the screen."""
        self.settle()
        if not self.page.evaluate("() => 'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        assert self.page.evaluate(SERIOUS_VIOLATIONS) == []
        self.check_fits()

    def check_fits(self):
        self.settle()
        overflow = (
            "[document.documentElement, dialog.firstChild].map(box => box.scrollWidth - box.clientWidth)"
        )
        assert self.page.evaluate(f"() => {overflow}") == [0, 0], self.page.url
