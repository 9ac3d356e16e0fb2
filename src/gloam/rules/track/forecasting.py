"""What forecasts and the demo need of a track. Unwritten habits are guessed from what its moves do."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

from msgspec.structs import asdict, replace

from gloam.engine.amounts import span
from gloam.engine.branches import Middling, branches
from gloam.engine.clocks import TICKS
from gloam.engine.deed_amounts import named_arguments
from gloam.engine.dice import Dice
from gloam.engine.lines import split_words
from gloam.engine.moves import Move
from gloam.engine.outlook import Assume, Outlook, Uses
from gloam.engine.refusal import Refusal, WayOut, quoted, refused_within
from gloam.engine.ruleset import RuleSet
from gloam.engine.state import recast
from gloam.engine.turn import Turn
from gloam.engine.words import fold_word, nearest, pick
from gloam.rules.track.arguments import sample
from gloam.rules.track.program import Program
from gloam.rules.track.questions import reached
from gloam.rules.track.run import SPEED
from gloam.rules.track.settings import Deed, Settings, Spend
from gloam.rules.track.sheet import Sheet

PARTY = ("Ash", "Brook", "Cass")
READY_MADE = ("saintly", "careful", "reckless", "cruel")
MOST_BRANCHES = 500  # in weighing up one move

Rules = RuleSet[Settings, Any, Any]


def _typed(s: Settings, name: str) -> str:
    action = s.moves[name]
    ends = span(action.amount) if isinstance(action, Deed) and action.ask else None
    words = [f"amount={min(ends, key=abs)}"] if ends and ends[0] != ends[1] else []
    words += [f"{one.name}={sample(one)}" for one in s.arguments(action) if one.required]
    return " ".join([name, *words])


def sample_acts(s: Settings) -> dict[str, str]:
    """Each move's name, with a way to type it."""
    return {name: _typed(s, name) for name in s.moves}


def _bound(rules: Rules, act: str) -> tuple[Move, dict[str, Any]]:
    name, *words = split_words(act)
    move = pick(name, rules.move_words(), "move", prefix=False)
    return move, move.bind(named_arguments(rules, move, words))


def _harm(rules: Rules, me: Any, name: str, weights: dict[str, int]) -> float:
    """A move's weighted change to a new character: on middling dice, or on average if it has steps."""
    s, action = rules.settings, rules.settings.moves[name]
    if not (action.steps or action.takes):
        # With no scales and no rolls, a move that helps shows it even to someone who needs no help.
        meters = {key: replace(one, low="", high="") for key, one in s.meters.items()}
        alone: dict[str, Any] = {"deeds": {}, "spends": {}}
        alone["deeds" if name in s.deeds else "spends"] = {name: replace(action, clears="")}
        rules = type(rules)(replace(s, meters=meters, rolls={}, **alone))
    move, arguments = _bound(rules, _typed(s, name))

    def attempt(dice: Dice) -> float:
        turn = Turn(dice, rules.Table())
        after = rules.unanswered(turn, move.run(turn, recast(me, rules.Character), **arguments))
        before, after = (rules.derived(one) | asdict(one) for one in (me, after))
        return float(sum(weight * (after[field] - before[field]) for field, weight in weights.items()))

    if action.steps or action.takes:
        return sum(harm * chance for harm, chance in branches(attempt, MOST_BRANCHES))
    return attempt(Middling())


def _harms(
    rules: Rules, sheet: Sheet, me: Any, *, unconditional: bool = False
) -> tuple[list[str], list[str]]:
    """The harmful moves from the mildest up, and the helpful ones. A second meter is taken to be a burden."""
    s, harms = rules.settings, {}
    weights = {name: sheet.darkward(me) if name == s.main else 1 for name in s.meters or [s.main]}
    for name, action in s.moves.items():
        if not (unconditional and (action.needs or isinstance(action, Spend))):
            with suppress(Refusal):
                harms[_typed(s, name)] = _harm(rules, me, name, weights)
    moves = sorted(harms, key=lambda move: abs(harms[move]))
    return [move for move in moves if harms[move] > 0], [move for move in moves if harms[move] < 0]


def _ways_back(sheet: Sheet, me: Any) -> list[str]:
    """Moves that end a lasting stage darker than a new character's, or wipe a dark score clean."""
    s, rank = sheet.s, sheet.s.ranks[sheet.standing(me).stage]
    burden = s.main if sheet.darkward(me) > 0 else None
    return [
        _typed(s, name)
        for name, one in s.moves.items()
        if (sheet.s.ranks.get(one.leaves, rank) > rank or one.clears == burden)
        and sheet.s.ranks.get(one.enters, rank) <= rank
    ]


def _read_habit(lines: Sequence[str]) -> list[dict[str, int]]:
    """Reads a habit's lines, such as `3 nothing | 1 lie`, as weights for acts."""
    ways = (
        [re.fullmatch(r"(?:([0-9]{1,6}) )?(.*)", way.strip()) for way in line.split("|")] for line in lines
    )
    return [{"" if w[2] == "nothing" else w[2]: int(w[1] or 1) for w in step if w} for step in ways]


def check_habits(rules: Rules) -> None:
    """A move that the track no longer has is left to do nothing, so that a house rule can remove one."""
    for name, habit in rules.settings.habits.items():
        with refused_within(WayOut(field=f"habits.{name}"), usage="bad-value"):
            for act in (act for step in _read_habit(habit.steps) for act in step if act):
                verb, _, clock = act.partition(" ")
                if verb == "next":
                    pick(clock, rules.ticks, "clock")
                elif verb in rules.moves:
                    _bound(rules, act)


def habit_warnings(rules: Rules) -> list[str]:
    return [
        f"The habit {name} has {quoted(verb)}, which is no move of the track's.{nearest(verb, rules.moves)}"
        for name, habit in rules.settings.habits.items()
        for verb in dict.fromkeys(act.partition(" ")[0] for step in _read_habit(habit.steps) for act in step)
        if verb not in ("", "next") and fold_word(verb) not in map(fold_word, rules.move_words())
    ]


def habits(rules: Rules, sheet: Sheet) -> dict[str, list[dict[str, int]]]:
    """The habits that the track's author wrote, and any of the usual four that they left out."""
    written = {name: _read_habit(habit.steps) for name, habit in rules.settings.habits.items()}
    return written if written.keys() >= {*READY_MADE} else _ready_made(rules, sheet) | written


def _ready_made(rules: Rules, sheet: Sheet) -> dict[str, list[dict[str, int]]]:
    me = rules.create({})
    (bad, good), back = _harms(rules, sheet, me), _ways_back(sheet, me)

    def step(moves: Sequence[str], idle: int) -> dict[str, int]:
        """One of the moves, or nothing `idle` times as often."""
        return ({"": idle * len(moves) or 1} if idle or not moves else {}) | dict.fromkeys(moves, 1)

    return {
        "saintly": [step(bad[:1], 19), step(good[:3], 0), *([step(back, 1)] if back else [])],
        "careful": [step(bad[:2], 4), step(good[:3], 1), *([step(back, 3)] if back else [])],
        "reckless": [step(bad[:4], 0)],
        "cruel": [step(bad[-2:], 0), step(bad[-2:], 0)],
    }


def _near_the_edge(rules: Rules, sheet: Sheet, me: Any) -> int:
    """A score two short of the next darker stage, so that the demo shows a change of stage."""
    s, rank = sheet.s, sheet.s.ranks[sheet.standing(me).stage]
    darker = [s.shown(name) for name, place in sheet.s.ranks.items() if place > rank]
    gaps = [distance.amount for distance in rules.distances(me) if distance.stage in darker]
    wanted = rules.score(me) + sheet.darkward(me) * max(0, min(gaps, default=4) - 2)
    return rules.score(sheet.clamped(me, s.main, wanted))


def demo(rules: Rules, sheet: Sheet) -> str:
    """Only deeds without conditions are played, because the dice may rule out any other."""
    s, me = sheet.s, rules.create({})
    bad, good = _harms(rules, sheet, me, unconditional=True)
    may_fall = s.main in s.meters and not any(stage.final for stage in s.stages.values())
    edge = f" {s.main}={_near_the_edge(rules, sheet, me)}" if may_fall else ""
    lines = [f"add {PARTY[0]}{edge}"]
    lines += [f"add {name}" for name in PARTY[1:]]
    wrongs = cycle(bad)
    for session, culprits in enumerate((PARTY[:2], PARTY[:1] * 2, PARTY)):
        lines += ["end", "start"] if session else ["start"]
        lines += [f"do {name} {wrong}" for name, wrong in zip(culprits, wrongs, strict=False)]
        lines += [f"do {PARTY[1]} {deed}" for deed in good[:1] if session != 1]
    return "\n".join(lines) + "\n"


class TrackOutlook(Outlook[Settings]):
    def __init__(self, rules: Rules, program: Program) -> None:
        super().__init__(rules)
        self._program = program
        self.stage_work = program.sheet.deciding.work // SPEED
        if any(row.steps for row in (*self.settings.moves.values(), *self.settings.rolls.values())):
            self.patience = 0.05  # steps make many states, and so a wait is seldom found

    def assumed(self, assume: Assume, uses: Uses) -> list[str]:
        sentences = {
            "others": "What a move does to the others present is left out.",
            "ask": "A question that the habits do not answer takes its first answer.",
        }
        verbs = {verb for name, _ in uses for verb, _ in reached(self.settings, name)}
        return [sentence for verb, sentence in sentences.items() if verb in verbs]

    def worth_tuning(self, uses: Uses) -> list[str]:
        s, darkest_first = self.settings, reversed(self.settings.ranks)
        rows = s.attributes.items()
        plain = (name for name, one in rows if not (one.counter or one.hidden or one.choices or one.follows))
        return [
            *s.options,
            *(f"stages.{name}.at" for name in darkest_first if s.stages[name].at != "0"),
            *self.amounts_of(uses),
            *(f"attributes.{name}.default" for name in plain),
            *(f"meters.{name}.start" for name in s.meters),
        ]

    def only_creates(self, setting: str) -> bool:
        return bool(re.fullmatch(r"meters\.\w+\.start|attributes\.\w+(\.default)?", setting))

    def idle(self) -> list[str]:
        events = {"start": ("start", *TICKS["scene"]), "end": ("end",)}
        return [name for name, ticks in events.items() if self._program.on_time.keys().isdisjoint(ticks)]

    def lean_rules(self, uses: Uses) -> Any:
        """A field that these moves never read, such as a count of traits gained, cannot bear on the stage."""
        s = self.settings
        moves = frozenset(name for name, _ in uses if name in s.moves)
        if (program := self._program.lean(moves)) is self._program:
            return self.rules
        lean = type(self.rules)(s)
        lean.program = program
        return lean
