"""Are the runs that `score` recorded as invalid really so?"""

from collections.abc import Sequence
from contextlib import suppress

from sealboard.audit.findings import Findings
from sealboard.audit.recompute import AGAIN
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.run import Run
from sealboard.results.invalid import InvalidRuns
from sealboard.scoring.guard import InvalidRunError
from sealboard.scoring.scorer import read_run


def audit_invalid(
    benchmark: Benchmark, runs: Sequence[Run], key: Key, findings: Findings
) -> list[Run]:
    """Check the runs that are recorded as invalid, and return the others."""
    records = InvalidRuns(benchmark)
    invalid = {run.id: run for run in runs if records.reasons(run)}
    for run in invalid.values():
        what = "this run is recorded as no longer valid"
        if not key and (run.sealed or benchmark.has_program):
            findings.note(what, "Checking that needs the key.", file=run.folder)
            continue
        with suppress(InvalidRunError):
            read_run(benchmark, run, key)
            findings.differ("run", f"{what}, but it is valid", AGAIN, file=run.folder)
            continue
        findings.note(f"{what}, and so it is", "Its team can replace it.", file=run.folder)
    return [run for run in runs if run.id not in invalid]
