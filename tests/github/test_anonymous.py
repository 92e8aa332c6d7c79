"""Anonymous runs, and benchmarks that demand them."""

import json

import yaml

from tests.boards import LIVE, answers
from tests.github.stage import team_text
from tests.leaks import leaks, public_files

RED = "--team", "red", "--name", "first"
FILE = "submissions/red/quiz/first/run.yml"
DETAILS = "--author", "Zqx Ada", "--affiliation", "Zqx Lab", "--code", "https://example.org/zqx"


def site(box, *flags):
    box.run("build", *flags)
    return public_files(box.root / "_site")


def row(box):
    return json.loads((box.root / "_site/api/v1/quiz/live.json").read_bytes())["rows"][0]


def test_the_site_names_a_team_only_once_one_of_its_runs_does(stage):
    team = team_text(stage.ada, affiliation="Open Lab", url="https://example.org/open-lab")
    stage.repository.commit({"submissions/red/team.yml": team})
    told = stage.submit(stage.ada, "quiz", answers(30), *RED, "--anonymous", *DETAILS)
    assert "GitHub shows who opened" in told.stderr
    stage.sync()
    box, telling = stage.published(), ["example-ada", "Open Lab", "open-lab", "/pull/1"]
    assert leaks(["zqx", *telling], site(box)) == []
    assert (row(box)["anonymous"], row(box)["pull_request"], row(box)["commit"]) == (
        True,
        None,
        None,
    )

    box.run("reveal", "quiz", "--early", key=True)  # Nobody demanded it, so nobody ends it.
    assert leaks(["zqx"], site(box)) == []
    box.submit("red", "named", answers())
    assert {secret for _, secret in leaks(["zqx", *telling], site(box))} == {*telling[:3]}


def test_editing_sealed_details_costs_no_attempt_even_after_the_close(stage):
    stage.submit(stage.ada, "quiz", answers(30), *RED, "--anonymous", "--primary", *DETAILS)
    stage.sync()
    stage.rules(deadline=stage.github.now.isoformat())
    stage.submit(stage.ada, "quiz", "--edit", *RED, "--paper", "https://example.org/zqx-paper")
    stage.sync()
    assert "costs no attempt" in stage.comment(stage.repository.pulls[-1])
    assert (len(stage.attempts()), stage.leaks("zqx ", "/zqx")) == (1, [])
    stage.as_member(stage.ada, "download", "quiz", "back")
    details = yaml.safe_load((stage.folder / "back/first.yml").read_bytes())
    assert (details["authors"], details["primary"]) == (["Zqx Ada"], True)
    assert details["paper"] == "https://example.org/zqx-paper"


def test_a_benchmark_can_demand_it_until_its_reveal(stage):
    stage.rules(anonymous=True, required=["authors"])
    assert (
        "'authors' is required" in stage.submit(stage.ada, "quiz", answers(), *RED, status=1).stderr
    )
    stage.submit(stage.ada, "quiz", answers(30), *RED, *DETAILS)
    stage.sync()
    sealed = yaml.safe_load(stage.repository.read(FILE))["sealed-details"]
    by_hand = {
        "this one is not": {"authors": ["Bob"]},
        "has public details": {"authors": ["Bob"], "anonymous": True},
        "is required": {"anonymous": True},
        "not sealed as this details": {"anonymous": True, "sealed-details": sealed},
    }
    files, path = stage.sealed("blue"), FILE.replace("red", "blue")
    pulls = [stage.propose(stage.bob, files | {path: yaml.dump(one)}) for one in by_hand.values()]
    stage.sync()
    for pull, fault in zip(pulls, by_hand, strict=True):
        assert fault in stage.comment(pull)
    box = stage.published()
    assert leaks(["zqx ", "example-ada", "example-bob"], site(box)) == []

    assert "needs the board's key" in box.run("reveal", "quiz", "--early", status=1).stderr
    assert "1 anonymous run" in box.run("reveal", "quiz", "--early", key=True).stdout
    found = {secret for _, secret in leaks(["Zqx Ada", "Zqx Lab", "example-ada"], site(box))}
    assert len(found) == 3
    assert (row(box)["authors"], row(box)["pull_request"]) == (["Zqx Ada"], 1)
    box.run("audit", key=True)


def test_a_typo_in_a_benchmark_does_not_name_its_anonymous_teams(quiz):
    live = quiz.file("live.json", LIVE)
    quiz.run("benchmark", "add", "other", "--task", "multiple-choice", "--ref", f"reference={live}")
    run = quiz.file("run.json", answers())
    quiz.run("submit", "quiz", run, *RED, "--local", "--anonymous")
    (quiz.root / "benchmarks/quiz/benchmark.yml").write_text("tsak: oops\n", "utf-8")
    assert leaks(["red-one"], site(quiz, "--partial")) == []


def test_submit_says_that_a_demanded_anonymity_ends_at_the_reveal(stage):
    stage.rules(anonymous=True)
    told = stage.submit(stage.ada, "quiz", answers(), *RED, "--anonymous", "--dry-run")
    assert "until the reveal, which opens" in " ".join(told.stderr.split())
