"""The interface of a task, built in or not.

A task works in three steps, and each sees only what it may:

1. `read_public` and `read_run` validate a run with public files alone, so their messages can be
   published and cannot probe the answers.
2. `read_reference` prepares a split's answers, once for any number of runs.
3. `score` gives per-item values. Reducing, resampling and breakdowns are the same for all tasks.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from sealboard.errors import Problem, Report, fault, suggestion
from sealboard.metrics.base import Metric, Values
from sealboard.reading.source import LIMITS, Limits, Source

Files = Mapping[str, Source]
"""Files by the name of their role, such as `{"reference": Source("answers.csv", b"...")}`."""

OptionValue = bool | int | float | str

PUBLIC, PRIVATE = "Public", "Private"
"""Kaggle's words for the items of the live split and of the final one."""

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Role:
    """A file that a task needs, which is given with `--ref NAME=FILE`.

    Args:
        name: Its key in `Files`.
        help: A sentence on what the file holds.
        required: Whether every split must have it.
        holds_answers: Whether it is secret. Such a file can never be a public file, and is never
            given to `Task.read_public`.
        repeats: Whether it may be given several times, for a role that holds answers. The files
            after the first have the keys `NAME-2`, `NAME-3` and so on.

    Example:
        >>> Role("reference", "The id and the answer of each item.", holds_answers=True).required
        True
    """

    name: str
    help: str
    required: bool = True
    holds_answers: bool = False
    repeats: bool = False

    def key(self, number: int) -> str:
        """Return the key in `Files` of the role's first, second or later file."""
        return self.name if number == 1 else f"{self.name}-{number}"

    def has(self, key: str) -> bool:
        """Return whether a key in `Files` is one of this role's."""
        number = r"(-([2-9]|[1-9][0-9]+))?" if self.repeats else ""
        return re.fullmatch(re.escape(self.name) + number, key) is not None


@dataclass(frozen=True)
class Option:
    """A setting of a task, which is given with `--option NAME=VALUE`.

    Its value is in `Task.settings`, and is part of the signature.

    Args:
        name: Lower-case words, joined by hyphens.
        default: Its value where none is given. A given value is converted to the same type.
        help: A sentence on what it does.
        choices: The only values that are allowed, if there are just a few.
        bounds: The lowest and the highest value of a number.

    Example:
        >>> Option("depth", 10, "How many results are scored.", bounds=(1, 100)).parse("20")
        20
    """

    name: str
    default: OptionValue
    help: str
    choices: tuple[OptionValue, ...] = ()
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def parse(self, given: object) -> OptionValue:
        """Return the value that a person typed, as the option's type.

        Raises:
            SealboardError: If it is not of that type, or is outside `choices` or `bounds`.
        """
        value = self._convert(str(given).strip())
        low, high = self.bounds
        if value is None:
            wanted = {bool: "true or false", int: "a whole number"}.get(
                type(self.default), "a number"
            )
        elif self.choices and value not in self.choices:
            wanted = "one of " + ", ".join(map(str, self.choices))
        elif not isinstance(value, str) and not low <= value <= high:
            wanted = f"a number from {low:g} to {high:g}"
        else:
            return value
        raise fault(f"option '{self.name}' cannot be '{given}'", f"Give {wanted}.")

    def _convert(self, text: str) -> OptionValue | None:
        if isinstance(self.default, bool):
            return _BOOLEANS.get(text.lower())
        try:
            return type(self.default)(text)
        except ValueError:
            return None


@dataclass(frozen=True)
class Items:
    """What a split is scored on, in the order of the per-item values.

    Args:
        ids: A distinct id for each item.
        groups: The group of each item, if some items are not independent, such as the questions
            on one video. The items of a group are resampled together.
        attributes: For each breakdown, its name and each item's label. Both may be published, so
            they must not be answers.

    Example:
        >>> items = Items(["q1", "q2"], attributes={"topic": ["maths", "law"]})
        >>> items.attributes["topic"][items.ids.index("q2")]
        'law'
    """

    ids: Sequence[str]
    groups: Sequence[str] | None = None
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """The per-item values of one run on one split, as `Task.score` returns them.

    Args:
        values: By the name of each metric that the run can be scored on, an array with one value
            or one row for each of the `Items`.
        details: Further columns for `eval --per-item`, by name.
        notes: Warnings that may depend on the answers. Only `eval` shows them.
        scores: By name, the score of each metric that has no per-item values. It gets no
            interval, rank range or breakdown.
        ids: The items that the values are for, from a task whose `items` are none because only
            scoring finds them.

    Example:
        >>> import numpy as np
        >>> outcome = Outcome({"accuracy": np.array([1.0, 0.0])}, {"choice": ["A", "C"]})
        >>> float(outcome.values["accuracy"].mean())
        0.5
    """

    values: Mapping[str, Values]
    details: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    notes: Sequence[Problem] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    ids: Sequence[str] = ()


Public = TypeVar("Public")
Reference = TypeVar("Reference")
Run = TypeVar("Run")


class Task(ABC, Generic[Public, Reference, Run]):
    """A way to read, validate and score runs. An instance has its options, and no other state.

    A subclass sets `name`, `title`, `run_format`, `roles` and `metrics`, and defines the five
    abstract methods. Its type parameters are what `read_public`, `read_reference` and `read_run`
    return. The first line of its docstring describes it in `sealboard tasks`.

    Args:
        options: Values for its `options`, by name. They are parsed into `settings`.

    Raises:
        SealboardError: If an option is unknown, or its value is not allowed.

    Example:
        >>> import numpy as np
        >>> from sealboard import evaluate
        >>> from sealboard.plugin import only
        >>> class Words(Task):
        ...     name, title, run_format = "words", "Words", "Words, with spaces between them."
        ...     roles = [Role("reference", "The words to find.", holds_answers=True)]
        ...     metrics = [Metric("recall", "Recall")]
        ...
        ...     def read_public(self, files):
        ...         return None
        ...
        ...     def read_run(self, files, public, report):
        ...         return set(only(files).data.split())
        ...
        ...     def read_reference(self, files, metrics):
        ...         return files["reference"].data.split()
        ...
        ...     def items(self, reference):
        ...         return Items([str(place) for place in range(len(reference))])
        ...
        ...     def score(self, run, reference, metrics):
        ...         return Outcome({"recall": np.array([w in run for w in reference], float)})
        >>> evaluate(Words(), b"fox cat", {"reference": b"fox dog"}).scores
        {'recall': 0.5}
    """

    name: str
    title: str
    run_format: str
    """Markdown that tells a participant what a run looks like."""
    version: int = 1
    """Raised whenever any score could change. It is part of the signature."""
    changes: Mapping[int, str] = {}
    """What each version after the first changed, for the site."""
    item: str = "item"
    """What one item is called: a query, a question, a predicate."""
    roles: Sequence[Role]
    options: Sequence[Option] = ()
    metrics: Sequence[Metric]
    """The default metrics, the ranking one first."""
    more_metrics: str = ""
    """A phrase that describes the other metrics that `metric` offers."""
    failure_bytes: int = 512
    """How much of a failure's message and output is kept. Every Result is padded by as much."""

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        known = {option.name: option for option in self.options}
        self.settings: dict[str, Any] = {name: option.default for name, option in known.items()}
        for key, given in (options or {}).items():
            name = key.replace("_", "-")
            if name not in known:
                raise fault(f"{self.name} has no option '{key}'", suggestion(key, known))
            self.settings[name] = known[name].parse(given)

    @abstractmethod
    def read_public(self, files: Files) -> Public:
        """Return what validation needs, such as the ids that a run must have.

        Args:
            files: The public files. Any role may be absent.

        Raises:
            SealboardError: If a file is invalid.
        """

    @abstractmethod
    def read_run(self, files: Sequence[Source], public: Public, report: Report) -> Run:
        """Read and validate a run, once for all splits.

        Args:
            files: The run's files, unpacked. `only` returns the file of a run that must have one.
            public: What `read_public` returned.
            report: Takes errors and warnings. The caller raises the errors that are left in it.
                Messages may be published, so quote the run only in `examples`.

        Raises:
            SealboardError: If the run cannot be read any further.
        """

    @abstractmethod
    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        """Prepare one split's answers, once for any number of runs.

        Args:
            files: The split's own files, and the public ones.
            metrics: The metrics that `score` will be asked for.

        Raises:
            SealboardError: If a file is invalid.
        """

    @abstractmethod
    def items(self, reference: Reference) -> Items:
        """Return the items of a split that `read_reference` prepared."""

    @abstractmethod
    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        """Return a run's per-item values on one split, in the order of `items`.

        Whether it fails could tell a team about the answers, so raise only `RunFailedError`.

        Args:
            run: What `read_run` returned. It may also have the items of other splits.
            reference: What `read_reference` returned.
            metrics: The metrics that are wanted.
        """

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        """Return the least that validation needs beyond the `given` public files, by role.

        It is published, so it must not tell any answer, nor which split an item is in.

        Args:
            given: The public files that the organiser gave.
            splits: The files of each split.
        """
        return {}

    def check_public(self, files: Files, report: Report) -> None:
        """Add an error to `report` if `files`, which are about to be published, hold answers."""

    def review_reference(self, files: Files, report: Report) -> list[str]:
        """Warn of likely slips in valid references, and return lines that describe them.

        Both may quote answers. Only `eval` and `benchmark add` or `update` show them.

        Args:
            files: The split's own files, and the public ones.
            report: Takes the warnings.
        """
        return []

    def review_secrecy(self, files: Files, report: Report) -> None:
        """Warn if what is public of a secret split, such as its ids, tells of its answers.

        Args:
            files: The split's own files, and the public ones.
            report: Takes the warnings, which only `benchmark add` and `update` show.
        """
        return

    def public_options(self, splits: Sequence[Files]) -> dict[str, str]:
        """Return options that `benchmark add` sets unless they are given. They are published.

        Args:
            splits: The files of each split, with the public ones.
        """
        return {}

    def public_from_run(self, files: Files, load: Callable[[], Sequence[Source]]) -> Files:
        """Return public files that settle how the references are read, where a run shows it.

        Only `eval` asks for them, with its first run. On a board, no run has a say in this.

        Args:
            files: The references, and any public files.
            load: Returns the run's files.
        """
        return {}

    def sample_run(self, public: Public) -> list[Source]:
        """Return a small valid run, made from public files, for participants to download."""
        return []

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        """Divide one split's files in two at random, for `--final-share`.

        Define `select` too. Without it, each split can only be corrected from a file of its own.

        Args:
            files: The split's own files, and the public ones.
            share: About how much of the items the first part gets, between 0 and 1.
            rng: The only source of randomness to use.

        Raises:
            SealboardError: If the task or these files cannot be divided. By default, none can.
        """
        raise fault(
            f"{self.name} cannot divide its references at random",
            "Divide them yourself, and give --ref live:ROLE=FILE and --ref final:ROLE=FILE.",
        )

    def division_items(self, files: Files) -> Items:
        """Return the ids, and any groups, of the things that each belong to one split.

        They tell whether two splits overlap, and keep each thing in its split when the references
        are corrected. By default they are the `items`. Override this if splits share their items
        and differ in something else, as when each class is scored over a split's images. An id
        must stay the same through `divide` and `select`, so a line's number must be written into
        the parts. A task that cannot tell returns no ids.

        Args:
            files: A split's own files or the undivided ones, and the public files.

        Raises:
            SealboardError: If a file is invalid.
        """
        return self.items(self.read_reference(files, self.metrics))

    def select(self, files: Files, ids: Set[str]) -> Files:
        """Return `files` with only some of their `division_items`, in the form that `divide` gives.

        `benchmark update` uses it to divide corrected references as they were divided before. The
        same arguments must give the same bytes, and they must hold no `usage`.

        Args:
            files: The undivided files, and the public ones.
            ids: Which of the `division_items` to keep: at least one.

        Raises:
            SealboardError: If the task cannot do this. By default, none can.
        """
        raise fault(
            f"{self.name} cannot divide its references as they were divided before",
            "Give each split a file of its own: --ref live:ROLE=FILE and --ref final:ROLE=FILE.",
        )

    def usage(self, files: Files) -> Mapping[str, str]:
        """Return "Public" or "Private" for each item, if the files say which split it is for.

        A Kaggle solution file does, in its `Usage` column. A board divides such files with
        `select`, and `eval` gives each part as a breakdown. By default, no files do.

        Args:
            files: The undivided files, and the public ones.
        """
        return {}

    def constant_scores(self, reference: Reference, metrics: Sequence[Metric]) -> dict[str, float]:
        """Return, by metric, the score of a sensible guess that is the same for every item.

        A new benchmark shows a live score that is far worse than this only as "worse than X".
        Where a metric is left out, `sealboard check` asks the organiser for X.

        Args:
            reference: What `read_reference` returned.
            metrics: The metrics that have no useful bounds.
        """
        return {}

    def note_encodings(self, files: Iterable[Source], report: Report) -> None:
        """Warn of text that is not Unicode. A task that decodes its own files overrides this."""
        from sealboard.reading.text import note_encodings

        note_encodings(files, report)

    def companions(self, path: Path) -> list[Path]:
        """Return the files beside `path` that belong to the same run."""
        return []

    def load_run(self, path: Path, limits: Limits = LIMITS) -> list[Source]:
        """Return the files of the run at `path`: a file, a folder or an archive.

        Raises:
            SealboardError: If it is missing or damaged, or larger than `limits` allow.
        """
        from sealboard.reading.files import load

        return [file for part in (path, *self.companions(path)) for file in load(part, limits)]

    def metric(self, name: str) -> Metric:
        """Return a metric by name. Override this to offer more than the default ones.

        Raises:
            SealboardError: If the task has no such metric.
        """
        known = {metric.name: metric for metric in self.metrics}
        if name.lower() not in known:
            raise fault(f"{self.name} has no metric '{name}'", suggestion(name, known))
        return known[name.lower()]

    def choose_metrics(self, names: Sequence[str] | None) -> list[Metric]:
        """Return the named metrics, each once, or else the default ones."""
        chosen = [self.metric(name) for name in names] if names else self.metrics
        return list({metric.name: metric for metric in chosen}.values())

    def role(self, key: str) -> Role | None:
        """Return the role of a key in `Files`, or None if the task has no such role."""
        return next((role for role in self.roles if role.has(key)), None)

    def holds_answers(self, key: str) -> bool:
        """Return whether a key in `Files` is that of a role with answers."""
        return any(role.holds_answers and role.has(key) for role in self.roles)

    def check_installed(self, metrics: Sequence[Metric]) -> None:
        """Raise a `SealboardError` if scoring these metrics needs a package that is missing."""

    def library_signatures(self, metrics: Sequence[Metric], keys: Collection[str]) -> list[str]:
        """Return the signatures that libraries give these metrics, for a split with such files."""
        return []

    def check_roles(self, given: Sequence[str]) -> None:
        """Raise a `SealboardError` if a `given` role is unknown, or a required one is missing."""
        report, known = Report(), [role.name for role in self.roles]
        for name in given:
            if not self.role(name):
                report.error(f"{self.name} has no role '{name}'", suggestion(name, known))
        for role in self.roles:
            if role.required and role.name not in given:
                report.error(
                    f"{self.name} needs a '{role.name}' file",
                    f"Give it with --ref {role.name}=FILE. {role.help}",
                )
        report.check()

    def signature(self, reference: str) -> str:
        """Return all that a score depends on. Only scores with equal signatures are comparable.

        Args:
            reference: A digest of the split's files.
        """
        options = (
            f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in sorted(self.settings.items())
            if value != ""
        )
        return "|".join([self.name, f"v{self.version}", *options, f"ref={reference}"])


AnyTask = Task[Any, Any, Any]
