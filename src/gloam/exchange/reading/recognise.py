"""Telling a file's format from its content. A reader that is slow to load is imported when needed."""

import re

from gloam.engine.refusal import Message, WayOut
from gloam.engine.ruleset import AnyRules
from gloam.exchange.reading.cell_cache import clear_cell_caches
from gloam.exchange.reading.contents import Contents, Upload, bad_file, check_size
from gloam.exchange.reading.headings import Headings
from gloam.exchange.reading.spreadsheets import read_sheet
from gloam.exchange.reading.tables import Sheets, fullest, other_sheets, tables_in
from gloam.rules.files import decode

_EXPORT_PARTY = WayOut("export", option="format", argument="csv --party")
_NAME_IT = Message(", or name its encoding with ", WayOut(option="encoding"), ", such as Excel's cp1252")
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "It is an old xls workbook, or has a password. Save it as xlsx, ods or CSV.",
    b"%PDF-": "It is a PDF. Export the character as XML or JSON, or type the party into a sheet.",
    b"SQLite format 3\0": Message("It is a campaign. To move its party, use ", _EXPORT_PARTY, "."),
}


def load(upload: Upload, encoding: str | None) -> Sheets:
    """A workbook's sheets, or the text of any other file."""
    check_size(upload)
    clear_cell_caches()
    if upload.data.startswith((b"PK\3\4", b"PK\5\6")):
        from gloam.exchange.reading.workbook import worksheets_of

        return worksheets_of(upload.data)
    for start, message in _OTHER_FILES.items():
        if upload.data.startswith(start):
            raise bad_file(message)
    text = decode(upload.data, "It", encoding, or_else=_NAME_IT)
    if not text or text.isspace():
        raise bad_file("It is empty. Save or export it again.")
    return text


def read_characters(source: Sheets, rules: AnyRules, playing: str) -> list[Contents]:
    """`playing` is the name of the campaign's rules, for refusals."""
    if isinstance(source, str) and re.match(r"\s*+<[?!\w]", source):
        from gloam.exchange.reading.generators import read_oggdude

        return [read_oggdude(source)]
    if isinstance(source, str) and re.match(r"((```|//).*+\n)?\s*+(\{|\[\s*+[\[\]{\"])", source):
        from gloam.exchange.reading.json_files import read_json

        return read_json(source, rules, playing)
    table = fullest(tables_in(source, Headings(rules.add_fields).columns))
    contents = read_sheet(table, rules, playing)
    contents.left += other_sheets(source, [table.name] if table else [])
    return [contents]
