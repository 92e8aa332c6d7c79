"""Access to the files of a board that are large and many: its runs and their Results."""

from collections.abc import Iterable
from pathlib import Path

from sealboard.board.run import RUN_FILE
from sealboard.board.storage import Folder, subfolders


class Worktree:
    """A board whose files are all on disk.

    Sync has a subclass for a partial clone, which downloads a file only when it is needed. So
    code that reads runs or Results lists, fetches and deletes them through this class.
    """

    def files(self, folder: Path) -> set[str]:
        """Return the relative paths of all files under a folder, downloaded or not."""
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    def subfolders(self, folder: Path) -> list[str]:
        """Return the sorted names of the folders in a folder, downloaded or not."""
        return subfolders(folder)

    def exists(self, path: Path) -> bool:
        """Return whether the board has a file or folder, downloaded or not."""
        return path.exists()

    def run_files(self, root: Path, folder: str) -> Folder:
        """Return the files in a run's folder but for `run.yml`, without reading any."""
        return Folder(root, folder, without=RUN_FILE)

    def fetch(self, paths: Iterable[Path]) -> None:
        """Make sure that these files or folders are on disk, if the board has them."""

    def delete(self, paths: Iterable[Path]) -> None:
        """Delete files, downloaded or not."""
        for path in paths:
            path.unlink(missing_ok=True)
