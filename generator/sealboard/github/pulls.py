"""Pull requests, and what GitHub alone can say about them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from sealboard.github.client import GitHub, GitHubError, Json

CONTEXT = "sealboard"
"""The name of the bot's commit status."""

_MERGE_PAUSES = (2, 4, 8, 16, 32)
_CATCHING_UP = re.compile(
    f'was modified|out of date|not mergeable|merge .*in progress|status check(?! "(?!{CONTEXT}"))',
    re.IGNORECASE,
)
"""A refusal that names somebody else's status check is left out, as that can take hours."""


@dataclass(frozen=True)
class User:
    """An account, under the login that it has now."""

    id: int
    login: str
    owner: bool = field(default=False, compare=False, repr=False)
    """Whether GitHub said that it owns the repository."""

    @classmethod
    def author_of(cls, written: Json) -> Self | None:
        """Return who wrote a pull request or a comment, or None if the account is deleted."""
        if not (user := written.get("user")) or user["login"] == "ghost":
            return None
        return cls(user["id"], user["login"], written.get("author_association") == "OWNER")


@dataclass(frozen=True)
class Pull:
    """A pull request. Its title and text are left out, as nothing depends on them."""

    number: int
    url: str
    author: User | None
    head: str
    base_branch: str
    base: str
    internal: bool
    """Whether its branch is in the board's own repository, where only maintainers write."""
    draft: bool
    open: bool
    created: datetime
    updated: datetime
    merged: bool
    merge_commit_sha: str | None
    """Only an Enterprise Server's older API gives this. `merge_commit` does without it."""

    @classmethod
    def parse(cls, pull: Json) -> Self:
        """Return the pull request in a reply."""
        source, target = pull["head"].get("repo"), pull["base"].get("repo")
        return cls(
            number=pull["number"],
            url=pull.get("html_url", ""),
            author=User.author_of(pull),
            head=pull["head"]["sha"],
            base_branch=pull["base"]["ref"],
            base=pull["base"].get("sha", ""),
            internal=bool(source and target and source["id"] == target["id"]),
            draft=pull.get("draft", False),
            open=pull["state"] == "open",
            created=datetime.fromisoformat(pull["created_at"]),
            updated=datetime.fromisoformat(pull["updated_at"]),
            merged=bool(pull.get("merged_at")),
            merge_commit_sha=pull.get("merge_commit_sha") if pull.get("merged_at") else None,
        )

    @property
    def reviewed_fields(self) -> tuple[object, ...]:
        """Return the fields that a verdict depends on. If one changes, it is reviewed again."""
        return self.head, self.base_branch, self.draft, self.open, self.author


def read_pull(github: GitHub, number: int) -> Pull:
    """Return a pull request as it is now."""
    return Pull.parse(github.call("pulls.get", pull_number=number))


def open_pulls(github: GitHub) -> list[Pull]:
    """Return the open pull requests, oldest first."""
    listed = github.pages("pulls.list", state="open", sort="created", direction="asc")
    return list({pull["number"]: Pull.parse(pull) for pull in listed}.values())


def pull_of_branch(github: GitHub, owner: str, branch: str) -> Json | None:
    """Return the open pull request from an account's branch, if there is one."""
    for pull in github.pages("pulls.list", state="open", head=f"{owner}:{branch}"):
        # A filter that is not understood is ignored, and another's pull request must not be taken.
        source = (pull["head"].get("repo") or {}).get("full_name", owner).partition("/")[0]
        if (source.lower(), pull["head"]["ref"]) == (owner.lower(), branch):
            return pull
    return None


def merged_pulls(github: GitHub, since: datetime | None) -> Iterator[Pull]:
    """Yield the merged pull requests that have changed since a time, the latest first."""
    for listed in github.pages("pulls.list", state="closed", sort="updated", direction="desc"):
        pull = Pull.parse(listed)
        if since and pull.updated < since:
            return
        if pull.merged:
            yield pull


def check_times(github: GitHub, pull: Pull) -> list[datetime]:
    """Return when GitHub started workflows for the head. It had the commit by then."""
    found = github.find("actions.list_workflow_runs_for_repo", head_sha=pull.head, per_page=100)
    runs = [run for run in found["workflow_runs"] if run["head_sha"] == pull.head] if found else []
    return [datetime.fromisoformat(run["created_at"]) for run in runs]


def merge_commit(github: GitHub, pull: Pull) -> str | None:
    """Return the commit that merged a pull request, if GitHub has recorded one yet."""
    if pull.merge_commit_sha:
        return pull.merge_commit_sha
    try:
        events = github.pages("issues.list_events", issue_number=pull.number)
        return next((event["commit_id"] for event in events if event["event"] == "merged"), None)
    except GitHubError as error:
        if error.status != 404:
            raise
    return None


def merge(
    github: GitHub, pull: Pull, title: str, *, still_valid: Callable[[], bool] = lambda: True
) -> str | None:
    """Merge a pull request only if its head has not moved, and return main's new commit.

    A temporary refusal is waited out for about a minute. If `still_valid` is false after a wait,
    nothing is merged and None is returned.
    """
    for pause in _MERGE_PAUSES:
        try:
            return _merge_once(github, pull, title)
        except GitHubError as error:
            if not is_temporary(error):
                raise
        github.wait(pause)
        if not still_valid():
            return None
    return _merge_once(github, pull, title)


def is_temporary(refusal: GitHubError) -> bool:
    """Return whether GitHub refuses a merge only until it has caught up with a push or a status."""
    return refusal.status == 409 or (
        refusal.status == 405 and bool(_CATCHING_UP.search(refusal.message))
    )


def _merge_once(github: GitHub, pull: Pull, title: str) -> str:
    """Squash where that is allowed, so that the unchecked commits stay out of main."""
    request: Json = {
        "pull_number": pull.number,
        "sha": pull.head,
        "commit_title": f"{title} (#{pull.number})",
        "commit_message": f"Checked by sealboard at {pull.head}.",
    }
    try:
        return str(github.call("pulls.merge", merge_method="squash", **request)["sha"])
    except GitHubError as error:
        if error.status != 405:
            raise
        if "not allowed" in error.message:
            return str(github.call("pulls.merge", merge_method="merge", **request)["sha"])
        # A request whose reply was lost is sent again, and then finds its work done.
        if (now := read_pull(github, pull.number)).merged and (commit := merge_commit(github, now)):
            return commit
        raise


class People:
    """Who is who on GitHub. Each question is asked once."""

    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._maintainers: dict[User, bool] = {}
        self._ids: dict[str, int | None] = {}

    def is_maintainer(self, user: User | None) -> bool:
        """Return whether an account may write to the repository."""
        if user is None or user.owner:
            return user is not None
        if user not in self._maintainers:
            found = self._github.find(
                "repos.get_collaborator_permission_level", username=user.login
            )
            same = found is not None and (found.get("user") or {}).get("id", user.id) == user.id
            self._maintainers[user] = same and found["permission"] in ("admin", "write")
        return self._maintainers[user]

    def id_of(self, login: str) -> int | None:
        """Return the id of the account that has a login now, if any has."""
        if login not in self._ids:
            found = self._github.find("users.get_by_username", username=login)
            self._ids[login] = found["id"] if found else None
        return self._ids[login]
