"""The bootstrap: how far a score would move on another sample of items."""

import hashlib
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.metrics.base import (
    Counts,
    Decomposition,
    Metric,
    Statistics,
    StatisticsCache,
    Values,
    Weights,
)

CONFIDENCE = 0.95
RESAMPLES = 1000

MOST_UNITS = 2048
"""More items or groups than this are dealt at random into this many piles, which are resampled.

The piles are independent and alike, so they give the same uncertainty in bounded time and memory.
"""

_BLOCK = 2**21  # How many numbers a metric is handed at once: 16 MB.
_EXACT_BITS = 40  # MOST_UNITS whole numbers of this size add up exactly in a float.
_NARROW = 512  # Up to this many counts, a dense product is quicker than a sparse one.
_NORMAL = NormalDist()
Z = _NORMAL.inv_cdf((1 + CONFIDENCE) / 2)

Indices = NDArray[np.intp]


class Estimate:
    """One metric's score for one run, ready to be resampled.

    `values` are the run's per-item values, or a single number for a score that has none.
    """

    def __init__(self, metric: Metric, values: Values, computed: StatisticsCache) -> None:
        self.metric, self.values = metric, values
        self.decomposition = metric.decompose(values, computed) if values.ndim else None
        if self.decomposition:
            self.score = self.decomposition.score
        else:
            self.score = float(metric.reduce(values) if values.ndim else values)

    def resampling_seconds(self) -> float:
        """Time one call of a whole-set metric, and return how long all the resamples will take."""
        if self.decomposition or self.metric.reduce_weighted or not self.values.ndim:
            return 0.0
        rows, start = self.values.copy(), time.perf_counter()
        self.metric.reduce(rows)
        return (time.perf_counter() - start) * RESAMPLES


class Resampler:
    """The resamples of one split. Every run gets the same ones, so that runs can be paired.

    What is drawn are *units*: items, groups of items, or piles of either. The draws depend on the
    seed, the number of items and the grouping alone: only the raw stream of PCG64 is used, which
    NumPy promises never to change.
    """

    def __init__(self, seed: bytes, items: int, groups: Sequence[str] | None = None) -> None:
        self.seed, self.items = seed, items
        self._group_of_item = np.arange(items) if groups is None else factorise(groups)[1]
        self._groups = int(self._group_of_item.max(initial=-1)) + 1
        self.units = min(self._groups, MOST_UNITS)

    def resample(self, estimates: Sequence[Estimate]) -> list[Values]:
        """Return each estimate's score on each resample, or NaN where it is undefined.

        A bootstrap of few units is too narrow, so the scores are stretched about the true one as
        Student's t would have it. One unit says nothing of uncertainty: all is then NaN.
        """
        moves = {estimate: np.full(RESAMPLES, np.nan) for estimate in estimates}
        if self.units < 2:
            return list(moves.values())
        defined = [estimate for estimate in estimates if math.isfinite(estimate.score)]
        with np.errstate(divide="ignore", invalid="ignore"):
            moves |= self._by_product({e: e.decomposition for e in defined if e.decomposition})
            for estimate in defined:
                if not estimate.decomposition:
                    scores = self._call_again(estimate.metric, estimate.values)
                    moves[estimate] = scores - estimate.score
        stretch = student_over_normal(self.units) * math.sqrt(self.units / (self.units - 1))
        return [np.where(np.isfinite(m), e.score + m * stretch, np.nan) for e, m in moves.items()]

    def _by_product(self, parts: Mapping[Estimate, Decomposition]) -> dict[Estimate, Values]:
        """Return how far each score moves on each resample. One matrix product serves them all."""
        if not parts:
            return {}
        distinct = {id(part.statistics): part.statistics for part in parts.values()}
        totals = {key: self._unit_totals(statistics) for key, statistics in distinct.items()}
        edges = pairwise(accumulate((block.shape[1] for block in totals.values()), initial=0))
        columns = {key: slice(*pair) for key, pair in zip(totals, edges, strict=True)}
        matrix = _side_by_side(list(totals.values()))
        scores: dict[Estimate, list[Values]] = {estimate: [] for estimate in parts}
        for draws in self._blocks(self._weights, matrix.shape[1]):
            sums = draws @ matrix
            for estimate, part in parts.items():
                scores[estimate].append(part.score_from_sums(sums[:, columns[id(part.statistics)]]))
        joined = {estimate: np.concatenate(blocks) for estimate, blocks in scores.items()}
        return {estimate: found[1:] - found[0] for estimate, found in joined.items()}

    def _unit_totals(self, statistics: Statistics) -> Any:
        """Sum the statistics in each unit, into a sparse array if there are many counts.

        The totals are rounded so that sums of them are exact. The order in which a processor
        adds them up then cannot change a result.
        """
        units = self._unit_of_item
        if not isinstance(statistics, Counts):
            by_column = np.array([np.bincount(units, c, self.units) for c in statistics.T])
            shifts = _EXACT_BITS - np.frexp(np.abs(by_column).max(axis=1, keepdims=True))[1]
            return np.ldexp(np.rint(np.ldexp(by_column, shifts)), -shifts).T
        columns, width = statistics
        if width <= _NARROW:
            cells = np.bincount((units * width + columns).ravel(), minlength=self.units * width)
            return cells.reshape(self.units, width) * 1.0
        from scipy.sparse import csr_array

        places = np.tile(units, len(columns)), columns.ravel()
        return csr_array((np.ones(columns.size), places), (self.units, width))

    def _call_again(self, metric: Metric, values: Values) -> Values:
        blocks = self._blocks(self._weights[1:], len(values))
        weights = (draws.take(self._unit_of_item, axis=1) for draws in blocks)
        return np.concatenate([metric.reduce_many(values, block) for block in weights])

    @staticmethod
    def _blocks(draws: Weights, width: int) -> Iterator[Weights]:
        """Yield as many rows at a time as fit in memory, if each turns into `width` numbers."""
        step = max(1, _BLOCK // width)
        return (draws[start : start + step] for start in range(0, len(draws), step))

    @cached_property
    def _unit_of_item(self) -> Indices:
        if self._groups <= MOST_UNITS:
            return self._group_of_item
        shuffled = np.argsort(self._random(b"piles", self._groups), kind="stable")
        return shuffled[self._group_of_item] % MOST_UNITS

    @cached_property
    def _weights(self) -> Weights:
        """Return a row of ones for the whole set, then how often each resample draws each unit."""
        raw = self._random(b"draws", RESAMPLES * self.units).reshape(RESAMPLES, -1)
        drawn = ((raw >> 32) * self.units >> 32).astype(np.intp)
        drawn += np.arange(RESAMPLES)[:, None] * self.units
        counts = np.bincount(drawn.ravel(), minlength=drawn.size)
        return np.vstack([np.ones(self.units), counts.reshape(drawn.shape)])

    def _random(self, purpose: bytes, count: int) -> NDArray[np.uint64]:
        seed = int.from_bytes(hashlib.sha256(purpose + b":" + self.seed).digest())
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
    shares = [_NORMAL.cdf(bias + (bias + z) / (1 - acceleration * (bias + z))) for z in (-Z, Z)]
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
    freedom, square = units - 1, Z * Z
    return (
        1
        + (square + 1) / (4 * freedom)
        + (5 * square**2 + 16 * square + 3) / (96 * freedom**2)
        + (3 * square**3 + 19 * square**2 + 17 * square - 15) / (384 * freedom**3)
    )


def _side_by_side(blocks: Sequence[Any]) -> Any:
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    from scipy.sparse import csr_array, hstack

    return hstack(list(map(csr_array, blocks)), format="csc")


def _clip(value: float, most: float) -> float:
    return max(-most, min(value, most))
