"""Scoring a run that is not on main yet. Record first, tell second: see `PendingRun.record`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sealboard.board.benchmark import Split
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX
from sealboard.errors import Report
from sealboard.results.attempts import Attempt, History, Receipt
from sealboard.results.leaderboard import leaderboard, place
from sealboard.results.standings import Entry, contenders
from sealboard.scoring.ladder import Ladder, attempt_label
from sealboard.scoring.scorer import Measured, Scorer, SplitScorer, ValidRun
from sealboard.scoring.store import Store, write_values
from sealboard.scoring.summary import Comparison, summarise


@dataclass(frozen=True)
class SplitFeedback:
    """What a team may be told of one split. Under the Ladder, `entry` is None but for a step."""

    split: Split
    entry: Entry | None
    rank: int | None = None
    """The place that the run would take, among `ranked` runs. None if it would get no rank."""
    ranked: int = 0
    rank_range: tuple[int, int] | None = None


class PendingRun:
    """A valid run, scored on every split. Make a new one whenever `results/` has changed.

    `main` is the benchmark's runs on main, for a caller who has read them already.
    """

    def __init__(
        self, board: Board, scorer: Scorer, valid: ValidRun, main: Sequence[Run] | None = None
    ) -> None:
        self.board, self.run = board, valid.run
        self._history = History(scorer.benchmark)
        self._main = board.runs(self.run.benchmark, Report()) if main is None else main
        # The final split is scored too, so that a failure there is found before the merge.
        measured = [(split, split.measure(valid)) for split in scorer.splits]
        self._shown = [(split, values) for split, values in measured if split.split.shown]
        self._live = next((pair for pair in self._shown if pair[0].split.secret), None)

        self.earlier: Attempt | None = None
        """The team's last attempt with the same content."""
        self.costs_attempt = False
        self._stepped = False
        if self._live:
            split, values = self._live
            attempts = self._history.attempts(self.run.team)
            same = [attempt for attempt in attempts if attempt.fingerprint == values.fingerprint]
            self.earlier = same[-1] if same else None
            runs, own = self._team_on_main(split)
            on_main = any(other.fingerprint == values.fingerprint for other in own.values())
            self.costs_attempt = not (same or on_main)
            if split.split.ladder:
                ladder = Ladder(split, self.run.team, runs, own)
                new_step = self.costs_attempt and ladder.is_beaten_by(values)
                self._stepped = new_step or ladder.has_shown(values)
        self._entries = {
            split: None
            if split.split.ladder and not self._stepped
            else summarise(split, self.run, values)
            for split, values in self._shown
        }

    def record(
        self, receipt: Receipt, now: datetime, *, account: int | None = None, waived: bool = False
    ) -> None:
        """Write the run's receipt, and its attempt if it costs one. Push these before telling."""
        run, history = self.run, self._history
        number = self.earlier.number if self.earlier else None
        if self._live and self.costs_attempt:
            (split, values), (number, previous) = self._live, history.next_link(run.team)
            if self._stepped:
                path = history.attempt_file(run.team, number, SUFFIX)
                label = attempt_label(run.benchmark, run.team, number)
                write_values(path, label, values, self.board.keyring.recipients)
            entry = self._entries[split]
            self.earlier = Attempt(
                number=number,
                previous=previous,
                team=run.team,
                run=run.name,
                time=now,
                pull_request=receipt.pull_request,
                commit=receipt.commit,
                digest=run.digest,
                fingerprint=values.fingerprint,
                signature=split.signature,
                ladder=split.split.ladder,
                scores=entry.scores if entry else None,
                precision=split.benchmark.settings.precision,
                account=account,
                waived=waived,
            )
            self.earlier.write(history.attempt_file(run.team, number))
            self.costs_attempt = False
        if history.receipt(run) is None:
            receipt.model_copy(update={"attempt": number}).write(history.receipt_file(run))

    def feedback(self, *, secret: bool = True) -> list[SplitFeedback]:
        """Return what can be told: of open splits, and if asked of secret ones, once recorded."""
        if secret and self.costs_attempt:
            raise RuntimeError("an attempt must be recorded before its score is shown")
        return [self._show(*pair) for pair in self._shown if secret or not pair[0].split.secret]

    def _show(self, scorer: SplitScorer, values: Measured) -> SplitFeedback:
        benchmark, split, run = scorer.benchmark, scorer.split, self.run
        entry = self._entries[scorer]
        if entry is None:
            return SplitFeedback(split, None)
        store = Store(scorer, self.board.keyring.recipients)
        present = store.names()
        rivals = {
            row.run.id: row
            for row in leaderboard(benchmark, split, self._main).rows
            if row.run.id != run.id
            and not (split.ladder and row.run.team == run.team)
            and store.name(row.run) in present
        }
        entries = {**{name: row.entry for name, row in rivals.items()}, run.id: entry}
        ranked = contenders(benchmark, split, [*(row.run for row in rivals.values()), run], entries)
        if run.id not in ranked:
            return SplitFeedback(split, entry, ranked=len(ranked))
        comparison = Comparison(
            scorer,
            entries,
            lambda name: values if name == run.id else store.values(rivals[name].run),
        )
        main = benchmark.metrics[0]
        rank = place([main], ranked, entries)[run.id][main.name]
        return SplitFeedback(
            split, entry, rank, len(ranked), comparison.rank_ranges(ranked)[run.id][main.name]
        )

    def _team_on_main(self, scorer: SplitScorer) -> tuple[Sequence[Run], dict[str, Measured]]:
        """Return the team's runs on main that have been scored, and their values."""
        store = Store(scorer, self.board.keyring.recipients)
        present = store.names()
        runs = [r for r in self._main if r.team == self.run.team and store.name(r) in present]
        return runs, {run.id: store.values(run) for run in runs}
