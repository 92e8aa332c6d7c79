"""Published paired differences, as the compare page shows them without its script."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sealboard.render.scales import Scale, linear
from sealboard.render.splits import Line, SplitView

_LEADING = 12


@dataclass(frozen=True)
class Gap:
    """One run's main score less another's, with the paired 95 % interval if it has one."""

    a: Line
    b: Line
    difference: float
    interval: tuple[float, float] | None
    verdict: int
    """1 if `a` is clearly better, -1 if it is clearly worse, and otherwise 0."""


@dataclass(frozen=True)
class Gaps:
    """The gaps between all the leading runs, and those from each to the next on one scale."""

    lines: Sequence[Line]
    grid: Sequence[Sequence[Gap | None]]
    steps: Sequence[Gap]
    scale: Scale


def leading_gaps(split: SplitView) -> Gaps:
    """Return how a split's leading runs differ."""
    lines = [line for line in split.lines[:_LEADING] if line.cells[0].score is not None]
    steps = [gap for a, b in pairwise(lines) if (gap := _gap(split, a, b))]
    ends = [0.0, *(end for gap in steps for end in gap.interval or ())]
    grid = [[_gap(split, a, b) for b in lines] for a in lines]
    return Gaps(lines, grid, steps, linear(min(ends), max(ends)))


def _gap(split: SplitView, a: Line, b: Line) -> Gap | None:
    """Return a − b. Where the metric has intervals, a pair that lacks one is left out."""
    column, first, second = split.columns[0], a.cells[0].score, b.cells[0].score
    if a is b or first is None or second is None:
        return None
    if not column.has_intervals:
        return Gap(a, b, first - second, None, 0)
    if (interval := split.table.difference(a.row, b.row, column.metric)) is None:
        return None
    low, high = interval
    return Gap(a, b, first - second, interval, column.metric.sign * ((low > 0) - (high < 0)))
