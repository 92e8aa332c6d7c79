"""Results as files in `results/`, sealed unless both the run and the answers are public.

A file's name holds digests of all that went into it, so a file that exists is up to date. Its size
is the same for every run of a split, so it tells nothing of a run or its scores.
"""

import io
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.renames import first_name, first_slug, results_folder
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX, Content, Label, decrypt, encrypt, pack, unpack
from sealboard.board.storage import sha256, write_file
from sealboard.errors import Problem, SealboardError
from sealboard.results.attempts import Attempt, History
from sealboard.results.standings import resampled_metrics, smallest_group
from sealboard.scoring.guard import ScorerError
from sealboard.scoring.scorer import SplitScorer, read_run
from sealboard.stats.resampling import RESAMPLES
from sealboard.stats.result import Group, Result, ResultMaker

FORMAT = 2
"""Format 1 had no Results. It kept each run's per-item values, in the folder `items`."""

_FIGURES, _RESAMPLES, _FAILURE = "result.json", "resamples.npy", "failure.txt"
_KEPT_IN_MEMORY = 256


class ResultPaths:
    """Where the Results of one split's runs belong, and which are there. This needs no key."""

    def __init__(self, benchmark: Benchmark, split: Split) -> None:
        results = results_folder(benchmark)
        self.folder = results / "scores" / split.kind
        self._format_1 = results / "items" / split.kind
        self._benchmark, self._split = benchmark, split
        self._worktree, self._secret = benchmark.worktree, split.secret
        settings = [
            benchmark.signature(split, versions=False),
            [metric.name for metric in benchmark.metrics],
            resampled_metrics(benchmark, split),
            smallest_group(benchmark, split),
            astuple(benchmark.limits),  # They decide which runs are valid.
        ]
        self._settings = sha256(json.dumps(settings))

    @cached_property
    def _software(self) -> str:
        """Return a digest of the versions. A scoring program's are known once it is installed."""
        return sha256(self._benchmark.signature(self._split))[:6]

    @cached_property
    def present(self) -> set[str]:
        """Return the paths in `folder` of all the Results that are there."""
        return self._worktree.files(self.folder)

    def name(self, run: Run) -> str:
        """Return the path in `folder` of a run's up-to-date Result."""
        suffix = SUFFIX if run.sealed or self._secret else ".zip"
        return f"{self._id(run)}.{self._inputs(run)}-{self._software}{suffix}"

    def path(self, run: Run) -> Path:
        """Return the file of a run's up-to-date Result."""
        return self.folder / self.name(run)

    def has(self, run: Run) -> bool:
        """Return whether a run has an up-to-date Result."""
        return self.name(run) in self.present

    def scored_by_other_software(self, runs: Iterable[Run]) -> set[str]:
        """Return the runs that another version of the task, a library or the format has scored."""
        return self.scored_by_any_software(run for run in runs if not self.has(run))

    def scored_by_any_software(self, runs: Iterable[Run]) -> set[str]:
        """Return the runs that have been scored as they are, whatever the versions."""
        current = {name.rpartition("-")[0] for name in self.present}
        format_1 = {
            name.removesuffix(".age").rsplit(".", 2)[0]
            for name in self._worktree.files(self._format_1)
        }
        return {
            run.id
            for run in runs
            if self._id(run) in format_1 or f"{self._id(run)}.{self._inputs(run)}" in current
        }

    def prune(self, keep: Iterable[Run]) -> None:
        """Delete the Results of runs that have changed or gone, and what format 1 stored."""
        stale = self._worktree.files(self.folder) - set(map(self.name, keep))
        self._worktree.delete([self.folder / name for name in stale])
        if values := self._worktree.files(self._format_1):
            self._worktree.delete([self._format_1 / name for name in values])
            shutil.rmtree(self._format_1, ignore_errors=True)
            if not self._worktree.files(self._format_1.parent):
                shutil.rmtree(self._format_1.parent, ignore_errors=True)

    def _id(self, run: Run) -> str:
        return f"{first_name(self._benchmark, run.team)}/{run.name}"

    def _inputs(self, run: Run) -> str:
        return sha256(self._settings, run.digest)[:16]


class ResultStore(ResultPaths):
    """The Results of one split's runs."""

    def __init__(self, scorer: SplitScorer, recipients: Sequence[str]) -> None:
        super().__init__(scorer.benchmark, scorer.split)
        self.scorer, self.recipients = scorer, recipients
        self._open = lru_cache(_KEPT_IN_MEMORY)(self._open_file)

    def write(self, run: Run, result: Result) -> None:
        """Keep a run's Result."""
        write_result(self.path(run), self._label(run), result, self.scorer, self.recipients)

    def write_attempt(self, team: str, number: int, result: Result, *, published: bool) -> None:
        """Keep a Result beside its attempt, as its run may never be merged.

        A publication has its own, as the references can have changed since the private attempt.
        """
        path, label = attempt_place(self.scorer.benchmark, team, number, published=published)
        write_result(path, label, result, self.scorer, self.recipients)

    def read_attempt(self, attempt: Attempt) -> Result:
        """Return the Result that is kept beside an attempt."""
        path, label = attempt_place(self.scorer.benchmark, attempt.team, attempt.number)
        self._worktree.fetch([path])
        return decode(open_file(path, label, self.scorer))

    def read_attempts(self, attempts: Sequence[Attempt]) -> dict[int, Result]:
        """Return the Results beside some of a team's attempts, by number, with one download."""
        places = (attempt_place(self.scorer.benchmark, a.team, a.number) for a in attempts)
        self._worktree.fetch([path for path, _ in places])
        return {attempt.number: self.read_attempt(attempt) for attempt in attempts}

    def read(self, run: Run) -> Result:
        """Return a run's Result as it is stored."""
        return self._open(self.name(run), self._label(run))

    def results(self, runs: Sequence[Run]) -> Iterator[tuple[Run, Result]]:
        """Yield each run with its Result. One that is missing or does not open is made again."""
        self._worktree.fetch([self.path(run) for run in runs])
        for run in runs:
            try:
                result = self.read(run)
            except ScorerError:
                result = self.scorer.score(read_run(self.scorer.benchmark, run, self.scorer.key))
                self.write(run, result)
            yield run, result

    def _open_file(self, name: str, label: Label) -> Result:
        return decode(open_file(self.folder / name, label, self.scorer))

    def _label(self, run: Run) -> Label:
        version = f"{self._inputs(run)}-{self._software}"
        slug, team = first_slug(self._benchmark), first_name(self._benchmark, run.team)
        return Label("result", slug, team, run.name, self.scorer.split.kind, version)


def attempt_place(
    benchmark: Benchmark, team: str, number: int, *, published: bool = False
) -> tuple[Path, Label]:
    """Return the file and the label of the Result beside an attempt, or beside its publication."""
    slug, name, history = first_slug(benchmark), first_name(benchmark, team), History(benchmark)
    kind = "publication" if published else "attempt"
    record = (history.publication_file if published else history.attempt_file)(team, number)
    return record.with_suffix(SUFFIX), Label(kind, slug, name, split="live", version=str(number))


def write_result(
    path: Path, label: Label, result: Result, scorer: SplitScorer, recipients: Sequence[str]
) -> None:
    """Write a Result, sealed if the path's suffix says so."""
    result_maker, undefined = scorer.result_maker, np.full(RESAMPLES, np.nan)
    rows = [result.resamples.get(name, undefined) for name in result_maker.resampled]
    resamples = io.BytesIO()
    np.save(resamples, np.array(rows, "<f8").reshape(-1, RESAMPLES), allow_pickle=False)
    figures = {
        "items": result.items,
        "units": result.units,
        "scores": result.scores,
        "rows": {
            name: i for i, name in enumerate(result_maker.resampled) if name in result.resamples
        },
        "breakdowns": result.breakdowns,
    }
    # The size must not tell whether the task failed.
    failure = f"{result.failure.what}\n{result.failure.output}" if result.failure else ""
    room = scorer.benchmark.task.failure_bytes
    files = {
        _FIGURES: json.dumps(figures).encode().ljust(_padded_size(result_maker)),
        _RESAMPLES: resamples.getvalue(),
        _FAILURE: failure.encode(errors="replace")[:room].ljust(room),
    }
    notes = {
        "result": str(FORMAT),
        "signature": result.signature,
        "fingerprint": result.fingerprint,
    }
    archive = pack(label, Content(files, notes), compress=False)
    write_file(path, encrypt(archive, recipients) if path.name.endswith(SUFFIX) else archive)


def open_file(path: Path, label: Label, scorer: SplitScorer) -> Content:
    """Return the content of a file in `results/`, if it is what the label says."""
    try:
        data = path.read_bytes()
        archive = decrypt(data, scorer.key, file=str(path)) if path.name.endswith(SUFFIX) else data
        return unpack(archive, label, file=str(path))
    except FileNotFoundError:
        remedy = "Restore it from the history of the results branch."
        raise ScorerError(Problem("this file is missing", remedy, str(path))) from None
    except SealboardError as error:
        raise ScorerError(*error.redacted().problems) from None


def decode(content: Content) -> Result:
    """Return the Result that `write_result` wrote."""
    if content.notes.get("result") != str(FORMAT):
        raise ScorerError(Problem("a newer sealboard stored this Result", "Upgrade sealboard."))
    figures = json.loads(content.files[_FIGURES])
    resamples = np.load(io.BytesIO(content.files[_RESAMPLES]), allow_pickle=False)
    failure = content.files.get(_FAILURE, b"").decode(errors="replace").rstrip()
    what, _, output = failure.partition("\n")
    return Result(
        signature=content.notes["signature"],
        items=figures["items"],
        units=figures["units"],
        scores=figures["scores"],
        resamples={name: resamples[row] for name, row in figures["rows"].items()},
        breakdowns={
            attribute: {label: Group(*group) for label, group in groups.items()}
            for attribute, groups in figures["breakdowns"].items()
        },
        fingerprint=content.notes["fingerprint"],
        failure=Problem(what, output=output) if what else None,
    )


@lru_cache(maxsize=8)
def _padded_size(result_maker: ResultMaker) -> int:
    """Return a size that any run's figures fit in.

    It is a power of two, so that it says next to nothing of which labels a secret split has.
    """
    scores = sum(len(metric.name) + 32 for metric in result_maker.metrics)
    groups = (
        len(json.dumps([attribute, label])) + 32 + scores
        for attribute, breakdown in result_maker.breakdowns.items()
        for label in breakdown.labels
    )
    least = 8192 if result_maker.breakdowns else 1024
    return max(least, 1 << (256 + 2 * scores + sum(groups)).bit_length())
