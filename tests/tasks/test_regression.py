import math

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn import metrics as sk

from tests.tasks.support import evaluate, refusal, table

RNG = np.random.default_rng(0)
PRICES = "Id,SalePrice\n1,100\n2,200.5\n3,300\n"


@pytest.mark.filterwarnings("ignore:An input array is constant", "ignore:R.2 score is not well")
@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        RNG.normal(size=(2, 300)),
        RNG.integers(5, size=(2, 300)),
        RNG.normal(1e9, 1, size=(2, 50)),
        ([1, 2, 3], [2, 2, 2]),
        ([2, 2, 2], [1, 2, 3]),
        ([2, 2, 2], [2, 2, 2]),
        ([1], [2]),
    ],
)
def test_scores_equal_scikit_learn_and_scipy(truth, predicted):
    expected = {
        "rmse": sk.root_mean_squared_error(truth, predicted),
        "mae": sk.mean_absolute_error(truth, predicted),
        "r2": sk.r2_score(truth, predicted),
        "spearman": spearmanr(truth, predicted).statistic,
        "pearson": pearsonr(truth, predicted).statistic if len(truth) > 1 else math.nan,
    }
    found = evaluate("regression", table("y", predicted), table("y", truth), metrics=[*expected])
    found = found.scores
    assert found == pytest.approx({k: None if math.isnan(v) else v for k, v in expected.items()})


@pytest.mark.parametrize(
    "run",
    [
        "Id,SalePrice\n3,303\n2,200.5\n1,100",
        "house price\n1 100\n2 200,5\n3 303",
        "1,1e2\n2,200.5\n3,303",
        "y_true,y_pred,id\n0,100,1\n0,200.5,2\n0,303,3",
        [{"Id": n, "SalePrice": price} for n, price in [(1, 100), (2, 200.5), (3.0, "303")]],
    ],
)
def test_numbers_are_found_however_a_run_is_laid_out(run):
    assert evaluate("regression", run, PRICES).scores["mae"] == 1


@pytest.mark.parametrize(
    ("cell", "told"),
    [("nan", "NaN or infinite"), ("", "empty"), ("high", "not a number"), ("1e200", "too large")],
)
def test_a_bad_number_is_refused_once_with_its_line(cell, told):
    message = refusal("regression", PRICES.replace("200.5", cell), PRICES)
    assert f"line 3: the prediction is {told}" in message and "\n" not in message


def test_metrics_of_scikit_learn_take_arguments():
    name = "sklearn.mean_pinball_loss@alpha-0.9"
    found = evaluate("regression", {1: 90, 2: 200.5, 3: 330}, PRICES, metrics=[name]).scores
    assert found == {name: pytest.approx((0.9 * 10 + 0.1 * 30) / 3)}
    assert "needs classes" in refusal("regression", PRICES, PRICES, metrics=["sklearn.log_loss"])


@pytest.mark.parametrize(
    ("run", "reference"),
    [
        ("11\n21.0\n31\n", "10\n20\n30\n"),
        ("price\n11\n21\n31\n", "price,Usage\n10,Public\n20,Private\n30,Public\n"),
        ("a,11\nb,21\nc,31\n", "id,price,Bemerkung,town\na,10,ok,Ulm\nb,20,,Hof\nc,30,gut,Ulm\n"),
    ],
)
def test_the_numbers_are_found_with_no_ids_or_beside_text(run, reference):
    assert evaluate("regression", run, reference).scores["rmse"] == 1


@pytest.mark.parametrize("header", ["", "price\n"])
def test_one_column_with_decimal_commas_is_not_taken_for_ids_that_repeat(header):
    numbers = [f"{n % 3}.{n}\n" for n in range(12)]
    run = header + "".join(numbers).replace(".", ",")
    assert "separators or decimal marks" in refusal("regression", run, "".join(numbers))
