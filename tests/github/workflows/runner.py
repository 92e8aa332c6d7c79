"""A board's workflows under `act`, against the stand-in, with stubs for GitHub's actions.

act knows nothing of permissions or environments. So in the copy that it runs, each job gets a token
with just the permissions that it asks for, and only a job in the board's environment gets the key.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from sealboard.github.workflows.generate import ACTIONS, ENVIRONMENT
from tests.support import node_file, program

STUBS = Path(__file__).parent / "actions"
KEY_ENVIRONMENT = {"name": ENVIRONMENT, "deployment": False}

# It fails as uv would on a file that the checkout lacks. `.ci/install-check` runs the real one.
_PIP = """#!/bin/sh
for word; do case $word in .*) test -e "$word" || exit 1;; esac; done
echo "stub of python $*"
"""

# It gives the packages that `.ci/tools` installed with the same command, and must see no key.
_NPM = """#!/bin/sh
test -z "$SEALBOARD_KEY" || exit 1
while test "$1" != --prefix; do shift; done
mkdir -p "$2" && ln -sfn {packages} "$2/node_modules"
"""


def read_workflow(data):
    workflow = yaml.safe_load(data)
    return {"on" if key is True else key: value for key, value in workflow.items()}


class Runner:
    """`secret` is the text of SEALBOARD_KEY in the board's environment."""

    def __init__(self, stage, host, secret):
        self._act, self._stage, self._host, self.secret = program("act"), stage, host, secret
        self._folder = stage.folder / "runner"
        (programs := self._folder / "programs").mkdir(parents=True)
        scripts = {
            "python": _PIP,
            "npm": _NPM.format(packages=shlex.quote(str(node_file("age-encryption").parent))),
            "sealboard": f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -Pm sealboard "$@"\n',
        }
        for name, script in scripts.items():
            (programs / name).write_text(script, "utf-8")
            (programs / name).chmod(0o755)

    def run(self, name, event, *, ref="refs/heads/main", succeeds=True, **payload):
        """Run a workflow for an event, and return its log."""
        work = self._copy_workflows()
        repository = {"default_branch": "main", "full_name": self._stage.repository.full_name}
        (work / "event.json").write_text(json.dumps({"repository": repository, **payload}), "utf-8")
        self._stage.github.advance(5)
        done = subprocess.run(
            [self._act, event, "-W", f".github/workflows/{name}.yml", *self._options(ref)],
            cwd=work,
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        self._stage.log += done.stdout
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def _options(self, ref):
        github = self._stage.github.environment("")
        variables = {
            "GITHUB_SERVER_URL": github["GITHUB_SERVER_URL"],
            "GITHUB_API_URL": github["GITHUB_API_URL"],
            "GITHUB_REPOSITORY": self._stage.repository.full_name,
            "GITHUB_REF": ref,
            "SHA_REF": self._stage.repository.head(),
            "STUB_ARTIFACTS": self._host.artifacts,
            "STUB_PROGRAMS": self._folder / "programs",
            "LOKY_MAX_CPU_COUNT": 1,
        }
        return [
            "--eventpath=event.json",
            "--platform=ubuntu-latest=-self-hosted",
            "--action-offline-mode",
            "--no-cache-server",
            "--no-skip-checkout",
            "--container-daemon-socket=-",
            "--artifact-server-addr=127.0.0.1",
            "--cache-server-addr=127.0.0.1",
            "--secret=GITHUB_TOKEN=unused",
            *([f"--secret=KEY_IN_ENVIRONMENT={self.secret}"] if self.secret else []),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(
                f"--local-repository=actions/{name}@{commit}={STUBS / name}"
                for name, (commit, _) in ACTIONS.items()
            ),
        ]

    def _environment(self):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("GH_TOKEN", "GITHUB_"))}
        homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], str(self._folder))
        return kept | homes | {"ACT_DISABLE_VERSION_CHECK": "1"}

    def _copy_workflows(self):
        work, repository = self._folder / "work", self._stage.repository
        shutil.rmtree(work, ignore_errors=True)
        (work / ".github/workflows").mkdir(parents=True)
        for path in (path for path in repository.paths() if path.startswith(".github/workflows/")):
            workflow = read_workflow(repository.read(path))
            workflow["jobs"] = {id: self._with_rights(job) for id, job in workflow["jobs"].items()}
            (work / path).write_text(yaml.safe_dump(workflow, sort_keys=False), "utf-8")
        return work

    def _with_rights(self, job):
        rights = {
            name.replace("-", "_"): level for name, level in job.get("permissions", {}).items()
        }
        token = self._stage.github.workflow_token(self._stage.repository, metadata="read", **rights)
        text = json.dumps(job).replace("${{ github.token }}", token)
        if job.get("environment") == KEY_ENVIRONMENT:
            text = text.replace("secrets.SEALBOARD_KEY", "secrets.KEY_IN_ENVIRONMENT")
            text = text.replace(json.dumps(KEY_ENVIRONMENT), f'"{ENVIRONMENT}"')  # act's old form.
        may_identify = rights.get("id_token") == "write" and "steps" in job
        return json.loads(text) | ({"env": self._host.environment} if may_identify else {})
