"""Pull requests that maintainers merged. Attempts are recorded before main is scored."""

from collections.abc import Collection
from datetime import timedelta

from sealboard.board.run import run_folder
from sealboard.errors import Report
from sealboard.github.bot.attempts import result_of
from sealboard.github.bot.case import Desk
from sealboard.github.bot.conversation import Conversation
from sealboard.github.bot.memory import Owed
from sealboard.github.bot.verdict import Verdict, publishable
from sealboard.github.client import GitHubError, Unavailable
from sealboard.github.pulls import Pull, merged_pulls, read_pull
from sealboard.github.rules.change import team_of
from sealboard.github.rules.membership import teams_of
from sealboard.results.attempts import History, Receipt
from sealboard.scoring.guard import InvalidRunError

_MARGIN = timedelta(days=1)  # Longer than any Sync, during which main can move unseen.


def account_for_merges(desk: Desk, own: Collection[str]) -> None:
    """Record what members' pull requests have brought to main. `own` are the bot's commits."""
    notes, main = desk.records.memory.sync, desk.main
    if notes.main != main.commit:
        known = notes.main if notes.main and main.git.has(notes.main) else None
        span = f"{known}..{main.commit}" if known else main.commit
        changing = main.git.run("rev-list", "--first-parent", span, "--", "submissions").split()
        if set(changing) - set(own):
            new = set(main.git.run("rev-list", span).split()) - set(own)
            since = notes.main_read - _MARGIN if notes.main_read else None
            pulls = [p for p in merged_pulls(desk.github, since) if p.merge_commit in new]
            notes.owed += [owed for pull in pulls for owed in _brought(desk, pull)]
            notes.untold += [pull.number for pull in pulls if _was_held(desk, pull)]
        notes.main, notes.main_read = main.commit, desk.github.now()
    for owed in list(notes.owed):
        if _settle(desk, owed):
            notes.owed.remove(owed)


def tell_of_merges(desk: Desk, report: Report) -> None:
    """Bring the comments up to date, once the attempts are pushed and main is scored."""
    memory = desk.records.memory
    conversation = Conversation(desk.github, memory, desk.people, [])
    owing = {owed.receipt.pull_request for owed in memory.sync.owed}
    for number in sorted(set(memory.sync.untold) - owing):
        try:
            pull = read_pull(desk.github, number)
            conversation.recall(pull)
            conversation.answer(pull, _on_merged(desk, pull))
        except Unavailable:
            raise
        except Exception as error:  # No comment on what is merged may hold up what is not.
            report.warnings += publishable(error)
            if isinstance(error, GitHubError) and (error.status or 0) >= 500:
                continue
        memory.sync.untold = [other for other in memory.sync.untold if other != number]


def _was_held(desk: Desk, pull: Pull) -> bool:
    """Return whether the bot's comment says that a pull request waits, or is refused."""
    notes = desk.records.memory.of(pull.number)
    return notes.comment is not None and not notes.status.startswith(f"success {pull.head}")


def _on_merged(desk: Desk, pull: Pull) -> Verdict:
    board, records, report = desk.main.board, desk.records, Report()
    verdict = Verdict("success", "Merged", final=True)
    for owed in _brought(desk, pull):
        if not _is_on_main(desk, owed):
            continue
        with report.collecting():
            run = board.run(owed.benchmark, owed.team, owed.run)
            valid, receipt = records.read(run), History(board.benchmark(run.benchmark)).receipt(run)
            if receipt and receipt.pull_request == pull.number:
                trial = records.trial(valid)
                told = result_of(desk, trial, pull.head, secret=not trial.costs_attempt)
                verdict.results.append(told)
    if report.errors:
        verdict.state, verdict.headline = "failure", "Merged, but not all of it can be scored"
        verdict.problems = report.errors
    elif any(result.showings for result in verdict.results):
        verdict.headline = "Merged and scored"
    return verdict


def _is_on_main(desk: Desk, owed: Owed) -> bool:
    return (desk.main.board.root / run_folder(owed.benchmark, owed.team, owed.run)).is_dir()


def _brought(desk: Desk, pull: Pull) -> list[Owed]:
    """Return the runs that a pull request changed in the folder of its author's team."""
    main, author = desk.main, pull.author
    teams = teams_of(main.board, author)
    if not (author and teams):
        return []
    main.need(pull.head)
    main.need(base := pull.base or f"{pull.merge_commit}^")
    paths = main.git.changed(main.git.fork_point(base, pull.head) or base, pull.head)
    paths += main.git.changed(f"{pull.merge_commit}^", f"{pull.merge_commit}")
    runs = {tuple(p.split("/")[1:4]) for p in paths if team_of(p) in teams and p.count("/") > 3}
    notes = desk.records.memory.of(pull.number)
    arrived = notes.arrived if notes.head == pull.head else None
    receipt = Receipt(pull_request=pull.number, commit=pull.head, time=arrived or pull.updated)
    return [
        Owed(benchmark=slug, team=team, run=name, account=author.id, receipt=receipt)
        for team, slug, name in sorted(runs)
        if not slug.startswith("_")
    ]


def _settle(desk: Desk, owed: Owed) -> bool:
    """Record a run's attempt, whatever the limits say. Return False if that has to wait."""
    board, records, broken = desk.main.board, desk.records, Report()
    if not _is_on_main(desk, owed):
        return True
    trial = None
    with broken.collecting():  # Scoring main meets the same fault, and reports it.
        run = board.run(owed.benchmark, owed.team, owed.run)
        if History(board.benchmark(owed.benchmark)).receipt(run):
            return True
        try:
            trial = records.trial(records.read(run))
        except InvalidRunError:
            return True
    if trial:
        records.memory.sync.untold.append(owed.receipt.pull_request)
        records.record(trial, owed.receipt, desk.github.now(), account=owed.account, waived=True)
    return trial is not None
