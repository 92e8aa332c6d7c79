import pytest


@pytest.mark.slow
def test_the_comment_and_status_give_a_percentage_where_the_site_does(stage):
    stage.configure(percent=True)
    pull = stage.propose(stage.ada, stage.sealed(live=30))
    stage.sync()
    assert "| accuracy | **75.0** | " in stage.comment(pull)
    assert "accuracy 75.0" in stage.as_member(stage.ada, "status").stdout
