"""Bringing `results/` up to date with the board, and doing no more than that."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from sealboard.board.keys import Key, missing_key
from sealboard.board.official import (
    OFFICIAL_FILE,
    DisplacedRun,
    OfficialList,
    OfficialRun,
    read_official,
)
from sealboard.board.renames import results_folder
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.sealing import WRONG_KEY
from sealboard.board.storage import sha256
from sealboard.errors import Problem, Report, SealboardError
from sealboard.progress import Advance, unwatched
from sealboard.results.invalid import InvalidRuns
from sealboard.results.standings import Entry, Standings, read_standings, standings_file
from sealboard.scoring.guard import InvalidRunError
from sealboard.scoring.scorer import Scorer, SplitScorer
from sealboard.scoring.standings import cache_key, make_entry, make_standings
from sealboard.scoring.store import ResultStore
from sealboard.scoring.suite import update_suite
from sealboard.stats.result import Result
from sealboard.words import plural

_CHUNKS_PER_JOB = 8
_RUNS_PER_JOB = 200  # For fewer, starting a process costs more than it saves.
_MOST_JOBS = 4  # Unless more are asked for: each process holds the references and a run.


@dataclass(frozen=True)
class Shard:
    """Part `index` of `count`, from 1. A run's shard depends on its name alone."""

    index: int = 1
    count: int = 1

    def holds(self, run: Run) -> bool:
        """Return whether a run is this shard's to score."""
        return int(sha256(run.folder), 16) % self.count == self.index - 1


@dataclass
class Tally:
    """What scoring did. The problems can be published."""

    scored: int = 0
    current: int = 0
    failed: int = 0
    invalid: int = 0
    """Runs that were found invalid before, and so were not read again."""
    waiting: int = 0
    """Runs that have no references yet, or that are another shard's."""
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class _ScoredRun:
    """A run that was scored, with its entries by split, or the problems that stopped that."""

    run: str
    entries: dict[str, Entry]
    problems: Sequence[Problem] = ()
    failures: Sequence[Problem] = ()
    """Where the task failed. Those Results are kept, so that it is not run again."""
    invalid: bool = False
    """Whether the problems are the run's own, and would come again."""


def score_board(
    board: Board,
    key: Key,
    *,
    slugs: Sequence[str] = (),
    jobs: int | None = 1,
    shard: Shard | None = None,
    again: bool = False,
    known: Mapping[Path, Result] = {},
    progress: Advance = unwatched,
) -> Tally:
    """Score what is out of date, or all `again`. One bad run or benchmark stops no other.

    `jobs` is a number of processes, -1 for one on each core, or None for as many as pay.
    `known` has Results that were made before their runs were merged, by their files' paths.
    """
    tally, report = Tally(), Report()
    named = {part.slug: part for slug in sorted(slugs) for part in board.parts(slug)}
    benchmarks = list(named.values()) or board.benchmarks(report)
    runs = {benchmark.slug: board.runs(benchmark.slug, report) for benchmark in benchmarks}
    secret = any(split.secret for benchmark in benchmarks for split in benchmark.scored_splits)
    if not key and (secret or any(run.sealed for some in runs.values() for run in some)):
        raise missing_key()
    for benchmark in benchmarks:
        with report.collecting():
            update = _Update(board, benchmark.slug, key, again=again, known=known)
            update.run(runs[benchmark.slug], shard or Shard(), jobs, tally, progress)
    suites = {benchmark.settings.suite for benchmark in benchmarks if benchmark.settings.suite}
    for slug in sorted(suites) if shard is None else ():
        with report.collecting():
            update_suite(board, board.suite(slug), key, again=again)
    tally.problems = list(dict.fromkeys([*report.errors, *tally.problems]))
    return tally


def count_outdated(board: Board, key: Key) -> int:
    """Return how many runs `score_board` would score."""
    report, count = Report(), 0
    for benchmark in board.benchmarks(report):
        with report.collecting():
            count += len(
                _Update(board, benchmark.slug, key).outdated(board.runs(benchmark.slug, report))
            )
    return count


class _Update:
    """The work on one benchmark."""

    def __init__(
        self,
        board: Board,
        slug: str,
        key: Key,
        *,
        again: bool = False,
        known: Mapping[Path, Result] = {},
    ) -> None:
        self.board, self.again, self.known = board, again, known
        self.scorer = Scorer(board.benchmark(slug), key)
        self.invalid = InvalidRuns(self.scorer.benchmark)
        self.stores = [ResultStore(split, board.keyring.recipients) for split in self.scorer.splits]

    def outdated(self, runs: Sequence[Run]) -> list[Run]:
        return [run for run in runs if self._lacking(run) and not self._is_invalid(run)]

    def run(
        self, runs: Sequence[Run], shard: Shard, jobs: int | None, tally: Tally, progress: Advance
    ) -> None:
        if not self.stores:
            tally.waiting += len(runs)
            return
        self._keep_official(runs)
        outdated = self.outdated(runs)
        mine = [run for run in outdated if shard.holds(run)]
        invalid = {run.id for run in runs if self._lacking(run) and self._is_invalid(run)}
        tally.invalid += len(invalid)
        tally.current += len(runs) - len(outdated) - len(invalid)
        tally.waiting += len(outdated) - len(mine)
        for store in self.stores if mine else ():
            _ = store.scorer.items  # References that cannot be read are no fault of any run.
        self.board.worktree.fetch([self.board.root / run.folder for run in mine])
        jobs = jobs or max(1, min(os.cpu_count() or 1, _MOST_JOBS, len(mine) // _RUNS_PER_JOB))
        done: dict[str, _ScoredRun] = {}
        for one in self._in_parallel(mine, jobs) if jobs != 1 else map(self.score, mine):
            done[one.run] = one
            progress(len(done), len(mine))
        for run in (run for run in mine if done[run.id].invalid):
            self.invalid.write(run, done[run.id].problems)
            invalid.add(run.id)
        failed = invalid | {one.run for one in done.values() if one.problems}
        told = [[*one.problems, *one.failures] for one in done.values()]
        tally.scored += told.count([])
        tally.failed += len(told) - told.count([])
        tally.problems += [problem for problems in told for problem in problems]
        # Standings compare all the runs, so they wait until no shard has work left.
        if len(mine) == len(outdated):
            self.invalid.prune(run for run in runs if run.id in invalid)
            scored = [run for run in runs if run.id not in failed]
            for store in self.stores:
                kind = store.scorer.split.kind
                fresh = {r.run: r.entries[kind] for r in done.values() if kind in r.entries}
                store.prune(scored)
                self._publish(store, scored, fresh)

    def score(self, run: Run) -> _ScoredRun:
        """Score a run on each split that lacks it, and keep the Results only if all went well."""
        try:
            valid = cache(partial(self.scorer.read, run))
            results = {
                store: self.known.get(store.path(run)) or store.scorer.score(valid())
                for store in self._lacking(run)
            }
            entries: dict[str, Entry] = {}
            for store, result in results.items():
                store.write(run, result)
                if (split := store.scorer.split).shown and not split.ladder:
                    entries[split.kind] = make_entry(self.scorer.benchmark, split, run, result)
        except SealboardError as error:
            locked = any(problem.code == WRONG_KEY for problem in error.problems)
            invalid = isinstance(error, InvalidRunError) and not locked
            invalid &= not isinstance(run, DisplacedRun)  # Its own files can be restored.
            return _ScoredRun(run.id, {}, error.problems, invalid=invalid)
        # A failure on a split that is not revealed would tell of its answers, so none is told.
        remedy = f"A key holder can read its output with `sealboard logs {run.benchmark}`."
        failures = [
            Problem(f"on {store.scorer.split.name}, {result.failure.what}", remedy, run.folder)
            for store, result in results.items()
            if result.failure and store.scorer.split.shown
            if store is self.stores[-1] or not self.scorer.benchmark.is_late(run)
        ]
        return _ScoredRun(run.id, entries, failures=failures)

    def _is_invalid(self, run: Run) -> bool:
        return not self.again and self.invalid.is_settled(run)

    def _lacking(self, run: Run) -> list[ResultStore]:
        again = self.again and not isinstance(run, DisplacedRun)  # Its Results are all there is.
        return [store for store in self.stores if again or not store.has(run)]

    def _keep_official(self, runs: Sequence[Run]) -> None:
        """Where a benchmark closed without a list of its official runs, keep one in the results."""
        benchmark, folder = self.scorer.benchmark, results_folder(self.scorer.benchmark)
        closed = benchmark.closed
        if closed and not read_official(closed, benchmark.root / benchmark.folder, folder):
            present = {benchmark.lasting_id(run): OfficialRun.of(run) for run in runs}
            listed = benchmark.official or OfficialList(closed=closed, runs=present)
            listed.write(folder / OFFICIAL_FILE)

    def _in_parallel(self, runs: Sequence[Run], jobs: int) -> Iterator[_ScoredRun]:
        import joblib

        count = min(len(runs), joblib.effective_n_jobs(jobs) * _CHUNKS_PER_JOB)
        board, slug, key = self.board, self.scorer.benchmark.slug, self.scorer.key
        work = joblib.delayed(_score_chunk)
        chunks = (
            work(board.root, board.trusted, slug, key, self.again, runs[start::count])
            for start in range(count)
        )
        for chunk in joblib.Parallel(n_jobs=jobs, return_as="generator")(chunks):
            yield from chunk

    def _publish(self, store: ResultStore, runs: Sequence[Run], fresh: dict[str, Entry]) -> None:
        scorer = store.scorer
        path = standings_file(scorer.benchmark, scorer.split)
        if not scorer.split.shown:
            path.unlink(missing_ok=True)
            return
        try:
            old = None if self.again else read_standings(scorer.benchmark, scorer.split)
        except SealboardError:
            old = None  # Standings are derived, so damaged ones are simply made again.
        if old and not old.made_by(scorer.signature):
            new = make_standings(store, runs, fresh)
            new.write(path)
            _log_moved_scores(scorer, old, new)
        elif fresh or old is None or old.basis != cache_key(scorer.benchmark, scorer.split, runs):
            make_standings(store, runs, fresh, old).write(path)


def _log_moved_scores(scorer: SplitScorer, old: Standings, new: Standings) -> None:
    """Tell the maintainer if an upgrade has changed what the site shows."""
    moved = [
        name
        for name, entry in old.entries.items()
        if name in new.withheld
        or (
            (now := new.entries.get(name))
            and now.digest == entry.digest
            and now.scores != entry.scores
        )
    ]
    if moved:
        benchmark = scorer.benchmark
        logging.getLogger("sealboard").warning(
            f"This version of the scorer changes what {benchmark.slug} shows of "
            f"{plural(len(moved), 'run')} on {scorer.split.name}, such as {moved[0]}. "
            + benchmark.task.changes.get(benchmark.task.version, "")
        )


def _score_chunk(
    root: Path, trusted: bool, slug: str, key: Key, again: bool, runs: Sequence[Run]
) -> list[_ScoredRun]:
    update = _Update(Board(root, trusted=trusted), slug, key, again=again)
    return [update.score(run) for run in runs]
