"""A run: its documents in trec_eval's order."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sealboard.errors import Report, fault
from sealboard.metrics.base import Values
from sealboard.reading.columns import to_numpy
from sealboard.reading.source import Source
from sealboard.reading.tables import Table
from sealboard.tasks.ranking.formats import DOCUMENT, QUERY, RANK, RUN, SCORE, read_rows
from sealboard.tasks.ranking.pairs import Pairs, Rows

Scores = NDArray[np.float32 | np.float64]

_QUERY_BITS = np.int64(-1 << 32)


class Run:
    """Each query's documents by falling score, and those with equal scores by falling id.

    Comparing ids is slow, so a tie is broken only when a rank inside it is asked for.
    """

    def __init__(self, pairs: Pairs, scores: Scores) -> None:
        self.pairs = pairs
        self._keys = pairs.query.astype(np.int64)
        self._keys <<= 32
        self._keys |= _falling(scores)
        in_order = bool((self._keys[1:] >= self._keys[:-1]).all())
        self._order = None if in_order else np.argsort(self._keys)
        self._sorted = self._keys if self._order is None else self._keys[self._order]

    def top(self, depth: int) -> dict[str, list[str]]:
        """Return each query's first `depth` documents, the best first."""
        starts = np.searchsorted(self._sorted, np.arange(len(self.pairs.queries) + 1) << 32)
        lasts = np.minimum(starts[:-1] + max(depth, 1), starts[1:]) - 1
        rows = np.flatnonzero(self._keys <= self._sorted[lasts][self.pairs.query])
        ranks = self.ranks(rows)
        rows, ranks = rows[ranks <= depth], ranks[ranks <= depth]
        rows = rows[np.lexsort((ranks, self.pairs.query[rows]))]
        found: dict[str, list[str]] = {query: [] for query in self.pairs.queries}
        for code, text in zip(
            self.pairs.query[rows], self.pairs.take(rows).to_pylist(), strict=True
        ):
            found[self.pairs.queries[code]].append(text)
        return found

    def ranks(self, rows: Rows) -> NDArray[np.int64]:
        """Return the rank of each of these rows within its query, from 1."""
        keys, back = np.unique(self._keys[rows], return_inverse=True)
        starts = np.searchsorted(self._sorted, keys)
        sizes = np.searchsorted(self._sorted, keys, side="right") - starts
        ranks = (1 + starts - np.searchsorted(self._sorted, keys & _QUERY_BITS))[back]
        tied = sizes[back] > 1
        ranks[tied] += self._places(rows[tied], starts[sizes > 1], sizes[sizes > 1])
        return ranks

    def _places(self, rows: Rows, starts: Rows, sizes: Rows) -> Rows:
        """Return how many documents come before each row in its tie. The ties are given whole."""
        within = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        ties = np.repeat(starts, sizes)
        members = ties + within if self._order is None else self._order[ties + within]
        members = members[np.argsort((ties << 32) - self.pairs.text_order(members))]
        by_row = np.argsort(members)
        return within[by_row[np.searchsorted(members[by_row], rows)]]


def read_run(source: Source, report: Report, *, exact: bool, own_id: str = "") -> Run:
    """Read a run. Unless `exact`, its scores are rounded to 32 bits, as in trec_eval 9.

    `own_id` is "keep" or "drop" for a document with its query's id, or "" to keep it and warn.
    """
    table = read_rows(source, RUN, report)
    pairs, scores = _pairs_and_scores(table, exact)
    own = to_numpy(pc.equal(table.strings(QUERY), table.strings(DOCUMENT)).cast("uint8")) > 0
    if own_id == "drop" and own.any():
        if own.all():
            what = "every document has the id of its query, and is dropped"
            raise fault(what, "Retrieve other documents too.", file=table.name)
        kept = np.flatnonzero(~own)
        return Run(Pairs.of(table.take(kept)), scores[kept])
    if not own_id:
        count = np.count_nonzero(own)
        what = "1 query retrieves its" if count == 1 else f"{count:,} queries retrieve their"
        remedy = (
            "Such rows count, as in trec_eval. BEIR drops them, as the option own-id=drop does. "
            "With own-id=keep there is no warning."
        )
        table.warn(f"{what} own id", remedy, own, QUERY)
    return Run(pairs, scores)


def _pairs_and_scores(table: Table, exact: bool) -> tuple[Pairs, Scores]:
    with ThreadPoolExecutor(1) as pool:  # Arrow parses the scores without Python's lock.
        parsed = pool.submit(_numbers, table)
        pairs = Pairs.of(table)
        again, first = pairs.repeats()
    what, remedy = "a document is repeated within a query", "Keep one row for each."
    table.error(what, remedy, np.union1d(first, again), DOCUMENT)
    scores = parsed.result()
    if SCORE not in table:
        scores = _from_ranks(table, pairs, np.nan_to_num(scores))
    with np.errstate(over="ignore"):
        return pairs, scores if exact else scores.astype(np.float32)


def _numbers(table: Table) -> Values:
    if SCORE not in table and RANK not in table:
        what, remedy = "the header has no column for: score", "Name one column score, or rank."
        raise fault(what, remedy, file=table.name, examples=table.header or ())
    return table.numbers(SCORE if SCORE in table else RANK)


def _from_ranks(table: Table, pairs: Pairs, ranks: Values) -> Values:
    if table.header is None and (ranks != np.floor(ranks)).any():
        return ranks  # No rank has a fraction, so the third of three columns holds scores.
    _check_ranks(table, pairs, ranks)
    return -ranks


def _check_ranks(table: Table, pairs: Pairs, ranks: Values) -> None:
    """Refuse ranks that repeat, and warn of those that may be scores."""
    remedy = "If the numbers are scores, add the header: query, document, score."
    keys = pairs.query.astype(np.int64) << 32 | _falling(
        -ranks.clip(-1e30, 1e30).astype(np.float32)
    )
    if not table.report.errors and not (keys[1:] > keys[:-1]).all():
        order = np.argsort(keys, kind="stable")
        repeated = np.sort(order[1:][np.diff(keys[order]) == 0])
        table.error("two documents of a query have the same rank", remedy, repeated, RANK)
    falling = (np.diff(ranks) < 0) | (np.diff(pairs.query) != 0)
    reversed_order = len(ranks) > len(pairs.queries) and falling.all()
    if table.header is None and (ranks.min() not in (0, 1) or reversed_order):
        what = "the third column was read as ranks, the lowest first, but looks like scores"
        table.report.warn(what, remedy, file=table.name)


def _falling(scores: Scores) -> NDArray[np.uint32]:
    """Return whole numbers of 32 bits that rise as the scores fall."""
    if scores.dtype != np.float32:
        return np.unique(-scores, return_inverse=True)[1].astype(np.uint32)
    bits = (scores + np.float32(0)).view(np.int32)  # The sum turns -0 into 0.
    return np.bitwise_xor(bits, 0x7FFFFFFF, out=bits, where=bits >= 0).view(np.uint32)
