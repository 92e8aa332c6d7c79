"""A split as visitors see it: main's runs joined with the public standings. It needs no key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.run import Run
from sealboard.metrics.base import Metric
from sealboard.results.attempts import History, Receipt
from sealboard.results.grid import live_scores, score_grid
from sealboard.results.invalid import InvalidRuns
from sealboard.results.late import late_entries, would_rank
from sealboard.results.standings import (
    Entry,
    Interval,
    RankRanges,
    Standings,
    best_first,
    by_run,
    contenders,
    current_entries,
    read_standings,
    shown_metrics,
    shows_pairs,
)
from sealboard.results.verdicts import Ranges, Verdicts
from sealboard.stats.comparison import Comparison, unpaired_difference

_MOST_NEWCOMERS = 25


@dataclass(frozen=True)
class Row:
    """A published run. A baseline, or a run that the benchmark does not rank, has no ranks."""

    run: Run
    entry: Entry
    rank: int | None
    rank_range: tuple[int, int] | None
    ranks: Mapping[str, int]
    rank_ranges: Mapping[str, tuple[int, int]]
    baseline: bool
    receipt: Receipt | None

    @property
    def time(self) -> datetime | None:
        """Return when the run came: as GitHub recorded it, or else as `run.yml` says."""
        return self.receipt.time if self.receipt else self.run.settings.submitted


@dataclass(frozen=True)
class Leaderboard:
    """A shown split. Every official run of the benchmark is in exactly one of its lists."""

    benchmark: Benchmark
    split: Split
    metrics: Sequence[Metric]
    standings: Standings | None
    rows: Sequence[Row]
    """Best first."""
    pending: Sequence[Run]
    """Not scored yet, or not as they are now."""
    withheld: Sequence[Run]
    """Scored, but not shown by the Ladder."""
    disqualified: Sequence[Run]
    late: Sequence[Row] = field(default=(), kw_only=True)
    """Runs that came after the close, best first. Their ranks are those that they would have."""
    invalid: Mapping[str, Sequence[str]] = field(default_factory=dict, kw_only=True)
    """By run, why it cannot be scored any more."""

    def difference(self, a: Row, b: Row, metric: Metric) -> tuple[float, float] | None:
        """Return the 95 % interval of a − b. Only leading runs have a paired one."""
        if live_scores(self.benchmark, self.split):
            return unpaired_difference(metric, a.entry, b.entry)
        return _paired(self.standings, metric, a.run.id, b.run.id)

    def verdicts(self, metric: Metric) -> Verdicts:
        """Return the gaps between the rows on a metric."""
        name, grid = metric.name, score_grid(self.benchmark, self.split, metric)
        entries = {row.run.id: row.entry for row in self.rows}
        ranges = {row.run.id: row.rank_ranges[name] for row in self.rows if name in row.rank_ranges}
        return Verdicts(metric, grid, entries, ranges, partial(_paired, self.standings, metric))


def leaderboard(benchmark: Benchmark, split: Split, runs: Sequence[Run]) -> Leaderboard:
    """Return a split's leaderboard, given all the benchmark's runs."""
    standings, metrics = read_standings(benchmark, split), shown_metrics(benchmark, split)
    eligible = benchmark.eligible(runs)
    entries = current_entries(standings, eligible)
    withheld = standings.withheld if standings else {}
    hidden = {i for i, digest in withheld.items() if i in eligible and digest == eligible[i].digest}

    ranked = contenders(benchmark, split, runs, entries)
    unpaired = Comparison({run: entries[run] for run in ranked}, results={})
    places = by_run(ranked, metrics, unpaired.ranks)
    ranges = rank_ranges(benchmark, split, standings, metrics, entries, ranked)

    history, main = History(benchmark), metrics[0].name
    rows = [
        Row(
            run=eligible[run],
            entry=entries[run],
            rank=places.get(run, {}).get(main),
            rank_range=ranges.get(run, {}).get(main),
            ranks=places.get(run, {}),
            rank_ranges=ranges.get(run, {}),
            baseline=benchmark.is_baseline(eligible[run]),
            receipt=history.receipt(eligible[run]),
        )
        for run in best_first(metrics[0], entries)
    ]
    came_late = benchmark.late(runs, split)
    late = late_entries(benchmark, split, standings, came_late)
    would = would_rank(benchmark, split, metrics, [entries[run] for run in ranked], late)
    late_rows = [
        Row(
            came_late[run],
            late[run],
            would[run].get(main),
            None,
            would[run],
            {},
            baseline=False,
            receipt=history.receipt(came_late[run]),
        )
        for run in best_first(metrics[0], late)
    ]
    waiting = [run for i, run in eligible.items() if i not in entries and i not in hidden]
    waiting += [run for i, run in came_late.items() if i not in late]
    records = InvalidRuns(benchmark)
    invalid = {run.id: reasons for run in waiting if (reasons := records.reasons(run))}
    return Leaderboard(
        benchmark,
        split,
        metrics,
        standings,
        rows,
        pending=[run for run in waiting if run.id not in invalid],
        withheld=[run for i, run in eligible.items() if i in hidden],
        disqualified=[run for run in runs if run.id in benchmark.ledger.disqualified],
        late=late_rows,
        invalid=invalid,
    )


def rank_ranges(
    benchmark: Benchmark,
    split: Split,
    standings: Standings | None,
    metrics: Sequence[Metric],
    entries: Mapping[str, Entry],
    ranked: Sequence[str],
) -> RankRanges:
    """Return the stored rank ranges, adjusted if the ranked runs have changed since `score`."""
    stored = standings.rank_ranges if standings else {}
    if stored.keys() == set(ranked):
        return stored
    unpaired = Comparison({run: entries[run] for run in ranked}, results={})
    if len(set(ranked) - stored.keys()) > _MOST_NEWCOMERS or not shows_pairs(benchmark, split):
        return by_run(ranked, metrics, unpaired.rank_ranges)

    def carried_over(metric: Metric) -> Ranges:
        old = {run: spans[metric.name] for run, spans in stored.items() if metric.name in spans}
        if not (standings and old):
            return unpaired.rank_ranges(metric)
        grid, paired = score_grid(benchmark, split, metric), partial(_paired, standings, metric)
        verdicts = Verdicts(metric, grid, entries, old, paired)
        return verdicts.carried_over(standings.entries, ranked)

    return by_run(ranked, metrics, carried_over)


def _paired(standings: Standings | None, metric: Metric, a: str, b: str) -> Interval:
    pairs = standings.differences if standings else {}
    if forward := pairs.get(a, {}).get(b, {}).get(metric.name):
        return forward
    backward = pairs.get(b, {}).get(a, {}).get(metric.name)
    return (0.0 - backward[1], 0.0 - backward[0]) if backward else None
