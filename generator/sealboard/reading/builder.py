"""Rows to columns, once a table's shape is known, and the messages for rows that do not fit."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading.columns import Cells
from sealboard.reading.limits import size
from sealboard.reading.rows import SPACES, Row, Rows, trimmed
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import Shape
from sealboard.reading.source import Source
from sealboard.reading.table import Table
from sealboard.reading.text import tidy

COMMENT_LIKE_A_ROW = "comment-like-a-row"
"""The code of the warning that a comment could be a row whose id starts with #."""

_KINDS_OF_WIDTH = 5
_MOST_RAGGED = 100_000


class Part(NamedTuple):
    """What some rows add to a table: the line of each that fits, and the wanted columns."""

    lines: NDArray[np.int32]
    columns: list[Any]
    ragged: list[Row]
    comments: list[Row]
    last_line: int


class TableBuilder:
    """Builds a `Table` from the rows of a text, a workbook or Parquet.

    It raises at once if `shape` has errors. Rows of the wrong width are kept in `ragged`.
    """

    def __init__(self, source: Source, schema: Schema, shape: Shape) -> None:
        shape.notes.check()
        self.source, self.schema, self.shape = source, schema, shape
        self.wanted = sorted({*shape.positions.values(), *shape.others.values()})
        self.ragged: list[Row] = []
        self._comments: list[Row] = []
        self._unended_line = 0
        self._lines: NDArray[np.int32] = np.empty(0, np.int32)
        self._cells: Mapping[int, Cells] = {}
        self._unit = "line" if shape.separator else "row"

    def select(self, rows: Rows) -> Part:
        """Return the rows that fit the shape, and those that need a message."""
        shape, header = self.shape, trimmed(self.shape.header or ())
        below = rows.lines > shape.header_line
        body = below & ~rows.comments & (rows.filled > 0)
        repeats = np.flatnonzero(body & (rows.filled == len(header)))  # As in joined files.
        for at, name in enumerate(header):
            if len(repeats):
                repeats = repeats[Cells(rows.column(repeats, at)).rows_of([name])]
        body[repeats] = False
        fits = (np.diff(rows.starts) >= shape.width) & ~rows.unclosed & bool(shape.positions)
        if not self._ignores_extra_fields:
            fits &= rows.filled <= max(shape.width, len(shape.header or ()))
        kept = np.flatnonzero(body & fits)
        return Part(
            rows.lines[kept],
            [rows.column(kept, at, verbatim=self.schema.verbatim) for at in self.wanted],
            list(rows.listed(np.flatnonzero(body & ~fits)[:_MOST_RAGGED])),
            list(rows.listed(np.flatnonzero(below & rows.comments)[:_MOST_RAGGED])),
            int(rows.lines[-1]) if len(rows.lines) else 0,
        )

    def add(self, parts: Iterable[Part]) -> None:
        """Take these parts, in order, as the table's rows."""
        lines, chunks = [], []
        for part in parts:
            lines.append(part.lines)
            chunks.append(part.columns)
            self.ragged += part.ragged
            self._comments += part.comments[: _MOST_RAGGED - len(self._comments)]
            self._unended_line = part.last_line
            if len(self.ragged) >= _MOST_RAGGED:
                self._note_ragged(report := Report())
                remedy = "Fix these first."
                report.error("too many faulty rows to read on", remedy, file=self.source.name)
                report.check()
        columns = [Cells(pa.chunked_array(column)) for column in zip(*chunks, strict=True)]
        if self.schema.verbatim:
            written = [column.text() for column in columns]
            columns = [Cells([tidy(text).strip() for text in texts], texts) for texts in written]
        self.keep(np.concatenate(lines), dict(zip(self.wanted, columns, strict=True)))

    def keep(self, lines: NDArray[np.int32], cells: Mapping[int, Cells]) -> None:
        """Take these as the table's rows."""
        self._lines, self._cells = lines, cells

    def table(self, report: Report) -> Table:
        """Note the faulty rows in `report` and return the table, or raise if it has no rows."""
        shape, name = self.shape, self.source.name
        report.warnings += shape.notes.warnings
        self._note_comments(report)
        self._note_ragged(report)
        if not len(self._lines):
            if not self.ragged:
                remedy = (
                    "Check that it was written in full. Put an id that starts with # in quotes."
                )
                report.error("the table is empty: it has no rows of data", remedy, file=name)
            report.check()
        return Table(
            name,
            self._lines,
            {column: self._cells[at] for column, at in shape.positions.items()},
            report,
            shape.header,
            {column: self._cells[at] for column, at in shape.others.items()},
            shape.separator,
            self._unit,
        )

    @cached_property
    def _ignores_extra_fields(self) -> bool:
        shape, schema = self.shape, self.schema
        if shape.separator == "," and schema.numeric:
            return False  # One more field may be the other half of 0,5.
        unnamed = not shape.header or shape.separator == SPACES
        return schema.trailing and unnamed and shape.width >= schema.widest

    def _note_comments(self, report: Report) -> None:
        like_rows = [
            line
            for line, cells in self._comments
            if len(cells) == self.shape.width and cells[0][1:2].isalnum()
        ]
        if like_rows:
            report.warn(
                "a line that starts with # was passed over as a comment, but could be a row",
                "Put an id that starts with # in quotes, and a space after a comment's #.",
                file=self.source.name,
                lines=like_rows,
                code=COMMENT_LIKE_A_ROW,
            )

    def _note_ragged(self, report: Report) -> None:
        groups: dict[tuple[str, str], list[Row]] = {}
        kinds: dict[tuple[int, bool], tuple[str, str]] = {}
        for line, cells in self.ragged:
            key = (len(cells), line == self._unended_line)
            if key not in kinds:
                kinds[key] = self._explain(*key, exact=len(kinds) < _KINDS_OF_WIDTH)
            groups.setdefault(kinds[key], []).append((line, cells))
        for (what, remedy), rows in groups.items():
            report.error(
                what,
                remedy,
                file=self.source.name,
                lines=[line for line, _ in rows],
                examples=[(self.shape.separator or ",").join(row) for _, row in rows[:2] if row],
                unit=self._unit,
            )

    def _explain(self, width: int, unended: bool, *, exact: bool) -> tuple[str, str]:
        shape = self.shape
        if not width:
            limit = size(self.source.limits.line_bytes)
            return (
                f"a quote is not closed within the file, or within the limit of {limit}",
                "If the file is cut off, copy it again. Within quotes, write a quote twice.",
            )
        widths = [shape.width] if shape.positions else sorted(set(map(len, self.schema.layouts)))
        expected = f"expected {' or '.join(map(str, widths))} field{'s' * (widths != [1])}"
        if unended and shape.positions and width < shape.width:
            return f"{expected}, found {width}: the file seems cut off", "Copy or write it again."
        fields = "one value for each column of the header" if shape.header else None
        remedy = f"Give each row {fields or self.schema.describe()}."
        if shape.separator not in ("", SPACES):
            remedy += " Put a value that holds the separator in quotes."
        if not shape.header and self.ragged[0][0] == 1:
            remedy += " Start a title or a comment with #."
        return f"{expected}, found {width if exact else 'more or fewer'}", remedy
