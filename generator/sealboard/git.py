"""The git program. Every git process is started here, and none is given the board's key."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from sealboard.errors import Problem, SealboardError, fault

_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_WITHHELD = ("SEALBOARD_KEY", "GIT_TRACE", "GIT_CURL_VERBOSE", *_REDIRECTIONS)
"""Prefixes of the variables that git does not get. Tracing would print the token."""

_SETTINGS = (
    ("core.autocrlf", "false"),
    ("core.hooksPath", os.devnull),
    ("commit.gpgSign", "false"),
    ("credential.helper", ""),
    ("maintenance.auto", "false"),
    ("fetch.recurseSubmodules", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "120"),
    ("user.name", "github-actions[bot]"),
    ("user.email", "41898282+github-actions[bot]@users.noreply.github.com"),
)

# The first that matches wins. Push protection is reported as a rule violation too.
_CAUSES = {
    "file-too-large": (
        r"GH001|exceeds GitHub's file size limit",
        "a file is over GitHub's limit of 100 MiB",
        "Make that file smaller, or remove the run that it comes from.",
    ),
    "push-protection": (
        r"Push cannot contain secrets|GH009",
        "GitHub's push protection took something in it for a secret",
        "Remove it, or if it is no secret, allow it in the repository's security settings.",
    ),
    "ruleset": (
        r"GH013|rule violations",
        "a ruleset of the repository forbids it",
        "Exempt this branch under Settings, Rules. `sealboard doctor` names the rule.",
    ),
    "protected-branch": (
        r"GH006|protected branch",
        "the branch is protected",
        "Exempt this branch under Settings, Branches. `sealboard doctor` names the rule.",
    ),
    "token": (
        r"(error:|HTTP) 40[13]\b|Authentication failed|could not read Username|Permission to ",
        "GitHub did not accept the token",
        "Use a token that has not expired. To push, it needs `contents: write`.",
    ),
    "no-repository": (
        r"not found|not valid: is this a git|not appear to be a git",
        "the repository was not found",
        "Check the repository's name, and that GITHUB_SERVER_URL is where git finds it.",
    ),
    "network": (
        r"unable to access|RPC failed|hung up|early EOF|unexpected disconnect|Internal Server",
        "the connection to GitHub failed",
        "Check the network and GitHub's status, then run the command again.",
    ),
}

Finished = subprocess.CompletedProcess[bytes]


class GitError(SealboardError):
    """A git command failed. The problem's `code` names the cause, if that is known."""


def ask_git(folder: Path, *arguments: str, text: str = "") -> bytes | None:
    """Return what a read-only command prints, or None if it fails or git is not installed.

    The folder need not be in a repository, and the user's own git settings apply.
    """
    try:
        done = _start(folder, arguments, text.encode(), [("log.showSignature", "false")], {})
    except OSError:
        return None
    return None if done.returncode else done.stdout


class Git:
    """A repository on this machine, in which git runs no hook and asks no question.

    `url` is the repository that it fetches from and pushes to. `settings`, such as the header
    with a token, reach git through its environment, so they are in no file or process list.
    """

    def __init__(
        self, folder: Path, url: str = "", settings: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.folder, self.url = folder, url
        self._settings = [*_SETTINGS, *settings]
        self._found: set[str] = set()

    def attempt(self, *arguments: str, data: bytes = b"", seconds: float | None = None) -> Finished:
        """Run a command that may fail. After `seconds` it is ended, with `TimeoutExpired`."""
        variables = {"GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        try:
            return _start(self.folder, arguments, data, self._settings, variables, seconds)
        except FileNotFoundError:
            raise fault("git is not installed", "Install git 2.38 or later.") from None

    def output(self, *arguments: str, data: bytes = b"", seconds: float | None = None) -> bytes:
        """Run a command and return what it wrote."""
        done = self.attempt(*arguments, data=data, seconds=seconds)
        if done.returncode:
            raise failure(done)
        return done.stdout

    def run(self, *arguments: str, data: bytes = b"") -> str:
        """Run a command and return its text."""
        return _text(self.output(*arguments, data=data)).strip()

    def records(self, *arguments: str, seconds: float | None = None) -> list[str]:
        """Run a command that has the option `-z`, and return the records that it prints."""
        return _text(self.output(*arguments, seconds=seconds)).split("\0")[:-1]

    def setting(self, name: str) -> str:
        """Return a value from git's configuration, or an empty string if it is not set."""
        return _text(self.attempt("config", name).stdout).strip()

    def resolve(self, name: str) -> str | None:
        """Return the id that a name stands for, or None."""
        done = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return None if done.returncode else _text(done.stdout).strip()

    def has(self, commit: str) -> bool:
        """Return whether a commit is in this repository."""
        if commit not in self._found and self._present([commit]):
            self._found.add(commit)
        return commit in self._found

    def fetch(self, *refspecs: str, options: Sequence[str] = ()) -> None:
        """Get commits, without touching the working tree. A partial clone gets no blobs."""
        self.output(
            "fetch",
            "--quiet",
            "--no-tags",
            "--stdin",
            *options,
            self._remote,
            data=_lines(refspecs),
        )

    def download(self, blobs: Iterable[str]) -> None:
        """Get those of some blobs that a partial clone lacks, in one request.

        Git would fetch each by itself when it is first read, with a request for every file.
        """
        wanted = set(blobs)
        if wanted and self._remote != self.url and (missing := wanted - self._present(wanted)):
            # Told of our commits, the server would take it that we have their blobs too.
            unrelated = [*self._settings, ("fetch.negotiationAlgorithm", "noop")]
            Git(self.folder, self.url, unrelated).fetch(*missing, options=["--no-write-fetch-head"])

    def total_size(self, blobs: Iterable[str]) -> int:
        """Return the sum of some blobs' sizes, in bytes."""
        sizes = self.run("cat-file", "--batch-check=%(objectsize)", data=_lines(blobs))
        return sum(map(int, sizes.split()))

    def changed(self, old: str, new: str, *, seconds: float | None = None) -> list[str]:
        """Return the paths at which two commits or trees differ. A move is two paths."""
        command = "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new
        return self.records(*command, seconds=seconds)

    def merged(self, ours: str, theirs: str) -> str | None:
        """Return the tree that merging two commits gives, or None if they conflict."""
        done = self.attempt("merge-tree", "--write-tree", "--no-messages", ours, theirs)
        if done.returncode > 1 or not done.stdout:
            raise failure(done)
        return None if done.returncode else _text(done.stdout).strip()

    def fork_point(self, ours: str, theirs: str) -> str | None:
        """Return the last commit that two commits share, or None."""
        if ours == theirs:
            return ours
        done = self.attempt("merge-base", ours, theirs)
        if done.returncode > 1:
            raise failure(done)
        return _text(done.stdout).strip() or None

    @cached_property
    def _remote(self) -> str:
        """Return where to fetch from: `url`, which in a partial clone needs a name and a filter."""
        if self.setting("remote.origin.promisor") != "true":
            return self.url
        remote = {"url": self.url, "promisor": "true", "partialCloneFilter": "blob:none"}
        self._settings += [(f"remote.sealboard.{key}", value) for key, value in remote.items()]
        return "sealboard"

    def _present(self, ids: Iterable[str]) -> set[str]:
        """Return those of some objects that are here, without making a partial clone fetch any."""
        options = "--objects", "--no-walk", "--filter=tree:0", "--missing=allow-any"
        found = self.run("rev-list", *options, "--ignore-missing", "--stdin", data=_lines(ids))
        return set(found.split())


def failure(done: Finished) -> GitError:
    """Return the error for a failed command: its cause if we know it, and git's own words."""
    lines = (line.removeprefix("remote:").strip(" —\t") for line in _text(done.stderr).splitlines())
    words = "; ".join(line for line in lines if line and not line.startswith("hint:"))
    words = re.sub(r"//[^/\s]*@", "//", words)
    failed, quoted = f"git {done.args[3]} failed", words[:500].rstrip(".")
    for code, (pattern, cause, remedy) in _CAUSES.items():
        if re.search(pattern, words):
            return GitError(Problem(f"{failed}, as {cause}. Git said: {quoted}", remedy, code=code))
    remedy = "Check that git is 2.38 or later, then run the command again."
    return GitError(Problem(f"{failed}: {quoted}", remedy))


def _start(
    folder: Path,
    arguments: Sequence[str],
    data: bytes,
    settings: Sequence[tuple[str, str]],
    variables: Mapping[str, str],
    seconds: float | None = None,
) -> Finished:
    env = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings, first):
        env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
    env |= {"GIT_CONFIG_COUNT": str(first + len(settings)), **variables}
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=data, capture_output=True, env=env, timeout=seconds)


def _text(data: bytes) -> str:
    return data.decode("utf-8", errors="backslashreplace")


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
