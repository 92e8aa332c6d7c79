"""The Ladder (Blum and Hardt, 2015): a shown score moves only for a gain that stands out."""

import math

from sealboard.metrics.base import Metric
from sealboard.stats.resampling import spread, student_over_normal
from sealboard.stats.result import Result

_MARGIN = 1.1
"""A gain on one single item equals its standard error, and a step would give that item's answer
away. The resamples estimate the error to within about 3 %, so the bar is set a tenth higher."""


def beats(metric: Metric, new: Result, best: Result) -> bool:
    """Return whether a run beats the best so far by more than the standard error of their gap.

    For a mean that error is s/√n, where s is the standard deviation of the per-item differences.
    A score that has no per-item values has no such error, so any gain counts.
    """
    name = metric.name
    new_score, best_score = new.scores[name], best.scores[name]
    gain = metric.sign * (new_score - best_score)
    if not math.isfinite(gain):
        return gain > 0 or (math.isnan(best_score) and not math.isnan(new_score))
    if name not in new.resamples:
        return gain > 0
    if gain <= 0 or new.units < 2:
        return False
    # If an upgrade has changed the items, the best cannot be paired. The run's own error serves.
    paired = name in best.resamples and best.items == new.items
    gaps = new.resamples[name] - best.resamples[name] if paired else new.resamples[name]
    error = spread(gaps) / student_over_normal(new.units)
    return gain > error * _MARGIN
