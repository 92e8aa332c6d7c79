"""Delimited text, parsed by Arrow's CSV reader.

Arrow knows no comments, runs of spaces or unescaped quotes, so the text is first made regular.
Until Arrow gets it, the line ends and separators within quotes are masked by bytes that UTF-8
never uses. So each line is one row, and plain replacements cannot touch a quoted cell.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sealboard.errors import Report, fault
from sealboard.reading.columns import Indices, from_texts, to_numpy
from sealboard.reading.layout import SPACES, Layout, Row, find_layout
from sealboard.reading.limits import size, too_long
from sealboard.reading.schema import Schema
from sealboard.reading.source import MIB, Source
from sealboard.reading.table import Table
from sealboard.reading.text import decode, refuse_long_lines, tidy

COMMENT_LIKE_A_ROW = "comment-like-a-row"
"""The code of the warning that a comment could be a row whose id starts with #."""

_SPECIAL, _MASKS = b"\n\r\t ,;|", b"\xf8\xf9\xfa\xfb\xfc\xfd\xfe"
_MASK, _UNMASK = bytes.maketrans(_SPECIAL, _MASKS), bytes.maketrans(_MASKS, _SPECIAL)
_COMMENT = re.compile(rb"\n[ \t]*+(#.*)")
_MOST_RAGGED = 100_000
_MOST_COLUMNS = 50_000
_MOST_CELLS = 500_000_000
_KINDS_OF_WIDTH = 5


def read_delimited(source: Source, schema: Schema, report: Report) -> Table:
    """Read a text file, whatever its encoding and its separator."""
    refuse_long_lines(source)
    return Delimited(source, decode(source, verbatim=schema.verbatim).encode(), schema).read(report)


class Delimited:
    """UTF-8 text and its `layout`. With `is_sheet`, tabs separate it and its rows may end early."""

    def __init__(self, source: Source, data: bytes, schema: Schema, is_sheet: bool = False) -> None:
        self._source, self._is_sheet = source, is_sheet
        self._data = b"\n" + data  # Row n starts after the nth line end.
        self._breaks: Indices = np.empty(0, np.int32)
        lines = self._opening(100).split("\n")[1:]
        self.layout = find_layout(source.name, schema, lines, self._sample, "\t" * is_sheet)

    def read(self, report: Report) -> Table:
        """Return the table, once. Rows of the wrong width are left out, and reported."""
        layout, name, unit = self.layout, self._source.name, "row" if self._is_sheet else "line"
        layout.notes.check()
        report.warnings += layout.notes.warnings
        if not layout.header and not layout.positions:  # Its rows are then reported as ragged.
            layout.place_by_width([["?"] * layout.schema.widest])
        self._make_regular(report)
        columns, ragged = self._parse_body()
        count, verbatim = len(columns[0]) + len(ragged), layout.schema.verbatim
        spaces = b" \t\v\f".replace(layout.separator.encode(), b"")
        is_padded = not self._data.isascii() or any(space in self._data for space in spaces)
        unended, self._data = 0 if self._data.endswith(b"\n") else count, b""
        if is_padded and not verbatim:
            columns = list(map(pc.utf8_trim_whitespace, columns))
        for (what, remedy), rows in _by_fault(ragged, layout, unended):
            found = self._lines([layout.header_line + row.number for row in rows]).tolist()
            examples = [row.text.strip() for row in rows[:2]]
            report.error(what, remedy, file=name, lines=found, examples=examples, unit=unit)
        numbers = np.delete(np.arange(count + 1), [0, *(row.number for row in ragged)])
        # Files that were joined end to end repeat their header.
        for cells in filter(None, ([""] * layout.width, layout.header)):
            bare = map(pc.utf8_trim_whitespace, columns) if verbatim else columns
            if pc.any(idle := _rows_like(bare, cells)).as_py():
                numbers = numbers[to_numpy(idle.cast(pa.int8())) == 0]
                columns = [column.filter(pc.invert(idle)) for column in columns]
        if not len(numbers):
            if not ragged:
                remedy = (
                    "Check that it was written in full. Put an id that starts with # in quotes."
                )
                report.error("the table is empty: it has no rows of data", remedy, file=name)
            report.check()
        return layout.table(self._lines(layout.header_line + numbers), columns, report, unit)

    def _opening(self, rows: int) -> str:
        """Return whole lines that hold this many rows, as a rule. A quoted cell may take many."""
        end = self._end_of(rb"(?:(?:[ \t]*+(?:#.*+)?\r?\n){0,2000}+.*+\n?){0,%d}+" % rows)
        if self._data.find(b'"', 0, end) >= 0:
            end = self._data.find(b"\n", max(end, MIB // 4)) + 1
        return tidy(self._data[: end or None].decode())

    def _sample(self, separator: str, count: int) -> tuple[list[Row], list[Row]]:
        """Return the first rows that are not empty, and the comments above them."""
        mark, opening = separator.encode(), self._opening(2 * count).encode()
        lines = enumerate(_regular(opening, separator, len(opening))[0].split(b"\n"))
        full = [(n, line) for n, line in lines if line.strip(mark + b" \t")]
        chosen = list(islice((row for row in full if row[1].lstrip()[:1] != b"#"), count))
        comments = [(n, line.replace(b'"', b"")) for n, line in full if chosen and n < chosen[0][0]]
        # These rows may have any widths, so Arrow is given their cells as one column.
        column = b"".join(line.replace(mark, b"\n") + b"\n" for _, line in comments + chosen)
        cells = map(str.strip, _parse(column, separator, 1, len(column))[0].to_pylist())
        rows = [(n, list(islice(cells, line.count(mark) + 1))) for n, line in comments + chosen]
        return [row for row in rows[len(comments) :] if any(row[1])], rows[: len(comments)]

    def _make_regular(self, report: Report) -> None:
        """Make the whole text regular, and empty its comments."""
        layout, name, limit = self.layout, self._source.name, self._source.limits.line_bytes
        self._data, unclosed = _regular(self._data, layout.separator, limit)
        if unclosed:
            what = f"a quote is not closed within the file, or within the limit of {size(limit)}"
            remedy = "If the file is cut off, copy it again. Within quotes, write a quote twice."
            raise fault(what, remedy, file=name, line=unclosed)
        if _MASKS[:1] in self._data and not self._is_sheet:
            self._breaks = self._rows_of(re.finditer(_MASKS[:1], self._data))
        if b"#" not in self._data:
            return
        comments = _COMMENT.finditer(self._data, self._end_of_header())
        mark, marks = layout.separator.encode(), layout.width - 1
        if rows := [
            c for c in comments if c[1].count(mark) == marks and c[1].decode()[1:2].isalnum()
        ]:
            report.warn(
                "a line that starts with # was passed over as a comment, but could be a row",
                "Put an id that starts with # in quotes, and a space after a comment's #.",
                file=name,
                lines=self._lines(self._rows_of(rows)).tolist(),
                code=COMMENT_LIKE_A_ROW,
            )
        self._data = _COMMENT.sub(b"\n", self._data)

    def _parse_body(self) -> tuple[list[Any], list[Any]]:
        """Return the columns below the header, and Arrow's account of each ragged row."""
        layout, limits = self.layout, self._source.limits
        ragged: list[Any] = []
        # Arrow takes 10 kB for a column, and 4 bytes for a cell even of an empty line.
        rows = _MOST_CELLS // layout.width
        if layout.width > _MOST_COLUMNS or (len(self._data) > rows < self._data.count(b"\n")):
            what = f"too large: the limit is {_MOST_COLUMNS:,} columns and {_MOST_CELLS:,} cells"
            raise fault(what, "Leave out what is not scored.", file=self._source.name)

        def note(row: Any) -> str:
            ragged.append(row)
            return "skip" if len(ragged) < _MOST_RAGGED else "error"

        for on_ragged in (None, note):  # Few files need evening out, which is slow.
            if on_ragged and self._is_sheet:
                self._data = self._data.replace(b'"\n', b'"%b\n' % (b"\t" * layout.width))
            if on_ragged:
                self._data = _evened(self._data, layout)
            start = self._end_of_header() + 1
            with suppress(pa.ArrowInvalid):
                return _parse(
                    self._data, layout.separator, layout.width, limits.line_bytes, start, on_ragged
                ), ragged
        if len(ragged) < _MOST_RAGGED:
            raise too_long(self._source.name, limits)
        return [pa.chunked_array([], pa.string())], ragged

    def _end_of_header(self) -> int:
        return self._end_of(rb"(?:\n.*+){0,%d}+" % self.layout.header_line)

    def _end_of(self, pattern: bytes) -> int:
        found = re.match(pattern, self._data)
        return found.end() if found else 0

    def _rows_of(self, matches: Iterable[re.Match[bytes]]) -> Indices:
        """Return the row in which each match ends."""
        spans = pairwise([0, *(match.end() for match in matches)])
        return np.cumsum([self._data.count(b"\n", *span) for span in spans], dtype=np.int32)

    def _lines(self, rows: Any) -> Any:
        """Return the line on which each of these rows starts."""
        return (rows + self._breaks.searchsorted(rows)).astype(np.int32)


def _regular(data: bytes, separator: str, longest: int) -> tuple[bytes, int]:
    """Return text with standard quotes, masked, and with Unix line ends and single spaces.

    Also return the line of the first quote that is not closed within `longest` bytes, or 0.
    """
    if separator == SPACES and not data.isascii():  # No-break spaces and the like separate too.
        data = re.sub(r'("[^"\n]*")|[^\S\r\n ]', lambda m: m[1] or " ", data.decode()).encode()
    unclosed = 0

    def requote(match: re.Match[bytes]) -> bytes:
        nonlocal unclosed
        lead, quoted, closes, stray = match.groups()
        if quoted is None and stray is None:  # A comment, whose quotes open nothing.
            return match[0]
        if not unclosed and (closes is None if quoted is None else len(quoted) > longest):
            unclosed = len(match.string[1 : match.end(1) + 1].splitlines())
        cell = stray.replace(b'"', b'""') if quoted is None else quoted
        return lead + (b'"%b"' % cell.translate(_MASK) if cell or separator == SPACES else b"")

    if b'"' in data:
        ends = rb"%b\r\n" % (rb" \t" if separator == SPACES else separator.encode())
        pad = {SPACES: b"", "\t": b" *+"}.get(separator, rb"[ \t]*+")
        comment = rb"(?<=[\r\n])[ \t]*+#[^\r\n]*+"
        quoted = rb'"((?:[^"]++|"")*+)"%b(?![^%b])' % (pad, ends)
        unescaped = rb'(?=("(?:[^"\r\n]++|"")*+")?)("[^%b]*+)' % ends  # As in: "B" is right
        pattern = rb"([%b])(?:%b|%b(?:%b|%b))" % (ends, comment, pad, quoted, unescaped)
        data = re.sub(pattern, requote, data)
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _single_spaced(data) if separator == SPACES else data, unclosed


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    blanks = (
        np.frombuffer(data[at : at + MIB + 1], np.uint8) <= ord(" ")
        for at in range(0, len(data), MIB)
    )
    if not data.endswith(b" ") and not any((blank[1:] & blank[:-1]).any() for blank in blanks):
        return data  # This check is several times as fast as the searches below.
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").removesuffix(b" ")


def _evened(data: bytes, layout: Layout) -> bytes:
    """Return regular text without blank rows, or the fields past the last that may be ignored."""
    mark = re.escape(layout.separator).encode()
    blank, cell = rb"(?:[%b \t]|\xc2\xa0)*+$" % mark, rb"[^%b\n]*+" % mark
    data = re.sub(rb"(?m)\n" + blank, b"\n", data)
    if layout.separator == "\t" and layout.width > 1:  # Some lines may have spaces for tabs.
        data = re.sub(rb"(?m)^[^\t\n]++$", lambda line: b"\t".join(line[0].split()), data)
    nameless = max(len(layout.header or ()) - layout.width, 0)
    extra = rb"(?:%b%b){0,%d}+%b" % (mark, cell, nameless, blank)
    extra = b".*" if layout.ignores_extra_fields else extra
    row = rb"(?m)(\n(?:%b%b){%d}%b)(?=%b)%b" % (cell, mark, layout.width - 1, cell, mark, extra)
    return re.sub(row, lambda match: match[1], data)


def _parse(
    data: bytes,
    separator: str,
    width: int,
    longest: int,
    start: int = 0,
    on_ragged: Callable[[Any], str] | None = None,
) -> list[Any]:
    """Return the columns of regular text, as Arrow's strings. An empty line is a row too."""
    names, has_quotes = list(map(str, range(width))), b'"' in data
    text = pa.py_buffer(data.translate(_UNMASK) if has_quotes else data)[start:]
    table = csv.read_csv(
        text if len(text) else pa.py_buffer(b"\n"),  # Arrow refuses an empty file.
        # Only a single thread knows the numbers of the rows. A row must fit in a block.
        csv.ReadOptions(
            use_threads=False, column_names=names, block_size=min(4 * max(longest, MIB), 1 << 30)
        ),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    return list(table.columns)


def _by_fault(
    ragged: Sequence[Any], layout: Layout, unended: int
) -> Iterable[tuple[tuple[str, str], list[Any]]]:
    """Group ragged rows by what is wrong and its remedy. Row `unended` has no line end."""
    schema = layout.schema
    is_sure = layout.header or layout.fit
    widths = [layout.width] if is_sure else sorted(set(map(len, schema.layouts)))
    expected = f"expected {' or '.join(map(str, widths))} field{'s' * (widths != [1])}"
    fields = "one value for each column of the header" if layout.header else schema.describe()
    remedy = f"Give each row {fields}."
    if layout.separator != SPACES:
        remedy += " Put a value that holds the separator in quotes."
    if ragged and not layout.header and ragged[0].number == 1:
        remedy += " Start a title or a comment with #."
    groups: dict[tuple[str, str], list[Any]] = {}
    for row in ragged:
        key = f"{expected}, found {row.actual_columns}", remedy
        if is_sure and row.number == unended and row.actual_columns < layout.width:
            key = f"{key[0]}: the file seems cut off", "Copy or write it again."
        elif key not in groups and len(groups) >= _KINDS_OF_WIDTH:
            key = f"{expected}, found more or fewer", remedy
        groups.setdefault(key, []).append(row)
    return groups.items()


def _rows_like(columns: Iterable[Any], cells: Sequence[str]) -> Any:
    """Return Arrow's flag for each row: whether it holds these cells."""
    flags = (pc.is_in(one, from_texts([cell])) for one, cell in zip(columns, cells, strict=False))
    found = next(flags)
    while pc.any(found).as_py() and (more := next(flags, None)) is not None:
        found = pc.and_(found, more)
    return found
