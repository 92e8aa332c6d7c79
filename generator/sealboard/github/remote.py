"""Reading a board on GitHub through the API, for people who have no clone of it."""

from base64 import b64decode
from copy import copy
from pathlib import Path
from typing import Any, Self

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.repository import Board
from sealboard.board.settings import read_settings
from sealboard.board.site import BOARD_FILE, KEYS_FILE
from sealboard.errors import SealboardError, fault
from sealboard.git import Git
from sealboard.github.account import Account, repository_name
from sealboard.github.client import GitHub, Json
from sealboard.github.commit_files import CommitFiles, TreeEntry


def connect(repository: str | None, *, anonymous: bool = False) -> GitHub:
    """Return a client for a repository, by default that of the board in the current folder."""
    name = repository_name(repository) if repository else _repository_here()
    return GitHub(Account.from_environment(anonymous=anonymous), name)


def _repository_here() -> str:
    try:
        board = Board.find()
    except SealboardError:
        remedy = "Name the board with --repo OWNER/NAME, or go to a clone of it."
        raise fault("this folder is not in a board", remedy) from None
    if board.settings.repository:
        return board.settings.repository
    for remote in ("upstream", "origin"):
        if url := Git(board.root).setting(f"remote.{remote}.url"):
            return repository_name(url)
    raise fault(
        "this board does not say where it is on GitHub",
        f"Set 'repository' in {BOARD_FILE} or pass --repo OWNER/NAME. With no GitHub, use --local.",
    )


class Remote:
    """One commit of a branch on GitHub, by default the main one. Only what is asked for is read."""

    def __init__(self, github: GitHub, branch: str | None = None) -> None:
        self.github = github
        self.repository: Json = github.call("repos.get")
        github.repository = self.repository["full_name"]  # It may have been renamed.
        self.branch: str = branch or self.repository["default_branch"]
        self.commit: str = github.call("git.get_ref", ref=f"heads/{self.branch}")["object"]["sha"]
        self._listings: dict[str, dict[str, Json]] = {}
        self._tree = ""

    @property
    def tree(self) -> str:
        """Return the id of the commit's tree."""
        if not self._tree:
            self._tree = self.github.call("git.get_commit", commit_sha=self.commit)["tree"]["sha"]
        return self._tree

    def at(self, commit: str) -> Self:
        """Return the same repository at another commit, such as a pull request's head."""
        other = copy(self)
        other.commit, other._tree, other._listings = commit, "", {}
        return other

    def listing(self, folder: str = "") -> dict[str, Json]:
        """Return what a folder holds, by name. One that does not exist holds nothing."""
        if folder not in self._listings:
            self._listings[folder] = {item["path"]: item for item in self._list(folder)}
        return self._listings[folder]

    def files(self, folder: str) -> CommitFiles:
        """Return all the files under a folder, by their path in the repository."""
        entries = {
            f"{folder}/{item['path']}": TreeEntry(item["mode"], item["sha"])
            for item in self._list(folder, recursive="true")
            if item["type"] != "tree"
        }
        return CommitFiles(entries, self._read)

    def board(self, slug: str, root: Path) -> Board:
        """Download what it takes to validate and seal a run of one benchmark or suite."""
        site = self.files("site")
        if BOARD_FILE not in site:
            what = f"{self.github.repository} is not a board: it has no {BOARD_FILE}"
            raise fault(what, "Check the repository's name.")
        site.save(root, lambda path: path in (BOARD_FILE, KEYS_FILE))
        for name, item in self.listing("benchmarks").items():
            if item["type"] == "tree" and name.isascii() and name[0].isalnum() and "\\" not in name:
                (root / "benchmarks" / name).mkdir(parents=True, exist_ok=True)
        self._save_benchmark(slug, root)
        board = Board(root)
        for part in board.suite_settings(slug).parts if board.is_suite(slug) else ():
            self._save_benchmark(part, root)
        self.save_suite_of(slug, root)
        return board

    def save_suite_of(self, slug: str, root: Path) -> None:
        """Download the suite that has the rules of a benchmark in `root`, if it has one."""
        file = f"benchmarks/{slug}/benchmark.yml"
        if (root / file).is_file() and (
            suite := read_settings(BenchmarkSettings, root, file).suite
        ):
            self._save_benchmark(suite, root)

    def _save_benchmark(self, slug: str, root: Path) -> None:
        unneeded = ("references", "_judgments")
        self.files(f"benchmarks/{slug}").save(root, lambda path: path.split("/")[2] not in unneeded)

    def _list(self, folder: str, **options: Any) -> list[Json]:
        parent, _, name = folder.rpartition("/")
        found = self.listing(parent).get(name) if folder else {"type": "tree", "sha": self.tree}
        if not found or found["type"] != "tree":
            return []
        reply = self.github.call("git.get_tree", tree_sha=found["sha"], **options)
        if reply.get("truncated"):
            remedy = "Clone the board, use `submit --local`, and open the pull request by hand."
            raise fault("this folder has more files than GitHub will list", remedy, file=folder)
        return list(reply["tree"])

    def _read(self, entry: TreeEntry) -> bytes:
        return b64decode(self.github.call("git.get_blob", file_sha=entry.id)["content"])
