"""The board: the way in to its benchmarks, teams and runs.

Each is read when it is asked for, so that one bad file stops only what depends on it.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sealboard.board.benchmark import Benchmark
from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import Ledger
from sealboard.board.names import check_name, name_fault
from sealboard.board.official import DisplacedRun
from sealboard.board.renames import check_not_given_up
from sealboard.board.run import RUN_FILE, Run, RunSettings, parse_run, run_folder
from sealboard.board.settings import read_settings
from sealboard.board.site import BOARD_FILE, KEYS_FILE, BoardSettings, Keyring
from sealboard.board.storage import subfolders, write_file
from sealboard.board.suite import SHARED, Suite, SuiteSettings, suite_file
from sealboard.board.team import Team, TeamSettings, team_file
from sealboard.board.worktree import Worktree
from sealboard.errors import Report, SealboardError, fault, suggestion


class Board:
    """The board at `root`, as it is when first read: make a new one after its files change.

    A `trusted` board may run its own task code without asking.
    """

    def __init__(
        self, root: Path, *, trusted: bool = False, worktree: Worktree | None = None
    ) -> None:
        self.root = root
        self.trusted = trusted
        self.worktree = worktree or Worktree()
        self._benchmarks: dict[str, Benchmark] = {}
        self._suite_settings: dict[str, SuiteSettings] = {}
        self._teams: dict[str, Team] = {}

    @classmethod
    def find(cls, start: Path | None = None, *, trusted: bool = False) -> "Board":
        """Return the board that holds a folder, by default the current one."""
        folder = (start or Path.cwd()).resolve()
        for root in (folder, *folder.parents):
            if (root / BOARD_FILE).is_file():
                return cls(root, trusted=trusted)
        raise fault(
            f"this folder is not in a board: there is no {BOARD_FILE} in it or above it",
            "Go to a board's folder, or make one with `sealboard init DIR`.",
            file=folder,
        )

    @cached_property
    def settings(self) -> BoardSettings:
        """Return `site/board.yml`."""
        return read_settings(BoardSettings, self.root, BOARD_FILE)

    @cached_property
    def keyring(self) -> Keyring:
        """Return `site/keys.yml`."""
        return read_settings(Keyring, self.root, KEYS_FILE)

    @property
    def slugs(self) -> list[str]:
        """Return the names of the benchmarks, without the suites."""
        return [slug for slug in subfolders(self.root / "benchmarks") if not self.is_suite(slug)]

    @property
    def suite_slugs(self) -> list[str]:
        """Return the names of the suites."""
        return list(filter(self.is_suite, subfolders(self.root / "benchmarks")))

    def is_suite(self, slug: str) -> bool:
        """Return whether a name is a suite's."""
        return not name_fault(slug) and (self.root / suite_file(slug)).exists()

    @cached_property
    def team_names(self) -> list[str]:
        """Return the names of the teams."""
        return self.worktree.subfolders(self.root / "submissions")

    def benchmark(self, slug: str) -> Benchmark:
        """Return a benchmark."""
        if slug not in self._benchmarks:
            if self.is_suite(slug):
                parts = list(self.suite_settings(slug).parts)
                raise fault(f"{slug} is a suite", "Name one of its parts.", examples=parts)
            if slug not in (names := subfolders(self.root / "benchmarks")):
                remedy = suggestion(slug, names)
                raise fault("the board has no such benchmark", remedy, examples=[slug])
            folder = f"benchmarks/{slug}"
            check_name(slug, "benchmark", file=folder)
            settings = read_settings(BenchmarkSettings, self.root, f"{folder}/benchmark.yml")
            ledger = read_settings(Ledger, self.root, f"{folder}/ledger.yml")
            settings = self._with_suite(slug, settings, ledger)
            self._benchmarks[slug] = Benchmark(
                self.root, slug, settings, ledger, self.trusted, self.worktree
            )
        return self._benchmarks[slug]

    def suite_settings(self, slug: str) -> SuiteSettings:
        """Return a suite's `suite.yml`, without reading its parts."""
        if slug not in self._suite_settings:
            self._suite_settings[slug] = read_settings(SuiteSettings, self.root, suite_file(slug))
        return self._suite_settings[slug]

    def suite(self, slug: str) -> Suite:
        """Return a suite with its parts."""
        declared, file = self.suite_settings(slug), suite_file(slug)
        try:
            parts = list(map(self.benchmark, declared.parts))
        except SealboardError as error:
            raise error.placed(file) from None
        if strangers := [part.slug for part in parts if part.settings.suite != slug]:
            remedy = (
                f"Run `sealboard suite add {slug}` with all its parts, or take it off the list."
            )
            raise fault("a part has not joined the suite", remedy, file=file, examples=strangers)
        ledger = read_settings(Ledger, self.root, f"benchmarks/{slug}/ledger.yml")
        return Suite.of(self.root, slug, declared, ledger, parts)

    def benchmark_or_suite(self, slug: str) -> Benchmark:
        """Return whichever a name stands for."""
        return self.suite(slug) if self.is_suite(slug) else self.benchmark(slug)

    def parts(self, slug: str) -> list[Benchmark]:
        """Return a suite's parts, or a benchmark alone."""
        return [*self.suite(slug).parts.values()] if self.is_suite(slug) else [self.benchmark(slug)]

    def _with_suite(
        self, slug: str, settings: BenchmarkSettings, ledger: Ledger
    ) -> BenchmarkSettings:
        """Return a benchmark's settings, with those that it takes from its suite."""
        if not (name := settings.suite):
            return settings
        listed = self.suite_settings(name).parts if self.is_suite(name) else {}
        if not listed.keys() & {slug, *ledger.names}:  # A rename may be under way.
            raise fault(
                f"no suite '{name}' has this benchmark among its parts",
                f"List it in {suite_file(name)}, or replace 'suite' by rules of its own.",
                file=f"benchmarks/{slug}/benchmark.yml",
            )
        shared = {key: getattr(self.suite_settings(name), key) for key in SHARED}
        return settings.model_copy(update=shared)

    def team(self, name: str) -> Team:
        """Return a team."""
        if name not in self._teams:
            if not (self.root / "submissions" / check_name(name, "team")).is_dir():
                check_not_given_up(self.benchmarks(Report()), "team", name)
                remedy = f"Add it with `sealboard team add {name} --member LOGIN`."
                raise fault("the board has no such team", remedy, examples=[name])
            self._teams[name] = Team(name, read_settings(TeamSettings, self.root, team_file(name)))
        return self._teams[name]

    def run(self, slug: str, team: str, name: str) -> Run:
        """Return a run. An official one stays as it was at the close, whatever its folder holds."""
        closed = self._closed(slug)
        if closed is None:
            return self.stored_run(slug, team, name)
        run = Run(slug, self.team(team).name, check_name(name, "run"), RunSettings(), {})
        listed = None if run.id in closed.ledger.disqualified else closed.official_run(run)
        if not (listed and listed.digests):
            return self.stored_run(slug, team, name)
        if self.worktree.exists(self.root / run.folder):
            run = self.stored_run(slug, team, name)
        if listed.primary not in (None, run.settings.primary):
            run = replace(run, settings=run.settings.model_copy(update={"primary": listed.primary}))
        if run.settings.private:
            run = replace(run, settings=run.settings.model_copy(update={"private": False}))
        if run.stored and listed.has(run):
            return run
        sealed = closed.settings.runs != "plain" if listed.sealed is None else listed.sealed
        return DisplacedRun.of(run, listed, sealed=sealed)

    def _closed(self, slug: str) -> Benchmark | None:
        """Return a benchmark if it has official runs. Whoever reads a broken one reports that."""
        with suppress(SealboardError):
            return benchmark if (benchmark := self.benchmark(slug)).official else None
        return None

    def stored_run(self, slug: str, team: str, name: str) -> Run:
        """Return the run that a folder holds."""
        folder = run_folder(slug, self.team(team).name, check_name(name, "run"))
        path = self.root / folder
        if path.is_symlink() or path.is_file() or not self.worktree.exists(path):
            known = self.worktree.subfolders(path.parent)
            raise fault("there is no such run", suggestion(name, known), file=folder)
        stored = self.worktree.run_files(self.root, folder)
        try:
            settings = stored.read(RUN_FILE)
        except (FileNotFoundError, IsADirectoryError):
            settings = None
        return parse_run(slug, team, name, settings, stored)

    def benchmarks(self, report: Report) -> list[Benchmark]:
        """Return the benchmarks that can be read, and report the others."""
        found = []
        for slug in self.slugs:
            with report.collecting():
                found.append(self.benchmark(slug))
        return found

    def suites(self, report: Report) -> list[Suite]:
        """Return the suites that can be read, and report the others."""
        found = []
        for slug in self.suite_slugs:
            with report.collecting():
                found.append(self.suite(slug))
        return found

    def benchmarks_and_suites(self) -> list[Benchmark]:
        """Return all of either kind that can be read. They share one set of names."""
        return [*self.benchmarks(Report()), *self.suites(Report())]

    def teams(self, report: Report) -> list[Team]:
        """Return the teams that can be read, and report the others."""
        found = []
        for name in self.team_names:
            with report.collecting():
                found.append(self.team(name))
        return found

    def runs(
        self, slug: str, report: Report, *, team: str | None = None, private: bool = False
    ) -> list[Run]:
        """Return a benchmark's runs, or one team's, that can be read, and report the others.

        A suite's runs are its entries. Private runs are in no result, page or pool, so they are
        left out unless `private` asks for them too.
        """
        if self.is_suite(slug):
            suite = self.suite(slug)
            return [
                *suite.join(
                    r for p in suite.parts for r in self.runs(p, report, team=team, private=private)
                )
            ]
        found = []
        closed = self._closed(slug)
        for owner in [team] if team else self.team_names:
            names = self.worktree.subfolders(self.root / "submissions" / owner / slug)
            if closed and owner in self.team_names:
                names = sorted({*names, *closed.official_names.get(owner, ())})
            for name in names:
                with report.collecting(file=run_folder(slug, owner, name)):
                    found.append(self.run(slug, owner, name))
        return [run for run in found if private or not run.settings.private]

    def check_members(self, team: Team, report: Report) -> None:
        """Report accounts of `team` that another team has too: they would double its attempts."""
        for other in self.teams(Report()):
            if other.name != team.name and (shared := other.ids & team.ids):
                report.error(
                    f"an account is also in the team '{other.name}'",
                    "An account can be in one team only: remove it from one.",
                    file=team_file(team.name),
                    examples=[m.login for m in team.settings.members if m.id in shared],
                )

    def add_team(self, team: Team) -> None:
        """Write a new team."""
        file, report = team_file(check_name(team.name, "team")), Report()
        if (self.root / file).exists():
            raise fault("the team exists already", "Edit this file to change it.", file=file)
        check_not_given_up(self.benchmarks(Report()), "team", team.name)
        self.check_members(team, report)
        report.check()
        write_file(self.root / file, team.settings.dump())
        self.team_names = sorted({*self.team_names, team.name})
