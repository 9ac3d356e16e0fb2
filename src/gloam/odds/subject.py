"""Whom a forecast is about: a character, their rules, and the habits that they follow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from gloam.engine.lines import read_character, read_settings, split_words
from gloam.engine.outlook import Party
from gloam.engine.refusal import Message, Refusal, WayOut, printable, quoted, refused_within
from gloam.engine.ruleset import AnyRules
from gloam.engine.state import recast
from gloam.engine.words import counted, listing, pick
from gloam.odds.habits import Habits, HabitsFile, ready_made
from gloam.odds.report import Past
from gloam.odds.session_plan import NO_PARTY, SessionPlan, clock_in
from gloam.rules.house import HouseRules, find_rules, named_rules

FEWEST_SESSIONS = 2  # to learn habits from
NO_HABITS = Habits("no habits", ())


class Timeline(Struct, frozen=True):
    """A character's past, counted in game sessions or by one clock."""

    latest: int = 0
    under_way: bool = False  # the latest has yet to end
    history: tuple[Past, ...] = ()
    has_closed: bool = False  # it has ended for this character, and waits only for others' closing rolls


class Subject(Struct, frozen=True, kw_only=True):
    rules: AnyRules
    rules_name: str
    me: Any
    habits: Habits = NO_HABITS
    name: str | None = None
    fields: tuple[str, ...] | None = None  # what made `me`, if other rules should make the character afresh
    party: Party = NO_PARTY
    timelines: dict[str | None, Timeline] = {}  # by `Habits.each`
    played: int | None = None  # game sessions that the habits were learnt from, or None if they were given
    left_out: tuple[str, ...] = ()  # sentences on what learnt habits miss
    skipped: tuple[str, ...] = ()  # moves of the habits that these rules lack

    @property
    def timeline(self) -> Timeline:
        return self.timelines.get(self.habits.each, Timeline())

    @property
    def has_habits(self) -> bool:
        return self.played is None or self.played >= FEWEST_SESSIONS

    def following(self, habits: Habits | str | None) -> "Subject":
        """The subject with these habits, or the ready-made ones of this name. None keeps the learnt ones."""
        if not habits:
            return self
        chosen = ready_made(self.rules, habits) if isinstance(habits, str) else habits
        return structs.replace(self, habits=chosen, played=None, left_out=())

    def plan(self) -> SessionPlan:
        if self.rules.stage(self.me) is None:
            cause = f"{self.name or 'That character'} has no stage under these rules"
            raise Refusal("not-allowed", f"{cause}, so there is nothing to forecast.")
        if not self.has_habits:
            names = list(self.rules.habits())
            choose = Message(f"Choose {listing(names, 'or')} with ", WayOut(option="habits"), ".")
            cause = (
                f"{self.name} has finished {counted(self.played or 0, self.habits.period)}, "
                f"and it takes {FEWEST_SESSIONS} to learn habits from. "
            )
            way_out = choose if names else "Give a file of habits."
            raise Refusal("little-history", Message(cause, way_out), habits=names)
        plan = SessionPlan(self.rules, self.habits, self.me, self.party, under_way=self.timeline.under_way)
        if self.timeline.has_closed:
            plan.closing = []
        return plan

    def require_same_game(self, rules: AnyRules, instead: str) -> None:
        if rules.id != self.rules.id or rules.score_name != self.rules.score_name:
            raise Refusal("bad-settings", f"That is not the game of {self.rules_name}. Compare {instead}.")

    def under(self, other: HouseRules | str) -> "Subject":
        """The subject under other rules.

        Text is an id, or changes such as `die=8`. It is never a path, since it may come from Discord.
        """
        name = printable(" ".join(other.split())) if isinstance(other, str) else other.name
        with refused_within(f"Under {quoted(name)}"):
            if isinstance(other, str) and "=" in other:
                rules = _changed(self.rules, split_words(other))
            else:
                house = named_rules(other) if isinstance(other, str) else other
                name, rules = house.name, house.over(self.rules)
            self.require_same_game(rules, "house rules that extend that one")
            me = (
                rules.settle(recast(self.me, rules.Character))
                if self.fields is None
                else read_character(rules, self.fields)
            )
            kept, skipped = _without_lacking(self.habits, self.rules, rules)
            changed = structs.replace(self, rules=rules, rules_name=name, me=me, habits=kept, skipped=skipped)
            changed.plan()  # here a refusal still names the rules
        return changed


def subject_of(file: HabitsFile, folder: Path) -> Subject:
    """A relative path to house rules starts from `folder`."""
    with refused_within(file.habits.source, usage="bad-file"):
        if not file.rules:
            cause = 'It names no rules. Begin it with a line such as rules = "ffg", above any [heading], '
            way_out = Message("or give a character's name before ", WayOut(option="habits"), ".")
            raise Refusal("missing-value", Message(cause, way_out))
        name, rules = rules_of(file.rules, folder)
        me = read_character(rules, file.character)
    return Subject(rules=rules, rules_name=name, me=me, habits=file.habits, fields=file.character)


def stage_named(rules: AnyRules, word: str) -> str:
    return pick(word, {stage.name: stage.name for stage in rules.stages}, "stage")


def rules_of(words: Sequence[str], folder: Path) -> tuple[str, AnyRules]:
    """The name and the rules for the words that `new` takes."""
    house = find_rules(words[0] if words else "", folder)
    return " ".join((house.name, *words[1:])), _changed(house.build(), words[1:])


def _changed(rules: AnyRules, words: Sequence[str]) -> AnyRules:
    return rules.changed(read_settings(rules.setting_params, words)).checked() if words else rules


def _without_lacking(habits: Habits, own: AnyRules, other: AnyRules) -> tuple[Habits, tuple[str, ...]]:
    """The habits without the moves that `other` lacks, and those moves. Every option keeps its chance."""
    ours, theirs = own.move_words(), other.move_words()
    acts = dict.fromkeys(act for step in habits.steps for option in step for act in option.do)
    # Whole names are compared, so that the start of a lacking move is not taken for another move.
    moves = {act: pick(split_words(act)[0], ours, "move").name for act in acts if not clock_in(act)}
    lacking = {act: name for act, name in moves.items() if name not in theirs}
    steps = (
        tuple(structs.replace(one, do=tuple(act for act in one.do if act not in lacking)) for one in step)
        for step in habits.steps
    )
    return structs.replace(habits, steps=tuple(steps)), tuple(dict.fromkeys(lacking.values()))
