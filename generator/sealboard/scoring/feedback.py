"""What a team is told of a run that is not on main yet, and where that run would stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from sealboard.board.benchmark import Split
from sealboard.board.run import Run
from sealboard.errors import Problem
from sealboard.results.grid import score_grid
from sealboard.results.late import would_rank
from sealboard.results.standings import (
    Entry,
    Interval,
    best_first,
    contenders,
    current_entries,
    read_standings,
    shows_pairs,
)
from sealboard.results.verdicts import Gap, Verdicts
from sealboard.scoring.standings import COMPARED, PAIRED, compare, paired_interval
from sealboard.scoring.store import ResultStore
from sealboard.stats.result import Result


@dataclass(frozen=True)
class SplitFeedback:
    """What a team may be told of one split."""

    split: Split
    entry: Entry | None
    """With the Ladder on, this is None unless the run beat the team's best."""
    rank: int | None = None
    """The place that the run would take, among `ranked` runs. None if it would get no rank."""
    ranked: int = 0
    rank_range: tuple[int, int] | None = None
    failure: Problem | None = None
    """Why the task gave no scores. It has none of the task's output."""
    private: bool = False
    """Whether the scores are sealed to the team. Then this has none."""
    rival: tuple[str, Gap] | None = None
    """The best of the other ranked runs, and this run's gap to it as the site would show it."""


def ranked_feedback(
    store: ResultStore, split: Split, on_main: Sequence[Run], run: Run, result: Result, entry: Entry
) -> SplitFeedback:
    """Return a run's entry with its place among the runs on main, as the site would show it."""
    scorer, benchmark = store.scorer, store.scorer.benchmark
    standings, metric = read_standings(benchmark, scorer.split), benchmark.metrics[0]
    if not split.shown or (standings and standings.signature != scorer.signature):
        return SplitFeedback(split, entry)  # The others are private, or of another version.
    rivals = {
        id: other
        for id, other in benchmark.eligible(on_main).items()
        if id != run.id and not (split.ladder and other.team == run.team)
    }
    entries = current_entries(standings, rivals)
    if split.late:
        official = [entries[id] for id in contenders(benchmark, scorer.split, on_main, entries)]
        places = would_rank(benchmark, split, [metric], official, {run.id: entry})[run.id]
        return SplitFeedback(split, entry, places.get(metric.name), len(official) + 1)
    entries[run.id] = entry
    ranked = contenders(benchmark, split, [*rivals.values(), run], entries)
    if run.id not in ranked:
        return SplitFeedback(split, entry, ranked=len(ranked))
    leading = [rivals[id] for id in ranked[:PAIRED] if id != run.id]
    own = {run.id: result} if run.id in ranked[:PAIRED] else {}
    comparison = compare(store, ranked, entries, list(filter(store.has, leading)), own)
    rank, ranges = comparison.ranks(metric)[run.id], comparison.rank_ranges(metric)
    compared = best_first(metric, entries)[:COMPARED] if shows_pairs(benchmark, split) else []

    def paired(a: str, b: str) -> Interval:
        known = a in compared and b in compared and store.has(rivals[b])
        return paired_interval(benchmark, comparison, metric, a, b) if known else None

    verdicts = Verdicts(metric, score_grid(benchmark, split, metric), entries, ranges, paired)
    rival = next(((b, verdicts.gap(run.id, b)) for b in ranked if b != run.id), None)
    return SplitFeedback(split, entry, rank, len(ranked), ranges.get(run.id), rival=rival)
