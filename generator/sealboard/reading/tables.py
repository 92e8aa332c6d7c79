"""Tables as people save them: delimited text with or without a header, Excel and Parquet."""

from collections.abc import Sequence
from dataclasses import replace

from sealboard.errors import Report, fault
from sealboard.reading import kinds
from sealboard.reading.builder import TableBuilder
from sealboard.reading.columns import Codes
from sealboard.reading.delimited import read_delimited
from sealboard.reading.limits import within_memory
from sealboard.reading.schema import Column, Schema, default_layouts
from sealboard.reading.source import Source
from sealboard.reading.table import Table

__all__ = ["Codes", "Column", "Table", "read_table"]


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
        table = _collect(source, schema).table(report)
    for column in columns:
        if column.required and not column.blank:
            table.refuse_empty(column.name, "Fill it in, or remove the row.")
    return table


def _collect(source: Source, schema: Schema) -> TableBuilder:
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
    return read_delimited(source, schema)
