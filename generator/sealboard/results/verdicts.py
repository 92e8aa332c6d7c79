"""The one answer to "is the gap real?", for every page, for the bot and for `eval`.

It follows from published figures alone, so it tells nothing that they do not. `assets/compare.js`
has a twin of `Verdicts.gap`, as a long board has too many pairs to list.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from sealboard.metrics.base import Metric
from sealboard.stats import ranks
from sealboard.stats.comparison import Summary, unpaired_difference
from sealboard.stats.resampling import Z

if TYPE_CHECKING:  # These import the whole board, which `eval` does without.
    from sealboard.results.grid import Grid
    from sealboard.results.standings import Entry, Interval

Ranges = Mapping[str, tuple[int, int]]
"""The best and the worst rank that each ranked run could hold on one metric."""

_WIDE_RISK = 0.01  # The chance that any pair of equal runs has a gap that counts as wide.


class Verdict(StrEnum):
    """What can be said of a gap. The values are the words that pages and comments use."""

    REAL = "real"
    """It holds even allowing for all the other pairs of runs."""
    PAIR_ALONE = "real for this pair alone"
    """Its own 95 % interval leaves out zero. Among many pairs, some do that by chance."""
    TOO_CLOSE = "too close to call"


@dataclass(frozen=True)
class Gap:
    """One run's score less another's."""

    difference: float | None
    """None if a score is undefined, or too poor to be shown."""
    interval: Interval
    """None without intervals, and where the rank ranges settle a gap that it is too wide for."""
    verdict: Verdict | None
    """None where there are no intervals."""
    ahead: int
    """1 if the first run has the better score, -1 if the second has, and otherwise 0."""


class Verdicts:
    """The gaps between a split's runs on one metric.

    Args:
        metric: The metric.
        grid: How its scores are rounded, if they are.
        entries: Every published run, ranked or not.
        ranges: The rank ranges of the ranked ones.
        paired: Gives the published paired interval of a − b, if there is one.
    """

    def __init__(
        self,
        metric: Metric,
        grid: Grid | None,
        entries: Mapping[str, Summary],
        ranges: Ranges,
        paired: Callable[[str, str], Interval],
    ) -> None:
        self._metric, self._grid, self._entries = metric, grid, entries
        self._ranges, self._paired = ranges, paired
        count = max(sum(self._score(run) is not None for run in entries), 2)
        self.stretch = -NormalDist().inv_cdf(_WIDE_RISK / (count * (count - 1))) / Z
        """How much wider a pair's interval must be to hold for all pairs at once (Bonferroni)."""

    def gap(self, a: str, b: str) -> Gap:
        """Return a − b, with its verdict."""
        first, second = self._score(a), self._score(b)
        if first is None or second is None:
            return Gap(None, None, None, 0)
        ahead = int(self._metric.sign * ((first > second) - (first < second)))
        better, worse = (self._ranges.get(run) for run in ((a, b) if ahead > 0 else (b, a)))
        # Ranges may share an end: if one run is 2nd at worst, another that is 2nd at best is worse.
        apart = bool(ahead and better and worse and better[1] <= worse[0])
        if self._grid and (self._grid.is_capped(first) or self._grid.is_capped(second)):
            return Gap(None, None, Verdict.REAL if apart else None, ahead)

        difference = first - second
        ends = self._paired(a, b) or unpaired_difference(
            self._metric, self._entries[a], self._entries[b]
        )
        alone = bool(ahead and ends and (ends[0] > 0 or ends[1] < 0))
        wide = ends and alone and abs(difference) > self.stretch * (ends[1] - ends[0]) / 2
        could_lead = better and worse and worse[0] == 1
        if apart or (wide and not could_lead):
            return Gap(difference, ends if alone else None, Verdict.REAL, ahead)
        verdict = Verdict.PAIR_ALONE if alone else Verdict.TOO_CLOSE
        return Gap(difference, ends, verdict if ends else None, ahead)

    def carried_over(self, old: Mapping[str, Entry], ranked: Sequence[str]) -> Ranges:
        """Return rank ranges for the runs that are `ranked` now, if ours are of the `old` entries.

        What was sure stays sure. A run that has gone takes at most one from the number that are
        surely better, or surely worse. A run that has gained a rank counts where its gap is wide.
        """

        def gains(runs: Sequence[str], entries: Mapping[str, Summary]) -> np.ndarray:
            scores = [entries[run].scores.get(self._metric.name) for run in runs]
            return np.array(self._metric.sign * np.array(scores, float))

        stored, now = self._ranges, gains(ranked, self._entries)
        scored = [run for run, gain in zip(ranked, now, strict=True) if not math.isnan(gain)]
        kept = [run for run in scored if run in stored]
        gone = gains(list(stored.keys() - set(kept)), old)
        gone = np.sort(gone[~np.isnan(gone)])
        best, worst = np.array([stored[run] for run in kept], int).reshape(-1, 2).T
        own, single = gains(kept, old), best == worst
        better = np.maximum(
            best - 1 - (len(gone) - np.searchsorted(gone, own)),
            np.searchsorted(np.sort(worst), best, side="right") - single,
        )
        worse = np.maximum(
            len(kept) + len(gone) - worst - np.searchsorted(gone, own, side="right"),
            len(kept) - np.searchsorted(np.sort(best), worst) - single,
        )
        counts = {run: [int(x), int(y)] for run, x, y in zip(kept, better, worse, strict=True)}
        for run in (run for run in scored if run not in stored):
            counts[run] = [0, 0]
            for other in counts:
                if (gap := self.gap(run, other)).verdict is Verdict.REAL:
                    counts[run][gap.ahead > 0] += 1
                    counts[other][gap.ahead < 0] += 1

        places = ranks.ranks(self._metric, self._metric.sign * now).tolist()
        ranges = {run: (place, place) for run, place in zip(ranked, places, strict=True)}
        for run, (above, below) in counts.items():
            ranges[run] = min(1 + above, ranges[run][0]), max(len(scored) - below, ranges[run][1])
        return ranges

    def _score(self, run: str) -> float | None:
        score = self._entries[run].scores.get(self._metric.name)
        return None if score is None or math.isnan(score) else score
