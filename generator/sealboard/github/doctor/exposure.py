"""Looking for keys and answers that git has taken, or would take."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sealboard.board.keys import Key, parse_key
from sealboard.board.records import RESULTS
from sealboard.board.references import open_references
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX
from sealboard.board.site import BUILT_SITE
from sealboard.board.storage import is_litter
from sealboard.errors import Problem, Report, SealboardError
from sealboard.git import Git
from sealboard.github.doctor.findings import Finding, Findings, error, warning
from sealboard.reading.source import MIB

_AGE_KEY = "AGE-SECRET-KEY-1[0-9A-Z]{58}"
_OTHER_KEY = re.compile(rb"^-----BEGIN [A-Z ]*PRIVATE KEY-----", re.MULTILINE)
_LIKE_ANSWERS = re.compile(
    r"(answer|reference|solution|qrel|gold|truth)[^/]*\.(csv|tsv|txt|jsonl?|npy|parquet|xlsx|gz|zip)$",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(r"^submissions/|(^|/)benchmarks/[^/]+/references/")
_FEWEST_LINES = 5
_ROTATE = "Run `sealboard keys rotate`. If it was pushed, all that it opens is public for good."
_REMOVE = "Move it out of the board. If it was pushed, replace those items: they are public."


class Exposure:
    """The files that are in git or that `git add` would take, and main's history."""

    def __init__(self, board: Board, key: Key) -> None:
        self._board, self._key, self._git = board, key, Git(board.root)
        self._in_git = (board.root / ".git").exists()

    def check_git(self) -> Findings:
        """Find a board that git does not hold whole."""
        if not self._in_git:
            remedy = "Run `git init` here, and commit it."
            yield warning("the board is not the top folder of a git repository", remedy)
            return
        listed = self._list("--others", "--ignored", "site", "benchmarks", "submissions", ".github")
        if ignored := [path for path in listed if not any(map(is_litter, path.split("/")[1:]))]:
            what = "git ignores files of the board, so GitHub would lack them"
            remedy = "`git check-ignore -v FILE` names the rule to remove."
            yield Finding(Problem(what, remedy, examples=tuple(ignored[:3])))

    def check_keys(self) -> Findings:
        """Find private keys. A marked demo key is told of elsewhere."""
        holders = {holder.key: holder for holder in self._board.keyring.holders}
        seen: set[str] = set()
        for path, data in self._contents():
            seen |= (keys := _public_keys(data))
            if any(key in holders and not holders[key].demo for key in keys):
                yield error("this board's private key is where git takes it", _ROTATE, file=path)
            elif keys - holders.keys() or _OTHER_KEY.search(data):
                remedy = "Move it out of the board, unless it is public on purpose."
                yield warning("a private key is where git takes it", remedy, file=path)
        past = _public_keys(self._log("--patch", f"-G{_AGE_KEY}")) - seen
        if any(key in holders and not holders[key].demo for key in past):
            yield error("this board's private key is in git's history", _ROTATE)

    def check_answers(self) -> Findings:
        """Find secret references by their content. Without the key, names must do."""
        benchmarks = self._board.benchmarks(Report())
        if not any(split.secret for benchmark in benchmarks for split in benchmark.splits):
            return
        secrets = [(name, data, _lines(data)) for name, data in self._secrets()]
        told = set()
        for path, data in self._contents():
            if _PUBLISHED.search(path):
                continue
            lines = _lines(data) if secrets else set()
            if names := [n for n, whole, rows in secrets if data == whole or _holds(lines, rows)]:
                told.update(names)
                what = f"this holds the answers of {names[0]}, plain, where git takes them"
                yield error(what, _REMOVE, file=path)
            elif _LIKE_ANSWERS.search(path):
                what = "by its name, this may hold plain answers, and git takes it"
                yield warning(what, "If they are secret, move it out of the board.", file=path)
        for name, data, _ in secrets:
            if name not in told and self._was_committed(data):
                remedy = "Start the history anew. If it was pushed, replace those items."
                yield error(f"the answers of {name} are in git's history, plain", remedy)

    def _secrets(self) -> Iterator[tuple[str, bytes]]:
        for benchmark in self._board.benchmarks(Report()) if self._key else []:
            for split in benchmark.splits:
                if split.secret and split.versions:
                    files = open_references(benchmark, split.kind, split.reference, self._key).files
                    for role, file in files.items():
                        if benchmark.task.holds_answers(role):
                            yield f"{benchmark.slug} ({split.kind})", file.data

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        for name in self._paths:
            path = self._board.root / name
            if not name.endswith(SUFFIX) and path.is_file() and path.stat().st_size <= 100 * MIB:
                yield name, path.read_bytes()

    @cached_property
    def _paths(self) -> list[str]:
        if self._in_git:
            return self._list("--cached", "--others")
        found: list[str] = []
        for folder, inner, names in os.walk(self._board.root):
            inner[:] = [name for name in inner if name not in (RESULTS, BUILT_SITE, ".venv")]
            found += (Path(folder, n).relative_to(self._board.root).as_posix() for n in names)
        return sorted(found)

    def _list(self, *which: str) -> list[str]:
        listed = self._git.output("ls-files", "-z", "--exclude-standard", *which)
        return sorted({os.fsdecode(name) for name in listed.split(b"\0") if name})

    def _was_committed(self, data: bytes) -> bool:
        blob = self._git.run("hash-object", "--stdin", data=data)
        return bool(self._log("--name-only", f"--find-object={blob}").strip())

    def _log(self, *options: str) -> bytes:
        if not (self._in_git and self._git.resolve("HEAD")):
            return b""
        return self._git.output("log", "--format=", "--no-textconv", "--no-renames", *options)


def _public_keys(data: bytes) -> set[str]:
    found = set()
    for secret in set(re.findall(_AGE_KEY.encode(), data)):
        try:
            found.update(parse_key(secret.decode(), "").public)
        except SealboardError:
            continue  # It only looks like a key.
    return found


def _lines(data: bytes) -> set[bytes]:
    return {line.strip(b" \t,") for line in data.splitlines()}


def _holds(lines: set[bytes], reference: set[bytes]) -> bool:
    """Return whether a file has most rows of a reference, which may be one part of that file."""
    return len(reference) >= _FEWEST_LINES and len(lines & reference) > len(reference) * 3 // 4
