"""The bot's answer to a pull request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sealboard.board.benchmark import Benchmark
from sealboard.board.rules import Allowance
from sealboard.board.run import Run
from sealboard.board.suite import Suite
from sealboard.errors import Problem, SealboardError, describe_crash
from sealboard.scoring.feedback import SplitFeedback

State = Literal["success", "pending", "failure", "error"]


@dataclass(frozen=True)
class RunFeedback:
    """What the comment may show of a valid run. `attempt` is the number of its attempt."""

    benchmark: Benchmark
    run: Run
    warnings: Sequence[Problem]
    splits: Sequence[SplitFeedback]
    attempt: int | None
    repeated: bool
    """Whether that attempt was made with another commit."""
    allowance: Allowance | None

    @property
    def failed(self) -> bool:
        """Return whether the task failed on a split that is told of."""
        return any(split.failure for split in self.splits)


@dataclass(frozen=True)
class SuiteFeedback:
    """The `runs` of one entry that a pull request brings, with its `overall` score by split."""

    suite: Suite
    runs: Sequence[RunFeedback]
    overall: Sequence[SplitFeedback]
    lacking: Sequence[str]
    """The parts that the entry has neither here nor on main."""


@dataclass
class Verdict:
    """All that the comment and the commit status say, and what is to happen next.

    `headline` and `notes` are the bot's own words: notes are Markdown, and quote only through
    `markdown.code`.
    """

    state: State
    headline: str
    problems: Sequence[Problem] = ()
    runs: list[RunFeedback] = field(default_factory=list)
    suites: list[SuiteFeedback] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    merge: bool = False
    wake: datetime | None = None
    quiet: bool = False
    """Whether only the commit status is set, with no new comment."""
    final: bool = False
    """Whether the pull request is closed, so that the bot will not look at it again."""


def publishable(error: Exception) -> list[Problem]:
    """Return the problems of one of the bot's own failures, redacted for a comment or a log."""
    if isinstance(error, SealboardError):
        return list(error.redacted().problems)
    return [Problem(f"unexpected {describe_crash(error)}", "Please report this to sealboard.")]
