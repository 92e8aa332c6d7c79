"""Keeping secrets out of logs while task code has them in hand."""

import ctypes
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache

from sealboard.errors import Problem, SealboardError, describe_crash
from sealboard.tasks.own.guarding import CrashError

CRASHED = "task-crashed"
"""The code of the problem that tells of an unexpected exception in task code."""


class InvalidRunError(SealboardError):
    """A run is at fault. The problems quote nothing that is sealed, so they can be published."""


class ScorerError(SealboardError):
    """The board or its task is at fault, not the team. It is safe to publish."""


@contextmanager
def guarded(doing: str, *, file: str) -> Iterator[None]:
    """Run task code in silence. What it raises is told by type and place alone."""
    try:
        with _silence():
            yield
    except (InvalidRunError, ScorerError):
        raise
    except (Exception, SystemExit) as error:
        # A CrashError wraps an exception of a board's own task, which has the useful place.
        cause = error.__context__ if isinstance(error, CrashError) else None
        what = f"the task failed while {doing}: {describe_crash(cause or error)}"
        remedy = "A maintainer can see the whole message with `sealboard eval` on the plain files."
        raise ScorerError(Problem(what, remedy, file, code=CRASHED)) from None


@contextmanager
def _silence() -> Iterator[None]:
    """Discard prints and warnings, and what libraries write straight to the descriptors."""
    _flush()
    saved = [(descriptor, os.dup(descriptor)) for descriptor in (1, 2)]
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for descriptor, _ in saved:
            os.dup2(nowhere, descriptor)
        sink = io.StringIO()
        with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        _flush()
        for descriptor, copy in saved:
            os.dup2(copy, descriptor)
            os.close(copy)
        os.close(nowhere)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    # What a C library prints to a pipe waits in C's own buffer, and would come out later.
    with suppress(AttributeError, OSError):
        _c_library().fflush(None)


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
