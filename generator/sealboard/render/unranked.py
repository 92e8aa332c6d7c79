"""What stands beside a split's ranking and never enters it: reported results and late runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

from sealboard.board.renames import present_id
from sealboard.board.reported import ReportedResult, start_of
from sealboard.render import paths
from sealboard.render.wording import day, month
from sealboard.results.leaderboard import Leaderboard, Row
from sealboard.results.reported import reported_on
from sealboard.words import stamp


@dataclass(frozen=True)
class Unranked:
    """A reported result or a late run, before its scores are formatted."""

    kind: Literal["reported", "late"]
    team: str
    """The team's title, or nothing."""
    name: str
    scores: Mapping[str, float | None]
    ratings: Mapping[str, float]
    given: Mapping[str, str]
    """The text of the benchmark's fields."""
    time: datetime | None
    date: str
    """The date as programs read it, no more exact than it is known."""
    page: str | None = None
    """The run's page, if the board has the run."""
    source: str | None = None
    row: Row | None = None
    """A late run's row."""

    @property
    def day(self) -> str:
        """Return the date as people read it: `5 Jun 2021`, `Jun 2021` or `2021`."""
        if not self.time or len(self.date) == 4:
            return self.date
        return f"{month(self.time)} {self.time.year}" if len(self.date) == 7 else day(self.time)


class Beside:
    """A split's reported results, its late runs and the organiser's ratings of its runs."""

    def __init__(self, table: Leaderboard, titles: Mapping[str, str]) -> None:
        results = reported_on(table.benchmark, table.split)
        self.reported = [_reported(result) for result in results if not result.run]
        self.ratings: dict[str, dict[str, float]] = {}
        """By `team/run` and metric."""
        self.sources: dict[str, str] = {}
        """By `team/run`, where its ratings come from."""
        scored = {row.run.id: row.entry.fingerprint for row in (*table.rows, *table.late)}
        for result in (result for result in results if result.run):
            id = present_id(table.benchmark, result.run)
            if result.fingerprint in ("", scored.get(id)):
                self.ratings.setdefault(id, {}).update(result.scores)
                self.sources |= {id: result.source} if result.source else {}
        # Without references, ratings are all that a run has to show.
        self.reported += [
            Unranked(
                "reported",
                titles[run.team],
                run.name,
                {},
                self.ratings[run.id],
                run.settings.fields,
                *_when(run.settings.submitted),
                page=paths.run_page(run),
            )
            for run in table.pending
            if run.id in self.ratings
        ]
        self.late = [
            Unranked(
                "late",
                titles[row.run.team],
                row.run.title,
                row.entry.scores,
                self.ratings.get(row.run.id, {}),
                row.run.settings.fields,
                *_when(row.time),
                page=paths.run_page(row.run),
                row=row,
            )
            for row in table.late
        ]


def most_decimals(scores: Sequence[float]) -> int:
    """Return how many decimals the most exact of these figures was written with."""
    return max([0, *(-int(Decimal(repr(s)).normalize().as_tuple().exponent) for s in scores)])


def _reported(result: ReportedResult) -> Unranked:
    return Unranked(
        "reported",
        result.team,
        result.name,
        result.scores,
        result.scores,
        result.fields,
        start_of(result.date) if result.date else None,
        result.date or "",
        source=result.source,
    )


def _when(time: datetime | None) -> tuple[datetime | None, str]:
    return (time.astimezone(UTC), stamp(time)) if time else (None, "")
