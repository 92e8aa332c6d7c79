"""`sealboard retire`."""

from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.cli.boards import now, open_board, score_and_tell, trust_option
from sealboard.cli.common import key_option, note, say, warn
from sealboard.errors import Report
from sealboard.maintenance.lifecycle import retire


@click.command("retire")
@click.argument("slug")
@click.option("--early", is_flag=True, help="Retire although no deadline has passed.")
@key_option
@trust_option
def command(slug: str, early: bool, key_file: Path | None, trust_task: bool) -> None:
    """Close a benchmark for good, and publish its references with their salts.

    Runs are opened too, if they were sealed under 'runs: sealed-until-retired'.
    """
    board = open_board(trust_task, [slug])
    key = board_key(board.keyring, key_file)
    retired = retire(board, slug, key, now(), report := Report(), early=early)
    say(f"{slug} is retired.")
    if folders := [f"{one.folder}/references" for one in retired if one.scored_splits]:
        say(f"Its answers are now plain files in {', '.join(folders)}.")
    warn(*report.warnings)
    note("Commit and push to publish that.")
    score_and_tell(board, key, [slug])
