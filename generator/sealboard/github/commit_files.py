"""A commit's files as a mapping, so that they can be read without being checked out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sealboard.board.run import RUN_FILE, Run, parse_run, run_folder
from sealboard.board.storage import write_file
from sealboard.git import Git


@dataclass(frozen=True)
class TreeEntry:
    """A file in a commit: its mode, and the id of its blob."""

    mode: str
    id: str

    @property
    def regular(self) -> bool:
        """Return whether this is a file, and not a symbolic link or a submodule."""
        return self.mode.startswith("100")


class CommitFiles(Mapping[str, bytes]):
    """Files by path. Each is read when it is first asked for."""

    def __init__(
        self, entries: Mapping[str, TreeEntry], read: Callable[[TreeEntry], bytes]
    ) -> None:
        self.entries = entries
        self._read = read
        self._kept: dict[str, bytes] = {}

    @classmethod
    def of_tree(cls, git: Git, tree: str, folder: str) -> "CommitFiles":
        """Return the files under a folder of a commit or tree in a local repository."""
        entries = {}
        for record in git.records("ls-tree", "-r", "-z", tree, "--", folder):
            facts, _, path = record.partition("\t")
            mode, _, id = facts.split()
            entries[path] = TreeEntry(mode, id)
        return cls(entries, lambda entry: git.output("cat-file", "blob", entry.id))

    def __getitem__(self, path: str) -> bytes:
        if path not in self._kept:
            self._kept[path] = self._read(self.entries[path])
        return self._kept[path]

    def __contains__(self, path: object) -> bool:
        return path in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def under(self, folder: str, *, without: str = "") -> "CommitFiles":
        """Return the files of a folder, by their path in it."""
        inside = {
            path.removeprefix(f"{folder}/"): entry
            for path, entry in sorted(self.entries.items())
            if path.startswith(f"{folder}/") and path != f"{folder}/{without}"
        }
        return CommitFiles(inside, self._read)

    def run_names(self, slug: str, team: str) -> list[str]:
        """Return the names of a team's runs of a benchmark."""
        paths = self.under(f"submissions/{team}/{slug}")
        return sorted({path.partition("/")[0] for path in paths if "/" in path})

    def run(self, slug: str, team: str, name: str) -> Run:
        """Return the run that these files hold."""
        folder = run_folder(slug, team, name)
        stored = self.under(folder, without=RUN_FILE)
        return parse_run(slug, team, name, self.get(f"{folder}/{RUN_FILE}"), stored)

    def save(self, root: Path, wanted: Callable[[str], bool] = lambda path: True) -> None:
        """Write files into a folder. Links, and paths that could lead out of it, are left out."""
        for path, entry in self.entries.items():
            inside = (root / path).resolve().is_relative_to(root.resolve())
            if entry.regular and inside and wanted(path):
                write_file(root / path, self[path])
