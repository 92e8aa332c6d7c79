"""Tables as people save them: delimited text with or without a header, Excel and Parquet."""

from collections.abc import Sequence

from sealboard.errors import Report, fault
from sealboard.reading import kinds
from sealboard.reading.columns import Codes
from sealboard.reading.delimited import read_delimited
from sealboard.reading.limits import within_memory
from sealboard.reading.schema import Column, Schema, default_layouts
from sealboard.reading.source import Source, with_long_lines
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
    """Read a table from delimited text, an Excel workbook or Parquet.

    The encoding, the separator and the header, which is optional, are found from the content.

    Args:
        source: The file.
        columns: The columns to read. The first is the id.
        report: Where faulty rows are noted, now and when the table converts its cells. A row of
            the wrong width is left out. Call `report.check()` to raise all errors at once.
        layouts: The orders of fields that a file with no header may have, with `""` for a field
            to ignore. By default, the order of `columns`.
        trailing: Ignore fields after those of the widest layout.
        others: Keep the header's other columns, in `Table.others`. In a file with no header that
            is wider than any layout, the fields after the id are kept as "0", "1" and so on.

    Raises:
        SealboardError: The file is no table, has no rows, or lacks a required column.

    Example:
        >>> source = Source("run.csv", b"ID;Confidence\\na1;0,5\\na2;0,25\\n")
        >>> columns = [Column("id"), Column("score", ["confidence"], numeric=True)]
        >>> table = read_table(source, columns, Report())
        >>> table.text("id"), table.numbers("score").tolist()
        (['a1', 'a2'], [0.5, 0.25])
    """
    schema = Schema(columns, layouts or default_layouts(columns), trailing, others)
    table = read_with_schema(source, schema, report)
    for column in columns:
        if column.required and not column.blank:
            table.refuse_empty(column.name, "Fill it in, or remove the row.")
    return table


def read_with_schema(source: Source, schema: Schema, report: Report) -> Table:
    """Do as `read_table`, but allow empty cells."""
    kinds.refuse_foreign(source)
    source = with_long_lines(source) if schema.verbatim else source
    with within_memory(source.name):
        if kinds.is_zip(source.data):
            from sealboard.reading.workbooks import read_workbook

            return read_workbook(source, schema, report)
        if kinds.is_parquet(source.data):
            from sealboard.reading.parquet import read_parquet

            return read_parquet(source, schema, report)
        if kinds.is_json(source.data):
            remedy = f"Write rows of: {schema.describe()}."
            raise fault("this is JSON, not a table", remedy, file=source.name)
        return read_delimited(source, schema, report)
