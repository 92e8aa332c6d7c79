"""The one rule for a table's header.

A row is the header if it has a known name, or if the list of items shows that it is no item. Where
that is only a guess, a warning says so. A row with a cell like those below it is data.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sealboard.errors import Problem
from sealboard.reading.cells import is_number
from sealboard.reading.schema import Schema, header_key

FIRST_ROW_IN_DOUBT = "first-row-in-doubt"
"""The code of the warning that the first row's role is a guess. Its examples are the cells."""

_TITLE_ROWS = 12
_LONGEST_NAME = 40
_PATTERNS = {"na": "0", "null": "0", "none": "0", "true": "0?", "false": "0?"}
_COUNTED = re.compile(r",0(,1.*)?|0,1,2,3.*")  # As pandas names columns.
_NUMBERED = re.compile(r"0,1|(\D+)[01],\1[12]")  # As in V1,V2. These could be an id and a class.
_WORDS = re.compile(r"[^\W\d_][^\d/\\]*")
_FILE_NAME = re.compile(r".+\.([a-z][a-z\d]{2,3}|[A-Z]{3,4})")
_USUAL_ID = re.compile(r"(?i:(\w+[ _.-])?(id|name|file|filename))|\w*[a-z](Id|ID|Name)")
_USUAL_ANSWER = re.compile(
    r"(?i)(?:\w+[ _.-])?(?:category|sentiment|polarity|emotion|intent|topic|genre|species|breed"
    r"|language|lang|speaker|tag|pos|type|kind|diagnosis|outcome|result|output|response|caption"
    r"|translation|transcript|transcription|summary|solution|value|reference|hypothesis)"
)


class Row(NamedTuple):
    """A row's number, its cells, and the `text` of its line."""

    number: int
    cells: Sequence[str]
    text: str = ""
    is_comment: bool = False

    @property
    def width(self) -> int:
        """Return the number of cells, without the empty ones at the end."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell), default=0)


class Cell(NamedTuple):
    """A cell of a possible header, the cells below it, and whether the task wants numbers there."""

    text: str
    below: Sequence[str]
    numeric: bool

    def is_value(self) -> bool:
        """Tell whether it is a number where one belongs, a long text or a word that recurs."""
        if is_number(self.text):
            return self.numeric and self.text != "0"  # That is pandas' name for a series.
        return len(self.text) > _LONGEST_NAME or (self.text != "" and self.text in self.below)

    def is_like_those_below(self) -> bool:
        """Tell whether it is a value, a number among numbers, or an id of the same pattern."""
        if "0" not in (pattern := _pattern(self.text)):
            return self.is_value()
        like_a_hash = len(self.text) > 7 and set(map(len, self.below)) == {len(self.text)}
        return like_a_hash or self.is_value() or pattern in map(_pattern, self.below)

    def is_above_numbers(self) -> bool:
        """Tell whether there are only numbers below it, and enough of them to tell."""
        enough = len(self.below) > (0 if self.numeric else 2)
        return enough and bool(self.text) and all(map(is_number, self.below))


def find_header(
    rows: Sequence[Row], more: Iterable[Row], schema: Schema
) -> tuple[Row | None, Problem | None]:
    """Return the header among the first rows, and a warning if that is only a guess.

    `more` are the rows after them, which are read only to make a guess.
    """
    for row in _candidates(rows, schema):
        verdict = _is_header(cells_of(row, rows, schema), schema)
        if verdict is None:
            return _guess(row, cells_of(row, chain(rows, more), schema), schema)
        if verdict:
            return row, None
    return None, None


def cells_of(row: Row, rows: Iterable[Row], schema: Schema) -> list[Cell]:
    """Return a row's cells, each with its column."""
    # Joined files repeat their header. But among answers alone, that is a class which recurs.
    again = row.cells if row.width > 1 or schema.lists_ids else None
    body = [later.cells for later in rows if later.number > row.number and later.cells != again]
    order = dict(enumerate(schema.layout(row.width) or ()))
    # A header may repeat a field that is never read, such as Q0.
    return [
        Cell(
            text,
            [cells[at] for cells in body if at < len(cells) and order.get(at) != ""],
            order.get(at) in schema.numeric,
        )
        for at, text in enumerate(row.cells[: row.width])
    ]


def _candidates(rows: Sequence[Row], schema: Schema) -> Iterator[Row]:
    """Yield the rows that have the task's names, those with most first, then the first full row."""
    widths = Counter(row.width for row in rows[1:])
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    widest = max((len(row.cells) for row in rows[1:]), default=0)
    named = {at: schema.match(row.cells) for at, row in enumerate(rows[:_TITLE_ROWS])}
    for at in sorted(filter(named.get, named), key=lambda at: -len(named[at])):
        row = rows[at]
        later = [other for other in rows[at + 1 :] or [row] if len(other.cells) >= row.width]
        if len(named[at]) > 1:  # A title may mention them, but has more words than the rows.
            could_be = bool(later) or len(named[at]) == row.width
        else:  # One name may also be an id or a class, further down.
            below_titles = all(r.width != row.width or " " in r.cells[0] for r in rows[:at])
            only_id = list(map(header_key, row.cells)) == [schema.columns[0].name]
            could_be = any(r.width <= len(row.cells) for r in later) and (below_titles or only_id)
        if could_be:
            yield row
    yield from [row for row in rows[:-1][:_TITLE_ROWS] if usual <= row.width <= widest][:1]


def _is_header(cells: Sequence[Cell], schema: Schema) -> bool | None:
    """Tell whether a row is a header, or return None if only a guess can."""
    texts, order = [cell.text for cell in cells], schema.layout(len(cells)) or ()
    if _is_surely_named(cells, schema):
        return True
    if any(cell.is_like_those_below() for cell in cells) or texts[1:] == texts[:1]:
        return False
    if schema.match(texts) or (schema.any_names and not texts[0]):  # pandas' index has no name.
        return True
    if not schema.any_names or any(not text or is_number(text) for text in texts):
        return _stands_out(cells)
    return texts[0] not in schema.known_ids if schema.known_ids and len(order) > 1 else None


def _is_surely_named(cells: Sequence[Cell], schema: Schema) -> bool:
    """Tell whether a row names its columns, though it may look like data, as `id,1,2,3` does."""
    texts = [cell.text for cell in cells]
    named, first = schema.match(texts), next(at for at, text in enumerate(texts) if text)
    is_numbered = _NUMBERED.fullmatch(",".join(texts)) and not cells[0].is_like_those_below()
    has_all_names = len(named) > 1 and set(schema.required) <= set(named)
    if has_all_names or is_numbered or _COUNTED.fullmatch(",".join(texts)):
        return True
    if any(cell.is_value() for cell in cells):
        return False
    if named.get(schema.columns[0].name) == first:
        return True
    if _USUAL_ID.fullmatch(texts[0]) and not any(map(_USUAL_ID.fullmatch, cells[0].below)):
        return len(cells) != 2 or texts[1] not in cells[1].below
    # With no header, rows that are wider than any layout can only hold numbers.
    return schema.others and not schema.layout(len(cells)) and not any(map(is_number, texts))


def _guess(row: Row, cells: Sequence[Cell], schema: Schema) -> tuple[Row | None, Problem | None]:
    """Take plain words for a header if they are unlike all the ids or all the classes."""
    (key, ids, _), (answer, answers, _) = cells[0], cells[-1]
    is_file = _FILE_NAME.fullmatch(key) and not _stands_out(cells[1:])
    if is_file or any(cell.is_value() for cell in cells):
        return None, None
    lengths, are_words = set(map(len, ids)), len(ids) > 1 and _WORDS.fullmatch(key)
    # Where there are no ids, to drop a rare class would shift all the others.
    unlike = (len(cells) > 1 or schema.lists_ids) and (
        all(re.search(r"\d", other) for other in ids)
        or (len(ids) > 3 and len(lengths) == 1 and abs(len(key) - min(lengths)) > 2)
        or (len(ids) >= 20 and min(Counter(answers).values(), default=0) > 3)
    )
    is_header = _stands_out(cells) or (are_words and (unlike or _USUAL_ANSWER.fullmatch(answer)))
    if not (is_header or (are_words and len(cells) > 1 and max(lengths) > 1)):
        return None, None
    reading = "a header, but could be data" if is_header else "data, but could be a header"
    return row if is_header else None, Problem(
        f"the first row is read as {reading}",
        "Start the file with a header that calls its first column id.",
        lines=(row.number,),
        examples=tuple(cell.text for cell in cells),
        code=FIRST_ROW_IN_DOUBT,
    )


def _stands_out(cells: Sequence[Cell]) -> bool:
    """Tell whether a row of words is above a column of numbers, or alone is in capitals."""
    in_capitals = len(cells) > 1 and all(
        text[:1].isupper() and len(below) > 2 and not any(other[:1].isupper() for other in below)
        for text, below, _ in cells
    )
    return in_capitals or any(cell.is_above_numbers() for cell in cells)


def _pattern(cell: str) -> str:
    """Return a cell with 0 for each number, so that `a1` and `a25` agree, as `NA` and `0.5` do."""
    return "0" if is_number(cell) else _PATTERNS.get(cell.lower()) or re.sub(r"\d+", "0", cell)
