"""Keeping text in a spreadsheet from running as a formula, in a way that an import can take back."""

import re

# Also after a semicolon, where a spreadsheet set to that separator would begin a new cell.
_FORMULA = r"(?=[\s'\"]*+[-=+@\uff0d\uff1d\uff0b\uff20])"
_UNGUARDED = re.compile(f"(^|;){_FORMULA}")
_GUARDED = re.compile(f"(^|;)'{_FORMULA}")


def harmless_text(text: str) -> str:
    return _UNGUARDED.sub(r"\1'", text)


def plain_text(cell: str) -> str:
    return _GUARDED.sub(r"\1", cell)
