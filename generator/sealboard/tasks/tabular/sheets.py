"""Finding the id and the answer in a table, in JSON or in an array, whatever they are called."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sealboard.errors import Report, fault
from sealboard.reading.cells import is_number, number
from sealboard.reading.columns import Cells
from sealboard.reading.ids import positions
from sealboard.reading.kinds import kind_of
from sealboard.reading.layout import SAMPLE
from sealboard.reading.schema import Schema, header_key
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, Table, read_with_schema
from sealboard.tasks.records import ID_NAMES, ITEM_NOUNS, PLAIN_ID_NAMES
from sealboard.tasks.tabular.records import by_position, records_table

PREDICTIONS = (
    *("prediction", "predictions", "predicted", "pred", "preds", "y_pred", "y_hat"),
    *("predicted_label", "predicted_class", "predicted_value", "pred_label", "pred_class"),
)
TRUTHS = ("truth", "ground_truth", "gold", "y_true", "true_label", "true", "actual", "expected")
ANSWERS = ("label", "labels", "target", "class", "answer")
_SPLITS = ("usage", "split", "fold", "is_public", "is_private")
BOOKKEEPING = (*_SPLITS, "index", "group")
"""Columns that are never the answer."""

_REMARKS = ("remark", "remarks", "note", "notes", "comment", "comments")
_LIKE_ID = re.compile(r"(?i:.*[ _.-]u?id)|.*[a-z](Id|ID)")
_PLAIN = re.compile(r"[\w./+-]+")
_PLAIN_ASCII = re.compile(r"[A-Za-z0-9_./+-]+")  # Several times as fast.


@dataclass(frozen=True)
class Wanted:
    """What messages call a file's answer, and the names that it and the id may have.

    A lone column beside the id is the answer under any name. With `by_position`, a file may have
    answers alone, and their ids are then 0, 1, 2 and so on.
    """

    answer: str = ""
    names: Sequence[str] = ()
    id_names: Sequence[str] = ()
    numeric: bool = False
    verbatim: bool = False
    by_position: bool = False
    lists: bool = False


def read_sheet(
    source: Source, wanted: Wanted, report: Report, known: Container[str] | None = None
) -> Table:
    """Return a table with the column `id`, the answer if there is one, and all the others.

    Its `header` has the names that the file gives to the id and the answer. `known` are the
    ids that it is expected to have.
    """
    ids = [*wanted.id_names, *PLAIN_ID_NAMES]
    if kind_of(source) == "table":
        table = _read_table(source, wanted, [*ids, *ITEM_NOUNS], report, known)
    else:
        table = records_table(
            source, wanted.answer, report, verbatim=wanted.verbatim, lists=wanted.lists
        )
    if table.others:
        table = _choose_columns(table, wanted, ids)
    table = table if "id" in table else _numbered(table)
    table.refuse_empty("id", "Fill it in, or remove the row.")
    return table


def require_answer(table: Table, wanted: Wanted, remedy: str) -> None:
    """Refuse a table in which no column is plainly the answer."""
    if wanted.answer not in table:
        what = f"it is not clear which column is the {wanted.answer}"
        raise fault(what, remedy, file=table.name, examples=list(table.others))


def find_name(header: Iterable[str], names: Iterable[str]) -> str | None:
    """Return the header's spelling of the first of these names that it has."""
    keys = {header_key(cell): cell for cell in header}
    return next((keys[key] for key in map(header_key, names) if key and key in keys), None)


def without(header: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return the header's cells that are none of these names."""
    unwanted = set(map(header_key, names))
    return [cell for cell in header if header_key(cell) not in unwanted]


def write_sheet(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Source:
    """Return a CSV file that reads back as exactly these cells."""
    return write_columns(name, header, list(zip(*rows, strict=True)))


def write_columns(name: str, header: Sequence[str], columns: Sequence[Sequence[str]]) -> Source:
    """Do as `write_sheet`, given the cells by column."""
    plain = all(all(cells) and _PLAIN_ASCII.fullmatch("".join(cells)) for cells in columns)
    lines = map(",".join if plain else _csv_line, zip(*columns, strict=True))
    return Source(name, "\n".join([_csv_line(header), *lines, ""]).encode())


def _csv_line(cells: Sequence[str]) -> str:
    if all(map(_PLAIN.fullmatch, cells)):
        return ",".join(cells)
    return ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)


def _numbered(table: Table) -> Table:
    columns = {"id": Cells(positions(len(table))), **table.columns}
    return replace(table, columns=columns, by_position=True)


def _choose_columns(table: Table, wanted: Wanted, ids: Sequence[str]) -> Table:
    """Move the id and the answer from a table's `others` to its `columns`."""
    columns, others = dict(table.columns), dict(table.others)
    id_name = "id"
    if "id" not in columns and (found := _id_name(others, wanted, ids)) is not None:
        id_name, columns["id"] = found, others.pop(found)
    others.pop("", None)
    answer = _answer_name(others, wanted) if wanted.answer else None
    if answer is not None:
        columns[wanted.answer] = others.pop(answer)
    return replace(table, columns=columns, others=others, header=[id_name, answer or ""])


def _id_name(columns: Mapping[str, Cells], wanted: Wanted, ids: Sequence[str]) -> str | None:
    """Return the column that is named as an id, or else the first that could be one."""
    if (named := find_name(columns, ids)) is not None:
        return named
    titled = without(filter(None, columns), [*wanted.names, *["category"] * ("" in columns)])
    usual = without(titled, without(titled, ITEM_NOUNS))
    known = without(titled, without(titled, ID_NAMES))
    substantial = without(filter(None, columns), _SPLITS)
    for name in (*filter(_LIKE_ID.fullmatch, titled), *usual, *titled[:1], *known):
        leaves_an_answer = len(substantial) > 1 or not wanted.answer
        if leaves_an_answer and _could_be_ids(columns[name].text()):
            return name
    if "" in columns:
        return ""
    answers_alone = len(substantial) == 1 or _are_shares([columns[name] for name in substantial])
    return None if wanted.by_position and answers_alone else next(iter(titled or columns))


def _are_shares(columns: Sequence[Cells]) -> bool:
    """Tell whether the first rows each sum to 1, as probabilities and one-hot classes do."""
    rows = list(zip(*(map(number, cells.head(SAMPLE)) for cells in columns), strict=True))
    return bool(rows) and all(None not in r and abs(sum(filter(None, r)) - 1) < 0.05 for r in rows)


def _could_be_ids(texts: Sequence[str]) -> bool:
    measured = all(map(is_number, texts)) and not all(map(str.isdigit, texts))
    return 2 * len(set(texts)) > len(texts) and not measured


def _answer_name(header: Mapping[str, Cells], wanted: Wanted) -> str | None:
    if (named := find_name(header, wanted.names)) is not None:
        return named
    left = without(header, BOOKKEEPING)
    for unlikely in (_REMARKS, ["category"]):
        left = left if len(left) == 1 else without(left, unlikely)
    if wanted.numeric and len(left) > 1:
        left = [name for name in left if any(map(is_number, header[name].head(SAMPLE)))]
    return left[0] if len(left) == 1 else None


def _read_table(
    source: Source, wanted: Wanted, ids: Sequence[str], report: Report, known: Container[str] | None
) -> Table:
    """Return a table with `columns` if it has no header, or else with all in `others`."""
    columns = [Column("id", ids, verbatim=wanted.verbatim)]
    if wanted.answer:
        columns.append(Column(wanted.answer, wanted.names, required=False, numeric=wanted.numeric))
    layouts = [[column.name for column in columns], *[[wanted.answer]] * wanted.by_position]
    schema = Schema(columns, layouts, not wanted.answer, True, any_names=True, known_ids=known)
    table = read_with_schema(source, schema, report)
    if table.header:
        return table
    cells = [*table.columns.values(), *table.others.values()]
    if wanted.by_position and len(cells) > 1 and len(table) > 2 and _are_shares(cells):
        return _numbered(replace(table, columns={}, others=by_position(cells)))
    return replace(table, others=by_position(table.others.values()))
