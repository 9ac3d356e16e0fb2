"""How the story is divided: into game sessions, or into months at a table that plays by post."""

from bisect import bisect_right
from datetime import date, datetime
from functools import cached_property

from gloam.campaign.play import commands
from gloam.campaign.replies import Heading
from gloam.campaign.transaction import Transaction
from gloam.engine.refusal import Refusal
from gloam.ledger.records import Entry

LAST_PLACE = 2**62
GRACE_DAYS = 1  # a forum spans time zones, so a month's second day is still its first somewhere


def day_of(at: str) -> date:
    """By this machine's clock, so that an evening's play is not cut at midnight in Greenwich."""
    return datetime.fromisoformat(at).astimezone().date()


def heading_of(tx: Transaction, session: int, *, or_recorded: bool = True) -> Heading:
    return heading_from(tx, session, tx.ledger.story.start_of(session), or_recorded=or_recorded)


def heading_from(tx: Transaction, session: int, entry: Entry | None, *, or_recorded: bool = True) -> Heading:
    """`entry` is the game session's `start`, if it has one."""
    if entry is None or not tx.visibility.knows_of(entry.telling):
        return Heading(session)
    start = commands.loaded(entry.telling.command)
    assert isinstance(start, commands.Start)
    # A `start` without opening rolls came from a table's past, so the day of its entry says nothing.
    if (given := start.date or entry.telling.date) or not (start.opening and or_recorded):
        return Heading(session, start.title or None, given or None)
    at = tx.ledger.story.time_of(entry) if entry.telling.corrected_by else entry.stamp.at
    return Heading(session, start.title or None, str(day_of(at)))


class Timeline:
    """A period is a month if `by_month`, which follows the setting `play` unless it is given."""

    def __init__(self, tx: Transaction, *, by_month: bool | None = None) -> None:
        self.tx = tx
        self.by_month = tx.world.rules.settings.play == "posts" if by_month is None else by_month
        self.period = "month" if self.by_month else "game session"
        self.latest = tx.world.clock.month if self.by_month else tx.world.clock.session

    @cached_property
    def _months(self) -> list[tuple[int, int, int]]:
        return [(0, 0, 1), *self.tx.ledger.story.months()]

    def month_of(self, place: int) -> int:
        """The entry that turns a month belongs to the new one."""
        return self._months[bisect_right(self._months, place, key=lambda turn: turn[0]) - 1][2]

    def period_of(self, entry: Entry) -> int:
        return self.month_of(entry.place) if self.by_month else entry.telling.session

    def periods(self, first: int, last: int) -> list[int]:
        """The periods from `first` to `last` that the story has had."""
        if self.by_month:
            return sorted({month for _, _, month in self._months if first <= month <= last})
        return self.tx.ledger.story.sessions(first, last)

    def heading(self, period: int) -> Heading:
        if self.by_month:
            return Heading(self.tx.world.clock.session, month=period)
        return heading_of(self.tx, period)

    def places(self, period: int) -> tuple[int, int]:
        """The first and last place of a period's entries. One that the story never had is refused."""
        story = self.tx.ledger.story
        if self.by_month:
            ends = [*(place - 1 for place, _, _ in self._months[1:]), LAST_PLACE]
            spans = [
                (turn[0], end) for turn, end in zip(self._months, ends, strict=True) if turn[2] == period
            ]
            if spans:
                return spans[0][0], spans[-1][1]
        elif first := next(story.entries(session=period, first_page=1), None):
            return first.place, next(story.entries(session=period, backwards=True, first_page=1)).place
        elif period <= self.latest:
            return 0, 0
        hint = f"The latest is {self.latest}." if self.latest else "None has been started yet."
        raise Refusal("bad-value", f"There is no {self.period} {period}. {hint}")

    def month_is_partly_gone(self, given: str) -> bool:
        """Judges by the days of this month's entries and the `given` one, or else by when it was turned."""
        place, turn, _ = self._months[-1]
        since = self.tx.ledger.story.entries(start=place)
        entries = [one for one in since if self.tx.visibility.knows_of(one.telling)]
        days = [date.fromisoformat(one.telling.date) for one in entries if one.telling.date]
        if not (given or days):
            began = day_of(entries[0].stamp.at) if self.by_month and entries else date.today()
            return (date.today() - began).days > GRACE_DAYS
        today = date.fromisoformat(given) if given else max(days)
        if entries and entries[0].number == turn and entries[0].telling.date:
            return (today - days[0]).days > GRACE_DAYS
        return (today - min([*days, today.replace(day=1)])).days > GRACE_DAYS
