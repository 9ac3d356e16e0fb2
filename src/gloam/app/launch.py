"""Running the app: its server, a browser on the lobby, and the window, until it is told to quit."""

import logging
import os
import signal
import sys
import webbrowser
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

import click

from gloam.app.failures import LatestFailure, log_failures
from gloam.app.running import App
from gloam.engine.refusal import Refusal

if TYPE_CHECKING:
    from gloam.app.window import Window

RUNNING = "Keep this window open while you play. Everything is saved as you go."

logger = logging.getLogger(__name__)


def open_browser(link: str) -> Thread:
    """Opens the link from a thread, since some browsers do not return until they are closed."""
    # Without a desktop, `webbrowser` would start a text browser over the terminal.
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    has_desktop = sys.platform in ("win32", "darwin") or any(map(os.environ.get, signs))

    def attempt() -> None:
        if has_desktop and not webbrowser.open(link):
            logger.error("Gloam found no browser to open. Set a default browser, and press Open.")

    (thread := Thread(target=attempt, daemon=True)).start()
    return thread


def _window(buttons: Mapping[str, Callable[[], object]]) -> "Window | None":
    """Returns None if there is no screen, or no Tk."""
    try:
        from tkinter import TclError

        from gloam.app.window import Window
    except ImportError:
        return None
    try:
        return Window(buttons)
    except TclError:
        return None


def launch(
    folder: Path, port: int | None, announce: Callable[[App], None], *, browser: bool, window: bool
) -> None:
    """Returns when the app has quit, or at once if another copy has the folder."""
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        app = App(folder, port)
    except Refusal as refusal:
        failure = log_failures(folder)
        logger.error("%s", refusal.message)
        if window and (shown := _window({})):
            shown.show(lambda: ("Gloam could not start", "", failure.text), stopping.is_set)
        raise
    if not app.is_first:
        announce(app)
        if browser:
            open_browser(app.link).join(10)
        return
    failure = log_failures(app.folder)
    app.start()
    try:
        announce(app)
        if browser:
            open_browser(app.link)
        _wait(app, failure, stopping, window=window)
    finally:
        app.stop()


def _wait(app: App, failure: LatestFailure, stopping: Event, *, window: bool) -> None:
    def texts() -> tuple[str, str, str]:
        if app.stopped.is_set():
            return "Gloam has stopped", "", failure.text
        return "Gloam is running", RUNNING, failure.text

    buttons = {"Open": lambda: open_browser(app.link), "Show my files": lambda: click.launch(str(app.folder))}
    if window and (shown := _window(buttons)):
        return shown.show(texts, stopping.is_set)
    logging.getLogger().addHandler(logging.StreamHandler())
    # Windows delivers Ctrl+C only between waits.
    while not stopping.is_set():
        if app.stopped.wait(0.2):
            raise Refusal("interrupted", failure.text)
    return None
