"""The repository's settings for Actions and Pages."""

from functools import partial

from sealboard.board.site import BOARD_FILE
from sealboard.errors import Report
from sealboard.github.client import GitHub, Json
from sealboard.github.doctor.findings import Findings, HostedBoard, error, warning, workflow_finding
from sealboard.github.workflows.generate import WORKFLOWS

_WHERE = "under Settings, Actions, General"
_FEWEST_APPROVALS = "first_time_contributors_new_to_github"


def check_identity(hosted: HostedBoard) -> Findings:
    """Find a board that does not match its repository."""
    name = hosted.repository["full_name"]
    if (hosted.board.settings.repository or "").lower() != name.lower():
        what = "the board does not name this repository, so the site cannot say how to submit"
        yield warning(what, f"Set `repository: {name}`.", file=BOARD_FILE)
    if hosted.repository["private"]:
        remedy = "Make it public, unless your plan has environments, rulesets and Pages for it."
        yield warning("the repository is private, so only those whom you invite can submit", remedy)


def check_pull_requests(hosted: HostedBoard) -> Findings:
    """Find settings under which a participant cannot open a pull request."""
    repository, update = hosted.repository, partial(hosted.github.call, "repos.update")
    remedy = "Allow them from all users under Settings, General, Features."
    if repository.get("archived"):
        yield error("the repository is archived", "Unarchive it under Settings, General.")
    if repository.get("has_pull_requests") is False:
        repair = partial(update, has_pull_requests=True)
        yield error("pull requests are switched off", remedy, repair)
    if repository["private"]:
        return
    if repository.get("pull_request_creation_policy", "all") != "all":
        repair = partial(update, pull_request_creation_policy="all")
        yield error("only collaborators may open pull requests", remedy, repair)
    if limit := hosted.github.find("interactions.get_restrictions_for_repo"):
        yield warning(
            f"an interaction limit keeps newcomers out until {limit['expires_at'][:10]}",
            f"Lift it in the settings of the {limit['origin']}, under Moderation.",
        )


def check_actions(hosted: HostedBoard) -> Findings:
    """Find Actions switched off, or barred from GitHub's own actions."""
    call = hosted.github.call
    if not call("actions.get_github_actions_permissions_repository")["enabled"]:
        repair = partial(call, "actions.set_github_actions_permissions_repository", enabled=True)
        yield error("Actions is switched off", f"Allow it {_WHERE}.", repair)
    allowed = call("actions.get_github_actions_permissions_repository").get("allowed_actions")
    if allowed == "local_only" or (
        allowed == "selected"
        and not call("actions.get_allowed_actions_repository").get("github_owned_allowed")
    ):
        what = "the workflows may not use GitHub's own actions"
        yield error(what, f"Allow them {_WHERE}.", partial(_allow_own_actions, hosted.github))


def check_token(hosted: HostedBoard) -> Findings:
    """Find a workflow token that may do more than it should, or less than the bot needs."""
    call = hosted.github.call
    rights = call("actions.get_github_actions_default_workflow_permissions_repository")
    if rights["default_workflow_permissions"] != "read":
        # This is not repaired, as it could break workflows that are not ours.
        what = "a workflow that asks for no permissions may write to the repository"
        yield warning(what, f"sealboard's need no such default: set it to read {_WHERE}.")
    judged = any(benchmark.settings.judging for benchmark in hosted.board.benchmarks(Report()))
    if not rights["can_approve_pull_request_reviews"]:
        allow = "actions.set_github_actions_default_workflow_permissions_repository"
        finding, what = (error, "judged references") if judged else (warning, "the form's runs")
        yield finding(
            f"the bot may not open the pull requests that bring {what} to main",
            f"Allow GitHub Actions to create pull requests {_WHERE}.",
            partial(call, allow, **{**rights, "can_approve_pull_request_reviews": True}),
        )


def check_approvals(hosted: HostedBoard) -> Findings:
    """Find a policy under which a newcomer's pull request does not wake the bot."""
    if hosted.repository["private"]:
        return
    call, setting = hosted.github.call, "fork_pr_contributor_approval_permissions_repository"
    if call(f"actions.get_{setting}")["approval_policy"] != _FEWEST_APPROVALS:
        yield warning(
            "a newcomer's Check waits for approval, so the bot may take hours to answer",
            f"Require approval only of accounts that are new to GitHub, {_WHERE}.",
            partial(call, f"actions.set_{setting}", approval_policy=_FEWEST_APPROVALS),
        )


def check_pages(hosted: HostedBoard) -> Findings:
    """Find Pages that would not take the site, or that serves it where the board does not say."""
    github, remedy = hosted.github, "Under Settings, Pages, set the source to GitHub Actions."
    if not (pages := github.find("repos.get_pages")):
        repair = partial(github.call, "repos.create_pages_site", build_type="workflow")
        yield error("GitHub Pages is off", remedy, repair)
        return
    if pages.get("build_type") != "workflow":
        update = "repos.update_information_about_pages_site"
        repair = partial(github.call, update, build_type="workflow")
        yield error("GitHub Pages serves a branch, and not the built site", remedy, repair)
    served, said = pages.get("html_url", ""), hosted.board.settings.address
    if served and said and _place(served) != _place(said):
        what = "the site's links give another address than the one that Pages serves"
        yield warning(what, f"Set `url: {served}`.", file=BOARD_FILE)


def check_workflows(hosted: HostedBoard) -> Findings:
    """Find workflows that GitHub lacks, or does not run. It can be slow to list a new one."""
    github = hosted.github
    listed = {w["path"]: w for w in github.pages("actions.list_repo_workflows", "workflows")}
    for name, path in WORKFLOWS.items():
        state = listed.get(path, {}).get("state", "active")
        remedy, kind = f"Run `gh workflow enable {name}`.", workflow_finding(path)
        if path not in hosted.workflows:
            yield kind("GitHub does not have this workflow", "Commit and push it.", file=path)
        elif state == "disabled_manually":
            yield warning(f"somebody has switched {name} off", remedy)
        elif state.startswith("disabled"):
            why = "after 60 quiet days" if state == "disabled_inactivity" else "as this is a fork"
            enable = partial(github.call, "actions.enable_workflow", workflow_id=listed[path]["id"])
            yield kind(f"GitHub has switched {name} off, {why}", remedy, enable)


def _allow_own_actions(github: GitHub) -> None:
    selected: Json = {"enabled": True, "allowed_actions": "selected"}
    github.call("actions.set_github_actions_permissions_repository", **selected)
    others = github.call("actions.get_allowed_actions_repository")
    github.call("actions.set_allowed_actions_repository", **others | {"github_owned_allowed": True})


def _place(url: str) -> str:
    return url.lower().partition("://")[2].rstrip("/")
