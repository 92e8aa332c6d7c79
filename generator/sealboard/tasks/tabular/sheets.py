"""Finding the id and the answer in a table, in JSON or in an array, whatever they are called."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sealboard.errors import Report, fault
from sealboard.reading.cells import is_number
from sealboard.reading.columns import Cells
from sealboard.reading.kinds import kind_of
from sealboard.reading.schema import Schema, header_key, is_nameless
from sealboard.reading.sniffing import READ_BY_POSITION
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, Table, read_table
from sealboard.tasks.records import ID_NAMES, ITEM_NOUNS, PLAIN_ID_NAMES
from sealboard.tasks.tabular.records import POSITION, records_table

PREDICTIONS = (
    *("prediction", "predictions", "predicted", "pred", "preds", "y_pred", "y_hat"),
    *("predicted_label", "predicted_class", "predicted_value", "pred_label", "pred_class"),
)
TRUTHS = ("truth", "ground_truth", "gold", "y_true", "true_label", "true", "actual", "expected")
ANSWERS = ("label", "labels", "target", "class", "answer")
BOOKKEEPING = ("usage", "split", "fold", "index", "group")
"""Columns that are never the answer."""

_LIKE_ID = re.compile(r"(?i:.*[ _.-]u?id)|.*[a-z](Id|ID)")
_PLAIN = re.compile(r"[\w./+-]+")
_PLAIN_ASCII = re.compile(r"[A-Za-z0-9_./+-]+")  # Several times as fast.
_NAME = re.compile(r"[^\W\d]{2,20}(?:[ _.-][^\W\d]{1,20}){0,2}")
_NAMES_OF_ANSWERS = re.compile(
    r"(?i)(?:\w+[ _.-])?(?:category|sentiment|polarity|emotion|intent|topic|genre|species|breed"
    r"|language|lang|speaker|tag|pos|type|kind|diagnosis|outcome|result|output|response|caption"
    r"|translation|transcript|transcription|summary|solution|value|reference|hypothesis)"
)
_LEAST_ROWS = 3
_ENOUGH_TO_COUNT = 20


@dataclass(frozen=True)
class Wanted:
    """What messages call a file's answer, and the names that it and the id may have.

    A lone column beside the id is the answer under any name.
    """

    answer: str = ""
    names: Sequence[str] = ()
    id_names: Sequence[str] = ()
    numeric: bool = False
    verbatim: bool = False
    lists: bool = False


def read_sheet(source: Source, wanted: Wanted, report: Report) -> Table:
    """Return a table with the column `id`, the answer if there is one, and all the others.

    Its `header` has the names that the file gives to the id and the answer.
    """
    ids = [*wanted.id_names, *PLAIN_ID_NAMES]
    if kind_of(source) == "table":
        table = _read_delimited(source, wanted, [*ids, *ITEM_NOUNS], report)
    else:
        table = records_table(
            source, wanted.answer, report, verbatim=wanted.verbatim, lists=wanted.lists
        )
    if table.others:
        table = _choose_columns(table, wanted, ids)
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


def _choose_columns(table: Table, wanted: Wanted, ids: Sequence[str]) -> Table:
    """Move the id and the answer from a table's `others` to its `columns`."""
    columns, others = dict(table.columns), dict(table.others)
    id_name = "id"
    if "id" not in columns:
        id_name = _id_name(others, wanted, ids)
        columns["id"] = others.pop(id_name)
    others.pop("", None)
    answer = _answer_name(list(others), wanted) if wanted.answer else None
    if answer is not None:
        columns[wanted.answer] = others.pop(answer)
    return replace(table, columns=columns, others=others, header=[id_name, answer or ""])


def _id_name(columns: Mapping[str, Cells], wanted: Wanted, ids: Sequence[str]) -> str:
    """Return the column that is named as an id, or else the first that could be one."""
    if (named := find_name(columns, ids)) is not None:
        return named
    titled = without(filter(None, columns), wanted.names)
    usual = without(titled, without(titled, ITEM_NOUNS))
    known = without(titled, without(titled, ID_NAMES))
    for name in (*filter(_LIKE_ID.fullmatch, titled), *usual, *titled[:1], *known):
        leaves_an_answer = len(columns) - ("" in columns) > 1 or not wanted.answer
        if leaves_an_answer and _could_be_ids(columns[name].text()):
            return name
    return "" if "" in columns else next(iter(titled or columns))


def _could_be_ids(texts: Sequence[str]) -> bool:
    measured = all(map(is_number, texts)) and not all(map(str.isdigit, texts))
    return 2 * len(set(texts)) > len(texts) and not measured


def _answer_name(header: Sequence[str], wanted: Wanted) -> str | None:
    if (named := find_name(header, wanted.names)) is not None:
        return named
    left = without(header, BOOKKEEPING)
    left = left if len(left) == 1 else without(left, ["category"])
    return left[0] if len(left) == 1 else None


def _read_delimited(source: Source, wanted: Wanted, ids: Sequence[str], report: Report) -> Table:
    """Return a table with `columns` if it has no header, or else with all in `others`."""
    table, names = _read(source, wanted, ids)
    if table.header is None and (first_row := _unnoticed_header(table, report)):
        table, names = _read(source, replace(wanted, names=first_row[1:]), first_row[:1])
    report.errors += table.report.errors
    # Any names will do for the two columns, so the reader's warning of unknown ones is left out.
    report.warnings += [w for w in table.report.warnings if w.code != READ_BY_POSITION]
    if table.header is None:
        others = {POSITION + name: cells for name, cells in table.others.items()}
        return replace(table, others=others, report=report)
    found = {**table.others, **{names[column]: cells for column, cells in table.columns.items()}}
    if is_nameless(table.header[0]) and "" not in found and not find_name(found, PLAIN_ID_NAMES):
        found[""] = _read(source, Wanted(), table.header[:1])[0].columns["id"]
    in_order = {name: found[name] for name in ("", *table.header) if name in found}
    return replace(table, columns={}, others=in_order, report=report)


def _read(source: Source, wanted: Wanted, ids: Sequence[str]) -> tuple[Table, dict[str, str]]:
    """Return a table, and what its header calls the columns that the reader placed."""
    columns = [Column("id", ids, blank=True, verbatim=wanted.verbatim)]
    if wanted.answer:
        columns.append(Column(wanted.answer, wanted.names, required=False, numeric=wanted.numeric))
    layouts = [[column.name for column in columns]]
    trailing = not wanted.answer
    table = read_table(source, columns, Report(), layouts=layouts, trailing=trailing, others=True)
    header = [("" if is_nameless(cell) else cell) for cell in table.header or ()]
    matched = Schema(columns, layouts, trailing, True).match(table.header or ())
    names = {column: header[at] for column, at in matched.items()}
    placed = (cell for cell in header if cell and cell not in (*table.others, *names.values()))
    return table, {c: names[c] if c in names else next(placed, "") for c in table.columns}


def _unnoticed_header(table: Table, report: Report) -> list[str]:
    """Return the first row if it seems a header of unknown words, and warn if that is in doubt."""
    if len(table) < _LEAST_ROWS:
        return []
    columns = [table.text(column) for column in table.columns]
    first, ids = [column[0] for column in columns], columns[0][:100]
    if any(column.count(column[0]) > 1 or is_number(column[0]) for column in columns):
        return []
    numbered = [re.search(r"\d", key) is not None for key in ids]
    if not numbered[0] and all(numbered[1:]):
        return first
    if len(first) == 1 or not all(map(_NAME.fullmatch, first)):
        return []
    if _NAMES_OF_ANSWERS.fullmatch(first[1]):
        return first
    is_header = _first_is_odd_length(ids) or _first_is_odd_class(columns[1])
    reading = "a header, but could be data" if is_header else "data, but could be a header"
    report.warn(
        f"the first row is read as {reading}",
        "Start the file with a header that calls its first column id.",
        file=table.name,
        lines=[int(table.lines[0])],
        examples=first,
        unit=table.unit,
    )
    return first if is_header else []


def _first_is_odd_length(ids: Sequence[str]) -> bool:
    first, *others = map(len, ids)
    return len(others) > _LEAST_ROWS and len(set(others)) == 1 and abs(first - others[0]) > 2


def _first_is_odd_class(answers: Sequence[str]) -> bool:
    """Tell whether all answers but the first are frequent classes."""
    return len(answers) > _ENOUGH_TO_COUNT and min(Counter(answers[1:]).values()) > _LEAST_ROWS
