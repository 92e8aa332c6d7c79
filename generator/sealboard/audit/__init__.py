"""Proving a board's results, or naming each difference. It changes nothing."""

from sealboard.audit.attempts import audit_attempts
from sealboard.audit.findings import Findings
from sealboard.audit.invalid import audit_invalid
from sealboard.audit.official import audit_official
from sealboard.audit.private import audit_private
from sealboard.audit.recompute import recompute
from sealboard.audit.references import audit_references
from sealboard.audit.results import audit_results
from sealboard.audit.site import audit_site
from sealboard.audit.suites import audit_suite
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.errors import Report
from sealboard.maintenance.check import check_board
from sealboard.progress import Advance, unwatched

__all__ = ["Findings", "audit_board", "audit_site"]


def audit_board(board: Board, key: Key, progress: Advance = unwatched) -> Findings:
    """Check all that the key allows. An empty key still checks all that is public."""
    findings = Findings(board.root)
    findings.add("board", check_board(board).report.errors)
    proved = set()
    for benchmark in board.benchmarks(Report()):
        before = len(findings.differences)
        with findings.checking("board"):
            _audit_benchmark(board, benchmark, key, findings, progress)
        proved |= {benchmark.slug} if len(findings.differences) == before else set()
    for suite in board.suites(Report()):
        audit_suite(board, suite, key if proved.issuperset(suite.parts) else Key(), findings)
    return findings


def _audit_benchmark(
    board: Board, benchmark: Benchmark, key: Key, findings: Findings, progress: Advance
) -> None:
    runs = board.runs(benchmark.slug, Report())
    attempts = audit_attempts(benchmark, runs, findings)
    first_attempt = min((attempt.time for attempt in attempts), default=None)
    audit_references(benchmark, key, first_attempt, findings)
    audit_official(benchmark, runs, findings)
    runs = audit_invalid(benchmark, runs, key, findings)
    published = audit_results(benchmark, runs, attempts, findings)
    # Anybody may audit a stranger's board, and a program's requirements run code as they install.
    if benchmark.has_program and not (key or benchmark.trusted):
        what = "the scoring program was not installed or run, so no score was recomputed"
        remedy = "That needs the key or, for plain runs on public references, --trust-task."
        findings.note(what, remedy, file=benchmark.folder)
    else:
        recompute(benchmark, runs, published, key, findings, progress)
    audit_private(board, benchmark, key, findings)
