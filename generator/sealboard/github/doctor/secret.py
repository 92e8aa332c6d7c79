"""The environment that guards the key, and the secret in it.

A secret cannot be read back. So a variable beside it notes which public key it belongs to, and
when it was set: that shows whether a rotation has left it behind.
"""

from base64 import b64decode, b64encode
from functools import partial
from typing import Any

from sealboard.board.keys import KEY_VARIABLE, Key
from sealboard.errors import fault
from sealboard.github.client import Json
from sealboard.github.doctor.findings import Findings, HostedBoard, error, warning
from sealboard.github.workflows.generate import ENVIRONMENT

NOTE = "SEALBOARD_PUBLIC_KEY"

_THERE: Json = {"environment_name": ENVIRONMENT}
_BY_NAME = {"protected_branches": False, "custom_branch_policies": True}


def check_environment(hosted: HostedBoard) -> Findings:
    """Find an environment that another branch could use, or that would keep Sync waiting."""
    if not _is_restricted(hosted):
        yield error(
            f"there is no environment '{ENVIRONMENT}' that is restricted to {hosted.main}",
            "Under Settings, Environments, allow it only that branch, by name.",
            partial(_restrict, hosted),
        )
    found = hosted.github.find("repos.get_environment", **_THERE) or {}
    if any(rule["type"] != "branch_policy" for rule in found.get("protection_rules", [])):
        what = f"the environment '{ENVIRONMENT}' makes every Sync wait"
        yield warning(what, "Under Settings, Environments, remove its reviewers and its timer.")


def check_secret(hosted: HostedBoard) -> Findings:
    """Find a secret that is missing, or is not known to be a holder's key."""
    secret, repair = _secret(hosted), partial(_send, hosted) if hosted.key else None
    remedy = "Give the key to `sealboard doctor --fix --key-file FILE`."
    if not secret:
        if not hosted.board.keyring.demo:
            what = f"the environment '{ENVIRONMENT}' has no secret {KEY_VARIABLE}"
            yield error(what, remedy, repair)
        return
    note = hosted.github.find("actions.get_environment_variable", name=NOTE, **_THERE)
    public, _, time = (note["value"] if note else "").partition(" ")
    if time != secret["updated_at"]:
        what = f"the secret {KEY_VARIABLE} was set by hand, so it may not be this board's key"
        yield warning(what, remedy, repair)
    elif public not in hosted.board.keyring.recipients:
        yield error(f"the secret {KEY_VARIABLE} is a key that has been replaced", remedy, repair)


def check_stray_secrets(hosted: HostedBoard) -> Findings:
    """Find a copy of the key that any branch could read."""
    github, fix = hosted.github, "Delete it there, and rotate the key."
    if github.find("actions.get_repo_secret", secret_name=KEY_VARIABLE):
        delete = partial(github.call, "actions.delete_repo_secret", secret_name=KEY_VARIABLE)
        # It may be the last copy, so it goes only once the environment has one.
        what = f"{KEY_VARIABLE} is a repository secret, which a workflow on any branch can read"
        yield error(what, fix, delete if _secret(hosted) else None)
    if hosted.repository["owner"]["type"] == "Organization":
        shared = github.pages("actions.list_repo_organization_secrets", "secrets")
        if any(secret["name"] == KEY_VARIABLE for secret in shared):
            yield error(f"{KEY_VARIABLE} is a secret of the whole organisation", fix)


def _secret(hosted: HostedBoard) -> Any:
    return hosted.github.find("actions.get_environment_secret", secret_name=KEY_VARIABLE, **_THERE)


def _policies(hosted: HostedBoard) -> dict[int, tuple[str, str]]:
    listed = hosted.github.pages(
        "repos.list_deployment_branch_policies", "branch_policies", **_THERE
    )
    return {policy["id"]: (policy.get("type", "branch"), policy["name"]) for policy in listed}


def _is_restricted(hosted: HostedBoard) -> bool:
    found = hosted.github.find("repos.get_environment", **_THERE) or {}
    by_name = found.get("deployment_branch_policy") == _BY_NAME
    return by_name and list(_policies(hosted).values()) == [("branch", hosted.main)]


def _restrict(hosted: HostedBoard) -> None:
    call = partial(hosted.github.call, **_THERE)
    call("repos.create_or_update_environment", deployment_branch_policy=_BY_NAME)
    policies, wanted = _policies(hosted), ("branch", hosted.main)
    for id, policy in policies.items():
        if policy != wanted:
            call("repos.delete_deployment_branch_policy", branch_policy_id=id)
    if wanted not in policies.values():
        call("repos.create_deployment_branch_policy", name=hosted.main, type="branch")


def _send(hosted: HostedBoard) -> None:
    from nacl.public import PublicKey, SealedBox

    key, call = _holders_key(hosted), partial(hosted.github.call, **_THERE)
    if not _is_restricted(hosted):
        what = f"the key was not sent, as other branches could read it in '{ENVIRONMENT}'"
        raise fault(what, "Restrict that environment first.")
    lock = call("actions.get_environment_public_key")
    sealed = SealedBox(PublicKey(b64decode(lock["key"]))).encrypt(key.secrets[0].encode())
    box: Json = {"encrypted_value": b64encode(sealed).decode(), "key_id": lock["key_id"]}
    call("actions.create_or_update_environment_secret", secret_name=KEY_VARIABLE, **box)
    noted = hosted.github.find("actions.get_environment_variable", name=NOTE, **_THERE)
    note: Json = {"name": NOTE, "value": f"{key.public[0]} {_secret(hosted)['updated_at']}"}
    call(f"actions.{'update' if noted else 'create'}_environment_variable", **note)


def _holders_key(hosted: HostedBoard) -> Key:
    """Return one secret of the key file that is a holder's. Any others stay here."""
    holders = set(hosted.board.keyring.recipients)
    for key in (Key((secret,)) for secret in hosted.key.secrets):
        if holders.intersection(key.public):
            return key
    raise fault(
        "the key was not sent, as it is no age key of this board, and may open other things",
        "Give the bot its own, with `sealboard keys new` and `sealboard keys add`.",
    )
