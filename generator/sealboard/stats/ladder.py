"""The Ladder (Blum and Hardt, 2015): a shown score moves only for a gain that stands out."""

import math

import numpy as np

from sealboard.metrics.base import Metric, Values, mean
from sealboard.stats.resampling import Resampler, spread

# A gain on one single item equals its standard error exactly. Rounding must not let it through,
# as that would give away the item's answer.
_BEYOND_ROUNDING = 1 + 1e-6


def beats(metric: Metric, new: Values, best: Values, resampler: Resampler) -> bool:
    """Return whether a run beats the best so far by more than the standard error of their gap.

    For a mean that is s/√n, where s is the standard deviation of the per-item differences. For
    any other metric it comes from the paired bootstrap.
    """
    new_score, best_score = metric.reduce(new), metric.reduce(best)
    gain = metric.sign * (new_score - best_score)
    if not math.isfinite(gain):
        return gain > 0 or (math.isnan(best_score) and not math.isnan(new_score))
    if gain <= 0:
        return False
    if metric.reduce is mean:
        differences = new - best
        error = spread(differences) / math.sqrt(max(np.isfinite(differences).sum(), 1))
    else:
        error = spread(resampler.scores(metric, new) - resampler.scores(metric, best))
    return gain > error * _BEYOND_ROUNDING
