"""Choosing the second folder for backups, from a list, since a browser's own picker gives no path."""

import os
import stat
import sys
from contextlib import suppress
from os.path import expanduser, isdir
from pathlib import Path
from string import ascii_uppercase

from platformdirs import user_documents_path
from starlette.requests import Request

from gloam.engine.refusal import Refusal, printable, quoted
from gloam.web.forms import Form
from gloam.web.rendering import render
from gloam.web.server import Server

THIS_MACHINE = ("127.0.0.1", "::1", "localhost")
SYNCED = (
    "OneDrive*",
    "Dropbox*",
    "Google Drive",
    "My Drive",
    "iCloudDrive",
    "Nextcloud",
    "Library/CloudStorage/*",
)
ICLOUD = "Library/Mobile Documents/com~apple~CloudDocs"
MOST_SHOWN = 200


def is_at_this_machine(request: Request) -> bool:
    """A proxy's requests come from this machine too, but under another name or marked as passed on."""
    passed_on = any(name in request.headers for name in ("forwarded", "x-forwarded-for"))
    client = request.client and request.client.host
    return client in THIS_MACHINE and request.url.hostname in THIS_MACHINE and not passed_on


def _places() -> dict[Path, str]:
    home = Path.home()
    places = {path: path.name for pattern in SYNCED for path in sorted(home.glob(pattern))}
    places[home / ICLOUD] = "iCloud Drive"
    if sys.platform == "win32":
        places |= {Path(f"{letter}:/"): f"Drive {letter}:" for letter in ascii_uppercase[2:]}
    else:
        for mounts in ("/Volumes", f"/media/{home.name}", f"/run/media/{home.name}"):
            places |= {path: path.name for path in _inside(Path(mounts))}
    places |= {user_documents_path(): "Documents", home: "Your home folder"}
    return {path: name for path, name in places.items() if isdir(path)}  # noqa: PTH112


def _inside(folder: Path) -> list[Path]:
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                attributes = getattr(entry.stat(), "st_file_attributes", 0)  # Windows alone has them
                if entry.is_dir() and entry.name[0] != "." and not attributes & stat.FILE_ATTRIBUTE_HIDDEN:
                    found.append(Path(entry.path))
    return sorted(found, key=lambda path: path.name.casefold())


def _folder(form: Form) -> Path:
    typed = form.text("folder").strip().strip('"')  # Explorer's "Copy as path" adds the quotes
    folder = Path(expanduser(typed))  # noqa: PTH111
    if not (folder.is_absolute() and isdir(folder)):  # noqa: PTH112
        raise Refusal("bad-file", f"There is no folder {quoted(typed)}. Choose one from the list.")
    return folder


def browse(server: Server, form: Form) -> str:
    here = _folder(form) if form.text("folder") else None
    folders = {path: path.name for path in _inside(here)} if here else _places()
    return render(
        "lobby/folders.html",
        here=here and printable(str(here)),
        above=printable(str(here.parent)) if here and here.parent != here else "",
        folders=[(printable(str(path)), printable(name)) for path, name in folders.items()],
        most=MOST_SHOWN,
    )


def choose(server: Server, form: Form) -> None:
    if (folder := _folder(form)).resolve().is_relative_to((server.folder / "backups").resolve()):
        raise Refusal("bad-file", "Gloam keeps its first backups there. Choose a folder somewhere else.")
    server.second_folder.choose(folder)


def try_again(server: Server, form: Form) -> None:
    server.second_folder.copy()
    if server.second_folder.trouble:
        raise Refusal("cannot-write", server.second_folder.trouble)
