"""How judging is going: counts for everyone, and each judge's figures for the organisers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from sealboard.board.judging import Progress, QueueProgress
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.errors import Problem
from sealboard.judging.consensus import QUORUM, consensus
from sealboard.judging.items import Judgment, Queue, team_of
from sealboard.judging.snapshot import PoolInputs, PoolSnapshot
from sealboard.judging.status import PoolItem, Status


@dataclass(frozen=True)
class JudgeFigures:
    """One judge. `agreement` is how often their answer to a settled item is its verdict."""

    judge: str
    judgments: int
    median_seconds: float | None
    agreement: float | None
    holding: int
    overdue: int


@dataclass(frozen=True)
class QueueFigures:
    """One queue. `settled_by` counts the items that judges settled, by their number."""

    counts: QueueProgress
    median_seconds: float | None
    first_two_agree: float | None
    settled_by: dict[int, int]


@dataclass(frozen=True)
class Monitor:
    """What organisers see. It names judges, so it is not for publishing."""

    runs: int
    queues: Sequence[QueueFigures]
    judges: Sequence[JudgeFigures]
    warnings: Sequence[Problem]


def progress(snapshot: PoolSnapshot, now: datetime) -> Progress:
    """Return the public counts. Organisers are counted neither as judges nor as a team."""
    judges = {judgment.judge for judgment in snapshot.judgments if not judgment.last_word}
    return Progress(
        updated=now.replace(microsecond=0),
        runs=snapshot.runs,
        judges=len(judges),
        teams=len({team_of(judge) for judge in judges}),
        queues=tuple(_counts(queue, snapshot) for queue in snapshot.scheme.queues),
        method=snapshot.scheme.method,
    )


def monitor(board: Board, slug: str, key: Key, *, now: datetime) -> Monitor:
    """Return the figures of a pool, without changing it."""
    inputs = PoolInputs(board, slug, key)
    snapshot = inputs.snapshot(int(now.timestamp()))
    given: dict[str, list[Judgment]] = {judge.name: [] for judge in inputs.judges}
    for judgment in snapshot.judgments:
        given.setdefault(judgment.judge, []).append(judgment)
    agreed = _agreed(snapshot.items)
    held: dict[str, list[bool]] = defaultdict(list)
    for holding in inputs.state.holdings:
        for judge, since in holding.since.items():
            held[judge].append(since <= snapshot.assigner.overdue)
    judges = [
        JudgeFigures(
            inputs.benchmark.present_id(name),
            len(own),
            _median_seconds(own),
            _share(agreed[name]),
            len(held[name]),
            sum(held[name]),
        )
        for name, own in sorted(given.items())
    ]
    queues = [_figures(queue, snapshot) for queue in snapshot.scheme.queues]
    return Monitor(snapshot.runs, queues, judges, inputs.warnings)


def _counts(queue: Queue, snapshot: PoolSnapshot) -> QueueProgress:
    items = snapshot.queues[queue.name]
    statuses = Counter(item.status for item in items)
    settled = [item for item in items if item.status is Status.SETTLED]
    return QueueProgress(
        name=queue.name,
        title=queue.title,
        **{status.value: statuses[status] for status in Status},
        judgments=sum(judgment.queue == queue.name for judgment in snapshot.judgments),
        settled_by_two=sum(not each.ruling and len(each.judgments) == QUORUM for each in settled),
        settled_by_organiser=sum(each.ruling is not None for each in settled),
    )


def _figures(queue: Queue, snapshot: PoolSnapshot) -> QueueFigures:
    items = snapshot.queues[queue.name]
    pairs = [item.judgments[:QUORUM] for item in items if len(item.judgments) >= QUORUM]
    agree = [consensus([each.answer.ballot() for each in pair]) is not None for pair in pairs]
    voted = [item for item in items if item.status is Status.SETTLED and not item.ruling]
    return QueueFigures(
        _counts(queue, snapshot),
        _median_seconds([each for each in snapshot.judgments if each.queue == queue.name]),
        _share(agree),
        dict(sorted(Counter(len(item.judgments) for item in voted).items())),
    )


def _agreed(items: Sequence[PoolItem]) -> dict[str, list[bool]]:
    agreed: dict[str, list[bool]] = defaultdict(list)
    for item in items:
        for judgment in item.up_to_date if item.verdict else ():
            ballot, verdict = judgment.answer.ballot(), item.verdict or {}
            same = (ballot.votes.get(name, ballot.otherwise) == verdict[name] for name in verdict)
            agreed[judgment.judge].append(all(same))
    return agreed


def _median_seconds(judgments: Sequence[Judgment]) -> float | None:
    return median(judgment.seconds for judgment in judgments) if judgments else None


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
