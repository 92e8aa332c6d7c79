"""Scoring runs against references that one holds, with no board."""

import hashlib
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sealboard.errors import Problem, Report, SealboardError
from sealboard.metrics.base import Metric, Values, mean
from sealboard.progress import Advance, unwatched
from sealboard.reading.files import load_one
from sealboard.reading.memory import as_source
from sealboard.reading.source import Source
from sealboard.reading.trees import load_tree
from sealboard.stats.resampling import Estimate, Resampler
from sealboard.stats.result import Result, ResultMaker
from sealboard.tasks.base import AnyTask, Files, Items, Outcome
from sealboard.tasks.program import Program
from sealboard.tasks.registry import StrPath, open_task
from sealboard.tasks.signature import signature

if TYPE_CHECKING:
    import pandas as pd


_SHORT_DIGEST = 12
_EXTENSIONS = re.compile(r"(?i)(\.[a-z][a-z0-9]{0,7})?(\.tar)?(\.(gz|bz2|xz|zip))?\Z")


@dataclass(frozen=True)
class Evaluation:
    """One run's scores, unrounded. A score or a value that is undefined is None.

    Attributes:
        run: The name of the run's file without extensions, or `run` for data in memory.
        scores: The score on each metric.
        signature: All that the scores depend on. Compare only scores with equal signatures.
        warnings: What was amiss, such as missing ids. Nothing is printed, so read these.

    Example:
        >>> result = evaluate("regression", {"a": 1, "b": 5}, {"reference": {"a": 1, "b": 2}})
        >>> result.scores["mae"]
        1.5
        >>> result.items["b"]["mae"]
        3.0
    """

    run: str
    scores: dict[str, float | None]
    signature: str
    warnings: list[str]
    _items: Items = field(repr=False, compare=False)
    _outcome: Outcome = field(repr=False, compare=False)
    _metrics: Sequence[Metric] = field(repr=False, compare=False)

    @cached_property
    def items(self) -> dict[str, dict[str, Any]]:
        """Each item's value for each metric, and what else the task tells of it, by item id."""
        return item_table(self._items, self._outcome, self._metrics)

    def to_frame(self) -> "pd.DataFrame":
        """Return `items` as a data frame, indexed by id."""
        import pandas as pd

        return pd.DataFrame(list(self.items.values()), index=pd.Index(list(self.items), name="id"))


def evaluate(
    task: StrPath | AnyTask,
    run: object,
    references: Mapping[str, object],
    options: Mapping[str, object] | None = None,
    metrics: Sequence[str] | None = None,
) -> Evaluation:
    """Score one run against references that you hold, with the same code as a board.

    Args:
        task: A task's name, as `sealboard tasks` lists them, or the path of a Python file that
            defines one. That file is run.
        run: The path of a file, a folder or an archive, or else a data frame, a series, an array,
            a list or a dict. A string is always a path.
        references: The same for each of the task's roles, such as `{"reference": "truth.csv"}`.
            A role that may repeat takes a list of them, such as `["a.txt", "b.txt"]`.
        options: The task's options, such as `{"strict": True}`.
        metrics: The names of the metrics to score, in place of the task's usual ones.

    Raises:
        SealboardError: The input is not valid. It has a problem for each fault, with its place
            and its remedy.

    Example:
        >>> truth = {"a": "cat", "b": "dog", "c": "dog", "d": "cat"}
        >>> run = {"a": "cat", "b": "dog", "c": "dog", "d": "dog"}
        >>> evaluate("classification", run, {"reference": truth}, metrics=["accuracy"]).scores
        {'accuracy': 0.75}
    """
    evaluator = Evaluator(open_task(task, options), references, metrics, first_run=run)
    name = run_names([Path(run)])[0] if isinstance(run, str | os.PathLike) else "run"
    return evaluator.evaluation(evaluator.score(name, run))


@dataclass(frozen=True)
class ScoredRun:
    """A run's per-item values, and the scores that they reduce to. NaN means undefined."""

    name: str
    outcome: Outcome
    estimates: Sequence[Estimate]
    scores: dict[str, float]
    warnings: list[str]


class Evaluator:
    """A task with its references, prepared once for any number of runs."""

    def __init__(
        self,
        task: AnyTask,
        references: Mapping[str, object],
        metrics: Sequence[str] | None = None,
        *,
        intervals: bool = False,
        first_run: object = None,
    ) -> None:
        references = number_repeats(task, references)
        task.check_roles(list(references))
        self.task = task
        self._asked = [metrics] if isinstance(metrics, str) else metrics
        self.metrics = task.choose_metrics(self._asked)
        task.check_installed(self.metrics)
        files = load_references(references, verbatim=isinstance(task, Program))
        self.digest = _digest(files)
        self.signature = signature(task, self.metrics, self.digest.hex()[:_SHORT_DIGEST], files)
        if first_run is not None and _can_be_read_twice(first_run):
            files |= task.public_from_run(files, partial(load_run, task, "run", first_run))
        public = public_part(task, files)
        self._public = task.read_public(public)
        self._reference = task.read_reference({**public, **files}, self.metrics)
        self._slips = review(task, {**public, **files})[1]
        items = task.items(self._reference)
        if usage := task.usage({**public, **files}):
            parts = [usage[key] for key in items.ids]
            items = replace(items, attributes={**items.attributes, "usage": parts})
        self.items = items
        self._intervals = intervals
        self._resampled = [metric.name for metric in self.metrics if intervals]
        self._result_maker = ResultMaker(
            self.signature,
            self.metrics,
            Resampler(self.digest, len(items.ids), items.groups),
            items.attributes,
            resampled=self._resampled,
        )

    def score(self, name: str, run: object) -> ScoredRun:
        """Validate and score a run, which is a path or data in memory."""
        files, report = load_run(self.task, name, run), Report()
        self.task.note_encodings(files, report)
        with report.collecting():
            read = self.task.read_run(files, self._public, report)
        if report.errors:  # A reader that stops early raises again what it had noted.
            raise SealboardError(*dict.fromkeys(report.errors))
        if self._asked or self.task.metrics:
            outcome = self.task.score(read, self._reference, self.metrics)
        else:  # Only a scoring program knows which metrics it has.
            outcome = self.task.score(read, self._reference, ())
            new = [m for m in map(self.task.metric, outcome.scores) if m not in self.metrics]
            self.metrics += new
            self._resampled += [metric.name for metric in new if self._intervals]
        estimates = self._result_maker.estimate(outcome.values, outcome.scores)
        found, scores = {e.metric.name: e.score for e in estimates}, {}
        for metric in self.metrics:
            if metric.name in found:
                scores[metric.name] = found[metric.name]
            elif self._asked:
                scores[metric.name] = math.nan
                report.warn(
                    f"this run cannot be scored on {metric.name}", "See the task's run format."
                )
        warnings = dict.fromkeys(map(str, (*self._slips, *report.warnings, *outcome.notes)))
        return ScoredRun(name, outcome, estimates, scores, list(warnings))

    def score_all(
        self, paths: Sequence[Path], progress: Advance = unwatched
    ) -> tuple[list[ScoredRun], list[Problem]]:
        """Return the runs that can be scored, and every problem of the others."""
        scored, problems = [], []
        for done, (name, path) in enumerate(zip(run_names(paths), paths, strict=True)):
            progress(done, len(paths))
            try:
                scored.append(self.score(name, path))
            except SealboardError as error:
                problems += [_in_run(p, path) if len(paths) > 1 else p for p in error.problems]
        return scored, problems

    def result(self, scored: ScoredRun) -> Result:
        """Return a scored run's Result, on resamples that the references' digest seeds."""
        self._result_maker.announce("To do without intervals, add --no-intervals.")
        return replace(self._result_maker.result(scored.estimates), scores=scored.scores)

    def evaluation(self, scored: ScoredRun) -> Evaluation:
        """Return a scored run as the public API shows it."""
        scores = {name: defined(score) for name, score in scored.scores.items()}
        return Evaluation(
            scored.name,
            scores,
            self.signature,
            scored.warnings,
            self.items,
            scored.outcome,
            self.metrics,
        )


def load_run(task: AnyTask, name: str, run: object) -> list[Source]:
    """Return the files of a run that is a path, or data in memory that goes by `name`."""
    if isinstance(run, str | os.PathLike):
        return task.load_run(Path(run))
    return [as_source(name, run)]


def review(task: AnyTask, files: Files) -> tuple[list[str], list[Problem]]:
    """Return what the owner of a split's references should see of them: a summary and warnings."""
    task.note_encodings(files.values(), report := Report())
    return task.review_reference(files, report), report.warnings


def _can_be_read_twice(run: object) -> bool:
    """Tell whether a run is anything but a pipe."""
    return not isinstance(run, str | os.PathLike) or Path(run).is_file() or Path(run).is_dir()


def number_repeats(task: AnyTask, references: Mapping[str, object]) -> dict[str, object]:
    """Give a key to each file in the list of a role that repeats.

    A list of strings of which none names a file is the content of one file.
    """
    keyed: dict[str, object] = {}
    for key, given in references.items():
        role = task.role(key)
        if role and role.repeats and key == role.name and isinstance(given, list | tuple):
            # Unlike pathlib, os.path takes a sentence that is too long to be a file's name.
            files = [not isinstance(g, str) or os.path.exists(g) for g in given]  # noqa: PTH110
            if any(files):
                keyed |= {role.key(number): file for number, file in enumerate(given, 1)}
                continue
        keyed[key] = given
    return keyed


def load_references(
    references: Mapping[str, object], *, verbatim: bool = False
) -> dict[str, Source]:
    """Return the file of each role, given as a path or as data in memory."""
    report, files, load = Report(), {}, load_tree if verbatim else load_one
    for role, given in references.items():
        with report.collecting():
            if isinstance(given, str | os.PathLike):
                files[role] = load(Path(given))
            else:
                files[role] = as_source(role, given)
    report.check()
    return files


def public_part(task: AnyTask, files: Files) -> Files:
    """Return the files that a board would publish if these were its only split."""
    given = {role: file for role, file in files.items() if not task.holds_answers(role)}
    return given | task.derive_public(given, [files])


def item_table(
    items: Items, outcome: Outcome, metrics: Sequence[Metric]
) -> dict[str, dict[str, Any]]:
    """Return a row for each item. A metric that only exists over many items has no column."""
    columns: dict[str, Sequence[Any]] = {
        metric.name: _item_scores(metric, values)
        for metric in metrics
        if (values := outcome.values.get(metric.name)) is not None and values.ndim == 1
    }
    columns |= {name: column for name, column in outcome.details.items() if name not in columns}
    return {
        str(key): {name: _plain(column[row]) for name, column in columns.items()}
        for row, key in enumerate(outcome.ids or items.ids)
    }


def defined(score: float) -> float | None:
    """Return a score as JSON can hold it."""
    return float(score) if math.isfinite(score) else None


def run_names(paths: Sequence[Path]) -> list[str]:
    """Name runs by their files without extensions. Equal names keep as much as tells them apart."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links keep their names)
    names = [_stem(path) for path in whole]
    folders = [path.parent.parts for path in whole]
    spellings = [
        ["/".join((*folder[-depth:], name)) for folder, name in zip(folders, names, strict=True)]
        for depth in range(1, max(map(len, folders)))
    ]
    for longer in (*spellings, [path.name for path in whole], [path.as_posix() for path in paths]):
        names = [
            other if names.count(name) > 1 and longer.count(other) == 1 else name
            for name, other in zip(names, longer, strict=True)
        ]
    return [
        f"{name} ({names[:place].count(name) + 1})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _stem(path: Path) -> str:
    """Drop `.txt.gz` and the like, but not the `.5-7b` of `model-2.5-7b.json`."""
    name = path.name
    if path.is_dir():
        return name
    return _EXTENSIONS.sub("", name) or name


def _item_scores(metric: Metric, values: Values) -> list[float]:
    """Return the score that each item would have alone: for RMSE, not its squared error."""
    scores: list[float] = values.tolist()
    if metric.reduce is mean:
        return scores
    return [metric.reduce(values[row : row + 1]) for row in range(len(values))]


def _in_run(problem: Problem, path: Path) -> Problem:
    """Say which run a problem is in, as the files of different runs may share a name."""
    same = problem.file in ("", str(path)) or (
        path.is_file() and path.name.startswith(problem.file)
    )
    return replace(problem, file=str(path) if same else f"{path}: {problem.file}")


def _digest(files: Files) -> bytes:
    """Return a digest of roles and contents, whatever the files are called and packed in."""
    digest = hashlib.sha256()
    for role in sorted(files):
        digest.update(f"{role} {len(files[role].data)}\n".encode())
        digest.update(files[role].data)
    return digest.digest()


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return defined(value) if isinstance(value, float) else value
