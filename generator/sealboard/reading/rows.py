"""Rows of any width, held in Arrow's memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.reading.columns import Indices, from_indices, from_texts

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

Row = tuple[int, list[str]]
"""A row's first line number and its cells. A row with an unclosed quote has no cells."""


@dataclass(frozen=True)
class Rows:
    """Row `i` starts on `lines[i]`, and has the `cells` from `starts[i]` up to `starts[i + 1]`.

    `written` has the same cells with the spaces around them. `comments` flags the rows that are
    comments, and `unclosed` those with a quote that is never closed.
    """

    lines: NDArray[np.int32]
    starts: Indices
    cells: Any
    written: Any
    comments: NDArray[np.bool_]
    unclosed: NDArray[np.bool_]

    @classmethod
    def of(cls, rows: Sequence[Row], width: int) -> "Rows":
        """Return these rows, each padded to `width`."""
        padded = [cells + [""] * (width - len(cells)) for _, cells in rows]
        written = from_texts([cell for cells in padded for cell in cells])
        lines, none = np.array([line for line, _ in rows], np.int32), np.zeros(len(rows), bool)
        starts = np.cumsum([0, *map(len, padded)])
        return cls(lines, starts, pc.utf8_trim_whitespace(written), written, none, none)

    @cached_property
    def filled(self) -> Indices:
        """The width of each row without the empty cells at its end."""
        lengths = np.diff(np.frombuffer(self.cells.buffers()[1], np.int32, len(self.cells) + 1))
        if lengths.all():
            return np.diff(self.starts)
        ends = np.maximum.accumulate(np.arange(1, len(lengths) + 1) * (lengths > 0))
        widths: Indices = np.append(0, ends)[self.starts[1:]] - self.starts[:-1]
        return widths.clip(0)

    def column(self, rows: Indices, at: int, *, verbatim: bool = False) -> Any:
        """Return the cell at one position of each of these rows, as an Arrow array."""
        return (self.written if verbatim else self.cells).take(from_indices(self.starts[rows] + at))

    def listed(self, rows: Indices) -> Iterator[Row]:
        """Yield these rows, which are in order, as lists."""
        if not len(rows):
            return
        first, starts, stops = self.starts[rows[0]], self.starts[rows], self.starts[rows + 1]
        cells = self.cells[first : stops[-1]].to_pylist()
        stops = np.where(self.unclosed[rows], starts, stops)
        spans = map(slice, (starts - first).tolist(), (stops - first).tolist())
        yield from zip(self.lines[rows].tolist(), map(cells.__getitem__, spans), strict=True)


def trimmed(cells: Sequence[str]) -> Sequence[str]:
    """Return cells without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]
