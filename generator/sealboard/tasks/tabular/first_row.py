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

_WORDS = re.compile(r"(?!.*\.\w{2,4}\Z)[^\W\d_][^\d/\\]{0,39}")  # But not a file's name.
_NUMBERED = re.compile(r"(\D+)[01],\1[12]")  # As in V1,V2 and col_0,col_1.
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
    if _NUMBERED.fullmatch(",".join(first)):
        return True
    words = all(map(_WORDS.fullmatch, first))
    guess = table.header is not None or (words and _stands_out(table, first))
    has_pairs = "id" in table and len(first) > 1
    if guess or (words and has_pairs and any(len(key) > 1 for key in _ids_below(table))):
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
    ids, *answers = (cells.rows_of([cell]).tolist() for cells, cell in columns)
    if len(table) < 3 or ids != (answers[0] if answers else [0]):  # Joined files repeat both.
        return False
    return _pattern(first[0]) not in map(_pattern, _ids_below(table))


def _stands_out(table: Table, first: Sequence[str]) -> bool:
    """Tell whether a row of words ends with a usual name for answers, or is unlike the others."""
    if _USUAL_NAME.fullmatch(first[-1]):
        return True
    if "id" not in table:  # A rare class would stand out, and to drop it would shift all others.
        return False
    ids = _ids_below(table)
    if ids and all(re.search(r"\d", key) for key in ids):
        return True
    lengths = set(map(len, ids))
    if len(ids) > 3 and len(lengths) == 1 and abs(len(first[0]) - min(lengths)) > 2:
        return True
    *_, answers = table.columns.values()
    counts = Counter(answer for answer in answers.text() if answer != first[-1])
    return len(table) > 20 and min(counts.values(), default=0) > 3


def _ids_below(table: Table) -> list[str]:
    first, *others = next(iter(table.columns.values())).head(SAMPLE)
    return [key for key in others if key != first]


def _pattern(key: str) -> str:
    return re.sub(r"\d+", "0", key)
