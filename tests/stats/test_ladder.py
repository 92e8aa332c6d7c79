import math

import numpy as np
import pytest

from sealboard.metrics.base import Metric
from sealboard.metrics.regression import MAE, RMSE
from sealboard.stats.ladder import beats
from tests.stats.support import results_of

ACCURACY = Metric("accuracy", "Accuracy")


def moves(metric, new, best):
    return beats(metric, *results_of(metric, [new, best]))


def test_a_gain_must_pass_its_standard_error():
    best = [0] * 50 + [1] * 50
    # Both gain 0.04. With 4 items changed s/√n is 0.020, and with 24 it is 0.049.
    assert moves(ACCURACY, [1] * 4 + [0] * 46 + [1] * 50, best)
    assert not moves(ACCURACY, [1] * 14 + [0] * 46 + [1] * 40, best)


def test_one_item_never_moves_the_score():
    for items in range(1, 300):
        best = np.arange(items) % 2
        assert not moves(ACCURACY, [1, *best[1:]], best)


@pytest.mark.parametrize("metric", [MAE, RMSE])
def test_lower_is_better_where_the_metric_says_so(metric):
    errors = np.random.default_rng(0).random(200)
    assert moves(metric, errors / 2, errors)
    assert not moves(metric, errors, errors / 2)
    assert not moves(metric, errors, errors)


def test_other_metrics_than_means_ignore_a_gain_within_noise():
    errors = np.random.default_rng(0).random(200)
    assert not moves(RMSE, errors[::-1] * 0.99, errors)


def test_any_score_beats_an_undefined_one():
    undefined = [math.nan] * 3
    assert moves(ACCURACY, [0, 0, 0], undefined)
    assert not moves(ACCURACY, undefined, [0, 0, 0])
    assert not moves(ACCURACY, undefined, undefined)
