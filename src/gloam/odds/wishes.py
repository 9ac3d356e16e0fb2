"""What a search is asked: wishes for the story, and the settings that it may vary."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, structs

from gloam.engine.amounts import span
from gloam.engine.kinds import TRUTHS, Choice, Number, spelled
from gloam.engine.limits import LINE
from gloam.engine.params import Rows, struct_params
from gloam.engine.refusal import Misuse, Refusal, TooMuch, quoted
from gloam.engine.ruleset import AnyRules
from gloam.engine.words import fold_word, pick
from gloam.odds import limits
from gloam.odds.habits import Habits

How = Literal["at least", "at most", "about"]
HOWS: tuple[How, ...] = "about", "at least", "at most"
Value = int | bool | str

ANY_POINT = "at any point"
ABOUT = 0.05
ROUNDING = 1e-12  # so that a chance of exactly one half is at least 50%
WITHIN = Number("game sessions", 1, limits.WITHIN)
FORM = 'Write HABITS STAGE within N at least|at most|about P%, as in "reckless dark within 12 about 50%".'
_WISH = re.compile(
    r"""("[^"]+"|.+?\.toml|\S+) (.+?)( at any (?:point|time))? within (\S+)(?: (?:game )?sessions?)?,? """
    r"(at least|at most|about) ([0-9]{1,3}(?:[.,][0-9]{1,12})?) ?%",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(-?[0-9]{1,7}) ?(?:\.\.|…| to ) ?(-?[0-9]{1,7})(?: ?: ?([0-9]{1,7}))?")


class Wish(Struct, frozen=True):
    habits: str  # the name of ready-made ones, or of the file that `given` came from
    stage: str
    within: int
    how: How
    percent: float
    given: Habits | None = None
    character: tuple[str, ...] = ()  # as `add` takes it
    midway: bool = False  # the stage counts at any point, and not only as a game session ends

    def miss(self, chance: float) -> float:
        """How far a chance is from the wish. For `about`, any difference counts."""
        over = chance - self.percent / 100
        return {"about": abs(over), "at least": max(0.0, -over), "at most": max(0.0, over)}[self.how]

    def is_met(self, chance: float) -> bool:
        slack = ABOUT + ROUNDING if self.how == "about" else ROUNDING * min(1.0, self.percent)
        return self.miss(chance) <= slack

    def __str__(self) -> str:
        stage = f"{self.stage} {ANY_POINT}" if self.midway else self.stage
        return f"{self.habits} {stage} within {self.within} {self.how} {self.percent:g}%"


def parse_wish(text: str) -> Wish:
    if len(text) > LINE // 10 or not (found := _WISH.fullmatch(" ".join(text.split()))):
        raise Misuse(f"{quoted(text)} is no wish. {FORM}")
    habits, stage, midway, *rest = found.groups()
    return structs.replace(wish_of(habits.strip('"'), stage.strip('"'), *rest), midway=bool(midway))


def wish_of(habits: str, stage: str, within: str, how: str, percent: str) -> Wish:
    number = re.fullmatch(r"([0-9]{1,3})(?:[.,]([0-9]{1,12}))? ?%?", percent.strip())
    if not number or (chance := float(f"{number[1]}.{number[2] or 0}")) > 100:
        raise Refusal("bad-value", f"A wish's chance cannot be {quoted(percent)}: it takes 0 to 100 percent.")
    sessions = WITHIN.read(within, "A wish's number of game sessions")
    return Wish(habits, stage, sessions, Choice("", HOWS).read(how, "A wish's comparison"), chance)


def parse_vary(rules: AnyRules, words: tuple[str, ...]) -> dict[str, list[Value]]:
    """Reads words such as `die=4..12`, `start=35..69:2` or `start=40,50,60`."""
    varied: dict[str, list[Value]] = {}
    for word in words:
        key, _, values = word.partition("=")
        first, *rest = key.strip().split(".", 4)
        path = ".".join([pick(first, rules.setting_params, "setting").name, *rest])
        if fold_word(path) in map(fold_word, varied):
            raise Misuse(f"{path} is varied twice. Keep one.")
        varied[path] = parse_values(values, path)
    return varied


def parse_values(text: str, path: str) -> list[Value]:
    if len(text) > LINE:
        raise TooMuch(f"The values of {path} are over {LINE:,} characters long. Give a range.")
    values: list[Value] = []
    # A comma within brackets belongs to a formula.
    for item in filter(None, map(str.strip, re.findall(r"(?:\([^()]*\)|[^,])+", text.replace("−", "-")))):
        if found := _RANGE.fullmatch(item):
            low, high = sorted((int(found[1]), int(found[2])))
            if not (step := int(found[3] or 1)):
                raise Refusal("bad-value", f"{quoted(item)} has a step of 0. Give one from 1.")
            values += range(low, high + 1, step)[: limits.CANDIDATES + 1]
        else:
            values.append(
                int(item) if re.fullmatch("[+-]?[0-9]{1,9}", item) else TRUTHS.get(item.lower(), item)
            )
        if len(values) > limits.CANDIDATES:
            raise TooMuch(f"{path} has over {limits.CANDIDATES:,} values to try. Give fewer, or a step.")
    if not values:
        raise Misuse(f"Give {path} some values to try, as in {path}=4..12 or {path}=40,50,60.")
    return list({spelled(value): value for value in values}.values())


def nested(settings: Mapping[str, Value]) -> dict[str, Any]:
    """Turns `{"deeds.lie": 2}` into `{"deeds": {"lie": 2}}`."""
    changes: dict[str, Any] = {}
    for path, value in settings.items():
        *parents, leaf = path.split(".")
        level = changes
        for parent in parents:
            level = level.setdefault(parent, {}) if isinstance(level, dict) else level
        if not isinstance(level, dict) or leaf in level:
            raise Misuse(f"{path} lies within another setting that is varied. Keep one.")
        level[leaf] = value
    return changes


def present(rules: AnyRules, path: str) -> tuple[Value | None, Any]:
    """What a setting is now, with its kind. A deed worth `2-3` counts as 2."""
    first, *rest = path.split(".")
    value, kind = rules.setting_values()[first], rules.setting_params[first].kind
    while isinstance(value, Mapping) and (key := rest.pop(0) if rest else getattr(kind, "shorthand", "")):
        value = next((held for name, held in value.items() if fold_word(name) == fold_word(key)), None)
        if isinstance(kind, Rows) and not isinstance(value, Mapping) and key in struct_params(kind.row):
            kind = struct_params(kind.row)[key].kind
    if isinstance(value, str) and (ends := span(value)):
        return min(ends, key=abs), kind
    return (value if isinstance(value, Value) else None), kind


def values_around(rules: AnyRules, path: str) -> list[Value]:
    """About nine values around the present one. The list is empty for a formula or a text."""
    now, kind = present(rules, path)
    if isinstance(now, bool):
        return [False, True]
    if not isinstance(now, int):
        return list(getattr(kind, "options", ()))
    step = next((step for step in (50, 25, 10, 5, 2) if abs(now) >= step * (8 if step > 5 else 5)), 1)
    tried = range(now - 4 * step, now + 4 * step + 1, step)
    if path.rpartition(".")[2] == "die":
        return sorted({now, 4, 6, 8, 10, 12, 20})
    low, high = getattr(kind, "low", tried[0]), getattr(kind, "high", tried[-1])
    # A deed that did harm should not start to do good.
    return [one for one in tried if low <= one <= high and (one * now > 0 or (not now and one >= 0))]
