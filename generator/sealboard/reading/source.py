"""A file in memory, and the limits that it is read under."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

MIB = 1 << 20

Arguments = ParamSpec("Arguments")
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Limits:
    """How much a reader takes before it refuses."""

    run_bytes: int = 2048 * MIB
    sealed_bytes: int = 95 * MIB
    members: int = 1000
    line_bytes: int = MIB
    depth: int = 64


LIMITS = Limits()


@dataclass(frozen=True)
class Source:
    """A file in memory, already decompressed or taken out of its archive.

    Attributes:
        name: What messages call the file. Its extension decides nothing.
        data: Its content.
        limits: The sizes beyond which readers refuse it.

    Example:
        >>> Source("run.csv", b"id,prediction\\na1,cat\\n").name
        'run.csv'
    """

    name: str
    data: bytes = field(repr=False)
    limits: Limits = field(default=LIMITS, repr=False, compare=False)


def with_long_lines(source: Source) -> Source:
    """Return the file with no limit on a line but that of a whole run."""
    return replace(source, limits=replace(source.limits, line_bytes=source.limits.run_bytes))


def once_per_file(
    read: Callable[Concatenate[Source, Arguments], Parsed],
) -> Callable[Concatenate[Source, Arguments], Parsed]:
    """Cache a reader's result for as long as its file is in memory.

    Further arguments must be hashable. Callers share the result, so they must not change it, and
    it must not refer to the file, which would then never be freed.
    """
    kept: WeakKeyDictionary[Source, dict[object, Parsed]] = WeakKeyDictionary()

    @wraps(read)
    def read_once(source: Source, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Parsed:
        results, key = kept.setdefault(source, {}), (source.limits, args, *kwargs.items())
        if key not in results:
            results[key] = read(source, *args, **kwargs)
        return results[key]

    return read_once


def text_file(name: str, lines: Iterable[str]) -> Source:
    """Return a file of these lines."""
    return Source(name, "".join(f"{line}\n" for line in lines).encode())
