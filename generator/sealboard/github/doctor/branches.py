"""Protection of main and `results` that still lets the bot merge and push."""

from collections.abc import Iterator
from functools import partial

from sealboard.board.records import RESULTS
from sealboard.errors import Report
from sealboard.github.client import GitHub, Json
from sealboard.github.doctor.findings import Findings, HostedBoard, error, warning
from sealboard.github.pulls import CONTEXT

_WHERE = "under Settings, Rules or Branches"
_HISTORY = ("deletion", "non_fast_forward")
_ADMINS = {"actor_type": "RepositoryRole", "actor_id": 5, "bypass_mode": "always"}
_AGAINST_MERGING = {"update", "merge_queue", "required_deployments", "required_signatures"}
_AGAINST_PUSHING = {*_AGAINST_MERGING, "pull_request", "required_status_checks"}


def check_branches(hosted: HostedBoard) -> Findings:
    """Find history that could be rewritten, and rules that the bot could not pass."""
    github, main = hosted.github, hosted.main
    rules = {branch: _rules(github, branch) for branch in (main, RESULTS)}
    if unguarded := [b for b in rules if not _types(rules[b]).issuperset(_HISTORY)]:
        yield warning(
            f"the history of {' and '.join(unguarded)} could be rewritten or deleted",
            f"Block force pushes and deletion {_WHERE}.",
            partial(_put_ruleset, github, _history_ruleset()),
        )
    if CONTEXT not in _contexts(rules[main]):
        yield warning(
            f"a pull request can be merged into {main} before the bot has checked it",
            f"Require the status '{CONTEXT}' {_WHERE}, and let admins bypass that.",
            partial(_put_ruleset, github, _status_ruleset()),
        )
    against = _AGAINST_PUSHING | (set() if _exists(github, RESULTS) else {"creation"})
    for kind in sorted(_types(rules[RESULTS]) & against):
        what = f"the rule '{kind}' keeps the bot from pushing to {RESULTS}"
        yield error(what, f"Exempt that branch from it {_WHERE}.")
    for demand in _obstacles(rules[main]) if _merges(hosted) else ():
        remedy = f"Remove that {_WHERE}, or set `auto-merge: false` in each benchmark's rules."
        yield error(f"the bot cannot merge into {main}, which requires {demand}", remedy)
    if others := sorted(_contexts(rules[main]) - {CONTEXT}):
        what = f"submissions also wait for the checks {', '.join(others)}"
        yield warning(what, "See that they run on every pull request, or stop requiring them.")


def check_merging(hosted: HostedBoard) -> Findings:
    """Find a repository that allows neither way in which the bot merges."""
    ways = (hosted.repository.get(f"allow_{w}", True) for w in ("squash_merge", "merge_commit"))
    if _merges(hosted) and not any(ways):
        repair = partial(hosted.github.call, "repos.update", allow_squash_merge=True)
        yield error("only rebasing is allowed", "Allow squash merging under Settings.", repair)


def _merges(hosted: HostedBoard) -> bool:
    benchmarks = hosted.board.benchmarks(Report())
    return not benchmarks or any(b.settings.rules.auto_merge for b in benchmarks)


def _exists(github: GitHub, branch: str) -> bool:
    return github.find("git.get_ref", ref=f"heads/{branch}") is not None


def _rules(github: GitHub, branch: str) -> list[Json]:
    """Return a branch's rules, with its classic protection in the same words."""
    classic = github.find("repos.get_branch_protection", branch=branch)
    rules = github.pages("repos.get_branch_rules", branch=branch)
    return [*rules, *(_as_rules(classic) if classic else ())]


def _as_rules(protection: Json) -> Iterator[Json]:
    def enabled(name: str) -> bool:
        return bool(protection.get(name, {}).get("enabled"))

    kinds = {
        "deletion": not enabled("allow_deletions"),
        "non_fast_forward": not enabled("allow_force_pushes"),
        "required_signatures": enabled("required_signatures"),
        "update": enabled("lock_branch") or "restrictions" in protection,
    }
    yield from ({"type": kind} for kind, holds in kinds.items() if holds)
    if reviews := protection.get("required_pull_request_reviews"):
        yield {"type": "pull_request", "parameters": reviews}
    if checks := protection.get("required_status_checks"):
        yield _status_rule(checks["contexts"], strict=checks.get("strict", False))


def _types(rules: list[Json]) -> set[str]:
    return {rule["type"] for rule in rules}


def _contexts(rules: list[Json]) -> set[str]:
    lists = (rule.get("parameters", {}).get("required_status_checks", []) for rule in rules)
    return {check["context"] for checks in lists for check in checks}


def _obstacles(rules: list[Json]) -> list[str]:
    found = {f"the rule '{kind}'" for kind in _types(rules) & _AGAINST_MERGING}
    for terms in (rule.get("parameters", {}) for rule in rules):
        if terms.get("required_approving_review_count") or terms.get("require_last_push_approval"):
            found.add("a review")
        if terms.get("strict_required_status_checks_policy"):
            found.add("branches to be up to date")
        if terms.get("allowed_merge_methods") == ["rebase"]:
            found.add("rebasing")
    return sorted(found)


def _status_rule(contexts: list[str], *, strict: bool) -> Json:
    terms = {
        "required_status_checks": [{"context": context} for context in contexts],
        "strict_required_status_checks_policy": strict,
    }
    return {"type": "required_status_checks", "parameters": terms}


def _history_ruleset() -> Json:
    return {
        "name": "sealboard: keep history",
        "conditions": _on("~DEFAULT_BRANCH", f"refs/heads/{RESULTS}"),
        "rules": [{"type": kind} for kind in _HISTORY],
    }


def _status_ruleset() -> Json:
    return {
        "name": "sealboard: check before merging",
        "conditions": _on("~DEFAULT_BRANCH"),
        "rules": [_status_rule([CONTEXT], strict=False)],
        "bypass_actors": [_ADMINS],
    }


def _on(*branches: str) -> Json:
    return {"ref_name": {"include": list(branches), "exclude": []}}


def _put_ruleset(github: GitHub, ruleset: Json) -> None:
    """Make a ruleset, or put back one of ours that was changed or switched off."""
    ruleset = {**ruleset, "target": "branch", "enforcement": "active"}
    known = {found["name"]: found["id"] for found in github.pages("repos.get_repo_rulesets")}
    if id := known.get(ruleset["name"]):
        github.call("repos.update_repo_ruleset", ruleset_id=id, **ruleset)
    else:
        github.call("repos.create_repo_ruleset", **ruleset)
