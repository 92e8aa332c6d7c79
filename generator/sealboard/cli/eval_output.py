"""What `sealboard eval` prints: tables, JSON or CSV."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import click

from sealboard.cli.common import say, table
from sealboard.evaluation.evaluator import Evaluator, ScoredRun, defined
from sealboard.metrics.base import Metric
from sealboard.reading.spreadsheet import write_csv
from sealboard.results.verdicts import Verdicts
from sealboard.stats.comparison import Comparison

_UNDEFINED = "–"


class Output:
    """Prints scored runs in the order given."""

    def __init__(
        self, evaluator: Evaluator, runs: Sequence[ScoredRun], *, per_item: bool, intervals: bool
    ) -> None:
        self.item, self.items, self.signature = (
            evaluator.task.item,
            evaluator.items,
            evaluator.signature,
        )
        self.per_item, self.intervals = per_item, intervals
        self.evaluations = {run.name: evaluator.evaluation(run) for run in runs}
        self.results = {run.name: evaluator.result(run) for run in runs}
        self.metrics = [m for m in evaluator.metrics if any(m.name in run.scores for run in runs)]
        self.comparison = Comparison(self.results, self.results)
        self.compared = len(runs) > 1 and bool(self.metrics)
        self.rank_ranges = self.comparison.rank_ranges(self.metrics[0]) if self.compared else {}

    def json(self) -> None:
        """Print one object for each run."""
        objects = list(map(self._object, self.results))
        click.echo(json.dumps(objects, indent=2, allow_nan=False, default=str))

    def csv(self) -> None:
        """Print a row for each run, or with `per_item` for each run and item."""
        rows = self._item_rows() if self.per_item else list(map(self._row, self.results))
        header = list(dict.fromkeys(name for row in rows for name in row))
        click.echo(
            write_csv([header, *([row.get(name) for name in header] for row in rows)]), nl=False
        )

    def tables(self) -> None:
        """Print the scores for reading, under the long table of items if that is wanted."""
        if self.per_item or any(map(self._lists_the_items, self.items.attributes)):
            self._item_table()
            say("")
        self._score_table()
        if self.compared:
            self._difference_table()
        self._breakdown_tables()
        say("")
        if any(result.resamples for result in self.results.values()):
            ranks = self.rank_ranges and f" Ranks: those that a run could hold on {self._main}."
            say(f"In brackets: 95 % intervals.{ranks or ''}")
        say(f"signature: {self.signature}")

    @property
    def _main(self) -> str:
        return self.metrics[0].name

    def _lists_the_items(self, attribute: str) -> bool:
        """Tell a breakdown by the items themselves, such as Haystack's predicates."""
        return list(self.items.attributes[attribute]) == list(self.items.ids)

    def _metrics_of(self, *runs: str) -> list[Metric]:
        return [m for m in self.metrics if all(m.name in self.results[run].scores for run in runs)]

    def _object(self, run: str) -> dict[str, Any]:
        evaluation, result = self.evaluations[run], self.results[run]
        found: dict[str, Any] = {
            "run": run,
            "scores": evaluation.scores,
            "signature": evaluation.signature,
            "warnings": evaluation.warnings,
        }
        if self.intervals:
            found["intervals"] = {m.name: _pair(*result.interval(m)) for m in self._metrics_of(run)}
        if self.compared:
            found["rank_range"] = self.rank_ranges.get(run)
            found["differences"] = {
                other: {
                    metric.name: _difference(*self.comparison.difference(metric, run, other))
                    for metric in self._metrics_of(run, other)
                }
                for other in self.results
                if other != run
            }
        if result.breakdowns:
            found["breakdowns"] = {
                attribute: {
                    label: {"items": size, "scores": {m: defined(s) for m, s in scores.items()}}
                    for label, (size, scores) in groups.items()
                }
                for attribute, groups in result.breakdowns.items()
            }
        if self.per_item:
            found["items"] = evaluation.items
        return found

    def _row(self, run: str) -> dict[str, Any]:
        row: dict[str, Any] = {"run": run, **self.evaluations[run].scores}
        for metric in self._metrics_of(run) if self.intervals else ():
            low, high = self.results[run].interval(metric)
            row |= {f"{metric.name}_low": low, f"{metric.name}_high": high}
        if self.rank_ranges:
            row["rank_best"], row["rank_worst"] = self.rank_ranges[run]
        return row | {"signature": self.signature}

    def _item_rows(self) -> list[dict[str, Any]]:
        return [
            {"run": run, "id": key, **values}
            for run, evaluation in self.evaluations.items()
            for key, values in evaluation.items.items()
        ]

    def _score_table(self) -> None:
        ranges, rows = self.rank_ranges, []
        for run, result in self.results.items():
            ranks = ["–".join(map(str, dict.fromkeys(ranges[run])))] if ranges else []
            cells = (
                _estimate(result.scores.get(m.name, math.nan), *result.interval(m))
                for m in self.metrics
            )
            rows.append([run, *ranks, *cells])
        table(["run", *(["ranks"] if ranges else []), *map(_heading, self.metrics)], rows)

    def _difference_table(self) -> None:
        main, rows = self.metrics[0], []
        ranks = self.comparison.ranks(main)
        leader = min(ranks, key=ranks.__getitem__)

        def paired(a: str, b: str) -> tuple[float, float] | None:
            _, low, high = self.comparison.difference(main, a, b)
            return None if math.isnan(low) else (low, high)

        verdicts = Verdicts(main, None, self.results, self.rank_ranges, paired)
        for run in (run for run in self.results if run != leader):
            gap = _estimate(*self.comparison.difference(main, run, leader), sign="+")
            rows.append([run, gap, verdicts.gap(run, leader).verdict or _UNDEFINED])
        header = [f"against {leader}", f"difference in {self._main}", "the gap is"]
        width = 3 if self.rank_ranges else 2
        say("")
        table(header[:width], [row[:width] for row in rows])

    def _breakdown_tables(self) -> None:
        if self.compared:
            columns = [(run, run, self._main) for run in self.results]
        else:
            columns = [(_heading(m), run, m.name) for run in self.results for m in self.metrics]
        for attribute in self.items.attributes:
            by_run = {run: r.breakdowns.get(attribute, {}) for run, r in self.results.items()}
            sizes = {label: g.size for groups in by_run.values() for label, g in groups.items()}
            if not sizes or self._lists_the_items(attribute):
                continue
            rows = [
                [label, f"{size:,}"]
                + [
                    _cell(by_run[run][label].scores.get(metric) if by_run[run] else None)
                    for _, run, metric in columns
                ]
                for label, size in sizes.items()
            ]
            title = f"{self._main} by {attribute}" if self.compared else attribute
            say("")
            table([title, "items", *(heading for heading, _, _ in columns)], rows)

    def _item_table(self) -> None:
        """Print each item's rows together, one for each run."""
        tables = {run: evaluation.items for run, evaluation in self.evaluations.items()}
        columns = list(
            dict.fromkeys(c for items in tables.values() for row in items.values() for c in row)
        )
        headings = {metric.name: _heading(metric) for metric in self.metrics}
        several = len(tables) > 1
        rows: Iterable[list[str]] = (
            [key, *([run] if several else []), *(_cell(items.get(key, {}).get(c)) for c in columns)]
            for key in next(iter(tables.values()))
            for run, items in tables.items()
        )
        header = [self.item, *(["run"] if several else []), *(headings.get(c, c) for c in columns)]
        table(header, rows, left=1 + several)


def _heading(metric: Metric) -> str:
    return f"{metric.name} {'↓' if metric.lower_is_better else '↑'}"


def _pair(low: float, high: float) -> list[float] | None:
    return [low, high] if math.isfinite(low) and math.isfinite(high) else None


def _difference(gap: float, low: float, high: float) -> dict[str, Any]:
    return {"difference": defined(gap), "interval": _pair(low, high)}


def _estimate(
    score: float, low: float = math.nan, high: float = math.nan, *, sign: str = ""
) -> str:
    if math.isnan(score):
        return _UNDEFINED
    interval = "" if math.isnan(low) else f" [{low:{sign}.4f}, {high:{sign}.4f}]"
    return f"{score:{sign}.4f}{interval}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return _estimate(value)
    return _UNDEFINED if value is None else str(value)
