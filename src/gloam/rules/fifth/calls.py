"""The seven calls on the dark side. A call that consumes a character still has its effect."""

from functools import partial
from typing import Annotated

from gloam.engine import Die, Disallowed, Flag, Number, Table, Turn, move
from gloam.engine.refusal import Message, WayOut
from gloam.rules.fifth import score
from gloam.rules.fifth.state import Hero, Settings

REACTIONS_TO_SPENDING = ("dark-luck", "renew")
TRACKING = ("track_resources",)

call = partial(move, group="power", by="player", settings=TRACKING)


def _too_late(spent: str, spending: str) -> Message:
    cause = f"has not just spent {spent}. Only their latest move counts, such as "
    return Message(cause, WayOut(move=spending), ", and only in its round.")


class Calls:
    settings: Settings

    def cannot_call(self, me: Hero) -> str | None:
        """Why the character can make no call at all. It is asked before a call's own `needs`."""
        if me.npc:
            return "only player characters can call on the dark side."
        consumed = score.stage_of(self.settings, me) == "consumed"
        return "consumed, and so past tempting: no more calls." if consumed else None

    def _cannot_pay(self, me: Hero) -> str | None:
        return score.lacks(self.settings, me, "destiny", self.settings.call_destiny)

    def _not_sensitive(self, me: Hero) -> str | None:
        give = WayOut("set", argument="NAME force_sensitive=true")
        return (
            None
            if me.force_sensitive
            else Message("needs the Force Sensitive feat. Give it with ", give, ".")
        )

    def _pay(self, turn: Turn[Table], me: Hero, cost: int, parts: str = "") -> Hero:
        me = score.shift(turn, me, cost, parts)
        return score.spend_destiny(turn, self.settings, me, self.settings.call_destiny)

    def _win_back(self, turn: Turn[Table], me: Hero, cost: int, field: str, amount: int) -> Hero:
        me = score.forget_spending(score.shift(turn, me, cost))
        return score.resource(turn, self.settings, me, field, amount)

    @call(
        "Dark Fortune",
        needs=_cannot_pay,
        worth="{s.call_destiny} Destiny, +{s.fortune_score} score",
        guide=(
            "Spend Destiny to raise a roll, and make its d20 with advantage.",
            "The tempted and the tainted also add a d{s.fortune_die} to the result.",
            "With the feat, the score rises by {s.fortune_feat_score} instead.",
        ),
        settings=("fortune_surcharge", *TRACKING),
    )
    def dark_fortune(
        self,
        turn: Turn[Table],
        me: Hero,
        *,
        feat: Annotated[
            bool, Flag("with Lucky or Strong in the Force: advantage on the Force die too")
        ] = False,
    ) -> Hero:
        s = self.settings
        if feat and not me.lucky:
            raise Disallowed(
                "has neither Lucky nor Strong in the Force. Give one with ",
                WayOut("set", argument="NAME lucky=true"),
                ".",
            )
        cost, adds_die = s.fortune_feat_score if feat else s.fortune_score, score.stage_of(s, me) != "clear"
        surcharge = s.fortune_surcharge if adds_die else 0
        parts = f" ({cost} + {surcharge} for the d{s.fortune_die})" if surcharge else ""
        me = self._pay(turn, me, cost + surcharge, parts)
        turn.note("advantage on the d20{also}", also=" and on the Force die" if feat else "")
        if adds_die:
            turn.amount = turn.roll(Die("Dark Fortune", s.fortune_die, idle=True))
            turn.note("d{sides} rolls {face}: add that to the result", sides=s.fortune_die, face=turn.amount)
        return me

    def _cannot_quicken(self, me: Hero) -> str | None:
        if score.stage_of(self.settings, me) == "clear":
            return "only the tempted and the tainted can quicken a power."
        return self._cannot_pay(me)

    @call(
        "Quicken a power",
        needs=_cannot_quicken,
        worth="{s.call_destiny} Destiny, +{s.quicken_score} score",
        guide=("Spend Destiny to use a power that is not of the light as a bonus action, not an action.",),
        settings=("tainted_at_half", *TRACKING),
    )
    def quicken(self, turn: Turn[Table], me: Hero) -> Hero:
        me = self._pay(turn, me, self.settings.quicken_score)
        turn.note("bonus action: one Force power that is not of the light")
        return me

    def _no_destiny_at_hand(self, me: Hero) -> str | None:
        if self.settings.track_resources and not me.destiny_at_hand:
            return _too_late("Destiny", "spend-destiny")
        return None

    @call(
        "Dark Luck",
        needs=_no_destiny_at_hand,
        worth="+{s.luck_score} score",
        guide=("A reaction: win back Destiny that was just spent.",),
    )
    def dark_luck(self, turn: Turn[Table], me: Hero) -> Hero:
        me = self._win_back(turn, me, self.settings.luck_score, "destiny", me.destiny_at_hand)
        turn.note("reaction: wins back Destiny just spent")
        return me

    def _cannot_borrow_power(self, me: Hero) -> str | None:
        return self._not_sensitive(me) or self._cannot_pay(me)

    @call(
        "Dark Power",
        needs=_cannot_borrow_power,
        worth="{s.call_destiny} Destiny, +{s.power_score} score or more",
        guide=(
            "An action, for the Force Sensitive: spend Destiny to borrow one dark power.",
            "What is done with it may add to the score, as an extra now or as a deed later.",
        ),
    )
    def dark_power(
        self,
        turn: Turn[Table],
        me: Hero,
        *,
        extra: Annotated[int, Number("further score for how the power is used", gm_only=True)] = 0,
    ) -> Hero:
        s = self.settings
        me = self._pay(
            turn, me, s.power_score + extra, f" ({s.power_score} + extra {extra})" if extra else ""
        )
        turn.note(
            "action: one dark power at power level {level} for its base duration, "
            "from the next action, with no Force Energy",
            level=s.power_level,
        )
        return me

    def _cannot_draw_reserves(self, me: Hero) -> str | None:
        if self.settings.track_resources and me.second_wind:
            return "has not used Second Wind, so there is none to win back."
        return self._cannot_pay(me)

    @call(
        "Dark Reserves",
        needs=_cannot_draw_reserves,
        worth="{s.call_destiny} Destiny, +{s.reserves_score} score",
        guide=("Spend Destiny to have Second Wind again without a long rest.",),
    )
    def dark_reserves(self, turn: Turn[Table], me: Hero) -> Hero:
        me = self._pay(turn, me, self.settings.reserves_score)
        return score.set_second_wind(turn, self.settings, me, ready=True)

    @call(
        "Flight or Fight",
        needs=_cannot_pay,
        worth="{s.call_destiny} Destiny, +{s.flight_score} score",
        guide=("A reaction, at any time: spend Destiny to take one more action.",),
    )
    def flight_or_fight(self, turn: Turn[Table], me: Hero) -> Hero:
        me = self._pay(turn, me, self.settings.flight_score)
        turn.note("reaction: one more action")
        return me

    def _cannot_renew(self, me: Hero) -> str | None:
        if me.force_sensitive and self.settings.track_resources and not me.energy_at_hand:
            return _too_late("Force Energy", "spend-energy")
        return self._not_sensitive(me)

    @call(
        "Renew",
        needs=_cannot_renew,
        worth="+{s.renew_score} score",
        guide=("A reaction, for the Force Sensitive: win back {s.renew_returns} Force Energy just spent.",),
    )
    def renew(self, turn: Turn[Table], me: Hero) -> Hero:
        me = self._win_back(turn, me, self.settings.renew_score, "force_energy", me.energy_at_hand)
        turn.note("reaction: wins back Force Energy just spent")
        return me
