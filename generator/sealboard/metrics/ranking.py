"""Metrics of ranked documents, as trec_eval defines them: one value for each query.

Only judged documents add to any of them, so they work on those alone.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sealboard.metrics.base import Flags, Integers, Metric, Values, ratio

_SMOOTHING = 1e-5
"""What infAP adds to its counts, so that it never divides by 0."""


@dataclass(frozen=True)
class Graded:
    """Documents of the reference, sorted by query and then rank, which starts at 1.

    A negative grade marks a document that was pooled but not judged.
    """

    queries: int
    query: Integers
    rank: Integers
    grade: Integers
    level: int
    """The least grade that is relevant."""

    @property
    def relevant(self) -> Flags:
        return self.grade >= self.level

    @property
    def irrelevant(self) -> Flags:
        return (self.grade >= 0) & (self.grade < self.level)

    def cut(self, depth: float) -> "Graded":
        """Return the documents down to a rank."""
        kept = self.rank <= depth
        return replace(self, query=self.query[kept], rank=self.rank[kept], grade=self.grade[kept])

    def total(self, values: NDArray[np.float64 | np.bool_]) -> Values:
        """Return the sum for each query."""
        return np.bincount(self.query, values, self.queries).astype(np.float64)

    def above(self, counted: Flags) -> Values:
        """Return, for each document, how many of the counted ones its query ranks higher."""
        before = np.cumsum(counted, dtype=np.float64) - counted
        return before - before[np.searchsorted(self.query, self.query)]


def ideal_ranking(queries: int, query: Integers, grade: Integers, level: int) -> Graded:
    """Return all of a reference's documents in the best possible order."""
    order = np.lexsort((-grade, query))
    query = query[order]
    rank = np.arange(1, len(query) + 1) - np.searchsorted(query, query)
    return Graded(queries, query, rank, grade[order], level)


def _over_relevant(found: Graded, ideal: Graded, credit: Values) -> Values:
    """Return the mean credit of a query's relevant documents. One that was not found gets none."""
    return ratio(found.total(credit * found.relevant), ideal.total(ideal.relevant), 0.0)


def _ndcg(found: Graded, ideal: Graded, depth: float) -> Values:
    def gain(ranking: Graded) -> Values:
        return ranking.total(np.maximum(ranking.grade, 0) / np.log2(ranking.rank + 1))

    return ratio(gain(found), gain(ideal.cut(depth)), 0.0)


def _average_precision(found: Graded, ideal: Graded, depth: float) -> Values:
    return _over_relevant(found, ideal, (found.above(found.relevant) + 1) / found.rank)


def _reciprocal_rank(found: Graded, ideal: Graded, depth: float) -> Values:
    return found.total((found.relevant & (found.above(found.relevant) == 0)) / found.rank)


def _precision(found: Graded, ideal: Graded, depth: float) -> Values:
    return found.total(found.relevant) / depth


def _recall(found: Graded, ideal: Graded, depth: float) -> Values:
    return _over_relevant(found, ideal, np.ones(len(found.rank)))


def _success(found: Graded, ideal: Graded, depth: float) -> Values:
    return np.minimum(found.total(found.relevant), 1.0)


def _r_precision(found: Graded, ideal: Graded, depth: float) -> Values:
    within = found.rank <= ideal.total(ideal.relevant)[found.query]
    return _over_relevant(found, ideal, within.astype(np.float64))


def _bpref(found: Graded, ideal: Graded, depth: float) -> Values:
    most = np.minimum(ideal.total(ideal.relevant), ideal.total(ideal.irrelevant))[found.query]
    beaten_by = np.minimum(found.above(found.irrelevant), most)
    return _over_relevant(found, ideal, 1 - ratio(beaten_by, most, 0.0))


def _inferred_precision(found: Graded, ideal: Graded, depth: float) -> Values:
    good, bad = found.above(found.relevant), found.above(found.irrelevant)
    pooled = good + bad + found.above(found.grade < 0)
    expected = pooled * (good + _SMOOTHING) / (good + bad + 2 * _SMOOTHING)
    return _over_relevant(found, ideal, (1 + expected) / found.rank)


@dataclass(frozen=True)
class Family:
    """A metric at any depth k. Its formula is one query's value."""

    title: str
    compute: Callable[[Graded, Graded, float], Values]
    summary: str
    formula: str
    needs_depth: bool = False


FAMILIES = {
    "ndcg": Family(
        "nDCG",
        _ndcg,
        "The grades of the documents found, counting less the lower they rank, as a share of "
        "what the best possible order would get.",
        r"\frac{\sum_{i=1}^{k} g_i / \log_2(i + 1)}{\sum_{i=1}^{k} g^{*}_i / \log_2(i + 1)}",
    ),
    "map": Family(
        "MAP",
        _average_precision,
        "The precision at the rank of each of the R relevant documents, averaged. One that is "
        "not found counts as 0.",
        r"\frac{1}{R} \sum_{i=1}^{k} \frac{r_i}{i} \sum_{j=1}^{i} r_j",
    ),
    "mrr": Family(
        "MRR",
        _reciprocal_rank,
        "One over the rank of the first relevant document, or 0 if none is found.",
        r"\max_{i \le k} \frac{r_i}{i}",
    ),
    "p": Family(
        "P",
        _precision,
        "The share of the ranks that hold a relevant document.",
        r"\frac{1}{k} \sum_{i=1}^{k} r_i",
        needs_depth=True,
    ),
    "recall": Family(
        "Recall",
        _recall,
        "The share of the R relevant documents that are found.",
        r"\frac{1}{R} \sum_{i=1}^{k} r_i",
    ),
    "success": Family(
        "Success", _success, "Whether any relevant document is found.", r"\max_{i \le k} r_i"
    ),
    "rprec": Family(
        "R-precision",
        _r_precision,
        "The share of relevant documents in the first R ranks, where R is how many there are.",
        r"\frac{1}{R} \sum_{i=1}^{\min(R, k)} r_i",
    ),
    "bpref": Family(
        "bpref",
        _bpref,
        "How seldom the R relevant documents rank below the N that were judged not relevant, of "
        "which n are above a given rank. Unjudged documents are ignored.",
        r"\frac{1}{R} \sum_{i=1}^{k} r_i \left(1 - \frac{\min(n_i, R)}{\min(N, R)}\right)",
    ),
    "infap": Family(
        "infAP",
        _inferred_precision,
        "Average precision, estimated from a judged sample of the pool. Above a given rank, d "
        "documents were pooled, of which a were judged relevant and n not.",
        r"\frac{1}{R} \sum_{i=1}^{k} \frac{r_i}{i}"
        r" \left(1 + d_i \frac{a_i + \epsilon}{a_i + n_i + 2 \epsilon}\right)",
    ),
}

_ALIASES = {"ap": "map", "rr": "mrr", "recip_rank": "mrr", "precision": "p", "r": "recall"}
_NAME = re.compile(r"([a-z_]+?)(?:(?:_cut)?[@_.]([1-9][0-9]{0,8}))?")


def find_metric(name: str) -> Metric | None:
    """Return the metric of a name such as `map`, `ndcg@10` or trec_eval's `ndcg_cut_10`."""
    if not (match := _NAME.fullmatch(name.lower())):
        return None
    key, depth = _ALIASES.get(match[1], match[1]), match[2]
    family = FAMILIES.get(key)
    if family is None or (family.needs_depth and not depth):
        return None
    at = f"@{depth}" if depth else ""
    scope = f"ranks down to k = {depth}" if depth else "all k ranks of the run"
    summary = f"{family.summary} It looks at {scope}, and is averaged over the queries."
    return Metric(key + at, family.title + at, summary, family.formula)


def query_values(metric: Metric, found: Graded, ideal: Graded) -> Values:
    """Return each query's value of a metric that `find_metric` gave."""
    key, _, at = metric.name.partition("@")
    depth = float(at or "inf")
    return FAMILIES[key].compute(found.cut(depth), ideal, depth)
