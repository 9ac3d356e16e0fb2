"""The campaign files that the bot serves, and which of them a channel reaches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from gloam.bot.posts import Call
from gloam.bot.seating import Seating, seating_in_force
from gloam.campaign.actor import Actor, Forbidden
from gloam.campaign.desk import Desk
from gloam.campaign.sitting import Sitting
from gloam.engine.refusal import Refusal
from gloam.ledger.faults import FileFault

T = TypeVar("T")


class Visit:
    """One interaction's use of its channel's campaign."""

    def __init__(self, desk: Desk, call: Call, seating: Seating, actor: Actor) -> None:
        self.desk = desk
        self.call = call
        self.seating = seating
        self.actor = actor

    def needs_gm(self, command: str) -> None:
        if not self.actor.is_gm:
            raise Forbidden(f"Only the GM may use /{command}.")


class Shelf:
    def __init__(self, paths: Callable[[], list[Path]]) -> None:
        self.paths = paths
        # Only a guide, so that one locked file holds up no other campaign. Each visit asks the file itself.
        self._guide: dict[Path, Seating | None] = {}
        self._surveying = Lock()

    def look(self, into: Callable[[Sitting], T]) -> dict[Path, T]:
        """What is found in each campaign that can be read."""
        found = {}
        for path in self.paths():
            with suppress(Refusal), Desk(path) as desk, desk.sitting() as sitting:
                found[path] = into(sitting)
        return found

    def survey(self) -> None:
        """A file that cannot be read now keeps its channels, so that they are told what is wrong."""
        with self._surveying:
            known = {path: seating for path, seating in self._guide.items() if path.exists()}
            self._guide = known | self.look(seating_in_force)

    def bound_to(self, server: int, channel: int) -> list[Path]:
        return [path for path, s in self._guide.items() if s and s.server == server and channel in s.channels]

    def _guess(self, call: Call) -> list[Path]:
        return self.bound_to(call.server, call.channel) or self.bound_to(call.server, call.parent or 0)

    @contextmanager
    def visit(self, call: Call) -> Iterator[Visit]:
        """A thread that is not bound itself shares the campaign of its channel."""
        for surveyed in (False, True):
            if surveyed:
                self.survey()
            paths = self._guess(call)
            if surveyed and paths[1:]:
                raise Refusal(
                    "ambiguous",
                    "Two campaigns are bound here. The host frees one with `gloam bot --unbind -c FILE`.",
                )
            if len(paths) == 1 and paths[0].exists():
                with opened(paths[0]) as desk:
                    if visit := _admit(desk, call):
                        yield visit
                        return
        raise Refusal(
            "missing-campaign",
            "No campaign is bound here. The host gets a code with `gloam bot --code`, and gives it to /bind.",
        )


def _admit(desk: Desk, call: Call) -> Visit | None:
    with desk.sitting() as sitting:
        seating = seating_in_force(sitting)
        if seating and seating.server == call.server and seating.channels & {call.channel, call.parent}:
            return Visit(desk, call, seating, seating.actor(sitting, call))
    return None


@contextmanager
def opened(path: Path) -> Iterator[Desk]:
    """The host's folders are no business of Discord's, so a fault names the file alone."""
    try:
        with Desk(path) as desk:
            yield desk
    except FileFault as fault:
        fault.message = fault.message.replace(str(path), path.name)
        raise
