"""What each side takes at a new level, and how the light side's penalties fade."""

from typing import Any

from msgspec.structs import replace

from gloam.engine import Choice, Disallowed, Table, Tally, Turn, tally
from gloam.engine.words import counted, fold_word, listing, signed
from gloam.rules.d20.state import ABILITIES, SKILLS, Hero, Settings

WANTED = {"ability": "an ability to weaken", "skill": "a social skill to take a penalty"}


class Loss(Choice, frozen=True):
    """A choice that takes a unique prefix too, since players say Str, Dex and Con."""

    def convert(self, given: object, path: str, current: Any) -> str:
        begun = [option for option in self.options if option.startswith(fold_word(str(given)))]
        return begun[0] if len(begun) == 1 else super().convert(given, path, current)


def options(me: Hero) -> tuple[str, ...]:
    names, last = (ABILITIES, me.last_loss) if me.pending == "ability" else (SKILLS, me.last_penalty)
    return tuple(name for name in names if name != last)


def titled(name: str) -> str:
    return name.replace("-", " ").title()


def spelled(counts: Tally) -> str:
    return ", ".join(f"{titled(name)} {signed(-count)}" for name, count in counts)


def pay(turn: Turn[Table], s: Settings, me: Hero, choice: str) -> Hero:
    is_ability = me.pending == "ability"
    if choice not in options(me):
        repeated = choice == (me.last_loss if is_ability else me.last_penalty)
        problem = "was the last choice" if repeated else f"is not {'an ability' if is_ability else 'a skill'}"
        raise Disallowed(f"{titled(choice)} {problem}. Choose {listing(map(titled, options(me)), 'or')}.")
    counts = dict(me.losses if is_ability else me.penalties)
    before = counts.get(choice, 0)
    counts[choice] = before + s.toll
    in_all = f" ({signed(-counts[choice])} in all)" if before else ""
    turn.say("{name} {toll:+}{in_all}", name=titled(choice), toll=-s.toll, in_all=in_all)
    turn.tell_player("{name} {toll:+}", name=titled(choice), toll=-s.toll)
    if is_ability:
        turn.note("lower the score on the character sheet; it never comes back")
        return replace(me, losses=tally(counts), last_loss=choice, pending=None)
    if me.recovers_in:
        turn.note("the new penalty stops the recovery")
    return replace(me, penalties=tally(counts), last_penalty=choice, pending=None, recovers_in=0)


def begin_recovery(turn: Turn[Table], s: Settings, me: Hero) -> Hero:
    """Starts to ease the penalties, once the last light point is gone."""
    return _ease(turn, s, me) if me.penalties and not me.recovers_in else me


def pass_month(turn: Turn[Table], s: Settings, me: Hero) -> Hero:
    if me.recovers_in == 1:
        return _ease(turn, s, me)
    return replace(me, recovers_in=me.recovers_in - 1) if me.recovers_in else me


def _ease(turn: Turn[Table], s: Settings, me: Hero) -> Hero:
    eased = tally({skill: max(0, count - s.recovery_step) for skill, count in me.penalties})
    turn.say(
        "penalties ease by {step}: {before} → {after}{again}",
        step=s.recovery_step,
        before=spelled(me.penalties),
        after=spelled(eased) or "none",
        again=f"; again in {counted(s.recovery_months, 'month')}" if eased else "",
    )
    turn.tell_player("penalties ease by {step}", step=s.recovery_step)
    return replace(me, penalties=eased, recovers_in=s.recovery_months if eased else 0)
