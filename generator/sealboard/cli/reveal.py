"""`sealboard reveal`."""

from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.board.official import OFFICIAL_FILE
from sealboard.cli.boards import ledgers, now, open_board, score_and_tell, trust_option
from sealboard.cli.common import key_option, note, say
from sealboard.maintenance.lifecycle import reveal


@click.command("reveal")
@click.argument("slug")
@click.option("--early", is_flag=True, help="Reveal although no deadline has passed.")
@key_option
@trust_option
def command(slug: str, early: bool, key_file: Path | None, trust_task: bool) -> None:
    """Publish the scores of the final split, and fix the official ranking. The answers stay sealed.

    The runs in this clone are the official ones, so pull first. Any that comes afterwards is late.
    With the key, results/ is brought up to date at once. Without, the next scoring does that.
    """
    board = open_board(trust_task, [slug])
    key = board_key(board.keyring, key_file, required=False)
    revealed = reveal(board.benchmark_or_suite(slug), now(), early=early)
    say(f"The final split of {slug} is revealed.")
    note(f"Commit and push {ledgers(revealed)} to publish it, with the new {OFFICIAL_FILE}.")
    if key:
        score_and_tell(board, key, [slug])
