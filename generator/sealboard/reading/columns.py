"""A table's columns, held in Arrow's memory so that a million rows need no Python string each."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.reading.text import tidy

Indices = NDArray[np.integer[Any]]

_LARGE = 64 << 20


@dataclass(frozen=True, eq=False)
class Codes(Sequence[str]):
    """A column of text as small integers: row `i` holds `labels[codes[i]]`.

    The labels are distinct, and each is in some row.
    """

    codes: Indices
    labels: Sequence[str]

    @classmethod
    def choose(cls, labels: Sequence[str], codes: Indices) -> "Codes":
        """Return the column of `labels[code]` for each code, without the labels that are unused."""
        used = np.bincount(codes, minlength=len(labels)) > 0
        if used.all():
            return cls(codes, labels)
        return cls((used.cumsum() - 1)[codes], [labels[at] for at in np.flatnonzero(used).tolist()])

    def take(self, rows: Indices) -> "Codes":
        """Return these rows."""
        return Codes.choose(self.labels, self.codes[rows])

    def renamed(self, labels: Sequence[str]) -> "Codes":
        """Return the column with a new name for each label. Equal names become one label."""
        if labels == self.labels:
            return self
        return Codes(factorize(labels)[self.codes], list(dict.fromkeys(labels)))

    def apply(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """Return the function's value for each row. It is called once for each label."""
        return np.array([function(label) for label in self.labels])[self.codes]

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.labels.__getitem__, self.codes.tolist())

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> "Codes": ...
    def __getitem__(self, row: int | slice) -> "str | Codes":
        if isinstance(row, slice):
            return Codes.choose(self.labels, self.codes[row])
        return self.labels[int(self.codes[row])]


class Cells:
    """The cells of one column, as text with no spaces around it.

    `texts` is a list, or an array of Arrow's strings. `written` has each cell's original
    spelling, where that was kept.
    """

    def __init__(self, texts: list[str] | Any, written: list[str] | None = None) -> None:
        strings = from_texts(texts) if isinstance(texts, list) else texts
        self._strings = pa.chunked_array([strings]) if isinstance(strings, pa.Array) else strings
        self._written = written

    @classmethod
    def as_written(cls, strings: Any) -> "Cells":
        """Return cells that also keep the spelling which they have in Arrow's strings."""
        written = strings.to_pylist()
        return cls([tidy(text).strip() for text in written], written)

    def strings(self) -> Any:
        """Return every cell, in a chunked array of Arrow's."""
        return self._strings

    def text(self) -> list[str]:
        """Return every cell."""
        texts: list[str] = self._strings.to_pylist()
        return texts

    def verbatim(self) -> list[str]:
        """Return every cell as it was written."""
        return self.text() if self._written is None else list(self._written)

    def at(self, row: int) -> str:
        """Return one cell."""
        return str(self._strings[int(row)].as_py())

    def head(self, count: int) -> list[str]:
        """Return the first cells."""
        texts: list[str] = self._strings.slice(0, count).to_pylist()
        return texts

    def take(self, rows: Indices) -> "Cells":
        """Return these rows."""
        written = self._written and [self._written[row] for row in rows.tolist()]
        return Cells(self._strings.take(rows), written)

    def blanks(self) -> Indices:
        """Return the rows whose cell is empty."""
        return np.flatnonzero(to_numpy(pc.binary_length(self._strings)) == 0)

    def rows_of(self, texts: Iterable[str]) -> Indices:
        """Return the rows whose cell is one of these texts."""
        found = pc.is_in(self._strings, from_texts(list(texts))).combine_chunks()
        return to_numpy(pc.indices_nonzero(found)).astype(np.intp)

    def floats(self) -> NDArray[np.float64] | None:
        """Return the numbers, if every cell plainly spells a finite one."""
        if self.at(0)[:1] not in "+-.0123456789":  # A cast that fails is slow.
            return None
        values = self._cast(pa.float64())
        return values if values is not None and np.isfinite(values).all() else None

    def integers(self) -> NDArray[np.int64] | None:
        """Return the numbers, if every cell plainly spells a whole one."""
        digits = pc.ascii_is_decimal(pc.ascii_ltrim(self._strings, "-"))  # Arrow reads 0x10 as 16.
        return self._cast(pa.int64()) if pc.all(digits).as_py() else None

    def codes(self) -> Codes:
        """Return the column as small integers, numbered as the texts first appear."""
        encoded = self._strings.dictionary_encode().combine_chunks()
        return Codes(to_numpy(encoded.indices), encoded.dictionary.to_pylist())

    def _cast(self, arrow_type: Any) -> NDArray[Any] | None:
        try:
            return to_numpy(self._strings.cast(arrow_type))
        except pa.ArrowInvalid:
            return None


def release_memory() -> None:
    """Return the memory of large tables that are gone. Arrow would keep it, and NumPy needs it."""
    pool = pa.default_memory_pool()
    if pool.max_memory() > _LARGE:
        pool.release_unused()


def factorize(values: Sequence[Hashable]) -> NDArray[np.int32]:
    """Number the distinct values as they first appear, and return the number of each value."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))


def from_texts(texts: Sequence[str]) -> Any:
    """Return an Arrow array of strings. `pyarrow.array` would import pandas, which takes 0.2 s."""
    builder = pa.lib.StringBuilder()
    builder.append_values(texts)
    return builder.finish()


def to_numpy(numbers: Any) -> NDArray[Any]:
    """Return a copy of Arrow's numbers, which have no nulls. Their `to_numpy` imports pandas."""
    chunks = numbers.chunks if isinstance(numbers, pa.ChunkedArray) else [numbers]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks])
