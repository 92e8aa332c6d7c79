"""Simulated benchmarks, to see how often intervals and rank ranges hold the truth.

Each world is a large population of items with 20 runs, so every true score and rank is known.
A trial draws a test set from it, and asks what the leaderboard would show.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from sealboard.metrics.base import Metric, Values
from sealboard.metrics.classification import ACCURACY, MACRO_F1, MCC, ROC_AUC
from sealboard.metrics.regression import MAE, R2, RMSE, SPEARMAN
from sealboard.results.grid import Grid
from sealboard.stats.comparison import Comparison, unpaired_difference
from sealboard.stats.ranks import ranks
from tests.stats.support import results_of

RUNS = 20
POPULATION = 60_000
MEAN_PRECISION = Metric("map", "MAP")

Rng = np.random.Generator
Maker = Callable[[Rng, Values, Values], Values]
"""One run's values, from how easy each item is (for all runs) and how well this run does on it."""


def right_or_wrong(rng: Rng, ease: Values, form: Values) -> Values:
    return (ease + form > -0.7).astype(float)


def nearly_always_right(rng: Rng, ease: Values, form: Values) -> Values:
    return (ease + form > -2.5).astype(float)


def mostly_zero(rng: Rng, ease: Values, form: Values) -> Values:
    return np.clip((ease + form - 0.7) / 2, 0, 1)


def long_tailed(rng: Rng, ease: Values, form: Values) -> Values:
    return np.exp(-0.7 * (ease + form))


def squared_errors(rng: Rng, ease: Values, form: Values) -> Values:
    return (ease + form - 1) ** 2


def many_classes(rng: Rng, ease: Values, form: Values) -> Values:
    truth = np.floor(ease * 1000 % 1 * 50)
    wrong = (truth + rng.integers(1, 50, len(truth))) % 50
    return np.column_stack([truth, np.where(ease + form > -0.7, truth, wrong)])


def classes(rng: Rng, ease: Values, form: Values) -> Values:
    truth = np.digitize(ease * 1000 % 1, [0.4, 0.7, 0.85, 0.95])
    wrong = (truth + rng.integers(1, 5, len(truth))) % 5
    return np.column_stack([truth, np.where(ease + form > -0.7, truth, wrong)]).astype(float)


def probabilities(rng: Rng, ease: Values, form: Values) -> Values:
    positive = ease * 1000 % 1 < 0.3
    chance = 1 / (1 + np.exp(np.where(positive, -1, 1) * (1 + ease + form)))
    return np.column_stack([positive, 1 - chance, chance])


def numbers(rng: Rng, ease: Values, form: Values) -> Values:
    return np.column_stack([ease, ease + 0.4 * np.exp(-0.3 * form) * rng.normal(size=len(ease))])


@dataclass(frozen=True)
class World:
    """A kind of benchmark. Items of one group are alike, and so is a run's form on them."""

    name: str
    metric: Metric
    make: Maker
    items: int
    group: int = 1


WORLDS = [
    World("accuracy", ACCURACY, right_or_wrong, 500),
    World("accuracy, few items", ACCURACY, right_or_wrong, 50),
    World("accuracy, many items", ACCURACY, right_or_wrong, 5000),
    World("accuracy near 96 %", ACCURACY, nearly_always_right, 500),
    World("accuracy, 50 groups", ACCURACY, right_or_wrong, 500, group=10),
    World("accuracy, 12 groups", ACCURACY, right_or_wrong, 480, group=40),
    World("MAP, mostly zeros", MEAN_PRECISION, mostly_zero, 120),
    World("MAE, log-normal errors", MAE, long_tailed, 500),
    World("RMSE", RMSE, squared_errors, 300),
    World("macro F1, uneven classes", MACRO_F1, classes, 300),
    World("MCC", MCC, classes, 300),
    World("ROC AUC", ROC_AUC, probabilities, 200),
    World("R²", R2, numbers, 200),
    World("Spearman's ρ", SPEARMAN, numbers, 100),
]
HARD_WORLDS = [
    World("accuracy near 96 %, few items", ACCURACY, nearly_always_right, 50),
    World("MAE, log-normal errors, few items", MAE, long_tailed, 30),
    World("accuracy, 5 groups", ACCURACY, right_or_wrong, 200, group=40),
    World("macro F1, 4 items a class", MACRO_F1, many_classes, 200),
]
"""Too little data for a bootstrap. They show where the promise ends."""


@dataclass(frozen=True)
class Coverage:
    """Shares of what was shown that held the truth. `boards` had all their rank ranges right."""

    intervals: float
    differences: float
    ranges: float
    boards: float
    single_ranks: float


def simulate(
    world: World,
    trials: int,
    *,
    step: float = 0.002,
    runs: int = RUNS,
    paired: int = RUNS,
    grid: Grid | None = None,
) -> Coverage:
    """Run trials with runs whose skills are `step` apart. Only the first `paired` are paired.

    With a `grid`, the figures are those of a live split.
    """
    rng, metric = np.random.default_rng(2016), world.metric
    ease = _normal(rng, world.group)
    skills = step * (np.arange(runs) - runs // 2)
    population = [world.make(rng, ease, skill + _normal(rng, world.group)) for skill in skills]
    truth = np.array([metric.reduce(values) for values in population])
    groups = [str(item // world.group) for item in range(world.items)]
    results = []
    for _ in range(trials):
        firsts = rng.integers(POPULATION // world.group, size=world.items // world.group)
        drawn = (firsts[:, None] * world.group + np.arange(world.group)).ravel()
        sample = [values[drawn] for values in population]
        found = results_of(metric, sample, seed=rng.bytes(16), groups=groups)
        results.append(
            _live_trial(metric, found, truth, grid)
            if grid
            else _trial(metric, dict(enumerate(found)), truth, paired)
        )
    return Coverage(*np.mean(results, axis=0).tolist())


def _normal(rng: Rng, group: int) -> Values:
    """Return a standard normal number for each item, half of whose variance is its group's."""
    shared = rng.normal(size=POPULATION // group).repeat(group)
    return (shared + rng.normal(size=POPULATION)) / np.sqrt(2)


def _trial(metric: Metric, results: dict, truth: Values, paired: int) -> list[float]:
    leaders = sorted(results, key=lambda run: -metric.sign * results[run].scores[metric.name])
    intervals = [result.interval(metric) for result in results.values()]
    pairs = Comparison(results, results)
    gaps = [pairs.difference(metric, run, run - 1)[1:] for run in range(1, len(results))]
    board = Comparison(results, {run: results[run] for run in leaders[:paired]})
    return _shares(metric, intervals, gaps, board, truth)


def _live_trial(metric: Metric, results: list, truth: Values, grid: Grid) -> list[float]:
    name, entries, intervals = metric.name, [], []
    for result in results:
        score = grid.round(result.scores[name])
        spread = grid.round_spread(score, result.spreads[name])
        entries.append(SimpleNamespace(scores={name: score}, spreads={name: spread}))
        intervals.append(grid.interval(metric, score, spread))
    gaps = [unpaired_difference(metric, b, a) for a, b in pairwise(entries)]
    return _shares(metric, intervals, gaps, Comparison(dict(enumerate(entries)), {}), truth)


def _shares(
    metric: Metric, intervals: list, gaps: list, board: Comparison, truth: Values
) -> list[float]:
    ranges = np.array(list(board.rank_ranges(metric).values()))
    held = _holds(ranges, ranks(metric, truth))
    return [
        _holds(np.array(intervals), truth).mean(),
        _holds(np.array(gaps), np.diff(truth)).mean(),
        held.mean(),
        held.all(),
        (ranges[:, 0] == ranges[:, 1]).mean(),
    ]


def _holds(bounds: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (bounds[:, 0] <= truth) & (truth <= bounds[:, 1])
