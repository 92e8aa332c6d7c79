"""Which of a team's runs the Ladder shows.

What an attempt showed is history, and stands whether or not its run was merged. A run that no
attempt has shown on this metric and these references takes its turn by the time at which it came.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX, Label
from sealboard.metrics.base import Values
from sealboard.results.attempts import Attempt, History
from sealboard.scoring.guard import guarded
from sealboard.scoring.scorer import Measured, SplitScorer
from sealboard.scoring.store import read_values
from sealboard.stats.ladder import beats

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Ladder:
    """One team's climb, given its runs on main and their values by `team/run`."""

    def __init__(
        self, scorer: SplitScorer, team: str, runs: Sequence[Run], values: Mapping[str, Measured]
    ) -> None:
        self._scorer, self._history = scorer, History(scorer.benchmark)
        self._metric = scorer.benchmark.metrics[0]
        self._best: Values | None = None
        self._steps: dict[str, float] = {}

        attempts = [
            attempt
            for attempt in self._history.attempts(team)
            if attempt.ladder and attempt.signature == scorer.signature
            if attempt.scores is None or self._metric.name in attempt.scores
        ]
        tried = {attempt.fingerprint for attempt in attempts}
        turns: list[tuple[datetime, Attempt | Run]] = [
            *((self._time(run), run) for run in runs if values[run.id].fingerprint not in tried),
            *((attempt.time, attempt) for attempt in attempts if attempt.scores is not None),
        ]
        for _, turn in sorted(turns, key=lambda turn: turn[0]):
            if isinstance(turn, Attempt):
                path = self._history.attempt_file(team, turn.number, SUFFIX)
                label = attempt_label(scorer.benchmark.slug, team, turn.number)
                self._step(read_values(path, label, scorer.key))
            elif self.is_beaten_by(values[turn.id]):
                self._step(values[turn.id])

        climbed = [run for run in runs if self.has_shown(values[run.id])]
        self.top = max(climbed, key=lambda r: self._steps[values[r.id].fingerprint], default=None)
        """The run that stands for the team."""

    def has_shown(self, measured: Measured) -> bool:
        """Return whether a run was one of the team's steps."""
        return measured.fingerprint in self._steps

    def is_beaten_by(self, measured: Measured) -> bool:
        """Return whether a run would be the team's next step."""
        new = measured.values.get(self._metric.name)
        if new is None or self._best is None:
            return new is not None
        with guarded("comparing runs", file=self._scorer.benchmark.folder):
            return beats(self._metric, new, self._best, self._scorer.resampler)

    def _step(self, measured: Measured) -> None:
        values = measured.values[self._metric.name]
        with guarded("comparing runs", file=self._scorer.benchmark.folder):
            gain = self._metric.sign * self._metric.reduce(values)
        gain = gain if gain == gain else float("-inf")  # An undefined score is the lowest step.
        if gain >= max(self._steps.values(), default=gain):
            self._best = values
        self._steps[measured.fingerprint] = gain

    def _time(self, run: Run) -> datetime:
        receipt = self._history.receipt(run)
        return receipt.time if receipt else run.settings.submitted or _LONG_AGO


def attempt_label(slug: str, team: str, number: int) -> Label:
    """Return the label of the values that are kept beside an attempt that was a step."""
    return Label("attempt", slug, team, split="live", version=str(number))
