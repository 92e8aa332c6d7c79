"""Runs side by side. `eval`, the bot and the standings all compare through this one class."""

import math
from collections.abc import Mapping
from typing import Protocol

import numpy as np

from sealboard.metrics.base import Metric, Values
from sealboard.stats import ranks
from sealboard.stats.resampling import Z
from sealboard.stats.result import Result


class Summary(Protocol):
    """A run's scores and standard errors as they are shown: a Result, or its public entry."""

    @property
    def scores(self) -> Mapping[str, float | None]: ...
    @property
    def spreads(self) -> Mapping[str, float | None]: ...


def unpaired_difference(metric: Metric, a: Summary, b: Summary) -> tuple[float, float] | None:
    """Return a 95 % interval of a − b from shown figures alone, which is safe but wide.

    However two runs are correlated, their gap's standard error is at most the sum of theirs.
    """
    name = metric.name
    figures = [a.scores.get(name), b.scores.get(name), a.spreads.get(name), b.spreads.get(name)]
    first, second, *spreads = np.array(figures, float).tolist()
    gap, reach = first - second, Z * sum(spreads)
    return None if math.isnan(gap + reach) else (gap - reach, gap + reach)


class Comparison:
    """Some runs on one split, by name.

    Args:
        shown: The runs to rank. Equal shown scores share a rank.
        results: The Results of the runs to compare in pairs. On a long leaderboard those are the
            leading runs. The others are compared by their standard errors, which is safe but
            gives wider rank ranges.
    """

    def __init__(self, shown: Mapping[str, Summary], results: Mapping[str, Result]) -> None:
        self._shown, self._results = shown, results

    def ranks(self, metric: Metric) -> dict[str, int]:
        """Return each run's rank, from 1. Undefined scores come last."""
        places = ranks.ranks(metric, self._scores(metric)).tolist()
        return dict(zip(self._shown, places, strict=True))

    def rank_ranges(self, metric: Metric) -> dict[str, tuple[int, int]]:
        """Return the best and the worst rank that each run could hold, if there are intervals."""
        shown = self._scores(metric)
        spreads = np.array([run.spreads.get(metric.name) for run in self._shown.values()], float)
        exact, resampled = shown.copy(), {}
        for index, run in enumerate(self._shown):
            if (result := self._results.get(run)) and metric.name in result.resamples:
                resampled[index] = result.resamples[metric.name]
                exact[index] = math.nan if math.isnan(shown[index]) else result.scores[metric.name]
        if not resampled and np.isnan(spreads).all():
            return {}
        found = ranks.rank_ranges(metric, exact, spreads, resampled, shown).tolist()
        return {run: (best, worst) for run, (best, worst) in zip(self._shown, found, strict=True)}

    def difference(self, metric: Metric, a: str, b: str) -> tuple[float, float, float]:
        """Return a − b and the ends of its 95 % interval. Both runs must have their Result here."""
        first, second, name = self._results[a], self._results[b], metric.name
        scores = first.scores.get(name, math.nan), second.scores.get(name, math.nan)
        if name not in first.resamples or name not in second.resamples:
            return scores[0] - scores[1], math.nan, math.nan
        return ranks.difference(metric, *scores, first.resamples[name], second.resamples[name])

    def agreement(self, a: Metric, b: Metric) -> float:
        """Return Kendall's tau-b between two metrics' rankings: 1 for the same order."""
        return ranks.agreement(a.sign * self._scores(a), b.sign * self._scores(b))

    def _scores(self, metric: Metric) -> Values:
        return np.array([run.scores.get(metric.name) for run in self._shown.values()], float)
