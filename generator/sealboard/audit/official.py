"""Are the official runs those that the board had at the close, or public exceptions?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product

from pydantic import ValidationError

from sealboard.audit.findings import Findings
from sealboard.board.benchmark import Benchmark
from sealboard.board.official import OFFICIAL_FILE, OfficialList, OfficialRun
from sealboard.board.renames import benchmark_names, every_path, team_names
from sealboard.board.run import Run
from sealboard.git import ask_git

_RESTORE = "Restore the file from git. An exception is made with `sealboard official --reason`."


def audit_official(benchmark: Benchmark, runs: Sequence[Run], findings: Findings) -> None:
    """Check the list against git's history of it, and name each late run and each exception."""
    if not benchmark.official:
        return
    for run in runs:
        if benchmark.is_late(run):
            findings.note("this run came after the close, and is not ranked", file=run.folder)
        elif reason := benchmark.official_reason(run):
            what = "this run came after the close, and a maintainer made it official"
            findings.note(what, f"The reason: {reason}", file=run.folder)
    _audit_changes(benchmark, benchmark.official, findings)
    _audit_closing_commit(benchmark, benchmark.official, runs, findings)


def _audit_changes(benchmark: Benchmark, listed: OfficialList, findings: Findings) -> None:
    file = f"{benchmark.folder}/{OFFICIAL_FILE}"
    for (old_commit, old), (commit, new) in pairwise([*_revisions(benchmark), ("", listed)]):
        for id in sorted(old.runs.keys() | new.runs.keys()):
            before, after = _at_close(old.runs.get(id)), _at_close(new.runs.get(id))
            if before != after and not (
                _is_resealed(before, after)
                and _keys_or_ledger_differ(benchmark, old_commit, commit)
            ):
                what = f"the listing of {id} was changed after the close, with no public reason"
                if _at_close(listed.runs.get(id)) != before:
                    findings.differ("run", what, _RESTORE, file=file)


def _audit_closing_commit(
    benchmark: Benchmark, listed: OfficialList, runs: Sequence[Run], findings: Findings
) -> None:
    if (closing := _closing_commit(benchmark)) and (
        had := _runs_at(benchmark, closing)
    ) is not None:
        for run in runs:
            was_there = any(f"{team}/{run.name}" in had for team in team_names(benchmark, run.team))
            if was_there and benchmark.is_late(run):
                what = f"this run is late, though commit {closing[:10]} had it at the close"
                remedy = "The clone may have been behind. See `sealboard official`."
                findings.note(what, remedy, file=run.folder)
            elif not (was_there or benchmark.is_late(run) or benchmark.official_reason(run)):
                what = f"this run is ranked, but came after the close in commit {closing[:10]}"
                entry = listed.runs[benchmark.lasting_id(run)]
                if entry.sealed is None:
                    findings.note(what, "An earlier sealboard ranked it.", file=run.folder)
                else:
                    findings.differ("run", what, _RESTORE, file=run.folder)


def _at_close(entry: OfficialRun | None) -> OfficialRun | None:
    """Return what an entry says of the close, without any exception that was made since."""
    return entry.before if entry and entry.reason else entry


def _is_resealed(before: OfficialRun | None, after: OfficialRun | None) -> bool:
    if not (before and after and before.primary == after.primary):
        return False
    return after.digests[: len(before.digests)] == before.digests


def _keys_or_ledger_differ(benchmark: Benchmark, old: str, new: str) -> bool:
    """New keys and retirement change the ledger too. An empty `new` is the working tree."""
    files = "site/keys.yml", *every_path(benchmark, "ledger.yml")
    return bool(ask_git(benchmark.root, "diff", "--name-only", old, *new.split(), "--", *files))


def _revisions(benchmark: Benchmark) -> Iterator[tuple[str, OfficialList]]:
    """Yield each commit that changed the list of this close, with that list, oldest first."""
    files = every_path(benchmark, OFFICIAL_FILE)
    log = ask_git(benchmark.root, "log", "--first-parent", "--reverse", "--format=%H", "--", *files)
    for commit, file in product((log or b"").decode().split(), files):
        with suppress(ValidationError):
            data = ask_git(benchmark.root, "cat-file", "blob", f"{commit}:./{file}") or b""
            if (listed := OfficialList.model_validate_json(data)).closed == benchmark.closed:
                yield commit, listed


def _closing_commit(benchmark: Benchmark) -> str:
    """Return the commit that first wrote the time of the close into the ledger, if git has it."""
    if not benchmark.closed:
        return ""
    event = "revealed" if benchmark.ledger.revealed else "retired"
    line, files = f"-G^{event}: .?{benchmark.closed:%Y-%m-%d}", every_path(benchmark, "ledger.yml")
    log = ask_git(
        benchmark.root,
        "log",
        "--first-parent",
        "--reverse",
        "-s",
        "--format=%H",
        line,
        "--",
        *files,
    )
    return next(iter((log or b"").decode().split()), "")


def _runs_at(benchmark: Benchmark, commit: str) -> set[str] | None:
    """Return the `team/run` of each of a benchmark's runs in a commit."""
    tree = ask_git(benchmark.root, "ls-tree", "-r", "-z", "--name-only", commit, "submissions/")
    if tree is None:
        return None
    paths, slugs = (
        (path.split("/") for path in tree.decode().split("\0")),
        benchmark_names(benchmark),
    )
    return {f"{path[1]}/{path[3]}" for path in paths if len(path) > 4 and path[2] in slugs}
