"""The endpoints that `submit` and `sync` use."""

import tempfile
from base64 import b64decode, b64encode
from datetime import datetime

from tests.github import payloads
from tests.github.server import route
from tests.github.world import Refusal

REPO = "/repos/{owner}/{repo}"
WRITES = {"needs": "contents:write", "role": "write"}


def found(thing):
    if thing is None:
        raise Refusal(404, "Not Found")
    return thing


def _pull(call):
    number = int(call.path.get("pull_number") or call.path["issue_number"])
    return found(next((pull for pull in call.repository.pulls if pull.number == number), None))


def _objects(call):
    """Return the repository, unless it is a fork that is still being made."""
    if call.github.now < call.repository.ready:
        raise Refusal(409, "Git Repository is empty.")
    return call.repository


@route("GET /user")
def get_own_user(call):
    if call.user.type == "Bot":
        raise Refusal(403, "Resource not accessible by integration")
    return payloads.profile(call.user)


@route("GET /users/{username}")
def get_user(call):
    return payloads.profile(found(call.github.find_user(call.path["username"])))


@route(f"GET {REPO}")
def get_repository(call):
    role = call.repository.roles.get(call.token and call.user)
    rights = {"admin": role == "admin", "push": role in ("write", "admin"), "pull": True}
    more = call.repository.settings.get("repository", {})
    return payloads.repository(call.repository) | {"permissions": rights} | more


@route(f"POST {REPO}/forks", needs="administration:write")
def create_fork(call):
    return 202, payloads.repository(call.github.fork(call.repository, call.user))


@route(f"POST {REPO}/merge-upstream", **WRITES)
def merge_upstream(call):
    newest = call.repository.parent.head()
    if _brings_workflows(call.repository, newest):
        what = (
            "refusing to allow an OAuth App to create or update workflow without `workflow` scope"
        )
        raise Refusal(422, what)
    _objects(call).set_ref(f"heads/{call.body['branch']}", newest)
    return {"merge_type": "fast-forward"}


@route(f"GET {REPO}/collaborators/{{username}}/permission", role="write")
def get_permission(call):
    user = found(call.github.find_user(call.path["username"]))
    role = call.repository.roles.get(user, "read")
    return {
        "permission": role,
        "role_name": role,
        "user": payloads.user(user) | {"role_name": role},
    }


@route(f"GET {REPO}/pulls")
def list_pulls(call):
    state, head = call.query.get("state", "open"), call.query.get("head")
    pulls = [
        pull
        for pull in call.repository.pulls
        if state in ("all", "closed" if pull.closed else "open")
        and call.query.get("base", pull.base) == pull.base
        and (not head or (pull.source and head == f"{pull.source.owner.login}:{pull.branch}"))
    ]
    order = call.query.get("sort", "created")
    descending = call.query.get("direction", "desc" if order == "created" else "asc") == "desc"
    pulls.sort(key=lambda pull: (getattr(pull, order), pull.number), reverse=descending)
    return [payloads.pull(pull) for pull in call.page(pulls)]


@route(f"GET {REPO}/pulls/{{pull_number}}")
def get_pull(call):
    return payloads.pull(_pull(call))


@route(f"POST {REPO}/pulls", needs="pull_requests:write")
def create_pull(call):
    repository, body = call.repository, call.body
    owner, _, branch = body["head"].rpartition(":")
    network = [r for r in call.github.repositories if repository in (r, r.parent)]
    source = next((r for r in network if r.owner.login == owner), None) if owner else repository
    if not (source and source.head(branch)):
        raise Refusal(422, "Validation Failed: head is invalid")
    if any((p.source, p.branch, p.closed) == (source, branch, None) for p in repository.pulls):
        raise Refusal(422, f"A pull request already exists for {body['head']}.")
    words = {key: body[key] for key in ("title", "body", "base", "draft") if key in body}
    return 201, payloads.pull(call.github.open_pull(repository, call.user, source, branch, **words))


@route(f"PATCH {REPO}/pulls/{{pull_number}}", needs="pull_requests:write")
def update_pull(call):
    pull = _pull(call)
    if call.user is not pull.user and call.user not in call.repository.roles:
        raise Refusal(403, "Must have write access to the repository")
    pull.title, pull.body = call.body.get("title", pull.title), call.body.get("body", pull.body)
    pull.updated = call.github.now
    if call.body.get("state") == "closed":
        call.github.close(pull)
    return payloads.pull(pull)


@route(f"PUT {REPO}/pulls/{{pull_number}}/merge", **WRITES)
def merge_pull(call):
    pull, repository, method = _pull(call), call.repository, call.body.get("merge_method", "merge")
    states = {
        status["context"]: status["state"] for status in repository.statuses.get(pull.head, [])
    }
    if call.body.get("sha", pull.head) != pull.head:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    if method not in repository.merge_methods:
        raise Refusal(405, f"{method.title()} merges are not allowed on this repository.")
    for context in sorted(repository.required_statuses):
        seen = repository.status_times.get(pull.head, call.github.now) + repository.status_lag
        if states.get(context) != "success" or call.github.now < seen:
            rule = f'Required status check "{context}" is expected.'
            raise Refusal(405, f"Repository rule violations found\n\n{rule}\n\n")
    if repository.required_reviews:
        raise Refusal(405, "At least 1 approving review is required.")
    title = call.body.get("commit_title", pull.title)
    call.github.merge(pull, method, f"{title}\n\n{call.body.get('commit_message', pull.body)}")
    return {"sha": pull.merge_commit, "merged": True, "message": "Pull Request successfully merged"}


@route(f"GET {REPO}/issues/{{issue_number}}/events", needs="pull_requests:read")
def list_events(call):
    pull = _pull(call)
    events = {"referenced": pull.head, "merged": pull.merge_commit}.items()
    listed = [(name, commit) for name, commit in events if commit and pull.closed]
    return [payloads.event(id, pull, *event) for id, event in enumerate(call.page(listed))]


@route(f"GET {REPO}/issues/comments")
def list_comments(call):
    comments = list(call.repository.comments)
    if since := call.query.get("since"):
        comments = [c for c in comments if c.updated >= datetime.fromisoformat(since)]
    if order := call.query.get("sort"):
        comments.sort(key=lambda c: getattr(c, order), reverse=call.query.get("direction") != "asc")
    return [payloads.comment(comment) for comment in call.page(comments)]


@route(f"GET {REPO}/issues/{{issue_number}}/comments")
def list_comments_of_one(call):
    return [payloads.comment(comment) for comment in call.page(_pull(call).comments)]


def _comment_text(call):
    if len(call.body["body"]) > 65536:
        raise Refusal(422, "Body is too long (maximum is 65536 characters)")
    return call.body["body"]


@route(f"POST {REPO}/issues/{{issue_number}}/comments", needs="pull_requests:write")
def create_comment(call):
    return 201, payloads.comment(call.github.comment(_pull(call), call.user, _comment_text(call)))


@route(f"PATCH {REPO}/issues/comments/{{comment_id}}", needs="pull_requests:write", role="write")
def update_comment(call):
    wanted = int(call.path["comment_id"])
    comment = found(next((c for c in call.repository.comments if c.id == wanted), None))
    comment.body = _comment_text(call)
    comment.updated = comment.pull.updated = call.github.now
    return payloads.comment(comment)


@route(f"POST {REPO}/statuses/{{sha}}", needs="statuses:write", role="write")
def create_status(call):
    if len(call.body.get("description", "")) > 140:
        raise Refusal(422, "description is too long (maximum is 140 characters)")
    call.repository.statuses.setdefault(call.path["sha"], []).append(call.body)
    call.repository.status_times[call.path["sha"]] = call.github.now
    return 201, _status(call, call.body)


def _status(call, given):
    times = dict.fromkeys(["created_at", "updated_at"], payloads.time(call.github.now))
    blank = dict.fromkeys(["description", "target_url", "creator"]) | {"context": "default"}
    return payloads.node(next(call.github.ids), "avatar") | times | blank | given


@route(f"GET {REPO}/commits/{{ref}}/statuses")
def list_statuses(call):
    latest_first = call.repository.statuses.get(call.path["ref"], [])[::-1]
    return [_status(call, given) for given in call.page(latest_first)]


@route(f"GET {REPO}/actions/runs", needs="actions:read")
def list_workflow_runs(call):
    head = call.query.get("head_sha")
    runs = [run for run in reversed(call.repository.workflow_runs) if head in (None, run[2])]
    listed = [payloads.workflow_run(*run) for run in call.page(runs)]
    return {"total_count": len(runs), "workflow_runs": listed}


@route(f"GET {REPO}/git/ref/{{ref...}}")
def get_ref(call):
    return payloads.ref(call.path["ref"], found(_objects(call).ref(call.path["ref"])))


def _brings_workflows(repository, commit):
    """No token here has the `workflow` scope, which it takes to bring workflows into a fork."""
    return repository.parent and repository.text(
        "diff-tree", "--name-only", repository.head(), commit, "--", ".github/workflows"
    )


def _move(call, name):
    repository, commit = _objects(call), call.body["sha"]
    if _brings_workflows(repository, commit):
        raise Refusal(404, "Not Found")
    repository.set_ref(name, commit)
    call.github.notice_pushes()
    return payloads.ref(name, commit)


@route(f"POST {REPO}/git/refs", **WRITES)
def create_ref(call):
    name = call.body["ref"].removeprefix("refs/")
    if call.repository.ref(name):
        raise Refusal(422, "Reference already exists")
    return 201, _move(call, name)


@route(f"PATCH {REPO}/git/refs/{{ref...}}", **WRITES)
def update_ref(call):
    if not (old := call.repository.ref(call.path["ref"])):
        raise Refusal(422, "Reference does not exist")
    if (
        not call.body.get("force")
        and call.repository.text("merge-base", old, call.body["sha"]) != old
    ):
        raise Refusal(422, "Update is not a fast forward")
    return _move(call, call.path["ref"])


@route(f"DELETE {REPO}/git/refs/{{ref...}}", **WRITES)
def delete_ref(call):
    if not call.repository.ref(call.path["ref"]):
        raise Refusal(422, "Reference does not exist")
    call.repository.set_ref(call.path["ref"], None)
    return 204, None


@route(f"GET {REPO}/git/blobs/{{file_sha}}")
def get_blob(call):
    sha = call.path["file_sha"]
    data = found(_objects(call).git("cat-file", "blob", sha, check=False))
    content = {"content": b64encode(data).decode(), "encoding": "base64", "size": len(data)}
    return {"sha": sha, "url": "about:self", "node_id": "N", **content}


@route(f"POST {REPO}/git/blobs", **WRITES)
def create_blob(call):
    content = call.body["content"]
    data = b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    sha = _objects(call).text("hash-object", "-w", "--stdin", data=data)
    return 201, {"sha": sha, "url": "about:self"}


def _tree(repository, name, *options):
    entries = []
    listing = found(repository.git("ls-tree", "-z", "--long", *options, name, check=False))
    for line in listing.decode().split("\0")[:-1]:
        facts, path = line.split("\t", 1)
        mode, kind, sha, size = facts.split()
        sized = {"size": int(size)} if kind == "blob" else {}
        entries.append({"path": path, "mode": mode, "type": kind, "sha": sha, **sized})
    return {"sha": name, "tree": entries, "truncated": False}


@route(f"GET {REPO}/git/trees/{{tree_sha}}")
def get_tree(call):
    options = ("-r", "-t") if "recursive" in call.query else ()
    return _tree(_objects(call), call.path["tree_sha"], *options)


@route(f"POST {REPO}/git/trees", **WRITES)
def create_tree(call):
    repository = _objects(call)
    lines = [
        f"{entry['mode']} {entry['sha']}\t{entry['path']}\0"
        if entry["sha"]
        else f"0 {'0' * 40}\t{entry['path']}\0"
        for entry in call.body["tree"]
    ]
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        repository.git("read-tree", call.body.get("base_tree", "--empty"), env=index)
        repository.git(
            "update-index", "-z", "--index-info", data="".join(lines).encode(), env=index
        )
        if not (tree := repository.text("write-tree", env=index, check=False)):
            raise Refusal(422, "tree.sha is not a valid blob")
    return 201, _tree(repository, tree)


@route(f"GET {REPO}/git/commits/{{commit_sha}}")
def get_commit(call):
    sha = call.path["commit_sha"]
    facts = found(_objects(call).text("show", "-s", "--format=%T %P%n%B", sha, check=False))
    ids, _, message = facts.partition("\n")
    return payloads.commit(sha, ids.split()[0], ids.split()[1:], message)


@route(f"POST {REPO}/git/commits", **WRITES)
def create_commit(call):
    parts = call.body["tree"], call.body.get("parents", []), call.body["message"]
    return 201, payloads.commit(_objects(call).make_commit(*parts), *parts)
