from datetime import UTC, datetime, timedelta

from sealboard.board.rules import Rules
from tests.boards import answers

NOON = datetime(2027, 1, 10, 12, tzinfo=UTC)


def test_the_daily_limit_rolls_over_24_hours():
    rules = Rules(attempts_per_day=2, attempts_total=4)
    times = [NOON - timedelta(hours=hours) for hours in (30, 20, 1)]
    full = rules.allowance(times, NOON)
    assert (full.available, full.left_in_total) == (False, 1)
    assert full.next_free == NOON + timedelta(hours=4)
    assert rules.allowance(times, full.next_free).left_today == 1
    spent = rules.allowance([*times, NOON], NOON + timedelta(days=9))
    assert (spent.available, spent.next_free) == (False, None)


def test_a_run_must_give_what_the_benchmark_asks(quiz):
    quiz.configure(
        {"fields": {"size": {"type": "number"}}, "rules": {"required": ["size", "code"]}}
    )
    message = quiz.submit("red", "a", answers(), "--field", "sise=3", status=1).stderr
    assert "Did you mean 'size'?" in message
    assert "'size' is required" in message
    assert "'code' is required" in message
    link = "--code", "javascript:alert(1)"
    assert "https://" in quiz.submit("red", "a", answers(), *link, status=1).stderr
    assert not (quiz.root / "submissions/red/quiz").exists()
    quiz.submit("red", "a", answers(), "--field", "size=3", "--code", "https://example.org")
    assert quiz.board.run("quiz", "red", "a").settings.fields == {"size": "3"}
