"""`sealboard reveal`."""

from pathlib import Path

import click

from sealboard.board.keys import board_key
from sealboard.board.official import OFFICIAL_FILE
from sealboard.cli.boards import ledgers, now, open_board, score_and_tell, trust_option
from sealboard.cli.common import key_option, note, say, warn
from sealboard.errors import Report
from sealboard.maintenance.lifecycle import anonymous_runs, name_runs, reveal
from sealboard.words import plural


@click.command("reveal")
@click.argument("slug")
@click.option("--early", is_flag=True, help="Reveal although no deadline has passed.")
@key_option
@trust_option
def command(slug: str, early: bool, key_file: Path | None, trust_task: bool) -> None:
    """Publish the scores of the final split, and fix the official ranking. The answers stay sealed.

    The runs in this clone are the official ones, so pull first. Any that comes afterwards is late.
    With the key, results/ is brought up to date at once. Without, the next scoring does that.
    Where runs had to be anonymous, it needs the key, and opens their details.
    """
    board = open_board(trust_task, [slug])
    benchmark, report = board.benchmark_or_suite(slug), Report()
    to_name = benchmark.settings.rules.anonymous and anonymous_runs(board, benchmark)
    key = board_key(board.keyring, key_file, required=bool(to_name))
    revealed = reveal(benchmark, now(), early=early)
    has_final = any(split.kind == "final" for split in benchmark.scored_splits)
    say(f"The final split of {slug} is revealed." if has_final else f"{slug} is revealed.")
    if named := name_runs(board, benchmark, key, report) if key else 0:
        say(f"Opened the details of {plural(named, 'anonymous run')}.")
    warn(*report.warnings)
    changed = ledgers(revealed) + (" and submissions/" if named else "")
    note(f"Commit and push {changed} to publish it, with the new {OFFICIAL_FILE}.")
    if key:
        score_and_tell(board, key, [slug])
