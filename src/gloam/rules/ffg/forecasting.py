"""Ready-made habits, and what stands in for the rest of the party in a forecast."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from gloam.engine import Die, Flag, Param, Turn
from gloam.engine.amounts import formula
from gloam.engine.branches import TooManyBranches, branches
from gloam.engine.dice import Dice
from gloam.engine.outlook import Assume, BreakEven, Chance, Drift, Outlook, Party, Uses
from gloam.engine.params import Params, by_name
from gloam.rules.ffg import burdens, closing
from gloam.rules.ffg.state import Hero, Pool, Settings
from gloam.rules.ffg.trigger_chance import Rivals, TriggerChance, share_of_roll, triggers_all, usual_chance

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"": 3, "lie": 1}, {"redeem": 1}],
    "careful": [{"": 1, "lie": 2, "coercion": 1}, {"": 2, "use-force dark=1": 1}, {"redeem": 1}],
    "reckless": [
        {"violence-first": 2, "theft": 2, "assault": 1},
        {"use-force dark=2": 1, "use-force dark=4": 2},
    ],
    "cruel": [{"assault": 2, "cruelty": 2, "murder": 1}, {"coercion": 1, "use-force dark=4": 1}],
}
FINE_DIE = Die("trigger", 2**53)  # it can stand for any chance that a float holds
ENDLESS = 10**18
MOST_CONFLICT = 200  # in the search for the break-even


def habits(settings: Settings) -> dict[str, list[dict[str, int]]]:
    """Under house rules with good deeds, the saintly do one in each game session, and the careful often."""
    good = {
        name: 1
        for name, deed in settings.deeds.items()
        if not deed.ask and (deed.gives != "conflict") != deed.amount.startswith("-") and deed.amount != "0"
    }
    if not good:
        # Where only Conflict brings the closing roll, the spotless never rise, so a white lie is the way up.
        due = [closing.is_due(settings, Hero(conflict=conflict)) for conflict in (0, 1)]
        return HABITS | {"saintly": [{"lie": 1}, {"redeem": 1}]} if due == [False, True] else HABITS
    return HABITS | {
        "saintly": [*HABITS["saintly"], good],
        "careful": [*HABITS["careful"], {"": len(good), **good}],
    }


class PartyOutlook(Outlook[Settings]):
    def assumptions(self, party: Party) -> Params:
        usual = usual_chance(self.settings, party)
        chance = TriggerChance("the chance of being triggered in a game session", usual)
        trigger = Param("trigger_chance", chance, usual)
        at_hand = Flag("the pool always holds the Destiny that pips cost")
        return by_name([trigger, Param("destiny_at_hand", at_hand, True)])

    def assumed_of_sessions(self, assume: Assume, uses: Uses) -> list[str]:
        if self.settings.trigger == "off":
            return ["No one is triggered."]
        if not isinstance(assumed := assume["trigger_chance"], Rivals):
            return [f"The chance of being triggered in each game session is {Chance('').plain(assumed)}."]
        lines = ["The trigger picks the closest Morality, with the others staying where they stand now."]
        if assumed.own is not None:
            _, chance = share_of_roll(self.settings, assumed, assumed.own)
            lines.append(f"At Morality {assumed.own}, the chance of being triggered is {100 * chance:.3g}%.")
        return lines

    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        at_hand = assume["destiny_at_hand"] or self.settings.destiny == "elsewhere"
        return [f"A Destiny Point is {'always' if at_hand else 'never'} at hand."]

    def table(self, assume: Assume) -> Pool:
        return Pool(destiny_light=ENDLESS, destiny_dark=ENDLESS) if assume["destiny_at_hand"] else Pool()

    def _share_of_roll(self, me: Hero, assume: Assume) -> tuple[float, float]:
        if me.npc or me.absent or self.settings.trigger == "off":
            return 0.0, 0.0
        return share_of_roll(self.settings, assume["trigger_chance"], me.morality)

    def stand_in(self, turn: Turn[Any], me: Hero, assume: Assume) -> Hero:
        ways = round(self._share_of_roll(me, assume)[1] * FINE_DIE.sides)
        return replace(me, triggered=True) if ways and turn.check(FINE_DIE, FINE_DIE.sides - ways + 1) else me

    def stand_in_together(self, turn: Turn[Any], party: Sequence[tuple[Hero, Assume]]) -> list[Hero]:
        """Rolls once for the party. Shares with the same start follow each other, as in a roll-off."""
        point, opened = (turn.roll(FINE_DIE) - 1) / FINE_DIE.sides, []
        taken: dict[float, float] = {}
        for me, assume in party:
            start, chance = self._share_of_roll(me, assume)
            before = 0.0 if triggers_all(self.settings) else taken.get(start, 0.0)
            taken[start] = before + chance
            opened.append(replace(me, triggered=True) if (point - start - before) % 1 < chance else me)
        return opened

    def worth_tuning(self, uses: Uses) -> list[str]:
        return ["die", "start", "dark_at", "paragon_at", *self.amounts_of(uses)]

    def only_creates(self, setting: str) -> bool:
        return setting == "start"

    def condenser(self, uses: Uses) -> Callable[[Hero], Hero] | None:
        if any(name in burdens.MOVES for name, _ in uses):
            return lambda me: replace(me, obligation=(), duty=())
        return None

    def drift(self, uses: Uses, assume: Assume) -> Drift | None:
        """Only `end` meets the scale and its stages, unless a move or a formula reads Morality."""
        s = self.settings
        if any(
            name not in (*s.deeds, *s.pips, "force-roll", "moment", "redeem", *burdens.MOVES)
            for name, _ in uses
        ):
            return None
        if any(name in s.deeds and s.deeds[name].gives == "morality" for name, _ in uses):
            return None
        if any("morality" in formula(text).names for text in (s.closing, s.settle_when) if text):
            return None

        place, redeems = partial(closing.at_morality, s), any(name == "redeem" for name, _ in uses)

        def anchor(me: Hero) -> Hero | None:
            ready = redeems and me.side == "dark" and me.morality >= s.paragon_at
            return None if ready else replace(me, morality=0)

        def stand_ins(me: Hero) -> list[tuple[Hero, float]]:
            _, chance = self._share_of_roll(me, assume)
            return [way for way in ((replace(me, triggered=True), chance), (me, 1 - chance)) if way[1]]

        if isinstance(assume["trigger_chance"], Rivals):
            return Drift(replace(self._endless(), trigger="off"), anchor, place, stand_ins=stand_ins)
        return Drift(self._endless(), anchor, place)

    def _endless(self) -> Settings:
        """These settings with a scale that has no ends or thresholds."""
        ends = {"floor": -ENDLESS, "dark_at": -ENDLESS, "paragon_at": ENDLESS, "ceiling": ENDLESS}
        return replace(self.settings, **ends)

    def break_even(self, me: Hero) -> BreakEven | None:
        """The Conflict at which the closing roll starts to lose Morality, between two whole numbers."""
        endless, gain = self._endless(), 0.0
        me = replace(me, harmony=0, triggered=False)
        try:
            for conflict in range(MOST_CONFLICT):
                before, gain = gain, _mean_gain(endless, me, conflict)
                if gain < -1e-9:
                    return BreakEven(
                        conflict and round(conflict - 1 + before / (before - gain), 9), "Conflict"
                    )
        except TooManyBranches:
            pass
        return None


def _mean_gain(s: Settings, me: Hero, conflict: int) -> float:
    """The mean change of Morality in a game session, where Conflict may wait several before it is settled."""
    for sessions in range(1, MOST_CONFLICT):
        if closing.is_due(s, me := replace(me, conflict=conflict * sessions)):
            break

    def gain(dice: Dice) -> int:
        return closing.roll(Turn(dice, Pool()), s, me, s.die).morality - me.morality

    return sum(change * chance for change, chance in branches(gain, 1_000)) / sessions
