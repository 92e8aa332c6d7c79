"""Delimited text to Arrow's strings, a block of lines at a time.

Quoted cells are set aside, and then a cell simply ends at each separator and line end. Arrow's CSV
reader would need a second parser beside it: it gives no line numbers, knows no comments or runs of
spaces, and silently drops quotes that a writer did not escape.
"""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sealboard.reading.builder import Part, TableBuilder
from sealboard.reading.columns import Indices, from_bytes
from sealboard.reading.rows import SPACES, Row, Rows
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import SAMPLE, sniff
from sealboard.reading.source import MIB, Source
from sealboard.reading.text import as_utf8, decode, refuse_long_lines, tidy

BLOCK = MIB // 2

_THREADS = 4
_OPENING = re.compile(rb"(?:(?:[ \t]*+(?:#.*+)?\r?\n){0,2000}+.*+\n?){0,%d}+" % (2 * SAMPLE))
_COMMENT = re.compile(rb"\n[ \t]*+#")
_UNTABBED = re.compile(rb"(?m)^[^\t\n]++$")
"""A line that has spaces in place of its tabs."""
_LINE_END = re.compile(rb"\r{0,2}\n|\r")


@dataclass(frozen=True)
class _Block:
    """Whole lines, of which the first has the index `first`, and the quoted cells in them."""

    span: slice
    first: int
    quoted: Sequence[bytes]


@dataclass
class _Text:
    """A text in which a zero byte stands for each of the `quoted` cells, so a line is a row.

    `breaks` has the index of a row once for each line break within its quotes, and `unclosed`
    the index of each row with a quote that is never closed.
    """

    data: bytes
    separator: str
    quoted: list[bytes] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    unclosed: list[int] = field(default_factory=list)

    def blocks(self) -> Iterator[_Block]:
        data, stop, first, used = self.data, -1, 0, 0
        while stop < len(data):
            start, stop = stop + 1, data.find(b"\n", stop + BLOCK) % (len(data) + 1)
            count = data.count(b"\0", start, stop) if self.quoted else 0
            yield _Block(slice(start, stop), first, self.quoted[used : used + count])
            ends = np.frombuffer(data, np.uint8)[start:stop] == ord("\n")
            first, used = first + int(np.count_nonzero(ends)) + 1, used + count

    def split(self, block: _Block, *, several: bool = False) -> Rows:
        """Return a block's rows. With `several`, each is known to have more than one field."""
        data = b"%b\n" % self.data[block.span]
        written, starts = _cells(data, self.separator)
        if several and self.separator == "\t" and (np.diff(starts) == 1).any():
            data = _UNTABBED.sub(lambda line: b"\t".join(line[0].split()), data)
            written, starts = _cells(data, self.separator)
        if block.quoted:
            marks = pc.starts_with(written, "\0")
            written = pc.replace_with_mask(written, marks, from_bytes(block.quoted))
        # As signed numbers, the bytes of all other scripts are below the space too.
        is_bare = np.frombuffer(written.buffers()[2], np.int8).min(initial=127) > ord(" ")
        cells = written if is_bare else pc.utf8_trim_whitespace(written)
        index = np.arange(block.first, block.first + len(starts) - 1, dtype=np.int32)
        lines = (
            index + np.searchsorted(self.breaks, index).astype(np.int32) if self.breaks else index
        )
        comments, unclosed = np.zeros((2, len(index)), bool)
        if b"#" in data:
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            comments[ends.searchsorted([m.start() for m in _COMMENT.finditer(b"\n" + data)])] = True
        if self.unclosed:
            unclosed = np.isin(index, self.unclosed)
        return Rows(lines + 1, starts, cells, written, comments, unclosed)


def read_delimited(source: Source, schema: Schema) -> TableBuilder:
    """Collect the rows of a text file, whatever its encoding and its separator."""
    refuse_long_lines(source)
    data = decode(source, verbatim=True).encode() if schema.verbatim else _unix(as_utf8(source))
    longest = source.limits.line_bytes
    opening = _opening(_unix(data))

    def sample(separator: str) -> tuple[list[Row], list[Row]]:
        text = _set_quotes_aside(opening, separator, longest)
        rows = text.split(_Block(slice(None), 0, text.quoted))
        full = np.flatnonzero(~rows.comments & (rows.filled > 0))[:SAMPLE]
        return list(rows.listed(full)), list(rows.listed(np.flatnonzero(rows.comments)))

    shape = sniff(source.name, opening.decode().split("\n"), schema, sample)
    builder, text = (
        TableBuilder(source, schema, shape),
        _set_quotes_aside(data, shape.separator, longest),
    )

    def select(block: _Block) -> Part:
        return builder.select(text.split(block, several=shape.width > 1))

    if len(text.data) <= BLOCK:
        builder.add(map(select, text.blocks()))
    else:
        with ThreadPoolExecutor(min(_THREADS, pa.cpu_count())) as pool:
            builder.add(pool.map(select, text.blocks()))
    return builder


def _opening(data: bytes) -> bytes:
    """Return enough whole lines to decide a table's shape. A quoted cell may take many."""
    found = _OPENING.match(data)
    end = found.end() if found and b'"' not in found[0] else data.find(b"\n", MIB // 4) + 1
    return tidy(data[: end or None].decode()).encode()


def _set_quotes_aside(data: bytes, separator: str, longest: int) -> _Text:
    text = _Text(data, separator)
    ends = rb"[%b\r\n]" % (rb" \t" if separator == SPACES else re.escape(separator).encode())
    pad = {SPACES: b"", "\t": b" *+"}.get(separator, rb"[ \t]*+")
    comment, rest = rb"(?<=[\r\n])[ \t]*+#[^\r\n]*+", rb"([^\r\n]*+)"
    closed = rb'((?:[^"]++|"")*+)"%b(?=%b|\Z)' % (pad, ends)
    counted, row = 0, -1

    def replace(match: re.Match[bytes]) -> bytes:
        nonlocal counted, row
        lead, cell, stray = match.groups()
        if cell is not None and len(cell) <= longest and b"\n" not in cell and b"\r" not in cell:
            text.quoted.append(cell.replace(b'""', b'"'))
            return lead + b"\0"
        if cell is None and (stray is None or stray.count(b'"') % 2):
            return match[0]  # A comment, or quotes that the writer of this line did not escape.
        row += len(_LINE_END.findall(match.string, counted, match.end(1)))
        counted = match.end()
        text.breaks += [row] * len(_LINE_END.findall(cell or b""))
        if cell is None or len(cell) > longest:
            text.unclosed.append(row)
            return lead + b'"'
        text.quoted.append(cell.replace(b'""', b'"'))
        return lead + b"\0"

    if b'"' in data:
        pattern = rb'(%b)(?:%b|%b"(?:%b|%b))' % (ends, comment, pad, closed, rest)
        data = re.sub(pattern, replace, b"\n" + data)[1:]
    text.data = _unix(data)
    return text


def _unix(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _cells(data: bytes, separator: str) -> tuple[Any, Indices]:
    """Return all cells of some whole lines, and the index at which each line's cells start."""
    if separator == SPACES:
        data = data if data.isascii() else re.sub(r"[^\S\n ]", " ", data.decode()).encode()
        data = data.replace(b"\t", b" ")
    codes = np.frombuffer(data, np.uint8)
    gaps = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
    offsets = np.zeros(len(gaps) + 1, np.int32)
    np.subtract(gaps, np.arange(len(gaps)), out=offsets[1:], casting="unsafe")
    starts = np.flatnonzero(codes[gaps] == ord("\n")) + 1
    if separator == SPACES and len(empty := np.flatnonzero(offsets[1:] == offsets[:-1])):
        offsets, starts = np.delete(offsets, empty), starts - empty.searchsorted(starts)
    text = data.translate(None, f"{separator}\n".encode())
    cells = pa.StringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, text)))
    return cells, np.append(0, starts)
