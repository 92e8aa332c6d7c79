"""Sending files as a pull request. After any failure it is safe to send them again."""

import re
import tempfile
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sealboard.errors import fault
from sealboard.github.client import GitHub, GitHubError, Json
from sealboard.github.pulls import pull_of_branch
from sealboard.github.remote import Remote
from sealboard.reading.source import MIB

API_BYTES = 20 * MIB
"""Larger files go by git, as the API refuses requests well below its limit on blobs."""

_FORK_SECONDS = 300
_NEWCOMERS = ("NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR")
_WAKE = "/score\n\nSent by `sealboard submit`, as a newcomer's pull request may not wake the bot."


@dataclass(frozen=True)
class Sent:
    """A pull request, whether it was opened just now, and its last commit."""

    number: int
    url: str
    new: bool
    commit: str


def send_files(
    main: Remote, files: Mapping[str, bytes | None], *, branch: str, title: str, body: str = ""
) -> Sent | None:
    """Open or update the pull request of a branch, as one commit on main. None deletes a file.

    Return None if main is like that already.
    """
    github, branch = main.github, _legal(branch)
    target = main.repository if _may_push(main) else _fork(github)
    at = target["full_name"]
    blobs = {data: _upload(github, at, data) for data in dict.fromkeys(files.values())}
    entries = [
        {"path": path, "mode": "100644", "type": "blob", "sha": blobs[data]}
        for path, data in files.items()
    ]
    commit = _even_if_outdated(github, target, lambda: _commit(main, at, branch, entries, title))
    if not commit:
        return None
    owner = at.partition("/")[0]
    known = pull_of_branch(github, owner, branch)
    if known and known["title"] != title:
        github.call("pulls.update", pull_number=known["number"], title=title, body=body)
    head = f"{owner}:{branch}"
    pull = known or github.call("pulls.create", title=title, body=body, head=head, base=main.branch)
    # GitHub can hold a newcomer's workflows until a maintainer approves them, but not a comment's.
    if at != github.repository and pull.get("author_association") in _NEWCOMERS:
        with suppress(GitHubError):  # The schedule wakes the bot in any case.
            github.call("issues.create_comment", issue_number=pull["number"], body=_WAKE)
    return Sent(pull["number"], pull["html_url"], new=not known, commit=commit)


def find_pull(main: Remote, login: str, branch: str) -> Sent | None:
    """Return the open pull request that `send_files` made for an account, if there is one."""
    owner = main.github.repository.partition("/")[0] if _may_push(main) else login
    pull = pull_of_branch(main.github, owner, _legal(branch))
    return (
        Sent(pull["number"], pull["html_url"], new=False, commit=pull["head"]["sha"])
        if pull
        else None
    )


def _legal(branch: str) -> str:
    """Return a branch's name without the dots that git refuses."""
    return re.sub(r"\.(?=\.|lock(/|$))", "+", branch)


def _may_push(main: Remote) -> bool:
    return bool((main.repository.get("permissions") or {}).get("push"))


def _fork(github: GitHub) -> Json:
    """Return the account's fork once it is ready. Asking for one that exists returns that one."""
    try:
        fork: Json = github.call("repos.create_fork", default_branch_only=True, repeatable=True)
    except GitHubError as error:
        if error.status != 403:
            raise
        raise fault(
            f"GitHub would not fork {github.repository}: {error.message}",
            "Use the token of `gh auth login`, or a classic one with the `repo` scope. A "
            "fine-grained token, or a workflow's, cannot send to somebody else's repository.",
        ) from None
    waited = 0
    while waited < _FORK_SECONDS:
        try:
            github.call("git.get_ref", at=fork["full_name"], ref=f"heads/{fork['default_branch']}")
        except GitHubError as error:
            if error.status not in (404, 409):
                raise
        else:
            return fork
        pause = min(1 + waited // 2, 15)
        github.wait(pause)
        waited += pause
    remedy = "Run the command again in a few minutes."
    raise fault(f"GitHub has not finished making the fork {fork['full_name']}", remedy)


def _upload(github: GitHub, at: str, data: bytes | None) -> str | None:
    if data is None:
        return None
    if len(data) > API_BYTES:
        return _push_blob(github, at, data)
    blob = {"content": b64encode(data).decode(), "encoding": "base64"}
    return str(github.call("git.create_blob", at=at, repeatable=True, **blob)["sha"])


def _push_blob(github: GitHub, at: str, data: bytes) -> str:
    """Put a file among a repository's objects, by way of a branch that is deleted at once."""
    ref = "heads/sealboard-upload"
    with tempfile.TemporaryDirectory() as folder:
        git = github.account.git(Path(folder), github.account.git_url(at))
        git.run("init", "--quiet", "--bare", "--template=")
        blob = git.run("hash-object", "-w", "--stdin", data=data)
        tree = git.run("mktree", data=f"100644 blob {blob}\tupload\n".encode())
        commit = git.run("commit-tree", "-m", "Upload a large file", tree)
        git.run("push", "--quiet", git.url, f"+{commit}:refs/{ref}")
    github.call("git.delete_ref", at=at, ref=ref)
    return blob


def _commit(main: Remote, at: str, branch: str, entries: list[Json], message: str) -> str:
    """Point a branch at one new commit on main, and return it, unless it would change nothing."""
    github = main.github
    tree = github.call("git.create_tree", at=at, base_tree=main.tree, tree=entries, repeatable=True)
    if tree["sha"] == main.tree:
        return ""
    made = {"message": message, "tree": tree["sha"], "parents": [main.commit]}
    commit = github.call("git.create_commit", at=at, repeatable=True, **made)["sha"]
    if github.find("git.get_ref", at=at, ref=f"heads/{branch}"):
        github.call("git.update_ref", at=at, ref=f"heads/{branch}", sha=commit, force=True)
    else:
        github.call("git.create_ref", at=at, ref=f"refs/heads/{branch}", sha=commit)
    return str(commit)


def _even_if_outdated(github: GitHub, target: Json, write: Callable[[], str]) -> str:
    """Write in a repository. A fork that is behind can refuse, until it is brought up to date.

    If the board's workflows have changed meanwhile, that takes the `workflow` scope as well.
    """
    at = target["full_name"]
    try:
        return write()
    except GitHubError as error:
        if at == github.repository or error.status not in (403, 404, 422):
            raise
    try:
        github.call("repos.merge_upstream", at=at, branch=target["default_branch"])
        return write()
    except GitHubError as error:
        if error.status not in (403, 404, 409, 422):
            raise
        raise fault(
            f"GitHub would not write the branch in your fork {at}: {error.message}",
            f"Press 'Sync fork' at {github.account.server}/{at}, or run `gh auth refresh --scopes "
            "repo,workflow`: a classic token needs `repo`. Then run the command again.",
        ) from None
