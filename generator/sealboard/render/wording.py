"""Figures, dates and places as the site writes them, whatever the machine's locale."""

import math
from datetime import UTC, datetime

from sealboard.board.settings import AOE
from sealboard.metrics.base import Metric
from sealboard.results.grid import Grid
from sealboard.words import plural

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def figure(score: float | None, precision: int) -> str:
    """Return a score with all its decimals and a true minus sign, or a dash if it is undefined."""
    if score is None:
        return "–"
    return (f"{score:.{precision}f}" if abs(score) < 1e10 else f"{score:.3e}").replace("-", "−")


def score_text(score: float | None, grid: Grid) -> str:
    """Return a published score with the digits that it has, or as `worse than 2`."""
    return "–" if score is None else grid.write(score).replace("-", "−")


def signed(gap: float, precision: int, shift: int = 0) -> str:
    """Return a difference with its sign. A `shift` of 2 writes it in percentage points."""
    gap = round(gap, precision) + 0.0
    return ("+" if gap > 0 else "") + figure(gap * 10**shift, max(precision - shift, 0))


def ordinal(number: int) -> str:
    """Return `1st`, `12th` or `1,023rd`."""
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def month(time: datetime) -> str:
    """Return `Jan`."""
    return _MONTHS[time.month - 1]


def day(time: datetime) -> str:
    """Return `31 Jan 2027`."""
    return f"{time.day} {month(time)} {time.year}"


def moment(time: datetime) -> str:
    """Return `31 Jan 2027, 23:59 UTC`. A time in AoE comes as it is, and then in UTC."""
    if time.tzinfo is AOE:
        return f"{day(time)}, {time:%H:%M} AoE ({moment(time.astimezone(UTC))})"
    return f"{day(time)}, {time:%H:%M} UTC"


def size(count: int) -> str:
    """Return a number of bytes, such as `12 kB`."""
    if count < 1000:
        return plural(count, "byte")
    return f"{count / 1e3:.0f} kB" if count < 999_500 else f"{count / 1e6:.1f} MB"


def field_text(value: str | float | bool | None) -> str:
    """Return the value of one of a benchmark's own fields. Four digits may be a year: no comma."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return f"{value:{',' if abs(value) >= 10_000 else ''}.15g}".replace("-", "−")
    return value or "–"


def heading(metric: Metric) -> str:
    """Return a metric's name for a narrow column: its title, or else its abbreviation."""
    abbreviated = len(metric.title) > 12 and len(metric.name) <= 9
    return metric.name.upper() if abbreviated else metric.title


def bounds(metric: Metric, shift: int = 0) -> str:
    """Return the values that a metric can take, if there is anything to say."""
    ends = (end * 10.0**shift for end in metric.bounds)
    low, high = (field_text(end) + " %" * bool(shift) if math.isfinite(end) else "" for end in ends)
    if low and high:
        return f"From {low} to {high}"
    return f"At least {low}" if low else high and f"At most {high}"


def agreement(tau: float | None) -> str:
    """Say what Kendall's tau means, to follow a metric's name."""
    if tau is None:
        return "cannot be compared yet: too few runs differ"
    grades = [(1, "the same"), (0.8, "nearly the same"), (0.5, "a similar"), (-0.5, "a different")]
    order = next((words for least, words in grades if tau >= least), "much the opposite")
    return f"puts the runs in {order} order"


def span(ranks: tuple[int, int]) -> str:
    """Return a rank range as `2–5`."""
    return f"{ranks[0]:,}–{ranks[1]:,}"


def gist(text: str, length: int = 90) -> str:
    """Return a text on one line, cut to `length` characters with an ellipsis."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
