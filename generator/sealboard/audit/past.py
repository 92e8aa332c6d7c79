"""What git remembers of a board. Outside a repository, or with no git, it remembers nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Generic, TypeVar

from sealboard.board.settings import SettingsFile, parse_settings
from sealboard.errors import SealboardError
from sealboard.git import ask_git

Model = TypeVar("Model", bound=SettingsFile)


@dataclass(frozen=True)
class Revision(Generic[Model]):
    """A settings file as one commit left it."""

    commit: str
    time: datetime
    settings: Model


def revisions(model: type[Model], root: Path, *files: str) -> list[Revision[Model]]:
    """Return a file's readable versions on this branch, oldest first, given each path it had."""
    log = ask_git(root, "log", "--first-parent", "--reverse", "--format=%H %ct", "--", *files)
    found = []
    commits = map(str.split, (log or b"").decode().splitlines())
    for (commit, seconds), file in product(commits, files):
        with suppress(SealboardError):
            if data := ask_git(root, "cat-file", "blob", f"{commit}:./{file}"):
                time = datetime.fromtimestamp(int(seconds), UTC)
                found.append(Revision(commit[:10], time, parse_settings(model, file, data)))
    return found


def since(past: Sequence[Revision[Model]], time: datetime) -> Sequence[Revision[Model]]:
    """Return the revision that was in force at a time, and those after it."""
    return past[max((i for i, r in enumerate(past) if r.time <= time), default=0) :]


def has_whole_history(checkout: Path) -> bool:
    """Return whether a folder is the top of a checkout that has all its commits."""
    if not (checkout / ".git").exists():
        return False
    return ask_git(checkout, "rev-parse", "--is-shallow-repository") == b"false\n"


def changed_since_added(checkout: Path, pattern: str) -> dict[str, str]:
    """Return the files that are gone, or no longer as a commit added them, with that commit."""
    options = "--full-history", "-m", "--root", "--raw", "--no-abbrev", "--no-renames"
    added = "--diff-filter=A", "--format=%H", "--", f":(glob){pattern}"
    log = ask_git(checkout, "log", *options, *added) or b""
    commit, additions = "", []
    for line in log.decode(errors="replace").splitlines():
        if line.startswith(":"):
            change, _, file = line.partition("\t")
            additions.append((file, change.split()[3], commit))
        elif line:
            commit = line[:10]
    files = sorted({file for file, _, _ in additions if (checkout / file).is_file()})
    blobs = ask_git(checkout, "hash-object", "--stdin-paths", text="\n".join(files)) or b""
    now = dict(zip(files, blobs.decode().split(), strict=False))
    return {file: commit for file, blob, commit in sorted(additions) if now.get(file) != blob}
