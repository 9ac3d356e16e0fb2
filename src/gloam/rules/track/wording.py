"""A deed or a spend in a few words, for its button and the manual."""

from gloam.engine.amounts import span
from gloam.engine.words import figure, signed
from gloam.rules.track.settings import Deed, Settings, Spend, titled


def worth(s: Settings, action: Deed | Spend) -> str:
    parts = []
    if isinstance(action, Spend):
        parts += [f"{s.label_of(field)} {_signed(text, -1)}" for field, text in action.cost.items()]
    elif action.amount != "0":
        parts.append(f"{s.label_of(action.meter or s.main)} {_deed_price(action)}")
    parts += [f"{s.label_of(field)} {_signed(text, 1)}" for field, text in action.change.items()]
    if action.clears:
        parts.append(f"clears {s.label_of(action.clears)}")
    parts += [
        f"{verb} {stage}" for verb, stage in (("enters", action.enters), ("ends", action.leaves)) if stage
    ]
    if isinstance(action, Spend) and action.yields:
        parts.append(f"yields {action.yields}")
    return ", ".join(parts)


def guide(s: Settings, action: Deed | Spend) -> tuple[str, ...]:
    """The condition, and the rolls that the move may call for."""
    lines = [f"Needs: {action.needs}."] if action.needs else []
    moved = [field for field, text in action.change.items() if not text.startswith("-")]
    if isinstance(action, Deed) and (span(action.amount) or (1, 1))[1] > 0:
        moved.append(action.meter or s.main)
    for event, each in (("point", "Each point"), ("gain", "A gain")):
        for field in dict.fromkeys(moved):
            lines += [
                f"{each} of {s.label_of(field)} may call for a roll: "
                f"{roll.label or titled(name)} ({roll.count}d{roll.die})."
                for name, roll in s.rolls_on(event, field)
                if roll.die
            ]
    return tuple(lines)


def _deed_price(deed: Deed) -> str:
    ends = span(deed.amount)
    return signed(ends[0]) if ends and ends[0] == ends[1] else deed.price()


def _signed(text: str, sign: int) -> str:
    ends = span(text)
    if ends and ends[0] == ends[1]:
        return signed(sign * ends[0])
    if sign < 0:
        return f"−{text}" if text.isalnum() else f"−({figure(text)})"
    return figure(text) if text.startswith(("-", "+")) else f"+{figure(text)}"
