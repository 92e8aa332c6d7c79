"""The verdict on one pull request: whose it is, whether it is valid, and what comes next."""

from dataclasses import dataclass, field, replace

from sealboard.board.anonymous import open_details
from sealboard.board.benchmark import Benchmark
from sealboard.board.contacts import open_contact
from sealboard.board.renames import check_not_given_up
from sealboard.board.repository import Board
from sealboard.board.rules import check_details
from sealboard.board.run import Run
from sealboard.board.submission import check_stored
from sealboard.board.team import Team, team_file
from sealboard.errors import Report, fault
from sealboard.github.bot.attempts import by_entry, score_if_allowed
from sealboard.github.bot.context import PullReview
from sealboard.github.bot.disqualified import disqualified_twin
from sealboard.github.bot.failures import as_board_error, collect_team_errors
from sealboard.github.bot.forms import review_form
from sealboard.github.bot.key_changes import keep_time, read_and_note
from sealboard.github.bot.markdown import code, plain
from sealboard.github.bot.verdict import Verdict
from sealboard.github.pulls import User
from sealboard.github.rules.change import Change, Proposal, RunChange
from sealboard.github.rules.eligibility import (
    check_contact,
    check_entry,
    check_not_official,
    too_late,
)
from sealboard.github.rules.membership import (
    check_new_members,
    check_one_team,
    not_a_member,
    team_on_main,
    teams_of,
)
from sealboard.github.rules.privacy import changed_keys, check_privacy, check_private_score
from sealboard.judging import intake

_NO_SCORE_YET = "A team gets no secret score, and uses no attempt, until it is let in."
_ADMIT = "**Maintainers:** comment `/admit`, or merge this. Nothing more is needed from the team."
_LATE_UNLESS = (
    "A run that is merged now is marked late. A maintainer can then rank it with "
    "`sealboard official`, giving a public reason."
)
_ADMIT_IGNORED = (
    "The last `/admit` may have been for an earlier version of this, so it needs another."
)
_BY_HAND = (
    "This changes nothing in `submissions/`, so the bot neither scores nor merges it. "
    "A maintainer can review it, and comment `/admit` to clear this status."
)


@dataclass
class ValidChange:
    """What a valid proposal does. The texts are Markdown."""

    proposal: Proposal
    new_team: bool
    runs: list[Run] = field(default_factory=list)
    """The runs whose data is new."""
    notes: list[str] = field(default_factory=list)
    membership: str = ""
    """How the members change, which needs a maintainer."""
    exceptions: list[str] = field(default_factory=list)
    """Other things that need a maintainer's approval."""
    after_reveal: bool = False
    """Whether it would change a ranking whose final scores or answers are out."""


def decide(review: PullReview) -> Verdict:
    """Return the verdict. The attempt for any score that it shows has been pushed already.

    A failure that is not the team's fault is raised.
    """
    report = Report()
    with collect_team_errors(report):
        change = Change(review.context.main, review.pull.head)
        if change.tree and (forms := change.forms):
            change.stand_for(review_form(review, change.tree, forms))
    if report.errors:
        return _refusal(report)
    review.notes.watched = change.watched
    with collect_team_errors(report):
        author, team = _owner(review, change)
    if report.errors:
        return _on_non_submission(review, change, report)
    review.notes.watched += _teams_sharing_accounts(review.board, team, author)
    with collect_team_errors(report):
        valid = validate_change(review, change, team, author)
    if report.errors:
        review.is_approved(
            _team_subject(change, team)
        )  # A team can be let in while it mends its run.
        return _refusal(report)
    return _on_valid(review, change, valid, author)


def _teams_sharing_accounts(board: Board, team: Team, author: User) -> list[str]:
    """Return the folders of other teams with any of these accounts, which may yet leave them."""
    accounts = team.ids | {author.id}
    others = (t for t in board.teams(Report()) if t.name != team.name and t.ids & accounts)
    return [f"submissions/{other.name}" for other in others]


def _team_subject(change: Change, team: Team) -> str:
    """Return what `/admit` approves of a team: its `team.yml`, whatever happens to its runs."""
    return f"{team.name} {change.files.entries[team_file(team.name)].id}"


def _owner(review: PullReview, change: Change) -> tuple[User, Team]:
    """Return the author and their team, if this is a member's change to its folder alone."""
    author, branch = review.pull.author, review.context.main.branch
    if author is None:
        raise fault("the account that opened this has been deleted", "Open a new one.")
    if review.pull.base_branch != branch:
        raise fault(f"this is not aimed at the branch '{branch}'", "Edit its base branch.")
    if not change.paths:
        raise fault("this changes nothing", "Close it.")
    if change.team is None:
        inside = [f"submissions/{team}/" for team in teams_of(review.board, author) or change.teams]
        raise fault(
            "this changes files outside your team's folder",
            "Leave them out. The bot takes only changes within one `submissions/TEAM/`.",
            examples=[path for path in change.paths if not path.startswith(tuple(inside[:1]))],
        )
    with as_board_error():
        before = team_on_main(review.board, change.team)
    if before and author.id not in before.ids:
        raise not_a_member(before, author)
    check_not_given_up(review.board.benchmarks(Report()), "team", change.team)
    after = change.team_after(change.team)
    if not before and author.id not in after.ids:
        raise not_a_member(after, author, new=True)
    return author, after


def _on_non_submission(review: PullReview, change: Change, report: Report) -> Verdict:
    """Answer what is not a team member's submission. It is never scored or merged."""
    pull = review.pull
    ordinary = Verdict("success", "Not a submission: left to the maintainers", quiet=True)
    own = change.team in teams_of(review.board, pull.author)
    if not own and (pull.internal or review.context.people.is_maintainer(pull.author)):
        return ordinary
    if not change.paths or any(path.lower().startswith("submissions") for path in change.paths):
        return _refusal(report)
    if review.is_approved(pull.head):
        return ordinary
    return Verdict("pending", "Not a submission: waiting for a maintainer", notes=[_BY_HAND])


def _refusal(report: Report) -> Verdict:
    note = (
        "This costs no attempt. Push a fix to this branch, or send it again in the same way: "
        "with `sealboard submit`, a new file from the form, or `sealboard judge --send`."
    )
    return Verdict("failure", "Not accepted", report.errors, notes=[note])


def _on_valid(review: PullReview, change: Change, valid: ValidChange, author: User) -> Verdict:
    pull, members = review.pull, _team_subject(change, valid.proposal.team)
    requests = [text for text in (valid.membership, *valid.exceptions) if text]
    approved = bool(requests) and review.is_approved(pull.head if valid.exceptions else members)
    verdict = Verdict("success", "Valid", notes=valid.notes)
    may_score = (approved or not (valid.new_team or valid.after_reveal)) and not pull.draft
    for runs in by_entry(review.board, valid.runs):
        score_if_allowed(review, runs, author.id if may_score else None, verdict)
    if verdict.state == "failure":
        return verdict
    if pull.draft:
        verdict.state, verdict.headline = "pending", "Valid, and waiting as a draft"
        verdict.notes.append("Mark it ready for review to go on. A draft uses no attempt.")
    elif requests and not approved:
        verdict.state, verdict.headline = "pending", "Valid, and waiting for a maintainer"
        verdict.notes += [*requests, *([_NO_SCORE_YET] if valid.new_team else []), _ADMIT]
        verdict.notes += [_ADMIT_IGNORED] if review.notes.admit_ignored else []
    elif verdict.state == "success":
        verdict.headline = "Scored" if any(r.splits for r in verdict.runs) else "Accepted"
        verdict.merge = approved or _merges_automatically(review.board, valid.proposal)
        verdict.notes += [] if verdict.merge else ["A maintainer will merge this."]
    return verdict


def _merges_automatically(board: Board, proposal: Proposal) -> bool:
    """Return whether `auto-merge` is on for all its runs or, with none, for any benchmark."""
    if proposal.runs or proposal.judgments:
        return all(board.benchmark(run.slug).settings.rules.auto_merge for run in proposal.runs)
    return any(benchmark.settings.rules.auto_merge for benchmark in board.benchmarks(Report()))


def validate_change(review: PullReview, change: Change, team: Team, author: User) -> ValidChange:
    """Return what a change does, or raise all that is wrong with it."""
    board, report = review.board, Report()
    if not change.merged_paths:
        raise fault("main has all of this already", "Close it.")
    with as_board_error():
        for slug in set(change.slugs) & set(board.slugs):
            board.benchmark(slug)
    proposal, before = change.proposal(board, team), team_on_main(board, team.name)
    valid = ValidChange(proposal, new_team=before is None)
    check_one_team(board, team, author)
    for slug in sorted({changed.slug for changed in proposal.runs}):
        _validate_runs(review, board.benchmark(slug), valid, report)
    for path in set(proposal.contacts) & set(change.merged_paths):
        with collect_team_errors(report):
            open_contact(board, path, change.files[path], review.context.key)
            valid.notes.append("This sets the team's contact address, which stays sealed.")
    for path, data in proposal.judgments.items():
        with collect_team_errors(report):
            valid.notes.append(
                plain(intake.review(board, review.context.key, path, data, author.id))
            )
    report.check()
    check_new_members(before, team, author, review.context.people)
    if before is None or before.ids != team.ids:
        valid.membership = _membership(before, team)
    # A key opens the team's next runs, so only its owner can set it without a maintainer.
    others = [member for member in changed_keys(before, team) if member.id != author.id]
    if before and others:
        logins = ", ".join(code(member.login) for member in others)
        valid.membership = f"{valid.membership} This changes the key of {logins}.".strip()
    return valid


def _validate_runs(
    review: PullReview, benchmark: Benchmark, valid: ValidChange, report: Report
) -> None:
    team = valid.proposal.team
    own = review.board.runs(benchmark.slug, Report(), team=team.name, private=True)
    on_main = {run.name: run for run in own}
    changes = {
        c.name: _new_if_published(c, on_main.get(c.name))
        for c in valid.proposal.runs
        if c.slug == benchmark.slug
    }
    ranking = [c for c in changes.values() if _affects_ranking(c, on_main.get(c.name))]
    end = review.missed_close(benchmark) if ranking else None
    if end and keep_time(review, ranking, end):
        end = None
    in_time, end = end is None, None if benchmark.takes_late_runs else end
    if end and any(change.run for change in ranking):
        raise too_late(benchmark, end)
    check_not_official(benchmark, team.name, (change.name for change in ranking))
    if any(change.run for change in ranking):
        kept = [run for name, run in on_main.items() if name not in changes]
        check_entry(benchmark, team, [c.run for c in changes.values() if c.run], kept, report)
        check_contact(benchmark, team, valid.proposal.contacts, report)
    # A team could keep many drafts from before the close, and choose among them afterwards.
    if ranking and in_time and benchmark.closed:
        valid.after_reveal |= not benchmark.takes_late_runs
        said = valid.notes if benchmark.takes_late_runs else valid.exceptions
        title = plain(benchmark.title)
        said.append(f"This came in time, but the final scores of {title} are out now.")
        said += [] if _LATE_UNLESS in said else [_LATE_UNLESS]
    for change in changes.values():
        id = f"{team.name}/{change.name}"
        name = f"{code(id)} on {plain(benchmark.title)}"
        if id in benchmark.ledger.disqualified:
            valid.exceptions.append(f"{name} is disqualified, and this changes it.")
        if change.run is None:
            valid.notes.append(f"This withdraws {name}. Its attempts stay used.")
            valid.exceptions += [f"{name} is withdrawn after the close."] if end else []
            continue
        _check_details(review, benchmark, change.run, report)
        if not change.new_data:
            valid.notes.append(f"This edits the details of {name}, which costs no attempt.")
            continue
        with collect_team_errors(report):
            check_stored(benchmark, change.run)
            check_private_score(benchmark, team, change.run, report)
            opened = read_and_note(review, change.run)
            valid.runs.append(opened.run)
            if change.run.settings.private:  # To name its twin would be to tell its score.
                continue
            if (twin := disqualified_twin(review.context, benchmark, opened)) not in (None, id):
                same = f"{name} is the same as {code(str(twin))}, which is disqualified."
                valid.exceptions.append(same)


def _new_if_published(change: RunChange, before: Run | None) -> RunChange:
    """Return an edit of `private` as a new run, since it adds one to the ranking or removes it."""
    if change.run and before and change.run.settings.private != before.settings.private:
        return replace(change, new_data=True)
    return change


def _check_details(review: PullReview, benchmark: Benchmark, run: Run, report: Report) -> None:
    fields, rules = benchmark.settings.fields, benchmark.settings.rules
    check_privacy(benchmark, run, report)
    check_details(run, fields, rules, report)
    if run.settings.anonymous and not report.errors:
        with report.collecting():
            named = open_details(benchmark, run, review.context.key).run
            check_details(named, fields, rules, report)


def _affects_ranking(change: RunChange, before: Run | None) -> bool:
    """Return whether a change is more than a new description or link, which may come late."""
    if change.run is None or before is None or change.new_data:
        return True
    return change.run.settings.primary != before.settings.primary


def _membership(before: Team | None, after: Team) -> str:
    if before is None:
        return f"This registers the team {code(after.name)}, with {_logins(after, after.ids)}."
    steps = {
        "adds": _logins(after, after.ids - before.ids),
        "removes": _logins(before, before.ids - after.ids),
    }
    done = " and ".join(f"{verb} {logins}" for verb, logins in steps.items() if logins)
    return f"In the team {code(after.name)}, this {done}."


def _logins(team: Team, ids: set[int]) -> str:
    return ", ".join(code(member.login) for member in team.settings.members if member.id in ids)
