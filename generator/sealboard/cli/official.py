"""`sealboard official`."""

import click

from sealboard.board.official import OFFICIAL_FILE
from sealboard.board.repository import Board
from sealboard.cli.common import note, say
from sealboard.maintenance.official import make_official


@click.command("official")
@click.argument("slug")
@click.argument("run", metavar="TEAM/RUN")
@click.option("--reason", help="Why. The leaderboard and the run's page show it.")
@click.option("--undo", is_flag=True, help="Make the run late again.")
def command(slug: str, run: str, reason: str | None, undo: bool) -> None:
    """Rank a run that came after the reveal among the official ones. Needs no key.

    Its final scores are then shown in full, which cannot be taken back.
    """
    reason = (reason or "").strip() or None
    if undo == bool(reason):
        raise click.UsageError("Give either --reason or --undo.")
    if "/" not in run:
        raise click.UsageError("Name the run with its team, as TEAM/RUN.")
    changed = make_official(Board.find(), slug, run, reason)
    say(f"{run} is {'no longer made official' if undo else 'official'}.")
    files = ", ".join(f"{benchmark.folder}/{OFFICIAL_FILE}" for benchmark in changed)
    note(f"Commit and push {files} to publish it.")
