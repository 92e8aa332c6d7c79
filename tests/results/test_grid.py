import math

import numpy as np
import pytest

from sealboard.metrics.classification import ACCURACY, LOG_LOSS
from sealboard.metrics.regression import R2, RMSE
from sealboard.results.grid import Grid, score_grid

LOSS = Grid(decimals=3, digits=3, worst=2, sign=-1)
ERROR = Grid(decimals=2, digits=3, worst=10, sign=-1)
PRICE = Grid(decimals=-2, digits=3, worst=200_000, sign=-1)
SHARE = Grid(decimals=2, digits=2, worst=-1)


@pytest.mark.parametrize(
    ("grid", "score", "text"),
    [
        (LOSS, 0.87349, "0.873"),
        (LOSS, 0.05234, "0.052"),
        (LOSS, 2.0**-60, "0.000"),
        (LOSS, 0.9996, "1.00"),
        (LOSS, 1.2345, "1.23"),
        (LOSS, 1.9999, "1.99"),
        (LOSS, 2.0001, "worse than 2"),
        (LOSS, 2.0**60, "worse than 2"),
        (LOSS, math.inf, "worse than 2"),
        (ERROR, 10, "9.99"),
        (PRICE, 31_234.5, "31200"),
        (PRICE, 3e5, "worse than 200000"),
        (SHARE, -0.999, "-0.99"),
        (SHARE, -7, "worse than -1"),
        (Grid(decimals=4, digits=3), 2.0**60, "1.15e+18"),
        (Grid(decimals=4), 1234.56789, "1234.5679"),
    ],
)
def test_a_score_is_shown_to_few_digits_or_as_worse_than_a_limit(grid, score, text):
    assert grid.write(grid.round(score)) == text


def test_an_undefined_score_is_not_called_worse():
    assert LOSS.round(math.nan) is None


@pytest.mark.parametrize(
    ("grid", "metric", "low", "high"),
    [
        (LOSS, LOG_LOSS, 0, 2.1),
        (ERROR, RMSE, 0, 11),
        (PRICE, RMSE, 0, 210_000),
        (SHARE, R2, -1.1, 1),
        (Grid(decimals=2, digits=2), ACCURACY, 0, 1),
        (Grid(decimals=2, digits=2, largest=1), ACCURACY, 0, 1),
    ],
)
def test_the_count_is_of_the_values_that_are_really_shown(grid, metric, low, high):
    exact = np.linspace(low, high, 6001).tolist()
    shown = [grid.round(score) for score in exact]
    assert shown == sorted(shown)
    assert len({*shown, None}) == grid.count(metric)
    for score, (least, most) in zip(exact, map(grid.covers, shown), strict=True):
        assert least <= score <= most


def test_an_interval_holds_the_normal_one_around_the_exact_score():
    rng = np.random.default_rng(0)
    for score, error in zip(
        rng.uniform(1, 1.9, 300), 10 ** rng.uniform(-6, -0.5, 300), strict=True
    ):
        shown = LOSS.round(score)
        low, high = LOSS.interval(LOG_LOSS, shown, LOSS.round_spread(shown, error))
        assert low <= score - 1.959 * error < score + 1.959 * error <= high
        assert high - low < 6 * error + 0.04


def test_percentages_change_how_a_grid_writes_and_nothing_that_is_stored():
    plain = Grid(decimals=3, digits=3, worst=0.07)
    percent = plain.model_copy(update={"shift": 2})
    assert [percent.write(score) for score in (0.815, 0.07)] == ["81.5", "worse than 7"]
    assert percent.write_interval(0.815, (0.8, 0.83)) == "80.0 to 83.0"
    assert percent.model_dump() == plain.model_dump()


def test_percent_takes_the_names_of_metrics_and_refuses_any_other(quiz):
    quiz.configure({"percent": ["accuracy"]})
    benchmark = quiz.board.benchmark("quiz")
    assert score_grid(benchmark, benchmark.splits[0], benchmark.metrics[0]).write(0.815) == "81.5"
    quiz.configure({"percent": ["acuracy"]})
    assert "percent names no metric 'acuracy'" in quiz.run("check", status=1).stderr
