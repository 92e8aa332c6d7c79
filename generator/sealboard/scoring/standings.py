"""Making a split's public standings from its runs' Results. Every public figure is made here.

Under `live-scores`, all that is taken from a Result is each score and its standard error, both on
a coarse grid. Intervals, ranks, rank ranges and differences follow from those, and so add nothing.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.metrics.base import Metric
from sealboard.results.attempts import History
from sealboard.results.grid import live_scores, rounded, score_grid
from sealboard.results.late import late_entries
from sealboard.results.standings import (
    Entry,
    Group,
    Interval,
    Scores,
    Standings,
    best_first,
    by_run,
    contenders,
    shown_metrics,
    shows_intervals,
    shows_pairs,
    view_digest,
)
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.store import ResultStore
from sealboard.stats.comparison import Comparison
from sealboard.stats.result import Result

PAIRED = 100
"""How many leading runs get rank ranges from paired differences. The rest get wider ones."""

COMPARED = 25
"""How many leading runs have their paired differences published."""


def make_entry(benchmark: Benchmark, split: Split, run: Run, result: Result) -> Entry:
    """Return what may be published of a run's Result."""
    limits, metrics = live_scores(benchmark, split), shown_metrics(benchmark, split)
    # With intervals off, the Ladder still has resamples, of which nothing is shown.
    resampled = result.resamples if shows_intervals(benchmark, split) else {}
    scores: Scores = {}
    spreads: Scores = dict.fromkeys(metric.name for metric in metrics)
    intervals: dict[str, Interval] = dict.fromkeys(spreads)
    for metric in metrics:
        name, grid = metric.name, score_grid(benchmark, split, metric)
        score = scores[name] = grid.round(result.scores.get(name, math.nan))
        if name not in resampled:
            continue
        if limits is None:
            intervals[name] = _rounded_pair(result.interval(metric), grid.decimals)
            # One unit more covers the rounding of both the score and its error.
            spreads[name] = grid.round(result.spreads[name] + 10**-grid.decimals)
        elif score is not None:
            spread = spreads[name] = grid.round_spread(score, result.spreads[name])
            intervals[name] = None if spread is None else grid.interval(metric, score, spread)

    hidden = split.ladder or (limits is not None and not limits.breakdowns)
    grids = {m.name: score_grid(benchmark, split, m, group=True) for m in metrics}
    breakdowns = {
        attribute: {
            label: Group(
                items=None if split.secret else size,
                scores={name: grids[name].round(score) for name, score in exact.items()},
            )
            for label, (size, exact) in groups.items()
        }
        for attribute, groups in ({} if hidden else result.breakdowns).items()
    }
    return Entry(
        digest=run.digest,
        fingerprint=result.fingerprint,
        scores=scores,
        intervals=intervals,
        spreads=spreads,
        breakdowns=breakdowns,
        failed=result.failure is not None,
    )


def make_standings(
    store: ResultStore,
    runs: Sequence[Run],
    fresh: Mapping[str, Entry],
    old: Standings | None = None,
) -> Standings:
    """Return the standings of scored runs.

    The `fresh` entries and the `old` standings only save work: with them, the Results of most
    runs need not be read.
    """
    scorer = store.scorer
    benchmark, split = scorer.benchmark, scorer.split
    eligible, metrics = benchmark.eligible(runs), shown_metrics(benchmark, split)
    teams = _ladder_keys(benchmark, runs) if split.ladder else {}
    shown = _ladder_tops(store, eligible, teams, old) if split.ladder else eligible

    known = {**(old.entries if old else {}), **fresh}
    unknown = [r for i, r in shown.items() if i not in known or known[i].digest != r.digest]
    for run, result in store.results(unknown):
        known[run.id] = make_entry(benchmark, split, run, result)
    entries = {name: known[name] for name in shown}

    ranked = contenders(benchmark, split, runs, entries)
    leading = best_first(metrics[0], entries)[:COMPARED]
    paired = dict.fromkeys([*ranked[:PAIRED], *leading])
    comparison = compare(store, ranked, entries, [eligible[name] for name in paired])
    differences: dict[str, dict[str, dict[str, Interval]]] = defaultdict(dict)
    for a, b in combinations(leading if shows_pairs(benchmark, split) else (), 2):
        differences[a][b] = {
            m.name: paired_interval(benchmark, comparison, m, a, b) for m in metrics
        }
    late = _late_entries(store, runs, old)
    return Standings(
        late=late,
        late_view=view_digest(benchmark, split.as_late) if late else "",
        signature=scorer.signature,
        view=view_digest(benchmark, split),
        basis=cache_key(benchmark, split, runs),
        teams=teams,
        items=old.items if old else len(scorer.items.ids),
        entries=entries,
        withheld={run.id: run.digest for run in eligible.values() if run.id not in shown},
        rank_ranges=by_run(ranked, metrics, comparison.rank_ranges),
        differences=differences,
        agreement={m.name: rounded(comparison.agreement(metrics[0], m), 4) for m in metrics},
    )


def _late_entries(
    store: ResultStore, runs: Sequence[Run], old: Standings | None
) -> dict[str, Entry]:
    """Return what may be published of the late runs, which is as little as of a live score."""
    benchmark, split = store.scorer.benchmark, store.scorer.split
    late = benchmark.late(runs, split)
    known = late_entries(benchmark, split, old, late)
    for run, result in store.results([run for id, run in late.items() if id not in known]):
        known[run.id] = make_entry(benchmark, split.as_late, run, result)
    return {id: known[id] for id in late}


def compare(
    store: ResultStore,
    ranked: Sequence[str],
    entries: Mapping[str, Entry],
    paired: Sequence[Run],
    unstored: Mapping[str, Result] = {},
) -> Comparison:
    """Return the comparison of the ranked runs. It reads the Results of the `paired` ones only."""
    results = {}
    if shows_pairs(store.scorer.benchmark, store.scorer.split):
        results = {run.id: result for run, result in store.results(paired)} | dict(unstored)
    return Comparison({name: entries[name] for name in ranked}, results)


def paired_interval(
    benchmark: Benchmark, comparison: Comparison, metric: Metric, a: str, b: str
) -> Interval:
    """Return the interval of a − b as it is published for two leading runs."""
    return _rounded_pair(comparison.difference(metric, a, b)[1:], benchmark.settings.precision)


def cache_key(benchmark: Benchmark, split: Split, runs: Sequence[Run]) -> str:
    """Return a digest of the runs, baselines, disqualifications and the ranking rule."""
    parts = [benchmark.settings.ranked, *benchmark.settings.baselines, ""]
    parts += [*benchmark.ledger.disqualified, ""]
    parts += [f"{run.id} {run.digest} {run.settings.primary}" for run in runs]
    if late := [run.id for run in runs if benchmark.is_late(run)]:
        parts += ["", *late, view_digest(benchmark, split.as_late)]
    if split.ladder:
        parts += _ladder_keys(benchmark, runs).values()
    return sha256(*parts)[:16]


def _rounded_pair(pair: tuple[float, float], precision: int) -> Interval:
    low, high = (rounded(end, precision) for end in pair)
    return None if low is None or high is None else (low, high)


def _ladder_keys(benchmark: Benchmark, runs: Sequence[Run]) -> dict[str, str]:
    """Return, for each team, a digest of the attempts and runs that its Ladder follows from."""
    history, parts = History(benchmark), defaultdict(list)
    for run in benchmark.eligible(runs).values():
        arrival = history.receipt(run), run.settings.submitted
        parts[run.team].append(f"{run.id} {run.digest} {arrival}")
    for team, own in parts.items():
        own += [str(attempt.number) for attempt in history.publications(team)]
    return {team: sha256(str(history.next_link(team)), *own)[:16] for team, own in parts.items()}


def _ladder_tops(
    store: ResultStore, runs: Mapping[str, Run], keys: Mapping[str, str], old: Standings | None
) -> dict[str, Run]:
    """Return the run that the Ladder shows for each team. An unchanged team keeps its old one."""
    by_team = defaultdict(list)
    for run in runs.values():
        by_team[run.team].append(run)
    tops = []
    for team, own in by_team.items():
        if old and old.teams.get(team) == keys[team]:
            tops += [run for run in own if run.id in old.entries]
        elif top := Ladder(store.scorer, team, list(store.results(own))).top:
            tops.append(top[0])
    return {run.id: run for run in tops}
