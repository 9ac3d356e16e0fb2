"""What the bot sends unasked: news of changes made elsewhere, and the questions that wait for a player."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from gloam.bot.campaign_files import CampaignFiles
from gloam.bot.changes import public_post
from gloam.bot.drawing import waiting_lines
from gloam.bot.posts import Buttons, Post, plain
from gloam.campaign.access.chat_binding import Binding, ReadBinding
from gloam.campaign.service import CampaignService
from gloam.campaign.view.chat import ReadAsked, ReadNews
from gloam.engine.refusal import Refusal

MOST_AT_ONCE = 8  # posts; more than that are replaced by one summary
MANY = "Much has happened at the table. /show has the standings, and /log tells the rest."
UNREACHED = (
    "{} takes no direct messages, so does not know that a question waits for {}. "
    "/show gives them its buttons, and lets you answer for them."
)
WAIT_SECONDS = 0.2  # for a locked file, which is looked at again anyway
LONGEST_PAUSE = 60  # seconds before a channel that failed is tried again


@dataclass
class Channel:
    id: int
    heard: int  # the revision up to which it has been told
    failures: int = 0
    paused_until: float = 0
    direct: bool = False  # one question, sent to the user whose id is `id`

    def pause(self) -> None:
        self.paused_until = time.monotonic() + min(2**self.failures, LONGEST_PAUSE)
        self.failures += 1


class Announcement(NamedTuple):
    channel: Channel
    post: Post
    revision: int
    if_refused: Post | None = None  # what `gms` are told if a player takes no direct messages
    gms: tuple[int, ...] = ()


class Announcer:
    """Finds the changes made since the bot started, and every question that still waits.

    No post is queued. An untold change is read again each time, since it may have become secret.
    """

    def __init__(self, files: CampaignFiles) -> None:
        self._files = files
        self._channels: dict[Path, dict[int, Channel]] = {}
        self._asked: dict[Path, dict[tuple[object, ...], Channel]] = {}
        self._told: dict[Path, int] = {}  # each file's time of change, when it last had nothing to tell
        self._looking = Lock()

    def look(self) -> list[Announcement]:
        """Returns what each channel has yet to be told. The same comes again until `heard` is advanced."""
        found: list[Announcement] = []
        for path in self._files.paths():
            with self._looking, suppress(Refusal, OSError):
                changed = path.stat().st_mtime_ns
                # A disk's clock can be too coarse to tell two writes apart, so a fresh file is read again.
                if changed != self._told.get(path) or time.time_ns() - changed < 3 * 10**9:
                    found += (untold := self._read(path))
                    self._told[path] = 0 if untold else changed
        return found

    def _read(self, path: Path) -> list[Announcement]:
        known, found = self._channels.get(path, {}), []
        with CampaignService(path, WAIT_SECONDS) as service:
            if not (binding := service.ask(ReadBinding())):
                self._channels.pop(path, None)
                return []
            now, _ = service.ask(ReadNews(None, 0))
            self._channels[path] = {
                key: known.get(key) or Channel(key, now) for key in sorted(binding.channels)
            }
            for channel in self._channels[path].values():
                revision, news = service.ask(ReadNews(channel.heard, MOST_AT_ONCE + 1))
                if not news:
                    channel.heard = revision
                elif news[MOST_AT_ONCE:]:
                    found.append(Announcement(channel, Post([MANY]), revision))
                    continue
                for one in news:
                    post = public_post(binding.tag, one, f"Entry {one.entry} · {one.author}")
                    found.append(Announcement(channel, post, one.entry))
            return [*found, *self._questions(service, binding)]

    def _questions(self, service: CampaignService, binding: Binding) -> Iterator[Announcement]:
        path, asked = service.path, service.ask(ReadAsked(binding.players))
        known, self._asked[path] = self._asked.get(path, {}), {}
        for user, shown in asked:
            key = user, shown.cards[0].id, shown.waiting[0].entry, shown.waiting[0].text
            channel = self._asked[path][key] = known.get(key) or Channel(user, 0, direct=True)
            if not channel.heard:
                post = Post([*waiting_lines(shown)], Buttons(binding.tag).answers(shown), service.name)
                trouble = UNREACHED.format(binding.names.get(user, "A player"), shown.cards[0].name)
                yield Announcement(
                    channel, post, shown.revision, Post([plain(trouble)]), tuple(binding.gm_users)
                )
