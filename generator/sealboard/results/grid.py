"""The values that a published score can take.

A figure with N possible values tells at most log₂ N bits of the answers. So a live split that has
`live-scores` shows its scores on a coarse grid, which follows from public settings alone.
"""

import math
import sys
from typing import Literal

from pydantic import Field

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.benchmark_settings import LiveScores
from sealboard.board.records import Part
from sealboard.board.suite import OVERALL, Suite
from sealboard.metrics.base import Metric
from sealboard.stats.resampling import Z

WIDEST_SCALE = 100
"""Bounds that lie further apart than a percentage's say nothing of how large scores really are."""

_SPREADS = (1, 1.5, 2.2, 3.2, 4.7, 6.8)  # A standard error is rounded up to one of these × 10ᵏ.


class Grid(Part):
    """How one metric's scores are rounded on one split."""

    decimals: int
    """The most decimals that are shown. With -2, scores are whole hundreds."""
    digits: int | None = None
    """The most significant digits that are shown, if there is a limit."""
    worst: float | None = None
    """Every score that is worse than this is shown as this value, and no other score is."""
    sign: Literal[-1, 1] = 1
    """The factor that makes a higher score the better one."""
    largest: float | None = None
    """The largest size on a scale with two ends. It keeps the decimals of the scores below it."""
    shift: int = Field(default=0, exclude=True)
    """The places by which the point moves in writing: 2 for percentages. It is never stored."""

    def round(self, score: float) -> float | None:
        """Return a score as it is published, or None if it is undefined."""
        if self.worst is not None and self.sign * score < self.sign * self.worst:
            return self.worst
        shown = rounded(score, self.decimals_at(score)) if math.isfinite(score) else None
        if shown is None or self.worst is None or self.sign * shown > self.sign * self.worst:
            return shown
        decimals = self.decimals_at(self.worst * (1 - 1e-9))  # The step below 10 is to 9.99.
        return rounded(shown + self.sign * 10.0**-decimals, decimals)

    def is_capped(self, shown: float | None) -> bool:
        """Return whether a published score stands for "worse than this"."""
        return shown is not None and shown == self.worst

    def decimals_at(self, score: float) -> int:
        """Return how many decimals a score of this size keeps."""
        if self.digits is None or not score:
            return self.decimals
        size = abs(score) * (1 - 1e-9 if abs(score) == self.largest else 1)
        return min(self.decimals, self.digits - 1 - math.floor(math.log10(size)))

    def write(self, shown: float) -> str:
        """Return a published score as text, such as `0.873` or `worse than 2`."""
        if self.is_capped(shown):
            return f"worse than {shown * 10**self.shift:.10g}"
        return self._write(shown, shown)

    def write_interval(self, shown: float, ends: tuple[float, float]) -> str:
        """Return an interval as text, with as many decimals as its score."""
        return " to ".join(self._write(end, shown) for end in ends)

    def covers(self, shown: float) -> tuple[float, float]:
        """Return a range that holds every exact score that is published as `shown`."""
        if self.is_capped(shown):
            return (-math.inf, shown) if self.sign > 0 else (shown, math.inf)
        step = 10.0 ** -self.decimals_at(shown)
        return shown - step, shown + step

    def spreads(self, shown: float) -> list[float]:
        """Return the standard errors that can be published beside a score, the smallest first."""
        first = -self.decimals_at(shown) - 1
        powers = range(first, first + (self.digits or 0) + 1)
        return [float(f"{factor}e{power}") for power in powers for factor in _SPREADS][3:]

    def round_spread(self, shown: float, spread: float) -> float | None:
        """Return a standard error, rounded up so far that it also covers the score's rounding."""
        if self.is_capped(shown):
            return 0.0
        least = spread + 10.0 ** -self.decimals_at(shown) / 2 / Z
        return next((value for value in self.spreads(shown) if value >= least), None)

    def interval(self, metric: Metric, shown: float, spread: float) -> tuple[float, float] | None:
        """Return the 95 % interval that follows from a published score and standard error."""
        if self.is_capped(shown):
            return None
        decimals = self.decimals_at(shown)
        reach = math.ceil(Z * spread / 10.0**-decimals) * 10.0**-decimals
        low, high = (rounded(shown + side * reach, decimals) for side in (-1, 1))
        if low is None or high is None:
            return None
        return min(shown, max(low, metric.bounds[0])), max(shown, min(high, metric.bounds[1]))

    def count(self, metric: Metric) -> int:
        """Return how many values a score can be shown as on a grid with `digits`, None included."""
        low, high = scale(metric, self.worst)
        return self._steps_to(high) - self._steps_to(low) + 2

    def _write(self, number: float, score: float) -> str:
        number *= 10**self.shift
        if abs(number) >= 1e10:
            return f"{number:.{(self.digits or 4) - 1}e}"
        return f"{number:.{max(self.decimals_at(score) - self.shift, 0)}f}"

    def _steps_to(self, end: float) -> int:
        size = min(abs(end), sys.float_info.max)
        decimals, per_decade = self.decimals_at(size), 9 * 10 ** ((self.digits or 1) - 1)
        steps = (
            math.ceil(round(size / 10.0**-decimals, 6)) + (self.decimals - decimals) * per_decade
        )
        return int(math.copysign(steps, end))


def live_scores(benchmark: Benchmark, split: Split) -> LiveScores | None:
    """Return the limits on what a split shows. They hold for live and late scores, while secret."""
    if split.late and split.secret:
        return benchmark.settings.live_scores or LiveScores()
    return benchmark.settings.live_scores if split.kind == "live" and split.secret else None


def score_grid(benchmark: Benchmark, split: Split, metric: Metric, *, group: bool = False) -> Grid:
    """Return how a split rounds a metric's scores, or those of a `group` in a breakdown."""
    if isinstance(benchmark, Suite):
        return _suite_grid(benchmark, split, metric.name)
    decimals, limits = benchmark.settings.precision, live_scores(benchmark, split)
    percent = benchmark.settings.percent
    named = metric.name in percent if isinstance(percent, list) else False
    shift = 2 if named or (percent is True and metric.bounds == (0, 1)) else 0
    if limits is None:
        return Grid(decimals=decimals, shift=shift)
    ranks = metric.name == benchmark.metrics[0].name and not (split.ladder or group)
    digits, worst = limits.digits if ranks else limits.digits - 1, limits.worst.get(metric.name)
    # Significant digits alone would let ever smaller scores tell ever more.
    low, high = scale(metric, worst)
    width = high - low if math.isfinite(high - low) else abs(worst or 0)
    if width > 0 and (worst is not None or width <= WIDEST_SCALE):
        decimals = min(decimals, digits - math.floor(math.log10(width)))
    return Grid(
        decimals=decimals,
        digits=digits,
        worst=worst,
        sign=1 if metric.sign > 0 else -1,
        largest=max(abs(low), abs(high)) if math.isfinite(high - low) else None,
        shift=shift,
    )


def _suite_grid(suite: Suite, split: Split, name: str) -> Grid:
    """Return a part's own grid, or for an overall mean the finest of the parts'."""
    own = suite.part_splits(split.kind)
    if name in own:
        return score_grid(
            suite.parts[name],
            own[name].as_late if split.late else own[name],
            suite.parts[name].metrics[0],
        )
    if name != OVERALL or not own:
        return Grid(decimals=suite.settings.precision)
    if suite.by_rank:
        return Grid(decimals=2)
    grids = [_suite_grid(suite, split, slug) for slug in own]
    return Grid(decimals=max(g.decimals for g in grids), shift=min(g.shift for g in grids))


def scale(metric: Metric, worst: float | None) -> tuple[float, float]:
    """Return the lowest and the highest score that can be shown."""
    low, high = metric.bounds
    if worst is None:
        return low, high
    return (min(low, worst), worst) if metric.lower_is_better else (worst, max(high, worst))


def rounded(score: float, decimals: int) -> float | None:
    """Return a number as it is published. Rounding twice hides the last bits, which vary by CPU."""
    try:
        return round(round(float(score), 12), decimals) + 0.0 if math.isfinite(score) else None
    except OverflowError:
        return None
