"""`sealboard logs`."""

from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import key_option, say
from sealboard.scoring.failures import stored_failures


@click.command("logs")
@click.argument("slug")
@click.option("--team", help="Show only this team's.")
@key_option
@trust_option
def command(slug: str, team: str | None, key_file: Path | None, trust_task: bool) -> None:
    """Show where a task failed, and what its program printed: on runs on main, and in attempts.

    It reads results/, and needs the key. The output may quote the answers: pass none of it on.
    """
    board = open_board(trust_task, [slug])
    benchmark = board.benchmark(slug)
    if team:
        board.team(team)
    failures = stored_failures(board, benchmark, board_key(board.keyring, key_file), team)
    for failure in failures:
        click.echo(str(failure))
    if not failures:
        say("results/ holds no failure of the task.")
