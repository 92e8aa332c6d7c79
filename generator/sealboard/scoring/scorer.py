"""Runs and references to Results. This is where secrets meet task code."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.keys import Key
from sealboard.board.membership import intruders
from sealboard.board.references import open_references
from sealboard.board.renames import first_name
from sealboard.board.run import Run
from sealboard.board.submission import open_run, validate
from sealboard.errors import Problem, RunFailedError, SealboardError
from sealboard.results.standings import resampled_metrics, smallest_group
from sealboard.scoring.guard import InvalidRunError, ScorerError, guarded
from sealboard.stats.resampling import Estimate, Resampler
from sealboard.stats.result import Result, ResultMaker
from sealboard.tasks.base import Items
from sealboard.tasks.own.guarding import CrashError
from sealboard.tasks.program.sandbox import SetupError

# A message may name a sealed run's file by one of these. Any other suffix could be a secret.
_COMMON_SUFFIXES = frozenset(
    {".csv", ".evidence", ".json", ".jsonl", ".label", ".npy", ".npz", ".parquet", ".tsv", ".txt"}
)
_FOR_LADDER = "The Ladder needs them, even with intervals off."


@dataclass(frozen=True)
class ValidRun:
    """A run as its task has read it. The warnings can be published."""

    run: Run
    parsed: Any = field(repr=False)
    content_digest: str = field(repr=False)
    warnings: Sequence[Problem]
    readers: Sequence[str] = ()
    """The team's keys that it was sealed to."""


class SplitScorer:
    """One split's references, opened at once and prepared when they are first needed."""

    def __init__(self, benchmark: Benchmark, split: Split, key: Key) -> None:
        self.benchmark, self.split, self.key = benchmark, split, key
        self.signature = benchmark.signature(split)
        try:
            benchmark.task.check_installed(benchmark.metrics)
            self._references = open_references(benchmark, split.kind, split.reference, key)
            first = split.versions[0]
            opened = self._references if first == split.reference else None
            self._first_salt = (opened or open_references(benchmark, split.kind, first, key)).salt
        except SealboardError as error:
            raise ScorerError(*error.redacted().problems) from None

    @cached_property
    def _prepared(self) -> tuple[Any, Items]:
        benchmark = self.benchmark
        files = {**benchmark.public_files, **self._references.files}
        with guarded(f"reading the {self.split.name} references", file=benchmark.folder):
            try:
                reference = benchmark.task.read_reference(files, benchmark.metrics)
            except SealboardError:  # Even its lines and counts would tell of the answers.
                what = f"reading the {self.split.name} references failed: the task refuses them"
                remedy = "Undo the change to the task, its options or the public files."
                raise ScorerError(Problem(what, remedy, benchmark.folder)) from None
            items = benchmark.task.items(reference)
            if self.split.kind == "live" and intruders(benchmark, self.key):
                what = "the live split has gained items of the final one, so it is not scored"
                remedy = "Repeat the last `sealboard benchmark update` with the key."
                raise ScorerError(Problem(what, remedy, benchmark.folder))
        # Labels from an item list that was sealed, rather than made public, are not ours to show.
        if self.split.secret and benchmark.public_files.keys() & self._references.files.keys():
            items = replace(items, attributes={})
        return reference, items

    @property
    def items(self) -> Items:
        """Return the split's items. On a secret split their ids are secret."""
        return self._prepared[1]

    @cached_property
    def result_maker(self) -> ResultMaker:
        """Return the maker of the split's Results, whose resamples the salt seeds."""
        benchmark, items = self.benchmark, self.items
        return ResultMaker(
            self.signature,
            benchmark.metrics,
            Resampler(bytes.fromhex(self._references.salt), len(items.ids), items.groups),
            items.attributes,
            resampled=resampled_metrics(benchmark, self.split),
            smallest_group=smallest_group(benchmark, self.split),
        )

    def score(self, valid: ValidRun) -> Result:
        """Return a run's Result. If the task fails on the run, that has a `failure` and no scores.

        A crash is the board's fault, and is raised: it must not be stored as the run's Result.
        """
        reference, result_maker, benchmark = self._prepared[0], self.result_maker, self.benchmark
        estimates, failure = [], None
        with guarded("scoring the run", file=valid.run.folder):
            try:
                outcome = benchmark.task.score(valid.parsed, reference, benchmark.metrics)
                estimates = result_maker.estimate(outcome.values, outcome.scores)
            except RunFailedError as error:
                failure = error.problems[0]
            except SetupError as error:
                raise ScorerError(*error.placed(benchmark.folder).problems) from None
        return replace(self._resample(estimates, self.fingerprint(valid)), failure=failure)

    def result_of(self, values: Mapping[str, Any], fingerprint: str) -> Result:
        """Return the Result of per-item values."""
        result_maker = self.result_maker
        with guarded("reducing the scores", file=self.benchmark.folder):
            estimates = result_maker.estimate(values, {})
        return self._resample(estimates, fingerprint)

    def _resample(self, estimates: Sequence[Estimate], fingerprint: str) -> Result:
        benchmark = self.benchmark
        remedy = f"To do without intervals, set `intervals: false` in {benchmark.settings_file}."
        self.result_maker.announce(remedy if benchmark.settings.intervals else _FOR_LADDER)
        with guarded("resampling the scores", file=benchmark.folder):
            return self.result_maker.result(estimates, fingerprint)

    def fingerprint(self, valid: ValidRun, team: str = "") -> str:
        """Return a keyed digest of a run's content, and of its own team or another `team`.

        Its key is the salt of the first version, so it stays the same through corrections.
        """
        message = (
            f"{first_name(self.benchmark, team or valid.run.team)}\n{valid.content_digest}".encode()
        )
        return hmac.digest(bytes.fromhex(self._first_salt), message, "sha256").hex()[:32]


class Scorer:
    """A benchmark with the references of all its splits open, or of some.

    Its errors are all safe to publish.
    """

    def __init__(
        self, benchmark: Benchmark, key: Key, splits: Sequence[Split] | None = None
    ) -> None:
        self.benchmark, self.key = benchmark, key
        chosen = benchmark.scored_splits if splits is None else splits
        self.splits = [SplitScorer(benchmark, split, key) for split in chosen]

    def read(self, run: Run) -> ValidRun:
        """Open and validate a run, with public files only."""
        return read_run(self.benchmark, run, self.key)


def read_run(benchmark: Benchmark, run: Run, key: Key) -> ValidRun:
    """Open and validate a run. Its errors and warnings are safe to publish."""
    try:
        _ = benchmark.public
    except SealboardError as error:
        raise ScorerError(*error.problems) from None
    benchmark.worktree.fetch([benchmark.root / run.folder])
    with guarded("reading the run", file=run.folder):
        try:
            opened = open_run(benchmark, run, key)
            parsed, warnings = validate(benchmark, opened.files)
        except CrashError:  # The task's code is at fault, and the run may well be valid.
            raise
        except SealboardError as error:
            raise InvalidRunError(*(_publishable(run, p) for p in error.problems)) from None
    warnings = [_publishable(run, problem) for problem in warnings]
    return ValidRun(run, parsed, opened.content_digest, warnings, opened.readers)


def _publishable(run: Run, problem: Problem) -> Problem:
    """Place a problem in the run's folder. Of a sealed file, even the name is left out."""
    if problem.file.startswith(f"{run.folder}/"):
        return problem.redacted() if run.sealed else problem
    if not run.sealed:
        return replace(problem, file=f"{run.folder}/{problem.file}".rstrip("/"))
    suffix = PurePosixPath(problem.file).suffix.lower()
    told = suffix in _COMMON_SUFFIXES
    return replace(problem.redacted(), file=f"{run.folder}/*{suffix}" if told else run.folder)
