"""The task that hands a run and its references to a scoring program."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from sealboard.errors import Problem, Report, RunFailedError, fault
from sealboard.metrics.base import Metric
from sealboard.reading.source import LIMITS, Limits, Source
from sealboard.reading.trees import Tree, files_of, load_tree
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.program import sandbox, scores
from sealboard.tasks.program.environment import Environment, environment, missing_names
from sealboard.tasks.program.running import Call, Folder, call, command_words

LOG_BYTES = 7500
"""How much of a program's output is kept."""

_NOT_IN_NAMES = re.compile(r"[$`;&']|(^|/)\.|(?i:^run\.(yml|zip\.age)(/|$))")


@dataclass(frozen=True)
class Column:
    """What a benchmark says of one of its program's scores."""

    key: str = ""
    title: str = ""
    summary: str = ""
    lower_is_better: bool = False
    compute: str | None = None
    of: Sequence[str] = ()


class Program(Task[Folder, Folder, Folder]):
    """Any scoring program, unchanged, in a sandbox. Those of CodaLab and Codabench run as they are.

    Attributes:
        columns: What `benchmark.yml` says of each metric, by name.
        consent: Whether the program may run where there is no sandbox.
    """

    name = "program"
    title = "Scoring program"
    failure_bytes = 8192
    roles = (
        Role("reference", "The answers: any file, folder or zip.", holds_answers=True),
        Role("sample", "A valid run, for participants to download.", required=False),
    )
    options = (
        Option("program", "", "The program's folder."),
        Option(
            "command",
            "",
            "What to run in that folder, with {reference}, {run} and {output} for the paths. "
            "By default, the command in its metadata file.",
        ),
        Option("pattern", "", "A regular expression that finds the scores in what it prints."),
        Option("files", "", "The names that a run must have, with commas between. * is any text."),
        Option("lower-is-better", "", "The metrics that are errors, with commas between."),
        Option("seconds", 300, "The longest that it may take on one split.", bounds=(1, 3600)),
        Option("memory-mib", 4096, "The most memory that it may use.", bounds=(32, 1 << 20)),
    )
    metrics = ()
    more_metrics = "Every number that the program gives, by its key."

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        self.columns: Mapping[str, Column] = {}
        self.consent = os.environ.get("SEALBOARD_TRUST_TASK", "").lower() in ("1", "true", "yes")
        try:
            re.compile(self.settings["pattern"])
        except re.error as error:
            raise fault(f"option 'pattern' is not valid: {error}", "See Python's re.") from None
        wanted = ", ".join(f"`{name}`" for name in self._listed("files"))
        self.run_format = (
            "A run is a file, a folder or a zip. The benchmark's scoring program gets its files "
            "as they are, under their own names, and a zip is unpacked first."
            + (f" It must have {wanted}." if wanted else "")
            + " If the program fails on a run on the live split, that uses an attempt."
        )

    @cached_property
    def program(self) -> Tree:
        """Return the program's files."""
        if not self.settings["program"]:
            raise fault("no program is given", "Give its folder with --option program=FOLDER.")
        return load_tree(Path(self.settings["program"]).expanduser())

    @cached_property
    def command(self) -> list[str]:
        """Return the words of its command, with their placeholders."""
        return command_words(self.program.files, self.settings["command"])

    @cached_property
    def environment(self) -> Environment:
        """Return its environment, which is installed if need be."""
        return environment(self.program.files, consent=self.consent)

    def metric(self, name: str) -> Metric:
        """Return the metric of any key: only the program knows which it gives."""
        column, name = self.columns.get(name, Column()), scores.metric_name(name)
        lower = {scores.metric_name(key).lower() for key in self._listed("lower-is-better")}
        return Metric(
            name,
            column.title or (column.key or name).replace("_", " "),
            column.summary or "As the benchmark's scoring program gives it.",
            lower_is_better=column.lower_is_better or name.lower() in lower,
            bounds=(-math.inf, math.inf),
        )

    def signature(self, reference: str) -> str:
        """Return the signature, with one digest for the program and for how it is called."""
        keys = {
            name: [column.compute, *column.of] if column.compute else column.key
            for name, column in self.columns.items()
            if column.key or column.compute
        }
        called = [self.settings[name] for name in ("pattern", "files", "seconds", "memory-mib")]
        described = json.dumps([self.command, called, keys], sort_keys=True).encode()
        digest = hashlib.sha256(self.program.data + described).hexdigest()[:12]
        return f"{self.name}|v{self.version}|code={digest}|ref={reference}"

    def load_run(self, path: Path, limits: Limits = LIMITS) -> list[Source]:
        """Return a run's files as they are. Only a file named `*.zip` is unpacked."""
        return [Source(name, data, limits) for name, data in load_tree(path, limits).files.items()]

    def note_encodings(self, files: Iterable[Source], report: Report) -> None:
        """Leave encodings to the program, which gets the bytes."""

    def read_public(self, files: Files) -> Folder:
        """Return the files of the sample run, if there is one."""
        _ = self.command
        return files_of(files["sample"]) if "sample" in files else {}

    def sample_run(self, public: Folder) -> list[Source]:
        """Return the organiser's sample."""
        return [Source(name, data) for name, data in public.items()]

    def read_run(self, files: Sequence[Source], public: Folder, report: Report) -> Folder:
        """Check the names of a run's files. Only the program can read them."""
        run = {file.name: file.data for file in files}
        if not run:
            report.error("the run has no files", "Write it with `sealboard submit`.")
        if odd := list(filter(_NOT_IN_NAMES.search, run)):
            remedy = "Rename it: a name has none of $ ` ; & ', is not hidden, and is not run.yml."
            report.error("a file's name is not allowed", remedy, examples=odd)
        for wanted in self._listed("files"):
            if not any(fnmatchcase(name, wanted) for name in run):
                report.error(f"the run has no file '{wanted}'", _rename(wanted, run), examples=run)
        if not self._listed("files") and not any("{run}" in word for word in self.command):
            for wanted in [name for name in public if name not in run][:1]:
                what = f"the sample has a file '{wanted}', and the run has none"
                report.warn(what, _rename(wanted, run), examples=run)
        return run

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Folder:
        """Return a split's files."""
        return files_of(files["reference"])

    def review_reference(self, files: Files, report: Report) -> list[str]:
        """Warn of a program that needs other libraries. Many catch the error and score anyway."""
        if missing := missing_names(self.program.files):
            report.warn(
                "the scoring program uses a library that a board does not install, or a name that "
                "NumPy has dropped, so it may fail or, if it catches errors, give wrong scores",
                "Replace them, or pin all its libraries in a requirements.txt in its folder.",
                examples=missing,
            )
        return []

    def items(self, reference: Folder) -> Items:
        """Return no items: the program names them with its values, if it gives any."""
        return Items(())

    def score(self, run: Folder, reference: Folder, metrics: Sequence[Metric]) -> Outcome:
        """Return the program's scores on these metrics or, given none, every number of its."""
        done = call(
            self.command,
            self.program.files,
            reference,
            run,
            self.environment,
            sandboxed=sandbox.require(consent=self.consent),
            seconds=self.settings["seconds"],
            memory_mib=self.settings["memory-mib"],
        )
        given, names = self._given(done), [metric.name for metric in metrics]
        found = self._scores(done, given, names)
        outcome = self._with_items(done, found)
        return replace(outcome, notes=[*self._clashes(given, names), *outcome.notes])

    def as_run(self, reference: Folder) -> Folder:
        """Return references as a run. A lone file gets the name that a run's file must have."""
        wanted = self._listed("files")
        if len(reference) == len(wanted) == 1:
            return {wanted[0].replace("*", "run"): next(iter(reference.values()))}
        return reference

    def _given(self, done: Call) -> dict[str, Any]:
        finished = done.finished
        if finished.excess:
            raise _failure(finished.excess, done)
        if finished.status:
            last_words = finished.stderr.strip().rpartition(b"\n")[2]
            what = "ran out of memory" if b"MemoryError" in last_words else "ended with an error"
            raise _failure(what, done, f"Its exit status was {finished.status}.")
        try:
            given = scores.read_scores(done.written, finished.stdout, self.settings["pattern"])
        except (ValueError, RecursionError) as error:
            raise _failure("wrote scores that cannot be read", done, str(error)) from None
        for name, column in self.columns.items():
            if column.compute and given:
                given[name] = scores.compute(column.compute, column.of, given)
        return given

    def _scores(
        self, done: Call, given: Mapping[str, Any], names: Sequence[str]
    ) -> dict[str, float]:
        numbers = {key: n for key, v in given.items() if (n := scores.as_number(v)) is not None}
        if not given or not (numbers or names):
            where = (
                "The pattern found no number."
                if self.settings["pattern"]
                else "No number is in scores.json or scores.txt in its output folder, or in JSON "
                "that it printed. For scores that it prints in another form, give a pattern."
            )
            raise _failure("gave no scores", done, where)
        if not names:
            # A name must mean the same key now as when a board asks for it.
            meant = {n: scores.look_up(numbers, n) for n in map(scores.metric_name, numbers)}
            if named := {name: number for name, number in meant.items() if number is not None}:
                return named
            what = "gave scores whose keys differ only in punctuation"
            raise _failure(what, done, f"It gave: {', '.join(given)}.")
        found = {}
        for name in names:
            value = self._value(given, name)
            if value is None:
                keys = ", ".join(key for key in given if given[key] is not None)
                raise _failure(f"gave no score '{name}'", done, f"It gave: {keys}.")
            number = scores.as_number(value)
            if number is None or (name == names[0] and not math.isfinite(number)):
                what = f"gave a score '{name}' that is not a number"
                raise _failure(what, done, f"It gave: {value!r}.")
            found[name] = number
        return found

    def _clashes(self, given: Mapping[str, Any], names: Sequence[str]) -> list[Problem]:
        """Return a warning for each metric whose name several of the program's keys would get."""
        keys: dict[str, list[str]] = {}
        for key in given:
            keys.setdefault(scores.metric_name(key), []).append(key)
        return [
            Problem(
                f"several scores would be named {name}, so only one with that very key is used",
                "Rename them in a wrapper or, on a board, give each its `key` under `scores`.",
                examples=tuple(keys[name]),
            )
            for name in names or keys
            if len(keys.get(name, ())) > 1 and not self.columns.get(name, Column()).key
        ]

    def _with_items(self, done: Call, found: dict[str, float]) -> Outcome:
        """Add the per-item values of those scores that are their means."""
        try:
            by_key = scores.read_items(done.written.get(scores.ITEMS_FILE, b"{}"))
        except (ValueError, RecursionError) as error:
            what = f"there are no intervals, as this cannot be read: {error}"
            return Outcome({}, notes=[Problem(what, file=scores.ITEMS_FILE)], scores=found)
        given = {name: some for name in found if (some := self._value(by_key, name))}
        # Runs are paired item by item, so the order must not be that of any run.
        ids = sorted({item for some in given.values() for item in some}, key=lambda i: (len(i), i))
        values, notes = {}, []
        for name, some in given.items():
            if (column := scores.item_values(some, ids, found[name])) is not None:
                values[name] = column
            else:
                what = f"{name} gets no interval, as it is not the mean of its values"
                remedy = "Write a number for each item, on the scale of the score."
                notes.append(Problem(what, remedy, scores.ITEMS_FILE))
        return Outcome(values, notes=notes, scores=found, ids=ids if values else ())

    def _value(self, given: Mapping[str, Any], name: str) -> Any:
        return scores.look_up(given, self.columns.get(name, Column()).key or name)

    def _listed(self, option: str) -> list[str]:
        return [part.strip() for part in self.settings[option].split(",") if part.strip()]


def _rename(wanted: str, run: Folder) -> str:
    if any(fnmatchcase(name, f"*/{wanted}") for name in run):
        return "It is inside a folder: send that folder, or zip its files rather than the folder."
    return "The scoring program looks for files by name."


def _failure(what: str, done: Call, detail: str = "") -> RunFailedError:
    """Return a failure whose message is in our words alone. All else goes into its output."""
    streams = (done.finished.stdout, done.finished.stderr, detail.encode(errors="replace"))
    ends = (stream[-(LOG_BYTES // 3 - 1) :].decode(errors="ignore").strip() for stream in streams)
    output = "\n".join(filter(None, ends))
    return RunFailedError(Problem(f"the scoring program {what}", output=output))
