"""Are the references those that the board committed to?"""

from contextlib import suppress
from datetime import datetime

from sealboard.audit.findings import Findings
from sealboard.audit.past import revisions, since
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind, Ledger, Version, version_folder
from sealboard.board.membership import given_files, intruders
from sealboard.board.references import open_references, read_sealed
from sealboard.board.renames import every_path
from sealboard.board.sealing import SUFFIX
from sealboard.board.storage import sha256
from sealboard.errors import SealboardError
from sealboard.maintenance.authoring import current_references
from sealboard.maintenance.division import overlaps
from sealboard.scoring.guard import guarded

_RESTORE = "Restore it from git. To correct references, use `sealboard benchmark update`."


def audit_references(
    benchmark: Benchmark, key: Key, first_attempt: datetime | None, findings: Findings
) -> None:
    """Check every version against the ledger, and the ledger against its own past."""
    for split in benchmark.splits:
        for version in split.versions:
            findings.checked.references += 1
            with findings.checking("references"):
                _audit_version(benchmark, split.kind, version, key, findings)
    _audit_ledger(benchmark, first_attempt, findings)
    if key or not any(split.secret for split in benchmark.scored_splits):
        _audit_overlaps(benchmark, key, findings)


def _audit_overlaps(benchmark: Benchmark, key: Key, findings: Findings) -> None:
    """Splits can overlap on purpose, so this only notes it."""
    # References that do not open, or that the task refuses, are reported by the other checks.
    with suppress(SealboardError):
        splits = current_references(benchmark, key)
        with guarded("comparing the splits", file=benchmark.folder):
            found = overlaps(benchmark.task, splits, given_files(benchmark))
        for problem in found:
            findings.note(problem.what, problem.remedy, file=benchmark.folder)
        if key and intruders(benchmark, key):
            what = "an update without the key has brought final items into the live split"
            remedy = "Repeat the last `sealboard benchmark update` with the key."
            findings.note(what, remedy, file=benchmark.folder)


def _audit_version(
    benchmark: Benchmark, kind: Kind, version: Version, key: Key, findings: Findings
) -> None:
    recorded = None if version.salt else version.sealed
    if recorded and recorded != sha256(read_sealed(benchmark, kind, version)):
        file = f"{benchmark.folder}/{version_folder(kind, version.version)}{SUFFIX}"
        what = "this is not the sealed file that the ledger records"
        findings.differ("references", what, _RESTORE, file=file)
    if version.salt or key:
        open_references(benchmark, kind, version, key)


def _audit_ledger(benchmark: Benchmark, first_attempt: datetime | None, findings: Findings) -> None:
    """Versions are only ever added. Until a first attempt, a benchmark may still be made anew."""
    file, now = f"{benchmark.folder}/ledger.yml", _digests(benchmark.ledger)
    past = revisions(Ledger, benchmark.root, *every_path(benchmark, "ledger.yml"))
    in_force = since(past, first_attempt) if first_attempt else past[-1:]
    lost = {
        (name, digest): revision
        for revision in past
        for name, digest in _digests(revision.settings).items()
        if now.get(name) != digest
    }
    for (name, _), revision in lost.items():
        what = f"{name} is not the one that commit {revision.commit} committed to"
        if revision in in_force:
            findings.differ("references", what, _RESTORE, file=file)
        else:
            findings.note(what, "It was replaced before any attempt was made.", file=file)


def _digests(ledger: Ledger) -> dict[str, str]:
    return {
        f"version {version.version} of the {kind} references": version.digest
        for kind, versions in ledger.references.items()
        for version in versions
    }
