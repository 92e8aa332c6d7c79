"""`sealboard doctor`."""

from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import key_option, note, say, warn
from sealboard.errors import SealboardError
from sealboard.github.client import GitHub
from sealboard.github.doctor.checkup import Checkup
from sealboard.github.remote import connect
from sealboard.words import plural


@click.command("doctor")
@click.option(
    "--fix",
    is_flag=True,
    help="Set up what GitHub's API allows. With the key, put it in the protected environment.",
)
@click.option(
    "--repo",
    metavar="OWNER/NAME",
    help="The board's repository. By default, the one in site/board.yml, or git's remote.",
)
@click.option("--local", is_flag=True, help="Check only the files here, and not the repository.")
@key_option
@trust_option
def command(
    fix: bool, repo: str | None, local: bool, key_file: Path | None, trust_task: bool
) -> None:
    """Find what is amiss with the board and, with an admin's token, with its repository.

    Each finding comes with its fix. With the key, it also looks for the secret answers among the
    files that git takes. It changes no file here.
    """
    if local and (fix or repo):
        raise click.UsageError("--local leaves GitHub alone, so it goes without --fix and --repo.")
    board = open_board(trust_task)
    checkup = Checkup(board, board_key(board.keyring, key_file, required=False), fix=fix)
    github = None if local else _connect(repo, required=fix or bool(repo))
    checkup.examine_board()
    if github:
        checkup.examine_repository(github)
    _tell(checkup, f"The board and {github.repository} are" if github else "The board is")


def _connect(repo: str | None, *, required: bool) -> GitHub | None:
    try:
        return connect(repo)
    except SealboardError as error:
        if required:
            raise
        note(f"The repository is not checked: {error}")
        return None


def _tell(checkup: Checkup, subject: str) -> None:
    for finding in checkup.fixed:
        say(f"Fixed: {finding.problem.what}.")
    if checkup.started_sync:
        say("Started Sync. It publishes the site in a few minutes.")
    for finding in checkup.remaining:
        if not finding.serious:
            warn(finding.problem)
    if fixable := sum(finding.repair is not None for finding in checkup.remaining):
        findings = plural(len(checkup.remaining), "finding")
        note(f"`sealboard doctor --fix` mends {fixable} of {findings}.")
    if errors := [finding.problem for finding in checkup.remaining if finding.serious]:
        raise SealboardError(*errors)
    but = f", but for {plural(len(checkup.remaining), 'warning')}" if checkup.remaining else ""
    say(f"{subject} in order{but}.")
