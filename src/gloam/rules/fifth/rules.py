"""Stages, deeds, bookkeeping and atonement."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from msgspec.structs import replace

from gloam.engine.amounts import formula
from gloam.engine.clocks import Tick
from gloam.engine.display import Distance, Meter, Stage, bands
from gloam.engine.kinds import Flag, Number
from gloam.engine.moves import Move, move
from gloam.engine.refusal import Message, WayOut
from gloam.engine.state import Table
from gloam.engine.turn import Turn
from gloam.engine.words import counted, sentence, signed
from gloam.rules.built_in import BuiltIn
from gloam.rules.fifth import score
from gloam.rules.fifth.calls import REACTIONS_TO_SPENDING, TRACKING, Calls
from gloam.rules.fifth.state import DEED_NAMES, UP_TO_WISDOM, Deed, Hero, Settings

QUEST = "the GM asks for a quest: pay now, and the score drops when it is finished"
ATONED = "points of score to pay off with Destiny"
GmAllows = Annotated[bool, Flag("lets a consumed character atone", gm_only=True, label="The GM's leave")]
WEIGHING = ("Was there a reason for the harm, or was it done for pleasure? How grave was it?",)


class DarkSideScore(BuiltIn[Settings, Hero, Table], Calls):
    id = "5e"
    title = "The Dark Side Score"
    summary = "Star Wars for fifth edition: evil and calls on the dark side raise a score that consumes."
    score_name = "score"
    stages = (
        Stage("clear", "bright", "Untouched by the dark side."),
        Stage("tempted", "neutral", "Quicker to anger and to fear, and the dark side offers more."),
        Stage("tainted", "dusk", "Dark powers come easily and light ones hard, and people sense it."),
        Stage("consumed", "dark", "Lost to the dark side, and now the GM's character."),
    )
    Settings = Settings
    Character = Hero
    Table = Table
    forecasting = "gloam.rules.fifth.forecasting", "ScoreOutlook"
    in_effects = ("owed", "second_wind", "dark_power_bonus", "light_powers")

    def check_settings(self) -> None:
        self.settings.check_order("fortune_score", "fortune_feat_score")

    # Stages

    def settle(self, me: Hero) -> Hero:
        return me if self.settings.track_resources else score.forget_spending(me)

    def stage(self, me: Hero) -> str:
        return score.stage_of(self.settings, me)

    def deciding_fields(self, me: Hero) -> tuple[str, ...]:
        return "wisdom", "score"

    def score(self, me: Hero) -> int:
        return me.score

    def derived(self, me: Hero) -> dict[str, Any]:
        stage = self.stage(me)
        return {
            "dark_power_bonus": self.settings.tainted_bonus if stage == "tainted" else 0,
            "light_powers": {"tainted": "hampered", "consumed": "lost"}.get(stage, "normal"),
        }

    def meter(self, me: Hero) -> Meter:
        return Meter("Dark Side Score", me.score, bands(0, me.wisdom, *score.stage_starts(self.settings, me)))

    def counters(self, me: Hero) -> list[str]:
        if not self.settings.track_resources:
            return ["score"]
        return ["score", "destiny", *(["force_energy"] if me.force_sensitive or me.force_energy else [])]

    def distances(self, me: Hero) -> list[Distance]:
        found, scale = [], self.meter(me).bands
        for band in scale:
            if (gap := band.low - me.score) > 0:
                found.append(Distance(band.stage, gap, f"{counted(gap, 'point')} from {band.stage}"))
        for band in [band for band in scale[:-1] if band.high < me.score][-1:]:
            gap = me.score - band.high
            found.append(Distance(band.stage, gap, f"{counted(gap, 'point')} of atonement from {band.stage}"))
        return found

    def effects(self, me: Hero) -> list[str]:
        s, stage = self.settings, self.stage(me)
        tempted, marked = stage in ("tempted", "tainted") and not me.npc, stage in ("tainted", "consumed")
        effects = {
            f"Dark Fortune adds a d{s.fortune_die}": tempted,
            "Can quicken powers that are not of the light": tempted,
            f"Dark powers: attack and save DC {signed(s.tainted_bonus)}": stage == "tainted"
            and s.tainted_bonus,
            "Light powers attack at disadvantage, or give advantage on saves": stage == "tainted",
            "Light powers are lost while the score is Wisdom or more": stage == "consumed",
            "Cannot call on the dark side": stage == "consumed" and not me.npc,
            "Disadvantage on Insight and Persuasion": marked,
            "Advantage on Intimidate": marked,
            "Second Wind used": s.track_resources and not me.second_wind,
            f"On a quest to atone for {counted(me.owed, 'point')}": me.owed,
        }
        return [effect for effect, applies in effects.items() if applies]

    def reminders(self, me: Hero) -> list[str]:
        if me.npc or self.stage(me) != "consumed":
            return []
        return ["Now the GM's character, who atones only if you allow it. Make them an NPC to hide them."]

    def prompts(self, me: Hero) -> dict[str, str]:
        chance = score.chance_to_atone(self.settings, me) if me.may_atone else ""
        return {"atone": sentence(chance)} if chance else {}

    # Moves

    def list_moves(self) -> Iterator[Move]:
        for name, deed in self.settings.deeds.items():
            yield Move(
                name,
                deed.title(name),
                partial(self._commit, deed),
                deed.params("added to the score"),
                worth="score up to Wisdom" if deed.amount == UP_TO_WISDOM else f"{deed.price()} score",
                guide=WEIGHING if deed.params("") else (),
                settings=("tainted_at_half",),
            )
        yield from super().list_moves()

    def why_not(self, me: Hero, move: Move) -> str | None:
        return (self.cannot_call(me) if move.group == "power" else None) or super().why_not(me, move)

    def play(self, turn: Turn[Any], me: Hero, move: Move, arguments: Mapping[str, Any]) -> Any:
        if move.name not in REACTIONS_TO_SPENDING:
            me = score.forget_spending(me)
        if move.name != "atone":
            me = score.close_atonement(me)
        return super().play(turn, me, move, arguments)

    def start(self, turn: Turn[Any], me: Hero) -> Hero:
        return score.close_atonement(me)

    def clocks(self) -> tuple[Tick, ...]:
        return ("round",)

    def tick(self, turn: Turn[Any], me: Hero, tick: Tick) -> Hero:
        return score.forget_spending(me) if tick == "round" else me

    def _commit(self, deed: Deed, turn: Turn[Any], me: Hero, amount: int | None = None) -> Hero:
        names = {name: getattr(me, name) for name in DEED_NAMES}
        if deed.amount == UP_TO_WISDOM:  # said in words, where any other formula is spelled out
            return score.shift(turn, me, formula(deed.amount).value(names), " (up to Wisdom)")
        return score.shift(turn, me, deed.value(turn, amount, names))

    def _no_destiny(self, me: Hero) -> str | None:
        return score.lacks(self.settings, me, "destiny", 1)

    @move("Spend a Destiny Point", group="upkeep", by="player", needs=_no_destiny, settings=TRACKING)
    def spend_destiny(self, turn: Turn[Any], me: Hero) -> Hero:
        return score.spend_destiny(turn, self.settings, me, 1)

    def _no_energy(self, me: Hero) -> str | None:
        return score.lacks(self.settings, me, "force_energy", 1)

    @move("Spend Force Energy", group="upkeep", by="player", needs=_no_energy, asks=True, settings=TRACKING)
    def spend_energy(
        self, turn: Turn[Any], me: Hero, *, amount: Annotated[int, Number("Force Energy spent", 1)] = 1
    ) -> Hero:
        """Also remembers what was spent, so that `renew` can win it back."""
        s = self.settings
        me = score.resource(turn, s, me, "force_energy", -amount)
        return replace(me, energy_at_hand=min(amount, s.renew_returns)) if s.track_resources else me

    @move("Regain Force Energy", group="upkeep", by="player", asks=True, settings=TRACKING, gives_way=True)
    def regain_energy(
        self, turn: Turn[Any], me: Hero, *, amount: Annotated[int, Number("Force Energy regained", 1)] = 1
    ) -> Hero:
        return score.resource(turn, self.settings, me, "force_energy", amount)

    def _no_second_wind(self, me: Hero) -> str | None:
        if me.second_wind or not self.settings.track_resources:
            return None
        rest, reserves = WayOut(move="long-rest"), WayOut(move="dark-reserves")
        return Message("has used Second Wind. ", rest, " or ", reserves, " brings it back.")

    @move("Use Second Wind", group="upkeep", by="player", needs=_no_second_wind, settings=TRACKING)
    def second_wind(self, turn: Turn[Any], me: Hero) -> Hero:
        return score.set_second_wind(turn, self.settings, me, ready=False)

    @move("Take a long rest", group="upkeep", by="player", settings=TRACKING)
    def long_rest(self, turn: Turn[Any], me: Hero) -> Hero:
        return score.set_second_wind(turn, self.settings, me, ready=True)

    @move(
        "Gain a level",
        group="upkeep",
        by="player",
        worth="the one chance to atone, at {s.atone_destiny} Destiny a point",
        guide=(
            "Atone now, or as the next move. After that, the chance does not come back for a whole level.",
            "The GM may ask for a quest first, and decides whether the consumed can atone at all.",
        ),
        asks=True,
        settings=TRACKING,
    )
    def level_up(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        destiny: Annotated[int, Number("Destiny Points that come with the level", gm_only=True)] = 0,
        atone: Annotated[int, Number(ATONED)] = 0,
        quest: Annotated[bool, Flag(QUEST)] = False,
        gm_allows: GmAllows = False,
    ) -> Hero:
        s, me = self.settings, score.count(turn, me, "level", 1)
        me = score.resource(turn, s, me, "destiny", destiny, " for the level")
        if atone:
            return score.atone(turn, s, me, atone, quest=quest, gm_allows=gm_allows)
        if "atone" in s.deeds:  # the table's own deed has taken the move's place
            return me
        if chance := score.chance_to_atone(s, me):
            turn.say(chance)
        elif me.score > me.owed:
            turn.say("has too little Destiny to atone; give any that the level brings with “Gain a level”")
        return replace(me, may_atone=True)

    def _no_new_level(self, me: Hero) -> str | None:
        if me.may_atone:
            return None
        level = WayOut(move="level-up")
        return Message("can atone only once for each new level: with ", level, ", or as the move after it.")

    @move(
        "Atone",
        group="upkeep",
        by="player",
        needs=_no_new_level,
        worth="{s.atone_destiny} Destiny a point, just after gaining a level",
        settings=TRACKING,
        gives_way=True,
    )
    def atone(
        self,
        turn: Turn[Any],
        me: Hero,
        *,
        amount: Annotated[int, Number(ATONED, 1)],
        quest: Annotated[bool, Flag(QUEST, gm_only=True)] = False,
        gm_allows: GmAllows = False,
    ) -> Hero:
        me = score.close_atonement(me)
        return score.atone(turn, self.settings, me, amount, quest=quest, gm_allows=gm_allows)

    def _no_quest(self, me: Hero) -> str | None:
        begin = WayOut(move="level-up", argument="atone=N quest=true")
        return None if me.owed else Message("has no quest. One begins with ", begin, ".")

    @move(
        "Finish the quest of atonement", group="upkeep", needs=_no_quest, worth="what is owed, off the score"
    )
    def finish_quest(self, turn: Turn[Any], me: Hero) -> Hero:
        return replace(score.shift(turn, me, -me.owed, " (atonement)"), owed=0)
