"""Delimited text, which Arrow splits into lines and cells, a block at a time.

Arrow's CSV reader would not do: it gives no line numbers, knows no comments or runs of spaces,
and silently drops quotes that a writer did not escape. So quoted cells are set aside first.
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
from sealboard.reading.columns import from_bytes, to_numpy
from sealboard.reading.rows import SPACES, Row, Rows
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import SAMPLE, sniff
from sealboard.reading.source import MIB, Source
from sealboard.reading.text import as_utf8, decode, refuse_long_lines, tidy

BLOCK = MIB

_THREADS = 4
_OPENING = re.compile(rb"(?:(?:[ \t]*+(?:#.*+)?\r?\n){0,2000}+.*+\n?){0,%d}+" % (2 * SAMPLE))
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
            first, used = first + data.count(b"\n", start, stop) + 1, used + count

    def split(self, block: _Block, *, several: bool = False) -> Rows:
        """Return a block's rows. With `several`, each is known to have more than one field."""
        data = self.data[block.span]
        trim, words = pc.utf8_trim_whitespace, pc.utf8_split_whitespace
        if data.isascii() and not block.quoted:
            trim, words = pc.ascii_trim_whitespace, pc.ascii_split_whitespace
        lines = pc.split_pattern(from_bytes([data]), "\n").values
        bare = trim(lines)
        if several and self.separator == "\t":  # A line with no tab may have spaces instead.
            tabbed = pc.match_substring(lines, "\t")
            if not pc.all(pc.or_(tabbed, pc.invert(pc.binary_length(bare).cast("bool")))).as_py():
                lines = pc.if_else(tabbed, lines, pc.replace_substring_regex(bare, " +", "\t"))
        rows = words(bare) if self.separator == SPACES else pc.split_pattern(lines, self.separator)
        written = rows.values
        if block.quoted:
            marks = pc.starts_with(written, "\0")
            written = pc.replace_with_mask(written, marks, from_bytes(block.quoted))
        cells = written if self.separator == SPACES and not block.quoted else trim(written)
        index = np.arange(block.first, block.first + len(lines), dtype=np.int32)
        numbers = index + 1 + np.searchsorted(self.breaks, index).astype(np.int32)
        comments, unclosed = _flags(pc.starts_with(bare, "#")), np.isin(index, self.unclosed)
        return Rows(numbers, to_numpy(rows.offsets), cells, written, comments, unclosed)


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


def _flags(booleans: Any) -> Any:
    return to_numpy(booleans.cast("uint8")).view(bool)
