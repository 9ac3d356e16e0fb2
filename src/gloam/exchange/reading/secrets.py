"""The ways in which a sheet says that a column or a row is for the GM alone. What is in doubt is secret."""

import re

from gloam.exchange.reading.cell_cache import cell_cache
from gloam.exchange.reading.tables import Column

YES = ("yes", "y", "x", "true", "1", "1.0", "✓", "✔", "✅", "☑")
NO = ("no", "n", "false", "0", "0.0", "☐", "none")
_PUBLIC = ("public", "all", "everyone", "open", "party", "players", "all players", "visible", "shown")

_GM = r"(?:[gd]\.?m\.?|st|keeper|storyteller|referee|narrator|(?:game|dungeon|lore) ?master)(?:['’]?s)?"
_GM_ONLY = (
    rf"{_GM}\W?(?:eyes\W)?only|behind the screen|no players|players? (?:do|does|must) ?n['’o]?t (?:know|see)"
    r"|(?:not for|not (?:shown|known|visible) to|do ?n['’o]?t (?:tell|show)) (?:the )?(?:players|pcs)"
)
_HIDDEN = (
    rf"{_GM_ONLY}|(?:top )?secrets?|hidden|hide|private|confidential|spoilers?|unrevealed"
    r"|(?:not|do ?n['’o]?t) (?:public|shared?|shown?|reveal(?:ed)?)"
)
_HIDDEN_WORDS = re.compile(rf"(?i)\b(?:{_HIDDEN})\b|🔒")
GM_WORDS = re.compile(rf"(?i)\b(?:{_HIDDEN}|{_GM})(?!\w)|🔒")
_INSIDE = r"[^()\[\]{}<>*]{0,40}"
_MARKS = (
    rf"[(\[{{<*]{_INSIDE}\b(?:{_HIDDEN}|{_GM})\b{_INSIDE}[)\]}}>*]",  # [secret], (for the GM)
    rf"\b(?:{_HIDDEN}|{_GM})(?: notes?)? ?[:!]",  # GM note: …
    rf"(?:^|[,;.|/#–—]| -) ?(?:{_HIDDEN})(?: from [\w ]{{1,30}})? ?(?:$|[,;.|/#–—]|- )",  # a whole clause
    rf"\b(?:{_GM_ONLY})\b|(?-i:\b(?:SECRET|HIDDEN|PRIVATE)\b)|🔒",
)
_MARK = re.compile("|".join(_MARKS), re.IGNORECASE)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[GD]M)(?=[A-Z][a-z])")
_FILLER = re.compile(r"(?i)\b(is|it|row|entry|y|n|yes|no|x|keep|kept|from|to|by|for|the|who|can|players?)\b")
_VISIBLE = re.compile(r"(?i)visib\w+|public|shown?|shared?|revealed|know[ns]?|see[ns]?|audience|privacy")
# Most cells have none of these, which is far quicker to find out.
_HINT = re.compile(r"secret|hid|priva|confid|spoil|reveal|only|screen|player|pcs|n['’o]?t |[:!(\[{<*🔒]")


def is_marked(cell: str) -> bool:
    """True for `Lie (secret)` and `GM only`, but not for `Found a secret door`."""
    return bool(_HINT.search(cell.casefold()) and _MARK.search(cell))


@cell_cache
def unmarked(cell: str) -> str:
    return _MARK.sub(" ", cell).strip(" :-–—") if is_marked(cell) else cell


def hides_row(column: Column, cell: str) -> bool:
    if column.field == "visible":
        return not is_public(cell)
    if column.field == "gm-note":
        return bool(_HIDDEN_WORDS.fullmatch(cell))
    if column.field != "secret":
        return is_marked(cell) or _is_hidden_column(column)
    # Under such a heading, a sentence is a secret note beside a public deed.
    words = re.findall(r"\w+", cell.casefold()) or ["x"]
    ticked = words[0] in (*YES, "until", "kept") or words[-1] == "only" or len(cell) == 1
    return cell.casefold() not in NO and bool(ticked or GM_WORDS.fullmatch(cell) or is_marked(cell))


@cell_cache
def _is_hidden_column(column: Column) -> bool:
    """Whether any value in it is a secret, as under `Hidden Conflict`. A `GM roll` is no secret."""
    words = GM_WORDS if column.field == "deed" else _HIDDEN_WORDS
    return bool(column.field and words.search(column.heading))


def is_public(cell: str) -> bool:
    """Whether a cell under a heading such as Visibility lets players see its row."""
    return cell.casefold() in (*YES, *_PUBLIC)


def is_tick(cell: str) -> bool:
    """Whether the cell is only a yes or a no, and so has no words to keep."""
    return cell.casefold() in (*YES, *NO, *_PUBLIC) or len(cell) == 1 or bool(GM_WORDS.fullmatch(cell))


def secret_role(heading: str) -> str:
    """`secret` or `visible` for a column of marks, `gm-note` for one of words, or else nothing."""
    words = " ".join(re.findall(r"[^\W_]+|🔒", _CAMEL_CASE.sub(" ", heading)))
    rest = " ".join(_FILLER.sub("", words).split())
    if GM_WORDS.search(heading) or GM_WORDS.search(words):
        return "gm-note" if GM_WORDS.sub("", rest).strip() and not GM_WORDS.fullmatch(heading) else "secret"
    return "visible" if _VISIBLE.fullmatch(rest) else ""
