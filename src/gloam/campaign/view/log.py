"""The story, as one actor may read it."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import UNSET, UnsetType, structs

from gloam.campaign.actor import Forbidden, player_of
from gloam.campaign.names import find_member, logged_line, summary_of
from gloam.campaign.play import commands
from gloam.campaign.replies import Log, Told
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.search import Search
from gloam.campaign.view.timeline import LAST_PLACE, Timeline, heading_of
from gloam.campaign.visibility import Visibility
from gloam.engine.words import counted
from gloam.ledger.records import Entry, Telling


def told_to(visibility: Visibility, entry: Entry, month: int | UnsetType = UNSET) -> Told | None:
    """An entry as the log shows it. None if the viewer may see nothing of it."""
    telling = entry.telling
    visibility = visibility.of_entry(telling)
    facts = visibility.facts(telling.lines)
    if not visibility.is_gm and (entry.status != "live" or not facts or not visibility.knows_of(telling)):
        return None
    command = commands.loaded(telling.command)
    # Other commands can hold an old name, a file's name or a field that is hidden.
    shows_command = visibility.is_gm or (
        isinstance(command, commands.Do | commands.End | commands.Next | commands.Note)
        and all(map(visibility.sees_numbers, telling.named))
    )
    once_npcs = filter(None, map(visibility.world.member, telling.hidden if visibility.is_gm else ()))
    return Told(
        entry=entry.number,
        at=entry.stamp.at,
        author=visibility.author(entry.stamp.author, telling.by_player),
        link=entry.stamp.link,
        session=telling.session,
        status=entry.status,
        verb=command.words(str)[0],
        command=logged_line(visibility, telling) if shows_command else None,
        note=visibility.note(telling),
        secret=telling.is_secret,
        corrected_by=telling.corrected_by,
        dice=visibility.dice(telling.dice),
        lines=[*map(str, facts)],
        facts=facts,
        results=visibility.outcomes(telling.results),
        hidden=[member.name for member in once_npcs if not member.state.npc] or UNSET,
        shown_to=(visibility.is_gm and telling.is_secret and _shown_to(visibility, telling)) or UNSET,
        note_hidden=(visibility.is_gm and telling.note_hidden) or UNSET,
        date=telling.date or None,
        month=month,
    )


def change_summary(tx: Transaction, last: Entry) -> str:
    """Sums up the change that ended with this entry, all of which one `undo` takes back."""
    said, first = summary_of(tx.visibility, last.telling), last.telling.made_with
    if not first:
        return said
    # The first of an import's entries that adds no character has its checksums.
    opening = next((one for one in map(tx.entry, range(first, last.number + 1)) if not _adds(one)), last)
    if opening.telling.imported:
        return f"The import of a log, as {last.number - first + 1:,} entries"
    return f"{said}, and {counted(last.number - first, 'entry', 'entries')} made with it"


def _adds(entry: Entry) -> bool:
    return isinstance(commands.loaded(entry.telling.command), commands.Add)


def _shown_to(visibility: Visibility, telling: Telling) -> list[str]:
    """The names of those whose players see some of a secret, which an NPC's part in it can prevent."""
    views = {one: visibility.of_actor(player_of(one)).of_entry(telling) for one in telling.shown_to}
    seeing = (one for one, view in views.items() if view.knows_of(telling) and view.facts(telling.lines))
    return [*map(visibility.name, seeing)]


class LogQuery(Query[Log], frozen=True):
    """The entries that the actor may see, narrowed by the options of `log`."""

    name: str | None = None
    all: bool = False
    session: int | None = None
    last: int | None = None
    before: int | None = None
    entry: int | None = None
    search: str | None = None
    move: str | None = None
    month: int | None = None

    def run(self, tx: Transaction) -> Log:
        if self.all and not tx.actor.is_gm:
            raise Forbidden("Only the GM may see what was undone, voided or replaced.")
        timeline = Timeline(tx)
        newest_first = self._tell(tx, timeline)
        page = list(islice(newest_first, self.last or None))
        months = sorted({told.month or 1 for told in page}) if timeline.by_month else ()
        return Log(
            revision=tx.revision,
            entries=page[::-1],
            more=next(newest_first, None) is not None,
            sessions=[heading_of(tx, session) for session in sorted({told.session for told in page})],
            months=[*map(timeline.heading, months)],
        )

    def _tell(self, tx: Transaction, timeline: Timeline) -> Iterator[Told]:
        character = None if self.name is None else find_member(tx.visibility, self.name).id
        search = Search(tx, self.search, self.move) if self.search or self.move else None
        for entry in self._entries(tx, character, search):
            for one in (entry, *_replaced(tx, entry)) if self.all else (entry,):
                is_about = character is None or character in one.telling.characters()
                told = is_about and told_to(tx.visibility, one, timeline.month_of(entry.place))
                if told and (search is None or search.matches(told, one.telling)):
                    yield told if one is entry else structs.replace(told, status="replaced")

    def _entries(self, tx: Transaction, character: int | None, search: Search | None) -> Iterable[Entry]:
        first, last = (
            (None, LAST_PLACE) if self.month is None else Timeline(tx, by_month=True).places(self.month)
        )
        if self.entry is not None:
            return filter(None, [tx.ledger.story.entry(self.entry)])
        # The file narrows by an entry's present telling, and `all` also shows the earlier ones.
        return tx.ledger.story.entries(
            start=last if self.before is None else min(last, tx.entry(self.before).place - 1),
            backwards=True,
            live=not self.all,
            character=None if self.all else character,
            session=self.session,
            until=first,
            keep=search.may_match if search and not self.all else None,
            first_page=min(self.last + 1, 200) if self.last else 200,
        )


def _replaced(tx: Transaction, entry: Entry) -> Iterator[Entry]:
    """The entry with each earlier telling that reads differently or had another command, newest first."""
    seen = {_wording(entry.telling)}
    for earlier in reversed(tx.ledger.story.other_tellings(entry)):
        if _wording(earlier) not in seen or earlier.corrected_by != entry.telling.corrected_by:
            seen.add(_wording(earlier))
            yield structs.replace(entry, telling=earlier)


def _wording(telling: Telling) -> tuple[object, ...]:
    return tuple((line.subject, line.lead, line.text, line.other) for line in telling.lines)
