"""A suite's exact overall standings, from its parts' Results. Only these need the key."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.suite import OVERALL, Suite
from sealboard.errors import Report, SealboardError
from sealboard.results.grid import rounded
from sealboard.results.standings import (
    Standings,
    best_first,
    by_run,
    read_standings,
    standings_file,
)
from sealboard.results.suite import COMPARED, Differences, SuiteSplit, is_stored
from sealboard.scoring.scorer import SplitScorer
from sealboard.scoring.standings import PAIRED
from sealboard.scoring.store import ResultStore
from sealboard.stats.comparison import Comparison, unpaired_difference
from sealboard.stats.overall import Column, mean_results
from sealboard.stats.result import Result


def update_suite(board: Board, suite: Suite, key: Key, *, again: bool = False) -> None:
    """Bring a suite's stored standings up to date with those of its parts."""
    runs = board.runs(suite.slug, Report())
    for split in suite.splits:
        path = standings_file(suite, split)
        if not is_stored(suite, split):
            path.unlink(missing_ok=True)
            continue
        joined = SuiteSplit.read(suite, split, runs)
        try:
            old = None if again else read_standings(suite, split)
        except SealboardError:
            old = None  # Standings are derived, so damaged ones are simply made again.
        if old is None or old.basis != joined.standings({}, {}).basis:
            make_suite_standings(board, joined, key, old).write(path)


def make_suite_standings(
    board: Board,
    joined: SuiteSplit,
    key: Key,
    old: Standings | None = None,
    unstored: Mapping[Path, Result] = {},
) -> Standings:
    """Return the overall standings of a split that `is_stored`.

    The `old` standings only save work: with them, the Results of most runs need not be read.
    `unstored` has the Results of runs that are not merged yet, by their files' paths.
    """
    suite, metric = joined.suite, joined.metric
    shared, read = (
        suite.declared.shared_items,
        partial(_overall_results, board, joined, key, unstored),
    )
    entries = joined.current_entries(old)
    results = read([id for id in joined.complete if id not in entries])
    for id, result in results.items():
        spread = result.spreads.get(OVERALL, math.nan)
        entries[id] = joined.entry(id, result.scores[OVERALL], result.interval(metric), spread)
    entries = {id: entries[id] for id in joined.complete}

    ranked, leading = joined.ranked(entries), best_first(metric, entries)[:COMPARED]
    wanted = () if shared else dict.fromkeys([*ranked[:PAIRED], *leading])
    results |= read([id for id in wanted if id not in results])
    paired = {id: results[id] for id in wanted}
    comparison = Comparison({id: entries[id] for id in ranked}, paired)
    differences: Differences = {}
    for a, b in combinations(leading, 2):
        if shared:
            gap = unpaired_difference(metric, entries[a], entries[b]) or (math.nan, math.nan)
        else:
            gap = comparison.difference(metric, a, b)[1:]
        low, high = (rounded(end, joined.grid.decimals) for end in gap)
        interval = None if low is None or high is None else (low, high)
        differences.setdefault(a, {})[b] = {OVERALL: interval}
    ranges = by_run(ranked, [metric], comparison.rank_ranges)
    return joined.standings(entries, differences).model_copy(update={"rank_ranges": ranges})


def _overall_results(
    board: Board, joined: SuiteSplit, key: Key, unstored: Mapping[Path, Result], ids: Sequence[str]
) -> dict[str, Result]:
    """Return the overall Results of some entries."""
    suite = joined.suite
    if not ids:
        return {}

    def columns() -> Iterator[Column]:
        for slug, part in suite.parts.items():
            scorer = SplitScorer(part, suite.part_splits(joined.split.kind)[slug], key)
            store = ResultStore(scorer, board.keyring.recipients)
            runs = [joined.cells[id][slug].run for id in ids]
            stored = [run for run in runs if store.path(run) not in unstored]
            read = {run.id: result for run, result in store.results(stored)}
            results = [read.get(run.id) or unstored[store.path(run)] for run in runs]
            yield Column(part.metrics[0], suite.weights[slug], results)

    overall = mean_results(OVERALL, columns(), shared=suite.declared.shared_items)
    return dict(zip(ids, overall, strict=True))
