"""Keeping the judges' pools current, and taking the references that they make to main."""

import math
from pathlib import Path

from sealboard._version import __version__
from sealboard.board.benchmark import Benchmark
from sealboard.board.judging import judging_folder
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.board.site import KEYS_FILE
from sealboard.board.storage import Folder, sha256
from sealboard.board.team import team_file
from sealboard.errors import Report, fault
from sealboard.github.bot.context import BotContext
from sealboard.github.bot.verdict import publishable
from sealboard.github.checkout import Checkout
from sealboard.github.client import GitHubError, Unavailable
from sealboard.github.pulls import CONTEXT, Pull, is_temporary, merge, pull_of_branch
from sealboard.github.results_branch import Overtaken, PushError
from sealboard.judging.packets import batch_folder
from sealboard.judging.pool import update_pool
from sealboard.judging.state import PoolStore


def update_pools(context: BotContext, report: Report) -> None:
    """Make a round of each benchmark that is judged. One that fails stops no other."""
    for benchmark in context.main.board.benchmarks(Report()):
        if benchmark.settings.judging and not benchmark.ledger.retired:
            try:
                _update_if_due(context, benchmark, report)
            except (Overtaken, PushError, Unavailable):
                raise
            except Exception as error:
                report.errors += publishable(error)


def _update_if_due(context: BotContext, benchmark: Benchmark, report: Report) -> None:
    """Run a round, unless nothing has changed since the last. Only a round downloads its inputs."""
    main, slug, noted = context.main, benchmark.slug, context.recorder.state.sync.pools
    pool = PoolStore(main.board, slug).read(context.key)
    is_due = pool is None or context.github.now().timestamp() >= (pool.due or math.inf)
    if pool and not is_due and noted.get(slug) == _inputs_digest(main, benchmark):
        report.warnings += pool.warnings
        return
    # After new references, a second round lets the pool take note of the new main.
    if not (_update(context, benchmark, report) and _update(context, benchmark, Report())):
        noted[slug] = _inputs_digest(main, benchmark)


def _input_folders(board: Board, slug: str) -> list[Path]:
    """Return the teams' folders of runs and of judgments for a benchmark."""
    runs = (f"submissions/{team}/{slug}" for team in board.team_names)
    judgments = (batch_folder(slug, team) for team in board.team_names)
    return [board.root / folder for folder in (*runs, *judgments)]


def _inputs_digest(main: Checkout, benchmark: Benchmark) -> str:
    """Return a digest of a pool and of all that a round reads, from git's ids where it can."""
    board = main.board
    settings = [KEYS_FILE, benchmark.folder, *map(team_file, board.team_names)]
    paths = [*(board.root / name for name in settings), *_input_folders(board, benchmark.slug)]
    blobs = (f"{n} {entry.blob}" for path in paths for n, entry in main.index.under(path).items())
    pool = Folder(judging_folder(main.results.folder, first_slug(benchmark)), "")
    return sha256(__version__, *blobs, *(f"{name} {pool.checksum(name)}" for name in pool))


def _update(context: BotContext, benchmark: Benchmark, report: Report) -> bool:
    """Make one round, and return whether it made references."""
    main = context.main
    main.worktree.fetch(_input_folders(main.board, benchmark.slug))
    try:
        made = update_pool(main.board, benchmark.slug, context.key, now=context.github.now())
        commit = main.commit_aside([benchmark.folder], made.summary) if made.main else None
    finally:
        main.discard(benchmark.folder)  # Only what GitHub has taken is scored against.
    report.warnings += made.warnings
    if commit:
        # The pool remembers which items are live, so it is stored before its references are.
        context.recorder.push(made.summary)
        take_to_main(context, commit, made.summary, f"references/{benchmark.slug}")
    return commit is not None


def take_to_main(context: BotContext, commit: str, title: str, branch: str) -> bool:
    """Push a commit to main, or merge it from `branch`. Return False if main has moved on."""
    main = context.main
    if not main.git.attempt("push", main.git.url, f"{commit}:refs/heads/{main.branch}").returncode:
        return main.advance(commit)
    return not main.refresh() and main.advance(_by_pull_request(context, branch, commit, title))


def _by_pull_request(context: BotContext, branch: str, commit: str, title: str) -> str:
    """Take a commit to a protected main, and return main's new commit."""
    github, main = context.github, context.main
    try:
        if not (listed := pull_of_branch(github, github.repository.partition("/")[0], branch)):
            main.git.run("push", "--quiet", main.git.url, f"+{commit}:refs/heads/{branch}")
            listed = github.call("pulls.create", title=title, head=branch, base=main.branch)
        pull = Pull.parse(listed)
        status = {"state": "success", "context": CONTEXT, "description": "Made by the bot"}
        github.call("repos.create_commit_status", sha=pull.head, repeatable=True, **status)
        return str(merge(github, pull, title))
    except Unavailable:
        raise
    except GitHubError as error:
        remedy = f"Merge the branch '{branch}', or let workflows open and merge pull requests."
        if is_temporary(error):
            remedy = f"The next Sync tries again. You can also merge the branch '{branch}'."
        what = f"the bot's branch '{branch}' did not reach main: {error.message}"
        raise fault(what, remedy) from None
