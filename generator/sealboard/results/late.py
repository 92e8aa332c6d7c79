"""Where late runs would stand. This follows from published figures alone, so it tells no more."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.run import Run
from sealboard.metrics.base import Metric
from sealboard.results.grid import score_grid
from sealboard.results.standings import Entry, Standings, view_digest


def late_entries(
    benchmark: Benchmark, split: Split, standings: Standings | None, runs: Mapping[str, Run]
) -> dict[str, Entry]:
    """Return the entries of late runs, if these files and today's limits on scores made them."""
    if not (runs and standings and standings.late_view == view_digest(benchmark, split.as_late)):
        return {}
    return {i: e for i, e in standings.late.items() if i in runs and e.digest == runs[i].digest}


def would_rank(
    benchmark: Benchmark,
    split: Split,
    metrics: Sequence[Metric],
    official: Sequence[Entry],
    late: Mapping[str, Entry],
) -> dict[str, dict[str, int]]:
    """Return, by late run and metric, its place if it alone joined the ranked official entries.

    Official scores are first rounded as the late ones are, so that equal runs tie.
    """
    places: dict[str, dict[str, int]] = {id: {} for id in late}
    for metric in metrics if late else ():
        grid, name = score_grid(benchmark, split.as_late, metric), metric.name
        exact = (score for entry in official if (score := entry.scores.get(name)) is not None)
        shown = (grid.round(score) for score in exact)
        losses = sorted(math.inf if score is None else -metric.sign * score for score in shown)
        for id, entry in late.items():
            if (score := entry.scores.get(name)) is not None and not grid.is_capped(score):
                places[id][name] = 1 + bisect_left(losses, -metric.sign * score)
    return places
