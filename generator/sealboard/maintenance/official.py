"""Taking the list of official runs at the close, keeping it true, and making exceptions."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sealboard.board.benchmark import Benchmark
from sealboard.board.official import OFFICIAL_FILE, DisplacedRun, OfficialList, OfficialRun
from sealboard.board.repository import Board
from sealboard.board.run import Run, RunSettings
from sealboard.board.settings import make_settings
from sealboard.errors import Report, fault
from sealboard.git import ask_git


def runs_at_close(board: Board, benchmark: Benchmark) -> dict[str, OfficialRun]:
    """Return the runs of a benchmark that is about to close, which will be the official ones."""
    runs = board.runs(benchmark.slug, report := Report())
    report.check()  # A run that cannot be read would be late once it is mended.
    if ask_git(board.root, "rev-list", "-1", "HEAD..@{upstream}", "--", "submissions"):
        what = "GitHub has runs that this clone lacks, and they would count as late"
        raise fault(what, "Run `git pull`, and then this again.")
    return {benchmark.lasting_id(run): OfficialRun.of(run) for run in runs}


def carry_official(benchmark: Benchmark, pairs: Iterable[tuple[Run, Run]]) -> None:
    """Keep runs official when their content is about to be stored in another form, old to new."""
    if not (benchmark.official and benchmark.closed):
        return
    runs = dict(benchmark.read_official_runs())
    for old, new in pairs:
        entry = runs.get(id := benchmark.lasting_id(old))
        if entry and entry.digests and entry.has(old) and not isinstance(old, DisplacedRun):
            changes = {"digests": [*entry.digests, new.digest], "sealed": new.sealed}
            runs[id] = entry.model_copy(update=changes)
    write_official(benchmark, benchmark.closed, runs)


def make_official(board: Board, slug: str, run_id: str, reason: str | None) -> list[Benchmark]:
    """Make a late run official for a public reason, or with None take that back.

    Return the benchmarks whose lists changed: of a suite, each part that it applies to.
    """
    team, _, name = run_id.partition("/")
    reason = reason and make_settings(RunSettings, description=reason).description
    changed, faults = [], Report()
    for part in board.parts(slug):
        with faults.collecting():
            _make_official(part, board.stored_run(part.slug, team, name), reason)
            changed.append(part)
    if not changed:
        faults.errors = faults.errors[:1]
        faults.check()
    return changed


def _make_official(benchmark: Benchmark, run: Run, reason: str | None) -> None:
    if not benchmark.closed:
        raise fault(f"{benchmark.slug} is not revealed, so no run is late", "Nothing is needed.")
    runs, id = dict(benchmark.read_official_runs()), benchmark.lasting_id(run)
    entry = runs.get(id)
    if reason is None:
        if not (entry and entry.reason):
            remedy = "To take a run out of the ranking, use `sealboard disqualify`."
            raise fault("no maintainer has made this run official", remedy, file=run.folder)
        del runs[id]
        runs |= {id: entry.before} if entry.before else {}
    elif not benchmark.official:
        remedy = "Check out the branch `results` in results/, or run `sealboard score`."
        raise fault("nothing here tells which runs are official", remedy, file=benchmark.folder)
    elif entry and entry.has(run) and not entry.reason:
        raise fault("this run is official already", "Nothing is needed.", file=run.folder)
    else:
        before = entry.before if entry and entry.reason else entry
        runs[id] = OfficialRun.of(run).model_copy(update={"reason": reason, "before": before})
    write_official(benchmark, benchmark.closed, runs)


def check_official(board: Board, benchmark: Benchmark, runs: Sequence[Run], report: Report) -> None:
    """Report official runs whose whole team is gone. Reading a displaced run reports that one."""
    if not benchmark.official:
        return
    present = {benchmark.lasting_id(run) for run in runs}
    gone = benchmark.official.runs.keys() - present
    if gone := {id for id in gone if benchmark.present_id(id) not in benchmark.ledger.disqualified}:
        report.error(
            "an official run is gone, which changes the revealed ranking",
            "Restore its team's folder from git. To take it out, use `sealboard disqualify`.",
            file=f"{benchmark.folder}/{OFFICIAL_FILE}",
            examples=sorted(gone),
        )


def write_official(benchmark: Benchmark, closed: datetime, runs: Mapping[str, OfficialRun]) -> None:
    """Write the list of official runs into the benchmark's folder."""
    listed = OfficialList(closed=closed, runs=dict(sorted(runs.items())))
    listed.write(benchmark.root / benchmark.folder / OFFICIAL_FILE, durable=True)
