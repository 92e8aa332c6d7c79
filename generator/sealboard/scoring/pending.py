"""Scoring a run that is not on main yet. Its attempt is recorded before its score is told.

The bot takes a `PendingRun` through these steps:

1. Making one scores the run on public references, and finds whether it `costs_attempt`.
2. If the team may have that attempt, `score_secret` scores it on the secret references.
3. `record` writes the attempt, the receipt and any private score. The bot pushes them.
4. `feedback` gives what the comment says.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sealboard.board.benchmark import Split
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.errors import Problem, Report
from sealboard.results.attempts import Attempt, History, Receipt
from sealboard.results.grid import live_scores, score_grid
from sealboard.results.private import (
    PrivateScore,
    PrivateSplit,
    private_file,
    write_figure,
    write_private,
)
from sealboard.results.standings import Entry, shown_metrics, view_digest
from sealboard.scoring.feedback import SplitFeedback, ranked_feedback
from sealboard.scoring.guard import CRASHED, InvalidRunError, ScorerError
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.scorer import Scorer, ValidRun
from sealboard.scoring.standings import make_entry
from sealboard.scoring.store import ResultStore
from sealboard.stats.result import Result

CHARGED = "charged-failure"
"""The code of the problem which says that a failure has used an attempt."""


class PendingRun:
    """A valid run, on the splits that its team is told of. Make a new one when `results/` changes.

    `main` is the benchmark's runs on main, for a caller who has read them already.
    """

    def __init__(
        self, board: Board, scorer: Scorer, valid: ValidRun, main: Sequence[Run] | None = None
    ) -> None:
        self.run, self.warnings = valid.run, valid.warnings
        self._board, self._benchmark, self._readers = board, scorer.benchmark, valid.readers
        main = board.runs(self.run.benchmark, Report()) if main is None else main
        late = scorer.benchmark.is_late(self.run)
        self._splits: list[_RunOnSplit] = []
        self._charged: _RunOnChargedSplit | None = None
        for each in scorer.splits:
            _ = each.items  # References that cannot be read are no fault of the run.
            split = each.split.as_late if late and each is scorer.splits[-1] else each.split
            # Of the secret splits, a late run is shown only on the last.
            if not split.told or (split.secret and split.late != late):
                continue
            store = ResultStore(each, board.keyring.recipients)
            if split.secret and not self._charged:
                self._charged = _RunOnChargedSplit(store, split, valid, main)
                self._splits.append(self._charged)
            else:
                self._splits.append(_RunOnSplit(store, split, valid, main))
        self.fails_in_public = any(on.failed for on in self._splits if not on.split.secret)
        """Whether the task fails on the public references, which costs nothing."""

    @property
    def costs_attempt(self) -> bool:
        """Return whether showing its secret score needs an attempt that is not recorded yet."""
        return self._charged is not None and self._charged.costs_attempt

    @property
    def attempt(self) -> Attempt | None:
        """Return the team's last attempt that showed what this run would show."""
        return self._charged.attempt if self._charged else None

    def score_secret(self) -> None:
        """Score on the secret splits now, so that a fault of the board leaves nothing written."""
        for on in self._splits:
            _ = on.result

    def record(
        self,
        receipt: Receipt,
        now: datetime,
        *,
        due: datetime | None = None,
        account: int | None = None,
        waived: bool = False,
    ) -> None:
        """Write the run's receipt, and its attempt if it costs one. Push these before telling."""
        run, history, is_new = self.run, History(self._benchmark), self.costs_attempt
        if self._charged and not self._charged.is_recorded:
            self._charged.record(receipt, now, due, account, waived)
        number = self.attempt.number if self.attempt else None
        if history.receipt(run) is None:
            known = {"attempt": number, "private": run.settings.private}
            receipt.model_copy(update=known).write(history.receipt_file(run))
        if is_new or not private_file(self._benchmark, run).exists():
            self._write_private(receipt.commit, now, number)

    def feedback(self, *, secret: bool = True) -> list[SplitFeedback]:
        """Return what can be told: of open splits, and if asked of secret ones, once recorded."""
        if secret and (charged := self._charged):
            if not charged.is_recorded:
                raise RuntimeError("an attempt must be recorded before its score is shown")
            if charged.crash:
                what = "this failure may depend on the secret answers, so it used an attempt"
                raise ScorerError(charged.crash, Problem(what, file=self.run.folder, code=CHARGED))
        told = [
            SplitFeedback(on.split, None, private=True)
            if on.private and not on.failed
            else on.feedback()
            for on in self._splits
            if secret or not on.split.secret
        ]
        return [one for one in told if secret or not one.private]

    def results(self) -> dict[Path, Result]:
        """Return the Results that may be told, by where they belong once the run is merged."""
        known = (on for on in self._splits if not (on.split.secret and self.costs_attempt))
        return {on.store.path(self.run): on.result for on in known if not on.crash}

    def _write_private(self, commit: str, now: datetime, attempt: int | None) -> None:
        """Write for the team alone what the comment would have said of its private splits."""
        board, benchmark, run = self._board, self._benchmark, self.run
        if not (private := [on.feedback() for on in self._splits if on.private]):
            return
        splits = [
            PrivateSplit(
                name=told.split.name,
                scores={
                    metric.name: write_figure(benchmark, told.split, told.entry, metric)
                    for metric in shown_metrics(benchmark, told.split)
                    if told.entry
                },
                rank=told.rank,
                ranked=told.ranked,
            )
            for told in private
            if not told.failure
        ]
        score = PrivateScore(run=run.name, time=now, commit=commit, attempt=attempt, splits=splits)
        on_main = board.team(run.team).keys if run.team in board.team_names else []
        write_private(benchmark, run, score, board.keyring.recipients, [*self._readers, *on_main])


class _RunOnSplit:
    """The run on one split. It is scored only when needed, as even the time could tell."""

    def __init__(
        self, store: ResultStore, split: Split, valid: ValidRun, main: Sequence[Run]
    ) -> None:
        self.store, self.split = store, split
        self._scorer, self._benchmark = store.scorer, store.scorer.benchmark
        self._valid, self._run, self._main = valid, valid.run, main
        self.private = valid.run.settings.private or not split.shown

    @cached_property
    def result(self) -> Result:
        """Return the Result. Under `live-scores` a crash is a failure, as it costs an attempt."""
        try:
            return self._scorer.score(self._valid)
        except ScorerError as error:
            crash = error.problems[0]
            if crash.code != CRASHED or not live_scores(self._benchmark, self.split):
                raise
            fingerprint = self._scorer.fingerprint(self._valid)
            return Result("", 0, 0, {}, {}, {}, fingerprint, failure=crash)

    @property
    def failed(self) -> bool:
        return self.result.failure is not None

    @property
    def crash(self) -> Problem | None:
        failure = self.result.failure
        return failure if failure and failure.code == CRASHED else None

    def entry(self) -> Entry | None:
        return make_entry(self._benchmark, self.split, self._run, self.result)

    def feedback(self) -> SplitFeedback:
        if failure := self.result.failure:
            return SplitFeedback(self.split, None, failure=failure.redacted())
        if (entry := self.entry()) is None:
            return SplitFeedback(self.split, None)
        return ranked_feedback(self.store, self.split, self._main, self._run, self.result, entry)


class _RunOnChargedSplit(_RunOnSplit):
    """The run on the split whose score costs an attempt: the live one, or the last if it is late.

    Content that is new to the team costs an attempt. Content that it has seen scored only in
    private is published for none, with a record of its own. Any other needs no record.
    """

    def __init__(
        self, store: ResultStore, split: Split, valid: ValidRun, main: Sequence[Run]
    ) -> None:
        super().__init__(store, split, valid, main)
        benchmark, team = self._benchmark, self._run.team
        self._history, self._fingerprint = History(benchmark), self._scorer.fingerprint(valid)
        self._view = view_digest(benchmark, split) if live_scores(benchmark, split) else None

        attempts = self._history.attempts(team)
        private = store.read_attempts([attempt for attempt in attempts if attempt.private])
        same = [
            attempt
            for attempt in attempts
            if private.get(attempt.number, attempt).fingerprint == self._fingerprint
            if attempt.view in (None, self._view) and attempt.late == split.late
            if not attempt.failed or self.failed  # After a repair there is a score to pay for.
        ]
        own = self._team_on_main()
        on_main = any(result.fingerprint == self._fingerprint for _, result in own)
        self.attempt = same[-1] if same else None
        self.costs_attempt = not (same or on_main)
        self._publishes = not (on_main or self.private) and self._was_only_private(same)
        self._is_new = not self.is_recorded
        hidden = private if self.private else {}
        self._ladder = Ladder(self._scorer, team, own, hidden) if split.ladder else None

    @property
    def is_recorded(self) -> bool:
        return not (self.costs_attempt or self._publishes)

    def entry(self) -> Entry | None:
        ladder, result = self._ladder, self.result
        if not ladder or ladder.has_shown(result) or (self._is_new and ladder.is_beaten_by(result)):
            return super().entry()
        return None

    def record(
        self,
        receipt: Receipt,
        now: datetime,
        due: datetime | None,
        account: int | None,
        waived: bool,
    ) -> None:
        """Write the attempt or the publication, and beside it the Result if that is needed."""
        benchmark, split, run, history = self._benchmark, self.split, self._run, self._history
        number, previous = (
            (self.attempt.number, None) if self.attempt else history.next_link(run.team)
        )
        entry = None if self.private or self.failed else self.entry()
        if self.private or self.failed or (self._ladder and entry):
            self.store.write_attempt(run.team, number, self.result, published=self._publishes)
        grids = {m.name: score_grid(benchmark, split, m) for m in shown_metrics(benchmark, split)}
        record = Attempt(
            number=number,
            previous=previous,
            team=run.team,
            run=run.name,
            time=now,
            due=due,
            pull_request=receipt.pull_request,
            commit=receipt.commit,
            digest=run.digest,
            fingerprint="" if self.private else self._fingerprint,
            signature=self._scorer.signature,
            ladder=split.ladder,
            scores=entry.scores if entry else None,
            precision=benchmark.settings.precision,
            percent=bool(grids[benchmark.metrics[0].name].shift),
            grids=grids if self._view else None,
            view=self._view,
            failed=self.failed,
            account=account,
            waived=waived,
            private=self.private,
            late=split.late,
        )
        place = history.publication_file if self._publishes else history.attempt_file
        record.write(place(run.team, number))
        self.attempt, self.costs_attempt, self._publishes = self.attempt or record, False, False

    def _was_only_private(self, same: Sequence[Attempt]) -> bool:
        """Return whether the run has a score, and only the team has seen one of it."""
        return (
            bool(same)
            and all(attempt.private and not attempt.failed for attempt in same)
            and not self._history.publication_file(self._run.team, same[-1].number).exists()
            and not self.failed
        )

    def _team_on_main(self) -> list[tuple[Run, Result]]:
        """Return the team's runs on main that have been scored, by this version or another."""
        store, own = self.store, [run for run in self._main if run.team == self._run.team]
        found = list(store.results([run for run in own if store.has(run)]))
        older = store.scored_by_other_software(own)
        for run in (run for run in own if run.id in older):
            with suppress(InvalidRunError):
                found += store.results([run])
        return found
