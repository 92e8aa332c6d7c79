"""A board in sparse, blobless clones, whose runs and Results are downloaded when needed.

The workflows check main out with `MAIN_PATTERNS`, and `results/` then gets `RESULTS_PATTERNS`.
Git's index still lists every file. In a full clone the same classes find nothing to download.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from sealboard.board.run import RUN_FILE
from sealboard.board.storage import Folder, is_litter, sha256
from sealboard.board.worktree import Worktree
from sealboard.git import Git

MAIN_PATTERNS = ("/*", "!/submissions/*/*/*/*", f"/submissions/*/*/*/{RUN_FILE}")
"""Everything but the data of runs, and teams' judgments."""

RESULTS_PATTERNS = ("/*", "!/*/scores/", "!/*/items/", "!/*/attempts/*/*.age")
"""Everything but Results (in `items/` in format 1) and Ladder steps."""


class IndexEntry(NamedTuple):
    """A tracked file. A `skipped` one is left out by the sparse checkout, unless it is fetched."""

    mode: str
    blob: str
    skipped: bool


class Index:
    """The files that a clone tracks, on disk or not, by their path in the repository."""

    def __init__(self, git: Git) -> None:
        self._git = git

    def reload(self) -> None:
        """Forget what was read. Call this whenever another commit is checked out."""
        for name in ("_entries", "_sorted_paths"):
            vars(self).pop(name, None)

    def under(self, path: Path) -> dict[str, IndexEntry]:
        """Return the tracked files in a folder, or the one at a file's path."""
        name, paths, entries = self.name_of(path), self._sorted_paths, self._entries
        # "0" is the character after "/".
        inside = paths[bisect_left(paths, f"{name}/") : bisect_left(paths, f"{name}0")]
        found = paths if name == "." else [name, *inside]
        return {file: entries[file] for file in found if file in entries}

    def name_of(self, path: Path) -> str:
        """Return a path as git writes it."""
        return path.relative_to(self._git.folder).as_posix()

    def check_out(self, paths: Iterable[Path]) -> None:
        """Put skipped files or folders on disk, with at most one download."""
        wanted = {
            name: entry
            for path in paths
            for name, entry in self.under(path).items()
            if entry.skipped and not os.path.lexists(self._git.folder / name)
        }
        if wanted:
            self._git.download(entry.blob for entry in wanted.values() if entry.mode != "160000")
            self._for_each(wanted, "checkout-index", "--ignore-skip-worktree-bits")

    def remove(self, paths: Iterable[Path]) -> None:
        """Stop tracking files, so that the next commit deletes them even if they were skipped."""
        if names := [name for name in map(self.name_of, paths) if self._entries.pop(name, None)]:
            self._for_each(names, "update-index", "--force-remove")

    def _for_each(self, names: Iterable[str], *command: str) -> None:
        listed = b"".join(os.fsencode(name) + b"\0" for name in names)
        self._git.output(*command, "-z", "--stdin", data=listed)

    @cached_property
    def _entries(self) -> dict[str, IndexEntry]:
        entries = {}
        for record in self._git.output("ls-files", "--stage", "-t", "-z").split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(record).partition("\t")
            status, mode, blob, _ = facts.split()
            entries[path] = IndexEntry(mode, blob, skipped=status == "S")
        return entries

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._entries)


class SparseWorktree(Worktree):
    """The board at `root`, as two clones: main, and the branch `results` in `results_folder`.

    `cached` has the SHA-256 of runs' files by blob id, as earlier Syncs found them, so that a run's
    digest takes no download. It is believed only for a file that is not on disk.
    """

    def __init__(self, root: Path, main: Index, results_folder: Path, results: Index) -> None:
        self._root, self._main = root, main
        self._results_folder, self._results = results_folder, results
        self._hashed: dict[str, str] = {}
        self.cached: dict[str, str] = {}

    def files(self, folder: Path) -> set[str]:
        """Return the relative paths of all files under a folder, downloaded or not."""
        return super().files(folder) | self._skipped(folder)

    def subfolders(self, folder: Path) -> list[str]:
        """Return the sorted names of the folders in a folder, downloaded or not."""
        names = {name.partition("/")[0] for name in self._skipped(folder) if "/" in name}
        visible = (name for name in names if not name.startswith((".", "_")))
        return sorted({*super().subfolders(folder), *visible})

    def exists(self, path: Path) -> bool:
        """Return whether the board has a file or folder, downloaded or not."""
        return path.exists() or any(e.skipped for e in self._index(path).under(path).values())

    def fetch(self, paths: Iterable[Path]) -> None:
        """Download these files or folders, with at most one request for each branch."""
        wanted = list(paths)
        for index in (self._main, self._results):
            index.check_out(path for path in wanted if self._index(path) is index)

    def delete(self, paths: Iterable[Path]) -> None:
        """Delete files, downloaded or not."""
        unwanted = list(paths)
        super().delete(unwanted)
        for index in (self._main, self._results):
            index.remove(path for path in unwanted if self._index(path) is index)

    def run_files(self, root: Path, folder: str) -> Folder:
        """Return a run's files but for `run.yml`. Each is downloaded when it is first read."""
        entries = self._main.under(root / folder)
        if not entries or not all(entry.mode.startswith("100") for entry in entries.values()):
            self.fetch([root / folder])  # A link, say, is then refused as in any other checkout.
            return super().run_files(root, folder)
        blobs = {name.removeprefix(f"{folder}/"): entry.blob for name, entry in entries.items()}
        return _TrackedRunFiles(self, root, folder, blobs)

    def checksum(self, path: Path, blob: str) -> str:
        """Return the SHA-256 of a run's file."""
        if blob not in self._hashed:
            if blob not in self.cached and not path.is_file():
                # The other new runs are about to be asked for too, so all come in one request.
                known = self.checksums()
                new = (name for name, other in self._run_blobs().items() if other not in known)
                self.fetch([path, *(self._root / name for name in new)])
            if blob in self.cached and not path.is_file():
                return self.cached[blob]
            self._hashed[blob] = sha256(path.read_bytes())
        return self._hashed[blob]

    def checksums(self) -> dict[str, str]:
        """Return what the next Sync should have as `cached`: all that is known of main's runs."""
        known = self.cached | self._hashed
        return {blob: known[blob] for blob in sorted(known.keys() & self._run_blobs().values())}

    def _run_blobs(self) -> dict[str, str]:
        """Return the blob id of each data file of a run, by its path in the board."""
        return {
            name: entry.blob
            for name, entry in self._main.under(self._root / "submissions").items()
            if len(parts := name.split("/")) > 4 and parts[4:] != [RUN_FILE]
            if not any(map(is_litter, parts)) and not any(p.startswith("_") for p in parts[:4])
        }

    def _skipped(self, folder: Path) -> set[str]:
        index = self._index(folder)
        prefix, entries = f"{index.name_of(folder)}/", index.under(folder)
        return {name.removeprefix(prefix) for name, entry in entries.items() if entry.skipped}

    def _index(self, path: Path) -> Index:
        return self._results if path.is_relative_to(self._results_folder) else self._main


class _TrackedRunFiles(Folder):
    """A run's files as git lists them. Pickled for a worker, they become a plain `Folder`."""

    def __init__(
        self, worktree: SparseWorktree, root: Path, folder: str, blobs: dict[str, str]
    ) -> None:
        self.path, self._root, self._relative = root / folder, root, folder
        self._worktree, self._blobs = worktree, blobs
        data = (name for name in blobs if name != RUN_FILE)
        self._names = sorted(name for name in data if not any(map(is_litter, name.split("/"))))

    def read(self, name: str) -> bytes:
        if name != RUN_FILE:
            if not (self.path / name).is_file():
                self._worktree.fetch([self.path])
            self.checksum(name)  # Now that the file is on disk, this corrects a wrong note.
        return super().read(name)

    def checksum(self, name: str) -> str:
        return self._worktree.checksum(self.path / name, self._blobs[name])

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Folder, without=RUN_FILE), (self._root, self._relative)
