"""Are private attempts of the runs that they name, with the scores that these have?"""

import math

from sealboard.audit.findings import Findings
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.errors import Report
from sealboard.results.attempts import History
from sealboard.results.private import private_folder, read_private
from sealboard.scoring.scorer import Scorer
from sealboard.scoring.store import ResultStore

_RESTORE = "Restore it from the history of the results branch."


def audit_private(board: Board, benchmark: Benchmark, key: Key, findings: Findings) -> None:
    """With the key, open each private score, and score again each run that had a private attempt.

    No finding has a figure, as an audit's output may be public.
    """
    history, tried = History(benchmark), []
    for run in board.runs(benchmark.slug, Report(), private=True):
        with findings.checking("attempt"):
            if (receipt := history.receipt(run)) and receipt.attempt:
                attempts = {attempt.number: attempt for attempt in history.attempts(run.team)}
                attempt = attempts.get(receipt.attempt)
                tried += [(run, attempt)] if attempt and attempt.private else []
    live = [split for split in benchmark.scored_splits if split.kind == "live"]
    if not key:
        if tried:
            what = "private scores were not recomputed"
            findings.note(what, "That needs the key.", file=benchmark.folder)
        return
    for team in board.team_names:
        for path in sorted(private_folder(benchmark, team).glob("*.age")):
            with findings.checking("score"):
                read_private(benchmark, team, path, key)
    if not (tried and live):
        return
    scorer = Scorer(benchmark, key, live)
    store = ResultStore(scorer.splits[0], recipients=())
    for run, attempt in tried:
        with findings.checking("score"):
            stored, fresh = store.read_attempt(attempt), store.scorer.score(scorer.read(run))
            if stored.fingerprint != fresh.fingerprint:
                what = f"this is not the run that attempt {attempt.number} scored"
                findings.differ("run", what, "Restore it from git.", file=run.folder)
            elif stored.signature == fresh.signature and not all(
                _agree(score, fresh.scores.get(name, score))
                for name, score in stored.scores.items()
            ):
                what = f"this attempt does not have the score of {run.id}"
                file = history.attempt_file(run.team, attempt.number)
                findings.differ("score", what, _RESTORE, file=file)


def _agree(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-11) or (math.isnan(a) and math.isnan(b))
