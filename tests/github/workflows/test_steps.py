"""`sealboard ci`: what Check and Publish run."""

import json
import shutil

import pytest

from tests.boards import answers
from tests.github.world import Refusal
from tests.support import sealboard

RUN = "submissions/red/quiz/first"


def check(stage, files, status):
    pull = stage.propose(stage.ada, files)
    clone = stage.repository.clone(stage.folder / "clone")
    env = {"GH_TOKEN": stage.github.workflow_token(stage.repository, contents="read")}
    result = sealboard("ci", "check", pull.head, cwd=clone, env=env, status=status)
    assert not (clone / RUN).exists()
    assert stage.github.calls == []
    return result.output


def test_check_gives_the_fault_of_a_plain_run(stage):
    stage.configure(runs="plain")
    files = {f"{RUN}/run.yml": "format: 1\n", f"{RUN}/run.json": '{"q00": 1,\n"q01" 2}'}
    assert "run.json, line 2" in check(stage, files, status=1)


def test_check_refuses_a_plain_run_where_runs_are_sealed(stage):
    files = {f"{RUN}/run.yml": "format: 1\n", f"{RUN}/run.json": json.dumps(answers())}
    assert "takes sealed runs" in check(stage, files, status=1)


def test_check_refuses_a_link(stage):
    files = stage.sealed() | {f"{RUN}/run.yml": ("120000", "../../team.yml")}
    assert "symbolic link" in check(stage, files, status=1)


def test_check_is_not_failed_by_a_bad_run_of_another_team_on_main(stage):
    stage.repository.commit({"submissions/blue/quiz/old/run.yml": "misspelt: 1\n"})
    assert "in order, with 1 run" in check(stage, stage.sealed(), status=0)


def test_check_runs_no_task_code_of_a_pull_request(stage):
    mark = stage.folder / "ran"
    task = {
        "benchmarks/quiz/task.py": f"open({str(mark)!r}, 'w')",
        "benchmarks/quiz/benchmark.yml": "task: task.py\n",
    }
    assert "nothing to validate" in check(stage, stage.sealed() | task, status=0)
    assert not mark.exists()


@pytest.fixture
def deploy(stage, host):
    """Return a function that deploys a site with a digest, from the same two commits each time."""
    stage.repository.commit({"note": "-"}, "results")
    root = stage.published().root
    token = stage.github.workflow_token(stage.repository, pages="write")

    def run(digest, status=0, **env):
        (root / "_site").mkdir(exist_ok=True)
        (root / "_site/build.json").write_text(json.dumps({"digest": digest}), "utf-8")
        artifact = len(list(host.artifacts.iterdir())) + 1
        shutil.copytree(root / "_site", host.artifacts / str(artifact))
        env = host.environment | {"GH_TOKEN": token} | env
        return sealboard("ci", "deploy", artifact, cwd=root, env=env, status=status).output

    return run


def test_a_commit_that_pages_has_served_is_not_used_again(stage, host, deploy):
    deploy("one")
    assert "is live" in deploy("two")
    assert host.read("build.json") == {"digest": "two"}
    assert list(host.deployments) == [stage.repository.head("results"), stage.repository.head()]
    assert "push any commit" in deploy("three", status=1)


def test_a_site_that_is_live_is_not_deployed_again(host, deploy):
    deploy("one")
    assert "up to date already" in deploy("one")
    assert len(host.deployments) == 1


@pytest.mark.parametrize("status", ["not_found", "unknown_status"])
def test_a_status_that_means_never_deployed_is_taken_so(stage, host, deploy, status):
    host.unused = [status]
    deploy("one")
    assert list(host.deployments) == [stage.repository.head("results")]


def test_a_refused_question_about_a_commit_stops_no_deployment(stage, host, deploy):
    def refuse(call):
        if call.endswith("{pages_deployment_id}") and not host.deployments:
            raise Refusal(400, "Bad Request")

    stage.github.before.append(refuse)
    assert "is live" in deploy("one")


def test_mains_commit_serves_if_every_commit_looks_used(stage, host, deploy):
    host.unused = ["deployment_in_progress"]
    assert "is live" in deploy("one")
    assert list(host.deployments) == [stage.repository.head()]


def test_a_failed_deployment_is_made_again_with_another_commit(host, deploy):
    host.failures = 1
    assert "is live" in deploy("one")
    assert list(host.deployments.values()) == [["deployment_failed"], ["succeed"]]


def test_a_cdn_that_turns_the_runner_away_is_no_failure(host, deploy):
    host.guarded = True
    assert "cannot be read from here" in deploy("one")
    assert host.read("build.json") == {"digest": "one"} and len(host.deployments) == 1


@pytest.mark.parametrize("status", [400, 404, 422, 500])
def test_mains_commit_serves_if_pages_refuses_that_of_the_results(stage, host, deploy, status):
    host.refused = {stage.repository.head("results"): status}
    deploy("one")
    assert list(host.deployments) == [stage.repository.head()]


def test_a_slow_deployment_and_a_slow_cache_are_waited_for(host, deploy):
    host.progress, host.stale = ["syncing_files", "deployment_attempt_error", "succeed"], 4
    assert "is live" in deploy("one")
    assert host.stale == 0


def test_success_is_not_believed_while_the_old_site_is_served(host, deploy):
    host.stale = 1000
    assert "does not serve this build" in deploy("one", status=1)


@pytest.mark.parametrize(
    ("progress", "told", "ends"),
    [
        ("deployment_content_failed", "under 1 GB", ["deployment_content_failed"]),
        ("syncing_files", "within ten minutes", ["deployment_cancelled"] * 2),
    ],
)
def test_a_deployment_that_fails_or_hangs_is_told_of(stage, host, deploy, progress, told, ends):
    host.progress = [progress]
    assert told in deploy("one", status=1)
    assert list(host.deployments.values()) == [[end] for end in ends]
    assert len(stage.github.calls) < 25 * len(ends)


def test_deploying_says_what_it_lacks(stage, deploy):
    assert "id-token: write" in deploy("one", status=1, ACTIONS_ID_TOKEN_REQUEST_URL=None)
    del stage.repository.settings["pages"]
    assert "doctor --fix" in deploy("one", status=1)
