"""A file, a folder or an archive, to the plain files that it holds."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sealboard.errors import fault
from sealboard.reading import archives, kinds, names
from sealboard.reading.archives import HELD, decompressor, drain, measure, undamaged
from sealboard.reading.limits import too_large, too_many, within_memory
from sealboard.reading.source import LIMITS, MIB, Limits, Source

_COMPRESSED_NAME = re.compile(r"(?i)(?<=[^/])\.(gz|gzip|bz2|xz)\Z")
PAPERWORK = re.compile(r"(?i)(.*/)?((readme|licen[cs]e|notice)(\.\w+)?|.*\.(md|pdf|ya?ml|py|sh))")
_GLANCED_AT = 300 * MIB  # A larger file is searched for an endless line to its end, not its start.
_MOST_LAYERS = 2  # A web server may compress a file that is compressed already.


def load(path: Path, limits: Limits = LIMITS) -> list[Source]:
    """Return the unpacked files at `path`, sorted by name."""
    with reading(path):
        if path.is_dir():
            return _load_folder(path, limits)
        data = read_file(path, limits.run_bytes, limits)
    return unpack(path.name, data, limits)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's errors in reading `path` into messages."""
    try:
        with within_memory(str(path)):
            yield
    except FileNotFoundError:
        raise fault("no such file or folder", "Check the path.", file=path) from None
    except OSError as error:
        raise fault(
            f"cannot be read: {os.strerror(error.errno or 0).lower()}",
            "Check the path and its permissions.",
            file=path,
        ) from None


def load_one(path: Path, limits: Limits = LIMITS) -> Source:
    """Return the single data file at `path`."""
    return only(load(path, limits))


def unpack(name: str, data: bytes, limits: Limits = LIMITS) -> list[Source]:
    """Return the plain files in some bytes, sorted by name, without wrapping folder or litter."""
    if len(data) > limits.run_bytes:
        raise too_large(name, limits)
    with within_memory(name):
        files = _expand(Source(name, data, limits), limits.run_bytes, nested=False)
    return _tidy(name, files)


def only(files: Sequence[Source]) -> Source:
    """Return the one data file of a run. A README, a licence or a script beside it is ignored.

    Raises:
        SealboardError: There are several data files, or none.

    Example:
        >>> only([Source("README.md", b"Our run"), Source("run.csv", b"a1,cat")]).name
        'run.csv'
    """
    data = [file for file in files if not PAPERWORK.fullmatch(file.name)] or files
    if len(data) != 1:
        raise fault(
            f"expected one data file, found {len(data):,}",
            "Give the one file that is meant, or remove the others.",
            examples=[file.name for file in data],
        )
    return data[0]


def read_file(path: Path, room: int, limits: Limits) -> bytes:
    """Return the bytes of a file or a pipe, if they fit in `room`."""
    if path.is_file():
        if (size := path.stat().st_size) > room:
            raise too_large(path.name, limits)
        if size > HELD:
            with path.open("rb") as stream:
                measure(path.name, stream, size if size > _GLANCED_AT else 0, limits)
        return path.read_bytes()
    with path.open("rb") as pipe, io.BytesIO() as held:  # A pipe can be read only once.
        while chunk := pipe.read(MIB):
            held.write(chunk)
            if held.tell() > room:
                raise too_large(path.name, limits)
        return held.getvalue()


def folder_paths(folder: Path, limits: Limits) -> list[Path]:
    """Return the files under a folder, without litter, if they fit the limits."""
    paths, name = [], str(folder)
    for path in _walk(folder, name):
        paths.append(path)
        if len(paths) > limits.members:
            raise too_many(name, limits)
    if sum(path.stat().st_size for path in paths) > limits.run_bytes:
        raise too_large(name, limits)
    return paths


def _load_folder(folder: Path, limits: Limits) -> list[Source]:
    packed = (
        Source(
            path.relative_to(folder).as_posix(), read_file(path, limits.run_bytes, limits), limits
        )
        for path in folder_paths(folder, limits)
    )
    return _tidy(str(folder), _expand_all(str(folder), packed, limits.run_bytes, nested=False))


def _walk(folder: Path, name: str) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if names.is_litter(path.name):
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            raise archives.no_links(name, path.name)
        yield from _walk(path, name) if path.is_dir() else [path]


def _expand(file: Source, room: int, *, nested: bool) -> list[Source]:
    """Undo a file's compression, and return it, or its members if it is an archive."""
    name, data, limits = file.name, file.data, file.limits
    for layer in range(_MOST_LAYERS + 1):
        compressed = decompressor(data)
        opener = compressed or partial(io.BytesIO, data)
        with undamaged(file.name), opener() as stream:
            if kinds.is_tar(stream.read(512)):
                _refuse_nested(file, nested)
                return _expand_all(
                    name, archives.tar_members(name, opener, limits), room, nested=True
                )
            if not compressed:
                break
            _refuse_nested(file, layer == _MOST_LAYERS)
            data = drain(file.name, compressed, room, limits)
    if kinds.is_zip(data) and not archives.is_workbook(name, data, limits):
        kinds.refuse_foreign(Source(name, data))
        _refuse_nested(file, nested)
        return _expand_all(name, archives.zip_members(name, data, limits), room, nested=True)
    return [Source(_COMPRESSED_NAME.sub("", name), data, limits)]


def _expand_all(name: str, members: Iterable[Source], room: int, *, nested: bool) -> list[Source]:
    """Expand the members of a folder or an archive, which share the limits."""
    files: list[Source] = []
    for member in members:
        files += (found := _expand(member, room, nested=nested))
        room -= sum(len(file.data) for file in found)
        if room < 0 or len(files) > member.limits.members:
            raise (too_large if room < 0 else too_many)(name, member.limits)
    return files


def _refuse_nested(file: Source, nested: bool) -> None:
    if nested:
        raise fault(
            "this is an archive inside an archive",
            "Unpack it, and pack all the files once.",
            file=file.name,
        )


def _tidy(name: str, files: Sequence[Source]) -> list[Source]:
    if not files:
        raise fault("the folder or archive is empty", "Put the run's files in it.", file=name)
    paths = [names.portable(path) for path in names.without_wrapping([f.name for f in files])]
    names.refuse_clashes(paths, name)
    tidied = (Source(path, f.data, f.limits) for path, f in zip(paths, files, strict=True))
    return sorted(tidied, key=lambda file: file.name)
