"""Playing a row's deed: as the move that it names if that agrees with the sheet, or else by its amount."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import structs

from gloam.campaign.imports.closing import closing_fields, usual_character
from gloam.campaign.imports.rehearsal import Rehearsal
from gloam.campaign.imports.rows import ANY_COUNTER, LogRow
from gloam.campaign.names import Resolver
from gloam.campaign.play import commands
from gloam.campaign.verbs.play import Do
from gloam.engine import limits
from gloam.engine.branches import Middling
from gloam.engine.dice import Hand, NeedsRoll
from gloam.engine.edits import Edit
from gloam.engine.kinds import Number
from gloam.engine.refusal import Refusal, quoted
from gloam.engine.turn import Turn
from gloam.engine.words import figure, label, listing


class Deeds:
    def __init__(self, rehearsal: Rehearsal, resolver: Resolver) -> None:
        self.rehearsal = rehearsal
        self.resolver = resolver
        self.rules = rehearsal.rules
        self.general = self.rules.general_deeds()
        self.settled = closing_fields(self.rules)
        self.counted = [name for name, param in self.rules.fields.items() if param.kind.counter]
        self._direction = cache(self._find_direction)
        self._do = cache(self._resolve)

    def amounts(self, row: LogRow) -> dict[str, int]:
        """How far each field moved. A sheet writes what a cure or an evil deed takes off with no sign."""
        amounts = row.amounts
        if ANY_COUNTER in amounts:
            field, *others = self.general or self.settled or [self.rules.score_name]
            if others and amounts[ANY_COUNTER]:
                headings = listing(map(label, [field, *others]), "or")
                cause = f"These rules count more than one thing. Head its Amount {headings}."
                raise Refusal("bad-file", cause)
            amounts = {field if name == ANY_COUNTER else name: amount for name, amount in amounts.items()}
        if not row.move or row.is_total:
            return amounts
        return {
            name: -abs(by) if self._direction(row.move, name) == -1 else by for name, by in amounts.items()
        }

    def _find_direction(self, name: str, field: str) -> int | None:
        """Whether a move's amount raises that field (1), lowers it (−1) or neither. None if it is unclear."""
        rules, move, usual = self.rules, self.rules.moves[name], usual_character(self.rules)
        if usual and "amount" in move.params:
            me = structs.replace(usual, **{one: getattr(usual, one) or 1 for one in self.counted})
            with suppress(Refusal):
                after = rules.play(Turn(Middling(), rules.Table()), me, move, move.bind({"amount": 1}))
                was, now = (getattr(one, field, rules.score(one)) for one in (me, after))
                return None if after == me else int(now > was) - int(now < was)
        return None

    def play(self, row: LogRow, ids: tuple[int, ...], hand: Hand) -> bool:
        """Returns whether anything was recorded. Faces left in the hand may be a closing roll."""
        if row.move:
            try:
                if self._make_move(row, ids, hand):
                    return True
            except Refusal as refusal:
                if isinstance(refusal, NeedsRoll):
                    refusal = Refusal("missing-value", f"{refusal.message} Give it, or what came of it.")
                if refusal.code == "bad-roll" or not (row.amounts or row.standing or row.score is not None):
                    raise refusal from None
            hand.used = 0
            given = [f"{label(name)} {figure(amount)}" for name, amount in self.amounts(row).items()]
            taken = listing(given) or "number"
            self.rehearsal.remark(
                row, f"{quoted(row.deed)} is not played by the rules: the sheet's {taken} is taken."
            )
        amounts = {field: amount for field, amount in self.amounts(row).items() if amount}
        for field, amount in amounts.items():
            self._add(row, ids, hand, field, amount)
        return bool(amounts)

    def _resolve(self, ids: tuple[int, ...], move: str, /, **arguments: Any) -> commands.Do:
        names = tuple(self.rehearsal.world.get(character).name for character in ids)
        return Do(names, move, arguments).resolve(self.resolver)

    def _arguments(self, row: LogRow) -> Iterator[tuple[str, int]]:
        """The row's amounts, where its move takes them."""
        params = self.rules.moves[row.move].params
        for field, amount in row.amounts.items():
            name = self.general.get(field, ("", "amount"))[1]
            # A move's amount is not that of whichever counter the sheet has a column for.
            direction = (
                None if field == ANY_COUNTER or field in self.general else self._direction(row.move, field)
            )
            fits = direction in (None, -1) or (direction == 1 and amount >= 0)
            if name in params and fits and not (amount == 0 and len(row.amounts) > 1):
                kind = params[name].kind
                yield name, amount if isinstance(kind, Number) and kind.low < 0 else abs(amount)

    def _make_move(self, row: LogRow, ids: tuple[int, ...], hand: Hand) -> bool:
        rehearsal, taken = self.rehearsal, dict(self._arguments(row))
        before = rehearsal.state(ids[0])
        step = rehearsal.attempt(self._do(ids, row.move, **row.arguments | taken), hand)
        after = rehearsal.state(ids[0])
        wanted = {} if taken else self.amounts(row)
        missed = {
            field: gap
            for field, amount in wanted.items()
            if field in self.rules.fields and (gap := getattr(before, field) + amount - getattr(after, field))
        }
        by_sheet = {field: getattr(after, field) + gap for field, gap in missed.items()}
        if row.score is not None and not self.settled and row.score != self.rules.score(after):
            by_sheet[self.rules.score_name] = row.score
        # A stage can outlast the number that led to it, so a move that overshoots cannot be mended later.
        if (missed and row.move in self.rules.deed_rows) or self._leaves_wrong_stage(before, after, by_sheet):
            rehearsal.world.roll_back()
            return False
        rehearsal.keep(step, "; ".join(filter(None, [row.aside, row.note]))[: limits.NOTE], secret=row.secret)
        for field, gap in missed.items():
            fell = self.rules.stage(before) != self.rules.stage(after) == self.rules.stages[-1].name
            if gap > 0 or not fell:  # a fall may add points of its own
                rehearsal.remark(
                    row, f"the sheet's {label(field)} {figure(wanted[field])} is taken, and not the rules'."
                )
                for character in ids:
                    self._shift(row, character, field, gap)
        return True

    def _leaves_wrong_stage(self, before: Any, after: Any, by_sheet: dict[str, int]) -> bool:
        if not by_sheet or not by_sheet.keys() <= self.rules.fields.keys():
            return False
        direct, mended = (self.rules.stage(self.rules.edit(me, by_sheet)) for me in (before, after))
        return direct != mended

    def _add(self, row: LogRow, ids: tuple[int, ...], hand: Hand, field: str, amount: int) -> None:
        if amount > 0 and field in self.general:
            move, argument = self.general[field]
            with suppress(NeedsRoll):
                step = self.rehearsal.attempt(self._do(ids, move, **{argument: amount}), hand)
                self.rehearsal.keep(step, row.words(), secret=row.secret)
                return
            self.rehearsal.remark(row, "the rules ask for a die that it lacks, so only its amount is taken.")
        for character in ids:
            self._shift(row, character, field, amount, note=row.words())

    def _shift(self, row: LogRow, character: int, field: str, amount: int, *, note: str = "") -> None:
        rehearsal = self.rehearsal
        if field not in self.rules.fields:
            score, meter = rehearsal.score(character), self.rules.meter(rehearsal.state(character))
            score = max(score + amount, meter.bands[0].low) if meter else score + amount
            [(field, value)] = rehearsal.values_for(character, score).items()
            amount = value - getattr(rehearsal.state(character), field)
        now = getattr(me := rehearsal.state(character), field)
        low, high = self.rules.bounds(me, field)
        if (fitting := min(high, max(low, now + amount)) - now) != amount:
            rehearsal.remark(row, f"{label(field)} stops at {figure(now + fitting)}, the end of its scale.")
            amount = fitting
        edit = Edit(field, abs(amount), "+=" if amount >= 0 else "-=")
        rehearsal.play(commands.Set(character, (edit,)), note, secret=row.secret)
