"""Ending a log's game session, with the closing rolls and scores that its rows give."""

from contextlib import suppress
from functools import cache, partial
from typing import Any

from msgspec import Struct, structs

from gloam.campaign.imports.rehearsal import Rehearsal
from gloam.campaign.imports.rows import LogRow, LogSession
from gloam.campaign.play import commands
from gloam.engine.branches import Middling
from gloam.engine.dice import DieRefusal, Faces, Hand, NeedsRoll
from gloam.engine.lines import make_character
from gloam.engine.refusal import Refusal
from gloam.engine.ruleset import AnyRules
from gloam.engine.turn import Turn
from gloam.engine.words import label, listing


def usual_character(rules: AnyRules) -> Any:
    """A character with only default values, or None if some field has no default."""
    with suppress(Refusal):
        return make_character(rules, {})
    return None


def closing_fields(rules: AnyRules) -> list[str]:
    """The counters that a closing roll settles and returns to 0, such as Conflict or Stains."""
    if usual := usual_character(rules):
        counters = [name for name in rules.counters(usual) if name != rules.score_name]
        me, dice = structs.replace(usual, **dict.fromkeys(counters, 1)), Middling()
        with suppress(Refusal):
            after = rules.end(Turn(dice, rules.Table()), me)
            return rules.unsettled(me) or [n for n in counters if dice.count and not getattr(after, n)]
    return []


def needs_closing_roll(rules: AnyRules, me: Any) -> bool:
    try:
        rules.end(Turn(Faces(), rules.Table()), me)
    except NeedsRoll:
        return True
    return False


def _after_closing_roll(rules: AnyRules, me: Any, faces: tuple[str, ...], *, is_due: bool) -> Any:
    """The character after the roll, even one whom `end` would pass over, such as an NPC."""
    me = structs.replace(me, npc=False)
    if not is_due and "roll_without_conflict" in rules.setting_params:
        rules = type(rules)(structs.replace(rules.settings, roll_without_conflict=True, settle_when=""))
    dice = Faces(hand := Hand(faces, "Its Roll"))
    try:
        after = rules.end(Turn(dice, rules.Table()), me)
    except NeedsRoll as wanted:
        raise Refusal("missing-value", f"After its Roll, {wanted.message}") from None
    hand.check_used_up()
    return after


class RowOutcome(Struct, frozen=True):
    row: LogRow
    dice: tuple[str, ...]  # those that its deed left
    change: int | None  # of the score


class Closing:
    def __init__(self, rehearsal: Rehearsal, *, has_own_rows: bool) -> None:
        """`has_own_rows` says that the sheet keeps closing rolls apart from deeds."""
        self.rehearsal = rehearsal
        self.rules = rehearsal.rules
        self.settled = closing_fields(self.rules)
        self.has_own_rows = has_own_rows
        self.outcomes: dict[int, list[RowOutcome]] = {}
        # A long log meets the same few states and dice again and again.
        self.is_due = cache(partial(needs_closing_roll, self.rules))
        self._after_roll = cache(partial(_after_closing_roll, self.rules))

    def check_faces(self, sessions: list[LogSession]) -> None:
        """Refuses a face that the closing die lacks at once, and not after all the rows above it."""
        unscored = (one for one in sessions if all(row.score is None for row in one.rows))
        rolls = {row.dice[:1]: row for one in unscored for row in one.rows if row.dice and not row.move}
        for faces, row in rolls.items() if self.settled else ():
            me = structs.replace(usual_character(self.rules), **dict.fromkeys(self.settled, 1))
            try:
                self.rules.end(Turn(Faces(Hand(faces), otherwise=Middling()), self.rules.Table()), me)
            except DieRefusal as refusal:
                raise row.place.blame(refusal) from None

    def close(self) -> None:
        """Ends the game session. For rows played between two, it sets what came of their rolls instead."""
        rehearsal, world, rolls = self.rehearsal, self.rehearsal.world, {}
        for character, outcomes in self.outcomes.items():
            if roll := self._settle(character, outcomes):
                rolls[character] = roll
            if not world.clock.in_session:  # as `end` would
                rehearsal.set_values(character, outcomes[-1].row, self.rules.veiled_defaults())
        self.outcomes = {}
        if not world.clock.in_session:
            return
        others = [one for one in world.party() if one.id not in rolls]
        skipped = [one for one in others if self.is_due(one.state)]
        for one in skipped:
            if held := [f"{label(name)} {n}" for name in self.settled if (n := getattr(one.state, name))]:
                lacks = f"{one.name} has no closing roll or score in game session {world.clock.session}"
                rehearsal.remarks.append(f"{lacks}, and keeps {listing(held)}.")
        hands = {character: Hand(roll.dice) for character, roll in rolls.items()}
        end = commands.End(tuple(one.id for one in skipped))
        step = rehearsal.attempt(end, lambda who, die: hands[who](who, die) if who in hands else None)
        rehearsal.keep(step, secret=any(roll.row.secret and not roll.row.is_deed for roll in rolls.values()))

    def _settle(self, character: int, outcomes: list[RowOutcome]) -> RowOutcome | None:
        """Sets the character's score, unless the roll that is returned will give it at the `end`."""
        rehearsal, rules, member = self.rehearsal, self.rules, self.rehearsal.world.get(character)
        rolls = list({one.dice: one for one in outcomes if one.dice}.values())
        if rolls[1:]:
            cause = f"{member.name} has another closing roll in this game session, in {rolls[0].row.place}."
            raise rolls[1].row.ambiguous(f"{cause} Keep one, or number them apart.")
        row, score = self._score_by_sheet(rules.score(member.state), outcomes)
        try:
            if rolls:
                due = not member.retired and self.is_due(member.state)
                by_rules = self._score_by_rules(member.state, rolls[0], score, is_due=due)
                if by_rules is not None and score not in (None, by_rules):
                    rehearsal.disagree(character, row, by_rules=by_rules, by_sheet=score or 0)
                elif by_rules is not None and due and rehearsal.world.clock.in_session:
                    return rolls[0]
                elif not due:
                    rehearsal.remark(rolls[0].row, f"the rules ask {member.name} for no roll, but it counts.")
                score = by_rules if score is None else score
            if score is not None:
                values = rehearsal.values_for(character, score) | dict.fromkeys(self.settled, 0)
                rehearsal.set_values(character, row, values)
        except Refusal as refusal:
            raise row.place.blame(refusal) from None
        return None

    def _score_by_rules(self, me: Any, roll: RowOutcome, score: int | None, *, is_due: bool) -> int | None:
        """The score that the roll gives. None if the dice do not fit the rules and the sheet has a score."""
        try:
            return self.rules.score(self._after_roll(me, roll.dice, is_due=is_due))
        except Refusal as refusal:
            if score is None:
                raise roll.row.place.blame(refusal) from None
        self.rehearsal.remark(roll.row, "its Roll does not fit the rules, so only its score is taken.")
        return None

    def _score_by_sheet(self, now: int, outcomes: list[RowOutcome]) -> tuple[LogRow, int | None]:
        """Finds the row that gives the score after the closing roll, and returns it with that score.

        Some sheets repeat the earlier score beside each deed, so such rows are ignored.
        """
        repeats = self.has_own_rows or any(one.dice for one in outcomes)
        scored = [
            one
            for one in outcomes
            if one.row.score is not None
            and not (repeats and one.row.score == now and one.row.is_deed and not one.dice)
        ]
        if scored:
            best = max(reversed(scored), key=lambda one: (not one.row.is_deed, one.row.score != now))
            return best.row, best.row.score
        changes = [one.change for one in outcomes if one.change is not None]
        return outcomes[-1].row, now + sum(changes) if changes else None
