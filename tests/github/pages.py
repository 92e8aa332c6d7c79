"""GitHub Pages for the stand-in, with the trap that is reported of the real one."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.github.routes import REPO, found
from tests.github.server import route
from tests.github.world import Refusal

IDENTITY, PASS = "example-identity-token", "example-request-token"


class Host(ThreadingHTTPServer):
    """Serves the site that was last deployed, and a job's identity token.

    A new deployment goes through `progress`, but the next `failures` fail. `stale` is how many
    requests still get no site. `unused` is the status of a commit that was never deployed, if
    not a 404. `refused` gives a refused commit's HTTP status. A `guarded` site answers 403.
    """

    def __init__(self, repository, artifacts):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.artifacts, self.site = artifacts, None
        self.deployments, self.progress, self.stale, self.refused = {}, ["succeed"], 0, {}
        self.failures, self.unused, self.guarded = 0, None, False
        artifacts.mkdir()
        repository.settings["host"] = self
        repository.settings["pages"] = {"build_type": "workflow", "html_url": self.url}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @property
    def environment(self):
        names = (f"ACTIONS_ID_TOKEN_REQUEST_{name}" for name in ("URL", "TOKEN"))
        return dict(zip(names, (f"{self.url}identity", PASS), strict=True))

    def read(self, path):
        return json.loads((self.site / path).read_bytes())

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, path = self.server, urlsplit(self.path).path[1:]
        site, host.stale = None if host.stale else host.site, max(host.stale - 1, 0)
        if path == "identity" and self.headers["Authorization"] == f"Bearer {PASS}":
            status, body = 200, json.dumps({"value": IDENTITY}).encode()
        elif host.guarded:
            status, body = 403, b"<h1>Are you a robot?</h1>"
        elif site and (site / path).is_file():
            status, body = 200, (site / path).read_bytes()
        else:
            status, body = 404, b"<h1>There is no site here</h1>"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _payload(repository):
    address = f"https://{repository.owner.login}.github.io/{repository.name}/"
    usual = {"url": "about:self", "status": None, "cname": None, "custom_404": False}
    return usual | {"public": True, "html_url": address} | found(repository.settings.get("pages"))


@route(f"GET {REPO}/pages", needs="pages:read")
def get_pages(call):
    return _payload(call.repository)


@route(f"POST {REPO}/pages", needs="administration:write", role="admin")
def create_pages(call):
    if "pages" in call.repository.settings:
        raise Refusal(409, "GitHub Pages is already enabled.")
    call.repository.settings["pages"] = call.body
    return 201, _payload(call.repository)


@route(f"PUT {REPO}/pages", needs="administration:write", role="admin")
def update_pages(call):
    call.repository.settings["pages"] |= call.body
    return 204, None


@route(f"POST {REPO}/pages/deployments", needs="pages:write", role="write")
def create_deployment(call):
    host, version = call.repository.settings["host"], call.body["pages_build_version"]
    if call.body["oidc_token"] != IDENTITY:
        raise Refusal(400, "Invalid actions OIDC token")
    if version in host.refused or not call.repository.git(
        "cat-file", "commit", version, check=False
    ):
        raise Refusal(host.refused.get(version, 404), "Refused")
    if host.failures:
        host.failures -= 1
        host.deployments[version] = ["deployment_failed"]
    elif version not in host.deployments:  # A version that it knows succeeds, and changes nothing.
        host.deployments[version] = list(host.progress)
        if host.progress[-1] == "succeed":
            host.site = host.artifacts / str(call.body["artifact_id"])
    return {"id": version, "status_url": "about:status", "page_url": host.url}


def _statuses(call):
    host = call.repository.settings["host"]
    return found(host.deployments.get(call.path["pages_deployment_id"], host.unused))


@route(f"GET {REPO}/pages/deployments/{{pages_deployment_id}}", needs="pages:read")
def get_deployment(call):
    statuses = _statuses(call)
    return {"status": statuses.pop(0) if len(statuses) > 1 else statuses[0]}


@route(f"POST {REPO}/pages/deployments/{{pages_deployment_id}}/cancel", needs="pages:write")
def cancel_deployment(call):
    _statuses(call)[:] = ["deployment_cancelled"]
    return 204, None
