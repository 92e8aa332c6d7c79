"""What the bot works with: the board, its results, and the pull request under review."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.rules import Allowance
from sealboard.board.run import Run
from sealboard.board.storage import write_file
from sealboard.github.bot.failures import as_board_error
from sealboard.github.bot.state import BotState, PullNotes
from sealboard.github.checkout import Checkout
from sealboard.github.client import GitHub
from sealboard.github.pulls import People, Pull, check_times
from sealboard.github.rules.eligibility import closes
from sealboard.results.attempts import History, Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer, ValidRun
from sealboard.stats.result import Result


class Recorder:
    """Scores pull requests' runs, and pushes their attempts before any score is shown."""

    def __init__(self, main: Checkout, key: Key) -> None:
        branch = main.results
        branch.read()
        self.state = BotState(branch.folder)
        main.worktree.cached = self.state.checksums.by_blob
        self._main, self._branch, self._key = main, branch, key
        self._scorers: dict[str, Scorer] = {}
        self._last: ValidRun | None = None
        self.results: dict[Path, Result] = {}
        """The Results of the runs that were recorded, so that a merge need not score them again."""

    def read(self, run: Run) -> ValidRun:
        """Open and validate a run. Only an `InvalidRunError` is the team's fault."""
        if self._last is None or self._last.run is not run:
            self._last = None  # One run at a time is in memory.
            self._last = self._scorer(run.benchmark).read(run)
        return self._last

    def score(self, valid: ValidRun) -> PendingRun:
        """Score a run, without writing or showing anything."""
        slug = valid.run.benchmark
        return PendingRun(self._main.board, self._scorer(slug), valid, self._main.runs(slug))

    def fingerprints(self, valid: ValidRun, team: str = "") -> list[str]:
        """Return a run's fingerprint on each split, as its own team's or as another's."""
        return [
            split.fingerprint(valid, team) for split in self._scorer(valid.run.benchmark).splits
        ]

    def record(
        self,
        pendings: Sequence[PendingRun],
        receipt: Receipt,
        now: datetime,
        *,
        account: int,
        due: datetime | None = None,
        waived: bool = False,
    ) -> None:
        """Push the receipts and attempts of a run, or of its parts, together.

        If this returns, their scores may be told.
        """
        for pending in pendings:
            pending.score_secret()
        for pending in pendings:
            pending.record(receipt, now, due=due, account=account, waived=waived)
        slugs = ", ".join(pending.run.benchmark for pending in pendings)
        self.push(f"Record {pendings[0].run.id} on {slugs}, from #{receipt.pull_request}")
        for pending in pendings:
            self.results |= pending.results()

    def allowance(self, benchmark: Benchmark, team: str, at: datetime, *, late: bool) -> Allowance:
        """Return a team's attempts at a time. Any that it has made since count as well."""
        attempts, rules = History(benchmark).attempts(team), benchmark.settings.rules
        times = [attempt.counted_from for attempt in attempts if attempt.late == late]
        return (rules.when_late if late else rules).allowance(times, at)

    def push(self, message: str) -> None:
        """Push all that is new in the results, with the bot's notes."""
        self.state.checksums.by_blob = self._main.worktree.checksums()
        self.state.save()
        write_file(self._branch.folder / ".gitattributes", b"* -text\n")  # Digests are of bytes.
        self._branch.push(message)

    def _scorer(self, slug: str) -> Scorer:
        with as_board_error():
            benchmark = self._main.board.benchmark(slug)
            if slug not in self._scorers or self._scorers[slug].benchmark is not benchmark:
                self._scorers[slug] = Scorer(benchmark, self._key)
        return self._scorers[slug]


@dataclass(frozen=True)
class BotContext:
    """All that the bot works with during one Sync."""

    github: GitHub
    main: Checkout
    recorder: Recorder
    people: People
    key: Key


@dataclass(frozen=True)
class PullReview:
    """A pull request at one head commit, with the bot's notes on it."""

    context: BotContext
    pull: Pull
    notes: PullNotes

    @property
    def board(self) -> Board:
        """Return the board as main has it."""
        return self.context.main.board

    @property
    def arrived(self) -> datetime:
        """Return the earliest time, on GitHub's clock, at which it had both commit and request."""
        return max(self.notes.arrived or self.pull.updated, self.pull.created)

    @property
    def waiting_since(self) -> datetime:
        """Return when a bot that never slept would have begun this review, or a later time."""
        now = self.context.github.now()
        if self.pull.head not in self.notes.status:  # This commit has had no answer yet.
            return min(self.pull.updated, now)
        return min(self.notes.wake or now, now)

    def missed_close(self, benchmark: Benchmark) -> datetime | None:
        """Return when a benchmark closed, if that was before this arrived."""
        end = closes(benchmark)
        if end and self.arrived > end >= self.pull.created:
            self.notes.arrived = min([self.arrived, *check_times(self.context.github, self.pull)])
        return end if end and self.arrived > end else None

    def is_approved(self, subject: str) -> bool:
        """Return whether a maintainer's `/admit` applies to `subject`: a commit, or a team file.

        It applies only if the subject was already there when the comment was written. Otherwise a
        team could push something else just before the bot reads the approval.
        """
        notes = self.notes
        if notes.admitted:
            told = (
                notes.approval_subject == subject
                and notes.approval_requested
                and notes.approval_requested <= notes.admitted
            )
            times = [] if told else check_times(self.context.github, self.pull)
            notes.admit_ignored = not (told or (times and max(times) < notes.admitted))
            notes.approved = notes.approved if notes.admit_ignored else subject
            notes.admitted = None
        if notes.approval_subject != subject:
            notes.approval_subject, notes.approval_requested = subject, self.context.github.now()
        return notes.approved == subject
