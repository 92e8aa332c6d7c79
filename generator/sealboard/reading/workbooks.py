"""Excel workbooks."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.archives import open_zip
from sealboard.reading.columns import from_texts
from sealboard.reading.header import Row
from sealboard.reading.layout import Layout, arrange
from sealboard.reading.limits import too_large, too_long
from sealboard.reading.schema import Schema
from sealboard.reading.source import MIB, Limits, Source
from sealboard.reading.table import Table
from sealboard.reading.text import tidy

WORKBOOK_BYTES = 256 * MIB
"""A workbook's XML takes many times its size in memory. A full sheet of a run is smaller."""

_BYTES_PER_CELL = 16
_MOST_ROWS = 1 << 20  # Excel's own limit.


def read_workbook(source: Source, schema: Schema, report: Report) -> Table:
    """Read the one sheet that has data, or else the one whose header names the columns."""
    limits = replace(source.limits, run_bytes=min(source.limits.run_bytes, WORKBOOK_BYTES))
    with open_zip(source.name, source.data, limits):
        sheets = _read_sheets(source, limits)
    if not sheets:
        raise fault("the workbook is empty", "Check that it was saved.", file=source.name)
    found = [
        (arrange(Layout(source.name, schema, "\t", "row"), _rows(sheet)), sheet)
        for sheet in sheets.values()
    ]
    if len(found) > 1:
        found = [(layout, sheet) for layout, sheet in found if layout.fit >= 0.5]
    if len(found) > 1:
        found = [(layout, sheet) for layout, sheet in found if layout.named]
    if len(found) != 1:
        what = "the workbook has several sheets, and it is not clear which is meant"
        raise fault(what, "Keep only the sheet to be read.", file=source.name, examples=[*sheets])
    [(layout, sheet)] = found
    layout.accept(report)
    if _BYTES_PER_CELL * layout.width * len(sheet) > source.limits.run_bytes:
        raise too_large(source.name, source.limits)
    rows = (row for row in _rows(sheet, layout.width) if row.number > layout.header_line)
    kept = [row for row in rows if layout.admits(row, report)]
    cells = [sheet[row.number - 1] if schema.verbatim else row.cells for row in kept]
    columns = [
        from_texts([row[at] if at < len(row) else "" for row in cells])
        for at in range(layout.width)
    ]
    return layout.table(np.array([row.number for row in kept], np.int32), columns, report)


def _read_sheets(source: Source, limits: Limits) -> dict[str, list[list[str]]]:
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
            sheets = {sheet.title: list(_cells(source.name, sheet, limits)) for sheet in visible}
    except (SealboardError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise.
        remedy = "Save it again, or as CSV."
        raise fault("the workbook is cut off or damaged", remedy, file=source.name) from None
    return {title: _without_margin(rows) for title, rows in sheets.items() if any(rows)}


def _cells(name: str, sheet: Any, limits: Limits) -> Iterator[list[str]]:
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
        yield cells if any(map(str.strip, cells)) else []


def _without_margin(sheet: list[list[str]]) -> list[list[str]]:
    margin = min(next(at for at, cell in enumerate(row) if cell.strip()) for row in sheet if row)
    return [row[margin:] for row in sheet]


def _rows(sheet: list[list[str]], least_width: int = 0) -> Iterator[Row]:
    for number, written in enumerate(sheet, 1):
        row = Row(number, [tidy(cell).strip() for cell in written], "\t".join(written) + "\n")
        if row.width:
            first, *others = row.cells[: row.width]
            # A sheet cannot put an id that starts with # in quotes, so a comment needs more.
            is_comment = first.startswith(("# ", "##")) or row.text.strip() == "#"
            cells = [first.lstrip("# ") if is_comment else first, *others]
            yield Row(number, cells + [""] * (least_width - row.width), row.text, is_comment)
