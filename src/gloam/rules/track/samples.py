"""Habits and a demo for any track, worked out from its deeds."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from gloam.engine import Turn
from gloam.engine.amounts import span
from gloam.engine.branches import Middling
from gloam.engine.refusal import Refusal
from gloam.rules.track.rules import Track
from gloam.rules.track.settings import Deed
from gloam.rules.track.sheet import Sheet

PARTY = ("Ash", "Brook", "Cass")


def _typed(name: str, deed: Deed) -> str:
    ends = span(deed.amount)
    return f"{name} amount={min(ends, key=abs)}" if ends and deed.ask and ends[0] != ends[1] else name


def _harms(rules: Track) -> Iterator[tuple[int, str]]:
    """How far each deed takes a new character towards the dark. A second meter is taken to be a burden."""
    s, me = rules.settings, rules.create({})
    starts = Sheet(s, rules.ranks, me).thresholds()
    darkward = -1 if rules.ranks[starts[0][1]] > rules.ranks[starts[-1][1]] else 1
    for name, deed in s.deeds.items():
        play = rules.playing(Turn(Middling(), rules.Table()), me)
        try:
            changes = {field: play.rolled(text, "") for field, text in deed.change.items()}
            ends = span(deed.amount)
            amount = min(ends, key=abs) if ends else play.rolled(deed.amount, "")
        except Refusal:
            continue
        meter = deed.meter or s.main
        changes[meter] = changes.get(meter, 0) + amount
        harm = sum(by * (darkward if field == s.main else field in s.meters) for field, by in changes.items())
        yield harm, name


def _sorted_moves(rules: Track) -> tuple[list[str], list[str]]:
    """The harmful deeds from the mildest up, and the helpful ones."""
    harms = sorted(_harms(rules), key=lambda pair: pair[0])
    return [name for harm, name in harms if harm > 0], [name for harm, name in harms if harm < 0]


def habits(rules: Track) -> dict[str, list[dict[str, int]]]:
    deeds = rules.settings.deeds
    bad, good = ([_typed(name, deeds[name]) for name in names] for names in _sorted_moves(rules))
    amends = [*good[-2:], *list(rules.settings.spends)[:2]]

    def step(moves: Sequence[str], idle: int) -> dict[str, int]:
        """One of the moves, or nothing `idle` times as often."""
        return ({"": idle * len(moves) or 1} if idle or not moves else {}) | dict.fromkeys(moves, 1)

    return {
        "saintly": [step(bad[:1], 9), step(amends, 0)],
        "careful": [step(bad[:2], 2), step(amends, 3)],
        "reckless": [step(bad[:4], 0), step(amends, 4)],
        "cruel": [step(bad[-2:], 0), step(bad[-2:], 0)],
    }


def demo(rules: Track) -> str:
    """Only deeds without conditions are played, because the dice may rule out any other."""
    deeds = rules.settings.deeds
    bad, good = (
        [_typed(name, deeds[name]) for name in names if not deeds[name].needs]
        for names in _sorted_moves(rules)
    )
    lines = [f"add {name}" for name in PARTY]
    wrongs = cycle(bad)
    for session, culprits in enumerate((PARTY[:2], PARTY[:1] * 2, PARTY)):
        lines += ["end", "start"] if session else ["start"]
        lines += [f"do {name} {wrong}" for name, wrong in zip(culprits, wrongs, strict=False)]
        lines += [f"do {PARTY[1]} {deed}" for deed in good[:1]]
    return "\n".join(lines) + "\n"
