"""Everything that the site shows, read once. What cannot be read is reported and left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.judging import Progress, read_progress
from sealboard.board.ledger import Kind
from sealboard.board.records import RESULTS
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.site import BoardSettings, Keyring
from sealboard.board.suite import Suite
from sealboard.board.team import Team
from sealboard.errors import Report, fault
from sealboard.render.splits import FieldValue, SplitView, field_values
from sealboard.render.suites import SuiteSplitView
from sealboard.results.attempts import History, Receipt
from sealboard.results.leaderboard import Leaderboard, leaderboard
from sealboard.results.reported import check_reported, main_split
from sealboard.results.suite import SuiteSplit
from sealboard.tasks.base import AnyTask


class BenchmarkView:
    """A benchmark as its pages show it. `main` is the split that a visitor sees first."""

    parts: Mapping[str, "BenchmarkView"] = {}
    """Only a suite has any."""

    def __init__(
        self, board: Board, benchmark: Benchmark, teams: Mapping[str, Team], report: Report
    ) -> None:
        self.benchmark, self.metrics = benchmark, benchmark.metrics
        self.slug, self.title = benchmark.slug, benchmark.title
        self.settings, self.ledger = benchmark.settings, benchmark.ledger
        self.page = f"{self.slug}/index.html"

        check_reported(benchmark, wrong := Report())
        wrong.check()
        found = {team: self._read_runs(board, team, report) for team in teams}
        self.runs_of = {team: runs for team, runs in found.items() if runs}
        self.runs = [run for runs in self.runs_of.values() for run in runs]

        reasons = ((run, benchmark.official_reason(run)) for run in self.runs)
        self.exceptions = [(run, reason) for run, reason in reasons if reason]
        """The runs that were made official after the close, each with the reason."""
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
                if attempts := [a for a in History(benchmark).attempts(team) if not a.late]:
                    self.attempts[team] = [attempt.time.astimezone(UTC) for attempt in attempts]
        self.progress: Progress | None = None
        if self.settings.judging:
            with report.collecting():
                self.progress = read_progress(board.root / RESULTS, first_slug(benchmark))
        self.receipts = self._receipts(report)

    @property
    def task(self) -> AnyTask:
        """Return the benchmark's task."""
        return self.benchmark.task

    @property
    def subject(self) -> str:
        """Say what it is, where it has no summary."""
        return self.task.title

    @property
    def takes_runs(self) -> bool:
        """Return whether teams can send runs, as far as that does not depend on the clock."""
        benchmark = self.benchmark
        return benchmark.has_task and (not benchmark.closed or benchmark.takes_late_runs)

    def status(self, run: Run) -> str:
        """Say in a word or two why the main split has no row for a run."""
        if run.id in self.ledger.disqualified:
            return "disqualified"
        if run.id in self.main.table.invalid:
            return "no longer valid"
        if self.benchmark.is_late(run):
            return "late"
        if run.id in self.main.withheld:
            return "not shown"
        return "sealed" if self.main.split.versions and not self.main.split.shown else "pending"

    def is_late(self, run: Run) -> bool:
        """Return whether a run came after the close. Templates may call only a view's methods."""
        return self.benchmark.is_late(run)

    def official_reason(self, run: Run) -> str:
        """Return why a run that came after the close is official, if it is."""
        return self.benchmark.official_reason(run)

    def time_of(self, run: Run) -> datetime | None:
        """Return when a run came: as GitHub recorded it, or else as `run.yml` says."""
        receipt = self.receipts.get(run.id)
        return receipt.time.astimezone(UTC) if receipt else run.settings.submitted

    def fields_of(self, run: Run) -> list[tuple[str, FieldValue]]:
        """Return the title of each of the benchmark's fields, with a run's value."""
        titles = (field.title or name for name, field in self.settings.fields.items())
        return list(zip(titles, field_values(self.benchmark, run.settings.fields), strict=True))

    def _read_runs(self, board: Board, team: str, report: Report) -> Sequence[Run]:
        return board.runs(self.slug, report, team=team)

    def _receipts(self, report: Report) -> dict[str, Receipt | None]:
        receipts = {line.run.id: line.row.receipt for line in self.main.lines}
        for run in self.runs:
            if run.id not in receipts:
                with report.collecting():
                    receipts[run.id] = self._receipt(run)
        return receipts

    def _receipt(self, run: Run) -> Receipt | None:
        return History(self.benchmark).receipt(run)

    def _splits(self, titles: Mapping[str, str]) -> list[SplitView]:
        """Return the shown splits. If there is none, an unscored one still lists the runs."""
        shown = [split for split in self.benchmark.splits if split.shown]
        main = main_split(self.benchmark)
        shown = shown or [main]
        views: dict[Kind, SplitView] = {}
        for split in shown:
            folder = self.slug if split is main else f"{self.slug}/splits/{split.name}"
            live = views["live"].table if split.kind == "final" and "live" in views else None
            views[split.kind] = self._split_view(split, folder, titles, live)
        return list(views.values())

    def _split_view(
        self, split: Split, folder: str, titles: Mapping[str, str], live: Leaderboard | None
    ) -> SplitView:
        return SplitView(leaderboard(self.benchmark, split, self.runs), folder, titles, live)


class SuiteView(BenchmarkView):
    """A suite as its pages show it, given the `views` of the board's benchmarks."""

    def __init__(
        self,
        board: Board,
        suite: Suite,
        views: Mapping[str, BenchmarkView],
        teams: Mapping[str, Team],
        report: Report,
    ) -> None:
        if broken := [slug for slug in suite.parts if slug not in views]:
            raise fault("a part cannot be shown", "Correct it first.", examples=broken)
        self.suite, self.parts = suite, {slug: views[slug] for slug in suite.parts}
        super().__init__(board, suite, teams, report)
        for team in teams:  # The part with the most attempts is the one that limits the suite.
            if most := max((part.attempts.get(team, []) for part in self.parts.values()), key=len):
                self.attempts[team] = most

    @property
    def subject(self) -> str:
        """Say what it is, where it has no summary."""
        return f"A suite of {len(self.parts)} benchmarks"

    def _read_runs(self, board: Board, team: str, report: Report) -> Sequence[Run]:
        return self.suite.join(r for p in self.parts.values() for r in p.runs_of.get(team, ()))

    def _receipt(self, run: Run) -> Receipt | None:
        receipts = filter(None, (part.receipts.get(run.id) for part in self.parts.values()))
        return max(receipts, key=lambda receipt: receipt.time, default=None)

    def _split_view(
        self, split: Split, folder: str, titles: Mapping[str, str], live: Leaderboard | None
    ) -> SplitView:
        own = {
            slug: view
            for slug in self.suite.part_splits(split.kind)
            for view in self.parts[slug].splits
            if view.split.kind == split.kind
        }
        tables = {slug: view.table for slug, view in own.items()}
        table = SuiteSplit(self.suite, split, tables, self.runs).leaderboard()
        return SuiteSplitView(self.suite, table, folder, titles, live, own)


@dataclass(frozen=True)
class Catalogue:
    """A board as the site shows it. `unavailable` are the benchmarks that could not be read."""

    settings: BoardSettings
    keyring: Keyring
    teams: Mapping[str, Team]
    benchmarks: Sequence[BenchmarkView]
    unavailable: Sequence[str]
    suites: Mapping[str, SuiteView]

    @property
    def listed(self) -> list[BenchmarkView]:
        """Return the suites, and the benchmarks that are no part of one, by name."""
        alone = [view for view in self.benchmarks if view.settings.suite not in self.suites]
        return sorted([*alone, *self.suites.values()], key=lambda view: view.slug)

    @property
    def views(self) -> list[BenchmarkView]:
        """Return all benchmarks and suites."""
        return [*self.benchmarks, *self.suites.values()]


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
    suites = {}
    for suite in board.suites(report):
        with report.collecting(file=suite.folder):
            suites[suite.slug] = SuiteView(board, suite, views, teams, report)
    unavailable = sorted({*board.slugs, *board.suite_slugs} - {*views, *suites})
    teams = {name: _as_shown(board, team, views) for name, team in teams.items()}
    return Catalogue(settings, keyring, teams, list(views.values()), unavailable, suites)


def _as_shown(board: Board, team: Team, views: Mapping[str, BenchmarkView]) -> Team:
    """Return a team without what names its members, if all its runs are anonymous.

    One with no run at all is not named either while a benchmark demands anonymity, or cannot be
    read and so might.
    """
    unread = [slug for slug in board.slugs if slug not in views]
    runs = [run for view in views.values() for run in view.runs_of.get(team.name, ())]
    runs = runs or [r for s in views for r in board.runs(s, Report(), team=team.name, private=True)]
    demanded = unread or any(view.benchmark.demands_anonymity for view in views.values())
    return (
        team.unnamed() if (all(r.settings.anonymous for r in runs) if runs else demanded) else team
    )
