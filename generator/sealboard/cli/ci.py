"""`sealboard ci`."""

from pathlib import Path

import click

from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.site import BUILT_SITE
from sealboard.cli.common import PATH, say, warn
from sealboard.errors import Report
from sealboard.github.checkout import Checkout
from sealboard.github.remote import connect
from sealboard.github.results_branch import ResultsBranch
from sealboard.github.workflows.shards import gather
from sealboard.tasks.program import Program
from sealboard.words import plural

_repo_option = click.option(
    "--repo",
    metavar="OWNER/NAME",
    envvar="GITHUB_REPOSITORY",
    help="The board's repository. By default, the workflow's.",
)


@click.group("ci")
def command() -> None:
    """Steps that the board's workflows run. You have no need to run them yourself."""


@command.command("check")
@click.argument("commit")
@_repo_option
def check_command(commit: str, repo: str | None) -> None:
    """Validate the submission in a pull request's head COMMIT, without the key.

    It runs in a checkout of main, and runs any task code that is there. COMMIT is read as data.
    """
    from sealboard.github.workflows.precheck import precheck

    report = Report()
    runs = precheck(Checkout(Board.find().root, connect(repo)), commit, report)
    warn(*report.warnings)
    report.check()
    if runs is None:
        say("This is no change within one team's folder, so there is nothing to validate.")
    else:
        say(f"The files are in order, with {plural(runs, 'run')}. The bot's comment says the rest.")


@command.command("programs")
def programs_command() -> None:
    """Install what the scoring programs require, in a step that has no key."""
    report = Report()
    for benchmark in Board.find().benchmarks(Report()):
        with report.collecting(file=benchmark.folder):
            if benchmark.has_program and isinstance(task := benchmark.task, Program):
                libraries = len(task.environment.versions)
                say(f"{benchmark.slug} is ready, with {plural(libraries, 'package')}.")
    report.check()


@command.command("gather")
@click.argument("folder", type=PATH, metavar="DIR")
@_repo_option
def gather_command(folder: Path, repo: str | None) -> None:
    """Push the Results that shards made, from DIR. `sync` then makes the standings."""
    github = connect(repo)
    branch = ResultsBranch(Board.find().root / RESULTS, github.account, github.repository)
    say(f"Gathered {plural(gather(folder, branch), 'file')}.")


@command.command("deploy")
@click.argument("artifact", type=int)
@_repo_option
def deploy_command(artifact: int, repo: str | None) -> None:
    """Put the ARTIFACT that holds _site/ on GitHub Pages, and wait until it is served."""
    from sealboard.github.workflows.deployment import deploy

    root = Board.find().root
    site = deploy(connect(repo), root, root / BUILT_SITE, artifact)
    state = "is live" if site.seen else "is deployed, but cannot be read from here"
    say(f"The site {state if site.new else 'was up to date already'}: {site.url}")
