"""Bytes to tables: the only part that knows encodings, separators, archives and size limits.

`files` turns a path into `Source`s, and `kinds` tells which reader each is for: `documents` for
JSON, `arrays` for NumPy, or `tables`.

`tables.read_table` hands a file to `delimited`, `workbooks` or `parquet`. They find its `header`
and its `layout`, and return a `table.Table`, which holds each column as `columns.Cells`.
"""
