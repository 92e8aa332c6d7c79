"""Putting a built site on GitHub Pages, and seeing that it is served.

Pages names a deployment after a commit. It refuses any other name, and for one that it has served
it reports success but changes nothing. So each deployment takes a commit that none has had.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx2

from sealboard.board.records import RESULTS
from sealboard.errors import fault
from sealboard.git import Git
from sealboard.github.client import GitHub, GitHubError, Json
from sealboard.render.paths import MARKER

_DEPLOYING, _SPREADING = 600, 660
"""Seconds to wait for Pages, and then for its caches, which keep a file for ten minutes."""

_FAILED = ("cancelled", "failed", "lost")


@dataclass(frozen=True)
class Deployed:
    """Where the site is. A private one cannot be read from a workflow, so it is not `seen`."""

    url: str
    new: bool
    seen: bool


def deploy(github: GitHub, root: Path, site: Path, artifact: int) -> Deployed:
    """Deploy the artifact that holds `site`, unless that is live already."""
    digest = json.loads((site / MARKER).read_bytes())["digest"]
    pages = github.find("repos.get_pages")
    if not pages or pages.get("build_type") != "workflow":
        what = "GitHub Pages is not set to take the site from a workflow"
        raise fault(what, "Run `sealboard doctor --fix`.")
    url, public = pages["html_url"], pages["public"]
    if public and live_digest(url, digest) == digest:
        return Deployed(url, new=False, seen=True)
    _await_success(github, _create(github, root, artifact))
    if public:
        _await_live(github, url, digest)
    return Deployed(url, new=True, seen=public)


def live_digest(url: str, tag: str) -> str | None:
    """Return the digest of the site that is served. A new `tag` gets past most caches."""
    try:
        address = f"{url.rstrip('/')}/{MARKER}"
        reply = httpx2.get(address, params={"at": tag}, follow_redirects=True, timeout=30)
        return str(reply.json()["digest"])
    except (httpx2.HTTPError, ValueError, KeyError, TypeError):
        return None


def _create(github: GitHub, root: Path, artifact: int) -> str:
    """Start a deployment, and return its id."""
    for commit in _commits(root):
        if _status(github, commit):
            continue
        request: Json = {"artifact_id": artifact, "pages_build_version": commit}
        try:
            made = github.call("repos.create_pages_deployment", oidc_token=_identity(), **request)
            return str(made["id"])
        except GitHubError as error:
            if error.status != 404:
                raise
    raise fault(
        "Pages took none of the newest commits as the name of a new deployment",
        "Push any commit to main, even an empty one.",
    )


def _commits(root: Path) -> list[str]:
    newest, *older = Git(root / RESULTS).run("rev-list", "--max-count=10", "HEAD").split()
    return [newest, Git(root).run("rev-parse", "HEAD"), *older]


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
        if status.endswith(_FAILED):
            remedy = "See that the site is under 1 GB and GitHub is well, then run Publish again."
            raise fault(f"Pages ended the deployment with the status {status}", remedy)
    # One that is left in progress would block the next.
    github.call("repos.cancel_pages_deployment", pages_deployment_id=deployment)
    raise fault("Pages did not deploy the site within ten minutes", "Run Publish again.")


def _await_live(github: GitHub, url: str, digest: str) -> None:
    if not any(live_digest(url, f"{digest}-{at}") == digest for at in _looks(github, _SPREADING)):
        raise fault(
            f"Pages reported success, but {url} does not serve this build",
            "Check any custom domain under Settings, Pages. Then run Publish again.",
        )


def _looks(github: GitHub, seconds: int) -> Iterator[int]:
    """Yield the seconds that have passed, ever less often, to spare the token's requests."""
    waited = 0
    while waited <= seconds:
        yield waited
        github.wait(pause := min(5 + waited // 2, 60))
        waited += pause
