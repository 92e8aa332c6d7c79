"""Everything that the site shows, read once. What cannot be read is reported and left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.judging import Progress, read_progress
from sealboard.board.records import RESULTS
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.site import BoardSettings, Keyring
from sealboard.board.team import Team
from sealboard.errors import Report
from sealboard.render.splits import FieldValue, SplitView, field_values
from sealboard.results.attempts import History, Receipt
from sealboard.results.leaderboard import leaderboard

_NO_SPLIT = Split("live", "live", versions=(), shown=True, secret=True, ladder=False)


class BenchmarkView:
    """A benchmark as its pages show it. `main` is the split that a visitor sees first."""

    def __init__(
        self, board: Board, benchmark: Benchmark, teams: Mapping[str, Team], report: Report
    ) -> None:
        self.benchmark, self.task, self.metrics = benchmark, benchmark.task, benchmark.metrics
        self.slug, self.title = benchmark.slug, benchmark.title
        self.settings, self.ledger = benchmark.settings, benchmark.ledger
        self.page = f"{self.slug}/index.html"

        found = {team: board.runs(self.slug, report, team=team) for team in teams}
        self.runs_of = {team: runs for team, runs in found.items() if runs}
        self.runs = [run for runs in self.runs_of.values() for run in runs]

        self.has_primaries = any(run.settings.primary for run in self.runs)
        self.sealed = [split for split in benchmark.splits if not split.shown]
        self.splits = self._splits({name: team.title for name, team in teams.items()})
        self.main = next(view for view in self.splits if view.folder == self.slug)
        self.published = [view for view in self.splits if view.split.shown]
        scored = [view for view in self.splits if view.lines] or self.splits
        self.has_intervals = any(view.has_intervals for view in scored)

        self.attempts: dict[str, list[datetime]] = {}
        for team in teams:
            with report.collecting():
                if attempts := History(benchmark).attempts(team):
                    self.attempts[team] = [attempt.time.astimezone(UTC) for attempt in attempts]
        self.progress: Progress | None = None
        if self.settings.judging:
            with report.collecting():
                self.progress = read_progress(board.root / RESULTS, first_slug(benchmark))
        self.receipts = self._receipts(report)

    def status(self, run: Run) -> str:
        """Say in a word or two why the main split has no row for a run."""
        if run.id in self.ledger.disqualified:
            return "disqualified"
        if run.id in self.main.withheld:
            return "not shown"
        return "sealed" if self.main.split.versions and not self.main.split.shown else "pending"

    def time_of(self, run: Run) -> datetime | None:
        """Return when a run came: as GitHub recorded it, or else as `run.yml` says."""
        receipt = self.receipts.get(run.id)
        return receipt.time.astimezone(UTC) if receipt else run.settings.submitted

    def fields_of(self, run: Run) -> list[tuple[str, FieldValue]]:
        """Return the title of each of the benchmark's fields, with a run's value."""
        titles = (field.title or name for name, field in self.settings.fields.items())
        return list(zip(titles, field_values(self.benchmark, run), strict=True))

    def _receipts(self, report: Report) -> dict[str, Receipt | None]:
        receipts = {line.run.id: line.row.receipt for line in self.main.lines}
        for run in self.runs:
            if run.id not in receipts:
                with report.collecting():
                    receipts[run.id] = History(self.benchmark).receipt(run)
        return receipts

    def _splits(self, titles: Mapping[str, str]) -> list[SplitView]:
        """Return the shown splits. If there is none, an unscored one still lists the runs."""
        shown = [split for split in self.benchmark.splits if split.shown]
        shown = shown or self.sealed or [_NO_SPLIT]
        main = next((split for split in reversed(shown) if split.versions), shown[0])
        tables = {split.kind: leaderboard(self.benchmark, split, self.runs) for split in shown}
        return [
            SplitView(
                tables[split.kind],
                self.slug if split is main else f"{self.slug}/splits/{split.name}",
                titles,
                tables.get("live") if split.kind == "final" else None,
            )
            for split in shown
        ]


@dataclass(frozen=True)
class Catalogue:
    """A board as the site shows it. `unavailable` are the benchmarks that could not be read."""

    settings: BoardSettings
    keyring: Keyring
    teams: Mapping[str, Team]
    benchmarks: Sequence[BenchmarkView]
    unavailable: Sequence[str]


def read_catalogue(board: Board, report: Report) -> Catalogue:
    """Return a board's content. It is an error if it has benchmarks, and none can be read."""
    settings, keyring = board.settings, board.keyring
    teams = {team.name: team for team in board.teams(report)}
    views = {}
    for benchmark in board.benchmarks(report):
        with report.collecting(file=benchmark.folder):
            views[benchmark.slug] = BenchmarkView(board, benchmark, teams, report)
    if board.slugs and not views:
        report.check()
    unavailable = [slug for slug in board.slugs if slug not in views]
    return Catalogue(settings, keyring, teams, list(views.values()), unavailable)
