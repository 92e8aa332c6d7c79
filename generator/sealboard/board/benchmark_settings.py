"""What an organiser decides about a benchmark."""

from typing import Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from sealboard.board.judging import JudgingSettings
from sealboard.board.ledger import KINDS, Kind
from sealboard.board.program import ScoreSettings
from sealboard.board.rules import RUN_DETAILS, Rules, RunField
from sealboard.board.settings import Line, Many, Name, Prose, Scalars, Settings, SettingsFile
from sealboard.errors import suggestion
from sealboard.reading.source import LIMITS, MIB, Limits

_RUN_MIB, _SEALED_MIB = LIMITS.run_bytes // MIB, LIMITS.sealed_bytes // MIB


class SplitSettings(Settings):
    """How one of the splits `open`, `live` and `final` is shown."""

    name: Name | None = Field(
        default=None, description="Another name for it, on the site and in URLs."
    )
    ladder: bool = Field(
        default=False,
        description="For `live`: show a score only when it clearly beats the team's best.",
    )


class LiveScores(Settings):
    """How little a secret live split shows, so that its answers cannot be read from its scores."""

    digits: int = Field(
        default=3,
        ge=2,
        le=10,
        description="Significant digits of the ranking metric. Other metrics, breakdowns and "
        "scores on the Ladder get one fewer.",
    )
    worst: dict[str, FiniteFloat] = Field(
        default={}, description='By metric, the X beyond which a score shows as "worse than X".'
    )
    breakdowns: bool = Field(default=False, description="Whether to show scores by category.")


class LimitSettings(Settings):
    """Lower limits on a run than the defaults."""

    run_mib: int = Field(
        default=_RUN_MIB, gt=0, le=_RUN_MIB, description="A run's unpacked size, in MiB."
    )
    sealed_mib: int = Field(
        default=_SEALED_MIB, gt=0, le=_SEALED_MIB, description="A stored file's size, in MiB."
    )
    members: int = Field(
        default=LIMITS.members,
        gt=0,
        le=LIMITS.members,
        description="Files in a run's folder or archive.",
    )
    line_bytes: int = Field(
        default=LIMITS.line_bytes,
        gt=0,
        le=LIMITS.line_bytes,
        description="A line or a reply, in bytes.",
    )
    depth: int = Field(default=LIMITS.depth, gt=3, le=LIMITS.depth, description="Nesting of JSON.")

    def for_reading(self) -> Limits:
        """Return the limits as the readers take them."""
        sizes = self.run_mib * MIB, self.sealed_mib * MIB
        return Limits(*sizes, members=self.members, line_bytes=self.line_bytes, depth=self.depth)


def check_required(rules: Rules, fields: dict[str, RunField]) -> None:
    """Raise a ValueError if the rules require something that no run can give."""
    known = [*RUN_DETAILS, *fields]
    for name in rules.required:
        if name not in known:
            raise ValueError(f"rules.required names no field '{name}'. {suggestion(name, known)}")


class BenchmarkSettings(SettingsFile):
    """`benchmarks/<slug>/benchmark.yml`."""

    title: Line = Field(default="", description="The name to show. By default, the slug.")
    summary: Prose = Field(default="", description="A sentence for the home page.")
    task: str = Field(
        description="A task's name, or a Python file or folder in the benchmark's folder."
    )
    options: Scalars = Field(
        default={},
        description="The task's options.",
        json_schema_extra={"type": ["object", "null"]},
    )
    metrics: Many[str] = Field(
        default=[],
        description="The metrics to show, the ranking one first. By default, the task's.",
    )
    scores: dict[str, ScoreSettings] = Field(
        default={}, description="For a scoring program: each metric's key, title and direction."
    )
    precision: int = Field(default=4, ge=0, le=10, description="The most decimals of a score.")
    percent: bool | Many[str] = Field(
        default=False,
        union_mode="left_to_right",
        description="Write 0.815 as 81.5: `true` for each metric from 0 to 1, or else a list of "
        "metrics. `precision`, the JSON and the CSV still count from 0 to 1.",
    )
    live_scores: LiveScores | None = Field(
        default=None,
        description="Limits on what a live score tells. Without them it is shown in full.",
    )
    intervals: bool = Field(
        default=True,
        description="Resample the items, for intervals and rank ranges. Switch it off if a metric "
        "is too slow for that.",
    )
    ranked: Literal["all", "best", "primary"] = Field(
        default="all", description="What gets a rank: every run, each team's best, or primary runs."
    )
    runs: Literal["sealed", "sealed-until-retired", "plain"] = Field(
        default="sealed",
        description="Whether runs stay sealed, are opened on retirement, or are plain.",
    )
    splits: dict[Kind, SplitSettings] = Field(default={}, description="Settings of each split.")
    suite: Name | None = Field(
        default=None, description="The suite that it is a part of, which has its rules and fields."
    )
    rules: Rules = Field(default=Rules(), description="Rules for pull requests.")
    fields: dict[Name, RunField] = Field(
        default={}, description="What to ask about each run, by name."
    )
    baselines: Many[str] = Field(
        default=[],
        description="Each `team` or `team/run` that is shown for comparison, with no rank.",
    )
    smallest_group: int = Field(
        default=30, ge=10, description="The fewest items that a secret split's breakdown may show."
    )
    limits: LimitSettings = Field(default=LimitSettings(), description="Limits on a run's size.")
    judging: JudgingSettings | None = Field(
        default=None, description="Collaborative judging. `{}` takes the defaults."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.scores and self.task != "program":
            raise ValueError("Only the task 'program' takes 'scores'")
        if self.suite and {"rules", "fields"} & self.model_fields_set:
            raise ValueError(f"Set rules and fields in benchmarks/{self.suite}/suite.yml, not here")
        check_required(self.rules, self.fields)
        if any(split.ladder for kind, split in self.splits.items() if kind != "live"):
            raise ValueError("Only the live split can have a ladder")
        names = [self.split(kind).name or kind for kind in KINDS]
        if len(set(names)) < len(names):
            raise ValueError("Give each split a name that no other split has")
        return self

    @property
    def terms(self) -> str:
        """Return all that a team must accept, in Markdown: the rules' terms, then the media's."""
        texts = self.rules.terms, self.judging.agreement if self.judging else ""
        return "\n\n".join(filter(str.strip, texts))

    def split(self, kind: Kind) -> SplitSettings:
        """Return a split's settings."""
        return self.splits.get(kind, SplitSettings())
