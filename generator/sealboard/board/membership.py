"""Which items each split has. On a secret split, this is as secret as the answers."""

from collections.abc import Set

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind, Version
from sealboard.board.references import open_references
from sealboard.errors import SealboardError, fault
from sealboard.tasks.base import AnyTask, Files, Items


def given_files(benchmark: Benchmark) -> Files:
    """Return the public files that the organiser gave, which are not derived."""
    files, derived = benchmark.public_files, benchmark.ledger.derived
    return {role: file for role, file in files.items() if role not in derived}


def division_items(task: AnyTask, given: Files, files: Files) -> Items:
    """Return the items of one split's files, given the organiser's own public files."""
    return task.division_items({**given, **task.derive_public(given, [files]), **files})


def stored_ids(benchmark: Benchmark, kind: Kind, version: Version, key: Key) -> set[str]:
    """Return the ids in one version of a split. No error quotes it."""
    files = open_references(benchmark, kind, version, key).files
    try:
        return set(division_items(benchmark.task, given_files(benchmark), files).ids)
    except SealboardError:
        raise fault(
            f"the task refuses version {version.version} of the {kind} references, "
            "so its items are not known",
            "Undo the change to the task, its options or the public files.",
            file=benchmark.folder,
        ) from None


def current_ids(benchmark: Benchmark, kind: Kind, key: Key) -> set[str]:
    """Return the ids that a split is scored on, if it has references."""
    versions = benchmark.ledger.references.get(kind)
    return stored_ids(benchmark, kind, versions[-1], key) if versions else set()


def intruders(benchmark: Benchmark, key: Key) -> Set[str]:
    """Return the final items that updates without the key have brought into the live split."""
    live, final = (benchmark.ledger.references.get(kind, []) for kind in ("live", "final"))
    if not (live and live[-1].unchecked):
        return set()
    checked = [version for version in live if not version.unchecked]
    gained = current_ids(benchmark, "live", key)
    gained -= stored_ids(benchmark, "live", checked[-1], key) if checked else set()
    # The same updates may have taken them out of the final split.
    start = live[checked[-1].version if checked else 0].date
    since = max((at for at, version in enumerate(final) if version.date < start), default=0)
    hidden = (stored_ids(benchmark, "final", version, key) for version in final[since:])
    return gained & set().union(*hidden) if gained else gained
