"""The smallest useful rule set, as another package would write it."""

from typing import Annotated

from msgspec.structs import replace

from gloam import engine
from gloam.engine import Die, Meter, Number, RuleSet, Stage, bands, move


class Settings(engine.Settings, frozen=True, kw_only=True):
    doom: Annotated[int, Number("the debt at which a soul is doomed", 1)] = 5


class Soul(engine.Character, frozen=True, kw_only=True):
    debt: Annotated[int, Number("karma owed", counter=True)] = 0


class Karma(RuleSet):
    id, title, summary, score_name = "karma", "Karma", "Every sin is a d4 of debt.", "debt"
    stages = (Stage("free", "neutral", "Owes little."), Stage("doomed", "dark", "The debt falls due."))
    Settings, Character, Table = Settings, Soul, engine.Table

    def score(self, me):
        return me.debt

    def stage(self, me):
        return "doomed" if me.debt >= self.settings.doom else "free"

    def meter(self, me):
        doom = self.settings.doom
        return Meter("Debt", me.debt, bands(0, 2 * doom, (0, "free"), (doom, "doomed")))

    @move("Sin")
    def sin(self, turn, me):
        roll = turn.roll(Die("sin", 4))
        turn.say("d4 {roll} → debt {debt}", roll=roll, debt=me.debt + roll)
        return replace(me, debt=me.debt + roll)
