"""Reported results as a split shows them, and what can be wrong with them."""

import math
from collections.abc import Iterator, Sequence

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.reported import ReportedResult, read_reported, reported_file
from sealboard.board.suite import OVERALL, Suite
from sealboard.errors import Report, suggestion
from sealboard.metrics.base import Metric

NO_SPLIT = Split("live", "live", versions=(), shown=True, secret=True, ladder=False)
"""Stands in on the site for the splits of a benchmark that has none."""


def main_split(benchmark: Benchmark) -> Split:
    """Return the split that a visitor sees first."""
    shown = [split for split in benchmark.splits if split.shown] or benchmark.splits or [NO_SPLIT]
    if isinstance(benchmark, Suite):
        shown = [split for split in shown if not benchmark.lacking(split.kind)] or shown
    return next((split for split in reversed(shown) if split.versions), shown[0])


def rating_metrics(benchmark: Benchmark) -> list[Metric]:
    """Return the metrics that only an organiser gives, which stand beside the benchmark's own."""
    own = {metric.name for metric in benchmark.metrics}
    return [m.named(name) for name, m in benchmark.reported.metrics.items() if name not in own]


def reported_on(benchmark: Benchmark, split: Split) -> list[ReportedResult]:
    """Return a split's reported results. A part of a suite also gets its column of the suite's."""
    results = list(benchmark.reported.results)
    if isinstance(benchmark, Suite):
        results = [_with_overall(benchmark, result) for result in results]
    elif suite := benchmark.settings.suite:
        main, slug = benchmark.metrics[0].name, benchmark.slug
        results += [
            result.model_copy(update={"scores": {main: result.scores[slug]}})
            for result in read_reported(benchmark.root, suite).results
            if slug in result.scores and not result.run
        ]
    first = main_split(benchmark).kind
    return [result for result in results if split.shown and (result.split or first) == split.kind]


def check_reported(benchmark: Benchmark, report: Report) -> None:
    """Report results that the benchmark's metrics, fields or splits do not allow."""
    if not benchmark.reported.results:
        return
    metrics = [*benchmark.metrics, *rating_metrics(benchmark)]
    found: dict[tuple[str, str], list[str]] = {}
    for result in benchmark.reported.results:
        for problem in _faults(benchmark, metrics, result):
            found.setdefault(problem, []).append(result.name or result.run)
    for (what, remedy), names in found.items():
        report.error(what, remedy, file=reported_file(benchmark.slug), examples=names)


def is_possible(metric: Metric, score: float) -> bool:
    """Return whether a score lies within its metric's bounds."""
    return metric.bounds[0] <= score <= metric.bounds[1]


def describe_bounds(metric: Metric) -> str:
    """Return a metric's bounds, as `0 to 1`."""
    return " to ".join(f"{end:g}".replace("inf", "infinity") for end in metric.bounds)


def _faults(
    benchmark: Benchmark, metrics: Sequence[Metric], result: ReportedResult
) -> Iterator[tuple[str, str]]:
    known, fields = {metric.name: metric for metric in metrics}, benchmark.settings.fields
    for name, score in result.scores.items():
        if name not in known:
            remedy = f"{suggestion(name, known)} Or declare it under 'metrics' in this file."
            yield f"the benchmark has no metric '{name}'", remedy
        elif not is_possible(known[name], score):
            what = f"a value of {name} is outside {describe_bounds(known[name])}"
            yield what, "Correct it. If it is a percentage, divide it by 100."
        elif result.run and known[name] in benchmark.metrics:
            yield f"the board itself gives a run's {name}", "Remove it, or use 'name' for 'run'."
    for name, text in result.fields.items():
        if name not in fields:
            yield f"the benchmark has no field '{name}'", suggestion(name, fields)
        elif fields[name].parse(text) is None:
            yield f"the field '{name}' is wrong", f"Give {fields[name].wanted}."
    if result.split and result.split not in {s.kind for s in benchmark.splits or [NO_SPLIT]}:
        yield f"the benchmark has no {result.split} split", "Correct 'split', or remove it."


def _with_overall(suite: Suite, result: ReportedResult) -> ReportedResult:
    """Add the weighted mean to a result that has every part, if its source gives none."""
    if OVERALL in result.scores or suite.by_rank or suite.weights.keys() - result.scores.keys():
        return result
    mean = math.fsum(weight * result.scores[slug] for slug, weight in suite.weights.items())
    overall = {OVERALL: round(mean, suite.settings.precision)}
    return result.model_copy(update={"scores": overall | result.scores})
