"""Rows to columns, once a table's shape is known, and the messages for rows that do not fit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading.columns import Cells
from sealboard.reading.limits import size
from sealboard.reading.rows import SPACES, Row, split_rows, trimmed
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import Shape
from sealboard.reading.source import Source
from sealboard.reading.table import Table
from sealboard.reading.text import tidy

Part = tuple[NDArray[np.int32], dict[int, Cells]]
"""Some rows: the line of each, and the cells of the wanted columns by position."""

COMMENT_LIKE_A_ROW = "comment-like-a-row"
"""The code of the warning that a comment could be a row whose id starts with #."""

_KINDS_OF_WIDTH = 5
_MOST_RAGGED = 100_000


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

    def split(self, lines: Sequence[str], first: int = 1) -> Part:
        """Return the rows in some lines of text, of which the first has the number `first`."""
        self._unended_line = first + len(lines) - 1
        longest = self.source.limits.line_bytes
        return self.collect(split_rows(lines, self.shape.separator, self._comments, longest, first))

    def collect(self, rows: Iterable[Row]) -> Part:
        """Return the rows that fit the shape. The others are kept for the messages."""
        shape = self.shape
        width, header, start, known = shape.width, shape.header, shape.header_line, shape.positions
        lines: list[int] = []
        flat: list[str] = []
        for line, cells in rows:
            if line <= start or cells == header:  # Joined files repeat their header.
                continue
            if len(cells) != width:
                cells = self._fitted(cells)
            if len(cells) == width and known:
                lines.append(line)
                flat += cells
            else:
                self._add_ragged(line, cells)
        return np.array(lines, np.int32), {at: Cells(flat[at::width]) for at in self.wanted if flat}

    def keep(self, lines: NDArray[np.int32], cells: Mapping[int, Cells]) -> None:
        """Take these as the table's rows."""
        self._lines, self._cells = lines, cells

    def keep_verbatim(self, written: Callable[[int, int | None], Sequence[str]]) -> None:
        """Keep each cell's original spelling too.

        `written` takes the lines of a row and of the next one, and returns the row's cells.
        """
        lines = self._lines.tolist()
        rows = list(map(written, lines, [*lines[1:], None]))
        cells: dict[int, Cells] = {}
        for at, column in self._cells.items():
            texts = column.text()
            # A row whose quotes or separators had to be repaired has only its repaired cells.
            originals = [
                row[at] if at < len(row) and tidy(row[at]).split() == text.split() else text
                for row, text in zip(rows, texts, strict=True)
            ]
            cells[at] = Cells(texts, originals)
        self._cells = cells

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

    def _add_ragged(self, line: int, cells: list[str]) -> None:
        self.ragged.append((line, cells))
        if len(self.ragged) >= _MOST_RAGGED:
            report = Report()
            self._note_ragged(report)
            remedy = "Fix these first."
            report.error("too many faulty rows to read on", remedy, file=self.source.name)
            report.check()

    def _fitted(self, cells: list[str]) -> list[str]:
        """Pad or cut a row to the table's width, unless that would lose a value."""
        shape = self.shape
        if not shape.separator:  # A sheet does not store the empty cells that end a row.
            cells = cells + [""] * (shape.width - len(cells))
        elif shape.separator == "\t" and len(cells) == 1:
            cells = cells[0].split()
        if self._ignores_extra_fields or len(trimmed(cells)) <= max(
            shape.width, len(shape.header or ())
        ):
            return cells[: shape.width]
        return cells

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
            if line > self.shape.header_line
            and len(cells) == self.shape.width
            and cells[0][1:2].isalnum()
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
