"""Carrying one command through the rules, a step at a time, and gathering what happened."""

from collections.abc import Callable
from itertools import filterfalse
from typing import Any

from msgspec import structs

from gloam.campaign.play.differences import result_of, stage_lines
from gloam.campaign.play.effects import RulesAndState, effect_lines
from gloam.campaign.play.world import TABLE, Asked, Member, Sheet, World
from gloam.engine.dice import Faces
from gloam.engine.refusal import Disallowed, Refusal, WayOut
from gloam.engine.turn import Tone, Turn
from gloam.ledger.records import Line, Offer, OpeningRolls, Result, Telling

Rule = Callable[[Turn[Any], Any], Any]


class Play:
    """One command in progress. A `quiet` one changes the world and explains nothing."""

    def __init__(
        self,
        world: World,
        dice: Faces,
        entry: int = 0,
        *,
        quiet: bool = False,
        standing: Telling | None = None,
    ) -> None:
        self.world = world
        self.dice = dice
        self.entry = entry  # the number that it has or will get
        self.quiet = quiet
        self.standing = standing  # an earlier telling of this `start`, whose opening rolls stand
        self.turn: Turn[Any] = Turn(dice, world.get(TABLE), None if quiet else [])
        self.lines: list[Line] = []
        self.opening: OpeningRolls | None = None
        self._before: dict[int, Sheet] = {}
        self.yields: dict[int, tuple[int | None, Offer | None]] = {}  # each result's amount and offer

    def in_play(self, character: int, *, or_retired: bool = False) -> Member:
        member = self.world.member(character)
        if member is None:
            raise Refusal("unknown-name", "It names someone who is not in the campaign at that point.")
        if member.retired and not or_retired:
            self.turn.subject = character
            raise Disallowed(
                "retired. Bring them back with ", WayOut("retire", argument="NAME back=true"), "."
            )
        return member

    def say(self, subject: int | None, text: str, tone: Tone = "event") -> None:
        self.lines.append(Line(subject, tone, text))

    def watch(self, character: int) -> None:
        """Call it before changing a character, so that `results` can compare."""
        if not self.quiet and character not in self._before:
            self._before[character] = self.world.sheet(character)

    def update(self, member: Member, state: Any) -> None:
        self.watch(member.id)
        self.world.put(member.id, structs.replace(member, state=state))

    def ask(self, member: Member, asked: Asked) -> Member:
        member = structs.replace(member, asked=(*member.asked, asked))
        self.world.put(member.id, member)
        return member

    def close(self, member: Member, is_over: Callable[[Asked], bool]) -> Member:
        if any(map(is_over, member.asked)):
            member = structs.replace(member, asked=tuple(filterfalse(is_over, member.asked)))
            self.world.put(member.id, member)
        return member

    def lapse(self, member: Member) -> Member:
        """Drops a roll that waits to be used, as time passing or a new roll does."""
        return self.close(member, lambda asked: asked.kind == "roll") if member.asked else member

    def tell_standing(self, member: Member, state: Any, before: RulesAndState | None = None) -> None:
        """After `update`, announces any new stage or effect. `before` is for a change of rules."""
        if not self.quiet:
            rules = self.world.rules
            self.lines += stage_lines(rules, member.id, self._before[member.id]["stage"], rules.stage(state))
            self.lines += effect_lines(
                member.id, before or (rules, member.state), (rules, state), veiled=self.world.clock.veiled
            )

    def each(self, member: Member, rule: Rule, lead: str = "") -> None:
        """Runs a rule for one character. `lead` names the move, if it is one."""
        turn = self.turn
        turn.subject, turn.amount, turn.rolled, offer = member.id, None, None, None
        state = rule(turn, member.state)
        if turn.rolled is not None:
            member = self.ask(self.lapse(member), Asked(self.entry, "roll", turn.rolled))
            answers = self.world.rules.question(state, turn.rolled).answers
            offer = Offer(tuple(answer.move for answer in answers if answer.move), turn.rolled)
        self._gather(lead)
        if lead or state != member.state:
            self.update(member, state)
            self.tell_standing(member, state)
            self.yields[member.id] = turn.amount, offer

    def table(self, rule: Callable[[Turn[Any]], Any], lead: str = "") -> Any:
        """Runs a rule for the table, and returns what it returns."""
        self.turn.subject = None
        returned = rule(self.turn)
        self._gather(lead)
        return returned

    def _gather(self, lead: str) -> None:
        facts = self.turn.facts
        if facts is None or not (facts or lead):
            return
        if lead and not (facts and facts[0].tone in ("working", "event")):
            self.lines.append(Line(self.turn.subject, "event", lead))
            lead = ""
        for fact in facts:
            text, other = fact.worded(), fact.values.get("other")
            self.lines.append(
                Line(fact.subject, fact.tone, text, lead, other, fact.for_player, fact.for_others)
            )
            lead = ""
        facts.clear()

    def results(self) -> tuple[Result, ...]:
        results = []
        for character, before in self._before.items():
            result = result_of(self.world, character, before, *self.yields.get(character, ()))
            if result.changes or not before or character in self.yields:
                results.append(result)
        return tuple(results)
