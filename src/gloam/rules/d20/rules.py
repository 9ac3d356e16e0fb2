"""Stages and moves."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine import limits
from gloam.engine.amounts import span
from gloam.engine.clocks import Tick
from gloam.engine.display import Distance, Meter, Stage, bands
from gloam.engine.kinds import Choice, Flag, Number
from gloam.engine.moves import Move, move
from gloam.engine.params import Param
from gloam.engine.questions import AnswerMove, Question
from gloam.engine.refusal import Disallowed, Message, Nonsense, WayOut
from gloam.engine.state import Table
from gloam.engine.turn import Turn
from gloam.engine.words import counted, listing, signed
from gloam.rules.built_in import BuiltIn
from gloam.rules.counting import countable
from gloam.rules.d20 import ladder, points, toll
from gloam.rules.d20.state import ABILITIES, SIDES, SKILLS, Deed, Hero, Settings, Shift

READINGS = ("stumble_unit", "lasting")
SaveBonus = Annotated[int, Number("added to this save alone", -limits.NUMBER, gm_only=True)]


class SidePoints(BuiltIn[Settings, Hero, Table]):
    id = "d20"
    title = "Light and Dark Side Points"
    summary = (
        "Star Wars d20: points build into Strength on one side, with saves to resist and a toll each level."
    )
    score_name = "score"
    stages = (
        Stage("light", "light", "At one with the light side, and ever more remote from other people."),
        Stage("serene", "bright", "At peace with the light side, and steeled against temptation."),
        Stage("neutral", "neutral", "Neither side has a hold."),
        Stage("tainted", "dusk", "Has a taste for the dark side, and it starts to show in eyes and voice."),
        Stage("dark", "dark", "Given over to the dark side, which wastes the body."),
    )
    Settings = Settings
    Character = Hero
    Table = Table
    forecasting = "gloam.rules.d20.forecasting", "PointsOutlook"
    in_effects = (
        *("committed", "losses", "penalties", "last_loss", "last_penalty", "pending", "recovers_in"),
        *("light_modifier", "dark_modifier"),
    )

    def check_settings(self) -> None:
        self.settings.check_order("leaning_percent", "committed_percent")
        if not self.settings.evil:
            raise Nonsense("evil has no grade left, so no act could be evil. Keep at least one.")
        for name in self.settings.evil.keys() & {"none", "null"}:
            raise Nonsense(
                f"As a grade of evil, {name} means that an act is not evil. Give that grade another name."
            )
        for name, deed in self.settings.deeds.items():
            # A range such as `5+` ends at the largest number, and its move stops at the limit.
            least, most = span(deed.amount) or (0, 0)
            if least > limits.COUNT or limits.COUNT < most < limits.NUMBER:
                raise Nonsense(f"deeds.{name} awards over {limits.COUNT:,} points at once. Lower it.")

    # Characters

    def shifted(self, me: Hero, field: str, by: int) -> dict[str, Any]:
        return {field: Shift(by)} if field.endswith("_points") else super().shifted(me, field, by)

    def edit(self, me: Hero, values: Mapping[str, Any]) -> Hero:
        changes = dict(values)
        for side in SIDES:
            field, strength = f"{side}_points", f"{side}_strength"
            if isinstance(given := values.get(field), Shift):
                whole = values.get(strength, getattr(me, strength)) * self.settings.points_per_strength
                total = whole + getattr(me, field)
                if total + given.by < 0:
                    raise Disallowed(f"has {total} {side} points in all, so can drop by {total} at most.")
                changes |= {field: total + given.by, strength: 0}
            elif given is not None:
                changes.setdefault(strength, 0)
        after = replace(me, **changes)
        if "committed" not in values and ladder.side_of(after) != ladder.side_of(me):
            after = replace(after, committed=False)
        return self.settle(after)

    def settle(self, me: Hero) -> Hero:
        s = self.settings
        if (me.light_points or me.light_strength) and (me.dark_points or me.dark_strength):
            cause = "nobody holds points of both sides. Take one side's Strength and points to 0, or use "
            raise Disallowed(Message(cause, WayOut(move="award"), " to wear one side down with the other."))
        me = replace(me, recovers_in=min(me.recovers_in, s.recovery_months) if me.penalties else 0)
        return ladder.with_score(s, me, ladder.score_of(s, me))

    def stage(self, me: Hero) -> str:
        return ladder.stage_of(self.settings, me)

    def deciding_fields(self, me: Hero) -> tuple[str, ...]:
        """A character with points on one side needs no figure for the other."""
        return ("wisdom",) if self.score(me) else ("wisdom", "light_points", "dark_points")

    def score(self, me: Hero) -> int:
        return ladder.score_of(self.settings, me)

    def derived(self, me: Hero) -> dict[str, Any]:
        light, dark = ladder.modifiers(self.settings, me)
        return {"light_modifier": light, "dark_modifier": dark}

    def meter(self, me: Hero) -> Meter:
        s = self.settings
        leaning = ladder.fewest_points(s, me, ladder.LEANING)
        committing = ladder.committing_strength(s, me) * s.points_per_strength
        deep = {ladder.LIGHT: committing, ladder.DARK: committing}
        if me.committed:
            deep[ladder.side_of(me)] = ladder.fewest_points(s, me, ladder.COMMITTED)
        end = committing + s.points_per_strength
        starts = (
            (-end, "dark"),
            (1 - deep[ladder.DARK], "tainted"),
            (1 - min(leaning, deep[ladder.DARK]), "neutral"),
            (min(leaning, deep[ladder.LIGHT]), "serene"),
            (deep[ladder.LIGHT], "light"),
        )
        return Meter("Balance", ladder.score_of(s, me), bands(-end, end, *starts))

    def counters(self, me: Hero) -> list[str]:
        if not self.score(me):
            return ["light_points", "dark_points"]
        side = ladder.SIDE[ladder.side_of(me)]
        return [f"{side}_strength", f"{side}_points"]

    def distances(self, me: Hero) -> list[Distance]:
        s = self.settings
        held, side, depth = abs(ladder.score_of(s, me)), ladder.side_of(me), ladder.depth_of(s, me)
        if depth == ladder.NEUTRAL:
            leaning = ladder.fewest_points(s, me, ladder.LEANING)
            to_zero = ladder.points_to_leave(s, me, depth) if held else 0
            gaps = {side: leaning - held, -side: to_zero + leaning}
            return [
                ladder.distance(ladder.STAGES[way][ladder.LEANING], gap, way) for way, gap in gaps.items()
            ]
        back = ladder.distance("neutral", ladder.points_to_leave(s, me, depth), -side)
        if depth == ladder.COMMITTED:
            return [back]
        gap = ladder.committing_strength(s, me) * s.points_per_strength - held
        return [
            ladder.distance(ladder.SIDE[side], gap, side, ", or one failed Wisdom check" if gap > 1 else ""),
            back,
        ]

    def effects(self, me: Hero) -> list[str]:
        s = self.settings
        stage, (light, dark) = ladder.stage_of(s, me), ladder.modifiers(s, me)
        easing = f" (easing in {counted(me.recovers_in, 'month')})" if me.recovers_in else ""
        found = {
            f"Light Force skills {signed(light)}": light,
            f"Dark Force skills {signed(dark)}": dark,
            f"A Wisdom check with each {ladder.SIDE[ladder.side_of(me)]} point": stage
            in ("serene", "tainted"),
            f"Will saves against evil: DC {signed(s.tainted_dc)}": stage == "tainted" and s.tainted_dc,
            "Fails every Will save against evil": stage == "dark",
            "Every Force Point calls on the dark side": stage == "dark",
            "The eyes may yellow, and in time the voice deepens": stage in ("tainted", "dark"),
            "At worst, the skin turns blotched and grey as death": stage == "dark",
            f"Lost for good: {toll.spelled(me.losses)}": me.losses,
            f"Aloof: {toll.spelled(me.penalties)}{easing}": me.penalties,
        }
        return [effect for effect, applies in found.items() if applies]

    def reminders(self, me: Hero) -> list[str]:
        if me.npc or me.will or me.fortitude:
            return []
        return ["Saves are rolled with Will 0 and Fortitude 0. Set both from the character sheet."]

    def pending(self, me: Hero) -> Question | None:
        if not me.pending:
            return None
        answers = (AnswerMove(loss, toll.titled(loss), "choose", {"loss": loss}) for loss in toll.options(me))
        return Question(f"Choose {toll.WANTED[me.pending]}", tuple(answers))

    # Moves

    def general_deed(self, name: str, amount: int) -> WayOut | None:
        side = self.settings.deeds[name].gives
        return WayOut(move="award", argument=f"{side}={amount}") if 0 < amount <= limits.COUNT else None

    def list_moves(self) -> Iterator[Move]:
        for declared in super().list_moves():
            yield self._with_grades(declared) if declared.name == "act" else declared
        for name, deed in self.settings.deeds.items():
            yield Move(
                name,
                deed.title(name),
                partial(self._commit, deed),
                deed.params(f"{deed.gives} points", limits.COUNT),
                worth=f"{deed.price()} {deed.gives}",
                settings=READINGS,
            )

    def _with_grades(self, act: Move) -> Move:
        grades = self.settings.evil
        evil = Param("evil", replace(act.params["evil"].kind, options=tuple(grades)), None)
        dcs = listing(f"{grade.dc} for {grade.label or name}" for name, grade in grades.items())
        guide = (*act.guide, f"The Will save's DC is {dcs}. A truly monstrous act may deserve more.")
        return replace(act, params={**act.params, "evil": evil}, guide=guide)

    def _commit(self, deed: Deed, turn: Turn[Any], me: Hero, amount: int | None = None) -> Hero:
        count = max(0, deed.value(turn, amount))
        light, dark = (count, 0) if deed.gives == "light" else (0, count)
        return points.gain(turn, self.settings, me, light, dark)

    @move(
        "Judge an action",
        worth="light or dark points",
        guide=points.MOTIVES,
        asks=True,
        settings=(*READINGS, "natural_20", "light_call_points", "selfless_points"),
        at_least_one=("call", "dark_power", "evil", "selfless"),
    )
    def act(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        call: points.Call = None,
        dark_power: points.DarkPower = False,
        evil: Annotated[
            str | None, Choice("how evil the act is; a Will save avoids the point", (), nullable=True)
        ] = None,
        selfless: Annotated[bool, Flag("the act is selfless, such as saving another for no gain")] = False,
        dc: Annotated[
            int | None, Number("the Will save's DC, in place of the grade's", nullable=True, gm_only=True)
        ] = None,
        bonus: SaveBonus = 0,
    ) -> Hero:
        s = self.settings
        sources = points.from_force(turn, s, me, call, dark_power)
        if evil:
            grade = s.evil[evil]
            if not points.resists_evil(turn, s, me, grade.dc if dc is None else dc, bonus):
                sources.append(points.Source(f"{evil} evil", "dark", grade.points))
        if selfless:
            sources.append(points.Source("selfless act", "light", s.selfless_points))
        me = points.earn(turn, s, me, sources)
        if not evil and (bonus or dc is not None):
            turn.note("only an evil act calls for a Will save, so the DC and the bonus were not used")
        return me

    @move(
        "Draw on the Force",
        group="power",
        by="player",
        worth="points for the call and for the power",
        guide=("The player's own part of an action. If it is also evil or selfless, use “Judge an action”.",),
        asks=True,
        settings=(*READINGS, "light_call_points"),
        at_least_one=("call", "dark_power"),
    )
    def use_force(
        self, turn: Turn[Any], me: Hero, *, call: points.Call = None, dark_power: points.DarkPower = False
    ) -> Hero:
        s = self.settings
        return points.earn(turn, s, me, points.from_force(turn, s, me, call, dark_power))

    @move(
        "Award points",
        worth="light or dark points, with no save",
        asks=True,
        settings=READINGS,
        at_least_one=SIDES,
    )
    def award(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        light: Annotated[int, Number("Light Side Points", 0, limits.COUNT)] = 0,
        dark: Annotated[int, Number("Dark Side Points", 0, limits.COUNT)] = 0,
    ) -> Hero:
        return points.gain(turn, self.settings, me, light, dark)

    def general_deeds(self) -> dict[str, tuple[str, str]]:
        return {"light_points": ("award", "light"), "dark_points": ("award", "dark")}

    @move("Lose points", group="upkeep", worth="points of the side held", settings=("lasting",))
    def lose(self, turn: Turn[Any], me: Hero, *, amount: Annotated[int, Number("points lost", 1)]) -> Hero:
        if not self.score(me):
            turn.say("holds no points, so loses none")
            return me
        return points.lose(turn, self.settings, me, amount, f"−{amount}")

    def _choice_waits(self, me: Hero) -> str | None:
        if not me.pending:
            return None
        choose = WayOut(move="choose", argument=f"loss={'|'.join(toll.options(me))}")
        return Message("must first pay the last level's toll, with ", choose, ".")

    @move(
        "Gain a level",
        group="upkeep",
        needs=_choice_waits,
        worth="a Fortitude save, unless neutral or no Force user",
        guide=("The save uses the old level's numbers. Give the new ones here, and they follow it.",),
        asks=True,
        settings=("natural_20",),
    )
    def level_up(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        will: Annotated[int | None, Number("the new Will bonus", -limits.NUMBER, nullable=True)] = None,
        fortitude: Annotated[
            int | None, Number("the new Fortitude bonus", -limits.NUMBER, nullable=True)
        ] = None,
        wisdom: Annotated[int | None, Number("the new Wisdom score", 1, nullable=True)] = None,
        bonus: SaveBonus = 0,
    ) -> Hero:
        level = countable(me.level + 1, "level")
        turn.say("level {before} → {after}", before=me.level, after=level)
        if not me.force_user or self.stage(me) == "neutral":
            turn.say("{why}, so no Fortitude save", why="neutral" if me.force_user else "not a Force user")
        elif not points.escapes_toll(turn, self.settings, me, bonus):
            me = replace(me, pending="skill" if ladder.side_of(me) == ladder.LIGHT else "ability")
        for field, value in (("will", will), ("fortitude", fortitude), ("wisdom", wisdom)):
            if value is not None:
                turn.say(
                    "{field} {before} → {after}", field=field.title(), before=getattr(me, field), after=value
                )
                me = replace(me, **{field: value})
        if me.pending:
            names = listing(map(toll.titled, toll.options(me)), "or")
            turn.note("must choose the toll, {what}: {names}", what=toll.WANTED[me.pending], names=names)
        return self.settle(replace(me, level=level))

    def _nothing_to_choose(self, me: Hero) -> str | None:
        return None if me.pending else "has nothing to choose until a new level's Fortitude save fails."

    @move(
        "Choose the toll",
        group="upkeep",
        by="player",
        needs=_nothing_to_choose,
        worth="−{s.toll} to an ability or a social skill",
    )
    def choose(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        loss: Annotated[
            str,
            toll.Loss(
                "an ability (dark side) or a skill (light side), but not the last one", ABILITIES + SKILLS
            ),
        ],
    ) -> Hero:
        return toll.pay(turn, self.settings, me, loss)

    def clocks(self) -> tuple[Tick, ...]:
        return ("month",)

    def tick(self, turn: Turn[Any], me: Hero, tick: Tick) -> Hero:
        return toll.pass_month(turn, self.settings, me) if tick == "month" else me
