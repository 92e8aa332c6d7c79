"""A suite's overall Results, as pure functions of its parts' Results.

Each part draws its resamples from a seed of its own, so the k-th resamples of all parts together
are one resample of the whole suite, stratified by part. Parts that do share a seed are only paired
item by item, which is right if they have the same items, and harmless if they do not.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sealboard.metrics.base import Flags, Metric, Values
from sealboard.stats.resampling import CONFIDENCE, quantiles
from sealboard.stats.result import Result


@dataclass(frozen=True)
class Column:
    """One part's Results, for the same entries in the same order as every other part's."""

    metric: Metric
    weight: float
    results: Sequence[Result]

    def scores(self) -> Values:
        """Return each entry's score."""
        return np.array([result.scores.get(self.metric.name) for result in self.results], float)

    def resamples(self) -> Values | None:
        """Return a row of resampled scores for each entry, unless one of them has none."""
        rows = [result.resamples.get(self.metric.name) for result in self.results]
        return None if any(row is None for row in rows) else np.array(rows, float)


def mean_results(name: str, columns: Iterable[Column], *, shared: bool = False) -> list[Result]:
    """Return each entry's weighted mean. If a part has no resamples, the mean has none.

    With `shared` items, the parts' errors are taken to move together, which is the widest case.
    Those resamples give a safe interval, but no longer pair one entry with another.
    """
    total = _Total()
    for column in columns:
        resamples = column.resamples()
        if shared and resamples is not None:
            resamples = np.sort(resamples)
        total.add(column.weight, column.scores(), resamples)
    return total.results(name)


def mean_rank_results(
    name: str, columns: Iterable[tuple[Column, Values]], field: Flags
) -> list[Result]:
    """Return each entry's weighted mean rank among the entries that `field` marks.

    Each column comes with its scores as they are shown, so that equal shown scores share a rank.
    """
    total = _Total()
    for column, shown in columns:
        resamples = column.resamples()
        if resamples is not None:
            each = [mid_ranks(column.metric, scores, field) for scores in resamples.T]
            resamples = np.array(each).T
        total.add(column.weight, mid_ranks(column.metric, shown, field), resamples)
    return total.results(name)


def mid_ranks(metric: Metric, scores: Values, field: Flags) -> Values:
    """Return each score's rank among the `field`, from 1. Equal scores share the mean of theirs.

    A score outside the field gets the rank that it would have if it alone were added.
    """
    losses = -metric.sign * scores  # NumPy sorts and searches NaN as the greatest number.
    ordered = np.sort(losses[field])
    better, no_worse = (np.searchsorted(ordered, losses, side) for side in ("left", "right"))
    return 1 + better + (no_worse - better - field) / 2


def rank_interval(score: float, resampled: Values) -> tuple[float, float]:
    """Return the 95 % interval of a mean rank. Ranks move in steps, which BCa does not allow."""
    low, high = quantiles(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return (low, high) if math.isnan(low) else (min(low, score), max(high, score))


def mean_spread(
    weights: Mapping[str, float], spreads: Mapping[str, float], *, shared: bool
) -> float:
    """Return the standard error of a weighted mean, from those of its parts."""
    terms = [weights[part] * spread for part, spread in spreads.items()]
    return math.fsum(terms) if shared else math.hypot(*terms)


class _Total:
    """A weighted sum over parts, which need not all be in memory at once."""

    def __init__(self) -> None:
        self._scores: Values = np.zeros(())
        self._resamples: Values | None = np.zeros(())

    def add(self, weight: float, scores: Values, resamples: Values | None) -> None:
        self._scores = self._scores + weight * scores
        if resamples is None or self._resamples is None:
            self._resamples = None
        else:
            self._resamples = self._resamples + weight * resamples

    def results(self, name: str) -> list[Result]:
        rows = self._resamples
        return [
            Result("", 0, 0, {name: score}, {} if rows is None else {name: rows[index]}, {})
            for index, score in enumerate(self._scores.tolist())
        ]
