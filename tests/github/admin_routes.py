"""A repository's settings on the stand-in. They start as those of a new one on GitHub."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from types import SimpleNamespace

import yaml
from nacl.public import PrivateKey, SealedBox

from tests.github import payloads
from tests.github.routes import REPO, found
from tests.github.server import route
from tests.github.world import Refusal

ADMIN = {"needs": "administration:write", "role": "admin"}
ENVIRONMENT = f"{REPO}/environments/{{environment_name}}"
DONE = 204, None


@dataclass
class Environment:
    policy: dict | None = None
    branches: dict = field(default_factory=dict)
    rules: list = field(default_factory=list)
    secrets: dict = field(default_factory=dict)
    """The opened text of each, and when it was set."""
    variables: dict = field(default_factory=dict)
    lock: PrivateKey = field(default_factory=PrivateKey.generate)


def settings(repository):
    """Return all the settings, to read or to change."""
    new = {
        "environments": {},
        "secrets": set(),
        "organisation_secrets": set(),
        "rulesets": {},
        "protection": {},
        "states": {},
        "unlisted": set(),
        "dispatched": [],
        "conclusion": "success",
        "interaction_limit": {},
        "/permissions": {"enabled": True, "allowed_actions": "all"},
        "/permissions/selected-actions": {"github_owned_allowed": False, "patterns_allowed": []},
        "/permissions/workflow": {
            "default_workflow_permissions": "read",
            "can_approve_pull_request_reviews": False,
        },
        "/permissions/fork-pr-contributor-approval": {"approval_policy": "first_time_contributors"},
    }
    repository.settings.update(new | repository.settings)
    return repository.settings


def _dated(call, name, time=None):
    times = dict.fromkeys(["created_at", "updated_at"], payloads.time(time or call.github.now))
    return {"name": name, **times}


def _add_actions_setting(path):
    route(f"GET {REPO}/actions{path}", **ADMIN)(lambda call: settings(call.repository)[path])

    @route(f"PUT {REPO}/actions{path}", **ADMIN)
    def put(call):
        settings(call.repository)[path] |= call.body
        return DONE


for _name in ("", "/selected-actions", "/workflow", "/fork-pr-contributor-approval"):
    _add_actions_setting(f"/permissions{_name}")


@route(f"PATCH {REPO}", **ADMIN)
def update_repository(call):
    changed = call.repository.settings.setdefault("repository", {})
    changed |= call.body
    return payloads.repository(call.repository) | changed


@route(f"GET {REPO}/interaction-limits", **ADMIN)
def get_interaction_limit(call):
    return settings(call.repository)["interaction_limit"]


def _environment(call):
    return found(settings(call.repository)["environments"].get(call.path["environment_name"]))


@route(f"GET {ENVIRONMENT}")
def get_environment(call):
    environment = _environment(call)
    return {
        **payloads.node(1, "html"),
        **_dated(call, call.path["environment_name"]),
        "deployment_branch_policy": environment.policy,
        "protection_rules": [{"id": 1, "node_id": "N", "type": t} for t in environment.rules],
    }


@route(f"PUT {ENVIRONMENT}", **ADMIN)
def put_environment(call):
    settings(call.repository)["environments"].setdefault(
        call.path["environment_name"], Environment()
    ).policy = call.body.get("deployment_branch_policy")
    return get_environment(call)


def _branches(call):
    environment = _environment(call)
    if not (environment.policy or {}).get("custom_branch_policies"):
        raise Refusal(404, "Not Found")
    return environment.branches


@route(f"GET {ENVIRONMENT}/deployment-branch-policies")
def list_branch_policies(call):
    listed = [{"id": id, **policy} for id, policy in _branches(call).items()]
    return {"total_count": len(listed), "branch_policies": call.page(listed)}


@route(f"POST {ENVIRONMENT}/deployment-branch-policies", **ADMIN)
def create_branch_policy(call):
    _branches(call)[id := next(call.github.ids)] = call.body
    return {"id": id, **call.body}


@route(f"DELETE {ENVIRONMENT}/deployment-branch-policies/{{branch_policy_id}}", **ADMIN)
def delete_branch_policy(call):
    del _branches(call)[int(call.path["branch_policy_id"])]
    return DONE


@route(f"GET {ENVIRONMENT}/secrets/{{secret_name}}", **ADMIN)
def get_environment_secret(call):
    _, time = found(_environment(call).secrets.get(name := call.path["secret_name"]))
    return _dated(call, name, time)


@route(f"GET {ENVIRONMENT}/secrets/public-key", **ADMIN)
def get_lock(call):
    return {"key_id": "7", "key": b64encode(bytes(_environment(call).lock.public_key)).decode()}


@route(f"PUT {ENVIRONMENT}/secrets/{{secret_name}}", **ADMIN)
def put_environment_secret(call):
    environment = _environment(call)
    assert call.body["key_id"] == "7"
    text = SealedBox(environment.lock).decrypt(b64decode(call.body["encrypted_value"])).decode()
    environment.secrets[call.path["secret_name"]] = text, call.github.now
    return DONE


@route(f"GET {ENVIRONMENT}/variables/{{name}}", **ADMIN)
def get_variable(call):
    name = call.path["name"]
    return {**_dated(call, name), "value": found(_environment(call).variables.get(name))}


@route(f"POST {ENVIRONMENT}/variables", **ADMIN)
def create_variable(call):
    if call.body["name"] in (variables := _environment(call).variables):
        raise Refusal(409, "Already exists")
    variables[call.body["name"]] = call.body["value"]
    return 201, {}


@route(f"PATCH {ENVIRONMENT}/variables/{{name}}", **ADMIN)
def update_variable(call):
    get_variable(call)
    _environment(call).variables[call.path["name"]] = call.body["value"]
    return DONE


@route(f"GET {REPO}/actions/secrets/{{secret_name}}", **ADMIN)
def get_repository_secret(call):
    name = call.path["secret_name"]
    return _dated(call, found(name if name in settings(call.repository)["secrets"] else None))


@route(f"DELETE {REPO}/actions/secrets/{{secret_name}}", **ADMIN)
def delete_repository_secret(call):
    settings(call.repository)["secrets"].remove(call.path["secret_name"])
    return DONE


@route(f"GET {REPO}/actions/organization-secrets", **ADMIN)
def list_organisation_secrets(call):
    names = settings(call.repository)["organisation_secrets"]
    return {"total_count": len(names), "secrets": [_dated(call, name) for name in names]}


@route(f"GET {REPO}/branches/{{branch}}/protection", **ADMIN)
def get_protection(call):
    return found(settings(call.repository)["protection"].get(call.path["branch"]))


@route(f"GET {REPO}/rules/branches/{{branch}}")
def get_branch_rules(call):
    branch = call.path["branch"]
    names = {"~ALL", f"refs/heads/{branch}"}
    names |= {"~DEFAULT_BRANCH"} if branch == call.repository.default_branch else set()
    return [
        rule
        for ruleset in settings(call.repository)["rulesets"].values()
        if ruleset["enforcement"] == "active"
        and names.intersection(ruleset["conditions"]["ref_name"]["include"])
        for rule in ruleset["rules"]
    ]


def _ruleset(call, id):
    ruleset = settings(call.repository)["rulesets"][id]
    return {"id": id, "source": "", "name": ruleset["name"], "enforcement": ruleset["enforcement"]}


@route(f"GET {REPO}/rulesets")
def list_rulesets(call):
    return [_ruleset(call, id) for id in settings(call.repository)["rulesets"]]


@route(f"POST {REPO}/rulesets", **ADMIN)
def create_ruleset(call):
    rulesets = settings(call.repository)["rulesets"]
    if any(ruleset["name"] == call.body["name"] for ruleset in rulesets.values()):
        raise Refusal(422, "Name must be unique")
    rulesets[id := next(call.github.ids)] = call.body
    return 201, _ruleset(call, id)


@route(f"PUT {REPO}/rulesets/{{ruleset_id}}", **ADMIN)
def update_ruleset(call):
    settings(call.repository)["rulesets"][id := int(call.path["ruleset_id"])] |= call.body
    return _ruleset(call, id)


def _workflows(call):
    repository = call.repository
    paths = [path for path in repository.paths() if path.startswith(".github/workflows/")]
    for id, path in enumerate(paths, 1):
        name = path.rpartition("/")[2].removesuffix(".yml").title()
        state = settings(repository)["states"].get(name, "active")
        if name in settings(repository)["unlisted"]:  # As it is for a while after its push.
            continue
        yield {
            **payloads.node(id, "html badge"),
            **_dated(call, name),
            "path": path,
            "state": state,
        }


@route(f"GET {REPO}/actions/workflows", needs="actions:read")
def list_workflows(call):
    workflows = list(_workflows(call))
    return {"total_count": len(workflows), "workflows": workflows}


@route(f"GET {REPO}/actions/workflows/{{workflow_id}}", needs="actions:read")
def get_workflow(call):
    wanted = call.path["workflow_id"]
    named = (w for w in _workflows(call) if wanted in (str(w["id"]), w["path"].rpartition("/")[2]))
    return found(next(named, None))


@route(f"PUT {REPO}/actions/workflows/{{workflow_id}}/enable", **ADMIN)
def enable_workflow(call):
    settings(call.repository)["states"][get_workflow(call)["name"]] = "active"
    return DONE


@route(f"POST {REPO}/actions/workflows/{{workflow_id}}/dispatches", **ADMIN)
def dispatch_workflow(call):
    workflow = get_workflow(call)
    triggers = yaml.load(call.repository.read(workflow["path"]), yaml.BaseLoader)["on"]
    if workflow["state"] != "active" or "workflow_dispatch" not in triggers:
        raise Refusal(422, "This workflow cannot be started by hand")
    settings(call.repository)["dispatched"].append((workflow["name"], call.body["ref"]))
    return DONE


@route(f"GET {REPO}/actions/workflows/{{workflow_id}}/runs", needs="actions:read")
def list_dispatched_runs(call):
    name, known = get_workflow(call)["name"], settings(call.repository)
    cause = SimpleNamespace(repository=call.repository, branch="main", title=name)
    runs = [
        payloads.workflow_run(id, cause, call.repository.head(), call.github.now)
        | {"event": "workflow_dispatch", "conclusion": known["conclusion"]}
        for id, (started, _) in enumerate(known["dispatched"])
        if started == name
    ]
    return {"total_count": len(runs), "workflow_runs": call.page(runs)}
