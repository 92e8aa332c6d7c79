"""Tables as people save them: delimited text with or without a header, Excel and Parquet."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from sealboard.errors import Report, fault
from sealboard.reading import kinds
from sealboard.reading.columns import Codes
from sealboard.reading.gathering import Gatherer
from sealboard.reading.limits import within_memory
from sealboard.reading.rows import split_verbatim
from sealboard.reading.schema import Column, Schema, default_layouts
from sealboard.reading.shapes import sniff
from sealboard.reading.source import MIB, Source
from sealboard.reading.table import Table, empty
from sealboard.reading.text import decode, refuse_long_lines, written_lines

__all__ = ["Codes", "Column", "Table", "read_table"]

LARGE = 8 * MIB
"""From this size on, pyarrow is worth its import. Once imported, it pays sooner."""


def read_table(
    source: Source,
    columns: Sequence[Column],
    report: Report,
    *,
    layouts: Sequence[Sequence[str]] = (),
    trailing: bool = False,
    others: bool = False,
) -> Table:
    """Read a table. A faulty row is noted in `report` and left out; an unreadable file raises.

    `columns[0]` is the id. `layouts` are the orders of fields that a file with no header may have,
    with `""` for a field to ignore; by default, the columns' own. With `trailing`, fields after
    the widest layout are ignored. With `others`, the header's other columns are kept; so are the
    fields after the id, as "0", "1" and so on, in a file with no header that is wider than that.
    """
    schema = Schema(columns, layouts or default_layouts(columns), trailing, others)
    if schema.verbatim:
        source = replace(source, limits=replace(source.limits, line_bytes=source.limits.run_bytes))
    with within_memory(source.name):
        table = _gather(source, schema).table(report)
    for column in columns:
        if column.required and not column.blank:
            blanks = table.columns[column.name].blanks()
            table.error(empty(column.name), "Fill it in, or remove the row.", blanks)
    return table


def _gather(source: Source, schema: Schema) -> Gatherer:
    kinds.refuse_foreign(source)
    if kinds.is_zip(source.data):
        from sealboard.reading.workbooks import read_workbook

        return read_workbook(source, schema)
    if kinds.is_parquet(source.data):
        from sealboard.reading.parquet import read_parquet

        return read_parquet(source, schema)
    if kinds.is_json(source.data):
        remedy = f"Write rows of: {schema.describe()}."
        raise fault("this is JSON, not a table", remedy, file=source.name)
    refuse_long_lines(source)
    large = len(source.data) >= (LARGE // 8 if "pyarrow" in sys.modules else LARGE)
    if large and not schema.verbatim:
        from sealboard.reading.large import read_large

        if gathered := read_large(source, schema):
            return gathered
    lines = decode(source).split("\n")
    gathered = Gatherer(source, schema, sniff(source, lines, schema))
    gathered.keep(*gathered.split(lines))
    if schema.verbatim:
        written, separator = ["", *written_lines(source)], gathered.shape.separator
        gathered.keep_verbatim(lambda a, b: split_verbatim("".join(written[a:b]), separator))
    return gathered
