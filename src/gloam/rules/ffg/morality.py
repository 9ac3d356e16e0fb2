"""Where a character and the table stand, and what an interface draws of that."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from gloam.engine.display import Chart, Distance, Meter, Pile, Stage, bands
from gloam.engine.kinds import Other
from gloam.engine.params import Param, Params
from gloam.engine.refusal import Disallowed
from gloam.engine.turn import Turn
from gloam.engine.words import listing, signed
from gloam.rules.built_in import BuiltIn
from gloam.rules.ffg import burdens, closing, force
from gloam.rules.ffg.state import USUAL_PAIRS, Hero, Pool, Settings

TRIALS = "Ready for the trials of redemption"


class Morality(BuiltIn[Settings, Hero, Pool]):
    score_name = "morality"
    stages = (
        Stage("paragon", "light", "A beacon of the light, who adds to the Destiny pool."),
        Stage("light", "neutral", "Draws on the light side of the Force."),
        Stage("dark", "dark", "Fallen to the dark side, until redeemed."),
    )
    Settings = Settings
    Character = Hero
    Table = Pool
    in_effects = (
        "side",
        "triggered",
        "obligation",
        "duty",
        "can_redeem",
        "strain_threshold",
        "wound_threshold",
    )

    def check_settings(self) -> None:
        self.settings.check_order("floor", "start", "ceiling")
        self.settings.check_order("dark_at", "paragon_at", strictly=True)
        self.settings.check_order("dark_step_2", "dark_step_1", "dark_at")
        self.settings.check_order("paragon_at", "light_step_1", "light_step_2")
        self.settings.check_order("paragon_at", "ceiling")

    @cached_property
    def fields(self) -> Params:
        s, fields = self.settings, dict(super().fields)
        fields = {name: one for name, one in fields.items() if name not in burdens.EFFECTS.values()}
        scale = replace(fields["morality"].kind, low=s.floor, high=s.ceiling)
        fields["morality"] = Param("morality", scale, s.start)
        if any(deed.gives == "harmony" for deed in s.deeds.values()):
            fields["harmony"] = Param("harmony", replace(fields["harmony"].kind, counter=True, rare=False), 0)
        return fields

    @property
    def _keeps_pool(self) -> bool:
        return self.settings.destiny == "here"

    def unkept(self) -> Collection[str]:
        return () if self._keeps_pool else ("destiny_light", "destiny_dark", "flip")

    # Stages

    def create(self, values: Mapping[str, Any]) -> Hero:
        return super().create({"morality": self.settings.start, **values})

    def join(self, me: Hero) -> Hero:
        return me if me.npc or me.absent else replace(me, newcomer=True)

    def after_edit(
        self, turn: Turn[Pool], fields: Collection[str], party: Callable[[], Sequence[Other]]
    ) -> None:
        if "duty" in fields and burdens.party_total("duty", party()) >= burdens.DUTY_GOAL:
            turn.tell_gm(burdens.RANK_IS_DUE)

    def settle(self, me: Hero) -> Hero:
        s = self.settings
        if not s.floor <= me.morality <= s.ceiling:
            raise Disallowed(
                f"Morality {me.morality} is off a scale of {s.floor} to {s.ceiling}. Set it first."
            )
        return closing.at_morality(s, me, me.morality)

    def stage(self, me: Hero) -> str | None:
        if not me.force_user:
            return None
        if me.side == "dark":
            return "dark"
        return "paragon" if me.morality >= self.settings.paragon_at else "light"

    def deciding_fields(self, me: Hero) -> tuple[str, ...]:
        return ("morality",) if me.force_user else ()

    def score(self, me: Hero) -> int:
        return me.morality

    def _can_redeem(self, me: Hero) -> bool:
        return self.stage(me) == "dark" and me.morality >= self.settings.paragon_at

    def derived(self, me: Hero) -> dict[str, Any]:
        s, stage = self.settings, self.stage(me)
        wounds = strain = 0
        if stage == "dark":
            wounds = s.step_size * ((me.morality <= s.dark_step_1) + (me.morality <= s.dark_step_2))
            strain = -wounds
        elif stage:
            strain = s.step_size * ((me.morality >= s.light_step_1) + (me.morality >= s.light_step_2))
        strain, wounds = strain - me.obligation_strain, wounds + me.duty_wounds
        return {"can_redeem": self._can_redeem(me), "strain_threshold": strain, "wound_threshold": wounds}

    def sheet(self, me: Hero) -> dict[str, Any]:
        sheet = super().sheet(me)
        for name in burdens.EFFECTS.values():  # the thresholds show them
            del sheet[name]
        return sheet

    def meter(self, me: Hero) -> Meter | None:
        if not me.force_user:
            return None
        s = self.settings
        starts = (s.floor, "dark"), (s.dark_at + 1, me.side), (s.paragon_at, "paragon")
        steps = {s.dark_step_2, s.dark_step_1, s.light_step_1, s.light_step_2} - {s.dark_at, s.paragon_at}
        on_scale = (step for step in sorted(steps) if s.step_size and s.floor <= step <= s.ceiling)
        return Meter("Morality", me.morality, bands(s.floor, s.ceiling, *starts), tuple(on_scale))

    def distances(self, me: Hero) -> list[Distance]:
        stage, found = self.stage(me), []
        down, up = me.morality - self.settings.dark_at, self.settings.paragon_at - me.morality
        if stage == "light":
            found.append(Distance("dark", down, f"{down} Morality from falling"))
        if stage == "paragon":
            found.append(Distance("light", 1 - up, f"{1 - up} Morality from slipping out of paragon"))
        elif stage and up > 0:
            goal = "redemption" if stage == "dark" else "paragon"
            found.append(Distance("paragon", up, f"{up} Morality from {goal}"))
        return found

    def effects(self, me: Hero) -> list[str]:
        held = (
            burdens.in_words(field, getattr(me, field)) for field in burdens.EFFECTS if getattr(me, field)
        )
        return [*self.announced_effects(me), *held]

    def announced_effects(self, me: Hero) -> list[str]:
        s, stage, derived = self.settings, self.stage(me), self.derived(me)
        strain, wounds = derived["strain_threshold"], derived["wound_threshold"]
        effects = {
            "Draws on dark pips": stage == "dark",
            f"Flips {s.dark_flips} light Destiny at each start": stage == "dark" and not me.npc,
            f"Adds {s.paragon_points} light Destiny at each start": stage == "paragon" and not me.npc,
            f"Strain threshold {signed(strain)}": strain,
            f"Wound threshold {signed(wounds)}": wounds,
            TRIALS: derived["can_redeem"],
        }
        return [*(effect for effect, applies in effects.items() if applies), *self.own_effects(me)]

    def own_effects(self, me: Hero) -> list[str]:
        return [f"Triggered: {force.trigger_text(self.settings, me)}"] if me.triggered else []

    def tags(self, me: Hero) -> tuple[str, ...]:
        return (*me.strengths, *me.weaknesses)

    def reminders(self, me: Hero) -> list[str]:
        if not me.force_user or me.npc or (me.strengths and me.weaknesses):
            return []
        pairs = [pair for pair in USUAL_PAIRS.items() if {*pair} & {*me.strengths, *me.weaknesses}]
        usual = listing(("/".join(pair) for pair in pairs or USUAL_PAIRS.items()), "or")
        empty = listing(name for name in ("strengths", "weaknesses") if not getattr(me, name))
        return [f"Still to choose: {empty}. Usual pairs: {usual}."]

    def unsettled(self, me: Hero) -> list[str]:
        return [name for name in ("conflict", "harmony") if getattr(me, name)]

    def piles(self, table: Pool) -> list[Pile]:
        if not self._keeps_pool:
            return []
        return [
            Pile("destiny_light", "light Destiny", "light", table.destiny_light, "flip", {"side": "light"}),
            Pile("destiny_dark", "dark Destiny", "dark", table.destiny_dark, "flip", {"side": "dark"}),
        ]

    def charts(self, table: Pool, party: Sequence[Other]) -> list[Chart]:
        return list(burdens.charts(table, party))
