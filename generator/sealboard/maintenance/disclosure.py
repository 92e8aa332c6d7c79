"""How much a team's attempts can reveal of a live split, and the limits that new benchmarks get."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.benchmark_settings import LiveScores
from sealboard.errors import Report, SealboardError, suggestion
from sealboard.metrics.base import Metric
from sealboard.results.grid import WIDEST_SCALE, live_scores, score_grid
from sealboard.results.standings import read_standings, shown_metrics, shows_intervals
from sealboard.tasks.base import AnyTask, Files
from sealboard.words import plural

ATTEMPTS_TOTAL = 50
"""How many attempts a new benchmark gives each team."""

WHAT_IS_COUNTED = (
    "A bit is one yes-or-no answer, or whether one item is live. This is the worst case, for a "
    "team that builds its runs to read answers out of their scores. It counts every score and "
    "interval, from which the ranks follow. It leaves out breakdowns, runs that fail, teams that "
    "pool their attempts, and scores that a correction or a changed setting shows anew."
)


def most_bits(benchmark: Benchmark, split: Split, attempts: int) -> int:
    """Return the most that so many attempts can tell under `live-scores`, whatever the runs are.

    That is the logarithm of the number of different things that they can show.
    """
    bits = 0.0
    for metric in shown_metrics(benchmark, split):
        grid = score_grid(benchmark, split, metric)
        values = grid.count(metric)
        if split.ladder:  # The shown score only rises, so the order of its values tells nothing.
            # A team that can send private runs has a second Ladder for them.
            ladders = 2 if benchmark.settings.rules.private_runs and split.shown else 1
            bits += ladders * math.log2(math.comb(attempts + values, attempts))
        else:
            spreads = len(grid.spreads(0)) + 1 if shows_intervals(benchmark, split) else 1
            bits += attempts * math.log2(values * spreads)
    return math.ceil(bits)


def describe_disclosure(benchmark: Benchmark) -> str:
    """Say what a team can learn of the secret splits, if there is a bound. This needs no key."""
    return " ".join(filter(None, (_describe_live(benchmark), _describe_late(benchmark))))


def _describe_late(benchmark: Benchmark) -> str:
    if not (split := _secret_late(benchmark)):
        return ""
    attempts = benchmark.settings.rules.when_late.attempts_total or 0
    bits, counted = most_bits(benchmark, split, attempts), plural(attempts, "late attempt")
    return f"A team's {counted} can reveal at most {bits:,} bits of the {split.name} split."


def _describe_live(benchmark: Benchmark) -> str:
    split, attempts = _secret_live(benchmark), benchmark.settings.rules.attempts_total
    if not (split and attempts and live_scores(benchmark, split)):
        return ""
    bits, items = most_bits(benchmark, split, attempts), _live_size(benchmark, split)
    text = f"A team's {plural(attempts, 'attempt')} can reveal at most {bits:,} bits of the live"
    remedies = _remedies(benchmark, split, attempts)
    if items is None:
        return f"{text} split. If that is near its number of items, {remedies}."
    text += f" split, which has {plural(items, benchmark.task.item)}."
    if 2 * bits <= items:
        return text
    return f"{text} That could be {'most' if bits < items else 'all'} of it: {remedies}."


def check_disclosure(benchmark: Benchmark, report: Report) -> None:
    """Warn of settings that leave no useful bound on what a team can learn of the live split."""
    if late := _secret_late(benchmark):
        _check_worst(benchmark, late, report)
    if not (split := _secret_live(benchmark)):
        return
    file, limits = benchmark.settings_file, live_scores(benchmark, split)
    if benchmark.settings.rules.attempts_total is None:
        what = "attempts have no total, so in time a team can read all of the live split"
        report.warn(what, f"Set 'attempts-total: {ATTEMPTS_TOTAL}' under 'rules'.", file=file)
    if limits is None:
        report.warn(
            "live scores are shown in full, so a run that is built for it can reveal hundreds of "
            "answers in one attempt",
            "Add 'live-scores: {digits: 3}'. No run is scored again.",
            file=file,
        )
        return
    if limits.breakdowns and not split.ladder:
        what = "each group of a live breakdown tells a team about as much as one more attempt"
        report.warn(what, "Set 'breakdowns: false' under 'live-scores'.", file=file)
    metrics = {metric.name: metric for metric in benchmark.metrics}
    for name, worst in limits.worst.items():
        if name not in metrics:
            what = f"live-scores.worst names '{name}', which is not one of the metrics"
            report.warn(what, suggestion(name, metrics), file=file)
        elif not metrics[name].bounds[0] < worst < metrics[name].bounds[1]:
            what = f"live-scores.worst has a value at or beyond the bounds of {name}"
            report.error(what, "Give a score that is far worse than a constant guess.", file=file)
    if not late:
        _check_worst(benchmark, split, report)


def _check_worst(benchmark: Benchmark, split: Split, report: Report) -> None:
    file, limits = benchmark.settings_file, live_scores(benchmark, split) or LiveScores()
    for metric in shown_metrics(benchmark, split):
        low, high = metric.bounds
        # Where no bound is declared, a score that should be high is taken to be a share.
        is_error = (
            math.isinf(high) if metric.lower_is_better else math.isinf(low) and high < math.inf
        )
        if is_error and metric.name not in limits.worst:
            report.warn(
                f"a run can make its {metric.name} as bad as it likes, and read answers from that",
                f"Add 'worst: {{{metric.name}: X}}' under 'live-scores', where X is about twice as "
                "bad as a constant guess.",
                file=file,
            )


def worst_scores(task: AnyTask, metrics: Sequence[Metric], files: Files) -> dict[str, float]:
    """Return a round score, at least twice as bad as a constant guess, for each wide metric.

    `files` are the live split's. The values are published, so there are only three to a decade.
    """
    wide = [metric for metric in metrics if metric.bounds[1] - metric.bounds[0] > WIDEST_SCALE]
    constant = task.constant_scores(task.read_reference(files, wide), wide) if wide else {}
    found = {}
    for metric in wide:
        score, best = constant.get(metric.name, math.nan), metric.bounds[not metric.lower_is_better]
        if not math.isfinite(score):
            continue
        if math.isfinite(best):
            gap = 2 * abs(score - best)
        elif metric.lower_is_better and score > 0:  # An error whose bounds are not declared.
            best, gap = 0, 2 * score
        else:
            best, gap = 0, max(2 * abs(score), 1)
        if 0 < gap < 1e300:
            worst = best - metric.sign * _round_up(gap)
            if metric.bounds[0] < worst < metric.bounds[1]:
                found[metric.name] = worst
    return found


def precision_for(limits: LiveScores) -> int:
    """Return the decimals that scores of this scale need: one more than the live split shows."""
    sizes = [abs(worst) for worst in limits.worst.values() if worst]
    return min(limits.digits + 1 - math.floor(math.log10(min(sizes, default=1))), 10)


def _round_up(size: float) -> float:
    power = math.floor(math.log10(size))
    values = (float(f"{factor}e{power}") for factor in (1, 2, 5, 10))
    return next(value for value in values if value >= size * (1 - 1e-9))


def _secret_late(benchmark: Benchmark) -> Split | None:
    """Return the secret split on which teams can see late scores, now or after the reveal."""
    last = benchmark.scored_splits[-1:] if benchmark.settings.rules.late_runs else []
    return next((split.as_late for split in last if split.secret), None)


def _secret_live(benchmark: Benchmark) -> Split | None:
    return next((s for s in benchmark.scored_splits if s.kind == "live" and s.secret), None)


def _live_size(benchmark: Benchmark, split: Split) -> int | None:
    """Return the live split's size, if it is public. A scoring program's split is all one item."""
    items = split.reference.items
    with suppress(SealboardError):  # `score` makes damaged standings again.
        if items is None and (standings := read_standings(benchmark, split)):
            items = standings.items
    return items if items and items > 1 else None


def _remedies(benchmark: Benchmark, split: Split, attempts: int) -> str:
    ways = f"lower 'attempts-total' in {'suite' if benchmark.settings.suite else 'benchmark'}.yml"
    bits = most_bits(benchmark, replace(split, ladder=True), attempts)
    if bits < most_bits(benchmark, split, attempts):
        ways += f" or set 'ladder: true' (at most {bits:,} bits)"
    if all(other.kind != "final" for other in benchmark.splits):
        return f"{ways}, and decide the winner on a final split"
    return f"{ways}, unless only the final split counts"
