"""What the GM chose for a folder of campaigns. It is kept in none of them, as they get passed around."""

import logging
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, ClassVar

from msgspec import Meta, MsgspecError, Struct, json, structs

from gloam.ledger.errors import FileError
from gloam.ledger.paths import move, whole_file

FILE_NAME = ".gloam-preferences.json"


class Preferences(Struct, frozen=True, omit_defaults=True):
    lobby_key: str = ""  # the app's, so that its link is the same after a restart
    port: Annotated[int, Meta(ge=0, le=65535)] = 0  # the app's usual one, which bookmarks and links have
    url: str = ""  # where the app last listened
    phones: bool = False
    archived: frozenset[str] = frozenset()  # the names of campaigns' files
    second_folder: str = ""  # where backups are copied to
    public_url: str = ""  # the table's address through a tunnel or a proxy
    host_tokens: tuple[str, ...] = ()  # the host's own link to each campaign, which is reused
    discord_token: str = ""


class PreferencesFile:
    """Changes that cannot be saved last until exit. A damaged file is set aside by the next change."""

    _unsaved: ClassVar[dict[Path, dict[str, Any]]] = {}  # the app and its server each have an instance
    _lock = Lock()

    def __init__(self, folder: Path) -> None:
        self._path = folder.absolute() / FILE_NAME

    def read(self) -> Preferences:
        saved = Preferences()
        with suppress(OSError, MsgspecError, UnicodeError):
            saved = self._saved()
        return structs.replace(saved, **self._unsaved.get(self._path, {}))

    def _saved(self) -> Preferences:
        return json.decode(self._path.read_bytes(), type=Preferences)

    def change(self, **values: Any) -> None:
        with self._lock:
            self._unsaved[self._path] = values = self._unsaved.get(self._path, {}) | values
            try:
                self._save(values)
                del self._unsaved[self._path]
            except (OSError, FileError) as error:
                logging.getLogger(__name__).error(
                    "Gloam cannot read or write %s (%s), so it will forget your choices when it quits.",
                    self._path,
                    error.reason if isinstance(error, FileError) else error.strerror,
                )

    def _save(self, values: dict[str, Any]) -> None:
        saved = Preferences()
        try:
            with suppress(FileNotFoundError):
                saved = self._saved()
        except (MsgspecError, UnicodeError):
            move(self._path, self._path.with_suffix(".damaged"))
        with whole_file(self._path, replace=True) as draft:
            draft.write_bytes(json.encode(structs.replace(saved, **values)))
        for draft in self._path.parent.glob(f"{FILE_NAME}????????"):  # left by 1.1.0, with the Discord token
            draft.unlink()
