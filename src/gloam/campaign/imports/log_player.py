"""Rehearsing a log, a game session and a row at a time."""

from collections import Counter
from contextlib import suppress
from datetime import date

from msgspec import json, structs

from gloam.campaign.imports.characters import find_characters
from gloam.campaign.imports.closing import Closing, RowOutcome, needs_closing_roll
from gloam.campaign.imports.deeds import Deeds
from gloam.campaign.imports.rehearsal import Rehearsal
from gloam.campaign.imports.repeats import EarlierImports, names_of, parts_of
from gloam.campaign.imports.rows import Log, LogRow, LogSession
from gloam.campaign.names import Resolver
from gloam.campaign.play import commands
from gloam.campaign.play.world import World
from gloam.campaign.transaction import Transaction
from gloam.engine.dice import Hand, NeedsRoll
from gloam.engine.edits import Edit
from gloam.engine.refusal import Refusal
from gloam.engine.words import figure, label
from gloam.ledger.records import ImportedSession

MOST_MONTHS = 120  # between two rows; more is a mistyped year


class LogPlayer:
    """The constructor rehearses the whole log, with only the sheet's own dice."""

    def __init__(self, tx: Transaction, log: Log, note: str) -> None:
        self.rehearsal = rehearsal = Rehearsal(World(tx.ledger.cells))
        self.world, self.rules = rehearsal.world, rehearsal.rules
        self.closing = Closing(rehearsal, has_own_rows=any(map(_has_closing_rows, log.sessions)))
        self.ids, self.added = find_characters(rehearsal, log, tx.ledger.cells.unused_id())
        self.closing.check_faces(log.sessions)
        self.start = World(tx.ledger.cells)  # with those who are added
        self.start.load({one.id: json.encode(one) for one in filter(None, map(self.world.named, self.added))})
        earlier = EarlierImports(tx, log.overlap, has_closing_roll=bool(self.closing.settled))
        self.first_month = earlier.sessions[-1].first_month if earlier.sessions else None
        self.sessions = self.openings = 0
        self._seen: set[int] = set()
        self._played: list[tuple[int, LogSession, ImportedSession]] = []  # each with its first step
        self._sums: Counter[tuple[int, str]] = Counter()  # what deeds have added to each character's fields
        self._sums_before = self._sums.copy()  # as this game session began
        self._has_totals = any(row.is_total for session in log.sessions for row in session.rows)
        with tx.supposing(self.world) as visibility:
            self.deeds = Deeds(rehearsal, Resolver(visibility, self.rules))
            for session, adds_to in earlier.new_in(log.sessions, self.ids):
                self._play_session(session, adds_to, note)
        self.left = earlier.left
        for first, session, imported in self._played:  # last, since a refused log needs no checksums
            parts = tuple(part for row in session.rows for part in parts_of(row, self.ids))
            if first < len(rehearsal.steps):
                rehearsal.steps[first].imported += (structs.replace(imported, parts=parts),)

    def _play_session(self, session: LogSession, adds_to: int | None, note: str) -> None:
        """Rows that add to an earlier game session, or come before the first, are played between two."""
        rehearsal, opens = self.rehearsal, adds_to is None and session.number != 0
        first = len(rehearsal.steps)
        self._turn_months(session.day)
        if opens:
            self._start(session, note)
            first = len(rehearsal.steps) - 1
        self._sums_before = self._sums.copy()
        for row in sorted(session.rows, key=_totals_last):
            try:
                self._turn_months(row.day)
                rehearsal.day = row.day
                self._play_row(row, self.ids[row.who])
            except Refusal as refusal:
                raise row.place.blame(refusal) from None
        rehearsal.day = None
        self.closing.close()
        if opens and "day" in self.rules.clocks():
            self._turn_day()
        self.sessions += session.number != 0
        number = self.world.clock.session if adds_to is None else adds_to
        self._played.append(
            (first, session, ImportedSession(names_of(session), number, (), self.first_month))
        )

    def _start(self, session: LogSession, note: str) -> None:
        following = self.world.clock.session + 1
        if session.number and session.number > following:
            self.rehearsal.play(commands.Set(None, (Edit("session", session.number - 1),)))
        elif session.number not in (None, following) and not self.sessions:
            remark = f"The sheet's session {session.number} is game session {following} here."
            self.rehearsal.remarks.append(remark)
        start = commands.Start(title=session.title, date=str(session.day or ""), opening=False)
        try:
            self.rehearsal.play(start, note, secret=session.secret)
        except NeedsRoll as wanted:
            cause = f"These rules roll as a game session starts, which no log can give: {wanted.message}"
            raise Refusal("not-allowed", f"{cause} Import the party as it stands instead.") from None

    def _turn_months(self, day: date | None) -> None:
        # Only play by post follows the calendar. Other tables count the months of the story.
        if day and "posts" in (self.rules.settings.play, self.rules.usual_play):
            month, turned = day.year * 12 + day.month, self.world.clock.month - 1
            self.first_month = self.first_month or month - turned
            if (due := month - self.first_month - turned) > MOST_MONTHS:
                raise Refusal("bad-value", f"{day} is {due:,} months after the date before it. Check it.")
            for _ in range(due):
                self.rehearsal.play(commands.Next("month"))

    def _turn_day(self) -> None:
        """Keeps a day's limit from adding up over the whole log, unless a new day rolls or heals."""
        scores = {member.id: self.rehearsal.score(member.id) for member in self.world.party()}
        with suppress(Refusal):
            step = self.rehearsal.attempt(commands.Next("day"))
            if all(self.rehearsal.score(character) == score for character, score in scores.items()):
                self.rehearsal.keep(step)
            self.world.roll_back()

    def _play_row(self, row: LogRow, ids: tuple[int, ...]) -> None:
        rehearsal, hand, change = self.rehearsal, Hand(row.dice, "Its Roll"), None
        if not ids and (row.move or row.amounts or row.has_outcome or row.standing):
            raise Refusal("bad-file", "It names no character. Fill in whose it is.")
        if row.before is not None and ids:
            self._begin_at(ids[0], row, row.before)
        elif ids and ids[0] not in self._seen and (before := self._implied_before(ids[0], row)) is not None:
            rehearsal.disagreements += before != rehearsal.score(ids[0])
            self._begin_at(ids[0], row, before)
        self._seen.update(ids)
        if self.closing.settled and self.rules.score_name in row.amounts:
            row, change = self._without_change(row)
        if row.is_total:
            row = self._less_earlier_rows(ids[0], row)
        played = bool(row.move or row.amounts) and self._play_deed(row, ids, hand)
        for who in ids or (None,):
            if (row.deed or row.note) and not played:
                rehearsal.play(commands.Note(who, row.words()), secret=row.secret)
            if row.gm_note:
                rehearsal.play(commands.Note(who, row.gm_note), secret=True)
            if who and (row.flags or row.standing):
                rehearsal.set_values(who, row, dict.fromkeys(row.flags, True) | row.standing)
        if (dice := row.dice[hand.used :]) or row.score is not None or change is not None:
            if ids[1:]:
                raise Refusal("bad-file", "A score or a closing roll is one character's. Give each a row.")
            self._take_outcome(ids[0], RowOutcome(row, dice, change), after_deed=played)

    def _play_deed(self, row: LogRow, ids: tuple[int, ...], hand: Hand) -> bool:
        before = {character: self.rehearsal.state(character) for character in ids} if self._has_totals else {}
        played = self.deeds.play(row, ids, hand)
        for character, was in before.items():
            now = self.rehearsal.state(character)
            for field in self.deeds.counted:
                self._sums[character, field] += getattr(now, field) - getattr(was, field)
        return played

    def _implied_before(self, character: int, row: LogRow) -> int | None:
        """The row's score plus its loss. Taken from another score, the loss could bring a lasting stage."""
        name = self.rules.score_name
        if self.closing.settled or row.score is None or row.amounts.get(name, 0) >= 0:
            return None
        before, me = row.score - row.amounts[name], self.rehearsal.state(character)
        return before if name in self.rules.fields and before <= self.rules.bounds(me, name)[1] else None

    def _begin_at(self, character: int, row: LogRow, score: int) -> None:
        if score == (now := self.rehearsal.score(character)):
            return
        if character in self._seen:
            self.rehearsal.disagree(character, row, by_rules=now, by_sheet=score)
        else:
            self.openings += 1
            name = self.world.get(character).name
            self.rehearsal.remark(row, f"{name} begins at {label(self.rules.score_name)} {figure(score)}.")
        self.rehearsal.set_values(character, row, self.rehearsal.values_for(character, score))

    def _without_change(self, row: LogRow) -> tuple[LogRow, int | None]:
        """Splits off the score's change as the closing roll's result, unless it is a deed's only number."""
        others = {name: amount for name, amount in row.amounts.items() if name != self.rules.score_name}
        if row.deed and not (others or row.has_outcome):
            return row, None
        return structs.replace(row, amounts=others), row.amounts[self.rules.score_name]

    def _less_earlier_rows(self, character: int, row: LogRow) -> LogRow:
        """Reduces a total by what the rows before it gave. A grand total of the whole log adds nothing."""
        amounts = {}
        for field, total in self.deeds.amounts(row).items():
            ever, held = self._sums[character, field], getattr(self.rehearsal.state(character), field, 0)
            so_far = ever - self._sums_before[character, field]
            if row.deed or not (total == held or (total == ever and not row.has_outcome)):
                amounts[field] = total - so_far
                if so_far not in (0, total) and not row.deed:
                    self.rehearsal.remark(
                        row, f"the rows add up to {so_far}, and its total of {total} is taken."
                    )
        return structs.replace(row, amounts=amounts)

    def _take_outcome(self, character: int, outcome: RowOutcome, *, after_deed: bool) -> None:
        rehearsal, row = self.rehearsal, outcome.row
        if self.closing.settled or (
            outcome.dice and needs_closing_roll(self.rules, rehearsal.state(character))
        ):
            self.closing.outcomes.setdefault(character, []).append(outcome)
            return
        if outcome.dice:
            rehearsal.remarks.append("Some rows have dice that the rules do not ask for, which are left out.")
        if row.score is not None and row.score != (by_rules := rehearsal.score(character)):
            if after_deed:
                rehearsal.disagree(character, row, by_rules=by_rules, by_sheet=row.score)
            rehearsal.set_values(character, row, rehearsal.values_for(character, row.score))


def _totals_last(row: LogRow) -> tuple[int, ...]:
    return tuple(map(abs, row.amounts.values())) if row.is_total else ()


def _has_closing_rows(session: LogSession) -> bool:
    acted = {row.who for row in session.rows if row.is_deed}
    return any(row.has_outcome and not row.is_deed and row.who in acted for row in session.rows)
