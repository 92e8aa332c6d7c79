"""Items: the row of each id in a file, and the public list of ids with categories and groups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sealboard.errors import Report
from sealboard.reading.columns import Indices, from_texts, to_numpy
from sealboard.reading.ids import first_rows
from sealboard.reading.source import Source, once_per_file
from sealboard.reading.tables import Table
from sealboard.tasks.base import Items
from sealboard.tasks.tabular.sheets import Wanted, find_name, read_sheet, write_columns

CATEGORY, GROUP = "category", "group"

_ABSENT = from_texts(["-1"]).cast(pa.int32())[0]


class IdIndex(Mapping[str, int]):
    """The row of each id in a file. `ids` is an Arrow array of distinct strings.

    `find` joins many ids at once. A dictionary is made only if one id is looked up alone.
    """

    def __init__(self, ids: Any, rows: Indices | None = None) -> None:
        self.ids = ids
        self.rows = np.arange(len(ids)) if rows is None else rows

    @classmethod
    def of(cls, ids: Iterable[str]) -> "IdIndex":
        """Return the distinct ones among these ids, numbered as they first appear."""
        return cls(from_texts(list(dict.fromkeys(ids))))

    @classmethod
    def union(cls, indexes: Sequence["IdIndex"]) -> "IdIndex":
        """Return the ids that are in any of these."""
        if len(indexes) == 1:
            return indexes[0]
        return cls(pa.concat_arrays([index.ids for index in indexes]).unique())

    @classmethod
    def read(cls, table: Table, answers: Any) -> "IdIndex":
        """Return the first row of each id of a table.

        An id that is repeated with another `answers[row]` is noted as an error.
        """
        distinct = table.strings("id").unique()
        if len(distinct) == len(table):
            return cls(distinct)
        ids, report, lines = table.text("id"), table.report, table.lines
        rows = first_rows(ids, answers, report, file=table.name, lines=lines, unit=table.unit)
        return cls(distinct, np.array(list(rows.values())))

    def find(self, ids: Any) -> Indices:
        """Return the row of each id in an Arrow array, or -1 for one that is not here."""
        if ids.equals(self.ids):
            return self.rows
        places: Indices = to_numpy(pc.coalesce(pc.index_in(ids, self.ids), _ABSENT))
        return np.append(self.rows, -1)[places]

    @cached_property
    def in_order(self) -> "IdIndex":
        """The same, in an order that tells nothing of the file: by length, so 9 comes before 10."""
        keys = pa.RecordBatch.from_arrays([pc.utf8_length(self.ids), self.ids], ["length", "id"])
        order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
        return IdIndex(self.ids.take(order), self.rows[to_numpy(order)])

    @cached_property
    def texts(self) -> list[str]:
        """The ids, as Python strings."""
        texts: list[str] = self.ids.to_pylist()
        return texts

    @cached_property
    def _row_by_id(self) -> dict[str, int]:
        return dict(zip(self.texts, self.rows.tolist(), strict=True))

    def __getitem__(self, key: str) -> int:
        return self._row_by_id[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class ItemList:
    """The row of each id, and the columns `category` and `group` where the file has them."""

    rows: IdIndex
    columns: Mapping[str, Sequence[str]]

    def select(self, chosen: IdIndex) -> Items:
        """Return these items, which must all be listed. One with no group is a group of its own."""
        ids, rows = chosen.texts, self.rows.find(chosen.ids).tolist() if self.columns else []
        found = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        groups = found.pop(GROUP, None)
        attributes = {name: [cell or "(none)" for cell in cells] for name, cells in found.items()}
        return Items(ids, groups and fill_groups(ids, groups), attributes)


@once_per_file
def read_items(source: Source, id_names: tuple[str, ...] = ()) -> ItemList:
    """Read a list of items."""
    report = Report()
    table = read_sheet(source, Wanted(id_names=id_names), report)
    columns = {name: cells for name in (CATEGORY, GROUP) if (cells := side_column(table, name))}
    rows = IdIndex.read(table, list(zip(*columns.values(), strict=True)) or None)
    report.check()
    return ItemList(rows, columns)


def side_column(table: Table, name: str) -> list[str] | None:
    """Return the cells of a column that is neither the id nor the answer."""
    found = find_name(table.others, [name, f"{name}_id"])
    return None if found is None else table.text(found)


def fill_groups(ids: Sequence[str], groups: Sequence[str]) -> list[str]:
    """Give each item whose group is empty a group of its own."""
    return [group or f" {key}" for key, group in zip(ids, groups, strict=True)]


def write_ids(name: str, indexes: Sequence[IdIndex]) -> Source:
    """Return a list that holds nothing but the ids of these files."""
    return write_columns(name, ["id"], [IdIndex.union(indexes).in_order.texts])
