"""Making a split's public standings from its runs' per-item values."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.results.attempts import History
from sealboard.results.standings import Entry, Standings, contenders, view_digest
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.scorer import Measured, SplitScorer
from sealboard.scoring.summary import Comparison, summarise


def make_standings(
    scorer: SplitScorer,
    runs: Sequence[Run],
    values_of: Callable[[Run], Measured],
    known: Mapping[str, Entry],
) -> Standings:
    """Return the standings of scored runs. `known` entries are reused if their run is the same."""
    benchmark, split = scorer.benchmark, scorer.split
    eligible = benchmark.eligible(runs)
    shown = _tops(scorer, list(eligible.values()), values_of) if split.ladder else eligible
    entries = {
        run.id: known[run.id]
        if run.id in known and known[run.id].digest == run.digest
        else summarise(scorer, run, values_of(run))
        for run in shown.values()
    }
    ranked = contenders(benchmark, split, runs, entries)
    comparison = Comparison(scorer, entries, lambda run: values_of(eligible[run]))
    return Standings(
        signature=scorer.signature,
        view=view_digest(benchmark, split),
        basis=basis(scorer, runs),
        items=len(scorer.items.ids),
        entries=entries,
        withheld={run.id: run.digest for run in eligible.values() if run.id not in shown},
        rank_ranges=comparison.rank_ranges(ranked),
        differences=comparison.differences(),
        agreement=comparison.agreement(ranked),
    )


def basis(scorer: SplitScorer, runs: Sequence[Run]) -> str:
    """Return a digest of all but signature and view that the standings of these runs rest on."""
    benchmark = scorer.benchmark
    parts = [benchmark.settings.ranked, *benchmark.settings.baselines, ""]
    parts += [*benchmark.ledger.disqualified, ""]
    parts += [f"{run.id} {run.digest} {run.settings.primary}" for run in runs]
    if scorer.split.ladder:
        history = History(benchmark)
        parts += [str(history.next_link(team)) for team in sorted({run.team for run in runs})]
        parts += [f"{history.receipt(run)} {run.settings.submitted}" for run in runs]
    return sha256(*parts)[:16]


def _tops(
    scorer: SplitScorer, runs: Sequence[Run], values_of: Callable[[Run], Measured]
) -> dict[str, Run]:
    """Return the run that the Ladder shows for each team."""
    by_team = defaultdict(list)
    for run in runs:
        by_team[run.team].append(run)
    ladders = (
        Ladder(scorer, team, own, {run.id: values_of(run) for run in own})
        for team, own in by_team.items()
    )
    return {ladder.top.id: ladder.top for ladder in ladders if ladder.top}
