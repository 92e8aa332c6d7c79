"""`sealboard sync`."""

from pathlib import Path

import click

from sealboard.board.repository import Board
from sealboard.cli.common import key_option, say, warn
from sealboard.errors import SealboardError
from sealboard.github.bot.sync import Sync
from sealboard.github.remote import connect
from sealboard.words import plural


@click.command("sync")
@click.option(
    "--repo",
    metavar="OWNER/NAME",
    envvar="GITHUB_REPOSITORY",
    help="The board's repository. By default, the workflow's, or the one in site/board.yml.",
)
@click.option("--no-score", is_flag=True, help="Answer pull requests, but leave main to `score`.")
@click.option(
    "--jobs",
    type=click.IntRange(min=0),
    default=1,
    metavar="N",
    help="Score main in N processes. 0 takes one for each core.",
)
@key_option
def command(repo: str | None, no_score: bool, jobs: int, key_file: Path | None) -> None:
    """Answer pull requests, score main and push the results.

    It brings this checkout up to the main branch on GitHub, and runs any task code that is
    there. It replaces results/ with the branch `results`. It can be stopped and run again.
    """
    root, github = Board.find().root, connect(repo)
    summary = Sync(root, github, key_file, jobs=None if no_score else jobs or -1, tell=say).run()
    warn(*summary.warnings)
    if summary.limited:
        warn("GitHub's rate limit for this token is reached. The next Sync goes on from here.")
    done = f"Scored {plural(summary.scored, 'run')} on main"
    if no_score:
        done = f"Left {plural(summary.outdated, 'run')} on main to score"
    site = "needs building" if summary.changed else "is up to date"
    say(f"{done}, with {plural(github.requests, 'request')} to GitHub. The site {site}.")
    if summary.problems:
        raise SealboardError(*summary.problems)
