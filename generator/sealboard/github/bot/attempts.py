"""Whether a valid run is scored now, later or never. If now, its attempt is recorded first."""

from datetime import datetime

from sealboard.board.run import Run
from sealboard.errors import Problem
from sealboard.github.bot.context import BotContext, PullReview
from sealboard.github.bot.failures import as_board_error
from sealboard.github.bot.markdown import code
from sealboard.github.bot.verdict import RunFeedback, Verdict
from sealboard.github.rules.eligibility import closes
from sealboard.results.attempts import Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.words import when


def score_if_allowed(review: PullReview, run: Run, account: int | None, verdict: Verdict) -> None:
    """Add a run's feedback to a verdict, with secret scores only if an `account` is charged."""
    recorder, pull, now = review.context.recorder, review.pull, review.context.github.now()
    with as_board_error():
        pending = recorder.score(recorder.read(run))
        if pending.fails_in_public():
            account = None
            verdict.notes.append("A failure on public references costs no attempt.")
    due = None
    if account and (due := _due(review, pending, verdict)):
        receipt = Receipt(pull_request=pull.number, commit=pull.head, time=review.arrived)
        recorder.record(pending, receipt, now, due=due, account=account)
    verdict.runs.append(run_feedback(review.context, pending, pull.head, secret=due is not None))
    if verdict.runs[-1].failed:
        verdict.state, verdict.headline = "failure", "The scoring program failed"


def run_feedback(
    context: BotContext, pending: PendingRun, head: str, *, secret: bool
) -> RunFeedback:
    """Return the feedback on a run: with `secret`, also the scores whose attempt is recorded."""
    run, recorder, now = pending.run, context.recorder, context.github.now()
    benchmark, attempt = (
        context.main.board.benchmark(run.benchmark),
        pending.earlier if secret else None,
    )
    limited = any(split.secret and split.shown for split in benchmark.scored_splits)
    with as_board_error():
        return RunFeedback(
            benchmark,
            run,
            recorder.read(run).warnings,
            pending.feedback(secret=secret),
            attempt=attempt.number if attempt else None,
            repeated=attempt is not None and attempt.commit != head,
            allowance=recorder.allowance(benchmark, run.team, now) if limited else None,
        )


def _due(review: PullReview, pending: PendingRun, verdict: Verdict) -> datetime | None:
    """Return when a run's turn came. If it has not, the verdict says when it will, if ever.

    Attempts count from that time, so a Sync that wakes late takes none from a team.
    """
    run, benchmark = pending.run, review.board.benchmark(pending.run.benchmark)
    now, end, opens = review.context.github.now(), closes(benchmark), benchmark.settings.rules.opens
    if opens and now < opens:
        _postpone(verdict, run, opens, "the benchmark to open")
        return None
    # Waiting past the close frees no attempt, or a queue would get round the daily limit.
    since = min(review.waiting_since, end or now)
    since = max(since, opens or since)
    allowance = review.context.recorder.allowance(benchmark, run.team, since)
    if allowance.available or not pending.costs_attempt:
        return since
    if (free := allowance.next_free) and not (end and free > end):
        if free <= now:
            return free
        _postpone(verdict, run, free, "an attempt")
        return None
    until = " before the close" if free else ""
    problem = Problem(f"your team has no attempt left{until}", "The run is not scored.", run.folder)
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
