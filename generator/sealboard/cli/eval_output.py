"""What `sealboard eval` prints: tables, JSON or CSV."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import click

from sealboard.cli.common import say, table
from sealboard.evaluation.comparison import Comparison
from sealboard.evaluation.evaluator import Evaluator, Scored, defined
from sealboard.metrics.base import Metric
from sealboard.reading.spreadsheet import write_csv

_UNDEFINED = "–"


class Output:
    """Prints scored runs in the order given."""

    def __init__(
        self, evaluator: Evaluator, runs: Sequence[Scored], *, per_item: bool, intervals: bool
    ) -> None:
        self.item, self.signature = evaluator.task.item, evaluator.signature
        self.evaluations = [evaluator.evaluation(run) for run in runs]
        self.comparison = Comparison(evaluator, runs)
        self.metrics = self.comparison.metrics
        self.names = [run.name for run in runs]
        self.per_item, self.intervals = per_item, intervals
        self.compared = len(runs) > 1 and bool(self.metrics)

    def json(self) -> None:
        """Print one object for each run."""
        objects = [self._object(run) for run in range(len(self.names))]
        click.echo(json.dumps(objects, indent=2, allow_nan=False, default=str))

    def csv(self) -> None:
        """Print a row for each run, or with `per_item` for each run and item."""
        rows = self._item_rows() if self.per_item else list(map(self._row, range(len(self.names))))
        header = list(dict.fromkeys(name for row in rows for name in row))
        click.echo(
            write_csv([header, *([row.get(name) for name in header] for row in rows)]), nl=False
        )

    def tables(self) -> None:
        """Print the scores for reading, under the long table of items if that is wanted."""
        items = self.comparison.items
        # A breakdown by the items themselves, such as Haystack's predicates, is their table.
        if self.per_item or list(items.ids) in map(list, items.attributes.values()):
            self._item_table()
            say("")
        self._score_table()
        if self.compared:
            self._difference_table()
        self._breakdown_tables()
        say("")
        if self.intervals:
            ranks = (
                f" Ranks: those that a run could hold on {self.metrics[0].name}."
                if self.compared
                else ""
            )
            say(f"In brackets: 95 % intervals.{ranks}")
        say(f"signature: {self.signature}")

    def _object(self, run: int) -> dict[str, Any]:
        evaluation, comparison = self.evaluations[run], self.comparison
        found: dict[str, Any] = {
            "run": evaluation.run,
            "scores": evaluation.scores,
            "signature": evaluation.signature,
            "warnings": evaluation.warnings,
        }
        if self.intervals:
            found["intervals"] = {
                name: _pair(*ends) for name, ends in comparison.intervals(run).items()
            }
        if self.compared:
            found["rank_range"] = comparison.rank_ranges[run]
            found["differences"] = {
                name: {
                    metric: {"difference": defined(gap), "interval": _pair(low, high)}
                    for metric, (gap, low, high) in comparison.differences(run, other).items()
                }
                for other, name in enumerate(self.names)
                if other != run
            }
        if breakdowns := comparison.breakdowns(run):
            found["breakdowns"] = {
                attribute: {
                    label: {
                        "items": size,
                        "scores": {name: defined(s) for name, s in scores.items()},
                    }
                    for label, (size, scores) in groups.items()
                }
                for attribute, groups in breakdowns.items()
            }
        if self.per_item:
            found["items"] = evaluation.items
        return found

    def _row(self, run: int) -> dict[str, Any]:
        row: dict[str, Any] = {"run": self.names[run], **self.evaluations[run].scores}
        for name, (low, high) in self.comparison.intervals(run).items() if self.intervals else ():
            row |= {f"{name}_low": low, f"{name}_high": high}
        if self.compared:
            row["rank_best"], row["rank_worst"] = self.comparison.rank_ranges[run]
        return row | {"signature": self.signature}

    def _item_rows(self) -> list[dict[str, Any]]:
        return [
            {"run": evaluation.run, "id": key, **values}
            for evaluation in self.evaluations
            for key, values in evaluation.items.items()
        ]

    def _score_table(self) -> None:
        rows = []
        for run, name in enumerate(self.names):
            intervals = self.comparison.intervals(run) if self.intervals else {}
            cells = [
                _estimate(self.comparison.score(run, m), *intervals.get(m.name, ()))
                for m in self.metrics
            ]
            ranks = (
                ["–".join(map(str, dict.fromkeys(self.comparison.rank_ranges[run])))]
                if self.compared
                else []
            )
            rows.append([name, *ranks, *cells])
        table(["run", *(["ranks"] if self.compared else []), *map(_heading, self.metrics)], rows)

    def _difference_table(self) -> None:
        leader, metric = self.comparison.leader, self.metrics[0]
        rows = []
        for run, name in enumerate(self.names):
            gap, low, high = self.comparison.differences(run, leader).get(
                metric.name, [math.nan] * 3
            )
            verdict = _UNDEFINED if math.isnan(low) else "no" if low <= 0 <= high else "yes"
            if run != leader:
                rows.append([name, _estimate(gap, low, high, sign="+"), verdict])
        say("")
        table(
            [f"against {self.names[leader]}", f"difference in {metric.name}", "beyond noise"], rows
        )

    def _breakdown_tables(self) -> None:
        breakdowns = [self.comparison.breakdowns(run) for run in range(len(self.names))]
        for attribute, groups in breakdowns[0].items():
            if list(self.comparison.items.attributes[attribute]) == list(self.comparison.items.ids):
                continue
            if self.compared:
                columns = [(name, run, self.metrics[0].name) for run, name in enumerate(self.names)]
            else:
                columns = [(_heading(metric), 0, metric.name) for metric in self.metrics]
            rows = [
                [label, f"{group.size:,}"]
                + [_cell(breakdowns[run][attribute][label].scores.get(m)) for _, run, m in columns]
                for label, group in groups.items()
            ]
            title = f"{self.metrics[0].name} by {attribute}" if self.compared else attribute
            say("")
            table([title, "items", *(heading for heading, _, _ in columns)], rows)

    def _item_table(self) -> None:
        """Print each item's rows together, one for each run."""
        tables = [evaluation.items for evaluation in self.evaluations]
        columns = list(
            dict.fromkeys(name for items in tables for row in items.values() for name in row)
        )
        headings = {metric.name: _heading(metric) for metric in self.metrics}
        several = len(tables) > 1
        rows: Iterable[list[str]] = (
            [
                key,
                *([name] if several else []),
                *(_cell(items[key].get(column)) for column in columns),
            ]
            for key in tables[0]
            for name, items in zip(self.names, tables, strict=True)
        )
        header = [self.item, *(["run"] if several else []), *(headings.get(c, c) for c in columns)]
        table(header, rows, left=1 + several)


def _heading(metric: Metric) -> str:
    return f"{metric.name} {'↓' if metric.lower_is_better else '↑'}"


def _pair(low: float, high: float) -> list[float] | None:
    return [low, high] if math.isfinite(low) and math.isfinite(high) else None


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
