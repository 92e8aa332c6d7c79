"""What a board holds of one team, read through the API by a member who has no clone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.names import name_fault, plain_name
from sealboard.board.official import OFFICIAL_FILE
from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX
from sealboard.board.settings import parse_settings
from sealboard.board.suite import SUITE_FILE
from sealboard.board.team import Team, TeamSettings, team_file
from sealboard.errors import Report, SealboardError, fault, suggestion
from sealboard.github.client import GitHubError
from sealboard.github.commit_files import CommitFiles
from sealboard.github.pulls import User
from sealboard.github.remote import Remote
from sealboard.github.submit.answers import Answer, find_answer
from sealboard.results.attempts import Attempt, History
from sealboard.results.private import PrivateScore, private_folder, read_private

_SETTINGS = ("benchmark.yml", "ledger.yml", SUITE_FILE, OFFICIAL_FILE)


@dataclass(frozen=True)
class OpenPull:
    """A member's open pull request, with the bot's answer to its last commit."""

    url: str
    title: str
    answer: Answer | None


def signed_in(main: Remote) -> User:
    """Return whose token it is."""
    found = main.github.call("users.get_authenticated")
    return User(found["id"], found["login"])


def find_team(main: Remote, user: User, name: str | None = None) -> Team | None:
    """Return the team of this name, or else the account's, if main has it."""
    names = sorted(main.listing("submissions"))
    if name:
        if not (team := _read_team(main, plain_name(name))):
            raise fault("the board has no such team", suggestion(name, names), examples=[name])
        return team
    # Reading a team takes two requests, so the account's latest branches are asked first.
    recent = islice(main.github.pages("pulls.list", state="all"), 100)
    own = [pull["head"]["ref"].split("/") for pull in recent if User.author_of(pull) == user]
    for candidate in sorted(names, key=lambda name: not any(name in branch for branch in own)):
        with Report().collecting():
            if (team := _read_team(main, candidate)) and user.id in team.ids:
                return team
    return None


def open_pulls_of(main: Remote, accounts: set[int]) -> list[OpenPull]:
    """Return the open pull requests of some accounts, oldest first."""
    return [
        OpenPull(pull["html_url"], pull["title"], find_answer(main.github, pull["head"]["sha"]))
        for pull in main.github.pages("pulls.list", state="open", sort="created", direction="asc")
        if (author := User.author_of(pull)) and author.id in accounts
    ]


class TeamRecords:
    """A team's runs and results. What is asked for is downloaded into the empty folder `root`."""

    def __init__(self, main: Remote, team: str, root: Path) -> None:
        self._main, self._team, self._root = main, team, root

    @cached_property
    def board(self) -> Board:
        """Return a board that has the settings of the benchmarks, and nothing else."""
        files = self._main.files("benchmarks")
        files.save(self._root, lambda path: path.split("/", 2)[-1] in _SETTINGS)
        return Board(self._root)

    def runs(self, slug: str, report: Report) -> list[Run]:
        """Return the team's runs on main, the private ones included."""
        runs = []
        for name in self._files.run_names(slug, self._team):
            with report.collecting():
                runs.append(self._files.run(slug, self._team, name))
        return runs

    def attempts(self, benchmark: Benchmark) -> list[Attempt]:
        """Return the team's attempts, oldest first."""
        history = History(benchmark)
        self._download(history.attempt_file(self._team, 1).parent, "", ".json")
        return history.attempts(self._team)

    def private_scores(
        self, benchmark: Benchmark, key: Key, run: str = ""
    ) -> Iterator[PrivateScore | SealboardError]:
        """Yield each private score of the team, or of one run, or else why it does not open."""
        folder = private_folder(benchmark, self._team)
        self._download(folder, run and f"{run}.", SUFFIX)
        for path in sorted(folder.glob(f"*{SUFFIX}")):
            try:
                yield read_private(benchmark, self._team, path, key)
            except SealboardError as error:
                yield error

    @cached_property
    def _files(self) -> CommitFiles:
        return self._main.files(f"submissions/{self._team}")

    @cached_property
    def _results(self) -> Remote | None:
        try:
            return Remote(self._main.github, RESULTS)
        except GitHubError as error:
            if error.status != 404:
                raise
            return None

    def _download(self, folder: Path, start: str, end: str) -> None:
        """Get the files in a folder of the results whose names start and end so."""
        if self._results:
            place = folder.relative_to(self._root / RESULTS).as_posix()
            self._results.files(place).save(
                self._root / RESULTS,
                lambda path: path.startswith(f"{place}/{start}") and path.endswith(end),
            )


def _read_team(main: Remote, name: str) -> Team | None:
    if name_fault(name):
        return None
    files, file = main.files(f"submissions/{name}"), team_file(name)
    return Team(name, parse_settings(TeamSettings, file, files[file])) if file in files else None
