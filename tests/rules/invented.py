"""Tracks made up from the language's grammar. Damaged text seldom gets past the reader, and these do."""

from contextlib import suppress

import pytest
from msgspec import json

from gloam import Refusal
from gloam.engine.branches import Branching
from gloam.engine.turn import Turn
from gloam.odds.session_plan import bind_move
from gloam.odds.simulation import SeededDice
from gloam.rules.track.forecasting import sample_acts
from gloam.rules.track.renaming import renamed
from gloam.rules.track.settings import VALUED

BASE = """extends = "track"
clocks.leave = "Leave"
options.rest = 1
attributes.nerve = { default = 2, high = 4 }
attributes.grit = { follows = "nerve + 1" }
attributes.weary = false
attributes.origin.choices = "colonist [0] or marine [2]"
meters = { stress = { start = 2, high = "3 + grit" }, doom = { high = 3 } }
derived.half = "stress // 2"
lists.scars = {}
tallies = { seen = {}, hard = { names = ["near", "far"], high = 2 } }
stages.calm = 0
stages.tense = { at = "nerve + 2", shade = "dusk" }
stages.numb = { until = "scene", shade = "dusk" }
stages.gone = { when = "doom >= 3", final = true, shade = "dark" }
"""
TAKES = [
    "n: 0-2 = 1",
    "hit: dice = 1d2",
    "stat: nerve or grit = nerve",
    "kind: hard = far",
    "what: text = rat",
]
FIELDS = ("stress", "stress", "doom", "nerve", "grit", "hard.near", "seen[all]", "seen.rat")
VALUES = ("1", "2", "stress", "nerve", "grit", "half", "rest", "origin", "size(scars)", "total(seen)")
DICE = ("d2", "d3", "2d2", "pool(2, d2, face == 2)", "highest(2, d2)", "pool(doom, d2)")
FLAGS = ("weary", "numb", "tense", "origin.marine", "scars.limp", "given(grit)")
EVENTS = (
    "gain",
    "point",
    "loss",
    "overflow",
    "underflow",
    "rise",
    "fall",
    "move",
    "end",
    "day",
    "leave",
    "set",
)
MOST_BRANCHES = 300


class _Steps:
    """It keeps to names that are mostly in scope."""

    def __init__(self, rng, *, arguments=False, calls=(), dice=True):
        self.rng, self.calls, self.dice = rng, calls, DICE if dice else ()
        self.values = [*VALUES, *(("n", "hit", "most(hit)", "stat", "hard[kind]", "seen[what]") * arguments)]
        self.fields = [*FIELDS, *(("stat", "hard[kind]", "seen[what]") * arguments)]
        self.flags = [*FLAGS, *(("what in scars", "kind.far") * arguments)]

    def number(self):
        pick = self.rng.choice
        one, other = pick([*self.values, *self.dice]), pick(self.values)
        return pick([one, one, f"{one} + {other}", f"{other} - {one}", f"{one} if {pick(self.flags)} else 1"])

    def condition(self):
        flag = self.rng.choice(self.flags)
        return self.rng.choice(
            [flag, f"not {flag}", f"{self.number()} > 1", f"{flag} or {self.number()} < 2"]
        )

    def action(self):
        pick = self.rng.choice
        if self.rng.random() < 0.5:
            return f"{pick(self.fields)} {pick(['+=', '+=', '-=', '='])} {self.number()}"
        said = f"say at {{{pick(self.values)}}}"
        plain = [
            "enter numb",
            "leave numb",
            'add "Limp" to scars',
            "remove all from scars",
            "origin = marine",
        ]
        return pick([*plain, f"weary = {self.condition()}", said, *self.calls, *self.calls])

    def actions(self):
        joined = self.rng.choice(
            ["; ", "; ", f"; if {self.condition()}: ", "; others: "][: 3 + bool(self.calls)]
        )
        return joined.join(self.action() for _ in range(self.rng.randint(1, 2)))

    def step(self):
        match self.rng.randrange(7 if self.dice else 4):
            case 0:
                ending = self.rng.choice(["", "; stop"])
                return [f"if {self.condition()}: {self.actions()}{ending}", f"else: {self.actions()}"]
            case 1:
                line = f"kept = {self.number()}"
                self.values += ["kept"] * 4
                return [line, f"if {self.condition()}: kept += 1", "say kept {kept}"]
            case 4 | 5:
                line = f"test Will: {self.rng.choice(DICE)} + ({self.number()}) >= 3, big if natural > 1"
                self.values += ["margin", "roll"]
                self.flags += ["passed", "failed", "big"] * 2
                return [line]
            case 6:
                again = "reroll" if "big" in self.flags and self.rng.random() < 0.5 else self.actions()
                name, paid = self.rng.choice(["push", "pay"]), self.rng.choice(["", " if nerve"])
                return [f"ask {name} if {self.condition()}: Well?", "answer no", f"answer yes{paid}: {again}"]
        return [self.actions()]

    def lines(self, most):
        return [line for _ in range(self.rng.randint(1, most)) for line in self.step()]


def invented(rng, *, slips=False):
    """The text of a file. With `slips`, a step is out of its place."""
    uses_all = "if n + hit + stat + hard[kind] > 9: say {what}"
    steps = _Steps(rng, arguments=True, calls=("do p", "look up d3 in woes")).lines(4)
    if slips:
        steps.insert(rng.randrange(len(steps)), steps.pop(rng.randrange(len(steps))))
    repeats = rng.choice(["next", "reroll", "stand"])
    rows = [f"1-2: Limp; {_Steps(rng).action()}", f"3: Pale; {_Steps(rng).action()}"]
    lines = [
        f"deeds.x = {{ takes = {TAKES!r}, steps = {[*steps, uses_all]!r} }}",
        f"deeds.y = {rng.choice(['-2', '1-3', 'd2'])!r}",
        f"procedures.p = {_Steps(rng).lines(2)!r}",
        f"tables.woes = {{ results = {rows!r}, kept_in = 'scars', repeats = {repeats!r} }}",
    ]
    for place in range(rng.randint(0, 3)):
        on = rng.choice(EVENTS)
        every = "every = 2, " * (on in ("rise", "fall"))
        steps = _Steps(rng, dice=on not in ("set", "point")).lines(2)
        lines.append(f"rolls.r{place} = {{ on = {on!r}, {every}steps = {steps!r} }}")
    return BASE + "\n".join(lines)


def chances(rule, me, *, merges, most=None):
    """Of each character that the rule can leave. None past `most` branches."""
    dice, found, count = Branching(), {}, 0
    dice.merges, dice.charge = merges, lambda work: None
    while (count := count + 1) != most:
        after = rule(Turn(dice, None), me)
        found[after] = found.get(after, 0) + dice.chance
        if not dice.advance():
            return found
    return None


def check_ways_agree(rules, rng, moves=6):
    """A move ends the same with its working, without it, with falls merged, and with a row renamed.

    Returns how many moves were compared, since those that are refused are not.
    """
    s = rules.settings
    table = rng.choice([*VALUED, "procedures", "tables"])
    twin = type(rules)(renamed(s, table, rng.choice([*getattr(s, table)]), "other")).checked()
    me, other, compared = rules.create({}), twin.create({}), 0
    for seed in range(moves):
        act = rng.choice([*sample_acts(s).values()])
        if question := rules.pending(me):
            act = "answer {}={}".format(*rng.choice(question.answers).arguments.popitem())

        def rule(turn, me, rules=rules, act=act):
            return rules.play(turn, me, *bind_move(rules, act, None))

        with suppress(Refusal):
            if apart := chances(rule, me, merges=False, most=MOST_BRANCHES):
                assert chances(rule, me, merges=True) == pytest.approx(apart)
            shown, quiet = (rule(Turn(SeededDice(seed), None, facts), me) for facts in ([], None))
            assert json.encode(shown) == json.encode(quiet)
            me, other = shown, rule(Turn(SeededDice(seed), None), other, twin)
            assert rules.score(me) == twin.score(other)
            compared += 1
    return compared
