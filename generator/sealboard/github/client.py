"""GitHub's REST API through ghapi, with paging, pacing, retries and errors that say what to do."""

from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from operator import attrgetter
from time import sleep
from typing import Any

from sealboard._version import __version__
from sealboard.errors import Problem, SealboardError
from sealboard.github.account import Account

Json = dict[str, Any]

WRITES_A_MINUTE = 70
"""GitHub allows 80 requests a minute that create content."""

PATIENCE = timedelta(minutes=3)
"""The longest wait for a rate limit to pass."""

API_VERSION = "2026-03-10"

_UPGRADE = "A maintainer must install a newer sealboard, run `sealboard upgrade` and push."
_TRIES = 4
_MINUTE = timedelta(minutes=1)
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "User-Agent": f"sealboard/{__version__}",
}


class GitHubError(SealboardError):
    """GitHub refused a request. `status` is its HTTP status and `message` its own words."""

    status: int | None = None
    message = ""


class Unavailable(GitHubError):
    """GitHub takes no request at all for now, so there is no use in trying another."""


class RateLimited(Unavailable):
    """The token's allowance is spent for longer than is worth waiting."""


class GitHub:
    """One token's view of one repository.

    An operation has ghapi's name, such as `pulls.list`. Its `owner` and `repo` are those of
    `repository`, unless `at="OWNER/NAME"` names another.
    """

    def __init__(self, account: Account, repository: str) -> None:
        self.account = account
        self.repository = repository
        self.requests = 0
        self.warnings: list[Problem] = []
        """What GitHub has announced in its replies."""
        self._time: datetime | None = None
        self._writes: deque[datetime] = deque(maxlen=WRITES_A_MINUTE)

    def now(self) -> datetime:
        """Return the time of GitHub's last reply, so that a wrong local clock decides nothing."""
        if self._time is None:
            self.call("repos.get")
        return self._clock()

    def wait(self, seconds: float) -> None:
        """Let time pass."""
        sleep(seconds)
        self._time = self._clock() + timedelta(seconds=seconds)

    def call(self, operation: str, /, *, repeatable: bool = False, **arguments: Any) -> Any:
        """Return an operation's reply.

        A POST whose reply was lost may have been carried out, so it is sent again only if it
        is `repeatable`.
        """
        return _decoded(self._operate(operation, arguments, repeatable))

    def find(self, operation: str, /, **arguments: Any) -> Any:
        """Return an operation's reply, or None if there is no such thing."""
        try:
            return self.call(operation, **arguments)
        except GitHubError as error:
            if error.status == 404:
                return None
            raise

    def pages(self, operation: str, key: str | None = None, /, **arguments: Any) -> Iterator[Json]:
        """Yield a list's items, asking for a page only when it is reached. `key` unwraps it."""
        page, more = 1, True
        while more:
            reply = self._operate(operation, {**arguments, "per_page": 100, "page": page}, True)
            yield from _decoded(reply)[key] if key else _decoded(reply)
            page, more = page + 1, "next" in reply.links

    def _clock(self) -> datetime:
        return self._time or datetime.now(UTC)

    def _operate(self, operation: str, arguments: Json, repeatable: bool) -> Any:
        endpoint = attrgetter(operation)(_api(self.account.api))
        repository = arguments.pop("at", self.repository)
        if "repo" in endpoint.route_params:
            arguments["owner"], arguments["repo"] = repository.split("/")
        return self._send(
            f"{operation} on {repository}",
            endpoint.verb.upper(),
            lambda: endpoint(**arguments, headers_=self._headers(), raw_=True),
            repeatable=repeatable,
        )

    def _headers(self) -> dict[str, str]:
        headers = dict(_HEADERS)
        if not self.account.is_enterprise_server:  # Those may know only their own default.
            headers["X-GitHub-Api-Version"] = API_VERSION
        if self.account.token:
            headers["Authorization"] = f"Bearer {self.account.token}"
        return headers

    def _send(self, what: str, verb: str, send: Callable[[], Any], *, repeatable: bool) -> Any:
        for tried in range(_TRIES):
            if verb != "GET":
                self._pace()
            reply = self._exchange(send)
            if reply is not None and reply.is_success:
                return reply
            last = tried == _TRIES - 1
            if reply is None or reply.status_code >= 500:
                if last or (verb == "POST" and not repeatable):
                    break
                self.wait(2**tried)
            elif (pause := _limit_pause(reply, self._clock(), tried)) is None:
                break
            elif last or pause > PATIENCE:
                raise _rate_limited(self._clock() + pause)
            else:
                self.wait(pause.total_seconds())
        raise _refusal(what, reply, self.account)

    def _exchange(self, send: Callable[[], Any]) -> Any:
        """Return GitHub's reply whatever its status, or None if there was none."""
        from ghapi.core import APIError
        from httpx2 import HTTPError

        self.requests += 1
        try:
            reply = send()
        except (APIError, HTTPError) as error:
            reply = getattr(error, "response", None)
        if reply is not None:
            self._time = _date(reply, "date") or self._time
            if end := _date(reply, "sunset"):
                what = f"GitHub ends the API that this sealboard uses on {end:%Y-%m-%d}"
                self.warnings = [Problem(what, _UPGRADE)]
        return reply

    def _pace(self) -> None:
        if len(self._writes) == WRITES_A_MINUTE:
            early = self._writes[0] + _MINUTE - self._clock()
            if early >= timedelta(0):
                self.wait(early.total_seconds() + 1)
        self._writes.append(self._clock())


@cache
def _api(address: str) -> Any:
    """Return ghapi's endpoints, which are slow to make. They hold no token."""
    from ghapi.core import GhApi
    from httpx2 import Client

    api = GhApi(gh_host=address, authenticate=False, sync=True)
    api.transport.retries = 0
    api.transport.client = Client(timeout=120, follow_redirects=True)  # One connection for all.
    return api


def _decoded(reply: Any) -> Any:
    try:
        return reply.json() if reply.content else None
    except ValueError:
        remedy = "Check GITHUB_API_URL, and that no proxy or sign-in page is in the way."
        raise Unavailable(Problem(f"{reply.url.host} does not answer in JSON", remedy)) from None


def _date(reply: Any, header: str) -> datetime | None:
    try:
        return parsedate_to_datetime(reply.headers.get(header, "")).replace(tzinfo=UTC)
    except ValueError:
        return None


def _limit_pause(reply: Any, now: datetime, tried: int) -> timedelta | None:
    """Return how long a rate limit asks us to wait, or None if the refusal is no rate limit."""
    if reply.status_code not in (403, 422, 429):
        return None
    if reply.headers.get("retry-after", "").isdigit():
        return timedelta(seconds=int(reply.headers["retry-after"]))
    spent = reply.status_code != 422 and reply.headers.get("x-ratelimit-remaining") == "0"
    if spent and (reset := reply.headers.get("x-ratelimit-reset", "")).isdigit():
        left = datetime.fromtimestamp(int(reset), UTC) - now
        return max(left, timedelta(0)) + timedelta(seconds=1)
    words = _message(reply).lower()
    if spent or reply.status_code == 429 or "rate limit" in words or "too quickly" in words:
        return _MINUTE * (1 << tried)
    return None


def _message(reply: Any) -> str:
    """Return GitHub's words as one line, with no final stop. Some come as paragraphs or lists."""
    try:
        body = reply.json()
        details = [
            e.get("message", "") if isinstance(e, dict) else e for e in body.get("errors", [])
        ]
        text = ": ".join(filter(None, [body.get("message", ""), *details]))
    except (ValueError, AttributeError, TypeError):
        return ""
    return ". ".join(filter(None, (line.strip(" -.:") for line in text.splitlines())))


def _rate_limited(until: datetime) -> RateLimited:
    remedy = f"Run the command again after {until:%H:%M} UTC."
    return RateLimited(Problem("GitHub's rate limit for this token is reached", remedy))


def _refusal(what: str, reply: Any, account: Account) -> GitHubError:
    again = "Then run the command again: it goes on where it stopped."
    if reply is None:
        return Unavailable(Problem(f"{account.api} does not answer", f"Check the network. {again}"))
    status, message = reply.status_code, _message(reply)
    needs = reply.headers.get("x-accepted-github-permissions")
    remedies = {
        401: "The token is wrong or has expired. Run `gh auth login`, or set GH_TOKEN anew.",
        403: f"Give the token the permission {needs}."
        if needs
        else "Use the token of `gh auth login`, or a classic one with the `repo` scope.",
        404: "Check the name, and that the token may see and change that repository.",
        410: f"GitHub may have ended the API that this sealboard uses. {_UPGRADE}",
    }
    remedy = f"Wait until GitHub is well. {again}" if status >= 500 else remedies.get(status, "")
    kind = Unavailable if status == 401 else GitHubError
    said = f": {message}" if message else ""
    error = kind(Problem(f"GitHub answered {what} with status {status}{said}", remedy))
    error.status, error.message = status, message
    return error
