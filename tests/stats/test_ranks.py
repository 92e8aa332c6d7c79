import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sealboard.metrics.base import Metric
from sealboard.stats.ranks import agreement, difference, rank_ranges, ranks
from sealboard.stats.resampling import interval, spread
from tests.stats.support import resamples_of

HIGH = Metric("accuracy", "Accuracy")
LOW = Metric("error", "Error", lower_is_better=True)
ITEMS = 400


def right_on(count):
    """A run that has the first `count` items right."""
    return (np.arange(ITEMS) < count).astype(float)


def ranges_of(runs, metric=HIGH, paired=None, decimals=None):
    scores = np.array([metric.reduce(run) for run in runs])
    resampled = [resamples_of(metric, run) for run in runs]
    leaders = {run: resampled[run] for run in (range(len(runs)) if paired is None else paired)}
    shown = None if decimals is None else scores.round(decimals)
    spreads = np.array(list(map(spread, resampled)))
    return rank_ranges(metric, scores, spreads, leaders, shown).tolist()


def test_equal_scores_share_a_rank_and_undefined_ones_come_last():
    shown = np.array([0.5, math.nan, 0.9, 0.5, 0.1, math.nan])
    assert ranks(HIGH, shown).tolist() == [2, 5, 1, 2, 4, 5]
    assert ranks(LOW, shown).tolist() == [2, 5, 4, 2, 1, 5]


def test_a_range_leaves_room_for_runs_that_are_too_close_to_call():
    runs = [right_on(100), right_on(300), right_on(298), right_on(200)]
    assert ranges_of(runs) == [[4, 4], [1, 2], [1, 2], [3, 3]]
    assert ranges_of(runs, LOW) == [[1, 1], [3, 4], [3, 4], [2, 2]]


def test_pairing_tells_runs_apart_whose_intervals_overlap():
    better, worse = right_on(220), right_on(200)
    assert interval(HIGH, 0.5, resamples_of(HIGH, worse))[1] > 0.54
    assert ranges_of([better, worse]) == [[1, 1], [2, 2]]
    assert ranges_of([better, worse], paired=[]) == [[1, 2], [1, 2]]


def test_a_gap_must_be_larger_among_many_runs():
    rng = np.random.default_rng(0)
    pair = [right_on(206), right_on(200)]
    assert ranges_of(pair) == [[1, 1], [2, 2]]
    crowd = [rng.permutation(right_on(40)) for _ in range(18)]
    assert ranges_of(pair + crowd)[:2] == [[1, 2], [1, 2]]


def test_the_tail_of_a_long_board_gets_wider_ranges():
    runs = [right_on(count) for count in (390, 370, 200, 180, 10)]
    assert ranges_of(runs) == [[1, 1], [2, 2], [3, 3], [4, 4], [5, 5]]
    assert ranges_of(runs, paired=[0, 1]) == [[1, 1], [2, 2], [3, 4], [3, 4], [5, 5]]


def test_copies_of_a_run_are_never_told_apart():
    run = np.random.default_rng(0).random(ITEMS)
    assert ranges_of([run, run * (1 + 1e-15), run]) == [[1, 3]] * 3
    assert ranges_of([right_on(0)] * 2) == [[1, 2]] * 2


def test_a_range_holds_the_rank_that_is_shown():
    run = right_on(200) / 2
    assert ranges_of([run + 1e-6, run], decimals=4) == [[1, 1], [1, 2]]


def test_an_undefined_score_is_last_and_takes_no_room():
    undefined = np.full(ITEMS, math.nan)
    assert ranges_of([undefined, right_on(300), right_on(100)]) == [[3, 3], [1, 1], [2, 2]]


@pytest.mark.parametrize("paired", [[], [0, 1]])
def test_runs_of_unknown_uncertainty_could_hold_any_rank(paired):
    unknown = {run: np.full(1000, math.nan) for run in paired}
    found = rank_ranges(HIGH, np.array([1.0, 0.0]), np.full(2, math.nan), unknown)
    assert found.tolist() == [[1, 2], [1, 2]]


def test_boards_of_one_run_and_of_none_have_ranges():
    assert ranges_of([right_on(5)]) == [[1, 1]]
    assert ranges_of([]) == []


def test_a_difference_has_the_interval_of_the_paired_items():
    a, b = right_on(240), right_on(200)
    gap, low, high = difference(HIGH, 0.6, 0.5, *(resamples_of(HIGH, run) for run in (a, b)))
    assert gap == pytest.approx(0.1)
    paired = stats.ttest_rel(a, b).confidence_interval()
    assert (low, high) == pytest.approx(tuple(paired), abs=0.004)


def test_a_difference_from_an_undefined_score_is_undefined():
    unknown = resamples_of(HIGH, np.full(ITEMS, math.nan))
    assert np.isnan(difference(HIGH, math.nan, 0.5, unknown, np.zeros(1000))).all()


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 40)), min_size=2, max_size=60))
def test_agreement_is_kendalls_tau_b(pairs):
    a, b = np.array(pairs, dtype=float).T
    assert agreement(a, b) == pytest.approx(stats.kendalltau(a, b).statistic, nan_ok=True)


def test_agreement_holds_on_a_long_board_and_skips_undefined_scores():
    a, noise = np.random.default_rng(0).random((2, 10_000)).round(3)
    b = np.where(noise < 0.01, math.nan, a + noise)
    assert agreement(a, b) == pytest.approx(stats.kendalltau(a, b, nan_policy="omit").statistic)
    assert math.isnan(agreement(np.array([]), np.array([])))
