"""All that is public about a split's scores. An unrevealed split has no standings."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.records import RESULTS, Part, Record
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.metrics.base import Metric

Scores = dict[str, float | None]
"""By metric, rounded to the benchmark's precision. None is undefined."""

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
    intervals: dict[str, tuple[float, float] | None]
    spreads: Scores
    """Standard errors, rounded up."""
    breakdowns: dict[str, dict[str, Group]]
    """By attribute, then by label."""


class Standings(Record):
    """A split's entries by `team/run`, and how they compare."""

    signature: str
    view: str
    """A digest of the settings that decide what is shown."""
    basis: str
    """A digest of all that the standings were made from."""
    items: int
    entries: dict[str, Entry]
    withheld: dict[str, str]
    """The digest of each run that is scored, but that the Ladder does not show."""
    rank_ranges: RankRanges
    differences: dict[str, dict[str, dict[str, tuple[float, float] | None]]]
    """`[a][b][metric]` is the 95 % interval of a − b, for leading runs with a before b."""
    agreement: Scores
    """Kendall's tau between each metric's ranking and the main metric's."""


def standings_file(benchmark: Benchmark, split: Split) -> Path:
    """Return where a split's standings are kept."""
    return benchmark.root / RESULTS / benchmark.slug / "standings" / f"{split.kind}.json"


def read_standings(benchmark: Benchmark, split: Split) -> Standings | None:
    """Return a split's standings, unless they were made for other references or settings."""
    path = standings_file(benchmark, split)
    if not (split.shown and split.versions and path.is_file()):
        return None
    standings = Standings.read(path)
    current = (benchmark.signature(split), view_digest(benchmark, split))
    return standings if (standings.signature, standings.view) == current else None


def shown_metrics(benchmark: Benchmark, split: Split) -> list[Metric]:
    """Return the metrics that a split shows. The Ladder protects nothing if others are shown."""
    return benchmark.metrics[:1] if split.ladder else benchmark.metrics


def view_digest(benchmark: Benchmark, split: Split) -> str:
    """Return a digest of the settings that decide what a split shows."""
    settings = benchmark.settings
    parts = [settings.precision, settings.smallest_group, split.secret, split.ladder]
    return sha256(*map(str, parts), *(metric.name for metric in benchmark.metrics))[:16]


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
    competing = [run for run in ordered if not benchmark.is_baseline(run)]
    rule = "all" if split.ladder else benchmark.settings.ranked
    if rule == "primary":
        return [run.id for run in competing if run.settings.primary]
    if rule == "best":
        best = {run.team: run.id for run in reversed(competing)}
        return [run.id for run in competing if best[run.team] == run.id]
    return [run.id for run in competing]
