"""Excel workbooks, as tables of text like any other."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sealboard.errors import SealboardError, fault
from sealboard.reading.archives import open_zip
from sealboard.reading.builder import TableBuilder
from sealboard.reading.limits import too_large, too_long
from sealboard.reading.rows import Row, Rows, trimmed
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import SAMPLE, arrange
from sealboard.reading.source import MIB, Limits, Source
from sealboard.reading.text import tidy

WORKBOOK_BYTES = 256 * MIB
"""A workbook's XML takes many times its size in memory. A full sheet of a run is smaller."""

_BYTES_PER_CELL = 16
_MOST_ROWS = 1 << 20  # Excel's own limit.


def read_workbook(source: Source, schema: Schema) -> TableBuilder:
    """Collect the one sheet that has data, or else the one whose header names the columns."""
    limits = replace(source.limits, run_bytes=min(source.limits.run_bytes, WORKBOOK_BYTES))
    with open_zip(source.name, source.data, limits):
        sheets = _read_sheets(source, limits)
    if not sheets:
        raise fault("the workbook is empty", "Check that it was saved.", file=source.name)
    found = []
    for written in sheets.values():
        rows = [(n, list(trimmed([tidy(cell).strip() for cell in cells]))) for n, cells in written]
        comments = [row for row in rows if _is_comment(row[1])]
        data = [row for row in rows if not _is_comment(row[1])]
        found.append((arrange(source.name, data[:SAMPLE], comments, schema, ""), data, written))
    if len(found) > 1:
        found = [sheet for sheet in found if sheet[0].fit >= 0.5]
    if len(found) > 1:
        found = [sheet for sheet in found if sheet[0].named]
    if len(found) != 1:
        raise fault(
            "the workbook has several sheets, and it is not clear which is meant",
            "Keep only the sheet to be read.",
            file=source.name,
            examples=list(sheets),
        )
    [(shape, data, written)] = found
    builder = TableBuilder(source, schema, shape)
    if schema.verbatim:
        by_number = dict(written)
        data = [(number, by_number[number]) for number, _ in data]
    # A sheet does not store the empty cells that end a row.
    builder.add([builder.select(Rows.of(data, max(shape.width, 1)))])
    return builder


def _read_sheets(source: Source, limits: Limits) -> dict[str, list[Row]]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise fault(
            "reading an Excel workbook needs the extra 'xlsx'",
            "Install sealboard[xlsx], or save the sheet as CSV.",
            file=source.name,
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: list(_rows(source.name, sheet, limits)) for sheet in visible}
    except (SealboardError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise.
        remedy = "Save it again, or as CSV."
        raise fault("the workbook is cut off or damaged", remedy, file=source.name) from None
    return {title: _without_margin(rows) for title, rows in sheets.items() if rows}


def _rows(name: str, sheet: Any, limits: Limits) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would hide rows.
    total = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value) for value in values]
        length = sum(map(len, cells))
        total += length + _BYTES_PER_CELL * len(cells)
        if length > limits.line_bytes:
            raise too_long(name, limits)
        if total > limits.run_bytes or number > _MOST_ROWS:
            raise too_large(name, limits)
        if any(tidy(cell).strip() for cell in cells):
            yield number, cells


def _without_margin(rows: list[Row]) -> list[Row]:
    margin = min(
        next(at for at, cell in enumerate(cells) if tidy(cell).strip()) for _, cells in rows
    )
    return [(number, cells[margin:]) for number, cells in rows] if margin else rows


def _is_comment(cells: list[str]) -> bool:
    """Tell a comment from an id that starts with #, which a sheet cannot put in quotes."""
    return (cells[0] == "#" and len(cells) == 1) or cells[0].startswith(("# ", "##"))
