"""Simulated suites, to see how often overall intervals and rank ranges hold the truth."""

from dataclasses import dataclass, replace

import numpy as np

from sealboard.metrics.base import Metric
from sealboard.stats.comparison import Comparison, unpaired_difference
from sealboard.stats.overall import Column, mean_results, mid_ranks, ranges_of_mean_ranks
from sealboard.stats.ranks import ranks
from tests.stats.support import results_of
from tests.stats.worlds import POPULATION, WORLDS, Coverage, World, _holds, _normal

WORLD = {world.name: world for world in WORLDS}
MIXED = tuple(WORLD[name] for name in ("accuracy", "macro F1, uneven classes", "MAP, mostly zeros"))
SMALL = (WORLD["accuracy, few items"], replace(WORLD["macro F1, uneven classes"], items=200))
MEAN, MEAN_RANK = Metric("overall", ""), Metric("overall", "", "", "", True, (1, np.inf))


@dataclass(frozen=True)
class SuiteWorld:
    """A kind of suite. Its parts weigh 1, 2, 3, 1 and so on, and runs' skills are `step` apart."""

    name: str
    parts: tuple[World, ...]
    step: float = 0.002
    by_rank: bool = False
    same_seed: bool = False
    same_items: bool = False
    declared: bool = False
    """Whether the suite says `shared-items: true`."""


ALIKE = (WORLD["accuracy"],) * 3
SUITES = [
    SuiteWorld("3 parts of 3 metrics", MIXED),
    SuiteWorld("20 small parts", SMALL * 10),
    SuiteWorld("parts that share a seed", ALIKE, same_seed=True),
    SuiteWorld("the same items, with `shared-items`", ALIKE, same_items=True, declared=True),
    SuiteWorld("the same items, without it", ALIKE, same_items=True),
    SuiteWorld("mean rank, close runs", MIXED, by_rank=True),
    SuiteWorld("mean rank, runs apart", MIXED, step=0.1, by_rank=True),
]


def simulate_suite(suite: SuiteWorld, trials: int, runs: int = 10) -> Coverage:
    """Draw each part's test set again and again, and ask what the overall page would show."""
    rng, metric = np.random.default_rng(2016), MEAN_RANK if suite.by_rank else MEAN
    weights = np.resize([1.0, 2, 3], len(suite.parts))
    weights, skills, field = (
        weights / weights.sum(),
        suite.step * np.arange(runs),
        np.ones(runs, bool),
    )
    ease, populations, truth = _normal(rng, 1), [], np.zeros(runs)
    for part, weight in zip(suite.parts, weights, strict=True):
        populations.append([part.make(rng, ease, skill + _normal(rng, 1)) for skill in skills])
        scores = np.array([part.metric.reduce(values) for values in populations[-1]])
        truth += weight * (mid_ranks(part.metric, scores, field) if suite.by_rank else scores)
    found, truth = [], truth.round(9)
    for _ in range(trials):
        seed, drawn, columns = rng.bytes(16), None, []
        for part, weight, population in zip(suite.parts, weights, populations, strict=True):
            if drawn is None or not suite.same_items:
                drawn = rng.integers(POPULATION, size=part.items)
            sample, seed = (
                [v[drawn] for v in population],
                seed if suite.same_seed else rng.bytes(16),
            )
            columns.append(Column(part.metric, weight, results_of(part.metric, sample, seed=seed)))
        ends, gaps, ranges = (
            _mean_ranks(columns) if suite.by_rank else _means(columns, suite.declared)
        )
        held = _holds(ranges, ranks(metric, truth))
        shares = _holds(np.array(ends), truth), _holds(np.array(gaps), np.diff(truth)), held
        found.append([*map(np.mean, shares), held.all(), (ranges[:, 0] == ranges[:, 1]).mean()])
    return Coverage(*np.mean(found, axis=0).tolist())


def _means(columns, shared):
    results = dict(enumerate(mean_results("overall", columns, shared=shared)))
    board = Comparison(results, {} if shared else results)
    gaps = [
        unpaired_difference(MEAN, results[run], results[run - 1])
        if shared
        else board.difference(MEAN, run, run - 1)[1:]
        for run in range(1, len(results))
    ]
    ends = [result.interval(MEAN) for result in results.values()]
    return ends, gaps, np.array(list(board.rank_ranges(MEAN).values()))


def _mean_ranks(columns):
    ends = 0
    for column in columns:
        results = dict(enumerate(column.results))
        ranges = Comparison(results, results).rank_ranges(column.metric)
        ends += column.weight * np.array(list(ranges.values()))
    ends = ends.round(9)
    return ends, ends[1:] - ends[:-1, ::-1], ranges_of_mean_ranks(ends)
