"""Ranks, the ranks that a run could hold, and differences between runs."""

import math
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sealboard.metrics.base import Metric, Values
from sealboard.stats.resampling import CONFIDENCE, quantiles

Ranks = NDArray[np.int64]

_TAIL_RISK = 0.01  # The part of the 5 % that is spent on runs without resamples, if there are any.
_ROUNDING = 1e-9  # A gap this small, relative to the scores, is an accident of floating point.


def ranks(metric: Metric, shown: Values) -> Ranks:
    """Return each run's rank, from 1. Equal scores share a rank, and undefined ones come last."""
    # NumPy sorts and searches NaN as the greatest number.
    losses = -metric.sign * np.asarray(shown, dtype=np.float64)
    return np.searchsorted(np.sort(losses), losses).astype(np.int64) + 1


def rank_ranges(
    metric: Metric,
    scores: Values,
    spreads: Values,
    resampled: Mapping[int, Values],
    shown: Values | None = None,
) -> Ranks:
    """Return the best and the worst rank that each run could hold. All hold at once, at 95 %.

    A run's range leaves room for every run that is not surely better or surely worse. Runs in
    `resampled` are compared in pairs. The others, the tail of a long board, are compared by
    their `spreads` alone, which is safe but wider. `scores` are unrounded; give the rounded ones
    as `shown`, and each range also holds the rank that is shown.
    """
    gains = metric.sign * np.asarray(scores, dtype=np.float64)
    defined = ~np.isnan(gains)
    paired = np.array([run for run in sorted(resampled) if np.isfinite(gains[run])], dtype=np.intp)
    tail = defined.copy()
    tail[paired] = False

    # Runs differ surely if their intervals are apart, at a level at which all intervals hold.
    reach = -NormalDist().inv_cdf(_TAIL_RISK / (2 * max(len(gains), 1)))
    margins = reach * np.asarray(spreads, dtype=np.float64)
    low = np.where(np.isnan(margins), -np.inf, gains - margins)
    high = np.where(np.isnan(margins), np.inf, gains + margins)
    better = np.where(tail, _count_above(low[defined], high), _count_above(low[tail], high))
    worse = np.where(tail, _count_above(-high[defined], -low), _count_above(-high[tail], -low))

    if len(paired) > 1:
        level = CONFIDENCE + (_TAIL_RISK if tail.any() else 0)
        wins = _sure_wins(gains[paired], np.array([resampled[int(run)] for run in paired]), level)
        better[paired] += wins.sum(axis=0)
        worse[paired] += wins.sum(axis=1)

    place = ranks(metric, scores if shown is None else shown)
    best = np.where(defined, np.minimum(1 + better, place), place)
    worst = np.where(defined, np.maximum(defined.sum() - worse, place), place)
    return np.column_stack([best, worst])


def difference(
    metric: Metric, a: float, b: float, resampled_a: Values, resampled_b: Values
) -> tuple[float, float, float]:
    """Return a − b with its 95 % interval, for this pair alone: it allows for no other pairs."""
    gap, width = float(a - b), metric.bounds[1] - metric.bounds[0]
    low, high = quantiles(resampled_a - resampled_b, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    if math.isnan(low):
        return gap, low, high
    return gap, min(gap, max(low, -width)), max(gap, min(high, width))


def agreement(a: Values, b: Values) -> float:
    """Return Kendall's tau-b over the runs that have both scores: 1 for the same order.

    Multiply each metric's scores by its sign first. It is NaN if either ranks all runs equal.
    """
    both = ~(np.isnan(a) | np.isnan(b))
    x, y = (np.unique(scores[both], return_inverse=True)[1] for scores in (a, b))
    pairs = len(x) * (len(x) - 1) // 2
    untied_x, untied_y = pairs - _tied_pairs(x), pairs - _tied_pairs(y)
    if not untied_x or not untied_y:
        return math.nan
    untied = untied_x + untied_y - pairs + _tied_pairs(x * len(x) + y)
    return (untied - 2 * _inversions(y[np.lexsort((y, x))])) / math.sqrt(untied_x * untied_y)


def _count_above(values: Values, bars: Values) -> NDArray[np.intp]:
    return len(values) - np.searchsorted(np.sort(values), bars, side="right")


def _sure_wins(gains: Values, resampled: Values, level: float) -> NDArray[np.bool_]:
    """Return whether each row's run surely beats each column's.

    It does if their gap, in standard errors, is beyond the largest error among all pairs in
    `level` of the resamples: Tukey's method, with the bootstrap in place of his tables.
    """
    moves, counts = _centre(resampled)
    freedom = np.minimum.outer(counts, counts) - 1
    errors = np.full((len(gains), len(gains)), np.inf)
    largest = np.zeros(resampled.shape[1])
    rounding = _ROUNDING * np.maximum.outer(np.abs(gains), np.abs(gains)) + np.finfo(float).tiny
    for run in range(len(gains) - 1):
        others = slice(run + 1, None)
        gaps = np.abs(moves[run] - moves[others])
        variances = np.einsum("ij,ij->i", gaps, gaps) / np.maximum(freedom[run, others], 1)
        error = np.maximum(np.sqrt(variances), rounding[run, others])
        errors[run, others] = errors[others, run] = np.where(
            freedom[run, others] > 0, error, np.inf
        )
        gaps /= errors[run, others, None]
        largest = np.maximum(largest, gaps.max(axis=0))
    bar = max(*quantiles(largest, [level]), NormalDist().inv_cdf((1 + level) / 2))
    wins: NDArray[np.bool_] = np.subtract.outer(gains, gains) > bar * errors
    return wins


def _centre(rows: Values) -> tuple[Values, NDArray[np.intp]]:
    """Return rows less their means, with 0 for NaN, and how many defined numbers each has."""
    known = np.isfinite(rows)
    counts = known.sum(axis=1)
    means = np.where(known, rows, 0).sum(axis=1) / np.maximum(counts, 1)
    return np.where(known, rows - means[:, None], 0), counts


def _tied_pairs(codes: NDArray[np.intp]) -> int:
    counts = np.unique(codes, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def _inversions(codes: NDArray[np.intp]) -> int:
    """Count the pairs in falling order, each at the highest bit in which its two codes differ."""
    total = 0
    for bit in range(int(codes.max()).bit_length()):
        grouped = codes[np.argsort(codes >> (bit + 1), kind="stable")]
        prefixes, ones = grouped >> (bit + 1), (grouped >> bit) & 1
        ones_before = np.cumsum(ones) - ones
        within_group = ones_before - ones_before[np.searchsorted(prefixes, prefixes)]
        total += int(within_group[ones == 0].sum())
    return total
