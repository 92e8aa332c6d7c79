"""Which of a team's runs the Ladder shows.

What an attempt showed is history, and stands whether or not its run was merged. A run that no
attempt has shown on this metric and these references is considered in the order of submission.

A team has two Ladders. The public one knows nothing of private attempts, so that none shows through
it. The private one, which decides what a private attempt shows, has the steps of both kinds.
"""

import io
import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from sealboard.board.run import Run
from sealboard.board.sealing import Content
from sealboard.results.attempts import Attempt, History
from sealboard.results.grid import live_scores, score_grid
from sealboard.scoring.guard import guarded
from sealboard.scoring.scorer import SplitScorer
from sealboard.scoring.store import attempt_place, decode, open_file
from sealboard.stats.ladder import beats
from sealboard.stats.result import Result
from sealboard.tasks.signature import without_versions

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Ladder:
    """One team's steps, given its runs on main with their Results.

    With the Results of its `private` attempts, by number, it is the team's private Ladder.
    """

    def __init__(
        self,
        scorer: SplitScorer,
        team: str,
        runs: Sequence[tuple[Run, Result]],
        private: Mapping[int, Result] = {},
    ) -> None:
        self._scorer, self._team, self._history = scorer, team, History(scorer.benchmark)
        self._metric = scorer.benchmark.metrics[0]
        self._grid = score_grid(scorer.benchmark, scorer.split, self._metric)
        self._best: Result | None = None
        self._steps: dict[str, float] = {}
        """The score of each step by its fingerprint, signed so that higher is better."""

        # An upgrade does not start the Ladder afresh: that would show runs that it had hidden.
        signature = without_versions(scorer.signature)
        publications = self._history.publications(team)
        attempts = [
            attempt
            for attempt in [*self._history.attempts(team), *publications]
            if attempt.ladder and without_versions(attempt.signature) == signature
            if not attempt.failed
            if attempt.scores is None or self._metric.name in attempt.scores
        ]
        hidden = [
            (a.time, private[a.number]) for a in attempts if a.private and a.number in private
        ]
        tried = {attempt.fingerprint for attempt in attempts}
        tried |= {result.fingerprint for _, result in hidden}
        on_main = {result.fingerprint: result for _, result in runs}
        turns: list[tuple[datetime, Attempt | Result]] = [
            *((self._time(run), result) for run, result in runs if result.fingerprint not in tried),
            *((attempt.time, attempt) for attempt in attempts if attempt.scores is not None),
            *hidden,
        ]
        for _, turn in sorted(turns, key=lambda turn: turn[0]):
            if isinstance(turn, Attempt):
                known = on_main.get(turn.fingerprint)
                self._step(known or self._read_step(turn.number, published=turn in publications))
            elif self.is_beaten_by(turn):
                self._step(turn)

        shown = [pair for pair in runs if self.has_shown(pair[1])]
        self.top = max(shown, key=lambda pair: self._steps[pair[1].fingerprint], default=None)
        """The run that stands for the team, with its Result."""

    def has_shown(self, result: Result) -> bool:
        """Return whether a run was one of the team's steps."""
        return result.fingerprint in self._steps

    def is_beaten_by(self, result: Result) -> bool:
        """Return whether a run would be the team's next step."""
        if self._metric.name not in result.scores:
            return False
        if self._best is None:
            return True
        if live_scores(self._scorer.benchmark, self._scorer.split):
            # A step that left the shown score as it was would tell something all the same.
            new, best = self._shown(result), self._shown(self._best)
            if new is None or best is None:
                return new is not None
            if self._metric.sign * (new - best) <= 0:
                return False
            if self._grid.is_capped(best):  # An absurd run is too noisy to be beaten clearly.
                return True
        return beats(self._metric, result, self._best)

    def _shown(self, result: Result) -> float | None:
        return self._grid.round(result.scores[self._metric.name])

    def _read_step(self, number: int, *, published: bool) -> Result:
        path, label = attempt_place(self._scorer.benchmark, self._team, number, published=published)
        self._scorer.benchmark.worktree.fetch([path])
        content = open_file(path, label, self._scorer)
        return decode(content) if "result" in content.notes else self._from_format_1(content)

    def _from_format_1(self, content: Content) -> Result:
        """Return the Result of a step that is stored as per-item values."""
        from sealboard.tasks.own.format_1 import unpack_format_1

        scorer, name = self._scorer, self._metric.name
        stored = np.load(io.BytesIO(content.files[f"{name}.npy"]), allow_pickle=False)
        values = unpack_format_1(scorer.benchmark.task, name, stored)
        if len(values) != len(scorer.items.ids):  # An upgrade has changed the items.
            with guarded("reducing the scores", file=scorer.benchmark.folder):
                scores = {name: float(self._metric.reduce(values))}
            return Result("", len(values), 0, scores, {}, {}, content.notes["fingerprint"])
        return scorer.result_of({name: values}, content.notes["fingerprint"])

    def _step(self, result: Result) -> None:
        gain = self._metric.sign * result.scores.get(self._metric.name, math.nan)
        gain = -math.inf if math.isnan(gain) else gain
        if self._metric.name in result.scores and gain >= max(self._steps.values(), default=gain):
            self._best = result
        self._steps[result.fingerprint] = gain

    def _time(self, run: Run) -> datetime:
        receipt = self._history.receipt(run)
        return receipt.time if receipt else run.settings.submitted or _LONG_AGO
