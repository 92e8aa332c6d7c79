"""Parquet files, as tables of text like any other."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sealboard.errors import Report, fault
from sealboard.reading.columns import from_texts
from sealboard.reading.header import Row
from sealboard.reading.layout import Layout
from sealboard.reading.limits import too_large, too_long
from sealboard.reading.schema import Schema
from sealboard.reading.source import Source
from sealboard.reading.table import Table
from sealboard.reading.text import tidy

_BYTES_PER_VALUE = 8
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def read_parquet(source: Source, schema: Schema, report: Report) -> Table:
    """Read the columns that the task wants. Rows are counted from 1."""
    try:
        file = pq.ParquetFile(pa.BufferReader(source.data))
        _check_declared_size(source, file.metadata)
        index, stored = _named_range(file), file.schema_arrow
        names = [*index, *stored.names]
        layout = Layout(source.name, schema, "", "row")
        layout.place_by_header(Row(0, [tidy(name).strip() for name in names]))
        layout.accept(report)
        wanted = sorted({*layout.positions.values(), *layout.others.values()})
        fields = [stored.field(at - len(index)) for at in wanted if at >= len(index)]
        table = _read_columns(source, fields)
        if table.num_rows != file.metadata.num_rows:
            raise ValueError
        strings = {
            at: _as_text(table[names[at]], schema.verbatim) for at in wanted if at >= len(index)
        }
        strings |= enumerate(from_texts(list(map(str, ids))) for ids in index.values())
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
        remedy = "Copy or write it again, or save it as CSV."
        raise fault("the Parquet file is cut off or damaged", remedy, file=source.name) from None
    return layout.table(np.arange(1, table.num_rows + 1, dtype=np.int32), strings, report)


def _check_declared_size(source: Source, metadata: Any) -> None:
    # Not by column: asking pyarrow for a damaged column's metadata aborts the process.
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    rows = max(metadata.num_rows, sum(abs(group.num_rows) for group in groups))
    unpacked = sum(abs(group.total_byte_size) for group in groups)
    if max(unpacked, rows * metadata.num_columns * _BYTES_PER_VALUE) > source.limits.run_bytes:
        raise too_large(source.name, source.limits)


def _read_columns(source: Source, fields: list[Any]) -> Any:
    if any(pa.types.is_nested(field.type) for field in fields):
        raise fault(
            "a column holds lists or records",
            "Give each value a column of its own, or save the table as JSON Lines.",
            file=source.name,
        )
    names = [field.name for field in fields]
    # Repeated strings stay in their dictionary until their full size is known.
    file = pq.ParquetFile(pa.BufferReader(source.data), read_dictionary=names)
    table = file.read(names, use_threads=False)
    table.validate(full=True)
    total = 0
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type) and chunk.type.value_type in _TEXT_TYPES:
            lengths = pc.binary_length(chunk.dictionary)
            if (pc.max(lengths).as_py() or 0) > source.limits.line_bytes:
                raise too_long(source.name, source.limits)
            total += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    if total > source.limits.run_bytes:
        raise too_large(source.name, source.limits)
    return table


def _named_range(file: Any) -> dict[str, range]:
    """Return an index of evenly spaced ids, which pandas describes instead of storing it."""
    notes = json.loads((file.schema_arrow.metadata or {}).get(b"pandas", "{}"))
    for index in notes.get("index_columns", ()) if isinstance(notes, dict) else ():
        if isinstance(index, dict) and index["name"]:
            rows = file.metadata.num_rows
            ids = range(index["start"], index["stop"], index["step"])[: rows + 1]
            if len(ids) == rows:
                return {str(index["name"]): ids}
    return {}


def _as_text(values: Any, verbatim: bool) -> Any:
    """Return a column as strings, with nulls empty. Unless `verbatim`, they are tidied."""
    strings = values.cast(pa.string())
    if strings.null_count or not pc.all(pc.string_is_ascii(strings)).as_py():
        texts = [text or "" for text in strings.to_pylist()]
        strings = from_texts(texts if verbatim else list(map(tidy, texts)))
    return strings if verbatim else pc.utf8_trim_whitespace(strings)
