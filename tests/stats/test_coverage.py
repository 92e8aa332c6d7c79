"""Quick versions of the simulations in perf/uncertainty.py."""

import pytest

from tests.stats.suites import SUITES, simulate_suite
from tests.stats.worlds import WORLDS, simulate

WORLD = {world.name: world for world in WORLDS}


@pytest.mark.parametrize("name", ["accuracy", "accuracy, 50 groups", "MAP, mostly zeros"])
@pytest.mark.slow
def test_what_is_shown_of_twenty_close_runs_holds_the_truth(name):
    found = simulate(WORLD[name], trials=80)
    assert 0.93 <= found.intervals <= 0.97
    assert 0.93 <= found.differences <= 0.97
    assert found.ranges >= found.boards >= 0.95


@pytest.mark.parametrize("name", ["RMSE", "ROC AUC"])
@pytest.mark.slow
def test_intervals_hold_the_truth_for_a_metric_that_is_no_mean(name):
    assert 0.93 <= simulate(WORLD[name], trials=120, runs=6).intervals <= 0.97


@pytest.mark.slow
def test_a_suites_overall_figures_hold_the_truth():
    found = simulate_suite(SUITES[0], trials=80)
    assert 0.93 <= found.intervals <= 0.97
    assert 0.93 <= found.differences <= 0.97
    assert found.boards >= 0.95


@pytest.mark.parametrize("suite", [s for s in SUITES if s.declared or s.by_rank][:2])
@pytest.mark.slow
def test_shared_items_and_mean_ranks_err_on_the_safe_side(suite):
    found = simulate_suite(suite, trials=20)
    assert min(found.intervals, found.differences, found.boards) >= 0.95


def test_ranges_hold_the_truth_where_only_the_leaders_are_paired():
    assert simulate(WORLD["MAP, mostly zeros"], trials=40, step=0.03, paired=5).boards >= 0.95


def test_clearly_different_runs_get_single_ranks():
    found = simulate(WORLD["accuracy"], trials=10, step=1.0, runs=4)
    assert found.single_ranks == found.boards == 1
