import shutil
from datetime import UTC, datetime, timedelta

import pytest

from sealboard.board.run import RunSettings
from sealboard.board.storage import sha256
from sealboard.board.submission import prepare_run, write_run
from sealboard.reading.files import load
from sealboard.results.attempts import History, Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer
from tests.boards import LIVE, Sandbox, answers

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def propose(box, name, live, team="red"):
    board, files = box.board, load(box.file("run.json", answers(live)))
    run, _ = prepare_run(board, "quiz", team, name, files, RunSettings())
    scorer = Scorer(board.benchmark("quiz"), box.key)
    return PendingRun(board, scorer, scorer.read(run))


def attempt(box, name, live, *, merge=False):
    """Record an attempt, and return the live score that it shows."""
    pending, time = propose(box, name, live), NOON + timedelta(hours=len(attempts(box)))
    pending.record(Receipt(pull_request=1, commit="c" * 40, time=time), time)
    (feedback,) = pending.feedback()
    if merge:
        write_run(box.board, pending.run)
        box.score()
    return feedback.entry and feedback.entry.scores["accuracy"]


def attempts(box):
    return History(box.board.benchmark("quiz")).attempts("red")


def test_no_secret_score_is_shown_before_it_is_recorded(quiz):
    pending = propose(quiz, "a", 30)
    assert pending.feedback(secret=False) == []
    with pytest.raises(RuntimeError, match="recorded before"):
        pending.feedback()


def test_a_pending_run_tells_the_place_that_the_run_would_take(quiz):
    quiz.submit("blue", "high", answers(40))
    quiz.submit("blue", "low", answers(2))
    quiz.score()
    pending = propose(quiz, "a", 20)
    pending.record(Receipt(pull_request=1, commit="c" * 40, time=NOON), NOON)
    (feedback,) = pending.feedback()
    assert (feedback.split.kind, feedback.rank, feedback.ranked, feedback.rank_range) == (
        "live",
        2,
        3,
        (2, 2),
    )


def test_attempts_form_a_chain(quiz):
    assert [attempt(quiz, "a", live) for live in (10, 20)] == [0.25, 0.5]
    first, second = attempts(quiz)
    assert first.previous is None
    assert second.previous == sha256(quiz.files()["results/quiz/attempts/red/00001.json"])


def test_an_unchanged_run_costs_nothing_even_after_a_correction(quiz):
    attempt(quiz, "a", 10)
    assert not propose(quiz, "renamed", 10).costs_attempt
    assert propose(quiz, "a", 10, team="blue").costs_attempt
    quiz.run(
        "benchmark",
        "update",
        "quiz",
        "--ref",
        f"reference={quiz.file('n.json', LIVE | {'q00': 1})}",
    )
    assert not propose(quiz, "a", 10).costs_attempt
    assert propose(quiz, "a", 11).costs_attempt


@pytest.fixture
def ladder(quiz):
    quiz.configure({"splits": {"live": {"ladder": True}}})
    return quiz


def test_the_ladder_shows_only_clear_gains(ladder):
    shown = [attempt(ladder, f"r{live}", live, merge=True) for live in (20, 21, 5, 30, 31)]
    assert shown == [0.5, None, None, 0.75, None]
    assert ladder.scores() == {"red/r30": 0.75}
    assert len(ladder.leaderboard().withheld) == 4
    public = b"".join(data for name, data in ladder.files().items() if name.endswith(".json"))
    assert b"0.775" not in public
    assert b"0.525" not in public


def test_a_step_that_is_not_merged_still_sets_the_bar(ladder):
    assert attempt(ladder, "a", 30) == 0.75
    assert attempt(ladder, "b", 25, merge=True) is None
    assert ladder.scores() == {}
    assert attempt(ladder, "b-again", 25) is None
    assert attempt(ladder, "a", 30, merge=True) == 0.75
    assert (ladder.scores(), len(attempts(ladder))) == ({"red/a": 0.75}, 2)


def test_withdrawing_the_best_run_uncovers_no_hidden_one(ladder):
    for live in (10, 30, 25):
        attempt(ladder, f"r{live}", live, merge=True)
    shutil.rmtree(ladder.root / "submissions/red/quiz/r30")
    ladder.score()
    assert ladder.scores() == {"red/r10": 0.25}


def test_switching_the_ladder_on_hides_the_old_standings_at_once(quiz):
    quiz.submit("red", "a", answers(30))
    quiz.submit("red", "b", answers(31))
    quiz.score()
    quiz.configure({"splits": {"live": {"ladder": True}}})
    assert quiz.scores() == {}
    quiz.score()
    assert quiz.scores() == {"red/a": 0.75}


def test_damaged_values_on_main_hold_up_no_attempt(quiz):
    attempt(quiz, "a", 30, merge=True)
    (values,) = (quiz.root / "results/quiz/scores/live/red").iterdir()
    values.write_bytes(b"")
    assert attempt(quiz, "b", 20) == 0.5


def test_the_ladder_starts_afresh_on_another_metric(tmp_path):
    box, table = Sandbox.empty(tmp_path), "id,y\n" + "".join(f"i{n},{{}}\n" for n in range(20))
    truth = f"--ref=reference={box.file('truth.csv', table.format(*range(20)))}"
    box.run("benchmark", "add", "quiz", "--task", "regression", truth, "--metric", "rmse")
    box.run("team", "add", "red", "--member", "a:1")
    box.configure({"splits": {"live": {"ladder": True}}})
    box.submit("red", "a", table.format(*range(2, 22)))
    scorer = Scorer(box.board.benchmark("quiz"), box.key)
    pending = PendingRun(box.board, scorer, scorer.read(box.board.run("quiz", "red", "a")))
    pending.record(Receipt(pull_request=1, commit="c" * 40, time=NOON), NOON)
    box.configure({"metrics": ["mae"]})
    box.score()
    assert box.scores() == {"red/a": 2.0}
