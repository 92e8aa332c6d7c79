"""The public side of a benchmark's judging: its settings, and its progress in counts."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from sealboard.board.records import Part, Record
from sealboard.board.settings import Line, Many, Name, Settings


class JudgingSettings(Settings):
    """How the references are made from the runs."""

    media: Many[str] = Field(
        default=[],
        description="The ids of the media that a judge needs. By default, the videos of the "
        "public `shots` file, or `queries` and `documents` for a ranking, where the first holds "
        "the queries.",
    )
    obtain: str = Field(default="", description="How to obtain the media, in Markdown.")
    agreement: str = Field(
        default="",
        description="Terms of the media, in Markdown. A team accepts them by listing the "
        "benchmark under `accepts` in its `team.yml`, and is given nothing to judge until then.",
    )
    organisers: Many[Name] = Field(
        default=[],
        description="Teams whose members judge evidence and have the last word on stuck items. "
        "By default, the board's key holders do.",
    )
    depth: int = Field(
        default=10, ge=1, description="For a ranking: how many documents a run pools per query."
    )
    grades: list[Line] = Field(
        default=["Not relevant", "Relevant", "Highly relevant"],
        min_length=2,
        max_length=10,
        description="For a ranking: what the grades are called, from grade 0 upwards.",
    )
    known_people: Literal["video", "all"] = Field(
        default="video",
        description="Whom a judge can add to a shot: the people proposed in the same `video`, or "
        "`all` proven people, which shows every judge every query.",
    )
    packet_size: int = Field(default=200, ge=1, description="The most items a judge holds at once.")
    max_judgments: int = Field(
        default=5, ge=2, description="After this many judges, an organiser has the last word."
    )
    reassign_after_hours: float = Field(
        default=72,
        gt=0,
        le=1e5,
        description="An item left this long is given to another judge as well.",
    )
    live_share: float = Field(
        default=0.3,
        ge=0,
        le=1,
        description="The share of videos, or of queries, whose judgments go to the live split. "
        "The rest go to the final split. Which go where is secret.",
    )
    reference_every_hours: float = Field(
        default=24,
        ge=0,
        le=1e5,
        description="The least time between two reference versions while items are still open.",
    )


class QueueProgress(Part):
    """How many of a queue's items have each status."""

    name: str
    title: str
    waiting: int
    """Not asked yet, as an earlier queue must be settled first."""
    open: int
    stuck: int
    """The judges disagree, so an organiser has the last word."""
    settled: int
    undecidable: int
    """The organiser could not tell either. These are left out of the references."""
    judgments: int
    settled_by_two: int
    """Settled by the first two judges."""
    settled_by_organiser: int

    @property
    def total(self) -> int:
        """Return the number of items in the queue."""
        return self.waiting + self.open + self.stuck + self.settled + self.undecidable


class Progress(Record):
    """The public record of judging. It holds counts, and never an item or a judge's name."""

    updated: datetime
    runs: int
    judges: int
    """Those who have sent judgments, from `teams` different teams. Organisers are not counted."""
    teams: int
    queues: tuple[QueueProgress, ...]
    method: str
    """How the references are made, in a paragraph of plain text."""


def judging_folder(results: Path, slug: str) -> Path:
    """Return where a benchmark's pool is kept, given the board's results folder."""
    return results / slug / "judging"


def progress_file(results: Path, slug: str) -> Path:
    """Return where a benchmark's progress is kept."""
    return judging_folder(results, slug) / "progress.json"


def read_progress(results: Path, slug: str) -> Progress | None:
    """Return a benchmark's progress, or None if nothing has been pooled yet."""
    path = progress_file(results, slug)
    return Progress.read(path) if path.is_file() else None
