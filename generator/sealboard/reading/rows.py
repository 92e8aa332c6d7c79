"""Lines of text to rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_LONGEST_FIELD = 2**31 - 1  # The most that the csv module takes on Windows.

Row = tuple[int, list[str]]
"""A row's first line number and its cells. A row with an unclosed quote has no cells."""


def split_rows(
    lines: Iterable[str], separator: str, comments: list[Row], longest: int, first: int = 1
) -> Iterator[Row]:
    """Yield each row that is not empty, with its cells stripped.

    Lines that start with `#` go to `comments`. Quoted cells may span lines, up to `longest`
    characters in a row.
    """
    csv.field_size_limit(max(csv.field_size_limit(), min(longest, _LONGEST_FIELD)))
    numbered = enumerate(lines, first)
    for number, line in numbered:
        if "#" in line and line.lstrip().startswith("#"):
            comments.append((number, _split(line, separator)))
        elif '"' in line:
            cells = _split_quoted(line, (more for _, more in numbered), separator, longest)
            if any(cells) or not cells:
                yield number, cells
        elif any(cells := _split(line, separator)):
            yield number, cells


def split_verbatim(text: str, separator: str) -> list[str]:
    """Return the cells of the row that `text` starts with, unquoted but otherwise unchanged."""
    quoted = r'"((?:[^"]++|"")*+)"'
    if separator == SPACES:
        cell = re.compile(rf"[ \t]*+(?:{quoted}(?!\S)|(\S*))([^\S\r\n])?")
    else:
        mark = re.escape(separator)
        cell = re.compile(rf"(?: *+{quoted} *+(?![^{mark}\r\n])|([^{mark}\r\n]*))({mark})?")
    cells = []
    for match in cell.finditer(text):
        cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        if not match[3]:
            break
    return cells


def trimmed(cells: Sequence[str]) -> Sequence[str]:
    """Return cells without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == SPACES else list(map(str.strip, line.split(separator)))


def _split_quoted(line: str, following: Iterator[str], separator: str, longest: int) -> list[str]:
    """Split a row that may have quoted cells, and take as many lines as they span."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    taken = 0

    def feed() -> Iterator[str]:
        nonlocal taken
        quotes = 0
        for text in chain([line], following):
            taken += len(text) + 1
            if taken > longest + 1:
                return
            quotes += text.count('"')
            yield (text if quotes % 2 else text.rstrip(" ")) + "\n"

    try:
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
        return list(map(str.strip, next(reader)))
    except (csv.Error, StopIteration):
        if taken > len(line) + 1 or line.count('"') % 2:
            return []
    # Text follows a closing quote: the writer of this line did not escape quotes.
    cells = _split(line, separator)
    return [c[1:-1].strip() if c.count('"') == 2 and c[0] == c[-1] == '"' else c for c in cells]
