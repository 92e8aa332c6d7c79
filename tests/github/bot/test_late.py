"""Late runs through the bot, on the stand-in for GitHub."""

from datetime import timedelta
from unittest.mock import patch

import pytest

from tests.boards import answers
from tests.github.bot.test_suites import SuiteStage
from tests.github.bot.test_sync import GIVES_UP
from tests.github.stage import Stage
from tests.render.visiting import page, published

pytestmark = pytest.mark.slow


def reveal(stage, slug="quiz"):
    box = stage.published()
    with patch("sealboard.cli.reveal.now", lambda: stage.github.now + timedelta(seconds=5)):
        box.run("reveal", slug, "--early")
    stage.repository.commit({n: data for n, data in box.files().items() if n.startswith("bench")})
    stage.github.advance(3600)
    stage.sync(fresh=True)


def send(stage, user, team, name, final, *flags, status=0):
    run = answers(30, final)
    return stage.submit(user, "quiz", run, "--team", team, "--name", name, *flags, status=status)


@pytest.fixture
def stage(github, quiz, tmp_path):
    stage = Stage.of_quiz(github, quiz, tmp_path)
    send(stage, stage.ada, "red", "one", 15, "--primary")
    stage.sync()
    return stage


def test_late_runs_have_their_own_attempts_and_leave_the_ranking_alone(stage):
    stage.rules(attempts_total=1, late_runs={"attempts-per-day": 1, "attempts-total": 2})
    reveal(stage)
    rows = published(stage.published(), "final")["rows"]
    assert "late" in send(stage, stage.ada, "red", "two", 20, "--dry-run").stderr
    assert "another name" in send(stage, stage.ada, "red", "one", 20, status=1).stderr
    withdrawal = "quiz", "--team=red", "--name=one", "--withdraw"
    assert "stay as they were" in stage.submit(stage.ada, *withdrawal, status=1).stderr
    replacing = stage.propose(stage.ada, stage.sealed(name="one", live=39))

    send(stage, stage.ada, "red", "two", 20, "--primary")
    send(stage, stage.ada, "red", "three", 7)
    first, second = stage.repository.pulls[-2:]
    stage.sync(fresh=True)
    assert "stay as they were" in stage.comment(replacing) and not replacing.merge_commit
    comment = stage.comment(first)
    assert "**late**" in comment and "**place 1**" in comment and "`live`" not in comment
    assert first.merge_commit and "waiting for an attempt" in stage.comment(second)
    assert "**0.350**" not in stage.comment(second)
    stage.github.advance(25 * 3600)
    stage.sync()
    assert "**0.350**" in stage.comment(second)
    stage.github.advance(25 * 3600)
    send(stage, stage.ada, "red", "four", 8)
    stage.sync()
    assert "No attempt left" in stage.comment(stage.repository.pulls[-1])
    assert [attempt["late"] for attempt in stage.attempts()] == [False, True, True]

    box = stage.published()
    found = published(box, "final")
    assert found["rows"] == rows
    assert [(run["run"], run["would_rank"]) for run in found["late"]] == [("two", 1), ("three", 2)]
    assert "You can still send a run" in page(box, "quiz/submit/index.html")
    box.run("audit", key=True)


def test_a_late_failure_is_logged_on_the_split_where_it_happened(stage):
    stage.rules(late_runs=True)
    reveal(stage)
    send(stage, stage.ada, "red", "two", 13)
    stage.repository.commit({"benchmarks/quiz/task.py": GIVES_UP.replace("13, 30", "13,")})
    stage.configure(task="task.py")
    stage.sync()
    logs = stage.published().run("logs", "quiz", "--trust-task", key=True).stdout
    assert "red/two on final, attempt 2" in logs


def test_a_run_that_was_in_time_but_is_merged_after_the_reveal_is_late(stage):
    stage.rules(auto_merge=False)
    send(stage, stage.bob, "blue", "one", 20)
    pull = stage.repository.pulls[-1]
    stage.sync()
    reveal(stage)
    assert "sealboard official" in stage.comment(pull) and "1.000" not in stage.comment(pull)
    stage.say(stage.owner, pull, "/admit")
    stage.sync()
    assert pull.merge_commit and "**late**" in stage.comment(pull)
    found = published(stage.published(), "final")
    assert ([r["team"] for r in found["rows"]], [r["team"] for r in found["late"]]) == (
        ["red"],
        ["blue"],
    )
    assert "closed at" in send(stage, stage.bob, "blue", "two", 20, status=1).stderr


@pytest.mark.parametrize(("overall", "score"), [("mean", 0.75), ("mean-rank", 1.25)])
def test_a_suite_goes_from_pull_request_to_reveal_to_a_late_entry(
    github, exam, tmp_path, overall, score
):
    stage = SuiteStage.of_quiz(github, exam, tmp_path)
    stage.set(overall=overall, rules={"late-runs": True})
    stage.send(stage.ada, "red", "one", art=(40, 20), law=(20, 5), maths=(30, 10))
    stage.sync(fresh=True)
    reveal(stage, "exam")
    before = {
        split: published(stage.public(), split, "exam")["rows"] for split in ("live", "final")
    }

    pull = stage.send(stage.bob, "blue", "one", art=(10, 10), law=(24, 10), maths=(20, 20))
    stage.sync(fresh=True)
    assert f"** | **{score}" in stage.comment(pull) and "**late**" in stage.comment(pull)
    assert pull.merge_commit and stage.used("blue") == [1, 1, 1]
    box = stage.public()
    assert {split: published(box, split, "exam")["rows"] for split in before} == before
    (late,) = published(box, "final", "exam")["late"]
    assert late["scores"] == {"overall": score, "art": 0.5, "law": 0.5, "maths": 1}
    assert "Late runs" in page(box, "exam/index.html")
    assert page(box, "feed.xml").count("on exam (final, late)") == 1
    assert "Late." in page(box, "exam/runs/blue/one/index.html")
    box.run("audit", key=True)

    box.run("official", "exam", "blue/one", "--reason", "An example.")
    box.score()
    assert box.overall("final")["blue/one"][0] == 1


def test_late_parts_are_called_late_and_dated_by_github(github, exam, tmp_path):
    stage = SuiteStage.of_quiz(github, exam, tmp_path)
    stage.set(rules={"late-runs": True})
    stage.send(stage.ada, "red", "half", art=(40, 20), law=(20, 5))
    stage.sync()
    reveal(stage, "exam")
    stage.send(stage.ada, "red", "half", slug="maths", maths=(30, 10))
    pull = stage.send(stage.bob, "blue", "one", art=(10, 10), law=(24, 10))
    stage.sync()
    assert "**late**" in stage.comment(pull) and "Overall" not in stage.comment(pull)
    box = stage.public()
    box.run("build")
    assert '<td class="score">Late</td>' in page(box, "exam/runs/red/half/index.html")
    assert f'<time datetime="{github.now:%Y-%m-%d}' in page(box, "exam/runs/blue/one/index.html")
