"""Letting one command at a time change a board."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sealboard.board.storage import restore_displaced, sha256


@contextmanager
def locked(root: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Wait for other commands to finish with a board, and undo what a killed one left half done.

    The system releases the lock when its process ends, however that happens. Its file lies outside
    the board, where git never sees it. It is deleted while it is held, which filelock allows for:
    one that stayed would shut out the machine's other users.
    """
    path = Path(tempfile.gettempdir(), f"sealboard-{sha256(bytes(root))[:16]}.lock")
    lock = FileLock(path, is_singleton=True, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        restore_displaced(root)
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows deletes no open file, and there `release` does it.
                path.unlink()
        lock.release()
