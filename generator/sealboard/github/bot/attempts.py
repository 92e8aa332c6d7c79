"""Whether a valid run is scored now, later or never. If now, its attempt is recorded first."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.errors import Problem
from sealboard.github.bot.context import BotContext, PullReview
from sealboard.github.bot.failures import as_board_error
from sealboard.github.bot.markdown import code
from sealboard.github.bot.verdict import RunFeedback, SuiteFeedback, Verdict
from sealboard.github.rules.eligibility import closes
from sealboard.results.attempts import Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.pending_suite import overall_feedback
from sealboard.words import when


def by_entry(board: Board, runs: Iterable[Run]) -> list[list[Run]]:
    """Return the runs that are scored together: those of one name in a suite, or each alone."""
    groups = defaultdict(list)
    for run in runs:
        groups[board.benchmark(run.benchmark).settings.suite or run.benchmark, run.id].append(run)
    return list(groups.values())


def score_if_allowed(
    review: PullReview, runs: Sequence[Run], account: int | None, verdict: Verdict
) -> None:
    """Add an entry's feedback to a verdict, with secret scores only if an `account` is charged.

    Each part whose content is new uses one of that part's attempts. All are scored, or none.
    """
    recorder, pull, now = review.context.recorder, review.pull, review.context.github.now()
    with as_board_error():
        pendings = [recorder.score(recorder.read(run)) for run in runs]
        if any(pending.fails_in_public for pending in pendings):
            account = None
            verdict.notes.append("A failure on public references costs no attempt.")
    due = None
    if account and (due := _due(review, pendings, verdict)):
        receipt = Receipt(pull_request=pull.number, commit=pull.head, time=review.arrived)
        recorder.record(pendings, receipt, now, due=due, account=account)
    told = [run_feedback(review.context, p, pull.head, secret=due is not None) for p in pendings]
    verdict.runs += told
    add_overall(review.context, pendings, verdict)
    if any(feedback.failed for feedback in told):
        verdict.state, verdict.headline = "failure", "The scorer failed"


def add_overall(context: BotContext, pendings: Sequence[PendingRun], verdict: Verdict) -> None:
    """Add the overall score of an entry whose runs the verdict tells of, if it is in a suite."""
    board, first = context.main.board, pendings[0].run
    if not (slug := board.benchmark(first.benchmark).settings.suite):
        return
    told = {
        feedback.run.benchmark: feedback for feedback in verdict.runs if feedback.run.id == first.id
    }
    with as_board_error():
        suite = board.suite(slug)
        runs = [told[part] for part in suite.parts if part in told]
        main = {part: context.main.runs(part) for part in suite.parts}
        results = {path: one for pending in pendings for path, one in pending.results().items()}
        splits = [(one.run, [on for on in one.splits if not on.private]) for one in runs]
        overall = overall_feedback(board, suite, context.key, main, splits, results)
    had = {part for part, own in main.items() if any(run.id == first.id for run in own)}
    lacking = [part for part in suite.parts if part not in {*told, *had}]
    verdict.suites.append(SuiteFeedback(suite, runs, overall, lacking))


def run_feedback(
    context: BotContext, pending: PendingRun, head: str, *, secret: bool
) -> RunFeedback:
    """Return the feedback on a run: with `secret`, also the scores whose attempt is recorded."""
    run, recorder, now = pending.run, context.recorder, context.github.now()
    benchmark = context.main.board.benchmark(run.benchmark)
    attempt = pending.attempt if secret else None
    late = benchmark.is_late(run)
    limited = any(split.secret and split.told for split in benchmark.scored_splits)
    with as_board_error():
        return RunFeedback(
            benchmark,
            run,
            pending.warnings,
            pending.feedback(secret=secret),
            attempt=attempt.number if attempt else None,
            repeated=attempt is not None and attempt.commit != head,
            allowance=recorder.allowance(benchmark, run.team, now, late=late) if limited else None,
        )


def _due(review: PullReview, pendings: Sequence[PendingRun], verdict: Verdict) -> datetime | None:
    """Return when an entry's turn came. If it has not, the verdict says when it will, if ever.

    Attempts count from that time, so a Sync that wakes late takes none from a team.
    """
    run, benchmark = pendings[0].run, review.board.benchmark(pendings[0].run.benchmark)
    now, end, opens = review.context.github.now(), closes(benchmark), benchmark.settings.rules.opens
    if late := benchmark.is_late(run):
        opens, end = min(benchmark.closed or now, now), None
    if opens and now < opens:
        _postpone(verdict, run, opens, "the benchmark to open")
        return None
    # Waiting past the close frees no attempt, or a queue would get round the daily limit.
    since = min(review.waiting_since, end or now)
    since = max(since, opens or since)
    used_up = []
    for new in (pending.run for pending in pendings if pending.costs_attempt):
        part = review.board.benchmark(new.benchmark)
        if not (
            allowance := review.context.recorder.allowance(part, run.team, since, late=late)
        ).available:
            used_up.append((new, allowance.next_free))
    if not used_up:
        return since
    run, free = max(used_up, key=lambda pair: pair[1].timestamp() if pair[1] else math.inf)
    if free and not (end and free > end):
        if free <= now:
            return free
        _postpone(verdict, run, free, "an attempt")
        return None
    until = " before the close" if free else ""
    remedy = "The run is not scored."
    if len(pendings) > 1:
        remedy = "No part is scored. Leave out those that have none left, and submit again."
    problem = Problem(f"your team has no attempt left{until}", remedy, run.folder)
    verdict.state, verdict.headline = "failure", "No attempt left"
    verdict.problems = [*verdict.problems, problem]
    return None


def _postpone(verdict: Verdict, run: Run, until: datetime, cause: str) -> None:
    if verdict.state != "failure":
        verdict.state, verdict.headline = "pending", f"Valid, and waiting for {cause}"
    verdict.wake = min(until, verdict.wake or until)
    verdict.notes.append(
        f"{code(run.id)} will be scored by itself after {when(until)}. GitHub can take hours "
        "to wake the bot, so comment `/score` after that time to have it sooner. "
        "Close this pull request if you would rather keep that attempt."
    )
