"""Which field of a character a heading means, as people write it."""

import re
from collections import Counter

from gloam.engine.kinds import Counts
from gloam.engine.params import Params
from gloam.exchange.reading.cell_cache import cell_cache
from gloam.exchange.reading.tables import Column, letter, squeezed

NAME, STAGE = "name", "stage"
# The likeliest first.
NAME_HEADINGS = (
    NAME,
    "character name",
    "character",
    "char name",
    "pc name",
    "pc",
    "player character",
    "char",
    "full name",
    "hero",
    "player hero",
    "investigator",
    "vampire",
    "kindred",
    "adventurer",
    "companion",
    "jedi",
    "agent",
)
_NAME_KEYS = [squeezed(heading) + end for heading in NAME_HEADINGS for end in ("", NAME, f"s{NAME}")]
# A field with one of the names in a group gets them all, but for those that another field has.
SYNONYMS = (
    ("wisdom", "wis"),
    ("level", "lvl", "lv", "character level", "total level"),
    ("dark side score", "dark side points", "dark side", "dark points", "dsp", "dss", "ds"),
    ("light side points", "light side", "light points", "lsp", "ls"),
    ("force points", "fp"),
    ("npc", "is npc"),
    ("sanity", "san"),
    ("power", "pow"),
    ("intelligence", "int"),
    ("mythos", "cthulhu mythos"),
    ("toughness", "t"),
    ("willpower", "wp"),
    ("resolute", "res"),
    ("valour", "valor"),
    ("scars", "shadow scars"),
    ("max hope", "maximum hope", "hope max", "hope maximum"),
    *(
        (*words, *(f"{word} corruption" for word in words), *(f"corruption {word}" for word in words))
        for words in (("temporary", "temp"), ("permanent", "perm"), ("daily",))
    ),
)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|/ ?\d+")
_ANOTHER_NUMBER = re.compile(r"\b(mod|max|min|sav|bonus|start|old|prev|last|spent|used|gain|change)")
_CURRENT_AND_MOST = re.compile(r"\bcur(r|rent)? ?/ ?max(imum)?\b")
_FILLER = re.compile(r"\b(current|curr?|total|score|value|points?|pts?|rating|is|now)\b")


def _singular(heading: str) -> str:
    return re.sub(r"(?<=ss)es$|(?<=[^s])s$", "", squeezed(heading))


@cell_cache
def core_of(heading: str) -> str:
    """Reduces `Current Morality (0-100)` to `morality`, and `Wisdom (mod)`, another number, to nothing."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading[:200]).casefold()
    words = _CURRENT_AND_MOST.sub("", words)
    return "" if _ANOTHER_NUMBER.search(words) else _singular(_FILLER.sub("", _ASIDE.sub("", words)))


class Headings:
    def __init__(self, fields: Params) -> None:
        self.fields = fields
        names = {alias: name for name, param in fields.items() for alias in param.kind.aliases}
        names |= {STAGE: STAGE} | {name: name for name in fields}
        self._exact = {squeezed(alias): name for alias, name in names.items()}
        shared: dict[str, str] = {}
        for group in SYNONYMS:
            if field := next(filter(None, map(self.exact, group)), ""):
                shared |= dict.fromkeys(group, field)
        names = shared | names
        self._exact = {squeezed(alias): name for alias, name in names.items()}
        self._loose = {core_of(alias): name for alias, name in names.items()}

    def exact(self, heading: str) -> str:
        return self._exact.get(key, "") if (key := squeezed(heading)) else ""

    def field(self, heading: str) -> str:
        return self.exact(heading) or (self._loose.get(key, "") if (key := core_of(heading)) else "")

    def columns(self, cells: list[str]) -> list[Column]:
        """Returns none unless a column holds names. An inexact heading counts only if no other fits."""
        if not (name := name_heading(cells)):
            return []
        meant = Counter(map(self.field, cells))
        # Beside Dexterity, Strength is an ability and no emotion.
        abilities = not {"dex", "dexterity"}.isdisjoint(map(squeezed, cells))
        columns = []
        for index, cell in enumerate(cells):
            field, key = self.field(cell), ""
            if squeezed(cell) == squeezed(name):
                field = NAME
            elif (meant[field] > 1 and not self.exact(cell)) or (
                abilities and field == "strengths" and squeezed(cell) == "strength"
            ):
                field = ""
            if not field and (parts := re.fullmatch(r"([^.:]+)[.:](.+)", cell.strip())):
                whole = self.field(parts[1])
                if whole in self.fields and isinstance(self.fields[whole].kind, Counts):
                    field, key = whole, parts[2].strip()
            columns.append(Column(letter(index), cell.strip(), field, key))
        return columns


def name_heading(cells: list[str]) -> str:
    spelled = {_singular(_ASIDE.sub("", cell[:200])): cell for cell in reversed(cells)}
    spelled |= {squeezed(cell): cell for cell in cells}
    return next((spelled[heading] for heading in _NAME_KEYS if heading in spelled), "")
