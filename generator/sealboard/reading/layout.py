"""A table's layout: the separator that fits its first rows best, and the place of each column."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import SHOWN, Report
from sealboard.reading.cells import is_number
from sealboard.reading.columns import Cells
from sealboard.reading.header import Row, cells_of, find_header
from sealboard.reading.schema import Schema, header_key, is_nameless
from sealboard.reading.table import Table

COMMENT_LIKE_A_ROW = "comment-like-a-row"
"""The code of the warning that a comment could be a row whose id starts with #."""

SAMPLE = 60
"""How many rows decide a table's layout."""

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_MOST_RAGGED = 100_000


@dataclass
class Layout:
    """One way to read a table.

    Attributes:
        positions: The place in a row of each of the schema's columns. `others` has the rest.
        named: How many of the schema's columns the header names.
        fit: The share of the first rows that agree with this layout.
        splits: Whether the separator splits most rows, even if only their first field is read.
        notes: What to tell the user if this layout is chosen.
        ragged: How many rows of each wrong width were found.
    """

    file: str
    schema: Schema
    separator: str
    unit: str = "line"
    header: Sequence[str] = ()
    header_line: int = 0
    width: int = 0
    positions: dict[str, int] = field(default_factory=dict)
    others: dict[str, int] = field(default_factory=dict)
    named: int = 0
    fit: float = 0.0
    splits: bool = False
    notes: Report = field(default_factory=Report)
    ragged: Counter[int] = field(default_factory=Counter)

    def fits(self, cells: Sequence[str | bytes]) -> bool:
        """Tell whether a row has every column, and after them nothing that could matter."""
        if len(cells) <= self.width:
            return len(cells) == self.width
        return not any(cells[max(self.width, len(self.header)) :]) or (
            self.schema.trailing
            and self.width >= self.schema.widest
            and (not self.header or self.separator == SPACES)
            # One more field may be the other half of 0,5.
            and not (self.separator == "," and self.schema.numeric)
        )

    def accept(self, report: Report) -> None:
        """Settle on this layout: raise its errors, or else pass on its warnings."""
        self.notes.check()
        report.warnings += self.notes.warnings
        if not self.header and not self.positions:  # Its rows are then reported as ragged.
            self.place_by_width([Row(0, ["?"] * self.schema.widest)])

    def admits(self, row: Row, report: Report) -> bool:
        """Tell whether a row below the header is data. If it could be meant so, report it."""
        if row.is_comment and len(row.cells) == self.width and row.text.lstrip()[1:2].isalnum():
            report.warn(
                "a line that starts with # was passed over as a comment, but could be a row",
                "Put an id that starts with # in quotes, and a space after a comment's #.",
                file=self.file,
                lines=[row.number],
                code=COMMENT_LIKE_A_ROW,
            )
        if row.is_comment or not any(row.cells):
            return False
        if not self.fits(row.cells):
            self._note_ragged(row, report)
            return False
        return row.cells[: self.width] != self.header[: self.width]  # Joined files repeat it.

    def table(self, lines: NDArray[np.int32], strings: Any, report: Report) -> Table:
        """Return the table. `strings[at]` is an Arrow array of the cells at that place in a row."""
        if not len(lines):
            if not self.ragged:
                remedy = (
                    "Check that it was written in full. Put an id that starts with # in quotes."
                )
                report.error("the table is empty: it has no rows of data", remedy, file=self.file)
            report.check()
        cells = Cells.as_written if self.schema.verbatim else Cells
        columns, others = (
            {name: cells(strings[at]) for name, at in part.items()}
            for part in (self.positions, self.others)
        )
        header = self.header or None
        return Table(self.file, lines, columns, report, header, others, self.separator, self.unit)

    def place_by_width(self, rows: Sequence[Row]) -> None:
        """Find the columns of a table with no header."""
        schema = self.schema
        widths = Counter(len(r.cells) if schema.layout(len(r.cells)) else r.width for r in rows)
        usual = max(widths, key=widths.__getitem__, default=1)
        known = (w for w, n in widths.most_common() if schema.layout(w) and 4 * n >= widths[usual])
        self.width = next(known, usual)
        if order := schema.layout(self.width):
            self.width, self.positions = len(order), _places(order, range(len(order)))
        elif schema.others and self.width > schema.widest and len(schema.required) == 1:
            self.positions = {schema.required[0]: 0}
            self.others = {str(at): at + 1 for at in range(self.width - 1)}

    def place_by_header(self, row: Row) -> None:
        """Find the columns in a header: by name, and those with unknown names by position."""
        schema, header = self.schema, row.cells[: row.width]
        self.header, self.header_line, self.width = row.cells, row.number, row.width
        found, titled = schema.match(header), [cell for cell in header if not is_nameless(cell)]
        self.named, keys = len(found), Counter(map(header_key, titled))
        where: Any = {"file": self.file, "lines": [row.number] if row.number else []}
        twice = [header[at] for at in found.values() if keys[header_key(header[at])] > 1]
        twice += [name for name, count in Counter(titled).items() if schema.others and count > 1]
        if twice:
            what, remedy = "two columns have the same name", "Remove or rename one."
            self.notes.error(what, remedy, examples=twice, **where)
        if schema.any_names:
            # The first nameless column may be an index of ids. Parquet has it last.
            index = [at for at, cell in enumerate(header) if is_nameless(cell) and (cell or not at)]
            self.others = {"": index[0]} if index else {}
        elif (placed := _by_position(header, found, schema)) is None:
            lacking = ", ".join(column for column in schema.required if column not in found)
            remedy = f"Name the columns {', '.join(schema.required)}."
            self.notes.error(
                f"the header has no column for: {lacking}", remedy, examples=header, **where
            )
        else:
            self.positions = placed
            guessed = [header[at] for column, at in placed.items() if column not in found]
            if guessed and (not found or (len(titled) > 2 and not schema.others)):
                what = "this was taken for a header, and its unknown columns were read by position"
                remedy = f"To be sure, name them {', '.join(placed)}."
                self.notes.warn(what, remedy, examples=guessed, **where)
        for at, cell in enumerate(header if schema.others else ()):
            if not is_nameless(cell) and at not in self.positions.values():
                self.others[cell] = at

    def _note_ragged(self, row: Row, report: Report) -> None:
        schema, found, is_sure = self.schema, len(row.cells), self.header or self.fit
        widths = [self.width] if is_sure else sorted(set(map(len, schema.layouts)))
        what = f"expected {' or '.join(map(str, widths))} field{'s' * (widths != [1])}, found "
        self.ragged[found] += 1
        what += str(found) if found in islice(self.ragged, SHOWN) else "more or fewer"
        fields = "one value for each column of the header" if self.header else schema.describe()
        remedy = f"Give each row {fields}."
        if self.separator != SPACES:
            remedy += " Put a value that holds the separator in quotes."
        if row.number == 1:
            remedy += " Start a title or a comment with #."
        if is_sure and found < self.width and not row.text.endswith("\n"):
            what, remedy = f"{what}: the file seems cut off", "Copy or write it again."
        where: Any = {"file": self.file, "lines": [row.number], "unit": self.unit}
        report.error(what, remedy, examples=[row.text.strip()], **where)
        if self.ragged.total() == _MOST_RAGGED:
            report.check()


def find_layout(
    file: str, schema: Schema, text: str, split: Callable[[str], Iterator[Row]]
) -> Layout:
    """Return the layout that fits the opening of a text best. `split` takes it at a separator."""
    lines = list(islice((line for line in text.split("\n") if line.strip()[:1] not in "#"), SAMPLE))
    layouts = [arrange(Layout(file, schema, mark), split(mark)) for mark in _separators(lines)]
    commas = next(layout for layout in layouts if layout.separator == ",")
    found = [layout for layout in layouts if _separates(layout, commas, lines)]
    best = max(found or [commas], key=lambda layout: (layout.fit >= 0.5, layout.named, layout.fit))
    spaces_fit = any(layout.separator == SPACES and layout.fit >= best.fit for layout in found)
    with_commas = [word for line in lines for word in line.split() if "," in word.strip(",")]
    are_numbers = with_commas and all(map(is_number, with_commas))
    # One number a line, as in 0,5: what would be ids then repeats.
    repeat = 3 * len({line.partition(",")[0] for line in lines}) <= len(lines)
    one_fits = repeat and set(schema.layout(1) or ()) & set(schema.numeric)
    if best is commas and not best.header and (spaces_fit or one_fits) and are_numbers:
        what = "the commas could be separators or decimal marks"  # As in: a 0,5
        remedy = "Write numbers with a decimal point, or add a header if the commas separate."
        best.notes.error(what, remedy, file=file, examples=with_commas[:1])
    return best


def arrange(layout: Layout, split: Iterator[Row]) -> Layout:
    """Fill in a layout's header, columns and fit, from a table's rows and comments."""
    schema, comments, split = layout.schema, [], (row for row in split if any(row.cells))
    while (first := next(split, None)) and first.is_comment:
        comments.append(first)
    more = (row for row in split if not row.is_comment)
    rows = [first, *islice(more, SAMPLE - 1)] if first else []
    header, doubt = find_header(rows, more, schema)
    layout.notes.warnings += [replace(doubt, file=layout.file)] if doubt else []
    header = header or (first and _commented_header(comments, first, layout))
    body = [row for row in rows if not header or row.number > header.number]
    if header:
        layout.place_by_header(_with_row_names(header, body))
        _note_title([row for row in rows if row.number < header.number], body, layout)
    else:
        layout.place_by_width(body)
    layout.splits = 2 * sum(len(row.cells) > 1 for row in body) > len(body)
    layout.fit = _fit(body, layout) if layout.positions or layout.others else 0.0
    return layout


def _separators(lines: Sequence[str]) -> list[str]:
    """Return the separators worth trying, in the order that settles a tie."""
    head = "\n".join(lines)
    firsts = re.findall(r"(?m)^[^,;\n]*([,;])", head) if ";" in head else []
    marks = ";," if firsts.count(";") > firsts.count(",") else ",;"
    found = [mark for mark in f"\t{marks}|" if mark == "," or mark in head]
    return [*found, SPACES] if len(head.split()) > len(lines) else found


def _separates(layout: Layout, commas: Layout, lines: Sequence[str]) -> bool:
    """Tell whether a layout's separator divides the lines, which could be whole ids or labels."""
    if layout.separator != SPACES:
        return layout.width > 1 or (layout.splits and layout.fit > 0)
    # Among labels with no ids, such as `not spam`, first words repeat. Ids would not.
    words = {re.findall(r'"[^"]*"|\S+', line)[0] for line in lines}
    repeat = 3 * len(words) <= 2 * len(lines) and not all(map(is_number, lines[-1].split()))
    are_labels = repeat and not layout.schema.lists_ids
    are_whole = commas.width == 1 and commas.fit > 0 and (are_labels or not layout.fit)
    return layout.width > 1 and not are_whole


def _fit(body: Sequence[Row], layout: Layout) -> float:
    """Return the share of rows of the right width. One that lacks its numbers counts half."""
    numeric = [at for column, at in layout.positions.items() if column in layout.schema.numeric]
    numeric += layout.others.values() if not layout.header else ()
    fitting = [row.cells for row in body if layout.fits(row.cells)]
    with_numbers = sum(all(is_number(cells[at]) for at in numeric) for cells in fitting)
    return (len(fitting) + with_numbers) / 2 / len(body) if body else 1.0


def _by_position(
    header: Sequence[str], found: dict[str, int], schema: Schema
) -> dict[str, int] | None:
    """Return the place of each column, if those with unknown names can be in only one."""
    lacking = [column for column in schema.required if column not in found]
    if found and not lacking:
        return found
    titled = [at for at, cell in enumerate(header) if not is_nameless(cell)]
    index = [at for at, cell in enumerate(header) if is_nameless(cell)][:1]
    # A nameless column only numbers the rows, unless the ids would be missing without it.
    for places in (titled, index + titled) if len(titled) > 1 else [index + titled]:
        in_order = _places(schema.layout(len(places)) or (), places)
        if in_order and found.items() <= in_order.items():
            return in_order
    spare = [at for at in titled if at not in found.values()]
    if schema.others and lacking == [schema.columns[0].name] and len(spare) > 1:
        spare = [at for at in (*titled[:1], *index, *spare) if at not in found.values()][:1]
    spare = spare or index
    return found | {lacking[0]: spare[0]} if len(lacking) == len(spare) == 1 else None


def _places(order: Sequence[str], places: Sequence[int]) -> dict[str, int]:
    return {column: at for column, at in zip(order, places, strict=False) if column}


def _commented_header(comments: Sequence[Row], first: Row, layout: Layout) -> Row | None:
    """Return the comment above the rows that names their columns, as numpy.savetxt writes it."""
    for row in reversed(comments):
        # Any sentence splits at its spaces, so there every word must be a column's name.
        enough = len(row.cells) if layout.separator == SPACES else len(layout.schema.required)
        named = len(layout.schema.match(row.cells))
        if len(row.cells) == len(first.cells) and named >= max(enough, 1):
            return row
    return None


def _with_row_names(header: Row, body: Sequence[Row]) -> Row:
    """Give a header a nameless column, where pandas and R print a count before each row."""
    names = [row.cells[0] for row in body if len(row.cells) == len(header.cells) + 1]
    counts = (list(map(str, range(start, start + len(body)))) for start in (0, 1))
    if body and names in counts and (header.text[0] == " " or body[0].text[0] == '"'):
        return header._replace(cells=["", *header.cells])
    return header


def _note_title(above: Sequence[Row], body: Sequence[Row], layout: Layout) -> None:
    """Refuse to pass over rows of data as a title, as in a file sorted with its header."""
    remedy = "Put the header first, and start a title with #."
    for row in (row for row in above if row.width == layout.width):
        same_answer = any(row.cells[1:] == other.cells[1:] != [] for other in body)
        if same_answer or cells_of(row, body, layout.schema)[0].is_like_those_below():
            note, what = layout.notes.error, "a row of data comes before the header"
        else:
            note, what = layout.notes.warn, "this was taken for a title, and passed over"
        note(what, remedy, file=layout.file, lines=[row.number])
