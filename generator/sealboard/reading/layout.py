"""The one rule for a table's separator, title and header, as docs/files.md states it.

The separator is the one that fits the first rows best. The header is the row that names the most
columns, and the rows above it are a title. With no such row, `_is_header` decides.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading.cells import is_number
from sealboard.reading.columns import Cells
from sealboard.reading.schema import Schema, header_key, is_nameless
from sealboard.reading.table import Table

SAMPLE = 60
"""How many rows decide a table's layout."""

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

FIRST_ROW_IN_DOUBT = "first-row-in-doubt"
"""The code of the warning that the first row's role is a guess. Its examples are the cells."""

Row = tuple[int, list[str]]
"""A row's number and its cells."""

Body = Sequence[Sequence[str]]
"""The cells of the rows below some row."""

Sampler = Callable[[str, int], tuple[list[Row], list[Row]]]
"""Given a separator and a count, returns that many first rows, and the comments above them."""

_TITLE_ROWS = 12
_LONG_SAMPLE = 20_000
_LONGEST_NAME = 40
_NO_VALUE = {"", "na", "nan", "null", "none", "inf", "infinity"}
_NAME_OF_IDS = re.compile(r"(?i:(\w+[ _-])?(id|name|file|filename))|\w*[a-z](Id|ID|Name)")
_NUMBERED = re.compile(r"(\D+)[01],\1[12]")  # As in V1,V2 and col_0,col_1.
_WORDS = re.compile(r"(?!.*\.\w{2,4}\Z)[^\W\d_][^\d/\\]*")  # But not a file's name.
_NAME_OF_ANSWERS = re.compile(
    r"(?i)(?:\w+[ _.-])?(?:category|sentiment|polarity|emotion|intent|topic|genre|species|breed"
    r"|language|lang|speaker|tag|pos|type|kind|diagnosis|outcome|result|output|response|caption"
    r"|translation|transcript|transcription|summary|solution|value|reference|hypothesis)"
)


@dataclass
class Layout:
    """One way to read a table.

    Attributes:
        positions: The place in a row of each of the schema's columns. `others` has the rest.
        named: How many of the schema's columns the header names.
        fit: The share of the first rows that agree with this layout.
        splits: Whether the separator splits most rows, even if only their first field is read.
        notes: What to tell the user if this layout is chosen.
    """

    file: str
    schema: Schema
    separator: str
    header: Sequence[str] | None = None
    header_line: int = 0
    width: int = 0
    positions: dict[str, int] = field(default_factory=dict)
    others: dict[str, int] = field(default_factory=dict)
    named: int = 0
    fit: float = 0.0
    splits: bool = False
    notes: Report = field(default_factory=Report)

    @property
    def ignores_extra_fields(self) -> bool:
        """Tell whether a row may have any fields after the last that is read."""
        if self.separator == "," and self.schema.numeric:
            return False  # One more field may be the other half of 0,5.
        unnamed = not self.header or self.separator == SPACES
        return self.schema.trailing and unnamed and self.width >= self.schema.widest

    def table(self, lines: NDArray[np.int32], strings: Any, report: Report, unit: str) -> Table:
        """Return the table. `strings[at]` is an Arrow array of the cells at that place in a row."""
        positions = {} if self.header and self.schema.any_names else self.positions
        cells = Cells.as_written if self.schema.verbatim else Cells
        columns, others = (
            {name: cells(strings[at]) for name, at in part.items()}
            for part in (positions, self.others)
        )
        return Table(self.file, lines, columns, report, self.header, others, self.separator, unit)

    def place_by_width(self, body: Body) -> None:
        """Find the columns of a table with no header."""
        schema = self.schema
        widths = Counter(len(row if schema.layout(len(row)) else trimmed(row)) for row in body)
        usual = max(widths, key=widths.__getitem__, default=1)
        known = (w for w, n in widths.most_common() if schema.layout(w) and 4 * n >= widths[usual])
        self.width = next(known, usual)
        if order := schema.layout(self.width):
            self.width = len(order)
            self.positions = {column: at for at, column in enumerate(order) if column}
        elif schema.others and self.width > schema.widest and len(schema.required) == 1:
            self.positions = {schema.required[0]: 0}
            self.others = {str(at): at + 1 for at in range(self.width - 1)}

    def place_by_header(self) -> None:
        """Find the columns in the header: by name, and those with unknown names by position."""
        schema, header = self.schema, trimmed(self.header or ())
        found = schema.match(header)
        self.width, self.named = len(header), len(found)
        self.positions = found | _by_position(header, found, schema)
        names = [cell for cell in header if not is_nameless(cell)]
        keys = Counter(map(header_key, names))
        twice = [header[at] for at in found.values() if keys[header_key(header[at])] > 1]
        twice += [name for name, count in Counter(names).items() if schema.others and count > 1]
        guessed = [header[at] for column, at in self.positions.items() if column not in found]
        # A header may lack a column if it has one of the layouts, as answers with no ids do.
        is_whole = self.positions.keys() == set(schema.layout(len(names)) or ["?"]) - {""}
        lacking = [c for c in schema.required if c not in self.positions and not is_whole]
        lines = [self.header_line] if self.header_line else []
        if twice:
            what, remedy = "two columns have the same name", "Remove or rename one."
            self.notes.error(what, remedy, file=self.file, lines=lines, examples=twice)
        if schema.any_names:
            # The first nameless column may be an index of ids. Parquet has it last.
            index = [at for at, cell in enumerate(header) if is_nameless(cell) and (cell or not at)]
            self.others = {"": index[0]} if index else {}
        elif lacking:
            what = f"the header has no column for: {', '.join(lacking)}"
            remedy = f"Name the columns {', '.join(schema.required)}."
            self.notes.error(what, remedy, file=self.file, lines=lines, examples=header)
        elif guessed and (not found or (len(names) > 2 and not schema.others)):
            what = "this was taken for a header, and its unknown columns were read by position"
            remedy = f"To be sure, name them {', '.join(self.positions)}."
            self.notes.warn(what, remedy, file=self.file, lines=lines, examples=guessed)
        for at, cell in enumerate(header if schema.others else ()):
            if not is_nameless(cell) and (schema.any_names or at not in self.positions.values()):
                self.others[cell] = at


def find_layout(
    file: str, schema: Schema, lines: Sequence[str], sample: Sampler, separator: str = ""
) -> Layout:
    """Return the layout that fits a text best. `lines` open it. Its separator may be given."""
    if separator:
        return _arrange(Layout(file, schema, separator), sample, lines)
    rows = list(islice((line for line in lines if line.strip()[:1] not in "#"), SAMPLE))
    layouts = [_arrange(Layout(file, schema, mark), sample, lines) for mark in _separators(rows)]
    split = [layout for layout in layouts if layout.width > 1]
    whole = next(layout for layout in layouts if layout.separator == ",")
    # A list of one column may hold spaces, and a rare comma in it is reported as a ragged row.
    only_spaces = all(
        s.separator == SPACES and (not s.fit or _are_labels(rows, schema)) for s in split
    )
    if whole.width == 1 and whole.fit and only_spaces:
        return next((s for s in layouts if s.separator != SPACES and s.splits and s.fit), whole)
    best = max(split or [whole], key=lambda layout: (layout.fit >= 0.5, layout.named, layout.fit))
    spaces_fit = any(layout.separator == SPACES and layout.fit >= best.fit for layout in split)
    with_commas = (word for row in rows for word in row.split() if "," in word)
    if best is whole and not best.header and spaces_fit and all(map(is_number, with_commas)):
        what = "the commas could be separators or decimal marks"  # As in: a 0,5
        remedy = "Add a header, or write numbers with a decimal point."
        best.notes.error(what, remedy, file=file, examples=[row for row in rows if "," in row][:1])
    return best


def trimmed(cells: Sequence[str]) -> Sequence[str]:
    """Return cells without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _separators(rows: Sequence[str]) -> list[str]:
    """Return the separators worth trying, in the order that settles a tie."""
    head = "\n".join(rows)
    firsts = re.findall(r"(?m)^[^,;\n]*([,;])", head) if ";" in head else []
    marks = ";," if firsts.count(";") > firsts.count(",") else ",;"
    found = [mark for mark in f"\t{marks}|" if mark == "," or mark in head]
    return [*found, SPACES] if len(head.split()) > len(rows) else found


def _are_labels(rows: Sequence[str], schema: Schema) -> bool:
    """Tell labels with no ids, such as `not spam`, from an id and a label: first words repeat."""
    words = {row.split()[0] for row in rows}
    return bool(schema.layout(1)) and not schema.lists_ids and 3 * len(words) <= 2 * len(rows)


def _arrange(layout: Layout, sample: Sampler, lines: Sequence[str]) -> Layout:
    """Fill in a layout's header, columns and fit, from the first rows with its separator."""
    schema = layout.schema
    rows, comments = sample(layout.separator, SAMPLE)
    header = (
        _named_header(rows, schema)
        or _unnamed_header(rows, layout, sample)
        or _commented_header(rows, comments, layout)
    )
    body = [cells for line, cells in rows if not header or line > header[0]]
    if header:
        layout.header_line, layout.header = header
        if _has_row_names(header, body, lines):
            layout.header = ["", *layout.header]
        layout.place_by_header()
        _note_title([row for row in rows if row[0] < header[0]], body, layout)
    else:
        layout.place_by_width(body)
    layout.splits = 2 * sum(len(cells) > 1 for cells in body) > len(body)
    layout.fit = _fit(body, layout) if layout.positions else 0.0
    return layout


def _fit(body: Body, layout: Layout) -> float:
    """Return the share of rows of the right width. One that lacks its numbers counts half."""
    numeric = [at for column, at in layout.positions.items() if column in layout.schema.numeric]
    numeric += layout.others.values() if not layout.header else ()
    total, widest = 0.0, max(layout.width, len(layout.header or ()))
    for cells in body:
        if len(cells) >= layout.width and (layout.schema.trailing or not any(cells[widest:])):
            total += 1 if all(is_number(cells[at]) for at in numeric) else 0.5
    return total / len(body) if body else 1.0


def _by_position(header: Sequence[str], found: dict[str, int], schema: Schema) -> dict[str, int]:
    """Return the places of the columns that a header calls by unknown names, if they are plain."""
    lacking = [column for column in schema.required if column not in found]
    if found and not lacking:
        return {}
    spare = [at for at in range(len(header)) if at not in found.values()]
    titled = [at for at, cell in enumerate(header) if not is_nameless(cell)]
    if not found and titled == [1] and schema.widest > 1 and schema.lists_ids:
        titled = [0, 1]  # A saved series has its ids in the nameless column.
    order = schema.layout(len(titled)) or ()
    in_order = {column: at for at, column in zip(titled, order, strict=False) if column}
    if in_order and found.items() <= in_order.items():
        return in_order
    left = [at for at in spare if at in titled] or spare
    if len(lacking) == len(left) == 1:
        return {lacking[0]: left[0]}
    if schema.others and lacking == [schema.columns[0].name] and spare:
        return {lacking[0]: titled[0] if titled and titled[0] in spare else spare[0]}
    return (
        dict(zip(lacking, spare, strict=True)) if len(header) == len(lacking) and not found else {}
    )


def _named_header(rows: Sequence[Row], schema: Schema) -> Row | None:
    """Return the first row that names the most columns, and is neither a title nor data."""
    best, most = None, 0
    for index, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
        is_data = best and len(cells) == len(best[1]) > 1 and is_number(cells[-1])
        if is_data or most == len(schema.columns):
            break
        if len(found := schema.match(cells)) <= most:
            continue
        body = [later for _, later in rows[index + 1 :] if later != cells]
        width, key = len(trimmed(cells)), found.get(schema.columns[0].name)
        fits = not body or any(len(trimmed(r)) <= len(cells) and width <= len(r) for r in body)
        if len(found) > 1 and all(column in found for column in schema.required):
            indexed = all(len(row) == len(cells) + 1 and row[0].isdigit() for row in body)
            is_header = fits or indexed or len(found) == width
        else:  # One name may also be a word of a title, an id or a class.
            is_key = len(cells) == 1 and header_key(cells[0]) == header_key(schema.columns[0].name)
            titles = (len(trimmed(row)) != width or " " in row[0] for _, row in rows[:index])
            opens_with_key = key is not None and not any(cells[:key])  # Classes may be 1, 2, 3.
            is_header = (
                fits
                and (len(found) > 1 or is_key or all(titles))
                and not _holds_data(cells, body, schema)
                and (opens_with_key or not _resembles(cells, body))
            )
        if is_header:
            best, most = (line, cells), len(found)
    return best


def _unnamed_header(rows: Sequence[Row], layout: Layout, sample: Sampler) -> Row | None:
    """Return the first full row, if it is a header in words that the task does not know."""
    widths = Counter(len(trimmed(cells)) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    widest = max((len(cells) for _, cells in rows[1:]), default=0)
    full = (row for row in rows[:_TITLE_ROWS] if usual <= len(trimmed(row[1])) <= widest)
    first = next(full, None)
    if first is None:
        return None

    def below(rows: Sequence[Row]) -> Body:
        return [cells for line, cells in rows if line > first[0] and cells != first[1]]

    def all_below() -> Body:
        return below(rows if len(rows) < SAMPLE else sample(layout.separator, _LONG_SAMPLE)[0])

    is_header = below(rows) and _is_header(first, below(rows), all_below, layout)
    return first if is_header else None


def _is_header(row: Row, body: Body, all_below: Callable[[], Body], layout: Layout) -> bool:
    """Tell whether a first row with none of the task's names is a header."""
    schema, cells = layout.schema, trimmed(row[1])
    order = schema.layout(len(cells)) or ()
    if _is_count(filled := list(filter(None, cells))) and (len(filled) > 3 or not cells[0]):
        return True
    # A header may repeat a field that never changes, such as Q0.
    cells = [cell if at >= len(order) or order[at] else "" for at, cell in enumerate(cells)]
    # 1. A value that recurs below makes it data.
    if max(map(len, cells)) > _LONGEST_NAME or _holds_data(cells, body, schema):
        return False
    # 2. A usual name makes it a header.
    if _NAME_OF_IDS.fullmatch(cells[0]) and not any(map(_NAME_OF_IDS.fullmatch, _column(body, 0))):
        return len(cells) != 2 or cells[1] not in _column(body, 1)
    all_words = schema.any_names and not any(map(is_number, cells))
    if all_words and not order:  # With no header, rows this wide can only be probabilities.
        return True
    # 3. A cell like those below makes it data.
    if _resembles(cells, body):
        return False
    guess = _stands_out(cells, body, schema)
    if not (all_words and all(cells)) or (guess and len(order) == 1):
        return guess
    cells, has_ids = cells[: len(order)], order[0] == schema.columns[0].name
    if not guess:
        alike = _pattern(cells[0]) in map(_pattern, _column(body, 0))
        if len(body) < 2 or alike or _holds_data(cells, body := all_below(), schema):
            return False
    # 4. The list of items decides.
    if schema.known_ids is not None and has_ids:
        return cells[0] not in schema.known_ids
    if _NUMBERED.fullmatch(",".join(cells)):
        return True
    # 5. It is a guess.
    words = all(map(_WORDS.fullmatch, cells))
    guess = guess or (words and _is_unlike_answers(cells, body, has_ids))
    if guess or (words and len(cells) > 1 and max(map(len, _column(body, 0))) > 1):
        reading = "a header, but could be data" if guess else "data, but could be a header"
        layout.notes.warn(
            f"the first row is read as {reading}",
            "Start the file with a header that calls its first column id.",
            file=layout.file,
            lines=[row[0]],
            examples=cells,
            code=FIRST_ROW_IN_DOUBT,
        )
    return guess


def _holds_data(cells: Sequence[str], body: Body, schema: Schema) -> bool:
    """Tell whether a row has a number where one belongs, or a word that recurs below it."""
    named = zip(cells, schema.layout(len(cells)) or (), strict=False)
    if any(is_number(c) for c, name in named if name in schema.numeric) and not _is_count(
        cells[1:]
    ):
        return True
    return any(c and not is_number(c) and c in _column(body, at) for at, c in enumerate(cells))


def _resembles(cells: Sequence[str], body: Body) -> bool:
    """Tell whether a row has a cell like those below: a number, or an id of the same pattern."""
    for at, cell in enumerate(cells):
        if cell.lower() == "true" and "false" in map(str.lower, _column(body, at)):
            return True
        if re.search(r"\d", cell):
            below = _column(body, at)
            like_a_hash = len(cell) > 7 and set(map(len, below)) == {len(cell)}
            numbers = is_number(cell) and any(map(is_number, below))
            if numbers or like_a_hash or _pattern(cell) in map(_pattern, below):
                return True
    return False


def _stands_out(cells: Sequence[str], body: Body, schema: Schema) -> bool:
    """Tell whether a row alone is in capitals, or has a word above a column of numbers."""
    capitals = [[cell[:1].isupper() for cell in row] for row in (cells, *body)]
    if len(cells) > 1 and len(body) > 2 and all(capitals[0]) and not any(map(any, capitals[1:])):
        return True
    order = schema.layout(len(cells)) or ()
    for at, cell in enumerate(cells):
        below = _column(body, at)
        meant = order[at] in schema.numeric if at < len(order) else schema.others and at > 0
        worded = header_key(cell) not in _NO_VALUE and not is_number(cell)
        if worded and len(below) >= (1 if meant else 3) and all(map(is_number, below)):
            return True
    return False


def _is_unlike_answers(cells: Sequence[str], body: Body, has_ids: bool) -> bool:
    """Tell whether words end with a usual name for answers, or are unlike the ids or classes."""
    if _NAME_OF_ANSWERS.fullmatch(cells[-1]):
        return True
    if not has_ids:  # A rare class would stand out, and to drop it would shift all others.
        return False
    ids = _column(body[:SAMPLE], 0)
    lengths, classes = set(map(len, ids)), Counter(_column(body, len(cells) - 1))
    return (
        all(re.search(r"\d", key) for key in ids)
        or (len(ids) > 3 and len(lengths) == 1 and abs(len(cells[0]) - min(lengths)) > 2)
        or (len(body) >= 20 and min(classes.values(), default=0) > 3)
    )


def _commented_header(rows: Sequence[Row], comments: Sequence[Row], layout: Layout) -> Row | None:
    """Return the comment above the rows that names their columns, as numpy.savetxt writes it."""
    for line, cells in reversed(comments if rows else ()):
        cells = [first, *cells[1:]] if (first := cells[0].lstrip("# ")) else cells[1:]
        # Any sentence splits at its spaces, so there every word must be a column's name.
        enough = len(cells) if layout.separator == SPACES else len(layout.schema.required)
        if len(cells) == len(rows[0][1]) and len(layout.schema.match(cells)) >= max(enough, 1):
            return line, cells
    return None


def _has_row_names(header: Row, body: Body, lines: Sequence[str]) -> bool:
    """Tell whether rows open with a count that the header skips, as R and pandas print them."""
    line, cells = header
    if not body or line >= len(lines) or any(len(row) != len(cells) + 1 for row in body):
        return False
    counts = _is_count(names := _column(body, 0)) or _is_count(["0", *names])
    return counts and (lines[line - 1].startswith(" ") or lines[line].startswith('"'))


def _note_title(above: Sequence[Row], body: Body, layout: Layout) -> None:
    """Refuse to pass over rows of data as a title, as in a file sorted with its header."""
    remedy = "Put the header first, and start a title with #."
    for line, cells in above:
        if len(trimmed(cells)) != layout.width:
            continue
        if _resembles(cells[:1], body) or any(cells[1:] == row[1:] != [] for row in body):
            note, what = layout.notes.error, "a row of data comes before the header"
        else:
            note, what = layout.notes.warn, "this was taken for a title, and passed over"
        note(what, remedy, file=layout.file, lines=[line])


def _is_count(cells: Sequence[str]) -> bool:
    """Tell whether cells count from 0, as pandas names the columns that have no name."""
    return list(cells) == list(map(str, range(len(cells))))


def _column(body: Body, at: int) -> list[str]:
    return [row[at] for row in body if at < len(row)]


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
