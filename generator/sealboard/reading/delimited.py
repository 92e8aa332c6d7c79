"""Delimited text, parsed by Arrow's CSV reader.

Arrow knows no comments, runs of spaces or unescaped quotes. So quotes are first made standard, and
the line ends and separators within them are masked by bytes that UTF-8 never uses. Each line is
then one row, and a text that has other lines than plain rows can be tidied line by line.
"""

import io
import re
from array import array
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from sealboard.errors import Report, fault
from sealboard.reading.columns import Cells
from sealboard.reading.header import Row
from sealboard.reading.layout import SPACES, Layout, find_layout
from sealboard.reading.limits import size, too_long
from sealboard.reading.schema import Schema
from sealboard.reading.source import MIB, Source
from sealboard.reading.table import Table
from sealboard.reading.text import decode, refuse_long_lines, tidy

_SPECIAL, _MASKS = b"\n\r\t ,;|", b"\xf8\xf9\xfa\xfb\xfc\xfd\xfe"
_MASK, _UNMASK = bytes.maketrans(_SPECIAL, _MASKS), bytes.maketrans(_MASKS, _SPECIAL)
_MASKED_LINE_END = _MASKS[:1]
# A hundred lines with the comments between them, and some more, as a quoted cell may take many.
_OPENING = re.compile(rb"(?:(?:\s*+#.*+)*+\s*+.*+){100}(?s:.{0,262144}+).*+\n?")
_MOST_COLUMNS = 50_000  # Arrow takes 10 kB for each.

_Parsed = tuple[list[Any], NDArray[np.int32]]
"""Columns of Arrow's strings, and the line of each row."""


def read_delimited(source: Source, schema: Schema, report: Report) -> Table:
    """Read a text file, whatever its encoding and its separator."""
    refuse_long_lines(source)
    name, limit = source.name, source.limits.line_bytes
    data = decode(source, verbatim=schema.verbatim).encode()
    data = data[5:] if re.match(rb"sep=.\r?\n", data) else data  # A hint for Excel, and no row.
    opening = tidy(next(_OPENING.finditer(data))[0].decode())
    layout = find_layout(name, schema, opening, partial(_first_rows, opening.encode()))
    layout.accept(report)
    if layout.width > _MOST_COLUMNS:
        what = f"too large: the limit is {_MOST_COLUMNS:,} columns"
        raise fault(what, "Leave out what is not scored.", file=name)
    data, unclosed = _masked(data, layout.separator, limit)
    if unclosed:
        what = f"a quote is not closed within the file, or within the limit of {size(limit)}"
        remedy = "If the file is cut off, copy it again. Within quotes, write a quote twice."
        raise fault(what, remedy, file=name, line=unclosed)
    try:
        columns, lines = _as_it_is(data, layout, limit) or _tidied(data, layout, limit, report)
    except pa.ArrowInvalid:
        raise too_long(name, source.limits) from None
    return layout.table(lines, columns, report)


def _as_it_is(data: bytes, layout: Layout, limit: int) -> _Parsed | None:
    """Parse a text if each line below the header is a plain row, as in most large files."""
    above = next(re.finditer(rb"(?:.*+\n?){%d}(?:(?:# .*+)?\n)*+" % layout.header_line, data))
    if _MASKED_LINE_END in data:
        return None
    try:
        columns = _parse(data, layout, limit, above.end())
    except pa.ArrowInvalid:
        return None
    first = pc.utf8_trim_whitespace(columns[0]) if layout.schema.verbatim else columns[0]
    end = len(data) - len(data[-100:]) + len(data[-100:].rstrip(b"\n"))
    is_row_for_line = len(first) == 1 + data.count(b"\n", above.end(), end)
    has_comment = pc.any(pc.starts_with(first, "#")).as_py()
    has_blank_or_header = len(Cells(first).rows_of(["", *layout.header[:1]]))
    has_two_spaces = layout.separator == SPACES and any(len(Cells(c).blanks()) for c in columns)
    if not is_row_for_line or has_comment or has_blank_or_header or has_two_spaces:
        return None
    return columns, above[0].count(b"\n") + np.arange(1, len(first) + 1, dtype=np.int32)


def _tidied(data: bytes, layout: Layout, limit: int, report: Report) -> _Parsed:
    """Parse the lines that are rows of data, each cut to the table's width."""
    mark, width = layout.separator.encode(), layout.width
    heading = "".join(layout.header[:1]).encode().translate(_MASK)
    kept, numbers, within_cells = io.BytesIO(), array("i"), 0
    for count, line in enumerate(io.BytesIO(data), 1):
        number, within_cells = count + within_cells, within_cells + line.count(_MASKED_LINE_END)
        if count <= layout.header_line or line.isspace():
            continue
        if mark == b"\t" and mark not in line and width > 1:  # It may have spaces for tabs.
            line = re.sub(rb" +", mark, line.lstrip())
        fields = _fields(line, mark)
        # Most rows are plainly data, and to decode them would take most of the time.
        first = fields[0].strip(b' "').translate(_MASK)
        is_plain = first[:1].isalnum() and first != heading and layout.fits(fields)
        if is_plain or layout.admits(_row(number, line, mark), report):
            kept.write((mark.join(fields[:width]) or b'""') + b"\n")
            numbers.append(number)
    return _parse(kept.getvalue(), layout, limit) if numbers else [], np.array(numbers, np.int32)


def _parse(data: bytes, layout: Layout, limit: int, start: int = 0) -> list[Any]:
    names, has_quotes = list(map(str, range(layout.width))), b'"' in data
    block = min(4 * max(limit, MIB), 1 << 30)  # A row must fit in one.
    columns = csv.read_csv(
        pa.py_buffer(data.translate(_UNMASK) if has_quotes else data)[start:],
        csv.ReadOptions(use_threads=False, column_names=names, block_size=block),
        csv.ParseOptions(delimiter=layout.separator, newlines_in_values=has_quotes),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns
    spaces = b" \t\v\f".replace(layout.separator.encode(), b"")
    is_padded = has_quotes or not data.isascii() or any(space in data for space in spaces)
    to_trim = is_padded and not layout.schema.verbatim
    return list(map(pc.utf8_trim_whitespace, columns) if to_trim else columns)


def _first_rows(opening: bytes, separator: str) -> Iterator[Row]:
    lines = enumerate(io.BytesIO(_masked(opening, separator, len(opening))[0]), 1)
    return (_row(number, line, separator.encode()) for number, line in lines)


def _row(number: int, line: bytes, mark: bytes) -> Row:
    is_comment = line.lstrip().startswith(b"#")
    fields = _fields(line.lstrip(b"# \t") if is_comment else line, mark)
    cells = [field.translate(_UNMASK).decode() for field in fields]
    cells = [(c[1:-1].replace('""', '"') if c.startswith('"') else c).strip() for c in cells]
    return Row(number, cells, line.translate(_UNMASK).decode(), is_comment)


def _fields(line: bytes, mark: bytes) -> list[bytes]:
    return line.split() if mark == b" " else line.removesuffix(b"\n").split(mark)


def _masked(data: bytes, separator: str, longest: int) -> tuple[bytes, int]:
    """Return text with standard quotes, masked, and with Unix line ends.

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
        return lead + b'"%b"' % cell.translate(_MASK)

    if b'"' in data:
        ends = rb"%b\r\n" % (rb" \t" if separator == SPACES else separator.encode())
        pad = {SPACES: b"", "\t": b" *+"}.get(separator, rb"[ \t]*+")
        plain = rb'"[^"\s,;|]*+"[%b]' % ends  # It needs no change.
        comment = rb"(?<=[\r\n])[ \t]*+#[^\r\n]*+"
        quoted = rb'"((?:[^"]++|"")*+)"%b(?![^%b])' % (pad, ends)
        unescaped = rb'(?=("(?:[^"\r\n]++|"")*+")?)("[^%b]*+)' % ends  # As in: "B" is right
        cell = rb"(?!%b)(?:%b|%b(?:%b|%b))" % (plain, comment, pad, quoted, unescaped)
        data = re.sub(rb"([%b])%b" % (ends, cell), requote, b"\n" + data)[1:]
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\t", b" ") if separator == SPACES else data, unclosed
