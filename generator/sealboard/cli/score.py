"""`sealboard score`."""

import re
from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.cli.boards import open_board, score_and_tell, trust_option
from sealboard.cli.common import key_option
from sealboard.scoring.update import Shard


def _shard(_: click.Context, __: click.Parameter, given: str | None) -> Shard | None:
    if given is None:
        return None
    found = re.fullmatch(r"(\d+)/(\d+)", given)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("Give I/N, where I runs from 1 to N, such as 2/4.")
    return Shard(int(found[1]), int(found[2]))


@click.command("score")
@click.argument("slugs", nargs=-1, metavar="[SLUG]...")
@click.option(
    "--jobs",
    type=click.IntRange(min=-1),
    metavar="N",
    help="Score in N processes. 0 takes one for each core. By default, hundreds of runs are "
    "shared among up to four.",
)
@click.option("--shard", callback=_shard, metavar="I/N", help="Score only part I of N, from 1.")
@click.option("--again", is_flag=True, help="Score every run, even if it is up to date.")
@key_option
@trust_option
def command(
    slugs: tuple[str, ...],
    jobs: int | None,
    shard: Shard | None,
    again: bool,
    key_file: Path | None,
    trust_task: bool,
) -> None:
    """Score the runs that are new or out of date, into results/.

    A bad run is reported, and stops no other. After shards, gather their results/ folders and
    score once more: that makes the standings.
    """
    board = open_board(trust_task, slugs)
    key = board_key(board.keyring, key_file, required=False)
    score_and_tell(board, key, slugs, jobs=-1 if jobs == 0 else jobs, shard=shard, again=again)
