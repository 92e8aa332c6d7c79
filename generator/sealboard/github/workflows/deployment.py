"""Putting a built site on GitHub Pages, and seeing that it is served.

Pages names a deployment after a commit. It refuses any other name, and for one that it has served
it can report success but change nothing. So each deployment takes a commit that none has had.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx2

from sealboard.board.records import RESULTS
from sealboard.errors import Problem, SealboardError, fault
from sealboard.git import Git
from sealboard.github.client import GitHub, GitHubError, Json, Unavailable
from sealboard.render.paths import MARKER

_DEPLOYING, _SPREADING = 600, 660
"""Seconds to wait for Pages, and then for its caches, which keep a file for ten minutes."""

_RETRY_PAUSES = (30, 120)
_FAILED = ("cancelled", "failed", "lost")
_UNUSED = ("", "not_found", "unknown_status")
_TURNED_AWAY = (401, 403, 429)


class _DeploymentError(SealboardError):
    """A failure that another deployment may not meet."""


@dataclass(frozen=True)
class Deployed:
    """Where the site is. One that is private, or behind a CDN that bars runners, is not `seen`."""

    url: str
    new: bool
    seen: bool


def deploy(github: GitHub, root: Path, site: Path, artifact: int) -> Deployed:
    """Deploy the artifact that holds `site`, unless that is live already. Try up to three times."""
    digest = json.loads((site / MARKER).read_bytes())["digest"]
    pages = github.find("repos.get_pages")
    if not pages or pages.get("build_type") != "workflow":
        what = "GitHub Pages is not set to take the site from a workflow"
        raise fault(what, "Run `sealboard doctor --fix`.")
    url, public = pages["html_url"], pages["public"]
    if public and _is_live(url, digest, "before"):
        return Deployed(url, new=False, seen=True)
    pauses = iter(_RETRY_PAUSES)
    failure: SealboardError | None = None
    for commit in _commits(github, root):
        try:
            deployment = _create(github, commit, artifact)
        except GitHubError as error:
            if isinstance(error, Unavailable) or error.status == 403:
                raise
            failure = failure or error
            continue
        try:
            _await_success(github, deployment)
            return Deployed(url, new=True, seen=public and _await_live(github, url, digest))
        except _DeploymentError as error:
            failure = error
        if not (pause := next(pauses, 0)):
            break
        github.wait(pause)
    assert failure  # There is always a commit to try.
    raise failure


def _is_live(url: str, digest: str, tag: object) -> bool | None:
    """Return whether a build is served, or None if we may not ask. A new `tag` passes caches."""
    try:
        address, query = f"{url.rstrip('/')}/{MARKER}", {"at": f"{digest}-{tag}"}
        reply = httpx2.get(address, params=query, follow_redirects=True, timeout=30)
        return None if reply.status_code in _TURNED_AWAY else reply.json()["digest"] == digest
    except (httpx2.HTTPError, ValueError, KeyError, TypeError):
        return False


def _commits(github: GitHub, root: Path) -> Iterator[str]:
    """Yield commits that no deployment has had, and in any case main's, as GitHub's action uses."""
    main = Git(root).run("rev-parse", "HEAD")
    newest, *older = Git(root / RESULTS).run("rev-list", "--max-count=10", "HEAD").split()
    tried = set()
    for commit in (newest, main, *older):
        if not _is_used(github, commit):
            tried.add(commit)
            yield commit
    if main not in tried:
        yield main


def _is_used(github: GitHub, commit: str) -> bool:
    try:
        return _status(github, commit) not in _UNUSED
    except GitHubError:  # Asking about a deployment that never was is not documented.
        return False


def _create(github: GitHub, commit: str, artifact: int) -> str:
    """Start a deployment, and return its id."""
    request: Json = {"artifact_id": artifact, "pages_build_version": commit}
    return str(
        github.call("repos.create_pages_deployment", oidc_token=_identity(), **request)["id"]
    )


def _identity() -> str:
    """Return the token by which GitHub vouches for this job."""
    address, secret = (os.environ.get(f"ACTIONS_ID_TOKEN_REQUEST_{n}") for n in ("URL", "TOKEN"))
    if not (address and secret):
        what = "only a workflow with the permission `id-token: write` can deploy"
        raise fault(what, "Run the workflow Publish.")
    try:
        reply = httpx2.get(address, headers={"Authorization": f"Bearer {secret}"}, timeout=60)
        return str(reply.raise_for_status().json()["value"])
    except (httpx2.HTTPError, ValueError, KeyError):
        raise fault("GitHub gave this job no identity token", "Run Publish again.") from None


def _status(github: GitHub, deployment: str) -> str:
    found = github.find("repos.get_pages_deployment", pages_deployment_id=deployment)
    return str((found or {}).get("status") or "")


def _await_success(github: GitHub, deployment: str) -> None:
    for _ in _looks(github, _DEPLOYING):
        if (status := _status(github, deployment)) == "succeed":
            return
        what = f"Pages ended the deployment with the status {status}"
        if status == "deployment_content_failed":
            raise fault(what, "See that the site is under 1 GB, then run Publish again.")
        if status.endswith(_FAILED):
            raise _DeploymentError(Problem(what, "When GitHub is well, run Publish again."))
    # One that is left in progress would block the next.
    github.find("repos.cancel_pages_deployment", pages_deployment_id=deployment)
    what = "Pages did not deploy the site within ten minutes"
    raise _DeploymentError(Problem(what, "Run Publish again."))


def _await_live(github: GitHub, url: str, digest: str) -> bool:
    """Wait until a build is served. Return False if the site turns us away."""
    for waited in _looks(github, _SPREADING):
        if (live := _is_live(url, digest, waited)) is not False:
            return bool(live)
    what = f"Pages reported success, but {url} does not serve this build"
    remedy = "Check any custom domain under Settings, Pages. Then push any commit to main."
    raise _DeploymentError(Problem(what, remedy))


def _looks(github: GitHub, seconds: int) -> Iterator[int]:
    """Yield the seconds that have passed, ever less often, to spare the token's requests."""
    waited = 0
    while waited <= seconds:
        yield waited
        github.wait(pause := min(5 + waited // 2, 60))
        waited += pause
