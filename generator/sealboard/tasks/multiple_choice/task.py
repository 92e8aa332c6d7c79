"""The task `multiple-choice`."""

import json
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import compress
from operator import eq
from pathlib import Path
from types import MappingProxyType

import numpy as np

from sealboard.errors import Problem, Report
from sealboard.metrics.base import Metric, Values
from sealboard.reading.source import LIMITS, Limits, Source
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.multiple_choice.answers import MOST_OPTIONS, report_from_one
from sealboard.tasks.multiple_choice.logs import load_eval_log, run_file
from sealboard.tasks.multiple_choice.questions import (
    Question,
    Questions,
    Reference,
    read_questions,
    read_reference,
    refuse_answers,
    write_questions,
)
from sealboard.tasks.multiple_choice.replies import MISSING, Reading
from sealboard.tasks.multiple_choice.runs import Run, read_run, without_truth

ACCURACY = Metric(
    "accuracy",
    "Accuracy",
    "The share of questions that are answered right. A missing answer is wrong, and so is a reply "
    "that makes no choice.",
    r"\frac{1}{n} \sum_{i=1}^{n} [\hat{y}_i = y_i]",
)

ACC_NORM = Metric(
    "acc_norm",
    "Normalised accuracy",
    "Accuracy where each option's log-likelihood or loss is first divided by the length of its "
    "text in characters, as in lm-evaluation-harness. Other answers count as in accuracy.",
    r"\frac{1}{n} \sum_{i=1}^{n} [\arg\max_j \ell_{ij} / |o_{ij}| = y_i]",
)

RUN_FORMAT = """\
A run gives an answer for each question id. The simplest form is one JSON object:

```json
{"q1": 3, "q2": "B", "q3": "The answer is (A).", "q4": [2.1, 0.4, 3.0, 1.7]}
```

An answer is an index (from {base}), a letter, a model's reply, or a score for each option: {best}.
A missing answer is wrong, and so is a reply that makes no single choice.

These forms are read too: records or JSON Lines with `id` and `prediction`, a CSV with the columns
`q_uid,answer`, and the logs of lm-evaluation-harness, lmms-eval and Inspect.
"""


def _run_format(base: int, best: str) -> str:
    wins = f"the {best}" if best else "the lowest loss, or the highest log-likelihood,"
    return RUN_FORMAT.replace("{base}", str(base)).replace("{best}", f"{wins} wins")


class MultipleChoice(Task[Questions, Reference, Run]):
    """Each question has options, of which one is right."""

    name = "multiple-choice"
    title = "Multiple choice"
    item = "question"
    run_format = _run_format(0, "")
    version = 2
    changes = MappingProxyType(
        {
            2: "Of log-likelihoods and probabilities the highest wins, not the lowest. Options "
            "that a run shuffled are matched by their text. Unfinished working makes no choice, "
            "and what a reply says after it has left its question is ignored. Rows whose Usage is "
            "Ignored are not scored."
        }
    )
    metrics = (ACCURACY,)
    more_metrics = "acc_norm, for runs that give a score for each option"
    roles = (
        Role(
            "reference",
            "The right option of each question: an index or a letter.",
            holds_answers=True,
        ),
        Role(
            "questions",
            "The ids, each with its options and category if it has any.",
            required=False,
        ),
    )
    options = (
        Option("index-base", 0, "The number of the first option in a run.", choices=(0, 1)),
        Option("field", "", "The field of a run's records that holds the prediction."),
        Option(
            "option-count",
            0,
            "The number of options, where the questions do not give theirs. 0 means unknown.",
            bounds=(0, MOST_OPTIONS),
        ),
        Option(
            "best",
            "",
            "Which of the options' scores wins: lowest or highest. By default, their signs tell.",
            choices=("lowest", "highest", ""),
        ),
    )

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        self.base: int = self.settings["index-base"]
        self.count: int = self.settings["option-count"]
        self.run_format = _run_format(self.base, self.settings["best"])

    def metric(self, name: str) -> Metric:
        is_norm = name.lower().replace("-", "_") == ACC_NORM.name
        return ACC_NORM if is_norm else super().metric(name)

    def load_run(self, path: Path, limits: Limits = LIMITS) -> list[Source]:
        """Return a run's files. A board may publish them, so a log loses its copy of the truth."""
        log = load_eval_log(path, limits)
        files = [log] if log else super().load_run(path, limits)
        stripped = without_truth(run_file(files))
        return [stripped] if stripped else files

    def read_public(self, files: Files) -> Questions:
        return read_questions(files["questions"]) if "questions" in files else {}

    def read_run(self, files: Sequence[Source], public: Questions, report: Report) -> Run:
        field, best = self.settings["field"], self.settings["best"]
        return read_run(
            run_file(files),
            public,
            report,
            field=field,
            base=self.base,
            count=self.count,
            best=best,
        )

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        return read_reference(
            files["reference"], self.read_public(files), base=self.base, count=self.count
        )

    def items(self, reference: Reference) -> Items:
        questions = reference.questions
        groups = [
            f"group {q.group}" if q.group else f"question {key}" for key, q in questions.items()
        ]
        categories = [question.category or "(none)" for question in questions.values()]
        return Items(
            list(questions),
            groups if any(question.group for question in questions.values()) else None,
            {"category": categories}
            if any(question.category for question in questions.values())
            else {},
        )

    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        readings = [
            run.reading(key, question.options) for key, question in reference.questions.items()
        ]
        values = {ACCURACY.name: _right(readings, reference)}
        if ACC_NORM in metrics:
            found = [run.normalised(key, q.options) for key, q in reference.questions.items()]
            if None not in found:
                values[ACC_NORM.name] = _right(filter(None, found), reference)
        return Outcome(
            values,
            {"choice": [r.choice for r in readings], "rule": [r.rule for r in readings]},
            _notes(run, reference, readings),
        )

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        if "questions" in given:
            return {}
        questions: dict[str, Question] = {}
        for files in splits:
            questions = {**self.read_public(files), **questions}
            if "reference" in files:
                reference = self.read_reference(files, self.metrics)
                # An Ignored question is listed like any other, or the list would tell which it is.
                some = next(iter(reference.questions.values()), Question())
                questions = dict.fromkeys(reference.usage, some) | questions | reference.questions
        return {"questions": write_questions(questions)} if questions else {}

    def check_public(self, files: Files, report: Report) -> None:
        if "questions" in files:
            refuse_answers(files["questions"], report)

    def sample_run(self, public: Questions) -> list[Source]:
        answers = dict.fromkeys(public or ["q1"], "A")
        return [
            Source("run.json", f"{json.dumps(answers, ensure_ascii=False, indent=1)}\n".encode())
        ]

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        from sealboard.tasks.dividing import stratified

        reference = self.read_reference(files, self.metrics)
        strata = [(q.category, reference.answers[key]) for key, q in reference.questions.items()]
        items = self.items(reference)
        chosen = stratified(strata, share, rng, items.groups)
        first, second = (compress(items.ids, part) for part in (chosen, ~chosen))
        return _part(files, reference, first), _part(files, reference, second)

    def select(self, files: Files, ids: Set[str]) -> Files:
        reference = self.read_reference(files, self.metrics)
        return _part(files, reference, (key for key in reference.answers if key in ids))

    def usage(self, files: Files) -> Mapping[str, str]:
        data = files["reference"].data
        if data.isascii() and b"\0" not in data and b"usage" not in data.lower():
            return {}  # This saves reading most references twice.
        reference = self.read_reference(files, self.metrics)
        return {key: word for key, word in reference.usage.items() if key in reference.answers}


def _part(files: Files, reference: Reference, ids: Iterable[str]) -> Files:
    return {**files, "reference": reference.write(list(ids))}


def _right(readings: Iterable[Reading], reference: Reference) -> Values:
    choices = (reading.choice for reading in readings)
    return np.array(list(map(eq, choices, reference.answers.values())), dtype=np.float64)


def _notes(run: Run, reference: Reference, readings: Sequence[Reading]) -> list[Problem]:
    """Return the warnings that need the reference: unanswered counts, and indexes one too high."""
    report = Report()
    blank = [
        key
        for key, reading in zip(reference.answers, readings, strict=True)
        if reading.choice is None
    ]
    if blank and len(readings) != run.listed:
        missing = sum(reading == MISSING for reading in readings)
        report.warn(
            f"of the {len(readings):,} questions that are scored, {missing:,} are missing "
            f"and {len(blank) - missing:,} have no choice",
            "They count as wrong.",
            file=run.file,
            examples=blank,
        )
    _note_numbering(run, list(reference.answers.values()), readings, report)
    return report.warnings


def _note_numbering(
    run: Run, truths: list[int], readings: Sequence[Reading], report: Report
) -> None:
    """Warn if the run's numbers and the reference's seem to count from different starts."""
    numbers = [reading.number for reading in readings]
    shifted = {truth + 1 for truth in set(truths)}
    if run.base == 0 and len(shifted) > 1 and 1 in shifted and set(numbers) - {None} == shifted:
        report_from_one(report, run.file, sure=False)
    if run.base == 1 and 0 not in truths and 2 * sum(map(eq, numbers, truths)) > len(truths):
        report.warn(
            "the reference may count from 1 too, but was read from 0",
            "Write its answers as letters, or give --option option-count=N.",
        )
