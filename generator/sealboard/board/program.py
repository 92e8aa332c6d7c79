"""A benchmark's scoring program: what `benchmark.yml` says of its scores, and its task."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from sealboard.board.settings import Line, Prose, Settings
from sealboard.tasks.program.task import Column, Program

FOLDER = "program"
"""Where `benchmark add` puts a program, in its benchmark's folder."""


class ScoreSettings(Settings):
    """One of the scores that a scoring program gives."""

    key: Line = Field(default="", description="The program's key for it. By default, its name.")
    title: Line = Field(default="", description="The name to show. By default, its key.")
    summary: Prose = Field(default="", description="What it measures.")
    lower_is_better: bool = Field(default=False, description="Whether the lowest ranks first.")
    compute: Literal["mean", "sum", "min", "max"] | None = Field(
        default=None, description="How to work it out, if the program does not give it."
    )
    of: list[Line] = Field(default=[], description="The program's keys that it is computed from.")

    @model_validator(mode="after")
    def _computed(self) -> Self:
        if bool(self.compute) != bool(self.of) or (self.compute and self.key):
            raise ValueError("Give 'compute' and 'of' together, and then no 'key'")
        return self


def open_program(
    folder: Path | str, options: Mapping[str, str], scores: Mapping[str, ScoreSettings]
) -> Program:
    """Return the task that runs the program in `folder`. Nothing is read or run yet."""
    task = Program({**options, "program": str(folder)})
    task.columns = {task.metric(name).name: Column(**dict(score)) for name, score in scores.items()}
    return task
