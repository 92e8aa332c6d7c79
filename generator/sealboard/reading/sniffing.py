"""Working out a table's separator, header and columns from its first rows.

A row that could be either a header or data is taken for data.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from sealboard.errors import Report
from sealboard.reading.cells import is_number
from sealboard.reading.rows import SPACES, Row, trimmed
from sealboard.reading.schema import Schema, header_key, is_nameless

SAMPLE = 60
"""How many rows decide a table's shape."""

READ_BY_POSITION = "read-by-position"
"""The code of the warning that a header's names were unknown."""

Body = Sequence[Sequence[str]]
"""The cells of the first rows below a header."""

_TITLE_ROWS = 12
_LONGEST_NAME = 40
_NO_VALUE = {"", "na", "nan", "null", "none", "inf", "infinity"}
NAME_OF_IDS = re.compile(r"(?i:(\w+[ _-])?(id|name|file|filename))|\w*[a-z](Id|ID|Name)")


@dataclass
class Shape:
    """One way to read a table. `fit` is the share of the first rows that agree with it."""

    separator: str
    width: int
    positions: dict[str, int] = field(default_factory=dict)
    others: dict[str, int] = field(default_factory=dict)
    header: Sequence[str] | None = None
    header_line: int = 0
    named: int = 0
    splits: bool = False
    """Whether the separator splits the rows, even if only their first field is read."""
    fit: float = 0.0
    notes: Report = field(default_factory=Report)
    """What to tell the user if this shape is chosen."""


def sniff(
    name: str,
    lines: Sequence[str],
    schema: Schema,
    sample: Callable[[str], tuple[Sequence[Row], Sequence[Row]]],
) -> Shape:
    """Return the shape that fits a text best. Equal ones go by how rare their separator is.

    `lines` open the text, and `sample` gives its first rows and comments with some separator.
    """
    shapes = [
        arrange(name, *sample(separator), schema, separator, lambda line: lines[line - 1])
        for separator in _separators(lines)
    ]
    split = [shape for shape in shapes if shape.width > 1]
    whole = next(shape for shape in shapes if shape.separator == ",")
    # A list of one column may hold spaces, and a rare comma in it is reported as a ragged row.
    spaces = all(s.separator == SPACES and (not s.fit or _are_labels(lines, schema)) for s in split)
    if whole.width == 1 and whole.fit and spaces:
        return next((s for s in shapes if s.separator != SPACES and s.splits and s.fit), whole)
    best = max(split or [whole], key=lambda shape: (shape.fit >= 0.5, shape.named, shape.fit))
    spaces_fit = any(shape.separator == SPACES and shape.fit >= best.fit for shape in split)
    if best.separator == "," and not best.header and spaces_fit:
        _note_ambiguous_commas(name, lines, best)
    return best


def arrange(
    name: str,
    rows: Sequence[Row],
    comments: Sequence[Row],
    schema: Schema,
    separator: str,
    written: Callable[[int], str] = lambda line: "",
) -> Shape:
    """Return the shape of these first rows. `written` gives a line as it is in the file."""
    shape = Shape(separator, 0)
    header = None if schema.headless else _find_header(rows, comments, schema, separator)
    body = [cells for line, cells in rows if not header or line > header[0]]
    if header:
        shape.header_line, shape.header = header
        if _has_row_names(shape, body, written):
            shape.header = ["", *shape.header]
        shape.width = len(trimmed(shape.header))
        place_columns(name, shape, schema)
        _check_title(name, [row for row in rows if row[0] < header[0]], body, shape)
    else:
        _place_fields(body, shape, schema)
    shape.splits = 2 * sum(len(cells) > 1 for cells in body) > len(body)
    shape.fit = _fit(body, shape, schema)
    return shape


def place_columns(name: str, shape: Shape, schema: Schema) -> None:
    """Find the columns in a header: by name, and those with unknown names by position."""
    header = trimmed(shape.header or [])
    shape.positions = schema.match(header)
    shape.named = len(shape.positions)
    _check_repeats(name, shape, schema)
    _place_unnamed(name, header, shape, schema)
    for at, cell in enumerate(header if schema.others else ()):
        if at not in shape.positions.values() and not is_nameless(cell):
            shape.others[cell] = at


def _place_fields(body: Body, shape: Shape, schema: Schema) -> None:
    """Find the columns of a table with no header, by the width of its rows."""
    widths = Counter(len(row if schema.layout(len(row)) else trimmed(row)) for row in body)
    known = [width for width, _ in widths.most_common() if schema.layout(width)]
    usual = widths.most_common(1)[0][0] if body else 0
    shape.width = known[0] if known and 4 * widths[known[0]] >= widths[usual] else usual
    if layout := schema.layout(shape.width):
        shape.width = len(layout)
        shape.positions = {column: at for at, column in enumerate(layout) if column}
    elif schema.others and shape.width > schema.widest and len(schema.required) == 1:
        shape.positions = {schema.required[0]: 0}
        shape.others = {str(at): at + 1 for at in range(shape.width - 1)}


def _place_unnamed(name: str, header: Sequence[str], shape: Shape, schema: Schema) -> None:
    found = dict(shape.positions)
    lacking = [column for column in schema.required if column not in found]
    spare = [at for at in range(len(header)) if at not in found.values()]
    titled = [at for at, cell in enumerate(header) if not is_nameless(cell)]
    if found and not lacking:
        return
    if not found and titled == [1] and schema.widest > 1 and schema.lists_ids:
        titled = [0, 1]  # A saved series has its ids in the nameless column.
    layout = schema.layout(len(titled)) or ()
    by_layout = {column: at for at, column in zip(titled, layout, strict=False) if column}
    if by_layout and all(by_layout.get(column) == at for column, at in found.items()):
        shape.positions = by_layout
        lacking = [column for column in lacking if column in layout]
    elif len(lacking) == 1 and len(left := [at for at in spare if at in titled] or spare) == 1:
        shape.positions[lacking[0]] = left[0]
    elif schema.others and lacking == [schema.columns[0].name] and spare:
        shape.positions[lacking[0]] = spare[0] if titled[0] not in spare else titled[0]
    elif not found and len(header) == len(lacking):
        shape.positions = dict(zip(lacking, spare, strict=True))
    lines = [shape.header_line] if shape.header_line else []
    if absent := [column for column in lacking if column not in shape.positions]:
        shape.notes.error(
            f"the header has no column for: {', '.join(absent)}",
            f"Name the columns {', '.join(schema.required)}.",
            file=name,
            lines=lines,
            examples=header,
        )
    elif not found or (len(titled) > 2 and not schema.others):
        shape.notes.warn(
            "this was taken for a header, and columns with unknown names were read by position",
            f"To be sure, name them {', '.join(shape.positions)}.",
            file=name,
            lines=lines,
            examples=[header[at] for at in shape.positions.values() if at in spare],
            code=READ_BY_POSITION,
        )


def _first_rows(lines: Sequence[str]) -> list[str]:
    return list(islice((line for line in lines if line.strip()[:1] not in "#"), SAMPLE))


def _are_labels(lines: Sequence[str], schema: Schema) -> bool:
    """Tell labels with no ids, such as `not spam`, from an id and a label: first words repeat."""
    words = [line.split()[0] for line in _first_rows(lines)]
    return bool(schema.layout(1)) and not schema.lists_ids and 3 * len(set(words)) <= 2 * len(words)


def _separators(lines: Sequence[str]) -> list[str]:
    """Return the separators worth trying. Of comma and semicolon, the earlier in a row leads."""
    head = "\n".join(_first_rows(lines))
    firsts = re.findall(r"(?m)^[^,;\n]*([,;])", head) if ";" in head else []
    marks = ";," if firsts.count(";") > firsts.count(",") else ",;"
    found = [mark for mark in f"\t{marks}|" if mark == "," or mark in head]
    return [*found, SPACES] if len(head.split()) > head.count("\n") + 1 else found


def _note_ambiguous_commas(name: str, lines: Sequence[str], shape: Shape) -> None:
    """Refuse rows such as `a 0,5`, which split as well at the space as at the comma."""
    rows = [line for line in _first_rows(lines) if "," in line]
    if all(is_number(word) for line in rows for word in line.split() if "," in word):
        shape.notes.error(
            "the commas could be separators or decimal marks",
            "Add a header, or write numbers with a decimal point.",
            file=name,
            examples=rows[:1],
        )


def _fit(body: Body, shape: Shape, schema: Schema) -> float:
    if not shape.positions:
        return 0.0
    numeric = [at for column, at in shape.positions.items() if column in schema.numeric]
    numeric += shape.others.values() if not shape.header else ()
    total, widest = 0.0, max(shape.width, len(shape.header or ()))
    for cells in body:
        if len(cells) >= shape.width and (schema.trailing or not any(cells[widest:])):
            total += 1 if not numeric or all(is_number(cells[at]) for at in numeric) else 0.5
    return total / len(body) if body else 1.0


def _has_row_names(shape: Shape, body: Body, written: Callable[[int], str]) -> bool:
    """Tell whether rows open with a count that the header skips, as R and pandas print them."""
    if not body or any(len(row) != len(shape.header or ()) + 1 for row in body):
        return False
    counts = [str(count) for count in range(len(body) + 1)]
    if [row[0] for row in body] not in (counts[1:], counts[:-1]):
        return False
    return written(shape.header_line)[:1] == " " or written(shape.header_line + 1)[:1] == '"'


def _check_title(name: str, above: Sequence[Row], body: Body, shape: Shape) -> None:
    """Refuse to pass over rows of data as a title, as in a file sorted with its header."""
    for line, cells in above:
        if len(trimmed(cells)) != shape.width:
            continue
        if _resembles(cells[:1], body) or any(cells[1:] == row[1:] != [] for row in body):
            report = shape.notes.error
            what = "a row of data comes before the header"
        else:
            report, what = shape.notes.warn, "this was taken for a title, and passed over"
        report(what, "Put the header first, and start a title with #.", file=name, lines=[line])


def _check_repeats(name: str, shape: Shape, schema: Schema) -> None:
    header = [cell for cell in shape.header or () if not is_nameless(cell)]
    keys, cells = Counter(map(header_key, header)), Counter(header)
    used = [(shape.header or ())[at] for at in shape.positions.values()]
    twice = [cell for cell in used if keys[header_key(cell)] > 1]
    if twice := twice + [cell for cell in cells if schema.others and cells[cell] > 1]:
        shape.notes.error(
            "two columns have the same name",
            "Remove or rename one.",
            file=name,
            lines=[shape.header_line] if shape.header_line else [],
            examples=twice,
        )


def _find_header(
    rows: Sequence[Row], comments: Sequence[Row], schema: Schema, separator: str
) -> Row | None:
    """Return the header among a table's first rows and comments, if it has one."""
    return (
        _named_header(rows, schema)
        or _guessed_header(rows, schema)
        or _commented_header(rows, comments, schema, separator)
    )


def _resembles(cells: Sequence[str], body: Body) -> bool:
    """Tell whether a row has a cell like those below: a number, or an id of the same pattern."""
    for at, cell in enumerate(cells):
        if cell.lower() == "true" and "false" in map(str.lower, _column(body, at)):
            return True
        if re.search(r"\d", cell):
            below = _column(body, at)
            if is_number(cell) and any(map(is_number, below)):
                return True
            like_a_hash = len(cell) > 7 and set(map(len, below)) == {len(cell)}
            if like_a_hash or _pattern(cell) in map(_pattern, below):
                return True
    return False


def _named_header(rows: Sequence[Row], schema: Schema) -> Row | None:
    """Return the first row that names the most columns."""
    best, most = None, 0
    for index, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
        is_data = best and len(cells) == len(best[1]) > 1 and is_number(cells[-1])
        if is_data or most == len(schema.columns):
            break
        if len(found := schema.match(cells)) <= most:
            continue
        body = [later for _, later in rows[index + 1 :] if later != cells]
        titled = len(found) > 1 or all(_is_title(row, cells, schema) for _, row in rows[:index])
        if titled and _is_header(cells, found, body, schema):
            best, most = (line, cells), len(found)
    return best


def _is_title(cells: Sequence[str], header: Sequence[str], schema: Schema) -> bool:
    """Tell whether a row can be a title, and not data above a row that holds a column's name."""
    if len(header) == 1 and header_key(header[0]) == header_key(schema.columns[0].name):
        return True
    return len(trimmed(cells)) != len(trimmed(header)) or " " in "".join(cells[:1])


def _is_header(cells: Sequence[str], found: dict[str, int], body: Body, schema: Schema) -> bool:
    """Tell a header from a title that mentions a column, and from a row that holds its name."""
    width = len(trimmed(cells))
    fits = not body or any(len(trimmed(row)) <= len(cells) and width <= len(row) for row in body)
    if all(column in found for column in schema.required) and len(found) > 1:
        indexed = all(len(row) == len(cells) + 1 and row[0].isdigit() for row in body)
        return fits or indexed or len(found) == width
    if not fits or _holds_data(cells, body, schema):
        return False
    key = found.get(schema.columns[0].name)
    opens_with_key = key is not None and not any(cells[:key])  # Classes may be named 1, 2, 3.
    return opens_with_key or not _resembles(cells, body)


def _holds_data(cells: Sequence[str], body: Body, schema: Schema) -> bool:
    """Tell whether a row has a number where one belongs, or a word that recurs below it."""
    numeric = [
        cell
        for cell, name in zip(cells, schema.layout(len(cells)) or (), strict=False)
        if name in schema.numeric
    ]
    if any(map(is_number, numeric)) and not _is_count(cells[1:]):
        return True
    columns = zip(cells, zip_longest(*body), strict=False)
    return any(cell and cell in below and not is_number(cell) for cell, below in columns)


def _guessed_header(rows: Sequence[Row], schema: Schema) -> Row | None:
    """Return the first full row if it is a header in words that the task does not know."""
    widths = Counter(len(trimmed(cells)) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    for index, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
        if len(trimmed(cells)) >= usual:
            body = [row for _, row in rows[index + 1 :] if row != cells]
            names = trimmed(cells)
            return (line, cells) if names and body and _are_names(names, body, schema) else None
    return None


def _are_names(cells: Sequence[str], body: Body, schema: Schema) -> bool:
    filled = [cell for cell in cells if cell]
    if _is_count(filled) and (len(filled) > 3 or not cells[0]):
        return True
    layout = schema.layout(len(cells)) or ()
    # A header may repeat a field that never changes, such as Q0.
    cells = [cell if at >= len(layout) or layout[at] else "" for at, cell in enumerate(cells)]
    if max(map(len, cells)) > _LONGEST_NAME or _holds_data(cells, body, schema):
        return False
    if NAME_OF_IDS.fullmatch(cells[0]) and not any(map(NAME_OF_IDS.fullmatch, _column(body, 0))):
        return len(cells) != 2 or cells[1] not in _column(body, 1)
    if _resembles(cells, body):
        return False
    capitals = [[cell[:1].isupper() for cell in row] for row in (cells, *body)]
    if len(cells) > 1 and len(body) > 2 and all(capitals[0]) and not any(map(any, capitals[1:])):
        return True
    for at, cell in enumerate(cells):  # A word above a column of numbers.
        below = _column(body, at)
        meant = layout[at] in schema.numeric if at < len(layout) else schema.others and at > 0
        worded = header_key(cell) not in _NO_VALUE and not is_number(cell)
        if worded and len(below) >= (1 if meant else 3) and all(map(is_number, below)):
            return True
    return False


def _commented_header(
    rows: Sequence[Row], comments: Sequence[Row], schema: Schema, separator: str
) -> Row | None:
    """Return the comment above the rows that names their columns, as numpy.savetxt writes it."""
    for line, cells in reversed([row for row in comments if rows and row[0] < rows[0][0]]):
        cells = [first, *cells[1:]] if (first := cells[0].lstrip("# ")) else cells[1:]
        # Any sentence splits at its spaces, so there every word must be a column's name.
        enough = len(cells) if separator == SPACES else len(schema.required)
        if len(cells) == len(rows[0][1]) and len(schema.match(cells)) >= enough:
            return line, cells
    return None


def _is_count(cells: Sequence[str]) -> bool:
    """Tell whether cells count from 0, as pandas names the columns that have no name."""
    return list(cells) == list(map(str, range(len(cells))))


def _column(body: Body, at: int) -> list[str]:
    return [row[at] for row in body if at < len(row)]


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
