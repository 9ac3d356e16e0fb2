"""The three rolls: the Will save, the Wisdom check and the Fortitude save. Each says whether it passed."""

from gloam.engine import Die, Table, Turn
from gloam.engine.words import figure, signed
from gloam.rules.d20 import ladder
from gloam.rules.d20.settings import Settings
from gloam.rules.d20.state import Hero

Terms = tuple[tuple[str, int], ...]
"""Named numbers to add up. A DC's first has no name."""


def resists_evil(turn: Turn[Table], s: Settings, me: Hero, dc: int, bonus: int) -> bool:
    stage = ladder.stage_of(s, me)
    if stage == "dark":
        turn.say("the dark fail the Will save without a roll")
        return False
    against = ("", dc), ("tainted", s.tainted_dc if stage == "tainted" else 0)
    return _roll(turn, s, "Will save", (("Will", me.will), ("bonus", bonus)), against, is_save=True)


def holds_back(turn: Turn[Table], s: Settings, me: Hero) -> bool:
    modifier = (me.wisdom - s.modifier_base) // s.modifier_step
    against = ("", s.check_dc), ("Strength", ladder.strength_of(me))
    return _roll(turn, s, "Wisdom check", (("Wisdom modifier", modifier),), against, is_save=False)


def escapes_toll(turn: Turn[Table], s: Settings, me: Hero, bonus: int) -> bool:
    dc = s.committed_toll_dc if me.committed else s.leaning_toll_dc
    adds = ("Fortitude", me.fortitude), ("bonus", bonus)
    return _roll(
        turn, s, "Fortitude save", adds, (("", dc), ("Strength", ladder.strength_of(me))), is_save=True
    )


def _roll(turn: Turn[Table], s: Settings, why: str, adds: Terms, against: Terms, is_save: bool) -> bool:
    added, dc = sum(number for _, number in adds), sum(number for _, number in against)
    at_least = dc - added
    if is_save and s.natural_1:
        at_least = max(at_least, 2)
    if is_save and s.natural_20:
        at_least = min(at_least, s.die)
    passed = turn.check(Die(why, s.die), at_least)
    if turn.facts is not None:
        face, terms, raised = turn.face, _spelled(adds), _spelled(against[1:])
        turn.say(
            "{why}: d{sides} {face}{adds} against DC {dc}{parts}, {verdict}{natural}",
            why=why,
            sides=s.die,
            face=face,
            adds=figure(f"{terms} = {face + added}") if terms else "",
            dc=dc,
            parts=f" ({against[0][1]}{raised})" if raised else "",
            verdict="passed" if passed else "failed",
            natural="" if passed == (face + added >= dc) else f" on a natural {face}",
        )
    return passed


def _spelled(terms: Terms) -> str:
    return "".join(f" {signed(number)[0]} {name} {abs(number)}" for name, number in terms if number)
