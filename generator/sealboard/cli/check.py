"""`sealboard check`."""

import click

from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import say, warn
from sealboard.maintenance.check import check_board
from sealboard.words import plural


@click.command("check")
@trust_option
def command(trust_task: bool) -> None:
    """Validate the board's settings, teams, public files and runs. Needs no key.

    What is inside a sealed run is validated when it is submitted, and again when it is scored.
    """
    checked = check_board(open_board(trust_task))
    warn(*checked.report.warnings)
    checked.report.check()
    counts = plural(checked.benchmarks, "benchmark"), plural(checked.teams, "team")
    say(f"The board is in order: {', '.join(counts)} and {plural(checked.runs, 'run')}.")
