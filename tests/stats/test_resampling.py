import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sealboard.metrics.base import Metric
from sealboard.stats.resampling import RESAMPLES, interval, spread
from tests.stats.support import resamples_of, results_of

MEAN = Metric("accuracy", "Accuracy")
COINS = (np.random.default_rng(0).random(400) < 0.7).astype(float)


def resample(values, metric=MEAN, seed=b"salt", groups=None):
    return resamples_of(metric, values, seed=seed, groups=groups)


def interval_of(values, metric=MEAN, **more):
    values = np.asarray(values, dtype=float)
    return interval(metric, metric.reduce(values), resample(values, metric, **more))


def test_the_seed_alone_decides_the_resamples():
    assert resample(COINS).tobytes() == resample(COINS).tobytes()
    assert not np.array_equal(resample(COINS), resample(COINS, seed=b"other"))


def test_published_intervals_never_change_with_the_machine_or_numpy():
    assert interval_of(np.arange(100) / 100) == pytest.approx(
        (0.43457233728552486, 0.5582431842664309), abs=1e-12
    )


def test_every_run_gets_the_same_resamples():
    assert resample(COINS) + resample(1 - COINS) == pytest.approx(np.ones(RESAMPLES))


def test_an_interval_agrees_with_scipy():
    values = np.random.default_rng(1).beta(0.5, 3, 300)
    theirs = stats.bootstrap([values], np.mean, method="BCa", random_state=0)
    tolerance = 0.25 * theirs.standard_error
    assert interval_of(values) == pytest.approx(tuple(theirs.confidence_interval), abs=tolerance)


def test_few_items_get_an_interval_as_wide_as_students():
    values = np.array([0.40, 0.44, 0.47, 0.49, 0.51, 0.53, 0.56, 0.60])
    student = stats.t.interval(0.95, 7, values.mean(), stats.sem(values))
    assert interval_of(values) == pytest.approx(student, abs=0.005)


def weighted_mean(values, weights):
    return weights @ np.nan_to_num(values) / (weights @ ~np.isnan(values))


@pytest.mark.parametrize("fast", [None, weighted_mean])
def test_any_reduce_gets_the_resamples_of_the_mean(fast):
    values = np.where(np.arange(400) % 7 == 0, np.nan, COINS)
    groups = [str(item % 23) for item in range(400)]
    own = replace(MEAN, reduce=np.nanmean, reduce_weighted=fast)
    assert resample(values, own, groups=groups) == pytest.approx(resample(values, groups=groups))


def test_copies_within_a_group_add_no_certainty():
    groups = [f"video{item}" for item in range(400) for _ in range(9)]
    assert resample(COINS.repeat(9), groups=groups) == pytest.approx(resample(COINS))
    assert spread(resample(COINS.repeat(9))) == pytest.approx(spread(resample(COINS)) / 3, rel=0.1)


def test_a_million_items_take_little_memory_and_keep_their_standard_error():
    values = np.sort(np.random.default_rng(2).random(1_000_000))
    tracemalloc.start()
    resampled = resample(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert spread(resampled) == pytest.approx(stats.sem(values), rel=0.1)


@pytest.mark.parametrize("values", [[], [1.0], [math.nan] * 5, [1.0, math.inf]])
def test_an_interval_is_undefined_where_the_items_cannot_give_one(values):
    assert np.isnan(interval_of(values)).all()
    assert math.isnan(spread(resample(values)))


def test_one_group_says_nothing_of_uncertainty():
    assert np.isnan(interval_of(COINS, groups=["video"] * 400)).all()


def test_equal_values_leave_no_uncertainty():
    assert interval_of([1.0] * 30) == (1.0, 1.0)
    assert interval_of([0.1] * 30) == pytest.approx((0.1, 0.1))


def test_an_interval_keeps_to_the_bounds_of_its_metric():
    assert interval_of([1, 1, 0]) == (0.0, 1.0)


def test_resamples_with_no_score_are_left_out():
    low, high = interval_of([0.2, 0.4, *[math.nan] * 20])
    assert 0.15 < low < 0.3 < high < 0.45


def breakdown(metric, values, labels, smallest=1):
    (result,) = results_of(metric, [values], labels=labels, smallest=smallest)
    groups = result.breakdowns.get("label", {})
    return {label: (size, scores[metric.name]) for label, (size, scores) in groups.items()}


def groups_shown(sizes, smallest):
    labels = [label for label, size in sizes.items() for _ in range(size)]
    return list(breakdown(MEAN, np.ones(len(labels)), labels, smallest))


def test_a_breakdown_gives_each_labels_count_and_score():
    found = breakdown(MEAN, np.array([1.0, 0.0, 0.0, 1.0, 1.0]), ["b", "a", "b", "b", "b"])
    assert list(found.items()) == [("a", (1, 0.0)), ("b", (4, 0.75))]


def test_a_small_group_cannot_be_had_by_subtraction():
    assert groups_shown({"a": 30, "b": 12, "c": 1}, smallest=10) == ["a"]
    assert groups_shown({"a": 30, "b": 1}, smallest=10) == []


def test_small_groups_that_hide_each_other_cost_no_large_one():
    assert groups_shown({"a": 30, "b": 10, "c": 6, "d": 4}, smallest=10) == ["a", "b"]


def test_items_with_no_value_hide_nothing():
    values = np.array([1.0, *[math.nan] * 9, *[0.0] * 30])
    labels = ["a"] * 10 + ["b"] * 10 + ["c"] * 20
    assert list(breakdown(MEAN, values, labels, smallest=10)) == ["c"]
    assert list(breakdown(MEAN, values, labels)) == ["a", "b", "c"]


def test_no_items_have_no_breakdown():
    assert breakdown(MEAN, np.array([]), []) == {}
