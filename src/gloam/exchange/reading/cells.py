"""The text of a spreadsheet's cell: keeping it from running as a formula, and reading a value from it."""

import re
import unicodedata

from gloam.engine import limits
from gloam.engine.kinds import Choice, Counts, Flag, Kind, Number, Texts
from gloam.exchange.reading.cell_cache import cell_cache

# Also after a semicolon, where a spreadsheet set to that separator would begin a new cell.
_FORMULA = r"(?=[\s'\"]*+[-=+@\uff0d\uff1d\uff0b\uff20])"
_UNGUARDED = re.compile(f"(^|;){_FORMULA}")
_GUARDED = re.compile(f"(^|;)'{_FORMULA}")
TICKS = dict.fromkeys(("1", "1.0", "y", "x", "✓", "✔"), "yes") | dict.fromkeys(("0", "0.0", "n"), "no")
_COUNT = re.compile(r"[\s,;]*+([^=]{1,100}?)(?: ?[=:] ?| )(\d{1,9}) ?(?:[,;\n]|\Z)")


def harmless_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `plain_text` takes that back."""
    return _UNGUARDED.sub(lambda start: f"{start[0]}'", text)


def plain_text(cell: str) -> str:
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell


def value_of(kind: Kind, text: str, *, decimal_comma: bool) -> str | dict[str, str]:
    """Rewrites a cell as it would be typed in a command. Unclear text stays, for the field to refuse."""
    if isinstance(kind, Flag):
        return TICKS.get(text.casefold(), text)
    if isinstance(kind, Number):
        return number_of(text, decimal_comma=decimal_comma)
    if isinstance(kind, Choice):
        return _choice(kind.options, text)
    if isinstance(kind, Texts):
        return re.sub(r"[\r\n]+", ",", text)
    if isinstance(kind, Counts) and kind.unnamed and text.isdecimal():
        return {kind.unnamed: text} if int(text[:9]) else {}
    return _counts(re.sub(r"\((\d{1,9})\)", r"\1", text)) if isinstance(kind, Counts) else text


def _choice(options: tuple[str, ...], text: str) -> str:
    """`Wood Elf` is elf, and `Wizard` is wizardry. What fits no option is `other`, where there is one."""
    words = [
        re.sub("s$", "", re.sub("ves$", "f", word)) for word in re.findall(r"\w+", text[:100].casefold())
    ]
    fitting = [one for one in options if one in words or one.startswith("-".join(words) or " ")]
    if len(fitting) == 1:
        return fitting[0]
    return "other" if "other" in options and not fitting and not text.lstrip("+-").isdecimal() else text


@cell_cache
def number_of(text: str, *, decimal_comma: bool) -> str:
    """Rewrites a number as plain digits. `1.500`, and `1,500` where commas mark decimals, stay as is."""
    number = unicodedata.normalize("NFKC", text[:30]).replace("−", "-").removesuffix("%").rstrip()
    grouping = "[ ']" if decimal_comma else "[ ',]"
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([.,]00?)?", number):
        return re.sub(r"[.,]00?$|[ ',]", "", number)
    if plain := re.fullmatch(r"([+-]?\d{1,18})(?:[.,](?:0{1,2}|0{4,}))?", number):
        return plain[1]
    if (
        re.fullmatch(r"[+-]?\d[.,]?\d*[eE]\+?0?\d", number)
        and (value := float(number.replace(",", "."))).is_integer()
    ):
        return str(int(value))
    return text


def _counts(text: str) -> dict[str, str] | str:
    """Reads `languages=40, history 20`. Any other text is returned as it is."""
    counts: dict[str, str] = {}
    at = 0
    while len(counts) <= limits.ITEMS and (pair := _COUNT.match(text, at)):
        counts[pair[1]], at = pair[2], pair.end()
    return counts if at == len(text) or len(counts) > limits.ITEMS else text
