"""Testing a task against the interface."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sealboard.errors import Problem, Report, SealboardError
from sealboard.evaluation.evaluator import load_references, load_run, number_repeats, public_part
from sealboard.metrics.base import Metric, Values
from sealboard.reading.source import Source
from sealboard.tasks.base import AnyTask, Files, Items
from sealboard.tasks.own.functions import METRIC_FAILED
from sealboard.tasks.own.guarding import CrashError, guard
from sealboard.tasks.registry import StrPath, open_task

_RESAMPLES = 5
_DAMAGED_PLACES = 20
_MARK = "zq7x"
"""Put into a run, to see whether a message that may be published repeats it."""


def check_task(
    task: StrPath | AnyTask | type[AnyTask],
    run: object,
    references: Mapping[str, object],
    options: Mapping[str, object] | None = None,
) -> None:
    """Test a task against the interface, with a valid run and with damaged copies of it.

    It looks for crashes, values that change or leave their bounds, a reduce that depends on the
    order of the items, published answers, and messages that quote the run.

    Args:
        task: A task, its class, its name, or the path of a Python file that defines it.
        run: A path, a data frame, an array, a list or a dict. Keep it small: it is read many times.
        references: The same for each of the task's roles.
        options: Values for the task's options, by name.

    Raises:
        SealboardError: With a problem for each rule that the task breaks, or if the run or a
            reference is invalid.

    Example:
        >>> from sealboard.plugin import task
        >>> @task(bounds=(0, 1))
        ... def same(truth: str, prediction: str) -> float:
        ...     return truth == prediction
        >>> check_task(same, {"a": "x", "b": "x"}, {"reference": {"a": "x", "b": "y"}})
    """
    opened = open_task(task() if isinstance(task, type) else task, options)
    checked = guard(type(opened))(opened.settings)
    references = number_repeats(checked, references)
    checked.check_roles(list(references))
    files = load_run(checked, "run", run)
    checker = _Checker.of(checked, load_references(references))
    broken = [
        *checker.check_items(),
        *checker.check_scores(files),
        *checker.check_sample(),
        *checker.check_division(files),
        *checker.check_damaged_runs(files),
    ]
    if broken:
        raise SealboardError(*dict.fromkeys(broken))


@dataclass(frozen=True)
class _Checker:
    """A task with its references, which calls the task's methods as a board does."""

    task: AnyTask
    files: Files
    public_files: Files
    public: Any
    reference: Any
    items: Items

    @classmethod
    def of(cls, task: AnyTask, files: Files, public_files: Files | None = None) -> "_Checker":
        if public_files is None:
            public_files = public_part(task, files)
        reference = task.read_reference({**public_files, **files}, task.metrics)
        public = task.read_public(public_files)
        return cls(task, files, public_files, public, reference, task.items(reference))

    def read(self, files: Sequence[Source], report: Report | None = None) -> Any:
        report = report or Report()
        run = self.task.read_run(files, self.public, report)
        report.check()
        return run

    def values(self, run: Any) -> Mapping[str, Values]:
        outcome = self.task.score(run, self.reference, self.task.metrics)
        if failures := [note for note in outcome.notes if note.code == METRIC_FAILED]:
            raise SealboardError(*failures)
        return outcome.values

    def check_items(self) -> Iterator[Problem]:
        ids, labels = self.items.ids, [self.items.groups, *self.items.attributes.values()]
        if not len(ids) or len(set(ids)) < len(ids):
            yield Problem("the items' ids are missing or repeated", "Give each item its own.")
        if any(column is not None and len(column) != len(ids) for column in labels):
            yield Problem("groups or attributes do not fit the items", "Give one for each item.")
        secret = {role.name for role in self.task.roles if role.holds_answers}
        if not secret:
            yield Problem("no role holds answers", "Give the reference holds_answers=True.")
        answers = [file.data for role, file in self.files.items() if role in secret]
        if any(role in secret or file.data in answers for role, file in self.public_files.items()):
            yield Problem("derive_public publishes the answers", "Return only ids.")

    def check_scores(self, files: Sequence[Source]) -> Iterator[Problem]:
        run = self.read(files)
        first, again = self.values(run), self.values(run)
        afresh = _Checker.of(self.task, self.files)
        others = again, afresh.values(afresh.read(files))
        alone = self.task.score(run, self.reference, self.task.metrics).scores
        if self.task.metrics[0].name not in {**first, **alone}:
            yield Problem("score gives no values for the first metric", "Key them by its name.")
        for metric in self.task.metrics:
            if (values := first.get(metric.name)) is None:
                continue
            if not isinstance(values, np.ndarray) or values.shape[:1] != (len(self.items.ids),):
                what = f"{metric.name} does not have a value for each item"
                yield Problem(what, "Return an array with one value, or one row, for each.")
            elif not all(_same(values, o[metric.name]) for o in others):
                what = f"{metric.name} differs from one scoring to the next"
                yield Problem(what, "Keep no state, and use no chance.")
            else:
                yield from _check_reduce(metric, values)

    def check_sample(self) -> Iterator[Problem]:
        if sample := self.task.sample_run(self.public):
            try:
                self.values(self.read(sample))
            except SealboardError as error:
                yield Problem("the sample run cannot be scored", str(error.problems[0]))

    def check_division(self, files: Sequence[Source]) -> Iterator[Problem]:
        """A run is read once and scored on each split, so it may have more items than one."""
        try:
            parts = self.task.divide({**self.public_files, **self.files}, 0.5, _seeded_rng())
        except CrashError as error:
            yield from error.problems
            return
        except SealboardError:
            return  # Not every task can divide, nor every reference be divided.
        checkers = [_Checker.of(self.task, part, self.public_files) for part in parts]
        for checker in checkers:
            checker.values(self.read(files))
        if {key for checker in checkers for key in checker.items.ids} - set(self.items.ids):
            yield Problem("divide makes up items", "Give each part some of the whole's items.")

    def check_damaged_runs(self, files: Sequence[Source]) -> Iterator[Problem]:
        for damaged in _damaged(files):
            report, run = Report(), None
            try:
                run = self.read(damaged, report)
            except CrashError as error:
                yield Problem("a damaged run makes read_run crash", error.problems[0].what)
            except SealboardError as error:
                report.errors += error.problems
            else:
                try:
                    self.values(run)
                except SealboardError as error:
                    what = "score fails on a run that read_run accepts"
                    yield Problem(what, str(error.problems[0].redacted()))
            if any(_MARK in p.what + p.remedy for p in (*report.errors, *report.warnings)):
                what = "a message quotes the run, though it may be published"
                yield Problem(what, "Put content in `examples`, never in `what` or `remedy`.")


def _same(one: Values, other: Values) -> bool:
    return np.array_equal(one, other, equal_nan=one.dtype != object)


def _check_reduce(metric: Metric, values: Values) -> Iterator[Problem]:
    score, (low, high) = metric.reduce(values.copy()), metric.bounds
    if not (math.isnan(score) or low - 1e-9 <= score <= high + 1e-9):
        yield Problem(f"{metric.name} is out of its bounds", "Correct the metric or its bounds.")
    if not np.isclose(metric.reduce(values[::-1].copy()), score, equal_nan=True):
        yield Problem(f"{metric.name} depends on the order of the items", "Reduce them as a set.")
    counts = _seeded_rng().integers(1, 4, (_RESAMPLES, len(values)))
    slow = [metric.reduce(np.repeat(values, row, axis=0)) for row in counts]
    if not np.allclose(metric.reduce_many(values, counts.astype(np.float64)), slow, equal_nan=True):
        what = f"reduce_weighted and reduce disagree for {metric.name}"
        yield Problem(what, "A weight of 2 must count as the item twice.")


def _damaged(files: Sequence[Source]) -> Iterator[list[Source]]:
    """Yield the run with one file emptied, cut short, or with something put into it."""
    rng = _seeded_rng()
    for index, file in enumerate(files):
        data = file.data
        versions = [b"", rng.bytes(64), f"{_MARK}\n".encode()]
        for at in rng.integers(0, len(data) + 1, _DAMAGED_PLACES):
            head, tail = data[:at], data[at:]
            versions += [head, head + _MARK.encode() + tail, head + rng.bytes(1) + tail[1:]]
        for version in versions:
            yield [*files[:index], replace(file, data=version), *files[index + 1 :]]


def _seeded_rng() -> np.random.Generator:
    return np.random.default_rng(0)
