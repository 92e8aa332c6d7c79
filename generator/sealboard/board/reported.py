"""A benchmark's `reported.yml`: numbers that the board did not compute.

They are results from elsewhere, with no run behind them, and an organiser's ratings of runs.
"""

import math
import re
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, FiniteFloat, model_validator

from sealboard.board.ledger import Kind
from sealboard.board.settings import (
    Line,
    Link,
    Name,
    Prose,
    Scalars,
    Settings,
    SettingsFile,
    read_settings,
)
from sealboard.metrics.base import Metric

REPORTED_FILE = "reported.yml"


def start_of(day: str) -> datetime:
    """Return the first moment of `2021`, `2021-06` or `2021-06-05`."""
    return datetime.combine(date.fromisoformat(f"{day}-01-01"[:10]), datetime.min.time(), UTC)


def _day(text: str) -> str:
    try:
        if re.fullmatch(r"(19|2\d)\d\d(-\d\d){0,2}", text, re.ASCII) and start_of(text):
            return text
    except ValueError:
        pass
    raise ValueError("Write a date that exists, such as 2021-06-05, 2021-06 or 2021")


class ReportedMetric(Settings):
    """A metric that the board cannot compute, such as a human rating."""

    title: Line = Field(default="", description="The name to show. By default, its name.")
    summary: Prose = Field(default="", description="What it measures.")
    lower_is_better: bool = Field(default=False, description="Whether the lowest is the best.")
    min: FiniteFloat | None = Field(default=None, description="The lowest possible value.")
    max: FiniteFloat | None = Field(default=None, description="The highest possible value.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("Give a 'min' that is below 'max'")
        return self

    def named(self, name: str) -> Metric:
        """Return it as a metric with this name."""
        low = -math.inf if self.min is None else self.min
        bounds = low, math.inf if self.max is None else self.max
        return Metric(name, self.title or name, self.summary, "", self.lower_is_better, bounds)


class ReportedResult(Settings):
    """One system's figures on one split."""

    id: int | None = Field(
        default=None,
        description="Ties it to the row that `report` read. Leave it out of one that you write.",
    )
    name: Line = Field(default="", description="The system's name. Names may repeat.")
    run: Line = Field(
        default="", description="In place of a name, the `team/run` of this board that is rated."
    )
    fingerprint: Line = Field(
        default="", description="The files that were rated. If they are replaced, it is not shown."
    )
    team: Line = Field(default="", description="Who made the system.")
    date: Annotated[str, AfterValidator(_day)] | None = Field(
        default=None, description="When it was published: a day, a month or a year."
    )
    source: Link | None = Field(default=None, description="A link to where the figures stand.")
    split: Kind | None = Field(
        default=None, description="The split. By default, the one that visitors see first."
    )
    scores: dict[str, FiniteFloat] = Field(
        description="By metric, or for a suite by part, with `overall`."
    )
    fields: Scalars = Field(default={}, description="Values of the benchmark's own fields.")

    @model_validator(mode="after")
    def _named(self) -> Self:
        if bool(self.name) == bool(self.run):
            raise ValueError("Give each result either a 'name' or a 'run'")
        return self


class Reported(SettingsFile):
    """`benchmarks/<slug>/reported.yml`."""

    metrics: dict[Name, ReportedMetric] = Field(
        default={}, description="Metrics that only an organiser can give, by name."
    )
    results: list[ReportedResult] = Field(default=[], description="The results, in any order.")


def reported_file(slug: str) -> str:
    """Return the path of a benchmark's or a suite's reported results in the board."""
    return f"benchmarks/{slug}/{REPORTED_FILE}"


def read_reported(root: Path, slug: str) -> Reported:
    """Return what is reported for a benchmark or a suite, which is nothing if it has no file."""
    file = reported_file(slug)
    return read_settings(Reported, root, file) if (root / file).exists() else Reported()
