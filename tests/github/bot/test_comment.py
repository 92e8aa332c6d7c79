import pytest

pytestmark = pytest.mark.slow


def test_a_score_comes_with_its_interval_and_rank_range(stage):
    stage.repository.commit(stage.sealed("blue", live=29))
    pull = stage.propose(stage.ada, stage.sealed(live=30))
    stage.sync()
    comment = stage.comment(pull)
    assert (
        "| On `live` | Score | 95 % interval |\n|:--|--:|--:|\n| accuracy | **0.750** | 0."
        in comment
    )
    assert "**place 1** of 2. Allowing for chance: place 1 to 2." in comment
    assert "the best of the others: the gap is **too close to call**." in comment


def test_a_benchmark_without_intervals_gets_no_empty_column_and_no_rank_range(stage):
    stage.configure(intervals=False)
    stage.repository.commit(stage.sealed("blue", live=29))
    pull = stage.propose(stage.ada, stage.sealed(live=30))
    stage.sync()
    comment = stage.comment(pull)
    assert "| On `live` | Score |\n|:--|--:|\n| accuracy | **0.750** |\n" in comment
    assert "**place 1** of 2.\n" in comment
    assert "interval" not in comment
