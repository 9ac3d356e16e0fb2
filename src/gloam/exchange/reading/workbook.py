"""The cells of an xlsx or ods file.

A few hundred bytes can describe a grid of billions of cells, and the library that reads them then ends the
whole process. So it runs in a process of its own, where no file can stop the web table.
"""

import io
import re
import subprocess
import zipfile
import zlib

from msgspec import json

from gloam import workers
from gloam.engine import limits
from gloam.engine.refusal import Refusal, TooMuch, printable
from gloam.exchange.reading.contents import bad_file, unrecognised
from gloam.exchange.reading.tables import Worksheet

MOST_SECONDS = 30
MOST_PARTS = 2_000
_NEVER_CALCULATED = re.compile(rb'(<c r="\w+"(?: s="\d+")?)><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')


def worksheets_of(data: bytes) -> dict[str, Worksheet]:
    given = json.encode([limits.ROWS, limits.CELLS, 2 * limits.FILE_BYTES]) + b"\n" + _unpacked(data)
    try:
        done = workers.run("gloam.exchange.reading.workbook_process", given, MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise _too_large() from None
    except OSError as error:
        raise _reader_failed(str(error)) from None
    if done.returncode:
        # The built program ends with a line of its own, which gives no cause.
        said = done.stderr.decode(errors="replace").partition("[PYI-")[0].strip()
        if re.search("MemoryError|memory allocation|limit exceeded", said):
            raise _too_large()
        raise _reader_failed(said.rpartition("\n")[2] or f"exit code {done.returncode}")
    worksheets = json.decode(done.stdout, type=dict[str, Worksheet] | None)
    if worksheets is None:
        raise _damaged()
    return worksheets


def _unpacked(data: bytes) -> bytes:
    """Drops the pictures and the compression, so that the workbook's true size is known."""
    plain = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(plain, "w") as unpacked:
            parts = {
                part.filename: part
                for part in packed.infolist()
                if part.filename.endswith((".xml", ".rels", "mimetype"))
            }
            if len(parts) > MOST_PARTS or sum(part.file_size for part in parts.values()) > limits.FILE_BYTES:
                raise TooMuch(
                    f"It unpacks to over {limits.FILE_BYTES // 10**6} MB or {MOST_PARTS:,} parts. "
                    "Copy the party into a workbook of its own."
                )
            if not parts.keys() & {"xl/workbook.xml", "content.xml"}:
                raise unrecognised("a zip archive")
            for name, part in parts.items():
                if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _damaged()
                with packed.open(part) as stream:
                    unpacked.writestr(name, _with_errors_as_text(stream.read(part.file_size)))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError):
        raise _damaged() from None
    return plain.getvalue()


def _with_errors_as_text(part: bytes) -> bytes:
    """Makes errors and uncalculated formulas into text, which the library would read as empty cells."""
    part = part.replace(b' t="e"', b' t="str"').replace(b' office:string-value=""', b"")
    return _NEVER_CALCULATED.sub(rb'\1 t="str"><v>=\2</v></c>', part)


def _damaged() -> Refusal:
    return bad_file(
        "It is a damaged or locked workbook. Save it again as xlsx, ods or CSV, with no password."
    )


def _reader_failed(reason: str) -> Refusal:
    return bad_file(
        f"Gloam's workbook reader stopped ({printable(reason[:200])}). Save the sheet as CSV instead."
    )


def _too_large() -> Refusal:
    return TooMuch(
        f"It spreads over more than {limits.ROWS:,} rows or {limits.CELLS:,} cells. "
        "Copy the party into a workbook of its own."
    )
