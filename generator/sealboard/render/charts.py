"""What the charts show, and where. Templates draw them, with positions as percentages."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import TypeVar

from sealboard.render.labels import Label, place
from sealboard.render.scales import Scale, field_scale, score_scale, time_scale
from sealboard.render.splits import AnyLine, Line, SplitView, in_score_order

_ONE_AT_EDGE_IN = 25
_MOST_REPORTED = 10
_MOST_DOTS = 200
_MOST_NAMED = 24
_MOST_HEAT_RUNS = 12
_MOST_HEAT_LABELS = 300

Item = TypeVar("Item")
_Point = tuple[AnyLine, float, float]  # A run, its value of a field, and its score.


@dataclass(frozen=True)
class Dot:
    """A run in a chart. `y` counts from the top."""

    line: AnyLine
    x: float
    y: float
    strong: bool


@dataclass(frozen=True)
class Plot:
    """Dots on two axes, labels for those that matter, and perhaps a line through corners."""

    x: Scale
    y: Scale
    dots: Sequence[Dot]
    labels: Sequence[Label]
    corners: Sequence[tuple[float, float]] = ()
    at_edge: int = 0
    """How many scores lie beyond the axis, and are drawn at its end."""


@dataclass(frozen=True)
class TradeOff:
    """Scores against a number field. `best` has the best trade-offs, the highest scoring first."""

    title: str
    better: str
    plot: Plot
    best: Sequence[tuple[AnyLine, float]]
    left_out: int
    """How many runs give no value."""


@dataclass(frozen=True)
class HeatMap:
    """Scores by run and label. Each has a shade, from 0 for the worst to 100 for the best."""

    attribute: str
    lines: Sequence[Line]
    labels: Sequence[str]
    left_out: int
    cells: Mapping[tuple[str, str], tuple[float, int]]
    """By run and label."""


def records(split: SplitView, lines: Sequence[AnyLine], index: int) -> list[AnyLine]:
    """Return the runs that beat all before them on the metric of a column, oldest first."""
    sign, best, found = split.columns[index].metric.sign, None, []
    for _, score, line in sorted(_dated(lines, index), key=lambda d: (d[0], -sign * d[1])):
        if best is None or sign * score > best:
            best = sign * score
            found.append(line)
    return found


def timeline(split: SplitView, lines: Sequence[AnyLine], index: int) -> Plot | None:
    """Return scores by date, with the best so far as steps. Runs of one moment make no chart."""
    dated = _dated(lines, index)
    times = [time for time, _, _ in dated]
    if not times or max(times) - min(times) < timedelta(hours=1):
        return None
    x = time_scale(min(times), max(times))
    metric, best = split.columns[index].metric, _downsample(records(split, lines, index))
    # In a long history, a few failed entries would flatten all the progress.
    scores = sorted((score for _, score, _ in dated), reverse=metric.lower_is_better)
    shown = [*scores[len(scores) // _ONE_AT_EDGE_IN :], *(s for _, s, _ in _dated(best, index))]
    y, wide = _axis(split, index, shown), _axis(split, index, scores)

    def dot(time: datetime, score: float, line: AnyLine, *, strong: bool) -> Dot:
        return Dot(line, x.at(time.timestamp()), round(100 - y.at(score), 1), strong)

    steps = [dot(*each, strong=True) for each in _dated(best, index)]
    ends = [*(step.x for step in steps[1:]), 100.0]
    corners = [(at, s.y) for s, end in zip(steps, ends, strict=True) for at in (s.x, end)]
    held = set(map(id, best))
    others = [dot(*each, strong=False) for each in _downsample(dated) if id(each[2]) not in held]
    dots = [dot for dot in (*others, *steps) if wide.holds(dot.line.cells[index].score or 0)]
    labels = _labels([dot for dot in reversed(dots) if dot.strong])
    return Plot(x, y, dots, labels, corners, sum(wide.holds(s) and not y.holds(s) for s in scores))


def scatter(split: SplitView, index: int) -> Plot | None:
    """Return the ranked runs' scores on a column's metric, against those on the main one."""
    pairs = [
        (line, main, other)
        for line in split.ranked
        if (main := line.cells[0].score) is not None
        and (other := line.cells[index].score) is not None
        if not (line.cells[0].capped or line.cells[index].capped)
    ]
    if len(pairs) < 3:
        return None
    x = _axis(split, 0, [main for _, main, _ in pairs])
    y = _axis(split, index, [other for _, _, other in pairs])
    dots = [
        Dot(line, x.at(a), round(100 - y.at(b), 1), True)
        for line, a, b in _downsample(pairs)
        if x.holds(a) and y.holds(b)
    ]

    def interest(dot: Dot) -> tuple[int, int]:
        """Put the first on either metric first, then the runs that they most disagree on."""
        ranks = [dot.line.cells[each].rank or 0 for each in (0, index)]
        return min(2, *ranks), min(ranks) - max(ranks)

    return Plot(x, y, dots, _labels(sorted(dots, key=interest)[:6]))


def trade_offs(split: SplitView, index: int) -> list[TradeOff]:
    """Return a column's scores against each number field in which the runs differ.

    A run is a best trade-off if no other is as good on both counts and better on one. Baselines
    are drawn for comparison only.
    """
    found, sign = [], split.columns[index].metric.sign
    scored = [
        (line, score)
        for line in (*split.listed, *split.baselines)
        if (score := line.cells[index].score) is not None and not line.cells[index].capped
    ]
    for number, (name, field) in enumerate(split.table.benchmark.settings.fields.items()):
        points = [
            (line, value, score)
            for line, score in scored
            if isinstance(value := line.fields[number], float)
        ]
        if len({value for _, value, _ in points}) < 2:
            continue
        cost = 1 if field.better == "lower" else -1
        points.sort(key=lambda point: (cost * point[1], -sign * point[2]))
        best: list[_Point] = []
        for point in (point for point in points if point[0].kind != "baseline"):
            if not best or sign * point[2] > sign * best[-1][2] or point[1:] == best[-1][1:]:
                best.append(point)
        plot = _frontier(split, index, points, best)
        named = [(line, value) for line, value, _ in reversed(best)]
        left_out = len(scored) - len(points)
        found.append(TradeOff(field.title or name, field.better, plot, named, left_out))
    return found


def _frontier(
    split: SplitView, index: int, points: Sequence[_Point], best: Sequence[_Point]
) -> Plot:
    """Return points with the best of them joined by steps, as no run lies between two."""
    x = field_scale([value for _, value, _ in points])
    y = _axis(split, index, [score for _, _, score in points])

    def dots(some: Sequence[_Point], *, strong: bool) -> list[Dot]:
        return [
            Dot(line, x.at(value), round(100 - y.at(score), 1), strong)
            for line, value, score in _downsample(some)
            if y.holds(score)
        ]

    held = {id(line) for line, _, _ in best}
    steps = dots(best, strong=True)
    others = dots([point for point in points if id(point[0]) not in held], strong=False)
    corners = [corner for a, b in pairwise(steps) for corner in ((a.x, a.y), (b.x, a.y))]
    corners += [(last.x, last.y) for last in steps[-1:]]
    ends_first = [*steps[-1:], *steps[:-1][:1], *reversed(steps[1:-1])]
    return Plot(x, y, [*others, *steps], _labels(ends_first), corners)


def _axis(split: SplitView, index: int, scores: Sequence[float]) -> Scale:
    column = split.columns[index]
    return score_scale(column.metric, [(score, score) for score in scores], column.grid.shift)


def _labels(dots: Sequence[Dot]) -> list[Label]:
    """Name dots, the most important first. Runs that share a name go by their teams."""
    dots = dots[:_MOST_NAMED]
    counts = Counter(dot.line.name for dot in dots)

    def name(line: AnyLine) -> str:
        telling = counts[line.name] == 1 and line.name != "primary"
        text = line.name if telling or not line.team else line.team
        return text if len(text) <= 20 else f"{text[:9].rstrip()}…{text[-10:].lstrip()}"

    return place([Label(name(dot.line), dot.x, dot.y) for dot in dots])


def ranking(split: SplitView, index: int) -> list[AnyLine]:
    """Return a split's runs, and its best reported results, in the order of a column."""
    reported = (line for line in split.reported if line.cells[index].score is not None)
    return in_score_order([*split.lines, *in_score_order(reported, index)[:_MOST_REPORTED]], index)


def heat_maps(split: SplitView, index: int) -> list[HeatMap]:
    """Return the leading runs' breakdowns on a column's metric, one for each attribute."""
    metric = split.columns[index].metric
    lines = in_score_order(split.lines, index)[:_MOST_HEAT_RUNS]
    maps = []
    for attribute in dict.fromkeys(name for line in lines for name in line.row.entry.breakdowns):
        scores = {
            (line.run.id, label): score
            for line in lines
            for label, group in line.row.entry.breakdowns.get(attribute, {}).items()
            if (score := group.scores.get(metric.name)) is not None
        }
        if not scores:
            continue
        gains = [metric.sign * score / 2 for score in scores.values()]  # Halves cannot overflow.
        shade = Scale(min(gains), max(gains) if len(set(gains)) > 1 else float("inf"), ())
        cells = {key: (s, round(shade.at(metric.sign * s / 2))) for key, s in scores.items()}
        labels = in_order([label for _, label in scores])
        shown = labels[:_MOST_HEAT_LABELS]
        maps.append(HeatMap(attribute, lines, shown, len(labels) - len(shown), cells))
    return maps


def in_order(labels: Sequence[str]) -> list[str]:
    """Return each label once, as a person sorts them: 2 before 10."""

    def key(label: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label

    return sorted(set(labels), key=key)


def _dated(lines: Sequence[AnyLine], index: int) -> list[tuple[datetime, float, AnyLine]]:
    return [
        (line.time, score, line)
        for line in lines
        if line.time and (score := line.cells[index].score) is not None
        if not line.cells[index].capped
    ]


def _downsample(items: Sequence[Item]) -> Sequence[Item]:
    """Return evenly spaced items, with the first and the last, if there are too many to draw."""
    if len(items) <= _MOST_DOTS:
        return items
    return [items[n * (len(items) - 1) // (_MOST_DOTS - 1)] for n in range(_MOST_DOTS)]
