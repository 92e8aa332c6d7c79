"""A maintainer's decisions about a benchmark: disqualify, reveal, retire."""

from datetime import datetime

from sealboard.board.anonymous import open_details
from sealboard.board.benchmark import Benchmark, named_by_role
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind, Version, version_folder
from sealboard.board.official import DisplacedRun
from sealboard.board.references import open_references
from sealboard.board.renames import present_id
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, Run
from sealboard.board.storage import write_folder
from sealboard.board.submission import open_run, plain_run, write_details
from sealboard.board.suite import Suite
from sealboard.errors import Report, SealboardError, fault
from sealboard.maintenance.official import carry_official, runs_at_close, write_official
from sealboard.results.attempts import History
from sealboard.results.standings import read_standings
from sealboard.words import when


def disqualify(board: Board, slug: str, run_id: str, reason: str | None) -> list[Benchmark]:
    """Take `team/run` out of the ranking for a public reason, or with None put it back.

    Return the benchmarks whose ledgers changed: of a suite, each part that has the run.
    """
    parts = board.parts(slug)
    concerned = [
        part
        for part in parts
        if run_id in part.ledger.disqualified
        or (reason and any(run.id == run_id for run in board.runs(part.slug, Report())))
    ]
    return [_disqualify(board, part, run_id, reason) for part in concerned or parts[:1]]


def _disqualify(board: Board, benchmark: Benchmark, run_id: str, reason: str | None) -> Benchmark:
    reasons = dict(benchmark.ledger.disqualified)
    if reason is not None:
        team, _, name = run_id.partition("/")
        reasons[board.run(benchmark.slug, team, name).id] = reason
    elif reasons.pop(run_id, None) is None:
        raise fault("this run is not disqualified", "Check its name.", examples=[run_id])
    known = {mark: present_id(benchmark, id) for mark, id in benchmark.ledger.fingerprints.items()}
    for split in benchmark.scored_splits:
        with Report().collecting():
            standings = read_standings(benchmark, split)
            if standings and (entry := (standings.entries | standings.late).get(run_id)):
                known[entry.fingerprint] = run_id
    return benchmark.record(
        disqualified=dict(sorted(reasons.items())),
        fingerprints={mark: id for mark, id in known.items() if id in reasons},
    )


def reveal(benchmark: Benchmark, now: datetime, *, early: bool) -> list[Benchmark]:
    """Mark the final split as shown, on all parts of a suite. The next scoring publishes it.

    Return the benchmarks whose ledgers say so. A part with no final split closes with the others.
    """
    _check_not_a_part(benchmark, "reveal")
    rules = benchmark.settings.rules
    if not (_has_final(benchmark) or rules.anonymous or rules.private_scores):
        remedy = "Add one with `sealboard benchmark update SLUG --ref final:ROLE=FILE`."
        raise fault("there is no final split to reveal", remedy, file=benchmark.folder)
    _check_over(benchmark, now, early=early)
    parts = benchmark.parts.values() if isinstance(benchmark, Suite) else [benchmark]
    time = now.replace(microsecond=0)
    board = Board(benchmark.root)
    official = {part.slug: runs_at_close(board, part) for part in parts if not part.ledger.revealed}
    revealed = [part if part.ledger.revealed else part.record(revealed=time) for part in parts]
    for part in (part for part in revealed if part.slug in official):
        write_official(part, time, official[part.slug])
    return revealed


def name_runs(board: Board, benchmark: Benchmark, key: Key, report: Report) -> int:
    """Open the details that were sealed until the reveal, and return of how many runs.

    A run that chose to be anonymous where that was not demanded stays so, as does a private one.
    """
    count = 0
    for run in anonymous_runs(board, benchmark):
        try:
            if (opened := open_details(board.benchmark(run.benchmark), run, key)).may_open:
                write_details(board, opened.run)
                count += 1
        except SealboardError:
            what = "this run stays anonymous, as its details do not open"
            report.warn(what, "Ask its team to give them in its run.yml.", file=run.folder)
    return count


def anonymous_runs(board: Board, benchmark: Benchmark) -> list[Run]:
    """Return the anonymous runs of a benchmark, or of a suite's parts."""
    runs = (run for part in board.parts(benchmark.slug) for run in board.runs(part.slug, Report()))
    return [run for run in runs if run.settings.anonymous]


def retire(
    board: Board, slug: str, key: Key, now: datetime, report: Report, *, early: bool
) -> list[Benchmark]:
    """Publish every version of the references with its salt, and the runs that agreed to it.

    The ledger is written first, so no answer is ever plain on a benchmark that still takes runs.
    If it is interrupted, running it again finishes it. `report` warns of runs that stay sealed.
    Return the benchmarks that are retired: of a suite, all its parts.
    """
    benchmark, parts = board.benchmark_or_suite(slug), board.parts(slug)
    _check_not_a_part(benchmark, "retire")
    if not benchmark.ledger.retired:
        _check_over(benchmark, now, early=early)
    for run in (run for part in parts for run in board.runs(part.slug, Report())):
        if isinstance(run, DisplacedRun):  # Retirement scores every run again.
            raise run.error
    if isinstance(benchmark, Suite) and _has_final(benchmark):
        parts = reveal(benchmark, now, early=True)
    return [_retire(board, part, key, now, report) for part in parts]


def _retire(
    board: Board, benchmark: Benchmark, key: Key, now: datetime, report: Report
) -> Benchmark:
    references: dict[Kind, list[Version]] = {}
    folders: dict[str, dict[str, bytes]] = {}
    for kind, versions in benchmark.ledger.references.items():
        for version in versions:
            stored = version if kind == "open" else version.model_copy(update={"salt": None})
            opened = open_references(benchmark, kind, stored, key)
            references.setdefault(kind, []).append(version.model_copy(update={"salt": opened.salt}))
            if kind != "open":
                folders[version_folder(kind, version.version)] = named_by_role(opened.files)
    retired = benchmark.ledger.retired or now.replace(microsecond=0)
    revealed = benchmark.ledger.revealed or (retired if "final" in references else None)
    official = None if benchmark.closed else runs_at_close(board, benchmark)
    benchmark = benchmark.record(references=references, retired=retired, revealed=revealed)
    if official is not None:
        write_official(benchmark, retired, official)
    name_runs(board, benchmark, key, report)
    for folder, files in folders.items():
        write_folder(board.root / benchmark.folder / folder, files)
    for run in board.runs(benchmark.slug, Report()) if benchmark.settings.runs != "sealed" else ():
        try:
            _publish_run(benchmark, run, key)
        except SealboardError:
            what = "this run stays sealed: it does not open, or cannot be stored as plain files"
            report.warn(what, "Scoring it will always need the key.", file=run.folder)
    return benchmark


def _publish_run(benchmark: Benchmark, run: Run, key: Key) -> None:
    """Replace a sealed run by its plain files, if its team agreed to that when sealing it."""
    if run.sealed and (opened := open_run(benchmark, run, key)).may_open:
        plain = plain_run(benchmark, run, opened)
        History(benchmark).carry_receipt(run, plain)
        carry_official(benchmark, [(run, plain)])
        details = benchmark.root / run.folder / RUN_FILE
        kept = {RUN_FILE: details.read_bytes()} if details.is_file() else {}
        write_folder(benchmark.root / run.folder, {**plain.stored, **kept})


def _has_final(benchmark: Benchmark) -> bool:
    return any(split.kind == "final" for split in benchmark.scored_splits)


def _check_not_a_part(benchmark: Benchmark, command: str) -> None:
    if suite := benchmark.settings.suite:
        what = f"{benchmark.slug} is a part of a suite, whose parts close together"
        raise fault(what, f"Run `sealboard {command} {suite}`.")


def _check_over(benchmark: Benchmark, now: datetime, *, early: bool) -> None:
    """Raise an error if the benchmark still takes runs, unless `early` overrides that."""
    deadline = benchmark.settings.rules.deadline
    if early or benchmark.ledger.revealed or (deadline and now > deadline):
        return
    until = f"its deadline is {when(deadline)}" if deadline else "it has no deadline"
    raise fault(
        f"the benchmark still takes runs: {until}",
        "This cannot be undone once it is pushed. To do it all the same, add --early.",
        file=benchmark.settings_file,
    )
