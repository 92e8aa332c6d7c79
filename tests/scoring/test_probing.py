"""A quick version of perf/probing.py: what attacks recover without `live-scores`, and with it."""

import pytest

from tests.scoring import probing
from tests.scoring.probing import Target

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("attack", "metric", "ladder", "attempts", "without", "with_limits"),
    [
        (probing.powers_of_two, "log-loss", False, 4, 1000, 24),
        (probing.huge_predictions, "rmse", False, 3, 1200, 0),
        (probing.halving, "rmse", True, 5, 180, 0),
    ],
)
def test_the_limits_stop_attacks_that_read_many_answers_from_one_attempt(
    tmp_path, attack, metric, ladder, attempts, without, with_limits
):
    for limited, expected in ((False, without), (True, with_limits)):
        target = Target(tmp_path / str(limited), metric, limited=limited, ladder=ladder)
        assert target.recovered(attack(target, attempts)) == expected


@pytest.mark.parametrize("metric", ["accuracy", "log-loss", "rmse"])
def test_inference_from_every_figure_recovers_at_most_ten_an_attempt(tmp_path, metric):
    target = Target(tmp_path, metric)
    assert 2 * 8 < target.recovered(probing.inference(target, 8)) <= 10 * 8


@pytest.mark.parametrize(
    ("attack", "metric"),
    [
        (probing.edge_of_a_step, "accuracy"),
        (probing.descent, "log-loss"),
        (probing.descent, "rmse"),
    ],
)
def test_the_ladder_gives_at_most_two_an_attempt(tmp_path, attack, metric):
    target = Target(tmp_path, metric, ladder=True)
    assert 5 < target.recovered(attack(target, 20)) <= 2 * 20
