"""The bootstrap: how far a score would move on another sample of items."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sealboard.metrics.base import Decomposition, Metric, Statistics, Values, Weights

CONFIDENCE = 0.95
RESAMPLES = 1000

MOST_UNITS = 2048
"""More items or groups than this are dealt at random into this many piles, which are resampled.

The piles are independent and alike, so they give the same uncertainty in bounded time and memory.
"""

_BLOCK = 2**21  # How many numbers a metric is handed at once: 16 MB.
_EXACT_BITS = 40  # MOST_UNITS whole numbers of this size add up exactly in a float.
_NARROW = 128  # Up to this many statistics, a dense product is quicker than a sparse one.
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf((1 + CONFIDENCE) / 2)

Indices = NDArray[np.intp]


class Estimate:
    """One metric's score for one run, ready to be resampled.

    `values` are the run's per-item values, or a single number for a score that has none.
    """

    def __init__(self, metric: Metric, values: Values) -> None:
        self.metric, self.values, start = metric, values, time.process_time()
        self.decomposition = metric.decompose(values) if values.ndim else None
        if self.decomposition:
            self.score = self.decomposition.score
        else:
            self.score = float(metric.reduce(values) if values.ndim else values)
        self._seconds = time.process_time() - start

    @property
    def resampling_seconds(self) -> float:
        """Return about how long it will take to call a whole-set metric on each resample."""
        quick = self.decomposition or self.metric.reduce_weighted or not self.values.ndim
        return 0.0 if quick else self._seconds * RESAMPLES


class Resampler:
    """The resamples of one split. Every run gets the same ones, so that runs can be paired.

    What is drawn are *units*: items, groups of items, or piles of either. The draws depend on the
    seed, the number of items and the grouping alone: only the raw stream of PCG64 is used, which
    NumPy promises never to change.
    """

    def __init__(self, seed: bytes, items: int, groups: Sequence[str] | None = None) -> None:
        self._seed, self.items = seed, items
        self._group_of_item = np.arange(items) if groups is None else factorise(groups)[1]
        self._groups = int(self._group_of_item.max(initial=-1)) + 1
        self.units = min(self._groups, MOST_UNITS)

    def resample(self, estimate: Estimate) -> Values:
        """Return one score for each resample, or NaN where it is undefined.

        A bootstrap of few units is too narrow, so the scores are stretched about the true one as
        Student's t would have it. One unit says nothing of uncertainty: all is then NaN.
        """
        if self.units < 2 or not math.isfinite(estimate.score):
            return np.full(RESAMPLES, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            if estimate.decomposition:
                moves = self._moves_of_sums(estimate.decomposition)
            else:
                moves = self._call_again(estimate.metric, estimate.values) - estimate.score
        stretch = student_over_normal(self.units) * math.sqrt(self.units / (self.units - 1))
        return np.where(np.isfinite(moves), estimate.score + moves * stretch, np.nan)

    def _moves_of_sums(self, parts: Decomposition) -> Values:
        """Return how far the score moves on each resample, by a matrix product."""
        totals = self._unit_totals(parts.statistics)
        scores = [parts.of_sums(draws @ totals) for draws in self._blocks(totals.shape[1])]
        moves: Values = np.concatenate(scores) - parts.of_sums(totals.sum(axis=0)[None])
        return moves

    def _unit_totals(self, statistics: Statistics) -> Statistics:
        """Sum the statistics in each unit.

        The totals are rounded so that sums of them are exact. The order in which a processor
        adds them up then cannot change a result. Sparse ones are counts, and exact already.
        """
        if not isinstance(statistics, np.ndarray):
            totals = self._members @ statistics
            return totals.toarray() if totals.shape[1] <= _NARROW else totals
        by_column = np.array([np.bincount(self._unit_of_item, c, self.units) for c in statistics.T])
        shifts = _EXACT_BITS - np.frexp(np.abs(by_column).max(axis=1, keepdims=True))[1]
        return np.ldexp(np.rint(np.ldexp(by_column, shifts)), -shifts).T

    def _call_again(self, metric: Metric, values: Values) -> Values:
        weights = (draws.take(self._unit_of_item, axis=1) for draws in self._blocks(len(values)))
        return np.concatenate([metric.reduce_many(values, block) for block in weights])

    def _blocks(self, width: int) -> Iterator[Weights]:
        """Yield the draws of as many resamples at a time as fit, if each takes `width` numbers."""
        step = max(1, _BLOCK // width)
        return (self._draws[start : start + step] for start in range(0, RESAMPLES, step))

    @cached_property
    def _unit_of_item(self) -> Indices:
        if self._groups <= MOST_UNITS:
            return self._group_of_item
        shuffled = np.argsort(self._random(b"piles", self._groups), kind="stable")
        return shuffled[self._group_of_item] % MOST_UNITS

    @cached_property
    def _members(self) -> Statistics:
        """Return a sparse row for each unit, with a 1 for each of its items."""
        from scipy.sparse import csr_array

        return csr_array((np.ones(self.items), (self._unit_of_item, np.arange(self.items))))

    @cached_property
    def _draws(self) -> Weights:
        """Return how many times each resample draws each unit."""
        raw = self._random(b"draws", RESAMPLES * self.units).reshape(RESAMPLES, -1)
        drawn = ((raw >> 32) * self.units >> 32).astype(np.intp)
        drawn += np.arange(RESAMPLES)[:, None] * self.units
        counts = np.bincount(drawn.ravel(), minlength=drawn.size)
        return counts.reshape(drawn.shape).astype(np.float64)

    def _random(self, purpose: bytes, count: int) -> NDArray[np.uint64]:
        seed = int.from_bytes(hashlib.sha256(purpose + b":" + self._seed).digest())
        return np.random.PCG64(seed).random_raw(count)


def interval(metric: Metric, score: float, resampled: Values) -> tuple[float, float]:
    """Return the 95 % interval of a score. It holds the score, and keeps to the metric's bounds.

    It is bias-corrected and accelerated (BCa). Both corrections come from the moments of the
    resamples, so no jackknife is needed.
    """
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < 2 or not math.isfinite(score):
        return math.nan, math.nan
    centre, deviation = float(defined.mean()), float(defined.std())
    if deviation == 0:
        return score, score
    standard = (defined - centre) / deviation
    acceleration = _clip(float((standard * standard * standard).mean()) / 6, 0.2)
    bias = _clip(acceleration + (score - centre) / deviation, 1.0)
    shares = [_NORMAL.cdf(bias + (bias + z) / (1 - acceleration * (bias + z))) for z in (-_Z, _Z)]
    low, high = quantiles(defined, shares)
    return min(score, max(low, metric.bounds[0])), max(score, min(high, metric.bounds[1]))


def quantiles(resampled: Values, shares: Sequence[float]) -> list[float]:
    """Return the values below which these shares of the defined resamples lie."""
    ordered = np.sort(resampled[np.isfinite(resampled)])
    if len(ordered) < 2:
        return [math.nan] * len(shares)
    places = np.arange(1, len(ordered) + 1) / (len(ordered) + 1)
    return [float(value) for value in np.interp(shares, places, ordered)]


def spread(resampled: Values) -> float:
    """Return the standard error of a score."""
    defined = resampled[np.isfinite(resampled)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else math.nan


def factorise(labels: Sequence[str]) -> tuple[list[str], Indices]:
    """Return the distinct labels as they first appear, and each label's place among them."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    codes = np.fromiter(map(places.__getitem__, labels), np.intp, len(labels))
    return list(map(str, places)), codes


def student_over_normal(units: int) -> float:
    """Return how much wider Student's 95 % interval is than the normal one (Fisher's series)."""
    freedom, square = units - 1, _Z * _Z
    return (
        1
        + (square + 1) / (4 * freedom)
        + (5 * square**2 + 16 * square + 3) / (96 * freedom**2)
        + (3 * square**3 + 19 * square**2 + 17 * square - 15) / (384 * freedom**3)
    )


def _clip(value: float, most: float) -> float:
    return max(-most, min(value, most))
