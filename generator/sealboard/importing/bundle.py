"""The files of a bundle, and the parts of it that `competition.yaml` names."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sealboard.errors import fault
from sealboard.reading.archives import zip_members
from sealboard.reading.files import folder_paths, read_file, reading
from sealboard.reading.kinds import is_zip
from sealboard.reading.trees import TREE_LIMITS

SETTINGS_FILE = "competition.yaml"

Folder = Mapping[str, bytes]


@dataclass(frozen=True)
class Bundle:
    """A bundle's files, by their paths from the folder of `competition.yaml`."""

    files: Folder

    def file(self, path: str) -> bytes | None:
        """Return one file, if the bundle has it."""
        return self.files.get(_normal(path))

    def part(self, path: str) -> Folder:
        """Return the files of a folder or a zip, or none if the bundle lacks it.

        A bundle's sources often have the folder `x` where `competition.yaml` names `x.zip`.
        """
        path = _normal(path)
        stem = path.removesuffix(".zip")
        for name in (path, stem, f"{stem}.zip"):
            if name in self.files and name.lower().endswith(".zip"):
                return _unzip(name, self.files[name])
            if name in self.files:
                return {posixpath.basename(name): self.files[name]}
            if found := inside(self.files, name):
                return found
        return {}


def load_bundle(path: Path) -> Bundle:
    """Return the bundle in a folder or a zip, however it is wrapped in folders or another zip."""
    with reading(path):
        if path.name == SETTINGS_FILE and path.is_file():
            path = path.parent
        if path.is_dir():
            found = folder_paths(path, TREE_LIMITS)
            files: Folder = {file.relative_to(path).as_posix(): file.read_bytes() for file in found}
        else:
            data = read_file(path, TREE_LIMITS.run_bytes, TREE_LIMITS)
            files = _unzip(str(path), data) if is_zip(data) else {}
    if len(files) == 1 and is_zip(data := next(iter(files.values()))):
        files = _unzip(str(path), data)
    settings = [name for name in files if posixpath.basename(name) == SETTINGS_FILE]
    if not settings:
        remedy = "Give the bundle's folder or zip. On Codabench, a competition's Dumps make one."
        raise fault(f"this is not a bundle, as it has no {SETTINGS_FILE}", remedy, file=path)
    if len(settings) > 1 and SETTINGS_FILE not in files:
        raise fault("this holds several bundles", "Give one of them.", file=path, examples=settings)
    folder = posixpath.dirname(min(settings, key=len))
    return Bundle(inside(files, folder) if folder else files)


def inside(files: Folder, folder: str) -> Folder:
    """Return the files under a folder, by their paths from it."""
    start = f"{folder}/"
    return {name[len(start) :]: data for name, data in files.items() if name.startswith(start)}


def unwrapped(files: Folder) -> Folder:
    """Return the content of a lone folder that has a metadata file, as CodaLab does."""
    folders = {name.partition("/")[0] for name in files}
    inner = inside(files, folders.pop()) if len(folders) == 1 else {}
    return inner if inner.keys() & {"metadata", "metadata.yaml"} else files


def _normal(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))


def _unzip(name: str, data: bytes) -> Folder:
    return {file.name: file.data for file in zip_members(name, data, TREE_LIMITS)}
