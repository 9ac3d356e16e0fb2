"""What a chat shows of a change to its maker and to the whole channel, and what its buttons need."""

from itertools import islice

from msgspec import Struct, structs

from gloam.campaign.actor import AUDIENCE, player_of
from gloam.campaign.play import commands
from gloam.campaign.play.world import TABLE
from gloam.campaign.replies import Said, Standing, Told
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.log import told_to
from gloam.campaign.view.sessions import previously
from gloam.campaign.view.standing import standing
from gloam.campaign.view.waiting import asked_by_rules, waiting_for
from gloam.ledger.records import Entry, Line

MOST_READ = 500  # entries, so that a long script holds no lock here


class Panel(Struct, frozen=True):
    standing: Standing
    table_changed: bool = False
    hides_numbers: bool = False  # so a player may have more to see in private


class PublicNews(Struct, frozen=True):
    """What the channel is told. For an undo or a correction, that is only how entry `about` has changed."""

    entry: int
    author: str
    panel: Panel
    facts: list[Said]
    note: str | None = None
    about: int | None = None
    taken_back: bool = False
    previously: list[str] = []


class EntryView(Struct, frozen=True):
    told: list[Told]
    own: Panel
    public: PublicNews | None


class ReadEntryView(Query[EntryView], frozen=True):
    """The change that an entry ended, with those whom it touched, as the actor and the channel see it."""

    least = "viewer"
    number: int

    def run(self, tx: Transaction) -> EntryView:
        first, audience = tx.entry(self.number).telling.made_with or self.number, tx.seen_by(AUDIENCE)
        entries = [*map(tx.entry, range(first, self.number + 1))]
        heard, public = [news for one in entries if (news := _news(audience, one))], None
        if heard:
            facts, panel = [fact for news in heard for fact in news.facts], _panel(audience, entries)
            public = structs.replace(heard[-1], facts=facts, panel=panel)
        return EntryView(
            [*filter(None, (_told(tx, one) for one in entries))], _panel(tx, entries, public=False), public
        )


class ReadNews(Query[tuple[int, list[PublicNews]]], frozen=True):
    """The latest revision, and the first entries after an earlier one that were not made in the chat."""

    after: int | None
    most: int

    def run(self, tx: Transaction) -> tuple[int, list[PublicNews]]:
        audience, first = tx.seen_by(AUDIENCE), tx.revision if self.after is None else self.after
        entries = map(tx.entry, range(max(first, tx.revision - MOST_READ) + 1, tx.revision + 1))
        # An entry that was corrected or inserted is announced by its correction.
        elsewhere = (one for one in entries if not (one.stamp.link or one.telling.corrected_by))
        return tx.revision, list(islice(filter(None, (_news(audience, one) for one in elsewhere)), self.most))


class ReadAsked(Query[list[tuple[int, Standing]]], frozen=True):
    """Each offer and closing roll that waits for one of these users' characters, as that user may see it."""

    players: dict[int, set[int]]

    def run(self, tx: Transaction) -> list[tuple[int, Standing]]:
        found: list[tuple[int, Standing]] = []
        for user, own in self.players.items():
            for member in (one for one in map(tx.world.member, own) if one and one.asked):
                shown = standing(tx.seen_by(player_of(member.id)), [member], waiting=True)
                put = {asked.entry for asked in member.asked if asked.kind != "roll"}
                found += (
                    (user, structs.replace(shown, waiting=[one])) for one in shown.waiting if one.entry in put
                )
        return found


def _told(tx: Transaction, entry: Entry) -> Told | None:
    """A closing roll that waited is told by its own entry, and not again by the `end` that holds it."""
    telling, visibility = entry.telling, tx.visibility
    match commands.loaded(telling.command):
        case commands.Roll(end, ids) if visibility.knows_of(tx.entry(end).telling):
            lines = (*(Line(one, "event", "makes the closing roll") for one in ids), *telling.lines)
            entry = structs.replace(entry, status="live", telling=structs.replace(telling, lines=lines))
        case commands.End() if not telling.corrected_by and (
            earlier := tx.ledger.story.other_tellings(entry)
        ):
            entry = structs.replace(entry, telling=structs.replace(telling, lines=earlier[0].lines))
    return told_to(visibility, entry)


def _news(tx: Transaction, entry: Entry) -> PublicNews | None:
    if told := _told(tx, entry):
        before = previously(tx, told.session - 1) if told.verb == "start" else []
        return PublicNews(
            entry.number, told.author, _panel(tx, [entry]), told.facts, told.note, previously=before
        )
    subject, command = _subject(tx, entry), commands.loaded(entry.telling.command)
    is_roll = subject.status == "meta"  # of such entries, only a closing roll is ever told
    told = _told(tx, subject) if is_roll else told_to(tx.visibility, structs.replace(subject, status="live"))
    if told is None or subject is entry or entry.telling.secret:
        return None
    gone = isinstance(command, commands.Undo) if is_roll else subject.status != "live"
    facts = [] if gone else told.facts
    stages = tx.visibility.facts(line for line in entry.telling.lines if line.tone == "stage")
    facts = [*facts, *(fact for fact in stages if fact not in facts)]
    return PublicNews(
        entry.number,
        tx.visibility.author(entry.stamp.author, entry.telling.by_player),
        _panel(tx, [entry]),
        facts,
        told.note if isinstance(command, commands.Reveal) else None,
        about=subject.number,
        taken_back=gone,
    )


def _subject(tx: Transaction, entry: Entry) -> Entry:
    match commands.loaded(entry.telling.command):
        case commands.Correct(how="insert"):
            return tx.entry(entry.number - 1)
        case commands.Undo() | commands.Redo() | commands.Reveal() | commands.Correct() as command:
            return _subject(tx, tx.entry(command.entry))
    return entry


def _panel(tx: Transaction, entries: list[Entry], *, public: bool = True) -> Panel:
    visibility = tx.visibility
    known = [one.telling for one in entries if visibility.knows_of(one.telling)]
    names = [one.name for told in known for one in visibility.of_entry(told).outcomes(told.results)]
    # A question can be put to someone whose numbers it leaves alone.
    asked = (
        one for one in map(tx.world.member, known[-1].characters() if known else ()) if one and one.asked
    )
    names += (question.who for question in waiting_for(tx, asked))
    touched = [*filter(None, map(tx.world.named, dict.fromkeys(names)))]
    shown = standing(tx, touched, waiting=not public)
    if public:
        # Where the channel sees a character's numbers it has no other view, so their choice is put there.
        choices = (asked_by_rules(view) for view in map(visibility.character, touched) if view.sees_numbers)
        shown = structs.replace(shown, waiting=[*filter(None, choices)])
    return Panel(
        shown,
        any(change.key == TABLE for one in entries for change in one.telling.changes),
        # This must not depend on whose hidden numbers changed.
        public and tx.world.rules.settings.players_see != "all",
    )
