"""A column's cells in Arrow's memory, so that millions of rows need no Python string each."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.reading.columns import Codes, Indices


def from_texts(texts: Sequence[str]) -> Any:
    """Return an Arrow array of strings. `pyarrow.array` would import pandas."""
    encoded = [text.encode() for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    buffers = map(pa.py_buffer, (offsets, b"".join(encoded)))
    return pa.StringArray.from_buffers(len(encoded), *buffers)


def to_numpy(array: Any, dtype: type) -> NDArray[Any]:
    """Return a view of an array of numbers with no nulls. Its `to_numpy` would import pandas."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(
        array.buffers()[1], dtype, len(array), array.offset * array.type.byte_width
    )


class ArrowCells:
    """`Cells` in a chunked array of strings."""

    def __init__(self, chunks: Sequence[Any]) -> None:
        self._strings = pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.string())

    def strings(self) -> Any:
        return self._strings

    def text(self) -> list[str]:
        return list(self._strings.to_pylist())

    def verbatim(self) -> list[str]:
        return self.text()

    def at(self, row: int) -> str:
        return str(self._strings[int(row)].as_py())

    def blanks(self) -> Indices:
        return np.flatnonzero(_joined(pc.binary_length(self._strings), np.int32) == 0)

    def floats(self) -> NDArray[np.float64] | None:
        values = self._cast(pa.float64(), np.float64)
        return values if values is not None and np.isfinite(values).all() else None

    def integers(self) -> NDArray[np.int64] | None:
        for chunk in self._strings.chunks:  # Arrow reads 0x10 as 16.
            if b"x" in chunk.buffers()[2].to_pybytes().lower():
                return None
        return self._cast(pa.int64(), np.int64)

    def codes(self) -> Codes:
        return _ArrowCodes(self._strings.dictionary_encode())

    def _cast(self, arrow_type: Any, dtype: type) -> NDArray[Any] | None:
        values: NDArray[Any] = np.empty(len(self._strings), dtype)
        start = 0
        try:
            for chunk in self._strings.chunks:
                values[start : start + len(chunk)] = to_numpy(chunk.cast(arrow_type), dtype)
                start += len(chunk)
        except pa.ArrowInvalid:
            return None
        return values


class _ArrowCodes:
    def __init__(self, encoded: Any) -> None:
        self.codes = np.concatenate([to_numpy(chunk.indices, np.int32) for chunk in encoded.chunks])
        self.labels = _Labels(encoded.chunks[-1].dictionary)  # All chunks share it.


class _Labels(Sequence[str]):
    def __init__(self, strings: Any) -> None:
        self._strings = strings

    def __len__(self) -> int:
        return len(self._strings)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> Any:
        found = self._strings[index]
        return found.to_pylist() if isinstance(index, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 1 << 16):
            yield from self[start : start + (1 << 16)]


def _joined(chunked: Any, dtype: type) -> NDArray[Any]:
    return np.concatenate([to_numpy(chunk, dtype) for chunk in chunked.chunks])
