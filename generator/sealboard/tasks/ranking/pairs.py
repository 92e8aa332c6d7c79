"""Millions of (query, document) pairs, with no Python object for each."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.reading.columns import Indices, from_indices, to_numpy
from sealboard.reading.tables import Table
from sealboard.tasks.ranking.formats import DOCUMENT, QUERY

Rows = NDArray[np.intp]

_BATCH = 1 << 12
"""Arrow numbers this many documents within the processor's cache, several times as fast."""


@dataclass(frozen=True)
class Pairs:
    """Rows of a file. `query` holds indices into `queries`, and `documents` is an Arrow array."""

    queries: list[str]
    query: Indices
    documents: Any

    @classmethod
    def of(cls, table: Table) -> "Pairs":
        """Return the pairs of a table."""
        coded = table.codes(QUERY)
        return cls(list(coded.labels), coded.codes, table.strings(DOCUMENT).combine_chunks())

    def take(self, rows: Rows) -> Any:
        """Return the documents of these rows, as an Arrow array."""
        return self.documents.take(from_indices(rows))

    def text_order(self, rows: Rows) -> NDArray[np.int64]:
        """Return numbers that sort these rows as their documents' bytes sort."""
        return to_numpy(pc.rank(self.take(rows), tiebreaker="dense")).astype(np.int64)

    def repeats(self) -> tuple[Rows, Rows]:
        """Return the rows that repeat an earlier pair, and the first row of that pair for each."""
        order = np.argsort(self.query, kind="stable")
        starts = np.searchsorted(self.query[order], self.query[order[::_BATCH]])
        suspects = [np.empty(0, np.intp)]
        for start, stop in pairwise([*np.unique(starts), len(order)]):  # Whole queries at a time.
            keys = np.sort(self._keys(order[start:stop]))
            if (keys[1:] == keys[:-1]).any():
                suspects.append(order[start:stop])
        rows = np.sort(np.concatenate(suspects))
        _, firsts, same = np.unique(self._keys(rows), return_index=True, return_inverse=True)
        first_rows = rows[firsts[same]]
        return rows[rows != first_rows], first_rows[rows != first_rows]

    def shared(self, other: "Pairs", among: Rows) -> tuple[Rows, Rows]:
        """Return the rows that hold the same pair: ours, and those `among` the other's."""
        judged = other.take(among).dictionary_encode()
        found = pc.index_in(self.documents, judged.dictionary)
        rows = to_numpy(pc.indices_nonzero(found.is_valid())).astype(np.intp)
        codes = {query: code for code, query in enumerate(self.queries)}
        recoded = np.array([codes.get(q, -1 - at) for at, q in enumerate(other.queries)], np.int64)
        ours = self.query[rows].astype(np.int64) << 32 | to_numpy(found.drop_null())
        theirs = recoded[other.query[among]] << 32 | to_numpy(judged.indices)
        _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        return rows[here], among[there]

    def _keys(self, rows: Rows) -> NDArray[np.int64]:
        """Return a number for each of these rows. Rows that hold the same pair get the same."""
        documents = to_numpy(self.take(rows).dictionary_encode().indices)
        keys: NDArray[np.int64] = self.query[rows].astype(np.int64) << 32 | documents
        return keys
