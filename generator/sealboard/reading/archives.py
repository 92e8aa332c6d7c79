"""Compressed streams, zip and tar.

What an archive declares is checked before anything is unpacked, and a stream of unknown size is
measured before it is held.
"""

import bz2
import gzip
import io
import json
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, cast

from sealboard.errors import SealboardError, fault
from sealboard.reading import kinds, names
from sealboard.reading.limits import too_deep, too_large, too_long, too_many, within_memory
from sealboard.reading.source import LIMITS, MIB, Limits, Source

Opener = Callable[[], IO[bytes]]
"""Opens a stream from its start, as often as it is called."""

HELD = 64 * MIB
"""A longer stream is measured to its end first, and only then read into memory."""

_DAMAGE: tuple[type[Exception], ...] = (EOFError, OSError, zlib.error, lzma.LZMAError)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], object]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}

ENTRIES_PER_MEMBER = 10
"""Folders and litter are not members, yet an archive cannot list them without end."""

_BAD_ZIP = (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError, struct.error)
_BAD_TAR = (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError)


def decompressor(data: bytes) -> Opener | None:
    """Return a way to read what gzip, bzip2 or xz data holds, or None for other data."""
    opened = next((how for magic, how in _COMPRESSIONS.items() if re.match(magic, data)), None)
    return opened and (lambda: cast(IO[bytes], opened(io.BytesIO(data))))


def drain(name: str, opener: Opener, room: int, limits: Limits) -> bytes:
    """Return a stream's bytes, unless there are more than `room`."""
    with opener() as stream:
        held = stream.read(min(room, HELD) + 1)
        if len(held) <= min(room, HELD):
            return held
    if len(held) > room:
        raise too_large(name, limits)
    del held
    with opener() as stream:
        size = measure(name, stream, room, limits)
    if size > room:
        raise too_large(name, limits)
    with opener() as stream:
        return stream.read(size)


def measure(name: str, stream: IO[bytes], most: int, limits: Limits) -> int:
    """Count a stream's bytes until they pass `most`, and refuse what is plainly over a limit."""
    longest = 4 * limits.line_bytes  # In any encoding.
    chunks = iter(lambda: stream.read(4 * max(limits.line_bytes, MIB) + 4), b"")
    head = next(chunks, b"")
    if kinds.is_json(head):
        _check_opening(name, head.replace(b"\0", b"").decode("latin-1").lstrip(), limits)
    total, breaks = 0, _breaks(head)
    for chunk in chain([head], chunks):
        if breaks and len(chunk) > longest and not any(mark in chunk for mark in breaks):
            raise too_long(name, limits)
        if (total := total + len(chunk)) > most:
            break
    return total


@contextmanager
def undamaged(name: str, *also: type[Exception]) -> Iterator[None]:
    """Explain the failure of a decompressor, or of an archive's reader."""
    try:
        yield
    except _DAMAGE + also:
        raise fault(
            "the archive or compressed file is cut off or damaged",
            "Pack or download it again.",
            file=name,
        ) from None


def _check_opening(name: str, text: str, limits: Limits) -> None:
    """Refuse JSON that opens with endless nesting or an endless string."""
    try:
        json.JSONDecoder().raw_decode(text)
    except RecursionError:
        raise too_deep(name, limits) from None
    except ValueError as error:  # It is only the opening, so most errors mean nothing.
        rest = text[getattr(error, "pos", len(text)) :]
        if len(rest) > 2 * limits.line_bytes and rest.rfind('"') == 0:
            raise too_long(name, limits) from None


def _breaks(head: bytes) -> tuple[bytes, ...]:
    """Return the bytes that end a line or a value in this kind of file: none if it is binary."""
    if head.startswith(kinds.NPY) or kinds.is_zip(head) or kinds.is_tar(head):
        return ()
    if kinds.is_parquet(head) or decompressor(head):
        return ()
    return (b"\n", b"\r", b",") if kinds.is_json(head) else (b"\n", b"\r")


def read_zip(name: str, data: bytes, limits: Limits = LIMITS) -> list[Source]:
    """Return a zip's files exactly as they are stored. Every name is safe to write anywhere."""
    members = zip_members(name, data, limits, tidy=False)
    names.refuse_unportable([file.name for file in members], name)
    return members


def write_zip(members: Mapping[str, bytes], *, compress: bool = True) -> bytes:
    """Return a zip of files in their order. The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)  # It has a fixed date.
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED)
    return buffer.getvalue()


def zip_members(name: str, data: bytes, limits: Limits, *, tidy: bool = True) -> list[Source]:
    """Return a zip's files. With `tidy`, paths are put in POSIX form and litter is left out."""
    with open_zip(name, data, limits) as archive, within_memory(name):
        wanted = []
        for entry in archive.infolist():
            path = names.inside(entry.filename, name)
            if not entry.filename.endswith(("/", "\\")) and not (tidy and names.is_litter(path)):
                wanted.append((path if tidy else entry.filename, entry))
        if len(wanted) > limits.members:
            raise too_many(name, limits)
        return [
            Source(path, drain(name, partial(archive.open, entry), entry.file_size, limits), limits)
            for path, entry in wanted
        ]


@contextmanager
def open_zip(name: str, data: bytes, limits: Limits) -> Iterator[zipfile.ZipFile]:
    """Open a zip whose entries are plain files and folders that fit the limits."""
    if data.count(b"PK\x01\x02") > _most_entries(limits):
        raise too_many(name, limits)
    with undamaged(name, *_BAD_ZIP), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            _check_entry(name, entry)
        if sum(entry.file_size for entry in archive.infolist()) > limits.run_bytes:
            raise too_large(name, limits)
        yield archive


def is_workbook(name: str, data: bytes, limits: Limits) -> bool:
    """Tell an Excel workbook from other zip files."""
    if not kinds.is_zip(data) or b"xl/workbook.xml" not in data:
        return False
    with open_zip(name, data, limits) as archive:
        return "xl/workbook.xml" in archive.namelist()


def tar_members(name: str, opener: Opener, limits: Limits) -> list[Source]:
    """Return a tar's files, without litter."""
    with undamaged(name, *_BAD_TAR):
        with opener() as stream:
            entries = _tar_entries(name, stream, limits)
        with opener() as stream:
            members = []
            for path, entry in entries:
                stream.seek(entry.offset_data)
                members.append(Source(path, stream.read(entry.size), limits))
    return members


def no_links(name: str, member: str) -> SealboardError:
    """Return the error for a member that is a link, a device or a pipe."""
    return fault(
        "a member is a link or a special file",
        "Put the file itself in its place.",
        file=name,
        examples=[member],
    )


def _most_entries(limits: Limits) -> int:
    return ENTRIES_PER_MEMBER * max(limits.members, LIMITS.members)


def _check_entry(name: str, entry: zipfile.ZipInfo) -> None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise no_links(name, entry.filename)
    if entry.flag_bits & 1:
        raise fault("the zip has a password", "Pack it again without one.", file=name)
    # For its other methods, zipfile unpacks a block whole, however large it turns out.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise fault(
            "the zip uses an unusual compression method",
            "Pack it again with the usual one (deflate), or as .tar.xz.",
            file=name,
        )


def _tar_entries(name: str, stream: IO[bytes], limits: Limits) -> list[tuple[str, tarfile.TarInfo]]:
    """Walk through a whole tar, keeping none of its content, and list its files."""
    entries, total = [], 0
    headers = _Headers(stream, most=_most_entries(limits) * 4 * tarfile.BLOCKSIZE)
    with tarfile.TarFile(fileobj=cast(IO[bytes], headers), encoding="utf-8") as archive:
        for count, entry in enumerate(archive):
            path = names.inside(entry.name, name)
            if entry.issparse() or not (entry.isreg() or entry.isdir()):
                raise no_links(name, entry.name)
            if entry.size < 0:
                raise tarfile.ReadError
            if entry.isreg() and not names.is_litter(path):
                entries.append((path, entry))
            if len(entries) > limits.members or count > _most_entries(limits):
                raise too_many(name, limits)
            if (total := total + entry.size) > limits.run_bytes:
                raise too_large(name, limits)
    # tarfile takes a missing or broken header for the end, and stops short of gzip's checksum.
    if headers.last != bytes(tarfile.BLOCKSIZE) or len(stream.read(16 * MIB)) == 16 * MIB:
        raise tarfile.ReadError
    return entries


class _Headers:
    """A stream for tarfile, which reads a header of any declared size into memory."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self.seek, self.tell = stream.seek, stream.tell
        self.last = b""
        self._stream, self._room = stream, most

    def read(self, count: int) -> bytes:
        self._room -= count
        if not 0 <= count <= 1 << 14 or self._room < 0:
            raise tarfile.ReadError
        self.last = self._stream.read(count)
        return self.last
