"""Scoring a run that is not on main yet. Its attempt is recorded before its score is told."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sealboard.board.benchmark import Split
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.errors import Problem, Report
from sealboard.results.attempts import Attempt, History, Receipt
from sealboard.results.grid import live_scores, score_grid
from sealboard.results.late import would_rank
from sealboard.results.private import (
    PrivateScore,
    PrivateSplit,
    private_file,
    write_figure,
    write_private,
)
from sealboard.results.standings import (
    Entry,
    Interval,
    best_first,
    contenders,
    current_entries,
    read_standings,
    shown_metrics,
    shows_pairs,
    view_digest,
)
from sealboard.results.verdicts import Gap, Verdicts
from sealboard.scoring.guard import CRASHED, InvalidRunError, ScorerError
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.scorer import Scorer, SplitScorer, ValidRun
from sealboard.scoring.standings import COMPARED, PAIRED, compare, make_entry, paired_interval
from sealboard.scoring.store import ResultStore
from sealboard.stats.result import Result

CHARGED = "charged-failure"
"""The code of the problem which says that a failure has used an attempt."""


@dataclass(frozen=True)
class SplitFeedback:
    """What a team may be told of one split."""

    split: Split
    entry: Entry | None
    """With the Ladder on, this is None unless the run beat the team's best."""
    rank: int | None = None
    """The place that the run would take, among `ranked` runs. None if it would get no rank."""
    ranked: int = 0
    rank_range: tuple[int, int] | None = None
    failure: Problem | None = None
    """Why the task gave no scores. It has none of the task's output."""
    private: bool = False
    """Whether the scores are sealed to the team. Then this has none."""
    rival: tuple[str, Gap] | None = None
    """The best of the other ranked runs, and this run's gap to it as the site would show it."""


class PendingRun:
    """A valid run, scored on every split. Make a new one whenever `results/` has changed.

    `main` is the benchmark's runs on main, for a caller who has read them already.
    """

    def __init__(
        self, board: Board, scorer: Scorer, valid: ValidRun, main: Sequence[Run] | None = None
    ) -> None:
        self.board, self.run, self.warnings = board, valid.run, valid.warnings
        self._history = History(scorer.benchmark)
        self._main = board.runs(self.run.benchmark, Report()) if main is None else main
        splits = [_RunOnSplit(split, valid, board.keyring.recipients) for split in scorer.splits]
        self.late = scorer.benchmark.is_late(self.run)
        """Of the secret splits, a late run is shown only on the last, and as a live score is."""
        if self.late and splits:
            splits[-1].split = splits[-1].split.as_late
        told = (on for on in splits if on.split.told)
        self._shown = [on for on in told if on.split.late == self.late or not on.split.secret]
        self._live = next((on for on in self._shown if on.split.secret), None)
        live, benchmark = self._live, scorer.benchmark
        limited = live is not None and live_scores(benchmark, live.split) is not None
        self._view = view_digest(benchmark, live.split) if live and limited else None
        self.fails_in_public = any(on.result.failure for on in self._shown if not on.split.secret)
        """Whether the task fails on the public references, which costs nothing."""

        self.earlier: Attempt | None = None
        """The team's last attempt that showed what this run would show."""
        self.costs_attempt = False
        self._ladder: Ladder | None = None
        self._readers = valid.readers
        self._unpublished: Attempt | None = None
        """The private attempt whose score this run makes public."""
        if live:
            attempts = self._history.attempts(self.run.team)
            private = live.store.read_attempts([a for a in attempts if a.private])
            same = [
                attempt
                for attempt in attempts
                if private.get(attempt.number, attempt).fingerprint == live.fingerprint
                if attempt.view in (None, self._view)
                if attempt.late == self.late
                if not attempt.failed or self._has_failed()
            ]
            self.earlier = same[-1] if same else None
            own = self._team_on_main(live.store)
            on_main = any(result.fingerprint == live.fingerprint for _, result in own)
            self.costs_attempt = not (same or on_main)
            if same and not (on_main or self._is_private(live)) and self._is_publishable(same):
                self._unpublished = same[-1]
            if live.split.ladder:
                known = private if self._is_private(live) else {}
                self._ladder = Ladder(live.scorer, self.run.team, own, known)
        self._is_new = self.costs_attempt or self._unpublished is not None

    def score_secret(self) -> None:
        """Score on the secret split now, so that a fault of the board leaves nothing written."""
        self._has_failed()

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
        run, history = self.run, self._history
        number = self.earlier.number if self.earlier else None
        is_new = self.costs_attempt
        if (live := self._live) and (self.costs_attempt or self._unpublished):
            number, previous = history.next_link(run.team)
            if self._unpublished:
                number, previous = self._unpublished.number, None
            private = self._is_private(live)
            benchmark, split = live.scorer.benchmark, live.split
            grids = {
                m.name: score_grid(benchmark, split, m) for m in shown_metrics(benchmark, split)
            }
            entry = None if private or self._has_failed() else self._entry(live)
            if private or self._has_failed():
                live.store.write_attempt(run.team, number, live.result)
            elif self._ladder and entry:
                holders, published = self.board.keyring.recipients, self._unpublished is not None
                self._ladder.write_step(number, live.result, holders, published=published)
            attempt = Attempt(
                number=number,
                previous=previous,
                team=run.team,
                run=run.name,
                time=now,
                due=due,
                pull_request=receipt.pull_request,
                commit=receipt.commit,
                digest=run.digest,
                fingerprint="" if private else live.fingerprint,
                signature=live.scorer.signature,
                ladder=live.split.ladder,
                scores=entry.scores if entry else None,
                precision=benchmark.settings.precision,
                grids=grids if self._view else None,
                view=self._view,
                failed=self._has_failed(),
                account=account,
                waived=waived,
                private=private,
                late=self.late,
            )
            place = history.publication_file if self._unpublished else history.attempt_file
            attempt.write(place(run.team, number))
            self.earlier = self._unpublished or attempt
            self.costs_attempt, self._unpublished = False, None
        if history.receipt(run) is None:
            known = {"attempt": number, "private": run.settings.private}
            receipt.model_copy(update=known).write(history.receipt_file(run))
        if is_new or not private_file(self.board.benchmark(run.benchmark), run).exists():
            self._seal_scores(receipt.commit, now, number)

    def feedback(self, *, secret: bool = True) -> list[SplitFeedback]:
        """Return what can be told: of open splits, and if asked of secret ones, once recorded."""
        if secret and (self.costs_attempt or self._unpublished):
            raise RuntimeError("an attempt must be recorded before its score is shown")
        if secret and self._live and (crash := self._live.crash):
            what = "this failure may depend on the secret answers, so it used an attempt"
            raise ScorerError(crash, Problem(what, file=self.run.folder, code=CHARGED))
        return [
            SplitFeedback(on.split, None, private=True)
            if self._is_private(on) and not on.result.failure
            else self._feedback(on)
            for on in self._shown
            if secret or not (on.split.secret or (self._is_private(on) and not on.result.failure))
        ]

    def results(self) -> dict[Path, Result]:
        """Return the Results of the shown splits, by where they belong once the run is merged."""
        known = (on for on in self._shown if not (on.split.secret and self.costs_attempt))
        return {on.store.path(self.run): on.result for on in known if not on.crash}

    def _is_private(self, on: "_RunOnSplit") -> bool:
        return self.run.settings.private or not on.split.shown

    def _is_publishable(self, same: Sequence[Attempt]) -> bool:
        """Return whether the run has a score, and only the team has seen one of it."""
        return (
            all(attempt.private and not attempt.failed for attempt in same)
            and not self._history.publication_file(self.run.team, same[-1].number).exists()
            and not self._has_failed()
        )

    def _seal_scores(self, commit: str, now: datetime, attempt: int | None) -> None:
        """Write for the team alone what the comment would have said of its private splits."""
        run, benchmark = self.run, self.board.benchmark(self.run.benchmark)
        if not (private := list(filter(self._is_private, self._shown))):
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
            for told in map(self._feedback, private)
            if not told.failure
        ]
        score = PrivateScore(run=run.name, time=now, commit=commit, attempt=attempt, splits=splits)
        on_main = self.board.team(run.team).keys if run.team in self.board.team_names else []
        readers = [*self._readers, *on_main]
        write_private(benchmark, run, score, self.board.keyring.recipients, readers)

    def _has_failed(self) -> bool:
        return bool(self._live and self._live.result.failure)

    def _entry(self, on: "_RunOnSplit") -> Entry | None:
        if on.split.ladder and not self._is_step(on.result):
            return None
        return make_entry(on.scorer.benchmark, on.split, self.run, on.result)

    def _is_step(self, result: Result) -> bool:
        if not (ladder := self._ladder):
            return False
        return ladder.has_shown(result) or (self._is_new and ladder.is_beaten_by(result))

    def _feedback(self, on: "_RunOnSplit") -> SplitFeedback:
        if failure := on.result.failure:
            return SplitFeedback(on.split, None, failure=failure.redacted())
        benchmark, split, run, entry = on.scorer.benchmark, on.split, self.run, self._entry(on)
        if entry is None:
            return SplitFeedback(split, None)
        standings = read_standings(benchmark, on.scorer.split)
        if not split.shown or (standings and standings.signature != on.scorer.signature):
            return SplitFeedback(split, entry)  # The others are private, or of another version.
        rivals = {
            name: other
            for name, other in benchmark.eligible(self._main).items()
            if name != run.id and not (split.ladder and other.team == run.team)
        }
        entries = current_entries(standings, rivals)
        if split.late:
            real, main = on.scorer.split, benchmark.metrics[0]
            official = [entries[id] for id in contenders(benchmark, real, self._main, entries)]
            places = would_rank(benchmark, split, [main], official, {run.id: entry})[run.id]
            return SplitFeedback(split, entry, places.get(main.name), len(official) + 1)
        entries[run.id] = entry
        ranked = contenders(benchmark, split, [*rivals.values(), run], entries)
        if run.id not in ranked:
            return SplitFeedback(split, entry, ranked=len(ranked))
        leading = [rivals[name] for name in ranked[:PAIRED] if name != run.id]
        own = {run.id: on.result} if run.id in ranked[:PAIRED] else {}
        comparison = compare(on.store, ranked, entries, list(filter(on.store.has, leading)), own)
        main = benchmark.metrics[0]
        rank, ranges = comparison.ranks(main)[run.id], comparison.rank_ranges(main)
        compared = best_first(main, entries)[:COMPARED] if shows_pairs(benchmark, split) else []

        def paired(a: str, b: str) -> Interval:
            known = a in compared and b in compared and on.store.has(rivals[b])
            return paired_interval(benchmark, comparison, main, a, b) if known else None

        verdicts = Verdicts(main, score_grid(benchmark, split, main), entries, ranges, paired)
        rival = next(((b, verdicts.gap(run.id, b)) for b in ranked if b != run.id), None)
        return SplitFeedback(split, entry, rank, len(ranked), ranges.get(run.id), rival=rival)

    def _team_on_main(self, store: ResultStore) -> list[tuple[Run, Result]]:
        """Return the team's runs on main that have been scored, by this version or another."""
        own = [run for run in self._main if run.team == self.run.team]
        found = list(store.results([run for run in own if store.has(run)]))
        older = store.scored_by_other_software(own)
        for run in (run for run in own if run.id in older):
            with suppress(InvalidRunError):
                found += store.results([run])
        return found


class _RunOnSplit:
    """The run on one split. It is scored only when needed, as even the time could tell."""

    def __init__(self, scorer: SplitScorer, valid: ValidRun, recipients: Sequence[str]) -> None:
        self.scorer, self.split = scorer, scorer.split
        self.store = ResultStore(scorer, recipients)
        self.fingerprint = scorer.fingerprint(valid)
        self._valid = valid
        _ = scorer.items  # References that cannot be read are no fault of the run.

    @cached_property
    def result(self) -> Result:
        """Return the Result. Under `live-scores` a crash is a failure, as it costs an attempt."""
        try:
            return self.scorer.score(self._valid)
        except ScorerError as error:
            crash = error.problems[0]
            if crash.code != CRASHED or not live_scores(self.scorer.benchmark, self.split):
                raise
            return Result("", 0, 0, {}, {}, {}, self.fingerprint, failure=crash)

    @property
    def crash(self) -> Problem | None:
        failure = self.result.failure
        return failure if failure and failure.code == CRASHED else None
