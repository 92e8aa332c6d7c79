"""What the doctor finds."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.errors import Problem
from sealboard.github.client import GitHub, Json
from sealboard.github.workflows.generate import WORKFLOWS

Repair = Callable[[], object]


@dataclass(frozen=True)
class Finding:
    """Something amiss. A `serious` one stops the board or endangers its secrets."""

    problem: Problem
    serious: bool = True
    repair: Repair | None = None


Findings = Iterator[Finding]
"""With `--fix`, each is repaired before the next is looked for."""


def error(what: str, remedy: str, repair: Repair | None = None, *, file: str = "") -> Finding:
    """Return a serious finding."""
    return Finding(Problem(what, remedy, file), True, repair)


def warning(what: str, remedy: str, repair: Repair | None = None, *, file: str = "") -> Finding:
    """Return a finding that a board can live with."""
    return Finding(Problem(what, remedy, file), False, repair)


def workflow_finding(path: str) -> Callable[..., Finding]:
    """Return `error`, or `warning` for the one workflow that a board can do without."""
    return warning if path == WORKFLOWS["Schedule"] else error


@dataclass(frozen=True)
class HostedBoard:
    """A board, and its repository as an admin sees it."""

    board: Board
    key: Key
    github: GitHub
    repository: Json
    workflows: Collection[str]
    """The paths of the workflow files on the default branch."""

    @property
    def main(self) -> str:
        """Return the default branch's name."""
        return str(self.repository["default_branch"])
