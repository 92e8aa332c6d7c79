"""A team that fits the live split by luck, to measure what exact scores and the Ladder let it gain.

The attack submits random answers, keeps those that score above chance, and submits their
majority vote. Every run goes through the code that scores a pull request, and the attacker
learns only what the team would be told.
"""

import json
import tempfile
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sealboard.board.keys import new_key
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.metrics.classification import ACCURACY
from sealboard.reading.source import Source
from sealboard.results.attempts import Receipt
from sealboard.results.grid import rounded
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer
from sealboard.stats.ladder import beats
from tests.stats.support import results_of

ITEMS = 4000
TRIES = 400
START = datetime(2030, 1, 1, tzinfo=UTC)

Answers = NDArray[np.int64]


class Target:
    """A board whose live split has these answers, and one team that keeps submitting."""

    def __init__(self, root: Path, truth: Answers, *, ladder: bool) -> None:
        key = new_key()
        holders = [{"name": "Maintainers", "key": key.public[0]}]
        _write(root / "site" / "board.yml", {"title": "Probing"})
        _write(root / "site" / "keys.yml", {"holders": holders})
        draft = Draft("coins", "classification", {"live": {"reference": _source(truth, "label")}})
        add_benchmark(Board(root), draft, START)
        splits = {"live": {"ladder": ladder}}
        settings = {"task": "classification", "metrics": ["accuracy"], "splits": splits}
        _write(root / "benchmarks" / "coins" / "benchmark.yml", settings)
        self._board = Board(root)
        self._scorer = Scorer(self._board.benchmark("coins"), key)
        self._attempts = 0

    def submit(self, answers: Answers) -> float | None:
        """Return the score that the team is shown, if it is shown one."""
        self._attempts += 1
        time = START + timedelta(hours=self._attempts)
        run, _ = prepare_run(
            self._board, "coins", "prober", "try", [_source(answers, "prediction")], RunSettings()
        )
        pending = PendingRun(self._board, self._scorer, self._scorer.read(run))
        pending.record(Receipt(pull_request=self._attempts, commit="0" * 40, time=time), time)
        [feedback] = pending.feedback()
        return feedback.entry.scores["accuracy"] if feedback.entry else None


def draw(seed: int, items: int = ITEMS, tries: int = TRIES) -> tuple[Answers, Answers]:
    """Return the hidden answers, and a row of random guesses for each try."""
    rng = np.random.default_rng(seed)
    return rng.integers(2, size=items), rng.integers(2, size=(tries, items))


def shown_scores(truth: Answers, guesses: Answers, *, ladder: bool) -> list[float | None]:
    """Return what a board shows for each guess."""
    with tempfile.TemporaryDirectory() as folder:
        return list(map(Target(Path(folder), truth, ladder=ladder).submit, guesses))


def modelled_scores(truth: Answers, guesses: Answers, *, ladder: bool) -> list[float | None]:
    """Return `shown_scores` from the Ladder's rule alone, with no board, for many more seeds."""
    if not ladder:
        return [rounded(score, 4) for score in (guesses == truth).mean(axis=1)]
    best, shown = None, []
    for result in results_of(ACCURACY, guesses == truth):
        is_step = best is None or beats(ACCURACY, result, best)
        best = result if is_step else best
        shown.append(rounded(result.scores["accuracy"], 4) if is_step else None)
    return shown


def gains(seed: int, scores: Callable[..., list[float | None]]) -> tuple[float, float]:
    """Return the attack's gain against exact scores, and against the Ladder."""
    case = draw(seed)
    return gain(*case, scores(*case, ladder=False)), gain(*case, scores(*case, ladder=True))


def gain(truth: Answers, guesses: Answers, shown: Sequence[float | None]) -> float:
    """Return how many points above chance the majority vote scores. A tie is half right."""
    kept = guesses[[score is not None and score > 0.5 for score in shown]]
    votes = np.sign((2 * kept - 1).sum(axis=0))
    return 50 * float(np.mean(votes * (2 * truth - 1)))


def _source(answers: Answers, column: str) -> Source:
    rows = (f"q{item},{answer}\n" for item, answer in enumerate(answers.tolist()))
    return Source("answers.csv", f"id,{column}\n{''.join(rows)}".encode())


def _write(path: Path, settings: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings), encoding="utf-8")
