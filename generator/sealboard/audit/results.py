"""Do the results belong to these runs, references and attempts? This needs no key."""

from collections.abc import Iterator, Sequence

from sealboard.audit.findings import RESCORE, Findings
from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.ledger import Kind
from sealboard.board.renames import present_id
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX
from sealboard.results.attempts import Attempt, History
from sealboard.results.grid import Grid, score_grid
from sealboard.results.standings import Entry, Standings, standings_file, view_digest
from sealboard.scoring.store import ResultPaths
from sealboard.tasks.signature import without_versions

_EDITED = "Audit with the key to see which is right. `sealboard score --again` makes scores anew."
_UPGRADED = "The scorer has been upgraded since. Audit with the key to see that this is the cause."


def audit_results(
    benchmark: Benchmark, runs: Sequence[Run], attempts: Sequence[Attempt], findings: Findings
) -> dict[Kind, Standings]:
    """Check each split's results, and return the standings that are of the board as it is."""
    published = {}
    for split in benchmark.scored_splits:
        findings.checked.scores += len(runs)
        with findings.checking("score"):
            if standings := _read_standings(benchmark, split, runs, findings):
                published[split.kind] = standings
                _audit_entries(benchmark, split, standings, runs, findings)
                for shown in (split, split.as_late):
                    _audit_against_attempts(benchmark, shown, standings, runs, attempts, findings)
    for split in benchmark.scored_splits:
        _audit_stored(benchmark, split, runs, findings)
    return published


def _read_standings(
    benchmark: Benchmark, split: Split, runs: Sequence[Run], findings: Findings
) -> Standings | None:
    path = standings_file(benchmark, split)
    if not path.is_file():
        if split.shown and runs:
            findings.differ("score", "the standings are missing", RESCORE, file=path)
        return None
    if not split.shown:
        what = "these scores are public, though their split is not revealed"
        findings.differ("score", what, "Delete the file, and see whether it was pushed.", file=path)
        return None
    standings = Standings.read(path).renamed(benchmark)
    found, wanted = (
        without_versions(standings.signature),
        benchmark.signature(split, versions=False),
    )
    if found != wanted:
        what = f"the signature is {found}, but the benchmark's is {wanted}"
        findings.differ("references", what, RESCORE, file=path)
    elif standings.view != view_digest(benchmark, split):
        findings.differ("score", "the standings were made for other settings", RESCORE, file=path)
    else:
        return standings
    return None


def _audit_stored(
    benchmark: Benchmark, split: Split, runs: Sequence[Run], findings: Findings
) -> None:
    paths = ResultPaths(benchmark, split)
    scored = paths.scored_by_any_software(runs)
    for run in runs:
        if run.id not in scored:
            what = "this run has not been scored as it is now, or not against these references"
            findings.differ("run", what, RESCORE, file=run.folder)
    for name in sorted(paths.present):
        if split.secret and not name.endswith(SUFFIX):
            what = "a Result of a secret split is not sealed"
            remedy = "Delete the file, and see whether it was pushed."
            findings.differ("score", what, remedy, file=paths.folder / name)


def _audit_entries(
    benchmark: Benchmark,
    split: Split,
    standings: Standings,
    runs: Sequence[Run],
    findings: Findings,
) -> None:
    path = standings_file(benchmark, split)
    late = benchmark.late(runs, split)
    eligible = benchmark.eligible(runs) | late
    scored = {run: entry.digest for run, entry in (standings.entries | standings.late).items()}
    scored |= standings.withheld if split.ladder else {}
    for name in sorted(late.keys() & standings.entries.keys()):
        findings.differ("run", f"{name} is ranked, though it is late", RESCORE, file=path)
    for name in sorted(standings.late.keys() & eligible.keys() - late.keys()):
        findings.differ("run", f"{name} is listed as late, but is official", RESCORE, file=path)
    for name in sorted(eligible.keys() | scored.keys()):
        if name not in scored:
            findings.differ("run", f"{name} is left out", RESCORE, file=path)
        elif name not in eligible:
            what = f"{name} is listed, but the board has no such run, or has disqualified it"
            findings.differ("run", what, RESCORE, file=path)
        elif scored[name] != eligible[name].digest:
            what = f"the score of {name} is of other files than it has now"
            findings.differ("run", what, RESCORE, file=path)
    for name, entry in standings.entries.items():
        for metric, score in entry.scores.items():
            interval = entry.intervals.get(metric)
            if interval and (score is None or not interval[0] <= score <= interval[1]):
                what = f"the {metric} of {name} lies outside its own interval"
                findings.differ("score", what, _EDITED, file=path)


def _audit_against_attempts(
    benchmark: Benchmark,
    split: Split,
    standings: Standings,
    runs: Sequence[Run],
    attempts: Sequence[Attempt],
    findings: Findings,
) -> None:
    """A run that came by pull request must be what was tried, with the score that was shown."""
    if split.kind != "live" and not split.late:
        return
    entries = standings.late if split.late else standings.entries
    history = History(benchmark)
    numbered = {(present_id(benchmark, a.team), a.number): a for a in attempts}
    for team in {present_id(benchmark, attempt.team) for attempt in attempts if attempt.private}:
        numbered |= {(team, shown.number): shown for shown in history.publications(team)}
    for run in runs:
        entry, receipt = entries.get(run.id), history.receipt(run)
        attempt = numbered.get((run.team, receipt.attempt or 0)) if receipt else None
        if entry is None or attempt is None or attempt.private or attempt.late != split.late:
            continue
        if attempt.fingerprint != entry.fingerprint:
            what = f"this is not the run that attempt {attempt.number} scored"
            findings.differ("run", what, "Restore it from git.", file=run.folder)
        elif without_versions(attempt.signature) == without_versions(standings.signature):
            file = standings_file(benchmark, split)
            for what in _changed_scores(benchmark, split, attempt, run, entry):
                if attempt.signature == standings.signature:
                    findings.differ("score", what, _EDITED, file=file)
                else:
                    findings.note(what, _UPGRADED, file=file)


def _changed_scores(
    benchmark: Benchmark, split: Split, attempt: Attempt, run: Run, entry: Entry
) -> Iterator[str]:
    """Say which scores are not what an attempt showed, allowing for settings that have changed."""
    shown = attempt.scores or {}
    for metric in benchmark.metrics:
        name, grid = metric.name, score_grid(benchmark, split, metric)
        if name not in shown or name not in entry.scores:
            continue
        decimals = benchmark.settings.precision if attempt.precision is None else attempt.precision
        old_grid = (attempt.grids or {}).get(name, Grid(decimals=decimals))
        old_grid = old_grid.model_copy(update={"shift": grid.shift})
        then, now = shown[name], entry.scores[name]
        if then is None or now is None:  # An infinite score is undefined, unless it is capped.
            agree = then == now or (
                old_grid != grid and (old_grid.is_capped(then) or grid.is_capped(now))
            )
        elif old_grid == grid and attempt.precision is not None:
            agree = then == now
        else:
            (low, high), (old_low, old_high) = grid.covers(now), old_grid.covers(then)
            agree = low <= old_high and old_low <= high
        if not agree:
            yield f"the {name} of {run.id} is {now}, but attempt {attempt.number} showed {then}"
