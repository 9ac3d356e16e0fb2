"""Trying commands on a copy of the campaign, and keeping a list of those to record."""

from contextlib import suppress
from datetime import date
from typing import Any

from msgspec import Struct, structs

from gloam.campaign.imports.rows import LogRow
from gloam.campaign.play import commands
from gloam.campaign.play.perform import perform
from gloam.campaign.play.steps import Play
from gloam.campaign.play.world import World
from gloam.engine.branches import Middling
from gloam.engine.clocks import TICKS
from gloam.engine.dice import Face, Faces, Source
from gloam.engine.edits import Edit
from gloam.engine.refusal import Refusal
from gloam.engine.turn import Turn
from gloam.engine.words import figure, label, sentence
from gloam.ledger.records import ImportedSession


class Step(Struct, gc=False):
    command: commands.Played
    dice: list[Face]
    note: str = ""
    secret: bool = False
    date: str = ""
    imported: tuple[ImportedSession, ...] = ()


class Rehearsal:
    """Plays without wording or storing anything, so a preview is several times faster than an import."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.rules = world.rules
        self.steps: list[Step] = []
        self.remarks: list[str] = []
        self.day: date | None = None  # of the row being played
        self._temporary: dict[str, bool] = {}
        self.disagreements = 0  # between the rules' scores and the sheet's

    def state(self, character: int) -> Any:
        return self.world.get(character).state

    def score(self, character: int) -> int:
        return self.rules.score(self.state(character))

    def attempt(self, command: commands.Played, dice: Source | None = None) -> Step:
        """Plays the command. Call `keep` or `world.roll_back` next."""
        play = Play(self.world, Faces(dice) if dice else Faces(), quiet=True)
        perform(play, command)
        return Step(command, play.dice.record)

    def keep(self, step: Step, note: str = "", *, secret: bool = False) -> None:
        self.world.take_changes()
        step.note, step.secret, step.date = note, secret, str(self.day or "")
        self.steps.append(step)

    def play(self, command: commands.Played, note: str = "", *, secret: bool = False) -> None:
        self.keep(self.attempt(command), note, secret=secret)

    def remark(self, row: LogRow, text: str) -> None:
        self.remarks.append(f"{sentence(str(row.place))}: {text}")

    def disagree(self, character: int, row: LogRow, *, by_rules: int, by_sheet: int) -> None:
        self.disagreements += 1
        gives = f"{self.world.get(character).name} {label(self.rules.score_name)} {figure(by_rules)}"
        self.remark(row, f"the rules give {gives}, and the sheet's {figure(by_sheet)} is taken.")

    def set_values(self, character: int, row: LogRow, values: dict[str, Any]) -> None:
        me = self.state(character)
        if edits := [Edit(name, value) for name, value in values.items() if getattr(me, name) != value]:
            self.play(commands.Set(character, tuple(edits)), secret=row.secret)

    def _is_temporary(self, character: int, counter: str) -> bool:
        """Whether the next scene clears it, so that the sheet's score would not last there."""
        if counter not in self._temporary:
            me = structs.replace(self.state(character), **{counter: 1})
            later = self.rules.pass_time(Turn(Middling(), self.rules.Table()), me, TICKS["scene"])
            self._temporary[counter] = not getattr(later, counter)
        return self._temporary[counter]

    def values_for(self, character: int, score: int) -> dict[str, int]:
        """The values to set to reach that score. A derived score is reached through one of its counters."""
        rules, me = self.rules, self.state(character)
        if rules.score_name in rules.fields:
            return {rules.score_name: score}
        gap = abs(score - rules.score(me))
        counters = sorted(rules.counters(me), key=lambda name: self._is_temporary(character, name))
        for name, by in ((name, by) for by in (gap, -gap) for name in counters):
            with suppress(Refusal):
                values = {name: rules.fields[name].kind.read(getattr(me, name) + by, name)}
                if rules.score(rules.edit(me, values)) == score:
                    return values
        cause = (
            f"{label(rules.score_name)} is worked out from other numbers, which make it {rules.score(me)}."
        )
        raise Refusal("differs", f"{cause} Give those numbers, or take the {score} out of the row.")
