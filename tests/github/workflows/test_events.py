"""Which event starts which job, by GitHub's own parser and evaluator of conditions."""

import json
import subprocess
from pathlib import Path

import pytest

from sealboard.github.workflows.generate import workflow_files
from tests.github.workflows.runner import read_workflow
from tests.support import ROOT, node_file, program

FILES = {path: data.decode() for path, data in workflow_files("sealboard", demo=False).items()}
TRIGGERS = {read["name"]: read["on"] for read in map(read_workflow, FILES.values())}
SCHEDULED = [name for name, triggers in TRIGGERS.items() if "schedule" in triggers]
HOURLY, DAILY = (entry["cron"] for entry in TRIGGERS[SCHEDULED[0]]["schedule"])
BRANCHES = {"main": "draft", "trunk": "main"}
"""The names that DEFAULT and OTHER stand for."""

CHECK, SYNC, PUBLISH, WAKE = "Check/check", "Sync/sync", "Publish/publish", "Schedule/wake"
RESCORE = ["Rescore/plan", "Rescore/score", "Rescore/gather"]


def event(name, ref="refs/heads/DEFAULT", **payload):
    # A schedule's payload is documented to hold nothing else.
    repository = {} if name == "schedule" else {"repository": {"default_branch": "DEFAULT"}}
    return {"github": {"event_name": name, "ref": ref, "event": payload | repository}}


def pull(action="opened"):
    return event("pull_request", "refs/pull/7/merge", action=action)


def comment(body, action="created", *, on_pull=True):
    issue = {"pull_request": {"url": "-"}} if on_pull else {}
    return event("issue_comment", action=action, issue=issue, comment={"body": body})


def by_hand(workflow, branch="DEFAULT"):
    return event("workflow_dispatch", f"refs/heads/{branch}", workflow=workflow)


def ends(job, changed=None, result="success"):
    return {"ends": {job: {"result": result, "outputs": {"changed": changed}}}}


NEWS, NO_NEWS, QUIET = ends("sync", "true"), ends("sync", "false"), {"off": SCHEDULED}
TABLE = {
    "a fork's pull request": (pull() | NEWS, [CHECK, SYNC, PUBLISH]),
    "a push to it": (pull("synchronize") | NO_NEWS, [CHECK, SYNC]),
    "its reopening": (pull("reopened"), [CHECK, SYNC]),
    "the end of its draft": (pull("ready_for_review"), [CHECK, SYNC]),
    "its new title": (pull("edited"), []),
    "a failed Check": (pull() | ends("check", result="failure"), [CHECK, SYNC]),
    "a held Check": (pull() | {"held": ["Check"]}, []),
    "/score beside a held Check": (comment("/score\n\nPlease") | {"held": ["Check"]}, [SYNC]),
    "/admit": (comment("/Admit") | NEWS, [SYNC, PUBLISH]),
    "another comment": (comment("Thank you!"), []),
    "an edited comment": (comment("/score", "edited"), []),
    "/score on an issue": (comment("/score", on_pull=False), []),
    "a push to the default branch": (event("push") | NEWS, [SYNC, PUBLISH]),
    "a push to results": (event("push", "refs/heads/results"), []),
    "a push to another branch": (event("push", "refs/heads/OTHER"), []),
    "a tag with the default branch's name": (event("push", "refs/tags/DEFAULT"), []),
    "a Sync that met a bad run": (event("push") | ends("sync", "true", "failure"), [SYNC, PUBLISH]),
    "a Sync that broke off": (by_hand("Sync") | ends("sync", result="failure"), [SYNC]),
    "a cancelled Sync": (event("push") | ends("sync", "true", "cancelled"), [SYNC]),
    "an idle hour": (event("schedule", schedule=HOURLY) | NO_NEWS, [WAKE, SYNC]),
    "an hour with news": (event("schedule", schedule=HOURLY) | NEWS, [WAKE, SYNC, PUBLISH]),
    "an idle day": (event("schedule", schedule=DAILY) | NO_NEWS, [WAKE, PUBLISH, SYNC]),
    "a pull request after 60 quiet days": (pull() | NEWS | QUIET, [CHECK, SYNC, PUBLISH]),
    "/score after 60 quiet days": (comment("/score") | QUIET, [SYNC]),
    "Sync by hand": (by_hand("Sync") | NO_NEWS, [SYNC, PUBLISH]),
    "Publish by hand": (by_hand("Publish"), [PUBLISH]),
    "Rescore by hand": (by_hand("Rescore") | ends("gather", "true"), [*RESCORE, PUBLISH]),
    "a failed shard": (by_hand("Rescore") | ends("score", result="failure"), RESCORE),
    "Sync on another branch": (by_hand("Sync", "OTHER"), []),
    "Publish on another branch": (by_hand("Publish", "OTHER"), []),
    "Rescore on another branch": (by_hand("Rescore", "OTHER"), []),
}


@pytest.fixture(scope="module")
def started():
    """Return the jobs that run, by default branch and case."""
    node_file("@actions/workflow-parser/package.json")
    cases = {
        (branch, name): json.loads(
            json.dumps(case).replace("DEFAULT", branch).replace("OTHER", other)
        )
        | {"default_branch": branch}
        for branch, other in BRANCHES.items()
        for name, (case, _) in TABLE.items()
    }
    command = [program("node"), Path(__file__).with_name("events.mjs"), ROOT / ".tools"]
    given = json.dumps({"files": FILES, "cases": list(cases.values())})
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return dict(zip(cases, json.loads(done.stdout), strict=True))


@pytest.mark.parametrize("branch", BRANCHES)
@pytest.mark.parametrize("case", TABLE)
def test_an_event_starts_these_jobs(started, branch, case):
    assert sorted(started[branch, case]) == sorted(TABLE[case][1])
