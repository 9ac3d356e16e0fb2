"""Prints the workbook on standard input as JSON, or null if it is damaged. Fails if it is vast.

A line of limits comes before the workbook, since loading `gloam.engine` for them would double the time.
"""

import io
import json
import sys
from contextlib import suppress
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gloam.exchange.reading.hidden_cells import hidden_spans

MEMORY = 300 * 2**20


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _worksheets(data: bytes, most_rows: int, most_cells: int) -> dict[str, dict[str, object]]:
    workbook, worksheets, cells = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}, 0
    spans = hidden_spans(ZipFile(io.BytesIO(data)))
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        worksheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = worksheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        if last_row >= most_rows or cells > most_cells:
            raise MemoryError
        rows = worksheet.to_python(skip_empty_area=False)
        hidden, ends = {"row": set[int](), "column": set[int]()}, {"row": last_row, "column": last_column}
        for sheet, axis, span in spans:
            if sheet == about.name:
                hidden[axis].update(range(max(span.start, 1), min(span.stop, ends[axis] + 2)))
        worksheets[about.name] = {
            "grid": [[_text(cell) for cell in row] for row in rows],
            "hidden_rows": [*hidden["row"]],
            "hidden_columns": [*hidden["column"]],
        }
    return worksheets


def main() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may not allow it
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    most_rows, most_cells, most_bytes = json.loads(sys.stdin.buffer.readline())
    try:
        worksheets = _worksheets(sys.stdin.buffer.read(), most_rows, most_cells)
    except BaseException as error:  # a panic in the library is no Exception
        if isinstance(error, MemoryError) or "limit exceeded" in str(error):
            raise
        worksheets = None
    if len(answer := json.dumps(worksheets)) > most_bytes:
        raise MemoryError
    sys.stdout.write(answer)


if __name__ == "__main__":
    main()
