"""Pull requests that maintainers merged. Attempts are recorded before main is scored."""

from collections.abc import Collection
from datetime import timedelta
from pathlib import Path

from sealboard.board.run import run_folder
from sealboard.errors import Report, fault
from sealboard.github.bot.attempts import add_overall, by_entry, run_feedback
from sealboard.github.bot.context import BotContext
from sealboard.github.bot.conversation import Conversation
from sealboard.github.bot.state import UnrecordedRun
from sealboard.github.bot.verdict import Verdict, publishable
from sealboard.github.client import GitHubError, Unavailable
from sealboard.github.pulls import Pull, merge_commit, merged_pulls, read_pull
from sealboard.github.rules.change import team_of
from sealboard.github.rules.membership import teams_of
from sealboard.results.attempts import History, Receipt
from sealboard.scoring.guard import InvalidRunError

_MARGIN = timedelta(days=1)  # Longer than any Sync, during which others can merge.
_EVENT_DELAY = timedelta(hours=1)  # A merge that has no event by then never gets one.


def record_merged_runs(context: BotContext, own: Collection[str]) -> None:
    """Record attempts for the runs that maintainers merged. `own` are the bot's own merges."""
    notes, main = context.recorder.state.sync, context.main
    if notes.main != main.commit:
        known = notes.main if notes.main and main.git.has(notes.main) else None
        span = f"{known}..{main.commit}" if known else main.commit
        changing = main.git.run("rev-list", "--first-parent", span, "--", "submissions").split()
        if set(changing) - set(own):
            new = set(main.git.run("rev-list", span).split()) - set(own)
            since = notes.main_read - _MARGIN if notes.main_read else None
            listed = merged_pulls(context.github, since)
            pulls = [pull for pull in listed if merging_commit(context, pull) in new]
            notes.unrecorded += [run for pull in pulls for run in _changed_runs(context, pull)]
            notes.uncommented += [pull.number for pull in pulls if _was_held(context, pull)]
        notes.main, notes.main_read = main.commit, context.github.now()
    # A failed download must stop Sync here, or main could be scored before these are recorded.
    main.worktree.fetch(_folder(context, merged) for merged in notes.unrecorded)
    for merged in list(notes.unrecorded):
        if _record_attempt(context, merged):
            notes.unrecorded.remove(merged)


def comment_on_merged(context: BotContext, report: Report) -> None:
    """Bring the comments up to date, once the attempts are pushed and main is scored."""
    state = context.recorder.state
    conversation = Conversation(context.github, state, context.people, [])
    waiting = {merged.receipt.pull_request for merged in state.sync.unrecorded}
    for number in sorted(set(state.sync.uncommented) - waiting):
        try:
            pull = read_pull(context.github, number)
            conversation.find_own_comment(pull)
            conversation.answer(pull, _on_merged(context, pull))
        except Unavailable:
            raise
        except Exception as error:  # This must not hold up the open pull requests.
            report.warnings += publishable(error)
            if isinstance(error, GitHubError) and (error.status or 0) >= 500:
                continue
        state.sync.uncommented = [other for other in state.sync.uncommented if other != number]


def merging_commit(context: BotContext, pull: Pull) -> str | None:
    """Return the commit that merged a pull request. GitHub is asked once for each."""
    notes = context.recorder.state.pull(pull.number)
    notes.merge_commit = notes.merge_commit or merge_commit(context.github, pull)
    # Main is not scored meanwhile, or the run's score would be shown without its attempt.
    if not notes.merge_commit and context.github.now() - pull.updated < _EVENT_DELAY:
        what = f"GitHub does not say yet which commit merged #{pull.number}"
        raise fault(what, "The next Sync asks again.")
    return notes.merge_commit


def _was_held(context: BotContext, pull: Pull) -> bool:
    """Return whether the bot's comment says that a pull request waits, or is refused."""
    notes = context.recorder.state.pull(pull.number)
    return notes.comment is not None and not notes.status.startswith(f"success {pull.head}")


def _on_merged(context: BotContext, pull: Pull) -> Verdict:
    board, recorder, report = context.main.board, context.recorder, Report()
    verdict, scored = Verdict("success", "Merged", final=True), {}
    for merged in _changed_runs(context, pull):
        if not _is_on_main(context, merged):
            continue
        board.worktree.fetch([_folder(context, merged)])
        with report.collecting():
            run = board.run(merged.benchmark, merged.team, merged.run)
            valid = recorder.read(run)
            receipt = History(board.benchmark(run.benchmark)).receipt(run)
            if receipt and receipt.pull_request == pull.number:
                pending = scored[run.folder] = recorder.score(valid)
                recorded = not pending.costs_attempt
                verdict.runs.append(run_feedback(context, pending, pull.head, secret=recorded))
    for runs in by_entry(board, [feedback.run for feedback in verdict.runs]):
        add_overall(context, [scored[run.folder] for run in runs], verdict)
    if report.errors or any(run.failed for run in verdict.runs):
        verdict.state, verdict.headline = "failure", "Merged, but not all of it can be scored"
        verdict.problems = report.errors
    elif any(run.splits for run in verdict.runs):
        verdict.headline = "Merged and scored"
    return verdict


def _is_on_main(context: BotContext, merged: UnrecordedRun) -> bool:
    return context.main.worktree.exists(_folder(context, merged))


def _folder(context: BotContext, merged: UnrecordedRun) -> Path:
    return context.main.board.root / run_folder(merged.benchmark, merged.team, merged.run)


def _changed_runs(context: BotContext, pull: Pull) -> list[UnrecordedRun]:
    """Return the runs that a pull request changed in the folder of its author's team."""
    main, author = context.main, pull.author
    teams = teams_of(main.board, author)
    if not (author and teams):
        return []
    main.need(pull.head)
    commit = merging_commit(context, pull)
    main.need(base := pull.base or f"{commit}^")
    paths = main.git.changed(main.git.fork_point(base, pull.head) or base, pull.head)
    paths += main.git.changed(f"{commit}^", f"{commit}")
    runs = {tuple(p.split("/")[1:4]) for p in paths if team_of(p) in teams and p.count("/") > 3}
    runs |= {tuple(f.split("/")[1:]) for f in context.recorder.state.pull(pull.number).unpacked}
    receipt = receipt_of(context, pull)
    return [
        UnrecordedRun(benchmark=slug, team=team, run=name, account=author.id, receipt=receipt)
        for team, slug, name in sorted(runs)
        if not slug.startswith("_")
    ]


def receipt_of(context: BotContext, pull: Pull) -> Receipt:
    """Return the receipt for the runs of a merged pull request."""
    notes = context.recorder.state.pull(pull.number)
    arrived = notes.arrived if notes.head == pull.head else None
    return Receipt(pull_request=pull.number, commit=pull.head, time=arrived or pull.updated)


def _record_attempt(context: BotContext, merged: UnrecordedRun) -> bool:
    """Record a run's attempt, whatever the limits say. Return False if that has to wait."""
    board, recorder, broken = context.main.board, context.recorder, Report()
    if merged.form and (board.root / merged.form).exists():
        return False
    if not _is_on_main(context, merged):
        return True
    with broken.collecting():  # Scoring main meets the same fault, and reports it.
        run = board.run(merged.benchmark, merged.team, merged.run)
        if History(board.benchmark(merged.benchmark)).receipt(run):
            return True
        try:
            pending = recorder.score(recorder.read(run))
        except InvalidRunError:
            return True
        pending.score_secret()
    if broken.errors:
        return False
    recorder.state.sync.uncommented.append(merged.receipt.pull_request)
    now = context.github.now()
    recorder.record([pending], merged.receipt, now, account=merged.account, waived=True)
    return True
