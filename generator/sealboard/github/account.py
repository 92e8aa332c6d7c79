"""Which GitHub to talk to, about which repository, and with what token."""

import os
import re
import shutil
import subprocess
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from sealboard.errors import fault
from sealboard.git import Git, ask_git

_GITHUB = "https://github.com"
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_REPOSITORY = re.compile(r"(?:.*[:/])?([\w-]+/(?!\.+$)[\w.-]+?)(?:\.git)?/?", re.ASCII)


@dataclass(frozen=True)
class Account:
    """The addresses of a GitHub, and a token for it. An empty token is an anonymous visitor."""

    api: str
    server: str
    token: str = field(repr=False)

    @classmethod
    def from_environment(cls, *, anonymous: bool = False) -> "Account":
        """Read the addresses and find a token. With `anonymous`, it may be lacking."""
        server, api = _address("GITHUB_SERVER_URL"), _address("GITHUB_API_URL")
        # Either address implies the other, so that one GitHub's token never goes to another.
        server = server or (_server_of(api) if api else _GITHUB)
        api = api or ("https://api.github.com" if server == _GITHUB else f"{server}/api/v3")
        token = _token(urlsplit(server).netloc)
        if not (token or anonymous):
            raise fault(
                "there is no GitHub token",
                "Run `gh auth login`, or set GH_TOKEN to a token with the `repo` scope.",
            )
        if not re.fullmatch(r"[!-~]*", token):
            raise fault(
                "the GitHub token holds spaces or other characters that no token has",
                "Set GH_TOKEN or GITHUB_TOKEN to the token alone.",
            )
        return cls(api, server, token)

    @property
    def is_local(self) -> bool:
        """Return whether the API is served on this machine, as for a rehearsal."""
        return urlsplit(self.api).hostname in _LOOPBACK

    @property
    def is_enterprise_server(self) -> bool:
        """Return whether this is a GitHub that somebody else hosts, and that may be years old."""
        return self.api.endswith("/api/v3") and not self.is_local

    def git(self, folder: Path, url: str) -> Git:
        """Return git for a folder, which fetches from `url` and sends the token to this GitHub."""
        header = f"http.{self.server}/.extraHeader"
        secret = b64encode(f"x-access-token:{self.token}".encode()).decode()
        # The empty value drops any header that a workflow's checkout left behind.
        settings = [(header, ""), (header, f"Authorization: Basic {secret}")]
        return Git(folder, url, settings if self.token else [])

    def git_url(self, repository: str) -> str:
        """Return the address that git fetches from and pushes to. It never holds the token."""
        return f"{self.server}/{repository}.git"

    def board_url(self, root: Path, repository: str) -> str:
        """Return the address from which the checkout at `root` is fetched, and to which it pushes.

        A GitHub on this machine need not serve git, if the checkout's origin is a folder.
        """
        if self.is_local:
            origin = os.fsdecode(ask_git(root, "config", "--local", "remote.origin.url") or b"")
            if (origin := origin.strip()).startswith("file://"):
                return origin
            if origin and (root / origin).is_dir():
                return str((root / origin).resolve())
        return self.git_url(repository)


def repository_name(text: str) -> str:
    """Return `OWNER/NAME` from that, or from a repository's web or git address."""
    if match := _REPOSITORY.fullmatch(text.strip()):
        return match[1]
    raise fault("that is not the name of a GitHub repository", "Write it as OWNER/NAME.")


def _address(variable: str) -> str | None:
    if not (address := os.environ.get(variable, "").strip().rstrip("/")):
        return None
    parts = urlsplit(address)
    local = parts.scheme == "http" and parts.hostname in _LOOPBACK
    if not (local or (parts.scheme == "https" and parts.hostname)):
        raise fault(
            f"{variable} is not an https address",
            "Unset it to use github.com. Only 127.0.0.1 and localhost may have http, as a token "
            "is not sent to another machine unencrypted.",
        )
    return address


def _server_of(api: str) -> str:
    parts = urlsplit(api)
    return f"{parts.scheme}://{parts.netloc.removeprefix('api.')}"


def _token(host: str) -> str:
    for variable in ("GH_TOKEN", "GITHUB_TOKEN"):
        if token := os.environ.get(variable, "").strip():
            return token
    if not (gh := shutil.which("gh")):
        return ""
    try:
        done = subprocess.run(
            [gh, "auth", "token", "--hostname", host],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
