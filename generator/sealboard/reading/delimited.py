"""Delimited text, a block of lines at a time.

pyarrow splits the regular blocks, in which every line is simply a full row. A block with a
comment, a ragged row or anything else that needs a rule or a message is split by `rows`. A block
counts as regular only where both would give the same cells.
"""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sealboard.reading.builder import TableBuilder
from sealboard.reading.columns import Cells
from sealboard.reading.rows import SPACES, split_verbatim
from sealboard.reading.schema import Schema
from sealboard.reading.sniffing import SNIFFED_LINES, Shape, sniff
from sealboard.reading.source import MIB, Source
from sealboard.reading.text import as_utf8, refuse_long_lines, tidy, written_lines

BLOCK = 2 * MIB

_CACHED = 100_000  # Arrays of this size stay in the cache, which makes the checks 3 times faster.
_THREADS = 4
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]")


def read_delimited(source: Source, schema: Schema) -> TableBuilder:
    """Collect the rows of a text file, whatever its encoding and its separator."""
    refuse_long_lines(source)
    data = as_utf8(source)
    opening = data if len(data) <= BLOCK else data[: _after_lines(data, SNIFFED_LINES)]
    shape = sniff(source, _lines(opening), schema)
    builder = TableBuilder(source, schema, shape)
    if not _read_blocks(builder, data):
        builder = TableBuilder(source, schema, shape)
        builder.keep(*builder.split(_lines(data)))
    if schema.verbatim:
        lines = ["", *written_lines(source)]
        builder.keep_verbatim(lambda a, b: split_verbatim("".join(lines[a:b]), shape.separator))
    return builder


def _read_blocks(builder: TableBuilder, data: bytes) -> bool:
    """Give the builder all rows, or return False if a quoted cell may span two blocks."""
    shape, wanted = builder.shape, builder.wanted
    head, *body = _blocks(data, _after_lines(data, shape.header_line))
    split = partial(_split_regular, data, shape, wanted)
    if len(body) > 1:
        with ThreadPoolExecutor(min(_THREADS, pa.cpu_count())) as pool:
            regular = list(pool.map(split, body))
    else:
        regular = list(map(split, body))
    line_numbers, first = [np.empty(0, np.int32)], 1
    chunks: dict[int, list[Any]] = {at: [] for at in wanted}
    for block, columns in zip([head, *body], [None, *regular], strict=True):
        if columns:
            numbers = np.arange(first, first + len(columns[0]), dtype=np.int32)
            first += len(numbers)
        else:
            lines, known = _lines(data[block]), len(builder.ragged)
            numbers, cells = builder.split(lines, first)
            if not all(row for _, row in builder.ragged[known:]):
                return False
            columns = [cells[at].strings() for at in cells]
            first += len(lines) - 1
        if len(numbers):
            line_numbers.append(numbers)
            for at, column in zip(wanted, columns, strict=True):
                chunks[at] += column.chunks
    cells = {at: Cells(pa.chunked_array(parts, pa.string())) for at, parts in chunks.items()}
    builder.keep(np.concatenate(line_numbers), cells)
    return True


def _after_lines(data: bytes, count: int) -> int:
    """Return the offset at which the first `count` lines end."""
    end = 0
    for _ in range(count):
        end = data.find(b"\n", end) + 1 or len(data)
    return end


def _blocks(data: bytes, stop: int) -> Iterator[slice]:
    """Yield whole lines: those up to `stop`, and then about a block of them at a time."""
    yield slice(0, stop)
    while stop < len(data):
        start, stop = stop, data.find(b"\n", stop + BLOCK) + 1 or len(data)
        yield slice(start, stop)


def _lines(block: bytes) -> list[str]:
    return tidy(block.decode()).split("\n")


def _split_regular(data: bytes, shape: Shape, wanted: list[int], span: slice) -> list[Any] | None:
    """Return a block's wanted columns, or None if it is not regular."""
    block, separator = data[span], shape.separator.encode()
    if not wanted or (not block.isascii() and _WIDE_SPACE.search(block.decode())):
        return None
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n")
    if shape.separator == SPACES and b"\t" in block:
        block = block.replace(b"\t", b" ")
    if not block.endswith(b"\n"):
        block += b"\n"
    if b'"' in block:
        if not _quotes_are_needless(block, separator):
            return None
        block = block.replace(b'"', b"")
    if not _is_unpadded(block, separator):
        block = _without_padding(block, separator)
        if not _is_unpadded(block, separator):
            return None
    if b"#" in block and _starts_a_line(b"#", block):
        return None
    if shape.header and _starts_a_line(f"{shape.separator.join(shape.header)}\n".encode(), block):
        return None
    return _parse(block, shape, wanted)


def _starts_a_line(text: bytes, block: bytes) -> bool:
    return block.startswith(text) or b"\n" + text in block


def _quotes_are_needless(block: bytes, separator: bytes) -> bool:
    """Tell whether all quotes stand around whole cells that could do without, as R writes them."""
    ends = re.escape(separator) + b"\n"
    cell = rb'(?<![^%b])"[^"%b]++"(?=[%b])' % (ends, ends, ends)
    return re.fullmatch(rb'(?:[^"]*+%b)*+[^"]*+' % cell, block) is not None


def _is_unpadded(block: bytes, separator: bytes) -> bool:
    """Tell whether a block has no empty or padded cell, and no stray control character."""
    everything = np.frombuffer(block, np.uint8)
    for start in range(0, len(block), _CACHED):
        codes = everything[start : start + _CACHED + 1]
        gaps = codes <= ord(" ")
        if separator > b" ":
            gaps |= codes == ord(separator)
        controls = np.count_nonzero(codes < ord(" ")) - np.count_nonzero(codes == ord("\n"))
        if separator == b"\t":
            controls -= np.count_nonzero(codes == ord("\t"))
        if controls or (gaps[0] and not start) or np.count_nonzero(gaps[1:] & gaps[:-1]):
            return False
    return True


def _without_padding(block: bytes, separator: bytes) -> bytes:
    """Remove the usual padding: spaces after a separator, and at the end of a line."""
    for padded, plain in ((separator + b" ", separator), (b" \n", b"\n")):
        for _ in range(8):
            if padded in block:
                block = block.replace(padded, plain)
    return block


def _parse(block: bytes, shape: Shape, wanted: Sequence[int]) -> list[Any] | None:
    names = [str(at) for at in range(shape.width)]
    kept = [names[at] for at in wanted]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=shape.separator, quote_char=False),
            csv.ConvertOptions(
                include_columns=kept,
                column_types=dict.fromkeys(kept, pa.string()),
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)
