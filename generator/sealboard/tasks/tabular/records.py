"""Records as a table, so that the same checks serve JSON, arrays and delimited text."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from sealboard.errors import Report, fault
from sealboard.reading.cells import label
from sealboard.reading.columns import Cells, Indices
from sealboard.reading.documents import WrittenFloat
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Source
from sealboard.reading.tables import Table
from sealboard.reading.text import composed, whole_characters
from sealboard.tasks.records import read_records

POSITION = "#"
"""Starts the name of a column that has only a position, as the elements of a list do."""

_MOST_CELLS_PER_BYTE = 4

Column = TypeVar("Column")


class JsonCells(Cells):
    """A column that keeps its JSON `values`, which tell a list from a text that looks like one."""

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__([composed(_list_or_cell(value)) for value in values])
        self.values = values

    def take(self, rows: Indices) -> "JsonCells":
        return JsonCells([self.values[row] for row in rows.tolist()])

    def verbatim(self) -> list[str]:
        return list(map(as_written, self.values))


def records_table(
    source: Source, answer: str, report: Report, *, verbatim: bool = False, lists: bool = False
) -> Table:
    """Read JSON or an array as a table. Records with no id of their own have their position.

    Args:
        answer: The name for the column of bare values, or "" for a file that only lists items.
        verbatim: Keep the values as they were written, in `JsonCells`.
        lists: Keep a list in one cell. Otherwise each element gets a column, as probabilities do.
    """
    records = read_records(source, literal=True, verbatim=verbatim)
    values, ids = records.values, records.ids
    if not values:
        remedy = "Give a value for each id, or a list of records."
        raise fault("the file is empty, or holds no items", remedy, file=source.name)
    # A list of items keeps all its values, so that they can be searched for answers.
    lists = lists or not answer
    cells = JsonCells if verbatim or lists else _plain_cells
    columns: dict[str, Cells] = {"id": Cells(list(ids or map(str, range(len(values)))))}
    others: dict[str, Cells] = {}
    kinds = set(map(type, values)) - {type(None)}
    nested = {dict} if lists else {dict, list}
    if kinds & nested and (kinds <= nested or not answer):
        others = _columns(source, values, lists, cells)
        if ids is None and not all(name.startswith(POSITION) for name in others):
            others = {"": columns.pop("id"), **others}
    elif answer:
        columns[answer] = cells(values)
    elif ids is None and list not in kinds:
        columns["id"] = cells(values)
    else:
        others = by_position([cells(values)])
    lines = records.lines or range(1, len(values) + 1)
    unit = "line" if records.lines else "row" if kind_of(source) == "array" else "record"
    return Table(source.name, np.array(lines, np.int32), columns, report, None, others, ",", unit)


def by_position(columns: Iterable[Column]) -> dict[str, Column]:
    """Name columns by their position."""
    return {f"{POSITION}{index}": column for index, column in enumerate(columns)}


def as_cell(value: Any) -> str:
    """Return a JSON value as a table would hold it. What no cell can hold is empty."""
    if value is None or isinstance(value, dict | list):
        return ""
    return value.strip() if isinstance(value, str) else label(value)


def as_written(value: Any) -> str:
    """Return a JSON string without its quotes, null as "", and any other value as JSON."""
    if isinstance(value, WrittenFloat):
        return value.spelling
    if isinstance(value, str):
        return whole_characters(value)
    return "" if value is None else json.dumps(value)


def _plain_cells(values: Sequence[Any]) -> Cells:
    return Cells(list(map(as_cell, values)))


def _list_or_cell(value: Any) -> str:
    return json.dumps(value) if isinstance(value, list) else as_cell(value)


def _columns(
    source: Source, values: Sequence[Any], lists: bool, cells: Callable[[Sequence[Any]], Cells]
) -> dict[str, Cells]:
    """Return a column for each field. With `lists`, those of lists come last, as they are no ids.

    A field that is plain in one record has a cell in all, so that a stray list is not overlooked.
    """
    records = [_fields(value, lists) for value in values]
    fields = dict.fromkeys((n, type(cell)) for record in records for n, cell in record.items())
    names = dict.fromkeys(name for name, kind in fields if kind not in (dict, list))
    if lists:
        names |= dict.fromkeys(name for name, kind in fields if kind is list)
    if not names or len(names) * len(records) > _MOST_CELLS_PER_BYTE * len(source.data):
        remedy = "Give each record the same fields."
        raise fault("the records have no fields in common", remedy, file=source.name)
    return {name: cells([record.get(name) for record in records]) for name in names}


def _fields(value: Any, lists: bool) -> dict[str, Any]:
    """Return a record's fields, with the parts of one that holds probabilities spread out."""
    if isinstance(value, list):
        return by_position(value)
    if not isinstance(value, dict):
        return {}
    fields = value
    for name, inner in value.items():
        nested = isinstance(inner, dict) or (isinstance(inner, list) and not lists)
        if nested and name.lower().startswith(("prob", "pred", "score")):
            fields = _fields(inner, lists) | fields
    return fields
