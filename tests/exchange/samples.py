"""Small files in each program's format, made up for these tests, and ways to pass them in and out."""

import io
import json
import zipfile
from xml.sax.saxutils import escape, quoteattr

import pytest

from gloam import Refusal
from gloam.campaign.request import Request
from gloam.engine import limits
from gloam.exchange.exporting import Export, write_export
from gloam.exchange.history import Choices, LogSheet
from gloam.exchange.importing import read_party
from gloam.exchange.reading.contents import Upload
from tests.support import as_json


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=2, ensure_ascii=False)
    return content.encode() if isinstance(content, str) else content


def bring(game, *contents, name="file", update=False, encoding=None, **options):
    uploads = [Upload(name, as_bytes(content)) for content in contents]
    action = read_party(game.service, uploads, update=update, encoding=encoding)
    return as_json(game.service.execute(Request.of(action, **options)))


def refused(game, *contents, **options):
    before = game.state(), game("show")["revision"]
    with pytest.raises(Refusal) as caught:
        bring(game, *contents, **options)
    assert (game.state(), game("show")["revision"]) == before
    return caught.value.as_json()["error"]


def values(game, content, **options):
    """What would be taken for each name."""
    return {one["name"]: one["values"] for one in bring(game, content, dry_run=True, **options)["taken"]}


def exported(game, format, **options):
    out = io.BytesIO()
    write_export(game.service, Export(format, **options), out, as_file=False)
    return out.getvalue().decode()


def oggdude(name="Tessa", morality=62, pairs=(("BRAVERY", "ANGER"),), rating="", more=""):
    listed = "".join(
        f"<MoralityPair><StrengthKey>{strength}</StrengthKey><WeaknessKey>{weakness}</WeaknessKey></MoralityPair>"
        for strength, weakness in pairs
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<Character>
  <Name />
  <Description><CharName>{escape(name)}</CharName></Description>
  <Attributes><ForceRating>{rating}</ForceRating></Attributes>
  <Morality>
    <MoralityPairs>{listed}</MoralityPairs>
    <ModifiedMorality>21</ModifiedMorality>
    <MoralityValue>{morality}</MoralityValue>
  </Morality>{more}
</Character>"""


def hyperdrive(name="Ilo", score=44, pairs=(("Caution", "Fear"),), rating=1):
    listed = [
        {"Strength": {"Name": strength}, "Weakness": {"Name": weakness}} for strength, weakness in pairs
    ]
    return {"Name": name, "Morality": {"Score": score, "StrengthWeakness": listed}, "ForceRating": rating}


def roll20(wisdom=14, level="3"):
    attribs = {"strength": 8, "wisdom": wisdom, "wisdom_mod": 9, "level": level}
    return {"name": "Sefa", "attribs": [{"name": key, "current": value} for key, value in attribs.items()]}


def actor(name, system, root="system", system_id=None, version="1.0", **more):
    stats = {"_stats": {"systemId": system_id, "systemVersion": version}} if system_id else {}
    return {"name": name, "type": "character", root: system, "items": [], "effects": [], **stats, **more}


def ffg_actor(morality=57, conflict=4, rating=1, name="Tessa", texts=None, **more):
    system = {
        "morality": {"value": morality, "label": "Morality", **(texts or {})},
        "conflict": {"value": conflict},
        "stats": {"forcePool": {"value": 0, "max": rating}},
    }
    return actor(name, system, **more)


def emotion(name, subtype, kind="morality"):
    return {"name": name, "type": "obligation", "system": {"type": kind, "subtype": subtype}}


def fifth_actor(name="Oren", wisdom=13, levels=(2,), root="system", details=None, items=(), **more):
    classes = [{"name": "Guardian", "type": "class", root: {"levels": level}} for level in levels]
    system = {"abilities": {"wis": {"value": wisdom, "mod": -4}}, "details": details or {}}
    return actor(name, system, root, items=[*classes, *items], **more)


def effect(value, mode=2, key="system.abilities.wis.value", **more):
    return {"changes": [{"key": key, "mode": mode, "value": value}], **more}


def saga_actor(score=None, wisdom=None, **more):
    wisdom = wisdom or {"attributes": {"wis": {"base": 14, "total": 10}}}
    return actor("Ash", {**(score or {"darkSideScore": "3"}), **wisdom}, **more)


def world(*actors):
    return "".join(json.dumps(one) + "\n" for one in actors)


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _xlsx_cell(place, value):
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if not isinstance(value, str):
        return f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><f>1/0</f><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'


def xlsx(*sheets, extra="", hidden=(), names=()):
    """Each sheet is a list of rows, in which None is no cell. `extra` is XML for rows at the end."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts, listed, links = {}, "", ""
    for number, rows in enumerate(sheets, 1):
        body = "".join(
            f'<row r="{y}">'
            + "".join(_xlsx_cell(f"{chr(65 + x)}{y}", cell) for x, cell in enumerate(row) if cell is not None)
            + "</row>"
            for y, row in enumerate(rows, 1)
        )
        parts[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{main}"><sheetData>{body}{extra}</sheetData></worksheet>'
        )
        state = "hidden" if number in hidden else "visible"
        name = names[number - 1] if names else f"Sheet{number}"
        listed += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="rId{number}"/>'
        target = f"worksheets/sheet{number}.xml"
        links += f'<Relationship Id="rId{number}" Type="{office}/worksheet" Target="{target}"/>'
    relations = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    return zipped(
        {
            "_rels/.rels": relations.format(
                f'<Relationship Id="rId1" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
            ),
            "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{office}">'
            f"<sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relations.format(links),
            **parts,
        }
    )


def _ods_cell(value):
    if value is None:
        return "<table:table-cell/>"
    kind = {bool: "boolean", str: "string"}.get(type(value), "float")
    stored = {"boolean": f'office:boolean-value="{str(value).lower()}"', "float": f'office:value="{value}"'}
    return (
        f"<table:table-cell office:value-type={quoteattr(kind)} {stored.get(kind, '')}>"
        f"<text:p>{escape(str(value))}</text:p></table:table-cell>"
    )


def ods(rows, extra=None):
    """Like LibreOffice, it pads the sheet with repeated empty cells and rows."""
    padding = '<table:table-cell table:number-columns-repeated="1000"/>'
    body = "".join(
        f"<table:table-row>{''.join(map(_ods_cell, row))}{padding}</table:table-row>" for row in rows
    )
    body += extra or f'<table:table-row table:number-rows-repeated="1048000">{padding}</table:table-row>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Party">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(cells, repeated=1):
    return ods(
        [["name"]], f'<table:table-row table:number-rows-repeated="{repeated}">{cells}</table:table-row>'
    )


VAST = {
    "over 20 MB": lambda: b"name\n" + b" " * limits.FILE_BYTES,
    "JSON arrays 100,000 deep": lambda: "[" * 100_000 + "]" * 100_000,
    "JSON objects 100,000 deep": lambda: '{"system":' * 100_000,
    "200,000 records": lambda: "{}\n" * 200_000,
    "300,000 XML tags": lambda: "<a>" * 300_000,
    "50,000 characters": lambda: "name\n" + "".join(f"Clone {n}\n" for n in range(50_000)),
    "200,000 rows": lambda: "name\n" + "\n" * 200_000 + "Kira",
    "a name of 5,000 letters": lambda: "name\n" + "x" * 5_000,
    "a zip bomb": lambda: zipped({"content.xml": " " * 30_000_000}),
    "an xlsx with its last cell filled": lambda: xlsx(
        [["name"]], extra='<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    ),
    "an ods that repeats 90 million cells": lambda: ods_row(
        '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>',
        1_000_000,
    ),
}


def import_history(service, upload, options=None, choices=None):
    action = LogSheet(service, upload, choices or Choices()).action()
    return service.execute(Request.of(action, **options or {}))
