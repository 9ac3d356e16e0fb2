"""Stages, moves, and what the clocks do."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import Deed
from gloam.engine.clocks import Tick
from gloam.engine.display import Distance, Meter, Stage, bands
from gloam.engine.kinds import MidMonth, Number, Other, Who
from gloam.engine.moves import Move, move
from gloam.engine.refusal import Disallowed, Message, WayOut
from gloam.engine.state import Table
from gloam.engine.turn import Turn
from gloam.engine.words import counted
from gloam.rules.battlezone import points
from gloam.rules.battlezone.state import FORCE_ATTRIBUTES, Hero, Settings
from gloam.rules.built_in import BuiltIn

Count = Annotated[int, Number("how many infractions", 1, limits.COUNT)]

TOLL = "Redemption takes {s.toll_percent}% of each Force attribute, and the points earned in this month."


class BattleZone(BuiltIn[Settings, Hero, Table]):
    id = "battlezone"
    title = "Dark Side Points by rank"
    summary = (
        "Battle Zone, by post: points past a character's best rank consume them, and atoning takes a month."
    )
    score_name = "dark_points"
    stages = (
        Stage("clear", "light", "Free of the Dark Side, and at peace."),
        Stage("tainted", "dusk", "Touched by the Dark Side, but able to atone."),
        Stage("consumed", "dark", "Taken by the Dark Side, until doubt or a sacrifice redeems them."),
    )
    usual_play = "posts"
    Settings = Settings
    Character = Hero
    Table = Table
    forecasting = "gloam.rules.battlezone.forecasting", "CompanionOutlook"
    in_effects = (*FORCE_ATTRIBUTES, "force_sensitive", "consumed", "atonement", "month_points", "limit")

    # Characters

    def settle(self, me: Hero) -> Hero:
        consumed = me.consumed or me.dark_points > me.limit
        atonement = "none" if consumed or not me.dark_points else me.atonement
        clean_months = me.clean_months if atonement == "under-way" else 0
        return replace(me, consumed=consumed, atonement=atonement, clean_months=clean_months)

    def stage(self, me: Hero) -> str:
        if me.consumed:
            return "consumed"
        return "tainted" if me.dark_points else "clear"

    def deciding_fields(self, me: Hero) -> tuple[str, ...]:
        return ("dark_points", "willpower", "sense") if me.force_sensitive else ("dark_points", "willpower")

    def score(self, me: Hero) -> int:
        return me.dark_points

    def derived(self, me: Hero) -> dict[str, Any]:
        return {"limit": me.limit}

    def meter(self, me: Hero) -> Meter:
        # The consumed stay so down to their last point.
        fallen_from = min(1, me.dark_points) if me.consumed else me.limit + 1
        top = max(me.limit + 1 + me.limit // 3, me.dark_points)
        starts = (0, "clear"), (min(1, fallen_from), "tainted"), (fallen_from, "consumed")
        return Meter("Dark Side Points", me.dark_points, bands(0, top, *starts))

    def distances(self, me: Hero) -> list[Distance]:
        held = counted(me.dark_points, "point")
        if me.consumed:
            return [Distance("clear", me.dark_points, f"{held} from redemption")]
        gap, infractions = (
            me.limit + 1 - me.dark_points,
            points.infractions_to_fall(me, self.settings.infraction),
        )
        deeds = f" ({counted(infractions, 'infraction')})" if infractions else ""
        found = [Distance("consumed", gap, f"{counted(gap, 'point')}{deeds} from being consumed")]
        if me.dark_points:
            price = counted(me.dark_points * self.settings.atonement_price, "character point")
            found.append(Distance("clear", me.dark_points, f"{held} ({price}) from clear"))
        return found

    def effects(self, me: Hero) -> list[str]:
        earned = f"Earned {counted(me.month_points, 'character point')} in this month"
        return [*self.announced_effects(me), *([earned] if me.month_points else [])]

    def announced_effects(self, me: Hero) -> list[str]:
        force = ", ".join(f"{name.title()} {getattr(me, name)}" for name in FORCE_ATTRIBUTES)
        effects = {
            f"Limit {me.limit}, from {me.limit_source}": not me.consumed,
            f"Force-sensitive: {force}": me.force_sensitive,
            "Drawn to evil and past atoning: only doubt or a sacrifice redeems": me.consumed,
            f"Atoning: {points.wait_text(self.settings, me)}": me.atonement == "under-way",
        }
        return [*(effect for effect, applies in effects.items() if applies), *self.prompts(me).values()]

    def prompts(self, me: Hero) -> dict[str, str]:
        price = counted(self.settings.atonement_price, "character point")
        reason = f"Atonement earned: may remove points for {price} each"
        return {"atone": reason} if me.atonement == "earned" else {}

    def rolls_dice(self) -> bool:
        return any(deed.rolls_dice() for deed in self.settings.deeds.values())

    def reminders(self, me: Hero) -> list[str]:
        reminders = {
            "Willpower as a skill does not count towards the limit. Set the Willpower field instead.": (
                dict(me.skills).get("willpower", 0) > me.willpower
            ),
            "Has Force attributes, yet is not sensitive. If that is a mistake, make them Force-sensitive.": (
                not me.force_sensitive and any(getattr(me, name) for name in FORCE_ATTRIBUTES)
            ),
        }
        return [reminder for reminder, applies in reminders.items() if applies]

    # Deeds

    def list_moves(self) -> Iterator[Move]:
        lists = {"offence": self.settings.offences, "break-code": self.settings.code}
        for one in super().list_moves():
            yield replace(one, guide=(*one.guide, *(f"• {item}" for item in lists.get(one.name, ()))))
        for name, deed in self.settings.deeds.items():
            run, params = partial(self._commit, deed), deed.params("Dark Side Points")
            yield Move(name, deed.title(name), run, params, worth=f"{deed.price()} points")

    def _commit(self, deed: Deed, turn: Turn[Any], me: Hero, amount: int | None = None) -> Hero:
        """A deed that gives points is one infraction at its own price."""
        if (price := deed.value(turn, amount)) <= 0:
            return self.settle(points.shift(turn, me, "dark_points", price))
        return points.transgress(turn, self.settings, me, 1, price)

    @move(
        "An evil act",
        worth="{s.infraction} points each",
        guide=("Counts against anyone, and ends atonement.",),
        asks=True,
        settings=("infraction", "offences"),
        aliases=("offense",),
    )
    def offence(self, turn: Turn[Any], me: Hero, *, count: Count = 1) -> Hero:
        return points.transgress(turn, self.settings, me, count, self.settings.infraction)

    @move(
        "Breaking the Jedi code",
        worth="{s.infraction} points each, if sensitive",
        guide=("Gives points only to the Force-sensitive, but ends anyone's atonement.",),
        asks=True,
        settings=("infraction", "code"),
    )
    def break_code(self, turn: Turn[Any], me: Hero, *, count: Count = 1) -> Hero:
        if me.force_sensitive:
            return self.offence(turn, me, count=count)
        turn.say("not Force-sensitive, so no points")
        return points.lapse(turn, me)

    @move("Earn character points", group="upkeep")
    def earn(
        self, turn: Turn[Any], me: Hero, *, amount: Annotated[int, Number("character points earned", 1)]
    ) -> Hero:
        return points.shift(turn, points.shift(turn, me, "character_points", amount), "month_points", amount)

    # Atonement

    def _beyond_atonement(self, me: Hero) -> str | None:
        if me.consumed:
            doubt, sacrifice = WayOut(move="doubt"), WayOut(move="sacrifice")
            return Message("consumed, and past atoning. Only ", doubt, " or ", sacrifice, " can redeem them.")
        return None if me.dark_points else "has no Dark Side Points to atone for."

    def _cannot_begin(self, me: Hero) -> str | None:
        if me.atonement == "under-way":
            return f"atoning already, and it is {points.wait_text(self.settings, me)}."
        if me.atonement == "earned":
            return Message("has earned atonement already. Remove points with ", WayOut(move="atone"), ".")
        return self._beyond_atonement(me)

    @move(
        "Begin to atone",
        group="upkeep",
        by="player",
        needs=_cannot_begin,
        guide=(
            "Whole months needed: {s.atonement_months}, spent meditating, keeping the Jedi code "
            "(sensitive or not) and actively working against evil.",
            "A month does not count if it is partly gone, or has seen an infraction.",
        ),
        asks=True,
        settings=("atonement_months",),
    )
    def begin_atonement(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        mid_month: Annotated[
            bool,
            MidMonth(
                "this month is partly gone, so it does not count", label="Begun in mid-month", rare=True
            ),
        ] = False,
    ) -> Hero:
        why = "is partly gone" if mid_month else "no longer counts"
        me = replace(me, atonement="under-way", spoiled=me.spoiled or mid_month)
        wait = points.wait_text(self.settings, me)
        turn.say("{wait}{why}", wait=wait, why=f", since this one {why}" if me.spoiled else "")
        turn.tell_player()
        turn.note("It takes meditation and active good. Any offence or breach of the code ends it.")
        return me

    def _cannot_atone(self, me: Hero) -> str | None:
        if me.atonement == "under-way":
            return f"still atoning, and it is {points.wait_text(self.settings, me)}."
        if me.atonement == "none":
            begin = WayOut(move="begin-atonement")
            return self._beyond_atonement(me) or Message("has not atoned yet. Start with ", begin, ".")
        if me.character_points < (price := self.settings.atonement_price):
            return (
                f"each point costs {counted(price, 'character point')}, and they have {me.character_points}."
            )
        return None

    @move(
        "Buy points off",
        group="power",
        by="player",
        needs=_cannot_atone,
        worth="{s.atonement_price} character points each",
        asks=True,
        settings=("atonement_price",),
    )
    def atone(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        amount: Annotated[
            int | None, Number("Dark Side Points removed, if not all", 1, nullable=True)
        ] = None,
    ) -> Hero:
        return points.buy_off(turn, self.settings, me, amount or me.dark_points)

    # Redemption

    def _not_consumed(self, me: Hero) -> str | None:
        return None if me.consumed else "not consumed, so needs no redemption."

    @move(
        "A moment of doubt",
        group="power",
        by="player",
        actor="by",
        needs=_not_consumed,
        worth="removes {s.doubt_percent}% of the speaker's Knowledge or Sense",
        guide=(
            "Someone who is not consumed confronts them, and says that the light is no weaker than the dark.",
            "Each speaker may try once in each {s.doubt_cap}. No points left means redemption.",
            TOLL,
        ),
        settings=("doubt_rounding", "doubt_cap"),
    )
    def doubt(
        self, turn: Turn[Any], me: Hero, *, by: Annotated[Other, Who("who speaks", label="Speaker")]
    ) -> Hero:
        return points.stir_doubt(turn, self.settings, me, by)

    @move(
        "A heroic sacrifice",
        needs=_not_consumed,
        worth="redemption",
        guide=(
            "They risk certain death for the innocent, before someone sensitive who is not consumed.",
            TOLL,
        ),
        settings=("toll_percent",),
    )
    def sacrifice(
        self, turn: Turn[Any], me: Hero, *, witness: Annotated[Other, Who("the Jedi who sees it")]
    ) -> Hero:
        if witness.state.consumed or not witness.state.force_sensitive:
            raise Disallowed("the witness must be Force-sensitive and not consumed. Name someone who is.")
        turn.announce("risks certain death while {other} looks on", other=witness.id)
        return points.redeem(turn, self.settings, me)

    # Time

    def clocks(self) -> tuple[Tick, ...]:
        return tuple(clock for clock in self.ticks if clock in (self.settings.doubt_cap, "month"))

    def tick(self, turn: Turn[Any], me: Hero, tick: Tick) -> Hero:
        if me.heard and tick == self.settings.doubt_cap:
            me = replace(me, heard=())
        return points.turn_month(turn, self.settings, me) if tick == "month" else me
