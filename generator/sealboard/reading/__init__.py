"""Bytes to tables: the only part that knows encodings, separators, archives and size limits.

`files` turns a path into `Source`s, and `kinds` tells which reader each is for: `documents` for
JSON, `arrays` for NumPy, or `tables`.

`tables.read_table` hands a file to `delimited`, `workbooks` or `parquet`. They find its columns
with `sniffing`, and give `rows.Rows` to a `builder.TableBuilder`. The `table.Table` that it
builds holds each column as `columns.Cells`.
"""
