"""The part of the story that an export covers."""

from collections.abc import Iterator
from datetime import date
from functools import cache

from msgspec import Struct, structs

from gloam.campaign.play import commands
from gloam.campaign.replies import Told
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import told_to
from gloam.campaign.view.timeline import LAST_PLACE, Timeline, day_of, heading_of
from gloam.engine.dates import read_day
from gloam.engine.refusal import Misuse
from gloam.ledger.records import Entry


class Span(Struct, frozen=True):
    """One game session or month, or days with both ends included, or with nothing given the whole story."""

    session: int | None = None
    since: date | None = None
    until: date | None = None
    month: int | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise Misuse(f"The first day, {self.since}, is after the last, {self.until}. Swap them.")
        if None not in (self.session, self.month):
            raise Misuse("Give a game session or a month, and not both.")

    @classmethod
    def typed(cls, session: int | None, month: int | None, since: str | None, until: str | None) -> "Span":
        return cls(session, read_day(since) if since else None, read_day(until) if until else None, month)

    def title(self) -> str:
        parts = {
            f"game session {self.session}": self.session is not None,
            f"month {self.month}": self.month is not None,
            f"from {self.since}": self.since,
            f"up to {self.until}": self.until,
        }
        return " ".join(part for part, given in parts.items() if given)

    def timeline(self, tx: Transaction) -> Timeline:
        return Timeline(tx, by_month=None if self.session is self.month is None else self.session is None)

    def places(self, tx: Transaction) -> tuple[int, int]:
        """The span's first and last place in the story."""
        if not (self.since or self.until):
            period = self.session if self.month is None else self.month
            return (0, LAST_PLACE) if period is None else self.timeline(tx).places(period)
        if places := [entry.place for entry, _ in self.entries(tx)]:
            return places[0], places[-1]
        last = max((entry.place for entry, _ in structs.replace(self, since=None).entries(tx)), default=0)
        return last + 1, last

    def ending(self, tx: Transaction) -> int | None:
        """The place of its game session's `end`, after which the session still takes entries."""
        entries = tx.ledger.story.entries(session=self.session, backwards=True) if self.session else ()
        ends = (one for one in entries if isinstance(commands.loaded(one.telling.command), commands.End))
        return next((one.place for one in ends), None)

    def entries(self, tx: Transaction) -> Iterator[tuple[Entry, Told]]:
        """The live entries that the actor may see, oldest first, each dated as it happened."""
        story, (first, last) = tx.ledger.story, Span(self.session, month=self.month).places(tx)
        # A game session that was given a day counts as of that day, whenever it was recorded.
        given = cache(lambda session: heading_of(tx, session, or_recorded=False).date)
        for entry in story.entries(start=first, until=last, session=self.session):
            tx.progress(entry.place, tx.revision)
            if not (told := told_to(tx.visibility, entry)):
                continue
            told = structs.replace(told, at=story.time_of(entry)) if told.corrected_by else told
            if self.since or self.until:
                text = told.date or given(told.session)
                day = date.fromisoformat(text) if text else day_of(told.at)
                if not (self.since or day) <= day <= (self.until or day):
                    continue
            yield entry, told


WHOLE_STORY = Span()
