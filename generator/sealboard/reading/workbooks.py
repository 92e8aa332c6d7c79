"""Excel workbooks, read as tab-separated text."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.archives import open_zip
from sealboard.reading.delimited import Delimited
from sealboard.reading.layout import trimmed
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
        Delimited(source, _as_text(rows, schema), schema, is_sheet=True) for rows in sheets.values()
    ]
    if len(found) > 1:
        found = [sheet for sheet in found if sheet.layout.fit >= 0.5]
    if len(found) > 1:
        found = [sheet for sheet in found if sheet.layout.named]
    if len(found) != 1:
        what = "the workbook has several sheets, and it is not clear which is meant"
        raise fault(what, "Keep only the sheet to be read.", file=source.name, examples=[*sheets])
    return found[0].read(report)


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
            sheets = {sheet.title: list(_rows(source.name, sheet, limits)) for sheet in visible}
    except (SealboardError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise.
        remedy = "Save it again, or as CSV."
        raise fault("the workbook is cut off or damaged", remedy, file=source.name) from None
    return {title: rows for title, rows in sheets.items() if any(rows)}


def _rows(name: str, sheet: Any, limits: Limits) -> Iterator[list[str]]:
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


def _as_text(rows: list[list[str]], schema: Schema) -> bytes:
    """Return rows as tab-separated text, without the empty columns to their left."""
    margin = min(next(at for at, cell in enumerate(row) if cell.strip()) for row in rows if row)
    text = "".join(_line(row[margin:]) + "\n" for row in rows)
    return (text if schema.verbatim else tidy(text)).encode()


def _line(cells: list[str]) -> str:
    # A sheet cannot put an id that starts with # in quotes, so a comment needs a space or ##.
    if cells and (cells[0].lstrip().startswith(("# ", "##")) or "".join(cells).strip() == "#"):
        return "\t".join(" ".join(cell.split()) for cell in cells)
    return "\t".join('"' + cell.replace('"', '""') + '"' for cell in trimmed(cells))
