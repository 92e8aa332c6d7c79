"""What a task gives to judging: what to pool, what to show, and how verdicts become references."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import JsonValue

from sealboard.board.benchmark import Benchmark
from sealboard.board.judging import JudgingSettings
from sealboard.judging.items import Question, Queue
from sealboard.judging.status import PoolItem
from sealboard.tasks.base import Files

Queues = Mapping[str, Sequence[PoolItem]]
"""The items of each queue, by the queue's name."""

Shown = dict[str, JsonValue]


class Scheme(ABC):
    """One benchmark's pool for one round. Runs are added, then each queue is asked for in turn."""

    queues: ClassVar[Sequence[Queue]]
    medium: ClassVar[Literal["video", "text"]]
    method: ClassVar[str]
    """How the references are made, for the site."""

    def __init__(self, benchmark: Benchmark, settings: JudgingSettings) -> None:
        self.benchmark = benchmark
        self.settings = settings

    @abstractmethod
    def media(self) -> Sequence[str]:
        """Return the ids of the media, for a benchmark that does not list them."""

    @abstractmethod
    def add(self, run: Any, weight: float) -> None:
        """Pool a valid run, as its task reads it. The runs of a team weigh 1 together."""

    @abstractmethod
    def questions(self, queue: Queue, earlier: Queues) -> Iterable[Question]:
        """Return a queue's questions, given the items of the queues before it."""

    def to_confirm(self, queue: Queue, items: Sequence[PoolItem]) -> Sequence[PoolItem]:
        """Return the items of a queue whose ruling matters too much to rest on one organiser."""
        return ()

    @abstractmethod
    def show(self, item: PoolItem) -> Shown:
        """Return what the page needs for one item."""

    @abstractmethod
    def context(self, items: Sequence[PoolItem]) -> Shown:
        """Return what the items of one packet share. Its judge can read all of it."""

    @abstractmethod
    def references(self, queues: Queues, groups: Collection[str]) -> Files | None:
        """Return the files of a split that has these videos or queries, if it can be scored yet.

        The same verdicts give the same bytes.
        """
