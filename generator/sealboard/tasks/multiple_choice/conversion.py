"""A run in any form, written as EgoSchema's server or Kaggle takes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sealboard.errors import Problem, Report, fault
from sealboard.reading.files import load_one
from sealboard.reading.spreadsheet import write_csv
from sealboard.tasks.multiple_choice.task import MultipleChoice

NO_ANSWER = -1
"""Stands where a run makes no choice. It is never right, so it is no guess."""


@dataclass(frozen=True)
class Choices:
    """The index that a run chooses for each question, from 0, and the warnings about the run."""

    indexes: dict[str, int]
    warnings: list[Problem]

    @property
    def unanswered(self) -> int:
        """Return how many questions have no choice."""
        return sum(index == NO_ANSWER for index in self.indexes.values())

    def as_json(self) -> str:
        """Return `{id: index}`."""
        return f"{json.dumps(self.indexes, indent=1)}\n"

    def as_csv(self) -> str:
        """Return rows of `q_uid,answer`."""
        # Made safe for a spreadsheet, such an id would no longer be the question's.
        if risky := [
            key for key in self.indexes if write_csv([[key]]).lstrip('"')[0] != key.lstrip('"')[:1]
        ]:
            raise fault(
                "an id begins as a formula does, so a spreadsheet would run it",
                "Write JSON instead.",
                examples=risky,
            )
        return write_csv([("q_uid", "answer"), *self.indexes.items()])


def read_choices(run: Path, questions: Path | None, options: Mapping[str, object]) -> Choices:
    """Read a run as it would be scored. With `questions`, the result has exactly their ids."""
    task, report = MultipleChoice(options), Report()
    listed = task.read_public({"questions": load_one(questions)} if questions else {})
    with report.collecting():
        read = task.read_run(task.load_run(run), listed, report)
    report.check()
    choices = {key: read.reading(key).choice for key in listed or read.answers}
    indexes = {key: NO_ANSWER if choice is None else choice for key, choice in choices.items()}
    return Choices(indexes, report.warnings)
