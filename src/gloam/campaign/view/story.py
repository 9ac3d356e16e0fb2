"""One character's story, as far as the actor may see it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

from msgspec import Struct, structs

from gloam.campaign.actor import player_of
from gloam.campaign.play import commands
from gloam.campaign.play.summaries import summary, tags_given
from gloam.campaign.play.world import Member
from gloam.campaign.story_replies import (
    Chapter,
    Ending,
    Moment,
    Pull,
    Story,
    Temptations,
    Total,
    TurningPoint,
)
from gloam.campaign.transaction import Transaction
from gloam.campaign.view.timeline import Timeline, heading_from
from gloam.engine.kinds import Tag
from gloam.engine.words import figure, fold, label
from gloam.ledger.records import Entry, Result, Telling

MOST_CAUSES = 3  # deeds beside a turning point


def stories_of(
    views: list[Transaction], member: Member, also: Callable[[tuple[int, Telling]], object] | None = None
) -> list[Story]:
    """The story for each view of one transaction, from one search of the whole file.

    `also` is given the period and the telling of each entry.
    """
    story, timeline = views[0].ledger.story, Timeline(views[0])
    builders = [_StoryBuilder(view, member, timeline) for view in views]
    for place, entry, telling in story.about(member.id):
        period = timeline.month_of(place) if timeline.by_month else telling.session
        command = commands.loaded(telling.command)
        for builder in builders:
            builder.take(entry, telling, command, period)
        if also:
            also((period, telling))
    start_of = cache(story.start_of)
    return [builder.story(start_of) for builder in builders]


def _standing(stage: str | None, name: str | None, score: int | None) -> str:
    return " ".join(filter(None, [stage, f"at {name} {figure(score)}" if score is not None else ""]))


def _summary(member: Member, opening: str, now: str, ending: Ending | None) -> str:
    how = "died" if ending and ending.died else "left" if member.retired else "is now"
    when = f" in game session {ending.session}" if ending and ending.session else ""
    when = f" in month {ending.month}" if ending and ending.month else when
    if not (opening and now):
        unscored = f"These rules keep no score for {member.name}."
        return f"{member.name} {how}{when}." if member.retired else unscored
    return f"{member.name} began {opening}, and {how}{when}{',' if when else ''} {now}."


class _Step(Struct, frozen=True, gc=False):
    """One of the character's entries, with their latest result before it and its own, if there are any."""

    entry: int
    command: commands.Command
    note: str | None
    secret: bool
    before: Result | None
    result: Result | None


class _StoryBuilder:
    """Builds a story from a character's entries, oldest first. A secret adds only its effect on the score."""

    def __init__(self, tx: Transaction, member: Member, timeline: Timeline) -> None:
        self.tx = tx
        self.member = member
        self.timeline = timeline
        self.player = tx.visibility.of_actor(player_of(member.id))
        self.numbers = tx.visibility.sees_numbers(member.id)
        self.first: Result | None = None
        self.latest: Result | None = None
        self.joined = 0
        self.after: dict[int, Result] = {}  # each game session's last result
        self.active: set[int] = set()  # game sessions with a move or a note that the actor sees
        self.moments: dict[int, list[Moment]] = defaultdict(list)
        self.steps: list[_Step] = []  # since the latest turning point
        self.unsettled: list[tuple[_Step, dict[str, int]]] = []  # deeds, and what each added to a field
        self.counts = Counter[str]()
        self.offers: set[int | None] = set()
        self.answers = Counter[str]()
        params = (param for move in tx.world.rules.moves.values() for param in move.params.values())
        self.tag_names = {param.name for param in params if isinstance(param.kind, Tag)}
        self.pulls: dict[str, Pull] = {}
        self.turns: list[TurningPoint] = []
        self.ending: Ending | None = None

    def label(self, move: str) -> str:
        known = self.tx.world.rules.moves.get(move)
        return known.label if known else label(move)

    def story(self, start_of: Callable[[int], Entry | None]) -> Story:
        rules, member, first = self.tx.world.rules, self.member, self.first
        meter = rules.meter(member.state) if self.numbers else None
        name, stage = meter.label if meter else None, rules.stage(member.state)
        began = first.score if first and meter else None
        score = rules.score(member.state) if meter else None
        opening = _standing(first.stage if first else None, name, began)
        ending = self.ending if member.retired else None
        return Story(
            revision=self.tx.revision,
            name=member.name,
            summary=_summary(member, opening, _standing(stage, name, score), ending),
            label=name,
            began=began,
            score=score,
            stage=stage,
            sessions=self._chapters(start_of),
            totals={move: Total(self.label(move), count) for move, count in self.counts.most_common()},
            turning_points=self.turns,
            ending=ending,
            temptations=Temptations(**self.answers),
            emotions=dict(sorted(self.pulls.items(), key=lambda pair: (-pair[1].count, -pair[1].amount))),
        )

    def take(self, entry: int, telling: Telling, command: commands.Command, period: int) -> None:
        visibility, me = self.tx.visibility, self.member.id
        if telling.hidden and not visibility.of_entry(telling).sees(me):
            return
        before, result = self.latest, None
        for one in telling.results:
            if one.id == me:
                result = self.latest = self.after[period] = one
                if self.first is None:
                    self.first, self.joined = one, period
                break
        note, secret = None, False
        if telling.note or telling.secret or telling.hidden:  # few entries have any of these
            if telling.secret and isinstance(command, commands.Offer):
                self.offers.add(entry)
            if not visibility.knows_of(telling):
                return
            note = visibility.note(telling)
            secret = self._is_kept_from_player(telling, note)
        step = _Step(entry, command, note, secret, before, result)
        if me in telling.named:
            self._take_command(step, telling, period)
        if result and before and result.changes:
            self.steps.append(step)
            if result.stage and "stage" in result.changes:
                self._turn(before.stage, result.stage, telling.session, period)

    def _turn(self, was: str | None, stage: str, session: int, period: int) -> None:
        """The latest step is a turning point. Only now are the deeds since the last one weighed."""
        for step in self.steps:
            settled = self._settle(step)
        self.steps = []
        order = [one.name for one in self.tx.world.rules.stages]
        # Deeds that are settled later only ever lower a character, so they explain no rise.
        causes = settled if was in order and stage in order[order.index(was) :] else []
        led_by = [Moment(one.entry, self._cause(one.command), one.note or "", one.secret) for one in causes]
        cause, month = self._cause(step.command), period if self.timeline.by_month else None
        self.turns.append(
            TurningPoint(step.entry, session, stage, step.note, led_by, step.secret, cause, month)
        )

    def _is_kept_from_player(self, telling: Telling, note: str | None) -> bool:
        is_read = self.player.sees_entry(telling, self.member.id) and note == self.player.note(telling)
        return self.tx.actor.is_gm and not (is_read or self.member.state.npc)

    def _cause(self, command: commands.Command) -> str:
        if isinstance(command, commands.Do):
            return self.label(command.move)
        if isinstance(command, commands.Set | commands.Import):  # whose details may be hidden
            return "Set by the GM"
        return summary(command, self.tx.world.rules, self.tx.visibility.name)

    def _settle(self, step: _Step) -> list[_Step]:
        """Remembers a deed that is settled later, as Conflict is. Returns the largest that this settles."""
        assert step.before and step.result
        command, changes = step.command, step.result.changes.items()
        numbers = [(name, old, new) for name, (old, new) in changes if type(old) is type(new) is int]
        move = self.tx.world.rules.moves.get(command.move) if isinstance(command, commands.Do) else None
        if move and move.group != "upkeep":
            # Whether a power had a price, and any deed's size, are among the hidden numbers.
            if step.result.score == step.before.score and (self.numbers or move.group == "deed"):
                added = {name: new - old if self.numbers else 1 for name, old, new in numbers if new > old}
                self.unsettled += [(step, added)] if added else []
            return []
        if not (cleared := {name for name, _, new in numbers if not new}):
            return []
        settled = [pair for pair in self.unsettled if not cleared.isdisjoint(pair[1])]
        self.unsettled = [pair for pair in self.unsettled if cleared.isdisjoint(pair[1])]
        settled.sort(key=lambda pair: sum(pair[1].get(name, 0) for name in cleared))
        largest = [] if isinstance(command, commands.Set) else settled[-MOST_CAUSES:]
        return sorted((one for one, _ in largest), key=lambda one: one.entry)

    def _take_command(self, step: _Step, telling: Telling, period: int) -> None:
        command, deed, text = step.command, "", step.note
        if isinstance(command, commands.Do) and self.member.id in command.ids:
            self.counts[command.move] += 1
            if command.answers in self.offers:
                self.answers["accepted"] += 1
            if not self.tag_names.isdisjoint(command.arguments):
                self._take_tags(command, step.result)
            deed = self.label(command.move) if text else ""
        elif (
            isinstance(command, commands.Dismiss)
            and command.answer == "refuse"
            and command.entry in self.offers
        ):
            self.answers["refused"] += 1
            deed = "Refused"
        elif isinstance(command, commands.Note):
            text = command.text
        else:
            if isinstance(command, commands.Retire):
                month = period if self.timeline.by_month else None
                ending = Ending(step.entry, telling.session, command.died, text, step.secret, month)
                self.ending = None if command.back else ending
            elif isinstance(command, commands.Set) and text and self.numbers:
                self.moments[period].append(Moment(step.entry, "", text, step.secret))
            return
        self.active.add(period)
        if text:
            self.moments[period].append(Moment(step.entry, deed, text, step.secret))

    def _take_tags(self, command: commands.Do, result: Result | None) -> None:
        rules, me = self.tx.world.rules, self.member
        if not ((tags := tags_given(rules, command)) and (self.numbers or self.tx.visibility.owns(me.id))):
            return
        changes = result.changes if result and self.numbers else {}
        amount = sum(
            new - old for old, new in (changes[name] for name in rules.counters(me.state) if name in changes)
        )
        for word in tags.values():
            name = next(
                (tag for tag in (*rules.tags(me.state), *self.pulls) if fold(tag) == fold(word)), word
            )
            pull = self.pulls.get(name, Pull())
            self.pulls[name] = Pull(pull.count + 1, pull.amount + amount)

    def _chapters(self, start_of: Callable[[int], Entry | None]) -> list[Chapter]:
        if self.first is None:
            return []
        timeline, now, chapters = self.timeline, self.first, []
        last = max([*self.after, *self.active, 0 if self.member.retired else timeline.latest])
        for session in timeline.periods(self.joined, last):
            before, now = now, self.after.get(session, now)
            idle = not (timeline.by_month or session in self.active) and before.score == now.score
            # A character who is added after a game session has ended is filed under its number.
            if idle and (session == self.joined or not start_of(session)):
                continue
            if session or self.moments[session]:
                heading = (
                    timeline.heading(session)
                    if timeline.by_month
                    else heading_from(self.tx, session, start_of(session))
                )
                chapters.append(
                    Chapter(
                        *structs.astuple(heading),
                        before=before.score if self.numbers else None,
                        after=now.score if self.numbers else None,
                        stage=now.stage,
                        moments=self.moments[session],
                    )
                )
        return chapters
