"""A column's cells, held as Python strings. `arrow.py` holds those of large tables."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Indices = Sequence[int] | NDArray[np.integer[Any]]


class Codes(Protocol):
    """A column as small integers. Distinct texts are numbered as they first appear."""

    @property
    def codes(self) -> NDArray[np.int32]:
        """Return the code of each row."""

    @property
    def labels(self) -> Sequence[str]:
        """Return the text of each code."""


class Cells(Protocol):
    """The cells of one column."""

    def text(self) -> list[str]:
        """Return every cell."""

    def verbatim(self) -> list[str]:
        """Return every cell as it was written."""

    def strings(self) -> Any:
        """Return every cell, in a chunked array of Arrow's."""

    def at(self, row: int) -> str:
        """Return one cell."""

    def blanks(self) -> Indices:
        """Return the rows whose cell is empty."""

    def floats(self) -> NDArray[np.float64] | None:
        """Return the numbers, if every cell plainly spells a finite one."""

    def integers(self) -> NDArray[np.int64] | None:
        """Return the numbers, if every cell plainly spells a whole one."""

    def codes(self) -> Codes:
        """Return the column as small integers."""


class ListCodes:
    """`Codes` of a list of strings."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.labels = list(dict.fromkeys(texts))
        index = {text: code for code, text in enumerate(self.labels)}
        self.codes = np.fromiter(map(index.__getitem__, texts), np.int32, len(texts))


class ListCells:
    """`Cells` in a list of strings."""

    def __init__(self, texts: list[str], written: list[str] | None = None) -> None:
        self._texts, self._written = texts, written

    def verbatim(self) -> list[str]:
        return self.text() if self._written is None else list(self._written)

    def text(self) -> list[str]:
        return list(self._texts)

    def strings(self) -> Any:
        from sealboard.reading.arrow import ArrowCells, from_texts

        return ArrowCells([from_texts(self._texts)]).strings()

    def at(self, row: int) -> str:
        return self._texts[row]

    def blanks(self) -> Indices:
        return [] if all(self._texts) else [at for at, text in enumerate(self._texts) if not text]

    def floats(self) -> NDArray[np.float64] | None:
        values = self._convert(float, np.float64)
        return values if values is not None and np.isfinite(values).all() else None

    def integers(self) -> NDArray[np.int64] | None:
        return self._convert(int, np.int64)

    def codes(self) -> Codes:
        return ListCodes(self._texts)

    def _convert(self, convert: type, dtype: type) -> NDArray[Any] | None:
        joined = "".join(self._texts)
        if "_" in joined or not joined.isascii():  # Python reads 1_000, and digits of any script.
            return None
        try:
            return np.fromiter(map(convert, self._texts), dtype, len(self._texts))
        except (ValueError, OverflowError):
            return None
