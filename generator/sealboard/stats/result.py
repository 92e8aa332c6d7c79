"""The Result: all that is kept of scoring one run on one split.

Intervals, rank ranges, differences and the Ladder are computed from Results alone, so per-item
values are never stored, and no run is resampled twice.
"""

import logging
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from sealboard.errors import Problem
from sealboard.metrics.base import Metric, StatisticsCache, Values, mean
from sealboard.stats.resampling import (
    RESAMPLES,
    Estimate,
    Indices,
    Resampler,
    factorise,
    interval,
    spread,
)
from sealboard.words import plural

SLOW_SECONDS = 10
"""Resampling that will take longer than this for one run is announced."""


class Group(NamedTuple):
    """The items that share a label: how many they are, and a run's scores on them."""

    size: int
    scores: dict[str, float]


@dataclass(frozen=True)
class Result:
    """One run on one split, unrounded. NaN means undefined. On a secret split it is secret."""

    signature: str
    items: int
    units: int
    """How many items, groups or piles each resample draws."""
    scores: Mapping[str, float] = field(repr=False)
    """By metric. One that the run cannot be scored on is left out."""
    resamples: Mapping[str, Values] = field(repr=False)
    """By metric, the score on each resample. One that has no interval is left out."""
    breakdowns: Mapping[str, Mapping[str, Group]] = field(repr=False)
    """By attribute, then by label."""
    fingerprint: str = ""
    """On a board, the same for the same content from the same team, however it is sealed."""
    failure: Problem | None = field(default=None, repr=False)
    """Why the task gave no scores, with its output."""

    @cached_property
    def spreads(self) -> dict[str, float]:
        """Return the standard error of each score that was resampled."""
        return {name: spread(scores) for name, scores in self.resamples.items()}

    def interval(self, metric: Metric) -> tuple[float, float]:
        """Return a score's 95 % interval, or two NaNs if it has none."""
        if metric.name not in self.resamples:
            return math.nan, math.nan
        return interval(metric, self.scores[metric.name], self.resamples[metric.name])


class ResultMaker:
    """Makes the Results of one split from the per-item values of its runs.

    Args:
        signature: The split's signature.
        metrics: The metrics to score.
        resampler: The split's resamples.
        attributes: For each breakdown, the label of each item.
        resampled: The names of the metrics that get intervals.
        smallest_group: The fewest items that a breakdown may give a score for.
    """

    def __init__(
        self,
        signature: str,
        metrics: Sequence[Metric],
        resampler: Resampler,
        attributes: Mapping[str, Sequence[str]],
        *,
        resampled: Collection[str],
        smallest_group: int = 1,
    ) -> None:
        self.signature, self.metrics, self.resampler = signature, metrics, resampler
        self.resampled = resampled
        self.breakdowns = {
            name: Breakdown(labels, smallest_group) for name, labels in attributes.items()
        }
        self._seconds: dict[str, float] = {}
        self._announced: set[str] = set()
        self._resampler_of = lru_cache(1)(partial(Resampler, resampler.seed))

    def estimate(self, values: Mapping[str, Any], scores: Mapping[str, float]) -> list[Estimate]:
        """Return the score of each metric that a task has given per-item values or a score for."""
        estimates: list[Estimate] = []
        computed: StatisticsCache = {}
        for metric in self.metrics:
            if metric.name in values:
                array = _as_array(metric, values[metric.name])
                if self.resampler.items and array.shape[:1] != (self.resampler.items,):
                    raise ValueError("a task must give one value, or one row, for each item")
                estimates.append(estimate := Estimate(metric, array, computed))
                estimate.score = float(scores.get(metric.name, estimate.score))
            elif metric.name in scores:
                estimates.append(Estimate(metric, np.array(float(scores[metric.name])), computed))
        for estimate in estimates:
            if (name := estimate.metric.name) in self.resampled and name not in self._seconds:
                self._seconds[name] = estimate.resampling_seconds()
        return estimates

    def announce(self, remedy: str) -> None:
        """Log how long resampling will take, once for each slow metric."""
        for name, seconds in self._seconds.items():
            if seconds > SLOW_SECONDS and name not in self._announced:
                self._announced.add(name)
                logging.getLogger("sealboard").warning(
                    f"The {RESAMPLES:,} resamples of {name} will take about {_duration(seconds)} "
                    f"for each run. {remedy}"
                )

    def result(self, estimates: Sequence[Estimate], fingerprint: str = "") -> Result:
        """Resample a run's scores and break them down."""
        by_item = [estimate for estimate in estimates if estimate.values.ndim]
        wanted = {e.metric.name: e for e in by_item if e.metric.name in self.resampled}
        resampler = self.resampler
        if by_item and not resampler.items:  # A scoring program's items come with its values.
            resampler = self._resampler_of(len(by_item[0].values))
        resamples = resampler.resample(list(wanted.values()))
        groups = {name: breakdown.groups(by_item) for name, breakdown in self.breakdowns.items()}
        return Result(
            signature=self.signature,
            items=resampler.items,
            units=resampler.units,
            scores={estimate.metric.name: estimate.score for estimate in estimates},
            resamples=dict(zip(wanted, resamples, strict=True)),
            breakdowns={name: found for name, found in groups.items() if found},
            fingerprint=fingerprint,
        )


class Breakdown:
    """A split's items, grouped by the labels of one attribute.

    Groups of fewer than `smallest` items get no score. Together they could still be had by
    subtraction from the total, so the next smallest go too, until that many items are left out.
    """

    def __init__(self, labels: Sequence[str], smallest: int = 1) -> None:
        self._labels, self._codes = factorise(labels)
        self._sizes = np.bincount(self._codes)
        self._smallest = smallest

    @property
    def labels(self) -> list[str]:
        """Return the labels whose groups are large enough to get a score."""
        return [self._labels[group] for group in np.flatnonzero(self._sizes >= self._smallest)]

    def groups(self, estimates: Sequence[Estimate]) -> dict[str, Group]:
        """Return a run's scores for each label, in the labels' sorted order."""
        found: dict[str, Group] = {}
        for estimate in estimates:
            for group in self._shown(estimate.values):
                rows = self._rows[group]
                scores = found.setdefault(self._labels[group], Group(len(rows), {})).scores
                scores[estimate.metric.name] = float(estimate.metric.reduce(estimate.values[rows]))
        return dict(sorted(found.items()))

    @cached_property
    def _rows(self) -> list[Indices]:
        return np.split(np.argsort(self._codes, kind="stable"), np.cumsum(self._sizes)[:-1])

    def _shown(self, values: Values) -> Indices:
        # Items with no value add nothing to a score, so they hide nothing either.
        counted = self._sizes
        if values.dtype != object:
            has_value = ~np.isnan(values).all(axis=tuple(range(1, values.ndim)))
            counted = np.bincount(self._codes[has_value], minlength=len(self._labels))
        hidden = (self._sizes < self._smallest) | ((counted > 0) & (counted < self._smallest))
        for group in np.argsort(counted, kind="stable"):
            if not hidden.any() or counted[hidden].sum() >= self._smallest:
                break
            hidden[group] = True
        return np.flatnonzero(~hidden)


def _as_array(metric: Metric, values: Any) -> Values:
    """Return values as floats, unless they are Python objects for a whole-set metric."""
    array = np.asarray(values)
    if array.dtype == object and metric.reduce is not mean:
        return array
    return array.astype(np.float64, copy=False)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{round(seconds, -1):.0f} seconds"
    minutes = round(seconds / 60)
    return plural(minutes, "minute") if minutes < 90 else plural(round(minutes / 60), "hour")
