"""Runs side by side, offline: intervals, rank ranges, paired differences and breakdowns."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sealboard.evaluation.evaluator import Evaluator, Scored
from sealboard.metrics.base import Metric, Values
from sealboard.stats.ranks import difference, rank_ranges
from sealboard.stats.resampling import RESAMPLES, Resampler, breakdown, interval, spread


class Group(NamedTuple):
    """The items that share a label: how many they are, and a run's scores on them."""

    size: int
    scores: dict[str, float]


class Comparison:
    """Some runs on the same resamples, which the references' digest seeds.

    Runs are told by their place in the list. NaN means undefined.
    """

    def __init__(self, evaluator: Evaluator, runs: Sequence[Scored]) -> None:
        self.runs, self.items = runs, evaluator.items
        self.metrics = [m for m in evaluator.metrics if any(m.name in run.scores for run in runs)]
        self._seed = evaluator.digest

    def intervals(self, run: int) -> dict[str, tuple[float, float]]:
        """Return the 95 % interval of each of a run's scores."""
        return {
            metric.name: interval(
                metric, self.score(run, metric), self._resampled[run][metric.name]
            )
            for metric in self._metrics_of(run)
        }

    def differences(self, run: int, other: int) -> dict[str, tuple[float, float, float]]:
        """Return one run's scores less another's, each with its 95 % interval."""
        return {
            metric.name: difference(
                metric,
                self.score(run, metric),
                self.score(other, metric),
                self._resampled[run][metric.name],
                self._resampled[other][metric.name],
            )
            for metric in self._metrics_of(run, other)
        }

    @cached_property
    def rank_ranges(self) -> list[list[int]]:
        """The best and the worst rank that each run could hold on the first metric."""
        metric, places = self.metrics[0], range(len(self.runs))
        resampled = {run: self._resampled[run][metric.name] for run in places}
        scores = np.array([self.score(run, metric) for run in places])
        spreads = np.array([spread(resampled[run]) for run in places])
        ranges: list[list[int]] = rank_ranges(metric, scores, spreads, resampled).tolist()
        return ranges

    @cached_property
    def leader(self) -> int:
        """The best run on the first metric, or the first of equals."""
        gains = [
            self.metrics[0].sign * self.score(run, self.metrics[0]) for run in range(len(self.runs))
        ]
        return int(np.argmax(np.nan_to_num(gains, nan=-np.inf)))

    def breakdowns(self, run: int) -> dict[str, dict[str, Group]]:
        """Return a run's scores for each label of each attribute of the items."""
        found: dict[str, dict[str, Group]] = {}
        for attribute, labels in self.items.attributes.items():
            groups = found[attribute] = {}
            for metric in self._metrics_of(run):
                if (values := self.runs[run].outcome.values.get(metric.name)) is not None:
                    for label, (size, score) in breakdown(metric, values, labels).items():
                        groups.setdefault(label, Group(size, {})).scores[metric.name] = score
        return found

    def score(self, run: int, metric: Metric) -> float:
        """Return a run's score."""
        return self.runs[run].scores.get(metric.name, np.nan)

    def _metrics_of(self, *runs: int) -> list[Metric]:
        return [m for m in self.metrics if all(m.name in self.runs[run].scores for run in runs)]

    @cached_property
    def _resampled(self) -> list[dict[str, Values]]:
        resampler = Resampler(self._seed, len(self.items.ids), self.items.groups)
        return [
            {
                metric.name: resampler.scores(metric, run.outcome.values[metric.name])
                if metric.name in run.outcome.values
                else np.full(RESAMPLES, np.nan)
                for metric in self.metrics
            }
            for run in self.runs
        ]
