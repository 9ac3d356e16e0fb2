"""Which rows and columns a workbook hides. The library that reads its cells does not say."""

import re
from collections.abc import Iterator
from xml.parsers import expat
from zipfile import ZipFile

Span = tuple[str, str, range]
"""A sheet's name, `row` or `column`, and the hidden ones among those, counted from 1."""

_MAY_HIDE = re.compile(rb"""hidden\s*=\s*["'][1t]|:visibility\s*=""")


def hidden_spans(workbook: ZipFile) -> list[Span]:
    return list(_of_xlsx(workbook) if "xl/workbook.xml" in workbook.namelist() else _of_ods(workbook))


def _elements(xml: bytes, *wanted: str) -> list[tuple[str, dict[str, str]]]:
    """The wanted tags in order, each with its attributes. Namespace prefixes are dropped."""
    found = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if (tag := name.rpartition(":")[2]) in wanted:
            found.append((tag, {key.rpartition(":")[2]: value for key, value in attributes.items()}))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
    return found


def _of_xlsx(workbook: ZipFile) -> Iterator[Span]:
    parts = {name.casefold(): name for name in workbook.namelist()}
    links = _elements(workbook.read(parts["xl/_rels/workbook.xml.rels"]), "Relationship")
    targets = {link["Id"]: link["Target"].casefold().lstrip("/").removeprefix("xl/") for _, link in links}
    for _, sheet in _elements(workbook.read("xl/workbook.xml"), "sheet"):
        part = parts.get("xl/" + targets.get(sheet.get("id", ""), ""))
        if not (part and _MAY_HIDE.search(xml := workbook.read(part))):
            continue
        row = 0
        for tag, one in _elements(xml, "row", "col"):
            is_hidden = one.get("hidden") in ("1", "true")
            if tag == "row":
                row = int(one.get("r", row + 1))
                yield from [(sheet["name"], "row", range(row, row + 1))] * is_hidden
            elif is_hidden:
                yield sheet["name"], "column", range(int(one["min"]), int(one["max"]) + 1)


def _of_ods(workbook: ZipFile) -> Iterator[Span]:
    if not _MAY_HIDE.search(xml := workbook.read("content.xml")):
        return
    sheet, following = "", dict[str, int]()
    for tag, one in _elements(xml, "table", "table-row", "table-column"):
        if tag == "table":
            sheet, following = one.get("name", ""), {}
            continue
        first = following.get(axis := tag.removeprefix("table-"), 1)
        following[axis] = first + int(one.get(f"number-{axis}s-repeated", 1))
        if one.get("visibility", "visible") != "visible":
            yield sheet, axis, range(first, following[axis])
