"""A metric is a description, and a pure function that reduces per-item values to a score.

The kind of that function decides how the score is resampled. There are four forms:

| Form                                        | `reduce` is        | Resampled by             |
|---------------------------------------------|--------------------|--------------------------|
| Statistics that add up, such as F1's counts | `mean`, `Additive` | a matrix product         |
| A score with each item's influence on it    | `FirstOrder`       | the same, to first order |
| A function of the whole set                 | any other function | calling it again         |
| A score alone, with no per-item values      | not called         | nothing: no interval     |
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
"""One number for each item, or one row of numbers where the reduce needs more."""

Weights = NDArray[np.float64]
"""One row for each resample: how many times it drew each item."""

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Counts(NamedTuple):
    """Statistics that are nearly all 0: each item adds 1 to a few of `width` counts."""

    columns: NDArray[np.intp]
    """Which counts those are, with a column for each item."""
    width: int


Statistics = Values | Counts
"""Numbers that add up over items. As an array, they have a row for each item."""

StatisticsCache = dict[object, Statistics]
"""The statistics that have been computed for one run, which its metrics may share."""


class Decomposition(NamedTuple):
    """A run's score, with what is needed to resample it by a matrix product."""

    score: float
    statistics: Statistics
    score_from_sums: Callable[[Values], Values]
    """Gives a score for each row of summed statistics."""


@dataclass(frozen=True)
class Additive:
    """A reduce that sums statistics over the items, and computes the score from the sums."""

    statistics: Callable[[Values], Statistics]
    score_from_sums: Callable[[Values], Values]

    def __call__(self, values: Values) -> float:
        return self.decompose(values, {}).score if len(values) else math.nan

    def decompose(self, values: Values, computed: StatisticsCache) -> Decomposition:
        """Return the score of one item or more, with their statistics."""
        if (key := (self.statistics, id(values))) not in computed:
            computed[key] = self.statistics(values)
        if isinstance(statistics := computed[key], Counts):
            counts = np.bincount(statistics.columns.ravel(), minlength=statistics.width)
            sums = counts.astype(np.float64)
        else:
            sums = statistics.sum(axis=0)
        return Decomposition(
            float(self.score_from_sums(sums[None])[0]), statistics, self.score_from_sums
        )


@dataclass(frozen=True)
class FirstOrder:
    """A reduce that also gives each item's influence on the score.

    Influences are scaled so that a resample's score is, to first order, the score plus the mean
    influence of the items that it drew.
    """

    score_and_influences: Callable[[Values], tuple[float, Values]]

    def __call__(self, values: Values) -> float:
        return self.score_and_influences(values)[0] if len(values) else math.nan

    def decompose(self, values: Values, computed: StatisticsCache) -> Decomposition:
        """Return the score of one item or more, with their influences."""
        score, influences = self.score_and_influences(values)
        return Decomposition(score, sum_and_count(influences), mean_of_sums)


def mean(values: Values) -> float:
    """Return the mean of the items that have a value, or NaN if none has."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else math.nan


def sum_and_count(values: Values) -> Values:
    """Return the statistics of a mean: (value, 1) for each item, or (0, 0) where it is NaN."""
    defined = ~np.isnan(values)
    return np.stack([np.where(defined, values, 0.0), defined]).T


def mean_of_sums(sums: Values) -> Values:
    """Return the mean for each row of summed `sum_and_count`."""
    return ratio(sums[:, 0], sums[:, 1])


def ratio(above: Values, below: Values, otherwise: float | Values = np.nan) -> Values:
    """Divide, giving `otherwise` where the divisor is 0."""
    defined = below != 0
    return np.where(defined, above / np.where(defined, below, 1), otherwise)


@dataclass(frozen=True)
class Metric:
    """How per-item values become one score, and how to present it.

    Args:
        name: Its name in settings, JSON and URLs: a-z, 0-9, `.`, `_`, `-` and `@`.
        title: Its name on the site.
        summary: What it measures, in plain words.
        formula: Its definition, in LaTeX.
        lower_is_better: Whether the lowest score ranks first.
        bounds: The lowest and the highest score that is possible.
        reduce: Gives the score of an array with one value, or one row, for each item. It returns
            NaN where the score is undefined. Any function but the default, the mean, is called
            again for each of the 1,000 resamples.
        reduce_weighted: An optional faster way to do that. It takes the values, and a row for
            each resample that tells how often each item was drawn. It must agree with `reduce`.
        library: The package that defines the metric, if one does. Its version becomes part of
            the signature, so that runs are scored again when it changes.

    Example:
        >>> import numpy as np
        >>> error = Metric("error", "Median error", lower_is_better=True, reduce=np.median)
        >>> float(error.reduce(np.array([0.1, 0.2, 0.9])))
        0.2
    """

    name: str
    title: str
    summary: str = ""
    formula: str = ""
    lower_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    reduce: Callable[[Values], float] = mean
    reduce_weighted: Callable[[Values, Weights], Values] | None = None
    library: str = ""

    @property
    def sign(self) -> int:
        """Return the factor that makes a higher number the better one."""
        return -1 if self.lower_is_better else 1

    def decompose(self, values: Values, computed: StatisticsCache) -> Decomposition | None:
        """Return the score with its statistics, or None for a function of the whole set."""
        if self.reduce is mean:
            return Decomposition(mean(values), sum_and_count(values), mean_of_sums)
        if isinstance(self.reduce, Additive | FirstOrder) and len(values):
            return self.reduce.decompose(values, computed)
        return None

    def reduce_many(self, values: Values, weights: Weights) -> Values:
        """Return the exact score of each resample."""
        if self.reduce_weighted:
            return self.reduce_weighted(values, weights)
        counts = weights.astype(np.intp)
        return np.array([self.reduce(np.repeat(values, row, axis=0)) for row in counts])
