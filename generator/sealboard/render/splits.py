"""A split's leaderboard, with its numbers formatted and positioned once for all its pages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TypeVar

from sealboard.board.benchmark import Benchmark
from sealboard.board.run import Run
from sealboard.metrics.base import Metric
from sealboard.render import paths
from sealboard.render.scales import Scale, score_scale
from sealboard.render.unranked import Beside, Unranked, most_decimals
from sealboard.render.wording import day, score_text
from sealboard.results.grid import Grid, live_scores, score_grid
from sealboard.results.leaderboard import Leaderboard, Row
from sealboard.results.reported import rating_metrics
from sealboard.results.standings import Scores, shows_intervals
from sealboard.words import capital

FieldValue = str | float | bool | None


@dataclass(frozen=True)
class Column:
    """A metric in one split. `best` is the best score of a ranked run."""

    metric: Metric
    page: str
    scale: Scale
    best: float | None
    has_intervals: bool
    """False if the benchmark switches intervals off, or the metric gives scores alone."""
    grid: Grid
    group_grid: Grid
    """How the scores of a breakdown are rounded."""
    late_grid: Grid
    reported_grid: Grid
    """It has no more decimals than the reported results have."""

    def share(self, scores: Scores) -> int | None:
        """Return a score as a percentage of the metric's range, if that has two ends."""
        (low, high), score = self.metric.bounds, scores.get(self.metric.name)
        if score is None or not 0 < high - low < math.inf:
            return None
        return round(Scale(low, high, ()).at(score))


@dataclass(slots=True)
class Cell:
    """One score. `x`, `x1` and `x2` place it and its interval on the column's scale."""

    column: Column
    score: float | None
    text: str
    interval: str
    x: float | None
    x1: float | None
    x2: float | None
    rank: int | None
    rank_range: tuple[int, int] | None
    best: bool
    live_rank: int | None = None
    """On a final split, the run's rank on the live one by the same metric."""
    capped: bool = False
    """Whether all that is published is that the run is worse than `score`."""
    would_rank: int | None = None
    """The place that a late run would take."""

    @property
    def could_lead(self) -> bool:
        """Return whether the run's rank range holds first place."""
        return self.rank_range is not None and self.rank_range[0] == 1


@dataclass(slots=True)
class Line:
    """A published run, with a cell for each metric that the split shows."""

    row: Row
    run: Run
    team: str
    """The team's title."""
    page: str
    time: datetime | None
    cells: Sequence[Cell]
    fields: Sequence[FieldValue]
    live_rank: int | None
    ratings: Sequence[float | None]

    @property
    def kind(self) -> str:
        """Return `baseline`, or nothing for a competitor."""
        return "baseline" if self.row.baseline else ""

    @property
    def name(self) -> str:
        """Return the run's name as people read it."""
        return self.run.title

    @property
    def day(self) -> str:
        """Return the date as people read it."""
        return day(self.time) if self.time else ""


@dataclass(slots=True)
class UnrankedLine:
    """A reported result or a late run, with what a table or a chart needs of a `Line`."""

    about: Unranked
    kind: str
    team: str
    name: str
    page: str | None
    time: datetime | None
    day: str
    cells: Sequence[Cell]
    fields: Sequence[FieldValue]
    ratings: Sequence[float | None]


AnyLine = Line | UnrankedLine
SomeLine = TypeVar("SomeLine", bound=AnyLine)


def in_score_order(lines: Iterable[SomeLine], index: int) -> list[SomeLine]:
    """Return lines in the order of a column. Equals keep their order, and blanks come last."""

    def loss(line: AnyLine) -> tuple[bool, float]:
        cell = line.cells[index]
        return cell.score is None, -cell.column.metric.sign * (cell.score or 0)

    return sorted(lines, key=loss)


def field_values(benchmark: Benchmark, given: Mapping[str, str]) -> list[FieldValue]:
    """Return the value of each of the benchmark's fields. One that does not fit is None."""
    fields = benchmark.settings.fields
    return [field.parse(given[name]) if given.get(name) else None for name, field in fields.items()]


class SplitView:
    """A split as its pages show it.

    `folder` is where those pages are on the site, and `titles` has each team's title. A final split
    is given the `live` leaderboard, to show how each run moved.
    """

    def __init__(
        self,
        table: Leaderboard,
        folder: str,
        titles: Mapping[str, str],
        live: Leaderboard | None = None,
    ) -> None:
        self.table, self.split, self.folder = table, table.split, folder
        self.name = self.split.name
        self.title = capital(self.name)
        self.page = f"{folder}/index.html"
        self.api = f"api/v1/{table.benchmark.slug}/{self.name}"
        self.download = f"{table.benchmark.slug}-{self.name}"
        self.precision = table.benchmark.settings.precision
        self.limits = live_scores(table.benchmark, table.split)
        self.signature = table.standings.signature if table.standings else None
        self.live_name = live.split.name if live and live.rows else None
        self.beside, self.ratings = Beside(table, titles), rating_metrics(table.benchmark)
        self.columns = [self._column(metric) for metric in table.metrics]
        self.verdicts = [table.verdicts(metric) for metric in table.metrics]
        self.has_intervals = any(column.has_intervals for column in self.columns)

        live_ranks = {row.run.id: row.ranks for row in live.rows} if live else {}
        self.lines = [
            self._line(row, titles[row.run.team], live_ranks.get(row.run.id, {}))
            for row in table.rows
        ]
        self.by_id = {line.run.id: line for line in self.lines}
        self.lines_of: dict[str, list[Line]] = {}
        for line in self.lines:
            self.lines_of.setdefault(line.run.team, []).append(line)
        self.ranked = [line for line in self.lines if line.row.rank]
        self.competitors = [line for line in self.lines if not line.row.baseline]
        self.baselines = [line for line in self.lines if line.row.baseline]
        self.failed = [row.run for row in (*table.rows, *table.late) if row.entry.failed]
        self.withheld = {run.id for run in table.withheld}

        self.reported = [self._unranked(each) for each in self.beside.reported]
        self.reported = in_score_order(self.reported, 0)
        self.late = [self._unranked(each) for each in self.beside.late]
        self.late_by_id = {row.run.id: x for row, x in zip(table.late, self.late, strict=True)}
        self.listed: list[AnyLine] = in_score_order([*self.competitors, *self.reported], 0)
        """The competitors and the reported results, which share the leaderboard's pages."""
        self.everything: list[AnyLine] = [*self.lines, *self.reported, *self.late]

    def why_unranked(self, line: Line) -> str:
        """Say why a scored run has no rank."""
        if line.row.baseline:
            return "it is a baseline"
        if line.row.entry.failed:
            return "it has no score"
        if self.table.benchmark.settings.ranked == "primary":
            return "only primary runs are"
        return "only a team’s best run is"

    def metric_page(self, metric: Metric) -> str:
        """Return a metric's page for this split."""
        return f"{self.folder}/metrics/{paths.segment(metric.name)}/index.html"

    @cached_property
    def leaders(self) -> list[Line]:
        """Return the runs that rank first, with a score."""
        return [line for line in self.ranked if line.cells[0].best]

    @cached_property
    def podium(self) -> list[tuple[Line, list[float]]]:
        """Return the first three runs, each with its score and interval on a scale of their own.

        A run that is only known to be worse than some score has no place on that scale.
        """
        metric, spans = self.columns[0].metric, {}
        lines = [line for line in self.ranked[:3] if line.cells[0].score is not None]
        for line in lines:
            if (score := line.cells[0].score) is not None and not line.cells[0].capped:
                ends = line.row.entry.intervals.get(metric.name) or (score, score)
                spans[line.run.id] = score, ends
        scale = score_scale(metric, [ends for _, ends in spans.values()])
        places = {id: [scale.at(value) for value in (x, *ends)] for id, (x, ends) in spans.items()}
        return [(line, places.get(line.run.id, [])) for line in lines]

    @cached_property
    def could_lead(self) -> int:
        """Return how many runs could be first, those that are shown first included."""
        return sum(line.cells[0].could_lead for line in self.ranked)

    @cached_property
    def field_values(self) -> list[list[FieldValue]]:
        """Return the values that runs give for each of the benchmark's fields, in order."""
        columns = zip(*(line.fields for line in self.everything), strict=True)
        return [sorted({value for value in values if value is not None}) for values in columns]

    def _column(self, metric: Metric) -> Column:
        name, benchmark, split = metric.name, self.table.benchmark, self.split
        grid, group_grid = (score_grid(benchmark, split, metric, group=g) for g in (False, True))
        late_grid = score_grid(benchmark, split.as_late, metric)
        spans: list[tuple[float, float]] = []
        caps: list[tuple[float, float]] = []  # The X of "worse than X" can lie far from any score.
        ranked = []
        for row in self.table.rows:
            if (score := row.entry.scores.get(name)) is not None:
                ends = row.entry.intervals.get(name) or (score, score)
                (caps if grid.is_capped(score) else spans).append(ends)
                ranked += [score] if row.rank else []
        best = max(ranked, key=lambda score: metric.sign * score, default=None)
        resampled = any(
            row.entry.intervals.get(name) or name in row.rank_ranges for row in self.table.rows
        )
        reported, late = (
            [score for each in some if (score := each.scores.get(name)) is not None]
            for some in (self.beside.reported, self.beside.late)
        )
        has_intervals = (
            resampled if spans or caps or reported else shows_intervals(benchmark, split)
        )
        spans += [(score, score) for score in reported]
        for score in late:
            (caps if late_grid.is_capped(score) else spans).append((score, score))
        page, scale = self.metric_page(metric), score_scale(metric, spans or caps, grid.shift)
        as_reported = Grid(decimals=min(most_decimals(reported), self.precision), shift=grid.shift)
        grids = grid, group_grid, late_grid, as_reported
        return Column(metric, page, scale, best, has_intervals, *grids)

    def _line(self, row: Row, team: str, live_ranks: Mapping[str, int]) -> Line:
        return Line(
            row=row,
            run=row.run,
            team=team,
            page=paths.run_page(row.run),
            time=row.time and row.time.astimezone(UTC),
            cells=[self._cell(row, column, column.grid, live_ranks) for column in self.columns],
            fields=field_values(self.table.benchmark, row.run.settings.fields),
            ratings=[self.beside.ratings.get(row.run.id, {}).get(m.name) for m in self.ratings],
            live_rank=live_ranks.get(self.columns[0].metric.name),
        )

    def _unranked(self, about: Unranked) -> UnrankedLine:
        cells = [self._unranked_cell(about, column) for column in self.columns]
        fields = field_values(self.table.benchmark, about.given)
        ratings = [about.ratings.get(metric.name) for metric in self.ratings]
        names = about.kind, about.team, about.name, about.page
        return UnrankedLine(about, *names, about.time, about.day, cells, fields, ratings)

    def _unranked_cell(self, about: Unranked, column: Column) -> Cell:
        if about.row:
            cell = self._cell(about.row, column, column.late_grid, {})
            return replace(cell, rank=None, rank_range=None, best=False, would_rank=cell.rank)
        score = about.scores.get(column.metric.name)
        x = None if score is None else column.scale.at(score)
        text = score_text(score, column.reported_grid)
        return Cell(column, score, text, "", x, x, x, None, None, False)

    def _cell(self, row: Row, column: Column, grid: Grid, live_ranks: Mapping[str, int]) -> Cell:
        name, at = column.metric.name, column.scale.at
        score, ends = row.entry.scores.get(name), row.entry.intervals.get(name)
        if score is None:
            return Cell(column, None, "–", "", None, None, None, None, None, False)
        return Cell(
            column=column,
            score=score,
            text=score_text(score, grid),
            interval=grid.write_interval(score, ends).replace("-", "−") if ends else "",
            x=at(score),
            x1=at(ends[0] if ends else score),
            x2=at(ends[1] if ends else score),
            rank=row.ranks.get(name),
            rank_range=row.rank_ranges.get(name),
            best=bool(row.rank) and score == column.best,
            capped=grid.is_capped(score),
            live_rank=live_ranks.get(name),
        )
