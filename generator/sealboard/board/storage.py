"""Writing files and folders so that an interruption leaves the old or the new, never a part."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sealboard.errors import fault

LARGEST_FILE = 100 * 2**20
"""GitHub refuses a push that has a file of more bytes than this."""

DRAFT = ".draft-"
"""How the names of unfinished files and folders start. A board's git ignores them."""

_COMING, _DISPLACED = f"{DRAFT}new-", f"{DRAFT}old-"
_LITTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}


def sha256(*parts: bytes | str) -> str:
    """Return the hex digest of one part, or of several joined by newlines."""
    data = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"\n".join(data)).hexdigest()


def write_file(path: Path, data: bytes, *, durable: bool = False, any_size: bool = False) -> None:
    """Replace a file atomically. A `durable` one also survives a power cut.

    A file that GitHub would refuse is an error, unless it is not meant for git and has `any_size`.
    """
    if not any_size:
        _check_size(path, data)
    path.parent.mkdir(parents=True, exist_ok=True)
    new = _temporary(path)
    try:
        with new.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        new.replace(path)
    except OSError as error:  # Its own message would name the temporary file.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            new.unlink()


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace a folder by one that holds exactly these files, if GitHub would take them all."""
    new, old = (folder.with_name(prefix + folder.name) for prefix in (_COMING, _DISPLACED))
    _restore(old)
    shutil.rmtree(new, ignore_errors=True)
    try:
        for name, data in files.items():
            _check_size(folder / name, data)
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(data)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        _restore(old)
        shutil.rmtree(new, ignore_errors=True)


def restore_displaced(root: Path) -> None:
    """Put back each folder of a board that a killed `write_folder` had moved aside."""
    for pattern in ("submissions/*/*", "benchmarks/*/references"):
        for old in list(root.glob(f"{pattern}/{_DISPLACED}*")):
            _restore(old)
        for new in list(root.glob(f"{pattern}/{_COMING}*")):
            shutil.rmtree(new)


def _restore(old: Path) -> None:
    folder = old.with_name(old.name.removeprefix(_DISPLACED))
    if folder.exists():
        shutil.rmtree(old, ignore_errors=True)
    elif old.exists():
        old.rename(folder)


def subfolders(folder: Path) -> list[str]:
    """Return the sorted names of the folders in a folder, but for those that start with . or _."""
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        return sorted(e.name for e in entries if e.is_dir() and not e.name.startswith((".", "_")))


def is_litter(name: str) -> bool:
    """Return whether a file or folder is hidden, or a system's own, and so no part of a board."""
    return name.startswith(".") or name in _LITTER


class Folder(Mapping[str, bytes]):
    """A board folder's files by relative path, each read when it is asked for."""

    def __init__(self, root: Path, relative: str, *, without: str = "") -> None:
        self.path = root / relative
        self._relative = relative
        try:
            self._names = sorted(name for name in self._walk(self.path, "") if name != without)
        except (FileNotFoundError, NotADirectoryError):
            self._names = []

    def _walk(self, folder: Path, prefix: str) -> Iterator[str]:
        with os.scandir(folder) as entries:
            for entry in entries:
                if is_litter(entry.name):
                    continue
                if entry.is_symlink():
                    place = f"{self._relative}/{prefix}{entry.name}"
                    raise fault("this is a link", "Put the file itself here.", file=place)
                if entry.is_dir():
                    yield from self._walk(Path(entry.path), f"{prefix}{entry.name}/")
                else:
                    yield prefix + entry.name

    def read(self, name: str) -> bytes:
        """Return a file, listed or not. On a large board, pathlib would double the time."""
        with open(f"{self.path}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()

    def checksum(self, name: str) -> str:
        """Return a file's SHA-256."""
        return sha256(self[name])

    def __getitem__(self, name: str) -> bytes:
        if name not in self._names:
            raise KeyError(name)
        return self.read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _check_size(path: Path, data: bytes) -> None:
    """Refuse a file before it is committed, after which every push of its branch would fail."""
    if len(data) > LARGEST_FILE:
        raise fault(
            f"this file would be over GitHub's limit of {LARGEST_FILE // 2**20} MiB, "
            "so it is not written",
            "Make what it holds smaller, with fewer items, digits or breakdowns.",
            file=path,
            code="file-too-large",
        )


def _temporary(path: Path) -> Path:
    return path.with_name(f"{DRAFT}{secrets.token_hex(6)}")
