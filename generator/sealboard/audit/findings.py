"""What an audit found. All of it can be published."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from sealboard.errors import Problem, SealboardError

Subject = Literal["board", "references", "run", "score", "attempt", "limit", "site"]

RESCORE = "If the board has changed since it was scored, run `sealboard score`."


@dataclass
class Counts:
    """How much was checked. A score is one run on one split."""

    references: int = 0
    scores: int = 0
    recomputed: int = 0
    attempts: int = 0
    site_files: int = 0


@dataclass
class Findings:
    """Differences fail an audit. Notes tell what it could not check, or what is only unusual."""

    root: Path
    differences: dict[Problem, Subject] = field(default_factory=dict)
    notes: list[Problem] = field(default_factory=list)
    checked: Counts = field(default_factory=Counts)

    def add(self, subject: Subject, problems: Iterable[Problem]) -> None:
        """Keep problems as differences, each once."""
        for problem in problems:
            self.differences[replace(problem, file=self._relative(problem.file))] = subject

    def differ(self, subject: Subject, what: str, remedy: str, *, file: str | Path) -> None:
        """Keep one difference."""
        self.add(subject, [Problem(what, remedy, str(file))])

    def note(self, what: str, remedy: str = "", *, file: str | Path = "") -> None:
        """Keep one note."""
        note = Problem(what, remedy, self._relative(str(file)))
        if note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def checking(self, subject: Subject) -> Iterator[None]:
        """Keep the error that ends a block as a difference, and go on."""
        try:
            yield
        except SealboardError as error:
            self.add(subject, error.redacted().problems)

    def as_json(self) -> dict[str, Any]:
        """Return the findings as `audit --json` prints them."""
        return {
            "format": 1,
            "passed": not self.differences,
            "checked": vars(self.checked),
            "differences": [{"subject": s, **_fields(p)} for p, s in self.differences.items()],
            "notes": [_fields(note) for note in self.notes],
        }

    def _relative(self, file: str) -> str:
        path = Path(file)
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else file


def _fields(problem: Problem) -> dict[str, str]:
    return {"file": problem.file, "what": problem.what, "remedy": problem.remedy}
