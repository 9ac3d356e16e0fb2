"""What an interface draws of a track: a character's meter and effects, and the words on a move's button."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gloam.engine import limits
from gloam.engine.amounts import span
from gloam.engine.display import Band, Distance, Meter, bands
from gloam.engine.kinds import Flag
from gloam.engine.params import Params
from gloam.engine.refusal import Refusal
from gloam.engine.words import figure, label, plainly, signed
from gloam.rules.track.kinds import plain_number
from gloam.rules.track.names import Compiled
from gloam.rules.track.settings import Deed, Settings, Spend
from gloam.rules.track.sheet import Sheet

CARD_LINE = re.compile(r"if ([^:]+): ?(.+)")
OPEN_END = 10  # how much of a scale without an end is drawn past its last threshold


def _bands(sheet: Sheet, me: Any, low: int, high: int) -> tuple[Band, ...]:
    held = sheet.standing(me).held
    starts = [(at, sheet.s.shown(sheet.prevailing(name, held))) for at, name in sheet.thresholds(me)]
    starts[0] = low, starts[0][1]
    return bands(low, high, *starts)


def meter(sheet: Sheet, me: Any) -> Meter:
    s, marks = sheet.s, [at for at, _ in sheet.thresholds(me)]
    score, (low, high) = sheet.standing(me).score, sheet.bounds(me, s.main)
    if low == -limits.NUMBER:
        low = min(score, min(marks) - (OPEN_END if s.main in s.meters else 0))
    if high == limits.NUMBER:
        high = max(score, max(marks) + (OPEN_END if s.main in s.meters else 1))
    return Meter(s.label_of(s.main), score, _bands(sheet, me, low, high))


def distances(sheet: Sheet, me: Any) -> list[Distance]:
    s, score = sheet.s, sheet.standing(me).score
    stage = sheet.standing(me).shown
    others = [band for band in _bands(sheet, me, *sheet.bounds(me, s.main)) if band.stage != stage]
    above = [(band.low - score, band.stage) for band in others if band.low > score]
    below = [(score - band.high, band.stage) for band in others if band.high < score]
    return [
        Distance(name, gap, f"{gap} {s.label_of(s.main)} from {label(name).lower()}")
        for gap, name in (*above[:1], *below[-1:])
    ]


def stage_effects(sheet: Sheet, stage: str) -> list[Compiled]:
    texts = sheet.s.stages[stage].effects
    return [sheet.compiled(text, f"stages.{stage}.effects", words=True) for text in texts]


def effects(sheet: Sheet, me: Any) -> list[str]:
    now = sheet.standing(me)
    shown = (name for name in sheet.s.ranks if name == now.stage or name in now.held)
    return [effect.function(me) for name in shown for effect in stage_effects(sheet, name)]


def card_lines(sheet: Sheet) -> Iterator[tuple[Compiled, Compiled]]:
    """The condition and the words of each line of the setting `card`."""
    for line in sheet.s.card:
        found = CARD_LINE.fullmatch(line)
        condition, words = found.groups() if found else ("true", line)
        yield sheet.compiled(condition, "card"), sheet.compiled(words, "card", words=True)


def own_lines(sheet: Sheet, me: Any) -> Iterator[str]:
    """The track's own lines, and then what the character has in its lists and tallies."""
    s = sheet.s
    for condition, words in card_lines(sheet):
        try:
            if condition.function(me):
                yield words.function(me)
        except Refusal:
            continue  # a division by zero must not stop the character from being shown
    for name, row in (s.lists | s.tallies).items() if s.strict else ():
        held = getattr(me, name) if name in s.lists else {label(key): n for key, n in getattr(me, name) if n}
        if held and not (row.hidden or row.silent):
            yield f"{s.label_of(name)}: {plainly(held)}"


def fields_on_card(s: Settings) -> list[str]:
    """The fields that `own_lines` shows: in braces, as a silent flag that a line tests, or as a list."""
    text = " ".join(s.card).casefold()
    named, in_braces = re.findall(r"\w+", text), re.findall(r"\{ ?(\w+) ?\}", text)
    flags = (name for name, row in s.attributes.items() if row.silent and name in named)
    held = (name for name, row in (s.lists | s.tallies).items() if s.strict and not row.silent)
    return [*in_braces, *flags, *held]


def worth(s: Settings, action: Deed | Spend) -> str:
    parts = []
    if isinstance(action, Spend):
        parts += [f"{s.label_of(field)} {_signed(text, -1)}" for field, text in action.cost.items()]
    elif action.amount != "0":
        number = plain_number(action.amount)
        price = action.price() if number is None else signed(number)
        parts.append(f"{s.label_of(s.meter_of(action))} {price}")
    parts += [f"{s.label_of(field)} {_signed(text, 1)}" for field, text in action.change.items()]
    if action.clears:
        parts.append(f"clears {s.label_of(action.clears)}")
    stages = (("enters", action.enters), ("ends", action.leaves))
    parts += [f"{verb} {s.shown(stage)}" for verb, stage in stages if stage in s.stages]
    if isinstance(action, Spend) and action.yields:
        parts.append(f"yields {action.yields}")
    return action.worth or ", ".join(parts)


def guide(s: Settings, action: Deed | Spend) -> tuple[str, ...]:
    """The condition, unless the track has words for it, and the rolls that the move may call for."""
    lines = [f"Needs: {action.needs}."] if action.needs and not action.otherwise else []
    moved = [field for field, text in action.change.items() if not text.startswith("-")]
    if isinstance(action, Deed) and (span(action.amount) or (1, 1))[1] > 0:
        moved.append(s.meter_of(action))
    for event, each in (("point", "Each point"), ("gain", "A gain")):
        for field in dict.fromkeys(moved):
            lines += [
                f"{each} of {s.label_of(field)} may call for a roll: "
                f"{roll.label or label(name)} ({roll.count}d{roll.die})."
                for name in s.rolls_on(event, field)
                if (roll := s.rolls[name]).die
            ]
    return tuple(lines)


def button(params: Params, given: Mapping[str, str]) -> str:
    """`loss=1/1d6` as `1/1d6`, and `scar=yes` as `scar`."""
    return " ".join(
        label(name).lower() if isinstance(params[name].kind, Flag) else text for name, text in given.items()
    )


def _signed(text: str, sign: int) -> str:
    if (number := plain_number(text)) is not None:
        return signed(sign * number)
    if sign < 0:
        return f"−{text}" if text.isalnum() else f"−({figure(text)})"
    return figure(text) if text.startswith(("-", "+")) else f"+{figure(text)}"
