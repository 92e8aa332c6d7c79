"""`sealboard rename`."""

import click

from sealboard.board.renames import Named
from sealboard.board.repository import Board
from sealboard.cli.common import note, say
from sealboard.maintenance.renaming import Move, rename


@click.command("rename")
@click.argument("kind", type=click.Choice(["team", "benchmark"]))
@click.argument("old")
@click.argument("new")
def command(kind: Named, old: str, new: str) -> None:
    """Rename a team or a benchmark. Runs, attempts and old URLs are kept. Needs no key.

    It also finishes a move that was made by hand. The old name is never given to another.
    """
    rename(Board.find(), Move(kind, old, new))
    say(f"The {kind} {old} is renamed to {new}.")
    note("Commit and push main. Its open pull requests must be submitted again, by the new name.")
