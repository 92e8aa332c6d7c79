"""Running work on several cores. Workers are forked, as pickling a large board is too slow."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

_FEWEST_PARTS = 8
_MOST_FORKS = 4  # Each comes to hold its own copy of much of the board.

Part = TypeVar("Part")
Result = TypeVar("Result")

_inherited: list[Callable[[int], Any]] = []  # Filled in a fork only.


@contextmanager
def in_parallel(
    work: Callable[[Part], Result], parts: Sequence[Part]
) -> Iterator[Iterator[Result]]:
    """Start work on the parts, and yield their results in order. Only Linux forks safely."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if cores == 1 or len(parts) < _FEWEST_PARTS:
        yield map(work, parts)
        return
    pool = ProcessPoolExecutor(
        min(cores, _MOST_FORKS),
        multiprocessing.get_context("fork"),
        initializer=_start,
        initargs=(lambda index: work(parts[index]),),
    )
    try:
        yield pool.map(_work_on, range(len(parts)))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any]) -> None:
    """Set up a worker: it ignores Ctrl-C, and exits when the parent does, even if killed."""
    _inherited.append(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(index: int) -> Any:
    return _inherited[0](index)
