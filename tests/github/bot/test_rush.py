"""The rush in small. `python -m perf.rush` plays it with 100 pull requests."""

from tests.github.rush import requests, start_rush


def test_a_rush_is_worked_off_oldest_first_at_four_requests_each(stage):
    pulls = start_rush(stage, 8)
    stage.sync()
    assert [bool(pull.merge_commit) for pull in pulls] == [True, False, *[True] * 6]
    assert [comment.pull for comment in stage.repository.comments] == pulls
    assert requests(stage) <= 4 * len(pulls) + 3
    assert len(stage.published().scores()) == 7


def test_a_spent_token_only_puts_the_rest_off(stage):
    pulls = start_rush(stage, 4)
    stage.github.tokens[stage.token].hourly = 9
    assert "rate limit" in stage.sync().stderr
    assert [bool(pull.merge_commit) for pull in pulls] == [True, False, False, False]
    assert len(stage.published().scores()) == 1
    stage.github.advance(hours=1)
    stage.github.tokens[stage.token].hourly = 1000
    stage.sync()
    assert [bool(pull.merge_commit) for pull in pulls] == [True, False, True, True]
    assert [len(stage.attempts(pull.user.login)) for pull in pulls] == [1, 0, 1, 1]


def test_an_idle_sync_makes_two_requests_and_writes_nothing(stage):
    start_rush(stage, 4, auto_merge=False)
    stage.sync()
    stage.github.advance(days=3)
    stage.sync(fresh=True)
    assert (requests(stage), stage.writes(), stage.outputs["changed"]) == (2, [], "false")
