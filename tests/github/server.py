"""A stand-in for GitHub on the loopback interface: the REST API, and git over HTTP.

Any module can add an endpoint. Name it as the OpenAPI description does, with `...` after a
parameter that may hold slashes:

    @route("GET /repos/{owner}/{repo}/pages", needs="pages:read")
    def get_pages(call):
        return call.repository.settings["pages"]    # or (status, body), or raise Refusal

`needs` is what a workflow's token must have. `role` is what a person must be.
"""

import gzip
import json
import re
import threading
import traceback
from base64 import b64decode
from dataclasses import dataclass, field
from datetime import timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.github import description
from tests.github.world import ROLES, Refusal, Repository, Token, World

ROUTES = []
API = "/api/v3"
_GIT = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(?:info/refs|git-(\w+-pack))")
_CAPABILITIES = {}  # All that git's version 2 says at first, which is the same for any repository.
_CONTENT_LIMITS = {timedelta(minutes=1): 80, timedelta(hours=1): 500}

# The reason and the message with which GitHub refuses a push, as its users have reported them.
PUSH_REFUSALS = {
    "large file": (
        "pre-receive hook declined",
        "error: File quiz/large.zip is 101.00 MB; this exceeds GitHub's file size limit of "
        "100.00 MB\nerror: GH001: Large files detected. You may want to try Git Large File "
        "Storage - https://git-lfs.github.com.\n",
    ),
    "protected branch": (
        "protected branch hook declined",
        "error: GH006: Protected branch update failed for {ref}.\n\n"
        "- Changes must be made through a pull request.\n",
    ),
    "ruleset": (
        "push declined due to repository rule violations",
        "error: GH013: Repository rule violations found for {ref}.\n\n"
        "- Commits must have verified signatures.\n",
    ),
    "secret": (
        "push declined due to repository rule violations",
        "error: GH013: Repository rule violations found for {ref}.\n\n"
        "- GITHUB PUSH PROTECTION\n  —————————————————————————————————————————\n"
        "    Resolve the following violations before pushing again\n\n"
        "    - Push cannot contain secrets\n",
    ),
}


def route(name, *, needs=None, role="read"):
    """Add an endpoint. A later one replaces an earlier one of the same name."""
    pattern = re.sub(
        r"\{(\w+)\}", r"(?P<\1>[^/]+)", re.sub(r"\{(\w+)\.\.\.\}", r"(?P<\1>.+)", name)
    )

    def add(answer):
        ROUTES.insert(0, (name, re.compile(pattern), needs, role, answer))
        return answer

    return add


@dataclass
class Call:
    """One request, as an endpoint sees it."""

    github: "StandIn"
    token: Token | None
    repository: Repository | None
    path: dict
    query: dict
    body: dict
    headers: dict = field(default_factory=dict)

    @property
    def user(self):
        if not self.token:
            raise Refusal(401, "Requires authentication")
        return self.token.user

    def page(self, items):
        """Return the page that was asked for, and say whether another follows."""
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        if len(items) > size * number:
            self.headers["Link"] = f'<?{urlencode(self.query | {"page": number + 1})}>; rel="next"'
        return items[size * (number - 1) : size * number]


class StandIn(World):
    """The world, and a record of its traffic.

    `calls` names each API request and push. `before` and `after` hold functions that get that
    name: they can change the world at that moment, or raise a Refusal. `fetches` has the ids that
    each of git's fetches asked for.
    """

    def __init__(self, folder, url):
        super().__init__(folder)
        self.url = url
        self.calls, self.before, self.after = [], [], []
        self.faults, self.limited, self.fetches = [], [], []

    def environment(self, token):
        """Return the variables that point sealboard, git and gh's users at this stand-in."""
        return {"GITHUB_SERVER_URL": self.url, "GITHUB_API_URL": self.url + API, "GH_TOKEN": token}

    def answer(self, verb, target, headers, data):
        """Return the status, headers and bytes of a reply."""
        url, sent = urlsplit(target), {}
        query = dict(parse_qsl(url.query))
        try:
            token = self._token(headers.get("Authorization"))
            if match := _GIT.fullmatch(url.path):
                return self._git(match, query, token, headers, data)
            status, body = self._api(verb, url.path.removeprefix(API), query, token, data, sent)
        except Refusal as refusal:
            status, body = refusal.status, {"message": refusal.message, "documentation_url": ""}
            sent |= refusal.headers
        except Exception:
            self.faults.append(traceback.format_exc())
            status, body = 500, None
        encoded = b"" if body is None else json.dumps(body).encode()
        return status, sent | {"Content-Type": "application/json"}, encoded

    def _api(self, verb, path, query, token, data, sent):
        routes = ((found, found[1].fullmatch(f"{verb} {path}")) for found in ROUTES)
        found, match = next((pair for pair in routes if pair[1]), (None, None))
        assert found, f"the stand-in has no route for {verb} {path}"
        name, _, needs, role, answer = found
        parts = {key: unquote(value) for key, value in match.groupdict().items()}
        body = json.loads(data or "{}")
        self.faults += [f"{name}: {f}" for f in description.request_faults(name, query, body)]
        self._begin(name)
        if self.sunset:
            if self.now >= self.sunset:
                raise Refusal(410, "Gone")
            sent["Sunset"] = format_datetime(self.sunset, usegmt=True)
        self._count(token, verb, sent)
        repository = None
        if "repo" in parts:
            repository = self._open(f"{parts['owner']}/{parts['repo']}", token, needs, role)
        reply = answer(Call(self, token, repository, parts, query, body, sent))
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        faults = description.reply_faults(name, status, body)
        self.faults += [f"reply to {name}: {fault}" for fault in faults if not _is_known(fault)]
        self._end(name)
        return status, body

    def _git(self, match, query, token, headers, data):
        service = match[2] or query["service"].removeprefix("git-")
        pushing = service == "receive-pack"
        if pushing and not token:
            raise Refusal(401, "Requires authentication", {"WWW-Authenticate": "Basic"})
        needs, role = ("contents:write", "write") if pushing else (None, "read")
        repository = self._open(match[1], token, needs, role)
        version = {"GIT_PROTOCOL": headers.get("Git-Protocol", "")}
        command = [service, "--stateless-rpc", repository.folder]
        if not match[2]:
            title = f"# service=git-{service}\n".encode()
            modern = "version=2" in version["GIT_PROTOCOL"] and not pushing
            body = _CAPABILITIES.get(service) if modern else None
            body = body or repository.git(*command, "--advertise-refs", env=version)
            if modern:
                _CAPABILITIES[service] = body
            else:
                body = b"%04x%s0000" % (len(title) + 4, title) + body
            return 200, {"Content-Type": f"application/x-git-{service}-advertisement"}, body
        branch = re.search(rb" refs/heads/([^\0]+)\0", data) if pushing else None
        if branch:
            self._begin(f"PUSH {branch[1].decode()}")
            if kind := repository.refused_pushes.get(branch[1].decode()):
                reply = _refuse_push(f"refs/heads/{branch[1].decode()}", *PUSH_REFUSALS[kind])
                return 200, {"Content-Type": "application/x-git-receive-pack-result"}, reply
        if not pushing and b"command=fetch" in data:
            self.fetches.append(re.findall(r"want (\w{40})", data.decode()))
        body = repository.git(*command, data=data, env=version, check=False) or b""
        if branch:
            self.notice_pushes()
            self._end(f"PUSH {branch[1].decode()}")
        return 200, {"Content-Type": f"application/x-git-{service}-result"}, body

    def _begin(self, name):
        self.calls.append(name)
        for hook in list(self.before):
            hook(name)

    def _end(self, name):
        for hook in list(self.after):
            hook(name)

    def _token(self, header):
        if not header:
            return None
        scheme, _, text = header.partition(" ")
        if scheme.lower() == "basic":
            text = b64decode(text).decode().partition(":")[2]
        if text not in self.tokens:
            raise Refusal(401, "Bad credentials")
        return self.tokens[text]

    def _open(self, full_name, token, needs, role):
        """Return a repository, if the token may do this there."""
        if not (repository := self.find_repository(full_name)):
            raise Refusal(404, "Not Found")
        if token and token.permissions is not None:
            scope, _, level = (needs or "metadata:read").partition(":")
            held = token.permissions if token.repository is repository else {}
            if needs and needs != "contents:read" and held.get(scope) not in (level, "write"):
                wanted = {"X-Accepted-GitHub-Permissions": f"{scope}={level}"}
                raise Refusal(403, "Resource not accessible by integration", wanted)
        elif ROLES.index(repository.roles.get(token and token.user, "read")) < ROLES.index(role):
            raise Refusal(403, f"Must have {role} access to the repository")
        return repository

    def _count(self, token, verb, sent):
        """Hold a token to its hourly allowance, and to the limits on creating content."""
        if not token:
            return
        if not token.reset or self.now >= token.reset:
            token.used, token.reset = 0, self.now + timedelta(hours=1)
        spent = token.used >= token.hourly
        token.used += not spent
        sent["X-RateLimit-Limit"] = token.hourly
        sent["X-RateLimit-Remaining"] = token.hourly - token.used
        sent["X-RateLimit-Reset"] = int(token.reset.timestamp())
        if spent:
            self.limited.append("hourly")
            raise Refusal(403, "API rate limit exceeded")
        if verb == "GET":
            return
        for span, most in _CONTENT_LIMITS.items():
            recent = [when for when in token.writes if when > self.now - span]
            if len(recent) >= most:
                self.limited.append("content")
                wait = {"Retry-After": int((recent[0] + span - self.now).total_seconds()) + 1}
                raise Refusal(403, "You have exceeded a secondary rate limit", wait)
        token.writes.append(self.now)


def _refuse_push(ref, reason, message):
    """Return git's report that a ref was not updated, after a message on the side band."""

    def packet(data):
        return b"%04x%s" % (len(data) + 4, data)

    report = packet(b"unpack ok\n") + packet(f"ng {ref} {reason}\n".encode()) + b"0000"
    return packet(b"\2" + message.format(ref=ref).encode()) + packet(b"\1" + report) + b"0000"


def _is_known(fault):
    """GitHub sends null for a deleted fork or author, and two statuses that it does not list."""
    return re.search(r"\.(head\.repo|user): None is not|'(not_found|unknown_status)' is not", fault)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Connections are kept, as GitHub keeps them.
    disable_nagle_algorithm = True

    def reply(self):
        data = self._body()
        with self.server.lock:
            status, headers, body = self.server.github.answer(
                self.command, self.path, self.headers, data
            )
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = reply

    def _body(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(data) if self.headers.get("Content-Encoding") == "gzip" else data

    def date_time_string(self, timestamp=None):
        return format_datetime(self.server.github.now, usegmt=True)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves whichever StandIn was last made with `start_afresh`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def start_afresh(self, folder):
        self.github = StandIn(folder, f"http://127.0.0.1:{self.server_port}")
        return self.github

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
