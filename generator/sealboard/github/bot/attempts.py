"""Whether a valid run is scored now, later or never. If now, its attempt is recorded first."""

from datetime import datetime

from sealboard.board.run import Run
from sealboard.errors import Problem
from sealboard.github.bot.blame import board_at_fault
from sealboard.github.bot.case import Case, Desk
from sealboard.github.bot.markdown import code
from sealboard.github.bot.verdict import Result, Verdict
from sealboard.github.rules.eligibility import closes
from sealboard.results.attempts import Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.words import when


def take_turn(case: Case, run: Run, account: int | None, verdict: Verdict) -> None:
    """Add a run's result to a verdict. It has secret scores only if an `account` can be charged."""
    records, pull, now = case.desk.records, case.pull, case.desk.github.now()
    with board_at_fault():
        trial = records.trial(records.read(run))
    taken = False
    if account and (taken := _has_turn(case, trial, verdict)):
        receipt = Receipt(pull_request=pull.number, commit=pull.head, time=case.arrived)
        records.record(trial, receipt, now, account=account)
    verdict.results.append(result_of(case.desk, trial, pull.head, secret=taken))


def result_of(desk: Desk, trial: PendingRun, head: str, *, secret: bool) -> Result:
    """Return what is told of a run: with `secret`, also the scores whose attempt is recorded."""
    run, records, now = trial.run, desk.records, desk.github.now()
    benchmark, attempt = desk.main.board.benchmark(run.benchmark), trial.earlier if secret else None
    limited = any(split.secret and split.shown for split in benchmark.scored_splits)
    with board_at_fault():
        return Result(
            benchmark,
            run,
            records.read(run).warnings,
            trial.feedback(secret=secret),
            attempt=attempt.number if attempt else None,
            repeated=attempt is not None and attempt.commit != head,
            allowance=records.allowance(benchmark, run.team, now) if limited else None,
        )


def _has_turn(case: Case, trial: PendingRun, verdict: Verdict) -> bool:
    """Return whether a run is scored now. If not, the verdict says when it will be."""
    run, benchmark = trial.run, case.board.benchmark(trial.run.benchmark)
    now, end, opens = case.desk.github.now(), closes(benchmark), benchmark.settings.rules.opens
    if opens and now < opens:
        _postpone(verdict, run, opens, "the benchmark to open")
        return False
    # Waiting past the close frees no attempt, or a queue would get round the daily limit.
    allowance = case.desk.records.allowance(benchmark, run.team, min(now, end or now))
    if allowance.available or not trial.costs_attempt:
        return True
    if allowance.next_free and not (end and allowance.next_free > end):
        _postpone(verdict, run, allowance.next_free, "an attempt")
        return False
    until = " before the close" if allowance.next_free else ""
    problem = Problem(f"your team has no attempt left{until}", "The run is not scored.", run.folder)
    verdict.state, verdict.headline = "failure", "No attempt left"
    verdict.problems = [*verdict.problems, problem]
    return False


def _postpone(verdict: Verdict, run: Run, until: datetime, cause: str) -> None:
    if verdict.state != "failure":
        verdict.state, verdict.headline = "pending", f"Valid, and waiting for {cause}"
    verdict.wake = min(until, verdict.wake or until)
    verdict.notes.append(
        f"{code(run.id)} will be scored by itself soon after {when(until)}. "
        "Close this pull request if you would rather keep that attempt."
    )
