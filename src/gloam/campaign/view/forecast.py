"""What a forecast needs of a campaign: a character's present, and the habits of their recent play."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import structs

from gloam.campaign.names import find_member
from gloam.campaign.play import commands
from gloam.campaign.play.world import Member
from gloam.campaign.request import Query
from gloam.campaign.transaction import Transaction
from gloam.engine.kinds import Other, Tag
from gloam.engine.lines import join_words
from gloam.engine.outlook import Party
from gloam.engine.refusal import Refusal, TooMuch
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import counted
from gloam.ledger.records import Result
from gloam.odds.habits import Alternative, Habits
from gloam.odds.limits import PARTY
from gloam.odds.report import Past
from gloam.odds.session_plan import bind_move, clock_in, lapsed_note
from gloam.odds.subject import FEWEST_SESSIONS, NO_HABITS, Subject, Timeline

RECENT_SESSIONS = 10
CHARTED_SESSIONS = 20
MOST_ENTRIES = 10_000  # read back, so that the transaction stays short
LONG_CLOCKS = ("month", "adventure", "year", "day")  # in the order that they are tried
SHORT_CLOCKS = ("scene", "round")


class _Period:
    """A finished game session, or a month or the like, with whatever was done since the one before."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.absent = False
        self.standing: Result | None = None
        self.acts: list[str] = []  # the latest first
        self.overrides = 0


_Played = tuple[commands.Command, Result | None, int]  # with its result for the character, and game session


def _subject(tx: Transaction, member: Member, *, with_party: bool = False) -> Subject:
    """Habits are learnt by the game session, or if too few have ended, by a clock that the table counts."""
    world, (story, whole) = tx.world, _story(tx, member)
    party = Party(tuple(one.state for one in world.party() if one.id != member.id), member.state)
    bare = Subject(
        rules=world.rules, rules_name=world.book.name, me=member.state, name=member.name, party=party
    )
    best = _with_habits(bare, _periods(tx, member, story, None), None, whole)
    # A game session is under way while a closing roll waits. The party's lines all count from the same one.
    waits = any(one.closing for one in (world.party() if with_party else [member]))
    sessions = Timeline(
        world.clock.session,
        world.clock.in_session or waits,
        best.timeline.history,
        waits and not member.closing,
    )
    # At a table that holds game sessions, scenes and rounds are only parts of one.
    for clock in LONG_CLOCKS if sessions.latest else (*LONG_CLOCKS, *SHORT_CLOCKS):
        if best.has_habits:
            break
        found = _with_habits(bare, _periods(tx, member, story, clock), clock, whole)
        if found.has_habits or (found.played and not best.played and not sessions.latest):
            best = found
    return structs.replace(best, timelines=best.timelines | {None: sessions})


def _story(tx: Transaction, member: Member) -> tuple[list[_Played], bool]:
    """Reads back from the latest entry to the character's `add`. Also says whether it read far enough."""
    story: list[_Played] = []
    ended, character = 0, member.id
    for entry in islice(tx.ledger.story.entries(backwards=True), MOST_ENTRIES):
        if entry.number == member.closing:
            continue
        command = commands.loaded(entry.telling.command)
        ended += isinstance(command, commands.End)
        if ended > CHARTED_SESSIONS:
            break
        result = next((one for one in entry.telling.results if one.id == character), None)
        story.append((command, result, entry.telling.session))
        steps = command.steps if isinstance(command, commands.Import) else (command,)
        if any(isinstance(step, commands.Add) and step.id == character for step in steps):
            return story, True
    return story, len(story) < MOST_ENTRIES


def _with_habits(subject: Subject, periods: list[_Period], clock: str | None, whole: bool) -> Subject:
    """Each recent period becomes one equally likely alternative, so deeds that came together stay so."""
    rules, (present, *periods) = subject.rules, periods
    periods = (periods if whole else periods[:-1])[:CHARTED_SESSIONS]  # the oldest was cut short
    history = tuple(
        Past(one.number, standing.score, standing.stage)
        for one in reversed(periods)
        if (standing := one.standing) and standing.stage and standing.score is not None
    )
    recent = [one for one in periods if not one.absent][:RECENT_SESSIONS]
    is_enough = len(recent) >= FEWEST_SESSIONS
    under_way = is_enough and any(not clock_in(act) for act in present.acts)
    timeline = Timeline((history[-1].session if history else 0) + under_way, under_way, history)
    subject = structs.replace(subject, played=len(recent), timelines={clock: timeline})
    if not is_enough:
        return structs.replace(subject, habits=structs.replace(NO_HABITS, each=clock))
    lapsed = sorted(act for act in {act for one in recent for act in one.acts} if not _can_bind(rules, act))
    seen = Counter(tuple(_kept(rules, one.acts[::-1], lapsed)) for one in reversed(recent))
    step = tuple(Alternative(acts, count) for acts, count in seen.most_common())
    left_out: list[str] = [lapsed_note(rules, lapsed)] if lapsed else []
    if overrides := sum(one.overrides for one in recent):
        left_out.append(f"Left out, since it is no move: {counted(overrides, 'change')} made by hand.")
    source = f"{subject.name}'s last {counted(len(recent), clock or 'game session')}"
    return structs.replace(subject, habits=Habits(source, (step,), each=clock), left_out=tuple(left_out))


def _periods(tx: Transaction, member: Member, story: list[_Played], clock: str | None) -> list[_Period]:
    """The present period, and then the finished ones from the latest back."""
    periods, counters = [_Period(0)], tx.world.rules.counters(member.state)
    unmeasured: list[_Period] = []
    for command, result, session in story:
        act = _act(tx, command, member.id)
        if act == f"next {clock}" if clock else isinstance(command, commands.End):
            periods.append(_Period(session))
            periods[-1].absent = bool(result and "absent" in result.changes)
            unmeasured.append(periods[-1])
        elif isinstance(command, commands.Set) and result and command.id == member.id:
            periods[-1].overrides += any(name in result.changes for name in counters)
        elif act:
            periods[-1].acts.append(act)
        while result and unmeasured:
            unmeasured.pop().standing = result
    if clock:
        # One character's own clock can run ahead of the table's, and no number is kept for years.
        latest = max(getattr(tx.world.clock, clock, 0), len(periods))
        for ago, period in enumerate(periods):
            period.number = latest - ago
    return periods


def _act(tx: Transaction, command: commands.Command, character: int) -> str | None:
    if isinstance(command, commands.Do) and character in command.ids:
        # A tag, such as an emotion, changes no number, and a move that must have one is only for naming it.
        move = tx.world.rules.moves.get(command.move)
        tags = {name: one for name, one in (move.params if move else {}).items() if isinstance(one.kind, Tag)}
        if any(one.required for one in tags.values()):
            return None
        arguments = {name: value for name, value in command.arguments.items() if name not in tags}
        return join_words(structs.replace(command, arguments=arguments).words(tx.visibility.name)[2:])
    if isinstance(command, commands.Next) and character in (command.ids or (character,)):
        return f"next {command.clock}"
    return None


def _can_bind(rules: AnyRules, act: str) -> bool:
    try:
        return bool(clock_in(act) in rules.ticks or bind_move(rules, act, lambda name: Other(0, None)))
    except Refusal:
        return False


def _kept(rules: AnyRules, acts: list[str], lapsed: list[str]) -> Iterator[str]:
    """Drops the clocks that the rules ignore, and repeats of a new round."""
    heeds_clocks = bool(rules.clocks())
    for act, before in zip(acts, ["", *acts], strict=False):
        if act not in lapsed and (not clock_in(act) or (heeds_clocks and not act == before == "next round")):
            yield act


class ReadSubject(Query[Subject], frozen=True):
    """A character, following the habits of their recent play."""

    name: str

    def run(self, tx: Transaction) -> Subject:
        return _subject(tx, find_member(tx.visibility, self.name))


class ReadRulesAndParty(Query[tuple[AnyRules, Party]], frozen=True):
    def run(self, tx: Transaction) -> tuple[AnyRules, Party]:
        return tx.world.rules, Party(tuple(member.state for member in tx.world.party()))


class ReadPartySubjects(Query[list[Subject]], frozen=True):
    """The players' characters who have a stage."""

    def run(self, tx: Transaction) -> list[Subject]:
        world = tx.world
        members = [one for one in world.party() if not one.state.npc and world.rules.stage(one.state)]
        if not members:
            raise Refusal("not-allowed", "No player's character has a stage yet. Add one first.")
        if len(members) > PARTY:
            raise TooMuch(f"The party is over {PARTY} characters. Forecast them one at a time.")
        return [_subject(tx, member, with_party=True) for member in members]
