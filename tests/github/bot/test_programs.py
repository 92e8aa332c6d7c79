"""What a pull request is told when a scoring program fails."""

import pytest

from tests.boards import Sandbox
from tests.github.stage import Stage
from tests.tasks.program.support import add_matcher, answer, need_sandbox

SECRETS = "live-zebra", "final-zebra"


@pytest.fixture
def stage(github, tmp_path):
    need_sandbox()
    box = Sandbox.empty(tmp_path / "box")
    add_matcher(box, "--metric=Accuracy")
    return Stage.of_quiz(github, box, tmp_path)


def send(stage, name, *words, flags=()):
    run = answer(stage.box, *words)
    return stage.submit(stage.ada, "words", run, "--team=red", f"--name={name}", *flags)


def test_a_failure_costs_an_attempt_only_on_the_live_split_and_is_untold_on_the_final(stage):
    for split in ("open", "live", "final"):
        send(stage, split, f"crash-{split}")
    stage.sync(fresh=True)
    on_open, on_live, on_final = stage.repository.pulls

    assert "On `open`, the scoring program ended with an error" in stage.comment(on_open)
    assert "costs no attempt" in stage.comment(on_open)
    assert "`live`" not in stage.comment(on_open)
    assert "On `live`, the scoring program ended with an error" in stage.comment(on_live)
    assert "attempt 1" in stage.comment(on_live)
    assert on_open.status["state"] == on_live.status["state"] == "failure"
    assert on_final.merge_commit
    assert "error" not in stage.comment(on_final) + stage.log
    attempts = stage.attempts(slug="words")
    assert [(a["run"], a["scores"]) for a in attempts] == [
        ("live", None),
        ("final", {"Accuracy": 0.75}),
    ]
    assert stage.leaks(*SECRETS) == []

    stage.github.advance(hours=2)
    stage.sync(fresh=True)
    assert stage.writes() == []
    stage.say(stage.ada, on_live, "/score")
    stage.sync()
    assert stage.attempts(slug="words") == attempts
    logs = stage.published().run("logs", "words", key=True).stdout
    assert f"red/live on live, attempt 1 (#{on_live.number})" in logs
    assert "KeyError: 'final-zebra1'" in logs


def test_a_run_that_hangs_is_told_so_and_holds_up_no_other(stage):
    stage.configure("words", options={"files": "answer.txt", "seconds": 3})
    send(stage, "hangs", "hang-live")
    send(stage, "scores")
    stage.sync(fresh=True)
    hangs, scores = stage.repository.pulls
    assert "On `live`, the scoring program took more than 3 s" in stage.comment(hangs)
    assert not hangs.merge_commit
    assert scores.merge_commit
    assert [a["scores"] for a in stage.attempts(slug="words")] == [None, {"Accuracy": 0.75}]
    assert stage.leaks(*SECRETS) == []


def test_a_run_with_no_attempt_left_learns_nothing_of_a_failure(stage):
    stage.configure("words", rules={"attempts-total": 1})
    send(stage, "first")
    send(stage, "probe", "crash-live")
    stage.sync()
    comment = stage.comment(stage.repository.pulls[1])
    assert "no attempt left" in comment
    assert "scoring program" not in comment


def test_a_dry_run_downloads_the_public_references(stage):
    tried = send(stage, "first", flags=["--dry-run", "--trust-task"])
    assert "On open: Accuracy 0.7500." in tried.stdout
