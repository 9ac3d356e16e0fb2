"""The campaign files that the bot serves, and which of them a channel reaches."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from msgspec import Struct, structs

from gloam.bot.commands import COMMANDS
from gloam.bot.posts import Call
from gloam.campaign.access.chat_binding import Admit, Binding, ReadBinding
from gloam.campaign.actor import Actor, Forbidden
from gloam.campaign.request import Query
from gloam.campaign.service import CampaignService, Given
from gloam.campaign.storage.directory import follow_rename
from gloam.engine.refusal import Refusal
from gloam.ledger.errors import FileError
from gloam.ledger.folder import Folder

T = TypeVar("T")
ONLY_WATCHING = "You play no character here, so you can only watch. The GM can /link you."


class OpenCampaign(Struct, frozen=True):
    service: CampaignService
    call: Call
    binding: Binding
    actor: Actor

    def ask(self, query: Query[T]) -> T:
        return self.service.ask(query, self.actor)

    def update(self, write: Callable[[Any, *Given], T], *given: *Given) -> T:
        return self.service.update(write, *given, actor=self.actor)

    def check_role(self, command: str) -> None:
        """Refuses by the slash command's name, before its options are read. The service checks again."""
        if not self.actor.is_gm and COMMANDS[command].least not in ("viewer", self.actor.role):
            raise Forbidden(f"Only the GM may use /{command}.")


class CampaignFiles:
    def __init__(self, paths: Callable[[], list[Path]]) -> None:
        self.paths = paths
        # A cache, so that one locked file holds up no other campaign. `open` checks against the file.
        self._bindings: dict[Path, Binding | None] = {}
        self._refreshing = Lock()

    def ask_each(self, query: Query[T]) -> dict[Path, T]:
        """The answer of each campaign that can be read. Copies of a campaign are skipped."""
        found = {}
        for path in self.paths():
            if not Folder.around(path).is_copy(path):
                follow_rename(path)
                with suppress(Refusal), CampaignService(path) as service:
                    found[path] = service.ask(query)
        return found

    def refresh(self) -> None:
        """Reads every binding. An unreadable file keeps its channels, so that they are told what is wrong."""
        with self._refreshing:
            known = {path: binding for path, binding in self._bindings.items() if path.exists()}
            self._bindings = known | self.ask_each(ReadBinding())

    def bound_to(self, server: int, channel: int) -> list[Path]:
        return [p for p, b in self._bindings.items() if b and b.server == server and channel in b.channels]

    def as_in_channel(self, call: Call, tag: str) -> Call:
        """A press in a direct message names no server, so its button's tag says which campaign it is for."""
        self.refresh()
        for binding in self._bindings.values():
            if binding and binding.tag == tag and call.user in binding.players:
                where, name = (binding.server, min(binding.channels)), binding.names.get(call.user, call.name)
                return structs.replace(call, server=where[0], channel=where[1], name=name, direct=True)
        raise Refusal("missing-campaign", "You no longer play in that campaign here. Its GM can /link you.")

    @contextmanager
    def open(self, call: Call) -> Iterator[OpenCampaign]:
        """The caller's campaign. A thread that is not bound itself shares that of its channel."""
        for refreshed in (False, True):
            if refreshed:
                self.refresh()
            paths = self.bound_to(call.server, call.channel) or self.bound_to(call.server, call.parent or 0)
            if refreshed and paths[1:]:
                raise Refusal(
                    "ambiguous",
                    "Two campaigns are bound here. The host frees one with `gloam bot --unbind -c FILE`.",
                )
            if len(paths) == 1 and paths[0].exists():
                with opened(paths[0]) as service:
                    if admitted := service.ask(Admit(call)):
                        campaign = OpenCampaign(service, call, *admitted)
                        try:
                            yield campaign
                        except Forbidden as error:
                            raise (
                                Forbidden(ONLY_WATCHING) if campaign.actor.role == "viewer" else error
                            ) from None
                        return
        raise Refusal(
            "missing-campaign",
            "No campaign is bound here. Give /bind a code from Gloam's Discord page, or `gloam bot --code`.",
        )


@contextmanager
def opened(path: Path) -> Iterator[CampaignService]:
    """Opens a campaign, and keeps the host's folders out of any error that Discord will show."""
    try:
        with CampaignService(path) as service:
            yield service
            for notice in service.notices:
                logging.getLogger(__name__).warning("%s", notice)
    except FileError as fault:
        raise fault.without_folders() from None
