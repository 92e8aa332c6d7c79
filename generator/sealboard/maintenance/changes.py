"""Changing several files together, with a rollback if one cannot be written."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from sealboard.board.storage import write_file


def change_files(root: Path, files: Mapping[str, bytes | None], *, durable: bool = False) -> None:
    """Write files in their order, and delete those that are None.

    There is no rollback if the process is killed, so put last the file that commits the change.
    """
    with ExitStack() as undo:
        for name, data in files.items():
            path = root / name
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(_remove_folder, folder)
            before = path.read_bytes() if path.is_file() else None
            _put(path, data, durable)
            undo.callback(_put, path, before, durable)
        undo.pop_all()


def _put(path: Path, data: bytes | None, durable: bool) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        write_file(path, data, durable=durable)


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
