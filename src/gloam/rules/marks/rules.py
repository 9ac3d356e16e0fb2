"""Making characters, the moves that are neither deeds nor powers, and what the clocks do."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.clocks import Tick
from gloam.engine.display import Distance, Meter, Stage, bands
from gloam.engine.kinds import Choice, Flag, Number
from gloam.engine.moves import Move, move
from gloam.engine.params import Param, Params, by_name
from gloam.engine.refusal import Disallowed, Message
from gloam.engine.state import Table
from gloam.engine.turn import Turn
from gloam.engine.words import counted, listing, sentence
from gloam.rules.built_in import BuiltIn
from gloam.rules.counting import countable, moved
from gloam.rules.marks import soul
from gloam.rules.marks.powers import power_moves
from gloam.rules.marks.state import OPPOSITE, SIDES, Settings, Soul

ALIGNMENT = Choice("a creature's nature, which gives its marks", ("good", "evil", "neutral"), nullable=True)
IN_PLAY = Flag("the character has been played already, so the starting allowance does not apply")

Held = Annotated[int, Number("how many are held from now; 0 frees them all", 0, limits.COUNT)]


class SoulMarks(BuiltIn[Settings, Soul, Table]):
    id = "marks"
    title = "Light, Grey and Dark souls"
    summary = (
        "Soul marks for any d20 game: deeds leave light and dark marks, which shade the soul and buy powers."
    )
    score_name = "balance"
    stages = (
        Stage("light", "light", "A Light soul, who heals by touch and casts holy rays."),
        Stage("grey", "neutral", "A Grey soul, who bends luck and shrugs off both sides."),
        Stage("dark", "dark", "A Dark soul, who heals through harm and casts unholy rays."),
    )
    Settings = Settings
    Character = Soul
    Table = Table
    forecasting = "gloam.rules.marks.forecasting", "BalanceOutlook"
    in_effects = ("hostages", "thralls", "healing")

    def check_settings(self) -> None:
        self.settings.check_order("second_ray", "third_ray")

    # Characters

    @cached_property
    def add_fields(self) -> Params:
        return by_name(
            [*self.fields.values(), Param("alignment", ALIGNMENT, None), Param("in_play", IN_PLAY, False)]
        )

    def create(self, values: Mapping[str, Any]) -> Soul:
        values = dict(values)
        alignment, in_play = values.pop("alignment", None), values.pop("in_play", False)
        if hd := values.get("hd"):
            return super().create(
                {"level": None, "npc": True, **self._creature_marks(hd, alignment), **values}
            )
        if alignment:
            raise Disallowed(
                Message.naming(
                    "{} is for creatures. Give {} too, or {} and {} in its place.",
                    "alignment=",
                    "hd=",
                    "light=",
                    "dark=",
                )
            )
        me = super().create(values)
        if me.light + me.dark > (most := me.rank * self.settings.allowance) and not in_play:
            raise Disallowed(
                Message.naming(
                    f"level {me.level} starts with at most {counted(most, 'mark')}, "
                    f"not {me.light + me.dark:,}. "
                    "For a character who earned them in play, add {}.",
                    "in_play=true",
                )
            )
        return me

    def _creature_marks(self, hd: int, alignment: str | None) -> dict[str, int]:
        marks = min(hd * self.settings.marks_per_hd, limits.NUMBER)
        shares = {"good": (marks, 0), "evil": (0, marks), "neutral": (marks // 2, marks // 2), None: (0, 0)}
        return dict(zip(SIDES, shares[alignment], strict=True))

    def edit(self, me: Soul, values: Mapping[str, Any]) -> Soul:
        """Setting `level` clears `hd`, and setting `hd` clears `level`."""
        displaced = {other: None for one, other in (("level", "hd"), ("hd", "level")) if values.get(one)}
        return super().edit(me, {**displaced, **values})

    def shifted(self, me: Soul, field: str, by: int) -> dict[str, Any]:
        if getattr(me, field) is None:
            raise Disallowed(
                Message.naming("has no {} to change. Change {} instead.", field, "hd" if me.hd else "level")
            )
        return super().shifted(me, field, by)

    def settle(self, me: Soul) -> Soul:
        if (me.level is None) == (me.hd is None):
            raise Disallowed("a character has a level, and a creature has HD. Give exactly one of them.")
        return soul.uncapped(self.settings, me, "none")

    def stage(self, me: Soul) -> str:
        return soul.shade(self.settings, me)

    def deciding_fields(self, me: Soul) -> tuple[str, ...]:
        return () if me.hd else ("level", "light", "dark")

    def score(self, me: Soul) -> int:
        return me.light - me.dark

    def derived(self, me: Soul) -> dict[str, Any]:
        return {"threshold": soul.threshold(self.settings, me), "healing": soul.healing(self.settings, me)}

    def meter(self, me: Soul) -> Meter:
        needed = soul.lead_needed(self.settings, me)
        starts = (-2 * needed, "dark"), (1 - needed, "grey"), (needed, "light")
        return Meter("Balance", me.light - me.dark, bands(-2 * needed, 2 * needed, *starts))

    def distances(self, me: Soul) -> list[Distance]:
        needed, lead = soul.lead_needed(self.settings, me), me.light - me.dark
        if abs(lead) >= needed:
            gaps = {"grey": abs(lead) - needed + 1}
        else:
            gaps = {"dark": needed + lead, "light": needed - lead}
        return [
            Distance(stage, gap, f"{counted(gap, 'mark')} from a {stage.title()} soul")
            for stage, gap in sorted(gaps.items(), key=lambda pair: pair[1])
        ]

    def announced_effects(self, me: Soul) -> list[str]:
        blast = f"blasts with {counted(soul.rays(self.settings, me), 'ray')}"
        does = [
            f"heals {soul.healing(self.settings, me)}",
            *([] if soul.shade(self.settings, me) == "grey" else [blast]),
        ]
        found = [f"{sentence(me.rank_text)}: {listing(does)}"]
        powers = [one for one in self.moves.values() if one.group == "power"]
        if usable := [one.label for one in powers if not self.why_not(me, one)]:
            found.append(f"Powers now: {' · '.join(usable)}")
        for kind, price in soul.captive_prices(self.settings).items():
            if count := getattr(me, kind):
                found.append(f"Holds {soul.captives(kind, count)}: {count * price} dark in each new scene")
        return found

    def effects(self, me: Soul) -> list[str]:
        found = self.announced_effects(me)
        for cap, period in soul.PERIODS.items():
            if names := [self.moves[name].label for name in me.capped if self.settings.cap(name) == cap]:
                found.append(f"Counted in this {period}: {' · '.join(names)}")
        return found

    # Moves

    def list_moves(self) -> Iterator[Move]:
        yield from soul.deed_moves(self.settings)
        yield from super().list_moves()
        yield from power_moves(self.settings)

    def play(self, turn: Turn[Any], me: Any, move: Move, arguments: Mapping[str, Any]) -> Any:
        me = super().play(turn, me, move, arguments)
        if move.group == "power":
            turn.note("{terms}", terms=" ".join(move.guide))
        return me

    @move("Holding hostages", worth="{s.hostage_marks} dark each, in every scene", asks=True)
    def hold(self, turn: Turn[Any], me: Soul, *, count: Held = 1) -> Soul:
        return soul.keep_captives(turn, self.settings, me, "hostages", count)

    @move("Slavery or mind control", worth="{s.thrall_marks} dark each, in every scene", asks=True)
    def enslave(self, turn: Turn[Any], me: Soul, *, count: Held = 1) -> Soul:
        return soul.keep_captives(turn, self.settings, me, "thralls", count)

    @move("The GM's award", worth="any marks", asks=True, at_least_one=SIDES)
    def award(
        self,
        turn: Turn[Any],
        me: Soul,
        *,
        light: Annotated[int, Number("light marks given")] = 0,
        dark: Annotated[int, Number("dark marks given")] = 0,
    ) -> Soul:
        if light:
            me = moved(turn, me, "light", light)
        return moved(turn, me, "dark", dark) if dark else me

    def general_deeds(self) -> dict[str, tuple[str, str]]:
        return {"light": ("award", "light"), "dark": ("award", "dark")}

    @move("Gain a level", group="upkeep", worth="for a creature, one HD", settings=("grey_at_threshold",))
    def level_up(self, turn: Turn[Any], me: Soul) -> Soul:
        field, title = ("hd", "HD") if me.hd else ("level", "level")
        grown = replace(me, **{field: countable(me.rank + 1, title)})
        turn.say(
            "{rank} {before} → {after}, so threshold {old} → {new}",
            rank=title,
            before=me.rank,
            after=grown.rank,
            old=soul.threshold(self.settings, me),
            new=soul.threshold(self.settings, grown),
        )
        return grown

    def _cannot_trade(self, me: Soul) -> str | None:
        fewer, more = sorted((self.settings.trade_gives, self.settings.trade_removes))
        if min(me.light, me.dark) >= fewer and max(me.light, me.dark) >= more:
            return None
        return (
            f"a trade takes {counted(fewer, 'mark')} of one side and {more} of the other, "
            f"and they have {me.marks_text}."
        )

    @move(
        "Trade marks",
        group="upkeep",
        by="player",
        needs=_cannot_trade,
        worth="give {s.trade_gives} to remove {s.trade_removes} of the other side",
    )
    def trade(
        self,
        turn: Turn[Any],
        me: Soul,
        *,
        give: Annotated[str, Choice("the side given up", SIDES, label="Side")],
    ) -> Soul:
        me = soul.pay(turn, me, give, self.settings.trade_gives)
        return soul.pay(turn, me, OPPOSITE[give], self.settings.trade_removes)

    # Time

    def start(self, turn: Turn[Any], me: Soul) -> Soul:
        return soul.uncapped(self.settings, me, "session")

    def clocks(self) -> tuple[Tick, ...]:
        caps = {"round", "scene", *map(self.settings.cap, self.settings.deeds)}
        return tuple(clock for clock in self.ticks if clock in caps)

    def tick(self, turn: Turn[Any], me: Soul, tick: Tick) -> Soul:
        me = soul.uncapped(self.settings, me, tick)
        if tick == "scene":
            return soul.charge_scene(turn, self.settings, me)
        return replace(me, rerolls=0) if me.rerolls and tick == "round" else me
