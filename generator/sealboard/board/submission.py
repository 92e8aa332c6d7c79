"""Validating, sealing, writing and opening runs."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from sealboard.board.anonymous import hide_details
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.names import check_name
from sealboard.board.renames import benchmark_names, team_names
from sealboard.board.repository import Board
from sealboard.board.rules import check_details
from sealboard.board.run import RUN_FILE, SEALED_RUN, Run, RunSettings
from sealboard.board.sealing import Content, Label, check_sealed, seal, unseal
from sealboard.board.storage import is_litter, sha256, write_file, write_folder
from sealboard.errors import Problem, Report, fault
from sealboard.reading.files import unpack
from sealboard.reading.source import MIB, Source


@dataclass(frozen=True)
class OpenedRun:
    """A run's files, unpacked. `may_open` is its owner's consent to publish them on retirement."""

    files: Sequence[Source] = field(repr=False)
    may_open: bool = True
    named: bool = False
    """Whether even the name of a lone file can decide its score."""
    readers: Sequence[str] = ()
    """The team's keys that it was sealed to."""

    @property
    def content_digest(self) -> str:
        """Return a digest of the plain files, which sealing again does not change. Keep it secret.

        Among several files names count, as they decide which one is scored: a team could
        otherwise have each scored in turn for one attempt.
        """
        if len(self.files) == 1 and not self.named:
            return sha256(sha256(self.files[0].data))
        return sha256(*sorted(sha256(file.name, sha256(file.data)) for file in self.files))


def validate(benchmark: Benchmark, files: Sequence[Source]) -> tuple[Any, list[Problem]]:
    """Return a run as its task reads it, and any warnings. This uses public files only."""
    report = Report()
    benchmark.task.note_encodings(files, report)
    parsed = benchmark.task.read_run(files, benchmark.public, report)
    report.check()
    return parsed, report.warnings


def prepare_run(
    board: Board,
    slug: str,
    team: str,
    name: str,
    files: Sequence[Source],
    settings: RunSettings,
    readers: Sequence[str] = (),
) -> tuple[Run, list[Problem]]:
    """Validate a run and its details, and return it ready to store, with any warnings.

    It is sealed to the key holders and to `readers`, which are the team's keys.
    """
    benchmark, report = board.benchmark(slug), Report()
    run = Run(slug, check_name(team, "team"), check_name(name, "run"), settings, {})
    run = prepare_details(board, run, readers, report)
    with report.collecting():
        report.warnings += validate(benchmark, files)[1]
    report.check()
    stored = {stored_name(file): file.data for file in files}
    if benchmark.sealing != "plain" or run.settings.private:
        consent = "open" if benchmark.sealing == "sealed-until-retired" else "keep sealed"
        content = Content(stored, {"on-retirement": consent})
        sealed = seal(run_label(run), content, board.keyring.recipients, readers=readers)
        stored = {SEALED_RUN: sealed}
    run = replace(run, stored=stored)
    check_stored(benchmark, run)
    return run, report.warnings


def prepare_details(board: Board, run: Run, readers: Sequence[str], report: Report) -> Run:
    """Check a run's details as its team gives them, and seal them if it is to be anonymous."""
    benchmark = board.benchmark_or_suite(run.benchmark)
    named = replace(run, settings=run.settings.model_copy(update={"anonymous": False}))
    check_details(named, benchmark.settings.fields, benchmark.settings.rules, report)
    if run.settings.anonymous:
        return hide_details(benchmark, run, board.keyring.recipients, readers)
    return run


def check_stored(benchmark: Benchmark, run: Run) -> None:
    """Refuse a run whose stored files are too large, or are not what the benchmark takes."""
    limit = benchmark.limits.sealed_bytes
    for name in run.stored:
        if len(run.stored[name]) > limit:
            raise fault(
                f"the stored file is over the limit of {limit // MIB} MiB",
                "Make the run smaller, with fewer rows or fewer digits.",
                file=f"{run.folder}/{name}",
            )
    if run.sealed:
        check_sealed(run.stored[SEALED_RUN], file=f"{run.folder}/{SEALED_RUN}")
    elif run.settings.private:
        remedy = "Write it with `sealboard submit`. What has been pushed to GitHub stays public."
        raise fault("a private run must be sealed, and this one is plain", remedy, file=run.folder)
    elif benchmark.settings.runs != "plain" and not benchmark.ledger.retired:
        raise fault(
            "this benchmark takes sealed runs, and this one is plain",
            "Write it with `sealboard submit`. What has been pushed to GitHub stays public.",
            file=run.folder,
        )


def open_run(benchmark: Benchmark, run: Run, key: Key) -> OpenedRun:
    """Return a stored run's files. Only a sealed run needs the key."""
    limits, named = benchmark.limits, benchmark.has_program
    if run.sealed:
        file = f"{run.folder}/{SEALED_RUN}"
        names = product(benchmark_names(benchmark), team_names(benchmark, run.team))
        former = [replace(run_label(run), benchmark=slug, team=team) for slug, team in names]
        data = run.stored[SEALED_RUN]
        content = unseal(data, run_label(run), key, file=file, limits=limits, former=former)
        files = [Source(name, data, limits) for name, data in content.files.items()]
        if content.notes.get("files") == "as chosen":
            files = _as_submitted(benchmark, files)
        return OpenedRun(
            files, content.notes.get("on-retirement") == "open", named, content.readers
        )
    if named:
        return OpenedRun([Source(name, data) for name, data in run.stored.items()], named=True)
    files = []
    for name, data in run.stored.items():
        room = limits.run_bytes - sum(len(file.data) for file in files)
        unpacked = unpack(name, data, replace(limits, run_bytes=room))
        if [file.data for file in unpacked] == [data]:  # Unpacking drops the folder from a name.
            unpacked = [Source(name, data)]
        files += [replace(file, limits=limits) for file in unpacked]
    return OpenedRun(files)


def _as_submitted(benchmark: Benchmark, chosen: Sequence[Source]) -> list[Source]:
    """Return what `submit` makes of files that a browser has sealed without unpacking them."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        for file in chosen:
            write_file(folder / file.name, file.data, any_size=True)
        path = folder / chosen[0].name if len(chosen) == 1 else folder
        files = benchmark.task.load_run(path, benchmark.limits)
    return [replace(file, name=stored_name(file)) for file in files]


def plain_run(benchmark: Benchmark, run: Run, opened: OpenedRun) -> Run:
    """Return a sealed run in plain files, unless they would not be the same run.

    A team can seal anything, such as files that git or the board would take for their own.
    """
    plain = replace(run, stored={stored_name(file): file.data for file in opened.files})
    check_stored(benchmark, plain)
    parts = (part for name in plain.stored for part in name.split("/"))
    taken = any(is_litter(part) or part.lower() == RUN_FILE for part in parts)
    if taken or open_run(benchmark, plain, Key()).content_digest != opened.content_digest:
        raise fault("the run cannot be stored as plain files", "Keep it sealed.", file=run.folder)
    return plain


def write_run(board: Board, run: Run) -> None:
    """Put a run into the board, in place of any run of its name."""
    write_folder(board.root / run.folder, run.files())


def write_details(board: Board, run: Run) -> None:
    """Replace a run's `run.yml`, and leave its files."""
    write_file(board.root / run.folder / RUN_FILE, run.settings.dump(), durable=True)


def remove_run(board: Board, run: Run) -> None:
    """Take a run out of the board."""
    if (board.root / run.folder).exists():  # An official run is still known once it is gone.
        shutil.rmtree(board.root / run.folder)


def run_label(run: Run) -> Label:
    """Return the label that a run's sealed file must carry."""
    return Label("run", run.benchmark, run.team, run.name)


def stored_name(file: Source) -> str:
    """Return a file's name in the run's folder, where hidden files and `run.yml` are not data."""
    name = file.name.replace("\\", "/").lstrip("./")
    return f"data-{name}" if name.lower() in (RUN_FILE, SEALED_RUN, "") else name
