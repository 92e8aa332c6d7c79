"""Pull requests from the Submit page's form.

The bot reviews such a pull request as the files that its form stands for. Once it is merged, by
whomever, the bot replaces the form on main by those files. Nothing else ever reads a form.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from sealboard.board.form import Form, is_form, open_form
from sealboard.board.names import name_and_title
from sealboard.board.run import run_folder
from sealboard.board.settings import make_settings
from sealboard.board.site import KEYS_FILE
from sealboard.board.team import Member
from sealboard.errors import Report, SealboardError, fault
from sealboard.git import GitError
from sealboard.github.bot.context import BotContext, PullReview
from sealboard.github.bot.failures import as_board_error
from sealboard.github.bot.merged_by_hand import merging_commit, receipt_of
from sealboard.github.bot.pools import take_to_main
from sealboard.github.bot.state import UnrecordedRun
from sealboard.github.checkout import Checkout
from sealboard.github.client import GitHubError
from sealboard.github.commit_files import CommitFiles
from sealboard.github.pulls import Pull, merged_pulls
from sealboard.github.results_branch import Overtaken, PushError
from sealboard.github.rules.file_names import check_paths
from sealboard.github.rules.membership import not_a_member, team_on_main

_SCRATCH = "refs/sealboard/form"
_TRIES = 3


def review_form(review: PullReview, tree: str, paths: Sequence[str]) -> str:
    """Return a commit on main with what an open pull request's form stands for."""
    form = _read(review.context, tree, paths)
    # If it is refused here, a change to one of these can still put it right.
    review.notes.watched = [KEYS_FILE, f"submissions/{form.team}"]
    return _unpacked(review.context, review.pull, form, paths)


def unpack_all(
    context: BotContext, report: Report, just_merged: Mapping[str, Pull] | None = None
) -> None:
    """Unpack each form on main, in the order of their merges. `just_merged` goes by commit."""
    main, by_merge = context.main, dict[tuple[int, str], list[str]]()
    for path in filter(is_form, main.git.records("ls-tree", "--name-only", "-z", main.commit)):
        last = ("log", "-1", "--first-parent", "--format=%ct %H", main.commit, "--", path)
        seconds, commit = main.git.run(*last).split()
        by_merge.setdefault((int(seconds), commit), []).append(path)
    for (time, commit), paths in sorted(by_merge.items()):
        pull = (just_merged or {}).get(commit) or _merged_as(context, commit, time)
        try:
            if pull is None:
                raise fault("no pull request brought this form", "Have the team send it again.")
            _unpack(context, pull, paths)
        except (GitHubError, GitError, Overtaken, PushError):
            raise
        except SealboardError as error:
            report.warnings += error.redacted().problems
            remedy = "Each Sync tries again. If it cannot be unpacked, delete it and tell the team."
            report.warn("this form is merged, but not unpacked", remedy, file=max(paths))


def _merged_as(context: BotContext, commit: str, time: int) -> Pull | None:
    listed = merged_pulls(context.github, datetime.fromtimestamp(time, UTC) - timedelta(days=1))
    return next((pull for pull in listed if merging_commit(context, pull) == commit), None)


def _unpack(context: BotContext, pull: Pull, paths: Sequence[str]) -> None:
    """Replace the forms that a pull request brought to main by what they stand for."""
    form, state = _read(context, context.main.commit, paths), context.recorder.state
    for _ in range(_TRIES):
        commit = _unpacked(context, pull, form, paths)
        # If a maintainer merged it, its attempts are still to be recorded.
        runs = _unrecorded(context, pull, form, max(paths))
        state.sync.unrecorded += [run for run in runs if run not in state.sync.unrecorded]
        state.pull(pull.number).unpacked = [run_folder(r.benchmark, r.team, r.run) for r in runs]
        context.recorder.push(_title(pull))
        if take_to_main(context, commit, _title(pull), f"forms/{pull.number}"):
            return
    raise fault("main kept moving while a form was unpacked", "Nothing needs doing.")


def _read(context: BotContext, tree: str, paths: Sequence[str]) -> Form:
    """Open the latest of a pull request's forms, which is the one that counts.

    A correction comes as another file, and a fork's own main keeps those that were merged before.
    """
    git, path = context.main.git, max(paths)
    sent = CommitFiles.of_tree(git, tree, path)
    if path not in sent or not sent.entries[path].regular:
        raise fault("this is not a plain file", "Commit the file itself.", file=path)
    git.download([sent.entries[path].id])
    return open_form(path, sent[path], context.key)


def _unpacked(context: BotContext, pull: Pull, form: Form, paths: Sequence[str]) -> str:
    """Return a commit on main that has what a form stands for, and not the form."""
    board = context.main.board
    if (author := pull.author) is None:
        raise fault("the account that opened this has been deleted", "Open a new one.")
    with as_board_error():
        before = team_on_main(board, form.team)
        for slug in form.runs.keys() & set(board.slugs):
            board.benchmark(slug)
    if before and author.id not in before.ids:
        raise not_a_member(before, author)
    founder = make_settings(Member, login=author.login, id=author.id)
    files = form.files(board, before, founder, context.people.id_of)
    report = Report()
    check_paths([path for path, data in files.items() if data is not None], report)
    report.check()
    return _commit(context.main, dict.fromkeys(paths) | files, _title(pull))


def _unrecorded(context: BotContext, pull: Pull, form: Form, path: str) -> list[UnrecordedRun]:
    if not (form.runs and pull.author):
        return []
    name, account = name_and_title(form.answers.run, "run")[0], pull.author.id
    shared = {"account": account, "receipt": receipt_of(context, pull), "form": path}
    return [
        UnrecordedRun.model_validate({"benchmark": slug, "team": form.team, "run": name, **shared})
        for slug in form.runs
    ]


def _title(pull: Pull) -> str:
    return f"Unpack the form of #{pull.number}"


def _commit(main: Checkout, files: Mapping[str, bytes | None], message: str) -> str:
    """Return a commit of these changes to main, without touching the checkout."""
    committer = main.git.run("var", "GIT_COMMITTER_IDENT")
    lines = [f"commit {_SCRATCH}", f"committer {committer}", f"data {len(message)}", message]
    stream = ["\n".join([*lines, f"from {main.commit}"]).encode()]
    for path, data in files.items():
        if data is None:
            stream.append(f"D {path}".encode())
        else:
            stream.append(f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data)
    main.git.run("fast-import", "--quiet", "--force", data=b"\n".join([*stream, b""]))
    return main.git.run("rev-parse", _SCRATCH)
