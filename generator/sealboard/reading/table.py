"""A table that has been read: its columns as text, numbers or codes, and the line of each row."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading import cells
from sealboard.reading.columns import Cells, Codes, Indices

Rows = Sequence[int] | NDArray[Any]
"""Rows by index, or a mask with a flag for each."""


@dataclass(frozen=True)
class Table:
    """What `read_table` returns: columns by name, and the line that each row is on.

    `text`, `verbatim`, `labels`, `numbers` and `integers` each return one column. A cell that
    cannot be converted does not raise, but is noted in `report` with its line. `error` and `warn`
    note a task's own findings in the same way. `len(table)` counts the rows, and
    `"score" in table` tells whether the file has an optional column.

    Example:
        >>> from sealboard.plugin import Column, Report, Source, read_table
        >>> source, report = Source("run.csv", b"a1,7\\na2,-1\\n"), Report()
        >>> table = read_table(source, [Column("id"), Column("age", numeric=True)], report)
        >>> table.error("an age is negative", "Correct it.", table.integers("age") < 0, "age")
        >>> print(report.errors[0])
        run.csv, line 2: an age is negative ('-1'). Correct it.
    """

    name: str
    lines: NDArray[np.int32]
    columns: Mapping[str, Cells] = field(repr=False)
    report: Report = field(repr=False)
    header: Sequence[str] | None = None
    """The header as it is written, if there is one."""
    others: Mapping[str, Cells] = field(default_factory=dict, repr=False)
    """The columns that the task did not name, by their names in the header."""
    separator: str = ""
    unit: str = "line"
    by_position: bool = False
    """Whether the file has no ids, so that its rows were numbered from 0."""
    _noted: dict[str, NDArray[np.bool_]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def text(self, column: str) -> list[str]:
        """Return a column as text, with accents composed and no spaces around its cells."""
        return self._cells(column).text()

    def verbatim(self, column: str) -> list[str]:
        """Return a column exactly as it was written, with only CSV's own quoting undone.

        The table must have been read with `Column(..., verbatim=True)`. Otherwise the original
        spelling was not kept, and this is the same as `text`.
        """
        return self._cells(column).verbatim()

    def strings(self, column: str) -> Any:
        """Return a column as a `pyarrow.ChunkedArray` of strings. A large one is not copied."""
        return self._cells(column).strings()

    def labels(self, column: str) -> list[str]:
        """Return a column of classes or indices, in which `3` and `3.0` are both `3`."""
        return list(self.classes(column))

    def classes(self, column: str) -> Codes:
        """Return the same as `labels`, as a small integer for each distinct label."""
        codes = self.codes(column)
        return codes.renamed([cells.label(_with_point(text)) for text in codes.labels])

    def codes(self, column: str) -> Codes:
        """Return a column as small integers, one for each distinct text."""
        return self._cells(column).codes()

    def numbers(self, column: str) -> NDArray[np.float64]:
        """Return a column of finite numbers. A cell that is not one is an error, and NaN."""
        if (values := self._cells(column).floats()) is not None:
            if self.separator == ";" and cells.may_be_thousands(self._cells(column).head(1000)):
                what = f"a point in {self._title(column)} was read as the decimal mark"
                self.warn(what, "If it marks thousands, leave it out.", values % 1 != 0, column)
            return values
        codes, title = self.codes(column), self._title(column)
        mark = self._decimal_mark(column, codes)
        value = {text: cells.parse(text, mark) for text in codes.labels}
        # An empty cell of a known column has its own error, and so has a comma in doubt.
        told = any(p.code == _empty_code(column) for p in self.report.errors if p.file == self.name)
        wrong = codes.apply(lambda t: value[t] is None and not (cells.is_number(t) if t else told))
        self.error(f"{title} is not a number", "Write it in digits, such as 0.25.", wrong, column)
        endless = codes.apply(lambda text: not math.isfinite(value[text] or 0))
        self.error(f"{title} is NaN or infinite", "Give a finite number.", endless, column)
        return np.where(endless, np.nan, codes.apply(value.get).astype(np.float64))

    def integers(self, column: str) -> NDArray[np.int64]:
        """Return a column of whole numbers. A cell that is not one is an error, and 0."""
        if (values := self._cells(column).integers()) is not None:
            return values
        codes = self.codes(column)
        mark = self._decimal_mark(column, codes)
        parsed = [_whole(text, mark) for text in codes.labels]
        bad = np.array([value is None for value in parsed], bool)[codes.codes]
        what = f"{self._title(column)} is not a whole number"
        self.error(what, "Write it in digits, such as 53.", bad, column)
        return np.array([value or 0 for value in parsed], np.int64)[codes.codes]

    def take(self, rows: Indices) -> "Table":
        """Return the table with only these rows."""
        columns, others = (
            {name: column.take(rows) for name, column in part.items()}
            for part in (self.columns, self.others)
        )
        return replace(self, lines=self.lines[rows], columns=columns, others=others)

    def error(self, what: str, remedy: str, rows: Rows, column: str | None = None) -> None:
        """Note an error in these rows, if there are any, quoting their cells in `column`."""
        self._note(self.report.error, what, remedy, rows, column)

    def warn(self, what: str, remedy: str, rows: Rows, column: str | None = None) -> None:
        """Note a warning on these rows, if there are any, quoting their cells in `column`."""
        self._note(self.report.warn, what, remedy, rows, column)

    def refuse_empty(self, column: str, remedy: str) -> None:
        """Note an error in the rows whose cell in this column is empty."""
        note = partial(self.report.error, code=_empty_code(column))
        self._note(note, f"the {column} is empty", remedy, self._cells(column).blanks(), None)

    def _note(
        self, note: Callable[..., None], what: str, remedy: str, rows: Rows, column: str | None
    ) -> None:
        given = np.asarray(rows)
        chosen = np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp)
        if len(chosen):
            # A row counts once, in however many columns it has the same fault.
            noted = self._noted.setdefault(what, np.zeros(len(self), bool))
            chosen = chosen[~noted[chosen]]
            noted[chosen] = True
        if len(chosen):
            quoted = map(self._cells(column).at, islice(chosen, 100)) if column is not None else ()
            lines, examples = self.lines[chosen].tolist(), filter(None, quoted)
            note(what, remedy, file=self.name, lines=lines, examples=examples, unit=self.unit)

    def _cells(self, column: str) -> Cells:
        return self.columns[column] if column in self.columns else self.others[column]

    def _title(self, column: str) -> str:
        """Return what a message calls a column. It may be published, so it quotes no header."""
        return f"the {column}" if column in self.columns else "a value"

    def _decimal_mark(self, column: str, codes: Codes) -> cells.Mark:
        """Return the column's decimal mark, and say so where it is in doubt."""
        numbers = [text for text in codes.labels if cells.is_number(text)]
        if not any("," in text or text.count(".") > 1 for text in numbers):
            return "."
        title, proven = self._title(column), cells.decimal_marks(numbers)
        remedy = "Write numbers with a decimal point, and nothing between thousands."
        marked = codes.apply(lambda text: "," in text or text.count(".") > 1)
        if len(proven) == 1:
            mark, other = (".", ",") if "." in proven else (",", ".")
            grouped = {text for text in numbers if other in text and mark not in text}
            what = f"{title} was read as having '{other}' between thousands"
            self.warn(what, remedy, codes.apply(grouped.__contains__), column)
            return proven.pop()
        # A lone comma before three digits is in doubt, unless the separator tells.
        if proven or self.separator == "," or any("." in text for text in numbers):
            sign = "comma" if any("," in text for text in numbers) else "point"
            what = f"a {sign} in {title} could mark decimals or thousands"
            self.error(what, remedy, marked, column)
        elif self.separator != ";":
            self.warn(f"{title} was read as having a decimal comma", remedy, marked, column)
        return ","


def _empty_code(column: str) -> str:
    return f"empty-{column.replace(' ', '-')}"


def _with_point(text: str) -> str:
    """Respell a number such as `3,0` or `0,5` with a decimal point."""
    return text.replace(",", ".") if "," in text and re.fullmatch(r"-?\d+,\d\d?", text) else text


def _whole(text: str, mark: cells.Mark) -> int | None:
    value = cells.parse(text, mark)
    if value is None or not abs(value) < 2**63:
        return None
    try:
        exact = Decimal(cells.plain_number(text, mark))
    except ArithmeticError:
        return None
    return int(exact) if exact == exact.to_integral_value() else None
