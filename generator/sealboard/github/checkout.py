"""The board's own checkout, which Sync keeps equal to the main branch on GitHub."""

from collections.abc import Iterable
from pathlib import Path

from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.errors import Report, fault
from sealboard.github.client import GitHub
from sealboard.github.results_branch import ResultsBranch
from sealboard.github.sparse import Index, SparseWorktree

_BOARD_FOLDERS = ("site", "benchmarks", "submissions")


class Checkout:
    """A clone in which only main is ever checked out, so that its task code can be trusted."""

    def __init__(self, root: Path, github: GitHub) -> None:
        self._github, account = github, github.account
        self.git = account.git(root, account.board_url(root, github.repository))
        self.index = Index(self.git)
        self.results = ResultsBranch(root / RESULTS, account, github.repository)
        self.worktree = SparseWorktree(root, self.index, self.results.folder, self.results.index)
        self.board = self._read_board()
        self.commit = self._own_commit()
        self.branch, tip = self._tip()
        self._ids: dict[str, str] = {}
        self._runs: dict[tuple[str, str], list[Run]] = {}
        if self.git.run("rev-parse", "--is-shallow-repository") == "true":
            self.git.fetch(tip, options=["--unshallow"])
        self.need(tip)
        current = self.git.run("branch", "--show-current")
        if current not in ("", self.branch) or self.git.fork_point(self.commit, tip) != self.commit:
            raise fault(
                f"this checkout is not on the branch '{self.branch}' as GitHub has it",
                "Switch to that branch and push your commits, or use a fresh clone.",
            )
        self.advance(tip)

    def refresh(self) -> bool:
        """Follow main, and return whether it had moved."""
        return self.advance(self._tip()[1])

    def advance(self, commit: str) -> bool:
        """Go forward to a commit of main, and return whether that changed anything."""
        old = self.commit
        if commit == old:
            return False
        self.need(commit)
        self.git.run("merge", "--quiet", "--ff-only", commit)
        self.commit, self._ids = self.git.run("rev-parse", "HEAD"), {}
        self.index.reload()
        # A board remembers its teams and benchmarks, but reads its runs anew each time.
        if not all(map(_is_in_run, self.git.changed(old, self.commit))):
            self.board = self._read_board()
        return self.commit != old

    def need(self, commit: str) -> None:
        """Fetch a commit, unless it is here."""
        if not self.git.has(commit):
            self.git.fetch(commit)

    def ids(self, paths: Iterable[str]) -> list[str]:
        """Return the git ids of paths such as `benchmarks/SLUG`, two levels deep, on main."""
        if not self._ids:
            folders = (f"{folder}/" for folder in _BOARD_FOLDERS)
            lines = self.git.run("ls-tree", self.commit, "--", *folders).splitlines()
            self._ids = {line.partition("\t")[2]: line for line in lines}
        return [self._ids.get(path, "") for path in paths]

    def runs(self, slug: str) -> list[Run]:
        """Return a benchmark's runs. Only the teams whose folders have changed are read again."""
        teams, found = self.board.team_names, []
        for team, state in zip(teams, self.ids(f"submissions/{t}" for t in teams), strict=True):
            if (slug, state) not in self._runs:
                self._runs[slug, state] = self.board.runs(slug, Report(), team=team)
            found += self._runs[slug, state]
        return found

    def commit_aside(self, folders: Iterable[str], message: str) -> str:
        """Return a commit of what was written into downloaded folders, without moving main."""
        self.git.run("add", "--all", "--sparse", "--", *folders)
        return self.git.run(
            "commit-tree", "-p", self.commit, "-m", message, self.git.run("write-tree")
        )

    def discard(self, folder: str) -> None:
        """Undo what was written into a folder of the checkout."""
        self.git.run("restore", "--staged", "--worktree", "--source", self.commit, "--", folder)
        self.git.run("clean", "--quiet", "--force", "-d", "--", folder)
        self.index.reload()
        self.board = self._read_board()

    def _read_board(self) -> Board:
        return Board(self.git.folder, trusted=True, worktree=self.worktree)

    def _own_commit(self) -> str:
        if not (self.git.folder / ".git").exists() or not (commit := self.git.resolve("HEAD")):
            remedy = "Commit it and push it to GitHub. Without GitHub, use `sealboard score`."
            raise fault("the board is not the top folder of a git repository", remedy)
        status = ("status", "--porcelain", "--untracked-files=all", "--", *_BOARD_FOLDERS)
        if changes := [s for s in self.git.run(*status).splitlines() if "__pycache__" not in s]:
            raise fault(
                "the board has changes that are not committed, and Sync scores only main",
                "Commit and push them, or use a fresh clone.",
                examples=[change.split(maxsplit=1)[1] for change in changes],
            )
        return commit

    def _tip(self) -> tuple[str, str]:
        """Return the default branch's name and commit."""
        words = self.git.run("ls-remote", "--symref", self.git.url, "HEAD").split()
        if words[:1] == ["ref:"] and len(words) >= 4:
            return words[1].removeprefix("refs/heads/"), words[3]
        branch = self._github.call("repos.get")["default_branch"]
        if not (words := self.git.run("ls-remote", self.git.url, f"refs/heads/{branch}").split()):
            what = f"the repository on GitHub has no branch '{branch}'"
            raise fault(what, "Push the board to it.")
        return branch, words[0]


def _is_in_run(path: str) -> bool:
    return path.startswith("submissions/") and path.count("/") > 3
