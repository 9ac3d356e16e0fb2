"""`gloam app`, which is what a double click runs."""

from pathlib import Path

import click
from platformdirs import user_data_path

from gloam.app.launch import launch
from gloam.app.running import App
from gloam.cli.common import FOLDER, PORT, shared_option, shell_command
from gloam.cli.terminal import done, echo, say, wants_json
from gloam.engine.refusal import Misuse


def _announce(app: App) -> None:
    say(f"Gloam is {'' if app.is_first else 'already '}running. Keep this link to yourself:")
    echo(f"\n  {app.link}\n")
    say(f"Your campaigns are in {app.folder}", dim=True)
    if app.is_first:
        say("Quit in its window, or press Ctrl+C here. Everything is saved as you go.", dim=True)
    done(url=app.url, link=app.link, running=not app.is_first)


@shell_command("app", "app", "app --folder campaigns")
@click.option(
    "--folder",
    type=FOLDER,
    metavar="DIR",
    help="Where the campaigns are. By default Gloam's folder among your own data.",
)
@click.option(
    "--port",
    type=PORT,
    metavar="N",
    help="The port, from now on. By default, or with 0, the one that it had before if that is free.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def app_command(folder: Path | None, port: int | None, no_browser: bool) -> None:
    """Open your campaigns in the browser, with a small window from which to quit.

    One copy runs for a folder, and a second opens the first. With --json there is no window or browser.
    """
    if shared_option("campaign"):
        raise Misuse(
            "The app opens a whole folder, which --folder names. For one campaign, use `gloam serve`."
        )
    on_screen = not wants_json()
    folder = folder or user_data_path("Gloam", appauthor=False)
    launch(folder, port, _announce, browser=on_screen and not no_browser, window=on_screen)
