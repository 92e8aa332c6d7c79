"""What the workflows promise, read from the files."""

import re
import shutil
import subprocess

import pytest

from sealboard.github.workflows.generate import WORKFLOWS, workflow_files
from tests.github.workflows.runner import KEY_ENVIRONMENT, read_workflow
from tests.github.world import WORKFLOW_PERMISSIONS
from tests.support import ROOT, program

PIN = f"sealboard @ git+https://example.org/sealboard@{'a' * 40}"
FILES = workflow_files(PIN, demo=False)
READ = {name: read_workflow(FILES[path]) for name, path in WORKFLOWS.items()}
JOBS = {f"{name}/{id}": job for name, read in READ.items() for id, job in read["jobs"].items()}
STEPS = [(name, step) for name, job in JOBS.items() for step in job.get("steps", [])]


@pytest.fixture(params=["board", "demo", "this repository"])
def repository(request, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    if request.param == "this repository":
        shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
        return tmp_path
    (tmp_path / ".github/workflows").mkdir(parents=True)
    for path, data in workflow_files(PIN, demo=request.param == "demo").items():
        (tmp_path / path).write_bytes(data)
    return tmp_path


def test_actionlint_finds_nothing(repository):
    done = subprocess.run([program("actionlint")], cwd=repository, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_zizmor_finds_nothing(repository):
    zizmor = program("zizmor", str(ROOT / ".venv/bin/zizmor"))
    command = [zizmor, "--offline", "--strict-collection", "--format=plain", "."]
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_key_goes_only_to_sealboard_in_its_environment():
    holders = [(name, step) for name, step in STEPS if "secrets" in str(step)]
    assert [name for name, _ in holders] == ["Sync/sync", "Rescore/score", "Rescore/gather"]
    for name, step in holders:
        assert JOBS[name]["environment"] == KEY_ENVIRONMENT
        assert step["run"].startswith(("sealboard sync", "sealboard score"))
    assert sum(data.count(b"secrets") for data in FILES.values()) == len(holders)


def test_each_job_has_only_the_permissions_that_it_needs():
    reads = {"contents": "read"}
    syncs = {name.replace("_", "-"): level for name, level in WORKFLOW_PERMISSIONS.items()}
    publishes = reads | {"id-token": "write", "pages": "write"}
    assert all(workflow["permissions"] == {} for workflow in READ.values())
    assert {name: job.get("permissions") for name, job in JOBS.items()} == {
        "Check/check": reads,
        "Sync/sync": syncs,
        "Sync/publish": publishes,
        "Schedule/wake": None,
        "Schedule/publish": publishes,
        "Publish/publish": publishes,
        "Rescore/plan": None,
        "Rescore/score": reads,
        "Rescore/gather": syncs,
        "Rescore/publish": publishes,
    }


def test_actions_are_githubs_own_pinned_by_commit_and_use_no_cache():
    actions = [step for _, step in STEPS if "uses" in step]
    assert all(re.fullmatch(r"actions/[\w-]+@[0-9a-f]{40}", step["uses"]) for step in actions)
    assert "cache" not in str(actions)


def test_no_expression_is_pasted_into_a_script():
    assert not [step for _, step in STEPS if "${{" in step.get("run", "")]


def test_no_pull_request_is_checked_out_and_no_token_is_left_on_disk():
    checkouts = [(n, step["with"]) for n, step in STEPS if "/checkout@" in step.get("uses", "")]
    assert all(options["persist-credentials"] is False for _, options in checkouts)
    refs = [options["ref"] for name, options in checkouts if name == "Check/check"]
    assert refs == ["${{ github.event.repository.default_branch }}"]
    assert list(READ["Check"]["on"]) == ["pull_request"]
    assert not any(name.startswith("pull_request") for name in READ["Sync"]["on"])


def test_uv_is_pinned_and_keeps_no_cache():
    (script,) = {step["run"] for _, step in STEPS if step.get("name") == "Install sealboard"}
    assert re.search(r" uv==[\d.]+\n.* uv pip install .*--no-cache ", script)


@pytest.mark.parametrize("task", [None, "ranking", "translation", '"translation"  # de-en'])
def test_sacrebleu_is_installed_only_for_a_board_with_a_translation_benchmark(tmp_path, task):
    (script,) = {step["run"] for _, step in STEPS if step.get("name") == "Install sealboard"}
    if task:
        (folder := tmp_path / "benchmarks/news").mkdir(parents=True)
        (folder / "benchmark.yml").write_text(f"title: No translation\ntask: {task}\n", "utf-8")
    command = [program("bash"), "-ec", f'PIN=sealboard; python() {{ echo "$@"; }}; {script}']
    asked = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert "sealboard" in asked
    assert ("sacrebleu" in asked) == ("translation" in str(task))


def test_sync_and_rescore_never_run_together():
    assert READ["Rescore"]["concurrency"]["group"] == JOBS["Sync/sync"]["concurrency"]
