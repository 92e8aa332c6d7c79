"""Private runs, and benchmarks whose live scores are all private."""

import json
import re

import yaml

from tests.boards import LIVE, answers
from tests.github.bot.test_sync import GIVES_UP
from tests.github.stage import Stage
from tests.leaks import leaks, public_files

FOLDER = "submissions/red/quiz"


def send(stage, name, right, *flags, status=0):
    """Submit a run of Ada's, let the bot answer, and return its comment."""
    names = "--team", "red", "--name", name
    told = stage.submit(stage.ada, "quiz", answers(right, 13), *names, *flags, status=status)
    if status:
        return told.stderr
    stage.sync()
    return stage.comment(stage.repository.pulls[-1])


def status(stage, user=None, *flags):
    return " ".join(stage.as_member(user or stage.ada, "status", *flags).output.split())


def sizes(stage, folder):
    paths = (p for p in stage.repository.paths("results") if re.match(f"quiz/{folder}/.*age$", p))
    files = (stage.repository.read(path, "results") for path in paths)
    return [len(data.partition(b"\n--- ")[2]) for data in files]  # age's header has random padding.


def audit(stage, status=0):
    box = stage.published()
    return [box.run("audit", key=key, status=status).stdout for key in (False, True)]


def test_a_private_score_uses_an_attempt_and_is_published_for_none(stage):
    stage.rules(attempts_total=1)
    stage.submit(stage.bob, "quiz", answers(20), "--team", "blue", "--name", "first")
    stage.sync()
    standings = stage.repository.read("quiz/standings/live.json", "results")
    assert "sealed to your team" in send(stage, "first", 27, "--private")
    assert stage.repository.read("quiz/standings/live.json", "results") == standings
    (attempt,) = stage.attempts()
    assert (attempt["scores"], attempt["fingerprint"]) == (None, "")
    assert re.search(r"first 1 .* live accuracy 0\.675 0\.\d+ to 0\.\d+ 1 of 2", status(stage))
    rival = status(stage, stage.bob, "--team", "red")
    assert "0.675" not in rival
    assert "none of your keys opens 1 private score" in rival
    assert "No attempt left" in send(stage, "second", 28, "--private")
    audit(stage)

    comment = send(stage, "first", 27)
    assert "**0.675**" in comment
    assert "same as in attempt 1" in comment
    assert stage.published().scores() == {"red/first": 0.675, "blue/first": 0.5}
    assert "1 of your attempts used" in status(stage)
    audit(stage)
    assert "is public" in send(stage, "first", 27, "--private", status=1)


def test_a_private_run_that_the_task_failed_on_gets_its_score_after_the_repair(stage):
    code = "benchmarks/quiz/task.py"
    names = "--team=red", "--name=first", "--private"
    stage.submit(stage.ada, "quiz", answers(30, 5), *names)
    stage.repository.commit({code: GIVES_UP})
    stage.configure(task="task.py")
    stage.sync()
    assert "without `--private`" not in stage.comment(stage.repository.pulls[-1])
    stage.repository.commit({code: GIVES_UP.replace("13, 30", "")})
    stage.sync()
    assert [attempt["failed"] for attempt in stage.attempts()] == [True, False]
    stage.configure(task="multiple-choice")
    assert re.search(r"first 2 .* live accuracy 0\.750", status(stage))


def test_the_public_ladder_knows_nothing_of_private_steps(stage):
    stage.configure(splits={"live": {"ladder": True}})
    comments = [send(stage, f"p{right}", right, "--private") for right in (38, 20)]
    assert len({re.sub(r"[0-9a-f]*\d[0-9a-f]*", "", comment) for comment in comments}) == 1
    for folder in ("attempts", "private"):
        first, second = sizes(stage, folder)
        assert first == second
    said = status(stage)
    assert re.search(r"p38 1 .* accuracy 0\.95 .*p20 2 .* no step", said)
    assert "0.5" not in said

    assert "**0.25**" in send(stage, "low", 10)
    assert "**0.50**" in send(stage, "p20", 20)
    assert "does not clearly beat" in send(stage, "near", 21)
    assert stage.published().scores() == {"red/p20": 0.5}
    assert "4 of your attempts used" in status(stage)
    # A step stands though its run is withdrawn, or publishing would be a way round the Ladder.
    stage.submit(stage.ada, "quiz", "--withdraw", "--team", "red", "--name", "p20")
    assert "does not clearly beat" in send(stage, "again", 19)
    audit(stage)


def test_a_run_that_is_published_after_a_correction_is_a_step_that_stands(stage):
    stage.configure(splits={"live": {"ladder": True}})
    send(stage, "first", 27, "--private")
    box = stage.published()
    corrected = {id: (truth + 2) % 4 if id < "q17" else truth for id, truth in LIVE.items()}
    file = box.file("corrected.json", corrected)
    box.run("benchmark", "update", "quiz", f"--ref=reference={file}", "--reason=A slip", key=True)
    stage.repository.commit({k: v for k, v in box.files().items() if k.startswith("benchmarks/")})
    comment = send(stage, "first", 27)
    assert "**0.25**" in comment and "cost no new one" in comment
    stage.submit(stage.ada, "quiz", "--withdraw", "--team", "red", "--name", "first")
    stage.sync()
    assert "does not clearly beat" in send(stage, "lower", 25)
    assert "**0.55**" in send(stage, "higher", 39)  # It is below the score before the correction.
    audit(stage)


def test_a_private_run_stays_private_through_the_reveal_and_retirement(stage):
    stage.configure(runs="sealed-until-retired")
    send(stage, "kept", 27, "--private")
    send(stage, "entered", 10)
    box = stage.published()
    box.run("retire", "quiz", "--early", key=True)
    assert box.scores("final").keys() == box.scores().keys() == {"red/entered"}
    assert box.board.run("quiz", "red", "kept").sealed
    assert not box.board.run("quiz", "red", "entered").sealed
    box.run("build")
    assert not list((box.root / "_site").rglob("kept*"))
    assert leaks(["0.675"], public_files(box.root / "results")) == []


def test_editing_the_flag_publishes_a_run_but_only_until_the_close(stage):
    def publish(name):
        path = f"{FOLDER}/{name}/run.yml"
        details = yaml.safe_load(stage.repository.read(path)) | {"private": False}
        pull = stage.propose(stage.ada, {path: yaml.safe_dump(details)})
        stage.sync()
        return stage.comment(pull)

    for name, right in (("first", 27), ("second", 28)):
        send(stage, name, right, "--private")
    assert "**0.675**" in publish("first")
    (row,) = stage.published().leaderboard().rows
    assert (row.receipt.pull_request, row.receipt.attempt) == (3, 1)
    stage.rules(deadline=stage.github.now.isoformat())
    assert "closed at" in publish("second")


def test_a_benchmark_can_forbid_private_runs_and_none_is_scored_for_nobody(stage):
    keyless = stage.propose(stage.ada, stage.sealed(private=True))
    stage.sync()
    assert "no member has a key" in stage.comment(keyless)
    assert "cannot be primary" in send(stage, "first", 27, "--private", "--primary", status=1)
    stage.rules(private_runs=False)
    assert "no private runs" in send(stage, "first", 27, "--private", status=1)
    stage.sync()
    assert "no private runs" in stage.comment(keyless)
    assert stage.attempts() == []


def test_a_private_run_that_a_maintainer_merges_is_no_less_private(stage):
    stage.submit(stage.ada, "quiz", answers(27), "--team", "red", "--name", "first", "--private")
    stage.github.merge(stage.repository.pulls[0])
    stage.sync()
    assert stage.published().scores() == {}
    assert "0.675" in status(stage)
    assert stage.leaks("0.675") == []


def test_a_benchmark_can_keep_all_live_scores_private_until_its_reveal(stage):
    stage.rules(private_scores=True)
    stage.configure(runs="plain")
    assert "sealed to your team" in send(stage, "first", 27)
    assert "accuracy 0.675" in status(stage)
    assert stage.leaks("0.675", '"q07": 3') == []
    audit(stage)
    box = stage.published()
    box.run("build")
    assert "first" in (box.root / "_site/quiz/index.html").read_text("utf-8")
    box.run("reveal", "quiz", "--early", key=True)
    assert (box.scores(), box.scores("final")) == ({"red/first": 0.675}, {"red/first": 0.65})
    box.run("build")
    box.run("audit", key=True)


def test_after_the_reveal_no_run_is_private_and_a_published_one_is_late(stage):
    stage.rules(late_runs=True)
    send(stage, "first", 27, "--private")
    box = stage.published()
    box.run("reveal", "quiz", "--early")
    stage.repository.commit({k: v for k, v in box.files().items() if k.startswith("benchmarks/")})
    stage.github.advance(days=1)
    assert "late run cannot be private" in send(stage, "second", 28, "--private", status=1)
    send(stage, "first", 27)
    assert stage.published().scores("final") == {}
    assert [attempt["late"] for attempt in stage.attempts()] == [False, True]
    said = status(stage)
    assert "1 of your attempts for late runs used" in said
    assert "first contrastive, late" in said


def test_a_suite_takes_a_private_anonymous_run_and_tells_no_overall_score(github, quiz, tmp_path):
    live = quiz.file("live.json", LIVE)
    quiz.run("benchmark", "add", "other", "--task", "multiple-choice", "--ref", f"reference={live}")
    quiz.run("suite", "add", "both", "--part", "quiz", "--part", "other")
    stage = Stage.of_quiz(github, quiz, tmp_path)
    (tmp_path / "parts").mkdir()
    for slug, run in {"quiz": answers(27), "other": answers(31, 0)}.items():
        (tmp_path / f"parts/{slug}.json").write_text(json.dumps(run), "utf-8")
    names = "--team", "red", "--name", "first", "--anonymous", "--author", "Zqx Ada"
    stage.submit(stage.ada, "both", "parts", *names, "--private")
    stage.sync()
    assert stage.comment(stage.repository.pulls[0]).count("sealed to your team") == 2
    assert stage.leaks("0.675", "0.775", "0.725", "Zqx Ada") == []
    assert re.search(r"0\.675.*0\.775", status(stage, None, "both"))
    stage.as_member(stage.ada, "download", "both", "back")
    assert json.loads((tmp_path / "back/first/quiz/quiz.json").read_bytes()) == answers(27)

    stage.submit(stage.ada, "both", "parts", *names)
    stage.sync()
    assert "**0.725**" in stage.comment(stage.repository.pulls[1])
    assert "cost no new one" in stage.comment(stage.repository.pulls[1])
    stage.submit(stage.ada, "both", "parts/other.json", *names)
    stage.sync()
    assert stage.repository.pulls[2].closed
    audit(stage)


def test_an_audit_finds_a_private_attempt_that_is_gone_or_of_another_run(stage):
    for name, right in (("first", 27), ("second", 28)):
        send(stage, name, right, "--private")
    box = stage.published()
    (receipt,) = (box.root / "results/quiz/receipts/red").glob("first.*")
    receipt.write_text(json.dumps(json.loads(receipt.read_bytes()) | {"attempt": 2}), "utf-8")
    assert "not the run that attempt 2 scored" in box.run("audit", key=True, status=1).stdout
    (box.root / "results/quiz/attempts/red/00001.zip.age").unlink()
    assert "was deleted" in box.run("audit", status=1).stdout
