"""All that is public about a split's scores. An unrevealed split has no standings."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.records import Part, Record
from sealboard.board.renames import present_id, results_folder
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.metrics.base import Metric
from sealboard.results.grid import live_scores
from sealboard.tasks.signature import without_versions

T = TypeVar("T")

Scores = dict[str, float | None]
"""By metric, rounded to the split's grid. None is undefined."""

Interval = tuple[float, float] | None
"""The ends of a 95 % interval, or None where there is none."""

RankRanges = dict[str, dict[str, tuple[int, int]]]
"""By run, then by metric: the best and the worst rank that the run could hold."""


class Group(Part):
    """The items that share a label. A secret split does not tell how many they are."""

    items: int | None
    scores: Scores


class Entry(Part):
    """One run's scores. They depend on no other run."""

    digest: str
    fingerprint: str
    scores: Scores
    intervals: dict[str, Interval]
    spreads: Scores
    """Standard errors, rounded up."""
    breakdowns: dict[str, dict[str, Group]]
    """By attribute, then by label."""
    failed: bool = False
    """Whether the task gave no scores for the run."""


class Standings(Record):
    """A split's entries by `team/run`, and how they compare."""

    format: Literal[1, 2] = 2  # type: ignore[assignment]
    """Format 1 has the same figures, made from per-item values instead of Results."""
    signature: str
    view: str
    """A digest of the settings that decide what is shown."""
    basis: str
    """A cache key over the runs, baselines, disqualifications and the ranking rule."""
    teams: dict[str, str] = Field(default={})
    """With the Ladder on, a cache key over each team's attempts and runs."""
    items: int
    entries: dict[str, Entry]
    withheld: dict[str, str]
    """The digest of each run that is scored, but that the Ladder does not show."""
    rank_ranges: RankRanges
    differences: dict[str, dict[str, dict[str, Interval]]]
    """`[a][b][metric]` is the 95 % interval of a − b, for leading runs with a before b."""
    agreement: Scores
    """Kendall's tau between each metric's ranking and the main metric's."""
    late: dict[str, Entry] = Field(default={})
    """Runs that came after the close. No other figure depends on them."""
    late_view: str = ""
    """A digest of the settings that decide what late runs show."""

    def renamed(self, benchmark: Benchmark) -> "Standings":
        """Return the standings with the names that the teams have now."""

        def renamed(by_id: Mapping[str, T]) -> dict[str, T]:
            return {present_id(benchmark, id): value for id, value in by_id.items()}

        if not benchmark.ledger.team_names:
            return self
        parts = ("entries", "withheld", "rank_ranges", "late")
        differences = renamed({id: renamed(others) for id, others in self.differences.items()})
        changed = {part: renamed(getattr(self, part)) for part in parts}
        return self.model_copy(update={**changed, "differences": differences})

    def made_by(self, signature: str) -> bool:
        """Return whether today's format and this very signature made them, versions included."""
        return self.format == 2 and self.signature == signature


def standings_file(benchmark: Benchmark, split: Split) -> Path:
    """Return where a split's standings are kept."""
    return results_folder(benchmark) / "standings" / f"{split.kind}.json"


def read_standings(benchmark: Benchmark, split: Split) -> Standings | None:
    """Return a split's standings, unless they were made for other references or settings.

    Those that another version of the task or of a library made stand until `score` replaces them.
    """
    path = standings_file(benchmark, split)
    if not (split.shown and split.versions and path.is_file()):
        return None
    standings = Standings.read(path).renamed(benchmark)
    same = without_versions(standings.signature) == benchmark.signature(split, versions=False)
    return standings if same and standings.view == view_digest(benchmark, split) else None


def current_entries(standings: Standings | None, runs: Mapping[str, Run]) -> dict[str, Entry]:
    """Return the entries of those runs whose files have not changed since they were scored."""
    entries = standings.entries if standings else {}
    return {i: e for i, e in entries.items() if i in runs and e.digest == runs[i].digest}


def shown_metrics(benchmark: Benchmark, split: Split) -> list[Metric]:
    """Return the metrics that a split shows. The Ladder protects nothing if others are shown."""
    return benchmark.metrics[:1] if split.ladder else benchmark.metrics


def shows_intervals(benchmark: Benchmark, split: Split) -> bool:
    """Return whether a split shows intervals. With `live-scores`, the Ladder shows scores alone."""
    return benchmark.settings.intervals and not (split.ladder and live_scores(benchmark, split))


def shows_pairs(benchmark: Benchmark, split: Split) -> bool:
    """Return whether a split compares runs by their Results, and not only by what it shows."""
    return benchmark.settings.intervals and not live_scores(benchmark, split)


def resampled_metrics(benchmark: Benchmark, split: Split) -> list[str]:
    """Return the metrics whose Results have resamples. The Ladder always needs the main one's."""
    count = len(benchmark.metrics) if benchmark.settings.intervals else int(split.ladder)
    return [metric.name for metric in benchmark.metrics[:count]]


def smallest_group(benchmark: Benchmark, split: Split) -> int:
    """Return the fewest items that a split's breakdown may give a score for."""
    return benchmark.settings.smallest_group if split.secret else 1


def view_digest(benchmark: Benchmark, split: Split) -> str:
    """Return a digest of the settings that decide what a split shows."""
    settings = benchmark.settings
    parts: list[object] = [settings.precision, settings.smallest_group, split.secret, split.ladder]
    parts += [] if settings.intervals else ["no intervals"]
    if limits := live_scores(benchmark, split):
        parts += [limits.digits, sorted(limits.worst.items()), limits.breakdowns]
    return sha256(*map(str, parts), *(metric.name for metric in benchmark.metrics))[:16]


def by_run(
    runs: Sequence[str], metrics: Sequence[Metric], column: Callable[[Metric], Mapping[str, T]]
) -> dict[str, dict[str, T]]:
    """Return figures by run and then by metric, from a function that gives each metric's by run."""
    columns = {metric.name: column(metric) for metric in metrics} if runs else {}
    return {run: {m: cells[run] for m, cells in columns.items() if run in cells} for run in runs}


def best_first(metric: Metric, entries: Mapping[str, Entry]) -> list[str]:
    """Return the runs by their shown score. Equals go by name, and undefined scores last."""

    def loss(run: str) -> tuple[float, str]:
        score = entries[run].scores.get(metric.name)
        return math.inf if score is None else -metric.sign * score, run

    return sorted(entries, key=loss)


def contenders(
    benchmark: Benchmark, split: Split, runs: Sequence[Run], entries: Mapping[str, Entry]
) -> list[str]:
    """Return the runs that get a rank, best first. The Ladder has chosen its own already."""
    by_id = {run.id: run for run in runs}
    ordered = (by_id[run] for run in best_first(benchmark.metrics[0], entries))
    competing = [r for r in ordered if not (benchmark.is_baseline(r) or entries[r.id].failed)]
    rule = "all" if split.ladder else benchmark.settings.ranked
    if rule == "primary":
        return [run.id for run in competing if run.settings.primary]
    if rule == "best":
        best = {run.team: run.id for run in reversed(competing)}
        return [run.id for run in competing if best[run.team] == run.id]
    return [run.id for run in competing]
