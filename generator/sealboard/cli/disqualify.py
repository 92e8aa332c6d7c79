"""`sealboard disqualify`."""

import click

from sealboard.board.repository import Board
from sealboard.cli.boards import ledgers
from sealboard.cli.common import note, say
from sealboard.maintenance.lifecycle import disqualify


@click.command("disqualify")
@click.argument("slug")
@click.argument("run", metavar="TEAM/RUN")
@click.option("--reason", help="Why. The run's page shows it.")
@click.option("--undo", is_flag=True, help="Put the run back.")
def command(slug: str, run: str, reason: str | None, undo: bool) -> None:
    """Take a run out of the ranking, with a public reason. Needs no key."""
    reason = (reason or "").strip() or None
    if undo == bool(reason):
        raise click.UsageError("Give either --reason or --undo.")
    if "/" not in run:
        raise click.UsageError("Name the run with its team, as TEAM/RUN.")
    changed = disqualify(Board.find(), slug, run, reason)
    say(f"{run} is {'no longer disqualified' if undo else 'disqualified'}.")
    note(f"Commit and push {ledgers(changed)} to publish it.")
