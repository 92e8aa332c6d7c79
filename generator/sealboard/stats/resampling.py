"""The bootstrap: how far a score would move on another sample of items."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sealboard.metrics.base import Metric, Values, Weights, mean

CONFIDENCE = 0.95
RESAMPLES = 1000

MOST_UNITS = 2048
"""More items or groups than this are dealt at random into this many piles, which are resampled.

The piles are independent and alike, so they give the same uncertainty in bounded time and memory.
"""

_MOST_WEIGHTS = 2**21  # How many a metric is handed at once: 16 MB.
_EXACT_BITS = 40  # MOST_UNITS whole numbers of this size add up exactly in a float.
_NORMAL = NormalDist()
_Z = _NORMAL.inv_cdf((1 + CONFIDENCE) / 2)

Indices = NDArray[np.intp]


class Resampler:
    """The resamples of one split. Every run gets the same ones, so that runs can be paired.

    They depend on the seed, the number of items and the grouping alone: only the raw stream of
    PCG64 is used, which NumPy promises never to change.
    """

    def __init__(self, seed: bytes, items: int, groups: Sequence[str] | None = None) -> None:
        self._seed = seed
        units = np.arange(items) if groups is None else _factorise(groups)[1]
        count = int(units.max(initial=-1)) + 1
        if count > MOST_UNITS:
            shuffled = np.argsort(self._random(b"piles", count), kind="stable")
            units = shuffled[units] % MOST_UNITS
        self._unit_of_item: Indices = units
        self._units = min(count, MOST_UNITS)

    def scores(self, metric: Metric, values: Values) -> Values:
        """Return one score for each resample, or NaN where it is undefined.

        A bootstrap of few units is too narrow, so the scores are stretched about the true one as
        Student's t would have it. One unit says nothing of uncertainty: all is then NaN.
        """
        score = metric.reduce(values) if self._units > 1 else math.nan
        if not math.isfinite(score):
            return np.full(RESAMPLES, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            if metric.reduce is mean:
                moves = self._means(values - score)
            else:
                moves = self._reduce(metric, values) - score
        return np.where(np.isfinite(moves), score + moves * _stretch(self._units), np.nan)

    def _means(self, values: Values) -> Values:
        """Return the mean of each resample. Its sums are exact, so their order cannot matter."""
        defined = ~np.isnan(values)
        units = self._unit_of_item[defined]
        totals = np.bincount(units, values[defined], self._units)
        sizes = np.bincount(units, minlength=self._units)
        shift = _EXACT_BITS - math.frexp(np.abs(totals).max())[1]
        # Unlike `@`, `vecdot` starts no threads, which would fight those of `score --jobs`.
        sums = np.vecdot(self._draws, np.rint(np.ldexp(totals, shift)))
        counts = len(units) if sizes.min() == sizes.max() else np.vecdot(self._draws, sizes * 1.0)
        means: Values = np.ldexp(sums, -shift) / counts
        return means

    def _reduce(self, metric: Metric, values: Values) -> Values:
        step = max(1, _MOST_WEIGHTS // len(values))
        blocks = (self._draws[start : start + step] for start in range(0, RESAMPLES, step))
        return np.concatenate(
            [metric.reduce_many(values, block.take(self._unit_of_item, axis=1)) for block in blocks]
        )

    @cached_property
    def _draws(self) -> Weights:
        """Return how many times each resample draws each unit."""
        raw = self._random(b"draws", RESAMPLES * self._units).reshape(RESAMPLES, -1)
        drawn = ((raw >> 32) * self._units >> 32).astype(np.intp)
        drawn += np.arange(RESAMPLES)[:, None] * self._units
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


def breakdown(
    metric: Metric, values: Values, labels: Sequence[str], smallest: int = 1
) -> dict[str, tuple[int, float]]:
    """Return the number of items and the score for each label, in the labels' sorted order.

    Groups of fewer than `smallest` items are left out. Together they could still be had by
    subtraction from the total, so the next smallest go too, until that many items are left out.
    """
    names, codes = _factorise(labels)
    sizes = np.bincount(codes)
    # Items with no value add nothing to a score, so they hide nothing either.
    has_value = ~np.isnan(values).all(axis=tuple(range(1, values.ndim)))
    cover = np.bincount(codes[has_value], minlength=len(names))
    hidden = (sizes < smallest) | ((cover > 0) & (cover < smallest))
    for group in np.argsort(cover, kind="stable"):
        if not hidden.any() or cover[hidden].sum() >= smallest:
            break
        hidden[group] = True
    parts = np.split(values[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
    return {
        name: (len(parts[group]), metric.reduce(parts[group]))
        for group, name in sorted(enumerate(names), key=lambda pair: pair[1])
        if not hidden[group]
    }


def _factorise(labels: Sequence[str]) -> tuple[list[str], Indices]:
    """Return the distinct labels as they first appear, and each label's place among them."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    codes = np.fromiter(map(places.__getitem__, labels), np.intp, len(labels))
    return list(map(str, places)), codes


def _stretch(units: int) -> float:
    """Return Student's half-width over the plain bootstrap's, by Fisher's expansion of t."""
    freedom, square = units - 1, _Z * _Z
    t_over_z = (
        1
        + (square + 1) / (4 * freedom)
        + (5 * square**2 + 16 * square + 3) / (96 * freedom**2)
        + (3 * square**3 + 19 * square**2 + 17 * square - 15) / (384 * freedom**3)
    )
    return t_over_z * math.sqrt(units / freedom)


def _clip(value: float, most: float) -> float:
    return max(-most, min(value, most))
