from itertools import permutations

import numpy as np
import pytest

from sealboard.metrics.base import Metric
from sealboard.results.grid import Grid
from sealboard.results.standings import Entry
from sealboard.results.verdicts import Verdict, Verdicts
from sealboard.stats.ranks import ranks

SCORE = Metric("score", "Score", "")


def entries(scores, spread=0.01):
    rest = {"digest": "", "fingerprint": "", "intervals": {}, "breakdowns": {}}
    return {
        run: Entry(scores={"score": score}, spreads={"score": spread}, **rest)
        for run, score in scores.items()
    }


def verdicts(scores, ranges, paired=None, spread=0.01, worst=None):
    grid = Grid(decimals=4, worst=worst)
    return Verdicts(SCORE, grid, entries(scores, spread), ranges, lambda a, b: paired)


@pytest.mark.parametrize(
    ("a", "b", "paired", "verdict", "interval"),
    [
        ((1, 3), (1, 3), (0.001, 0.039), Verdict.PAIR_ALONE, (0.001, 0.039)),
        ((1, 3), (1, 3), (0.019, 0.021), Verdict.PAIR_ALONE, (0.019, 0.021)),
        ((1, 3), (1, 3), (0.0, 0.04), Verdict.TOO_CLOSE, (0.0, 0.04)),
        ((1, 3), (2, 4), (0.019, 0.021), Verdict.REAL, (0.019, 0.021)),
        ((1, 2), (2, 3), (0.001, 0.039), Verdict.REAL, (0.001, 0.039)),
        ((22, 22), (26, 27), None, Verdict.REAL, None),
        ((22, 27), (26, 27), None, Verdict.TOO_CLOSE, pytest.approx((-0.0192, 0.0592), abs=1e-4)),
    ],
)
def test_a_gap_is_judged_by_rank_ranges_and_by_its_own_interval(a, b, paired, verdict, interval):
    gap = verdicts({"a": 0.52, "b": 0.5}, {"a": a, "b": b}, paired).gap("a", "b")
    assert (gap.verdict, gap.interval, gap.ahead) == (verdict, interval, 1)


def test_a_wide_gap_to_a_run_without_a_rank_is_real():
    found = verdicts({"a": 0.9, "near": 0.855, "chance": 0.25}, {"a": (1, 1)})
    assert found.gap("chance", "a").verdict is Verdict.REAL
    assert found.gap("near", "a").verdict is Verdict.PAIR_ALONE


def test_there_is_no_verdict_without_intervals_or_a_score():
    assert verdicts({"a": 0.9, "b": 0.1}, {}, spread=None).gap("a", "b").verdict is None
    assert verdicts({"a": 0.9, "b": None}, {"a": (1, 1), "b": (2, 2)}).gap("a", "b").verdict is None


def test_a_score_too_poor_to_show_loses_by_no_stated_amount():
    gap = verdicts({"a": 0.9, "b": 0.1}, {"a": (1, 1), "b": (2, 2)}, worst=0.1).gap("a", "b")
    assert (gap.verdict, gap.difference) == (Verdict.REAL, None)


@pytest.mark.parametrize("seed", range(100))
def test_ranges_that_are_carried_over_hold_all_that_the_stored_ones_held(seed):
    """Try every true order that the stored ranges allow, with some of the runs taken out."""
    random, names = np.random.default_rng(seed), list("abcdef")
    shown = np.sort(random.uniform(0, 1, 6).round(1))[::-1]
    margins = random.uniform(0, 0.2, 6)
    beats = (shown - margins)[:, None] > (shown + margins)[None, :]
    best, worst = 1 + beats.sum(axis=0), 6 - beats.sum(axis=1)
    stored = dict(zip(names, zip(best.tolist(), worst.tolist(), strict=True), strict=True))
    scores = dict(zip(names, shown.tolist(), strict=True))
    kept = [name for name in names if random.random() < 0.7] or names[:1]
    now = verdicts({name: scores[name] for name in kept}, stored)
    carried = now.carried_over(entries(scores), kept)

    for order in permutations(range(6)):
        if not any(beats[later, run] for i, run in enumerate(order) for later in order[i:]):
            left = [names[run] for run in order if names[run] in kept]
            assert all(carried[r][0] <= rank <= carried[r][1] for rank, r in enumerate(left, 1))
    places = ranks(SCORE, np.array([scores[name] for name in kept]))
    for name, place in zip(kept, places, strict=True):
        low, high = carried[name]
        assert 1 <= low <= place <= high <= len(kept)
    if stored["a"] == (1, 1) and "a" in kept:
        assert [name for name in kept if carried[name][0] == 1] == ["a"]
