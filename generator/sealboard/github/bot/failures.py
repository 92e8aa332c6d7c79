"""Telling errors in a submission from failures of the board, for which no team is charged."""

from collections.abc import Iterator
from contextlib import contextmanager

from sealboard.errors import Report, SealboardError
from sealboard.git import GitError
from sealboard.github.client import GitHubError
from sealboard.scoring.guard import ScorerError


@contextmanager
def collect_team_errors(report: Report) -> Iterator[None]:
    """Add a submission's errors to the report. Re-raise failures of the scorer, GitHub or git."""
    try:
        yield
    except (ScorerError, GitHubError, GitError):
        raise
    except SealboardError as error:
        report.errors += error.problems


@contextmanager
def as_board_error() -> Iterator[None]:
    """Re-raise any error as a redacted ScorerError, so that the team is not charged."""
    try:
        yield
    except SealboardError as error:
        raise ScorerError(*error.redacted().problems) from None
