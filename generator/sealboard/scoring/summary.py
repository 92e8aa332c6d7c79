"""Per-item values to the figures that may be published: rounded, and never for a small group."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from sealboard.board.run import Run
from sealboard.metrics.base import Metric, Values
from sealboard.results.leaderboard import column
from sealboard.results.standings import Entry, Group, RankRanges, Scores, best_first, shown_metrics
from sealboard.scoring.guard import guarded
from sealboard.scoring.scorer import Measured, SplitScorer
from sealboard.stats import ranks, resampling

PAIRED = 100
"""How many leading runs get rank ranges from paired differences. The rest get wider ones."""

COMPARED = 25
"""How many leading runs have their paired differences published."""

Interval = tuple[float, float] | None


def summarise(scorer: SplitScorer, run: Run, measured: Measured) -> Entry:
    """Return a run's public entry."""
    precision = scorer.benchmark.settings.precision
    scores: Scores = {}
    spreads: Scores = {}
    intervals: dict[str, Interval] = {}
    with guarded("reducing the scores", file=run.folder):
        for metric in shown_metrics(scorer.benchmark, scorer.split):
            name = metric.name
            scores[name] = spreads[name] = intervals[name] = None
            if name in measured.values:
                score, resampled = _resample(scorer, metric, measured)
                scores[name] = rounded(score, precision)
                intervals[name] = _rounded_pair(
                    resampling.interval(metric, score, resampled), precision
                )
                # One unit more covers the rounding of both the score and its error.
                spreads[name] = rounded(resampling.spread(resampled) + 10**-precision, precision)
        breakdowns = {} if scorer.split.ladder else _breakdowns(scorer, measured)
    return Entry(
        digest=run.digest,
        fingerprint=measured.fingerprint,
        scores=scores,
        intervals=intervals,
        spreads=spreads,
        breakdowns=breakdowns,
    )


class Comparison:
    """How a split's entries compare. It asks for the values of the leading runs only."""

    def __init__(
        self,
        scorer: SplitScorer,
        entries: Mapping[str, Entry],
        values_of: Callable[[str], Measured],
    ) -> None:
        self._scorer, self._entries, self._values_of = scorer, entries, values_of
        self._metrics = shown_metrics(scorer.benchmark, scorer.split)
        self._precision = scorer.benchmark.settings.precision
        self._resampled: dict[str, dict[str, tuple[float, Values]]] = {}

    def rank_ranges(self, ranked: Sequence[str]) -> RankRanges:
        """Return the ranks that each of the ranked runs, given best first, could hold."""
        ranges: RankRanges = {run: {} for run in ranked}
        for metric in self._metrics if ranked else ():
            shown = column(metric, [self._entries[run].scores for run in ranked])
            spreads = column(metric, [self._entries[run].spreads for run in ranked])
            exact, resampled = shown.copy(), {}
            for index, run in enumerate(ranked[:PAIRED]):
                if metric.name in self._of(run):
                    exact[index], resampled[index] = self._of(run)[metric.name]
            found = ranks.rank_ranges(metric, exact, spreads, resampled, shown).tolist()
            for run, (best, worst) in zip(ranked, found, strict=True):
                ranges[run][metric.name] = (best, worst)
        return ranges

    def differences(self) -> dict[str, dict[str, dict[str, Interval]]]:
        """Return the interval of the difference between each two leading runs."""
        pairs: dict[str, dict[str, dict[str, Interval]]] = {}
        for a, b in combinations(best_first(self._metrics[0], self._entries)[:COMPARED], 2):
            pairs.setdefault(a, {})[b] = {m.name: self._difference(m, a, b) for m in self._metrics}
        return pairs

    def agreement(self, ranked: Sequence[str]) -> Scores:
        """Return how far each metric's ranking agrees with the main metric's."""
        shown = [self._entries[run].scores for run in ranked]
        gains = {metric.name: metric.sign * column(metric, shown) for metric in self._metrics}
        main = gains[self._metrics[0].name]
        return {name: rounded(ranks.agreement(main, other), 4) for name, other in gains.items()}

    def _difference(self, metric: Metric, a: str, b: str) -> Interval:
        first, second = self._of(a).get(metric.name), self._of(b).get(metric.name)
        if first is None or second is None:
            return None
        _, low, high = ranks.difference(metric, first[0], second[0], first[1], second[1])
        return _rounded_pair((low, high), self._precision)

    def _of(self, run: str) -> dict[str, tuple[float, Values]]:
        if run not in self._resampled:
            measured = self._values_of(run)
            with guarded("reducing the scores", file=self._scorer.benchmark.folder):
                self._resampled[run] = {
                    metric.name: _resample(self._scorer, metric, measured)
                    for metric in self._metrics
                    if self._entries[run].scores[metric.name] is not None
                }
        return self._resampled[run]


def rounded(score: float, precision: int) -> float | None:
    """Return a score as it is published. Rounding twice hides the last bits, which vary by CPU."""
    return round(round(float(score), 12), precision) + 0.0 if math.isfinite(score) else None


def _rounded_pair(pair: tuple[float, float], precision: int) -> Interval:
    low, high = (rounded(end, precision) for end in pair)
    return None if low is None or high is None else (low, high)


def _resample(scorer: SplitScorer, metric: Metric, measured: Measured) -> tuple[float, Values]:
    values = measured.values[metric.name]
    return metric.reduce(values), scorer.resampler.scores(metric, values)


def _breakdowns(scorer: SplitScorer, measured: Measured) -> dict[str, dict[str, Group]]:
    settings, secret = scorer.benchmark.settings, scorer.split.secret
    smallest = settings.smallest_group if secret else 1
    metrics = [metric for metric in scorer.benchmark.metrics if metric.name in measured.values]
    breakdowns = {}
    for attribute, labels in scorer.items.attributes.items():
        groups: dict[str, Group] = {}
        for metric in metrics:
            found = resampling.breakdown(metric, measured.values[metric.name], labels, smallest)
            for label, (count, score) in found.items():
                group = groups.setdefault(label, Group(items=None if secret else count, scores={}))
                group.scores[metric.name] = rounded(score, settings.precision)
        if groups:
            breakdowns[attribute] = groups
    return breakdowns
