"""Whether a first row in unknown words is a header.

It is data if it has a number, or a value that recurs below it. Otherwise it is a header if the
list of ids shows that it is no item. With no list it is a guess, and a warning says so.
"""

import re
from collections import Counter
from collections.abc import Container, Sequence

from sealboard.errors import Report
from sealboard.reading.cells import is_number
from sealboard.reading.sniffing import NAME_OF_IDS, READ_BY_POSITION, SAMPLE
from sealboard.reading.tables import Table

FIRST_ROW_IN_DOUBT = "first-row-in-doubt"
"""The code of the warning of a guess. Its examples are the row's cells."""

_WORDS = re.compile(r"(?!.*\.\w{2,4}\Z)[^\W\d_]{2}[^\d/\\]{0,38}")  # But not a file's name.
_USUAL_NAME = re.compile(
    r"(?i)(?:\w+[ _.-])?(?:category|sentiment|polarity|emotion|intent|topic|genre|species|breed"
    r"|language|lang|speaker|tag|pos|type|kind|diagnosis|outcome|result|output|response|caption"
    r"|translation|transcript|transcription|summary|solution|value|reference|hypothesis)"
)


def first_row(table: Table) -> list[str]:
    """Return the cells of the first row, whether or not it was taken for a header."""
    return list(
        table.header or (cells.at(0) for cells in {**table.columns, **table.others}.values())
    )


def starts_with_header(table: Table, known: Container[str] | None, report: Report) -> bool:
    """Tell whether the first row is a header. `known` is the list of ids, if there is one."""
    first = first_row(table)
    if table.others and not table.header:  # Wider rows with no header can only be probabilities.
        return not any(map(is_number, first))
    if not _is_in_doubt(table, first):
        return table.header is not None
    if known is not None and "id" in table:
        return first[0] not in known
    words = all(map(_WORDS.fullmatch, first))
    guess = table.header is not None or (words and _stands_out(table, first))
    if guess or (words and "id" in table and len(first) > 1):
        reading = "a header, but could be data" if guess else "data, but could be a header"
        report.warn(
            f"the first row is read as {reading}",
            "Start the file with a header that calls its first column id.",
            file=table.name,
            lines=[] if table.header else [int(table.lines[0])],
            examples=first,
            unit=table.unit,
            code=FIRST_ROW_IN_DOUBT,
        )
    return guess


def _is_in_doubt(table: Table, first: Sequence[str]) -> bool:
    if table.others or not all(first) or any(map(is_number, first)):
        return False
    if table.header:
        unknown = any(warning.code == READ_BY_POSITION for warning in table.report.warnings)
        return unknown and len(first) > 1 and not NAME_OF_IDS.fullmatch(first[0])
    columns = zip(table.columns.values(), first, strict=True)
    if len(table) < 3 or any(len(cells.rows_of([cell])) > 1 for cells, cell in columns):
        return False
    pattern, *others = (re.sub(r"\d+", "0", key) for key in _first_column(table))
    return pattern not in others


def _stands_out(table: Table, first: Sequence[str]) -> bool:
    """Tell whether a row of words ends with a usual name for answers, or is unlike the others."""
    if _USUAL_NAME.fullmatch(first[-1]):
        return True
    if "id" not in table:  # A rare class would stand out, and to drop it would shift all others.
        return False
    _, *ids = _first_column(table)
    if all(re.search(r"\d", key) for key in ids):
        return True
    lengths = set(map(len, ids))
    if len(ids) > 3 and len(lengths) == 1 and abs(len(first[0]) - min(lengths)) > 2:
        return True
    *_, answers = table.columns.values()
    return len(table) > 20 and min(Counter(answers.text()[1:]).values()) > 3


def _first_column(table: Table) -> list[str]:
    return next(iter(table.columns.values())).head(SAMPLE)
