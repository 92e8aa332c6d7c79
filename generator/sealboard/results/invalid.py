"""Runs on main that are no longer valid, as after a correction of the public files.

Validation uses public files only, and these records quote nothing of a run, so they are public.
"""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path

from sealboard._version import version
from sealboard.board.benchmark import Benchmark
from sealboard.board.records import Record
from sealboard.board.renames import first_name, results_folder
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.errors import Problem, SealboardError

_MOST_REASONS = 10


class Invalid(Record):
    """Why `score` could not read a run."""

    basis: str
    """A digest of the run, and of the files and settings that it was checked against."""
    software: str
    """A digest of the versions that checked it. Others might be able to read it."""
    reasons: list[str]


class InvalidRuns:
    """One benchmark's records of invalid runs."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark
        self._folder = results_folder(benchmark) / "invalid"

    def reasons(self, run: Run) -> list[str]:
        """Return why a run is invalid as it is now, or nothing if that is not known."""
        record = self._read(run)
        return record.reasons if record else []

    def is_settled(self, run: Run) -> bool:
        """Return whether reading a run again would only fail in the same way."""
        record = self._read(run)
        return record is not None and record.software == self._software

    def write(self, run: Run, problems: Sequence[Problem]) -> None:
        """Record why a run is invalid. The problems must be fit to publish."""
        reasons = [
            str(replace(p.redacted(), file=p.file.removeprefix(run.folder).lstrip("/")))
            for p in problems[:_MOST_REASONS]
        ]
        record = Invalid(basis=self._basis(run), software=self._software, reasons=reasons)
        record.write(self._path(run))

    def prune(self, keep: Iterable[Run]) -> None:
        """Delete the records of all other runs."""
        worktree = self._benchmark.worktree
        present = {self._folder / name for name in worktree.files(self._folder)}
        worktree.delete(sorted(present - set(map(self._path, keep))))

    def _read(self, run: Run) -> Invalid | None:
        if not (path := self._path(run)).is_file():
            return None
        try:
            record = Invalid.read(path)
        except SealboardError:
            return None  # It is derived, so a damaged one is simply made again.
        return record if record.basis == self._basis(run) else None

    def _path(self, run: Run) -> Path:
        return self._folder / first_name(self._benchmark, run.team) / f"{run.name}.json"

    def _basis(self, run: Run) -> str:
        limits = str(astuple(self._benchmark.limits))
        return sha256(run.digest, limits, *self._signatures(versions=False))[:16]

    @cached_property
    def _software(self) -> str:
        return sha256(version(), *self._signatures(versions=True))[:16]

    def _signatures(self, *, versions: bool) -> list[str]:
        benchmark = self._benchmark
        return [benchmark.signature(split, versions=versions) for split in benchmark.scored_splits]
