"""Axes: round ticks, and values as percentages of the way along."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sealboard.metrics.base import Metric
from sealboard.render.wording import figure, month

_STEPS = 8
_HUGE = 1e300  # The distance between any two values within this is still a number.
_FAR = 10  # A score is off the axis this many times further from the best than the median is.


@dataclass(frozen=True)
class Scale:
    """An axis. Each tick is a percentage and a label."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def at(self, value: float) -> float:
        """Return how far along a value is. One that is off the axis stays at its end."""
        share = (value - self.low) / (self.high - self.low)
        return round(100.0 * (0 if share < 0 else 1 if share > 1 else share), 1)

    def holds(self, value: float) -> bool:
        """Return whether a value is on the axis."""
        return abs((value - self.low) / (self.high - self.low) - 0.5) <= 0.5 + 1e-6


@dataclass(frozen=True)
class LogScale(Scale):
    """An axis whose `low` and `high` are powers of ten. Zero stays at its start."""

    def at(self, value: float) -> float:
        """Return how far along a value is."""
        return super().at(math.log10(value)) if value > 0 else 0.0

    def holds(self, value: float) -> bool:
        """Return whether a value is on the axis."""
        return value == 0 or (value > 0 and super().holds(math.log10(value)))


def linear(
    low: float, high: float, bounds: tuple[float, float] = (-_HUGE, _HUGE), shift: int = 0
) -> Scale:
    """Return an axis that holds two values, in at most eight round steps.

    With a `shift` of 2, its labels are percentages.
    """
    low, high = (min(max(value, -_HUGE), _HUGE) for value in (low, high))
    if high - low <= 1e-12 * max(abs(low), 1):
        room = abs(low) / 10 or 0.1
        low, high = max(low - room, min(bounds[0], low)), min(high + room, max(bounds[1], high))
    power = math.floor(math.log10((high - low) / _STEPS))
    for step in (10.0**power * factor for factor in (1, 2, 5, 10, 20)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first <= _STEPS:
            break
    shown = step * 10**shift
    ticks = [
        (round(100 * (index - first) / (last - first), 1), _label(index * shown, shown))
        for index in range(first, last + 1)
    ]
    return Scale(first * step, last * step, ticks)


def score_scale(metric: Metric, spans: Sequence[tuple[float, float]], shift: int = 0) -> Scale:
    """Return an axis for runs' intervals. If the metric is unbounded, outliers are left off."""
    if not spans:
        return linear(0, 1, shift=shift)
    if not math.isfinite(metric.bounds[1] - metric.bounds[0]):
        gains = [sorted((metric.sign * low, metric.sign * high)) for low, high in spans]
        best = max(top for _, top in gains)
        median = sorted(bottom for bottom, _ in gains)[(len(gains) - 1) // 2]
        reach = _FAR * max(best - median, abs(best))
        spans = [span for span, (_, top) in zip(spans, gains, strict=True) if best - top <= reach]
    lows, highs = zip(*spans, strict=True)
    return linear(min(lows), max(highs), metric.bounds, shift)


def field_scale(values: Sequence[float]) -> Scale:
    """Return an axis for a number field. It is logarithmic if the values differ a hundredfold."""
    positive = [value for value in values if value > 0]
    if min(values) < 0 or not positive or max(positive) < 100 * min(positive):
        return linear(min(values), max(values))
    first, last = math.floor(math.log10(min(positive))), math.ceil(math.log10(max(positive)))
    every = math.ceil((last - first) / (_STEPS - 2))
    axis = Scale(first - every * (0 in values), last, ())
    powers = range(first, min(last, 308) + 1, every)
    ticks = [(axis.at(power), _label(10.0**power, 10.0**power)) for power in powers]
    return LogScale(axis.low, axis.high, [(0.0, "0")] * (0 in values) + ticks)


def time_scale(first: datetime, last: datetime) -> Scale:
    """Return an axis of timestamps, with up to four ticks where days, months or years start."""
    start = datetime(first.year, first.month, first.day, tzinfo=UTC)
    days = (last - start).days + 1
    if days <= 90:
        times = [start + timedelta(days=n) for n in range(0, days, math.ceil(days / 4))]
        labels = [f"{time.day} {month(time)}" for time in times]
    elif days > 4 * 365:
        years = range(first.year, last.year + 1, math.ceil((last.year - first.year + 1) / 4))
        times, labels = [datetime(year, 1, 1, tzinfo=UTC) for year in years], list(map(str, years))
    else:
        begin, end = first.year * 12 + first.month - 1, last.year * 12 + last.month
        months = (divmod(index, 12) for index in range(begin, end, math.ceil((end - begin) / 3)))
        times = [datetime(year, index + 1, 1, tzinfo=UTC) for year, index in months]
        labels = [f"{month(time)} {time.year}" for time in times]
    low = times[0].timestamp()
    axis = Scale(low, low + 1.04 * (last.timestamp() - low), ())
    ticks = [(axis.at(time.timestamp()), text) for time, text in zip(times, labels, strict=True)]
    return Scale(axis.low, axis.high, ticks)


def _label(value: float, step: float) -> str:
    if 1e6 <= abs(value) < 1e15:
        power = int(math.log10(abs(value))) // 3
        return f"{value / 1000**power:.6g}{'MBT'[power - 2]}".replace("-", "−")
    if abs(value) >= 1e15:
        return f"{value:.3g}".replace("-", "−")
    if value and step >= 1000:
        return f"{figure(value / 1000, 0)}k"
    return figure(value + 0.0, max(0, -math.floor(math.log10(step) + 1e-9)))
