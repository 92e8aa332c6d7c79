"""A benchmark's rules for pull requests. Runs that a maintainer commits are exempt from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sealboard.board.run import IDENTIFYING, RUN_FILE, Run
from sealboard.board.settings import Deadline, Line, Many, Moment, Scalar, Settings
from sealboard.errors import Report, suggestion
from sealboard.words import when

DAY = timedelta(hours=24)
RUN_DETAILS = ("description", "authors", "paper", "code")

_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Allowance:
    """A team's attempts at one moment. None stands for no limit."""

    left_today: int | None
    left_in_total: int | None
    next_free: datetime | None
    """When the daily limit next gives an attempt back, if it ever will."""

    @property
    def available(self) -> bool:
        """Return whether the team may make an attempt now."""
        return self.left_today != 0 and self.left_in_total != 0

    def describe(self) -> str:
        """Say what is left, and when more comes."""
        counts = {"for now": self.left_today, "in all": self.left_in_total}
        left = ", ".join(f"{count} {span}" for span, count in counts.items() if count is not None)
        if not left:
            return "Attempts are not limited."
        free = f" The next comes free at {when(self.next_free)}." if self.next_free else ""
        return f"Attempts left: {left}.{free}"


class LateRules(Settings):
    """How often a team may see a late run's scores. Attempts before the close do not count."""

    attempts_per_day: int = Field(default=1, gt=0, description="In any 24 hours.")
    attempts_total: int = Field(default=10, gt=0, description="In all.")


def _switch(given: object) -> object:
    flag = _FLAGS.get(str(given).lower())
    return given if flag is None else {} if flag else None


class Rules(Settings):
    """The `rules` of `benchmark.yml`."""

    opens: Moment | None = Field(default=None, description="No run is taken before this time.")
    deadline: Deadline | None = Field(
        default=None,
        description="No run is taken after this time. A date alone means its end, in UTC.",
    )
    attempts_per_day: int | None = Field(
        default=None, gt=0, description="How many live scores a team may see in any 24 hours."
    )
    attempts_total: int | None = Field(
        default=None, gt=0, description="How many live scores a team may see in all."
    )
    primary_runs: int = Field(default=1, ge=0, description="How many primary runs a team may keep.")
    contrastive_runs: int | None = Field(
        default=None, ge=0, description="How many other runs a team may keep."
    )
    required: Many[str] = Field(
        default=[],
        description="What a run must give: description, authors, paper, code or a field.",
    )
    terms: str = Field(
        default="", description="What a team must accept before it submits, in Markdown."
    )
    contact: bool = Field(
        default=False, description="Whether a team must give an email address, which is sealed."
    )
    private_runs: bool = Field(
        default=True, description="Whether a team may send runs whose scores only it sees."
    )
    private_scores: bool = Field(
        default=False, description="Until the reveal, a team sees only its own live scores."
    )
    anonymous: bool = Field(
        default=False, description="Runs must be anonymous until the reveal, which names them."
    )
    auto_merge: bool = Field(
        default=True, description="Whether the bot merges valid pull requests."
    )
    late_runs: Annotated[
        LateRules | None, BeforeValidator(_switch, json_schema_input_type=LateRules | bool | None)
    ] = Field(default=None, description="Go on taking runs after the reveal: `true`, or limits.")

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens and self.deadline and self.opens >= self.deadline:
            raise ValueError("Put the opening time before the deadline")
        return self

    @property
    def when_late(self) -> "Rules":
        """Return the rules for late runs: other limits, and no dates."""
        limits = dict(self.late_runs or LateRules())
        return self.model_copy(update={"opens": None, "deadline": None, **limits})

    def window(self, time: datetime) -> Literal["early", "open", "late"]:
        """Return whether a time is before the opening, after the deadline, or between them."""
        if self.opens and time < self.opens:
            return "early"
        return "late" if self.deadline and time > self.deadline else "open"

    def allowance(self, attempts: Sequence[datetime], now: datetime) -> Allowance:
        """Return what is left to a team that made attempts at these times."""
        total = None if self.attempts_total is None else max(self.attempts_total - len(attempts), 0)
        if self.attempts_per_day is None:
            return Allowance(None, total, None)
        recent = sorted(time for time in attempts if time > now - DAY)[-self.attempts_per_day :]
        today = self.attempts_per_day - len(recent)
        next_free = recent[0] + DAY if recent and total != 0 else None
        return Allowance(today if total is None else min(today, total), total, next_free)

    def check_kept(self, runs: Sequence[Run], report: Report) -> None:
        """Report a team that would have too many primary or contrastive runs on a benchmark."""
        runs = [run for run in runs if not run.settings.private]
        for kind, most in (("primary", self.primary_runs), ("contrastive", self.contrastive_runs)):
            kept = [run for run in runs if run.settings.primary == (kind == "primary")]
            if most is not None and len(kept) > most:
                report.error(
                    f"the team has {len(kept)} {kind} runs, and may keep {most}",
                    "Withdraw or replace one, or change 'primary' in its run.yml.",
                    file=kept[0].folder.rpartition("/")[0],
                    examples=[run.name for run in kept],
                )


class RunField(Settings):
    """Something that a benchmark asks about each run."""

    title: Line = Field(
        default="", description="The column's heading. By default, the field's name."
    )
    help: Line = Field(default="", description="What to write in it.")
    type: Literal["text", "number", "flag"] = Field(
        default="text", description="The kind of value."
    )
    better: Literal["lower", "higher"] = Field(
        default="lower", description="For a number: which end makes a good trade-off with a score."
    )
    choices: list[Scalar] = Field(
        default=[], description="The only values allowed, if any are listed."
    )

    def parse(self, text: str) -> str | float | bool | None:
        """Return a run's value as the field's type, or None if it is not one."""
        if self.choices and text not in self.choices:
            return None
        if self.type == "flag":
            return _FLAGS.get(text.lower())
        if self.type == "text":
            return text if len(text) <= 200 and text.isprintable() else None
        try:
            return float(text) if math.isfinite(float(text)) else None
        except ValueError:
            return None

    @property
    def wanted(self) -> str:
        """Say what the field takes."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        kinds = {"text": "one line of at most 200 characters", "flag": "true or false"}
        return kinds.get(self.type, "a number")


def check_details(run: Run, fields: Mapping[str, RunField], rules: Rules, report: Report) -> None:
    """Report what a run's `run.yml` lacks or gets wrong."""
    file, given = f"{run.folder}/{RUN_FILE}", run.settings.fields
    for name, text in given.items():
        if name not in fields:
            report.error(
                "the benchmark has no such field",
                suggestion(name, fields),
                file=file,
                examples=[name],
            )
        elif fields[name].parse(text) is None:
            remedy = f"Give {fields[name].wanted}."
            report.error(f"the field '{name}' is wrong", remedy, file=file, examples=[text])
    hidden = IDENTIFYING if run.settings.anonymous else ()
    if named := [name for name in hidden if getattr(run.settings, name)]:
        remedy = "Seal them with `sealboard submit --anonymous`. What was pushed stays public."
        report.error("an anonymous run has public details", remedy, file=file, examples=named)
    if run.settings.private and run.settings.primary:
        remedy = "Leave out --private or --primary."
        report.error("a private run is not ranked, so it cannot be primary", remedy, file=file)
    for name in (name for name in rules.required if name not in hidden):
        if name in RUN_DETAILS and not getattr(run.settings, name):
            flag = "--author" if name == "authors" else f"--{name}"
            report.error(f"'{name}' is required", f"Add it, or submit with {flag}.", file=file)
        elif name in fields and not given.get(name):
            remedy = f"Add it under 'fields', or submit with --field {name}=VALUE."
            report.error(f"the field '{name}' is required", remedy, file=file)
