"""A suite's overall figures, as pure functions of its parts' figures.

Each part draws its resamples from a seed of its own, so the k-th resamples of all parts together
are one resample of the whole suite, stratified by part. Parts that do share a seed are only paired
item by item, which is right if they have the same items, and harmless if they do not.

A mean rank is not resampled. The bootstrap of close runs' ranks holds the truth far too seldom, so
its interval runs from the mean of the best ranks that a run could hold to the mean of the worst.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sealboard.metrics.base import Flags, Integers, Metric, Values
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
    scores: Values = np.zeros(())
    total: Values | None = np.zeros(())
    for column in columns:  # Only one part's Results are in memory at a time.
        scores, resamples = scores + column.weight * column.scores(), column.resamples()
        if total is None or resamples is None:
            total = None
        else:
            total = total + column.weight * (np.sort(resamples) if shared else resamples)
    return [
        Result("", 0, 0, {name: score}, {} if total is None else {name: total[index]}, {})
        for index, score in enumerate(scores.tolist())
    ]


def mean_spread(
    weights: Mapping[str, float], spreads: Mapping[str, float], *, shared: bool
) -> float:
    """Return the standard error of a weighted mean, from those of its parts."""
    terms = [weights[part] * spread for part, spread in spreads.items()]
    return math.fsum(terms) if shared else math.hypot(*terms)


def mid_ranks(metric: Metric, scores: Values, field: Flags) -> Values:
    """Return each score's rank among the `field`, from 1. Equal scores share the mean of theirs.

    A score outside the field gets the rank that it would have if it alone were added.
    """
    losses = -metric.sign * scores  # NumPy sorts and searches NaN as the greatest number.
    ordered = np.sort(losses[field])
    better, no_worse = (np.searchsorted(ordered, losses, side) for side in ("left", "right"))
    return 1 + better + (no_worse - better - field) / 2


def ranges_of_mean_ranks(ends: Values) -> Integers:
    """Return the best and the worst overall rank of entries, given their mean ranks' intervals."""
    low, high = ends.T
    surely_better = np.searchsorted(np.sort(high), low, "left")
    maybe_better = np.searchsorted(np.sort(low), high, "right")
    return np.column_stack([1 + surely_better, maybe_better])
