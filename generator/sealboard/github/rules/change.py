"""What a pull request would do to main, read from git's objects and never checked out."""

from dataclasses import dataclass, field
from functools import cached_property
from subprocess import TimeoutExpired

from sealboard.board.form import is_form
from sealboard.board.names import check_name
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, Run, run_folder
from sealboard.board.settings import parse_settings
from sealboard.board.site import KEYS_FILE
from sealboard.board.team import Team, TeamSettings, is_contact, team_file
from sealboard.errors import SHOWN, Report, fault
from sealboard.github.checkout import Checkout
from sealboard.github.commit_files import CommitFiles
from sealboard.github.rules.file_names import check_paths
from sealboard.judging.intake import is_judgments
from sealboard.reading.source import MIB

MOST_RUNS = 25
"""In a suite, the runs of one name count as one."""

LISTING_SECONDS = 20.0
"""Time to list the changed files. A million take less, but a few nested trees can name billions."""


@dataclass(frozen=True)
class RunChange:
    """A run that is added, replaced, edited or withdrawn. `run` is None for the last."""

    slug: str
    name: str
    run: Run | None
    new_data: bool


@dataclass
class Proposal:
    """A change within one team's folder, as typed objects."""

    team: Team
    """The team as it would be."""
    runs: list[RunChange] = field(default_factory=list)
    judgments: dict[str, bytes] = field(default_factory=dict)
    contacts: list[str] = field(default_factory=list)
    """The paths of the contact addresses that the team would have."""


class Change:
    """A head commit against main as it is now.

    `paths` joins what the branch changed with what merging it would change. These can differ: git
    follows a folder that has moved on main, and a branch can have several fork points.
    """

    def __init__(self, main: Checkout, head: str) -> None:
        self._git, self._main, self._head = main.git, main.commit, head
        self._board = main.board
        fork_point = main.git.fork_point(main.commit, head)
        try:
            branch_paths = main.git.changed(
                fork_point or main.commit, head, seconds=LISTING_SECONDS
            )
        except TimeoutExpired:
            raise fault("this changes more files than can be listed", "Send fewer.") from None
        self.tree = main.git.merged(main.commit, head) if fork_point else None
        """The result of the merge, or None if there can be none."""
        self.merged_paths = main.git.changed(main.commit, self.tree) if self.tree else []
        self.paths = sorted({*branch_paths, *self.merged_paths})

    @property
    def forms(self) -> list[str]:
        """Return the files of the Submit page's form that it adds, if it changes nothing else."""
        if not (self.tree and all(map(is_form, self.paths))):
            return []
        known = self._git.records("ls-tree", "--name-only", "-z", self._main)
        return [] if set(known) & set(self.merged_paths) else self.merged_paths

    def stand_for(self, commit: str) -> None:
        """Take a commit on main, the unpacked form, as the result of the merge. Call this first."""
        self.tree = commit
        self.paths = self.merged_paths = self._git.changed(self._main, commit)

    @cached_property
    def teams(self) -> list[str]:
        """Return the teams in whose folders something changes."""
        return sorted({team for path in self.paths if (team := team_of(path))})

    @property
    def team(self) -> str | None:
        """Return the team, if all that changes is in the folder of one."""
        inside = len(self.teams) == 1 and all(map(team_of, self.paths))
        return self.teams[0] if inside else None

    @property
    def slugs(self) -> list[str]:
        """Return the benchmarks whose runs or judgments change."""
        deep = (path for path in self.paths if team_of(path) and path.count("/") > 3)
        return sorted({path.split("/")[3 if is_judgments(path) else 2] for path in deep})

    @property
    def watched(self) -> list[str]:
        """Return the places on main that a verdict on this change depends on."""
        teams = [f"submissions/{team}" for team in self.teams[:SHOWN]]
        known = set(self._board.slugs)
        slugs = {*self.slugs[:MOST_RUNS], *known.intersection(self.slugs), *self._board.suite_slugs}
        return [KEYS_FILE, *teams, *(f"benchmarks/{slug}" for slug in sorted(slugs))]

    @cached_property
    def files(self) -> CommitFiles:
        """Return the team's folder as it would be after the merge."""
        if self.tree is None:
            raise fault(
                "this branch conflicts with main",
                "Run `sealboard submit` again, or make the change anew on a branch from today's "
                "main. That costs no attempt.",
            )
        return CommitFiles.of_tree(self._git, self.tree, f"submissions/{self.team}")

    def team_after(self, name: str) -> Team:
        """Return the team as it would be after the merge."""
        file = team_file(check_name(name, "team"))
        if file not in self.files or not self.files.entries[file].regular:
            raise fault(
                "the team would have no such file",
                "Keep it as a plain file. `sealboard submit` writes one for a new team.",
                file=file,
            )
        return Team(name, parse_settings(TeamSettings, file, self.files[file]))

    def proposal(self, board: Board, team: Team) -> Proposal:
        """Return what the change holds, or all that is wrong with its files."""
        proposal, report = Proposal(team, contacts=[*filter(is_contact, self.files)]), Report()
        self._check_history()
        self._check_kinds()
        self._download()
        runs: dict[tuple[str, str], bool] = {}
        for path in self.merged_paths:
            parts = path.split("/")
            if is_judgments(path):
                with report.collecting():
                    proposal.judgments[path] = self._added(board, path)
            elif len(parts) > 4:
                data = parts[4:] != [RUN_FILE]
                runs[parts[2], parts[3]] = runs.get((parts[2], parts[3]), False) or data
            elif path != team_file(team.name) and path in self.files and not is_contact(path):
                remedy = f"Put a run in {run_folder('BENCHMARK', team.name, 'RUN')}/, and no more."
                report.error("a file is not part of a run", remedy, examples=[path])
        suites = {b.slug: b.settings.suite for b in board.benchmarks(Report())}
        if len({(suites.get(slug) or slug, name) for slug, name in runs}) > MOST_RUNS:
            raise fault(f"this changes more than {MOST_RUNS} runs", "Send them a few at a time.")
        for (slug, name), new_data in runs.items():
            with report.collecting(file=run_folder(slug, team.name, name)):
                run = self._run(board, slug, team.name, name)
                proposal.runs.append(RunChange(slug, name, run, new_data and run is not None))
        report.check()
        return proposal

    def _check_history(self) -> None:
        """Refuse a branch that could be aimed at `results` just as the bot merges it."""
        if self._git.run("rev-list", "--max-parents=0", self._head, f"^{self._main}"):
            raise fault(
                "this branch has merged in a history that main does not share",
                "Make the change anew on a branch from today's main.",
            )

    def _check_kinds(self) -> None:
        report, entries = Report(), self.files.entries
        written = [path for path in self.merged_paths if path in entries]
        if odd := [path for path in written if not entries[path].regular]:
            remedy = "Commit the files themselves."
            report.error("a symbolic link or a submodule is there", remedy, examples=odd)
        folders = {tuple(path.split("/")[:4]) for path in written}
        check_paths([path for path in entries if tuple(path.split("/")[:4]) in folders], report)
        report.check()

    def _download(self) -> None:
        """Get the judgments that are added and all files of the runs that change, in one batch."""
        changed = set(self.merged_paths)
        runs = {tuple(path.split("/")[:4]) for path in changed if not is_judgments(path)}
        self._git.download(
            entry.id
            for path, entry in self.files.entries.items()
            if entry.regular and (path in changed or tuple(path.split("/")[:4]) in runs)
        )

    def _added(self, board: Board, path: str) -> bytes:
        if path not in self.files or board.worktree.exists(board.root / path):
            remedy = "Send new ones: a judge's last answer is the one that counts."
            raise fault("judgments on main cannot be changed or removed", remedy, file=path)
        return self.files[path]

    def _run(self, board: Board, slug: str, team: str, name: str) -> Run | None:
        limits = board.benchmark(slug).limits
        entries = self.files.under(run_folder(slug, team, name)).entries
        if not entries:
            return None
        size = self._git.total_size(entry.id for entry in entries.values() if entry.regular)
        if len(entries) > limits.members + 1 or size > limits.run_bytes + MIB:
            what = f"a run has at most {limits.members:,} files and {limits.run_bytes // MIB} MiB"
            raise fault(what, "Make it smaller.")
        return self.files.run(slug, team, name)


def team_of(path: str) -> str | None:
    """Return the team in whose folder a path is, if any."""
    parts = path.split("/")
    return parts[1] if len(parts) > 2 and parts[0] == "submissions" else None
