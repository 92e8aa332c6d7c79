"""The errors for a file that exceeds a limit, shared by all readers."""

from collections.abc import Iterator
from contextlib import contextmanager

from sealboard.errors import SealboardError, fault
from sealboard.reading.source import Limits


def size(count: int) -> str:
    """Return a number of bytes as people write it: `2 GiB`, `1,500 bytes`."""
    for unit, shift in (("GiB", 30), ("MiB", 20), ("KiB", 10)):
        if count and count % (1 << shift) == 0:
            return f"{count >> shift:,} {unit}"
    return f"{count:,} bytes"


def too_large(name: str, limits: Limits) -> SealboardError:
    """Return the error for more data than a run may hold."""
    return fault(
        f"too large: the limit is {size(limits.run_bytes)}, unpacked",
        "Leave out what is not scored.",
        file=name,
    )


def too_many(name: str, limits: Limits) -> SealboardError:
    """Return the error for an archive or a folder with too many files."""
    return fault(
        f"too many files: the limit is {limits.members:,} members",
        "Include only the run's own files.",
        file=name,
    )


def too_long(name: str, limits: Limits, line: int | None = None) -> SealboardError:
    """Return the error for a line, a cell or a JSON string that is too long."""
    return fault(
        f"a line or a reply is too long: the limit is {size(limits.line_bytes)}",
        "Write one row on each line, and shorten long replies.",
        file=name,
        line=line,
    )


def too_deep(name: str, limits: Limits, line: int | None = None) -> SealboardError:
    """Return the error for JSON or YAML that is nested too deeply."""
    return fault(
        f"nested too deeply: the limit of nesting is {limits.depth} levels",
        "Flatten the structure.",
        file=name,
        line=line,
    )


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    """Explain a file that is within the limits, but too much for this machine."""
    try:
        yield
    except MemoryError:
        raise fault(
            "too large for this machine's memory limit",
            "Leave out what is not scored, or use a machine with more memory.",
            file=name,
        ) from None
