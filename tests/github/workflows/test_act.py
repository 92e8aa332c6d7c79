"""The workflows that `init` writes, run from a push to a live site."""

import pytest

from sealboard.maintenance.scaffold import DEMO_KEY_FILE
from tests.boards import LIVE, answers
from tests.github.workflows.runner import Runner
from tests.leaks import leaks, public_files
from tests.tasks.program.support import add_matcher, answer, need_sandbox, write


@pytest.fixture
def runner(stage, host):
    return Runner(stage, host, stage.box.key.secrets[0])


def live_scores(host):
    rows = host.read("api/v1/quiz/live.json")["rows"]
    return {f"{row['team']}/{row['run']}": row["scores"]["accuracy"] for row in rows}


def check(runner, pull, **options):
    event = {"number": pull.number, "title": pull.title, "head": {"sha": pull.head}}
    ref = f"refs/pull/{pull.number}/merge"
    return runner.run("check", "pull_request", ref=ref, pull_request=event, **options)


def test_a_submission_goes_from_its_pull_request_to_the_live_site(stage, host, runner):
    stage.submit(stage.ada, "quiz", answers(30), "--team", "red", "--name", "first")
    (pull,) = stage.repository.pulls
    log = check(runner, pull)
    assert "The files are in order, with 1 run" in log
    assert f"{stage.box.board.settings.install} --requirements" in log

    runner.run("sync", "workflow_run")
    assert pull.merge_commit == stage.repository.head()
    assert live_scores(host) == {"red/first": 30 / 40}
    assert b'id="form-data"' in (host.site / "quiz/submit/index.html").read_bytes()

    # An attempt that is not merged changes the results alone, and the site must count it.
    main, digest = stage.repository.head(), host.read("build.json")["digest"]
    stage.repository.required_reviews = 1
    stage.propose(stage.ada, stage.sealed(name="second", live=35))
    runner.run(
        "sync", "issue_comment", issue={"pull_request": {"url": "-"}}, comment={"body": "/score"}
    )
    assert len(stage.attempts()) == 2
    assert stage.repository.head() == main
    assert host.read("build.json")["digest"] != digest
    assert len(host.deployments) == 2

    assert "Build the site" not in runner.run("sync", "workflow_run")
    assert "up to date already" in runner.run("schedule", "schedule", schedule="53 4 * * *")
    assert not stage.leaks()


def test_other_comments_and_branches_never_reach_the_key(stage, runner):
    pull = {"pull_request": {"url": "-"}}
    runner.run("sync", "issue_comment", issue=pull, comment={"body": "Thank you!"})
    runner.run("sync", "issue_comment", issue={"number": 1}, comment={"body": "/score"})
    runner.run("sync", "push", ref="refs/heads/draft")
    assert "Install sealboard" not in stage.log
    assert stage.github.calls == []


def test_a_rescoring_by_shards_gives_the_same_standings(stage, host, runner):
    for number in range(6):
        stage.repository.commit(stage.sealed(name=f"run-{number}", live=20 + number))
    stage.sync()
    standings = "quiz/standings/live.json"
    whole = stage.repository.read(standings, "results")
    stage.repository.commit({standings: whole.replace(b"0.625", b"0.999")}, "results")
    assert stage.repository.read(standings, "results") != whole

    log = runner.run("rescore", "workflow_dispatch", inputs={"shards": "2", "benchmark": "quiz"})
    assert "Gathered 12 files" in log
    assert "Scored 0 runs on main" in log
    assert stage.repository.read(standings, "results") == whole
    assert live_scores(host)["red/run-5"] == 25 / 40

    shards = [
        sorted(p for p in s.rglob("*") if p.is_file()) for s in host.artifacts.glob("shard-*")
    ]
    assert len(shards) == 2 and all(shards) and sum(map(len, shards)) == 12
    assert all(path.read_bytes().startswith(b"age-encryption") for s in shards for path in s)
    assert not leaks([runner.secret], public_files(host.artifacts))


def test_a_demo_board_needs_no_secret_and_publishes_in_spite_of_a_bad_run(stage, host, runner):
    box = stage.box
    keys = (box.root / "site/keys.yml").read_text("utf-8") + "  demo: true\n"
    (box.root / "site/keys.yml").write_text(keys, "utf-8")
    box.run("upgrade", "--yes")
    bad = {
        path: data[:-20] if path.endswith(".age") else data
        for path, data in stage.sealed("blue").items()
    }
    stage.repository.commit(
        box.files() | {DEMO_KEY_FILE: box.key_file.read_bytes()} | stage.sealed() | bad
    )
    runner.secret = None
    assert "submissions/blue/quiz/first" in runner.run("sync", "push", succeeds=False)
    assert live_scores(host) == {"red/first": 30 / len(LIVE)}


def test_a_board_gets_its_programs_requirements_and_sacrebleu(stage, host, runner, monkeypatch):
    need_sandbox()
    box = stage.box
    write(box.outside / "scorer", {"requirements.txt": "--no-index\n"})
    add_matcher(box, "--metric=Accuracy", splits=("live",))
    lines = box.file("news.en", "".join(f"Ship {n} is in port\n" for n in range(30)))
    box.run("benchmark", "add", "news", "--task=translation", f"--ref=reference={lines}")
    stage.repository.commit({p: d for p, d in box.files().items() if p.startswith("benchmarks/")})
    stage.submit(stage.ada, "words", answer(box), "--team=red", "--name=first")
    stage.submit(stage.bob, "news", lines, "--team=blue", "--name=first")

    monkeypatch.setenv("SEALBOARD_HOME", str(stage.folder / "new-machine"))
    log = runner.run("sync", "workflow_run")
    assert " sacrebleu --requirements" in log
    assert "words is ready, with 0 packages" in log
    assert host.read("api/v1/words/live.json")["rows"][0]["scores"] == {"Accuracy": 0.75}
    assert host.read("api/v1/news/live.json")["rows"][0]["scores"]["bleu"] == 100
    assert not stage.leaks("live-zebra", "is in port")
