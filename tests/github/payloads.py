"""The stand-in's objects in the shapes that GitHub sends."""

_USER_LINKS = (
    "avatar events followers following gists html organizations received_events repos starred "
    "subscriptions"
)
_REPOSITORY_LINKS = (
    "archive assignees blobs branches collaborators comments commits compare contents "
    "contributors deployments downloads events forks git git_commits git_refs git_tags hooks "
    "issue_comment issue_events issues keys labels languages merges milestones notifications "
    "pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees"
)
_REPOSITORY_COUNTS = (
    "forks forks_count network_count open_issues open_issues_count size stargazers_count "
    "subscribers_count watchers watchers_count"
)
_REPOSITORY_FLAGS = (
    "archived disabled has_discussions has_downloads has_issues has_pages has_projects has_wiki "
    "private"
)
_PULL_LINKS = "comments commits diff issue patch review_comment review_comments statuses"
_PULL_RELATIONS = "comments commits html issue review_comment review_comments self statuses"
_LONG_AGO = "2020-01-01T00:00:00Z"


def time(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def node(id, links=""):
    """Return the id and the addresses that nearly every object has. Nothing follows these."""
    addresses = {f"{name}_url": f"about:{name}" for name in links.split()}
    return {"id": id, "node_id": f"N{id}", "url": "about:self", **addresses}


def user(account):
    return account and {
        **node(account.id, _USER_LINKS),
        "login": account.login,
        "type": account.type,
        "gravatar_id": "",
        "site_admin": False,
    }


def profile(account):
    return {
        **user(account),
        **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
        **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0),
        **dict.fromkeys(["created_at", "updated_at"], _LONG_AGO),
    }


def repository(found):
    return found and {
        **node(found.id, _REPOSITORY_LINKS),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["created_at", "pushed_at", "updated_at"], _LONG_AGO),
        "name": found.name,
        "full_name": found.full_name,
        "owner": user(found.owner),
        "fork": found.parent is not None,
        "default_branch": found.default_branch,
        "html_url": found.url.removesuffix(".git"),
        "clone_url": found.url,
        **({"parent": repository(found.parent)} if found.parent else {}),
    }


def pull(found):
    return {
        **node(found.number, _PULL_LINKS),
        **dict.fromkeys(["assignee", "auto_merge", "mergeable", "merged_by", "milestone"]),
        **dict.fromkeys(["additions", "changed_files", "comments", "commits", "deletions"], 0),
        "_links": {name: {"href": "about:link"} for name in _PULL_RELATIONS.split()},
        "html_url": f"{found.repository.url.removesuffix('.git')}/pull/{found.number}",
        "number": found.number,
        "state": "closed" if found.closed else "open",
        "title": found.title,
        "body": found.body,
        "user": user(found.user),
        "draft": found.draft,
        "head": _end(found.source, found.branch, found.head),
        "base": _end(found.repository, found.base, found.base_commit),
        "created_at": time(found.created),
        "updated_at": time(found.updated),
        "closed_at": time(found.closed),
        "merged_at": time(found.merge_commit and found.closed),
        "merged": bool(found.merge_commit),
        "mergeable_state": "unknown",
        "author_association": _association(found.user, found.repository),
        "labels": [],
        "locked": False,
        "maintainer_can_modify": False,
        "review_comments": 0,
    }


def _association(account, where):
    if account in where.roles:
        return "OWNER" if account is where.owner else "COLLABORATOR"
    merged = any(pull.user is account and pull.merge_commit for pull in where.pulls)
    return "CONTRIBUTOR" if merged else "NONE"


def _end(found, branch, commit):
    owner = found and found.owner
    label = f"{owner.login if owner else 'unknown'}:{branch}"
    return {
        "label": label,
        "ref": branch,
        "sha": commit,
        "repo": repository(found),
        "user": user(owner),
    }


def comment(found):
    where = found.pull.repository
    return {
        **node(found.id, "html"),
        "issue_url": f"{where.world.url}/api/v3/repos/{where.full_name}/issues/{found.pull.number}",
        "user": user(found.user),
        "author_association": _association(found.user, where),
        "body": found.body,
        "created_at": time(found.created),
        "updated_at": time(found.updated),
    }


def workflow_run(id, found, head, created):
    return {
        **node(id, "artifacts cancel check_suite html jobs logs rerun workflow"),
        **dict.fromkeys(["created_at", "updated_at"], time(created)),
        **dict.fromkeys(["repository", "head_repository"], repository(found.repository)),
        "head_branch": found.branch,
        "head_sha": head,
        "head_commit": None,
        "event": "pull_request",
        "status": "completed",
        "conclusion": "action_required",
        "display_title": found.title,
        "path": ".github/workflows/check.yml",
        "run_number": id,
        "workflow_id": 1,
        "pull_requests": [],
    }


def event(id, found, name, commit):
    return {
        **node(id, "commit"),
        **dict.fromkeys(["lock_reason", "performed_via_github_app"]),
        "actor": user(found.repository.owner),
        "event": name,
        "commit_id": commit,
        "created_at": time(found.closed),
    }


def ref(name, commit):
    target = {"type": "commit", "sha": commit, "url": "about:commit"}
    return {"ref": f"refs/{name}", "node_id": "N", "url": "about:self", "object": target}


def commit(sha, tree, parents, message):
    person = {"name": "Example", "email": "test@example.org", "date": _LONG_AGO}
    links = {"url": "about:self", "html_url": "about:html"}
    unsigned = dict.fromkeys(["signature", "payload", "verified_at"])
    return {
        **links,
        "sha": sha,
        "node_id": "N",
        "author": person,
        "committer": person,
        "message": message,
        "tree": {"sha": tree, "url": "about:tree"},
        "parents": [{"sha": parent, **links} for parent in parents],
        "verification": {"verified": False, "reason": "unsigned", **unsigned},
    }
