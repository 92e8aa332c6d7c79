"""Reading the runs and judgments on main into a snapshot of the pool."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sealboard._version import __version__
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.errors import Problem, Report, fault
from sealboard.judging.assignment import Assigner
from sealboard.judging.intake import Intake, stored_batches
from sealboard.judging.items import Judgment
from sealboard.judging.packets import Reply
from sealboard.judging.roster import roster, settings_of
from sealboard.judging.schemes import find_scheme
from sealboard.judging.schemes.base import Queues, Scheme
from sealboard.judging.state import PoolState, PoolStore, new_state
from sealboard.judging.status import PoolItem, Status, evaluate_queue
from sealboard.scoring.scorer import Scorer
from sealboard.words import plural

HOUR = 3600


@dataclass(frozen=True)
class PoolSnapshot:
    """The pool at one moment: every item's status, and who should be judging it."""

    scheme: Scheme
    queues: Queues
    intake: Intake
    judgments: Sequence[Judgment]
    replies: Mapping[str, Sequence[Reply]]
    assigner: Assigner
    heard: dict[str, tuple[int, int]]
    runs: int

    @property
    def items(self) -> list[PoolItem]:
        """Return the items of all queues."""
        return [item for queue in self.queues.values() for item in queue]


class PoolInputs:
    """The files that a round depends on. An invalid one is reported and skipped."""

    def __init__(self, board: Board, slug: str, key: Key) -> None:
        self.board, self.key, self.report = board, key, Report()
        self.benchmark = board.benchmark(slug)
        self.settings = settings_of(self.benchmark)
        self.store = PoolStore(board, slug)
        self.judges = roster(board, self.benchmark, self.report)
        runs = board.runs(slug, self.report)
        self.runs = [run for run in runs if run.id not in self.benchmark.ledger.disqualified]
        self.batches = stored_batches(board, slug, self.report)

    @cached_property
    def state(self) -> PoolState:
        """Return the pool's state, or that of a new pool."""
        state = self.store.read(self.key)
        if state is None and self.batches:
            raise fault(
                "there are judgments, but the pool that assigned them is not here",
                "Check out the branch `results` in results/, or restore this file from git.",
                file=self.store.file.relative_to(self.board.root),
            )
        return state or new_state()

    @property
    def warnings(self) -> list[Problem]:
        """Return what was left out, and why. None of it quotes a file."""
        return [each.redacted() for each in (*self.report.errors, *self.report.warnings)]

    def digest(self, benchmark: Benchmark) -> str:
        """Return a cache key over these inputs, with `benchmark`'s settings and ledger."""
        return sha256(
            __version__,
            benchmark.settings.model_dump_json(),
            benchmark.ledger.model_dump_json(),
            *(file.data for _, file in sorted(self.benchmark.public_files.items())),
            *map(repr, self.judges),
            *(f"{run.id} {run.digest}" for run in self.runs),
            *(f"{file} {sha256(data)}" for _, file, data in self.batches),
        )

    def snapshot(self, now: int) -> PoolSnapshot:
        """Read every run and judgment, and assign the open items. Nothing is written."""
        kind = find_scheme(self.benchmark.settings.task)
        intake = Intake(self.store.slug, kind, self.state.secret, self.key)
        scheme = kind(self.benchmark, self.settings)
        pooled = self._pool(scheme, self.runs)
        for team, file, data in self.batches:
            with self.report.collecting(file=file):
                intake.take(team, file, data)
        judgments, replies = intake.judgments(), intake.replies()
        queues: dict[str, list[PoolItem]] = {}
        for queue in scheme.queues:
            questions = scheme.questions(queue, queues)
            most = self.settings.max_judgments
            queues[queue.name] = evaluate_queue(queue, questions, judgments, most)
            _mark_withdrawals(queues[queue.name], replies)
            self._ask_to_confirm(scheme.to_confirm(queue, queues[queue.name]))

        heard = {judge.name: self._heard(judge.name, intake, now) for judge in self.judges}
        overdue = now - round(self.settings.reassign_after_hours * HOUR)
        away = {name for name, (_, when) in heard.items() if when <= overdue}
        assigner = Assigner(self.judges, self.settings.packet_size, now, overdue, away)
        snapshot = PoolSnapshot(scheme, queues, intake, judgments, replies, assigner, heard, pooled)
        assigner.assign(snapshot.items, {(h.queue, h.key): h.since for h in self.state.holdings})
        self._warn_of_unassigned(snapshot.items)
        return snapshot

    def _ask_to_confirm(self, items: Sequence[PoolItem]) -> None:
        """Reopen the items that one organiser has ruled on, if there is another to ask."""
        for item in items:
            if len(item.rulings) == 1 and self._has_organiser(item):
                item.status, item.verdict = Status.OPEN, None

    def _has_organiser(self, item: PoolItem) -> bool:
        return any(judge.organiser and item.may_go_to(judge.name) for judge in self.judges)

    def _warn_of_unassigned(self, items: Sequence[PoolItem]) -> None:
        left = [each for each in items if each.is_asked and each.needs_organiser and each.withdrawn]
        if count := sum(not self._has_organiser(item) for item in left):
            self.report.warn(
                f"no organiser is left for {plural(count, 'item')}, handed back",
                "Add an organiser, or answer them from the judging page's list of answers.",
            )

    def _pool(self, scheme: Scheme, runs: Sequence[Run]) -> int:
        sizes, pooled = Counter(run.team for run in runs), 0
        scorer = Scorer(self.benchmark, self.key)
        for run in runs:
            with self.report.collecting(file=run.folder):
                scheme.add(scorer.read(run).parsed, 1 / sizes[run.team])
                pooled += 1
        return pooled

    def _heard(self, judge: str, intake: Intake, now: int) -> tuple[int, int]:
        """Return how many batches a judge has sent, and when that number last changed."""
        count = len(intake.received.get(judge, ()))
        before = self.state.heard.get(judge)
        return before if before and before[0] == count else (count, now)


def _mark_withdrawals(items: Sequence[PoolItem], replies: Mapping[str, Sequence[Reply]]) -> None:
    by_key = {(item.queue.name, item.key): item for item in items}
    for judge, own in replies.items():
        for reply in own:
            if reply.answer is None and (item := by_key.get(reply.assignment.item)):
                item.withdrawn = {*item.withdrawn, judge}
