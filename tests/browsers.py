"""Fixtures for real browsers. A process can hold only one Playwright, so every folder shares these."""

import shutil
from functools import cache, partial

import pytest
from playwright.sync_api import expect, sync_playwright

from check import PROGRAMS
from tests.web.screens import LAPTOP, Screen

PACKAGES = {"chromium": "chromium-headless-shell", "firefox": "firefox-esr"}
FIREFOX_PREFERENCES = {
    # Playwright's taps do not reach a frame that Firefox runs in a process of its own.
    "fission.webContentIsolationStrategy": 0,
    # The rest only saves processor time: fewer frames and processes, and no records of the visit.
    "layout.frame_rate": 15,
    "ui.caretBlinkTime": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "extensions.webextensions.remote": False,
    "places.history.enabled": False,
    "browser.sessionstore.interval": 3600000,
    "browser.cache.disk.enable": False,
    "browser.chrome.site_icons": False,
    "accessibility.force_disabled": 1,
    "toolkit.telemetry.enabled": False,
}


def launch(playwright, name="chromium", *options):
    """The browser on PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, PROGRAMS[PACKAGES[name]])), None)
    channel = "moz-firefox" if path and name == "firefox" else None
    return getattr(playwright, name).launch(
        executable_path=path, channel=channel, args=options, firefox_user_prefs=FIREFOX_PREFERENCES
    )


@pytest.fixture(scope="session")
def playwright():
    expect.set_options(timeout=20_000)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def launched(playwright):
    return cache(partial(launch, playwright))


@pytest.fixture(scope="session")
def browser(request, launched):
    """Chromium, unless the test is marked `in_both_browsers`."""
    return launched(getattr(request, "param", "chromium"))


@pytest.fixture
def screen(browser):
    """Opens a link in a new browser: `screen(server.link(token), PHONE)`. A script error fails the test."""
    screens = []

    def open_link(link, size=LAPTOP, **options):
        screens.append(Screen(browser, link, size, **options))
        return screens[-1]

    yield open_link
    for opened in screens:
        opened.page.context.close()
    assert [error for opened in screens for error in opened.errors] == []
