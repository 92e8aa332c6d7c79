"""Each form of metric must resample as calling the metric on every resample would."""

from dataclasses import replace

import numpy as np
import pytest

from sealboard.metrics import classification, regression
from sealboard.stats.comparison import Comparison
from sealboard.stats.ladder import beats
from sealboard.stats.resampling import Resampler
from sealboard.stats.result import ResultMaker
from tests.stats.support import resamples_of

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(3, size=300)
CLASSES = np.column_stack(
    [TRUTH, np.where(RNG.random(300) < 0.3, TRUTH, RNG.integers(9000, size=300))]
)
CHANCES = np.column_stack([TRUTH, (RNG.random((300, 3)) + 0.4 * np.eye(3)[TRUTH]).round(1)])
NUMBERS = np.column_stack([TRUTH + 1e6, (TRUTH + 1e6 + RNG.normal(size=300)).round(1)])
GROUPS = [str(item % 70 % 50) for item in range(300)]


def called_again(metric):
    return replace(metric, reduce=lambda values: metric.reduce(values))


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        (classification.MACRO_F1, CLASSES),
        (classification.MCC, CLASSES % 3),
        (classification.BALANCED_ACCURACY, CLASSES[:4]),
        (regression.RMSE, RNG.random(300)),
        (regression.PEARSON, NUMBERS),
        (regression.R2, NUMBERS),
        (regression.R2, NUMBERS[:3]),
    ],
)
def test_statistics_that_add_up_give_the_exact_resamples(metric, values):
    groups = GROUPS[: len(values)]
    exact = resamples_of(called_again(metric), values, groups=groups)
    assert resamples_of(metric, values, groups=groups) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize(
    ("metric", "values"), [(classification.ROC_AUC, CHANCES), (regression.SPEARMAN, NUMBERS)]
)
def test_an_items_influence_is_what_one_more_copy_of_it_changes(metric, values):
    score, influences = metric.reduce.score_and_influences(values[:20])
    many = np.tile(values[:20], (500, 1))
    changes = [(metric.reduce(np.vstack([many, row])) - score) * len(many) for row in values[:20]]
    assert influences == pytest.approx(changes, abs=1e-3)
    exact = resamples_of(called_again(metric), values, groups=GROUPS)
    assert np.corrcoef(resamples_of(metric, values, groups=GROUPS), exact)[0, 1] > 0.99


def test_a_score_alone_is_ranked_and_has_no_interval():
    metric = classification.ACCURACY
    result_maker = ResultMaker("test", [metric], Resampler(b"", 0), {}, resampled=[metric.name])
    low, high = (
        result_maker.result(result_maker.estimate({}, {metric.name: s})) for s in (0.25, 0.75)
    )
    comparison = Comparison(results := {"low": low, "high": high}, results)
    assert np.isnan(high.interval(metric)).all()
    assert (comparison.ranks(metric), comparison.rank_ranges(metric)) == ({"low": 2, "high": 1}, {})
    assert comparison.difference(metric, "high", "low")[0] == 0.5
    assert beats(metric, high, low) and not beats(metric, low, high)
