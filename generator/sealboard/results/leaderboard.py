"""A split as visitors see it: main's runs joined with the public standings. It needs no key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.run import Run
from sealboard.metrics.base import Metric
from sealboard.results.attempts import History, Receipt
from sealboard.results.grid import live_scores
from sealboard.results.standings import (
    Entry,
    Standings,
    best_first,
    by_run,
    contenders,
    current_entries,
    read_standings,
    shown_metrics,
)
from sealboard.stats.comparison import Comparison, unpaired_difference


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
    """A shown split. Every run of the benchmark is in exactly one of its four lists."""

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

    def difference(self, a: Row, b: Row, metric: Metric) -> tuple[float, float] | None:
        """Return the 95 % interval of a − b. Only leading runs have a paired one."""
        if live_scores(self.benchmark, self.split):
            return unpaired_difference(metric, a.entry, b.entry)
        pairs = self.standings.differences if self.standings else {}
        if forward := pairs.get(a.run.id, {}).get(b.run.id, {}).get(metric.name):
            return forward
        backward = pairs.get(b.run.id, {}).get(a.run.id, {}).get(metric.name)
        return (0.0 - backward[1], 0.0 - backward[0]) if backward else None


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
    ranges = standings.rank_ranges if standings else {}
    if ranges.keys() != set(ranked):  # Runs have changed since `score`: wider ranges stand in.
        ranges = by_run(ranked, metrics, unpaired.rank_ranges)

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
    return Leaderboard(
        benchmark,
        split,
        metrics,
        standings,
        rows,
        pending=[run for i, run in eligible.items() if i not in entries and i not in hidden],
        withheld=[run for i, run in eligible.items() if i in hidden],
        disqualified=[run for run in runs if run.id not in eligible],
    )
