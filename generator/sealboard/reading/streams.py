"""Decompressing a stream of unknown size, and refusing one over the limit before it is held."""

import bz2
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, cast

from sealboard.errors import fault
from sealboard.reading import kinds
from sealboard.reading.limits import too_deep, too_large, too_long
from sealboard.reading.source import MIB, Limits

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
