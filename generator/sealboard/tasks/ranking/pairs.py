"""Millions of (query, document) pairs, with no Python object for each.

Numbering the distinct documents would take most of a large run's time. So a hash of each pair
narrows every search to a few rows, and only those are compared as text. On 7 million rows
that takes under half the time of Arrow's own `dictionary_encode` and `index_in`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.reading.columns import Indices, from_texts, to_numpy
from sealboard.reading.tables import Table
from sealboard.tasks.ranking.formats import DOCUMENT, QUERY

Rows = NDArray[np.intp]
Hashes = NDArray[np.uint64]

_WORD = 8
_HASHED_BYTES = 256
_ODD = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_MOST_FILTER_BITS = 25
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Pairs:
    """Rows of a file. `query` holds indices into `queries`, and `documents` is an Arrow array."""

    queries: list[str]
    query: Indices
    documents: Any
    hashes: Hashes

    @classmethod
    def of(cls, table: Table) -> "Pairs":
        """Return the pairs of a table."""
        coded, documents = table.codes(QUERY), table.strings(DOCUMENT)
        queries = list(coded.labels)
        hashes = _mix_in(np.ones(len(queries), np.uint64), from_texts(queries))[coded.codes]
        start = 0
        for chunk in documents.chunks:
            _mix_in(hashes[start : start + len(chunk)], chunk)
            start += len(chunk)
        return cls(queries, coded.codes, documents, hashes)

    def take(self, rows: Rows) -> Any:
        """Return the documents of these rows, as an Arrow array."""
        if not len(rows):
            return from_texts([])
        # Given NumPy's array itself, Arrow would import pandas.
        indices = pa.Array.from_buffers(
            pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))]
        )
        return pa.concat_arrays(self.documents.take(indices).chunks)

    def text_order(self, rows: Rows) -> NDArray[np.int64]:
        """Return numbers that sort these rows as their documents' bytes sort."""
        return to_numpy(pc.rank(self.take(rows), tiebreaker="dense")).astype(np.int64)

    def repeats(self) -> tuple[Rows, Rows]:
        """Return the rows that repeat an earlier pair, and the first row of that pair for each."""
        ordered = np.sort(self.hashes)
        rows = self._among(ordered[1:][ordered[1:] == ordered[:-1]])
        keys = self.query[rows].astype(np.int64) << 32 | _numbered(self.take(rows))
        _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
        first_rows = rows[firsts[same]]
        return rows[rows != first_rows], first_rows[rows != first_rows]

    def shared(self, other: "Pairs", among: Rows) -> tuple[Rows, Rows]:
        """Return the rows that hold the same pair: ours, and those `among` the other's."""
        rows = self._among(other.hashes[among])
        numbers = _numbered(self.take(rows), other.take(among))
        codes = {query: code for code, query in enumerate(self.queries)}
        recoded = np.array([codes.get(q, -1 - at) for at, q in enumerate(other.queries)], np.int64)
        ours = self.query[rows].astype(np.int64) << 32 | numbers[: len(rows)]
        theirs = recoded[other.query[among]] << 32 | numbers[len(rows) :]
        _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        return rows[here], among[there]

    def _among(self, hashes: Hashes) -> Rows:
        """Return the rows that have one of these hashes, and about one in a hundred others."""
        if not len(hashes):
            return np.empty(0, np.intp)
        bits = min(_MOST_FILTER_BITS, len(hashes).bit_length() + 6)
        shift, seen = np.uint64(64 - bits), np.zeros(1 << bits, np.bool_)
        seen[(hashes >> shift).view(np.int64)] = True
        blocks = np.split(self.hashes, range(_BLOCK, len(self.hashes), _BLOCK))
        return np.flatnonzero(
            np.concatenate([seen.take((b >> shift).view(np.int64)) for b in blocks])
        )


def _numbered(*arrays: Any) -> NDArray[np.int32]:
    """Number the texts of Arrow arrays. Equal ones get the same number."""
    return to_numpy(pa.concat_arrays(arrays).dictionary_encode().indices)


def _mix_in(hashes: Hashes, strings: Any) -> Hashes:
    """Mix each string of an Arrow array into its hash, in place, eight bytes at a time."""
    if not len(strings):
        return hashes
    _, offsets, data = strings.buffers()
    edges = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset).astype(np.intp)
    padded = (data.to_pybytes() if data else b"") + bytes(_HASHED_BYTES + _WORD)
    words = np.ndarray(len(padded) - _WORD + 1, "<u8", padded, strides=(1,))
    starts, lengths = edges[:-1], np.diff(edges)
    for done in range(0, min(lengths.max(), _HASHED_BYTES), _WORD):
        mixed = words[done:][starts]
        mixed &= _MASKS.take(lengths - done, mode="clip")
        mixed ^= hashes
        mixed *= _ODD
        mixed ^= mixed >> np.uint64(32)
        np.copyto(hashes, mixed, where=lengths > done)
    return hashes
