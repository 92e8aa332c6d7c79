"""Scoring runs for pull requests, and recording their attempts before anything is told."""

from datetime import datetime

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.rules import Allowance
from sealboard.board.run import Run
from sealboard.board.storage import write_file
from sealboard.github.bot.blame import board_at_fault
from sealboard.github.bot.memory import Memory
from sealboard.github.checkout import Checkout
from sealboard.github.results_branch import ResultsBranch
from sealboard.results.attempts import History, Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer, ValidRun


class Records:
    """The results as they were last read, and the key that adds to them."""

    def __init__(self, main: Checkout, branch: ResultsBranch, key: Key) -> None:
        branch.read()
        self.memory = Memory(branch.folder)
        self._main, self._branch, self._key = main, branch, key
        self._scorers: dict[str, Scorer] = {}
        self._last: ValidRun | None = None

    def read(self, run: Run) -> ValidRun:
        """Open and validate a run. Only an `InvalidRunError` is the team's fault."""
        if self._last is None or self._last.run is not run:
            self._last = None  # One run at a time is in memory.
            self._last = self._scorer(run.benchmark).read(run)
        return self._last

    def trial(self, valid: ValidRun) -> PendingRun:
        """Score a run, in private."""
        slug = valid.run.benchmark
        return PendingRun(self._main.board, self._scorer(slug), valid, self._main.runs(slug))

    def record(
        self,
        trial: PendingRun,
        receipt: Receipt,
        now: datetime,
        *,
        account: int,
        waived: bool = False,
    ) -> None:
        """Push a run's receipt and attempt. If this returns, its scores may be told."""
        run = trial.run
        trial.record(receipt, now, account=account, waived=waived)
        self.push(f"Record {run.id} on {run.benchmark}, from #{receipt.pull_request}")

    def allowance(self, benchmark: Benchmark, team: str, at: datetime) -> Allowance:
        """Return a team's attempts at a time. Any that it has made since count as well."""
        times = [attempt.time for attempt in History(benchmark).attempts(team)]
        return benchmark.settings.rules.allowance(times, at)

    def push(self, message: str) -> None:
        """Push all that is new in the results, with the bot's notes."""
        self.memory.save()
        write_file(self._branch.folder / ".gitattributes", b"* -text\n")  # Digests are of bytes.
        self._branch.push(message)

    def _scorer(self, slug: str) -> Scorer:
        with board_at_fault():
            benchmark = self._main.board.benchmark(slug)
            if slug not in self._scorers or self._scorers[slug].benchmark is not benchmark:
                self._scorers[slug] = Scorer(benchmark, self._key)
        return self._scorers[slug]
