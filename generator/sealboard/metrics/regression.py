"""Metrics of predicted numbers, as scikit-learn and SciPy define them.

An item's value is its squared error for RMSE, its absolute error for MAE, and otherwise the row
(truth, prediction).
"""

import math

import numpy as np

from sealboard.metrics.base import (
    Additive,
    FirstOrder,
    Metric,
    Values,
    mean_of_sums,
    ratio,
    sum_and_count,
)
from sealboard.metrics.ordering import Ordering

_ROUNDING = 1e-9
"""A variance this small, relative to the sum of squares that it came from, is 0."""


def _root_of_mean(sums: Values) -> Values:
    return np.sqrt(mean_of_sums(sums))


def _centred(column: Values) -> Values:
    offsets: Values = column - column[0]  # So a constant column has offsets of exactly 0.
    offsets -= offsets.mean()
    return offsets


def _r2_statistics(pairs: Values) -> Values:
    truth, predicted = pairs.T
    offsets = _centred(truth)
    return np.stack([np.ones(len(pairs)), offsets, offsets**2, (truth - predicted) ** 2]).T


def _variation(count: Values, total: Values, squares: Values) -> Values:
    """Return the sum of squared distances from the mean."""
    variation = squares - ratio(total**2, count, 0.0)
    return np.where(variation > _ROUNDING * squares, variation, 0.0)


def _r2(sums: Values) -> Values:
    count, offset, squares, missed = sums.T
    variation = _variation(count, offset, squares)
    return np.where(count < 2, np.nan, 1 - ratio(missed, variation, np.sign(missed)))


def _moments(pairs: Values) -> Values:
    x, y = map(_centred, pairs.T)
    return np.stack([np.ones(len(pairs)), x, y, x * x, y * y, x * y]).T


def _pearson(sums: Values) -> Values:
    count, x, y, xx, yy, xy = sums.T
    scale = np.sqrt(_variation(count, x, xx)) * np.sqrt(_variation(count, y, yy))
    return np.clip(ratio(xy - ratio(x * y, count, 0.0), scale, np.nan), -1, 1)


def _spearman(pairs: Values) -> tuple[float, Values]:
    """Return the correlation of the ranks, and each item's influence on it."""
    items = len(pairs)
    first, second = (Ordering(column) for column in pairs.T)
    u, v = (order.below() / items - 0.5 for order in (first, second))
    variance_u, variance_v = float(np.mean(u * u)), float(np.mean(v * v))
    if not (scale := math.sqrt(variance_u * variance_v)):
        return math.nan, np.zeros(items)
    rho = float(np.clip(np.mean(u * v) / scale, -1, 1))
    # An item adds its own term to each moment, and also moves the ranks of the others.
    on_covariance = u * v - (first.below(v) + second.below(u)) / items
    on_variance_u = u * u - 2 * first.below(u) / items
    on_variance_v = v * v - 2 * second.below(v) / items
    influences = on_covariance / scale
    influences -= rho / 2 * (on_variance_u / variance_u + on_variance_v / variance_v)
    return rho, influences - influences.mean()


RMSE = Metric(
    "rmse",
    "RMSE",
    "The root of the mean squared error: the size of a typical error, in the unit of the target, "
    "with large errors weighing the most.",
    r"\sqrt{\frac{1}{n} \sum_{i=1}^{n} (\hat{y}_i - y_i)^2}",
    lower_is_better=True,
    bounds=(0.0, math.inf),
    reduce=Additive(sum_and_count, _root_of_mean),
)
MAE = Metric(
    "mae",
    "MAE",
    "The mean absolute error: how far a prediction is from the truth on average.",
    r"\frac{1}{n} \sum_{i=1}^{n} |\hat{y}_i - y_i|",
    lower_is_better=True,
    bounds=(0.0, math.inf),
)
R2 = Metric(
    "r2",
    "R²",
    "The share of the target's variance that the predictions explain: 1 is perfect, 0 is as good "
    "as always predicting the mean, and less is worse than that.",
    r"1 - \frac{\sum_i (\hat{y}_i - y_i)^2}{\sum_i (y_i - \bar{y})^2}",
    bounds=(-math.inf, 1.0),
    reduce=Additive(_r2_statistics, _r2),
)
PEARSON = Metric(
    "pearson",
    "Pearson's r",
    "How nearly the predictions and the truths lie on a straight line, from -1 to 1. It is "
    "undefined if all predictions or all truths are equal.",
    r"\frac{\mathrm{cov}(\hat{y}, y)}{\sigma_{\hat{y}} \sigma_{y}}",
    bounds=(-1.0, 1.0),
    reduce=Additive(_moments, _pearson),
)
SPEARMAN = Metric(
    "spearman",
    "Spearman's ρ",
    "How well the predictions put the items in their true order, from -1 to 1: the correlation "
    "of the ranks. It is undefined if all predictions or all truths are equal.",
    r"\frac{\mathrm{cov}(R(\hat{y}), R(y))}{\sigma_{R(\hat{y})} \sigma_{R(y)}}",
    bounds=(-1.0, 1.0),
    reduce=FirstOrder(_spearman),
)
